//! What every list on screen is made of: a few sentences, a table with a cursor, and notes on its row.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::text;
use super::theme::{Theme, Tone};

const COLUMN_GAP: usize = 2;

/// From this width on, notes go beside the table instead of below it.
const SIDE_BY_SIDE_WIDTH: u16 = 150;

#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub(super) text: String,
    pub(super) tone: Tone,
}

impl Cell {
    pub(super) fn new(tone: Tone, text: impl AsRef<str>) -> Self {
        Self { text: text::printable(text.as_ref()).into_owned(), tone }
    }

    pub(super) fn plain(text: impl AsRef<str>) -> Self {
        Self::new(Tone::Plain, text)
    }

    pub(super) fn span(&self, theme: Theme) -> Span<'_> {
        Span::styled(&self.text, theme.style(self.tone))
    }
}

/// A paragraph that wraps beside its label.
#[derive(Clone, Debug)]
pub(super) struct Note {
    label: Cell,
    body: Cell,
}

impl Note {
    pub(super) fn new(tone: Tone, label: impl AsRef<str>, body: impl AsRef<str>) -> Self {
        Self { label: Cell::new(tone, label), body: Cell::plain(body) }
    }

    pub(super) fn hint(body: impl AsRef<str>) -> Self {
        Self { label: Cell::default(), body: Cell::new(Tone::Muted, body) }
    }

    fn lines(&self, width: u16, theme: Theme) -> Vec<Line<'_>> {
        let width = usize::from(width);
        let label = if self.label.text.is_empty() { String::new() } else { format!("{}  ", self.label.text) };
        let label = text::truncate(&label, width * 3 / 4).into_owned();
        let label_width = text::width(&label);
        let indent = if label_width > width / 5 { 2 } else { label_width };
        let first = text::wrap(&self.body.text, width - label_width)[0];
        let rest = self.body.text[first.len()..].trim_start();

        let body = |line| Span::styled(line, theme.style(self.body.tone));
        let mut lines = vec![Line::from(vec![Span::styled(label, theme.style(self.label.tone).bold()), body(first)])];
        if !rest.is_empty() {
            let wrapped = text::wrap(rest, width.saturating_sub(indent)).into_iter();
            lines.extend(wrapped.map(|line| Line::from(vec![Span::raw(" ".repeat(indent)), body(line)])));
        }
        lines
    }
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    title: String,
    is_number: bool,
}

impl Column {
    pub(super) fn text(title: impl AsRef<str>) -> Self {
        Self { title: text::printable(title.as_ref()).into_owned(), is_number: false }
    }

    pub(super) fn number(title: &str) -> Self {
        Self { title: title.to_owned(), is_number: true }
    }
}

/// `T` is whatever the row stands for.
#[derive(Clone, Debug)]
pub(super) struct Row<T> {
    pub(super) subject: T,
    pub(super) cells: Vec<Cell>,
}

impl<T> Row<T> {
    pub(super) fn mentions(&self, wanted: &str) -> bool {
        self.cells.iter().any(|cell| text::mentions(&cell.text, wanted))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sheet<T> {
    pub(super) heading: Vec<Note>,
    pub(super) columns: Vec<Column>,
    pub(super) rows: Vec<Row<T>>,
    pub(super) notes: Vec<Note>,
}

impl<T> Default for Sheet<T> {
    fn default() -> Self {
        Self { heading: Vec::new(), columns: Vec::new(), rows: Vec::new(), notes: Vec::new() }
    }
}

/// Where the reader is in a sheet. Drawing keeps it within bounds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub(super) row: usize,
    pub(super) first_note_line: usize,
    first_row: usize,
    rows_area: Rect,
}

impl Cursor {
    pub(super) fn move_by(&mut self, rows: isize, row_count: usize) {
        self.row = self.row.saturating_add_signed(rows).min(row_count.saturating_sub(1));
        self.first_note_line = 0;
    }

    pub(super) fn page(&self) -> isize {
        self.rows_area.height.max(1) as isize
    }

    pub(super) fn row_at(&self, position: ratatui::layout::Position) -> Option<usize> {
        self.rows_area.contains(position).then(|| self.first_row + usize::from(position.y - self.rows_area.y))
    }
}

impl<T> Sheet<T> {
    pub(super) fn saying(hint: impl AsRef<str>) -> Self {
        Self { heading: vec![Note::hint(hint)], ..Self::default() }
    }

    /// The rows it takes to show every sentence, and up to `rows` of the table.
    pub(super) fn height(&self, width: u16, rows: usize, theme: Theme) -> u16 {
        let heading = lines(&self.heading, width, theme).len();
        let notes = lines(&self.notes, self.notes_width(width), theme).len();
        let table = self.table_height(rows);
        let body = if self.notes_width(width) < width { table.max(notes) } else { table + notes };
        u16::try_from(heading + body).unwrap_or(u16::MAX)
    }

    fn notes_width(&self, width: u16) -> u16 {
        let is_beside = width >= SIDE_BY_SIDE_WIDTH && !self.rows.is_empty() && !self.notes.is_empty();
        if is_beside { width * 2 / 5 } else { width }
    }

    fn has_titles(&self) -> bool {
        !self.rows.is_empty() && self.columns.iter().any(|column| !column.title.is_empty())
    }

    fn table_height(&self, rows: usize) -> usize {
        usize::from(self.has_titles()) + self.rows.len().min(rows)
    }

    pub(super) fn draw(&self, area: Rect, buffer: &mut Buffer, cursor: &mut Cursor, focused: bool, theme: Theme) {
        let least_table = (self.table_height(3) as u16).min(area.height);
        let heading = lines(&self.heading, area.width, theme);
        let heading_height = heading.len().min(usize::from(area.height - least_table)) as u16;
        draw_lines(&heading, Rect { height: heading_height, ..area }, buffer, &mut 0, theme);

        let body = Rect { y: area.y + heading_height, height: area.height - heading_height, ..area };
        let notes_width = self.notes_width(area.width);
        let notes = lines(&self.notes, notes_width, theme);
        let (table_area, notes_area) = if notes_width < area.width {
            let table_width = area.width - notes_width;
            (Rect { width: table_width - 3, ..body }, Rect { x: body.x + table_width, width: notes_width, ..body })
        } else {
            let spare = usize::from(body.height).saturating_sub(notes.len());
            let height = (self.table_height(usize::MAX).min(spare) as u16).max(least_table);
            // A blank row sets the notes off, if one can be spared.
            let top = height + u16::from(height > 0 && usize::from(height) < spare);
            (Rect { height, ..body }, Rect { y: body.y + top, height: body.height - top, ..body })
        };
        self.draw_table(table_area, buffer, cursor, focused, theme);
        draw_lines(&notes, notes_area, buffer, &mut cursor.first_note_line, theme);
    }

    fn draw_table(&self, area: Rect, buffer: &mut Buffer, cursor: &mut Cursor, focused: bool, theme: Theme) {
        let widths = self.column_widths(usize::from(area.width.saturating_sub(2)));
        let title_rows = u16::from(self.has_titles() && area.height > 1);
        if title_rows > 0 {
            let titles: Vec<Cell> = self.columns.iter().map(|column| Cell::new(Tone::Muted, &column.title)).collect();
            buffer.set_line(area.x, area.y, &self.line("  ", &titles, &widths, theme), area.width);
        }
        let rows_area = Rect { y: area.y + title_rows, height: area.height - title_rows, ..area };
        let shown = usize::from(rows_area.height);
        cursor.rows_area = rows_area;
        cursor.row = cursor.row.min(self.rows.len().saturating_sub(1));
        cursor.first_row = cursor.first_row.max((cursor.row + 1).saturating_sub(shown)).min(cursor.row);
        cursor.first_row = cursor.first_row.min(self.rows.len().saturating_sub(shown));

        for (row_area, (index, row)) in rows_area.rows().zip(self.rows.iter().enumerate().skip(cursor.first_row)) {
            let pointer = if index == cursor.row { "▸ " } else { "  " };
            buffer.set_line(row_area.x, row_area.y, &self.line(pointer, &row.cells, &widths, theme), area.width);
            if index == cursor.row && focused {
                buffer.set_style(row_area, theme.cursor_row());
            }
        }
    }

    /// Each column's natural width, the widest ones cut down until all fit.
    fn column_widths(&self, room: usize) -> Vec<usize> {
        let mut widths: Vec<usize> = self.columns.iter().map(|column| text::width(&column.title)).collect();
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(&row.cells) {
                *width = text::width(&cell.text).min(room).max(*width);
            }
        }
        let room = room.saturating_sub(COLUMN_GAP * widths.len().saturating_sub(1));
        for _ in room..widths.iter().sum() {
            if let Some(widest) = widths.iter_mut().max() {
                *widest -= 1;
            }
        }
        widths
    }

    fn line(&self, pointer: &'static str, cells: &[Cell], widths: &[usize], theme: Theme) -> Line<'static> {
        let mut spans = vec![Span::styled(pointer, theme.style(Tone::Accent))];
        for ((cell, &width), column) in cells.iter().zip(widths).zip(&self.columns) {
            let shown = text::truncate(&cell.text, width);
            let padding = " ".repeat(width.saturating_sub(text::width(&shown)));
            let padded = if column.is_number { format!("{padding}{shown}") } else { format!("{shown}{padding}") };
            spans.extend([Span::styled(padded, theme.style(cell.tone)), Span::raw(" ".repeat(COLUMN_GAP))]);
        }
        Line::from(spans)
    }
}

fn lines(notes: &[Note], width: u16, theme: Theme) -> Vec<Line<'_>> {
    notes.iter().flat_map(|note| note.lines(width, theme)).collect()
}

/// Draws from line `first` on, and marks the corner if more follow.
pub(super) fn draw_lines(lines: &[Line], area: Rect, buffer: &mut Buffer, first: &mut usize, theme: Theme) {
    let hidden = lines.len().saturating_sub(usize::from(area.height));
    *first = hidden.min(*first);
    for (row, line) in area.rows().zip(&lines[*first..]) {
        buffer.set_line(row.x, row.y, line, row.width);
    }
    if *first < hidden && area.height > 0 && area.width > 2 {
        buffer.set_string(area.right() - 2, area.bottom() - 1, " ↓", theme.style(Tone::Accent));
    }
}
