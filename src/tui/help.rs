//! The help screen, made from the tables of keys and commands.

use ratatui::text::{Line, Span};

use super::keys::GROUPS;
use super::text;
use super::theme::{Theme, Tone};
use crate::debugger::COMMANDS;

const KEY_WIDTH: usize = 15;
const USAGE_WIDTH: usize = 30;
const COLUMN_WIDTH: usize = 70;

const PLACES: &str = "A PLACE is like counter, task 5, counter[0], a->b or a:stream->b";

const MARKS: [(&str, Tone, &str); 7] = [
    ("▶ ○", Tone::Good, "The current step ran this node, used this edge"),
    ("12●", Tone::Warning, "Tuples queued on this edge"),
    ("◆", Tone::Error, "A breakpoint"),
    ("!", Tone::Warning, "A finding"),
    ("✗", Tone::Error, "A part that the runtime refuses"),
    ("?", Tone::Plain, "After a name: its behaviour is assumed"),
    ("✗ T ! E", Tone::Error, "Timeline: fail, timeout, finding, experiment"),
];

pub(super) fn lines(width: u16, theme: Theme) -> Vec<Line<'static>> {
    let width = usize::from(width);
    let title = |title: &'static str| Line::styled(title, theme.style(Tone::Strong));
    let entry = |name: &str, tone: Tone, help: &'static str| {
        Line::from(vec![
            Span::styled(format!("{name:<KEY_WIDTH$}"), theme.style(tone)),
            Span::raw(help),
        ])
    };
    let mut lines = Vec::new();
    for (group, bindings) in GROUPS {
        lines.push(title(group));
        for binding in *bindings {
            lines.push(entry(
                &binding.key_names().collect::<Vec<_>>().join(" "),
                Tone::Accent,
                binding.help,
            ));
        }
        lines.push(Line::default());
    }
    lines.push(title("Marks"));
    lines.extend(MARKS.map(|(mark, tone, help)| entry(mark, tone, help)));
    if width >= 2 * COLUMN_WIDTH {
        lines = in_two_columns(lines);
    }

    lines.extend([
        Line::default(),
        title("Commands"),
        Line::styled(PLACES, theme.style(Tone::Muted)),
    ]);
    for command in COMMANDS {
        let usage = format!(":{} {}", command.name, command.arguments);
        if width >= USAGE_WIDTH + text::width(command.help) && usage.len() < USAGE_WIDTH {
            let usage = Span::styled(format!("{usage:<USAGE_WIDTH$}"), theme.style(Tone::Accent));
            lines.push(Line::from(vec![usage, Span::raw(command.help)]));
            continue;
        }
        lines.push(Line::styled(usage, theme.style(Tone::Accent)));
        lines.extend(
            text::wrap(command.help, width.saturating_sub(4))
                .iter()
                .map(|line| Line::raw(format!("    {line}"))),
        );
    }
    lines
}

fn in_two_columns(mut left: Vec<Line<'static>>) -> Vec<Line<'static>> {
    let middle = (left.len() / 2..left.len())
        .find(|&line| left[line].width() == 0)
        .unwrap_or(left.len() - 1);
    let right = left.split_off(middle + 1);
    for (line, beside) in left.iter_mut().zip(right) {
        let mut spans: Vec<Span> = line
            .spans
            .drain(..)
            .map(|span| Span { style: line.style.patch(span.style), ..span })
            .collect();
        let used: usize = spans.iter().map(Span::width).sum();
        spans.push(Span::raw(" ".repeat(COLUMN_WIDTH.saturating_sub(used))));
        spans.extend(
            beside
                .spans
                .into_iter()
                .map(|span| Span { style: beside.style.patch(span.style), ..span }),
        );
        *line = Line::from(spans);
    }
    left
}
