//! `test --seeds`: finding rare schedules, and shrinking what fails under them.

use serde_json::{Value as Json, json};
use stormglass::{Scenario, Value};

use crate::{DOUBLE, Project};

/// Order 7 is cancelled by way of a long chain of bolts, and `stock` takes for granted that the
/// order itself, which comes by one bolt, has arrived by then.
fn race(on_cancel: &str, expect: &str) -> String {
    let hop = |n| {
        format!("  hop{n}: {{inputs: [hop{}], fields: [id], script: 'emit([input.id]);'}}\n", n - 1)
    };
    let hops: String = (1..=8).map(hop).collect();
    format!(
        "
spouts:
  orders: {{fields: [id], generate: {{count: 12, values: '[n]'}}, rate: 10}}
bolts:
  reserve: {{inputs: [orders], fields: [id], script: 'emit([input.id]);'}}
  hop0: {{inputs: [orders], fields: [id], script: 'if input.id == 7 {{ emit([input.id]); }}'}}
{hops}
  stock:
    inputs: [reserve, hop8]
    fields: [id, held]
    state: {{held: 0}}
    script: |
      if input.component() == \"reserve\" {{ state[`${{input.id}}`] = 1; emit([input.id, 1]); }}
      else {{ let is_held = `${{input.id}}` in state; {on_cancel} }}
  sink: {{inputs: [stock]}}
faults:
  - {{at: sink, do: delay, nth: 2, for: 1ms}}
expect:
  - {expect}
"
    )
}

fn overdrawn() -> String {
    race("emit([input.id, if is_held { 0 } else { -1 }]);", "{at: sink, every: input.held >= 0}")
}

fn explore(scenario: &str) -> (Project, Json) {
    let project = Project::with(&[("race.yaml", scenario)]);
    let test = project.json("test race.yaml --seeds 200 --failures out", 1)["tests"][0].take();
    (project, test)
}

#[test]
fn a_race_that_uniform_schedules_rarely_hit_is_found_and_shrunk() {
    const SCHEDULES: u64 = 1000;
    let scenario = Scenario::parse(&overdrawn()).expect("it loads");
    let hits = |seed: &u64| {
        let simulation = scenario.simulation().seed(*seed).findings(false).collect("sink");
        let report = simulation.run().expect("it runs");
        report.received("sink").iter().any(|tuple| tuple.values[1] == Value::Int(-1))
    };
    let uniform_hits = (0..SCHEDULES).filter(hits).count() as u64;
    assert!(uniform_hits * 100 < SCHEDULES, "{uniform_hits} uniform schedules hit it");

    let (project, test) = explore(&overdrawn());
    assert_eq!(test["shrunk"]["rows"], json!([{"spout": "orders", "values": [7]}]));
    assert_eq!(test["shrunk"]["faults"], json!([]));

    let command = |purpose: &str| {
        &test["commands"][purpose].as_str().expect("a command")["stormglass ".len()..]
    };
    let again = project.json(&format!("{} --failures out", command("retest")), 1);
    assert_eq!(again["tests"][0]["failures"], test["failures"]);
    project.remove("race.yaml");
    let replay = project.json(&format!("{} --collect sink", command("replay")), 0);
    assert_eq!(replay["components"]["orders"]["emitted"], 1);
    assert_eq!(replay["received"]["sink"][0]["values"], json!([7, -1]));
}

#[test]
fn a_race_that_breaks_a_count_shrinks_to_the_race_and_not_to_nothing() {
    for expect in ["{at: sink, count: 13}", "{at: sink, contains: [[7, 0], [3, 1]]}"] {
        let (project, test) = explore(&race("if is_held { emit([input.id, 0]); }", expect));
        assert_eq!(test["shrunk"]["rows"], json!([{"spout": "orders", "values": [7]}]));
        assert_eq!(test["shrunk"]["failure"]["details"], json!(["missing    [7, 0]"]));
        let replay =
            project.json(&format!("replay {}", test["trace"].as_str().expect("a path")), 0);
        assert_eq!(replay["components"]["sink"]["executed"], 1);
    }
}

#[test]
fn a_count_that_every_schedule_misses_is_not_shrunk() {
    let (project, test) = explore(&format!("{DOUBLE}expect: [{{at: sink, count: 4}}]"));
    assert_eq!((&test["failing_seed"], &test["shrunk"]), (&json!(0), &Json::Null));
    let replay = project.json("replay out/race.storm.seed-0.trace", 0);
    assert_eq!(replay["components"]["numbers"]["emitted"], 3);
}

#[test]
fn only_the_fault_and_the_row_that_matter_are_kept() {
    let faults = "
faults:
  - {at: double, do: delay, nth: 1, for: 1ms}
  - {at: sink, do: drop, when: input.n == 4}
  - {at: double, do: fail, nth: 3}
";
    let (_, test) = explore(&format!("{DOUBLE}{faults}"));
    assert_eq!(test["shrunk"]["rows"], json!([{"spout": "numbers", "values": [2]}]));
    assert_eq!(test["shrunk"]["faults"], json!([2]));
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let project = Project::with(&[("race.yaml", &overdrawn()), ("sound.yaml", DOUBLE)]);
    let [one, many] =
        [1, 7].map(|jobs| project.run(&format!("test . --seeds 100 --jobs {jobs}"), 1));
    assert_eq!(one.stdout, many.stdout);
    one.mentions(&[
        "sound.yaml [storm] ... ok",
        "shrunk to 1 of 12 rows",
        "stormglass-failures/race",
    ]);
}

/// A printed command, as [`Project::run`] takes it.
fn words(command: &Json) -> &str {
    &command.as_str().expect("a command")["stormglass ".len()..]
}

/// A failure of this is never shrunk, so its trace is of the very run that failed.
const TOO_FEW: &str = "
config: {topology.max.spout.pending: 5}
spouts:
  numbers: {fields: [n], generate: {count: 40, values: '[n]'}}
bolts:
  double: {parallelism: 3, inputs: [numbers], fields: [n], script: 'emit([input.n * 2]);'}
  sink: {parallelism: 2, inputs: [double]}
expect: [{at: sink, count: {min: 41}}]
";

#[test]
fn every_printed_command_repeats_the_run_that_failed() {
    let project = Project::with(&[("few.yaml", TOO_FEW)]);
    let mut digests = std::collections::HashSet::new();
    for flags in [
        "--seed 0",
        "--seed 7",
        "--seed 7 --schedule uniform",
        "--seed 8 --schedule pct",
        "--seed 7 --schedule pct:4:50",
        "--seed 7 --runtime flink",
        "--seed 7 --set topology.max.spout.pending=2",
        "--seed 7 --max-steps 90",
        "--seed 7 --max-time 1500us",
    ] {
        let failing =
            |line: &str| project.json(&format!("{line} --failures out"), 1)["tests"][0].take();
        let digest = |command: &Json| project.json(words(command), 0)["digest"].take();
        let test = failing(&format!("test few.yaml {flags}"));
        let (commands, recorded) = (&test["commands"], digest(&test["commands"]["replay"]));
        assert_eq!(digest(&commands["run"]), recorded, "{flags}");
        if !commands["retest"].is_null() {
            project.remove(test["trace"].as_str().expect("a path"));
            let again = failing(words(&commands["retest"]));
            assert_eq!(again["failures"], test["failures"], "{flags}");
            assert_eq!(digest(&again["commands"]["replay"]), recorded, "{flags}");
        }
        assert!(digests.insert(recorded.to_string()), "{flags} changes nothing");
    }
}

#[test]
fn the_commands_for_a_regression_test_name_the_seed_of_its_recording() {
    let project = Project::with(&[("few.yaml", TOO_FEW)]);
    project.run("run few.yaml --seed 6 --record few.trace", 0);
    project.write("again.yaml", format!("{TOO_FEW}replay: few.trace\nruntimes: [jstorm, storm]"));
    let commands = project.json("test again.yaml", 1)["tests"][1]["commands"].take();
    assert_eq!(words(&commands["debug"]), "again.yaml --runtime storm --seed 6 --schedule uniform");
    let recorded = project.json("replay few.trace", 0);
    assert_eq!(project.json(words(&commands["run"]), 0)["digest"], recorded["digest"]);
}

#[test]
fn a_seed_alone_is_uniform_to_run() {
    let project = Project::with(&[("few.yaml", TOO_FEW)]);
    let digest = |flags| project.json(&format!("run few.yaml {flags}"), 0)["digest"].take();
    assert_eq!(digest("--seed 1"), digest("--seed 1 --schedule uniform"));
    assert_eq!(digest("--seed 1 --schedule pct"), digest("--seed 1 --schedule pct:5:256"));
    assert_ne!(digest("--seed 1"), digest("--seed 1 --schedule pct"));
    for name in ["fair", "pct:0:5", "pct:3", "pct:4000000000:1"] {
        project.run(&format!("run few.yaml --schedule {name}"), 2).mentions(&["pct:DEPTH:STEPS"]);
    }
}

#[test]
fn the_command_that_diff_prints_gives_the_tuples_that_it_reports() {
    let project = Project::with(&[]);
    for flags in ["", " --schedule pct", " --schedule pct:3:40"] {
        let sink = project.json(&format!("diff join{flags}"), 1)["sinks"][0].take();
        let received = project.json(words(&sink["command"]), 0)["received"]["ship"].take();
        let [received, missing] =
            [&received, &sink["missing"]].map(|it| it.as_array().expect("a list"));
        assert_eq!(received.len() + missing.len(), 10, "{flags}");
        assert!(received.iter().all(|it| missing.iter().all(|row| row["values"] != it["values"])));
    }
}
