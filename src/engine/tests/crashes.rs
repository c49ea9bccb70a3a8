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
        let ran = Finished::on(
            TestRun::chain(numbers(3), [hoard.clone()]).fault(crash_on_second()).world(),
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
    let run = TestRun::chain(Numbers { retries: 9, ..numbers(2) }, [sink()]).set(keys::WORKERS, 3);
    let ran = run.set(keys::ACKER_EXECUTORS, 1).fault(crash_on_second()).run();
    assert_eq!(
        (ran.status(), ran.verdicts(), ran.world.crashes()),
        (Status::Drained, [2, 1, 1], 1)
    );
}

#[test]
fn a_poison_tuple_ends_the_run_but_not_the_tool() {
    let errs = fallible(|input, _, _| Err(input.string("n").unwrap_err().into()));
    let ran = TestRun::chain(numbers(1), [errs]).run();
    assert_eq!((ran.status(), ran.world.crashes()), (Status::Crashed, 5));
    assert_eq!(ran.error("a"), "field `n` is 1 (Integer), not a String");
    let panics = bolt(|_, _, _| std::panic::resume_unwind(Box::new("boom")));
    let ran = Finished::on(TestRun::chain(numbers(1), [panics]).world(), Driver::threads(2));
    assert_eq!((ran.status(), ran.error("a")), (Status::Crashed, "panicked: boom"));
}

#[test]
fn deaths_with_progress_between_do_not_end_the_run() {
    let fault = Fault { every: Some(3), ..Fault::new("a", FaultAction::Crash) };
    let ran =
        TestRun::chain(numbers(20), [sink()]).set(keys::MAX_SPOUT_PENDING, 1).fault(fault).run();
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
        TestRun::chain(numbers(1), [reports]).on(runtime).run().status()
    };
    let runtimes = [Runtime::Storm, Runtime::JStorm, Runtime::Flink];
    assert_eq!(runtimes.map(status), [Status::Drained, Status::Crashed, Status::Drained]);
}

#[test]
fn any_crash_fails_a_flink_job() {
    let ran =
        TestRun::chain(numbers(3), [sink()]).on(Runtime::Flink).fault(crash_on_second()).run();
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
        TestRun::chain(numbers(50), [Closure { offers_snapshot: false, ..unrepeatable }, sink()])
            .world();
    assert!(world.can_continue() && !world.checkpoint().can_continue());
    assert_eq!(Finished::on(world, Driver::threads(2)).verdicts(), [50, 0, 0]);
    assert_eq!(calls.load(std::sync::atomic::Ordering::Relaxed), 50);
}

#[test]
fn a_log_of_another_run_diverges() {
    let log = TestRun::chain(numbers(3), [sink()]).run().recording.log;
    let mut other = TestRun::chain(numbers(2), [sink()]).world();
    let error = log.iter().find_map(|entry| other.apply(entry, &mut ()).err()).unwrap();
    assert!(error.reason.contains("`source` took 0 of 1 recorded Poll steps"), "{error}");
}

fn run_scenario(text: &str, threads: Option<usize>) -> crate::Report {
    let mut simulation = crate::Scenario::parse(text).unwrap().simulation();
    simulation.setup.limit.steps = Some(200_000);
    threads.map_or(simulation.clone().seed(0), |it| simulation.threads(it)).run().unwrap()
}

#[test]
fn spouts_that_start_over_do_not_excuse_each_others_workers() {
    let text = r#"
        config: {topology.workers: 2}
        spouts: {source: {parallelism: 2, fields: [n], script: "emit([1]); done();"}}
        bolts: {a: {parallelism: 2, inputs: [source], script: 'throw "boom";'}}"#;
    assert_eq!(run_scenario(text, None).status, Status::Crashed);
}

#[test]
fn giving_up_a_poison_row_is_progress() {
    let text = r#"
        config: {topology.workers: 3, topology.acker.executors: 1, topology.max.spout.pending: 1}
        spouts: {source: {fields: [n], values: [1, 2, 3, 4]}}
        bolts: {a: {inputs: [source], script: 'if input.n <= 2 { throw "boom"; }'}}"#;
    let report = run_scenario(text, None);
    assert_eq!((report.status, report.component("source").unwrap().acked), (Status::Drained, 2));
}

#[test]
fn batching_does_not_make_regular_crashes_hopeless() {
    let spout = "spouts: {source: {fields: [n], generate: {count: 200, values: '[n]'}}}\n";
    let by_fault = "bolts: {a: {inputs: [source]}}\nfaults: [{at: a, do: crash, every: 20}]";
    let by_error = "bolts: {a: {inputs: [source], state: {n: 0}, \
        script: 'state.n += 1; if state.n == 20 { throw 1; }'}}";
    for (bolt, threads) in [(by_fault, 1), (by_fault, 2), (by_error, 1), (by_error, 2)] {
        let report = run_scenario(&format!("{spout}{bolt}"), Some(threads));
        assert_eq!(
            (report.status, report.component("source").unwrap().acked),
            (Status::Drained, 200)
        );
    }
}

#[test]
fn ticks_resume_if_the_last_tick_causes_a_restart() {
    let text = r#"
        config: {topology.tick.tuple.freq.secs: 1}
        spouts: {source: {fields: [n], script: "emit_with_id(1, [1]); done();"}}
        bolts:
          batch:
            inputs: [source]
            acking: manual
            fields: [n]
            state: {held: []}
            script: state.held.push(input);
            on_tick: for t in state.held { ack(t); } state.held = []; emit([0]);
          sink: {inputs: [batch]}
        faults: [{at: sink, do: crash, nth: 2}]"#;
    let report = run_scenario(text, None);
    assert_eq!(
        (report.status, report.crashes, report.component("source").unwrap().acked),
        (Status::Drained, 1, 2)
    );
}
