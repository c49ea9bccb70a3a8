//! What a runtime decides about a topology, before it is expanded into tasks or drawn.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::{
    Batching, Edge, IxRange, IxVec, NodeIx, Partitioner, Policy, Refusal, Role, Runtime, Shape,
    SpoutThreads, StreamIx, Sweeps, Switches,
};
use crate::topology::{Component, Config, Stream, Subscription, TaskId, TaskTables, Topology};

/// A topology with its names resolved to positions.
pub(super) struct Wiring<'t> {
    pub topology: &'t Topology,
    pub switches: Switches,
    pub subscriptions: Vec<Subscription>,
    /// For each subscription. One to `__system` has no source.
    pub sources: Vec<Option<Source>>,
    /// For each component, the positions of its subscriptions.
    pub inputs: IxVec<NodeIx, Range<usize>>,
    /// For each component, its part of [`Plan::streams`](super::Plan::streams).
    pub streams: Vec<IxRange<StreamIx>>,
}

/// The stream that a subscription reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub component: NodeIx,
    pub stream: StreamIx,
}

impl<'t> Wiring<'t> {
    pub fn of(topology: &'t Topology, switches: Switches) -> Self {
        let components = &topology.components;
        let (mut inputs, mut streams) = (Vec::new(), Vec::new());
        let (mut input, mut stream) = (0, StreamIx::new(0));
        for component in components {
            input = inputs.push_mut(input..input + component.subscriptions().len()).end;
            stream = streams.push_mut(IxRange::new(stream, component.streams.len())).end;
        }
        let (positions, subscriptions) = (topology.positions(), topology.subscriptions());
        let source = |subscription: &Subscription| {
            let component = NodeIx::new(*positions.get(&*subscription.from)?);
            let declared = &components[component].streams;
            let offset = declared.iter().position(|stream| stream.id == subscription.stream)?;
            Some(Source { component, stream: streams[component].start + offset })
        };
        let sources = subscriptions.iter().map(source).collect();
        Self { topology, switches, subscriptions, sources, inputs: inputs.into(), streams }
    }

    pub fn components(&self) -> &'t [Component] {
        &self.topology.components
    }

    pub fn stream(&self, source: Source) -> &'t Stream {
        let offset = source.stream - self.streams[source.component].start;
        &self.components()[source.component].streams[offset]
    }

    /// Each in declaration order.
    pub fn spouts_and_bolts(&self) -> (Vec<NodeIx>, Vec<NodeIx>) {
        self.inputs.ixs().partition(|&at| self.components()[at].is_spout())
    }

    /// A bolt's subscriptions that have a source, each with its position.
    pub fn routes_into(&self, bolt: NodeIx) -> impl Iterator<Item = (usize, Source)> {
        self.inputs[bolt].clone().filter_map(|at| Some((at, self.sources[at]?)))
    }

    /// Where a subscription's key fields are in its stream, or the first that is not there.
    pub fn key(&self, subscription: usize) -> Result<Vec<usize>, &str> {
        let fields = self.sources[subscription].map_or(&[][..], |from| &self.stream(from).fields);
        let key = self.subscriptions[subscription].grouping.key_fields().iter();
        key.map(|name| fields.iter().position(|field| field == name).ok_or(&**name)).collect()
    }
}

/// One runtime's nodes and edges, at the positions that they will have in the plan.
pub(super) struct Layout {
    pub runtime: Runtime,
    pub policy: Policy,
    pub nodes: Vec<NodeLayout>,
    pub edges: Vec<Edge>,
    /// Some of these tasks may never run, as with JStorm's topology master.
    pub task_to_component: BTreeMap<TaskId, String>,
    pub workers: usize,
    pub topology_id: Option<String>,
    /// In the order in which the runtime would come upon them.
    pub refusals: Vec<Refusal>,
    /// Only a translation has any.
    pub sweeps: Option<Sweeps>,
}

#[derive(Default)]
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
    pub batching: Option<Batching>,
    pub routes_late: bool,
    /// Its id in Flink's plan, if it is in one.
    pub flink_id: Option<usize>,
    /// A map or a merge, with the component for whose outputs or inputs it was added.
    pub relay: Option<(Shape, NodeIx)>,
}

impl NodeLayout {
    /// A node with one task per executor, and no limit or ticks.
    pub fn new(name: impl Into<String>, role: Role, tasks: usize) -> Self {
        Self { name: name.into(), role, executors: tasks, tasks, ..Self::default() }
    }

    pub fn of_component(component: &Component, tasks: usize, config: Config) -> Self {
        let role = if component.is_spout() { Role::Spout } else { Role::Bolt };
        Self { config, ..Self::new(&*component.id, role, tasks) }
    }
}

impl Source {
    /// The edge for the subscription `at`, straight from the component.
    pub fn edge(self, at: usize, to: NodeIx, partitioner: Partitioner) -> Edge {
        Edge { from: self.component, to, stream: Some(self.stream), partitioner, origins: vec![at] }
    }
}

/// Gives each component, in turn, so many consecutive task ids, from 1.
pub(super) fn number_tasks<'a>(
    components: impl IntoIterator<Item = (&'a str, usize)>,
) -> BTreeMap<TaskId, String> {
    let names = components.into_iter().flat_map(|(id, tasks)| std::iter::repeat_n(id, tasks));
    (1..).zip(names.map(str::to_owned)).collect()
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
