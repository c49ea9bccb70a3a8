//! `check`, `schema`, the bundled scenarios and the examples in the docs.

use serde_json::json;
use stormglass::Scenario;

use super::{Project, assert_says};

#[test]
fn the_bundled_word_count_has_flinks_task_table_from_any_folder() {
    let plan = Project::with(&[]).json("plan word-count");
    let expected = json!({"1": "source", "2": "source", "3": "counter", "4": "counter",
                          "5": "sink", "6": "sink", "7": "tokenizer", "8": "tokenizer"});
    assert_eq!(plan["flink"]["task_to_component"], expected);
}

#[test]
fn a_file_beats_the_bundled_scenario_of_its_name() {
    let project = Project::with(&[("join.yaml", "spouts: {mine: {fields: [v], values: [1]}}")]);
    assert_says(
        &project.run("check join.yaml").stdout,
        &["join.yaml: 1 warning (1 spout, 0 bolts)"],
    );
}

#[test]
fn check_fails_on_an_error_for_the_chosen_runtime() {
    let project = Project::with(&[]);
    assert_eq!(project.run("check word-count min-max join reliable cycle").code, 0);
    assert_eq!(project.run("check join --runtime flink2").code, 0);
    assert_eq!(project.run("check cycle --runtime flink").code, 1);
    let finding = &project.json("check join --runtime flink")["findings"][0];
    let told = ["code", "severity", "component", "file"].map(|key| finding[key].clone());
    assert_eq!(told, ["flink-grouping-lost", "error", "match", "join"]);
}

#[test]
fn check_reports_the_mistakes_of_every_file_and_of_the_flags() {
    let project = Project::with(&[("a.yaml", "spuots: {}"), ("b.yaml", "version: 9")]);
    assert_says(&project.refusal("check a.yaml join b.yaml"), &["a.yaml:1:1", "b.yaml:1:10"]);
    let said =
        project.refusal("check join --set topology.workers=x --set topology.worker=1 --set y");
    assert_says(&said, &["whole number", "mean `topology.workers`?", "KEY=VALUE"]);
}

#[test]
fn nothing_is_started_without_exec() {
    let project = Project::with(&[("s.yaml", "spouts: {s: {fields: [v], command: [touch, ran]}}")]);
    assert_eq!(project.run("check s.yaml").code, 0);
    assert_eq!(project.run("plan s.yaml").code, 0);
    assert_says(&project.refusal("run s.yaml"), &["s: touch ran", "--exec"]);
    assert!(!project.0.path().join("ran").exists());
}

#[test]
fn a_definition_that_is_code_is_not_imported_without_exec() {
    let project =
        Project::with(&[("t.py", "open('ran', 'w')"), ("s.yaml", "topology: {streamparse: t.py}")]);
    for line in ["check s.yaml", "plan s.yaml", "init t.py"] {
        assert_says(&project.refusal(line), &["python3 t.py", "--exec"]);
    }
    assert!(!project.0.path().join("ran").exists());
}

#[test]
fn java_needs_its_jars_and_exec_unless_every_class_is_replaced() {
    let project =
        Project::with(&[("lib/a.jar", ""), ("t.flux", "spouts: [{id: s, className: a.Spout}]")]);
    let refusals = [
        ("topology: {main: a.Main}", "`jars` is missing"),
        ("topology: {main: a.Main, jars: [b.jar]}", "`b.jar` does not exist"),
        ("topology: {main: a.Main, jars: [other/*]}", "no jar matches"),
        ("topology: {main: a.Main, jars: [lib/*]}", "to run a.Main\nhelp: if you trust"),
        ("topology: {flux: t.flux, jars: [lib/a.jar]}", "to run a.Spout\nhelp: if you trust"),
        ("{topology: {jars: lib/a.jar}, spouts: {s: {class: a.Own}}}", "to run a.Own"),
    ];
    for (scenario, says) in refusals {
        project.write("s.yaml", scenario);
        assert_says(&project.refusal("check s.yaml"), &[says]);
    }
    project.write(
        "s.yaml",
        "topology: {flux: t.flux, jars: lib/*}\nspouts: {s: {fields: v, values: 1}}",
    );
    assert_eq!(project.json("run s.yaml")["components"]["s"]["emitted"], 1);
}

#[test]
fn the_reference_names_every_key_of_the_schema() {
    fn keys(schema: &serde_json::Value, found: &mut Vec<String>) {
        let properties = schema.get("type").and(schema["properties"].as_object());
        found.extend(properties.into_iter().flat_map(|properties| properties.keys().cloned()));
        let children = schema.as_object().into_iter().flat_map(|object| object.values());
        children.chain(schema.as_array().into_iter().flatten()).for_each(|it| keys(it, found));
    }
    let schema = serde_json::from_str(&Project::with(&[]).run("schema").stdout).expect("JSON");
    let mut found = Vec::new();
    keys(&schema, &mut found);
    assert!(found.len() > 80);
    let docs =
        [include_str!("../../docs/scenarios.md"), include_str!("../../docs/flux.md")].concat();
    found.retain(|key| !docs.contains(&format!("`{key}`")));
    assert_eq!(found, Vec::<String>::new());
}

#[test]
fn the_examples_of_the_reference_pass_their_own_expectations() {
    let blocks = include_str!("../../docs/scenarios.md").split("```yaml\n").skip(1);
    let examples: Vec<_> = blocks.filter_map(|block| block.split("```").next()).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        Scenario::parse(example).unwrap_or_else(|error| panic!("{error}"));
        let outcome = Project::with(&[("example.yaml", example)]).run("test example.yaml");
        assert_eq!(outcome.code, 0, "{example}{}{}", outcome.stdout, outcome.stderr);
    }
}

#[test]
fn check_can_deny_warnings() {
    let project = Project::with(&[]);
    let codes = ["warnings", "cycle", "key-skew"]
        .map(|it| project.run(&format!("check cycle --deny {it}")).code);
    assert_eq!(codes, [1, 1, 0]);
}

#[test]
fn on_tick_needs_no_script_but_does_need_a_period() {
    let scenario = "spouts: {s: {fields: [v], values: [1]}}
bolts: {b: {inputs: [s], fields: [v], on_tick: 'emit([7]);'}, end: {inputs: [b]}}";
    let project = Project::with(&[("s.yaml", scenario)]);
    assert_says(&project.run("check s.yaml").stdout, &["late-tick", "never runs", "freq.secs"]);
    let report =
        project.json("run s.yaml --seed 0 --collect end --set topology.tick.tuple.freq.secs=1");
    assert_eq!(report["received"]["end"][0]["values"], json!([7]));
    assert!(!report["findings"].to_string().contains("late-tick"));
}

#[test]
fn an_unreadable_scenario_in_a_folder_is_reported_rather_than_skipped() {
    let sound = "spouts: {s: {fields: [v], values: [1]}}\n";
    let huge = format!("{sound}{}", "#".repeat(4 << 20));
    let project =
        Project::with(&[("a/ok.yaml", sound), ("b/ok.yaml", sound), ("b/huge.yaml", &huge)]);
    project.write("a/latin1.yaml", [sound.as_bytes(), b"# caf\xe9"].concat());
    for (folder, file) in [("a", "latin1.yaml"), ("b", "huge.yaml")] {
        let outcome = project.run(&format!("test {folder}"));
        assert_ne!(outcome.code, 0);
        assert_says(&format!("{}{}", outcome.stdout, outcome.stderr), &[file, "cannot read"]);
    }
}
