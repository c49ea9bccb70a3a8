//! Draws a directed graph from top to bottom, as boxes and right-angled edges.
//!
//! The layout is Sugiyama's: [`rank`] puts nodes in layers, [`layers`] gives every label and every
//! passing edge a place of its own, [`order`] untangles each layer, [`place`] picks columns and
//! [`channel`] routes the edges between layers. No two things ever share a cell, except where two
//! edges cross at a right angle. The work is about linear in the number of nodes and edges.

mod channel;
mod gauge;
mod layers;
mod layout;
mod navigate;
mod order;
mod paint;
mod place;
mod rank;
#[cfg(test)]
mod tests;

pub(super) use gauge::{Flow, Gauge, Weight};
pub(super) use layout::Layout;
pub(super) use navigate::{Direction, Viewport};
pub(super) use paint::{Appearance, Emphasis, Painter};

use super::text;
use crate::plan::{Part, Shape};

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) name: String,
    pub(super) short_name: String,
    /// Follows the name where there is room, such as `×2`.
    pub(super) detail: String,
    pub(super) shape: Shape,
}

#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    /// Lines of text beside the edge.
    pub(super) label: Vec<String>,
    /// Whether room is kept for its rate.
    pub(super) has_rate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zoom {
    /// Boxes of three rows, with a gauge in the middle one.
    Roomy,
    /// Boxes of two rows.
    Snug,
    /// The same with short names. Its load shows in the place of a node's detail and an edge's label.
    Tight,
    /// Short names on one row, and no labels.
    Compact,
}

impl Zoom {
    pub(super) const LARGEST_FIRST: [Self; 4] =
        [Self::Roomy, Self::Snug, Self::Tight, Self::Compact];

    fn node_text(self, node: &Node) -> String {
        let (name, cells) = match self {
            Self::Roomy | Self::Snug => (&node.name, 48),
            Self::Tight | Self::Compact => (&node.short_name, 28),
        };
        let name = text::abridge(&text::printable(name), cells).into_owned();
        match self {
            Self::Compact => name,
            _ => format!(" {} ", format!("{name} {}", node.detail).trim_end()),
        }
    }

    /// Without its ports. Room is kept for the load, so that it can show without a new layout.
    fn node_width(self, node: &Node) -> i32 {
        let named = cells_wide(&self.node_text(node)) + 2;
        match (self, node.shape) {
            (Self::Roomy, Shape::Spout) => named.max(21),
            (Self::Roomy, Shape::Bolt) => named.max(17),
            (Self::Snug, Shape::Spout | Shape::Bolt) => named + gauge::PERCENT_CELLS + 1,
            (Self::Compact, Shape::Spout | Shape::Bolt) => named + 1,
            _ => named,
        }
    }

    /// Where in its label an edge's rate stands.
    fn rate_offset(self, edge: &Edge) -> Option<Point> {
        let lines = self.label_lines(edge);
        let shortest =
            lines.iter().map(|line| cells_wide(line) + 1).zip(0..).min().unwrap_or_default();
        let offset = match self {
            Self::Compact => return None,
            Self::Roomy if lines.len() < 2 => Point { x: 0, y: 1 },
            Self::Roomy | Self::Snug => Point { x: shortest.0, y: shortest.1 },
            Self::Tight => Point { x: 0, y: lines.len().max(1) as i32 - 1 },
        };
        edge.has_rate.then_some(offset)
    }

    fn node_height(self, shape: Shape) -> i32 {
        match (self, shape.is_component()) {
            (Self::Roomy, true) => 3,
            (Self::Snug | Self::Tight, true) => 2,
            _ => 1,
        }
    }

    fn label_lines(self, edge: &Edge) -> Vec<String> {
        let cut = |line: &String| text::truncate(&text::printable(line), 24).into_owned();
        if self == Self::Compact { Vec::new() } else { edge.label.iter().map(cut).collect() }
    }

    /// Cells kept free on the left of each edge, so that a backlog can show without a new layout.
    fn mark_width(self) -> i32 {
        match self {
            Self::Roomy | Self::Snug => 5,
            Self::Tight => 4,
            Self::Compact => 1,
        }
    }

    /// Cells from a box's corner to its nearest edge.
    fn port_margin(self) -> i32 {
        if self == Self::Roomy { 2 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Point {
    pub(super) x: i32,
    pub(super) y: i32,
}

/// A rectangle of cells, with all four bounds included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Bounds {
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
}

impl Bounds {
    fn between(a: Point, b: Point) -> Self {
        Self { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    fn contains(self, point: Point) -> bool {
        (self.left..=self.right).contains(&point.x) && (self.top..=self.bottom).contains(&point.y)
    }

    /// May be empty, with its bounds the wrong way round.
    fn intersection(self, other: Self) -> Self {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        Self { left, top, right, bottom }
    }

    fn is_empty(self) -> bool {
        self.left > self.right || self.top > self.bottom
    }

    fn cells(self) -> impl Iterator<Item = Point> {
        (self.top..=self.bottom)
            .flat_map(move |y| (self.left..=self.right).map(move |x| Point { x, y }))
    }
}

fn cells_wide(text: &str) -> i32 {
    text::width(text) as i32
}
