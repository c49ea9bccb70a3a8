//! A batch must leave exactly the state that single calls do.

use super::*;
use crate::scenario::Scenario;

/// Texts that lie inside their values, and texts that do not.
const ROWS: &str = r#"[["the cat and the hat"], ["a"], [""], [" the\tend  "], ["sixteen-bytes-16 流式 é"],
    ["one two three four five six seven eight nine ten"], ["a seventeen-bytes17 b just-twenty-two-bytes2 just-twenty-three-bytes"], ["x\0y z"]]"#;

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
fn snapshot(world: &World) -> impl PartialEq {
    let (plan, by_executor) = (world.plan(), &world.queues.by_executor);
    let tuples = plan.executors.ixs().flat_map(|executor| world.queued(executor));
    let acks =
        by_executor.iter().map(|it| format!("{:?}", Vec::from_iter(it.messages.acks.iter())));
    let counters = plan.tasks.ixs().map(|task| (world.counters(task), world.state(task)));
    (world.digest(), Vec::from_iter(tuples), Vec::from_iter(acks), Vec::from_iter(counters))
}

/// A copy of a bolt whose every call goes straight to the engine: asking for the recipients ends a
/// batch.
struct Unbatched(Box<dyn Bolt>);

impl Bolt for Unbatched {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.0.prepare(context)
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        collector.recipients();
        self.0.execute(input, collector)
    }

    fn state(&self) -> Option<Value> {
        self.0.state()
    }
}

/// Runs in batches, and compares the state and events of every turn with those of single calls.
fn compare_with_single_calls(topology: &Topology, runtime: Runtime, setup: Setup) -> World {
    let mut unbatched = topology.clone();
    for component in &mut unbatched.components {
        if let Factory::Bolt(make) = component.factory.clone() {
            component.factory = Factory::Bolt(Arc::new(move || Box::new(Unbatched(make()))));
        }
    }
    let world = |topology: &Topology| {
        let topology = Arc::new(topology.clone());
        // Flink refuses some of the groupings.
        let plan = plan::build(&topology, runtime).or_else(|_| plan::build(&topology, Storm));
        World::new(Arc::new(plan.unwrap()), Setup { digest: true, ..setup.clone() })
    };
    let (mut original, mut batched, mut singly) =
        (world(topology), world(topology), world(&unbatched));
    let mut unwatched = Recording { is_log_only: true, ..Recording::default() };
    Driver::threads(1).run(&mut original, &mut unwatched, Slice::default());
    for (position, entry) in unwatched.log.iter().enumerate() {
        let (mut in_batches, mut one_by_one) = (Recording::default(), Recording::default());
        batched.apply(entry, &mut in_batches).unwrap();
        singly.apply(entry, &mut one_by_one).unwrap();
        assert!(in_batches.events == one_by_one.events, "{runtime}, {entry:?}");
        if entry.steps() > 8 || position + 1 == unwatched.log.len() {
            assert!(snapshot(&batched) == snapshot(&singly), "{runtime}, {entry:?}");
        }
    }
    assert_eq!(original.digest(), singly.digest());
    original
}

#[test]
fn built_ins_in_batches_equal_their_single_calls() {
    for seed in 0..48 {
        let (text, runtime) =
            (word_count(&mut Random::new(seed, 0)), Runtime::ALL[seed as usize % 4]);
        let scenario = Scenario::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let setup = Setup { seed, ..scenario.setup() };
        let world = compare_with_single_calls(&scenario.topology, runtime, setup);
        assert_eq!(world.status(), Some(Drained), "{text}");
    }
}

/// Mostly emits and acks as batches expect, and now and then does anything else that a bolt can.
#[derive(Clone)]
struct Erratic {
    seed: u64,
    kept: Vec<Tuple>,
}

impl Bolt for Erratic {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare_stream("wide", &["n", "text", "more"]);
        declarer.declare(&["n"]);
        declarer.declare_stream("unread", &["n"]);
    }

    fn execute(&mut self, input: &Tuple, out: &mut OutputCollector<'_>) -> ComponentResult {
        let mut random = Random::new(self.seed, input.lineage.id.0);
        let n = input.values()[0].clone();
        for _ in 0..random.below(3) {
            match random.below(600) {
                0 => (0..300).for_each(|_| out.emit_on("unread", [input], [n.clone()])),
                1..10 => out.log(LogLevel::Info, format!("{:?}", out.recipients())),
                10..20 => out.emit_on(DEFAULT_STREAM, self.kept.iter().chain([input]), [n.clone()]),
                20..30 => self.kept.drain(..).for_each(|kept| out.ack(&kept)),
                30..35 => out.ack(input),
                35 if self.seed.is_multiple_of(3) => out.emit(input, [Value::Null]),
                36 if self.seed.is_multiple_of(5) => out.emit(input, [n.clone(), n.clone()]),
                37 if self.seed.is_multiple_of(7) => return Err("gave up".into()),
                38 if self.seed.is_multiple_of(4) => {
                    out.emit(input, [n.clone()].into_iter().map(|_| panic!("no value")))
                }
                40..100 => out.emit_on(DEFAULT_STREAM, [], [n.clone()]),
                100..200 => out.emit_on("wide", [input], values![n.clone(), "x".repeat(30), 1]),
                _ => out.emit(input, [n.clone()]),
            }
        }
        match random.below(40) {
            0 => out.fail(input),
            1 => self.kept.push(input.clone()),
            _ => out.ack(input),
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(self.clone()))
    }
}

#[test]
fn a_batch_may_be_left_at_any_point_of_any_call() {
    for seed in 0..24 {
        let mut builder = TopologyBuilder::new();
        let erratic = move || Erratic { seed, kept: Vec::new() };
        builder.set_spout("source", || numbers(400), 1);
        builder.set_bolt("a", erratic, 1).shuffle_grouping("source");
        let b = builder.set_bolt("b", erratic, 2);
        b.fields_grouping("a", &["n"]).grouping("a", "wide", Grouping::All);
        builder.set_bolt("c", sink, 2).shuffle_grouping("a").shuffle_grouping("b");
        let topology = builder.create_topology("erratic", Config::new()).unwrap();
        let setup = Setup { limit: Bound { steps: Some(20_000), time: None }, ..Setup::default() };
        let world = compare_with_single_calls(&topology, Runtime::ALL[seed as usize % 2], setup);
        assert!(world.steps() > 400);
    }
}
