//! Where data files come from: the disk, or a trace.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::bytes::{DataFile, DiskFile, FileError};
use super::parser::{FileRequest, parse};
use super::rows::OpenFile;
use crate::topology::Switches;

/// Opens the files that `file:` keys name, each when its spout is installed.
pub(crate) trait DataFiles: Send + Sync {
    /// The bytes of a file. `path` is as the scenario spells it.
    fn open(&self, path: &Path) -> io::Result<Arc<dyn DataFile>>;

    /// Those of the release that recorded the files, if they come from a trace.
    fn switches(&self) -> Switches {
        Switches::CURRENT
    }

    /// The rows of a file, which a trace has without parsing.
    fn rows(&self, request: &FileRequest<'_>) -> Result<OpenFile, FileError> {
        parse(self.open(request.path), request, self.switches())
    }
}

/// Files on disk, with relative paths starting from this folder.
#[derive(Clone, Debug)]
pub(crate) struct Folder(pub PathBuf);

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
