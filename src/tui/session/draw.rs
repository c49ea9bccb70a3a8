//! Shares out the screen, and draws the graphs and the inspector.

use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::text::{Line, Span};
use strum::VariantArray;

use super::Session;
use crate::analysis::show;
use crate::plan::Part;
use crate::tui::canvas::{Canvas, below};
use crate::tui::graph::Zoom;
use crate::tui::inspector::Tab;
use crate::tui::keys::{Action, name_of};
use crate::tui::sides::Side;
use crate::tui::theme::{Theme, Tone};

/// A narrower terminal shows one graph at a time.
const TWO_PANE_WIDTH: u16 = 64;

/// The rows that the graphs keep when the inspector grows.
const LEAST_GRAPH_ROWS: u16 = 6;

/// The rows that the inspector keeps when the graphs are too tall for their share.
const LEAST_INSPECTOR_ROWS: u16 = 7;

/// The rows in which the Load tab has room for curves.
const LOAD_ROWS: u16 = 15;

/// Where things were last drawn.
#[derive(Default)]
pub(super) struct Areas {
    pub(super) inspector: Rect,
    pub(super) tabs: Vec<(Tab, Rect)>,
    pub(super) timeline: Rect,
    pub(super) plots: Vec<Rect>,
    /// The inspector grows to fit its text, but does not shrink again with every move of the cursor.
    pub(super) inspector_grown_to: u16,
    /// Set while the mouse has given it the focus: growing would move the rows under the pointer.
    pub(super) inspector_holds_still: bool,
    /// Where the mouse was last pressed or dragged.
    pub(super) pointer: Position,
}

impl Session {
    /// Gives the place of the text cursor, if a line is being typed.
    pub fn draw(&mut self, screen: Rect, canvas: &mut Canvas) -> Option<Position> {
        let theme = canvas.theme;
        self.sides.show_outline(self.is_translating());
        let status = self.status_lines(screen.width - 2, theme);
        let rows = [1, 0, 1, status.len() as u16, 1]
            .map(|rows| if rows == 0 { Constraint::Fill(1) } else { Constraint::Length(rows) });
        let [header, body, timeline, status_area, footer] = Layout::vertical(rows).areas(screen);
        canvas.lines(status_area.inner(Margin::new(1, 0)), &status, &mut 0);

        // A message of several lines takes its rows from the inspector, so that the graphs hold still.
        let full_height = screen.height - 4;
        let share = full_height - (full_height * 2 / 5).clamp(4, 18);
        let most = full_height.saturating_sub((full_height / 4).max(LEAST_INSPECTOR_ROWS));
        let needed = |zoom| u16::try_from(self.sides.rows_at(zoom) + 1).unwrap_or(u16::MAX);
        let usual_height = match self.inspector.tab {
            // Plots can use every row that the graphs can spare.
            Tab::Load if needed(Zoom::Roomy) <= full_height / 2 => {
                needed(Zoom::Roomy).max(full_height / 3)
            }
            Tab::Load => needed(Zoom::Snug).min(share).max(full_height / 3),
            _ => needed(Zoom::Snug).min(most).max(share),
        };
        let usual_height =
            if self.enlarged && !self.in_inspector { full_height } else { usual_height };
        let graph_height = self.graph_height(body, usual_height, theme);
        let [graphs, inspector] =
            Layout::vertical([Constraint::Length(graph_height), Constraint::Fill(1)]).areas(body);
        self.draw_graphs(graphs, usual_height - 1, canvas);
        self.draw_inspector(inspector, canvas);
        self.draw_header(header, canvas);
        self.draw_timeline(timeline, canvas);
        self.draw_footer(footer, canvas)
    }

    fn graph_height(&mut self, body: Rect, usual: u16, theme: Theme) -> u16 {
        let holds_still =
            self.areas.inspector_holds_still || self.inspector.tab == Tab::Translation;
        if !self.in_inspector || self.enlarged || holds_still {
            return if self.in_inspector && self.enlarged { 0 } else { usual };
        }
        let wanted = match self.inspector.tab {
            Tab::Load => LOAD_ROWS,
            _ => self.inspector.panel.height(body.width - 2, theme).saturating_add(1),
        };
        self.areas.inspector_grown_to = wanted.max(self.areas.inspector_grown_to);
        body.height.saturating_sub(self.areas.inspector_grown_to).max(LEAST_GRAPH_ROWS).min(usual)
    }

    fn draw_graphs(&mut self, area: Rect, usual_height: u16, canvas: &mut Canvas) {
        let mut outer = [Rect::ZERO; 2];
        if self.enlarged || area.width < TWO_PANE_WIDTH {
            outer[if self.is_translating() { Side::Flink } else { self.sides.side } as usize] =
                area;
        } else if !area.is_empty() {
            let width = self.sides.left_width(area.width);
            let right = Rect { x: area.x + width + 1, width: area.width - width - 1, ..area };
            outer = [Rect { width, ..area }, right];
            for y in area.top()..area.bottom() {
                canvas.text(area.x + width, y, if y == area.y { "┬" } else { "│" }, Tone::Muted);
            }
        }

        // At full speed the active node is a matter of chance.
        let is_about_load = self.inspector.tab == Tab::Load || self.is_moving();
        let bottleneck = self.load.bottleneck.as_ref().map(|it| it.node);
        let bottleneck =
            bottleneck.filter(|&it| is_about_load && self.plan.component(it).is_some());
        let watched = |side| bottleneck.map(|it| Part::Node(it.index())).or(self.active_node(side));
        let watched = Side::BOTH.map(|side| watched(side).filter(|_| self.shows_activity));
        self.sides.arrange(outer.map(|area| below(area, 1)), usual_height, watched);
        for side in Side::BOTH {
            let focused = !self.in_inspector && side == self.sides.side;
            let title = self.pane_title(side, focused, outer[side as usize].width, canvas.theme);
            canvas.rule(outer[side as usize], &title, focused);
            self.sides[side].draw(canvas, self.looks(side));
        }
    }

    fn pane_title(&self, side: Side, focused: bool, width: u16, theme: Theme) -> Line<'static> {
        let pane = &self.sides[side];
        let style = if focused { theme.badge(Tone::Accent) } else { theme.style(Tone::Strong) };
        let mut title = Line::from(Span::styled(format!(" {} ", pane.title()), style));
        if side == self.running() {
            title.push_span(theme.span(Tone::Good, " ▶ runs "));
        } else if !pane.diagram.refusals.is_empty() {
            title.push_span(theme.span(Tone::Error, " ✗ refused "));
        } else {
            title.extend(theme.hint(name_of(Action::SwitchSide), "to run"));
        }
        let mut add_if_it_fits = |spans: Vec<Span<'static>>| {
            if title.width() + spans.iter().map(Span::width).sum::<usize>() < usize::from(width) {
                title.extend(spans);
            }
        };
        let arrows = pane.overflow_arrows();
        if !arrows.is_empty() {
            add_if_it_fits(vec![theme.span(Tone::Muted, format!(" more {arrows} "))]);
        }
        let outline = self.sides.outline();
        let hidden = format!("{} hidden", show::counted(outline.hidden.len(), "stream"));
        let states = [
            (outline.focus.is_some(), Action::Back, "ends focus"),
            (!outline.hidden.is_empty(), Action::ShowAll, &hidden),
            (pane.is_folded(), Action::FoldAdded, "to unfold"),
        ];
        for (_, key, words) in states.into_iter().filter(|it| it.0) {
            add_if_it_fits(theme.hint(name_of(key), words).into());
        }
        if side != self.running() && pane.diagram.refusals.is_empty() && self.is_load_telling() {
            let running = self.sides[self.running()].title();
            add_if_it_fits(vec![theme.span(Tone::Muted, format!(" load of {running} "))]);
        }
        title
    }

    fn draw_inspector(&mut self, area: Rect, canvas: &mut Canvas) {
        let theme = canvas.theme;
        self.areas.tabs.clear();
        self.areas.plots.clear();
        self.areas.inspector = below(area, 1).inner(Margin::new(1, 0));
        if area.is_empty() {
            return;
        }
        let tabs = Tab::VARIANTS.iter().map(|&tab| (tab, <&str>::from(tab)));
        let full_width: usize = tabs.clone().map(|(_, name)| name.len() + 3).sum();
        let gap = if full_width + 2 * tabs.len() <= usize::from(area.width) { "  " } else { " " };
        let mut title = Line::default();
        for (number, (tab, name)) in (1..).zip(tabs) {
            let x = area.x + 1 + title.width() as u16;
            let is_shown = tab == self.inspector.tab;
            let has_name = is_shown || full_width < usize::from(area.width);
            let label = if has_name { format!("{number} {name}") } else { number.to_string() };
            let style = match (is_shown, self.in_inspector) {
                (true, true) => theme.badge(Tone::Accent),
                (true, false) => theme.style(Tone::Strong).underlined(),
                (false, _) => theme.style(Tone::Muted),
            };
            let width = (gap.len() + label.len()) as u16;
            self.areas.tabs.push((tab, Rect { x, width, height: 1, ..area }));
            title.extend([Span::raw(gap), Span::styled(label, style)]);
        }
        title.push_span(" ");
        canvas.rule(area, &title, self.in_inspector);
        match self.inspector.tab {
            Tab::Load => self.draw_load(self.areas.inspector, canvas),
            _ => self.inspector.panel.draw(self.areas.inspector, canvas, self.in_inspector),
        }
    }
}
