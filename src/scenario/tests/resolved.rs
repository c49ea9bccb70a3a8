//! The text that a trace stores rebuilds the same scenario.

use std::path::PathBuf;

use super::{parse, summary};
use crate::components::{Behaviour, Data, Folder, Row, RowSource};
use crate::scenario::{BUNDLED, LoadOptions, Scenario};
use crate::topology::{Code, Grouping, Value};

pub(super) fn rebuilt(scenario: &Scenario) -> Scenario {
    let text = scenario.resolved().text;
    let rebuilt = Scenario::from_resolved(&text, &Folder(PathBuf::new()));
    rebuilt.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn bundled_scenarios_survive_the_round_trip() {
    for &bundled in BUNDLED {
        let scenario = Scenario::bundled(bundled, &LoadOptions::default()).expect("it loads");
        assert_eq!(summary(&rebuilt(&scenario)), summary(&scenario), "{}", bundled.name);
    }
}

#[test]
fn awkward_scalars_survive_the_round_trip() {
    let scenario = parse(
        r#"
spouts:
  1.10:
    fields: [0x10]
    values: [[1.10], ['1.10'], [0x10], [!long 1], ['~'], [~], [""], [True], ['true'], [007], [.nan],
             [" a\tb\n\n"], ["<<"], [{"<<": 1, 2: [x]}], ["\e[0m \u2028 \x85 é😀"], [1e400], [-0.0]]
bolts:
  b: {inputs: [{from: 1.10, grouping: fields, fields: [0x10]}]}
"#,
    );
    assert_eq!(summary(&rebuilt(&scenario)), summary(&scenario));
}

#[test]
fn secrets_are_masked_unless_a_script_reads_them() {
    let scenario = parse(
        r#"
config:
  db.password: hidden-1
  db.url: jdbc:pg://me:hidden-2@db/x
  kafka: {sasl.jaas.config: hidden-3, topic: shown-1}
  api.token: shown-2
  tokenizer.mode: shown-3
spouts: {s: {fields: [v], command: [run, --password, hidden-4, shown-4], env: {ANY: hidden-5}}}
bolts: {b: {inputs: s, script: 'let it = config["api.token"];'}}
"#,
    );
    let resolved = scenario.resolved();
    assert!(!resolved.text.contains("hidden"), "{}", resolved.text);
    assert_eq!(resolved.text.matches("shown").count(), 4, "{}", resolved.text);
    assert_eq!(resolved.masked, ["ANY", "command", "db.password", "db.url", "kafka"]);
    assert!(rebuilt(&scenario).programs.is_empty());
}

#[test]
fn replaced_rows_and_dropped_faults_show_in_the_resolved_text() {
    let scenario = parse(
        "spouts: {s: {fields: [v], generate: {count: 9, values: '[n]'}, rate: 5}}
bolts: {b: {inputs: s}}
faults: [{at: b, do: fail, nth: 1}, {at: b, do: drop, nth: 2}]",
    );
    let row = Row { values: [Value::Long(7)].into_iter().collect(), ..Row::default() };
    let mut behaviours = scenario.behaviours.clone();
    behaviours["s"] = Behaviour::Data(Data::new(RowSource::Values([row].into())));
    let changed = scenario.with_behaviours(behaviours, &Folder(PathBuf::new())).expect("it fits");
    let changed = changed.with_faults(&[1]);
    assert_eq!(format!("{:?}", changed.faults), "[drop at b]");
    assert_eq!(summary(&rebuilt(&changed)), summary(&changed));
}

#[test]
fn stored_java_code_is_rebuilt_as_a_program_rather_than_assumed() {
    let stored = "
spouts: {s: {class: a.Spout, fields: [v]}}
bolts: {b: {class: a.Bolt, inputs: [{from: s, grouping: custom, class: a.Grouping}]}}
resolved: {hosted: [s], hosted_groupings: [[b, s, default]]}";
    let first = Scenario::from_resolved(stored, &Folder(PathBuf::new())).expect("it is sound");
    for scenario in [rebuilt(&first), first] {
        let [spout, bolt] = &scenario.topology.components[..] else { panic!("two components") };
        assert_eq!(
            (spout.code, spout.assumed, &*spout.behaviour),
            (Code::Program, false, "a.Spout")
        );
        assert_eq!((bolt.code, bolt.assumed), (Code::Repeatable, true));
        let grouping = &bolt.inputs[0].grouping;
        assert!(matches!(grouping, Grouping::Custom(custom) if custom.code == Code::Program));
    }
}
