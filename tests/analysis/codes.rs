//! The findings that no bundled bug shows, and the sound cases that resemble each.

use serde_json::Value as Json;

use super::{alarms, findings, listed, message, on_text};

const NOTHING: [&str; 0] = [];

/// Three rows into `bolt`, which has these keys and feeds `sink`; `rest` holds top-level keys.
fn chain(keys: &str, rest: &str) -> String {
    format!(
        "spouts: {{rows: {{fields: [n], values: [[1], [2], [3]]}}}}
bolts:
  bolt: {{inputs: [rows], fields: [n], {keys}}}
  sink: {{inputs: [bolt]}}
{rest}"
    )
}

fn run(scenario: &str) -> Json {
    on_text("run", scenario, &["--seed", "0"]).1
}

fn check(scenario: &str, runtime: &str) -> Json {
    on_text("check", scenario, &["--runtime", runtime]).1
}

#[test]
fn a_double_ack_is_named_and_not_mistaken_for_a_missing_one() {
    let report =
        run(&chain("acking: manual, script: 'emit([input.n]); ack(input); ack(input);'", ""));
    assert_eq!(alarms(&report)[0], "double-ack at bolt");
    assert!(message(&report, "double-ack").contains("acked [1] twice"));
    assert!(
        !alarms(&report).iter().any(|it| it.starts_with("unacked") || it.starts_with("timeout"))
    );
}

#[test]
fn a_second_ack_in_a_later_call_is_found_and_counted() {
    let keys =
        "state: {last: []}, script: 'for old in state.last { ack(old); } state.last = [input];'";
    let report = run(&chain(keys, ""));
    assert_eq!(alarms(&report), ["double-ack at bolt"]);
    assert_eq!(findings(&report)[0]["count"], 2);
}

#[test]
fn an_emit_anchored_to_an_acked_tuple_is_found() {
    let report = run(&chain("script: 'ack(input); emit([input.n]);'", ""));
    assert_eq!(alarms(&report)[0], "ack-before-emit at bolt");
}

#[test]
fn misused_acks_are_harmless_without_ackers() {
    let keys = "script: 'ack(input); ack(input); emit([1]); emit_unanchored(\"default\", [2]);'";
    assert_eq!(alarms(&run(&chain(keys, "config: {topology.acker.executors: 0}"))), NOTHING);
}

#[test]
fn an_error_names_its_tuple_and_its_effect() {
    let scenario = chain("script: 'if input.n == 2 { throw \"no two\"; }'", "");
    let report = run(&scenario);
    assert_eq!(alarms(&report)[0], "component-error at bolt");
    let words = message(&report, "component-error");
    assert!(
        words.contains("on [2], which killed its worker") && words.contains("no two"),
        "{words}"
    );
    let (_, report) = on_text("run", &scenario, &["--seed", "0", "--runtime", "flink"]);
    assert!(message(&report, "component-error").contains("failed the whole job"));
}

#[test]
fn a_row_that_runs_out_of_retries_names_who_failed_it() {
    let report = run(&chain("script: 'if input.n == 2 { fail(input); }'", ""));
    assert_eq!(alarms(&report), ["lost-message at rows"]);
    assert!(
        message(&report, "lost-message").contains("after 4 attempts, because `bolt` task 2 failed")
    );
}

#[test]
fn a_message_that_succeeds_in_the_end_is_not_endless() {
    let scenario = |failures: u32| {
        format!(
            "spouts: {{rows: {{fields: [n], values: [[1]], retries: forever}}}}
bolts: {{bolt: {{inputs: [rows], state: {{n: 0}}, script: 'state.n += 1; if state.n <= {failures} {{ fail(input); }}'}}}}
until: {{steps: 500}}"
        )
    };
    assert_eq!(alarms(&run(&scenario(15))), NOTHING);
    assert_eq!(alarms(&run(&scenario(1000))), ["endless-replay at bolt"]);
}

#[test]
fn faults_that_a_replay_makes_good_raise_nothing() {
    for fault in ["do: fail, nth: 2", "do: drop, nth: 2", "do: delay, nth: 2, for: 5s"] {
        let rest = format!("faults: [{{at: bolt, {fault}}}]");
        assert_eq!(alarms(&run(&chain("script: 'emit([input.n]);'", &rest))), NOTHING, "{fault}");
    }
}

#[test]
fn a_lost_ack_is_an_unacked_tuple_and_a_duplicate() {
    let report =
        run(&chain("script: 'emit([input.n]);'", "faults: [{at: bolt, do: skip-ack, nth: 2}]"));
    assert_eq!(alarms(&report), ["unacked-tuple at bolt", "duplicate-delivery at sink"]);
}

#[test]
fn a_crash_loses_nothing_of_a_filter_a_counter_or_a_deduplicator() {
    let crash = "faults: [{at: bolt, do: crash, time: 1s}]";
    let late_row = |keys| chain(keys, crash).replace("[3]]", "[2], {values: [9], time: 20s}]");
    for keys in [
        "script: 'if input.n == 1 { emit([1]); }'",
        "state: {sum: 0}, script: 'state.sum += input.n;'",
        "state: {seen: []}, script: 'if input.n !in state.seen { state.seen.push(input.n); emit([input.n]); }'",
    ] {
        assert_eq!(alarms(&run(&late_row(keys))), NOTHING, "{keys}");
    }
    let hoarder = late_row("state: {all: []}, script: 'state.all.push(input.n);'");
    assert_eq!(alarms(&run(&hoarder)), ["lost-message at bolt"]);
    let keyed = late_row("script: 'state[input.n.to_string()] = input;'");
    assert!(message(&run(&keyed), "lost-message").contains("holding 2 tuples"));
}

#[test]
fn a_scripted_batch_is_starved_but_a_forgetful_bolt_is_not() {
    let rest = "config: {topology.max.spout.pending: 2}\nuntil: {time: 70s}";
    let batch =
        run(&chain("acking: manual, state: {held: []}, script: 'state.held.push(input);'", rest));
    assert!(message(&batch, "batch-starved").contains("`rows` sends no more while 2 are pending"));
    assert_eq!(
        alarms(&run(&chain("acking: manual, script: '1'", rest))),
        ["unacked-tuple at bolt"]
    );
}

#[test]
fn a_slow_call_is_a_late_ack_rather_than_a_missing_one() {
    let report = run(&chain("latency: 70s, concurrency: 3, script: '1'", "until: {time: 65s}"));
    assert_eq!(alarms(&report), ["timeout-in-queue at bolt"]);
    assert!(message(&report, "timeout-in-queue").contains("spent 60 s in one call"));
}

#[test]
fn windows_must_fit_the_timeout_and_the_pending_limit() {
    let window =
        |window, rest| check(&chain(&format!("window: {window}, script: '1'"), rest), "storm");
    let too_long = window("{length: 20s, slide: 20s}", "");
    assert!(message(&too_long, "window-exceeds-timeout").contains("spans 40 s"));
    let too_many = window("{length: 8, slide: 8}", "config: {topology.max.spout.pending: 10}");
    assert!(message(&too_many, "window-exceeds-timeout").contains("only 10 may be pending"));
    assert_eq!(alarms(&window("{length: 15s, slide: 15s}", "")), NOTHING);
}

#[test]
fn only_a_window_that_fills_too_slowly_is_blamed_for_its_timeouts() {
    let scenario =
        chain("window: {length: 2, slide: 2}, script: 'emit([window.tuples.len()]);'", "");
    assert_eq!(alarms(&run(&scenario)), NOTHING);
    let slow = scenario.replace("[3]]", "{values: [3], time: 100s}]");
    assert_eq!(alarms(&run(&slow)), ["window-exceeds-timeout at bolt"]);
}

#[test]
fn one_hot_key_is_named_but_needs_a_thousand_tuples() {
    let scenario = |count: u32| {
        format!(
            "spouts: {{rows: {{fields: [k], generate: {{count: {count}, values: '[if n % 5 == 0 {{ n }} else {{ 7 }}]'}}}}}}
bolts: {{bolt: {{parallelism: 4, inputs: [{{from: rows, grouping: fields, fields: [k]}}]}}}}"
        )
    };
    assert!(message(&run(&scenario(1000)), "key-skew").contains("Its most frequent key is 7."));
    assert_eq!(alarms(&run(&scenario(999))), NOTHING);
}

#[test]
fn a_declared_stream_is_lint_but_only_an_emit_on_it_is_a_finding_of_the_run() {
    let scenario = chain("streams: {errors: [n]}, script: 'emit([input.n]);'", "");
    assert_eq!(alarms(&check(&scenario, "storm")), ["no-subscriber at bolt"]);
    assert_eq!(alarms(&run(&scenario)), NOTHING);
}

#[test]
fn settings_that_do_nothing_are_pointed_out() {
    let no_ackers = "config: {topology.acker.executors: 0, topology.max.spout.pending: 5}";
    assert_eq!(
        alarms(&check(&chain("script: '1'", no_ackers), "storm")),
        ["pending-ineffective at rows"]
    );
    let on_bolt = chain("config: {topology.max.spout.pending: 5}, script: '1'", "");
    assert_eq!(alarms(&check(&on_bolt, "storm")), ["pending-ineffective at bolt"]);
    let own_timeout = chain("script: '1'", "")
        .replace("rows: {", "rows: {config: {topology.message.timeout.secs: 5}, ");
    assert_eq!(alarms(&check(&own_timeout, "storm")), ["late-timeout at rows"]);
    assert_eq!(
        alarms(&run(&chain("script: '1'", "config: {topology.max.spout.pending: 500}"))),
        NOTHING
    );
}

#[test]
fn flink_findings_are_errors_only_on_the_runtime_that_they_break() {
    let scenario = "spouts:
  a: {parallelism: 2, streams: {x: [n], y: [n]}, values: [{stream: x, values: [1]}]}
bolts:
  merge:
    parallelism: 2
    concurrency: 4
    config: {topology.tick.tuple.freq.secs: 1}
    inputs: [{from: a, stream: x, grouping: fields, fields: [n]}, {from: a, stream: y, grouping: all}]
    fields: [n]
    script: state.last = input.n; emit([1]);
  keyed: {parallelism: 2, inputs: [{from: merge, grouping: fields, fields: [n]}]}
  random: {inputs: [{from: merge, grouping: none}]}";
    let broken = ["flink-refused at random", "flink-grouping-lost at merge"];
    assert_eq!(listed(&check(scenario, "flink"), Some("error")), broken);
    assert_eq!(alarms(&check(scenario, "flink2")), NOTHING);
    let changed = [
        "flink-no-acks at a",
        "flink-state-lost at merge",
        "flink-async-emit at merge",
        "flink-no-ticks at merge",
        "flink-source-task-lost at merge",
        "flink-keys-move at keyed",
        "flink-bottleneck at a",
        "flink-bottleneck at merge",
    ];
    assert_eq!(listed(&check(scenario, "storm"), Some("note")), [&broken[..], &changed].concat());
}

#[test]
fn windows_that_the_pending_limit_cannot_fill_are_named() {
    for timeouts in [true, false] {
        let report = run(&format!(
            "config: {{topology.max.spout.pending: 10, topology.enable.message.timeouts: {timeouts}}}
spouts: {{rows: {{fields: [n], generate: {{count: 20, values: '[n]'}}}}}}
bolts: {{bolt: {{parallelism: 3, inputs: [rows], window: {{length: 5, slide: 5}}, script: '1'}}}}"
        ));
        assert!(message(&report, "window-exceeds-timeout").contains("while 10 are pending"));
    }
}

#[test]
fn trees_that_begin_while_their_acker_is_down_are_blamed_on_its_death() {
    let report = run("config: {topology.workers: 3, topology.acker.executors: 3}
spouts: {rows: {fields: [n], generate: {count: 30, values: '[n]'}, rate: 5}}
bolts: {bolt: {inputs: [rows], parallelism: 3}}
faults: [{at: bolt, task: 1, do: crash, time: 1100ms}]");
    assert_eq!(alarms(&report), ["duplicate-delivery at bolt"]);
    assert!(message(&report, "duplicate-delivery").contains("ledger was lost when `__acker`"));
}

#[test]
fn a_queue_that_is_long_through_backpressure_points_at_the_slow_bolt() {
    let report =
        run("config: {topology.executor.receive.buffer.size: 2, topology.message.timeout.secs: 1}
spouts: {rows: {fields: [n], generate: {count: 20, values: '[n]'}}}
bolts:
  pass: {inputs: [rows], fields: [n], script: 'emit([input.n]);'}
  slow: {inputs: [pass], latency: 900ms}
until: {time: 10s}");
    let queued = findings(&report).iter().filter(|it| it["code"] == "timeout-in-queue");
    let remedies: Vec<_> = queued.map(|it| it["remedy"].as_str().unwrap()).collect();
    assert!(remedies.len() == 2 && remedies.iter().all(|it| it.contains("`slow`")), "{remedies:?}");
}

#[test]
fn replays_that_run_out_are_not_endless() {
    let scenario = "spouts: {a: {fields: [n], values: [1], retries: 12}}
bolts: {b: {inputs: [a], script: 'fail(input);'}}";
    assert_eq!(alarms(&on_text("run", scenario, &["--seed", "0"]).1), ["lost-message at a"]);
}
