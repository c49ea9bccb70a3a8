//! The bytes of an open file, on disk or in memory, and the error for one that cannot be read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use parking_lot::Mutex;

pub(crate) trait DataFile: Send + Sync {
    /// The size when it was opened. Nothing beyond is read.
    fn size(&self) -> u64;

    /// Fills `buffer`, which must not reach beyond the size.
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Fewer bytes than `most` only at the end of the file.
    fn read(&self, offset: u64, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.size().saturating_sub(offset).min(most as u64) as usize];
        self.read_exact_at(offset, &mut bytes).map(|()| bytes)
    }
}

pub(super) struct DiskFile {
    pub file: Mutex<File>,
    pub size: u64,
}

impl DataFile for DiskFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                io::Error::other("it became shorter while it was being read")
            }
            _ => error,
        })
    }
}

impl DataFile for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.get(offset as usize..).unwrap_or_default().read_exact(buffer)
    }
}

/// Why a data file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FileError {
    pub line: Option<u64>,
    pub message: String,
    pub help: Option<String>,
}

impl FileError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), help: None }
    }

    pub(super) fn on(line: u64, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into(), help: Some(help.into()) }
    }

    pub(super) fn describe(&self, file: &str) -> String {
        match self.line {
            Some(line) => format!("{file}, line {line}: {}", self.message),
            None => format!("cannot read {file}: {}", self.message),
        }
    }
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string())
    }
}
