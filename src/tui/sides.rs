//! The two graphs, and the selection that links them.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use itertools::Itertools;
use ratatui::layout::Rect;
use rustc_hash::FxHashSet;

use super::graph::{Direction, Emphasis, Zoom};
use super::outline::Outline;
use super::pane::Pane;
use super::text;
use crate::debugger::{Heading, Place, end_of};
use crate::plan::DrawnService;
use crate::plan::{DrawnEdge, EdgeIx, Part, Runtime, Shape};
use crate::services::ServiceName;
use crate::topology::Topology;

/// From this width on, a quarter of it still shows something of a graph.
const WIDE_ROOM: i32 = 119;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Storm,
    Flink,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Storm, Self::Flink];

    pub fn of(runtime: Runtime) -> Self {
        if runtime.is_flink() { Self::Flink } else { Self::Storm }
    }

    pub fn other(self) -> Self {
        if self == Self::Storm { Self::Flink } else { Self::Storm }
    }
}

pub(super) struct Sides {
    panes: [Pane; 2],
    topology: Arc<Topology>,
    outline: Outline,
    /// What both graphs show besides the topology.
    pub services: Vec<DrawnService>,
    /// The side that holds the selection.
    pub side: Side,
    pub selected: Part,
    /// What the selection is on the other side.
    linked: FxHashSet<Part>,
    /// The one of those that the selection moves to when it changes sides.
    counterpart: Part,
    /// `None` fits each graph to its pane.
    pub zoom: Option<Zoom>,
}

impl Index<Side> for Sides {
    type Output = Pane;

    fn index(&self, side: Side) -> &Pane {
        &self.panes[side as usize]
    }
}

impl IndexMut<Side> for Sides {
    fn index_mut(&mut self, side: Side) -> &mut Pane {
        &mut self.panes[side as usize]
    }
}

impl Sides {
    /// Selects the first edge, where tuples will show first.
    pub fn new(
        topology: &Arc<Topology>,
        services: Vec<DrawnService>,
        runtimes: [Runtime; 2],
        side: Side,
    ) -> Self {
        let panes = runtimes.map(|runtime| Pane::new(topology, &services, runtime));
        let (selected, counterpart) = (Part::Node(0), Part::Node(0));
        let mut sides = Self {
            panes,
            topology: Arc::clone(topology),
            outline: Outline::default(),
            services,
            side,
            selected,
            linked: FxHashSet::default(),
            counterpart,
            zoom: None,
        };
        let first_edge = sides[side].parts().find(|part| matches!(part, Part::Edge(_)));
        sides.select(side, first_edge.unwrap_or(Part::Node(0)));
        sides
    }

    /// The same view of a changed topology, or of other runtimes.
    pub fn rebuilt(
        &self,
        topology: &Arc<Topology>,
        services: Vec<DrawnService>,
        runtimes: [Runtime; 2],
    ) -> Self {
        let mut sides =
            Self { zoom: self.zoom, ..Self::new(topology, services, runtimes, Side::Storm) };
        sides.change_outline(|it| it.clone_from(&self.outline));
        // The side that holds the selection may have parts that the other lacks.
        let side = if self.runtimes() == runtimes { self.side } else { Side::Storm };
        let identity = |pane: &Pane, part: Part| {
            let Part::Edge(edge) = part else {
                return (pane.name(part), Place::of(&pane.diagram, part), None);
            };
            (
                pane.name(part),
                Place::of(&pane.diagram, part),
                Some(pane.diagram.edges[edge].selection.clone()),
            )
        };
        let (selected, new) = (self.selected_on(side), &sides[side]);
        let old = identity(&self[side], selected);
        let same =
            new.parts().filter(|&part| identity(new, part) == old).min_by_key(|&it| it != selected);
        if let Some(part) = same {
            sides.select(side, part);
        }
        sides.move_to(self.side);
        sides
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    pub fn change_outline(&mut self, change: impl FnOnce(&mut Outline)) {
        change(&mut self.outline);
        self.show_outline(false);
        self.select(self.side, self.selected);
    }

    /// A translation that is followed step by step shows whole.
    pub fn show_outline(&mut self, is_translating: bool) {
        let whole = Outline { folds: Some(false), ..Outline::default() };
        let [storm, flink] = &mut self.panes;
        storm.show(&self.topology, self.outline.clone());
        flink.show(&self.topology, if is_translating { whole } else { self.outline.clone() });
    }

    pub fn runtimes(&self) -> [Runtime; 2] {
        Side::BOTH.map(|side| self[side].diagram.runtime)
    }

    /// The selection, or what best stands for it on that side.
    pub fn selected_on(&self, side: Side) -> Part {
        if side == self.side { self.selected } else { self.counterpart }
    }

    /// The component that is selected, that a selected helper serves, or that a selected edge leads to.
    pub fn component(&self) -> usize {
        end_of(&self[self.side].diagram, self.selected).component
    }

    /// The topic or the function that is selected, or that a selected edge leads to or from.
    pub fn service(&self) -> Option<&ServiceName> {
        self[self.side].diagram.service(self.selected)
    }

    /// The edges of the running plan whose tuples pass the selection, or that a selected spout sends.
    pub fn plan_edges(&self, running: Side) -> Vec<EdgeIx> {
        let diagram = &self[running].diagram;
        let edges = 0..diagram.edges.len();
        let is_component = matches!(self.selected, Part::Node(node) if self[self.side].diagram.nodes[node].shape.is_component());
        let drawn: Vec<usize> = match self.selected_on(running) {
            Part::Node(node) if is_component || running == self.side => {
                let is_spout = diagram.nodes[node].shape == Shape::Spout;
                let end = |edge: &DrawnEdge| if is_spout { edge.from } else { edge.to };
                edges.filter(|&edge| end(&diagram.edges[edge]) == node).collect()
            }
            Part::Node(_) => Vec::new(),
            // A merge carries several of Storm's edges.
            Part::Edge(_) if running == Side::Storm && self.side == Side::Flink => {
                edges.filter(|&edge| self.linked.contains(&Part::Edge(edge))).collect()
            }
            Part::Edge(edge) => vec![edge],
        };
        drawn.into_iter().flat_map(|edge| diagram.edges[edge].plan_edges.clone()).collect()
    }

    /// In place of a part that is not drawn it selects its component, and takes any focus there.
    pub fn select(&mut self, side: Side, part: Part) {
        let component = end_of(&self[side].diagram, part).component;
        if self[side].visible(part).or(self[side].visible(Part::Node(component))).is_none() {
            self.outline.focus = Some(self.topology.components[component].id.clone());
            self.show_outline(false);
        }
        let part = self[side].visible(part).unwrap_or(Part::Node(component));
        let other = &self[side.other()].diagram;
        let mut linked = self[side].diagram.counterparts(part, other);
        linked.retain(|&it| self[side.other()].visible(it) == Some(it));
        // Of a chain of edges, the one that carries the grouping is the first to end outside a split.
        let is_grouped_edge = |&part: &Part| {
            matches!(part, Part::Edge(_))
                && !matches!(end_of(other, part).shape, Shape::Split | Shape::Map)
        };
        let counterpart = linked.iter().copied().find(is_grouped_edge).or(linked.first().copied());
        self.counterpart = counterpart.unwrap_or(Part::Node(component));
        self.linked = linked.into_iter().collect();
        (self.side, self.selected) = (side, part);
    }

    pub fn move_to(&mut self, side: Side) {
        if side != self.side {
            let previous = self.selected;
            self.select(side, self.counterpart);
            if self.linked.contains(&previous) {
                self.counterpart = previous;
            }
        }
    }

    /// Moves the selection, across to the other graph if there is nothing more in that direction.
    pub fn step(&mut self, direction: Direction) {
        match (self[self.side].neighbour(self.selected, direction), direction) {
            (Some(part), _) => self.select(self.side, part),
            (None, Direction::Left) => self.move_to(Side::Storm),
            (None, Direction::Right) => self.move_to(Side::Flink),
            (None, _) => {}
        }
    }

    pub fn select_farthest(&mut self, direction: Direction) {
        let parts = || self[self.side].parts();
        let farthest = if direction == Direction::Up { parts().next() } else { parts().last() };
        self.select(self.side, farthest.unwrap_or(self.selected));
    }

    /// Selects the next node whose name, or edge whose label, mentions `wanted`.
    pub fn search(&mut self, wanted: &str, heading: Heading) -> bool {
        let diagram = &self[self.side].diagram;
        let components = (0..self.topology.components.len()).map(Part::Node);
        let parts: Vec<Part> = self[self.side].parts().chain(components).unique().collect();
        let from = parts.iter().position(|&part| part == self.selected).unwrap_or(0);
        let mentions = |part: &Part| match *part {
            Part::Node(node) => text::mentions(&diagram.nodes[node].label, wanted),
            Part::Edge(edge) => text::mentions(&diagram.edges[edge].label(), wanted),
        };
        let found = search_order(from, parts.len(), heading).map(|at| parts[at]).find(mentions);
        found.map(|part| self.select(self.side, part)).is_some()
    }

    pub fn emphasis(&self, side: Side, part: Part) -> Emphasis {
        match side == self.side {
            true if part == self.selected => Emphasis::Selected,
            false if self.linked.contains(&part) => Emphasis::Linked,
            _ => Emphasis::None,
        }
    }

    pub fn rows_at(&self, zoom: Zoom) -> i32 {
        self.panes.iter().map(|pane| pane.layout_at(zoom).height()).max().unwrap_or(0)
    }

    /// The width of the left pane: half, unless only an uneven split lets both graphs show their labels.
    pub fn left_width(&self, width: u16) -> u16 {
        let room = i32::from(width) - 1;
        let widths = |zoom| Side::BOTH.map(|side| self[side].layout_at(zoom).width());
        let mut candidates = [Zoom::Snug, Zoom::Tight].into_iter().map(widths);
        let fitting = candidates.find(|[left, right]| left + right <= room);
        let uneven = fitting.filter(|&[left, right]| left.max(right) > room / 2);
        if let Some([left, right]) = uneven {
            return (left + (room - left - right) / 2) as u16;
        }
        // Two wide graphs: better one that shows whole than two that do not.
        let own = widths(Zoom::Tight)[self.side as usize];
        let own = if own > room * 3 / 4 || room < WIDE_ROOM { room / 2 } else { own.max(room / 2) };
        (if self.side == Side::Storm || own == room / 2 { own } else { room - own }) as u16
    }

    /// Places the panes. Zooms suit `usual_height`, so they hold still when the inspector grows.
    pub fn arrange(&mut self, areas: [Rect; 2], usual_height: u16, watched: [Option<Part>; 2]) {
        let fitting = Side::BOTH.map(|side| match areas[side as usize] {
            area if area.is_empty() => Zoom::Roomy,
            area => self[side].fitting_zoom(area.width, usual_height),
        });
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            let is_alone_roomy = fitting[index] == Zoom::Roomy && fitting != [Zoom::Roomy; 2];
            let zoom =
                self.zoom.unwrap_or(if is_alone_roomy { Zoom::Snug } else { fitting[index] });
            let wanted = watched[index].unwrap_or(self.selected_on(side));
            self[side].arrange(areas[index], zoom, wanted);
        }
    }
}

/// The indices below `count`, starting next to `from` and wrapping round to end on it.
pub(super) fn search_order(
    from: usize,
    count: usize,
    heading: Heading,
) -> impl Iterator<Item = usize> {
    (1..=count).map(move |distance| match heading {
        Heading::Forward => (from + distance) % count,
        Heading::Backward => (from + count - distance) % count,
    })
}
