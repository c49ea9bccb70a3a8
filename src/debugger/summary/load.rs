//! How much each task has done, and when.

use std::sync::Arc;

use crate::analysis::Moment;
use crate::engine::{Counters, Event, Micros, Outcome};
use crate::plan::{IxRange, Plan, TaskIx};

/// The whole run is cut into at most this many buckets, which widen as it goes on.
const BUCKETS: u64 = 48;
const FIRST_BUCKET_WIDTH: Micros = 10;

/// Some tasks' work over the whole run so far, in equal spans of time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Series {
    pub bucket: Micros,
    /// Tuples a second: executed by a bolt, or emitted by a spout.
    pub rate: Vec<u64>,
    /// The mean in microseconds: from send to execute for a bolt, from emit to ack for a spout.
    pub latency: Vec<u64>,
}

/// A task's tuples so far, how many were timed, and their latencies added up (which may wrap).
type Totals = [u64; 3];

/// Counted from events rather than read from the engine, since a trace may hold only events.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::debugger) struct TaskLoad {
    pub counters: Counters,
    pub pending: u64,
    /// The latest steps that called its code, newest first; 0 where there were fewer.
    pub calls: [u64; 6],
    is_spout: bool,
    latency: Micros,
}

impl TaskLoad {
    /// What it has executed or, for a spout, emitted.
    pub fn tuples(&self) -> u64 {
        if self.is_spout { self.counters.emitted } else { self.counters.executed }
    }

    fn totals(&self) -> Totals {
        let timed = if self.is_spout { self.counters.acked } else { self.counters.executed };
        [self.tuples(), timed, self.latency]
    }
}

#[derive(Clone)]
pub(in crate::debugger) struct Load {
    pub tasks: Vec<TaskLoad>,
    /// Every task's totals at the end of each bucket that is over. Checkpoints share them.
    buckets: Vec<Arc<[Totals]>>,
    width: Micros,
}

impl Load {
    pub(super) fn new(plan: &Plan) -> Self {
        let is_spout = |node| plan.component(node).is_some_and(|it| it.is_spout());
        let task = |node| TaskLoad { is_spout: is_spout(node), ..TaskLoad::default() };
        let tasks = plan.tasks.iter().map(|it| task(it.node)).collect();
        Self { tasks, buckets: Vec::new(), width: FIRST_BUCKET_WIDTH }
    }

    #[inline]
    pub(super) fn advance_to(&mut self, time: Micros) {
        if time >= (self.buckets.len() as u64 + 1) * self.width {
            self.close_buckets(time);
        }
    }

    #[cold]
    fn close_buckets(&mut self, time: Micros) {
        while time / self.width >= BUCKETS {
            self.width *= 2;
            self.buckets = self.buckets.drain(..).skip(1).step_by(2).collect();
        }
        let totals = self.tasks.iter().map(TaskLoad::totals).collect();
        self.buckets.resize((time / self.width) as usize, totals);
    }

    /// A task executed a tuple that was sent at `sent`.
    #[inline]
    pub(super) fn execute(&mut self, at: Moment, task: TaskIx, sent: Option<Micros>) {
        let task = called(&mut self.tasks[task], at);
        task.counters.executed += 1;
        task.latency =
            task.latency.wrapping_add(sent.map_or(0, |sent| at.time.saturating_sub(sent)));
    }

    /// Takes in any other event.
    #[inline]
    pub(super) fn observe(&mut self, at: Moment, event: &Event) {
        let tasks = &mut self.tasks;
        match *event {
            Event::AckerUpdated { task, .. } => tasks[task].counters.executed += 1,
            Event::Emitted(ref emit) => {
                tasks[emit.task].counters.emitted += 1;
                tasks[emit.task].pending += u64::from(emit.root.is_some());
            }
            Event::Acked { task, .. } => tasks[task].counters.acked += 1,
            Event::Failed { task, .. } => tasks[task].counters.failed += 1,
            Event::MessageEnded { task, root, outcome, age, .. } => {
                let TaskLoad { counters, pending, latency, .. } = called(&mut tasks[task], at);
                *pending = pending.saturating_sub(root.is_some().into());
                counters.acked += u64::from(outcome == Outcome::Acked);
                counters.failed += u64::from(outcome != Outcome::Acked);
                counters.timed_out += u64::from(outcome == Outcome::TimedOut);
                *latency = latency.wrapping_add(if outcome == Outcome::Acked { age } else { 0 });
            }
            Event::TaskDied { task, .. } => called(&mut tasks[task], at).pending = 0,
            Event::Polled { task }
            | Event::Ticked { task, .. }
            | Event::TimerFired { task }
            | Event::Activation { task, .. } => _ = called(&mut tasks[task], at),
            _ => {}
        }
    }

    pub fn series(&self, tasks: IxRange<TaskIx>, now: Micros) -> Series {
        let current: Vec<Totals> = self.tasks.iter().map(TaskLoad::totals).collect();
        let mut series = Series { bucket: self.width, ..Series::default() };
        let mut before = [0; 3];
        for (at, totals) in (0..).zip(self.buckets.iter().map(|it| &**it).chain([&*current])) {
            let sum = |part: usize| {
                totals[tasks.clone()].iter().fold(0, |sum, it| it[part].wrapping_add(sum))
            };
            let after = [0, 1, 2].map(sum);
            let [tuples, timed, latency] =
                [0, 1, 2].map(|part| after[part].wrapping_sub(before[part]));
            // The last bucket is still filling; counting it as half full at least avoids a spike.
            let span = (now + 1 - at * self.width).clamp(self.width / 2, self.width);
            series.rate.push(tuples.saturating_mul(1_000_000).div_ceil(span));
            series.latency.push(latency / timed.max(1));
            before = after;
        }
        series
    }
}

#[inline]
fn called(task: &mut TaskLoad, at: Moment) -> &mut TaskLoad {
    if task.calls[0] != at.step {
        task.calls.copy_within(..5, 1);
        task.calls[0] = at.step;
    }
    task
}
