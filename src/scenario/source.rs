//! The text of the files being read, and places in it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::secrets::Secrets;
use crate::components::data::{decode, encoding_of};

/// The largest scenario, Flux or properties file. Real ones have tens of kilobytes.
pub(super) const MAX_FILE_BYTES: usize = 4 << 20;

/// A place in a file. Lines count from 1; columns count characters from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

/// A stretch of one of the [`Sources`]. The default stands for the first file as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: u32,
    pub start: Position,
    pub end: Position,
}

impl Span {
    pub fn whole(file: u32) -> Self {
        Self { file, ..Self::default() }
    }

    pub fn within_line(file: u32, line: usize, columns: std::ops::Range<usize>) -> Self {
        let at = |column: usize| Position { line: line as u32, column: column as u32 };
        Self { file, start: at(columns.start), end: at(columns.end) }
    }
}

/// Every text that one load has read, by number.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    /// Each one's name and text.
    sources: Vec<(String, String)>,
    /// The files on which the result depends.
    pub paths: Vec<PathBuf>,
    /// What messages must not show.
    pub secrets: Secrets,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> u32 {
        self.sources.push((name.into(), text.into()));
        self.sources.len() as u32 - 1
    }

    pub fn name(&self, file: u32) -> &str {
        self.sources.get(file as usize).map_or("", |(name, _)| name)
    }

    pub fn text(&self, file: u32) -> &str {
        self.sources.get(file as usize).map_or("", |(_, text)| text)
    }

    /// `file:line:column`, as editors understand it.
    pub fn locate(&self, span: Span) -> String {
        match span.start {
            Position { line: 0, .. } => self.name(span.file).to_owned(),
            Position { line, column } => format!("{}:{line}:{}", self.name(span.file), column + 1),
        }
    }

    pub fn read(&mut self, path: &Path) -> Result<String, Unreadable> {
        self.paths.push(path.to_owned());
        read_text(File::open(path)?)
    }
}

/// Why a file gave no text.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error("there is no such file")]
    Missing,
    #[error("it is a folder, not a file")]
    Folder,
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it is not a text file")]
    Binary,
    #[error("line {0} is not valid {1}: save the file as UTF-8")]
    Damaged(usize, &'static str),
    #[error("{0}")]
    Other(io::Error),
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            io::ErrorKind::IsADirectory => Self::Folder,
            _ => Self::Other(error),
        }
    }
}

/// What the paths in a file are relative to.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub(super) fn read_text(reader: impl Read) -> Result<String, Unreadable> {
    text_of(&read_bytes(reader)?, UTF_8)
}

/// As Java reads a properties bundle: UTF-8, or else the Latin-1 that `Properties.store` writes.
pub(super) fn read_java_text(reader: impl Read) -> Result<String, Unreadable> {
    let bytes = read_bytes(reader)?;
    text_of(&bytes, UTF_8).or_else(|_| text_of(&bytes, WINDOWS_1252))
}

fn read_bytes(reader: impl Read) -> Result<Vec<u8>, Unreadable> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES { Err(Unreadable::TooLarge) } else { Ok(bytes) }
}

/// The text without its byte order mark and the end-of-file mark of DOS, and with `\n` line ends.
fn text_of(bytes: &[u8], usual: &'static Encoding) -> Result<String, Unreadable> {
    let (encoding, _) = encoding_of(bytes, usual);
    let (text, is_malformed) = decode(bytes, encoding, true);
    if text.contains('\0') || is_malformed && encoding == usual && bytes.contains(&0) {
        return Err(Unreadable::Binary);
    }
    if is_malformed {
        return Err(Unreadable::Damaged(text.matches('\n').count() + 1, encoding.name()));
    }
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
