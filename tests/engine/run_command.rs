//! The word count on every runtime and driver, and the manners of `stormglass run`.
#![cfg(test)]

use std::collections::{BTreeMap, HashSet};
use std::process::{Command, Output, Stdio};

use serde_json::{Value as Json, json};
use stormglass::{Report, Runtime, Scenario};

const WORD_COUNT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/word-count.yaml");

fn stormglass(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_stormglass")).args(arguments).output().unwrap()
}

fn run_text(scenario: &str, flags: &[&str]) -> (Option<i32>, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, scenario).unwrap();
    let output = stormglass(&[&["run", file.path().to_str().unwrap()], flags].concat());
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn final_counts(report: &Report) -> BTreeMap<&str, i64> {
    let mut counts = BTreeMap::new();
    for tuple in report.received("sink") {
        let count = counts.entry(tuple.values[0].as_str().unwrap()).or_default();
        *count = tuple.values[1].as_i64().unwrap().max(*count);
    }
    counts
}

#[test]
fn the_word_count_is_the_same_on_every_runtime_thread_count_and_seed() {
    let once = ["ate", "fleas", "has", "homework", "the"].map(|word| (word, 1));
    let expected: BTreeMap<_, _> = once.into_iter().chain([("dog", 2), ("my", 2)]).collect();
    let scenario = Scenario::load(WORD_COUNT).unwrap();
    for runtime in [Runtime::Storm, Runtime::JStorm, Runtime::Flink, Runtime::Flink2] {
        let simulation = || scenario.simulation().runtime(runtime).collect("sink");
        for threads in [1, 2, 8] {
            assert_eq!(final_counts(&simulation().threads(threads).run().unwrap()), expected);
        }
        let mut digests = HashSet::new();
        for seed in 0..100 {
            let report = simulation().seed(seed).run().unwrap();
            assert_eq!(final_counts(&report), expected);
            assert_eq!(simulation().seed(seed).run().unwrap(), report);
            digests.insert(report.digest.unwrap());
        }
        assert!(digests.len() > 50, "seeds hardly vary the schedule on {runtime}");
    }
}

/// The pinned figures hold on any machine. If they change, so must `BEHAVIOUR_VERSION`.
#[test]
fn the_report_reads_well() {
    let output = stormglass(&["run", WORD_COUNT, "--seed=0", "--collect=sink"]);
    insta::assert_snapshot!(String::from_utf8(output.stdout).unwrap());
}

#[test]
fn json_has_the_documented_shape() {
    let output = stormglass(&["run", WORD_COUNT, "--format=json", "--collect=tokenizer"]);
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["runtime"], &report["status"]), (&json!("storm"), &json!("drained")));
    let task = |id| json!({"id": id, "emitted": 1, "executed": 0});
    let source = json!({"emitted": 2, "executed": 0, "acked": 2, "failed": 0, "timed_out": 0,
        "tasks": [task(6), task(7)]});
    assert_eq!(report["components"]["source"], source);
    let received = report["received"]["tokenizer"].as_array().unwrap();
    let first = received.iter().find(|tuple| tuple["source_task"] == 6).unwrap();
    assert_eq!(first["values"], json!(["my dog has fleas"]));
    assert!(report.get("digest").is_none() && report["time_ms"].is_f64());
}

#[test]
fn exit_codes_tell_failure_from_bad_input() {
    let scenario = |script: &str| {
        format!(
            "config: {{topology.enable.message.timeouts: false}}\n\
             spouts: {{s: {{fields: [n], values: [[1]]}}}}\n\
             bolts: {{b: {{inputs: [s], acking: manual, script: '{script}'}}}}"
        )
    };
    let (code, text) = run_text(&scenario("let a = 1;"), &[]);
    assert!(code == Some(1) && text.contains("stalled") && text.contains("--findings"), "{text}");
    let (code, text) = run_text(&scenario(r#"throw "\x1b[2J oh";"#), &[]);
    assert!(
        code == Some(1) && text.contains("component-error") && !text.contains('\x1b'),
        "{text}"
    );
    let (code, text) = run_text(&scenario("ack(input);"), &["--collect=s"]);
    assert!(code == Some(2) && text.contains("The bolts are: b"), "{text}");
    assert_eq!(stormglass(&["run", "cycle", "--runtime=flink"]).status.code(), Some(2));
    assert_eq!(stormglass(&["run", WORD_COUNT, "--threads=0"]).status.code(), Some(2));
}

#[test]
fn many_guesses_are_one_warning() {
    let bolt = |id| format!("{id}: {{inputs: [s], fields: [n]}}");
    let bolts = ["a", "b", "c"].map(bolt).join(", ");
    let (_, text) = run_text(&format!("spouts: {{s: {{fields: [n]}}}}\nbolts: {{{bolts}}}"), &[]);
    assert_eq!(text.matches("warning[assumed-behaviour]").count(), 1);
    assert!(text.contains("is a guess: s, a, b, c."), "{text}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for arguments in [&["run", WORD_COUNT][..], &["plan", WORD_COUNT], &["man"], &["schema"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
        let output =
            command.args(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(0), &b""[..]),
            "{arguments:?}"
        );
    }
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let cases: [(&[&str], _); 5] = [
        (&["run", "permanent-stall", "--seed", "0"], 1),
        (&["run", "permanent-stall", "--seed", "0", "--format", "json"], 1),
        (&["check", "cycle", "--runtime", "flink"], 1),
        (&["check", "word-count", "no-such-file"], 2),
        (&["diff", "grouping-lost"], 1),
    ];
    for (arguments, code) in cases {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
        let output = command.args(arguments).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments:?}");
        assert_eq!(output.stderr, stormglass(arguments).stderr, "{arguments:?}");
    }
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    for arguments in [&["completions", "bash"][..], &["completions", "zsh"], &["man"]] {
        let text = String::from_utf8(stormglass(arguments).stdout).unwrap();
        assert!(text.contains("replay") && text.contains("runtime"), "{arguments:?}");
    }
}

#[test]
fn the_man_page_has_each_commands_flags_and_refers_to_no_other() {
    let page = String::from_utf8(stormglass(&["man"]).stdout).unwrap();
    assert!(page.contains(".SH \"STORMGLASS TEST\"") && page.contains("junit"));
    assert!(!page.contains("(1)"));
}

#[test]
#[cfg(target_os = "linux")]
fn large_tuples_end_a_run_before_they_pass_a_cap_on_memory() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let scenario = "spouts:
  s: {fields: [v], generate: {count: 100000, values: 'let s = `x`; for i in 0..20 { s += s; } [s]'}}
bolts: {b: {inputs: [s], latency: 1h}}";
    std::fs::write(&file, scenario).unwrap();
    let capped = ["-c", r#"ulimit -v 800000 && exec "$0" run "$1" --seed 0"#];
    let mut shell = Command::new("sh");
    let output = shell.args(capped).arg(env!("CARGO_BIN_EXE_stormglass")).arg(file.path()).output();
    let text = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(text.contains("limit after") && text.contains("the queue of `b` grew"), "{text}");
}
