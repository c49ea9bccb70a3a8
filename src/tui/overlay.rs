//! The screens and dialogs that cover a session. The help is made from the tables of keys and commands.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::canvas::Canvas;
use super::graph::Direction;
use super::job::Job;
use super::keys::{Action, GROUPS};
use super::picker::Picker;
use super::text;
use super::theme::{Theme, Tone};
use crate::debugger::COMMANDS;
use crate::scenario::{Program, Scenario, ScenarioError};

/// Covers the session, and takes all input.
pub(super) enum Overlay {
    Picker(Picker),
    /// With the first line that shows, which is `top` in the others.
    Help(usize),
    Code {
        code: String,
        top: usize,
    },
    Consent {
        file: PathBuf,
        programs: Vec<Program>,
        top: usize,
    },
    /// A file whose loading may start the program that supplies its topology.
    Opening {
        file: PathBuf,
        job: Job<Result<Scenario, ScenarioError>>,
        top: usize,
    },
    Error {
        title: &'static str,
        message: String,
        top: usize,
    },
}

impl Overlay {
    pub(super) fn error(title: &'static str, message: String) -> Self {
        Self::Error { title, message, top: 0 }
    }

    pub(super) fn draw(&mut self, screen: Rect, canvas: &mut Canvas) {
        let (area, theme) = (Rect { height: screen.height - 1, ..screen }, canvas.theme);
        let footer = Rect { y: area.bottom(), height: 1, ..screen };
        let width = area.inner(Margin::new(2, 1)).width;
        Clear.render(footer, canvas.buffer);
        let down = (Action::Move(Direction::Down), "down");
        let up = (Action::Move(Direction::Up), "up");
        let (title, tone, lines, top) = match self {
            Self::Picker(picker) => {
                let title = "stormglass · pick a scenario, or run `stormglass FILE`";
                picker.draw(canvas.dialog(area, title, area.height.into(), Tone::Accent), canvas);
                if let Some(search) = &picker.search {
                    return canvas.line(footer, &format!(" /{}", text::printable(search)).into());
                }
                let (open, search) = ((Action::Inspect, "open"), (Action::Search, "search"));
                let (help, quit) = ((Action::Help, "help"), (Action::Quit, "quit"));
                return canvas.footer(footer, &[], &[down, up, open, search, help, quit]);
            }
            Self::Help(top) => ("Help", Tone::Accent, help(width, theme), top),
            Self::Code { code, top } => ("Flink 2 code", Tone::Accent, wrapped(code, width), top),
            Self::Consent { file, programs, top } => {
                let question = wrapped(&consent_question(file, programs), width);
                ("Start outside programs?", Tone::Warning, question, top)
            }
            Self::Opening { file, job, top } => {
                let message = format!("{}: waiting {}", file.display(), job.describe_wait());
                ("Opening", Tone::Accent, wrapped(&message, width), top)
            }
            Self::Error { title, message, top } => {
                (*title, Tone::Error, wrapped(message, width), top)
            }
        };
        let inside = canvas.dialog(area, title, lines.len(), tone);
        canvas.lines(inside, &lines, top);
        if matches!(self, Self::Consent { .. }) {
            let answers = [theme.hint("y", "start them"), theme.hint("n", "do not")];
            return canvas.line(footer, &answers.concat().into());
        }
        canvas.footer(footer, &[], &[down, up, (Action::Back, "close")]);
    }
}

fn consent_question(file: &Path, programs: &[Program]) -> String {
    let line = |Program { component, command, .. }: &Program| {
        let colon = if component.is_empty() { "" } else { ": " };
        format!("  {}\n", text::printable(&format!("{component}{colon}{command}")))
    };
    let list: String = programs.iter().map(line).collect();
    format!(
        "{} would start these with your rights:\n\n{list}\nAgree only if you trust the file. --exec agrees in advance.",
        file.display()
    )
}

fn wrapped(message: &str, width: u16) -> Vec<Line<'static>> {
    let lines: Vec<_> = message.lines().map(text::printable).collect();
    let parts = lines.iter().flat_map(|line| text::wrap(line, usize::from(width)));
    parts.map(|part| Line::raw(part.to_owned())).collect()
}

const KEY_WIDTH: usize = 15;
const USAGE_WIDTH: usize = 30;
const COLUMN_WIDTH: usize = 70;

const PLACES: &str = "A PLACE is like counter, task 5, counter[0], a->b or a:stream->b";

const MARKS: [(&str, Tone, &str); 11] = [
    ("▶ ○", Tone::Good, "The current step ran this node, used this edge"),
    ("12●", Tone::Warning, "Tuples queued on this edge"),
    ("87%", Tone::Warning, "How busy the busiest executor is; reversed at the bottleneck"),
    ("║ │ ┊", Tone::Plain, "An edge with most of the traffic, some, hardly any"),
    ("+3", Tone::Plain, "After a name: edges that are not shown"),
    ("◆", Tone::Error, "A breakpoint"),
    ("!", Tone::Warning, "A finding"),
    ("✗", Tone::Error, "A part that the runtime refuses"),
    ("?", Tone::Plain, "After a name: its behaviour is assumed"),
    ("✗ T ! E c", Tone::Error, "Timeline: fail, timeout, finding, experiment, checkpoint"),
    ("F ✗ T ━", Tone::Warning, "Under a plot: fault, fail, timeout, the time measured"),
];

fn help(width: u16, theme: Theme) -> Vec<Line<'static>> {
    let width = usize::from(width);
    let title = |title: &'static str| Line::from(theme.span(Tone::Strong, title));
    let entry = |name: &str, tone: Tone, help: &'static str| {
        Line::from(vec![theme.span(tone, format!("{name:<KEY_WIDTH$}")), Span::raw(help)])
    };
    let mut lines = Vec::new();
    for (group, bindings) in GROUPS {
        lines.push(title(group));
        for (keys, help) in *bindings {
            lines.push(entry(&keys.iter().map(|key| key.0).join(" "), Tone::Accent, help));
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
