//! The plan for programs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json, json};

use super::{Sides, placement};
use crate::plan::{Diagram, DrawnNode, Refusal, Runtime, Sweeps, Visit};
use crate::topology::{Component, Subscription};

#[derive(Serialize)]
pub(super) struct BothSides<'s> {
    name: &'s str,
    storm: Json,
    flink: FlinkSide<'s>,
}

#[derive(Serialize)]
struct FlinkSide<'s> {
    #[serde(flatten)]
    plan: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    sweeps: Option<EachSweep<'s>>,
}

/// In a long chain most bolts wait in most sweeps, so each sweep is made only as it is written.
struct EachSweep<'s>(&'s Sides<'s>, &'s Sweeps);

impl Serialize for EachSweep<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(sides, sweeps) = self;
        serializer.collect_seq((0..=sweeps.last()).map(|nth| sweep(sides, sweeps, nth)))
    }
}

pub(super) fn both_sides<'s>(sides: &'s Sides<'s>, with_sweeps: bool) -> BothSides<'s> {
    let Sides { topology, storm, storm_plan, flink } = sides;
    let components = topology.components.iter().zip(&storm.nodes);
    let workers = storm_plan.as_ref().map(placement).unwrap_or_default();
    let executors: BTreeSet<_> = workers.iter().flat_map(BTreeMap::keys).collect();
    let tasks = workers.iter().map(|worker| BTreeSet::from_iter(worker.keys().flatten()));
    let mut left = json!({
        "runtime": storm.runtime,
        "components": components.map(|(declared, node)| component(declared, node)).collect::<Json>(),
        "edges": storm.subscriptions.iter().map(edge).collect::<Json>(),
        "executors": executors,
        "workers": Vec::from_iter(tasks),
    });
    let mut right = json!({"runtime": flink.runtime, "nodes": flink.flink_nodes()});
    add_tables_and_refusals(&mut left, storm);
    add_tables_and_refusals(&mut right, flink);
    let sweeps = flink.sweeps.as_ref().filter(|_| with_sweeps).map(|it| EachSweep(sides, it));
    BothSides { name: &topology.name, storm: left, flink: FlinkSide { plan: right, sweeps } }
}

fn component(declared: &Component, node: &DrawnNode) -> Json {
    json!({
        "id": declared.id,
        "kind": if declared.is_spout() { "spout" } else { "bolt" },
        "parallelism": declared.parallelism,
        "executors": node.parallelism,
        "tasks": node.tasks,
        "assumed": declared.assumed,
    })
}

fn edge(subscription: &Subscription) -> Json {
    let Subscription { from, to, stream, grouping } = subscription;
    let mut edge = json!({"from": from, "to": to, "stream": stream, "grouping": grouping.name()});
    if !grouping.key_fields().is_empty() {
        edge["fields"] = grouping.key_fields().into();
    }
    edge
}

fn add_tables_and_refusals(side: &mut Json, diagram: &Diagram) {
    let tables = &diagram.tables;
    side["task_to_component"] = json!(tables.task_to_component);
    side["component_to_sorted_tasks"] = json!(tables.component_to_sorted_tasks);
    side["component_to_stream_to_fields"] = json!(tables.component_to_stream_to_fields);
    side["refused"] = diagram.refusals.iter().map(|it| refusal(diagram, it)).collect();
}

fn refusal(diagram: &Diagram, refusal: &Refusal) -> Json {
    let edges = refusal.subscriptions.iter().map(|&at| edge(&diagram.subscriptions[at]));
    let mut json = json!({
        "cause": refusal.cause.name(),
        "component": refusal.component,
        "edges": edges.collect::<Json>(),
        "message": refusal.to_string(),
        "remedy": refusal.remedy(),
    });
    if diagram.runtime == Runtime::Flink {
        json["exception"] = refusal.cause.exception().into();
    }
    json
}

fn sweep(sides: &Sides<'_>, sweeps: &Sweeps, sweep: usize) -> Json {
    let (mut translated, mut waiting) = (Vec::new(), Map::new());
    for Visit { component, waits_for } in sweeps.visits(sweep) {
        let id = &sides.topology.components[component].id;
        let input = |&at: &usize| {
            let Subscription { from, stream, .. } = &sides.flink.subscriptions[at];
            json!({"from": from, "stream": stream})
        };
        if waits_for.is_empty() {
            translated.push(id);
        } else {
            waiting.insert(id.clone(), waits_for.iter().map(input).collect());
        }
    }
    json!({"sweep": sweep, "translated": translated, "waiting": waiting})
}
