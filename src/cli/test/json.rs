//! Test results for a program.

use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use super::args::Args;
use crate::suite::{Grade, Outcome, Reduction};
use crate::topology::Value;

pub(super) fn results(args: &Args, outcomes: &[Outcome], wall: Duration) -> Json {
    json!({
        "passed": Grade::Passed.count(outcomes),
        "failed": Grade::Failed.count(outcomes),
        "errors": Grade::Error.count(outcomes),
        "skipped": Grade::Skipped.count(outcomes),
        "wall_ms": milliseconds(wall),
        "tests": Json::from_iter(outcomes.iter().map(|outcome| test(args, outcome))),
    })
}

fn test(args: &Args, outcome: &Outcome) -> Json {
    let reproduction = outcome.reproduction.as_ref();
    json!({
        "file": outcome.file.to_string_lossy(),
        "runtime": outcome.runtime,
        "result": outcome.grade,
        "seeds": outcome.schedules,
        "failing_seed": outcome.seed,
        "failures": outcome.failures,
        "notes": outcome.notes,
        "trace": reproduction.map(|it| it.trace.to_string_lossy()),
        "shrunk": reproduction.and_then(|it| it.reduction.as_ref()).map(shrunk),
        "commands": IndexMap::<_, _>::from_iter(args.commands(outcome)),
        "wall_ms": milliseconds(outcome.wall),
    })
}

fn shrunk(reduction: &Reduction) -> Json {
    let row = |(spout, values): &(String, Vec<Value>)| json!({"spout": spout, "values": values});
    json!({
        "rows": Json::from_iter(reduction.rows.iter().map(row)),
        "faults": Json::from_iter(reduction.faults.iter().map(|(number, _)| *number)),
        "failure": reduction.failure,
    })
}

fn milliseconds(wall: Duration) -> f64 {
    wall.as_micros() as f64 / 1000.0
}
