//! Runs that outgrow a checkpoint's interval: bounded history, a soak and a benchmark.

use std::time::Instant;

use super::*;
use crate::engine::{Driver, Random, Slice, Strategy};

/// The benchmarks' word count, with a vocabulary of about 10,000 words.
fn word_count() -> String {
    let mut random = Random::new(1, 0);
    let mut word = || {
        format!("w{}", 10_000_f64.powf(random.below(1 << 20) as f64 / f64::from(1 << 20)) as u32)
    };
    let mut sentence = || format!("[{}]", Vec::from_iter((0..8).map(|_| word())).join(" "));
    let rows = Vec::from_iter((0..10_000).map(|_| sentence())).join(", ");
    format!(
        "config: {{topology.max.spout.pending: 8192}}
spouts: {{source: {{fields: [sentence], values: [{rows}], repeat: forever}}}}
bolts:
  split: {{parallelism: 2, inputs: [source], fields: [word], use: split, with: {{field: sentence}}}}
  counter:
    parallelism: 2
    inputs: [{{from: split, grouping: fields, fields: [word]}}]
    fields: [word, count]
    use: count
    with: {{by: [word]}}
  sink: {{parallelism: 2, inputs: [counter]}}
"
    )
}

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

#[test]
fn old_history_is_dropped_and_says_so() {
    let mut debugger = open(ENDLESS);
    debugger.timeline.most_log_bytes = 100_000;
    debugger.run("threads seeded; goto 60000");
    let Position { oldest, newest, .. } = debugger.position();
    assert!(0 < oldest && oldest < newest, "{oldest}");
    assert_eq!(debugger.marks(), []);
    let state = debugger.everything();
    for line in ["goto 5", "goto end; rc", "back"] {
        assert!(
            debugger.run(line).starts_with(&format!("history begins at step {oldest}:")),
            "{line}"
        );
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

#[test]
#[ignore = "a benchmark: run it with --release and --nocapture"]
fn one_step_back_at_ten_million_against_running_there() {
    let steps: u64 = if cfg!(debug_assertions) { 500_000 } else { 10_000_000 };
    let text = word_count();
    let timed = |work: &mut dyn FnMut()| {
        let began = Instant::now();
        work();
        began.elapsed().as_secs_f64()
    };
    let (mut world, _) = runs::prepare(&open(&text).subject).unwrap();
    let bare = timed(&mut || {
        Driver::seeded(0, Strategy::Uniform).run(&mut world, &mut (), Slice::steps(steps))
    });
    println!("{steps} seeded steps with nobody watching: {bare:.2} s");
    for threads in ["seeded", "auto"] {
        let mut debugger = open(&text);
        let there = timed(&mut || drop(debugger.run(&format!("threads {threads}; goto {steps}"))));
        let mut backs = Vec::from_iter((0..101).map(|_| timed(&mut || drop(debugger.run("back")))));
        assert_eq!(debugger.at(), steps - 101);
        let first = backs[0];
        backs.sort_by(f64::total_cmp);
        let show = |back: f64| format!("{:.1} ms ({:.3}%)", back * 1e3, back / there * 100.0);
        println!(
            "threads {threads}: there in {there:.2} s; the first step back {}, the median {}",
            show(first),
            show(backs[50])
        );
    }
}
