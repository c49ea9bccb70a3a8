//! What the formats of `plan` share.

use crate::cli::common::printable;
use crate::plan::{Diagram, Plan, Runtime};
use crate::topology::Topology;

/// What every format prints from.
pub(super) struct Sides<'t> {
    pub topology: &'t Topology,
    pub storm: Diagram,
    /// Says which worker runs what, unless the left side is refused.
    pub storm_plan: Option<Plan>,
    pub flink: Diagram,
}

pub(super) fn title(runtime: Runtime) -> &'static str {
    match runtime {
        Runtime::Storm => "Storm 2.8",
        Runtime::JStorm => "JStorm 2.4",
        Runtime::Flink => "Flink 1.7",
        Runtime::Flink2 => "Flink 2",
    }
}

/// A node as the text names it: by its id too, where Flink has many of one name.
pub(super) fn node_name(diagram: &Diagram, node: usize) -> String {
    let node = &diagram.nodes[node];
    match node.flink_id.filter(|_| !node.shape.is_component()) {
        Some(id) => format!("{} {id}", node.label),
        None => printable(&node.label),
    }
}

/// For each node, the positions of the edges that leave it.
pub(super) fn edges_out_of(diagram: &Diagram) -> Vec<Vec<usize>> {
    let mut out_of = vec![Vec::new(); diagram.nodes.len()];
    for (at, edge) in diagram.edges.iter().enumerate() {
        out_of[edge.from].push(at);
    }
    out_of
}
