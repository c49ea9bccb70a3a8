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
