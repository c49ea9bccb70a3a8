//! The XOR ledger, timeouts and the pending gate.

use super::*;

#[test]
fn a_tree_is_acked_when_its_last_leaf_is() {
    let ran = chain(3, [pass(2), pass(1), sink()]).run();
    assert_eq!((ran.status(), ran.verdicts(), ran.executed("c")), (Drained, [3, 0, 0], vec![6]));
}

#[test]
fn anchors_hold_across_calls_and_trees() {
    let pair_up = bolt(|input, kept, out| {
        kept.push(input.clone());
        if kept.len() == 2 {
            out.emit_on(DEFAULT_STREAM, &*kept, values![0]);
            kept.drain(..).for_each(|tuple| out.ack(&tuple));
        }
    });
    assert_eq!(chain(4, [pair_up.clone(), pass(1), sink()]).run().verdicts(), [4, 0, 0]);
    assert_eq!(chain(4, [pair_up, reject()]).run().verdicts(), [0, 4, 0]);
}

#[test]
fn a_failed_message_can_be_retried() {
    let fail_first = bolt(|input, kept, out| {
        if kept.is_empty() {
            out.fail(input)
        } else {
            out.ack(input)
        }
        kept.push(input.clone());
    });
    let spout = Numbers { retries: 1, ..numbers(2) };
    assert_eq!(TestRun::new(spout, [fail_first]).run().verdicts(), [2, 1, 0]);
}

#[test]
fn an_unacked_tuple_times_out_at_the_second_rotation() {
    let ran = chain(1, [ignore()]).run();
    assert_eq!((ran.status(), ran.seconds(timed_out)), (Drained, vec![60]));
}

#[test]
fn jstorm_expires_nothing_before_165_seconds() {
    let ran = chain(1, [ignore()]).on(JStorm).run();
    assert_eq!(ran.seconds(timed_out), [165]);
}

#[test]
fn resetting_the_timeout_defers_it() {
    let renew_once = bolt(|input, kept, out| match input.is_tick() {
        true => kept.drain(..).for_each(|tuple| out.reset_timeout(&tuple)),
        false => kept.push(input.clone()),
    });
    let ran = chain(1, [renew_once]).set(keys::TICK_TUPLE_FREQ_SECS, 40).run();
    assert_eq!(ran.seconds(timed_out), [90]);
}

#[test]
fn a_double_ack_cancels_itself_unless_the_tree_is_complete() {
    let ack_twice = bolt(|input, _, out| {
        out.emit(input, values![0]);
        (0..2).for_each(|_| out.ack(input));
    });
    assert_eq!(chain(1, [ack_twice.clone(), sink()]).run().verdicts(), [0, 1, 1]);
    assert_eq!(chain(1, [ack_twice]).run().verdicts(), [1, 0, 0]);
}

#[test]
fn an_ack_before_the_emit_completes_the_tree_early() {
    let hasty = bolt(|input, _, out| {
        out.ack(input);
        out.emit(input, values![0]);
    });
    assert_eq!(chain(1, [hasty, reject()]).run().verdicts(), [1, 0, 0]);
}

#[test]
fn without_ackers_messages_are_acked_at_once_and_flink_acks_none() {
    let run = || chain(3, [reject()]).set(keys::MAX_SPOUT_PENDING, 1);
    assert_eq!(run().set(keys::ACKER_EXECUTORS, 0).run().verdicts(), [3, 0, 0]);
    let on_flink = run().on(Flink).run();
    assert_eq!((on_flink.verdicts(), on_flink.executed("a")), ([0, 0, 0], vec![3]));
}

#[test]
fn several_ackers_share_the_trees() {
    let ran = chain(50, [pass(1), sink()]).set(keys::ACKER_EXECUTORS, 3).run();
    let is_used = |acker| {
        !ran.times(|it| matches!(it, Event::AckerUpdated { task, .. } if *task == acker)).is_empty()
    };
    assert!(ran.world.plan().ackers().all(is_used));
    assert_eq!(ran.verdicts(), [50, 0, 0]);
}

#[test]
fn the_gate_is_checked_only_between_polls() {
    let stuck = |per_poll| {
        let run = TestRun::new(Numbers { per_poll, ..numbers(20) }, [ignore()]);
        let ran =
            run.set(keys::MAX_SPOUT_PENDING, 4).set(keys::ENABLE_MESSAGE_TIMEOUTS, false).run();
        (ran.status(), ran.world.activity(ran.tasks("source").start))
    };
    assert_eq!(stuck(1), (Stalled, Activity::GateShut { pending: 4, limit: 4 }));
    assert_eq!(stuck(3), (Stalled, Activity::GateShut { pending: 6, limit: 4 }));
}

#[test]
fn pending_messages_know_when_they_expire() {
    let mut world = chain(1, [ignore()]).world();
    seeded().run(&mut world, &mut (), Slice::steps(3));
    let pending = world.pending(node(&world, "source").executors.start);
    assert_eq!(pending[0].expires_at, Some(60 * SECOND));
}
