//! A bulk must leave exactly the state that single calls do.

use std::sync::atomic::{AtomicU64, Ordering};

use super::*;
use crate::scenario::Scenario;

/// Beside plain sentences: all that makes `split` or `count` hand a tuple to an ordinary call.
const ROWS: &str = r#"[["the cat and the hat"], ["a"], [""], [" the\tend  "], ["sixteen-bytes-16 流式 é"],
    ["one two three four five six seven eight nine ten"], ["a seventeen-bytes17 b"], ["x\0y z"]]"#;

const GROUPINGS: [&str; 8] = [
    "shuffle",
    "fields, fields: [word]",
    "fields, fields: [word]",
    "global",
    "local_or_shuffle",
    "none",
    "all",
    "partial_key, fields: [word]",
];

const SETTINGS: [&str; 6] = [
    "",
    "topology.workers: 2",
    "topology.acker.executors: 0",
    "topology.acker.executors: 3",
    "topology.disable.loadaware.messaging: true",
    "topology.max.spout.pending: 40, topology.executor.receive.buffer.size: 64",
];

fn word_count(random: &mut Random) -> String {
    let mut pick = |choices: &[&str]| choices[random.below(choices.len())].to_owned();
    let sizes = ["parallelism: 1", "parallelism: 2", "parallelism: 3", "parallelism: 2, tasks: 4"];
    let by_count = "fields, fields: [count, word]";
    let sink = format!(
        "sink: {{{}, inputs: [{{from: count, grouping: {}}}]}}",
        pick(&sizes),
        pick(&[&GROUPINGS[..], &[by_count]].concat())
    );
    format!(
        "name: words
config: {{{}}}
spouts:
  source: {{fields: [text], values: {ROWS}, repeat: 12, reliable: {}}}
bolts:
  split: {{{}, inputs: [source], use: split, fields: {}}}
  count: {{{}, inputs: [{{from: split, grouping: {}}}], use: count, with: {{by: [word]}}}}
  {}",
        pick(&SETTINGS),
        pick(&["true", "true", "false"]),
        pick(&sizes),
        pick(&["[word]", "[word, count]"]),
        pick(&sizes),
        pick(&GROUPINGS),
        pick(&[sink.as_str(), &sink, &sink, ""]),
    )
}

/// All that a turn can change, but for the ledgers, which decide how the run ends.
fn portrait(world: &World) -> impl PartialEq {
    let (plan, by_executor) = (world.plan(), &world.queues.by_executor);
    let tuples = (0..plan.executors.len()).flat_map(|executor| world.queued(executor));
    let acks =
        by_executor.iter().map(|it| format!("{:?}", Vec::from_iter(it.messages.acks.iter())));
    let counters = (0..plan.tasks.len()).map(|task| (world.counters(task), world.state(task)));
    (world.digest(), Vec::from_iter(tuples), Vec::from_iter(acks), Vec::from_iter(counters))
}

#[test]
fn built_ins_in_bulk_equal_their_single_calls() {
    for seed in 0..48 {
        let (text, runtime) =
            (word_count(&mut Random::new(seed, 0)), Runtime::ALL[seed as usize % 4]);
        let scenario = Scenario::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        // Flink refuses some of the groupings.
        let plan = plan::build(&scenario.topology, runtime);
        let plan = plan.or_else(|_| plan::build(&scenario.topology, Runtime::Storm)).unwrap();
        let mut world =
            World::new(Arc::new(plan), Setup { digest: true, seed, ..scenario.setup() });
        let (mut in_bulk, mut singly) = (world.checkpoint(), world.checkpoint());
        let mut log = LogOnly(Vec::new());
        Driver::threads(1).run(&mut world, &mut log, Slice::default());
        for (position, entry) in log.0.iter().enumerate() {
            in_bulk.apply(entry, &mut ()).unwrap();
            singly.apply(entry, &mut Watcher).unwrap();
            if entry.steps() > 8 || position + 1 == log.0.len() {
                assert!(portrait(&in_bulk) == portrait(&singly), "{runtime}, {entry:?}\n{text}");
            }
        }
        assert_eq!((world.status(), world.digest()), (Some(Status::Drained), singly.digest()));
    }
}

/// Acks everything, and counts what it takes in bulk, which is all but multiples of 100.
#[derive(Clone)]
struct Picky(Arc<AtomicU64>);

impl Bolt for Picky {
    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        collector.ack(input);
        Ok(())
    }

    fn execute_in_bulk(&mut self, bulk: &mut Bulk<'_>) {
        bulk.execute(|values, _| {
            let is_taken = values[0].as_i64()? % 100 != 0;
            is_taken.then(|| self.0.fetch_add(1, Ordering::Relaxed)).map(drop)
        });
    }
}

#[test]
fn bulks_go_on_after_a_tuple_that_is_refused() {
    let (mut rig, in_bulk) = (Rig::chain(numbers(2000), []), Arc::new(AtomicU64::new(0)));
    let picky = Picky(in_bulk.clone());
    rig.builder.set_bolt("a", move || picky.clone(), 1).shuffle_grouping("source");
    let Rig { builder, config, .. } = rig;
    let topology = Arc::new(builder.create_topology("test", config).unwrap());
    let plan = Arc::new(plan::build(&topology, Runtime::Storm).unwrap());
    let mut world = World::new(plan, Setup::default());
    Driver::threads(1).run(&mut world, &mut (), Slice::default());
    let ran = Ran { world, tape: Tape::default() };
    assert_eq!((ran.executed("a"), ran.verdicts()), (vec![2000], [2000, 0, 0]));
    assert!((1000..=1980).contains(&in_bulk.load(Ordering::Relaxed)), "{in_bulk:?}");
}
