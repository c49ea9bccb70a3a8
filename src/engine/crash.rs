//! A worker's death and restart.

use std::mem;
use std::sync::Arc;

use super::control::Refusal;
use super::executor::TaskState;
use super::message::{Envelope, maker};
use super::setup::LONGEST_SPAN;
use super::{Event, Loss, Micros, Status, World};
use crate::plan::{ExecutorIx, OnError, WorkerIx};

/// A worker that dies this often while no message gets anywhere ends the run.
pub(super) const MOST_FUTILE_DEATHS: u32 = 5;

impl World {
    fn executors_of(&self, worker: WorkerIx) -> Vec<ExecutorIx> {
        let executors = &self.ground.plan.executors;
        (0..executors.len()).filter(|&at| executors[at].worker == worker).collect()
    }

    pub(super) fn crash(&mut self, worker: WorkerIx, downtime: Micros, now: Micros) {
        let is_self_inflicted = self.course.deaths.iter().any(|(dying, _)| *dying == worker);
        self.course.deaths.retain(|(dying, _)| *dying != worker);
        if !Arc::make_mut(&mut self.ground).set_down(worker, true) {
            return;
        }
        let (victims, capacity) =
            (self.executors_of(worker), self.ground.plan.policy.queue_capacity);
        for &victim in &victims {
            let inbox = &mut self.queues.inboxes[victim];
            let notices = inbox.mail.notices.extract(|_, _| true).len();
            self.queues.remove(victim, notices);
            self.lose_queued(victim, |_, _| true);
        }
        for &victim in &victims {
            // Its backlog, which lies beyond the capacity of other workers' queues, dies with it.
            for receiver in mem::take(&mut self.queues.blocked_by[victim]) {
                self.queues.inboxes[receiver].waiters.retain(|(waiter, _)| *waiter != victim);
                self.lose_queued(receiver, |at, it| at >= capacity && maker(it.id().0) == victim);
            }
        }
        self.each(victims, now, |executor, ground, out| executor.die(ground, out, now));
        self.course.crashes += 1;
        self.course.restarts.push((now + downtime.min(LONGEST_SPAN), worker));
        let is_hopeless = is_self_inflicted && self.count_death(worker) >= MOST_FUTILE_DEATHS;
        if is_hopeless || self.ground.plan.policy.on_error == OnError::FailJob {
            self.course.doom = Some(Status::Crashed);
        }
    }

    fn lose_queued(&mut self, executor: ExecutorIx, picks: impl FnMut(usize, &Envelope) -> bool) {
        let lost = self.queues.inboxes[executor].mail.tuples.extract(picks);
        self.queues.remove(executor, lost.len());
        for envelope in lost.iter().filter(|envelope| envelope.tick_due().is_none()) {
            let (task, tuple) = (envelope.task as usize, envelope.id());
            self.workspace.events.note(|| Event::Lost { task, tuple, cause: Loss::Crash });
        }
    }

    /// How many deaths in a row this makes without progress: a row acked, given up or sent
    /// untracked. A spout that has had to start over may only be repeating itself.
    fn count_death(&mut self, worker: WorkerIx) -> u32 {
        let spouts = self.executors.iter().flatten().filter(|executor| executor.state.is_spout);
        let tasks = spouts.flat_map(|it| &it.state.tasks).filter(|task| !task.has_started_over);
        let untracked = |task: &TaskState| task.counters.emitted - task.tracked_emits;
        let progress = tasks.map(|it| it.counters.acked + it.given_up + untracked(it)).sum();
        let (deaths, earlier_progress) = &mut self.course.futile_deaths[worker];
        *deaths = if progress == *earlier_progress { *deaths + 1 } else { 1 };
        *earlier_progress = progress;
        *deaths
    }

    pub(super) fn restart(&mut self, worker: WorkerIx, now: Micros) -> Result<(), Refusal> {
        let awaited = self.course.restarts.iter().position(|(_, down)| *down == worker);
        self.course.restarts.remove(awaited.ok_or("that worker is not down")?);
        Arc::make_mut(&mut self.ground).set_down(worker, false);
        // A restarted spout may bring new work, so a run that was draining goes back to ticking.
        if !mem::take(&mut self.course.last_ticked).is_empty() {
            self.tick_states().for_each(|bolt| bolt.next_beat = now + bolt.beat_period);
        }
        self.each(self.executors_of(worker), now, |it, ground, out| it.start(ground, out, now));
        Ok(())
    }
}
