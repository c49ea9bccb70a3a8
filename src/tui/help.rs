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
    let title = |title: &'static str| Line::from(theme.span(Tone::Strong, title));
    let entry = |name: &str, tone: Tone, help: &'static str| {
        Line::from(vec![theme.span(tone, format!("{name:<KEY_WIDTH$}")), Span::raw(help)])
    };
    let mut lines = Vec::new();
    for (group, bindings) in GROUPS {
        lines.push(title(group));
        for binding in *bindings {
            let keys = binding.key_names().collect::<Vec<_>>().join(" ");
            lines.push(entry(&keys, Tone::Accent, binding.help));
        }
        lines.push(Line::default());
    }
    lines.push(title("Marks"));
    lines.extend(MARKS.map(|(mark, tone, help)| entry(mark, tone, help)));
    if width >= 2 * COLUMN_WIDTH {
        lines = in_two_columns(lines);
    }

    lines.extend([Line::default(), title("Commands"), theme.span(Tone::Muted, PLACES).into()]);
    for command in COMMANDS {
        let usage = format!(":{} {}", command.name, command.arguments);
        if width >= USAGE_WIDTH + text::width(command.help) && usage.len() < USAGE_WIDTH {
            let usage = Span::styled(format!("{usage:<USAGE_WIDTH$}"), theme.style(Tone::Accent));
            lines.push(Line::from(vec![usage, Span::raw(command.help)]));
            continue;
        }
        lines.push(theme.span(Tone::Accent, usage).into());
        let help = text::wrap(command.help, width.saturating_sub(4));
        lines.extend(help.iter().map(|line| Line::raw(format!("    {line}"))));
    }
    lines
}

fn in_two_columns(mut left: Vec<Line<'static>>) -> Vec<Line<'static>> {
    let blank = (left.len() / 2..left.len()).find(|&line| left[line].width() == 0);
    let right = left.split_off(blank.map_or(left.len(), |blank| blank + 1));
    for (line, beside) in left.iter_mut().zip(right) {
        line.push_span(" ".repeat(COLUMN_WIDTH.saturating_sub(line.width())));
        line.extend(beside);
    }
    left
}
