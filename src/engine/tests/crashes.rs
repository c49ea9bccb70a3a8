//! Errors in user code, dying workers, and logs that do not fit.

use std::sync::atomic::{AtomicI32, Ordering};

use super::*;

#[test]
fn a_crash_loses_state_and_a_durable_spout_sends_again() {
    let hoard = bolt(|input, kept, out| {
        kept.push(input.clone());
        if kept.len() == 3 {
            kept.drain(..).for_each(|tuple| out.ack(&tuple));
        }
    });
    for driver in [seeded(), Driver::threads(2)] {
        let ran = chain(3, [hoard.clone()]).fault(nth(2, "a", Crash)).run_on(driver);
        assert_eq!((ran.status(), ran.verdicts()), (Drained, [3, 0, 0]));
        assert_eq!(ran.executed("a"), [4]);
        assert!(ran.world.now() >= 5 * SECOND);
    }
}

#[test]
fn another_workers_spout_learns_of_a_crash_by_timeout() {
    let run = TestRun::new(Numbers { retries: 9, ..numbers(2) }, [sink()]).set(keys::WORKERS, 3);
    let ran = run.set(keys::ACKER_EXECUTORS, 1).fault(nth(2, "a", Crash)).run();
    assert_eq!((ran.status(), ran.verdicts(), ran.world.crashes()), (Drained, [2, 1, 1], 1));
}

#[test]
fn a_poison_tuple_ends_the_run_but_not_the_tool() {
    let errs = fallible(|input, _, _| Err(input.string("n").unwrap_err().into()));
    let ran = chain(1, [errs]).run();
    assert_eq!((ran.status(), ran.world.crashes()), (Crashed, 5));
    assert_eq!(ran.error("a"), "field `n` is 1 (Integer), not a String");
    let panics = bolt(|_, _, _| std::panic::resume_unwind(Box::new("boom")));
    let ran = chain(1, [panics]).run_on(Driver::threads(2));
    assert_eq!((ran.status(), ran.error("a")), (Crashed, "panicked: boom"));
}

#[test]
fn deaths_with_progress_between_do_not_end_the_run() {
    let fault = Fault { every: Some(3), ..Fault::new("a", Crash) };
    let ran = chain(20, [sink()]).set(keys::MAX_SPOUT_PENDING, 1).fault(fault).run();
    assert_eq!((ran.status(), ran.verdicts(), ran.world.crashes()), (Drained, [20, 0, 0], 9));
}

#[test]
fn a_reported_error_is_fatal_only_on_jstorm() {
    let status = |runtime| {
        let reports = acking(|_, out| out.report_error("oh"));
        chain(1, [reports]).on(runtime).run().status()
    };
    let runtimes = [Storm, JStorm, Flink];
    assert_eq!(runtimes.map(status), [Drained, Crashed, Drained]);
}

#[test]
fn any_crash_fails_a_flink_job() {
    let ran = chain(3, [sink()]).on(Flink).fault(nth(2, "a", Crash)).run();
    assert_eq!((ran.status(), ran.world.crashes()), (Crashed, 1));
}

#[test]
fn code_without_a_snapshot_is_replayed_from_its_answers() {
    let calls = Arc::new(AtomicI32::new(0));
    let counter = calls.clone();
    let unrepeatable =
        acking(move |input, out| out.emit(input, values![counter.fetch_add(1, Ordering::Relaxed)]));
    let world = chain(50, [Closure { offers_snapshot: false, ..unrepeatable }, sink()]).world();
    assert!(world.can_continue() && !world.checkpoint().can_continue());
    assert_eq!(Finished::on(world, Driver::threads(2)).verdicts(), [50, 0, 0]);
    assert_eq!(calls.load(Ordering::Relaxed), 50);
}

#[test]
fn a_log_of_another_run_diverges() {
    let log = chain(3, [sink()]).run().recording.log;
    let mut other = chain(2, [sink()]).world();
    let error = log.iter().find_map(|entry| other.apply(entry, &mut ()).err()).unwrap();
    assert!(error.reason.contains("`source` took 0 of 1 recorded Poll steps"), "{error}");
}

/// The status, the source's acks, and the crashes.
fn run_scenario(text: &str, threads: Option<usize>) -> (Status, u64, u64) {
    let mut simulation = crate::Scenario::parse(text).unwrap().simulation();
    simulation.setup.limit.steps = Some(200_000);
    let simulation = threads.map_or(simulation.clone().seed(0), |it| simulation.threads(it));
    let report = simulation.run().unwrap();
    (report.status, report.component("source").unwrap().acked, report.crashes)
}

#[test]
fn spouts_that_start_over_do_not_excuse_each_others_workers() {
    let text = r#"
        config: {topology.workers: 2}
        spouts: {source: {parallelism: 2, fields: [n], script: "emit([1]); done();"}}
        bolts: {a: {parallelism: 2, inputs: [source], script: 'throw "boom";'}}"#;
    assert_eq!(run_scenario(text, None).0, Crashed);
}

#[test]
fn giving_up_a_poison_row_is_progress() {
    let text = r#"
        config: {topology.workers: 3, topology.acker.executors: 1, topology.max.spout.pending: 1}
        spouts: {source: {fields: [n], values: [1, 2, 3, 4]}}
        bolts: {a: {inputs: [source], script: 'if input.n <= 2 { throw "boom"; }'}}"#;
    assert!(matches!(run_scenario(text, None), (Drained, 2, _)));
}

#[test]
fn batching_does_not_make_regular_crashes_hopeless() {
    let spout = "spouts: {source: {fields: [n], generate: {count: 200, values: '[n]'}}}\n";
    let by_fault = "bolts: {a: {inputs: [source]}}\nfaults: [{at: a, do: crash, every: 20}]";
    let by_error = "bolts: {a: {inputs: [source], state: {n: 0}, \
        script: 'state.n += 1; if state.n == 20 { throw 1; }'}}";
    for (bolt, threads) in [(by_fault, 1), (by_fault, 2), (by_error, 1), (by_error, 2)] {
        let (status, acked, _) = run_scenario(&format!("{spout}{bolt}"), Some(threads));
        assert_eq!((status, acked), (Drained, 200));
    }
}

#[test]
fn a_crash_waits_for_the_acks_of_earlier_tuples_however_slow_other_threads_are() {
    #[derive(Clone)]
    struct Slow(Numbers);

    impl Spout for Slow {
        fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
            self.0.declare_output_fields(declarer);
        }

        fn next_tuple(&mut self, out: &mut SpoutOutputCollector<'_>) -> ComponentResult {
            self.0.next_tuple(out)
        }

        fn ack(&mut self, id: Value, out: &mut SpoutOutputCollector<'_>) -> ComponentResult {
            dawdle();
            self.0.ack(id, out)
        }

        fn survive_crash(&mut self) -> bool {
            self.0.survive_crash()
        }
    }

    // As if the system had given its core to another process.
    fn dawdle() {
        std::thread::sleep(Duration::from_millis(5));
    }

    let mut run = TestRun::default();
    run.builder.set_spout("source", || Slow(Numbers { per_poll: 10, ..numbers(10) }), 1);
    run.bolt("a", pass(1), 1).shuffle_grouping("source");
    run.bolt("b", pass(1), 1).shuffle_grouping("a");
    run.bolt("c", acking(|_, _| dawdle()), 1).shuffle_grouping("b");
    let ran = run.fault(nth(10, "a", Crash)).run_on(Driver::threads(3));
    // Only the tuple that met the crash is sent again.
    assert_eq!((ran.status(), ran.executed("b"), ran.executed("c")), (Drained, vec![10], vec![10]));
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
    assert_eq!(run_scenario(text, None), (Drained, 2, 1));
}
