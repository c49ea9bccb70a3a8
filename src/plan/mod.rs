//! Turns a topology into the tasks and routes that one runtime would give it.
//!
//! Each runtime's module makes a [`Layout`]. One without refusals is assembled into a [`Plan`].

mod assemble;
mod java_map;
mod jstorm;
mod layout;
mod model;
mod placement;
mod policy;
mod refusal;
mod storm;

use std::sync::Arc;

use layout::{Layout, Wiring};
pub(crate) use model::*;
pub(crate) use placement::{KeyHash, Placement, partial_key_candidates};
pub use policy::Runtime;
pub(crate) use policy::*;
pub(crate) use refusal::{Cause, Refusal, Refused};

use crate::topology::Topology;

/// Plans `topology` for `runtime`.
pub(crate) fn build(topology: &Arc<Topology>, runtime: Runtime) -> Result<Plan, Refused> {
    let wiring = Wiring::of(topology);
    let layout = lay_out(&wiring, runtime);
    if layout.refusals.is_empty() {
        Ok(assemble::plan(topology, &wiring, layout))
    } else {
        Err(Refused { runtime, refusals: layout.refusals })
    }
}

fn lay_out(wiring: &Wiring<'_>, runtime: Runtime) -> Layout {
    match runtime {
        Runtime::JStorm => jstorm::lay_out(wiring),
        _ => storm::lay_out(wiring),
    }
}
