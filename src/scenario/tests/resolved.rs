//! The text that a trace stores rebuilds the same scenario.

use proptest::prelude::*;

use super::{SPOUT, parse, rebuilt, seeded, summary};
use crate::components::{Behaviour, Data, Folder, Row, RowSource};
use crate::scenario::Scenario;
use crate::topology::{Capabilities, Grouping, Value};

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
  topology.environment: {DB: hidden-6}
  headers: ["Authorization: Basic hidden-7"]
  redis.auth: hidden-8
  slack.webhook: hidden-9
  azure: AccountName=a;AccountKey=hidden-10
spouts: {s: {fields: [v], command: [run, --password, hidden-4, shown-4], env: {ANY: hidden-5}}}
bolts: {b: {inputs: s, script: 'let it = config["api.token"] + config.step; // any config'}}
"#,
    );
    let resolved = scenario.resolved().expect("it can be written");
    assert!(!resolved.text.contains("hidden"), "{}", resolved.text);
    assert_eq!(resolved.text.matches("shown").count(), 4, "{}", resolved.text);
    assert_eq!(
        resolved.masked.join(" "),
        "ANY azure command db.password db.url headers kafka redis.auth slack.webhook topology.environment"
    );
    assert_eq!(resolved.kept, ["api.token"]);
    assert!(rebuilt(&scenario).programs.is_empty());
}

#[test]
fn replaced_rows_and_dropped_faults_show_in_the_resolved_text() {
    let scenario = parse(
        "spouts: {s: {fields: [v], generate: {count: 9, values: '[n]'}, rate: 5}}
bolts: {b: {inputs: s}}
faults: [{at: b, do: fail, nth: 1}, {at: b, do: drop, nth: 2}]",
    );
    let changed = with_rows(&scenario, vec![Value::Long(7)]).with_faults(&[1]);
    assert_eq!(format!("{:?}", changed.faults), "[drop at b]");
    assert_eq!(summary(&rebuilt(&changed)), summary(&changed));
}

#[test]
fn stored_java_code_is_rebuilt_as_a_program_rather_than_assumed() {
    let stored = "
spouts: {s: {class: a.Spout, fields: [v]}}
bolts: {b: {class: a.Bolt, inputs: [{from: s, grouping: custom, class: a.Grouping}]}}
resolved: {hosted: [s], hosted_groupings: [[b, s, default]]}";
    let first = Scenario::from_resolved(stored, &Folder("".into())).expect("it is sound");
    for scenario in [rebuilt(&first), first] {
        let [spout, bolt] = &scenario.topology.components[..] else { panic!("two components") };
        assert_eq!((spout.capabilities, spout.assumed), (Capabilities::JAVA, false));
        assert_eq!(spout.behaviour, "a.Spout");
        assert_eq!((bolt.capabilities, bolt.assumed), (Capabilities::ALL, true));
        let Grouping::Custom(custom) = &bolt.inputs[0].grouping else { panic!("not custom") };
        assert_eq!(custom.capabilities, Capabilities::JAVA);
    }
}

fn with_rows(scenario: &Scenario, values: Vec<Value>) -> Scenario {
    let row = |value| Row { values: [value].into_iter().collect(), ..Row::default() };
    let rows = RowSource::Values(values.into_iter().map(row).collect());
    let mut behaviours = scenario.behaviours.clone();
    behaviours["s"] = Behaviour::Data(Data::new(rows));
    scenario.with_behaviours(behaviours, &Folder("".into())).expect("the rows fit")
}

#[test]
fn recorded_rows_may_pass_the_limits_of_a_file() {
    let scenario = with_rows(&parse(SPOUT), vec![",".repeat(1_000_001).as_str().into()]);
    assert!(rebuilt(&scenario).behaviours == scenario.behaviours);
}

fn any_text() -> impl Strategy<Value = String> {
    const PIECES: [&str; 36] = [
        "<<", "!", "!long", " ", "\n", "\n", "\r", "\t", "\0", "\u{85}", "\u{a0}", "\u{2028}",
        "\u{feff}", "#", ":", "-", "---", "...", "?", "'", "\"", "\\", "[", "{", "|", "%", "*",
        "~", "null", "True", "1", "0", ".", "e", "0x", "é😀",
    ];
    let pieces = proptest::collection::vec(proptest::sample::select(&PIECES[..]), 0..5);
    prop_oneof![8 => pieces.prop_map(|it| it.concat()), 1 => any::<String>(), 1 => "[a: ]{100,1100}"]
}

fn any_value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        1 => Just(Value::Null),
        1 => any::<bool>().prop_map(Value::Bool),
        1 => any::<i32>().prop_map(Value::Int),
        1 => prop_oneof![any::<i64>(), -1..2_i64].prop_map(Value::Long),
        1 => proptest::num::f64::ANY.prop_map(Value::Double),
        8 => any_text().prop_map(|text| text.as_str().into()),
    ];
    scalar.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..3).prop_map(|it| Value::List(it.into())),
            proptest::collection::btree_map(any_text(), inner, 0..3)
                .prop_map(|it| Value::Map(it.into())),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_value_survives_the_round_trip(rows in proptest::collection::vec(any_value(), 1..6)) {
        let scenario = with_rows(&parse(SPOUT), rows);
        prop_assert_eq!(rebuilt(&scenario).behaviours, scenario.behaviours);
    }
}
