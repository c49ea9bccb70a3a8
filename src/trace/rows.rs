//! The rows that spouts emitted, each once however often it was sent again.

use std::time::Duration;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::filter::task_of;
use super::manifest::{Names, Part};
use crate::components::{Data, Row, RowSource, Times};
use crate::engine::{Emission, Event, EventKinds, Observer, Outcome, Step};
use crate::memory::{Holder, value_bytes};
use crate::plan::{Plan, TaskIx};
use crate::topology::{Value, Values};

/// Collects rows until there are too many, and then wants a pause.
pub(crate) struct SpoutRows {
    names: Names,
    tasks: Vec<TaskRows>,
    room: usize,
    is_overflowing: bool,
    /// By task and message id: the values, and whether the spout has a reason to send them again.
    unacked: FxHashMap<(TaskIx, Value), (Values, bool)>,
}

#[derive(Clone, Default)]
struct TaskRows {
    rows: Vec<Row>,
    gives_ids: bool,
    has_failed: bool,
    has_retried: bool,
}

impl SpoutRows {
    pub fn new(plan: &Plan, most: usize) -> Self {
        Self::with_names(Names::of(plan), most)
    }

    pub(super) fn with_names(names: Names, most: usize) -> Self {
        let tasks = vec![TaskRows::default(); names.tasks.len()];
        Self { names, tasks, room: most, is_overflowing: false, unacked: FxHashMap::default() }
    }

    fn tasks_of(&self, spout: &str) -> impl Iterator<Item = &TaskRows> {
        let own = self.names.all_tasks().filter(move |&it| self.names.name_of(it) == Some(spout));
        own.map(|task| &self.tasks[task])
    }

    /// In such an order that dealing them round robin gives each task its own again. Each has the
    /// millisecond in which it was emitted.
    pub fn of(&self, spout: &str) -> Vec<Row> {
        let tasks = self.tasks_of(spout).map(|task| task.rows.iter().enumerate());
        tasks.flatten().sorted_by_key(|(round, _)| *round).map(|(_, row)| row.clone()).collect()
    }

    pub(super) fn count(&self) -> u64 {
        self.tasks.iter().map(|task| task.rows.len() as u64).sum()
    }

    /// A data spout that sends the same rows, and lets failed messages go if this one was seen to.
    pub(super) fn as_data(&self, spout: &str) -> Data {
        let any = |flag: fn(&TaskRows) -> bool| self.tasks_of(spout).any(flag);
        let data = Data::new(RowSource::Values(self.of(spout).into()));
        let gives_up = any(|task| task.has_failed) && !any(|task| task.has_retried);
        let retries = if gives_up { Times::Exactly(0) } else { data.retries };
        Data { reliable: any(|task| task.gives_ids), retries, ..data }
    }

    fn emitted(&mut self, step: &Step, emission: &Emission) {
        let Emission { task, stream, values, message_id, .. } = emission;
        let is_spout = self.names.node_of(*task).is_some_and(|it| it.part == Part::Spout);
        if self.is_overflowing || !is_spout {
            return;
        }
        if let Some(id) = message_id {
            self.tasks[*task].gives_ids = true;
            let earlier = self.unacked.insert((*task, id.clone()), (values.clone(), false));
            if earlier.is_some_and(|(earlier, is_due)| is_due && Value::are_alike(&earlier, values))
            {
                self.tasks[*task].has_retried = true;
                return;
            }
        }
        let Some(room) = self.room.checked_sub(1) else { return self.is_overflowing = true };
        self.room = room;
        self.tasks[*task].rows.push(Row {
            values: values.clone(),
            stream: self.names.stream(*stream).map(|it| it.stream.clone()),
            time: Some(Duration::from_millis(step.time / 1000)).filter(|time| !time.is_zero()),
        });
    }
}

impl Observer for SpoutRows {
    fn wants(&self) -> EventKinds {
        EventKinds::EMITTED | EventKinds::MESSAGE_ENDED | EventKinds::OTHER
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        // A damaged header may name fewer tasks than its scenario has.
        let tasks = self.names.all_tasks();
        for event in events.iter().filter(|it| task_of(it).is_some_and(|it| tasks.contains(&it))) {
            match event {
                Event::Emitted(emission) => self.emitted(step, emission),
                Event::MessageEnded { task, id, outcome: Outcome::Acked, .. } => {
                    self.unacked.remove(&(*task, id.clone()));
                }
                Event::MessageEnded { task, id, .. } => {
                    self.tasks[*task].has_failed = true;
                    self.unacked.entry((*task, id.clone())).and_modify(|message| message.1 = true);
                }
                Event::TaskDied { task, .. } if self.tasks[*task].gives_ids => {
                    let own = self.unacked.iter_mut().filter(|((owner, _), _)| owner == task);
                    own.for_each(|(_, message)| message.1 = true);
                }
                _ => {}
            }
        }
    }

    fn wants_pause(&self) -> bool {
        self.is_overflowing
    }

    fn held_memory(&self) -> Option<Holder> {
        let values =
            value_bytes(self.tasks.iter().flat_map(|it| &it.rows).flat_map(|it| &it.values));
        let bytes = values + self.count() * size_of::<Row>() as u64;
        Some(Holder { bytes, name: "the spouts' rows".to_owned() })
    }
}
