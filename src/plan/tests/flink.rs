//! Both translations, beyond what the reference vectors hold.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::plan::layout::Wiring;
use crate::plan::runtimes::java_order;
use crate::plan::{KeyDestination, Mark, NodeIx, Part, Partitioner, Role, Visit, diagram};
use crate::topology::keys;

fn by_v() -> Grouping {
    Grouping::fields(["v"])
}

#[test]
fn a_merge_loses_the_grouping_and_the_sender_but_a_union_does_not() {
    let inputs = [("l", by_v()), ("r", by_v())];
    let join = topology([spout("l", 1), spout("r", 1), bolt("join", 4, &inputs)]);
    let plan = planned(&join, Runtime::Flink);
    let into_join = &plan.edges[node(&plan, "join").inputs[0]];
    assert_eq!(plan.nodes[into_join.from].role, Role::Relay { erases_sender: true });
    assert!(matches!(into_join.partitioner, Partitioner::RoundRobin { .. }));
    let drawn = diagram(&join, Runtime::Flink);
    assert_eq!(drawn.edges.iter().filter(|edge| edge.mark == Mark::GroupingLost).count(), 1);
    let anywhere = KeyDestination::Anywhere { subtasks: 4 };
    assert_eq!(drawn.key_destination(0, &["the".into()]), Some(anywhere));

    let sound = diagram(&join, Runtime::Flink2);
    assert_eq!(sound.edges.iter().map(|edge| edge.label()).collect::<Vec<_>>(), ["HASH(v)"; 2]);
    assert_eq!(
        sound.key_destination(1, &["the".into()]).expect("keyed").to_string(),
        "(\"the\") → hash 114801 → murmur 1238856130 → key group 66 of 128 → subtask 2 of 4 → task 4"
    );
}

#[test]
fn only_the_sound_translation_delivers_component_settings_ticks_and_tasks() {
    let config = settings([(keys::TICK_TUPLE_FREQ_SECS, 2)]);
    let ticking = Component { config, tasks: Some(3), ..bolt("b", 2, &[("s", by_v())]) };
    let topology = configured(settings([("mine", 1)]), [spout("s", 1), ticking]);
    let layer = &planned(&topology, Runtime::Flink).nodes[NodeIx::new(1)];
    assert_eq!(layer.context.config, settings([("mine", 1), (keys::MESSAGE_TIMEOUT_SECS, 30)]));
    assert_eq!((layer.tick_period, layer.tasks.len(), layer.context.restricted), (None, 2, true));
    let sound = &planned(&topology, Runtime::Flink2).nodes[NodeIx::new(1)];
    assert_eq!(sound.context.config.count(keys::TICK_TUPLE_FREQ_SECS), Some(2));
    assert_eq!((sound.tick_period, sound.executors.len()), (Some(Duration::from_secs(2)), 3));
}

#[test]
fn every_cause_is_reported_and_bolts_downstream_are_not_blamed() {
    let topology = topology([
        spout("s", 1),
        bolt("a", 1, &[("s", Grouping::Shuffle), ("b", Grouping::Shuffle)]),
        bolt("b", 1, &[("a", Grouping::Shuffle)]),
        bolt("behind", 1, &[("b", Grouping::Shuffle)]),
        bolt("any", 1, &[("s", Grouping::None)]),
        bolt("ticker", 1, &[("__system:__tick", Grouping::All)]),
    ]);
    let drawn = diagram(&topology, Runtime::Flink);
    let expected = [("any", "unsupported-grouping"), ("a", "cycle"), ("ticker", "system-input")];
    assert_eq!(causes(&drawn), expected);
    let (sound, refused) = (Mark::Sound, Mark::Refused);
    let marks: Vec<Mark> = drawn.nodes.iter().map(|node| node.mark).collect();
    assert_eq!(marks, [sound, refused, refused, Mark::Stuck, sound, refused]);
    let refused_edges = drawn.edges.iter().filter(|edge| edge.mark == refused);
    let ends = refused_edges.map(|edge| (edge.from, edge.to)).sorted().collect_vec();
    assert_eq!(ends, [(0, 4), (1, 2), (2, 1)]);
    let translated = diagram(&topology, Runtime::Flink2);
    assert_eq!(causes(&translated), [("a", "cycle"), ("ticker", "no-inputs")]);
}

#[test]
fn an_edge_and_what_it_became_point_at_each_other() {
    let streams = vec![stream("min", &["v"]), stream("max", &["v"])];
    let topology = topology([
        Component { streams, ..spout("s", 2) },
        bolt("low", 1, &[("s:min", Grouping::Shuffle)]),
        bolt("high", 2, &[("s:max", by_v())]),
    ]);
    let [storm, flink] = [Runtime::Storm, Runtime::Flink].map(|it| diagram(&topology, it));
    let became = storm.counterparts(Part::Edge(1), &flink);
    let label = |part: &Part| match *part {
        Part::Node(at) => flink.nodes[at].label.clone(),
        Part::Edge(at) => flink.edges[at].label(),
    };
    let labels: Vec<String> = became.iter().map(label).collect();
    assert_eq!(labels, ["Map", "split", "", "select(max) REBALANCE", "HASH(v)"]);
    assert!(became.iter().all(|&part| flink.counterparts(part, &storm).contains(&Part::Edge(1))));
}

#[test]
fn a_relay_does_not_take_the_ids_of_a_component_of_its_name() {
    let streams = vec![stream("a", &["v"]), stream("b", &["v"])];
    let topology = topology([Component { streams, ..spout("Map 4", 1) }]);
    let plan = planned(&topology, Runtime::Flink);
    assert_eq!(plan.nodes[NodeIx::new(1)].name, "Map 4");
    assert_eq!(plan.tasks.iter().map(|task| task.id).collect::<Vec<_>>(), [Some(1), None, None]);
}

/// The sweeps as the layer runs them: over and over, until all is done or nothing moves.
fn literal_sweeps(topology: &Topology) -> Vec<Vec<Visit>> {
    let wiring = Wiring::of(topology, Default::default());
    let order = java_order::by_visit(&wiring).into_iter();
    let (mut done, mut left) =
        order.partition::<Vec<_>, _>(|&at| topology.components[at].is_spout());
    let mut sweeps = Vec::new();
    while !left.is_empty() {
        let (before, mut visits) = (left.len(), Vec::new());
        left.retain(|&component| {
            let missing =
                wiring.routes_into(component).filter(|(_, it)| !done.contains(&it.component));
            let waits_for: Vec<usize> = missing.map(|(at, _)| at).collect();
            let waits = !waits_for.is_empty();
            done.extend((!waits).then_some(component));
            visits.push(Visit { component: component.index(), waits_for });
            waits
        });
        sweeps.push(visits);
        if left.len() == before {
            break;
        }
    }
    sweeps
}

fn name(nth: usize) -> String {
    format!("c{}", nth * 7)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn computed_sweeps_equal_running_them(wiring in vec(vec(0..100_usize, 1..3), 1..12)) {
        let bolts = (1..).zip(&wiring).map(|(nth, picks)| {
            // Mostly an earlier component, and sometimes any, which may close a cycle.
            let from = |&pick: &usize| name(pick % if pick < 85 { nth } else { wiring.len() + 1 });
            let names: Vec<String> = picks.iter().map(from).collect();
            bolt(&name(nth), 1, &Vec::from_iter(names.iter().map(|it| (&**it, Grouping::Shuffle))))
        });
        let topology = topology([spout(&name(0), 1)].into_iter().chain(bolts));
        let sweeps = diagram(&topology, Runtime::Flink).sweeps.expect("a translation has sweeps");
        let computed = (1..=sweeps.last()).map(|it| Vec::from_iter(sweeps.visits(it)));
        prop_assert_eq!(Vec::from_iter(computed), literal_sweeps(&topology));
    }
}

#[test]
fn a_thousand_components_are_planned_on_every_runtime() {
    let bolts = (1..1000).map(|nth| bolt(&name(nth), 10, &[(&name(nth - 1), by_v())]));
    let topology = topology([spout(&name(0), 10)].into_iter().chain(bolts));
    let tasks = Runtime::ALL.map(|runtime| planned(&topology, runtime).tasks.len());
    assert_eq!(tasks, [10_001, 10_001, 10_000, 10_000]);
}
