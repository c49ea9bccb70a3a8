//! Settings that would change a run on a real cluster, and do not change a simulation.

use itertools::Itertools;

use crate::analysis::show;
use crate::plan::Runtime::{self, JStorm, Storm};
use crate::topology::{Config, Finding, FindingCode, Topology, Value};

/// Who reads them, how their keys go on after `topology.`, and what happens here instead.
#[rustfmt::skip]
const IGNORED: [(&[Runtime], &[&str], &str); 11] = [
    (&[Storm], &["transfer.", "executor.overflow.limit", "backpressure.check.millis", "backpressure.wait."],
        "a tuple goes straight to its receiver's queue, and a full queue halts the sender at once"),
    (&[JStorm], &["executor.send.buffer.size", "backpressure.enable", "backpressure.water.mark."],
        "a tuple goes straight to its receiver's queue, and a full queue halts the sender at once"),
    (&[Storm], &["spout.wait.", "bolt.wait.", "spout.recvq.skips"],
        "an idle bolt wakes at once, and an idle spout is polled ever more rarely"),
    (&[JStorm], &["spout.wait.strategy", "sleep.spout.wait.strategy.time.ms"],
        "an idle spout is polled ever more rarely"),
    (&[Storm], &["localityaware."], "a load-aware shuffle keeps Storm's default bounds"),
    (&[Storm], &["scheduler.", "ras.", "spread.components", "isolate.machines", "worker.max.heap.size.mb",
        "component.resources.", "component.cpu.", "acker.resources.", "acker.cpu."],
        "executors are dealt out to `topology.workers` as by the default scheduler"),
    (&[Storm], &["eventlogger.executors", "metrics.consumer.register"],
        "no such bolts are added, so task ids and the placement of tasks may differ"),
    (&[Storm], &["worker.timeout.secs"], "no supervisor ends a worker that is slow"),
    (&[Storm, JStorm], &["shellbolt.max.pending"], "a multilang bolt gets one tuple at a time"),
    (&[Storm, JStorm], &["multilang.serializer"], "multilang programs must speak JSON"),
    (&[Storm], &["environment", "classpath", "blobstore.map", "worker.childopts"],
        "outside code gets only the scenario's `env`, `jars` and files"),
];

/// Storm strips the others from a component, which has a note of its own.
const READ_FROM_COMPONENTS: [&str; 2] =
    ["topology.spout.wait.strategy", "topology.sleep.spout.wait.strategy.time.ms"];

pub(super) fn findings(topology: &Topology, runtime: Runtime) -> Vec<Finding> {
    let has_effect = |(key, value): &(&str, &Value)| {
        // JStorm's defaults are others, and its keys that Storm lacks have none here.
        let default = Config::storm_defaults().get(key).filter(|_| runtime == Storm);
        let is_default = |default: &Value| {
            default == *value || default.as_f64().is_some_and(|it| value.as_f64() == Some(it))
        };
        **value != Value::Null && !default.is_some_and(is_default)
    };
    let own = topology.components.iter().flat_map(|component| component.config.iter());
    let settings =
        topology.config.iter().chain(own.filter(|it| READ_FROM_COMPONENTS.contains(&it.0)));
    let given: Vec<&str> = settings.filter(has_effect).map(|it| it.0).unique().collect();
    let finding = |&(_, starts, instead): &(_, &[&str], &str)| {
        let is_among = |key: &&&str| {
            key.strip_prefix("topology.").is_some_and(|it| starts.iter().any(|s| it.starts_with(s)))
        };
        let keys =
            Some(Vec::from_iter(given.iter().filter(is_among))).filter(|it| !it.is_empty())?;
        let message = format!("The simulation ignores {}: {instead}.", show::names(keys));
        let remedy = "If the result depends on that, try the topology on a real cluster too.";
        Some(Finding::new(FindingCode::IgnoredSetting, "", message, remedy))
    };
    IGNORED.iter().filter(|(readers, ..)| readers.contains(&runtime)).filter_map(finding).collect()
}
