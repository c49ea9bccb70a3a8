//! Data files on their way into a trace, and out of it again.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::block::{self, Block, kind};
use super::codec::{self, Unpacker};
use super::error::Problem;
use super::writer::{Order, Outbox};
use crate::components::{DataFile, DataFiles};

const DATA_BLOCK_BYTES: usize = 256 << 10;

/// What a data block says before the bytes that continue this file.
#[derive(Serialize, Deserialize)]
struct Label {
    /// As the scenario spells it.
    path: String,
    size: u64,
}

/// Copies into a trace whatever is read from some files, each byte once.
pub(super) struct Tap {
    files: Arc<dyn DataFiles>,
    outbox: Outbox,
    opened: Mutex<IndexMap<String, Arc<TappedFile>>>,
}

struct TappedFile {
    file: Arc<dyn DataFile>,
    label: Vec<u8>,
    copied: Mutex<u64>,
    outbox: Outbox,
}

impl Tap {
    pub fn new(files: Arc<dyn DataFiles>, outbox: Outbox) -> Self {
        Self { files, outbox, opened: Mutex::default() }
    }
}

impl DataFiles for Tap {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>> {
        let (mut opened, name) = (self.opened.lock(), path.to_string_lossy().into_owned());
        if let Some(file) = opened.get(&name) {
            return Ok(file.clone());
        }
        let (file, mut label) = (self.files.open(path)?, Vec::new());
        codec::put(&mut label, &Label { path: name.clone(), size: file.size() });
        self.outbox.send(Order::Write(kind::DATA, label.clone()));
        let outbox = self.outbox.clone();
        let tapped = Arc::new(TappedFile { file, label, copied: Mutex::new(0), outbox });
        opened.insert(name, Arc::clone(&tapped));
        Ok(tapped)
    }

    fn are_read_warily(&self) -> bool {
        self.files.are_read_warily()
    }
}

impl DataFile for TappedFile {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(offset, buffer)?;
        let mut copied = self.copied.lock();
        let known =
            copied.checked_sub(offset).ok_or_else(|| io::Error::other("a read skipped ahead"))?;
        for piece in
            buffer[..count].get(known as usize..).unwrap_or_default().chunks(DATA_BLOCK_BYTES)
        {
            self.outbox.send(Order::Write(kind::DATA, [&self.label, piece].concat()));
            *copied += piece.len() as u64;
        }
        Ok(count)
    }
}

/// The data files of a trace, which stay in it and are read a block at a time.
#[derive(Default)]
pub(super) struct StoredFiles {
    files: IndexMap<String, Arc<StoredFile>>,
    are_read_warily: bool,
}

struct StoredFile {
    trace: Arc<dyn DataFile>,
    size: u64,
    pieces: Vec<Piece>,
    /// The contents of the piece that was read last.
    cached: Mutex<Option<(usize, Vec<u8>)>>,
}

struct Piece {
    block: Block,
    /// Where it ends in the data file, which is also where the block's contents end.
    end: u64,
}

impl StoredFiles {
    pub fn index(
        trace: &Arc<dyn DataFile>,
        blocks: &[Block],
        are_read_warily: bool,
    ) -> Result<Self, Problem> {
        let mut files = IndexMap::<String, StoredFile>::new();
        for &block in blocks.iter().filter(|block| block.kind == kind::DATA) {
            let (contents, mut unpacker) = (block.contents(&**trace)?, Unpacker::default());
            let label = unpacker.take(&contents);
            let Label { path, size } =
                label.ok_or_else(|| Problem::damaged_at(block.offset, "names no file"))?;
            let file = files.entry(path).or_insert_with(|| StoredFile {
                trace: Arc::clone(trace),
                size,
                pieces: Vec::new(),
                cached: Mutex::new(None),
            });
            let start = file.pieces.last().map_or(0, |piece| piece.end);
            file.pieces
                .push(Piece { block, end: start + (contents.len() - unpacker.position) as u64 });
        }
        let files = files.into_iter().map(|(path, file)| (path, Arc::new(file))).collect();
        Ok(Self { files, are_read_warily })
    }
}

impl DataFiles for StoredFiles {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>> {
        match self.files.get(&*path.to_string_lossy()) {
            Some(file) => Ok(file.clone()),
            None => Err(io::Error::other("the trace does not hold it")),
        }
    }

    fn are_read_warily(&self) -> bool {
        self.are_read_warily
    }
}

impl DataFile for StoredFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if offset >= self.size {
            return Ok(0);
        }
        let at = self.pieces.partition_point(|piece| piece.end <= offset);
        let beyond = || io::Error::other("the trace holds only the part that its run read");
        let piece = self.pieces.get(at).ok_or_else(beyond)?;
        let mut cached = self.cached.lock();
        let contents = match cached.take().filter(|(cached, _)| *cached == at) {
            Some((_, contents)) => contents,
            None => piece
                .block
                .contents(&*self.trace)
                .map_err(|problem| io::Error::other(format!("the trace {problem}")))?,
        };
        let start = contents.len() - (piece.end - offset) as usize;
        (&cached.insert((at, contents)).1[start..]).read(buffer)
    }
}

/// The first bytes of a file on disk; none if it cannot be read.
pub(super) fn beginning_of(path: &Path, length: usize) -> Vec<u8> {
    let file = crate::components::Folder(std::path::PathBuf::new()).open(path);
    file.and_then(|file| block::read(&*file, 0, length)).unwrap_or_default()
}
