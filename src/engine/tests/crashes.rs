//! Errors in user code, dying workers, and logs that do not fit.

use super::*;

fn crash_on_second() -> Fault {
    Fault { nth: Some(2), ..Fault::new("a", FaultAction::Crash) }
}

#[test]
fn a_crash_loses_state_and_a_durable_spout_sends_again() {
    let hoard = bolt(|input, kept, out| {
        kept.push(input.clone());
        if kept.len() == 3 {
            kept.drain(..).for_each(|tuple| out.ack(&tuple));
        }
    });
    for driver in [Driver::seeded(0, Strategy::Uniform), Driver::threads(2)] {
        let ran = Ran::on(
            Rig::chain(numbers(3), [hoard.clone()]).fault(crash_on_second()).world(),
            driver,
        );
        assert_eq!(
            (ran.status(), ran.verdicts(), ran.executed("a")),
            (Status::Drained, [3, 0, 0], vec![4])
        );
        assert!(ran.world.now() >= 5 * SECOND);
    }
}

#[test]
fn another_workers_spout_learns_of_a_crash_by_timeout() {
    let rig = Rig::chain(Numbers { retries: 9, ..numbers(2) }, [sink()]).set(keys::WORKERS, 3);
    let ran = rig.set(keys::ACKER_EXECUTORS, 1).fault(crash_on_second()).run();
    assert_eq!(
        (ran.status(), ran.verdicts(), ran.world.crashes()),
        (Status::Drained, [2, 1, 1], 1)
    );
}

#[test]
fn a_poison_tuple_ends_the_run_but_not_the_tool() {
    let errs = fallible(|input, _, _| Err(input.string("n").unwrap_err().into()));
    let ran = Rig::chain(numbers(1), [errs]).run();
    assert_eq!((ran.status(), ran.world.crashes()), (Status::Crashed, 5));
    assert_eq!(ran.error("a"), "field `n` is 1 (Integer), not a String");
    let panics = bolt(|_, _, _| std::panic::resume_unwind(Box::new("boom")));
    let ran = Ran::on(Rig::chain(numbers(1), [panics]).world(), Driver::threads(2));
    assert_eq!((ran.status(), ran.error("a")), (Status::Crashed, "panicked: boom"));
}

#[test]
fn deaths_with_progress_between_do_not_end_the_run() {
    let fault = Fault { every: Some(3), ..Fault::new("a", FaultAction::Crash) };
    let ran = Rig::chain(numbers(20), [sink()]).set(keys::MAX_SPOUT_PENDING, 1).fault(fault).run();
    assert_eq!(
        (ran.status(), ran.verdicts(), ran.world.crashes()),
        (Status::Drained, [20, 0, 0], 9)
    );
}

#[test]
fn a_reported_error_is_fatal_only_on_jstorm() {
    let status = |runtime| {
        let reports = bolt(|input, _, out| {
            out.report_error("oh");
            out.ack(input);
        });
        Rig::chain(numbers(1), [reports]).on(runtime).run().status()
    };
    let runtimes = [Runtime::Storm, Runtime::JStorm, Runtime::Flink];
    assert_eq!(runtimes.map(status), [Status::Drained, Status::Crashed, Status::Drained]);
}

#[test]
fn any_crash_fails_a_flink_job() {
    let ran = Rig::chain(numbers(3), [sink()]).on(Runtime::Flink).fault(crash_on_second()).run();
    assert_eq!((ran.status(), ran.world.crashes()), (Status::Crashed, 1));
}

#[test]
fn code_without_a_snapshot_is_replayed_from_its_answers() {
    let calls = Arc::new(std::sync::atomic::AtomicI32::new(0));
    let counter = calls.clone();
    let unrepeatable = bolt(move |input, _, out| {
        out.emit(input, values![counter.fetch_add(1, std::sync::atomic::Ordering::Relaxed)]);
        out.ack(input);
    });
    let world =
        Rig::chain(numbers(50), [Closure { offers_snapshot: false, ..unrepeatable }, sink()])
            .world();
    assert!(world.can_continue() && !world.checkpoint().can_continue());
    assert_eq!(Ran::on(world, Driver::threads(2)).verdicts(), [50, 0, 0]);
    assert_eq!(calls.load(std::sync::atomic::Ordering::Relaxed), 50);
}

#[test]
fn a_log_of_another_run_diverges() {
    let log = Rig::chain(numbers(3), [sink()]).run().tape.log;
    let mut other = Rig::chain(numbers(2), [sink()]).world();
    let error = log.iter().find_map(|entry| other.apply(entry, &mut ()).err()).unwrap();
    assert!(error.reason.contains("`source` took 0 of 1 recorded Poll steps"), "{error}");
}
