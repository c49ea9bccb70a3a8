//! `run --record`, and `replay`.

use std::collections::HashSet;
use std::fmt::Write;

use serde_json::{Value as Json, json};

use crate::{DOUBLE, Project};

/// What the sink receives depends on the order in which three tasks reach the mixer.
pub const ORDER_SENSITIVE: &str = "
spouts:
  numbers: {parallelism: 3, fields: [n], generate: {count: 18, values: '[n]'}}
bolts:
  pass: {parallelism: 3, inputs: [numbers], fields: [n], script: 'emit([input.n]);'}
  mixer:
    inputs: [pass]
    fields: [mix]
    state: {mix: 0}
    script: state.mix = (state.mix * 31 + input.n) % 1000003; emit([state.mix]);
  sink: {inputs: [mixer]}
";

/// A replay's JSON without its verdict, which must be `verified`.
#[track_caller]
fn verified(mut replay: Json) -> Json {
    let verdict = replay.as_object_mut().and_then(|fields| fields.remove("replay"));
    assert_eq!(verdict, Some(json!({"result": "verified"})));
    replay
}

#[test]
fn two_hundred_threaded_runs_each_replay_to_their_own_digest() {
    let project = Project::with(&[("mix.yaml", ORDER_SENSITIVE)]);
    let (mut digests, mut results) = (HashSet::new(), HashSet::new());
    for run in 0..200 {
        let threads = 2 + run % 4;
        let line = format!("run mix.yaml --threads {threads} --record {run}.trace --collect sink");
        let recorded = project.json(&line, 0);
        let replayed = project.json(&format!("replay {run}.trace --collect sink"), 0);
        assert_eq!(verified(replayed), recorded);
        digests.insert(recorded["digest"].to_string());
        results.insert(recorded["received"].to_string());
    }
    assert!(digests.len() > 1 && results.len() > 1, "every run took the same order");
}

#[test]
fn faults_replay_on_every_runtime_and_driver() {
    let faults = "faults: [{at: double, do: drop, nth: 2}, {at: sink, do: fail, chance: 0.3}]";
    let project = Project::with(&[("a.yaml", &format!("{DOUBLE}{faults}"))]);
    for runtime in ["storm", "jstorm", "flink", "flink2"] {
        for driver in ["--seed 3", "--threads 3", "--threads 2 --findings"] {
            let line = format!("run a.yaml --runtime {runtime} {driver} --record a.trace");
            let recorded = project.json(&line, 0);
            assert_eq!(verified(project.json("replay a.trace", 0)), recorded, "{line}");
        }
    }
}

#[test]
fn recording_does_not_change_a_seeded_run() {
    let project = Project::with(&[("mix.yaml", ORDER_SENSITIVE)]);
    let plain = project.json("run mix.yaml --seed 5", 0);
    assert_eq!(project.json("run mix.yaml --seed 5 --record a.trace", 0), plain);
}

fn counting(spout: &str) -> String {
    format!(
        "config: {{topology.max.spout.pending: 1000}}\n\
         spouts: {{lines: {spout}}}\nbolts: {{sink: {{parallelism: 2, inputs: [lines]}}}}"
    )
}

/// Lines that do not compress.
fn noise(lines: u64) -> String {
    (1..=lines).fold(String::new(), |mut text, line| {
        let bits = line.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        writeln!(text, "{:016x}{:016x}", bits ^ bits >> 29, bits.rotate_left(7) ^ bits >> 13)
            .expect("room");
        text
    })
}

#[test]
fn a_long_run_keeps_its_file_once_and_under_a_byte_for_each_tuple() {
    let input = noise(500);
    let scenario = counting("{file: in.txt, repeat: 60}");
    let project = Project::with(&[("a.yaml", &scenario), ("in.txt", &input)]);
    let recorded = project.json("run a.yaml --record a.trace", 0);
    assert!(recorded["steps"].as_u64() > Some(100_000));
    assert_eq!(recorded["components"]["sink"]["executed"], 30_000);
    assert!(project.read("a.trace").len() < input.len() + 30_000);
    ["a.yaml", "in.txt"].into_iter().for_each(|name| project.remove(name));
    assert_eq!(verified(project.json("replay a.trace", 0)), recorded);
}

#[test]
fn of_a_large_file_only_what_was_read_is_kept() {
    let input = noise(300_000);
    let project = Project::with(&[("a.yaml", &counting("{file: in.txt}")), ("in.txt", &input)]);
    let recorded = project.json("run a.yaml --record a.trace --max-steps 110000", 0);
    assert!(project.read("a.trace").len() < input.len() / 3);
    project.remove("in.txt");
    assert_eq!(verified(project.json("replay a.trace", 0)), recorded);
}

#[test]
fn secrets_are_masked_and_tuples_are_said_not_to_be() {
    let config = "config: {db.password: hunter2}";
    let project = Project::with(&[("a.yaml", &format!("{DOUBLE}{config}"))]);
    let said = project.run("run a.yaml --record a.trace", 0);
    assert!(said.stderr.contains("tuples are not masked") && said.stderr.contains("db.password"));
    let stored = project.run("trace a.trace --scenario", 0).stdout;
    assert!(stored.contains("db.password") && !stored.contains("hunter2"), "{stored}");
    project.run("replay a.trace", 0);
}

#[test]
fn a_stalled_run_fails_and_its_replay_does_not() {
    let stalls = DOUBLE.replace("inputs: [numbers],", "inputs: [numbers], acking: manual,");
    let scenario = format!("{stalls}config: {{topology.enable.message.timeouts: false}}");
    let project = Project::with(&[("a.yaml", &scenario)]);
    assert_eq!(project.json("run a.yaml --record a.trace", 1)["status"], "stalled");
    let replayed = project.json("replay a.trace --findings", 0);
    assert_eq!(replayed["findings"][0]["code"], "unacked-tuple");
}

#[test]
fn a_row_that_could_not_be_read_fails_again_in_the_replay() {
    let rows = format!("n,pad\n{}x,y\n", format!("1,{}\n", "p".repeat(9000)).repeat(1000));
    let scenario = counting("{file: in.csv, fields: [n]}");
    let project = Project::with(&[("a.yaml", &scenario), ("in.csv", &rows)]);
    let recorded = project.json("run a.yaml --seed 1 --record a.trace", 1);
    assert!(recorded.to_string().contains("in.csv, line 1002: `n` holds whole numbers"));
    project.remove("in.csv");
    assert_eq!(verified(project.json("replay a.trace", 0)), recorded);
}

#[test]
fn recorded_rows_serve_a_spout_whose_fields_have_changed() {
    let reading = |fields: &str| {
        format!(
            "spouts: {{s: {{file: in.csv, fields: [{fields}]}}}}\nbolts:\n  sink: {{inputs: [b]}}\n  \
             b: {{inputs: [s], fields: [b], script: 'emit([input.b]);'}}"
        )
    };
    let project = Project::with(&[("a.yaml", &reading("a, b")), ("in.csv", "a,b,c\n1,x,3\n")]);
    project.run("run a.yaml --record a.trace", 0);
    project.write("in.csv", "a,b,c,d\n5,y,6,7\n");
    for fields in ["b", "b, A", "b, c"] {
        project.write("a.yaml", reading(fields));
        project.run("replay a.trace --against a.yaml", 0).mentions(&["the same 1 tuple"]);
    }
    project.write("a.yaml", format!("replay: a.trace\n{}", reading("b, c").replace(".b]", ".c]")));
    assert_eq!(project.json("run a.yaml --collect sink", 0)["received"]["sink"][0]["values"][0], 3);
    project.write("a.yaml", reading("b, d"));
    project.run("replay a.trace --against a.yaml", 2).mentions(&["no column `d`"]);
}
