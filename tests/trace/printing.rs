//! `stormglass trace`.

use serde_json::{Value as Json, json};

use crate::{DOUBLE, Project};

const JOINED: &str = "
spouts:
  left: {fields: [n], values: [[1], [2]]}
  right: {fields: [n], values: [[30], [40]]}
bolts:
  both: {inputs: [left, right], fields: [n], script: 'emit([input.n + 100]);'}
  sink: {inputs: [both]}
";

/// One field of the events of one kind.
fn column(lines: &[Json], event: &str, field: &str) -> Json {
    lines.iter().filter(|line| line["event"] == event).map(|line| line[field].clone()).collect()
}

#[test]
fn an_edge_and_a_message_are_the_same_on_every_runtime() {
    let project = Project::with(&[("a.yaml", JOINED)]);
    for runtime in ["storm", "flink", "flink2"] {
        project.run(&format!("run a.yaml --seed 0 --runtime {runtime} --record a.trace"), 0);
        let edge = project.run("trace a.trace --edge right:both", 0).lines();
        assert_eq!(column(&edge, "execute", "values"), json!([[30], [40]]), "{runtime}");
        let tree = project.run("trace a.trace --message left:2 --task sink", 0).lines();
        assert_eq!(column(&tree, "execute", "values"), json!([[102]]), "{runtime}");
    }
}

#[test]
fn a_message_shows_each_attempt() {
    let scenario = format!("{DOUBLE}faults: [{{at: sink, do: fail, nth: 2}}]");
    let project = Project::with(&[("a.yaml", &scenario)]);
    project.run("run a.yaml --seed 0 --record a.trace", 0);
    let tree = project.run("trace a.trace --message 2", 0).lines();
    assert_eq!(column(&tree, "emit", "values"), json!([[2], [4], [2], [4]]));
    assert_eq!(column(&tree, "message-failed", "message"), json!([2]));
    assert_eq!(column(&tree, "message-acked", "message"), json!([2]));
}

#[test]
fn a_task_shows_what_it_did_and_was_sent() {
    let project = Project::with(&[("a.yaml", DOUBLE)]);
    let report = project.json("run a.yaml --record a.trace", 0);
    let id = &report["components"]["double"]["tasks"][0]["id"];
    let lines = project.run(&format!("trace a.trace --task {id}"), 0).lines();
    assert!(lines.iter().all(|line| line["task"] == *id || line["to_task"] == *id));
    assert_eq!(column(&lines, "emit", "values"), json!([[2], [4], [6]]));
}

#[test]
fn unknown_names_are_answered_with_the_known_ones() {
    let project = Project::with(&[("a.yaml", DOUBLE)]);
    project.run("run a.yaml --record a.trace", 0);
    project.run("trace a.trace --edge numbers:sink", 2).mentions(&["numbers:double, double:sink"]);
    project.run("trace a.trace --task 99", 2).mentions(&["no task `99`", "double"]);
    project.run("replay a.trace --collect numbers", 2).mentions(&["double, sink"]);
}

#[test]
fn tuples_cannot_steer_the_terminal() {
    let scenario = DOUBLE.replace("[[1], [2], [3]]", r#"[["\e[2J\u009b"]]"#).replace(" * 2", "");
    let project = Project::with(&[("a.yaml", &scenario)]);
    project.run("run a.yaml --record a.trace", 0);
    let said = project.run("trace a.trace --edge double:sink", 0);
    assert!(!said.stdout.contains(['\x1b', '\u{9b}']));
    assert_eq!(column(&said.lines(), "execute", "values"), json!([["\x1b[2J\u{9b}"]]));
}
