//! Tests scenarios and traces: finds them, runs them under many schedules, and shrinks failures.

mod case;
mod caveats;
mod discover;
mod pool;
mod shrink;
mod signature;
mod test_run;
mod trace_names;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use crate::analysis::{Deny, Failure, FailureKind};
use crate::plan::Runtime;
use crate::runner::{Schedule, Scheduler};
use crate::scenario::LoadOptions;
use crate::topology::Finding;

pub(crate) use discover::USUAL_FAILURES;
pub(crate) use pool::{Listener, Suite};
pub(crate) use shrink::Reduction;

/// A few seconds of work: far beyond a test's needs, yet an endless scenario fails soon.
pub(crate) const USUAL_STEP_LIMIT: u64 = 2_000_000;

pub(crate) struct Options {
    /// Never empty.
    pub seeds: Range<u64>,
    /// For every seed, instead of uniform and PCT by turns.
    pub scheduler: Option<Scheduler>,
    /// Only this runtime, instead of each scenario's own.
    pub runtime: Option<Runtime>,
    pub deny: Vec<Deny>,
    /// By default the usual limit, or what a scenario's `until` or recording needs beyond it.
    pub max_steps: Option<u64>,
    /// On the run's clock.
    pub max_time: Option<Duration>,
    /// The real time that one run may take, and the shrinking of one failure.
    pub timeout: Duration,
    /// Where the traces of failures go. Without it, none is shrunk or written.
    pub failures: Option<PathBuf>,
    pub jobs: usize,
    pub load: LoadOptions,
}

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
    /// Those of a pass that the scenario neither expects nor allows, by code.
    pub warnings: Vec<Finding>,
    pub reproduction: Option<Reproduction>,
    /// Whether Java code ran, whose fields no trace holds.
    pub has_java: bool,
    pub is_junit_test: bool,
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
    fn new(file: &Path, runtime: Option<Runtime>, grade: Grade) -> Self {
        Self { file: file.to_owned(), runtime, grade, ..Self::default() }
    }

    /// The first line of `text` sums it up.
    fn because(mut self, text: impl fmt::Display) -> Self {
        let text = text.to_string();
        let mut lines = text.lines().map(str::to_owned);
        let summary = lines.next().unwrap_or_default();
        self.failures.push(Failure::new(FailureKind::Other, summary, lines.collect()));
        self
    }
}
