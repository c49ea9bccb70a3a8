//! Opening Flux files, overriding their components, and `init`.

mod submission;

use std::io::{Cursor, Write};

use serde_json::{Value as Json, json};

use super::{Project, assert_says};

const ORDERS: &str = r#"
name: orders
spouts:
  - {id: kafka, className: com.acme.Source, parallelism: 2}
bolts:
  - {id: parse, className: com.acme.Parse}
  - {id: store, className: com.acme.Store, parallelism: 010}
  - {id: errors, className: com.acme.Errors}
streams:
  - {from: kafka, to: parse, grouping: {type: SHUFFLE}}
  - {from: parse, to: store, grouping: {type: FIELDS, args: [key]}}
  - {from: parse, to: errors, grouping: {type: local_or_shuffle, streamId: error}}
"#;

const SHELL: &str = r#"
spouts:
  - {id: words, className: org.apache.storm.testing.TestWordSpout}
bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[python3, split.py], [word]]
streams:
  - {from: words, to: split, grouping: {type: SHUFFLE}}
"#;

/// The messages of the warnings with this code.
fn warnings(report: &Json, code: &str) -> Vec<String> {
    let findings = report["findings"].as_array().expect("findings").iter();
    let matching = findings.filter(|it| it["code"] == code && it["severity"] == "warning");
    matching.map(|it| it["message"].as_str().expect("a message").to_owned()).collect()
}

fn received(report: &Json, bolt: &str) -> Vec<Json> {
    let tuples = report["received"][bolt].as_array().expect("tuples").iter();
    let mut rows: Vec<Json> = tuples.map(|tuple| tuple["values"].clone()).collect();
    rows.sort_by_key(Json::to_string);
    rows
}

/// What the topology's `config` holds, as a script sees it.
fn setting(project: &Project, flux: &str, flags: &str, key: &str) -> Json {
    let probe = format!(
        "topology: {{{flux}}}
spouts: {{probe: {{fields: [v], script: 'emit([config[\"{key}\"]]); done();'}}}}
bolts: {{seen: {{inputs: probe}}}}"
    );
    project.write("probe.yaml", probe);
    let report = project.json(&format!("run probe.yaml --seed 0 --collect seen{flags}"));
    received(&report, "seen")[0][0].clone()
}

#[test]
fn a_flux_file_opens_whatever_its_extension_and_runs_as_assumed() {
    let project = Project::with(&[("orders.txt", ORDERS)]);
    let report = project.json("run orders.txt --seed 0");
    assert_eq!(report["status"], "drained");
    assert_eq!(report["components"]["store"]["executed"], 5);
    assert_eq!(report["components"]["store"]["tasks"].as_array().map(Vec::len), Some(8));
    assert_eq!(warnings(&report, "assumed-behaviour").len(), 4);
}

#[test]
fn a_spouts_rows_pass_whole_through_assumed_bolts() {
    let scenario = "topology: {flux: ../orders.flux}
spouts: {kafka: {fields: [key, value], values: [[a, 1], [b, 2]]}}";
    let project = Project::with(&[("orders.flux", ORDERS), ("tests/s.yaml", scenario)]);
    let report = project.json("run tests/s.yaml --seed 0 --collect store");
    assert_eq!(received(&report, "store"), [json!(["a", 1]), json!(["b", 2])]);
    assert_eq!(report["components"]["kafka"]["tasks"].as_array().map(Vec::len), Some(2));
}

#[test]
fn fields_combine_with_revealed_streams_and_inputs_replace() {
    let scenario = r#"topology: {flux: orders.flux}
spouts: {kafka: {fields: [key], values: [a]}}
bolts:
  parse: {fields: [key, size], script: 'emit([input.key, 7]); emit("error", ["bad"]);'}
  store: {inputs: [kafka]}
  audit: {inputs: [parse]}"#;
    let project = Project::with(&[("orders.flux", ORDERS), ("s.yaml", scenario)]);
    let report =
        project.json("run s.yaml --seed 0 --collect store --collect audit --collect errors");
    assert_eq!(received(&report, "store"), [json!(["a"])]);
    assert_eq!(received(&report, "audit"), [json!(["a", 7])]);
    assert_eq!(received(&report, "errors"), [json!(["bad"])]);
}

#[test]
fn mistakes_in_an_override_are_placed_in_the_file_that_holds_them() {
    let scenario = "topology: {flux: orders.flux}
spouts:
  kafak: {parallelism: 1}
  store: {}
bolts:
  parse: {fields: [id]}";
    let said =
        Project::with(&[("orders.flux", ORDERS), ("s.yaml", scenario)]).refusal("check s.yaml");
    assert_says(&said, &["s.yaml:3:3", "mean `kafka`?", "s.yaml:4:3", "under `bolts`"]);
    assert_says(&said, &["orders.flux:11:62", "groups by `key`"]);
}

#[test]
fn what_flux_cannot_build_is_refused() {
    let cases = [
        ("to: store", "to: stor", "did you mean `store`?"),
        (", grouping: {type: SHUFFLE}", "", "`grouping` is missing"),
        (", args: [key]", "", "`args` is missing"),
        ("SHUFFLE", "SHUFLE", "did you mean `SHUFFLE`?"),
        ("name: orders", "topologySource: {className: com.acme.Build}", "jars: "),
    ];
    for (right, wrong, says) in cases {
        let project = Project::with(&[("t.flux", &ORDERS.replacen(right, wrong, 1))]);
        assert_says(&project.refusal("check t.flux"), &["t.flux:", says]);
    }
}

#[test]
fn flaws_that_leave_the_graph_clear_are_warnings() {
    let flawed = ORDERS.replace("parallelism: 2", "parallelism: ${size}, colour: red").replace(
        "bolts:\n",
        "includes: [{file: gone.yaml}]\nname: twice\nbolts:\n  \
         - {id: parse, className: a.Old}\n  - {id: idle, className: a.Idle}\n",
    );
    let report = Project::with(&[("t.flux", &flawed)]).json("run t.flux --seed 0");
    assert_eq!(report["status"], "drained");
    assert!(report["components"].get("idle").is_none());
    assert_says(&warnings(&report, "unresolved-placeholder").concat(), &["${size}", "t.flux:4"]);
    assert_says(&warnings(&report, "unknown-key").concat(), &["colour"]);
    assert_says(&warnings(&report, "missing-include").concat(), &["gone.yaml"]);
    assert_says(&warnings(&report, "duplicate-definition").concat(), &["`name`", "`parse`"]);
    assert_says(&warnings(&report, "bolt-without-input").concat(), &["`idle`"]);
}

#[test]
fn includes_are_found_in_parents_and_resources_and_the_includer_wins_unless_overridden() {
    let main = format!(
        "{ORDERS}config: {{a: main, b: main}}
includes:
  - {{file: /weak.yaml, resource: true}}
  - {{file: strong.yaml, override: yes}}"
    );
    let project = Project::with(&[
        ("app/flux/t.flux", &main),
        ("defaults/weak.yaml", "config: {a: weak, c: off}\nincludes: [{file: t.flux}]"),
        ("app/strong.yaml", "config: {b: strong}"),
    ]);
    let import = "flux: app/flux/t.flux, resources: [defaults]";
    let values = ["a", "b", "c"].map(|key| setting(&project, import, "", key));
    assert_eq!(values, [json!("main"), json!("strong"), json!(false)]);
    assert_eq!(setting(&project, import, " --set b=9", "b"), 9);
    let nested = warnings(&project.json("check probe.yaml"), "missing-include");
    assert_says(&nested.concat(), &["includes of an included file"]);
}

#[test]
fn a_resource_comes_from_the_class_path_and_a_file_from_its_folder_wherever_the_command_runs() {
    let main = |include| format!("{ORDERS}includes: [{include}]");
    let project = Project::with(&[
        ("app/flux/resource.flux", &main("{file: /c.yaml, resource: true}")),
        ("app/flux/file.flux", &main("{file: c.yaml}")),
        ("app/src/test/resources/t.flux", &main("{file: /c.yaml, resource: true}")),
        ("app/flux/c.yaml", "config: {a: beside}"),
        ("app/src/main/resources/c.yaml", "config: {a: main}"),
        ("app/src/test/resources/c.yaml", "config: {a: test}"),
        ("src/main/resources/c.yaml", "config: {a: another project}"),
        ("named/c.yaml", "config: {a: named}"),
    ]);
    let value = |import: &str| setting(&project, &format!("flux: app/{import}"), "", "a");
    assert_eq!(value("flux/file.flux"), "beside");
    project.write("c.yaml", "config: {a: working folder}");
    assert_eq!(value("flux/file.flux"), "working folder");
    assert_eq!(value("flux/resource.flux"), "main");
    assert_eq!(value("flux/resource.flux, resources: [named]"), "named");
    assert_eq!(value("src/test/resources/t.flux"), "test");
}

#[test]
#[cfg(unix)]
fn a_script_that_is_packed_beats_one_beside_the_file_and_gets_its_environment() {
    let flux = SHELL
        .replace("python3, split.py", "sh, split.sh")
        .replace("streams:", "    configMethods: [{name: setEnv, args: [{WHO: flux}]}]\nstreams:");
    let project = Project::with(&[
        ("flux/t.flux", &flux),
        ("flux/split.sh", "echo beside >&2"),
        ("multilang/resources/split.sh", "echo packed for $WHO >&2"),
    ]);
    let report = project.json("run flux/t.flux --seed 0 --exec");
    assert_says(&report["findings"].to_string(), &["packed for flux"]);
}

#[test]
fn a_missing_include_is_told_where_flux_would_look() {
    let cases = [
        ("/no/such/folder/c.yaml", "absolute path on this machine"),
        ("'C:\\storm\\c.yaml'", "absolute path on this machine"),
        ("/c.yaml, resource: true", "on the class path"),
        ("'${folder}/c.yaml'", "its placeholder has no value"),
    ];
    for (file, says) in cases {
        let project =
            Project::with(&[("t.flux", &format!("{ORDERS}includes: [{{file: {file}}}]"))]);
        assert_says(&warnings(&project.json("check t.flux"), "missing-include").concat(), &[says]);
    }
}

#[test]
fn a_streamparse_definition_needs_exec_and_names_its_interpreter() {
    let project = Project::with(&[
        ("t.py", "open('ran', 'w')"),
        ("s.yaml", "topology: {streamparse: t.py, python: pypy-of-mine}"),
    ]);
    assert_says(&project.refusal("run t.py"), &["python3 t.py", "--exec"]);
    assert_says(&project.refusal("check s.yaml"), &["pypy-of-mine t.py"]);
    assert_says(
        &project.refusal("check s.yaml --exec --python no/python"),
        &["no/python", "--python"],
    );
    assert!(!project.0.path().join("ran").exists());
}

#[test]
fn an_include_is_found_in_a_jar() {
    let main = format!("{ORDERS}includes: [{{file: /conf/default.yaml, resource: true}}]");
    let project = Project::with(&[("t.flux", &main)]);
    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("conf/default.yaml", zip::write::SimpleFileOptions::default())
        .expect("an entry");
    jar.write_all(b"config: {a: packed}").expect("its text");
    project.write("lib/core.jar", jar.finish().expect("a jar").into_inner());
    assert_eq!(setting(&project, "flux: t.flux, resources: [lib/core.jar]", "", "a"), "packed");
}

#[test]
fn placeholders_come_from_properties_and_from_the_environment_only_when_asked() {
    let flux =
        format!("{ORDERS}config:\n  both: [${{a}}, ${{b}}]\n  env: ${{ENV-SCENARIO_TEST_WORKERS}}");
    let project = Project::with(&[("t.flux", &flux), ("own", "a=1\nb=2"), ("given", "b=x")]);
    let import = "flux: t.flux, properties: own";
    assert_eq!(setting(&project, import, " --properties given", "both"), json!([1, "x"]));
    assert_eq!(setting(&project, import, " --env-filter", "env"), 3);
    assert_eq!(setting(&project, import, "", "env"), "${ENV-SCENARIO_TEST_WORKERS}");
}

#[test]
fn a_placeholder_without_a_value_may_stand_for_a_key_or_a_whole_section() {
    let flux =
        SHELL.replace("SHUFFLE", "FIELDS, args: [${key}]") + "config: ${all}\ncomponents: ${more}";
    let project = Project::with(&[("t.flux", &flux), ("p", "key=a]")]);
    assert_eq!(project.json("plan t.flux")["storm"]["edges"][0]["grouping"], "shuffle");
    assert_says(&project.refusal("check t.flux --properties p"), &["[a]]", "[${key}]"]);
    project.write("t.flux", format!("{SHELL}config:\n\tindented: ${{key}}"));
    assert_says(&project.refusal("check t.flux --properties p"), &["indent with spaces"]);
}

#[test]
fn a_missing_include_is_named_as_the_likely_cause_of_a_mistake() {
    let flux = ORDERS.replace("from: kafka", "from: shared") + "includes: [{file: spouts.yaml}]";
    let said = Project::with(&[("t.flux", &flux)]).refusal("check t.flux");
    assert_says(&said, &["reads from `shared`", "note: `spouts.yaml` was not found"]);
}

#[test]
fn a_guessed_window_that_storm_would_refuse_is_a_warning_rather_than_a_crash() {
    let windowed = "com.acme.Parse, configMethods: [{name: withTumblingWindow, args: [ref: span]}]";
    let flux = ORDERS.replace("com.acme.Parse", windowed)
        + "components: [{id: span, constructorArgs: [1, MINUTES], \
           className: org.apache.storm.topology.base.BaseWindowedBolt$Duration}]";
    let project = Project::with(&[("t.flux", &flux)]);
    let report = project.json("run t.flux --seed 0");
    assert_eq!(report["components"]["store"]["executed"], 5);
    assert_says(&warnings(&report, "assumed-behaviour").concat(), &["add up to 120s"]);
    let report = project.json("run t.flux --seed 0 --set topology.message.timeout.secs=300");
    assert_eq!(report["components"]["store"]["executed"], 1);
}

#[test]
fn storms_own_classes_do_what_they_do_there() {
    let flux = r#"
components:
  - {id: five, className: org.apache.storm.topology.base.BaseWindowedBolt$Count, constructorArgs: [5]}
spouts:
  - {id: words, className: org.apache.storm.testing.TestWordSpout}
bolts:
  - {id: count, className: backtype.storm.testing.TestWordCounter}
  - {id: total, className: org.apache.storm.testing.TestGlobalCount}
  - id: window
    className: org.apache.storm.flux.examples.TestWindowBolt
    configMethods: [{name: withTumblingWindow, args: [ref: five]}]
  - {id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt}
streams:
  - {from: words, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: total, grouping: {type: FIELDS, args: []}}
  - {from: total, to: window, grouping: {type: ALL}}
  - {from: window, to: log, grouping: {type: SHUFFLE}}
  - {from: __system, to: log, grouping: {type: SHUFFLE, streamId: __tick}}
"#;
    let project = Project::with(&[("t.flux", flux)]);
    let report = project.json("run t.flux --seed 0 --collect total --collect window --collect log");
    assert!(received(&report, "total").contains(&json!(["golda", 4])));
    assert!(received(&report, "window").contains(&json!([20])));
    assert_eq!(received(&report, "log"), vec![json!([5]); 4]);
    assert_eq!(warnings(&report, "assumed-behaviour"), Vec::<String>::new());
}

#[test]
fn custom_and_direct_groupings_of_assumed_components_deliver() {
    let custom = "type: CUSTOM, customClass: {className: com.acme.ByHost}";
    let flux = ORDERS.replace("type: FIELDS, args: [key]", custom).replace("SHUFFLE", "DIRECT");
    let report = Project::with(&[("t.flux", &flux)]).json("run t.flux --seed 0");
    assert_eq!(report["components"]["store"]["executed"], 5);
    assert_says(&warnings(&report, "assumed-behaviour").concat(), &["com.acme.ByHost"]);
}

#[test]
fn a_shell_component_needs_exec_if_its_script_is_there_and_is_assumed_if_not() {
    let project = Project::with(&[("flux/t.flux", SHELL)]);
    let report = project.json("run flux/t.flux --seed 0");
    assert_eq!(report["components"]["split"]["executed"], 20);
    assert_says(&warnings(&report, "assumed-behaviour").concat(), &["`split.py` was not found"]);
    project.write("multilang/resources/split.py", "");
    assert_says(&project.refusal("run flux/t.flux"), &["split: python3 split.py", "--exec"]);
}

#[test]
fn init_writes_a_scenario_that_passes_and_never_replaces_one() {
    let flux = ORDERS.replace("id: kafka", "id: '${id}'").replace("from: kafka", "from: '${id}'");
    let project = Project::with(&[("t.flux", &flux), ("p", "id=in: put"), ("tests/x", "")]);
    let line = "init t.flux --properties p --output tests/s.yaml";
    assert_eq!(project.run(line).code, 0);
    let report = project.json("run tests/s.yaml --seed 0");
    assert_eq!(report["components"]["in: put"]["acked"], 3);
    assert_eq!(project.run("test tests/s.yaml").code, 0);
    assert_says(&project.refusal(line), &["it exists"]);
    assert_says(&project.run("init t.flux").stdout, &["flux: t.flux", "com.acme.Parse"]);
    assert_says(&project.refusal("init tests/s.yaml"), &["not a Flux topology"]);
}

#[test]
fn a_misspelt_override_is_a_mistake_even_with_a_behaviour() {
    let scenario = "topology: {flux: t.flux}
spouts: {Kafka: {fields: [key], values: [a]}}
bolts: {stor: {script: fail(input)}}";
    let said = Project::with(&[("t.flux", ORDERS), ("s.yaml", scenario)]).refusal("check s.yaml");
    assert_says(&said, &["mean `kafka`?", "mean `store`?"]);
}

#[test]
fn rows_that_do_not_fit_imported_fields_are_told_where_those_come_from() {
    let flux = ORDERS.replace("com.acme.Source", "org.apache.storm.kafka.spout.KafkaSpout");
    let scenario = "topology: {flux: t.flux}\nspouts: {kafka: {values: [[a, 1]]}}";
    let project =
        Project::with(&[("t.flux", &flux), ("s.yaml", scenario), ("c.flux", "config: {a: 1}")]);
    assert_says(&project.refusal("check s.yaml"), &["give `fields` to replace them"]);
    assert_says(&project.refusal("check c.flux"), &["holds only settings"]);
}

#[test]
fn a_repeated_stream_and_a_dangling_reference_are_warnings() {
    let windowed = "com.acme.Parse, configMethods: [{name: withWindow, args: [ref: nope]}]";
    let flux = ORDERS.replace("com.acme.Parse", windowed)
        + "  - {from: kafka, to: parse, grouping: {type: ALL}}";
    let report = Project::with(&[("t.flux", &flux)]).json("check t.flux");
    assert_says(&warnings(&report, "duplicate-definition").concat(), &["already reads"]);
    assert_says(&warnings(&report, "unknown-key").concat(), &["`nope`"]);
    assert_says(&warnings(&report, "assumed-behaviour").concat(), &["assumed to have none"]);
}

#[test]
fn a_secret_from_a_placeholder_reaches_neither_a_message_nor_a_trace() {
    let flux =
        format!("{ORDERS}config: {{login: 'me/${{db.password}}', topology.workers: ${{n}}}}");
    let project = Project::with(&[
        ("t.flux", &flux),
        ("ok", "db.password=hunter2\nn=1"),
        ("bad", "db.password=hunter2\nn=x"),
    ]);
    let said = project.refusal("check t.flux --properties bad");
    assert!(said.contains("me/*******") && !said.contains("hunter2"), "{said}");
    assert_eq!(project.run("run t.flux --properties ok --record t.trace").code, 0);
    let stored = project.run("trace t.trace --scenario").stdout;
    assert!(stored.contains("login") && !stored.contains("hunter2"), "{stored}");
}

#[test]
fn init_quotes_a_setting_that_is_not_yaml() {
    assert_says(
        &Project::with(&[("t.flux", ORDERS)]).run("init t.flux --set c=*x").stdout,
        &["c: \"*x\""],
    );
}
