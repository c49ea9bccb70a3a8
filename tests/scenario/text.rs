//! Users' text stays text, whichever command prints it.

use serde_json::json;

use super::{Outcome, Project};

/// Colour, a bell, a one-byte escape, a return, a delete, and an override of the writing direction.
const STEERING: &str = "\u{1b}[31m\u{7}\u{9b}\r\u{7f}\u{202e}";

fn project() -> Project {
    let [name, spout, bolt, field] = ["n", "s", "b", "f"].map(|it| format!("{it}{STEERING}"));
    let scenario = json!({
        "name": name,
        "spouts": {&spout: {"fields": [field], "values": [[STEERING]], "retries": 0}},
        "bolts": {&bolt: {"inputs": [spout], "script": "log(input[0]); throw input[0]"}},
        "expect": [{"at": bolt, "tuples": [[name]]}],
    });
    let flux = json!({
        "includes": [{"file": name}],
        "spouts": [{"id": spout, "className": name}],
        "bolts": [{"id": bolt, "className": name}],
        "streams": [{"from": spout, "to": bolt, "grouping": {"type": "FIELDS", "args": [field]}}],
    });
    let wrong = json!({"spouts": {spout: {"file": name}}});
    let escaped = |json: serde_json::Value| {
        json.to_string().replace('\u{9b}', "\\u009b").replace('\u{7f}', "\\u007f")
    };
    Project::with(&[
        ("a.yaml", &escaped(scenario)),
        ("flux.yaml", &escaped(flux)),
        ("wrong.yaml", &escaped(wrong)),
    ])
}

#[test]
fn no_command_lets_a_name_or_a_value_steer_the_terminal() {
    let project = project();
    let mut lines = vec![
        "run a.yaml --seed 0 --record a.trace",
        "run a.yaml --seed 0 --format json",
        "run a.yaml --collect nobody",
        "run wrong.yaml",
        "check flux.yaml",
        "init flux.yaml",
        "test a.yaml",
        "plan a.yaml --explain",
        "plan a.yaml --format json",
        "plan a.yaml --format dot",
        "plan a.yaml --format mermaid",
        "replay a.trace",
        "trace a.trace",
    ];
    // Only there can a folder have such a name. The second export is refused.
    lines.extend(["export a.yaml --to flux"; if cfg!(unix) { 2 } else { 0 }]);
    for line in lines {
        let Outcome { stdout, stderr, .. } = project.run(line);
        let said = stdout + stderr.as_str();
        assert!(said.contains("31m"), "`{line}` shows no name:\n{said}");
        let steers = |it: char| STEERING.contains(it) && !it.is_ascii_graphic();
        assert!(!said.contains(steers), "`{line}` said {said:?}");
    }
}

#[test]
fn what_is_escaped_reads_back_the_same() {
    let project = project();
    assert_eq!(project.json("plan a.yaml")["name"], format!("n{STEERING}"));
    project.write("started.yaml", project.run("init flux.yaml").stdout);
    let plan = project.json("plan started.yaml");
    assert_eq!(plan["storm"]["components"][0]["id"], format!("s{STEERING}"));
}
