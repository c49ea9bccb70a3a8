//! JStorm 2.4: where it departs from Storm.

use std::time::Duration;

use super::java_order::{DEFAULT_CAPACITY, through_maps};
use super::storm;
use crate::plan::layout::{Layout, NodeLayout, Wiring, number_tasks};
use crate::plan::refusal::quoted;
use crate::plan::{
    Acking, BatchBy, Batching, Cause, KeyHash, Partitioner, Policy, Refusal, ReportedError, Role,
    Rotation, Runtime, SpoutThreads, Switches, Ticks, component_config,
};
use crate::topology::{Component, Config, SYSTEM_COMPONENT, java_string_hash, keys};

const TOPOLOGY_MASTER: &str = "__topology_master";
const TICK_TUPLE_FREQ_MS: &str = "topology.tick.tuple.freq.ms";
const SINGLE_THREAD: &str = "spout.single.thread";
const PENDING_FULL_SLEEP: &str = "spout.pending.full.sleep";
const DELAY_RUN_SECS: &str = "spout.delay.run";
const BATCH_TUPLE: &str = "task.batch.tuple";
const BATCH_SIZE: &str = "task.msg.batch.size";
const FLUSH_INTERVAL_MS: &str = "task.msg.batch.flush.interval.millis";

const DEFAULT_DELAY_RUN: Duration = Duration::from_secs(30);
const DEFAULT_RECEIVE_BUFFER: usize = 256;
const DEFAULT_BATCH_SIZE: usize = 20;
const DEFAULT_FLUSH_INTERVAL: Duration = Duration::from_millis(2);
/// Added to the first rotation, so that a slow start does not time messages out.
const LAUNCH_ALLOWANCE: Duration = Duration::from_secs(120);

pub(super) fn lay_out(wiring: &Wiring) -> Layout {
    let config = storm::with_defaults(wiring.topology);
    let mut nodes =
        wiring.components().iter().map(|it| node(it, &config, wiring.switches)).collect();
    let acking = storm::add_ackers(&mut nodes, config.count(keys::ACKER_EXECUTORS).unwrap_or(1));
    nodes.iter_mut().for_each(|node| add_batching(node, &config, wiring.switches));
    let mut refusals = storm::check_limits(&mut nodes, &config);
    refusals.extend(wiring.components().iter().flat_map(bad_ids));
    let shuffle = |_| Partitioner::RoundRobin { prefer_local: true };
    Layout {
        runtime: Runtime::JStorm,
        policy: policy(&config, acking),
        edges: storm::edges(wiring, KeyHash::JStorm, shuffle),
        task_to_component: number_tasks(by_task_id(&nodes)),
        nodes,
        workers: storm::workers(&config),
        topology_id: Some(wiring.topology.name.clone()),
        refusals,
        sweeps: None,
    }
}

fn bad_ids(component: &Component) -> impl Iterator<Item = Refusal> {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-_/.$<>()#:".contains(it);
    let ids = [&component.id].into_iter().chain(component.streams.iter().map(|stream| &stream.id));
    ids.filter(move |id| !id.chars().all(is_allowed)).map(|id| {
        let message = match quoted(&component.id) {
            at if *id == component.id => format!("JStorm forbids the id {at}"),
            at => format!("JStorm forbids the stream id {} of {at}", quoted(id)),
        };
        let remedy = "use only ASCII letters, digits and - _ / . $ < > ( ) # :";
        Refusal::new(Cause::BadId, &component.id, message, remedy)
    })
}

fn node(component: &Component, topology_config: &Config, switches: Switches) -> NodeLayout {
    let config = match switches.exact_component_settings {
        true => topology_config.merged(&component.config),
        false => component_config(component, topology_config, switches),
    };
    let tasks = storm::capped(component.parallelism, &config);
    if !component.is_spout() {
        let millis = storm::millis(&config, TICK_TUPLE_FREQ_MS);
        let ticks = millis.or(config.seconds(keys::TICK_TUPLE_FREQ_SECS));
        let tick_period = storm::tick_period(ticks, Duration::from_secs(1), switches);
        return NodeLayout { tick_period, ..NodeLayout::of_component(component, tasks, config) };
    }
    // Unlike Storm, JStorm takes a limit of zero at its word, and never polls.
    let max_pending = config.count(keys::MAX_SPOUT_PENDING);
    let single = config.flag(SINGLE_THREAD) == Some(true) || max_pending == Some(1);
    let spout_threads = if single { SpoutThreads::OneBlocking } else { SpoutThreads::Two };
    NodeLayout { max_pending, spout_threads, ..NodeLayout::of_component(component, tasks, config) }
}

fn add_batching(node: &mut NodeLayout, topology_config: &Config, switches: Switches) {
    let has_own_settings = switches.batches_emits && node.role != Role::Acker;
    let config = if has_own_settings { &node.config } else { topology_config };
    let size = config.count(BATCH_SIZE).unwrap_or(DEFAULT_BATCH_SIZE);
    let interval = storm::millis(config, FLUSH_INTERVAL_MS).unwrap_or(DEFAULT_FLUSH_INTERVAL);
    node.routes_late = config.flag(BATCH_TUPLE) != Some(false);
    node.batching = (node.routes_late && switches.batches_emits).then_some(Batching {
        by: BatchBy::Stream,
        // A bolt sends its batch only once that exceeds the size.
        size: size.saturating_add(usize::from(node.role != Role::Spout)).max(1),
        interval: Some(interval.max(Duration::from_millis(1))),
    });
}

/// Bolts, system ones included, then spouts, each as Nimbus's copy of the topology lists them.
fn by_task_id(nodes: &[NodeLayout]) -> Vec<(&str, usize)> {
    let with_role = |role| {
        let nodes = nodes.iter().filter(move |node| node.role == role);
        nodes.map(|node| (&*node.name, node.tasks))
    };
    let hash = |(name, _): &(&str, usize)| java_string_hash(name);
    // The builder's map is copied, sent over Thrift and copied again; `added` join the last copy.
    let nimbus_order = |role, added: Vec<_>| {
        let size = with_role(role).count();
        let received = through_maps(with_role(role), &[DEFAULT_CAPACITY, size, 2 * size], hash);
        through_maps([received, added].concat(), &[size], hash)
    };
    let ackers = with_role(Role::Acker).next().unwrap_or((storm::ACKER, 0));
    let system_bolts = vec![ackers, (TOPOLOGY_MASTER, 1), (SYSTEM_COMPONENT, 0)];
    [nimbus_order(Role::Bolt, system_bolts), nimbus_order(Role::Spout, Vec::new())].concat()
}

fn policy(config: &Config, acking: Acking) -> Policy {
    let nominal = storm::message_timeout(config);
    let period = Duration::from_secs((nominal.as_secs() / 2).max(1));
    let buffer =
        storm::positive(config, keys::RECEIVE_BUFFER_SIZE).unwrap_or(DEFAULT_RECEIVE_BUFFER);
    let sleeps = config.flag(PENDING_FULL_SLEEP) != Some(false);
    Policy {
        timeout: Some(Rotation {
            nominal,
            period,
            first_after: period.saturating_add(LAUNCH_ALLOWANCE),
            spout_buckets: 3,
            acker_buckets: 3,
            resettable: false,
        }),
        loses_early_fails: true,
        gate_sleep: Duration::from_millis(sleeps.into()),
        start_wait: Some(config.seconds(DELAY_RUN_SECS).unwrap_or(DEFAULT_DELAY_RUN)),
        queue_capacity: (buffer.saturating_mul(4) / 5).max(1),
        queue_resume: buffer / 5,
        ticks: Ticks::ControlQueue,
        reported_error: ReportedError::Fatal,
        lenient_emits: true,
        ..storm::policy(config, acking)
    }
}
