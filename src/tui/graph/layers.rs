//! The graph cut into layers: nodes in the even ones and labels in the odd ones.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::gauge::RATE_CELLS;
use super::{Edge, Graph, Part, Zoom, cells_wide, rank};

/// Columns between the two legs of a self loop.
pub(super) const LOOP_WIDTH: i32 = 2;

/// An edge that passes more layers runs in a lane on the right of the drawing. It then has no vertex
/// in the layers between, whose number would grow with the square of the graph's size.
const MOST_LAYERS_PASSED: usize = 24;

/// A place in a layer. Node `n` of the graph is vertex `n`.
pub(super) struct Vertex {
    /// A node, or an edge's label; `None` where an edge only passes through.
    pub(super) part: Option<Part>,
    /// The column on which edges meet it.
    pub(super) x: i32,
    /// Cells taken on the left of `x`.
    pub(super) left: i32,
    /// Cells taken on the right of `x`.
    pub(super) right: i32,
    pub(super) height: i32,
    /// Links to the layer above.
    pub(super) up: SmallVec<[usize; 2]>,
    /// Links to the layer below.
    pub(super) down: SmallVec<[usize; 2]>,
}

impl Vertex {
    fn new(part: Option<Part>, left: i32, right: i32, height: i32) -> Self {
        Self { part, x: 0, left, right, height, up: SmallVec::new(), down: SmallVec::new() }
    }

    pub(super) fn is_node(&self) -> bool {
        matches!(self.part, Some(Part::Node(_)))
    }
}

/// The part of an edge between two neighbouring layers.
pub(super) struct Link {
    pub(super) upper: usize,
    pub(super) lower: usize,
    /// Columns from `lower`'s own to where the link meets it: not 0 for a self loop's first leg.
    pub(super) shift: i32,
    /// Whether tuples flow up it.
    pub(super) rises: bool,
}

#[derive(Default)]
pub(super) struct Layers {
    pub(super) vertices: Vec<Vertex>,
    pub(super) links: Vec<Link>,
    /// Each layer's vertices, from left to right.
    pub(super) rows: Vec<Vec<usize>>,
    /// Each edge's links, in the direction of flow.
    pub(super) routes: Vec<Vec<usize>>,
    /// Each edge's label vertex.
    pub(super) labels: Vec<usize>,
    /// The edges that wait for [`Self::add_lanes`]: the layers of their ends, and the edge.
    far_edges: Vec<(usize, usize, usize)>,
}

impl Layers {
    pub(super) fn new(graph: &Graph, zoom: Zoom) -> Self {
        let node_layers: Vec<usize> = rank::ranks(graph).into_iter().map(|rank| 2 * rank).collect();
        let layer_count = node_layers.iter().max().map_or(0, |last| last + 2);
        let mut layers = Self { rows: vec![Vec::new(); layer_count], ..Self::default() };
        for (index, node) in graph.nodes.iter().enumerate() {
            let vertex = Vertex::new(Some(Part::Node(index)), 0, 0, zoom.node_height(node.shape));
            layers.add_vertex(node_layers[index], vertex);
        }
        for (index, edge) in graph.edges.iter().enumerate() {
            let lines = zoom.label_lines(edge);
            let right = lines.iter().map(|line| cells_wide(line) + 1).max().unwrap_or(0);
            let rate = zoom.rate_offset(edge);
            let right = rate.map_or(0, |at| at.x + RATE_CELLS + 1).max(right);
            let height = rate.map_or(1, |at| at.y + 1).max(lines.len() as i32);
            let label = Vertex::new(Some(Part::Edge(index)), zoom.mark_width(), right, height);
            layers.add_edge(edge.from, edge.to, label, &node_layers);
        }
        let mut lanes_above = vec![0; graph.nodes.len()];
        for &(_, bottom, edge) in &layers.far_edges {
            let Edge { from, to, .. } = graph.edges[edge];
            lanes_above[if node_layers[from] == bottom { from } else { to }] += 1;
        }
        for ((vertex, node), lanes) in layers.vertices.iter_mut().zip(&graph.nodes).zip(lanes_above)
        {
            let ports = (vertex.up.len() + lanes).max(vertex.down.len()) as i32;
            let width = zoom.node_width(node).max(2 * ports - 1 + 2 * zoom.port_margin());
            vertex.left = (width - 1) / 2;
            vertex.right = width / 2;
        }
        layers
    }

    fn add_edge(&mut self, from: usize, to: usize, mut label: Vertex, node_layers: &[usize]) {
        let rises = node_layers[from] > node_layers[to];
        let (top, bottom) = if rises { (to, from) } else { (from, to) };
        label.left += if from == to { LOOP_WIDTH } else { 0 };
        let label = self.add_vertex(node_layers[top] + 1, label);
        self.labels.push(label);
        let shift = if from == to { -LOOP_WIDTH } else { 0 };
        let mut route = vec![self.add_link(top, label, shift, rises)];
        if from == to {
            route.push(self.add_link(top, label, 0, true));
        } else if node_layers[bottom] - node_layers[top] > MOST_LAYERS_PASSED {
            self.far_edges.push((node_layers[top], node_layers[bottom], self.routes.len()));
        } else {
            let mut upper = label;
            for layer in node_layers[top] + 2..node_layers[bottom] {
                let passing = self.add_vertex(layer, Vertex::new(None, 0, 0, 1));
                route.push(self.add_link(upper, passing, 0, rises));
                upper = passing;
            }
            route.push(self.add_link(upper, bottom, 0, rises));
            if rises {
                route.reverse();
            }
        }
        self.routes.push(route);
    }

    /// Completes the far edges, once everything else has its column. Returns the first column that
    /// a lane may take.
    pub(super) fn add_lanes(&mut self, graph: &Graph) -> i32 {
        let first_column = self.vertices.iter().map(|it| it.x + it.right).max().unwrap_or(0) + 2;
        // By lane, the layer below which it is free. Edges that end first get the inner lanes.
        let mut lanes: Vec<usize> = Vec::new();
        self.far_edges.sort_unstable_by_key(|&(top, bottom, _)| (bottom, Reverse(top)));
        for (top, bottom, edge) in std::mem::take(&mut self.far_edges) {
            let lane = lanes.iter().position(|&end| end <= top).unwrap_or(lanes.len());
            lanes.resize(lanes.len().max(lane + 1), 0);
            lanes[lane] = bottom;
            let passing =
                || Vertex { x: first_column + 2 * lane as i32, ..Vertex::new(None, 0, 0, 1) };
            let (entry, exit) =
                (self.add_vertex(top + 2, passing()), self.add_vertex(bottom - 1, passing()));
            let rises = self.links[self.routes[edge][0]].rises;
            let lower = if rises { graph.edges[edge].from } else { graph.edges[edge].to };
            let into_lane = self.add_link(self.labels[edge], entry, 0, rises);
            let out_of_lane = self.add_link(exit, lower, 0, rises);
            self.routes[edge].extend([into_lane, out_of_lane]);
            if rises {
                self.routes[edge].reverse();
            }
        }
        first_column
    }

    fn add_vertex(&mut self, layer: usize, vertex: Vertex) -> usize {
        self.rows[layer].push(self.vertices.len());
        self.vertices.push(vertex);
        self.vertices.len() - 1
    }

    fn add_link(&mut self, upper: usize, lower: usize, shift: i32, rises: bool) -> usize {
        let link = self.links.len();
        self.links.push(Link { upper, lower, shift, rises });
        self.vertices[upper].down.push(link);
        self.vertices[lower].up.push(link);
        link
    }

    pub(super) fn above(&self, vertex: usize) -> impl Iterator<Item = usize> {
        self.vertices[vertex].up.iter().map(|&link| self.links[link].upper)
    }

    pub(super) fn below(&self, vertex: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.vertices[vertex].down.iter().map(|&link| self.links[link].lower)
    }

    /// Each vertex's index in its layer.
    pub(super) fn positions(&self) -> Vec<usize> {
        let mut positions = vec![0; self.vertices.len()];
        for (position, &vertex) in self.rows.iter().flat_map(|row| row.iter().enumerate()) {
            positions[vertex] = position;
        }
        positions
    }
}
