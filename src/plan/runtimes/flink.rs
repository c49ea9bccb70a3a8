//! The translation of Flink 1.7's Storm layer, bugs included.

use super::java_order::{self, DEFAULT_CAPACITY, through_maps};
use super::{flink_checks, storm};
use crate::plan::layout::{Layout, NodeLayout, Wiring, number_tasks};
use crate::plan::{
    Acking, Arity, Edge, KeyHash, NodeIx, OnError, Partitioner, Policy, ReportedError, Role,
    Runtime, Shape, StreamIx, Sweeps, Ticks,
};
use crate::topology::{Component, Config, Grouping, Value, java_string_hash, keys};

/// Flink bounds its buffers in bytes; the default ones hold about this many small records.
const QUEUE_CAPACITY: usize = 2048;
const TOPOLOGY_NAME: &str = "storm.topology.name";

pub(super) fn lay_out(wiring: &Wiring) -> Layout {
    // Neither Storm's defaults nor a component's own settings reach it.
    let mut config = wiring.topology.config.clone();
    if config.get(keys::MESSAGE_TIMEOUT_SECS).is_none() {
        config.set(keys::MESSAGE_TIMEOUT_SECS, storm::DEFAULT_TIMEOUT_SECS);
    }
    let sweeps = Sweeps::new(wiring, java_order::by_visit(wiring), |_| true);
    let mut job = Job::new(wiring, &config);
    let (reached, stuck) = sweeps.reached_and_stuck();
    reached.iter().for_each(|&component| job.translate(component));
    // A bolt that is never translated is joined straight to its inputs, so that it can be drawn.
    for &bolt in &stuck {
        wiring.inputs[bolt].clone().for_each(|at| job.subscribe(at, bolt));
    }
    let by_id = java_order::by_task_id(wiring).into_iter().map(|at| &wiring.components()[at]);
    Layout {
        runtime: Runtime::Flink,
        policy: policy(),
        nodes: job.nodes,
        edges: job.edges,
        task_to_component: number_tasks(by_id.map(|it| (&*it.id, it.parallelism))),
        workers: 1,
        topology_id: config.get(TOPOLOGY_NAME).and_then(Value::as_str).map(str::to_owned),
        refusals: flink_checks::of_storm_layer(wiring, &reached, &stuck),
        sweeps: Some(sweeps),
    }
}

pub(super) fn policy() -> Policy {
    Policy {
        timeout: None,
        queue_capacity: QUEUE_CAPACITY,
        queue_resume: QUEUE_CAPACITY,
        ticks: Ticks::Timer,
        on_error: OnError::FailJob,
        reported_error: ReportedError::Ignored,
        arity: Arity::DropSurplus,
        direct_emits: false,
        emit_returns_tasks: false,
        finite_spouts: true,
        ..storm::policy(&Config::new(), Acking::Ignored)
    }
}

const REBALANCE: Partitioner = Partitioner::RoundRobin { prefer_local: false };

/// The subscription `at` on Flink, between operators with these numbers of subtasks.
pub(super) fn partitioner(wiring: &Wiring, at: usize, subtasks: [usize; 2]) -> Partitioner {
    let shuffle = |local| if local { unpartitioned(subtasks) } else { REBALANCE };
    Partitioner::of(wiring, at, KeyHash::Flink, shuffle)
}

/// What Flink picks when a stream names no partitioner.
fn unpartitioned([from, to]: [usize; 2]) -> Partitioner {
    if from == to { Partitioner::Forward } else { REBALANCE }
}

/// The Flink job that the translation is building.
struct Job<'w> {
    wiring: &'w Wiring<'w>,
    nodes: Vec<NodeLayout>,
    edges: Vec<Edge>,
    /// For each stream, its subscriptions.
    readers: Vec<Vec<usize>>,
    /// For each stream, the map that its subscribers read, if it has one.
    maps: Vec<Option<NodeIx>>,
    /// Flink numbers every transformation, also those that end up as properties of an edge.
    last_id: usize,
}

impl<'w> Job<'w> {
    fn new(wiring: &'w Wiring<'w>, config: &Config) -> Self {
        let node = |it: &Component| NodeLayout::of_component(it, it.parallelism, config.clone());
        let streams = wiring.streams.last().map_or(0, |last| last.end.index());
        let mut readers = vec![Vec::new(); streams];
        for (at, source) in wiring.inputs.ixs().flat_map(|bolt| wiring.routes_into(bolt)) {
            readers[source.stream].push(at);
        }
        let nodes = wiring.components().iter().map(node).collect();
        Self { wiring, nodes, edges: Vec::new(), readers, maps: vec![None; streams], last_id: 0 }
    }

    fn next_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    fn translate(&mut self, at: NodeIx) {
        let component = &self.wiring.components()[at];
        self.add_inputs(at);
        self.nodes[at].flink_id = Some(self.next_id());
        let streams = self.wiring.streams[at].clone();
        if streams.len() > 1 || (streams.is_empty() && component.is_spout()) {
            self.split(at);
        }
        // Flink builds a job backwards from its operators, so it never finds an unread source.
        let is_read =
            streams.len() > 1 || streams.into_iter().any(|it| !self.readers[it].is_empty());
        if component.is_spout() && !is_read {
            let node = &mut self.nodes[at];
            (node.flink_id, node.executors, node.tasks) = (None, 0, 0);
        }
    }

    /// Partitions every input, and merges them two at a time. The groupings thereby end at the
    /// merges, which have one subtask, and the bolt gets whatever comes out in turn.
    fn add_inputs(&mut self, bolt: NodeIx) {
        let wiring = self.wiring;
        let (_, inputs) = java_order::inputs(wiring, bolt);
        let is_partitioned =
            |at: &&usize| !matches!(wiring.subscriptions[**at].grouping, Grouping::LocalOrShuffle);
        self.last_id += inputs.iter().filter(is_partitioned).count();
        if let [only] = inputs[..] {
            return self.subscribe(only, bolt);
        }
        let mut previous = None;
        for nth in 1..inputs.len() {
            let merge = self.add_relay(Shape::Merge, bolt);
            match previous.replace(merge) {
                None => self.subscribe(inputs[0], merge),
                Some(previous) => self.pass_on(previous, merge, None, inputs[..nth].to_vec()),
            }
            self.subscribe(inputs[nth], merge);
        }
        if let Some(last) = previous {
            self.pass_on(last, bolt, None, inputs);
        }
    }

    /// Adds a split, and a select and a map for each stream. For a bolt the layer does the latter
    /// twice, and uses only the second map.
    fn split(&mut self, at: NodeIx) {
        let component = &self.wiring.components()[at];
        let first = self.wiring.streams[at].start;
        let hash = |&stream: &StreamIx| java_string_hash(&component.streams[stream - first].id);
        self.last_id += 1;
        for stream in through_maps(self.wiring.streams[at].clone(), &[DEFAULT_CAPACITY], hash) {
            let dead_end = (!component.is_spout()).then(Vec::new);
            for readers in dead_end.into_iter().chain([self.readers[stream].clone()]) {
                self.last_id += 1;
                let map = self.add_relay(Shape::Map, at);
                self.pass_on(at, map, Some(stream), readers);
                self.maps[stream] = Some(map);
            }
        }
    }

    fn add_relay(&mut self, shape: Shape, component: NodeIx) -> NodeIx {
        let (id, role) = (self.next_id(), Role::Relay { erases_sender: shape == Shape::Merge });
        let node = NodeLayout::new(format!("{shape} {id}"), role, 1);
        self.nodes.push(NodeLayout { flink_id: Some(id), relay: Some((shape, component)), ..node });
        NodeIx::new(self.nodes.len() - 1)
    }

    fn subscribe(&mut self, at: usize, to: NodeIx) {
        let Some(source) = self.wiring.sources[at] else { return };
        let map = self.maps[source.stream];
        let (from, stream) = map.map_or((source.component, Some(source.stream)), |map| (map, None));
        let subtasks = [from, to].map(|node| self.nodes[node].tasks);
        let partitioner = partitioner(self.wiring, at, subtasks);
        self.edges.push(Edge { from, to, stream, partitioner, origins: vec![at] });
    }

    fn pass_on(&mut self, from: NodeIx, to: NodeIx, stream: Option<StreamIx>, origins: Vec<usize>) {
        let partitioner = unpartitioned([from, to].map(|node| self.nodes[node].tasks));
        self.edges.push(Edge { from, to, stream, partitioner, origins });
    }
}
