//! Each key ends up where the engine and the components look for it.

use std::time::Duration;

use super::{SPOUT, parse, parse_with};
use crate::analysis::{Bounds, Check, Messages, Received};
use crate::components::{Behaviour, Extent, RowSource, Times};
use crate::engine::FaultAction;
use crate::plan::Runtime;
use crate::scenario::LoadOptions;
use crate::topology::{Latency, Value};

#[test]
fn values_take_their_java_types() {
    let scenario = parse(
        "spouts: {s: {fields: [v], values: [[-1], [!long -1], [3000000000], [1.0], ['1'], [007], \
         [true], [no], [null], [[1]], [2024-01-02], [1e3], bare]}}",
    );
    let expected = [
        Value::Int(-1),
        Value::Long(-1),
        Value::Long(3_000_000_000),
        Value::Double(1.0),
        "1".into(),
        "007".into(),
        Value::Bool(true),
        "no".into(),
        Value::Null,
        Value::List([Value::Int(1)].into()),
        "2024-01-02".into(),
        Value::Double(1000.0),
        "bare".into(),
    ];
    let Behaviour::Data(data) = &scenario.behaviours["s"] else { panic!("not data") };
    let RowSource::Values(rows) = &data.source else { panic!("not values") };
    assert_eq!(Vec::from_iter(rows.iter().flat_map(|row| row.values.to_vec())), expected);
}

#[test]
fn sizes_streams_and_inputs_are_read_in_declaration_order() {
    let scenario = parse(
        "spouts:
           z: {parallelism: '2', tasks: 4, fields: [a], streams: {d: {fields: [b], direct: yes}}}
bolts:
           b:
             latency: [1ms, 1.5s]
             concurrency: 50
             inputs: [{from: z, grouping: partialKey, fields: a}, {from: z, stream: d, grouping: DIRECT}]
           a: {inputs: __system}",
    );
    let [z, b, a] = &scenario.topology.components[..] else { panic!("three components") };
    assert_eq!((z.parallelism, z.tasks), (2, Some(4)));
    let streams: Vec<_> = z.streams.iter().map(|it| (&*it.id, it.direct)).collect();
    assert_eq!(streams, [("default", false), ("d", true)]);
    let (min, max) = (Duration::from_millis(1), Duration::from_millis(1500));
    assert_eq!((b.latency, b.concurrency), (Some(Latency { min, max }), 50));
    let groupings: Vec<_> = b.inputs.iter().map(|it| it.grouping.to_string()).collect();
    assert_eq!(groupings, ["partial_key(a)", "direct"]);
    assert_eq!(a.inputs[0].stream, "__tick");
    assert_eq!(scenario.name(), "test");
}

#[test]
fn a_component_without_a_behaviour_is_a_sink_or_assumed() {
    let scenario = parse(
        "spouts: {s: {fields: [v]}}\nbolts: {pass: {inputs: s, fields: [v]}, end: {inputs: pass}}",
    );
    assert!(matches!(scenario.behaviours["s"], Behaviour::Assumed(_)));
    assert!(matches!(scenario.behaviours["pass"], Behaviour::Assumed(_)));
    assert_eq!(scenario.behaviours["end"], Behaviour::Sink);
}

#[test]
fn data_options_windows_and_script_lines_reach_the_behaviour() {
    let scenario = parse(
        "spouts:
  s: {fields: [v], generate: {count: 1_000, values: '[n]'}, repeat: forever, retries: 0, rate: 2.5, reliable: off}
bolts:
  w:
    inputs: s
    window: {length: 10s, slide: 5}
    script: |

      let size = window.tuples.len();
",
    );
    let Behaviour::Data(data) = &scenario.behaviours["s"] else { panic!("not data") };
    assert!(matches!(data.source, RowSource::Generate { count: 1000, .. }));
    let options = (data.repeat, data.retries, data.rate, data.reliable);
    assert_eq!(options, (Times::Forever, Times::Exactly(0), Some(2.5), false));
    let Behaviour::Script(script) = &scenario.behaviours["w"] else { panic!("not a script") };
    let window = script.window.as_ref().map(|window| (window.length, window.slide));
    assert_eq!(window, Some((Extent::Time(Duration::from_secs(10)), Some(Extent::Count(5)))));
    assert_eq!(script.script.origin, Some(("test.yaml".to_owned(), 8)));
}

#[test]
fn faults_and_expectations_are_read() {
    let scenario = parse(&format!(
        "{SPOUT}bolts: {{b: {{inputs: s, parallelism: 2}}}}
faults: [{{at: b, task: 1, do: skip_ack, every: 3, chance: 0.5}}]
until: {{time: 2m}}
runtimes: [Flink2, storm]
expect:
  - {{at: s, acked: {{min: 1}}, complete_latency: {{max: 5ms}}, runtime: storm}}
  - {{at: b, from: s, count: 1}}
allow: [cycle, {{finding: key-skew, at: b}}]"
    ));
    let fault = &scenario.faults[0];
    let parts = (fault.action, fault.task, fault.every, fault.chance);
    assert_eq!(parts, (FaultAction::SkipAck, Some(1), Some(3), Some(0.5)));
    assert_eq!(scenario.until.time, Some(Duration::from_secs(120)));
    assert_eq!(scenario.runtimes, [Runtime::Flink2, Runtime::Storm]);
    let [acked, _, count] = &scenario.expectations[..] else { panic!("three checks") };
    let Check::Messages { check: Messages::Count(crate::engine::Outcome::Acked, bounds), .. } =
        acked.check
    else {
        panic!()
    };
    assert_eq!(bounds, Bounds { min: Some(1), max: None });
    assert_eq!(acked.runtimes, [Runtime::Storm]);
    assert_eq!(acked.origin.as_deref(), Some("test.yaml:7:13"));
    let Check::Received { from, check, .. } = &count.check else { panic!("not received") };
    assert!(matches!((from, check), (Some(_), Received::Count(_))));
    let places: Vec<_> = scenario.allow.iter().map(|it| it.pattern.at.as_deref()).collect();
    assert_eq!(places, [None, Some("b")]);
}

#[test]
fn settings_are_typed_and_the_command_line_beats_the_file() {
    let set = ["topology.workers=3", "mine=a: #b", "list=[1, x]"].map(String::from).to_vec();
    let text = format!(
        "{SPOUT}config: {{topology.workers: 1, topology.max.spout.pending: '7', \
         topology.enable.message.timeouts: no, topology.acker.executors: null}}"
    );
    let config = &parse_with(&text, &LoadOptions { set, ..LoadOptions::default() }).topology.config;
    assert_eq!(config.get("topology.workers"), Some(&Value::Int(3)));
    assert_eq!(config.get("topology.max.spout.pending"), Some(&Value::Int(7)));
    assert_eq!(config.get("topology.enable.message.timeouts"), Some(&Value::Bool(false)));
    assert_eq!(config.count("topology.acker.executors"), None);
    assert_eq!(config.get("mine"), Some(&"a: #b".into()));
    assert_eq!(config.get("list"), Some(&Value::List([1.into(), "x".into()].into())));
}

#[test]
fn anchors_and_merge_keys_apply_and_own_keys_win() {
    let scenario = parse(&format!(
        "{SPOUT}bolts:\n  a: &base {{inputs: s, parallelism: 4, tasks: 8}}\n  b: {{parallelism: 2, <<: *base}}"
    ));
    let b = &scenario.topology.components[2];
    assert_eq!((b.parallelism, b.tasks, b.inputs.len()), (2, Some(8), 1));
}

#[test]
fn outside_programs_are_listed_and_not_started() {
    let scenario =
        parse(&format!("{SPOUT}bolts: {{b: {{inputs: s, command: [python3, b.py, 1.10]}}}}"));
    let listed: Vec<_> =
        scenario.programs.iter().map(|it| (&*it.component, &*it.command)).collect();
    assert_eq!(listed, [("b", "python3 b.py 1.10")]);
}
