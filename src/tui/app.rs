//! Which screen shows, and who gets each input.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEvent, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::canvas::Canvas;
use super::graph::Direction;
use super::job::Job;
use super::keys::{self, Action};
use super::overlay::Overlay;
use super::panel::scroll_distance;
use super::picker::Picker;
use super::session::{Session, WORK_SLICE};
use super::text;
use super::theme::Theme;
use crate::debugger::{Debugger, Error, Options};
use crate::plan::Runtime;
use crate::scenario::{LoadOptions, Scenario, ScenarioError};

const LEAST_SIZE: (u16, u16) = (40, 12);
const HELP_PAGE: u16 = 16;

/// What a session leaves to the app.
pub(super) enum AppAction {
    Action(Action),
    Open(PathBuf),
    ShowFlinkCode(String),
}

pub(super) struct App {
    /// The flags that hold for every file opened.
    options: Options,
    theme: Theme,
    pub session: Option<Session>,
    /// The last one is on top.
    overlays: Vec<Overlay>,
}

impl App {
    pub fn new(options: Options, file: Option<&Path>, theme: Theme) -> Result<Self, Error> {
        let mut app = Self { options, theme, session: None, overlays: Vec::new() };
        match file {
            Some(file) => app.try_open(file)?,
            None => app.overlays.push(Overlay::Picker(Picker::new())),
        }
        Ok(app)
    }

    /// When [`advance`](Self::advance) next has something to do.
    pub fn next_wake(&self) -> Option<Instant> {
        let is_opening = matches!(self.overlays.last(), Some(Overlay::Opening { .. }));
        is_opening.then(Instant::now).or(self.session.as_ref().and_then(Session::next_wake))
    }

    pub fn advance(&mut self, now: Instant) {
        if let Some(Overlay::Opening { file, job, .. }) = self.overlays.last_mut()
            && let Some(loaded) = job.finish(WORK_SLICE)
        {
            let file = file.clone();
            self.overlays.pop();
            let outcome = self.run_loaded(&file, loaded, true);
            self.show_failure(outcome);
        }
        let Some(session) = &mut self.session else { return };
        session.advance(now);
        if let Some(outcome) = session.reload_outcome.take() {
            self.overlays.retain(|overlay| !matches!(overlay, Overlay::Error { .. }));
            let title = "The file does not load, so the old run stays";
            self.overlays.extend(outcome.err().map(|message| Overlay::error(title, message)));
        }
    }

    /// Gives back what only the event loop can do.
    pub(super) fn handle(&mut self, event: Event) -> Option<Action> {
        if event.is_key_release() {
            return None;
        }
        let session = self.session.as_mut();
        let app_action = match (session.filter(|_| self.overlays.is_empty()), event) {
            (Some(session), event) => session.handle(event),
            (None, Event::Key(key)) => self.press_on_overlay(key),
            (None, Event::Mouse(mouse)) => self.point_on_overlay(mouse),
            (None, _) => None,
        };
        match app_action? {
            AppAction::Open(file) => self.open(&file, false),
            AppAction::ShowFlinkCode(code) => self.overlays.push(Overlay::Code { code, top: 0 }),
            AppAction::Action(Action::Open) => self.overlays = vec![Overlay::Picker(Picker::new())],
            AppAction::Action(Action::Help) => self.overlays.push(Overlay::Help(0)),
            AppAction::Action(action) => return Some(action),
        }
        None
    }

    fn press_on_overlay(&mut self, key: KeyEvent) -> Option<AppAction> {
        match (self.overlays.last_mut()?, key.code) {
            (Overlay::Consent { file, .. }, KeyCode::Char('y')) => {
                let file = file.clone();
                self.open(&file, true);
                None
            }
            (Overlay::Consent { .. }, KeyCode::Char('n'))
            | (Overlay::Help(_), KeyCode::Char('q')) => self.close_overlay(),
            (Overlay::Picker(picker), _) => match picker.type_key(key) {
                true => None,
                false => self.act_on_overlay(keys::action(key)?),
            },
            _ => self.act_on_overlay(keys::action(key)?),
        }
    }

    fn point_on_overlay(&mut self, mouse: MouseEvent) -> Option<AppAction> {
        let action = match (mouse.kind, self.overlays.last_mut()?) {
            (MouseEventKind::ScrollUp, _) => Action::Move(Direction::Up),
            (MouseEventKind::ScrollDown, _) => Action::Move(Direction::Down),
            (MouseEventKind::Down(MouseButton::Left), Overlay::Picker(picker)) => {
                let position = Position::new(mouse.column, mouse.row);
                picker.panel.click(position).then_some(Action::Inspect)?
            }
            _ => return None,
        };
        self.act_on_overlay(action)
    }

    fn act_on_overlay(&mut self, action: Action) -> Option<AppAction> {
        match (self.overlays.last_mut()?, action) {
            (Overlay::Picker(picker), Action::Inspect) => {
                return Some(AppAction::Open(picker.panel.subject()?.into()));
            }
            (_, Action::Back)
            | (Overlay::Help(_), Action::Help)
            | (Overlay::Code { .. }, Action::FlinkCode)
            | (Overlay::Error { .. }, Action::Inspect) => return self.close_overlay(),
            (Overlay::Picker(picker), _) => picker.panel.navigate(action),
            (
                Overlay::Help(top)
                | Overlay::Code { top, .. }
                | Overlay::Consent { top, .. }
                | Overlay::Opening { top, .. }
                | Overlay::Error { top, .. },
                _,
            ) => {
                *top = top.saturating_add_signed(scroll_distance(action, HELP_PAGE));
            }
        }
        Some(AppAction::Action(action))
    }

    fn close_overlay(&mut self) -> Option<AppAction> {
        self.overlays.pop();
        (self.overlays.is_empty() && self.session.is_none())
            .then_some(AppAction::Action(Action::Quit))
    }

    fn open(&mut self, file: &Path, consented: bool) {
        self.overlays.retain(|overlay| matches!(overlay, Overlay::Picker(_)));
        if (consented || self.options.load.exec) && !crate::trace::is_trace(file) {
            let (path, load) =
                (file.to_owned(), LoadOptions { exec: true, ..self.options.load.clone() });
            let job = Job::start(move || Scenario::load_named(&path, &load));
            self.overlays.push(Overlay::Opening { file: file.to_owned(), job, top: 0 });
        } else {
            let outcome = self.try_open(file);
            self.show_failure(outcome);
        }
    }

    fn show_failure(&mut self, outcome: Result<(), Error>) {
        self.overlays
            .extend(outcome.err().map(|it| Overlay::error("Cannot open it", it.to_string())));
    }

    fn try_open(&mut self, file: &Path) -> Result<(), Error> {
        if !crate::trace::is_trace(file) {
            return self.run_loaded(file, Scenario::load_named(file, &self.options.load), false);
        }
        let mut debugger = Debugger::open_trace(file)?;
        // The flags were meant for the file that they came with.
        if self.session.is_none() {
            debugger.mention_unused(&self.options);
        }
        self.show(debugger, None);
        Ok(())
    }

    /// A scenario that would start outside programs waits for the user's consent.
    fn run_loaded(
        &mut self,
        file: &Path,
        loaded: Result<Scenario, ScenarioError>,
        consented: bool,
    ) -> Result<(), Error> {
        let mut options = self.options.clone();
        options.load.exec |= consented;
        let programs = match loaded {
            Ok(scenario) if options.load.exec || scenario.programs.is_empty() => {
                let wanted = options.runtime.or(scenario.runtimes.first().copied());
                // Storm runs in place of a translation that refuses the topology.
                let refused = wanted.filter(|&it| it.is_flink() && scenario.plan(it).is_err());
                options.runtime = refused.map(|_| Runtime::Storm).or(wanted);
                self.show(Debugger::open(scenario, options)?, refused);
                return Ok(());
            }
            Ok(scenario) => scenario.programs,
            Err(error) if error.needs_exec.is_empty() => return Err(error.into()),
            Err(error) => error.needs_exec,
        };
        self.overlays.push(Overlay::Consent { file: file.to_owned(), programs, top: 0 });
        Ok(())
    }

    fn show(&mut self, debugger: Debugger, refused: Option<Runtime>) {
        // The old session may give up on its programs, which must not hit those of the new one.
        self.session = None;
        self.session = Some(Session::new(debugger, refused));
        self.overlays.clear();
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let (area, theme) = (frame.area(), self.theme);
        if area.width < LEAST_SIZE.0 || area.height < LEAST_SIZE.1 {
            let (Rect { width, height, .. }, (columns, rows)) = (area, LEAST_SIZE);
            let message =
                format!("The terminal is {width}x{height}, and needs to be {columns}x{rows}.");
            for (row, line) in area.rows().zip(text::wrap(&message, usize::from(area.width))) {
                frame.render_widget(line, row);
            }
            return;
        }
        let canvas = &mut Canvas { buffer: frame.buffer_mut(), theme };
        let cursor = self.session.as_mut().and_then(|session| session.draw(area, canvas));
        match self.overlays.last_mut() {
            Some(overlay) => overlay.draw(area, canvas),
            None => cursor.into_iter().for_each(|position| frame.set_cursor_position(position)),
        }
        theme.finish(frame.buffer_mut());
    }
}
