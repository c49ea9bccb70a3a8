//! Decides how far down each node goes.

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
    let mut successors = vec![Vec::new(); count];
    let mut is_source = vec![true; count];
    for edge in graph.edges.iter().filter(|edge| edge.from != edge.to) {
        successors[edge.from].push(edge.to);
        is_source[edge.to] = false;
    }
    let mut seen = vec![false; count];
    let mut order = Vec::with_capacity(count);
    for root in (0..count).filter(|&node| is_source[node]).chain(0..count) {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut stack = vec![(root, successors[root].iter())];
        while let Some((node, unvisited)) = stack.last_mut() {
            if let Some(&next) = unvisited.find(|&&next| !seen[next]) {
                seen[next] = true;
                stack.push((next, successors[next].iter()));
            } else {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
