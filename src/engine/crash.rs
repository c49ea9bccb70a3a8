//! A worker's death and restart.

use std::mem;
use std::sync::Arc;

use super::control::Refusal;
use super::executor::{Body, TaskState};
use super::message::maker;
use super::setup::LONGEST_SPAN;
use super::{Event, Loss, Micros, Status, World};
use crate::plan::{ExecutorIx, OnError, WorkerIx};
use crate::topology::Tuple;

/// A worker that dies this often while no message gets anywhere ends the run.
pub(super) const MOST_DEATHS_WITHOUT_PROGRESS: u32 = 5;

impl World {
    fn executors_of(&self, worker: WorkerIx) -> Vec<ExecutorIx> {
        let executors = &self.env.plan.executors;
        executors.ixs().filter(|&at| executors[at].worker == worker).collect()
    }

    pub(super) fn crash(&mut self, worker: WorkerIx, downtime: Micros, now: Micros) {
        let is_own_error = self.progress.deaths.iter().any(|(dying, _)| *dying == worker);
        self.progress.deaths.retain(|(dying, _)| *dying != worker);
        if !Arc::make_mut(&mut self.env).set_down(worker, true) {
            return;
        }
        let (executors, capacity) =
            (self.executors_of(worker), self.env.plan.policy.queue_capacity);
        for &executor in &executors {
            let queue = &mut self.queues.by_executor[executor];
            let acks = queue.messages.acks.extract(|_, _| true).len();
            self.queues.remove(executor, acks);
            self.lose_queued(executor, |_, _| true);
        }
        for &executor in &executors {
            // Its backlog, which lies beyond the capacity of other workers' queues, dies with it.
            for receiver in mem::take(&mut self.queues.by_executor[executor].blocked_by) {
                self.queues.by_executor[receiver].waiters.retain(|(waiter, _)| *waiter != executor);
                self.lose_queued(receiver, |at, it| at >= capacity && maker(it.id().0) == executor);
            }
        }
        self.each(executors, now, Body::die);
        self.progress.crashes += 1;
        self.progress.restarts.push((now + downtime.min(LONGEST_SPAN), worker));
        let is_crash_loop =
            is_own_error && self.count_death(worker) >= MOST_DEATHS_WITHOUT_PROGRESS;
        if is_crash_loop || self.env.plan.policy.on_error == OnError::FailJob {
            self.progress.forced_end = Some(Status::Crashed);
        }
    }

    fn lose_queued(&mut self, executor: ExecutorIx, picks: impl FnMut(usize, &Tuple) -> bool) {
        let lost = self.queues.by_executor[executor].messages.tuples.extract(picks);
        self.queues.remove(executor, lost.len());
        for queued in lost.iter().filter(|queued| queued.tick_due().is_none()) {
            let (task, tuple) = (queued.task(), queued.id());
            self.buffers.events.note(|| Event::Lost { task, tuple, cause: Loss::Crash });
        }
    }

    /// How many deaths in a row this makes without progress: a row acked, given up or sent
    /// untracked. A spout that has had to start over may only be repeating itself.
    fn count_death(&mut self, worker: WorkerIx) -> u32 {
        let spouts = self.executors.iter().flatten().filter(|executor| executor.state.is_spout);
        let tasks = spouts.flat_map(|it| &it.state.tasks).filter(|task| !task.has_started_over);
        let untracked = |task: &TaskState| task.counters.emitted - task.tracked_emits;
        let progress = tasks.map(|it| it.counters.acked + it.given_up + untracked(it)).sum();
        let (deaths, earlier_progress) = &mut self.progress.deaths_without_progress[worker];
        *deaths = if progress == *earlier_progress { *deaths + 1 } else { 1 };
        *earlier_progress = progress;
        *deaths
    }

    pub(super) fn restart(&mut self, worker: WorkerIx, now: Micros) -> Result<(), Refusal> {
        let awaited = self.progress.restarts.iter().position(|(_, down)| *down == worker);
        self.progress.restarts.remove(awaited.ok_or("that worker is not down")?);
        Arc::make_mut(&mut self.env).set_down(worker, false);
        // A restarted spout may bring new work, so a run that was draining goes back to ticking.
        if !mem::take(&mut self.progress.last_ticked).is_empty() {
            self.tick_states().for_each(|bolt| bolt.next_tick = now + bolt.tick_period);
        }
        self.each(self.executors_of(worker), now, Body::start);
        Ok(())
    }
}
