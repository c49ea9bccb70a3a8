//! The step on view, as plain data to draw.

mod describe;
mod phrases;
mod routing;
mod state;
mod tuples;

use std::ops::Range;

pub(crate) use describe::Current;
pub(super) use phrases::{describe_blame, describe_control, describe_end, describe_verdict};
pub(crate) use state::StateView;

use super::watch::Watch;
use super::{Debugger, LogLine, MarkKind, Series};
use crate::analysis::Trees;
use crate::engine::{Counters, Micros, Status};
use crate::plan::TaskIx;
use crate::topology::{Finding, Severity};

/// Where the view stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub step: u64,
    /// Above 0 once old history has been dropped.
    pub oldest: u64,
    pub newest: u64,
    pub time: Micros,
    /// How the run ended, at its last step.
    pub status: Option<Status>,
    /// Spout messages that await their verdict.
    pub pending: u64,
    /// How many threads made some of the steps; `None` if the seed made them all.
    pub threads: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TaskView {
    pub counters: Counters,
    /// The messages that wait for its executor, and how many that has room for.
    pub queued: usize,
    pub capacity: usize,
    pub pending: u64,
    /// JStorm's idle gauge: how long a spout's pending limit has kept it from being polled.
    pub gate_shut_for: Micros,
    /// Its part, from 0 to 1, of what its component has executed or, for a spout, emitted.
    pub share: f64,
}

impl Debugger {
    fn watch(&self) -> &Watch {
        &self.timeline.view().watch
    }

    pub fn position(&self) -> Position {
        let watch = self.watch();
        Position {
            step: watch.at.step,
            oldest: self.timeline.oldest(),
            newest: self.timeline.newest(),
            time: watch.at.time,
            status: watch.status,
            pending: watch.load.tasks.iter().map(|task| task.pending).sum(),
            threads: self.drivers.last_used,
        }
    }

    /// The notable steps of the whole known run, in order.
    pub fn marks(&self) -> Vec<(u64, MarkKind)> {
        let findings = self.findings().into_iter().filter(|it| it.severity > Severity::Note);
        let causes = findings.filter_map(|it| it.step).filter(|&it| it >= self.timeline.oldest());
        let mut marks = self.timeline.marks().to_vec();
        marks.extend(causes.map(|step| (step, MarkKind::Finding)));
        marks.sort_unstable();
        marks
    }

    /// The findings of the whole known run, so that they stay at hand on the way to their causes.
    pub fn findings(&self) -> Vec<Finding> {
        let head = self.timeline.head();
        head.watch.findings.current(&head.world)
    }

    pub fn task(&self, task: TaskIx) -> TaskView {
        let (plan, loads) = (self.plan(), &self.watch().load.tasks);
        let (node, load) = (plan.tasks[task].node, &loads[task]);
        let is_spout = plan.component(node).is_some_and(|it| it.is_spout());
        let work = |it: &Counters| if is_spout { it.emitted } else { it.executed };
        let total: u64 =
            loads[plan.nodes[node].tasks.clone()].iter().map(|it| work(&it.counters)).sum();
        let world = &self.timeline.view().world;
        let Counters { polls, busy, .. } = world.counters(task);
        TaskView {
            counters: Counters { polls, busy, ..load.counters },
            queued: match self.timeline.is_stored() {
                true => load.queued as usize,
                false => world.queue_len(plan.tasks[task].executor),
            },
            capacity: plan.policy.queue_capacity,
            pending: load.pending,
            gate_shut_for: world.gate_shut_for(task),
            share: work(&load.counters) as f64 / total.max(1) as f64,
        }
    }

    /// What a task is doing or waiting for, in a sentence.
    pub fn why(&self, task: TaskIx) -> String {
        if self.timeline.is_stored() {
            return "unknown: only the events of this run were kept".into();
        }
        let view = self.timeline.view();
        view.watch.findings.why(&view.world, task)
    }

    pub fn series(&self, tasks: Range<TaskIx>) -> Series {
        self.watch().load.series(tasks, self.watch().at.time)
    }

    /// The latest lines up to this step, oldest first.
    pub fn logs(&self) -> impl DoubleEndedIterator<Item = &LogLine> + ExactSizeIterator {
        self.watch().journal.lines.iter()
    }

    pub fn trees(&self) -> &Trees {
        &self.watch().trees
    }
}
