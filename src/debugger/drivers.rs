//! Chooses what extends the run: its seed, or threads.

use super::history::{Limit, Timeline};
use super::search::Search;
use super::{Error, Threads};
use crate::engine::Driver;
use crate::runner::{Schedule, cores};

/// Left to itself, a move takes this many seeded steps before threads take over. That is too
/// short to wait for, and lets a small scenario repeat what `run` saw with the same seed.
const SEEDED_STEPS: u64 = 20_000;

pub(super) struct Drivers {
    pub schedule: Schedule,
    pub choice: Threads,
    seeded: Driver,
    pool: Driver,
    pool_size: usize,
    /// The step from which the current move uses threads.
    threads_from: u64,
    /// How many threads made some of the steps; `None` if the seed made them all.
    pub last_used: Option<usize>,
}

impl Drivers {
    pub fn new(schedule: Schedule, choice: Threads) -> Self {
        let pool_size = if let Threads::Count(count) = choice { count } else { cores() };
        let (seeded, pool) = (schedule.driver(), Schedule::threads(pool_size).driver());
        Self { schedule, choice, seeded, pool, pool_size, threads_from: u64::MAX, last_used: None }
    }

    /// Decides how a move will extend a log that ends at `newest`.
    pub fn begin(&mut self, newest: u64, is_full_speed: bool) {
        self.threads_from = match self.choice {
            Threads::Auto if is_full_speed => newest + SEEDED_STEPS,
            Threads::Count(_) if is_full_speed => newest,
            _ => u64::MAX,
        };
    }

    /// Moves the view forwards: through the log, then through a trace, and then by running.
    pub fn advance(
        &mut self,
        timeline: &mut Timeline,
        limit: Limit,
        search: Option<&mut Search>,
    ) -> Result<(), Error> {
        if timeline.is_replaying() {
            timeline.replay(limit, search)?;
        } else if timeline.is_reading() {
            timeline.read(limit, search)?;
        } else if timeline.newest() < self.threads_from {
            let until = limit.until.min(self.threads_from);
            timeline.extend(&mut self.seeded, Limit { until, ..limit }, search);
        } else {
            self.last_used = Some(self.pool_size);
            timeline.extend(&mut self.pool, limit, search);
        }
        Ok(())
    }
}
