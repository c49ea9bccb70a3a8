//! Runs that outgrow their details and a checkpoint's interval.

use super::*;
use crate::engine::{Entry, Observer, Outcome, Random};
use crate::runner::{Schedule, Scheduler};

const ENDLESS: &str = "config: {topology.max.spout.pending: 50}
spouts: {a: {fields: [n], values: [[1], [2], [3]], repeat: forever}}
bolts: {b: {parallelism: 3, inputs: [a]}}
faults: [{at: b, do: fail, nth: 10}]";

#[test]
fn a_long_move_goes_on_with_threads_and_breakpoints_fire_back_across_checkpoints() {
    let mut debugger = open(ENDLESS);
    debugger.run("catch fail; continue");
    let (step, state) = (debugger.at(), debugger.everything());
    assert_eq!(debugger.position().threads, None);
    debugger.run("goto 50000");
    assert!(debugger.position().threads.is_some());
    assert_eq!(debugger.run("rc"), "stopped at breakpoint 2: on fail");
    assert_eq!((debugger.at(), debugger.everything()), (step, state));
}

#[test]
fn the_view_holds_still_during_a_rewind_and_steps_typed_meanwhile_add_up() {
    let mut debugger = open(ENDLESS);
    debugger.run("goto 3000");
    for line in ["back", "back", "back 5", "step"] {
        debugger.begin(line).unwrap();
        debugger.work(Duration::ZERO);
        assert_eq!((debugger.busy(), debugger.at()), (true, 3000));
    }
    debugger.finish();
    assert_eq!(debugger.at(), 2994);
}

/// Row 5 hangs for ever, and row 7 fails once. Only they reach `rare`; `early` falls silent.
const MOSTLY_SOUND: &str =
    "config: {topology.max.spout.pending: 50, topology.message.timeout.secs: 9999}
spouts:
  rows: {fields: [n], values: [[5], [7]]}
  burst: {fields: [n], generate: {count: 6000, values: '[n]'}}
  filler: {fields: [n], values: [[0]], repeat: forever}
bolts:
  relay: {inputs: [rows], fields: [n], script: 'emit([input.n]);'}
  rare: {inputs: [relay], acking: manual, script: 'if input.n != 5 { ack(input); }'}
  early: {inputs: [burst]}
  busy: {inputs: [filler]}
faults: [{at: rare, do: fail, nth: 2}]";

#[test]
fn what_happened_long_before_the_view_is_recalled() {
    let mut debugger = open(MOSTLY_SOUND);
    debugger.run("delete; goto 200000");
    let early = debugger.edges_into("early");
    debugger.fetch(Wanted::Tuples(early.clone()));
    let numbers = debugger.tuples(&early).into_iter().map(|row| row.values[0].to_string());
    assert!(numbers.eq((4_000..6_000).map(|n| n.to_string())));
    assert_eq!(debugger.logs().next().unwrap().text.as_ref(), "fault 1 fired: fail, on [7]");

    let rows = debugger.tuples(&debugger.edges_into("rare"));
    let mut tree = |row: usize| {
        debugger.fetch(Wanted::Tree(Some(rows[row].id)));
        let tree = debugger.trees().tree_of(rows[row].id).unwrap();
        let (message, stages) = (tree.messages[0], tree.rows.iter().map(|it| it.tuple.hop.stage));
        (Vec::from_iter(stages), message.outcome, message.attempt, message.ledger == Some(0))
    };
    assert_eq!(tree(0), (vec![Stage::Acked, Stage::Unacked], None, 1, false));
    assert_eq!(tree(1), (vec![Stage::Acked, Stage::Failed], Some(Outcome::Failed), 1, false));
    assert_eq!(tree(2), (vec![Stage::Acked, Stage::Acked], Some(Outcome::Acked), 2, true));

    debugger.run("back 20000; ackers skip");
    let (heading, filter) = (Heading::Backward, StepFilter::Message(Some(rows[0].id)));
    debugger.execute(Command::Step { heading, filter, count: 1 }).unwrap();
    debugger.finish();
    assert!(debugger.sentence().ends_with("executed [5] and did not ack it"));
}

#[test]
fn a_step_looks_the_same_at_the_end_of_a_fast_run_and_on_the_way_back() {
    let mut debugger = open(MOSTLY_SOUND);
    let seen = [50_000, 100_001].map(|step| {
        debugger.run(&format!("goto {step}"));
        (step, debugger.everything())
    });
    for (step, state) in seen {
        debugger.run(&format!("goto 9; goto {step}"));
        assert_eq!(debugger.everything(), state);
    }
}

#[test]
fn a_long_way_back_shows_its_progress_and_can_be_given_up() {
    let mut debugger = open(ENDLESS);
    debugger.run("goto 30000");
    debugger.begin("goto 25000").unwrap();
    debugger.work(Duration::ZERO);
    assert!(debugger.progress().is_some_and(|done| 0.0 < done && done < 1.0));
    debugger.execute(Command::Pause).unwrap();
    assert_eq!((debugger.busy(), debugger.at()), (false, 30_000));
}

#[test]
fn a_named_schedule_gives_the_run_that_the_runner_makes() {
    let (scenario, scheduler) = (Scenario::parse(&counting(4_000)).unwrap(), Scheduler::Pct);
    let options = Options { seed: 3, scheduler: Some(scheduler), ..Options::default() };
    let mut debugger = Debugger::open(scenario, options).unwrap();
    debugger.run("step 50; back 7; delete; continue");
    let mut log = Entries::default();
    debugger.subject.runner().unwrap().run(Schedule { seed: 3, scheduler }, &mut log);
    assert!(debugger.at() > 20_000 && debugger.timeline.entries().eq(log.0));
}

#[derive(Default)]
struct Entries(Vec<Entry>);

impl Observer for Entries {
    fn entry(&mut self, entry: &Entry) {
        self.0.push(entry.clone());
    }
}

#[test]
fn old_history_is_dropped_and_says_so() {
    let mut debugger = open(ENDLESS);
    debugger.timeline.most_log_bytes = 100_000;
    debugger.run("threads seeded; goto 60000");
    let Position { oldest, newest, .. } = debugger.position();
    assert!(0 < oldest && oldest < newest, "{oldest}");
    assert_eq!(debugger.all_marks(), []);
    let state = debugger.everything();
    for line in ["goto 5", "goto end; rc", "back"] {
        assert_has(debugger.run(line), &format!("history begins at step {oldest}:"));
        assert_eq!(debugger.at(), oldest);
    }
    assert!(debugger.refuse("save never.trace").contains("--record"));
    debugger.run("goto end; step; goto start; goto 60000");
    assert_eq!(debugger.everything(), state);
}

#[test]
#[ignore = "a soak of about half a minute"]
fn pausing_resuming_rewinding_and_shutting_down_threads_never_hangs() {
    let mut random = Random::new(7, 0);
    let mut debugger = open(ENDLESS);
    for round in 0..10_000 {
        if round % 10 == 0 {
            // The old run is shut down in the middle of a move.
            debugger.begin("continue").unwrap();
            debugger.work(Duration::ZERO);
            debugger = open(ENDLESS);
            debugger.run(&format!("threads {}", 2 + random.below(7)));
        }
        let resumed = debugger.at();
        debugger.begin("continue").unwrap();
        while debugger.at() == resumed {
            debugger.work(Duration::from_micros(random.between(0, 1000)));
        }
        debugger.execute(Command::Pause).unwrap();
        let (paused, state) = (debugger.at(), debugger.everything());
        debugger.run(&format!("step; back {}; goto {paused}", random.between(2, paused + 1)));
        assert_eq!(debugger.everything(), state, "round {round}");
    }
}
