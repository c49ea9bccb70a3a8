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

    /// About how many records a copy holds, at some 300 bytes each.
    pub(super) fn weight(&self) -> usize {
        let (world, plan) = (&self.world, self.world.plan());
        // A tuple in flight is in a queue, and tracked for the trees and for the findings.
        let in_flight = |executor| 3 * (world.queue_len(executor) + world.pending_count(executor));
        let state = |task| world.state(task).as_ref().map_or(0, count_values);
        let queues: usize = (0..plan.executors.len()).map(in_flight).sum();
        let states: usize = (0..plan.tasks.len()).map(state).sum();
        queues + states + self.watch.weight()
    }
}

fn count_values(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(count_values).sum::<usize>() + 1,
        Value::Map(entries) => entries.values().map(count_values).sum::<usize>() + 1,
        _ => 1,
    }
}
