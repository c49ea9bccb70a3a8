//! Where a trace is written, so that a half-written one never replaces a good one.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A new trace is written under its own name. One that replaces a file is written beside it, and
/// takes the name when it is whole.
pub(crate) struct Destination {
    /// `None` for a device or a pipe.
    pub(super) written: Option<PathBuf>,
    replaces: Option<PathBuf>,
}

impl Destination {
    /// Writes any file by the same rule, and leaves nothing if that fails.
    pub fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
        let (destination, mut file) = Self::create(path)?;
        let written = file.write_all(contents).and_then(|()| destination.commit(&file));
        written.inspect_err(|_| destination.discard())
    }

    pub(super) fn create(path: &Path) -> io::Result<(Self, File)> {
        let (written, replaces) = match path.metadata() {
            Ok(found) if found.is_dir() => return Err(io::Error::other("it is a folder")),
            Ok(found) if !found.is_file() => {
                let device = File::options().write(true).open(path)?;
                return Ok((Self { written: None, replaces: None }, device));
            }
            Ok(_) => {
                let target = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
                (target.with_added_extension("partial"), Some(target))
            }
            Err(_) => {
                path.parent().map(fs::create_dir_all).transpose()?;
                (path.to_owned(), None)
            }
        };
        let file = File::options().write(true).create(true).truncate(false).open(&written)?;
        // On a file system without locks, this check is skipped.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another run is recording to it"));
        }
        file.set_len(0)?;
        Ok((Self { written: Some(written), replaces }, file))
    }

    pub(super) fn commit(&self, file: &File) -> io::Result<()> {
        if let (Some(written), Some(target)) = (&self.written, &self.replaces) {
            file.sync_all()?;
            fs::rename(written, target)?;
        }
        Ok(())
    }

    /// Removes a file that holds nothing worth keeping.
    pub(super) fn discard(&self) {
        let _already_gone = self.written.as_ref().map(fs::remove_file);
    }
}
