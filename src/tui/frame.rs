//! Rules, dialogs and the row of key hints, which every screen shares.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::keys::{Action, name_of};
use super::text;
use super::theme::{Theme, Tone};

/// A horizontal line across the first row of `area`, with `title` set into it.
pub(super) fn rule(area: Rect, buffer: &mut Buffer, title: &Line, focused: bool, theme: Theme) {
    if area.is_empty() {
        return;
    }
    let style = theme.style(if focused { Tone::Accent } else { Tone::Muted });
    let used = (title.width() as u16 + 1).min(area.width);
    buffer.set_string(area.x, area.y, "─", style);
    buffer.set_line(area.x + 1, area.y, title, area.width - 1);
    buffer.set_string(area.x + used, area.y, "─".repeat(usize::from(area.width - used)), style);
}

/// Clears a box for `height` rows in the middle of `area`, and gives its inside.
pub(super) fn dialog(
    area: Rect,
    buffer: &mut Buffer,
    title: &str,
    height: usize,
    tone: Tone,
    theme: Theme,
) -> Rect {
    let height = u16::try_from(height + 2).unwrap_or(u16::MAX).min(area.height);
    let outer = Rect { y: area.y + (area.height - height) / 2, height, ..area };
    let title = Span::styled(format!(" {} ", text::printable(title)), theme.style(tone).bold());
    Clear.render(outer, buffer);
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme.style(tone))
        .title(title)
        .render(outer, buffer);
    outer.inner(Margin::new(2, 1))
}

/// As many of the `hints` as fit before the `last` ones, which always show.
pub(super) fn footer(
    area: Rect,
    buffer: &mut Buffer,
    hints: &[(Action, &str)],
    last: &[(Action, &str)],
    theme: Theme,
) {
    let width_of =
        |&(action, what): &(Action, &str)| text::width(name_of(action)) + text::width(what) + 3;
    let mut used: usize = last.iter().map(width_of).sum();
    let fitting = hints.iter().take_while(|hint| {
        used += width_of(hint);
        used <= usize::from(area.width) + 1
    });
    let spans = fitting.chain(last).flat_map(|&(action, what)| {
        [
            Span::styled(format!(" {}", name_of(action)), theme.style(Tone::Accent)),
            Span::styled(format!(" {what} "), theme.style(Tone::Muted)),
        ]
    });
    buffer.set_line(area.x, area.y, &spans.collect(), area.width);
}
