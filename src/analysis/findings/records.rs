//! What becomes of the Kafka records that spouts emit: `lost-message`, when a commit passes one whose
//! tree never completed.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::context::{Context, FindingLog, Text, text};
use crate::analysis::hop::Blame;
use crate::analysis::show;
use crate::engine::{Emission, Event};
use crate::plan::{Plan, TaskIx};
use crate::services::ServiceEvent;
use crate::topology::{FindingCode, RootId, Signal, Values};

/// Further lost records of a partition are only counted.
const MOST_LOST_KEPT: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub(in crate::analysis) struct Records {
    /// By topic, partition and group.
    partitions: IndexMap<(String, usize, String), Progress>,
    attempts: FxHashMap<RootId, Attempt>,
    /// How many trees each has, since a spout may split a record.
    open_trees: FxHashMap<Attempt, u32>,
    /// A position in `partitions` and an offset, for the emit that comes next in this step.
    announced: Option<(usize, u64)>,
}

/// A position in `partitions`, an offset, and the task that emitted it.
type Attempt = (usize, u64, TaskIx);

/// How far one group has come in one partition.
#[derive(Clone, Debug, Default)]
pub(in crate::analysis) struct Progress {
    committed: Option<u64>,
    /// The first offset that was emitted.
    began_at: Option<u64>,
    /// The offset after the highest that has been emitted.
    pub emitted: u64,
    /// The records that have failed and never completed, by offset.
    pub failed: BTreeMap<u64, Failure>,
    /// Ranges of offsets by their starts, since records complete almost in order.
    completed: BTreeMap<u64, u64>,
    lost_and_forgotten: u64,
    /// The task that has emitted what was committed already, and so may hold more of that.
    commits_ahead: Option<TaskIx>,
    /// What such a task still held when it died.
    unemitted: Vec<(Range<u64>, TaskIx)>,
}

#[derive(Clone, Debug)]
pub(in crate::analysis) struct Failure {
    pub times: u64,
    spout: TaskIx,
    values: Values,
    blame: Blame,
    is_retried: bool,
}

impl Records {
    pub fn progress(&self, topic: &str, partition: usize, group: &str) -> Option<&Progress> {
        self.partitions.get(&(topic.to_owned(), partition, group.to_owned()))
    }

    fn position(&mut self, topic: &str, partition: usize, group: &str) -> usize {
        let entry = self.partitions.entry((topic.to_owned(), partition, group.to_owned()));
        let position = entry.index();
        entry.or_default();
        position
    }

    pub(super) fn observe(&mut self, context: &mut Context, event: &Event) {
        match event {
            Event::Signalled { signal: Signal::Service(event), .. } => self.changed(context, event),
            Event::Emitted(emit) if let Some(record) = self.announced.take() => {
                self.emitted(context, emit, record);
            }
            Event::TaskDied { task, .. } => self.died(context, *task),
            _ => {}
        }
    }

    fn died(&mut self, context: &mut Context, task: TaskIx) {
        for progress in self.partitions.values_mut() {
            let held = progress.emitted..progress.committed.unwrap_or(0);
            if progress.commits_ahead.take_if(|it| *it == task).is_some() && !held.is_empty() {
                progress.unemitted.push((held, task));
                context.log.open(FindingCode::LostMessage, context.node_of(task), context.at.step);
            }
        }
    }

    fn changed(&mut self, context: &mut Context, event: &ServiceEvent) {
        match *event {
            ServiceEvent::Emitting { ref topic, partition, ref group, offset } => {
                self.announced = Some((self.position(topic, partition, group), offset));
            }
            ServiceEvent::Committed { ref topic, partition, ref group, offset, .. } => {
                let at = self.position(topic, partition, group);
                self.partitions[at].committed = Some(offset);
                self.partitions[at].open_finding(context);
            }
            _ => {}
        }
    }

    fn emitted(&mut self, context: &mut Context, emit: &Emission, (at, offset): (usize, u64)) {
        let progress = &mut self.partitions[at];
        progress.began_at.get_or_insert(offset);
        if offset >= progress.emitted {
            progress.commits_ahead = (progress.committed > Some(offset)).then_some(emit.task);
            progress.emitted = offset.saturating_add(1);
        }
        let found_again = progress.unemitted.pop_if(|(held, _)| held.contains(&offset));
        let was_lost = progress.is_lost(offset) || found_again.is_some();
        match emit.root {
            Some(root) => {
                self.attempts.insert(root, (at, offset, emit.task));
                *self.open_trees.entry((at, offset, emit.task)).or_default() += 1;
                progress.failed.entry(offset).and_modify(|it| it.is_retried = true);
            }
            // As when a spout passes a failed record to an error stream.
            None => _ = progress.failed.remove(&offset),
        }
        // A spout that commits early may still replay from its own memory.
        let node = context.node_of(emit.task);
        let mut lost = self.partitions.values().flat_map(Progress::lost);
        let mut unemitted = self.partitions.values().flat_map(|it| &it.unemitted);
        if was_lost
            && !lost.any(|(_, it)| context.node_of(it.spout) == node)
            && !unemitted.any(|(_, spout)| context.node_of(*spout) == node)
        {
            context.log.retract(FindingCode::LostMessage, node);
        }
    }

    #[inline]
    pub(super) fn acked(&mut self, root: RootId) {
        if let Some(attempt @ (at, offset, _)) = self.end_attempt(root)
            && !self.open_trees.contains_key(&attempt)
            && self.partitions[at].failed.get(&offset).is_none_or(|it| it.is_retried)
        {
            self.partitions[at].complete(offset);
        }
    }

    fn end_attempt(&mut self, root: RootId) -> Option<Attempt> {
        let attempt = self.attempts.remove(&root)?;
        if let Some(trees @ 2..) = self.open_trees.remove(&attempt) {
            self.open_trees.insert(attempt, trees - 1);
        }
        Some(attempt)
    }

    /// The tracker must still know the tree.
    pub(super) fn failed(&mut self, context: &mut Context, root: RootId, blame: Blame) {
        let Some(((at, offset, _), tree)) = self.end_attempt(root).zip(context.tracker.tree(root))
        else {
            return;
        };
        let progress = &mut self.partitions[at];
        if !progress.has_completed(offset) {
            let times = progress.failed.get(&offset).map_or(0, |it| it.times) + 1;
            let (spout, values) = (tree.task, tree.values.clone());
            progress
                .failed
                .insert(offset, Failure { times, spout, values, blame, is_retried: false });
            progress.open_finding(context);
        }
    }

    pub(super) fn conclude(&self, plan: &Plan, log: &mut FindingLog) {
        log.describe(FindingCode::LostMessage, |node| {
            let (mut count, mut words) = (0, None);
            for (key, progress) in &self.partitions {
                let mut own = progress.lost().filter(|(_, it)| plan.tasks[it.spout].node == node);
                if let Some((offset, first)) = own.next() {
                    count += 1 + own.count() as u64 + progress.lost_and_forgotten;
                    words.get_or_insert_with(|| first.describe(plan, key, offset));
                }
                for (held, spout) in
                    progress.unemitted.iter().filter(|it| plan.tasks[it.1].node == node)
                {
                    count += held.end - held.start;
                    words.get_or_insert_with(|| describe_unemitted(plan, key, held, *spout));
                }
            }
            Some((count, words?))
        });
    }
}

impl Progress {
    pub fn oldest_uncommitted(&self) -> u64 {
        self.committed.max(self.began_at).unwrap_or(0)
    }

    fn lost(&self) -> impl Iterator<Item = (u64, &Failure)> {
        let passed = self.failed.range(..self.committed.unwrap_or(0));
        passed.filter(|(_, it)| !it.is_retried).map(|(offset, it)| (*offset, it))
    }

    fn is_lost(&self, offset: u64) -> bool {
        self.committed > Some(offset) && self.failed.get(&offset).is_some_and(|it| !it.is_retried)
    }

    fn open_finding(&mut self, context: &mut Context) {
        let Some((_, first)) = self.lost().next() else { return };
        context.log.open(FindingCode::LostMessage, context.node_of(first.spout), context.at.step);
        if self.failed.len() > 2 * MOST_LOST_KEPT {
            for offset in Vec::from_iter(self.lost().skip(MOST_LOST_KEPT).map(|it| it.0)) {
                self.failed.remove(&offset);
                self.lost_and_forgotten += 1;
            }
        }
    }

    fn has_completed(&self, offset: u64) -> bool {
        self.completed.range(..=offset).next_back().is_some_and(|(_, &end)| offset < end)
    }

    fn complete(&mut self, offset: u64) {
        self.failed.remove(&offset);
        if !self.has_completed(offset) {
            let next = offset.saturating_add(1);
            let end = self.completed.remove(&next).unwrap_or(next);
            let before = self.completed.range(..offset).next_back().filter(|it| *it.1 == offset);
            self.completed.insert(before.map_or(offset, |(&start, _)| start), end);
        }
    }
}

fn describe_unemitted(
    plan: &Plan,
    key: &(String, usize, String),
    held: &Range<u64>,
    spout: TaskIx,
) -> Text {
    let (topic, partition, group) = key;
    let message = format!(
        "{} died before it had emitted {} of partition {partition} of `{topic}`, from offset {} on. \
         Group `{group}` had committed them, so nothing reads them again.",
        show::task(plan, spout),
        show::counted(held.end - held.start, "record"),
        held.start
    );
    let remedy = "Commit an offset only once its message is acked, as a `KafkaSpout` does with \
                  `AT_LEAST_ONCE`. If these records may be lost, list the finding in `allow`.";
    text(message, remedy)
}

impl Failure {
    fn describe(&self, plan: &Plan, key: &(String, usize, String), offset: u64) -> Text {
        let (topic, partition, group) = key;
        let message = format!(
            "Group `{group}` committed past offset {offset} of partition {partition} of `{topic}`, \
             although its message {} never completed, so nothing reads it again. `{}` made {}; the \
             last ended because {}.",
            show::row(&self.values),
            show::component(plan, self.spout),
            show::counted(self.times, "attempt"),
            self.blame.sentence(plan)
        );
        let remedy = "Commit an offset only once its message is acked. A `KafkaSpout` also commits \
                      what has used up its retries: raise their number, or have the bolt ack what it \
                      cannot process and emit that on an error stream.";
        text(message, remedy)
    }
}
