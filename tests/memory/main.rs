//! Whatever grows, a run of the real binary ends as `limit` and names it.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a failure should stop the test")]

use std::process::{Command, Output};

/// An endless spout `s`, and a bolt `big` that makes a different text of 20 kB from each row.
const SOURCE: &str = "
spouts: {s: {fields: [n], reliable: false, generate: {count: 1000000000, values: '[n]'}}}
bolts:
  big:
    inputs: [s]
    fields: [v]
    state: {text: xxxxx}
    script: |
      if state.text.bytes < 20000 { for i in 0..12 { state.text += state.text; } }
      emit([state.text + input.n]);
";
const BATCH: &str = "use: batch, with: {size: 1000000000}";
/// Otherwise the queue of a slow bolt may grow faster than what is kept behind it.
const SHORT_QUEUES: &str = "--set topology.executor.receive.buffer.size=64";
const SCHEDULES: [&str; 2] = ["--seed 0", "--threads 2"];

fn scenario(bolt: &str) -> String {
    format!("{SOURCE}  it: {{inputs: [big], {bolt}}}\n")
}

/// Runs `line` in a shell, in a folder with these files. `$0` is the binary.
fn shell(line: &str, files: &[(&str, &str)]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut shell = Command::new("sh");
    shell.current_dir(&folder).args(["-c", line, env!("CARGO_BIN_EXE_stormglass")]);
    shell.output().unwrap()
}

/// Why the run ended. The `ulimit` keeps a fault in the budget from filling the machine.
fn cause(ulimit: &str, scenario: &str, flags: &str) -> String {
    let line = format!(r#"ulimit {ulimit} && exec "$0" run a.yaml --format json {flags}"#);
    let output = shell(&line, &[("a.yaml", scenario)]);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["status"], "limit", "{line}");
    report["cause"].as_str().unwrap().to_owned()
}

fn assert_named(scenario: &str, flags: &str, holder: &str) {
    for schedule in SCHEDULES {
        let cause = cause("-v 2000000", scenario, &format!("--max-memory 80M {schedule} {flags}"));
        assert!(
            cause.contains("budget of 80 MiB") && cause.contains(holder),
            "{schedule}: {cause}"
        );
    }
}

#[test]
fn a_queue_is_named() {
    assert_named(&scenario("latency: 1h"), "", "the queue of `it`");
}

#[test]
fn a_tasks_state_is_named() {
    let window = "window: {length: 1000000000, slide: 1000000000}, script: '1'";
    for bolt in [
        BATCH,
        window,
        "use: count, with: {by: [v]}",
        "script: 'state[input.v.sub_string(20480)] = input'",
    ] {
        assert_named(&scenario(bolt), SHORT_QUEUES, "the state of `it`");
    }
}

#[test]
fn pending_messages_are_named() {
    let scenario = "
config: {topology.enable.message.timeouts: false}
spouts:
  s:
    fields: [n]
    state: {text: xxxxx, n: 0}
    script: |
      if state.n == 0 { for i in 0..12 { state.text += state.text; } }
      state.n += 1;
      emit_with_id(state.text + state.n, [1]);
bolts: {it: {inputs: [s], acking: manual, script: '1'}}";
    assert_named(scenario, "", "the pending messages of `s`");
}

#[test]
fn the_default_budget_fits_a_ulimit() {
    for ulimit in ["-v 400000", "-d 200000"] {
        for schedule in ["--seed 0", "--threads 64"] {
            let cause = cause(ulimit, &scenario(&format!("parallelism: 30, {BATCH}")), schedule);
            assert!(cause.contains("memory budget"), "{ulimit} {schedule}: {cause}");
        }
    }
}

#[test]
fn a_size_needs_a_unit_and_room_for_the_program() {
    for (size, help) in [("512", "such as 512M"), ("10M", "at least 32M")] {
        let output = shell(&format!(r#""$0" run word-count --max-memory {size}"#), &[]);
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(help));
    }
}

#[test]
fn collected_tuples_are_named() {
    assert_named(
        &scenario("parallelism: 1"),
        &format!("--collect it {SHORT_QUEUES}"),
        "the tuples collected at `it`",
    );
}

#[test]
fn small_tests_pass_beside_and_after_one_that_grows() {
    let small = "
spouts: {s: {fields: [n], generate: {count: 2000, values: '[n]'}}}
bolts: {sink: {inputs: [s]}}
expect: [{at: sink, count: 2000}]";
    let large = scenario("latency: 1h") + "expect: [{at: it, count: 1}]";
    let files = [("a.yaml", &*large), ("b.yaml", small), ("c.yaml", small)];
    for jobs in [1, 2] {
        let line =
            format!(r#"ulimit -v 2000000 && "$0" test . --max-memory 80M --seeds 3 --jobs {jobs}"#);
        let text = String::from_utf8(shell(&line, &files).stdout).unwrap();
        assert!(text.contains("the queue of `it`") && text.contains("2 passed"), "{text}");
    }
}

#[test]
fn diff_holds_equal_tuples_once_and_names_the_run_that_filled_the_memory() {
    let diff = |rows: &str| {
        let text = scenario("parallelism: 1").replace("1000000000", rows);
        let line =
            format!(r#""$0" diff a.yaml --seeds 2 --max-memory 120M {SHORT_QUEUES} --format json"#);
        serde_json::from_slice::<serde_json::Value>(&shell(&line, &[("a.yaml", &text)]).stdout)
            .unwrap()
    };
    // These are 44 MB. With the program itself, one copy fits and two do not.
    assert_eq!(diff("2200")["verdict"], "same");
    let report = diff("1000000000");
    assert_eq!(report["verdict"], "unknown");
    assert!(report["to"]["cause"].to_string().contains("first run on storm"), "{}", report["to"]);
}
