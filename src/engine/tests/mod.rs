//! The engine under test, with components made of closures.

mod acking;
mod batches;
mod batching;
mod crashes;
mod faults;
mod memory_use;
mod properties;
mod routing;
mod timing;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::FaultAction::{Crash, Deactivate, Delay, Fail};
use super::Status::{Crashed, Drained, Stalled, Until};
use super::*;
use crate::plan::Runtime::{Flink, JStorm, Storm};
use crate::plan::{self, Runtime};
use crate::topology::*;
use crate::values;

const SECOND: Micros = 1_000_000;

/// Emits `[n]` with id `n` for each of its numbers, and again up to `retries` times in all.
#[derive(Clone)]
struct Numbers {
    left: VecDeque<i32>,
    unacked: Vec<i32>,
    retries: usize,
    per_poll: usize,
}

fn numbers(count: i32) -> Numbers {
    Numbers { left: (1..=count).collect(), unacked: Vec::new(), retries: 0, per_poll: 1 }
}

impl Spout for Numbers {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["n"]);
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        for number in self.left.drain(..self.per_poll.min(self.left.len())) {
            self.unacked.push(number);
            collector.emit_with_id(number, values![number]);
        }
        if self.left.is_empty() {
            collector.exhausted();
        }
        Ok(())
    }

    fn ack(&mut self, id: Value, _: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.unacked.retain(|&number| Value::Int(number) != id);
        Ok(())
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        if self.retries > 0 {
            self.retries -= 1;
            self.left.push_back(id.as_i64().unwrap() as i32);
        }
        self.ack(id, collector)
    }

    fn survive_crash(&mut self) -> bool {
        self.left.extend(self.unacked.drain(..));
        true
    }

    fn snapshot(&self) -> Option<Box<dyn Spout>> {
        Some(Box::new(self.clone()))
    }
}

type Execute =
    dyn Fn(&Tuple, &mut Vec<Tuple>, &mut OutputCollector<'_>) -> ComponentResult + Send + Sync;

/// A bolt with the field `n`, whose only state is the tuples that it keeps.
#[derive(Clone)]
struct Closure {
    execute: Arc<Execute>,
    kept: Vec<Tuple>,
    offers_snapshot: bool,
}

impl Bolt for Closure {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["n"]);
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        (self.execute)(input, &mut self.kept, collector)
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        self.offers_snapshot.then(|| Box::new(self.clone()) as _)
    }
}

fn fallible<F>(execute: F) -> Closure
where
    F: Fn(&Tuple, &mut Vec<Tuple>, &mut OutputCollector<'_>) -> ComponentResult
        + Send
        + Sync
        + 'static,
{
    Closure { execute: Arc::new(execute), kept: Vec::new(), offers_snapshot: true }
}

fn bolt(
    execute: impl Fn(&Tuple, &mut Vec<Tuple>, &mut OutputCollector<'_>) + Send + Sync + 'static,
) -> Closure {
    fallible(move |input, kept, out| {
        execute(input, kept, out);
        Ok(())
    })
}

/// Does something with each input, and then acks it.
fn acking(act: impl Fn(&Tuple, &mut OutputCollector<'_>) + Send + Sync + 'static) -> Closure {
    bolt(move |input, _, out| {
        act(input, out);
        out.ack(input);
    })
}

fn sink() -> Closure {
    acking(|_, _| {})
}

/// Passes each input on so many times.
fn pass(copies: usize) -> Closure {
    acking(move |input, out| (0..copies).for_each(|_| out.emit(input, input.values().to_vec())))
}

fn reject() -> Closure {
    bolt(|input, _, out| out.fail(input))
}

fn ignore() -> Closure {
    bolt(|_, _, _| {})
}

fn nth(nth: u64, at: &str, action: FaultAction) -> Fault {
    Fault { nth: Some(nth), ..Fault::new(at, action) }
}

fn seeded() -> Driver {
    Driver::seeded(0, Strategy::Uniform)
}

/// A spout of `count` numbers called `source`, then a chain of bolts called `a`, `b` and so on.
fn chain(count: i32, bolts: impl IntoIterator<Item = Closure>) -> TestRun {
    TestRun::new(numbers(count), bolts)
}

fn node<'a>(world: &'a World, id: &str) -> &'a plan::Node {
    world.plan().nodes.iter().find(|node| node.name == id).unwrap()
}

/// A topology in the making, and how to run it.
#[derive(Default)]
struct TestRun {
    builder: TopologyBuilder,
    config: Config,
    runtime: Runtime,
    setup: Setup,
}

impl TestRun {
    fn new(spout: Numbers, bolts: impl IntoIterator<Item = Closure>) -> Self {
        let mut run = Self::default();
        run.builder.set_spout("source", move || spout.clone(), 1);
        let names = ["source", "a", "b", "c"];
        for (pair, bolt) in names.windows(2).zip(bolts) {
            run.bolt(pair[1], bolt, 1).shuffle_grouping(pair[0]);
        }
        run
    }

    fn bolt(&mut self, id: &str, bolt: Closure, parallelism: usize) -> BoltDeclarer<'_> {
        self.builder.set_bolt(id, move || bolt.clone(), parallelism)
    }

    fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.config.set(key, value);
        self
    }

    fn on(self, runtime: Runtime) -> Self {
        Self { runtime, ..self }
    }

    fn fault(mut self, fault: Fault) -> Self {
        self.setup.faults.push(fault);
        self
    }

    fn world(self) -> World {
        let topology = Arc::new(self.builder.create_topology("test", self.config).unwrap());
        let limit = Bound { steps: Some(2_000_000), time: None };
        let setup = Setup { digest: true, answers: Answers::Recorded, limit, ..self.setup };
        World::new(Arc::new(plan::build(&topology, self.runtime).unwrap()), setup)
    }

    fn run(self) -> Finished {
        self.run_on(seeded())
    }

    fn run_on(self, driver: Driver) -> Finished {
        Finished::on(self.world(), driver)
    }
}

#[derive(Default)]
struct Recording {
    /// Keeps the log alone, so that turns take the paths of a run that nobody watches.
    is_log_only: bool,
    events: Vec<(Step, Event)>,
    log: Vec<Entry>,
}

impl Observer for Recording {
    fn wants(&self) -> EventKinds {
        EventKinds::ALL.only_if(!self.is_log_only)
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        self.events.extend(events.iter().map(|event| (*step, event.clone())));
    }

    fn entry(&mut self, entry: &Entry) {
        self.log.push(entry.clone());
    }
}

/// A finished run. Each is replayed, and must give the same events and digest.
struct Finished {
    world: World,
    recording: Recording,
}

impl Finished {
    fn on(mut world: World, mut driver: Driver) -> Self {
        let mut copy = world.checkpoint();
        let (mut recording, mut replayed) = (Recording::default(), Recording::default());
        driver.run(&mut world, &mut recording, Slice::default());
        recording.log.iter().for_each(|entry| copy.apply(entry, &mut replayed).unwrap());
        assert!(replayed.events == recording.events, "the replay has other events");
        assert_eq!((copy.digest(), copy.steps()), (world.digest(), world.steps()));
        Self { world, recording }
    }

    fn status(&self) -> Status {
        self.world.status().unwrap()
    }

    fn tasks(&self, id: &str) -> plan::IxRange<plan::TaskIx> {
        node(&self.world, id).tasks.clone()
    }

    fn by_task(&self, id: &str, count: fn(Counters) -> u64) -> Vec<u64> {
        self.tasks(id).map(|task| count(self.world.counters(task))).collect()
    }

    fn executed(&self, id: &str) -> Vec<u64> {
        self.by_task(id, |it| it.executed)
    }

    /// The source's acked, failed and timed out messages.
    fn verdicts(&self) -> [u64; 3] {
        let total = |count| self.by_task("source", count).iter().sum();
        [total(|it| it.acked), total(|it| it.failed), total(|it| it.timed_out)]
    }

    /// The times of the events that `picks`.
    fn times(&self, picks: impl Fn(&Event) -> bool) -> Vec<Micros> {
        let picked = self.recording.events.iter().filter(|(_, it)| picks(it));
        picked.map(|(step, _)| step.time).collect()
    }

    /// The same, in whole seconds.
    fn seconds(&self, picks: impl Fn(&Event) -> bool) -> Vec<u64> {
        self.times(picks).into_iter().map(|time| time / SECOND).collect()
    }

    fn error(&self, id: &str) -> &str {
        &self.tasks(id).find_map(|task| self.world.error(task)).unwrap().first_message
    }
}

fn timed_out(event: &Event) -> bool {
    matches!(event, Event::MessageEnded { outcome: Outcome::TimedOut, .. })
}

fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}
