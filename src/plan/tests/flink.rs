//! Both translations, beyond what the reference vectors hold.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngAlgorithm, TestRng, TestRunner};

use super::*;
use crate::plan::layout::Wiring;
use crate::plan::runtimes::flink_order;
use crate::plan::{
    Diagram, KeyDestination, Mark, NodeIx, Part, Partitioner, Role, Runtime, Visit, build, diagram,
};
use crate::topology::keys;

fn by_v() -> Grouping {
    Grouping::fields(["v"])
}

fn join() -> Arc<Topology> {
    topology([spout("l", 1), spout("r", 1), bolt("join", 4, &[("l", by_v()), ("r", by_v())])])
}

fn causes(drawn: &Diagram) -> Vec<(&str, &str)> {
    drawn.refusals.iter().map(|it| (&*it.component, it.cause.name())).collect()
}

#[test]
fn a_merge_loses_the_grouping_and_the_sender_but_a_union_does_not() {
    let plan = build(&join(), Runtime::Flink).expect("accepted");
    let into_join = &plan.edges[plan.nodes[NodeIx::new(2)].inputs[0]];
    assert_eq!(plan.nodes[into_join.from].role, Role::Relay { erases_sender: true });
    assert!(matches!(into_join.partitioner, Partitioner::RoundRobin { .. }));
    let drawn = diagram(&join(), Runtime::Flink);
    assert_eq!(drawn.edges.iter().filter(|edge| edge.mark == Mark::GroupingLost).count(), 1);
    assert_eq!(
        drawn.key_destination(0, &["the".into()]),
        Some(KeyDestination::Anywhere { subtasks: 4 })
    );

    let sound = diagram(&join(), Runtime::Flink2);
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
    let layer = &build(&topology, Runtime::Flink).expect("accepted").nodes[NodeIx::new(1)];
    assert_eq!(layer.context.config, settings([("mine", 1), (keys::MESSAGE_TIMEOUT_SECS, 30)]));
    assert_eq!((layer.tick_period, layer.tasks.len(), layer.context.restricted), (None, 2, true));
    let sound = &build(&topology, Runtime::Flink2).expect("accepted").nodes[NodeIx::new(1)];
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
    assert_eq!(
        causes(&drawn),
        [("any", "unsupported-grouping"), ("a", "cycle"), ("ticker", "system-input")]
    );
    let (sound, refused) = (Mark::Sound, Mark::Refused);
    let marks: Vec<Mark> = drawn.nodes.iter().map(|node| node.mark).collect();
    assert_eq!(marks, [sound, refused, refused, Mark::Stuck, sound, refused]);
    let refused_edges = drawn.edges.iter().filter(|edge| edge.mark == refused);
    let mut ends: Vec<_> = refused_edges.map(|edge| (edge.from, edge.to)).collect();
    ends.sort_unstable();
    assert_eq!(ends, [(0, 4), (1, 2), (2, 1)]);
    assert_eq!(
        causes(&diagram(&topology, Runtime::Flink2)),
        [("a", "cycle"), ("ticker", "no-inputs")]
    );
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
    let plan = build(&topology, Runtime::Flink).expect("accepted");
    assert_eq!(plan.nodes[NodeIx::new(1)].name, "Map 4");
    assert_eq!(plan.tasks.iter().map(|task| task.id).collect::<Vec<_>>(), [Some(1), None, None]);
}

/// The sweeps as the layer runs them: over and over, until all is done or nothing moves.
fn literal_sweeps(topology: &Topology) -> Vec<Vec<Visit>> {
    let wiring = Wiring::of(topology);
    let (mut done, mut left): (Vec<usize>, Vec<usize>) = flink_order::by_visit(&wiring)
        .into_iter()
        .partition(|&at| topology.components[at].is_spout());
    let mut sweeps = Vec::new();
    while !left.is_empty() {
        let (before, mut visits) = (left.len(), Vec::new());
        left.retain(|&component| {
            let missing =
                wiring.routes_into(component).filter(|(_, it)| !done.contains(&it.component));
            let waits_for: Vec<usize> = missing.map(|(at, _)| at).collect();
            let waits = !waits_for.is_empty();
            done.extend((!waits).then_some(component));
            visits.push(Visit { component, waits_for });
            waits
        });
        sweeps.push(visits);
        if left.len() == before {
            break;
        }
    }
    sweeps
}

#[test]
fn computed_sweeps_equal_running_them() {
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut runner =
        TestRunner::new_with_rng(Cases { failure_persistence: None, ..Cases::default() }, rng);
    let wirings = prop::collection::vec(prop::collection::vec(0..100_usize, 1..3), 1..12);
    let result = runner.run(&wirings, |wiring| {
        let name = |nth: usize| format!("c{}", nth * 7);
        let bolts = wiring.iter().enumerate().map(|(nth, picks)| {
            // Mostly an earlier component, and sometimes any, which may close a cycle.
            let from =
                |&pick: &usize| name(pick % if pick < 85 { nth + 1 } else { wiring.len() + 1 });
            let names: Vec<String> = picks.iter().map(from).collect();
            bolt(
                &name(nth + 1),
                1,
                &names.iter().map(|it| (&**it, Grouping::Shuffle)).collect::<Vec<_>>(),
            )
        });
        let topology = topology([spout(&name(0), 1)].into_iter().chain(bolts));
        let sweeps = diagram(&topology, Runtime::Flink).sweeps.expect("a translation has sweeps");
        let computed: Vec<Vec<Visit>> =
            (1..=sweeps.last()).map(|it| sweeps.visits(it).collect()).collect();
        prop_assert_eq!(computed, literal_sweeps(&topology));
        Ok(())
    });
    assert_eq!(result, Ok(()));
}

#[test]
fn a_thousand_components_are_planned_on_every_runtime() {
    let name = |nth: usize| format!("c{nth}");
    let bolts = (1..1000).map(|nth| bolt(&name(nth), 10, &[(&name(nth - 1), by_v())]));
    let topology = topology([spout(&name(0), 10)].into_iter().chain(bolts));
    let tasks =
        Runtime::ALL.map(|runtime| build(&topology, runtime).expect("accepted").tasks.len());
    assert_eq!(tasks, [10_001, 10_001, 10_000, 10_000]);
}
