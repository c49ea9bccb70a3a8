//! Latency, ticks, activation, JStorm's executors and the ways in which a run ends.

use super::*;

fn executed(event: &Event) -> bool {
    matches!(event, Event::Executed { .. })
}

fn ticked(event: &Event) -> bool {
    matches!(event, Event::Ticked { .. })
}

fn polled(event: &Event) -> bool {
    matches!(event, Event::Polled { .. })
}

fn slow(count: i32, latency: u64, concurrency: usize) -> TestRun {
    let mut run = chain(count, []);
    let bolt = run.bolt("a", sink(), 1).shuffle_grouping("source");
    bolt.set_latency(secs(latency)).set_concurrency(concurrency);
    run
}

#[test]
fn latency_is_a_timer_on_both_drivers() {
    assert_eq!(slow(3, 5, 1).run().seconds(executed), [5, 10, 15]);
    assert_eq!(slow(3, 5, 2).run().seconds(executed), [5, 5, 10]);
    assert_eq!(slow(3, 1000, 1).run_on(Driver::threads(2)).times(executed).len(), 3);
}

#[test]
fn ticks_wait_in_storms_queue_and_pass_jstorms() {
    let first_tick = |runtime| {
        let ran = slow(4, 3, 1).set(keys::TICK_TUPLE_FREQ_SECS, 5).on(runtime).run();
        ran.seconds(ticked).first().copied()
    };
    assert_eq!(first_tick(Storm), Some(12));
    assert_eq!(first_tick(JStorm), Some(6));
    assert_eq!(first_tick(Flink), None);
}

#[test]
fn the_last_ticks_go_upstream_first() {
    let flush_on_tick = bolt(|input, kept, out| {
        if input.is_tick() {
            kept.drain(..)
                .for_each(|tuple| out.emit_on(DEFAULT_STREAM, [], tuple.values().to_vec()));
        } else {
            kept.push(input.clone());
        }
        out.ack(input);
    });
    let run = chain(2, [flush_on_tick.clone(), flush_on_tick, sink()]);
    let ran = run.set(keys::TICK_TUPLE_FREQ_SECS, 60).run();
    assert_eq!((ran.status(), ran.executed("c")), (Drained, vec![2]));
    assert_eq!(ran.seconds(ticked), [0; 3]);
}

#[test]
fn ten_fruitless_ticks_make_a_stall() {
    let run = chain(1, [ignore()]).set(keys::ENABLE_MESSAGE_TIMEOUTS, false);
    let ran = run.set(keys::TICK_TUPLE_FREQ_SECS, 2).run();
    assert_eq!((ran.status(), ran.times(ticked).len()), (Stalled, 10));
}

#[test]
fn until_ends_a_run_exactly() {
    for driver in [seeded, || Driver::threads(3)] {
        let mut run = chain(5000, [pass(1), sink()]);
        run.setup.until.steps = Some(1234);
        let ran = run.run_on(driver());
        assert_eq!((ran.status(), ran.world.steps()), (Until, 1234));
        let mut run = slow(3, 5000, 1);
        run.setup.until.time = Some(secs(7000));
        let ran = run.run_on(driver());
        assert_eq!((ran.status(), ran.world.now()), (Until, 7000 * SECOND));
        assert_eq!(ran.executed("a"), [1]);
    }
}

struct Silent;

impl Spout for Silent {
    fn next_tuple(&mut self, _: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        Ok(())
    }
}

#[test]
fn a_silent_spout_is_polled_ever_less_and_then_given_up() {
    let mut run = TestRun::default();
    run.builder.set_spout("source", || Silent, 1);
    let ran = run.run();
    let polls = ran.times(polled);
    assert_eq!(ran.status(), Drained);
    assert!(polls[1] - polls[0] < 1_100 && polls.len() < 250, "{polls:?}");
    assert!((300..320).contains(&(ran.world.now() / SECOND)));
    let cause = ran.world.cause_of_end().unwrap();
    assert!(cause.starts_with("`source` emitted nothing for 5 minutes"));
}

#[test]
fn a_deactivated_spout_hears_acks_but_is_not_polled() {
    let pause = Fault { duration: Some(secs(7)), ..nth(1, "source", Deactivate) };
    let ran = chain(2, [sink()]).fault(pause).run();
    assert_eq!(ran.seconds(polled), [0, 7]);
    assert_eq!(ran.seconds(|it| matches!(it, Event::MessageEnded { .. })), [0, 7]);
    assert_eq!(ran.seconds(|it| matches!(it, Event::Activation { .. })), [0, 0, 7]);
}

#[test]
fn jstorm_spouts_wait_for_the_topology_but_not_for_ever() {
    let first_poll = |runtime, preparing| {
        let slow_start = Fault { duration: Some(secs(preparing)), ..Fault::new("a", Delay) };
        chain(1, [sink()]).on(runtime).fault(slow_start).run().seconds(polled)[0]
    };
    assert_eq!(first_poll(Storm, 12), 0);
    assert_eq!(first_poll(JStorm, 12), 12);
    assert_eq!(first_poll(JStorm, 45), 30);
}

#[test]
fn jstorms_second_thread_hears_acks_during_a_slow_poll() {
    let first_ack = |single_thread: bool| {
        let mut run = TestRun::default().on(JStorm).set("spout.single.thread", single_thread);
        run.builder.set_spout("source", || numbers(2), 1).set_latency(secs(10));
        run.bolt("a", sink(), 1).shuffle_grouping("source").set_latency(secs(1));
        run.run().seconds(|it| matches!(it, Event::MessageEnded { .. }))[0]
    };
    assert_eq!((first_ack(true), first_ack(false)), (20, 11));
}

#[test]
fn jstorms_shut_gate_sleeps_and_is_gauged() {
    // A message in a batch would not shut the gate.
    let gated = |run: TestRun| {
        run.on(JStorm).set(keys::MAX_SPOUT_PENDING, 1).set("task.batch.tuple", false)
    };
    let run = |sleeps: bool| {
        let run = gated(chain(2, [sink()]));
        let polls = run.set("spout.pending.full.sleep", sleeps).run().times(polled);
        (polls[1] - polls[0]) / 1_000
    };
    assert_eq!((run(true), run(false)), (1, 0));
    let ran = gated(slow(2, 5, 1)).run();
    assert_eq!(ran.world.gate_shut_for(ran.tasks("source").start) / SECOND, 10);
    assert_eq!(ran.by_task("a", |it| it.busy), [10 * SECOND]);
}

#[test]
fn calls_overlap_in_virtual_time() {
    let ran = chain(10_000, [pass(1), sink()]).set(keys::ACKER_EXECUTORS, 0).run();
    assert!((100_000..105_000).contains(&ran.world.now()), "{}", ran.world.now());
}

#[test]
fn the_scheduler_does_not_slow_a_bolt_with_a_latency() {
    for seed in 0..12 {
        let mut run = chain(300, []);
        run.builder.set_spout("noise", || numbers(10_000), 1);
        let bolt = run.bolt("a", sink(), 1).shuffle_grouping("source");
        bolt.set_latency(Duration::from_micros(100));
        let driver = Driver::seeded(seed, Strategy::Pct { depth: 1, steps: 1 });
        let ran = run.set(keys::ACKER_EXECUTORS, 0).run_on(driver);
        let last_call = *ran.times(executed).last().unwrap();
        assert!(last_call <= 30_000 + 3 * 10_000, "seed {seed}: {last_call}");
    }
}

#[test]
fn what_ticks_emit_does_not_hide_a_stall() {
    let reports = bolt(|input, _, out| {
        if input.is_tick() {
            out.emit(input, values![0]);
        }
    });
    let run = chain(1, [reports, sink()]).set(keys::TICK_TUPLE_FREQ_SECS, 1);
    let ran = run.set(keys::ENABLE_MESSAGE_TIMEOUTS, false).run();
    assert_eq!((ran.status(), ran.executed("b")), (Stalled, vec![10]));
}

#[test]
fn a_deactivation_on_the_nth_emit_is_exact_on_threads() {
    let stop = nth(600, "source", Deactivate);
    let ran = chain(2000, [sink()]).fault(stop).run_on(Driver::threads(1));
    assert_eq!((ran.status(), ran.verdicts()), (Stalled, [600, 0, 0]));
}
