//! Paints the visible part of a layout. How things look may change every frame; where they are does not.

use ratatui::buffer::Buffer;
use ratatui::style::Style;
use unicode_segmentation::UnicodeSegmentation;

use super::gauge::PERCENT_CELLS;
use super::layout::{PlacedEdge, PlacedNode};
use super::{Bounds, Flow, Gauge, Layout, Part, Point, Shape, Viewport, Weight, Zoom, cells_wide};
use crate::tui::text;
use crate::tui::theme::{Theme, Tone};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tui) enum Emphasis {
    #[default]
    None,
    /// Corresponds to what is selected in the other graph.
    Linked,
    Selected,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::tui) struct Appearance {
    pub emphasis: Emphasis,
    /// The current step ran this node, or moved a tuple on this edge.
    pub active: bool,
    /// Tuples queued on this edge.
    pub backlog: u64,
    pub breakpoint: bool,
    /// The tone of the gravest finding here.
    pub alert: Option<Tone>,
    pub refused: bool,
    /// It never runs, or waits to be translated.
    pub faded: bool,
    pub hidden: bool,
    pub gauge: Option<Gauge>,
    pub flow: Option<Flow>,
}

impl Appearance {
    /// For an edge that is drawn in the place of another too.
    pub fn with_folded(self, other: Self) -> Self {
        Self {
            active: self.active || other.active,
            backlog: self.backlog + other.backlog,
            alert: self.alert.or(other.alert),
            refused: self.refused || other.refused,
            ..self
        }
    }

    fn tone(self, otherwise: Tone) -> Tone {
        match self {
            Self { refused: true, .. } => Tone::Error,
            Self { gauge: Some(Gauge { is_bottleneck: true, .. }), .. } => Tone::Error,
            Self { active: true, .. } => Tone::Good,
            Self { emphasis: Emphasis::Linked | Emphasis::Selected, .. } => Tone::Accent,
            Self { faded: true, .. } => Tone::Muted,
            _ => otherwise,
        }
    }

    fn pen(self) -> &'static Pen {
        match self {
            Self { emphasis: Emphasis::Linked | Emphasis::Selected, .. } => &HEAVY,
            Self { refused: true, .. } | Self { faded: true, .. } => &DASHED,
            Self { flow: Some(Flow { weight: Weight::Heavy, .. }), .. } => &DOUBLE,
            Self { flow: Some(Flow { weight: Weight::Slight, .. }), .. } => &DOTTED,
            _ => &LIGHT,
        }
    }
}

struct Pen {
    across: &'static str,
    upright: &'static str,
    /// Top left, top right, bottom left, bottom right.
    corners: [&'static str; 4],
}

const LIGHT: Pen = Pen { across: "─", upright: "│", corners: ["╭", "╮", "╰", "╯"] };
const DASHED: Pen = Pen { across: "╌", upright: "╎", corners: LIGHT.corners };
const DOTTED: Pen = Pen { across: "┈", upright: "┊", corners: LIGHT.corners };
const DOUBLE: Pen = Pen { across: "═", upright: "║", corners: ["╔", "╗", "╚", "╝"] };
const HEAVY: Pen = Pen { across: "━", upright: "┃", corners: ["┏", "┓", "┗", "┛"] };

pub(in crate::tui) struct Painter<'a> {
    pub buffer: &'a mut Buffer,
    pub viewport: Viewport,
    pub theme: Theme,
}

impl Painter<'_> {
    pub fn paint(&mut self, layout: &Layout, look_of: impl Fn(Part) -> Appearance) {
        let visible = self.viewport.visible();
        let shows = |bounds: Bounds| !bounds.intersection(visible).is_empty();
        for (index, node) in layout.nodes.iter().enumerate().filter(|it| shows(it.1.bounds)) {
            let look = look_of(Part::Node(index));
            if !look.hidden {
                self.node(node, look);
            }
        }
        let edges = layout.edges.iter().enumerate();
        let edges = edges.filter(|(_, edge)| shows(edge.label) || runs(edge).any(shows));
        let (lit, unlit): (Vec<_>, Vec<_>) = edges
            .map(|(index, edge)| (edge, look_of(Part::Edge(index))))
            .filter(|(_, look)| !look.hidden)
            .partition(|(_, look)| look.active || look.emphasis != Emphasis::None);
        // An edge passes over another unbroken, which is easier to follow than a cross.
        for edges in [unlit, lit] {
            for &(edge, look) in &edges {
                self.runs(edge, look, false);
            }
            for &(edge, look) in &edges {
                self.runs(edge, look, true);
                self.corners(edge, look);
                self.ends(edge, look);
                self.label(edge, look, layout.zoom);
            }
        }
    }

    fn node(&mut self, node: &PlacedNode, look: Appearance) {
        let Bounds { left, top, right, bottom } = node.bounds;
        let pen = look.pen();
        let strain = look.gauge.map(|it| it.tone).filter(|&tone| tone != Tone::Good);
        let border = self.theme.style(look.tone(strain.unwrap_or(Tone::Muted)));
        if top < bottom {
            for point in node.bounds.intersection(self.viewport.visible()).cells() {
                let (x, y) = (point.x, point.y);
                let corner = 2 * usize::from(y == bottom) + usize::from(x == right);
                let glyph = match (y == top || y == bottom, x == left || x == right) {
                    (true, true) => pen.corners[corner],
                    (true, false) => pen.across,
                    (false, true) => pen.upright,
                    (false, false) => " ",
                };
                self.write(point, glyph, border);
            }
        } else {
            let (open, close) = match node.shape {
                Shape::Split => ("◇", "◇"),
                Shape::Service => ("(", ")"),
                _ => ("[", "]"),
            };
            let inside = pen.across.repeat((right - left - 1) as usize);
            self.write(Point { x: left, y: top }, &format!("{open}{inside}{close}"), border);
        }

        let plain = if node.shape.is_component() { Tone::Strong } else { Tone::Plain };
        let has_gauge_row = bottom - top == 2;
        let x = match node.shape.is_component() && !has_gauge_row {
            true => left + 1,
            false => left + (right - left + 1 - cells_wide(&node.text)) / 2,
        };
        let is_cramped = bottom - top == 1 && x + cells_wide(&node.text) + PERCENT_CELLS >= right;
        let gauge = look.gauge.filter(|it| it.is_telling || !is_cramped);
        let text = match node.text.rfind('×').filter(|_| is_cramped && gauge.is_some()) {
            Some(detail) => &node.text[..detail],
            None => &node.text,
        };
        self.write(Point { x, y: top }, text, self.text_style(look, plain));
        gauge.inspect(|gauge| self.gauge(node, x + cells_wide(text), gauge));
        if look.breakpoint {
            self.write(Point { x: left, y: top }, "◆", self.theme.style(Tone::Error));
        } else if look.active {
            self.write(Point { x: left, y: top }, "▶", self.theme.style(Tone::Good));
        }
        if look.refused {
            self.write(Point { x: right, y: top }, "✗", self.theme.badge(Tone::Error));
        } else if let Some(tone) = look.alert {
            self.write(Point { x: right, y: top }, "!", self.theme.badge(tone));
        }
    }

    pub(super) fn text_style(&self, look: Appearance, otherwise: Tone) -> Style {
        match look.emphasis {
            Emphasis::Selected => self.theme.badge(Tone::Accent),
            Emphasis::Linked if self.theme.colours_on.is_none() => Style::new().bold().underlined(),
            Emphasis::Linked => self.theme.style(look.tone(otherwise)).bold(),
            Emphasis::None => self.theme.style(look.tone(otherwise)),
        }
    }

    fn line_style(&self, look: Appearance) -> Style {
        let usual = if look.backlog > 0 { Tone::Warning } else { Tone::Muted };
        self.theme.style(look.tone(look.alert.unwrap_or(usual)))
    }

    fn runs(&mut self, edge: &PlacedEdge, look: Appearance, upright: bool) {
        let glyph = if upright { look.pen().upright } else { look.pen().across };
        for run in edge.path.windows(2).filter(|run| (run[0].x == run[1].x) == upright) {
            let visible = Bounds::between(run[0], run[1]).intersection(self.viewport.visible());
            for point in visible.cells().filter(|point| !run.contains(point)) {
                self.write(point, glyph, self.line_style(look));
            }
        }
    }

    fn corners(&mut self, edge: &PlacedEdge, look: Appearance) {
        for &[before, corner, after] in edge.path.array_windows() {
            let opens_up = before.y.min(after.y) < corner.y;
            let opens_left = before.x.min(after.x) < corner.x;
            let glyph = look.pen().corners[2 * usize::from(opens_up) + usize::from(opens_left)];
            self.write(corner, glyph, self.line_style(look));
        }
    }

    /// Joins the edge to its sender's border, and points it at its receiver.
    fn ends(&mut self, edge: &PlacedEdge, look: Appearance) {
        if let [start, next, ..] = edge.path[..]
            && let Some(position) = self.viewport.position_of(start)
        {
            let cell = &mut self.buffer[position];
            let is_double = look.pen().upright == DOUBLE.upright;
            match (cell.symbol(), start.y < next.y) {
                ("─" | "╌" | "━", true) if is_double => cell.set_symbol("╥"),
                ("─" | "╌" | "━", false) if is_double => cell.set_symbol("╨"),
                ("─" | "╌", true) => cell.set_symbol("┬"),
                ("─" | "╌", false) => cell.set_symbol("┴"),
                ("━", true) => cell.set_symbol("┯"),
                ("━", false) => cell.set_symbol("┷"),
                _ => cell,
            };
        }
        if let [.., before, end] = edge.path[..] {
            let (y, glyph) = if before.y < end.y { (end.y - 1, "▼") } else { (end.y + 1, "▲") };
            let style = match look.emphasis {
                // No label shows that it is selected.
                Emphasis::Selected if edge.lines.is_empty() => self.theme.badge(Tone::Accent),
                _ => self.line_style(look),
            };
            self.write(Point { x: end.x, y }, glyph, style);
        }
    }

    fn label(&mut self, edge: &PlacedEdge, look: Appearance, zoom: Zoom) {
        // A tight label has room for its last line or for the rate.
        let flow =
            look.flow.zip(edge.rate_offset).filter(|(it, _)| zoom != Zoom::Tight || it.is_telling);
        let lines =
            edge.lines.len().saturating_sub(usize::from(zoom == Zoom::Tight && flow.is_some()));
        let start = Point { x: edge.column + 2, y: edge.label.top };
        for (y, line) in (start.y..).zip(&edge.lines[..lines]) {
            self.write(Point { y, ..start }, line, self.text_style(look, Tone::Muted));
        }
        if let Some((flow, Point { x, y })) = flow {
            let look = if lines == 0 { look } else { Appearance::default() };
            self.rate(Point { x: start.x + x, y: start.y + y }, flow, look);
        }
        let has_count = zoom != Zoom::Compact && look.backlog > 0;
        let count = if has_count { text::short_count(look.backlog) } else { String::new() };
        let (glyph, tone) = match look {
            Appearance { refused: true, .. } => ("✗", Tone::Error),
            Appearance { breakpoint: true, .. } => ("◆", Tone::Error),
            Appearance { alert: Some(tone), backlog: 0, .. } => ("!", tone),
            Appearance { backlog: 1.., active: true, .. } => ("●", Tone::Good),
            Appearance { backlog: 1.., .. } => ("●", Tone::Warning),
            Appearance { active: true, .. } => ("○", Tone::Good),
            _ => return,
        };
        // A tight pane has room for a long count or for its glyph.
        let glyph = if cells_wide(&count) < zoom.mark_width() { glyph } else { "" };
        let x = edge.label.left + zoom.mark_width() - cells_wide(glyph) - cells_wide(&count);
        let start = Point { x, y: edge.label.top };
        self.write(start, &format!("{count}{glyph}"), self.theme.style(tone));
    }

    /// Leaves out any character that would not show whole.
    pub(super) fn write(&mut self, start: Point, text: &str, style: Style) {
        let mut point = start;
        for grapheme in text.graphemes(true) {
            let next = point.x + cells_wide(grapheme);
            if let Some(position) = self.viewport.position_of(point)
                && next - 1 <= self.viewport.visible().right
            {
                self.buffer[position].reset();
                self.buffer.set_string(position.x, position.y, grapheme, style);
            }
            point.x = next;
        }
    }
}

fn runs(edge: &PlacedEdge) -> impl Iterator<Item = Bounds> {
    edge.path.windows(2).map(|run| Bounds::between(run[0], run[1]))
}
