//! What became of one test.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::Reduction;
use crate::analysis::Failure;
use crate::plan::Runtime;

/// The result of a scenario on one runtime, or of a trace.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub file: PathBuf,
    /// `None` for a trace, and for a file that did not load.
    pub runtime: Option<Runtime>,
    pub grade: Grade,
    /// How many schedules were run, up to the first that failed.
    pub schedules: u64,
    /// The first that failed.
    pub seed: Option<u64>,
    pub reasons: Vec<Reason>,
    pub notes: Vec<String>,
    pub reproduction: Option<Reproduction>,
    pub wall: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Grade {
    Passed,
    Failed,
    /// The file is bad input.
    Error,
    /// Ctrl-C came first.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Reason {
    pub summary: String,
    pub details: Vec<String>,
    /// Where the expectation was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}

/// A trace that shows a failure.
#[derive(Clone, Debug)]
pub(crate) struct Reproduction {
    pub trace: PathBuf,
    pub steps: u64,
    /// `None` if the trace is of the whole run.
    pub reduction: Option<Reduction>,
}

impl Outcome {
    pub(super) fn new(file: PathBuf, runtime: Option<Runtime>, grade: Grade) -> Self {
        Self {
            file,
            runtime,
            grade,
            schedules: 0,
            seed: None,
            reasons: Vec::new(),
            notes: Vec::new(),
            reproduction: None,
            wall: Duration::ZERO,
        }
    }

    /// The first line of `text` sums it up.
    pub(super) fn because(mut self, text: impl fmt::Display) -> Self {
        let text = text.to_string();
        let mut lines = text.lines().map(str::to_owned);
        self.reasons.push(Reason::new(lines.next().unwrap_or_default(), lines.collect()));
        self
    }
}

impl Reason {
    pub(super) fn new(summary: String, details: Vec<String>) -> Self {
        Self { summary, details, origin: None }
    }
}

impl From<Failure> for Reason {
    fn from(Failure { summary, details, origin, .. }: Failure) -> Self {
        Self { summary, details, origin }
    }
}

/// The summary, and below it the details, indented.
impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.iter().try_for_each(|origin| write!(out, "{origin}: "))?;
        out.write_str(&self.summary)?;
        let mut lines = self.details.iter().flat_map(|detail| detail.lines());
        lines.try_for_each(|line| write!(out, "\n  {line}"))
    }
}
