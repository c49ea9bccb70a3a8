//! Why a trace cannot be read or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::plan::Refused;
use crate::scenario::{ScenarioError, printable};

#[derive(Debug, thiserror::Error)]
#[error("`{}` {problem}", printable(&path.display().to_string()))]
pub(crate) struct TraceError {
    pub path: PathBuf,
    pub problem: Problem,
}

/// Each displays as the rest of a sentence that begins with the file's name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("is not a stormglass trace\nhelp: `stormglass run FILE --record TRACE` makes one")]
    NotATrace,
    #[error("was made by a newer stormglass: {0}\nhelp: upgrade stormglass to open it")]
    Newer(String),
    #[error("is damaged: {0}\nhelp: restore it from a copy, or record it again")]
    Damaged(String),
    #[error(
        "is damaged: its line ends were changed, as if it were text\n\
         help: restore it, and put `*.trace binary` in .gitattributes"
    )]
    LineEndsConverted,
    #[error("was cut short before its first step, so there is nothing to replay")]
    NoSteps,
    #[error("holds a scenario that does not load:\n{0}")]
    Scenario(ScenarioError),
    #[error("does not replay: {}", printable(.0))]
    Diverged(String),
    /// It does not go with what was asked of it.
    #[error("{}", printable(.0))]
    Unfit(String),
    #[error("cannot be written: {0}")]
    Unwritable(io::Error),
    #[error("is one of the scenario's own files\nhelp: give the trace another name")]
    OwnInput,
    #[error("was not written: `{}` has changed since the run read it", .0.display())]
    ChangedInput(PathBuf),
    #[error("could not be finished: {}\nnote: `{}` replays up to its last whole block", .0, .1.display())]
    Unfinished(io::Error, PathBuf),
    #[error("could not be finished: {0}\nnote: nothing was kept")]
    Lost(io::Error),
}

impl From<Refused> for Problem {
    fn from(refused: Refused) -> Self {
        Self::Diverged(refused.to_string())
    }
}

impl Problem {
    pub fn of(self, path: &Path) -> TraceError {
        TraceError { path: path.to_owned(), problem: self }
    }

    /// Whether the file is a trace, and only fails to replay in full.
    pub fn is_failure_to_replay(&self) -> bool {
        matches!(self, Self::NoSteps | Self::Diverged(_))
    }

    pub(super) fn damaged_at(offset: u64, what: &str) -> Self {
        Self::Damaged(format!("the block at byte {offset} {what}"))
    }
}
