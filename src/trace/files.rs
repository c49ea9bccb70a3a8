//! Data files on their way into a trace, and out of it again.
//!
//! A trace holds the rows that were parsed, so a later parser cannot change its replay. It holds a
//! file's bytes too if a regression test may want other columns. Older traces hold only the bytes.

use std::io;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::block::{Block, kind};
use super::codec::{self, Unpacker};
use super::convert::Stored;
use super::error::Problem;
use super::stored;
use super::subject::Subject;
use super::writer::{Request, WriterHandle};
use crate::components::data::{self, Chunk, Columns, FileError, FileRequest, OpenFile};
use crate::components::{DataFile, DataFiles};
use crate::plan::{Plan, Switches};

/// What follows the spout's id and its columns in a block of rows. An error ends the file.
type StoredChunk = Result<stored::Chunk, stored::FileError>;

const BYTES_PER_BLOCK: usize = 256 << 10;
const NOT_READ: &str = "the trace holds only the part that its run read";

/// Copies into a trace each chunk of rows that is read, once.
pub(super) struct RecordingFiles {
    files: Arc<dyn DataFiles>,
    writer: WriterHandle,
    /// By path, the files that may have more columns than their spout declares.
    partly_used: Mutex<IndexMap<String, Arc<dyn DataFile>>>,
}

impl RecordingFiles {
    pub fn new(subject: &Subject, writer: &WriterHandle) -> Self {
        Self { files: subject.files.clone(), writer: writer.clone(), partly_used: Mutex::default() }
    }

    /// The subject's plan, with spouts that read through this.
    pub fn plan(&self, subject: &Subject) -> Result<Plan, Problem> {
        subject.scenario.read_topic_files(self).map_err(Problem::Scenario)?;
        let scenario = subject.scenario.with_behaviours(subject.scenario.behaviours.clone(), self);
        Ok(scenario.map_err(Problem::Scenario)?.plan(subject.runtime)?)
    }

    /// Adds the bytes of those files, for a later scenario that declares their other columns.
    pub fn copy_bytes(&self) {
        for (path, file) in &*self.partly_used.lock() {
            let offsets = (0..file.size()).step_by(BYTES_PER_BLOCK);
            for bytes in offsets.map_while(|offset| file.read(offset, BYTES_PER_BLOCK).ok()) {
                let mut label = Vec::new();
                codec::put(&mut label, &(path, file.size()));
                self.writer.send(Request::Write(kind::FILE_BYTES, [label, bytes].concat()));
            }
        }
    }
}

impl DataFiles for RecordingFiles {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>> {
        self.files.open(path)
    }

    fn rows(&self, request: &FileRequest<'_>) -> Result<OpenFile, FileError> {
        let OpenFile { columns, first, mut read_chunk } = self.files.rows(request)?;
        if request.fields.is_some() && columns.are_named {
            let path = request.path.to_string_lossy().into_owned();
            self.partly_used.lock().extend(self.open(request.path).map(|file| (path, file)));
        }
        let (writer, mut label) = (self.writer.clone(), Vec::new());
        codec::put(&mut label, &(request.spout, stored::Columns::store(&columns)));
        let record = move |chunk: Result<Chunk, FileError>| {
            let mut block = label.clone();
            codec::put(&mut block, &StoredChunk::store(&chunk));
            writer.send(Request::Write(kind::ROWS, block));
            chunk
        };
        let (first, mut recorded) = (record(Ok(first))?, 0);
        let read_chunk = Box::new(move |number| match number > recorded {
            true => {
                recorded = number;
                record(read_chunk(number))
            }
            false => read_chunk(number),
        });
        Ok(OpenFile { columns, first, read_chunk })
    }
}

/// The data files of a trace, which stay in it and are read a block at a time.
pub(super) struct StoredFiles {
    trace: Arc<dyn DataFile>,
    /// By spout.
    rows: FxHashMap<String, (Columns, Vec<Block>)>,
    /// By path, as the scenario spells it.
    bytes: FxHashMap<String, StoredBytes>,
    switches: Switches,
}

#[derive(Clone)]
struct StoredBytes {
    trace: Arc<dyn DataFile>,
    size: u64,
    /// Each block, and the place in the file at which its contents end.
    pieces: Vec<(Block, u64)>,
}

impl StoredFiles {
    pub fn index(
        trace: &Arc<dyn DataFile>,
        blocks: &[Block],
        switches: Switches,
    ) -> Result<Self, Problem> {
        let (mut rows, mut bytes) = (FxHashMap::default(), FxHashMap::default());
        for &block in blocks.iter().filter(|it| matches!(it.kind, kind::ROWS | kind::FILE_BYTES)) {
            let (contents, mut unpacker) = (block.contents(&**trace)?, Unpacker::default());
            let nameless = || Problem::damaged_at(block.offset, "names no file");
            if block.kind == kind::ROWS {
                let (spout, columns): (_, stored::Columns) =
                    unpacker.take(&contents).ok_or_else(nameless)?;
                rows.entry(spout).or_insert((columns.restore(), Vec::new())).1.push(block);
            } else {
                let (path, size) = unpacker.take(&contents).ok_or_else(nameless)?;
                let empty = StoredBytes { trace: Arc::clone(trace), size, pieces: Vec::new() };
                let pieces = &mut bytes.entry(path).or_insert(empty).pieces;
                let start = pieces.last().map_or(0, |&(_, end)| end);
                pieces.push((block, start + (contents.len() - unpacker.position) as u64));
            }
        }
        Ok(Self { trace: Arc::clone(trace), rows, bytes, switches })
    }
}

impl DataFiles for StoredFiles {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>> {
        let file = self.bytes.get(&*path.to_string_lossy()).cloned();
        Ok(Arc::new(file.ok_or_else(|| io::Error::other("the trace does not hold it"))?))
    }

    fn switches(&self) -> Switches {
        self.switches
    }

    fn rows(&self, request: &FileRequest<'_>) -> Result<OpenFile, FileError> {
        let parse = |bytes| data::parse(bytes, request, self.switches);
        let Some((columns, blocks)) = self.rows.get(request.spout).cloned() else {
            return parse(self.open(request.path));
        };
        let (trace, width) = (Arc::clone(&self.trace), columns.fields.len());
        let read_chunk = move |number: usize| {
            let block = blocks.get(number).ok_or_else(|| FileError::new(NOT_READ))?;
            let stored: Option<(String, stored::Columns, StoredChunk)> =
                Unpacker::default().take(&contents(block, &*trace)?);
            let chunk: Option<Result<Chunk, _>> = stored.map(|(_, _, chunk)| chunk.restore());
            let is_whole = |it: &Chunk| it.values.len() == it.rows as usize * width;
            let chunk = chunk.filter(|chunk| chunk.iter().all(is_whole));
            chunk.unwrap_or_else(|| Err(FileError::new("the trace's rows are damaged")))
        };
        let file = OpenFile { columns, first: read_chunk(0)?, read_chunk: Box::new(read_chunk) };
        match request.fields.filter(|&fields| fields != file.columns.fields) {
            Some(fields) => file
                .select(fields)
                .or_else(|unfit| parse(Ok(self.open(request.path).or(Err(unfit))?))),
            None => Ok(file),
        }
    }
}

impl DataFile for StoredBytes {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_exact_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            let at = self.pieces.partition_point(|&(_, end)| end <= offset);
            let (block, end) = self.pieces.get(at).ok_or_else(|| io::Error::other(NOT_READ))?;
            let contents = contents(block, &*self.trace)?;
            let rest = &contents[contents.len() - (end - offset) as usize..];
            offset += io::Write::write(&mut buffer, rest)? as u64;
        }
        Ok(())
    }
}

fn contents(block: &Block, trace: &dyn DataFile) -> io::Result<Vec<u8>> {
    block.contents(trace).map_err(|problem| io::Error::other(format!("the trace {problem}")))
}
