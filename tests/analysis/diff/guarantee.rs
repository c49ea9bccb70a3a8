//! The simulator's `flink2` with `--guarantee at-least-once`.

use serde_json::{Value as Json, json};

use crate::{alarms, message, on_text, stormglass};

const AT_LEAST_ONCE: [&str; 4] = ["--runtime", "flink2", "--guarantee", "at-least-once"];
const ROWS: &str =
    "spouts: {a: {parallelism: 2, fields: [n], generate: {count: 12, values: '[n]'}, rate: 4}}\n";

fn run(scenario: &str, seed: u64) -> Json {
    let flags = ["--collect", "sink", "--seed", &seed.to_string()];
    on_text("run", scenario, &[&AT_LEAST_ONCE[..], &flags].concat()).1
}

/// The first value of each tuple at the sink, sorted.
fn received(report: &Json) -> Vec<i64> {
    let tuples = report["received"]["sink"].as_array().expect("the sink was collected");
    let mut numbers: Vec<_> = tuples.iter().filter_map(|it| it["values"][0].as_i64()).collect();
    numbers.sort_unstable();
    numbers
}

#[test]
fn no_crash_loses_a_tuple_or_a_count_wherever_a_bolt_keeps_it() {
    let all: Vec<i64> = (0..12).collect();
    let bolts = [
        ("script: 'emit([input.n]);', latency: 700ms, concurrency: 3", &all),
        ("use: batch, with: {size: 4}", &all),
        ("window: {length: 4, slide: 4}, script: 'for it in window.tuples { emit([it.n]); }'", &all),
        ("state: {seen: 0}, script: 'emit([state.seen]); state.seen += 1;'", &all),
        (
            "acking: manual, state: {held: []}, script: 'state.held.push(input); if state.held.len() == 6 {
               for it in state.held { emit_anchored([it], \"default\", [it.n]); ack(it); } state.held = []; }'",
            &all,
        ),
    ];
    for (bolt, expected) in bolts {
        for (seed, nth) in (0..).zip([1, 3, 5, 6, 9, 12]) {
            let scenario = format!(
                "{ROWS}bolts:\n  b: {{inputs: [a], fields: [n], {bolt}}}\n  sink: {{inputs: [b]}}\n\
                 faults: [{{at: b, do: crash, nth: {nth}}}]"
            );
            let report = run(&scenario, seed);
            let mut distinct = received(&report);
            distinct.dedup();
            assert_eq!(
                (&report["status"], &report["crashes"]),
                (&json!("drained"), &json!(1)),
                "{scenario}"
            );
            assert_eq!(&distinct, expected, "{scenario}");
            assert_eq!(report["components"]["a"]["acked"], 12, "{scenario}");
            assert!(alarms(&report).is_empty(), "{:?}\n{scenario}", alarms(&report));
        }
    }
}

#[test]
fn a_restart_goes_back_only_to_the_last_checkpoint() {
    // Rows 0 to 7 come before 2 s, and 8 and 9 after that checkpoint and before the crash.
    let report = run(
        &format!(
            "{ROWS}bolts: {{sink: {{inputs: [a]}}}}\nfaults: [{{at: sink, do: crash, time: 2400ms}}]"
        ),
        0,
    );
    assert_eq!(received(&report), [0, 1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 9, 10, 11]);
}

#[test]
fn a_failed_or_unacked_tuple_comes_to_the_same_bolt_until_its_spout_would_give_up() {
    for (fault, copies) in [
        ("fail, nth: 2", 1),
        ("drop, nth: 2", 1),
        ("skip-ack, when: input.n == 1", 4),
        ("fail, when: input.n == 1", 0),
    ] {
        let report = run(
            &format!("{ROWS}bolts: {{sink: {{inputs: [a]}}}}\nfaults: [{{at: sink, do: {fault}}}]"),
            0,
        );
        assert_eq!(received(&report).iter().filter(|&&it| it == 1).count(), copies, "{fault}");
        assert_eq!(report["components"]["a"]["emitted"], 12, "{fault}");
    }
}

#[test]
fn a_restored_script_spout_hears_the_acks_that_its_checkpoint_owes_it() {
    let scenario = "spouts:
  a:
    fields: [n]
    state: {next: 0, is_open: true}
    script: if state.next == 4 { done(); } else if state.is_open { emit_with_id(state.next, [state.next]); state.is_open = false; }
    on_ack: state.next += 1; state.is_open = true;
bolts: {sink: {inputs: [a]}}
faults: [{at: sink, do: crash, time: 2500ms}]";
    assert_eq!(received(&run(scenario, 0)), [0, 1, 2, 2, 3]);
}

#[test]
fn an_error_that_keeps_coming_back_ends_the_job() {
    let report = run(
        &format!(
            "{ROWS}bolts: {{sink: {{inputs: [a], script: 'if input.n == 5 {{ throw \"no\"; }}'}}}}"
        ),
        0,
    );
    assert_eq!(report["status"], "crashed");
    assert!(message(&report, "component-error").contains("restarted the whole job"));
}

#[test]
fn what_cannot_be_at_least_once_is_refused_with_the_reason() {
    for (setting, reason) in [
        ("source.reliable=false", "emits without message ids"),
        ("topology.acker.executors=0", "which tuples they still hold"),
        ("flink.checkpoint.interval.ms=soon", "10 or more"),
        ("source.config.flink.guarantee=always", "at-most-once or at-least-once"),
    ] {
        let output =
            stormglass(&["submit", "word-count", "--guarantee", "at-least-once", "--set", setting]);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(reason), "{setting}: {said}");
    }
    let exempt =
        ROWS.replace("rate: 4", "reliable: false, config: {flink.guarantee: at-most-once}");
    assert_eq!(received(&run(&format!("{exempt}bolts: {{sink: {{inputs: [a]}}}}"), 0)).len(), 12);
}

#[test]
fn a_run_on_threads_with_checkpoints_and_a_restart_replays() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let [file, trace] =
        ["s.yaml", "s.trace"].map(|it| folder.path().join(it).display().to_string());
    let faults = "faults: [{at: sink, do: crash, nth: 7}, {at: sink, do: fail, nth: 2}]";
    std::fs::write(&file, format!("{ROWS}bolts: {{sink: {{inputs: [a]}}}}\n{faults}"))
        .expect("it is written");
    assert!(
        stormglass(&[&["run", &file, "--record", &trace], &AT_LEAST_ONCE[..]].concat())
            .status
            .success()
    );
    assert!(stormglass(&["replay", &trace]).status.success());
    let events = String::from_utf8(stormglass(&["trace", &trace]).stdout).expect("text");
    assert!(events.contains("checkpoint") && events.contains("restart"), "{events}");
}
