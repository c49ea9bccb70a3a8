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
        let budget = usage.budget >> 20;
        let mut cause = format!("the memory budget of {budget} MiB (--max-memory) was used up");
        let holder = holder.filter(|_| held > usage.budget / 16);
        cause.extend(holder.map(|it| format!(": {} grew to about {} MiB", it.name, held >> 20)));
        self.monitor.must_end(usage, held).then_some(cause)
    }
}
