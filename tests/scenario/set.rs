//! `--set COMPONENT.KEY=VALUE`.

use serde_json::json;

use super::{Project, assert_says};

const ORDERS: &str = "
config: {enrich.tasks: 1}
spouts: {orders: {fields: [n], generate: {count: 4, values: '[n]'}, rate: 1}}
bolts:
  enrich: {inputs: [orders], fields: [n], script: 'emit([config[\"enrich.state\"] ?? input.n]);'}
  db.sink: {inputs: [enrich]}";
const FLUX: &str = "spouts: [{id: s, className: a.S}]\nbolts: [{id: enrich, className: a.B}]
streams: [{from: s, to: enrich, grouping: {type: SHUFFLE}}]";

fn project() -> Project {
    Project::with(&[("s.yaml", ORDERS), ("t.flux", FLUX), ("i.yaml", "topology: {flux: t.flux}")])
}

#[test]
fn it_reaches_a_scenario_a_flux_file_an_import_and_a_trace() {
    let project = project();
    for file in ["s.yaml", "t.flux", "i.yaml"] {
        let flag = "--set enrich.parallelism=8";
        let report = project.json(&format!("run {file} {flag} --record a.trace"));
        assert_eq!(
            report["components"]["enrich"]["tasks"].as_array().map(Vec::len),
            Some(8),
            "{file}"
        );
        assert_eq!(project.json("replay a.trace")["components"], report["components"]);
        assert_eq!(
            project.json(&format!("plan {file} {flag}"))["storm"]["components"][1]["tasks"],
            8
        );
        assert_says(
            &project.refusal(&format!("check {file} --set enrich.parallelism=x")),
            &["--set:1:20", "whole number"],
        );
    }
}

#[test]
fn it_keeps_what_it_does_not_name() {
    let run =
        |flags| project().json(&format!("run s.yaml --seed 0 --collect db.sink --set {flags}"));
    let seconds =
        |report: &serde_json::Value| report["time_ms"].as_f64().map(|ms| (ms / 1000.0).round());
    let more = run("orders.generate.count=7 --set db.sink.parallelism=2");
    assert_eq!(
        (&more["components"]["db.sink"]["executed"], seconds(&more)),
        (&json!(7), Some(6.0))
    );
    assert_eq!(more["components"]["db.sink"]["tasks"][1]["id"], 3);
    let listed = run("orders.values=[5,6]");
    assert_eq!(
        (&listed["received"]["db.sink"][0]["values"], seconds(&listed)),
        (&json!([5]), Some(1.0))
    );
    let ticking =
        run("enrich.config.topology.tick.tuple.freq.secs=9 --set enrich.on_tick=emit([0]);");
    assert_eq!(ticking["components"]["db.sink"]["executed"], 5);
}

#[test]
fn a_setting_that_looks_like_a_key_stays_a_setting() {
    let flags =
        "--set enrich.state=x --set enrich.tasks=3 --set enrich.bootstrap.servers=a --set mine=1";
    let report = project().json(&format!("run s.yaml --seed 0 --collect db.sink {flags}"));
    assert_eq!(report["received"]["db.sink"][0]["values"], json!(["x"]));
    assert_eq!(report["components"]["enrich"]["tasks"].as_array().map(Vec::len), Some(1));
    assert!(!report["findings"].to_string().contains("unknown-key"));
}

#[test]
fn a_near_miss_is_reported() {
    let project = project();
    for (name, says) in [
        ("enrch.parallelism", "mean `enrich.parallelism`?"),
        ("enrich.paralelism", "mean `enrich.parallelism`?"),
        ("Enrich.executors", "mean `enrich.parallelism`?"),
        ("bolts.enrich.parallelism", "mean `enrich.parallelism`?"),
        ("orders.generat.count", "mean `orders.generate.count`?"),
        ("orders.generate.cuont", "mean `count`?"),
        ("enrich.topology.tasks", "mean `enrich.config.topology.tasks`?"),
        ("enrich.config.topology.task", "mean `topology.tasks`?"),
        ("enrich.rate", "not for bolts"),
    ] {
        assert_says(&project.refusal(&format!("check s.yaml --set {name}=2")), &[says]);
    }
    for name in [
        "other.parallelism",
        "enrich.threads",
        "parallelism",
        "until.steps",
        "config.topology.workers",
        "max.spout.pending",
    ] {
        let outcome = project.run(&format!("check s.yaml --set {name}=2"));
        assert_eq!(outcome.code, 0);
        assert_says(&outcome.stdout, &["unknown-key", &format!("`{name}` is taken as a setting")]);
    }
    project.write("p.yaml", "spouts: {db: {fields: [n], command: [x]}}");
    assert_says(&project.run("check p.yaml --set db.types_=x").stdout, &["taken as a setting"]);
    let short_id = project.run("check p.yaml --set db.topology.max.spout.pending=1").stdout;
    assert_says(&short_id, &["`db.config.topology.max.spout.pending`"]);
}

#[test]
fn init_writes_it_into_the_scenario() {
    let project = project();
    let flags = "--set enrich.parallelism=8 --set s.repeat=2 --set topology.workers=2";
    assert_eq!(project.run(&format!("init t.flux {flags} --output new.yaml")).code, 0);
    assert_eq!(project.json("run new.yaml")["components"]["enrich"]["executed"], 6);
    let plan = &project.json("plan new.yaml")["storm"];
    assert_eq!(
        (&plan["components"][1]["tasks"], plan["workers"].as_array().map(Vec::len)),
        (&json!(8), Some(2))
    );
    assert_says(&project.refusal("init t.flux --set enrch.parallelism=8"), &["did you mean"]);
    assert_says(&project.refusal("init t.flux --set enrich.parallelism=x"), &["whole number"]);
}

#[test]
fn a_slip_in_a_lesser_setting_is_a_warning_wherever_it_stands() {
    let project = project();
    for (key, value, says) in [
        ("topology.producer.batchsize", "5", "mean `topology.producer.batch.size`?"),
        ("topology.kryo.regster", "[]", "mean `topology.kryo.register`?"),
        ("task.msg.bacth.size", "5", "mean `task.msg.batch.size`?"),
        ("task.msg.batch.size", "many", "a whole number"),
    ] {
        project.write("c.flux", format!("name: c\nconfig: {{{key}: {value}}}\n{FLUX}"));
        for line in [
            "check c.flux".to_owned(),
            format!("check s.yaml --set {key}={value}"),
            format!("check s.yaml --set enrich.config.{key}={value}"),
        ] {
            let findings = project.json(&line).to_string();
            assert_says(&findings, &[says]);
            assert_eq!(project.run(&line).code, 0, "{line}");
        }
    }
    let sound =
        "--set topology.producer.batch.size=5 --set task.msg.batch.size=5 --set topology.mine=1";
    assert_eq!(project.run(&format!("check s.yaml --deny warnings {sound}")).code, 0);
}

#[test]
fn properties_that_cannot_reach_a_scenario_are_reported() {
    let project = project();
    project.write("dev.properties", "host=db1");
    let config = "config: {url: 'http://${host}/', pattern: '${level}'}";
    project.write("own.yaml", format!("{config}\nspouts: {{s: {{fields: [n], values: [1]}}}}"));
    project.write("over.yaml", format!("{config}\ntopology: {{flux: t.flux}}"));
    for file in ["own.yaml", "over.yaml"] {
        let said = project.run(&format!("check {file} --properties dev.properties")).stdout;
        assert_says(&said, &["`${host}` stays as it is", &format!("{file}:1:15")]);
        assert!(!said.contains("level"), "{said}");
    }
    assert_says(&project.refusal("check own.yaml --properties nope"), &["cannot read `nope`"]);
}
