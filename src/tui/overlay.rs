//! The screens and dialogs that cover a session.

use std::path::{Path, PathBuf};

use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};

use super::canvas::Canvas;
use super::graph::Direction;
use super::keys::Action;
use super::picker::Picker;
use super::theme::Tone;
use super::{help, text};
use crate::scenario::Program;

/// Covers the session, and takes all input.
pub(super) enum Overlay {
    Picker(Picker),
    /// With the first line that shows.
    Text(Text, usize),
}

pub(super) enum Text {
    Help,
    Consent { file: PathBuf, programs: Vec<Program> },
    Error { title: &'static str, message: String },
}

impl Overlay {
    pub(super) fn error(title: &'static str, message: String) -> Self {
        Self::Text(Text::Error { title, message }, 0)
    }

    pub(super) fn draw(&mut self, screen: Rect, canvas: &mut Canvas) {
        let (area, theme) = (Rect { height: screen.height - 1, ..screen }, canvas.theme);
        let footer = Rect { y: area.bottom(), height: 1, ..screen };
        let (width, full_height) = (area.inner(Margin::new(2, 1)).width, usize::from(area.height));
        Clear.render(footer, canvas.buffer);
        let (down, up) =
            ((Action::Move(Direction::Down), "down"), (Action::Move(Direction::Up), "up"));
        match self {
            Self::Picker(picker) => {
                let title = "stormglass · pick a scenario, or run `stormglass FILE`";
                picker.draw(canvas.dialog(area, title, full_height, Tone::Accent), canvas);
                if let Some(search) = &picker.search {
                    return canvas.line(footer, &format!(" /{}", text::printable(search)).into());
                }
                let (open, search) = ((Action::Inspect, "open"), (Action::Search, "search"));
                let hints =
                    [down, up, open, search, (Action::Help, "help"), (Action::Quit, "quit")];
                canvas.footer(footer, &[], &hints);
            }
            Self::Text(text, first_line) => {
                let (title, tone, lines) = match text {
                    Text::Help => ("Help", Tone::Accent, help::lines(width, theme)),
                    Text::Consent { file, programs } => {
                        let question = wrapped(&consent_question(file, programs), width);
                        ("Start outside programs?", Tone::Warning, question)
                    }
                    Text::Error { title, message } => {
                        (*title, Tone::Error, wrapped(message, width))
                    }
                };
                let inside = canvas.dialog(area, title, lines.len(), tone);
                canvas.lines(inside, &lines, first_line);
                if matches!(text, Text::Consent { .. }) {
                    let answers = [theme.hint("y", "start them"), theme.hint("n", "do not")];
                    return canvas.line(footer, &answers.concat().into());
                }
                canvas.footer(footer, &[], &[down, up, (Action::Back, "close")]);
            }
        }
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
