//! Drives the whole interface with keys and clicks, and reads its screen.

mod behaviour;
mod bugs;
mod load;
mod outline;
mod screens;
mod services;

use std::path::Path;
use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use itertools::Itertools;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;

use super::app::App;
use super::keys::Action;
use super::theme::Theme;
use super::{keys, text};

const PLAIN: Theme = Theme { colours_on: None, ascii: false };

struct Screen {
    app: App,
    terminal: Terminal<TestBackend>,
    /// What the last input asked of the event loop.
    request: Option<Action>,
}

impl Screen {
    fn new(file: Option<&Path>, (width, height): (u16, u16), theme: Theme) -> Self {
        let app = App::new(Default::default(), file, theme).unwrap();
        let terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let mut screen = Self { app, terminal, request: None };
        screen.settle();
        screen
    }

    fn open(name: &str, size: (u16, u16)) -> Self {
        Self::new(Some(Path::new(name)), size, PLAIN)
    }

    fn of_yaml(yaml: &str, size: (u16, u16)) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("scenario.yaml");
        std::fs::write(&file, yaml).unwrap();
        Self::new(Some(&file), size, PLAIN)
    }

    /// Lets a move run to its end, and draws.
    fn settle(&mut self) {
        self.app.advance(Instant::now());
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
        while self.app.next_wake().is_some() && !self.has("PLAYING") {
            self.app.advance(Instant::now());
            self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
        }
    }

    fn send(&mut self, event: Event) -> &mut Self {
        self.request = self.app.handle(event);
        self.settle();
        self
    }

    /// Presses keys by their names in the table, such as `s s enter`.
    fn press(&mut self, names: &str) -> &mut Self {
        for name in names.split(' ') {
            self.send(Event::Key(keys::press(name).unwrap()));
        }
        self
    }

    /// Types a line and presses Enter.
    fn enter(&mut self, line: &str) -> &mut Self {
        for c in line.chars() {
            self.app.handle(Event::Key(KeyCode::Char(c).into()));
        }
        self.press("enter")
    }

    /// Clicks the first place that shows `wanted`.
    fn click(&mut self, wanted: &str) -> &mut Self {
        let text = self.text();
        let mut lines = text.lines().enumerate();
        let found = lines.find_map(|(row, it)| Some((text::width(&it[..it.find(wanted)?]), row)));
        let (column, row) = found.unwrap_or_else(|| panic!("no `{wanted}` on:\n{text}"));
        self.point(MouseEventKind::Down(MouseButton::Left), column as u16, row as u16)
    }

    fn point(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.send(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    fn resize(&mut self, (width, height): (u16, u16)) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.send(Event::Resize(width, height))
    }

    fn text(&self) -> String {
        screen_text(self.terminal.backend().buffer())
    }

    /// Ignores where lines wrap and how columns are padded.
    fn has(&self, wanted: &str) -> bool {
        text::one_line(&self.text()).contains(&text::one_line(wanted))
    }

    #[track_caller]
    fn shows(&mut self, wanted: &str) -> &mut Self {
        assert!(self.has(wanted), "no `{wanted}` on:\n{}", self.text());
        self
    }

    #[track_caller]
    fn lacks(&mut self, unwanted: &str) -> &mut Self {
        assert!(!self.has(unwanted), "`{unwanted}` on:\n{}", self.text());
        self
    }
}

/// A frame as the terminal would show it, without trailing blanks.
pub(super) fn screen_text(buffer: &Buffer) -> String {
    let line = |cells: &[ratatui::buffer::Cell]| {
        let mut line = String::new();
        let mut column = 0;
        while let Some(cell) = cells.get(column) {
            line.push_str(cell.symbol());
            column += text::width(cell.symbol()).max(1);
        }
        line.trim_end().to_owned()
    };
    buffer.content.chunks(usize::from(buffer.area.width.max(1))).map(line).join("\n")
}
