//! Why a data file cannot be read.

use std::io;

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
