//! Kafka and DRPC in reports and traces, and the ways in which they refuse.

use std::fs;

use serde_json::json;

use crate::{Case, Report, TOOLS};

/// A scenario for the main of one of `tests/jvm/cases`.
fn case(name: &str, args: &str, rest: &str) -> Case {
    let (folder, package) = (format!("{TOOLS}/cases/{name}"), name.replace('-', ""));
    let jars = format!("['{folder}/case.jar', '{folder}/lib/*']");
    let text =
        format!("topology: {{main: cases.{package}.Topo, args: [{args}], jars: {jars}}}\n{rest}");
    Case(tempfile::tempdir().unwrap()).with("case.yaml", &text)
}

fn report(case: &Case, words: &str) -> Report {
    Report::of(case.command(&format!("{words} --format json")).output().unwrap())
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_run_on_threads_replays_its_topics_without_a_jvm_or_their_files() {
    let rest = "kafka: {topics: {words: {partitions: 3, file: words.csv, repeat: 50}}}
faults: [{at: shout, do: crash, nth: 40}]";
    let case = case("kafka-spout", "'127.0.0.1:1', '9'", rest)
        .with("words.csv", "key,value\nk1,a\nk1,b\nk2,c\n");
    let run = report(&case, "run case.yaml --exec --record run.trace").0;
    assert_eq!((&run["status"], &run["crashes"]), (&json!("drained"), &json!(1)));
    let words = json!({"end": [50, 0, 100], "committed": {"shouters": [50, 0, 100]}});
    assert_eq!(run["kafka"]["words"], words);
    assert!(run["kafka"]["loud"]["end"][0].as_u64() >= Some(150), "{run}");

    fs::remove_file(case.0.path().join("words.csv")).unwrap();
    let mut replay = case.command("replay run.trace --format json");
    let replay = Report::of(replay.env("JAVA_HOME", "/no-jdk").output().unwrap()).0;
    assert_eq!(
        (&replay["replay"]["result"], &replay["kafka"]),
        (&json!("verified"), &run["kafka"])
    );
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn the_report_lists_every_drpc_call() {
    let requests =
        "drpc: [{function: reverse, args: refuse, time: 1s}, {function: reverse, args: ab}]";
    let run = report(&case("drpc", "", requests), "run case.yaml --exec --seed 1");
    let calls = json!([
        {"function": "reverse", "args": "ab", "returns": "ba", "error": null},
        {"function": "reverse", "args": "refuse", "returns": null, "error": "failed"},
    ]);
    assert_eq!((&run.0["drpc"], run.0.get("kafka")), (&calls, None));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn without_the_key_a_client_that_finds_no_broker_suggests_it() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let run =
        report(&case("kafka-spout", &format!("'{closed}', '1'"), ""), "run case.yaml --exec").0;
    let (said, wanted) = (run["findings"].to_string(), format!("finds no broker at {closed}"));
    assert!(said.contains(&wanted) && said.contains("a `kafka` key"), "{said}");
    assert_eq!(run["status"], "crashed");
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_call_that_is_not_modelled_throws_by_name() {
    let said = case("kafka-by-hand", "transactions", "kafka: {}").refusal();
    assert!(said.contains("KafkaProducer.initTransactions is not modelled"), "{said}");
}
