//! Decides how far down each node goes.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::Graph;

/// Each node's rank. Edges point to a higher rank, except those that close a cycle.
pub(super) fn ranks(graph: &Graph) -> Vec<usize> {
    let order = flow_order(graph);
    let mut position = vec![0; order.len()];
    for (index, &node) in order.iter().enumerate() {
        position[node] = index;
    }
    let mut below = vec![Vec::new(); order.len()];
    let mut edges_above = vec![0; order.len()];
    for edge in graph.edges.iter().filter(|edge| edge.from != edge.to) {
        let forward = position[edge.from] < position[edge.to];
        let (upper, lower) = if forward { (edge.from, edge.to) } else { (edge.to, edge.from) };
        below[upper].push(lower);
        edges_above[lower] += 1;
    }

    let mut rank = vec![0; order.len()];
    for &node in &order {
        for &lower in &below[node] {
            rank[lower] = rank[lower].max(rank[node] + 1);
        }
    }
    // Sinking a node shortens the drawing's edges if more of them leave it than reach it.
    for &node in order.iter().rev().filter(|&&node| below[node].len() > edges_above[node]) {
        if let Some(nearest) = below[node].iter().map(|&lower| rank[lower]).min() {
            rank[node] = nearest - 1;
        }
    }
    rank
}

/// Reverse postorder from the sources: only the edges that close a cycle point backwards in it.
fn flow_order(graph: &Graph) -> Vec<usize> {
    let count = graph.nodes.len();
    let (mut flow, mut is_source) = (DiGraph::<(), (), usize>::default(), vec![true; count]);
    (0..count).for_each(|_| _ = flow.add_node(()));
    for edge in graph.edges.iter().filter(|edge| edge.from != edge.to) {
        flow.add_edge(edge.from.into(), edge.to.into(), ());
        is_source[edge.to] = false;
    }
    let (mut search, mut order) = (DfsPostOrder::empty(&flow), Vec::with_capacity(count));
    for root in (0..count).filter(|&node| is_source[node]).chain(0..count) {
        search.move_to(root.into());
        order.extend(std::iter::from_fn(|| search.next(&flow)).map(NodeIndex::index));
    }
    order.reverse();
    order
}
