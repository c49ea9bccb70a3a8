//! How much each task has done, and when.

use std::ops::Range;

use crate::analysis::Trees;
use crate::engine::{Counters, Event, Micros, Outcome, Step};
use crate::plan::{Plan, TaskIx};

/// The whole run is cut into at most this many buckets, which widen as it goes on.
const BUCKETS: usize = 48;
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

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Bucket {
    tuples: u64,
    timed: u64,
    latency: Micros,
}

impl Bucket {
    fn plus(self, other: &Self) -> Self {
        Self {
            tuples: self.tuples + other.tuples,
            timed: self.timed + other.timed,
            latency: self.latency.saturating_add(other.latency),
        }
    }
}

/// Counted from events rather than read from the engine, since a trace may hold only events.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::debugger) struct TaskLoad {
    pub counters: Counters,
    pub queued: u64,
    pub pending: u64,
    /// The latest steps that called its code, newest first; 0 where there were fewer.
    pub calls: [u64; 6],
    is_spout: bool,
    buckets: Vec<Bucket>,
}

#[derive(Clone)]
pub(in crate::debugger) struct Load {
    pub tasks: Vec<TaskLoad>,
    width: Micros,
}

impl Load {
    pub(super) fn new(plan: &Plan) -> Self {
        let is_spout = |node| plan.component(node).is_some_and(|it| it.is_spout());
        let task = |node| TaskLoad { is_spout: is_spout(node), ..TaskLoad::default() };
        Self {
            tasks: plan.tasks.iter().map(|it| task(it.node)).collect(),
            width: FIRST_BUCKET_WIDTH,
        }
    }

    pub(super) fn observe(&mut self, step: &Step, events: &[Event], trees: &Trees) {
        while step.time / self.width >= BUCKETS as u64 {
            self.widen();
        }
        for event in events {
            self.count(event);
            self.note_call(step.number, event);
            let (task, tuples, latency) = match *event {
                Event::Executed { task, ref tuple } => {
                    let sent = trees.tuple(tuple.id).map(|it| it.hop.sent.time);
                    (task, 1, sent.map(|sent| step.time.saturating_sub(sent)))
                }
                Event::AckerUpdated { task, .. } => (task, 1, None),
                Event::Emitted(ref emit) if self.tasks[emit.task].is_spout => (emit.task, 1, None),
                Event::MessageEnded { task, outcome: Outcome::Acked, age, .. } => {
                    (task, 0, Some(age))
                }
                _ => continue,
            };
            let (buckets, at) = (&mut self.tasks[task].buckets, (step.time / self.width) as usize);
            buckets.resize(buckets.len().max(at + 1), Bucket::default());
            let (timed, latency) = (latency.is_some().into(), latency.unwrap_or(0));
            buckets[at] = buckets[at].plus(&Bucket { tuples, timed, latency });
        }
    }

    fn count(&mut self, event: &Event) {
        let tasks = &mut self.tasks;
        match *event {
            Event::Executed { task, .. } => {
                tasks[task].counters.executed += 1;
                tasks[task].queued = tasks[task].queued.saturating_sub(1);
            }
            Event::AckerUpdated { task, .. } => tasks[task].counters.executed += 1,
            Event::Emitted(ref emit) => {
                tasks[emit.task].counters.emitted += 1;
                tasks[emit.task].pending += u64::from(emit.root.is_some());
            }
            Event::Sent { to, .. } => tasks[to].queued += 1,
            Event::Lost { task, .. } => tasks[task].queued = tasks[task].queued.saturating_sub(1),
            Event::Acked { task, .. } => tasks[task].counters.acked += 1,
            Event::Failed { task, .. } => tasks[task].counters.failed += 1,
            Event::MessageEnded { task, root, outcome, .. } => {
                let TaskLoad { counters, pending, .. } = &mut tasks[task];
                *pending = pending.saturating_sub(root.is_some().into());
                counters.acked += u64::from(outcome == Outcome::Acked);
                counters.failed += u64::from(outcome != Outcome::Acked);
                counters.timed_out += u64::from(outcome == Outcome::TimedOut);
            }
            Event::TaskDied { task, .. } => tasks[task].pending = 0,
            _ => {}
        }
    }

    fn note_call(&mut self, step: u64, event: &Event) {
        if let Event::Polled { task }
        | Event::Executed { task, .. }
        | Event::Ticked { task, .. }
        | Event::TimerFired { task }
        | Event::MessageEnded { task, .. }
        | Event::Activation { task, .. }
        | Event::TaskDied { task, .. } = *event
            && let calls = &mut self.tasks[task].calls
            && calls[0] != step
        {
            calls.rotate_right(1);
            calls[0] = step;
        }
    }

    fn widen(&mut self) {
        self.width *= 2;
        for TaskLoad { buckets, .. } in &mut self.tasks {
            let merged =
                buckets.chunks(2).map(|pair| pair.iter().fold(Bucket::default(), Bucket::plus));
            *buckets = merged.collect();
        }
    }

    pub fn series(&self, tasks: Range<TaskIx>, now: Micros) -> Series {
        let mut series = Series { bucket: self.width, ..Series::default() };
        for at in 0..=(now / self.width) as usize {
            let buckets = self.tasks[tasks.clone()].iter().filter_map(|it| it.buckets.get(at));
            let sum = buckets.fold(Bucket::default(), Bucket::plus);
            // The last bucket is still filling; counting it as half full at least avoids a spike.
            let span = (now + 1 - at as u64 * self.width).clamp(self.width / 2, self.width);
            series.rate.push(sum.tuples.saturating_mul(1_000_000).div_ceil(span));
            series.latency.push(sum.latency / sum.timed.max(1));
        }
        series
    }
}
