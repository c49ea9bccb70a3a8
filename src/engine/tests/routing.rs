//! Groupings, bad emits and backpressure.

use super::*;

fn shares(grouping: Grouping, count: i32, run: impl FnOnce(TestRun) -> TestRun) -> Vec<u64> {
    let mut run = run(chain(count, []));
    run.bolt("a", sink(), 3).grouping("source", DEFAULT_STREAM, grouping);
    run.run().executed("a")
}

#[test]
fn each_grouping_shares_tuples_its_own_way() {
    let on_storm = |grouping| shares(grouping, 9, |run| run);
    assert_eq!(on_storm(Grouping::All), [9, 9, 9]);
    assert_eq!(on_storm(Grouping::Global), [9, 0, 0]);
    assert_eq!(on_storm(Grouping::fields(["n"])), [3, 3, 3]);
    let plainly = |run: TestRun| run.set("topology.disable.loadaware.messaging", true);
    assert_eq!(shares(Grouping::LocalOrShuffle, 9, plainly), [3, 3, 3]);
    assert_eq!(shares(Grouping::Shuffle, 1024, |run| run), [342, 341, 341]);
    assert_eq!(shares(Grouping::Shuffle, 9, |run| run.on(Flink)), [3, 3, 3]);
    assert!(shares(Grouping::None, 90, |run| run).iter().all(|share| (15..45).contains(share)));
}

#[test]
fn shuffles_stay_in_their_worker() {
    for grouping in [Grouping::Shuffle, Grouping::LocalOrShuffle] {
        let mut used = shares(grouping, 30, |run| run.set(keys::WORKERS, 3));
        used.sort_unstable();
        assert_eq!(used, [0, 0, 30]);
    }
}

#[test]
fn local_or_shuffle_avoids_a_full_queue_without_leaving_its_worker() {
    let slow_spout = Duration::from_millis(10);
    let run = |stopped: usize| {
        let mut run = TestRun::default().set(keys::WORKERS, 2).set(keys::ACKER_EXECUTORS, 0);
        run.builder.set_spout("source", || numbers(3000), 1).set_latency(slow_spout);
        run.bolt("a", sink(), 4).grouping("source", DEFAULT_STREAM, Grouping::LocalOrShuffle);
        let delay = Fault { duration: Some(secs(60)), ..Fault::new("a", Delay) };
        let run =
            (0..stopped).fold(run, |run, at| run.fault(Fault { task: Some(at), ..delay.clone() }));
        run.set(keys::RECEIVE_BUFFER_SIZE, 1000).run().executed("a")
    };
    let [stopped, 0, _, 0] = run(1)[..] else { panic!("it left its worker") };
    assert!(stopped < 600, "{stopped} of 3000");
    assert!(matches!(run(4)[..], [_, 0, _, 0]));
}

#[test]
fn partial_key_splits_a_hot_key_over_two_tasks() {
    let constant = acking(|input, out| out.emit(input, values!["a"]));
    let mut run = chain(9, [constant]);
    run.bolt("b", sink(), 5).grouping("a", DEFAULT_STREAM, Grouping::PartialKey(vec!["n".into()]));
    assert_eq!(run.run().executed("b"), [4, 5, 0, 0, 0]);
}

struct EvenToEnds;

impl CustomStreamGrouping for EvenToEnds {
    fn choose_tasks(
        &mut self,
        _: TaskId,
        values: &[Value],
        targets: &[TaskId],
    ) -> Result<Vec<TaskId>, ComponentError> {
        Ok(if values[0].as_i64().unwrap() % 2 == 0 { vec![targets[0], targets[2]] } else { vec![] })
    }
}

#[test]
fn a_custom_grouping_may_pick_many_tasks_or_none() {
    assert_eq!(shares(Grouping::custom(|| EvenToEnds), 5, |run| run), [2, 0, 2]);
}

#[test]
fn a_direct_emit_reaches_only_a_direct_subscriber() {
    let run = |task: TaskId, grouping| {
        let direct =
            acking(move |input, out| out.emit_direct(task, DEFAULT_STREAM, [input], values![0]));
        let mut run = chain(2, [direct]);
        run.bolt("b", sink(), 2).grouping("a", DEFAULT_STREAM, grouping);
        run.run()
    };
    assert_eq!(run(4, Grouping::Direct).executed("b"), [0, 2]);
    assert_eq!(run(1, Grouping::Direct).executed("b"), [0, 0]);
    assert!(run(4, Grouping::Shuffle).error("a").contains("is not direct"));
    assert!(shares(Grouping::Direct, 1, |run| run).iter().all(|&share| share == 0));
}

#[test]
fn bad_emits_meet_each_runtimes_rules() {
    let run = |runtime, stream: &'static str| {
        let sloppy = acking(move |input, out| out.emit_on(stream, [input], values![1, 2]));
        chain(1, [sloppy, sink()]).on(runtime).run()
    };
    let arity = "emitted 2 values on stream `default`, which has 1: [n]";
    assert_eq!(run(Storm, DEFAULT_STREAM).error("a"), arity);
    assert_eq!(run(Flink, DEFAULT_STREAM).executed("b"), [1]);
    let undeclared = "emitted on undeclared stream `other` (declared: default)";
    assert_eq!(run(Storm, "other").error("a"), undeclared);
    assert_eq!(run(Flink, "other").status(), Crashed);
    assert_eq!(run(JStorm, "other").verdicts(), [1, 0, 0]);
}

#[test]
fn a_message_that_reaches_nobody_is_acked_except_by_jstorms_batching() {
    assert_eq!(chain(1, []).run().verdicts(), [1, 0, 0]);
    assert_eq!(chain(1, []).on(JStorm).run().verdicts(), [0, 0, 0]);
}

#[test]
fn emits_tell_their_recipients_except_on_flink() {
    for (runtime, expected) in [(Storm, Some(&[3][..])), (Flink, None)] {
        let asks = fallible(move |input, _, out| {
            out.emit(input, values![0]);
            out.ack(input);
            if out.recipients() == expected { Ok(()) } else { Err("other recipients".into()) }
        });
        let mut world = chain(1, [asks, sink()]).on(runtime).world();
        Driver::threads(1).run(&mut world, &mut (), Slice::default());
        assert_eq!((world.status(), world.crashes()), (Some(Drained), 0));
    }
}

#[test]
fn a_full_queue_halts_its_sender() {
    for mut driver in [seeded(), Driver::threads(2)] {
        let mut run = chain(100, []).set(keys::RECEIVE_BUFFER_SIZE, 16);
        run.bolt("a", sink(), 1).shuffle_grouping("source").set_latency(secs(10));
        run.setup.until.time = Some(secs(25));
        let mut world = run.world();
        driver.run(&mut world, &mut (), Slice::default());
        let spout = node(&world, "source").tasks.start;
        let bolt = node(&world, "a").executors.start;
        // Three taken, sixteen queued, and one in the backlog, as on a real Storm.
        assert_eq!(world.counters(spout).emitted, 20);
        assert_eq!(world.activity(spout), Activity::Blocked { by: vec![bolt] });
        assert_eq!(world.queued(bolt).filter(|it| it.backlog_of.is_some()).count(), 1);
    }
}

#[test]
fn an_amplifying_cycle_deadlocks() {
    for driver in [seeded(), Driver::threads(2)] {
        let mut run = chain(1, []).set(keys::RECEIVE_BUFFER_SIZE, 8);
        run.bolt("a", pass(2), 1).shuffle_grouping("source").shuffle_grouping("b");
        run.bolt("b", pass(1), 1).shuffle_grouping("a");
        let ran = run.run_on(driver);
        assert_eq!((ran.status(), ran.verdicts()), (Stalled, [0, 1, 1]));
    }
}

#[test]
fn flinks_merge_loses_the_sender() {
    let senders = |runtime| {
        let mut run = chain(1, [pass(1)]).on(runtime);
        run.bolt("b", sink(), 1).shuffle_grouping("source").shuffle_grouping("a");
        let ran = run.run();
        let sender = |(_, event): &(Step, Event)| match event {
            Event::Executed { task, tuple } if ran.tasks("b").contains(task) => {
                Some(tuple.source_task != 0)
            }
            _ => None,
        };
        ran.recording.events.iter().filter_map(sender).collect::<Vec<_>>()
    };
    assert_eq!(senders(Flink), [false, false]);
    assert_eq!(senders(Runtime::Flink2), [true, true]);
}
