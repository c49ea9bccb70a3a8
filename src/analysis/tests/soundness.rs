//! A sound topology raises no error and no warning, whatever the runtime and the schedule.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::Watched;
use crate::engine::{Driver, Status, Strategy as Schedule};
use crate::plan::Runtime;
use crate::topology::Severity;

const TICKS: &str = "config: {topology.tick.tuple.freq.secs: 1}";

/// Each takes and emits the field `n`, and anchors and acks as it should.
const BEHAVIOURS: [&str; 9] = [
    "script: 'emit([input.n]);'",
    "script: 'if input.n % 3 != 0 { emit([input.n]); }'",
    "script: 'emit([input.n]); emit([input.n + 100]);'",
    "acking: manual, script: 'emit([input.n]); ack(input);'",
    "latency: [1ms, 5ms], script: 'emit([input.n]);'",
    "latency: 20ms, concurrency: 8, script: 'emit([input.n]);'",
    "TICKS, use: batch, with: {size: 7}",
    "TICKS, state: {sum: 0}, script: 'state.sum += 1;', \
     on_tick: 'if state.sum > 0 { emit([state.sum]); } state.sum = 0;'",
    "TICKS, acking: manual, state: {held: []}, script: 'state.held.push(input);', \
     on_tick: 'if state.held.len() > 0 { emit_anchored(state.held, \"default\", [1]); } \
     for tuple in state.held { ack(tuple); } state.held = [];'",
];

const GROUPINGS: [&str; 6] = [
    "shuffle",
    "fields, fields: [n]",
    "global",
    "none",
    "local_or_shuffle",
    "partial_key, fields: [n]",
];

const SETTINGS: [&str; 7] = [
    "",
    "topology.producer.batch.size: 3",
    "topology.max.spout.pending: 1",
    "topology.max.spout.pending: 10, topology.workers: 2",
    "topology.acker.executors: 0",
    "topology.acker.executors: 3, topology.executor.receive.buffer.size: 4",
    "topology.enable.message.timeouts: false",
];

const FAULTS: [&str; 4] = [
    "{at: c1, do: fail, chance: 0.1}",
    "{at: c1, do: drop, nth: 3}",
    "{at: c1, task: 0, do: crash, nth: 2}",
    "{at: c0, task: 0, do: crash, time: 3ms}",
];

const PAUSES: [&str; 3] =
    ["", "{at: c1, do: delay, nth: 2, for: 500ms}", "{at: c0, do: deactivate, nth: 3, for: 40s}"];

fn scenarios(settings: &'static [&str], faults: &'static [&str]) -> impl Strategy<Value = String> {
    let input = (any::<Index>(), select(&GROUPINGS[..]));
    let bolt = (select(&BEHAVIOURS[..]), 1..4, prop::collection::vec(input, 1..3));
    let parts = (prop::collection::vec(bolt, 1..5), 1..3, 1..16, select(settings), select(faults));
    parts.prop_map(|(bolts, spouts, rows, settings, fault)| {
        let mut text = format!(
            "config: {{{settings}}}\nfaults: [{fault}]\nspouts:\n  c0: {{parallelism: {spouts}, \
             retries: forever, fields: [n], generate: {{count: {rows}, values: '[n]'}}}}\nbolts:\n"
        );
        for (earlier, (behaviour, parallelism, inputs)) in (1..).zip(bolts) {
            let inputs = BTreeMap::from_iter(inputs.iter().map(|it| (it.0.index(earlier), it.1)));
            let inputs =
                inputs.iter().map(|(from, how)| format!("{{from: c{from}, grouping: {how}}}"));
            text += &format!(
                "  c{earlier}: {{parallelism: {parallelism}, inputs: [{}], fields: [n], {}}}\n",
                inputs.collect::<Vec<_>>().join(", "),
                behaviour.replace("TICKS", TICKS)
            );
        }
        text
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn sound_topologies_raise_nothing(
        text in scenarios(&SETTINGS, &PAUSES),
        runtime in select(&[Runtime::Storm, Runtime::Storm, Runtime::JStorm, Runtime::Flink2][..]),
        seed in 0..1000_u64,
        driver in 0..3,
    ) {
        let mut run = Watched::new(&text, runtime, seed);
        match driver {
            0 => run.driver = Driver::threads(2),
            1 => run.driver = Driver::seeded(seed, Schedule::Pct { depth: 3, steps: 200 }),
            _ => {}
        }
        let run = run.finished();
        let mut alarms = run.findings.current(&run.world);
        alarms.retain(|finding| finding.severity > Severity::Note);
        prop_assert!(alarms.is_empty(), "{text}\n{alarms:#?}");
        prop_assert_eq!(run.world.status(), Some(Status::Drained), "{}", text);
        prop_assert_eq!(run.findings.appeared(), 0);
        prop_assert_eq!(run.findings.tracker().pending().count(), 0);
    }

    #[test]
    fn faults_that_a_replay_repairs_raise_only_duplicates(
        text in scenarios(&SETTINGS[..6], &FAULTS),
        seed in 0..1000_u64,
    ) {
        let run = Watched::new(&format!("{text}until: {{steps: 5000}}"), Runtime::Storm, seed).finished();
        let mut alarms = run.findings.current(&run.world);
        alarms.retain(|it| it.severity > Severity::Note && it.code() != "duplicate-delivery");
        prop_assert!(alarms.is_empty(), "{text}\n{alarms:#?}");
    }
}
