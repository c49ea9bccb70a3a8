//! Why the debugger did not do what it was told.

use crate::engine::Divergence;
use crate::plan::Refused;
use crate::scenario::ScenarioError;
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

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Command(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::Command(message.into())
    }
}
