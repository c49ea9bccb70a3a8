//! Flux files and scenarios build their real classes when they have jars.

use serde_json::json;

use crate::Case;

const WORDS: &str = r#"
name: words
components:
  - {id: line, className: java.lang.String, factory: valueOf, factoryArgs: [true]}
  - {id: unused, className: com.example.Missing}
spouts:
  - id: source
    className: acme.Parts$Lines
    constructorArgs: [{reflist: [line, line]}]
bolts:
  - id: split
    className: acme.Parts$Split
    properties: [{name: suffix, value: "!"}]
    configMethods: [{name: withCase, args: [UPPER]}]
  - {id: sink, className: acme.Parts$Sink, parallelism: 2}
streams:
  - {from: source, to: split, grouping: {type: SHUFFLE}}
  - {from: split, to: sink, grouping: {type: CUSTOM, customClass: {className: acme.Parts$ByLength}}}
"#;

fn flux(text: &str, rest: &str) -> Case {
    Case::new("flux: words.flux", rest).with("words.flux", text)
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn objects_are_built_from_references_factories_properties_and_methods() {
    let report = flux(WORDS, "").run("--seed 0");
    assert_eq!(report.received(), [json!(["TRUE!"]), json!(["TRUE!"])]);
    assert_eq!(report.0["components"]["sink"]["tasks"][1]["executed"], 2);
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_class_that_is_missing_is_named_unless_it_is_overridden() {
    let with_kafka = WORDS.replace("acme.Parts$Lines", "com.example.KafkaSpout");
    assert!(flux(&with_kafka, "").refusal().contains("no class `com.example.KafkaSpout`"));
    let rows = "spouts: {source: {fields: [line], values: [[a]]}}";
    assert_eq!(flux(&with_kafka, rows).run("--seed 0").received(), [json!(["A!"])]);
    assert!(flux(&WORDS.replace("UPPER", "LOUD"), "").refusal().contains("no method `withCase`"));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_topology_source_gives_the_whole_graph() {
    let report =
        flux("name: words\ntopologySource: {className: acme.Topologies}", "").run("--seed 0");
    assert_eq!((report.outcome(), report.received().len()), (json!(["drained", 2, 0]), 9));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_scenario_can_name_a_class() {
    let components = "spouts: {source: {class: acme.Parts$Lines, args: [[a b]]}}\n\
        bolts: {split: {class: acme.Parts$Split, inputs: [source]}, sink: {inputs: [split]}}";
    assert_eq!(Case::new("", components).run("--seed 0").received(), [json!(["a"]), json!(["b"])]);
}
