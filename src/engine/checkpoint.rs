//! Flink's checkpoints. Each is taken in one step and holds the tuples in flight, as an unaligned
//! one does.

use std::sync::Arc;

use super::control::Refusal;
use super::executor::{DeferredCall, Executor};
use super::{Event, Micros, World};
use crate::plan::TaskIx;
use crate::topology::Signal;

impl World {
    /// Rises with whatever a checkpoint would have to hold.
    fn work_done(&self) -> u64 {
        let tasks = self.executors.iter().flatten().flat_map(|it| &it.state.tasks);
        tasks.map(|task| task.counters.emitted + task.counters.executed).sum()
    }

    /// Whether the job runs, and has done something since its last checkpoint.
    pub(super) fn needs_checkpoint(&self) -> bool {
        self.env.plan.policy.checkpoints.is_some()
            && self.progress.restarts.is_empty()
            && self.work_done() != self.progress.checkpointed_work
    }

    /// Whether a spout waits for the acks that a checkpoint brings.
    pub(super) fn awaits_checkpoint(&self) -> bool {
        let waits = |it: &Executor| !it.state.is_coordinator && !it.state.uncovered.is_empty();
        self.executors.iter().flatten().any(|executor| waits(executor))
    }

    /// A task whose state cannot be saved fails the job, which keeps its earlier checkpoint.
    pub(super) fn take_checkpoint(&mut self, now: Micros) -> Result<(), Refusal> {
        if !self.needs_checkpoint() {
            return Err("no checkpoint is due".into());
        }
        let executors = self.executors.iter().flatten().zip(&self.queues.by_executor);
        let saved = executors.map(|(it, queue)| it.save(queue.messages.tuples.iter()));
        let saved = match saved.collect::<Result<Vec<_>, _>>() {
            Ok(saved) => saved,
            Err((task, error)) => {
                self.each([self.env.plan.tasks[task].executor], now, |_, call| {
                    call.task = task;
                    call.die_of(format!("its state cannot be checkpointed: {error}"));
                });
                return Ok(());
            }
        };
        for (executor, saved) in self.executors.iter_mut().flatten().zip(saved) {
            let state = &mut executor.state;
            state.saved = Some(Arc::new(saved));
            state.deferred.extend(state.uncovered.drain(..).map(DeferredCall::Ack));
        }
        self.progress.checkpoints += 1;
        self.progress.checkpointed_work = self.work_done();
        let signal = Signal::Checkpointed(self.progress.checkpoints);
        self.buffers.events.note(|| Event::Signalled { task: TaskIx::new(0), signal });
        Ok(())
    }
}
