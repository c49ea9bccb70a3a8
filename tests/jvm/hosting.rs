//! A main method's topology runs with its real components.

use serde_json::json;

use crate::{Case, Report};

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_word_count_runs_from_either_way_of_submitting_and_on_every_runtime() {
    let runs = [
        ("words", "--seed 0"),
        ("words, local", "--threads 2"),
        ("words", "--seed 0 --runtime jstorm"),
        ("words", "--seed 0 --runtime flink"),
        ("words", "--seed 0 --runtime flink2"),
    ];
    for (args, flags) in runs {
        let report = Case::main(args, "").run(flags);
        assert_eq!(
            (&report.0["status"], report.received().len()),
            (&json!("drained"), 9),
            "{}",
            report.0
        );
        assert!(report.received().contains(&json!(["dog", 2])), "{flags}");
    }
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_failed_message_is_replayed_and_the_trace_needs_no_java() {
    let case = Case::main("custom", "faults: [{at: split, do: fail, nth: 1}]");
    let report = case.run("--seed 0 --record run.trace");
    assert_eq!(report.outcome(), json!(["drained", 2, 1]));
    let tasks = &report.0["components"]["it"]["tasks"];
    assert_eq!(
        [&tasks[0]["executed"], &tasks[1]["executed"]],
        [3, 6],
        "words of even and odd length"
    );

    let mut replay = case.command("replay run.trace --format json --collect sink");
    let replayed = Report::of(replay.env("PATH", "").env("JAVA_HOME", "none").output().unwrap());
    assert_eq!(
        (&replayed.0["digest"], replayed.received()),
        (&report.0["digest"], report.received())
    );
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn objects_pass_through_with_their_types_and_their_text() {
    let report = Case::main("objects", "").run("--seed 0 --collect it");
    assert_eq!(report.received(), [json!(["9.5 {z=2, a=1}"]), json!(["9.5 {z=2, a=1}"])]);
    assert_eq!(
        report.0["received"]["it"][0]["values"],
        json!([["Point[x=1, y=2]", "[7]", "1.5", -1, "{z=2, a=1}"]])
    );
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_bolt_sees_its_context_and_its_recipients_behind_a_replaced_spout() {
    let report = Case::main("context", "spouts: {source: {values: [[a]]}}").run("--seed 0");
    assert_eq!(report.received(), [json!(["it"]), json!([[true, "green", "source"]])]);
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn tuples_held_until_a_tick_are_anchored_and_acked() {
    let report = Case::main("tick", "config: {topology.tick.tuple.freq.secs: 5}").run("--seed 0");
    assert_eq!((report.outcome(), report.received()), (json!(["drained", 2, 0]), vec![json!([2])]));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn windowed_bolts_run_in_storms_own_executor() {
    let rows = |numbers: &str| {
        format!(
            "spouts: {{source: {{generate: {{count: 6, values: '[long({numbers})]'}}, reliable: false}}}}"
        )
    };
    let sliding = Case::main("sliding", &rows("n + 1")).run("--seed 0");
    assert_eq!(sliding.received(), [json!([3]), json!([9]), json!([15])]);
    let timed = Case::main("event-time", &rows("4000 * n + 1000")).run("--seed 0");
    assert_eq!(timed.received(), [json!([15_000]), json!([30_000])]);
    let on_flink = Case::main("sliding", &rows("n")).run("--seed 0 --runtime flink");
    assert!(on_flink.finding("component-error").contains("Window length is not specified"));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn emits_from_a_bolts_own_threads_arrive_and_are_flagged() {
    let report = Case::main("thread", "").run("--seed 0");
    assert_eq!((report.outcome(), report.received().len()), (json!(["drained", 2, 0]), 2));
    assert!(report.finding("flink-async-emit").contains("`it`"));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_shell_bolt_runs_among_the_jars_resources() {
    let report = Case::main("shell", "").run("--seed 0");
    assert_eq!(report.outcome(), json!(["drained", 2, 0]));
    assert_eq!(report.received(), [json!(["hello"]), json!(["hello"])]);
}
