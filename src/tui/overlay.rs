//! The screens and dialogs that cover a session.

use std::path::{Path, PathBuf};

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use super::graph::Direction;
use super::keys::Action;
use super::picker::Picker;
use super::sheet::draw_lines;
use super::theme::{Theme, Tone};
use super::{frame, help, text};
use crate::scenario::Program;

/// Covers the session, and takes all input.
pub(super) enum Overlay {
    Picker(Picker),
    Help { first_line: usize },
    Consent { file: PathBuf, programs: Vec<Program>, first_line: usize },
    Error { title: &'static str, message: String, first_line: usize },
}

impl Overlay {
    pub(super) fn draw(&mut self, screen: Rect, buffer: &mut Buffer, theme: Theme) {
        let area = Rect { height: screen.height - 1, ..screen };
        let footer = Rect { y: area.bottom(), height: 1, ..screen };
        let inner_width = area.inner(Margin::new(2, 1)).width;
        Clear.render(footer, buffer);
        let mut hints = vec![
            (Action::Move(Direction::Down), "down"),
            (Action::Move(Direction::Up), "up"),
            (Action::Back, "close"),
        ];
        match self {
            Self::Picker(picker) => {
                let title = "stormglass · pick a scenario, or run `stormglass FILE`";
                picker.draw(
                    frame::dialog(area, buffer, title, area.height.into(), Tone::Accent, theme),
                    buffer,
                    theme,
                );
                if let Some(search) = picker.search() {
                    Line::raw(format!(" /{}", text::printable(search))).render(footer, buffer);
                    return;
                }
                hints.splice(
                    2..,
                    [
                        (Action::Inspect, "open"),
                        (Action::Search, "search"),
                        (Action::Help, "help"),
                        (Action::Quit, "quit"),
                    ],
                );
            }
            Self::Help { first_line } => {
                let lines = help::lines(inner_width, theme);
                let inside =
                    frame::dialog(area, buffer, "Help", area.height.into(), Tone::Accent, theme);
                draw_lines(&lines, inside, buffer, first_line, theme);
            }
            Self::Consent { file, programs, first_line } => {
                let lines = wrapped(&consent_question(file, programs), inner_width);
                let inside = frame::dialog(
                    area,
                    buffer,
                    "Start outside programs?",
                    lines.len(),
                    Tone::Warning,
                    theme,
                );
                draw_lines(&lines, inside, buffer, first_line, theme);
                let key = |name| Span::styled(name, theme.style(Tone::Accent));
                Line::from(vec![
                    key(" y"),
                    Span::raw(" start them "),
                    key(" n"),
                    Span::raw(" do not"),
                ])
                .render(footer, buffer);
                return;
            }
            Self::Error { title, message, first_line } => {
                let lines = wrapped(message, inner_width);
                let inside = frame::dialog(area, buffer, title, lines.len(), Tone::Error, theme);
                draw_lines(&lines, inside, buffer, first_line, theme);
            }
        }
        frame::footer(footer, buffer, &[], &hints, theme);
    }
}

fn consent_question(file: &Path, programs: &[Program]) -> String {
    let line = |program: &Program| match program.component.as_str() {
        "" => format!("  {}\n", text::printable(&program.command)),
        component => {
            format!("  {}: {}\n", text::printable(component), text::printable(&program.command))
        }
    };
    let list: String = programs.iter().map(line).collect();
    format!(
        "{} would start these with your rights:\n\n{list}\nAgree only if you trust the file. --exec agrees in advance.",
        file.display()
    )
}

fn wrapped(message: &str, width: u16) -> Vec<Line<'static>> {
    let wrap = |line| -> Vec<_> {
        text::wrap(&text::printable(line), usize::from(width))
            .into_iter()
            .map(|part| Line::raw(part.to_owned()))
            .collect()
    };
    message.lines().flat_map(wrap).collect()
}
