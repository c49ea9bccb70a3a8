//! Turns a topology into the tasks and routes that one runtime would give it.
//!
//! Each module of [`runtimes`] makes a [`Layout`](layout::Layout). One without refusals is
//! assembled into a [`Plan`]; any can be drawn as a [`Diagram`].

mod assemble;
mod diagram;
mod draw;
mod grouping;
mod key_hash;
mod layout;
mod model;
mod partial_key;
mod policy;
mod refusal;
mod runtimes;
mod sweeps;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use crate::topology::index::{
    EdgeIx, ExecutorIx, IxRange, IxVec, NodeIx, StreamIx, TaskIx, WorkerIx,
};
pub(crate) use crate::topology::{BEHAVIOUR_VERSION, Switches};
pub(crate) use diagram::{Diagram, DrawnEdge, DrawnNode, DrawnService, Mark, Part, Shape};
pub(crate) use grouping::Partitioner;
pub(crate) use key_hash::{KeyDestination, KeyHash};
use layout::Wiring;
pub(crate) use layout::task_tables;
pub(crate) use model::*;
pub use policy::Runtime;
pub(crate) use policy::*;
pub(crate) use refusal::{Cause, GIVE_MESSAGE_IDS, Refusal, Refused};
use runtimes::lay_out;
pub(crate) use runtimes::storm_settings::{component_config, is_topology_wide};
pub(crate) use sweeps::{Sweeps, Visit};

use crate::topology::Topology;

/// Plans `topology` for `runtime`.
pub(crate) fn build(topology: &Arc<Topology>, runtime: Runtime) -> Result<Plan, Refused> {
    build_with(topology, runtime, Switches::CURRENT)
}

/// The same, as the release with these switches did.
pub(crate) fn build_with(
    topology: &Arc<Topology>,
    runtime: Runtime,
    switches: Switches,
) -> Result<Plan, Refused> {
    let wiring = Wiring::of(topology, switches);
    let layout = lay_out(&wiring, runtime);
    tracing::debug!(%runtime, nodes = layout.nodes.len(), refusals = layout.refusals.len(), "planned");
    if layout.refusals.is_empty() {
        Ok(assemble::plan(topology, &wiring, layout))
    } else {
        Err(Refused { runtime, refusals: layout.refusals })
    }
}

/// Describes `topology` as `runtime` sees it, whether or not that runtime accepts it.
pub(crate) fn diagram(topology: &Topology, runtime: Runtime) -> Diagram {
    let wiring = Wiring::of(topology, Switches::CURRENT);
    draw::diagram(&wiring, lay_out(&wiring, runtime))
}
