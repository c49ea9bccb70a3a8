//! What became of one test.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::Reduction;
use crate::analysis::{Failure, FailureKind};
use crate::plan::Runtime;
use crate::runner::Schedule;

/// The result of a scenario on one runtime, or of a trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub file: PathBuf,
    /// `None` for a trace, and for a file that did not load.
    pub runtime: Option<Runtime>,
    pub grade: Grade,
    /// How many schedules were run, up to the first that failed.
    pub schedules: u64,
    /// The first that failed.
    pub seed: Option<u64>,
    /// What that seed stood for.
    pub schedule: Option<Schedule>,
    /// The step at which a limit ended that run.
    pub cut_off_at: Option<u64>,
    pub failures: Vec<Failure>,
    pub notes: Vec<String>,
    pub reproduction: Option<Reproduction>,
    pub wall: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Grade {
    Passed,
    Failed,
    /// The file is bad input.
    Error,
    /// Ctrl-C came first.
    #[default]
    Skipped,
}

/// A trace that shows a failure.
#[derive(Clone, Debug)]
pub(crate) struct Reproduction {
    pub trace: PathBuf,
    pub steps: u64,
    /// `None` if the trace is of the whole run.
    pub reduction: Option<Reduction>,
}

impl Grade {
    pub fn count(self, outcomes: &[Outcome]) -> usize {
        outcomes.iter().filter(|outcome| outcome.grade == self).count()
    }
}

impl Outcome {
    pub(super) fn new(file: PathBuf, runtime: Option<Runtime>, grade: Grade) -> Self {
        Self { file, runtime, grade, ..Self::default() }
    }

    /// The first line of `text` sums it up.
    pub(super) fn because(mut self, text: impl fmt::Display) -> Self {
        let text = text.to_string();
        let mut lines = text.lines().map(str::to_owned);
        let summary = lines.next().unwrap_or_default();
        self.failures.push(Failure::new(FailureKind::Other, summary, lines.collect()));
        self
    }
}
