//! A data file as numbered rows, parsed a chunk at a time and shared by all tasks of a spout.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::DataFile;
use super::column::ColumnType;
use super::json_lines::JsonLines;
use super::table::Table;
use super::text::{Encoding, Passage, Problem, Scanner};
use crate::topology::Value;

/// A file up to this size is parsed once, however often it is repeated…
const SMALL_FILE_BYTES: usize = 8 << 20;
/// …unless its values would take much more memory than its text.
const MAX_CHUNK_VALUES: usize = 400_000;
/// How much of a larger file is read for the header and the types.
const SAMPLE_BYTES: usize = 1 << 20;
const CHUNK_BYTES: usize = 64 << 10;
const MAX_ROW_BYTES: usize = 1 << 20;
/// Tasks read close to each other, and retries not far behind.
const CACHED_CHUNKS: usize = 16;

enum Format {
    Lines,
    Table(Table),
    JsonLines(JsonLines),
}

/// Consecutive rows.
pub(super) struct Chunk {
    first_row: u64,
    rows: usize,
    width: usize,
    values: Vec<Value>,
}

impl Chunk {
    #[inline]
    pub fn row(&self, row: u64) -> Option<&[Value]> {
        let at = usize::try_from(row.checked_sub(self.first_row)?).ok()?;
        (at < self.rows).then(|| &self.values[at * self.width..][..self.width])
    }
}

/// Where a chunk begins.
#[derive(Clone, Copy)]
struct Mark {
    row: u64,
    offset: u64,
    line: u64,
}

struct Reader {
    file: Arc<dyn DataFile>,
    encoding: Encoding,
    is_wary: bool,
    format: Format,
    fields: Vec<String>,
}

struct Index {
    /// The chunks after the first; the last mark is as far as the file has been read.
    marks: Vec<Mark>,
    recent: VecDeque<Arc<Chunk>>,
}

pub(super) struct RowFile {
    reader: Reader,
    first: Arc<Chunk>,
    index: Mutex<Index>,
    length: OnceLock<u64>,
}

impl RowFile {
    /// Reads the header and the first chunk. Without `fields`, the file names them.
    pub fn open(
        file: Arc<dyn DataFile>,
        path: &Path,
        fields: Option<&[String]>,
        types: &[(String, ColumnType)],
        usual_encoding: Encoding,
        is_wary: bool,
    ) -> Result<Self, Problem> {
        let (encoding, offset) = Encoding::of(&*file, usual_encoding)?;
        let small = file.size() <= SMALL_FILE_BYTES as u64;
        let most = if small { SMALL_FILE_BYTES } else { SAMPLE_BYTES };
        let passage = Passage::read(&*file, encoding, (offset, 1), most)?;
        let mut scanner = passage.scanner(is_wary);
        let format = Format::open(path, &mut scanner, fields, types)?;
        let fields = match &format {
            Format::Lines => fields.map_or_else(|| vec!["line".to_owned()], <[_]>::to_vec),
            Format::Table(table) => table.fields(),
            Format::JsonLines(lines) => lines.fields.clone(),
        };
        let reader = Reader { file, encoding, is_wary, format, fields };
        let (first, next) = reader.parse(&passage, scanner, Mark { row: 0, offset, line: 1 })?;
        let length = if reader.is_end(next) { next.row.into() } else { OnceLock::new() };
        let index = Mutex::new(Index { marks: vec![next], recent: VecDeque::new() });
        let rows = Self { reader, first: Arc::new(first), index, length };
        rows.chunk_of(0)?;
        Ok(rows)
    }

    pub fn fields(&self) -> &[String] {
        &self.reader.fields
    }

    pub fn is_table(&self) -> bool {
        matches!(self.reader.format, Format::Table(_))
    }

    pub fn first_chunk(&self) -> Arc<Chunk> {
        Arc::clone(&self.first)
    }

    /// The number of rows, once the end has been read.
    #[inline]
    pub fn length(&self) -> Option<u64> {
        self.length.get().copied()
    }

    /// The chunk that holds a row; `None` if the file has fewer rows.
    pub fn chunk_of(&self, row: u64) -> Result<Option<Arc<Chunk>>, Problem> {
        if self.first.row(row).is_some() {
            return Ok(Some(self.first_chunk()));
        }
        let mut index = self.index.lock();
        loop {
            if let Some(chunk) = index.recent.iter().find(|chunk| chunk.row(row).is_some()) {
                return Ok(Some(Arc::clone(chunk)));
            }
            let at = index.marks.partition_point(|mark| mark.row <= row) - 1;
            let mark = index.marks[at];
            if self.reader.is_end(mark) {
                self.length.get_or_init(|| mark.row);
                return Ok(None);
            }
            let (chunk, next) = self.reader.read_chunk(mark)?;
            match index.marks.get(at + 1) {
                None => index.marks.push(next),
                Some(known) if (known.row, known.offset) == (next.row, next.offset) => {}
                Some(_) => return Err(std::io::Error::other("it changed during the run").into()),
            }
            index.recent.truncate(CACHED_CHUNKS - 1);
            index.recent.push_front(Arc::new(chunk));
        }
    }
}

impl Reader {
    fn is_end(&self, mark: Mark) -> bool {
        mark.offset >= self.file.size()
    }

    fn read_chunk(&self, mark: Mark) -> Result<(Chunk, Mark), Problem> {
        for most in [CHUNK_BYTES, 2 * MAX_ROW_BYTES] {
            let passage =
                Passage::read(&*self.file, self.encoding, (mark.offset, mark.line), most)?;
            let (chunk, next) = self.parse(&passage, passage.scanner(self.is_wary), mark)?;
            if next.offset > mark.offset {
                return Ok((chunk, next));
            }
        }
        Err(row_too_long(mark.line))
    }

    /// The rows from `scanner` on, in a passage that begins at `start`.
    fn parse(
        &self,
        passage: &Passage,
        mut scanner: Scanner<'_>,
        start: Mark,
    ) -> Result<(Chunk, Mark), Problem> {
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
        let offset = start.offset + self.encoding.bytes_of(passage.before(&scanner));
        let next = Mark { row: start.row + rows as u64, offset, line: scanner.line };
        Ok((Chunk { first_row: start.row, rows, width: self.fields.len(), values }, next))
    }
}

fn row_too_long(line: u64) -> Problem {
    let message = format!("the row is longer than the limit of {} MiB", MAX_ROW_BYTES >> 20);
    Problem::on(line, message, "put each row on a line of its own, and close every quote")
}

impl Format {
    fn open(
        path: &Path,
        scanner: &mut Scanner<'_>,
        fields: Option<&[String]>,
        types: &[(String, ColumnType)],
    ) -> Result<Self, Problem> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (&*extension, fields) {
            ("csv", _) => Table::open(scanner, b',', fields, types).map(Self::Table),
            ("tsv", _) => Table::open(scanner, b'\t', fields, types).map(Self::Table),
            ("jsonl" | "ndjson" | "json", _) => {
                JsonLines::open(*scanner, fields).map(Self::JsonLines)
            }
            (_, None | Some([_])) => Ok(Self::Lines),
            (_, Some(fields)) => Err(Problem {
                line: None,
                message: format!("a line of text is one field, but {} are declared", fields.len()),
                help: Some("declare one field, or end the name in .csv, .tsv or .jsonl".into()),
            }),
        }
    }

    fn read_row(
        &self,
        scanner: &mut Scanner<'_>,
        values: &mut Vec<Value>,
    ) -> Result<bool, Problem> {
        match self {
            Self::Lines => Ok(scanner.next_line().map(|(_, l)| values.push(l.into())).is_some()),
            Self::Table(table) => table.read_row(scanner, values),
            Self::JsonLines(lines) => lines.read_row(scanner, values),
        }
    }
}
