//! The executors' timers, in the order in which they fall due.

use std::collections::BTreeSet;
use std::mem;

use crate::engine::Micros;
use crate::engine::executor::Readiness;
use crate::engine::setup::NEVER;
use crate::plan::ExecutorIx;

#[derive(Debug, Default)]
pub(super) struct Timers {
    timers: BTreeSet<(Micros, ExecutorIx)>,
    /// For each executor: its entry in `timers`, and whether the run should wait for it.
    armed: Vec<(Micros, bool)>,
    awaited: usize,
    next: Micros,
}

impl Timers {
    pub fn new(executors: usize) -> Self {
        Self { armed: vec![(NEVER, false); executors], next: NEVER, ..Self::default() }
    }

    /// Notes when an executor must be looked at again. A timer that is due needs no reminder.
    #[inline]
    pub fn update(&mut self, executor: ExecutorIx, readiness: &Readiness, now: Micros) {
        let time = if readiness.next_timer > now { readiness.next_timer } else { NEVER };
        let is_awaited = readiness.awaits_timer;
        let (old_time, was_awaited) = mem::replace(&mut self.armed[executor], (time, is_awaited));
        self.awaited = self.awaited + usize::from(is_awaited) - usize::from(was_awaited);
        if time != old_time {
            self.timers.remove(&(old_time, executor));
            self.timers.extend((time != NEVER).then_some((time, executor)));
            self.refresh_next();
        }
    }

    #[inline]
    pub fn pop_due(&mut self, now: Micros) -> Option<ExecutorIx> {
        if self.next > now {
            return None;
        }
        let (_, executor) = self.timers.pop_first()?;
        self.armed[executor].0 = NEVER;
        self.refresh_next();
        Some(executor)
    }

    fn refresh_next(&mut self) {
        self.next = self.timers.first().map_or(NEVER, |(time, _)| *time);
    }

    pub fn next(&self) -> Micros {
        self.next
    }

    /// Whether some timer can move work along.
    pub fn is_awaited(&self) -> bool {
        self.awaited > 0
    }
}
