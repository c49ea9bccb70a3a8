//! Turns a topology into the tasks and routes that one runtime would give it.
//!
//! Each runtime's module makes a [`Layout`]. One without refusals is assembled into a [`Plan`];
//! any can be drawn as a [`Diagram`].

mod assemble;
mod diagram;
mod draw;
mod flink;
mod flink2;
mod flink_checks;
mod flink_order;
mod java_map;
mod jstorm;
mod landing;
mod layout;
mod model;
mod partial_key;
mod placement;
mod policy;
mod refusal;
mod storm;
mod sweeps;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use diagram::{Diagram, DrawnEdge, DrawnNode, Mark, Part, Shape};
pub(crate) use landing::Landing;
pub(crate) use layout::task_tables;
use layout::{Layout, Wiring};
pub(crate) use model::*;
pub(crate) use placement::{KeyHash, Placement};
pub use policy::Runtime;
pub(crate) use policy::*;
pub(crate) use refusal::{Cause, Refusal, Refused};
pub(crate) use sweeps::{Sweeps, Visit};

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

/// Describes `topology` as `runtime` sees it, whether or not that runtime accepts it.
pub(crate) fn diagram(topology: &Topology, runtime: Runtime) -> Diagram {
    let wiring = Wiring::of(topology);
    draw::diagram(&wiring, lay_out(&wiring, runtime))
}

fn lay_out(wiring: &Wiring<'_>, runtime: Runtime) -> Layout {
    match runtime {
        Runtime::Storm => storm::lay_out(wiring),
        Runtime::JStorm => jstorm::lay_out(wiring),
        Runtime::Flink => flink::lay_out(wiring),
        Runtime::Flink2 => flink2::lay_out(wiring),
    }
}
