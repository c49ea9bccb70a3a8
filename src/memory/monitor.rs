//! Noticing that the process is over its budget, and deciding which run must end.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::budget::{Usage, runs_own_the_process};

/// A thread can fill some megabytes in this time.
const PERIOD: Duration = Duration::from_millis(2);
/// Between two estimates by a run that is not the cause.
const PERIOD_WHILE_OVER: Duration = Duration::from_millis(20);

/// The runs that share the budget now.
static RUNS: AtomicU64 = AtomicU64::new(0);
/// Once the budget has ended a run, the allocator may keep what that run had.
static HAS_ENDED_A_RUN: AtomicBool = AtomicBool::new(false);

/// Watches the budget for one run.
#[derive(Debug)]
pub(crate) struct Monitor {
    next_reading: Instant,
    excess: Option<Usage>,
    /// What the process used when this run was first found not to be the cause.
    excused_at: Option<u64>,
}

impl Monitor {
    pub fn new() -> Self {
        RUNS.fetch_add(1, Relaxed);
        Self { next_reading: Instant::now() + PERIOD, excess: None, excused_at: None }
    }

    /// Whether the run must stop for [`Self::take_excess`]. Nearly always just a comparison.
    #[inline]
    pub fn is_over_budget(&mut self, now: Instant) -> bool {
        if now >= self.next_reading && self.excess.is_none() {
            self.next_reading = now + PERIOD;
            self.excess = Some(Usage::now()).filter(|usage| usage.used > usage.budget);
        }
        self.excess.is_some()
    }

    /// The reading that is over the budget, if there is one.
    pub fn take_excess(&mut self) -> Option<Usage> {
        self.is_over_budget(Instant::now());
        self.excess.take()
    }

    /// Whether this run, which holds about `held` bytes, must end because of an excess.
    pub fn must_end(&mut self, usage: Usage, held: u64) -> bool {
        let runs = RUNS.load(Relaxed);
        let is_alone = runs_own_the_process() && runs == 1 && !HAS_ENDED_A_RUN.load(Relaxed);
        let excused_at = *self.excused_at.get_or_insert(usage.used);
        let must_end = is_alone || is_cause(usage, held, runs, excused_at);
        tracing::debug!(?usage, held, runs, must_end, "the process is over its memory budget");
        HAS_ENDED_A_RUN.fetch_or(must_end, Relaxed);
        self.next_reading = Instant::now() + PERIOD_WHILE_OVER;
        must_end
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        RUNS.fetch_sub(1, Relaxed);
    }
}

/// A small run goes on beside a large one, and after it. Estimates are low and miss some holders,
/// so half of a fair share is enough, and every run ends if the process keeps growing.
pub(super) fn is_cause(usage: Usage, held: u64, runs: u64, excused_at: u64) -> bool {
    held >= usage.budget / (2 * runs) || usage.used > excused_at + usage.budget / 4
}
