//! `replay --against`, and a scenario's `replay` key.

use serde_json::json;

use crate::recording::ORDER_SENSITIVE;
use crate::{DOUBLE, ENDLESS, Project};

#[test]
fn recorded_rows_replace_todays_and_differences_are_listed() {
    let other_rows = DOUBLE.replace("[[1], [2], [3]]", "[[7]]");
    let squares = other_rows.replace("* 2", "* input.n");
    let project =
        Project::with(&[("a.yaml", DOUBLE), ("b.yaml", &other_rows), ("c.yaml", &squares)]);
    project.run("run a.yaml --record a.trace", 0);
    project.run("replay a.trace --against b.yaml", 0).mentions(&["received the same 3 tuples"]);
    project
        .run("replay a.trace --against c.yaml", 1)
        .mentions(&["missing    [6]", "unexpected [9]"]);
    let sink = &project.json("replay a.trace --against c.yaml", 1)["replay"]["sinks"]["sink"];
    assert_eq!(sink["missing"], json!([{"values": [2], "count": 1}, {"values": [6], "count": 1}]));
}

#[test]
fn a_row_that_a_script_sent_again_is_fed_once() {
    let scenario = "
spouts:
  numbers:
    fields: [n]
    state: {n: 0}
    script: if state.n < 3 { state.n += 1; emit_with_id(state.n, [state.n % 2]); } else { done(); }
    on_fail: emit_with_id(id, [id % 2]);
bolts: {sink: {inputs: [numbers]}}
";
    let faulty = format!("{scenario}faults: [{{at: sink, do: fail, nth: 2}}]");
    let project = Project::with(&[("faulty.yaml", &faulty), ("a.yaml", scenario)]);
    let recorded = project.json("run faulty.yaml --seed 0 --record a.trace", 0);
    assert_eq!(recorded["components"]["numbers"]["emitted"], 4);
    let today = project.json("replay a.trace --against a.yaml", 0);
    assert_eq!(today["components"]["numbers"]["emitted"], 3);
}

#[test]
fn tuples_under_way_at_the_end_are_no_difference() {
    let slow = ENDLESS.replace("inputs:", "latency: 1ms, inputs:");
    let project = Project::with(&[("a.yaml", &slow)]);
    let recorded = project.json("run a.yaml --seed 0 --max-steps 300 --record a.trace", 0);
    let emitted = &recorded["components"]["numbers"]["emitted"];
    assert_ne!(&recorded["components"]["sink"]["executed"], emitted);
    let today = project.json("replay a.trace --against a.yaml", 0);
    assert_eq!(&today["components"]["sink"]["executed"], emitted);
}

#[test]
fn renamed_components_and_changed_fields_are_named() {
    let project = Project::with(&[
        ("a.yaml", DOUBLE),
        ("spout.yaml", &DOUBLE.replace("numbers", "source")),
        ("sink.yaml", &DOUBLE.replace("sink", "store")),
        ("wider.yaml", &DOUBLE.replace("[n], values: [[1], [2], [3]]", "[n, m], values: [[1, 2]]")),
    ]);
    project.run("run a.yaml --record a.trace", 0);
    project.run("replay a.trace --against spout.yaml", 2).mentions(&["`numbers`", "source"]);
    project
        .run("replay a.trace --against sink.yaml", 1)
        .mentions(&["`sink` is gone", "`store` is not"]);
    project.run("replay a.trace --against wider.yaml", 2).mentions(&["rows that do not fit"]);
}

#[test]
fn the_replay_key_makes_a_recording_a_test() {
    let from_file = DOUBLE.replace("fields: [n], values: [[1], [2], [3]]", "file: in.csv");
    let today = DOUBLE.replace(", values: [[1], [2], [3]]", "") + "replay: a.trace";
    let files = [("a.yaml", &*from_file), ("in.csv", "n\n5\n6\n"), ("t/today.yaml", &today)];
    let project = Project::with(&files);
    project.run("run a.yaml --record t/a.trace", 0);
    project.remove("in.csv");
    project.run("test t/today.yaml --seeds 4", 0);
    assert_eq!(project.json("run t/today.yaml", 0)["components"]["sink"]["executed"], 2);

    project.write("t/today.yaml", today.replace("* 2", "* 3"));
    project
        .run("test t/today.yaml --failures out", 1)
        .mentions(&["missing    [10]", "unexpected [18]"]);
    project.run("replay out/today.storm.seed-0.trace", 0).mentions(&["unexpected [18]"]);
    project.remove("t/a.trace");
    project.run("test t/today.yaml", 2).mentions(&["`t/a.trace` cannot be read"]);
}

#[test]
fn a_difference_that_comes_of_order_alone_is_said_to() {
    let changed = ORDER_SENSITIVE.replace("* 31", "* 37");
    let project = Project::with(&[("a.yaml", ORDER_SENSITIVE), ("b.yaml", &changed)]);
    project.run("run a.yaml --seed 3 --record seeded.trace", 0);
    project.run("replay seeded.trace --against a.yaml", 0);
    project.run("run a.yaml --threads 1 --record a.trace", 0);
    project.run("replay a.trace --against a.yaml", 1).mentions(&["depend on the order"]);
    assert_eq!(project.json("replay a.trace --against b.yaml", 1)["replay"]["notes"], json!([]));
}

#[test]
fn a_comparison_of_nothing_does_not_pass() {
    let cycle = "
spouts: {seeds: {fields: [n], values: [[3]]}}
bolts: {crawl: {inputs: [seeds, crawl], fields: [n], script: 'if input.n > 0 { emit([input.n - 1]); }'}}";
    let (gutted, endless) =
        (cycle.replace("> 0", "> 9"), format!("until: {{steps: 300}}{ENDLESS}"));
    let cut_at_once = endless.replace("300", "1");
    let project = Project::with(&[
        ("a.yaml", cycle),
        ("b.yaml", &gutted),
        ("c.yaml", &endless),
        ("d.yaml", &cut_at_once),
    ]);
    project.run("run a.yaml --seed 0 --record a.trace", 0);
    project.run("replay a.trace --against a.yaml", 0);
    project.run("replay a.trace --against b.yaml", 1).mentions(&["missing    [2]"]);
    project.run("run c.yaml --seed 0 --record c.trace", 0);
    project.run("replay c.trace --against d.yaml", 1);
}

#[test]
fn a_spout_that_never_retries_equals_its_own_recording() {
    let text = "
spouts: {once: {fields: [n], script: 'emit_with_id(1, [1]); done();'}}
bolts:
  refuse: {inputs: [once], fields: [n], script: 'emit([input.n]); fail(input);'}
  sink: {inputs: [refuse]}";
    let project = Project::with(&[("a.yaml", text)]);
    project.run("run a.yaml --seed 0 --record a.trace", 0);
    project.run("replay a.trace --against a.yaml", 0);
}

#[test]
fn the_replay_key_feeds_diff_and_guards_its_trace() {
    let today = DOUBLE.replace(", values: [[1], [2], [3]]", "") + "replay: a.trace";
    let project = Project::with(&[("a.yaml", DOUBLE), ("today.yaml", &today)]);
    project.run("run a.yaml --runtime flink --record a.trace", 0);
    assert_eq!(project.json("diff today.yaml", 0)["sinks"][0]["from"], json!([3, 3]));
    project.run("run today.yaml --record a.trace", 2).mentions(&["own files"]);
    project.write("today.yaml", today.replace("* 2", "* 3"));
    project.run("test today.yaml", 1).mentions(&["recorded on flink"]);
}

#[test]
fn a_recording_is_compared_under_its_own_schedule() {
    let project = Project::with(&[("a.yaml", ORDER_SENSITIVE)]);
    let digest_under = |schedule: &str| {
        let run = format!("run a.yaml --seed 3 --schedule {schedule} --record a.trace");
        let digest = project.json(&run, 0)["digest"].clone();
        assert_eq!(project.json("replay a.trace --against a.yaml", 0)["digest"], digest);
        digest
    };
    assert_ne!(digest_under("uniform"), digest_under("pct"));
}
