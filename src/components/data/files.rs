//! Where the bytes of data files come from: the disk, or a recording.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

/// Opens the files that `file:` keys name, each when its spout is installed.
pub(crate) trait DataFiles: Send + Sync {
    /// `path` is as the scenario spells it.
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>>;

    /// Whether stray marks are skipped, and files that would be misread are refused. Traces from
    /// before those rules must give the rows that they gave then.
    fn are_read_warily(&self) -> bool {
        true
    }
}

/// An open file, shared by all tasks of a spout and by their snapshots.
///
/// No read starts beyond the end of an earlier one, so what a run has consumed is a prefix of
/// the file, and a replay of that run needs only that prefix and the size.
pub(crate) trait DataFile: Send + Sync {
    /// The size in bytes when it was opened. Nothing beyond is read.
    fn size(&self) -> u64;

    /// Reads some bytes, perhaps fewer than fit.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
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

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

impl DataFile for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.get(offset as usize..).unwrap_or_default().read(buffer)
    }
}
