//! Gives every vertex its column.
//!
//! Vertices that should sit straight above one another are tied into a block. The blocks are
//! packed as narrowly as they can be, and then each moves towards its neighbours within that width.

use std::collections::BTreeMap;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Topo, Walker};

use super::layers::{Layers, Vertex};
use super::{Part, Zoom};

const ROUNDS: usize = 16;

const LONG_EDGE_LINKS: usize = 6;

pub(super) fn assign_columns(layers: &mut Layers, zoom: Zoom) {
    let blocks = Blocks::new(layers, zoom);
    let count = blocks.all.len();
    let leftmost = blocks.push_right(blocks.all.iter().map(|it| it.left_extent).collect());
    let placed = layers.vertices.iter().zip(&blocks.of_vertex);
    let width = placed.map(|(vertex, &block)| leftmost[block] + vertex.right).max().unwrap_or(0);
    let rightmost = blocks.push_left(blocks.all.iter().map(|it| width - it.right_extent).collect());

    let mut columns = midway(&leftmost, &rightmost);
    for _ in 0..ROUNDS {
        let wanted: Vec<i32> = (0..count)
            .map(|block| blocks.wanted(block, &columns).clamp(leftmost[block], rightmost[block]))
            .collect();
        // Both ways of making room keep every gap, and so does their mean.
        columns = midway(&blocks.push_right(wanted.clone()), &blocks.push_left(wanted));
    }
    blocks.straighten(&mut columns, &leftmost, &rightmost);
    for (vertex, &block) in layers.vertices.iter_mut().zip(&blocks.of_vertex) {
        vertex.x = columns[block];
    }
    stretch_boxes(layers, zoom);
}

fn midway(a: &[i32], b: &[i32]) -> Vec<i32> {
    a.iter().zip(b).map(|(a, b)| a.midpoint(*b)).collect()
}

/// The least distance between the columns of two vertices that are side by side.
fn separation(left: &Vertex, right: &Vertex, zoom: Zoom) -> i32 {
    let gap = if zoom == Zoom::Roomy && left.is_node() && right.is_node() { 2 } else { 1 };
    left.right + gap + right.left + 1
}

#[derive(Clone, Default)]
struct Block {
    holds_node: bool,
    left_extent: i32,
    right_extent: i32,
    /// The blocks directly on its right, and the distance they must keep.
    on_right: Vec<(usize, i32)>,
    on_left: Vec<(usize, i32)>,
    /// The blocks that it has a link with, and how far apart they can be while that stays straight.
    linked: Vec<(usize, i32)>,
}

struct Blocks {
    all: Vec<Block>,
    of_vertex: Vec<usize>,
    left_to_right: Vec<usize>,
}

impl Blocks {
    fn new(layers: &Layers, zoom: Zoom) -> Self {
        let (of_vertex, count) = tie(layers);
        let mut all = vec![Block::default(); count];
        for (vertex, &block) in layers.vertices.iter().zip(&of_vertex) {
            all[block].holds_node |= vertex.is_node();
            all[block].left_extent = vertex.left.max(all[block].left_extent);
            all[block].right_extent = vertex.right.max(all[block].right_extent);
        }
        for pair in layers.rows.iter().flat_map(|row| row.windows(2)) {
            let distance = separation(&layers.vertices[pair[0]], &layers.vertices[pair[1]], zoom);
            let (left, right) = (of_vertex[pair[0]], of_vertex[pair[1]]);
            all[left].on_right.push((right, distance));
            all[right].on_left.push((left, distance));
        }
        for link in &layers.links {
            let (upper, lower) = (of_vertex[link.upper], of_vertex[link.lower]);
            if upper != lower {
                let ends = [link.upper, link.lower].map(|end| &layers.vertices[end]);
                let node = ends.into_iter().find(|end| end.is_node());
                let reach = node.map_or(0, |node| node.left - zoom.port_margin());
                all[upper].linked.push((lower, reach));
                all[lower].linked.push((upper, reach));
            }
        }
        Self { left_to_right: sort_left_to_right(&all), all, of_vertex }
    }

    /// Halfway to the mean of its linked blocks; the whole way would make neighbours swap for ever.
    fn wanted(&self, block: usize, columns: &[i32]) -> i32 {
        let linked = &self.all[block].linked;
        if linked.is_empty() {
            return columns[block];
        }
        let mean = linked.iter().map(|&(other, _)| f64::from(columns[other])).sum::<f64>()
            / linked.len() as f64;
        columns[block] + ((mean - f64::from(columns[block])) / 2.0).round() as i32
    }

    /// Moves each stretch of an edge, within its slack, to where it needs the fewest bends.
    fn straighten(&self, columns: &mut [i32], leftmost: &[i32], rightmost: &[i32]) {
        let there_and_back = self.left_to_right.iter().chain(self.left_to_right.iter().rev());
        for &block in there_and_back.filter(|&&block| !self.all[block].holds_node) {
            let (Block { on_left, on_right, linked, .. }, now) = (&self.all[block], columns[block]);
            let after = on_left.iter().map(|&(other, distance)| columns[other] + distance);
            let before = on_right.iter().map(|&(other, distance)| columns[other] - distance);
            let slack =
                after.fold(leftmost[block], i32::max)..=before.fold(rightmost[block], i32::min);
            let bends = |x: i32| {
                linked.iter().filter(|&&(other, reach)| (x - columns[other]).abs() > reach).count()
            };
            let nearest_straight = |&(other, reach): &(usize, i32)| {
                now.clamp(columns[other] - reach, columns[other] + reach)
            };
            let candidates =
                linked.iter().map(nearest_straight).filter(|x| slack.contains(x)).chain([now]);
            columns[block] = candidates.min_by_key(|&x| (bends(x), (x - now).abs())).unwrap_or(now);
        }
    }

    fn push_right(&self, mut columns: Vec<i32>) -> Vec<i32> {
        for &block in &self.left_to_right {
            for &(other, distance) in &self.all[block].on_right {
                columns[other] = columns[other].max(columns[block] + distance);
            }
        }
        columns
    }

    fn push_left(&self, mut columns: Vec<i32>) -> Vec<i32> {
        for &block in self.left_to_right.iter().rev() {
            for &(other, distance) in &self.all[block].on_right {
                columns[block] = columns[block].min(columns[other] - distance);
            }
        }
        columns
    }
}

/// Each vertex's block, and the number of blocks. Ties never cross, so blocks can be ordered.
fn tie(layers: &Layers) -> (Vec<usize>, usize) {
    let positions = layers.positions();
    let mut of_vertex = vec![0; layers.vertices.len()];
    let mut count = 0;
    for row in &layers.rows {
        let mut candidates: Vec<(usize, usize)> = row
            .iter()
            .filter(|&&lower| layers.vertices[lower].up.len() == 1)
            .flat_map(|&lower| layers.above(lower).map(move |upper| (upper, lower)))
            .filter(|&(upper, _)| {
                layers.vertices[upper].down.len() == 1 && !is_label_of_long_edge(layers, upper)
            })
            .collect();
        // Long edges come first, as a bend in one is the hardest to follow.
        candidates.sort_by_key(|&(upper, lower)| {
            layers.vertices[upper].is_node() || layers.vertices[lower].is_node()
        });
        let mut tied_to: BTreeMap<usize, usize> = BTreeMap::new();
        for (upper, lower) in candidates {
            let before = tied_to.range(..positions[lower]).next_back();
            let after = tied_to.range(positions[lower]..).next();
            if before.is_none_or(|(_, &other)| positions[other] < positions[upper])
                && after.is_none_or(|(_, &other)| positions[other] > positions[upper])
            {
                tied_to.insert(positions[lower], upper);
            }
        }
        for (position, &vertex) in row.iter().enumerate() {
            of_vertex[vertex] = tied_to.get(&position).map_or(count, |&upper| of_vertex[upper]);
            count = count.max(of_vertex[vertex] + 1);
        }
    }
    (of_vertex, count)
}

/// Such an edge steps aside after its label, or each one would widen the drawing by a whole label.
fn is_label_of_long_edge(layers: &Layers, vertex: usize) -> bool {
    matches!(layers.vertices[vertex].part, Some(Part::Edge(edge)) if layers.routes[edge].len() > LONG_EDGE_LINKS)
}

fn sort_left_to_right(blocks: &[Block]) -> Vec<usize> {
    let mut order = DiGraph::<(), (), usize>::default();
    blocks.iter().for_each(|_| _ = order.add_node(()));
    for (at, block) in blocks.iter().enumerate() {
        order.extend_with_edges(block.on_right.iter().map(|&(other, _)| (at, other)));
    }
    Topo::new(&order).iter(&order).map(NodeIndex::index).collect()
}

/// Widens boxes to meet edges that would otherwise bend: a bend costs a row, and rows are scarce.
fn stretch_boxes(layers: &mut Layers, zoom: Zoom) {
    let most = if zoom == Zoom::Compact { 4 } else { 8 };
    for layer in (0..layers.rows.len()).step_by(2) {
        for position in 0..layers.rows[layer].len() {
            let row = &layers.rows[layer];
            let index = row[position];
            let node = &layers.vertices[index];
            if !node.is_node() {
                continue;
            }
            let slack =
                |left: &Vertex, right: &Vertex| right.x - left.x - separation(left, right, zoom);
            let before =
                position.checked_sub(1).map(|before| slack(&layers.vertices[row[before]], node));
            let after = row.get(position + 1).map(|&after| slack(node, &layers.vertices[after]));
            let max_left = node.left + before.unwrap_or(most).min(most);
            let max_right = node.right + after.unwrap_or(most).min(most);

            let (mut left, mut right) = (node.left, node.right);
            let upper_ends = layers.above(index).map(|upper| layers.vertices[upper].x);
            let lower_links = node.down.iter().map(|&link| &layers.links[link]);
            let lower_ends = lower_links.map(|link| layers.vertices[link.lower].x + link.shift);
            for x in upper_ends.chain(lower_ends) {
                let (needs_left, needs_right) =
                    (node.x - x + zoom.port_margin(), x - node.x + zoom.port_margin());
                if needs_left <= max_left && needs_right <= max_right {
                    left = left.max(needs_left);
                    right = right.max(needs_right);
                }
            }
            layers.vertices[index].left = left;
            layers.vertices[index].right = right;
        }
    }
}
