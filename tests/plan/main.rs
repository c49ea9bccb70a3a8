//! `stormglass plan`, through the real binary.

use std::process::{Command, Output};

use serde_json::{Value as Json, json};

fn plan(arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command.arg("plan").args(arguments).output().expect("the binary starts")
}

fn printed(arguments: &[&str]) -> String {
    let output = plan(arguments);
    assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("the output is UTF-8")
}

fn parsed(arguments: &[&str]) -> Json {
    serde_json::from_str(&printed(arguments)).expect("the output is JSON")
}

fn printed_for(scenario: &Json, arguments: &[&str]) -> String {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = folder.path().join("scenario.yaml");
    std::fs::write(&file, scenario.to_string()).expect("the scenario is written");
    printed(&[&[&*file.to_string_lossy()], arguments].concat())
}

#[test]
fn word_count_has_the_articles_task_table_on_flink() {
    let plan = parsed(&["word-count", "--format", "json"]);
    let table = json!({"source": [1, 2], "counter": [3, 4], "sink": [5, 6], "tokenizer": [7, 8]});
    assert_eq!(plan["flink"]["component_to_sorted_tasks"], table);
    assert_eq!(plan["flink"]["task_to_component"]["7"], "tokenizer");
    assert_eq!(plan["flink"]["refused"], json!([]));
    assert_eq!(plan["storm"]["task_to_component"]["1"], "__acker");
    assert_eq!(
        plan["storm"]["edges"][0],
        json!({"from": "source", "to": "tokenizer", "stream": "default", "grouping": "shuffle"})
    );
}

#[test]
fn flink_json_is_what_flink_gives_for_word_count() {
    let vectors: Json =
        serde_json::from_str(include_str!("../fixtures/vectors/plans.json")).expect("JSON");
    assert_eq!(parsed(&["word-count", "--format", "flink-json"]), vectors[0]["plan"]);
}

#[test]
fn each_runtime_replaces_its_own_side() {
    let sides = |runtimes: &[&str]| {
        let plan = parsed(&[&["join", "--format", "json"], runtimes].concat());
        [plan["storm"]["runtime"].clone(), plan["flink"]["runtime"].clone()]
    };
    assert_eq!(sides(&[]), ["storm", "flink"]);
    assert_eq!(sides(&["--runtime", "flink2"]), ["storm", "flink2"]);
    assert_eq!(sides(&["--runtime", "flink2", "--runtime", "jstorm"]), ["jstorm", "flink2"]);
}

#[test]
fn a_refusal_is_a_result_with_its_cause_and_the_real_exception() {
    let plan = parsed(&["cycle", "--format", "json", "--explain"]);
    let flink = &plan["flink"];
    assert_eq!(
        [&flink["refused"][0]["cause"], &flink["refused"][0]["exception"]],
        ["cycle", "RuntimeException"]
    );
    assert_eq!(flink["nodes"], json!([]));
    let last = flink["sweeps"].as_array().and_then(|sweeps| sweeps.last()).expect("a sweep");
    assert_eq!(last["translated"], json!([]));
    assert_ne!(last["waiting"], json!({}));
}

#[test]
fn flink_json_of_a_refused_topology_says_why_on_stderr() {
    let output = plan(&["cycle", "--format", "flink-json"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("cycle"));
    assert_eq!(serde_json::from_slice::<Json>(&output.stdout).ok(), Some(json!({"nodes": []})));
}

/// A split bolt, a merge, an unread spout, several workers, and more tasks than executors.
fn everything() -> Json {
    let by_id = |from| json!({"from": from, "grouping": "fields", "fields": ["id"]});
    json!({
        "name": "orders",
        "config": {"topology.workers": 2},
        "spouts": {
            "orders": {"parallelism": 2, "fields": ["id"], "values": [[1]]},
            "payments": {"fields": ["id"], "values": [[1]]},
            "spare": {"fields": ["id"], "values": [[1]]},
        },
        "bolts": {
            "router": {
                "parallelism": 2, "tasks": 3, "inputs": [by_id("orders"), by_id("payments")],
                "streams": {"ok": ["id"], "rejected": ["id"]},
            },
            "billing": {"inputs": [{"from": "router", "stream": "ok", "grouping": "global"}]},
        },
    })
}

#[test]
fn text_shows_both_graphs_their_tables_and_the_sweeps() {
    insta::assert_snapshot!("flink", printed_for(&everything(), &["--explain"]));
    insta::assert_snapshot!(
        "flink2",
        printed_for(&everything(), &["--explain", "--runtime", "flink2"])
    );
    insta::assert_snapshot!("refused", printed(&["cycle", "--explain"]));
}

#[test]
fn pictures_show_both_graphs() {
    insta::assert_snapshot!("dot", printed_for(&everything(), &["--format", "dot"]));
    insta::assert_snapshot!("mermaid", printed_for(&everything(), &["--format", "mermaid"]));
}

#[test]
fn users_text_stays_text() {
    let id = "a\"] --> <b>&amp;\\N\u{1b}[2J\n";
    let scenario = json!({
        "name": "odd",
        "spouts": {id: {"streams": {id: [id], "other": ["v"]}}},
        "bolts": {"end": {"inputs": [{"from": id, "stream": id, "grouping": "partial_key", "fields": [id]}]}},
    });
    let [text, dot, mermaid] = ["text", "dot", "mermaid"]
        .map(|format| printed_for(&scenario, &["--explain", "--format", format]));
    assert!([&text, &dot, &mermaid].iter().all(|output| !output.contains('\u{1b}')));
    assert!(text.contains(r#"a"] --> <b>&amp;\N\u{1b}[2J\n"#), "{text}");
    assert!(dot.contains(r#"[label="a\"] --> <b>&amp;amp;\\N\\u{1b}[2J\\n ×1"#), "{dot}");
    assert!(mermaid.contains("[[\"a#34;#93; --#62; #60;b#62;#38;amp#59;#92;N"), "{mermaid}");
}
