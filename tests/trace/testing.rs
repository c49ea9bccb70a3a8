//! `stormglass test`, as CI uses it.

use serde_json::{Value as Json, json};

use crate::{DOUBLE, ENDLESS, Project};

const REFUSED_BY_FLINK: &str = "
spouts: {numbers: {fields: [n], values: [[1]]}}
bolts:
  again: {inputs: [numbers, again], fields: [n], script: 'if input.n > 0 { emit([0]); }'}
runtimes: [storm, flink]
expect:
  - {at: again, count: 2}
";

fn results(report: &Json) -> Vec<String> {
    let text = |field: &Json| field.as_str().unwrap_or("-").to_owned();
    let tests = report["tests"].as_array().expect("a list").iter();
    tests.map(|test| ["file", "runtime", "result"].map(|key| text(&test[key])).join(" ")).collect()
}

#[test]
fn folders_are_searched_and_reported_in_order() {
    let slow = DOUBLE.replace("[3]]", "[3]], repeat: 300") + "runtimes: [flink, storm]";
    let failing = format!("{DOUBLE}expect: [{{at: sink, tuples: [[2], [4], [7]]}}]");
    let project = Project::with(&[
        ("t/a.yaml", &slow),
        ("t/deep/b.YML", &failing),
        ("t/z.yaml", DOUBLE),
        ("t/compose.yaml", "services: {}"),
        ("t/.hidden/c.yaml", &failing),
        ("t/target/c.yaml", &failing),
    ]);
    project.run("run t/z.yaml --record t/recording", 0);
    let expected = [
        "t/a.yaml flink passed",
        "t/a.yaml storm passed",
        "t/deep/b.YML storm failed",
        "t/recording - passed",
        "t/z.yaml storm passed",
    ];
    assert_eq!(results(&project.json("test t t/z.yaml", 1)), expected);
    let [one, many] = ["1", "8"].map(|jobs| project.run(&format!("test t --jobs {jobs}"), 1));
    assert_eq!((&one.stdout, &*many.stderr), (&many.stdout, ""));
    one.mentions(&[
        "missing    [7]",
        "unexpected [6]",
        "4 passed; 1 failed",
        "stormglass t/deep/b.YML",
    ]);
    assert!(!one.stdout.contains(['\x1b', '\r']));
}

#[test]
fn a_file_that_is_imported_is_no_test_of_its_own() {
    let flux = "name: f\nspouts: [{id: s, className: a.S}]\nbolts: [{id: b, className: a.B}]\n\
                streams: [{from: s, to: b, grouping: {type: SHUFFLE}}]";
    let project = Project::with(&[("f.flux", flux), ("s.yaml", "topology: {flux: f.flux}")]);
    assert_eq!(results(&project.json("test .", 0)), ["s.yaml storm passed"]);
}

#[test]
fn bad_input_exits_with_2_after_the_other_tests() {
    let program = DOUBLE.replace("script: 'emit([input.n * 2]);'", "command: [some-bolt]");
    let broken = DOUBLE.replace("inputs: [double]", "inputs: [dubble]");
    let files =
        [("a.yaml", &*broken), ("b.yaml", &program), ("c.yaml", DOUBLE), ("none/x.txt", "")];
    let project = Project::with(&files);
    let said = project.run("test . --format json", 2);
    assert_eq!(results(&said.json()), ["a.yaml - error", "b.yaml - error", "c.yaml storm passed"]);
    assert!(["dubble", "some-bolt", "--exec"].iter().all(|word| said.stderr.contains(word)));
    project.run("test none", 2).mentions(&["no scenario or trace in none"]);
    project.run("test absent.yaml", 2).mentions(&["absent.yaml"]);
}

#[test]
fn a_scenario_that_never_ends_stops_at_a_stated_limit() {
    let paced = ENDLESS.replace("repeat:", "rate: 1, repeat:");
    let bounded = format!("{ENDLESS}until: {{steps: 500}}");
    let project = Project::with(&[("a.yaml", ENDLESS), ("b.yaml", &paced), ("c.yaml", &bounded)]);
    project
        .run("test a.yaml --max-steps 1000", 1)
        .mentions(&["limit of 1000 steps", "--max-steps"]);
    project.run("test b.yaml --max-time 20s", 1).mentions(&["limit of 20s"]);
    project.run("test a.yaml --timeout 1ms", 1).mentions(&["--timeout"]);
    project.run("test c.yaml --max-steps 1000", 0);
}

#[test]
fn a_warning_fails_only_when_denied() {
    let project =
        Project::with(&[("a.yaml", &DOUBLE.replace("emit([", "emit_unanchored(\"default\", ["))]);
    project.run("test a.yaml --deny key-skew", 0);
    for deny in ["warnings", "key-skew,unanchored-emit"] {
        project.run(&format!("test a.yaml --deny {deny}"), 1).mentions(&["unanchored-emit"]);
    }
}

#[test]
fn a_refusal_fails_unless_it_is_expected() {
    let expected = format!("{REFUSED_BY_FLINK}  - {{finding: flink-refused, runtime: flink}}");
    let project = Project::with(&[("a.yaml", REFUSED_BY_FLINK), ("b.yaml", &expected)]);
    let said = project.run("test a.yaml", 1);
    said.mentions(&["[storm] ... ok", "[flink] ... FAILED", "flink-refused"]);
    project.run("test b.yaml", 0).mentions(&["[flink] ... ok (refused, as expected)"]);
}

#[test]
fn junit_is_valid_xml_whatever_the_tuples_hold() {
    let nasty = r#"expect: [{at: sink, contains: [["]]><a b='\e\0\uffff&"]]}]"#;
    let files =
        [("a&b.yaml", &*format!("{DOUBLE}{nasty}")), ("b.yaml", DOUBLE), ("c.yaml", "bolts: 1")];
    let project = Project::with(&files);
    project.run("test . --junit reports/junit.xml", 2);
    let xml = String::from_utf8(project.read("reports/junit.xml")).expect("UTF-8");
    let document = roxmltree::Document::parse(&xml).expect("well-formed XML");
    let totals = ["tests", "failures", "errors"].map(|it| document.root_element().attribute(it));
    assert_eq!(json!(totals), json!(["3", "1", "1"]));
    let failure =
        document.descendants().find(|node| node.has_tag_name("failure")).expect("a failure");
    assert_eq!(failure.parent().and_then(|case| case.attribute("name")), Some("a&b.yaml [storm]"));
    assert!(failure.text().is_some_and(|text| text.contains("]]><a b='")));
}

#[test]
fn a_closed_pipe_does_not_turn_a_failure_into_success() {
    let project =
        Project::with(&[("a.yaml", &format!("{DOUBLE}expect: [{{at: sink, count: 4}}]"))]);
    let (reader, writer) = std::io::pipe().expect("a pipe");
    drop(reader);
    let output = project.command("test a.yaml").stdout(writer).output().expect("it starts");
    assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
}

#[test]
fn no_report_or_trace_replaces_a_scenario() {
    let project = Project::with(&[("a.yaml", DOUBLE), ("b.yaml", DOUBLE)]);
    project.run("test --junit a.yaml b.yaml", 2).mentions(&["is not a JUnit report"]);
    project.run("run b.yaml --record a.yaml", 2).mentions(&["is not a trace"]);
    assert_eq!(project.read("a.yaml"), DOUBLE.as_bytes());
}

#[test]
fn a_pass_says_what_was_never_put_to_the_test() {
    let idle =
        "faults: [{at: sink, do: fail, nth: 30}]\nexpect: [{at: sink, count: 9, runtime: flink}]";
    let project = Project::with(&[("a.yaml", &format!("{DOUBLE}{idle}"))]);
    let notes = ["fault 1, fail at sink, never fired", "1 expectation not checked"];
    project.run("test a.yaml", 0).mentions(&notes);
}

#[test]
fn shrinking_keeps_the_row_at_fault_and_its_trace_is_no_test() {
    let text = "
spouts: {numbers: {fields: [n], generate: {count: 8, values: '[n]'}, retries: 0}}
bolts:
  batch:
    inputs: [numbers]
    acking: manual
    state: {held: []}
    script: |
      state.held.push(input);
      if state.held.len() == 4 { for t in state.held { if t.n != 6 { ack(t); } } state.held = []; }";
    let project = Project::with(&[("a.yaml", text)]);
    project.run("test a.yaml --seeds 2", 1);
    let trace = "stormglass-failures/a.storm.seed-0.trace";
    project.run(&format!("replay {trace} --collect batch"), 0).mentions(&["(default)  [6]"]);
    assert_eq!(project.json("test .", 1)["passed"], 0);
}
