//! The `kafka` and `drpc` keys, as far as they go without a client.

#![allow(clippy::unwrap_used, reason = "a failure should stop the test")]

use std::process::Command;

use serde_json::{Value as Json, json};

use super::{assert_says, refusal};

const IDLE: &str = "spouts: {s: {fields: [n], values: [1]}}\n";

/// What a command prints for a scenario with these files beside it.
fn output(words: &str, scenario: &str, files: &[(&str, &str)]) -> String {
    let (folder, scenario) = (tempfile::tempdir().unwrap(), format!("{IDLE}{scenario}"));
    for (name, text) in [("case.yaml", &*scenario)].iter().chain(files) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    let output =
        command.args(words.split(' ')).arg("case.yaml").current_dir(&folder).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn rows_go_to_partitions_by_key_or_in_turn_and_the_run_waits_for_them() {
    let scenario = "kafka:
  topics:
    keyed: {partitions: 3, values: [[k1, a], [k1, b], {values: [k2, c], time: 1h}]}
    dealt: {partitions: 3, values: [[null, a]], repeat: 7, rate: 1}
drpc: [{function: f, args: {a: 1}}]";
    let run: Json =
        serde_json::from_str(&output("run --seed 1 --format json", scenario, &[])).unwrap();
    assert_eq!(run["kafka"]["keyed"], json!({"end": [1, 0, 2], "committed": {}}));
    assert_eq!(run["kafka"]["dealt"]["end"], json!([3, 2, 2]));
    assert_eq!(
        run["drpc"],
        json!([{"function": "f", "args": "{\"a\":1}", "returns": null, "error": "timeout"}])
    );
    assert_eq!((&run["status"], &run["time_ms"]), (&json!("drained"), &json!(3_600_000.01)));
}

#[test]
fn records_are_text_and_json_is_compared_by_its_meaning() {
    let scenario = r#"kafka:
  topics:
    listed: {values: [[7, '{"b": [1], "a": "é"}'], [null, null]]}
    lines: {file: lines.txt}
    objects: {file: objects.jsonl}
expect:
  - {topic: listed, tuples: [["7", {a: é, b: [1]}], [null, null]], count: 2}
  - {topic: lines, tuples: [[null, one line], [null, two]], every: input.value.len() > 2 && input.offset < 2}
  - {topic: objects, contains: [[k, {key: k, total: 5}]]}
  - {topic: lines, group: nobody, lag: 2}"#;
    let files =
        [("lines.txt", "one line\ntwo\n"), ("objects.jsonl", r#"{"key": "k", "total": 5}"#)];
    assert_says(&output("test", scenario, &files), &["1 passed"]);
}

#[test]
fn an_unmet_expectation_says_what_was_there() {
    let scenario = "kafka: {topics: {t: {values: [[k, a], [k, b]]}}}
drpc: [{function: f, args: x}]
expect:
  - {topic: t, tuples: [[k, a], [k, c]], count: 3, every: input.offset == 0}
  - {topic: t, group: g, lag: 0}
  - {drpc: f, returns: y}
  - {drpc: f, args: other, error: timeout}";
    let said = [
        "topic `t` holds 2 records: 1 missing, 1 unexpected",
        "topic `t` holds 2 records; expected 3",
        "`input.offset == 0` does not hold for 1",
        "group `g` lags by 2 records in `t`; expected 0",
        r#"f("x") timed out; expected that it returned "y""#,
        "no `DRPCSpout` for `f` took it",
        r#"nobody called f("other")"#,
    ];
    assert_says(&output("test", scenario, &[]), &said);
}

#[test]
fn mistakes_are_named_once_with_a_remedy() {
    let of_topic = |topic: &str| format!("kafka: {{topics: {{t: {{{topic}}}}}}}");
    let with = |more: &str| format!("kafka: {{topics: {{orders: {{}}}}}}\n{more}");
    for (scenario, says) in [
        (of_topic("values: [[a]]"), "write `[null, VALUE]`"),
        (of_topic("values: [[a, b]], file: x"), "both `values` and `file`"),
        (of_topic("values: [[a, b]], repeat: forever"), "at a `rate`"),
        (of_topic("generate: {count: 2, values: '[n]'}"), "key, value"),
        (of_topic("rate: 5"), "`rate` has no effect"),
        (of_topic("partitions: 10001"), "at most 10000"),
        ("kafka: {topics: {a b: {}}}".into(), "Kafka refuses the name"),
        ("expect: [{topic: t, count: 1}]".into(), "declare it"),
        (with("expect: [{topic: order, count: 1}]"), "did you mean `orders`?"),
        (with("expect: [{topic: orders, lag: 1}]"), "`group` is missing"),
        (with("expect: [{topic: orders}]"), "checks nothing"),
        (with("expect: [{topic: orders, at: s, count: 1}]"), "`at` does not go with `topic`"),
        (with("expect: [{topic: orders, every: input.vaule == 1}]"), "did you mean `value`?"),
        (with("expect: [{drpc: f, returns: a, error: failed}]"), "cannot both"),
        (with("faults: [{topic: orders, do: crash, for: 1s}]"), "outage"),
        (with("faults: [{topic: orders, do: outage}]"), "`for` is missing"),
        (with("drpc: [{args: a}]"), "`function` is missing"),
    ] {
        let said = refusal(&format!("{IDLE}{scenario}"));
        assert_says(&said, &[says]);
        assert_eq!(
            said.matches("error:").count() - said.matches("error: failed").count(),
            1,
            "{said}"
        );
    }
}
