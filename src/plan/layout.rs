//! What a runtime decides about a topology, before it is expanded into tasks or drawn.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::{Edge, IxRange, Policy, Refusal, Role, Runtime, SpoutThreads, StreamIx, Sweeps};
use crate::topology::{
    Component, Config, Stream, Subscription, TaskId, TaskTables, Topology, java_string_hash,
};

/// A topology with its names resolved to positions.
pub(super) struct Wiring<'t> {
    pub topology: &'t Topology,
    pub subscriptions: Vec<Subscription>,
    /// For each subscription. One to `__system` has no source.
    pub sources: Vec<Option<Source>>,
    /// For each component, the positions of its subscriptions.
    pub inputs: Vec<Range<usize>>,
    /// For each component, its part of [`Plan::streams`](super::Plan::streams).
    pub streams: Vec<IxRange<StreamIx>>,
}

/// The stream that a subscription reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub component: usize,
    pub stream: StreamIx,
}

impl<'t> Wiring<'t> {
    pub fn of(topology: &'t Topology) -> Self {
        let components = &topology.components;
        let inputs = consecutive(components.iter().map(|bolt| bolt.subscriptions().len()));
        let streams = consecutive(components.iter().map(|component| component.streams.len()));
        let streams = streams.into_iter().map(|it| IxRange::new(StreamIx::new(it.start), it.len()));
        let streams: Vec<_> = streams.collect();
        let (positions, subscriptions) = (topology.positions(), topology.subscriptions());
        let source = |subscription: &Subscription| {
            let component = *positions.get(&*subscription.from)?;
            let declared = &components[component].streams;
            let offset = declared.iter().position(|stream| stream.id == subscription.stream)?;
            Some(Source { component, stream: streams[component].start + offset })
        };
        let sources = subscriptions.iter().map(source).collect();
        Self { topology, subscriptions, sources, inputs, streams }
    }

    pub fn components(&self) -> &'t [Component] {
        &self.topology.components
    }

    pub fn stream(&self, source: Source) -> &'t Stream {
        let offset = source.stream - self.streams[source.component].start;
        &self.components()[source.component].streams[offset]
    }

    /// The positions of the spouts, and of the bolts, in declaration order.
    pub fn spouts_and_bolts(&self) -> (Vec<usize>, Vec<usize>) {
        (0..self.components().len()).partition(|&at| self.components()[at].is_spout())
    }

    /// Java's hash of a component's id.
    pub fn id_hash(&self, component: usize) -> i32 {
        java_string_hash(&self.components()[component].id)
    }

    /// A bolt's subscriptions that have a source, each with its position.
    pub fn routes_into(&self, bolt: usize) -> impl Iterator<Item = (usize, Source)> {
        self.inputs[bolt].clone().filter_map(|at| Some((at, self.sources[at]?)))
    }

    /// Where a subscription's key fields are in its stream, or the first that is not there.
    pub fn key(&self, subscription: usize, source: Source) -> Result<Vec<usize>, &str> {
        let fields = &self.stream(source).fields;
        let key = self.subscriptions[subscription].grouping.key_fields().iter();
        key.map(|name| fields.iter().position(|field| field == name).ok_or(&**name)).collect()
    }
}

/// Ranges of these lengths, end to end from 0.
pub(super) fn consecutive(lengths: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut end = 0;
    let next = |length| {
        end += length;
        end - length..end
    };
    lengths.into_iter().map(next).collect()
}

/// One runtime's nodes and edges, at the positions that they will have in the plan.
pub(super) struct Layout {
    pub runtime: Runtime,
    pub policy: Policy,
    pub nodes: Vec<NodeLayout>,
    pub edges: Vec<Edge>,
    /// Who takes task ids, in order from 1.
    pub id_blocks: Vec<IdBlock>,
    pub workers: usize,
    pub topology_id: Option<String>,
    /// In the order in which the runtime would come upon them.
    pub refusals: Vec<Refusal>,
    /// Only a translation has any.
    pub sweeps: Option<Sweeps>,
}

pub(super) struct NodeLayout {
    pub name: String,
    pub role: Role,
    /// Both are zero if the runtime never runs the node.
    pub executors: usize,
    pub tasks: usize,
    pub config: Config,
    pub max_pending: Option<usize>,
    pub tick_period: Option<Duration>,
    pub spout_threads: SpoutThreads,
    /// Its id in Flink's plan, if it is in one.
    pub flink_id: Option<usize>,
    pub relay: Option<Relay>,
}

/// Why a translation added a node.
#[derive(Clone, Copy, Debug)]
pub(super) enum Relay {
    /// Unwraps one stream of a component that has several.
    Map { source: Source },
    /// Joins one more input to those of a bolt.
    Merge { bolt: usize },
}

/// Consecutive task ids. Their holder may never run, as with JStorm's topology master.
pub(super) struct IdBlock {
    /// `None` leaves the ids unused.
    pub component: Option<String>,
    pub tasks: usize,
}

impl IdBlock {
    pub fn new(component: &str, tasks: usize) -> Self {
        Self { component: Some(component.to_owned()), tasks }
    }
}

impl NodeLayout {
    /// A node with one task per executor, and no limit or ticks.
    pub fn new(name: impl Into<String>, role: Role, tasks: usize) -> Self {
        Self {
            name: name.into(),
            role,
            executors: tasks,
            tasks,
            config: Config::new(),
            max_pending: None,
            tick_period: None,
            spout_threads: SpoutThreads::OneWithBacklog,
            flink_id: None,
            relay: None,
        }
    }

    pub fn of_component(component: &Component, tasks: usize, config: Config) -> Self {
        let role = if component.is_spout() { Role::Spout } else { Role::Bolt };
        Self { config, ..Self::new(&*component.id, role, tasks) }
    }
}

impl Layout {
    pub fn tables(&self, topology: &Topology) -> TaskTables {
        let holders =
            self.id_blocks.iter().flat_map(|it| std::iter::repeat_n(&it.component, it.tasks));
        let numbered = (1..).zip(holders).filter_map(|(id, holder)| Some((id, holder.clone()?)));
        task_tables(topology, numbered.collect())
    }
}

/// The three tables, given the first.
pub(crate) fn task_tables(
    topology: &Topology,
    task_to_component: BTreeMap<TaskId, String>,
) -> TaskTables {
    let mut tables = TaskTables { task_to_component, ..TaskTables::default() };
    for (&id, component) in &tables.task_to_component {
        tables.component_to_sorted_tasks.entry(component.clone()).or_default().push(id);
    }
    for component in &topology.components {
        let streams = component.streams.iter();
        let fields = streams.map(|stream| (stream.id.clone(), stream.fields.clone())).collect();
        tables.component_to_stream_to_fields.insert(component.id.clone(), fields);
    }
    tables
}

impl Relay {
    /// What Flink's plan calls it.
    pub fn operator_name(self) -> &'static str {
        match self {
            Self::Map { .. } => "Map",
            Self::Merge { .. } => "Co-Flat Map",
        }
    }
}
