//! Waiting, in real time, for what outside programs may still say.

use std::time::Instant;

use super::timers::Timers;
use crate::engine::World;
use crate::engine::executor::State;
use crate::plan::{Plan, TaskIx};
use crate::topology::Capabilities;

#[derive(Debug, Default)]
pub(super) struct ProgramWait {
    programs: Vec<TaskIx>,
    /// Tasks that join those once their host has left the run's clock.
    hosted: Vec<TaskIx>,
    wakeups: u64,
    /// How much the programs had done when that last changed, and when it did.
    heard: Option<(u64, Instant)>,
    /// How many causes of work there had been when the run was last seen without any work.
    causes_when_drained: Option<u64>,
}

impl ProgramWait {
    pub fn new(plan: &Plan) -> Self {
        let tasks = |wanted: fn(Capabilities) -> bool| {
            let component = |task: &TaskIx| plan.component(plan.tasks[*task].node);
            plan.tasks
                .ixs()
                .filter(|task| component(task).is_some_and(|it| wanted(it.capabilities)))
                .collect()
        };
        Self {
            programs: tasks(|it| !it.is_on_run_clock),
            hosted: tasks(|it| it.is_hosted),
            ..Self::default()
        }
    }

    /// A bolt whose program has spoken between calls.
    pub fn take_wakeup(&mut self, world: &World) -> Option<TaskIx> {
        let is_set = |task: &TaskIx| {
            let executor = world.plan().tasks[*task].executor;
            world.executors[executor].as_ref().is_some_and(|it| {
                let is_set = it.state.tasks[*task - it.state.first_task].wakeup.take();
                is_set && !it.state.is_spout && !world.env.is_down(executor)
            })
        };
        self.programs.iter().copied().find(is_set).inspect(|_| self.wakeups += 1)
    }

    /// Whether some program was active within the last `settle`.
    pub fn may_be_active(&mut self, world: &World, timers: &Timers) -> bool {
        let threads = || world.executors.iter().flatten().map(|it| it.state.threads);
        if !self.hosted.is_empty() && threads().any(|it| it.is_real) {
            self.programs.append(&mut self.hosted);
        }
        if self.programs.is_empty() {
            return false;
        }
        // A coordinator sleeps between its rounds, and times them by its own clock.
        let is_at_work = |it: &State| {
            it.threads.is_real
                && if it.is_coordinator { it.threads.is_awaited } else { it.threads.is_blocked }
        };
        if world.executors.iter().flatten().any(|it| is_at_work(&it.state)) {
            return true;
        }
        let spouts = world.executors.iter().flatten().filter(|it| it.state.is_spout);
        let spout_moves: u64 = spouts.map(|spout| spout.messages_moved(&world.env)).sum();
        let causes = spout_moves + self.wakeups + world.progress.last_ticked.len() as u64;
        // Work without a new cause came from a tick, and ticks would keep the run waiting for ever.
        if self.causes_when_drained != Some(causes) {
            let counters = self.programs.iter().map(|&task| world.counters(task));
            let done = counters.map(|it| it.emitted + it.executed + it.acked + it.failed).sum();
            let unchanged = self.heard.filter(|(seen, _)| *seen == done);
            self.heard = unchanged.or(Some((done, Instant::now())));
            let is_drained = !timers.is_awaited() && world.holds_no_work();
            self.causes_when_drained = is_drained.then_some(causes);
        }
        self.heard.is_some_and(|(_, since)| since.elapsed() < world.setup().settle)
    }
}
