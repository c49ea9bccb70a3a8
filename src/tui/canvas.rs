//! The screen with its theme, and the rules, dialogs and key hints that every screen shares.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Stylize;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::keys::{Action, name_of};
use super::text;
use super::theme::{Theme, Tone};

pub(super) struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
}

impl Canvas<'_> {
    pub fn text(&mut self, x: u16, y: u16, text: &str, tone: Tone) {
        self.buffer.set_string(x, y, text, self.theme.style(tone));
    }

    /// Draws on the first row of `area`, and cuts what does not fit.
    pub fn line(&mut self, area: Rect, line: &Line) {
        self.buffer.set_line(area.x, area.y, line, area.width);
    }

    /// Draws from line `first` on, and marks the corner if more follow.
    pub fn lines(&mut self, area: Rect, lines: &[Line], first: &mut usize) {
        let hidden = lines.len().saturating_sub(usize::from(area.height));
        *first = hidden.min(*first);
        area.rows().zip(&lines[*first..]).for_each(|(row, line)| self.line(row, line));
        if *first < hidden {
            self.mark_more(area);
        }
    }

    pub fn mark_more(&mut self, area: Rect) {
        if area.height > 0 && area.width > 2 {
            self.text(area.right() - 2, area.bottom() - 1, " ↓", Tone::Accent);
        }
    }

    /// A horizontal line across the first row of `area`, with `title` set into it.
    pub fn rule(&mut self, area: Rect, title: &Line, focused: bool) {
        if area.is_empty() {
            return;
        }
        let tone = if focused { Tone::Accent } else { Tone::Muted };
        let used = (title.width() as u16 + 1).min(area.width);
        self.text(area.x, area.y, "─", tone);
        self.line(Rect { x: area.x + 1, width: area.width - 1, ..area }, title);
        self.text(area.x + used, area.y, &"─".repeat(usize::from(area.width - used)), tone);
    }

    /// Clears a box for `height` rows in the middle of `area`, and gives its inside.
    pub fn dialog(&mut self, area: Rect, title: &str, height: usize, tone: Tone) -> Rect {
        let height = u16::try_from(height + 2).unwrap_or(u16::MAX).min(area.height);
        let outer = Rect { y: area.y + (area.height - height) / 2, height, ..area };
        let title = self.theme.span(tone, format!(" {} ", text::printable(title))).bold();
        let border = Block::bordered().border_type(BorderType::Rounded);
        Clear.render(outer, self.buffer);
        border.border_style(self.theme.style(tone)).title(title).render(outer, self.buffer);
        outer.inner(Margin::new(2, 1))
    }

    /// As many of the `hints` as fit before the `last` ones, which always show.
    pub fn footer(&mut self, area: Rect, hints: &[Hint], last: &[Hint]) {
        let width_of = |hint: &Hint| text::width(name_of(hint.0)) + text::width(hint.1) + 3;
        let mut used: usize = last.iter().map(width_of).sum();
        let fitting = hints.iter().take_while(|hint| {
            used += width_of(hint);
            used <= usize::from(area.width) + 1
        });
        let spans = fitting.chain(last).flat_map(|hint| self.theme.hint(name_of(hint.0), hint.1));
        self.line(area, &spans.collect());
    }
}

/// What is left of `area` under its first `rows`.
pub(super) fn below(area: Rect, rows: u16) -> Rect {
    Rect { y: area.y + rows, height: area.height.saturating_sub(rows), ..area }
}

/// A key, and what it does in a word.
pub(super) type Hint = (Action, &'static str);
