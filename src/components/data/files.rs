//! Where data files come from: the disk, or a trace.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{FileError, FileRequest, OpenFile, parse};

/// Opens the files that `file:` keys name, each when its spout is installed.
pub(crate) trait DataFiles: Send + Sync {
    /// The bytes of a file. `path` is as the scenario spells it.
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>>;

    /// The rows of a file, which a trace has without parsing.
    fn rows(&self, request: &FileRequest<'_>) -> Result<OpenFile, FileError> {
        parse(self, request, true)
    }
}

/// The bytes of an open file.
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

/// Files on disk, with relative paths starting from this folder.
#[derive(Clone, Debug)]
pub(crate) struct Folder(pub PathBuf);

struct DiskFile {
    file: Mutex<File>,
    size: u64,
}

impl DataFiles for Folder {
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>> {
        let path = self.0.join(path);
        // Asked first, because opening a pipe blocks until someone writes to it.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Arc::new(DiskFile { file: Mutex::new(File::open(path)?), size: metadata.len() }))
    }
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
