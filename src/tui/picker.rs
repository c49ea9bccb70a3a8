//! The list of bundled scenarios.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::keys::{self, Action};
use super::panel::{Cell, Fit, Note, Panel, Row};
use super::text;
use super::theme::Tone;
use crate::scenario::BUNDLED;

/// The one that a newcomer should see first.
const FIRST: &str = "word-count";

pub(super) struct Picker {
    pub panel: Panel<&'static str>,
    /// What has been typed after `/`.
    pub search: Option<String>,
}

impl Picker {
    pub fn new() -> Self {
        Self::matching(None)
    }

    fn matching(search: Option<String>) -> Self {
        let row = |bundled: &crate::scenario::Bundled| {
            let description = Cell::plain(text::one_line(&bundled.description()));
            let cells = vec![Cell::new(Tone::Strong, bundled.name), description];
            Row { subject: bundled.name, cells }
        };
        let mut rows: Vec<_> = BUNDLED.iter().map(row).collect();
        let wanted = search.as_deref().unwrap_or_default();
        rows.retain(|row| row.mentions(wanted));
        rows.sort_by_key(|row| (!row.subject.contains(wanted), row.subject != FIRST));
        let panel = Panel::table(&[(Fit::Whole, ""), (Fit::Cut, "")], rows);
        Self { panel, search }
    }

    /// Takes the key, and says so, if it starts, edits or ends a search.
    pub fn type_key(&mut self, key: KeyEvent) -> bool {
        let search = match (self.search.clone(), key.code) {
            (None, _) if keys::action(key) == Some(Action::Search) => Some(String::new()),
            (Some(_), KeyCode::Esc) => None,
            (Some(mut text), KeyCode::Backspace) => text.pop().map(|_| text),
            (Some(text), KeyCode::Char(c)) if !key.modifiers.contains(KeyModifiers::CONTROL) => {
                Some(format!("{text}{c}"))
            }
            _ => return false,
        };
        *self = Self::matching(search);
        true
    }

    pub fn draw(&mut self, area: Rect, canvas: &mut Canvas) {
        const DESCRIPTION_ROWS: u16 = 4;
        let list = Rect { height: area.height.saturating_sub(DESCRIPTION_ROWS + 1), ..area };
        self.panel.draw(list, canvas, true);
        if let Some(row) = self.panel.rows.get(self.panel.cursor.row) {
            let heading = vec![Note::new(Tone::Accent, row.subject, &row.cells[1].text)];
            let top = area.y + list.height.min(self.panel.rows.len() as u16) + 1;
            let below = Rect { y: top, height: area.bottom().saturating_sub(top), ..area };
            let mut description = Panel::<()> { heading, ..Panel::default() };
            description.draw(below, canvas, false);
        }
    }
}
