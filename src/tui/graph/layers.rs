//! The graph cut into layers: nodes in the even ones and labels in the odd ones.

use smallvec::SmallVec;

use super::{Graph, Part, Zoom, cells_wide, rank};

/// Columns between the two legs of a self loop.
pub(super) const LOOP_WIDTH: i32 = 2;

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

pub(super) struct Layers {
    pub(super) vertices: Vec<Vertex>,
    pub(super) links: Vec<Link>,
    /// Each layer's vertices, from left to right.
    pub(super) rows: Vec<Vec<usize>>,
    /// Each edge's links, in the direction of flow.
    pub(super) routes: Vec<Vec<usize>>,
    /// Each edge's label vertex.
    pub(super) labels: Vec<usize>,
}

impl Layers {
    pub(super) fn new(graph: &Graph, zoom: Zoom) -> Self {
        let node_layers: Vec<usize> = rank::ranks(graph).into_iter().map(|rank| 2 * rank).collect();
        let layer_count = node_layers.iter().max().map_or(0, |last| last + 2);
        let mut layers = Self {
            vertices: Vec::new(),
            links: Vec::new(),
            rows: vec![Vec::new(); layer_count],
            routes: Vec::new(),
            labels: Vec::new(),
        };
        for (index, node) in graph.nodes.iter().enumerate() {
            let vertex = Vertex::new(Some(Part::Node(index)), 0, 0, zoom.node_height(node.shape));
            layers.add_vertex(node_layers[index], vertex);
        }
        for (index, edge) in graph.edges.iter().enumerate() {
            let lines = zoom.label_lines(edge);
            let right = lines.iter().map(|line| cells_wide(line) + 1).max().unwrap_or(0);
            let label = Vertex::new(
                Some(Part::Edge(index)),
                zoom.mark_width(),
                right,
                lines.len().max(1) as i32,
            );
            layers.add_edge(edge.from, edge.to, label, &node_layers);
        }
        for (vertex, node) in layers.vertices.iter_mut().zip(&graph.nodes) {
            let ports = vertex.up.len().max(vertex.down.len()) as i32;
            let width =
                (cells_wide(&zoom.node_text(node)) + 2).max(2 * ports - 1 + 2 * zoom.port_margin());
            vertex.left = (width - 1) / 2;
            vertex.right = width / 2;
        }
        layers
    }

    fn add_edge(&mut self, from: usize, to: usize, mut label: Vertex, node_layers: &[usize]) {
        let rises = node_layers[from] > node_layers[to];
        let (top, bottom) = if rises { (to, from) } else { (from, to) };
        if from == to {
            label.left += LOOP_WIDTH;
        }
        let label = self.add_vertex(node_layers[top] + 1, label);
        self.labels.push(label);
        if from == to {
            let legs = vec![
                self.add_link(top, label, -LOOP_WIDTH, false),
                self.add_link(top, label, 0, true),
            ];
            self.routes.push(legs);
            return;
        }
        let mut route = vec![self.add_link(top, label, 0, rises)];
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
        self.routes.push(route);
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
        for row in &self.rows {
            for (position, &vertex) in row.iter().enumerate() {
                positions[vertex] = position;
            }
        }
        positions
    }
}
