//! Keys, typed lines and the mouse.

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::Session;
use crate::debugger::{Command, Heading, Line};
use crate::tui::app::AppAction;
use crate::tui::graph::Direction;
use crate::tui::keys::{self, Action};
use crate::tui::prompt::Purpose;
use crate::tui::sides::Side;
use crate::tui::theme::Tone;

impl Session {
    pub fn handle(&mut self, event: Event) -> Option<AppAction> {
        match event {
            Event::Key(key) if self.prompt.is_some() => return self.type_key(key),
            Event::Key(key) => {
                let action = keys::action(key)?;
                self.message = None;
                return self.act(action);
            }
            Event::Paste(text) => self.prompt.as_mut()?.paste(&text),
            Event::Mouse(mouse) => self.point(mouse),
            Event::Resize(..) | Event::FocusGained | Event::FocusLost => {}
        }
        None
    }

    fn type_key(&mut self, key: KeyEvent) -> Option<AppAction> {
        let prompt = self.prompt.as_mut()?;
        let purpose = prompt.purpose;
        let action = keys::action(key).filter(|_| key.modifiers.contains(KeyModifiers::CONTROL));
        let line = match (action, key.code) {
            (Some(Action::Quit), _) | (None, KeyCode::Esc) => None,
            (Some(action), _) => return Some(AppAction::Action(action)),
            (None, KeyCode::Backspace) if prompt.input.value().is_empty() => None,
            (None, KeyCode::Enter) => Some(prompt.input.value().trim().to_owned()),
            (None, _) => {
                let words = self.debugger.completions(prompt.input.value());
                match purpose {
                    Purpose::Command => prompt.press(key, &self.history, &words),
                    _ => prompt.press(key, &[], &[]),
                }
                return None;
            }
        };
        self.prompt = None;
        match (purpose, line?) {
            (Purpose::Filter, line) => {
                self.inspector.filter = line;
                self.rebuild_inspector();
            }
            (_, line) if line.is_empty() => {}
            (Purpose::Search, line) => {
                self.search = line;
                self.find(Heading::Forward);
            }
            (Purpose::Command, line) => return self.run_line(line),
        }
        None
    }

    fn run_line(&mut self, line: String) -> Option<AppAction> {
        let parsed = self.debugger.parse(&line);
        self.history.retain(|earlier| *earlier != line);
        self.history.push(line);
        match parsed {
            Ok(Line::Run(command)) => self.execute(command),
            Ok(Line::Open(Some(file))) => return Some(AppAction::Open(file.into())),
            Ok(Line::Open(None)) => return Some(AppAction::Action(Action::Open)),
            Ok(Line::Help) => return Some(AppAction::Action(Action::Help)),
            Ok(Line::Quit) => return Some(AppAction::Action(Action::Quit)),
            Err(error) => self.say(Tone::Error, error.to_string()),
        }
        None
    }

    fn point(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let side =
            Side::BOTH.into_iter().find(|&side| self.sides[side].viewport.area.contains(position));
        let sideways = mouse.modifiers.contains(KeyModifiers::SHIFT);
        let direction = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => return self.click(position, side),
            MouseEventKind::Drag(MouseButton::Left) => return self.drag(position, side),
            MouseEventKind::ScrollUp if !sideways => Direction::Up,
            MouseEventKind::ScrollDown if !sideways => Direction::Down,
            MouseEventKind::ScrollUp | MouseEventKind::ScrollLeft => Direction::Left,
            MouseEventKind::ScrollDown | MouseEventKind::ScrollRight => Direction::Right,
            _ => return,
        };
        if let Some(side) = side {
            self.sides[side].viewport.pan(direction, 2);
        } else if self.areas.inspector.contains(position) {
            self.inspector.panel.navigate(Action::Move(direction));
            self.cursor_moved();
        }
    }

    fn click(&mut self, position: Position, side: Option<Side>) {
        (self.message, self.areas.pointer) = (None, position);
        if let Some(side) = side {
            self.focus_inspector(false);
            match self.sides[side].part_at(position) {
                Some(part) => self.sides.select(side, part),
                None => self.sides.move_to(side),
            }
            self.sides[side].holds_still = true;
            self.selection_moved();
        } else if let Some(&(tab, _)) = self.areas.tabs.iter().find(|it| it.1.contains(position)) {
            self.open_tab(tab);
        } else if self.areas.inspector.contains(position) && self.moment_at(position).is_none() {
            let is_second_click = self.inspector.panel.click(position) && self.in_inspector;
            self.areas.inspector_holds_still |= !self.in_inspector;
            self.in_inspector = true;
            if is_second_click { self.inspect() } else { self.cursor_moved() }
        } else {
            self.seek(position);
        }
    }

    fn drag(&mut self, position: Position, side: Option<Side>) {
        let before = std::mem::replace(&mut self.areas.pointer, position);
        match side.filter(|&side| self.sides[side].viewport.area.contains(before)) {
            Some(side) => self.sides[side].viewport.drag(before, position),
            None => self.seek(position),
        }
    }

    fn seek(&mut self, position: Position) {
        let bar = self.areas.timeline;
        if let Some(step) = self.moment_at(position) {
            self.execute(Command::Goto(step));
        } else if bar.contains(position) && bar.width > 1 {
            let now = self.position;
            let step =
                (now.newest * u64::from(position.x - bar.x)).div_ceil(u64::from(bar.width - 1));
            self.execute(Command::Goto(step.max(now.oldest)));
        }
    }
}
