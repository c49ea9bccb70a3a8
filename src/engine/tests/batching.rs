//! The batches in which JStorm and Storm send their messages.

use super::*;

const STORM_SIZE: &str = "topology.producer.batch.size";
const STORM_FLUSH: &str = "topology.batch.flush.interval.millis";
const JSTORM_FLUSH: &str = "task.msg.batch.flush.interval.millis";

fn executed(event: &Event) -> bool {
    matches!(event, Event::Executed { .. })
}

#[test]
fn each_hop_waits_for_a_flush() {
    let storm = chain(1, [pass(1), sink()]).set(STORM_SIZE, 10).set(STORM_FLUSH, 1000).run();
    assert_eq!(storm.seconds(executed), [1, 2]);
    assert_eq!(storm.seconds(|it| matches!(it, Event::MessageEnded { .. })), [4]);

    let jstorm = chain(1, [pass(1), sink()]).set(JSTORM_FLUSH, 1000).on(JStorm).run();
    let flushes = jstorm.times(|it| *it == Event::Flushed);
    let follows_flush = |time: Micros| flushes.iter().any(|it| (*it..it + 2000).contains(&time));
    assert!(flushes[0] >= SECOND && jstorm.times(executed).into_iter().all(follows_flush));
    assert_eq!(jstorm.verdicts(), [1, 0, 0]);
}

#[test]
fn a_batch_of_one_is_never_held() {
    let ran = chain(3, [sink()]).set(STORM_SIZE, 1).set(STORM_FLUSH, 0).run();
    assert_eq!((ran.status(), ran.verdicts()), (Drained, [3, 0, 0]));
}

#[test]
fn storm_stalls_on_batches_that_are_never_flushed() {
    let run = chain(12, [sink()]).set(STORM_SIZE, 4).set(STORM_FLUSH, 0);
    let ran = run.set(keys::ACKER_EXECUTORS, 0).run();
    assert_eq!((ran.status(), ran.executed("a")), (Stalled, vec![8]));
    assert!(ran.world.cause_of_end().unwrap().contains(STORM_SIZE));
}

#[test]
fn jstorm_shuffles_whole_batches_even_within_one_call() {
    let mut run = chain(1, [pass(50)]).on(JStorm);
    run.bolt("b", sink(), 4).shuffle_grouping("a");
    let mut shares = run.run().executed("b");
    shares.sort_unstable();
    assert_eq!(shares, [0, 8, 21, 21]);
}

#[test]
fn jstorms_gate_counts_only_the_messages_that_have_left() {
    for mut driver in [seeded(), Driver::threads(1)] {
        let run = TestRun::new(Numbers { per_poll: 3, ..numbers(100) }, [ignore()]).on(JStorm);
        let mut run = run.set(keys::MAX_SPOUT_PENDING, 4).set(JSTORM_FLUSH, 60_000);
        run.setup.until.time = Some(secs(100));
        let mut world = run.world();
        driver.run(&mut world, &mut (), Slice::default());
        assert_eq!(world.counters(node(&world, "source").tasks.start).emitted, 21);
    }
}

#[test]
fn a_dying_worker_loses_the_batches_from_it_and_for_it() {
    for dying in ["source", "a"] {
        let crash = Fault { time: Some(secs(1)), ..Fault::new(dying, Crash) };
        let run = TestRun::new(Numbers { retries: 3, ..numbers(3) }, [sink()]).on(JStorm);
        let ran = run.set(keys::WORKERS, 3).set(JSTORM_FLUSH, 2000).fault(crash).run();
        assert_eq!(ran.seconds(|it| matches!(it, Event::Lost { .. })), [1, 1, 1], "{dying}");
        assert_eq!((ran.executed("a"), ran.verdicts()[0]), (vec![3], 3), "{dying}");
    }
}

#[test]
fn a_run_ends_although_ticks_always_leave_a_batch_to_flush() {
    let on_tick = acking(|_, out| out.emit_on(DEFAULT_STREAM, [], values![0]));
    let mut run = chain(1, []).on(JStorm).set(JSTORM_FLUSH, 5);
    let a = run.bolt("a", on_tick, 1).shuffle_grouping("source");
    a.add_configuration("topology.tick.tuple.freq.ms", 1);
    run.bolt("b", pass(1), 1).shuffle_grouping("a");
    run.bolt("c", sink(), 1).shuffle_grouping("b");
    let ran = run.run();
    assert_eq!((ran.status(), ran.executed("c")), (Drained, ran.by_task("a", |it| it.emitted)));
}
