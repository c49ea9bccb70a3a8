//! A pass says what it rests on.

use serde_json::{Value as Json, json};

use crate::{DOUBLE, Project};

/// `a` passes on only rows above 5, which `s` lacks.
const FILTER: &str = "
spouts: {s: {fields: [n], values: [1, 2]}}
bolts:
  a: {inputs: [s], fields: [n], script: 'if input.n > 5 { emit([input.n]); }'}
  b: {inputs: [a]}
  both: {inputs: [s, a]}
";

fn unexercised(findings: &Json) -> Vec<&str> {
    let findings = findings.as_array().expect("a list").iter();
    let findings = findings.filter(|it| it["code"] == "never-exercised");
    findings.filter_map(|it| it["component"].as_str()).collect()
}

#[test]
fn an_expectation_that_no_tuple_tests_is_a_warning() {
    for (expect, bolts) in [
        ("{at: b, every: input.n < 0}", &["b"][..]),
        ("{at: b, count: {max: 5}}", &["b"]),
        ("{at: b, no_finding: double-ack}", &["b"]),
        ("{at: both, from: a, every: input.n < 0}", &["both"]),
        ("{at: both, from: s, every: input.n > 0}", &[]),
        ("{at: b, count: 0, every: input.n < 0}, {at: both, from: a, tuples: []}", &[]),
        ("{at: b, every: input.n < 0, runtime: flink}", &[]),
        ("", &[]),
    ] {
        let project = Project::with(&[("a.yaml", &format!("{FILTER}expect: [{expect}]"))]);
        assert_eq!(
            unexercised(&project.json("test a.yaml", 0)["tests"][0]["findings"]),
            bolts,
            "{expect}"
        );
        assert_eq!(unexercised(&project.json("run a.yaml --seed 0", 0)["findings"]), bolts);
        project.run("test a.yaml --deny never-exercised", bolts.len() as i32);
    }
    let text = format!("{FILTER}expect: [{{at: b, every: input.n < 0}}]");
    let project =
        Project::with(&[("a.yaml", &text), ("b.yaml", &format!("{text}\nallow: never-exercised"))]);
    project.run("test a.yaml", 0).mentions(&[
        "warning[never-exercised] at b",
        "a.yaml:7:18",
        "1 warning",
    ]);
    assert_eq!(unexercised(&project.json("run a.yaml", 0)["findings"]), ["b"]);
    assert!(!project.run("test b.yaml --deny warnings", 0).stdout.contains("warning"));
    project.run("check a.yaml --deny never-exercised", 0).mentions(&["only a run can raise"]);
}

#[test]
fn a_bolt_that_one_seed_reaches_is_exercised() {
    let text = "spouts: {s: {fields: [n], values: [1], reliable: false}}\nbolts: {b: {inputs: [s]}}
faults: [{at: b, do: drop, chance: 0.5}]\nexpect: [{at: b, every: input.n > 0}]";
    let project = Project::with(&[("a.yaml", text)]);
    project.run("test a.yaml --seeds 20 --deny never-exercised", 1);
    assert_eq!(project.json("test a.yaml --seeds 20", 0)["tests"][0]["findings"], json!([]));
}

#[test]
fn a_bolt_that_a_guess_never_reaches_is_a_warning() {
    let text = "spouts: {s: {fields: [n], values: [1]}}
bolts:
  guess: {inputs: [s], fields: [n], streams: {errors: [n]}}
  usual: {inputs: [guess]}
  log: {inputs: [{from: guess, stream: errors}], fields: [n], script: 'emit([1]);'}
  store: {inputs: [log]}";
    let project = Project::with(&[("a.yaml", text)]);
    assert_eq!(
        unexercised(&project.json("test a.yaml", 0)["tests"][0]["findings"]),
        ["log", "store"]
    );
    assert_eq!(
        unexercised(&project.json("diff a.yaml --to jstorm", 0)["findings"]),
        ["log", "store"]
    );
}

#[test]
fn a_pass_says_what_was_still_under_way() {
    let text = "spouts: {s: {fields: [n], values: [1, 2]}}
bolts: {b: {inputs: [s], acking: manual, script: '1'}}\nuntil: {time: 10s}";
    let slow =
        text.replace("acking: manual", "latency: 1m").replace("2]", "2, 3], reliable: false");
    let project = Project::with(&[("a.yaml", text), ("slow.yaml", &slow)]);
    let pending = "2 messages of `s` were still pending, with 2 tuples unacked at `b`";
    for line in ["test a.yaml", "test a.yaml --seeds 4", "run a.yaml --seed 0"] {
        project.run(line, 0).mentions(&[pending]);
    }
    project.run("test a.yaml --junit j.xml", 0);
    assert!(String::from_utf8_lossy(&project.read("j.xml")).contains(pending));
    assert_eq!(project.json("run a.yaml", 0)["pending"], json!({"s": {"messages": 2}}));
    project.run("test slow.yaml", 0).mentions(&["2 tuples were still queued at `b`"]);
}

#[test]
fn a_pass_says_when_its_checks_could_not_have_failed() {
    let untracked = "no message of `numbers` was tracked to its end";
    let no_failure = "expect: [{at: numbers, failed: 0}]";
    for (text, note) in [
        (format!("{DOUBLE}{no_failure}\nruntimes: flink"), untracked),
        (format!("{DOUBLE}{no_failure}\nconfig: {{topology.acker.executors: 0}}"), untracked),
        (DOUBLE.replace("[3]]", "[3]], reliable: false") + no_failure, untracked),
        (
            format!("{DOUBLE}expect: [{{status: until, runtime: flink}}]"),
            "no expectation is for storm",
        ),
        (DOUBLE.replace("[[1], [2], [3]]", "[]"), "no tuple was emitted"),
        (format!("{DOUBLE}expect: [{{at: sink, contains: []}}]"), "always holds"),
        (format!("{DOUBLE}expect: [{{at: sink, count: {{min: 0}}}}]"), "always holds"),
        (format!("{DOUBLE}expect: [{{at: numbers, acked: {{min: 0}}}}]"), "always holds"),
        (
            format!(
                "{DOUBLE}faults: [{{at: sink, do: drop, nth: 1}}]\nexpect: [{{at: numbers, complete_latency: {{worst: 1s}}}}]"
            ),
            "leaves out 1 message that timed out",
        ),
    ] {
        Project::with(&[("a.yaml", &text)]).run("test a.yaml", 0).mentions(&[note]);
    }
    let sound = Project::with(&[("a.yaml", &format!("{DOUBLE}{no_failure}"))]);
    sound.run("test a.yaml", 0).mentions(&["... ok\n\ntest result: ok. 1 passed; 0 failed\n"]);
}

#[test]
fn a_recording_says_when_it_proves_nothing() {
    let silent = DOUBLE.replace("emit([input.n * 2]);", "1");
    let failing = format!("{DOUBLE}expect: [{{at: sink, count: 4}}]");
    let again = format!("{silent}replay: a.trace");
    let project =
        Project::with(&[("a.yaml", &silent), ("again.yaml", &again), ("b.yaml", &failing)]);
    project.run("check again.yaml", 2).mentions(&["`a.trace` cannot be read"]);
    project.run("run a.yaml --record a.trace", 0);
    project.run("check again.yaml", 0);
    for line in ["replay a.trace --against a.yaml", "test again.yaml"] {
        project.run(line, 0).mentions(&["nothing was compared"]);
    }
    project.run("a.trace --set double.parallelism=2", 2).mentions(&["cannot change a trace"]);
    project.run("test a.trace --runtime flink", 0).mentions(&["do not change a trace"]);
    project.run("test b.yaml --failures out", 1);
    project.run("test out", 0).mentions(&["repeats a failure"]);
}

#[test]
fn other_yaml_is_counted_and_no_test_is_dropped_unsaid() {
    let includes =
        |other| format!("includes: [{{file: {other}}}]\nspouts: [{{id: {other}, className: a.S}}]");
    let project = Project::with(&[
        ("t/a.ymal", DOUBLE),
        ("t/compose.yaml", "services: {}\nports: [80]\nhosts: {a: {env: {}}}"),
        ("t/bots.yml", "bots: {a: {command: x}}"),
        ("t/http.yaml", "expect: {status: 200}"),
        ("loop/x.flux", &includes("y.flux")),
        ("loop/y.flux", &includes("x.flux")),
        ("none/x.txt", ""),
    ]);
    let said = project.run("test t none", 0);
    said.mentions(&[
        "1 passed; 0 failed; 3 other YAML files left out",
        "t/bots.yml",
        "trace in none",
    ]);
    assert_eq!(
        project.json("test t", 0)["left_out"],
        json!(["t/bots.yml", "t/compose.yaml", "t/http.yaml"])
    );
    project.run("test t t/http.yaml", 2);
    assert_eq!(project.json("test t loop", 0)["passed"], 3);
}

#[test]
fn a_scenario_with_misspelt_sections_is_bad_input() {
    for text in [
        DOUBLE.replace("spouts:", "spout:").replace("bolts:", "bolt:") + "expect: []",
        DOUBLE.replace("spouts:", "Spouts:").replace("bolts:", "Bolts:"),
        "topolgy: {flux: f.flux}".to_owned(),
        "spuots: {s: {fields: [n]}}".to_owned(),
        "source: {}\nexpects: [{at: b, count: 1}]".to_owned(),
    ] {
        let project = Project::with(&[("a.yaml", &text), ("b.yaml", DOUBLE)]);
        project.run("test .", 2).mentions(&["did you mean", "1 passed"]);
    }
}
