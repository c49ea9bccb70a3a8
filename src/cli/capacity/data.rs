//! The result of `capacity` for programs: JSON and CSV.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Outcome;
use crate::analysis::load::{Load, Percentiles};
use crate::capacity::Trial;
use crate::plan::{Plan, Role};

/// The load of one run.
#[derive(Serialize)]
pub(in crate::cli) struct RunJson {
    spouts: IndexMap<String, Json>,
    bolts: IndexMap<String, Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ackers: Option<Json>,
    bottleneck: Option<String>,
    cause: Option<&'static str>,
}

impl RunJson {
    pub fn new(plan: &Plan, load: &Load) -> Self {
        let bottleneck = load.bottleneck.as_ref();
        let mut json = Self {
            spouts: IndexMap::new(),
            bolts: IndexMap::new(),
            ackers: None,
            bottleneck: bottleneck.map(|it| plan.nodes[it.node].name.clone()),
            cause: bottleneck.map(|it| (&it.cause).into()),
        };
        for ((at, node), own) in plan.nodes.enumerate().zip(&load.nodes) {
            let (executors, busy) = (node.executors.len(), own.busy.map(|it| rounded(it, 3)));
            if let Some(spout) = own.spout {
                let figures = json!({
                    "offered": spout.offered,
                    "achieved": rounded(spout.achieved, 2),
                    "failed_per_s": rounded(spout.failed, 2),
                    "pending": spout.pending,
                    "complete_latency_ms": milliseconds(own.latency),
                });
                json.spouts.insert(node.name.clone(), figures);
            } else if node.role == Role::Acker {
                let rate = rounded(own.rate, 2);
                json.ackers =
                    Some(json!({"executors": executors, "busy": busy, "executed_per_s": rate}));
            } else if node.role == Role::Bolt {
                let figures = json!({
                    "executors": executors,
                    "busy": busy,
                    "executed_per_s": rounded(own.rate, 2),
                    "latency_ms": own.is_timed.then(|| rounded(own.call * 1e3, 3)),
                    "queued": own.queued,
                    "queue_wait_ms": milliseconds(own.latency),
                    "least_executors": load.executors_needed(at),
                });
                json.bolts.insert(node.name.clone(), figures);
            }
        }
        json
    }
}

fn rounded(number: f64, digits: i32) -> f64 {
    (number * 10_f64.powi(digits)).round() / 10_f64.powi(digits)
}

fn milliseconds(latency: Option<Percentiles>) -> Json {
    let Some(Percentiles { p50, p90, p99, max }) = latency else { return Json::Null };
    let [p50, p90, p99, max] = [p50, p90, p99, max].map(|span| span as f64 / 1e3);
    json!({"p50": p50, "p90": p90, "p99": p99, "max": max})
}

fn trial(trial @ Trial { plan, load, .. }: &Trial) -> Json {
    let settings = trial.set.iter().filter_map(|it| it.split_once('='));
    let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| json!(text));
    let set = IndexMap::<_, Json>::from_iter(settings.map(|(key, text)| (key, value(text))));
    let mut json = json!({"set": set});
    let ending = json!({
        "keeps_up": trial.keeps_up(),
        "status": trial.status,
        "measured_ms": {"from": load.from as f64 / 1e3, "to": load.to as f64 / 1e3},
    });
    for part in [json!(RunJson::new(plan, load)), ending] {
        part.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
    }
    json
}

pub(super) fn json(Outcome { trials, cure, notes }: &Outcome) -> Json {
    json!({"runs": trials.iter().map(trial).collect_vec(), "cure": cure.as_ref().map(trial), "notes": notes})
}

/// A row for each run, and a column for each figure of the JSON, named by its path there.
pub(super) fn csv(trials: &[Trial]) -> String {
    fn flatten(path: String, json: &Json, row: &mut IndexMap<String, String>) {
        match json {
            Json::Object(entries) => {
                let dot = if path.is_empty() { "" } else { "." };
                entries.iter().for_each(|(key, it)| flatten(format!("{path}{dot}{key}"), it, row))
            }
            Json::Null if path.ends_with("_ms") => {}
            Json::Null => drop(row.insert(path, String::new())),
            Json::String(text) => drop(row.insert(path, text.clone())),
            other => drop(row.insert(path, other.to_string())),
        }
    }
    let row = |it| {
        let mut row = IndexMap::new();
        flatten(String::new(), &trial(it), &mut row);
        row
    };
    let rows = trials.iter().map(row).collect_vec();
    let columns = rows.iter().flat_map(IndexMap::keys).unique().collect_vec();
    let cell = |text: &str| match crate::cli::output::printable(text) {
        text if text.contains([',', '"']) => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text,
    };
    let lines = rows
        .iter()
        .map(|row| columns.iter().map(|&it| cell(row.get(it).map_or("", |it| it))).join(","));
    [columns.iter().map(|it| cell(it)).join(",")]
        .into_iter()
        .chain(lines)
        .map(|it| it + "\n")
        .collect()
}
