//! Where a trace or another output is written. It replaces only a file of its own kind, and only
//! once it is whole.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::is_trace;

/// The files that an output may replace.
#[derive(Clone, Copy)]
pub(crate) struct FileKind {
    /// Completes "it is not".
    pub noun: &'static str,
    /// Judges by contents, since other tools use the same extensions.
    pub matches: fn(&Path) -> bool,
}

impl FileKind {
    pub const TRACE: Self = Self { noun: "a trace", matches: is_trace };
    /// For an output that replaces nothing, since the user goes on to edit it.
    pub const EMPTY: Self = Self { noun: "empty", matches: |_| false };

    /// Refuses a folder, and a file that holds something else. Devices and pipes hold nothing.
    pub fn check(self, path: &Path) -> io::Result<()> {
        match path.metadata() {
            Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(found) if found.is_file() && found.len() > 0 && !(self.matches)(path) => {
                Err(io::Error::other(format!("it exists, and is not {}", self.noun)))
            }
            _ => Ok(()),
        }
    }
}

/// A new file is written under its own name. One that replaces a file is written beside it as
/// `NAME.partial`, and takes the name when it is whole.
pub(crate) struct Destination {
    /// `None` for a device or a pipe.
    pub(super) written: Option<PathBuf>,
    replaces: Option<PathBuf>,
}

impl Destination {
    /// Says, before any work is done, why writing to `path` would be refused.
    pub fn check(path: &Path, kind: FileKind) -> io::Result<()> {
        Self::choose(path, Some(kind)).map(drop)
    }

    /// Leaves nothing if it fails. Without a `kind`, the user has agreed to replace any file there.
    pub fn write_whole(
        path: &Path,
        kind: Option<FileKind>,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let (destination, mut file) = Self::create(path, kind)?;
        let written = write(&mut file).and_then(|()| destination.commit(&file));
        written.inspect_err(|_| destination.discard())
    }

    fn choose(path: &Path, kind: Option<FileKind>) -> io::Result<Self> {
        let advise = |why: String| io::Error::other(format!("{why}: choose another name"));
        kind.map_or(Ok(()), |kind| kind.check(path)).map_err(|why| advise(why.to_string()))?;
        if !path.is_file() {
            return Ok(Self { written: (!path.exists()).then(|| path.to_owned()), replaces: None });
        }
        let target = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let partial = target.with_added_extension("partial");
        let in_the_way = |why| format!("it is first written as `{}`, but {why}", partial.display());
        kind.unwrap_or(FileKind::EMPTY).check(&partial).map_err(|why| advise(in_the_way(why)))?;
        Ok(Self { written: Some(partial), replaces: Some(target) })
    }

    pub(super) fn create(path: &Path, kind: Option<FileKind>) -> io::Result<(Self, File)> {
        let destination = Self::choose(path, kind)?;
        let Some(written) = &destination.written else {
            return Ok((destination, File::options().write(true).open(path)?));
        };
        path.parent().map(fs::create_dir_all).transpose()?;
        if destination.replaces.is_some() && written.symlink_metadata().is_ok() {
            // What a killed run left may be linked to, or open as this run's input, so it is not
            // emptied.
            written.is_file().then(|| lock(&File::open(written)?)).transpose()?;
            fs::remove_file(written)?;
        }
        let file = File::options().write(true).create(true).truncate(false).open(written)?;
        lock(&file)?;
        Ok((destination, file))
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

/// On a file system without locks, this check is skipped.
fn lock(file: &File) -> io::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another run is recording to it")),
        _ => Ok(()),
    }
}
