//! What every list on screen is made of: a few sentences, a table with a cursor, and notes on its row.

use ratatui::layout::{Position, Rect};
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, below};
use super::graph::Direction;
use super::keys::Action;
use super::text;
use super::theme::{Theme, Tone};

const COLUMN_GAP: usize = 2;
const LEAST_COLUMN_WIDTH: usize = 4;

/// Labels up to this wide are padded so that their paragraphs line up.
const SHORT_LABEL: usize = 12;

/// From this width on, notes go beside the table instead of below it.
const SIDE_BY_SIDE_WIDTH: u16 = 150;

#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub text: String,
    pub tone: Tone,
    /// Measured once, since every frame needs the widest cell of each column.
    width: usize,
}

impl Cell {
    pub fn new(tone: Tone, text: impl AsRef<str>) -> Self {
        let text = text::printable(text.as_ref()).into_owned();
        Self { width: text::width(&text), text, tone }
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(Tone::Plain, text)
    }
}

/// A paragraph that wraps beside its label.
#[derive(Clone, Debug)]
pub(super) struct Note {
    label: Cell,
    body: Cell,
}

impl Note {
    pub fn new(tone: Tone, label: impl AsRef<str>, body: impl AsRef<str>) -> Self {
        Self { label: Cell::new(tone, label), body: Cell::plain(body) }
    }

    /// The body has the label's tone too.
    pub fn toned(tone: Tone, label: impl AsRef<str>, body: impl AsRef<str>) -> Self {
        Self { label: Cell::new(tone, label), body: Cell::new(tone, body) }
    }

    pub fn hint(body: impl AsRef<str>) -> Self {
        Self { label: Cell::default(), body: Cell::new(Tone::Muted, body) }
    }

    fn lines(&self, width: u16, aligned_to: usize, theme: Theme) -> Vec<Line<'_>> {
        let width = usize::from(width);
        let padding = aligned_to.saturating_sub(self.label.width) + COLUMN_GAP;
        let padding = if self.label.text.is_empty() { 0 } else { padding };
        let label = format!("{}{:padding$}", self.label.text, "");
        let label = text::truncate(&label, width * 3 / 4).into_owned();
        let label_width = text::width(&label);
        let indent = if label_width > width / 5 { 2 } else { label_width };
        let first = text::wrap(&self.body.text, width - label_width)[0];
        let rest = self.body.text[first.len()..].trim_start();

        let body = |line| theme.span(self.body.tone, line);
        let label = Span::styled(label, theme.style(self.label.tone).bold());
        let mut lines = vec![Line::from(vec![label, body(first)])];
        if !rest.is_empty() {
            let indented = |line| Line::from(vec![Span::raw(" ".repeat(indent)), body(line)]);
            lines.extend(text::wrap(rest, width.saturating_sub(indent)).into_iter().map(indented));
        }
        lines
    }
}

/// How a column takes its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    /// Text that is cut when the table is too wide.
    Cut,
    Whole,
    /// Never cut, and set to the right.
    Number,
}

/// `T` is whatever the row stands for.
#[derive(Clone, Debug)]
pub(super) struct Row<T> {
    pub subject: T,
    pub cells: Vec<Cell>,
}

impl<T> Row<T> {
    pub fn mentions(&self, wanted: &str) -> bool {
        self.cells.iter().any(|cell| text::mentions(&cell.text, wanted))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Panel<T> {
    pub heading: Vec<Note>,
    /// With their titles.
    pub(super) columns: Vec<(Fit, Cell)>,
    pub rows: Vec<Row<T>>,
    /// The rows that show even if notes must be cut for them.
    pub least_rows: usize,
    pub notes: Vec<Note>,
    pub cursor: Cursor,
}

impl<T: Copy> Default for Panel<T> {
    fn default() -> Self {
        Self::table(&[], [])
    }
}

/// Where the reader is in a panel. Drawing keeps it within bounds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub row: usize,
    first_note_line: usize,
    first_row: usize,
    rows_area: Rect,
}

/// How many rows down an action moves in a list that shows `page` rows.
pub(super) fn scroll_distance(action: Action, page: u16) -> isize {
    let (direction, rows) = match action {
        Action::Move(direction) | Action::Pan(direction) => (direction, 1),
        Action::Page(direction) => (direction, page.max(1) as isize),
        Action::Farthest(direction) => (direction, isize::MAX),
        _ => return 0,
    };
    match direction {
        Direction::Up => -rows,
        Direction::Down => rows,
        Direction::Left | Direction::Right => 0,
    }
}

impl<T: Copy> Panel<T> {
    pub fn table(columns: &[(Fit, &str)], rows: impl IntoIterator<Item = Row<T>>) -> Self {
        let columns =
            columns.iter().map(|&(fit, title)| (fit, Cell::new(Tone::Muted, title))).collect();
        let (rows, cursor) = (rows.into_iter().collect(), Cursor::default());
        Self { heading: Vec::new(), columns, rows, least_rows: 3, notes: Vec::new(), cursor }
    }

    pub fn saying(hint: impl AsRef<str>) -> Self {
        Self { heading: vec![Note::hint(hint)], ..Self::default() }
    }

    /// What the row under the cursor stands for.
    pub fn subject(&self) -> Option<T> {
        self.rows.get(self.cursor.row).map(|row| row.subject)
    }

    pub fn move_to(&mut self, row: usize) {
        self.cursor.row = row.min(self.rows.len().saturating_sub(1));
        self.cursor.first_note_line = 0;
    }

    pub fn navigate(&mut self, action: Action) {
        let Cursor { row, first_note_line, rows_area, .. } = self.cursor;
        let rows = scroll_distance(action, rows_area.height);
        if matches!(action, Action::Pan(_)) || self.rows.is_empty() {
            self.cursor.first_note_line = first_note_line.saturating_add_signed(rows);
        } else {
            self.move_to(row.saturating_add_signed(rows));
        }
    }

    /// Moves to the clicked row, and tells whether the cursor was on it already.
    pub fn click(&mut self, position: Position) -> bool {
        let Cursor { row: before, first_row, rows_area, .. } = self.cursor;
        let row = first_row + usize::from(position.y.saturating_sub(rows_area.y));
        let is_on_a_row = rows_area.contains(position) && row < self.rows.len();
        if is_on_a_row {
            self.move_to(row);
        }
        is_on_a_row && row == before
    }

    /// The rows it takes to show every sentence, and a few rows of the table.
    pub fn height(&self, width: u16, theme: Theme) -> u16 {
        let heading = lines(&self.heading, width, theme).len();
        let notes = lines(&self.notes, self.notes_width(width), theme).len();
        let table = self.table_height(2 * self.least_rows);
        let body = if self.notes_width(width) < width { table.max(notes) } else { table + notes };
        u16::try_from(heading + body).unwrap_or(u16::MAX)
    }

    fn notes_width(&self, width: u16) -> u16 {
        let is_beside =
            width >= SIDE_BY_SIDE_WIDTH && !self.rows.is_empty() && !self.notes.is_empty();
        if is_beside { width * 2 / 5 } else { width }
    }

    fn has_titles(&self) -> bool {
        !self.rows.is_empty() && self.columns.iter().any(|(_, title)| !title.text.is_empty())
    }

    fn table_height(&self, rows: usize) -> usize {
        usize::from(self.has_titles()) + self.rows.len().min(rows)
    }

    pub fn draw(&mut self, area: Rect, canvas: &mut Canvas, focused: bool) {
        let (theme, mut cursor) = (canvas.theme, self.cursor);
        let least_table = (self.table_height(self.least_rows.min(3)) as u16).min(area.height);
        let heading = lines(&self.heading, area.width, theme);
        let heading_height = heading.len().min(usize::from(area.height - least_table)) as u16;
        canvas.lines(Rect { height: heading_height, ..area }, &heading, &mut 0);

        let body = below(area, heading_height);
        let notes_width = self.notes_width(area.width);
        let notes = lines(&self.notes, notes_width, theme);
        let (table_area, notes_area) = if notes_width < area.width {
            let widths = self.column_widths(usize::from(area.width));
            let natural = widths.iter().map(|width| width + COLUMN_GAP).sum::<usize>() + 5;
            let width = natural.clamp(notes_width.into(), (area.width - notes_width).into()) as u16;
            let beside = Rect { x: body.x + width, width: notes_width, ..body };
            (Rect { width: width - 3, ..body }, beside)
        } else {
            let spare = usize::from(body.height).saturating_sub(notes.len());
            let least = self.table_height(if focused { self.least_rows } else { usize::MAX });
            let wanted = self.table_height(usize::MAX).min(spare).max(least);
            let height = wanted.min(body.height.into()) as u16;
            // A blank row sets the notes off, if one can be spared.
            let top = height + u16::from(height > 0 && usize::from(height) < spare);
            (Rect { height, ..body }, below(body, top))
        };
        self.draw_table(table_area, canvas, &mut cursor, focused);
        canvas.lines(notes_area, &notes, &mut cursor.first_note_line);
        self.cursor = cursor;
    }

    fn draw_table(&self, area: Rect, canvas: &mut Canvas, cursor: &mut Cursor, focused: bool) {
        let theme = canvas.theme;
        let widths = self.column_widths(usize::from(area.width.saturating_sub(2)));
        let title_rows = u16::from(self.has_titles() && area.height > 1);
        if title_rows > 0 {
            let titles = Vec::from_iter(self.columns.iter().map(|(_, title)| title.clone()));
            canvas.line(area, &self.line("  ", &titles, &widths, theme));
        }
        let rows_area = below(area, title_rows);
        let shown = usize::from(rows_area.height);
        cursor.rows_area = rows_area;
        cursor.row = cursor.row.min(self.rows.len().saturating_sub(1));
        let first_row = cursor.first_row.max((cursor.row + 1).saturating_sub(shown));
        cursor.first_row = first_row.min(cursor.row).min(self.rows.len().saturating_sub(shown));

        for (row_area, index) in rows_area.rows().zip(cursor.first_row..self.rows.len()) {
            let pointer = if index == cursor.row { "▸ " } else { "  " };
            canvas.line(row_area, &self.line(pointer, &self.rows[index].cells, &widths, theme));
            if index == cursor.row && focused {
                theme.highlight(row_area, canvas.buffer);
            }
        }
        if cursor.first_row + shown < self.rows.len() {
            canvas.mark_more(rows_area);
        }
    }

    /// Each column's natural width, the widest ones cut down until all fit. An empty one gets none.
    fn column_widths(&self, room: usize) -> Vec<usize> {
        let natural_width = |(index, (_, title)): (usize, &(Fit, Cell))| {
            let cells = self.rows.iter().filter_map(|row| row.cells.get(index));
            match cells.map(|cell| cell.width).max().unwrap_or(0) {
                0 => 0,
                widest => widest.max(title.width).min(room),
            }
        };
        let mut widths: Vec<usize> = self.columns.iter().enumerate().map(natural_width).collect();
        let shown = widths.iter().filter(|&&width| width > 0).count();
        let room = room.saturating_sub(COLUMN_GAP * shown.saturating_sub(1));
        for _ in room..widths.iter().sum() {
            let is_text = |&at: &usize| self.columns[at].0 == Fit::Cut;
            match (0..widths.len()).filter(is_text).max_by_key(|&at| widths[at]) {
                Some(widest) if widths[widest] > LEAST_COLUMN_WIDTH => widths[widest] -= 1,
                _ => break,
            }
        }
        widths
    }

    fn line(&self, pointer: &str, cells: &[Cell], widths: &[usize], theme: Theme) -> Line<'static> {
        let mut line = Line::from(theme.span(Tone::Accent, pointer.to_owned()));
        let columns = cells.iter().zip(widths).zip(&self.columns);
        for ((cell, &width), (fit, _)) in columns.filter(|((_, width), _)| **width > 0) {
            let shown = text::truncate(&cell.text, width);
            let padding = " ".repeat(width.saturating_sub(text::width(&shown)));
            let padded = match fit {
                Fit::Number => format!("{padding}{shown}"),
                _ => format!("{shown}{padding}"),
            };
            line.extend([theme.span(cell.tone, padded), Span::raw(" ".repeat(COLUMN_GAP))]);
        }
        line
    }
}

fn lines(notes: &[Note], width: u16, theme: Theme) -> Vec<Line<'_>> {
    let labels = notes.iter().map(|note| note.label.width);
    let aligned_to = labels.filter(|&label| label <= SHORT_LABEL).max().unwrap_or(0);
    notes.iter().flat_map(|note| note.lines(width, aligned_to, theme)).collect()
}
