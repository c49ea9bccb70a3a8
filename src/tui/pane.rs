//! One runtime's graph on screen.

use std::cell::OnceCell;

use ratatui::layout::{Position, Rect};

use super::canvas::Canvas;
use super::graph::{self, Appearance, Direction, Graph, Layout, Painter, Viewport, Zoom};
use super::theme::Tone;
use crate::plan::DrawnService;
use crate::plan::{self, Diagram, DrawnEdge, DrawnNode, Mark, Part, Runtime, Shape};
use crate::topology::Topology;

pub(super) struct Pane {
    pub diagram: Diagram,
    graph: Graph,
    layouts: [OnceCell<Layout>; Zoom::LARGEST_FIRST.len()],
    zoom: Zoom,
    pub viewport: Viewport,
    /// What was last brought into view, so that panning by hand lasts until the selection moves.
    revealed: Option<(Part, Zoom, Rect)>,
    /// Keeps the next frame from panning, as that would move a clicked part from under the mouse.
    pub holds_still: bool,
}

impl Pane {
    pub fn new(topology: &Topology, services: &[DrawnService], runtime: Runtime) -> Self {
        let mut diagram = plan::diagram(topology, runtime);
        diagram.add_services(services);
        let nodes = diagram.nodes.iter().map(|node| graph_node(node, topology)).collect();
        let graph = Graph { nodes, edges: diagram.edges.iter().map(graph_edge).collect() };
        Self {
            diagram,
            graph,
            layouts: Default::default(),
            zoom: Zoom::Snug,
            viewport: Viewport::default(),
            revealed: None,
            holds_still: false,
        }
    }

    pub fn title(&self) -> &'static str {
        match self.diagram.runtime {
            Runtime::Storm => "Storm",
            Runtime::JStorm => "JStorm",
            Runtime::Flink => "Flink 1.7",
            Runtime::Flink2 => "Flink 2",
        }
    }

    pub fn layout(&self) -> &Layout {
        self.layout_at(self.zoom)
    }

    pub fn layout_at(&self, zoom: Zoom) -> &Layout {
        self.layouts[zoom as usize].get_or_init(|| Layout::new(&self.graph, zoom))
    }

    /// The largest zoom that shows everything; failing that, one that keeps the labels.
    pub fn fitting_zoom(&self, width: u16, height: u16) -> Zoom {
        let fits_across = |zoom| self.layout_at(zoom).width() <= i32::from(width);
        let fits =
            |&zoom: &Zoom| fits_across(zoom) && self.layout_at(zoom).height() <= i32::from(height);
        let whole = Zoom::LARGEST_FIRST.into_iter().find(fits);
        whole.unwrap_or_else(|| if fits_across(Zoom::Snug) { Zoom::Snug } else { Zoom::Tight })
    }

    /// Gives the pane its place for this frame, with `wanted` in view.
    pub fn arrange(&mut self, area: Rect, zoom: Zoom, wanted: Part) {
        self.zoom = zoom;
        let mut viewport = self.viewport;
        viewport.area = area;
        let is_news = self.revealed.replace((wanted, zoom, area)) != Some((wanted, zoom, area));
        if !std::mem::take(&mut self.holds_still) && is_news {
            viewport.reveal(self.layout(), wanted);
        }
        viewport.settle(self.layout());
        self.viewport = viewport;
    }

    pub fn part_at(&self, position: Position) -> Option<Part> {
        self.layout().part_at(self.viewport.point_at(position))
    }

    pub fn draw(&self, canvas: &mut Canvas, look_of: impl Fn(Part) -> Appearance) {
        if !self.viewport.area.is_empty() {
            let mut painter =
                Painter { buffer: canvas.buffer, viewport: self.viewport, theme: canvas.theme };
            painter.paint(self.layout(), look_of);
        }
    }

    /// An arrow for each direction in which more of the graph lies.
    pub fn overflow_arrows(&self) -> String {
        use Direction::{Down, Left, Right, Up};
        let arrows = [(Left, '←'), (Up, '↑'), (Down, '↓'), (Right, '→')].into_iter();
        arrows.filter(|it| self.viewport.hides(self.layout(), it.0)).map(|it| it.1).collect()
    }

    /// How a part looks before any run is laid over it.
    pub fn look(&self, part: Part) -> Appearance {
        let mark = self.mark(part).0;
        Appearance {
            refused: mark == Mark::Refused,
            faded: matches!(mark, Mark::Idle | Mark::Stuck),
            alert: (mark == Mark::GroupingLost).then_some(Tone::Error),
            ..Appearance::default()
        }
    }

    pub fn mark(&self, part: Part) -> (Mark, &str) {
        match part {
            Part::Node(node) => (self.diagram.nodes[node].mark, &self.diagram.nodes[node].note),
            Part::Edge(edge) => (self.diagram.edges[edge].mark, &self.diagram.edges[edge].note),
        }
    }

    /// The part in a few words, such as `tokenizer → counter`.
    pub fn name(&self, part: Part) -> String {
        let label = |node: usize| &self.diagram.nodes[node].label;
        match part {
            Part::Node(node) => label(node).clone(),
            Part::Edge(edge) => {
                let DrawnEdge { from, to, .. } = self.diagram.edges[edge];
                format!("{} → {}", label(from), label(to))
            }
        }
    }
}

fn graph_node(node: &DrawnNode, topology: &Topology) -> graph::Node {
    let component = &topology.components[node.component];
    let is_assumed = node.shape.is_component() && component.assumed;
    let detail = match node.shape {
        Shape::Split => String::new(),
        Shape::Service if node.parallelism == 0 => String::new(),
        _ if node.tasks > node.parallelism => {
            format!("×{} ({} tasks)", node.parallelism, node.tasks)
        }
        _ => format!("×{}", node.parallelism),
    };
    let short_name = match node.shape {
        Shape::Spout | Shape::Bolt => &component.id,
        Shape::Merge => "merge",
        Shape::Split | Shape::Map | Shape::Service => &node.label,
    };
    let doubt = if is_assumed { "?" } else { "" };
    let (mut name, short_name) = (format!("{}{doubt}", node.label), format!("{short_name}{doubt}"));
    // Trident's ids, such as `b-0`, say nothing.
    if node.shape == Shape::Bolt && component.is_of_trident() && !component.id.starts_with('$') {
        name = format!("{name}: {}", component.behaviour);
    }
    graph::Node { name, short_name, detail, shape: node.shape }
}

fn graph_edge(edge: &DrawnEdge) -> graph::Edge {
    let lines = [&edge.selection, &edge.routing].into_iter().filter(|line| !line.is_empty());
    graph::Edge { from: edge.from, to: edge.to, label: lines.cloned().collect() }
}
