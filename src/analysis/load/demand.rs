//! What each node would get if everything upstream of it kept up.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::Load;
use super::figures::threads;
use crate::plan::{NodeIx, Plan, Role};

/// A spout whose pending limit is reached for this share of the time is held back by it.
pub(super) const OFTEN_SHUT: f64 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Demand {
    /// Tuples a second.
    pub rate: f64,
    /// Whether some come from a spout without a known rate, which may have more to give.
    pub is_open_ended: bool,
    /// Whether such a spout is held back by its pending limit.
    pub is_gated: bool,
}

/// By node. It also sets each node's `need`.
pub(super) fn estimate(plan: &Plan, load: &mut Load) -> Vec<Demand> {
    let mut demands: Vec<Option<Demand>> = vec![None; plan.nodes.len()];
    for node in downstream_first(plan).into_iter().rev() {
        let own = &load.nodes[node];
        let mut demand = Demand { rate: own.rate, ..Demand::default() };
        if let Some(spout) = own.spout {
            demand.rate = spout.offered.unwrap_or(own.rate);
            demand.is_open_ended = spout.offered.is_none();
            demand.is_gated = demand.is_open_ended && spout.gate_shut >= OFTEN_SHUT;
        }
        // What comes around a cycle is taken to grow with what enters it.
        let (mut entering, mut wanted, mut all) = (0.0, 0.0, 0.0);
        for &edge in &plan.nodes[node].inputs {
            let (from, rate) = (plan.edges[edge].from, load.edges[edge]);
            all += rate;
            let Some(theirs) = demands[from] else { continue };
            entering += rate;
            wanted += rate * ratio(theirs.rate, load.nodes[from].rate);
            demand.is_open_ended |= theirs.is_open_ended && rate > 0.0;
            demand.is_gated |= theirs.is_gated && rate > 0.0;
        }
        if !plan.nodes[node].inputs.is_empty() {
            demand.rate = all * ratio(wanted, entering);
        }
        demands[node] = Some(demand);
    }
    let acker = plan.nodes.position(|node| node.role == Role::Acker);
    let of_spouts = demands.iter().zip(&load.nodes).filter_map(|(it, own)| it.zip(own.spout));
    let mut of_ackers = Demand::default();
    for (demand, _) in of_spouts.filter(|(_, spout)| spout.is_tracked) {
        of_ackers.rate += demand.rate;
        of_ackers.is_open_ended |= demand.is_open_ended;
        of_ackers.is_gated |= demand.is_gated;
    }
    if let Some(acker) = acker {
        let acked: f64 = load.spouts().filter(|it| it.is_tracked).map(|it| it.achieved).sum();
        let rate = load.nodes[acker].rate * ratio(of_ackers.rate, acked);
        demands[acker] = Some(Demand { rate, ..of_ackers });
    }
    let demands = Vec::from_iter(demands.into_iter().map(Option::unwrap_or_default));
    for ((own, node), demand) in load.nodes.iter_mut().zip(&plan.nodes).zip(&demands) {
        let threads = node.executors.clone().next().map_or(1, |first| threads(plan, first));
        own.need = demand.rate * own.call / threads as f64;
    }
    demands
}

/// 1 where there is nothing to compare with.
pub(super) fn ratio(wanted: f64, got: f64) -> f64 {
    if got > 0.0 { wanted / got } else { 1.0 }
}

/// The nodes that a spout reaches, each after those that it feeds, except around a cycle.
pub(super) fn downstream_first(plan: &Plan) -> Vec<NodeIx> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = plan.nodes.iter().map(|_| graph.add_node(())).collect();
    let root = graph.add_node(());
    graph.extend_with_edges(plan.edges.iter().map(|edge| (nodes[edge.from], nodes[edge.to])));
    let spouts = plan.nodes.iter().zip(&nodes).filter(|(node, _)| node.role == Role::Spout);
    graph.extend_with_edges(spouts.map(|(_, &spout)| (root, spout)));
    let mut walk = DfsPostOrder::new(&graph, root);
    let order = std::iter::from_fn(|| walk.next(&graph)).filter(|&node| node != root);
    order.map(|node| NodeIx::new(node.index())).collect()
}
