//! A `flink2` plan as the Java side reads it; `Plan.java` declares the same shape.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::{FlinkJob, typed_json};
use crate::plan::{Edge, NodeIx, Partitioner, Role, StreamIx};

/// A job's result must fit one message between Flink's processes, which is 10 MB by default.
const COLLECTED_BYTES: usize = 6 << 20;

/// The bolts in `collected` report the tuples that they receive.
pub(super) fn describe(job: &FlinkJob<'_>, collected: &BTreeSet<NodeIx>, resources: Json) -> Json {
    let FlinkJob { scenario, plan, .. } = job;
    let operator = |at: NodeIx| {
        let node = &plan.nodes[at];
        json!({
            "id": node.name,
            "spout": node.role == Role::Spout,
            "firstTask": plan.tasks[node.tasks.start].id,
            "tasks": node.tasks.len(),
            "streams": node.streams.clone().collect::<Vec<_>>(),
            "inputs": node.inputs.iter().map(|&edge| input(&plan.edges[edge])).collect::<Json>(),
            "config": typed_json::encode_entries(node.context.config.iter()),
            "tickMillis": node.tick_period.map(millis),
            "collected": collected.contains(&at),
            "java": !scenario.behaviours.contains_key(&node.name),
        })
    };
    let direct_edges = plan.edges.iter().filter(|it| matches!(it.partitioner, Partitioner::Direct));
    let directly_read: BTreeSet<StreamIx> = direct_edges.filter_map(|edge| edge.stream).collect();
    let streams = plan.streams.enumerate().map(|(at, schema)| {
        let direct = directly_read.contains(&at);
        json!({"component": schema.component, "id": schema.stream, "fields": schema.fields, "direct": direct})
    });
    let collecting_tasks: usize = collected.iter().map(|&at| plan.nodes[at].tasks.len()).sum();
    json!({
        "name": plan.topology.name,
        "operators": plan.topology.upstream_first().into_iter().flatten().map(NodeIx::new).map(operator).collect::<Json>(),
        "streams": streams.collect::<Json>(),
        "resources": resources,
        "untilMillis": scenario.until.time.map(millis),
        "settleMillis": millis(scenario.settle),
        "collectLimit": COLLECTED_BYTES / collecting_tasks.max(1),
    })
}

/// Capped far beyond any run, so that Java can add it to the time of day.
fn millis(duration: std::time::Duration) -> u64 {
    duration.as_millis().min(1 << 50) as u64
}

fn input(edge: &Edge) -> Json {
    let (routing, key): (&str, &[usize]) = match &edge.partitioner {
        Partitioner::Hash { key, .. } => ("HASH", key),
        Partitioner::PartialKey { key } => ("PARTIAL_KEY", key),
        Partitioner::Random => ("SHUFFLE", &[]),
        Partitioner::All => ("BROADCAST", &[]),
        Partitioner::Global => ("GLOBAL", &[]),
        Partitioner::Forward => ("FORWARD", &[]),
        Partitioner::Direct => ("DIRECT", &[]),
        // The only other one in a plan for Flink is round robin.
        _ => ("REBALANCE", &[]),
    };
    json!({"stream": edge.stream, "routing": routing, "key": key})
}
