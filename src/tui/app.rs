//! Which screen shows, and who gets each input.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::Position;

use super::graph::Direction;
use super::keys::{self, Action};
use super::open::{self, Opened};
use super::overlay::Overlay;
use super::picker::Picker;
use super::session::Session;
use super::sheet::scroll_distance;
use super::text;
use super::theme::{Theme, Tone};
use crate::debugger::Options;

const LEAST_SIZE: (u16, u16) = (40, 12);
const HELP_PAGE: u16 = 16;

/// What only the event loop can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Request {
    Quit,
    Suspend,
    Repaint,
}

/// What a session leaves to the app.
pub(super) enum Handover {
    Action(Action),
    Open(PathBuf),
}

pub(super) struct App {
    /// The flags that hold for every file opened.
    options: Options,
    theme: Theme,
    session: Option<Session>,
    /// The last one is on top.
    overlays: Vec<Overlay>,
}

impl App {
    pub(super) fn new(
        options: Options,
        file: Option<&Path>,
        theme: Theme,
    ) -> color_eyre::Result<Self> {
        let mut app = Self { options, theme, session: None, overlays: Vec::new() };
        match file {
            Some(file) => app.try_open(file, false)?,
            None => app.overlays.push(Overlay::Picker(Picker::new())),
        }
        Ok(app)
    }

    /// The files whose edits call for a reload.
    pub(super) fn files(&self) -> &[PathBuf] {
        self.session.as_ref().map_or(&[], Session::files)
    }

    pub(super) fn complain(&mut self, message: String) {
        if let Some(session) = &mut self.session {
            session.say(Tone::Error, message);
        }
    }

    /// When [`advance`](Self::advance) next has something to do.
    pub(super) fn next_wake(&self) -> Option<Instant> {
        self.session.as_ref()?.next_wake()
    }

    pub(super) fn advance(&mut self, now: Instant) {
        let Some(session) = &mut self.session else { return };
        session.advance(now);
        if let Some(outcome) = session.take_reload_outcome() {
            self.overlays.retain(|overlay| !matches!(overlay, Overlay::Error { .. }));
            let title = "The file does not load, so the old run stays";
            self.overlays.extend(outcome.err().map(|message| Overlay::Error {
                title,
                message,
                first_line: 0,
            }));
        }
    }

    pub(super) fn notice_edit(&mut self) {
        self.session.iter_mut().for_each(Session::notice_edit);
    }

    pub(super) fn handle(&mut self, event: Event) -> Option<Request> {
        if event.is_key_release() {
            return None;
        }
        let session = self.session.as_mut();
        let handover = match (session.filter(|_| self.overlays.is_empty()), event) {
            (Some(session), event) => session.handle(event),
            (None, Event::Key(key)) => self.press_on_overlay(key),
            (None, Event::Mouse(mouse)) => self.point_on_overlay(mouse),
            (None, _) => None,
        };
        match handover? {
            Handover::Open(file) => self.open(&file, false),
            Handover::Action(Action::Open) => self.overlays = vec![Overlay::Picker(Picker::new())],
            Handover::Action(Action::Help) => self.overlays.push(Overlay::Help { first_line: 0 }),
            Handover::Action(Action::Quit) => return Some(Request::Quit),
            Handover::Action(Action::Suspend) => return Some(Request::Suspend),
            Handover::Action(Action::Repaint) => return Some(Request::Repaint),
            Handover::Action(_) => {}
        }
        None
    }

    fn press_on_overlay(&mut self, key: KeyEvent) -> Option<Handover> {
        if let (Some(Overlay::Consent { file, .. }), KeyCode::Char('y')) =
            (self.overlays.last(), key.code)
        {
            let file = file.clone();
            self.open(&file, true);
            return None;
        }
        if let Overlay::Picker(picker) = self.overlays.last_mut()?
            && picker.type_key(key)
        {
            return None;
        }
        match (self.overlays.last()?, key.code) {
            (Overlay::Consent { .. }, KeyCode::Char('n'))
            | (Overlay::Help { .. }, KeyCode::Char('q')) => self.close_overlay(),
            _ => self.act_on_overlay(keys::action(key)?),
        }
    }

    fn point_on_overlay(&mut self, mouse: MouseEvent) -> Option<Handover> {
        let action = match (mouse.kind, self.overlays.last_mut()?) {
            (MouseEventKind::ScrollUp, _) => Action::Move(Direction::Up),
            (MouseEventKind::ScrollDown, _) => Action::Move(Direction::Down),
            (MouseEventKind::Down(MouseButton::Left), Overlay::Picker(picker)) => {
                picker.click(Position::new(mouse.column, mouse.row)).then_some(Action::Inspect)?
            }
            _ => return None,
        };
        self.act_on_overlay(action)
    }

    fn act_on_overlay(&mut self, action: Action) -> Option<Handover> {
        match (self.overlays.last_mut()?, action) {
            (Overlay::Picker(picker), Action::Inspect) => {
                return Some(Handover::Open(picker.chosen()?.into()));
            }
            (_, Action::Back)
            | (Overlay::Help { .. }, Action::Help)
            | (Overlay::Error { .. }, Action::Inspect) => {
                return self.close_overlay();
            }
            (Overlay::Picker(picker), _) => picker.navigate(action),
            (
                Overlay::Help { first_line }
                | Overlay::Error { first_line, .. }
                | Overlay::Consent { first_line, .. },
                _,
            ) => {
                *first_line = first_line.saturating_add_signed(scroll_distance(action, HELP_PAGE));
            }
        }
        Some(Handover::Action(action))
    }

    fn close_overlay(&mut self) -> Option<Handover> {
        self.overlays.pop();
        (self.overlays.is_empty() && self.session.is_none())
            .then_some(Handover::Action(Action::Quit))
    }

    fn open(&mut self, file: &Path, consented: bool) {
        self.overlays.retain(|overlay| matches!(overlay, Overlay::Picker(_)));
        if let Err(report) = self.try_open(file, consented) {
            self.overlays.push(Overlay::Error {
                title: "Cannot open it",
                message: format!("{report:#}"),
                first_line: 0,
            });
        }
    }

    fn try_open(&mut self, file: &Path, consented: bool) -> color_eyre::Result<()> {
        let mut options = self.options.clone();
        options.load.exec |= consented;
        match open::open(file, options)? {
            Opened::NeedsConsent(programs) => self.overlays.push(Overlay::Consent {
                file: file.to_owned(),
                programs,
                first_line: 0,
            }),
            Opened::Ready { debugger, refused } => {
                self.session = Some(Session::new(*debugger, refused));
                self.overlays.clear();
            }
        }
        Ok(())
    }

    pub(super) fn draw(&mut self, frame: &mut Frame) {
        let (area, theme) = (frame.area(), self.theme);
        if area.width < LEAST_SIZE.0 || area.height < LEAST_SIZE.1 {
            let message = format!(
                "The terminal is {}x{}, and needs to be {}x{}.",
                area.width, area.height, LEAST_SIZE.0, LEAST_SIZE.1
            );
            for (row, line) in area.rows().zip(text::wrap(&message, usize::from(area.width))) {
                frame.render_widget(line, row);
            }
            return;
        }
        let cursor =
            self.session.as_mut().and_then(|session| session.draw(area, frame.buffer_mut(), theme));
        match self.overlays.last_mut() {
            Some(overlay) => overlay.draw(area, frame.buffer_mut(), theme),
            None => cursor.into_iter().for_each(|position| frame.set_cursor_position(position)),
        }
        theme.finish(frame.buffer_mut());
    }
}
