//! Why the debugger did not do what it was told.

use crate::engine::Divergence;
use crate::plan::Refused;
use crate::scenario::{ScenarioError, closest};
use crate::trace::TraceError;

/// Whatever the error, the run and the position in it are as they were.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Refused(#[from] Refused),
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    #[error(transparent)]
    Diverged(#[from] Divergence),
    #[error(transparent)]
    Trace(#[from] TraceError),
    /// A command that is mistyped, or cannot be carried out at this step.
    #[error("{0}")]
    Command(String),
}

impl Error {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self::Command(message.into())
    }

    /// There is no such thing; `help` is offered if no known name is close.
    pub(super) fn unknown<'a>(
        noun: &str,
        wrong: &str,
        known: impl IntoIterator<Item = &'a str>,
        help: &str,
    ) -> Self {
        Self::new(match closest(wrong, known) {
            Some(name) => format!("there is no {noun} `{wrong}`: did you mean `{name}`?"),
            None => format!("there is no {noun} `{wrong}`: {help}"),
        })
    }
}
