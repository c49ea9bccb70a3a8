//! Splits delimited text into cells.
//!
//! CSV libraries make the best of a stray quote, and so merge rows in silence. This one refuses.

use std::borrow::Cow;

use super::text::{Problem, Scanner, line_ends};

/// One row of a table. Spaces around a cell are dropped, unless they are within its quotes.
#[derive(Clone, Debug, Default)]
pub(super) struct Record<'a> {
    pub line: u64,
    pub cells: Vec<Cow<'a, str>>,
}

impl<'a> Record<'a> {
    /// Reads the next row that is not blank. False if the passage holds no further whole row.
    pub fn read(&mut self, scanner: &mut Scanner<'a>, delimiter: u8) -> Result<bool, Problem> {
        while !scanner.rest.is_empty() {
            let mut ahead = *scanner;
            if !self.read_cells(&mut ahead, delimiter)? {
                break;
            }
            *scanner = ahead;
            if self.width() > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The number of cells, without the empty ones at the end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    fn read_cells(&mut self, scanner: &mut Scanner<'a>, delimiter: u8) -> Result<bool, Problem> {
        scanner.pass_marks();
        self.line = scanner.line;
        self.cells.clear();
        loop {
            let Some(cell) = next_cell(scanner, delimiter)? else { return Ok(false) };
            self.cells.push(cell);
            match scanner.rest.strip_prefix(char::from(delimiter)) {
                Some(rest) => scanner.rest = rest,
                None => break,
            }
        }
        scanner.pass_line_end();
        Ok(true)
    }
}

/// `None` if the cell goes on beyond the passage.
fn next_cell<'a>(
    scanner: &mut Scanner<'a>,
    delimiter: u8,
) -> Result<Option<Cow<'a, str>>, Problem> {
    let cell_end = |text: &str| {
        memchr::memchr3(delimiter, b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
    };
    if let Some(quoted) = scanner.rest.trim_start_matches(' ').strip_prefix('"') {
        let closed = closing_quote(quoted).map(|end| (&quoted[..end], &quoted[end + 1..]));
        match closed.map(|(inside, after)| (inside, after.trim_start_matches(' '))) {
            Some((inside, after)) if cell_end(after) == 0 => {
                if delimiter == b'\t' && inside.contains('\t') && inside.contains(['\n', '\r']) {
                    let message = "a quote opens here and closes rows later";
                    let help = "put this cell in quotes, and double each quote within it";
                    return Err(Problem::on(scanner.line, message, help));
                }
                scanner.rest = after;
                return Ok(Some(unescape(inside, &mut scanner.line)));
            }
            None if !scanner.at_end => return Ok(None),
            // Most tab-separated files know no quoting, so their text may begin with a quote.
            _ if delimiter == b'\t' => {}
            _ => {
                let message = "a cell begins with a quote, and does not end with one";
                let help = "put the whole cell in quotes, and double each quote within it";
                return Err(Problem::on(scanner.line, message, help));
            }
        }
    }
    let (cell, rest) = scanner.rest.split_at(cell_end(scanner.rest));
    scanner.rest = rest;
    Ok(Some(cell.trim().into()))
}

fn closing_quote(text: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + text[from..].find('"')?;
        if !text[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

fn unescape<'a>(inside: &'a str, line: &mut u64) -> Cow<'a, str> {
    if memchr::memchr3(b'"', b'\n', b'\r', inside.as_bytes()).is_none() {
        return inside.into();
    }
    *line += line_ends(inside);
    inside.replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n").into()
}
