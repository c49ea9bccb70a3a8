//! The rows of a data spout by their number, repeats included, so that none need be kept for a retry.
//! A file is read a chunk at a time, and shared by all tasks of the spout.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::bytes::FileError;
use super::text::find_name;
use crate::components::behaviour::{Row, Times};
use crate::components::script::Generator;
use crate::topology::{ComponentError, Value, Values};

/// Tasks read close to each other, and retries not far behind.
const CACHED_CHUNKS: usize = 16;
pub(super) const CHANGED: &str = "it changed during the run";

/// What a parser or a trace makes of a data file.
pub(crate) struct OpenFile {
    pub columns: Columns,
    pub first: Chunk,
    pub read_chunk: ReadChunk,
}

/// Gives a chunk after the first, by its number. It is never asked to skip one.
pub(crate) type ReadChunk = Box<dyn FnMut(usize) -> Result<Chunk, FileError> + Send>;

#[derive(Clone)]
pub(crate) struct Columns {
    pub fields: Vec<String>,
    pub is_table: bool,
    /// Whether the file names its columns, as plain text and JSON arrays do not.
    pub are_named: bool,
}

/// Consecutive rows, with their values one after another.
pub(crate) struct Chunk {
    pub rows: u32,
    pub values: Vec<Value>,
    pub is_last: bool,
}

/// A chunk and its place in the file.
pub(super) struct CachedChunk {
    first_row: u64,
    width: usize,
    chunk: Chunk,
}

pub(super) struct RowFile {
    pub name: String,
    pub first: Arc<CachedChunk>,
    cache: Mutex<Cache>,
    /// The number of rows, once the end has been read.
    length: OnceLock<u64>,
}

struct Cache {
    read_chunk: ReadChunk,
    /// For each chunk read so far, the number of the row after it.
    ends: Vec<u64>,
    recent: VecDeque<Arc<CachedChunk>>,
}

impl OpenFile {
    /// The same rows for a spout that declares `fields`, which may have changed since a trace was
    /// recorded.
    pub fn select(self, fields: &[String]) -> Result<Self, FileError> {
        let Self { columns, first, mut read_chunk } = self;
        let width = columns.fields.len();
        let positions: Option<Vec<_>> = match columns.are_named {
            true => fields.iter().map(|field| find_name(&columns.fields, field)).collect(),
            false => (fields.len() == width).then(|| (0..width).collect()),
        };
        let (recorded, declared) = (columns.fields.join(", "), fields.join(", "));
        let unfit = || format!("the trace holds its rows as [{recorded}], not as [{declared}]");
        let positions = positions.ok_or_else(|| FileError::new(unfit()))?;
        let select = move |chunk: Chunk| {
            let rows = chunk.values.chunks_exact(width.max(1));
            let values = rows.flat_map(|row| positions.iter().map(|&at| row[at].clone()));
            Chunk { values: values.collect(), ..chunk }
        };
        Ok(Self {
            columns: Columns { fields: fields.to_vec(), ..columns },
            first: select(first),
            read_chunk: Box::new(move |number| read_chunk(number).map(&select)),
        })
    }
}

impl CachedChunk {
    #[inline]
    pub fn row(&self, row: u64) -> Option<&[Value]> {
        let at = row.wrapping_sub(self.first_row);
        let is_here = at < self.chunk.rows.into();
        is_here.then(|| &self.chunk.values[at as usize * self.width..][..self.width])
    }
}

impl RowFile {
    pub fn new(name: String, file: OpenFile) -> Result<Self, FileError> {
        let OpenFile { columns, first: chunk, read_chunk } = file;
        let rows = u64::from(chunk.rows);
        let file = Self {
            name,
            length: if chunk.is_last { rows.into() } else { OnceLock::new() },
            first: Arc::new(CachedChunk { first_row: 0, width: columns.fields.len(), chunk }),
            cache: Mutex::new(Cache { read_chunk, ends: vec![rows], recent: VecDeque::new() }),
        };
        file.chunk_of(0)?;
        Ok(file)
    }

    /// The chunk that holds a row; `None` if the file has fewer rows.
    pub fn chunk_of(&self, row: u64) -> Result<Option<Arc<CachedChunk>>, FileError> {
        let Cache { read_chunk, ends, recent } = &mut *self.cache.lock();
        loop {
            if let Some(chunk) = recent.iter().chain([&self.first]).find(|it| it.row(row).is_some())
            {
                return Ok(Some(Arc::clone(chunk)));
            }
            if self.length.get().is_some_and(|&length| row >= length) {
                return Ok(None);
            }
            let number = ends.partition_point(|&end| end <= row);
            let (first_row, chunk) = (ends[number - 1], read_chunk(number)?);
            let end = first_row + u64::from(chunk.rows);
            match ends.get(number) {
                None => ends.push(end),
                Some(&known) if known == end => {}
                Some(_) => return Err(FileError::new(CHANGED)),
            }
            if chunk.is_last {
                self.length.get_or_init(|| end);
            }
            recent.truncate(CACHED_CHUNKS - 1);
            recent.push_front(Arc::new(CachedChunk { first_row, width: self.first.width, chunk }));
        }
    }
}

#[derive(Clone)]
pub(super) enum Rows {
    Listed(Arc<[Row]>),
    Generated { count: u64, generator: Arc<Generator> },
    File { file: Arc<RowFile>, chunk: Arc<CachedChunk> },
}

impl Rows {
    /// Which row of one pass has this number; `None` beyond the last repeat.
    #[inline]
    pub fn locate(&mut self, number: u64, repeat: Times) -> Result<Option<u64>, ComponentError> {
        let length = match self {
            Self::Listed(rows) => rows.len() as u64,
            Self::Generated { count, .. } => *count,
            Self::File { file, chunk } => match file.length.get() {
                Some(&length) => length,
                None if seek(number, file, chunk)? => u64::MAX,
                None => file.length.get().copied().unwrap_or(0),
            },
        };
        let Some(pass) = number.checked_div(length) else { return Ok(None) };
        let over = matches!(repeat, Times::Exactly(passes) if pass >= passes);
        Ok((!over).then(|| number % length))
    }

    /// The values of a row that [`locate`](Self::locate) gave.
    #[inline]
    pub fn values(&mut self, row: u64) -> Result<Values, ComponentError> {
        match self {
            Self::Listed(rows) => Ok(rows[row as usize].values.clone()),
            Self::Generated { generator, .. } => generator.row(row),
            Self::File { file, chunk } => {
                seek(row, file, chunk)?;
                Ok(chunk.row(row).unwrap_or_default().into())
            }
        }
    }

    #[inline]
    pub fn listed(&self, row: u64) -> Option<&Row> {
        match self {
            Self::Listed(rows) => rows.get(row as usize),
            _ => None,
        }
    }
}

/// Makes `chunk` the one that holds `row`, if the file has that row.
#[inline]
fn seek(row: u64, file: &RowFile, chunk: &mut Arc<CachedChunk>) -> Result<bool, ComponentError> {
    if chunk.row(row).is_some() {
        return Ok(true);
    }
    let found = file.chunk_of(row).map_err(|error| match &error.help {
        Some(help) => format!("{}; {help}", error.describe(&file.name)),
        None => error.describe(&file.name),
    })?;
    Ok(found.map(|found| *chunk = found).is_some())
}
