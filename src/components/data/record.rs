//! Splits delimited text into cells.
//!
//! The `csv` crate's record reader does not tell how a cell was quoted, and makes the best of a
//! stray quote, which merges rows in silence. So its parser is asked for one cell at a time.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::bytes::FileError;
use super::text::{Scanner, line_ends};

/// One row of a table. Spaces around a cell are dropped, unless they are within its quotes.
#[derive(Clone, Debug)]
pub(super) struct Record<'a> {
    pub line: u64,
    pub cells: Vec<Cow<'a, str>>,
}

impl Record<'_> {
    /// The number of cells, without the empty ones at the end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub(super) struct RecordReader {
    pub delimiter: u8,
    csv: Reader,
    unquoted: Vec<u8>,
}

impl RecordReader {
    pub fn new(delimiter: u8) -> Self {
        let csv = ReaderBuilder::new().delimiter(delimiter).build();
        Self { delimiter, csv, unquoted: vec![0] }
    }

    /// The next row that is not blank; `None` if the chunk holds no further whole row.
    pub fn read<'a>(&mut self, scanner: &mut Scanner<'a>) -> Result<Option<Record<'a>>, FileError> {
        if self.unquoted.len() <= scanner.rest.len() {
            self.unquoted = vec![0; scanner.rest.len() + 1];
        }
        while !scanner.rest.is_empty() {
            let mut ahead = *scanner;
            ahead.skip_marks();
            self.restart();
            let mut record = Record { line: ahead.line, cells: Vec::with_capacity(8) };
            loop {
                let Some(cell) = self.cell(&mut ahead)? else { return Ok(None) };
                record.cells.push(cell);
                let Some(rest) = ahead.rest.strip_prefix(char::from(self.delimiter)) else { break };
                ahead.rest = rest;
            }
            ahead.skip_line_end();
            *scanner = ahead;
            if record.width() > 0 {
                return Ok(Some(record));
            }
        }
        Ok(None)
    }

    /// Puts the parser after a delimiter, where it skips no blank line and no byte order mark.
    fn restart(&mut self) {
        self.csv.reset();
        self.csv.read_field(&[self.delimiter], &mut self.unquoted);
    }

    /// `None` if the cell goes on beyond the chunk.
    fn cell<'a>(&mut self, scanner: &mut Scanner<'a>) -> Result<Option<Cow<'a, str>>, FileError> {
        let unpadded = Some(scanner.rest.trim_start_matches(' ')).filter(|it| it.starts_with('"'));
        let text = unpadded.unwrap_or(scanner.rest);
        let (result, read, written) = self.csv.read_field(text.as_bytes(), &mut self.unquoted);
        let has_end = matches!(result, ReadFieldResult::Field { .. }) && read > 0;
        let mut spelling = &text[..read - usize::from(has_end)];
        if unpadded.is_some() {
            let (quoted, is_tsv) = (spelling.trim_end_matches(' '), self.delimiter == b'\t');
            let cell = &self.unquoted[..written - (spelling.len() - quoted.len())];
            let cell: Cow<'a, str> = match quoted.get(1..quoted.len() - 1) {
                Some(inside) if inside.as_bytes() == cell => inside.into(),
                _ => String::from_utf8_lossy(cell).into_owned().into(),
            };
            let refuse = |message, help| Err(FileError::on(scanner.line, message, help));
            if quoted.ends_with('"') && quoted.len() == cell.len() + cell.matches('"').count() + 2 {
                let lines = if cell.contains(['\n', '\r']) { line_ends(&cell) } else { 0 };
                if is_tsv && lines > 0 && cell.contains('\t') {
                    let help = "put this cell in quotes, and double each quote within it";
                    return refuse("a quote opens here and closes rows later", help);
                }
                (scanner.rest, scanner.line) = (&text[spelling.len()..], scanner.line + lines);
                return Ok(Some(match lines {
                    0 => cell,
                    _ => cell.replace("\r\n", "\n").replace('\r', "\n").into(),
                }));
            }
            if !has_end && !scanner.at_end {
                return Ok(None);
            }
            if !is_tsv {
                let help = "put the whole cell in quotes, and double each quote within it";
                return refuse("a cell begins with a quote, and does not end with one", help);
            }
            // Most tab-separated files know no quoting, so their text may begin with a quote.
            spelling = text.split(['\t', '\n', '\r']).next().unwrap_or_default();
            self.restart();
        }
        scanner.rest = &text[spelling.len()..];
        Ok(Some(spelling.trim().into()))
    }
}
