//! The memory budget where no driver watches it: in a replay.

use crate::engine::Observer;
use crate::memory::Monitor;

/// Reading the clock after every step would slow a replay down.
const STEPS_BETWEEN_CHECKS: u64 = 16;

pub(crate) struct ReplayBudget {
    monitor: Monitor,
    next_check: u64,
}

impl ReplayBudget {
    pub fn new() -> Self {
        Self { monitor: Monitor::new(), next_check: 0 }
    }

    /// Why a replay that has come to `step` must stop, if it must.
    pub fn check(&mut self, step: u64, observer: &dyn Observer) -> Option<String> {
        if step < self.next_check {
            return None;
        }
        self.next_check = step.saturating_add(STEPS_BETWEEN_CHECKS);
        let (usage, holder) = (self.monitor.take_excess()?, observer.held_memory());
        let held = holder.as_ref().map_or(0, |holder| holder.bytes);
        self.monitor.must_end(usage, held).then(|| usage.cause(holder))
    }
}
