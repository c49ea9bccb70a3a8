//! Storm 2.8: its task ids, groupings and rules. JStorm and the Flink 2 translation share parts.

use std::time::Duration;

use itertools::Itertools;

use crate::plan::layout::{Layout, NodeLayout, Wiring, number_tasks};
use crate::plan::{
    Acking, Arity, BatchBy, Batching, Cause, Edge, KeyHash, OnError, Partitioner, Policy, Refusal,
    ReportedError, Role, Rotation, Runtime, Switches, Ticks, component_config,
};
use crate::topology::{Component, Config, MAX_TASKS, Topology, keys};

pub(super) const ACKER: &str = "__acker";
pub(super) const DEFAULT_TIMEOUT_SECS: i32 = 30;
const DEFAULT_RECEIVE_BUFFER: usize = 32_768;
const TASKS: &str = "topology.tasks";
const BATCH_SIZE: &str = "topology.producer.batch.size";
const FLUSH_INTERVAL_MS: &str = "topology.batch.flush.interval.millis";
/// Storm and JStorm schedule their timers in milliseconds.
const SHORTEST_PERIOD: Duration = Duration::from_millis(1);

pub(super) fn lay_out(wiring: &Wiring) -> Layout {
    let (config, switches) = (with_defaults(wiring.topology), wiring.switches);
    let workers = workers(&config);
    let mut nodes = wiring.components().iter().map(|it| node(it, &config, switches)).collect();
    let ackers = add_ackers(&mut nodes, config.count(keys::ACKER_EXECUTORS).unwrap_or(workers));
    let refusals = check_limits(&mut nodes, &config);
    let load_aware = config.flag(keys::DISABLE_LOAD_AWARE) != Some(true);
    let shuffle = |prefer_local: bool| {
        let heeds_load = !prefer_local || workers == 1 || switches.load_aware_local_shuffle;
        match load_aware && heeds_load {
            true => Partitioner::LoadAware { stays_local: prefer_local },
            false => Partitioner::Shuffle { prefer_local },
        }
    };
    // The order of Java's `String.compareTo`, with the ackers among the components.
    let by_id = nodes.iter().sorted_by(|a, b| a.name.encode_utf16().cmp(b.name.encode_utf16()));
    Layout {
        runtime: Runtime::Storm,
        policy: policy(&config, ackers),
        edges: edges(wiring, KeyHash::Storm, shuffle),
        task_to_component: number_tasks(by_id.map(|it| (&*it.name, it.tasks))),
        nodes,
        workers,
        topology_id: Some(wiring.topology.name.clone()),
        refusals,
        sweeps: None,
    }
}

/// Adds the batches between executors, which a translation does not inherit.
pub(super) fn with_batching(mut layout: Layout, wiring: &Wiring) -> Layout {
    let (config, capacity) = (&wiring.topology.config, layout.policy.queue_capacity);
    let size = config.count(BATCH_SIZE).filter(|&size| size > 1 && wiring.switches.batches_emits);
    let Some(size) = size else { return layout };
    if size > capacity / 2 {
        let message = format!(
            "{BATCH_SIZE} is {size}, more than half of {} ({capacity}), so no worker starts",
            keys::RECEIVE_BUFFER_SIZE
        );
        let remedy = "lower the first, or raise the second";
        layout.refusals.push(Refusal::new(Cause::BatchTooLarge, "", message, remedy));
    }
    let interval = period(millis(config, FLUSH_INTERVAL_MS).or(Some(Duration::from_millis(1))));
    let batching = Some(Batching { by: BatchBy::Receiver, size, interval });
    layout.nodes.iter_mut().for_each(|node| node.batching = batching);
    layout
}

/// The topology's configuration over those of Storm's defaults that a simulation acts on.
pub(super) fn with_defaults(topology: &Topology) -> Config {
    let mut config = Config::new();
    config
        .set(keys::MESSAGE_TIMEOUT_SECS, DEFAULT_TIMEOUT_SECS)
        .set(keys::ENABLE_MESSAGE_TIMEOUTS, true)
        .set(keys::WORKERS, 1)
        .set("topology.name", &*topology.name);
    config.merged(&topology.config)
}

pub(super) fn workers(config: &Config) -> usize {
    config.count(keys::WORKERS).unwrap_or(1).max(1)
}

fn node(component: &Component, topology_config: &Config, switches: Switches) -> NodeLayout {
    let config = component_config(component, topology_config, switches);
    // Nimbus reads this key of a component, although no executor does.
    let configured_tasks = positive(&topology_config.merged(&component.config), TASKS);
    let tasks =
        capped(component.tasks.or(configured_tasks).unwrap_or(component.parallelism), &config);
    let is_spout = component.is_spout();
    let ticks = config.seconds(keys::TICK_TUPLE_FREQ_SECS).filter(|_| !is_spout);
    NodeLayout {
        executors: component.parallelism.min(tasks),
        max_pending: positive(&config, keys::MAX_SPOUT_PENDING).filter(|_| is_spout),
        tick_period: tick_period(ticks, SHORTEST_PERIOD, switches),
        ..NodeLayout::of_component(component, tasks, config)
    }
}

pub(super) fn capped(tasks: usize, config: &Config) -> usize {
    tasks.min(positive(config, keys::MAX_TASK_PARALLELISM).unwrap_or(usize::MAX))
}

pub(super) fn positive(config: &Config, key: &str) -> Option<usize> {
    config.count(key).filter(|&count| count > 0)
}

pub(super) fn millis(config: &Config, key: &str) -> Option<Duration> {
    config.count(key).map(|millis| Duration::from_millis(millis as u64))
}

/// `for_zero` is what the runtime makes of a period of 0.
pub(super) fn tick_period(
    configured: Option<Duration>,
    for_zero: Duration,
    switches: Switches,
) -> Option<Duration> {
    period(configured).or(configured.and(switches.ticks_at_period_zero.then_some(for_zero)))
}

/// A timer's period, unless it is zero.
fn period(configured: Option<Duration>) -> Option<Duration> {
    configured.filter(|period| !period.is_zero()).map(|period| period.max(SHORTEST_PERIOD))
}

pub(super) fn message_timeout(config: &Config) -> Duration {
    let default = Duration::from_secs(DEFAULT_TIMEOUT_SECS.unsigned_abs().into());
    period(config.seconds(keys::MESSAGE_TIMEOUT_SECS)).unwrap_or(default)
}

pub(super) fn add_ackers(nodes: &mut Vec<NodeLayout>, ackers: usize) -> Acking {
    if ackers == 0 {
        return Acking::Immediate;
    }
    nodes.push(NodeLayout::new(ACKER, Role::Acker, ackers));
    Acking::Tracked
}

/// Finds the settings that cannot work. Nodes that are too large to number are cut down to one
/// task, so that the refused layout can still be drawn.
pub(super) fn check_limits(nodes: &mut [NodeLayout], config: &Config) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    if config.seconds(keys::MESSAGE_TIMEOUT_SECS).is_some_and(|timeout| timeout.is_zero()) {
        let message = format!("{} is 0", keys::MESSAGE_TIMEOUT_SECS);
        let remedy = "give it a positive value, or set topology.enable.message.timeouts to false";
        refusals.push(Refusal::new(Cause::ZeroTimeout, "", message, remedy));
    }
    let mut total = 0_usize;
    for node in nodes {
        if total.saturating_add(node.tasks) > MAX_TASKS && node.tasks > 1 {
            refusals.push(Refusal::too_many_tasks(&node.name, node.tasks, MAX_TASKS));
            (node.tasks, node.executors) = (1, 1);
        }
        total += node.tasks;
    }
    refusals
}

/// One edge for each subscription. `shuffle` is told whether the grouping prefers local tasks.
pub(super) fn edges(
    wiring: &Wiring,
    hash: KeyHash,
    shuffle: impl Fn(bool) -> Partitioner,
) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(wiring.subscriptions.len());
    for to in wiring.inputs.ixs() {
        for (at, source) in wiring.routes_into(to) {
            edges.push(source.edge(at, to, Partitioner::of(wiring, at, hash, &shuffle)));
        }
    }
    edges
}

pub(super) fn policy(config: &Config, acking: Acking) -> Policy {
    let timeout = message_timeout(config);
    let rotation = Rotation {
        nominal: timeout,
        period: timeout,
        first_after: timeout,
        spout_buckets: 2,
        acker_buckets: 3,
        resettable: true,
    };
    let capacity = positive(config, keys::RECEIVE_BUFFER_SIZE).unwrap_or(DEFAULT_RECEIVE_BUFFER);
    Policy {
        switches: Switches::CURRENT,
        acking,
        timeout: (config.flag(keys::ENABLE_MESSAGE_TIMEOUTS) != Some(false)).then_some(rotation),
        loses_early_fails: false,
        gate_sleep: Duration::from_millis(1),
        start_wait: None,
        queue_capacity: capacity,
        queue_resume: capacity,
        ticks: Ticks::Queued,
        on_error: OnError::RestartWorker,
        reported_error: ReportedError::Recorded,
        arity: Arity::Exact,
        lenient_emits: false,
        direct_emits: true,
        emit_returns_tasks: true,
        finite_spouts: false,
        checkpoints: None,
    }
}
