//! Orders each layer so that few edges cross.

use super::layers::Layers;

const SWEEPS: usize = 8;

pub(super) fn reduce_crossings(layers: &mut Layers) {
    order_depth_first(layers);
    let mut best = (crossings(layers), layers.rows.clone());
    for sweep in 0..SWEEPS {
        if best.0 == 0 {
            break;
        }
        sort_by_neighbours(layers, sweep % 2 == 0);
        let crossings = crossings(layers);
        if crossings < best.0 {
            best = (crossings, layers.rows.clone());
        }
    }
    layers.rows = best.1;
}

/// Draws any tree without a crossing, and keeps siblings in the order they were declared.
fn order_depth_first(layers: &mut Layers) {
    let count = layers.vertices.len();
    let mut visited_at = vec![usize::MAX; count];
    let mut stack: Vec<usize> =
        (0..count).rev().filter(|&vertex| layers.vertices[vertex].up.is_empty()).collect();
    let mut clock = 0;
    while let Some(vertex) = stack.pop() {
        if visited_at[vertex] == usize::MAX {
            visited_at[vertex] = clock;
            clock += 1;
            stack.extend(layers.below(vertex).rev());
        }
    }
    for row in &mut layers.rows {
        row.sort_by_key(|&vertex| visited_at[vertex]);
    }
}

/// Sorts each layer by the mean position of its neighbours in the layer sorted before it.
fn sort_by_neighbours(layers: &mut Layers, downwards: bool) {
    let mut positions = layers.positions();
    let count = layers.rows.len();
    for layer in (0..count).map(|step| if downwards { step } else { count - 1 - step }) {
        let mut slots = Vec::new();
        let mut movable = Vec::new();
        for (slot, &vertex) in layers.rows[layer].iter().enumerate() {
            let add = |(sum, count), neighbour: usize| (sum + positions[neighbour], count + 1);
            let (sum, neighbours) = match downwards {
                true => layers.above(vertex).fold((0, 0), add),
                false => layers.below(vertex).fold((0, 0), add),
            };
            if neighbours > 0 {
                slots.push(slot);
                movable.push((sum as f64 / f64::from(neighbours), vertex));
            }
        }
        movable.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (slot, (_, vertex)) in slots.into_iter().zip(movable) {
            layers.rows[layer][slot] = vertex;
            positions[vertex] = slot;
        }
    }
}

fn crossings(layers: &Layers) -> usize {
    let positions = layers.positions();
    let mut total = 0;
    for row in &layers.rows {
        // The lower ends of the links from vertices further left, sorted.
        let mut ends: Vec<usize> = Vec::new();
        for &vertex in row {
            for lower in layers.below(vertex) {
                total += ends.len() - ends.partition_point(|&end| end <= positions[lower]);
            }
            for lower in layers.below(vertex) {
                ends.insert(ends.partition_point(|&end| end <= positions[lower]), positions[lower]);
            }
        }
    }
    total
}
