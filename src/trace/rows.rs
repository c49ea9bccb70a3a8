//! The rows that spouts emitted, each once however often it was sent again.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::manifest::{Names, Part};
use crate::components::{Data, Row, RowSource, Times};
use crate::engine::{Emission, Event, EventKinds, Observer, Outcome, Step};
use crate::memory::{Holder, value_bytes};
use crate::plan::{Plan, TaskIx};
use crate::topology::{Value, Values};

/// Collects rows until there are too many, and then wants a pause.
pub(crate) struct SpoutRows {
    names: Names,
    /// By task.
    rows: Vec<Vec<Row>>,
    room: usize,
    is_overflowing: bool,
    /// By task and message id: the values, and whether the spout has a reason to send them again.
    unacked: FxHashMap<(TaskIx, Value), (Values, bool)>,
    /// By task.
    gives_ids: Vec<bool>,
    has_failed: Vec<bool>,
    has_retried: Vec<bool>,
}

impl SpoutRows {
    pub fn new(plan: &Plan, most: usize) -> Self {
        Self::with_names(Names::of(plan), most)
    }

    pub(super) fn with_names(names: Names, most: usize) -> Self {
        let tasks = names.tasks.len();
        Self {
            names,
            rows: vec![Vec::new(); tasks],
            room: most,
            is_overflowing: false,
            unacked: FxHashMap::default(),
            gives_ids: vec![false; tasks],
            has_failed: vec![false; tasks],
            has_retried: vec![false; tasks],
        }
    }

    fn tasks_of(&self, spout: &str) -> impl Iterator<Item = TaskIx> {
        let is_own =
            move |task: &TaskIx| self.names.node_of(*task).is_some_and(|it| it.name == spout);
        (0..self.rows.len()).map(TaskIx::new).filter(is_own)
    }

    /// In such an order that dealing them round robin gives each task its own again. Each has the
    /// millisecond in which it was emitted.
    pub fn of(&self, spout: &str) -> Vec<Row> {
        let tasks = self.tasks_of(spout).map(|task| self.rows[task].iter().enumerate());
        let mut rows: Vec<_> = tasks.flatten().collect();
        rows.sort_by_key(|(round, _)| *round);
        rows.into_iter().map(|(_, row)| row.clone()).collect()
    }

    pub(super) fn count(&self) -> u64 {
        self.rows.iter().map(|rows| rows.len() as u64).sum()
    }

    pub(super) fn is_reliable(&self, spout: &str) -> bool {
        self.tasks_of(spout).any(|task| self.gives_ids[task])
    }

    /// None for a spout that was seen to let failed messages go, and otherwise the usual number.
    pub(super) fn retries(&self, spout: &str) -> Times {
        let any = |flags: &[bool]| self.tasks_of(spout).any(|task| flags[task]);
        let usual = Data::new(RowSource::Values(Default::default())).retries;
        if any(&self.has_failed) && !any(&self.has_retried) { Times::Exactly(0) } else { usual }
    }

    fn emitted(&mut self, step: &Step, emission: &Emission) {
        let Emission { task, stream, values, message_id, .. } = emission;
        if self.is_overflowing || self.names.node_of(*task).is_none_or(|it| it.part != Part::Spout)
        {
            return;
        }
        if let Some(id) = message_id {
            self.gives_ids[*task] = true;
            let earlier = self.unacked.insert((*task, id.clone()), (values.clone(), false));
            if earlier.is_some_and(|(earlier, is_due)| is_due && earlier == *values) {
                self.has_retried[*task] = true;
                return;
            }
        }
        let Some(room) = self.room.checked_sub(1) else { return self.is_overflowing = true };
        self.room = room;
        self.rows[*task].push(Row {
            values: values.clone(),
            stream: self.names.streams.get(stream.index()).map(|it| it.stream.clone()),
            time: Some(Duration::from_millis(step.time / 1000)).filter(|time| !time.is_zero()),
        });
    }
}

impl Observer for SpoutRows {
    fn wants(&self) -> EventKinds {
        EventKinds::EMITTED | EventKinds::MESSAGE_ENDED | EventKinds::OTHER
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        for event in events {
            match event {
                Event::Emitted(emission) => self.emitted(step, emission),
                Event::MessageEnded { task, id, outcome: Outcome::Acked, .. } => {
                    self.unacked.remove(&(*task, id.clone()));
                }
                Event::MessageEnded { task, id, .. } => {
                    self.has_failed[*task] = true;
                    self.unacked.entry((*task, id.clone())).and_modify(|message| message.1 = true);
                }
                Event::TaskDied { task, .. } if self.gives_ids.get(task.index()) == Some(&true) => {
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
        let values = value_bytes(self.rows.iter().flatten().flat_map(|row| &row.values));
        let bytes = values + self.count() * size_of::<Row>() as u64;
        Some(Holder { bytes, name: "the spouts' rows".to_owned() })
    }
}
