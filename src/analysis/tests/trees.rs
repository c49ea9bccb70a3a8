use super::Watched;
use crate::analysis::{Findings, Tree, Trees, show};
use crate::engine::{Event, Observer, Outcome, Slice, Step};
use crate::plan::Runtime;
use crate::scenario::Bundled;
use crate::topology::{RootId, TupleId};

/// Every root and tuple of a run, in order.
#[derive(Default)]
struct Ids {
    roots: Vec<RootId>,
    tuples: Vec<TupleId>,
}

struct Recorder<'a>(&'a mut Findings, &'a mut Trees, &'a mut Ids);

impl Observer for Recorder<'_> {
    fn step(&mut self, step: &Step, events: &[Event]) {
        let Self(findings, trees, ids) = self;
        trees.consult(findings, step, events);
        (findings, trees).step(step, events);
        for event in events {
            match event {
                Event::Emitted(emission) => ids.roots.extend(emission.root),
                Event::Sent { tuple, .. } => ids.tuples.push(*tuple),
                _ => {}
            }
        }
    }
}

fn finish(mut run: Watched) -> (Watched, Ids) {
    let mut ids = Ids::default();
    let mut observer = Recorder(&mut run.findings, &mut run.trees, &mut ids);
    run.driver.run(&mut run.world, &mut observer, Slice::default());
    (run, ids)
}

fn outline(run: &Watched, tree: &Tree<'_>) -> Vec<String> {
    let line = |row: &crate::analysis::TreeRow<'_>| {
        let (hop, indent) = (row.tuple.hop, " ".repeat(row.depth));
        let at = show::component(run.world.plan(), hop.task);
        format!("{indent}{at} {} {}", show::row(&row.tuple.values), hop.stage)
    };
    tree.rows.iter().map(line).collect()
}

#[test]
fn a_timed_out_tree_shows_its_unacked_leaf() {
    let (run, ids) = finish(Watched::bundled("forgotten-ack"));
    let tree = run.trees.tree_of_root(ids.roots[1]).unwrap();
    assert_eq!(outline(&run, &tree), ["parse [2, null] acked", " enrich [2, null] unacked"]);
    let (message, leaf) = (tree.messages[0], tree.rows[1].tuple);
    assert_eq!(message.outcome, Some(Outcome::TimedOut));
    assert_eq!(run.findings.current(&run.world)[0].row.as_ref(), Some(&tree.rows[0].tuple.values));
    assert_eq!(message.ledger, Some(leaf.anchors.as_slice()[0].edge));
    assert_eq!(message.blame.unwrap().task, leaf.hop.task);
    assert_eq!(outline(&run, &run.trees.tree_of(leaf.id).unwrap()), outline(&run, &tree));
}

#[test]
fn a_replay_knows_its_earlier_attempt_and_who_failed_it() {
    let (run, ids) = finish(Watched::bundled("duplicate-delivery"));
    let replay = run.trees.message(ids.roots[3]).or(run.trees.message(ids.roots[2])).unwrap();
    assert_eq!((replay.attempt, replay.outcome, replay.ledger), (2, Some(Outcome::Acked), Some(0)));
    let [first] = run.trees.earlier_attempts(replay)[..] else { panic!("one earlier attempt") };
    let blame = first.blame.unwrap().sentence(run.world.plan());
    assert_eq!(blame, "a fault failed a tuple at `index` task 3");
    let tree = run.trees.tree_of_root(first.root).unwrap();
    assert_eq!(outline(&run, &tree), ["index [2] failed", "email [2] acked"]);
}

#[test]
fn queue_wait_and_execute_time_are_told_apart() {
    let (run, ids) = finish(Watched::bundled("idle-spout"));
    let (hop, now) = (run.trees.tuple(ids.tuples[1]).unwrap().hop, run.world.now());
    assert!(hop.queue_wait(now).abs_diff(5_000_000) < 10_000, "{hop:?}");
    assert!(hop.execute_time(now).unwrap().abs_diff(5_000_000) < 10_000, "{hop:?}");
}

#[test]
fn ancestry_passes_through_flinks_maps() {
    let (run, ids) =
        finish(Watched::new(Bundled::find("min-max").unwrap().text, Runtime::Flink, 0));
    let tree = run.trees.tree_of(*ids.tuples.last().unwrap()).unwrap();
    let is_relay =
        tree.rows.iter().map(|row| run.world.plan().tasks[row.tuple.hop.task].id.is_none());
    assert_eq!(Vec::from_iter(is_relay), [true, false]);
    assert_eq!(tree.rows[0].tuple.values, tree.rows[1].tuple.values);
    assert!(tree.messages.is_empty());
}

#[test]
fn a_stuck_tuple_outlives_thousands_that_were_acked() {
    let (run, ids) = finish(Watched::on_storm(
        "config: {topology.max.spout.pending: 10}
spouts: {rows: {fields: [n], retries: 0, generate: {count: 3000, values: '[n]'}}}
bolts: {sink: {inputs: [rows], acking: manual, script: 'if input.n != 5 { ack(input); }'}}",
    ));
    let remembered = ids.tuples.iter().filter(|&&id| run.trees.tuple(id).is_some()).count();
    assert!((150..=400).contains(&remembered), "{remembered}");
    let tree = run.trees.tree_of_root(ids.roots[5]).unwrap();
    assert_eq!(outline(&run, &tree), ["sink [5] unacked"]);
}
