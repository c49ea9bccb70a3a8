//! Turns the bytes of a data file into rows, a chunk at a time.

use std::io;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::bytes::{DataFile, FileError};
use super::column::ColumnType;
use super::json::{JsonRows, Layout};
use super::rows::{CHANGED, Chunk, Columns, OpenFile};
use super::table::Table;
use super::text::{Scanner, TextChunk, encoding_of};
use crate::topology::{Switches, Value};

/// A file up to this size is parsed once, however often it is repeated…
const SMALL_FILE_BYTES: usize = 8 << 20;
/// …unless its values would take much more memory than its text.
const MAX_CHUNK_VALUES: usize = 400_000;
/// How much of a larger file is read for the header and the types.
const SAMPLE_BYTES: usize = 1 << 20;
const CHUNK_BYTES: usize = 64 << 10;
const MAX_ROW_BYTES: usize = 1 << 20;

/// A file as one spout wants it read.
pub(crate) struct FileRequest<'a> {
    pub spout: &'a str,
    /// As the scenario spells it.
    pub path: &'a Path,
    /// Without them, the file names the fields.
    pub fields: Option<&'a [String]>,
    pub(super) types: &'a [(String, ColumnType)],
    /// It holds unless the file shows another.
    pub(super) encoding: &'static Encoding,
}

enum Format {
    Lines,
    Table(Box<Table>),
    Json(JsonRows),
}

struct Parser {
    file: Arc<dyn DataFile>,
    encoding: &'static Encoding,
    switches: Switches,
    format: Format,
    /// The byte and the line at which each chunk begins, as far as the file has been read.
    starts: Vec<(u64, u64)>,
}

/// Reads the header and the first chunk.
pub(crate) fn parse(
    file: io::Result<Arc<dyn DataFile>>,
    request: &FileRequest<'_>,
    switches: Switches,
) -> Result<OpenFile, FileError> {
    let file = file.map_err(|error| FileError {
        help: Some("a relative path starts from the scenario's folder".into()),
        ..error.into()
    })?;
    let (encoding, mark_length) = match &file.read(0, 4)?[..] {
        b"PK\x03\x04" | b"\xd0\xcf\x11\xe0" => {
            return Err(FileError::new("it is a workbook or an archive: save it as CSV UTF-8"));
        }
        [0x1f, 0x8b, ..] => return Err(FileError::new("it is compressed: unpack it first")),
        start => encoding_of(start, request.encoding),
    };
    let most = if file.size() <= SMALL_FILE_BYTES as u64 { SMALL_FILE_BYTES } else { SAMPLE_BYTES };
    let start = (mark_length as u64, 1);
    let mut text = TextChunk::read(&*file, encoding, start, most)?;
    let extension = request.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let layout = matches!(&*extension, "jsonl" | "ndjson" | "json")
        .then(|| Layout::of(text.scanner(switches), request.fields, extension == "json"));
    if layout != Some(Layout::List) {
        text.keep_whole_lines();
    }
    let mut scanner = text.scanner(switches);
    let format = match layout {
        Some(layout) => Format::Json(JsonRows::open(scanner, layout, request.fields)?),
        None => Format::open(&extension, request, &mut scanner)?,
    };
    let (fields, are_named) = match &format {
        Format::Lines => (request.fields.map_or_else(|| vec!["line".into()], <[_]>::to_vec), false),
        Format::Table(table) => (table.fields(), true),
        Format::Json(rows) => (rows.fields.clone(), rows.has_keys),
    };
    let columns = Columns { fields, is_table: matches!(format, Format::Table(_)), are_named };
    tracing::debug!(path = ?request.path, encoding = encoding.name(), fields = ?columns.fields, "opened a data file");
    let mut parser = Parser { file, encoding, switches, format, starts: vec![start] };
    let (first, next) = parser.rows(&text, scanner, start.0)?;
    parser.starts.push(next);
    Ok(OpenFile { columns, first, read_chunk: Box::new(move |number| parser.chunk(number)) })
}

impl Parser {
    fn chunk(&mut self, number: usize) -> Result<Chunk, FileError> {
        let start @ (offset, line) = self.starts[number];
        for most in [CHUNK_BYTES, 2 * MAX_ROW_BYTES] {
            let mut text = TextChunk::read(&*self.file, self.encoding, start, most)?;
            if !matches!(self.format, Format::Json(JsonRows { layout: Layout::List, .. })) {
                text.keep_whole_lines();
            }
            let (chunk, next) = self.rows(&text, text.scanner(self.switches), offset)?;
            match self.starts.get(number + 1) {
                _ if next.0 == offset => continue,
                None => self.starts.push(next),
                Some(known) if known.0 == next.0 => {}
                Some(_) => return Err(FileError::new(CHANGED)),
            }
            return Ok(chunk);
        }
        Err(row_too_long(line))
    }

    /// The rows from `scanner` on, in text that begins at `offset`, and where the next chunk begins.
    fn rows(
        &mut self,
        text: &TextChunk,
        mut scanner: Scanner<'_>,
        offset: u64,
    ) -> Result<(Chunk, (u64, u64)), FileError> {
        let (mut values, mut rows) = (Vec::new(), 0);
        while values.len() < MAX_CHUNK_VALUES {
            let before = scanner;
            if !self.format.read_row(&mut scanner, &mut values)? {
                break;
            }
            let taken = &before.rest[..before.rest.len() - scanner.rest.len()];
            if taken.len() > MAX_ROW_BYTES && taken.trim().len() > MAX_ROW_BYTES {
                return Err(row_too_long(before.line));
            }
            rows += 1;
        }
        values.shrink_to_fit();
        let end = offset + text.bytes_before(&scanner);
        Ok((Chunk { rows, values, is_last: end >= self.file.size() }, (end, scanner.line)))
    }
}

fn row_too_long(line: u64) -> FileError {
    let message = format!("the row is longer than the limit of {} MiB", MAX_ROW_BYTES >> 20);
    FileError::on(line, message, "put each row on a line of its own, and close every quote")
}

impl Format {
    fn open(
        extension: &str,
        request: &FileRequest<'_>,
        scanner: &mut Scanner<'_>,
    ) -> Result<Self, FileError> {
        let FileRequest { fields, types, .. } = *request;
        match (extension, fields) {
            ("csv", _) => Ok(Self::Table(Table::open(scanner, b',', fields, types)?.into())),
            ("tsv", _) => Ok(Self::Table(Table::open(scanner, b'\t', fields, types)?.into())),
            (_, None | Some([_])) => Ok(Self::Lines),
            (_, Some(fields)) => Err(FileError {
                line: None,
                message: format!("a line of text is one field, but {} are declared", fields.len()),
                help: Some(
                    "declare one field, or end the name in .csv, .tsv, .json or .jsonl".into(),
                ),
            }),
        }
    }

    fn read_row(
        &mut self,
        scanner: &mut Scanner<'_>,
        values: &mut Vec<Value>,
    ) -> Result<bool, FileError> {
        match self {
            Self::Lines => Ok(scanner.next_line().map(|(_, l)| values.push(l.into())).is_some()),
            Self::Table(table) => table.read_row(scanner, values),
            Self::Json(rows) => rows.read_row(scanner, values),
        }
    }
}
