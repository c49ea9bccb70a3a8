//! The step on view, as plain data to draw.

mod describe;
mod load;
mod services;
mod state;
mod tuples;

pub(crate) use state::StateRow;

pub(crate) use describe::Current;
pub(super) use describe::{describe_blame, describe_control, describe_end, describe_verdict};
pub(super) use services::service_events;

use super::summary::Summary;
use super::{Debugger, LogLine, MarkKind};
use crate::analysis::load::Series;
use crate::analysis::{Failure, Trees};
use crate::engine::{Counters, Micros, Status};
use crate::plan::{IxRange, TaskIx};
use crate::topology::{Finding, RootId, Severity};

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
}

impl Debugger {
    fn summary(&self) -> &Summary {
        &self.timeline.view().summary
    }

    pub fn position(&self) -> Position {
        let summary = self.summary();
        Position {
            step: summary.at.step,
            oldest: self.timeline.oldest(),
            newest: self.timeline.newest(),
            time: summary.at.time,
            status: summary.status,
            pending: summary.plan.tasks.ixs().map(|task| summary.meter.task(task).pending).sum(),
            threads: self.drivers.last_used,
        }
    }

    /// The notable steps of the whole known run, in order, with the causes of `findings`.
    pub fn marks(&self, findings: &[Finding]) -> Vec<(u64, MarkKind)> {
        let findings = findings.iter().filter(|it| it.severity > Severity::Note);
        let mut marks = self.timeline.head.summary.marks.clone();
        marks.extend(findings.filter_map(|it| Some((it.step?, MarkKind::Finding))));
        marks.retain(|&(step, _)| step >= self.timeline.oldest());
        marks.sort_unstable();
        marks
    }

    /// The findings of the whole known run, so that they stay at hand on the way to their causes.
    pub fn findings(&self) -> Vec<Finding> {
        let head = &self.timeline.head;
        head.summary.findings.current(&head.world)
    }

    /// The expectations that the whole known run has failed, given its [findings](Self::findings).
    pub fn unmet(&self, findings: &[Finding]) -> Vec<Failure> {
        self.timeline.head.summary.unmet(self.timeline.head.world.services(), findings)
    }

    pub fn task(&self, task: TaskIx) -> TaskView {
        let (plan, load) = (self.plan(), self.summary().meter.task(task));
        let world = &self.timeline.view().world;
        let Counters { polls, busy, .. } = world.counters(task);
        let queued = match self.timeline.is_stored() {
            true => self.summary().traffic.queues[task].iter().map(|it| it.count as usize).sum(),
            false => world.queue_len(plan.tasks[task].executor),
        };
        TaskView {
            counters: Counters { polls, busy, ..load.counters },
            queued,
            capacity: plan.policy.queue_capacity,
            pending: load.pending,
            gate_shut_for: world.gate_shut_for(task),
        }
    }

    /// What a task is doing or waiting for, in a sentence.
    pub fn why(&self, task: TaskIx) -> String {
        if self.timeline.is_stored() {
            return "unknown: only the events of this run were kept".into();
        }
        let view = self.timeline.view();
        view.summary.findings.why(&view.world, task)
    }

    /// Of the node that has these tasks.
    pub fn series(&self, tasks: IxRange<TaskIx>) -> Series {
        let node =
            self.plan().tasks.get(tasks.start).filter(|_| !tasks.is_empty()).map(|it| it.node);
        node.map(|node| self.summary().meter.history_so_far().series(node)).unwrap_or_default()
    }

    /// The latest lines up to this step, oldest first.
    pub fn logs(&self) -> impl DoubleEndedIterator<Item = &LogLine> + ExactSizeIterator {
        self.summary().log.iter()
    }

    /// Who made a message fail, or keeps it pending, as a clause.
    pub fn blame(&self, root: RootId) -> Option<String> {
        let Summary { findings, trees, at, plan, .. } = self.summary();
        let blame = findings.blame(root, at.time).or_else(|| trees.message(root)?.blame);
        Some(blame?.sentence(plan))
    }

    /// Not while a move goes at full speed.
    pub fn has_trees(&self) -> bool {
        self.summary().has_details()
    }

    pub fn trees(&self) -> &Trees {
        &self.summary().trees
    }
}
