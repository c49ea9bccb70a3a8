//! Where the keys of each fields grouping land, before and after a move.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

use crate::engine::{Event, EventKinds, Observer, Step};
use crate::memory::{Holder, value_bytes};
use crate::plan::{self, Diagram, KeyDestination, NodeIx, Plan, Runtime, StreamIx, TaskIx};
use crate::topology::{Grouping, TaskId, Topology, Value, Values};

/// How many different keys of one edge are followed, and how many of those are reported.
const FOLLOWED_KEYS: usize = 100_000;
const REPORTED_KEYS: usize = 1_000;

/// The keys of one fields grouping into a parallel bolt.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct KeyMoves {
    pub bolt: String,
    pub source: String,
    pub stream: String,
    pub fields: Vec<String>,
    pub distinct: usize,
    /// How many of the distinct keys have another task index, or none, after the move.
    pub moved: usize,
    /// The most frequent first.
    pub keys: Vec<KeyMove>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct KeyMove {
    pub key: Values,
    pub tuples: u64,
    /// `None` where the key does not decide the task.
    pub from: Option<Place>,
    pub to: Option<Place>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Place {
    /// Among the bolt's tasks; on Flink, the subtask.
    pub index: usize,
    pub task: TaskId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_group: Option<usize>,
}

/// Counts the keys that reach each bolt over a fields grouping.
#[derive(Default)]
pub(super) struct SeenKeys {
    edges: Vec<KeyedEdge>,
    by_arrival: FxHashMap<(TaskIx, StreamIx), usize>,
}

struct KeyedEdge {
    subscription: usize,
    positions: Vec<usize>,
    counts: IndexMap<Values, u64, FxBuildHasher>,
}

impl SeenKeys {
    pub fn new(plan: &Plan) -> Self {
        let (mut seen, nodes) = (Self::default(), plan.topology.positions());
        for (subscription, edge) in plan.topology.subscriptions().iter().enumerate() {
            let Grouping::Fields(key) = &edge.grouping else { continue };
            let from = nodes.get(&*edge.from).map(|&at| &plan.nodes[NodeIx::new(at)]);
            let mut streams = from.map(|node| node.streams.clone()).unwrap_or_default();
            let stream = streams.find(|&at| plan.streams[at].stream == edge.stream);
            let Some(stream) = stream else { continue };
            let position = |name| plan.streams[stream].fields.iter().position(|it| it == name);
            let positions: Option<Vec<_>> = key.iter().map(position).collect();
            let Some(positions) = positions.filter(|it| !it.is_empty()) else { continue };
            for task in plan.nodes[NodeIx::new(nodes[&*edge.to])].tasks.clone() {
                seen.by_arrival.insert((task, stream), seen.edges.len());
            }
            seen.edges.push(KeyedEdge { subscription, positions, counts: IndexMap::default() });
        }
        seen
    }
}

impl Observer for SeenKeys {
    fn wants(&self) -> EventKinds {
        EventKinds::EXECUTED
    }

    fn held_memory(&self) -> Option<Holder> {
        let bytes = value_bytes(self.edges.iter().flat_map(|edge| edge.counts.keys().flatten()));
        Some(Holder { bytes, name: "the keys kept to see which move".to_owned() })
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            let Event::Executed { task, tuple } = event else { continue };
            let Some(&edge) = self.by_arrival.get(&(*task, tuple.stream)) else { continue };
            let KeyedEdge { positions, counts, .. } = &mut self.edges[edge];
            let key: Values =
                positions.iter().filter_map(|&at| tuple.values.get(at).cloned()).collect();
            if counts.len() < FOLLOWED_KEYS || counts.contains_key(&key) {
                *counts.entry(key).or_default() += 1;
            }
        }
    }
}

pub(super) fn moves(topology: &Topology, runtimes: [Runtime; 2], seen: &SeenKeys) -> Vec<KeyMoves> {
    let [from, to] = runtimes.map(|runtime| plan::diagram(topology, runtime));
    let describe = |edge: &KeyedEdge| {
        let subscription = &from.subscriptions[edge.subscription];
        let tasks = |side: &Diagram| {
            side.tables.component_to_sorted_tasks.get(&subscription.to).map_or(0, Vec::len)
        };
        if tasks(&from).max(tasks(&to)) < 2 || edge.counts.is_empty() {
            return None;
        }
        let key_move = |(key, &tuples): (&Values, _)| {
            let [from, to] = [&from, &to].map(|side| edge.place(side, key));
            KeyMove { key: key.clone(), tuples, from, to }
        };
        let mut keys: Vec<KeyMove> = edge.counts.iter().map(key_move).collect();
        let index = |place: Option<Place>| place.map(|it| it.index);
        let moved = keys.iter().filter(|it| index(it.from) != index(it.to)).count();
        keys.sort_by(|left, right| right.tuples.cmp(&left.tuples).then(left.key.cmp(&right.key)));
        keys.truncate(REPORTED_KEYS);
        Some(KeyMoves {
            bolt: subscription.to.clone(),
            source: subscription.from.clone(),
            stream: subscription.stream.clone(),
            fields: subscription.grouping.key_fields().to_vec(),
            distinct: edge.counts.len(),
            moved,
            keys,
        })
    };
    seen.edges.iter().filter_map(describe).collect()
}

impl KeyedEdge {
    fn place(&self, diagram: &Diagram, key: &[Value]) -> Option<Place> {
        let mut values = vec![Value::Null; self.positions.iter().max()? + 1];
        for (&at, value) in self.positions.iter().zip(key) {
            values[at] = value.clone();
        }
        let destination = diagram.key_destination(self.subscription, &values)?;
        let KeyDestination::Keyed { working, task } = destination else { return None };
        let key_group = working.key_group.map(|it| it.group);
        Some(Place { index: working.index?, task: task?, key_group })
    }
}
