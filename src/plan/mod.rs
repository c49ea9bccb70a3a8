//! Turns a topology into the tasks and routes that one runtime would give it.

mod model;
mod policy;

pub(crate) use model::*;
pub use policy::Runtime;
pub(crate) use policy::*;

use crate::topology::Topology;

/// Why a runtime cannot run a topology.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refused(String);

/// Plans `topology` for `runtime`.
pub(crate) fn build(_: &std::sync::Arc<Topology>, _: Runtime) -> Result<Plan, Refused> {
    Err(Refused("not planned".into()))
}
