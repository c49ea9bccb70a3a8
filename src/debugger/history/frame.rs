//! All that is known of a run at one step.

use crate::debugger::watch::Watch;
use crate::engine::World;
use crate::topology::Value;

/// The engine's state, and what watching has added to it.
pub(in crate::debugger) struct Frame {
    pub world: World,
    pub watch: Watch,
}

impl Frame {
    pub fn step(&self) -> u64 {
        self.watch.at.step
    }

    pub(super) fn copy(&self) -> Self {
        Self { world: self.world.checkpoint(), watch: self.watch.clone() }
    }

    /// About how many records a copy holds, at some 300 bytes each, besides the tasks' state.
    pub(super) fn weight_in_flight(&self) -> usize {
        let world = &self.world;
        // A tuple in flight is in a queue, and tracked for the trees and for the findings.
        let in_flight = |executor| 3 * (world.queue_len(executor) + world.pending_count(executor));
        (0..world.plan().executors.len()).map(in_flight).sum::<usize>() + self.watch.weight()
    }

    /// The same for the tasks' state. This takes about as long as a copy.
    pub(super) fn weight_of_state(&self) -> usize {
        let state = |task| self.world.state(task).as_ref().map_or(0, count_values);
        (0..self.world.plan().tasks.len()).map(state).sum()
    }
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(count_values).sum::<usize>() + 1,
        Value::Map(entries) => entries.values().map(count_values).sum::<usize>() + 1,
        _ => 1,
    }
}
