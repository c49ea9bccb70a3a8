//! One runtime's graph on screen. It speaks of the diagram's parts, whichever of them are drawn.

use std::cell::OnceCell;

use ratatui::layout::{Position, Rect};

use super::canvas::Canvas;
use super::graph::{Appearance, Direction, Layout, Painter, Viewport, Zoom};
use super::outline::{Outline, Picture};
use super::theme::Tone;
use crate::plan::DrawnService;
use crate::plan::{self, Diagram, DrawnEdge, Mark, Part, Runtime};
use crate::topology::Topology;

pub(super) struct Pane {
    pub diagram: Diagram,
    /// What `picture` was made for.
    outline: Outline,
    picture: Picture,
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
        let (mut diagram, outline) = (plan::diagram(topology, runtime), Outline::default());
        diagram.add_services(services);
        Self {
            picture: Picture::new(&diagram, topology, &outline),
            diagram,
            outline,
            layouts: Default::default(),
            zoom: Zoom::Snug,
            viewport: Viewport::default(),
            revealed: None,
            holds_still: false,
        }
    }

    pub fn show(&mut self, topology: &Topology, outline: Outline) {
        if outline != self.outline {
            self.picture = Picture::new(&self.diagram, topology, &outline);
            (self.outline, self.layouts, self.revealed) = (outline, Default::default(), None);
        }
    }

    pub fn is_folded(&self) -> bool {
        self.picture.is_folded
    }

    pub fn title(&self) -> &'static str {
        match self.diagram.runtime {
            Runtime::Storm => "Storm",
            Runtime::JStorm => "JStorm",
            Runtime::Flink => "Flink 1.7",
            Runtime::Flink2 => "Flink 2",
        }
    }

    fn layout(&self) -> &Layout {
        self.layout_at(self.zoom)
    }

    pub fn layout_at(&self, zoom: Zoom) -> &Layout {
        self.layouts[zoom as usize].get_or_init(|| Layout::new(&self.picture.graph, zoom))
    }

    /// Those that are drawn, in reading order.
    pub fn parts(&self) -> impl Iterator<Item = Part> {
        self.layout().parts().map(|drawn| self.picture.part(drawn))
    }

    fn drawn(&self, part: Part) -> Option<Part> {
        self.picture.drawn(&self.diagram, part)
    }

    /// The part itself if it is drawn, or the edge that it is folded into.
    pub fn visible(&self, part: Part) -> Option<Part> {
        self.drawn(part).map(|drawn| self.picture.part(drawn))
    }

    pub fn neighbour(&self, part: Part, direction: Direction) -> Option<Part> {
        self.layout().neighbour(self.drawn(part)?, direction).map(|it| self.picture.part(it))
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
            self.drawn(wanted).inspect(|&drawn| viewport.reveal(self.layout(), drawn));
        }
        viewport.settle(self.layout());
        self.viewport = viewport;
    }

    pub fn part_at(&self, position: Position) -> Option<Part> {
        self.layout().part_at(self.viewport.point_at(position)).map(|it| self.picture.part(it))
    }

    pub fn draw(&self, canvas: &mut Canvas, look_of: impl Fn(Part) -> Appearance) {
        let look_of = |drawn: Part| {
            let own = self.picture.part(drawn);
            let Part::Edge(edge) = drawn else { return look_of(own) };
            let folded = self.picture.chain(edge).iter().map(|&it| Part::Edge(it));
            folded.filter(|&it| it != own).map(&look_of).fold(look_of(own), Appearance::with_folded)
        };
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
