//! What the last bolts of a topology received.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::tuple_counts::TupleCounts;
use crate::engine::{Event, EventKinds, Observer, Step};
use crate::memory::Holder;
use crate::plan::StreamIx;
use crate::topology::{CHECKPOINT_STREAM, Topology, Value};

/// Counts the tuples that some bolts execute.
pub(crate) struct Sinks {
    /// By bolt id.
    pub received: IndexMap<String, TupleCounts>,
    /// What an earlier run gave, if that is kept anyway; in the order of `received`.
    pub earlier: Vec<Arc<TupleCounts>>,
    /// Whether Java objects count by their fields, and not by their `toString` and `hashCode`.
    pub reads_fields: bool,
    /// Whether any did. Traces of version 1 hold no fields.
    pub has_read_fields: bool,
    /// By task, a position in `received`.
    by_task: Vec<Option<usize>>,
    /// Checkpoints are no results.
    checkpoint_streams: Vec<StreamIx>,
}

impl Sinks {
    /// `tasks` gives the component of each task of the run, and `streams` the name of each stream.
    pub fn new<'a>(
        bolts: impl Iterator<Item = &'a str>,
        tasks: impl Iterator<Item = Option<&'a str>>,
        streams: impl Iterator<Item = &'a str>,
    ) -> Self {
        let received: IndexMap<_, _> =
            bolts.map(|it| (it.into(), TupleCounts::default())).collect();
        Self {
            by_task: tasks.map(|bolt| received.get_index_of(bolt?)).collect(),
            checkpoint_streams: streams
                .positions(|it| it == CHECKPOINT_STREAM)
                .map(StreamIx::new)
                .collect(),
            received,
            earlier: Vec::new(),
            reads_fields: true,
            has_read_fields: false,
        }
    }
}

impl Observer for Sinks {
    fn wants(&self) -> EventKinds {
        EventKinds::EXECUTED
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            if let Event::Executed { task, tuple } = event
                && let Some(&Some(bolt)) = self.by_task.get(task.index())
                && !self.checkpoint_streams.contains(&tuple.stream)
            {
                let by_fields = (self.reads_fields && tuple.values.iter().any(Value::holds_object))
                    .then(|| Vec::from_iter(tuple.values.iter().map(Value::by_fields)));
                self.has_read_fields |= by_fields.is_some();
                let row = by_fields.as_deref().unwrap_or(&tuple.values);
                match self.earlier.get(bolt) {
                    Some(earlier) => self.received[bolt].add_sharing(row, earlier),
                    None => self.received[bolt].add(row),
                }
            }
        }
    }

    fn held_memory(&self) -> Option<Holder> {
        let (bytes, sink) = self.received.iter().map(|(sink, it)| (it.bytes(), sink)).max()?;
        Some(Holder { bytes, name: format!("the tuples kept to compare `{sink}`") })
    }
}

/// For each component, whether it is a bolt that nobody reads.
pub(crate) fn sink_flags(topology: &Topology) -> Vec<bool> {
    let inputs = topology.components.iter().flat_map(|bolt| &bolt.inputs);
    let read: rustc_hash::FxHashSet<&str> = inputs.map(|input| &*input.from).collect();
    topology.components.iter().map(|c| !c.is_spout() && !read.contains(&*c.id)).collect()
}
