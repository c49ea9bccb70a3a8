//! Tests scenarios and traces: finds them, runs them under many schedules, and shrinks failures.

mod case;
mod discover;
mod input;
mod outcome;
mod pool;
mod shrink;
mod signature;
mod test_run;

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

pub(crate) use discover::USUAL_FAILURES;
pub(crate) use outcome::{Grade, Outcome, Reproduction};
pub(crate) use pool::{Listener, Suite};
pub(crate) use shrink::Reduction;

use crate::analysis::Deny;
use crate::plan::Runtime;
use crate::runner::Scheduler;
use crate::scenario::LoadOptions;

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
