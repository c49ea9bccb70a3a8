//! What is shown of a step.

use super::*;

#[test]
fn counts_from_events_agree_with_the_engine_at_every_step() {
    let faults = "faults: [{at: sink, do: fail, nth: 2}, {at: counter, do: drop, nth: 3}, {at: sink, do: crash, nth: 12}]";
    let mut debugger = open(&(counting(20) + faults));
    debugger.run("delete");
    while debugger.run("step").is_empty() {
        let (plan, world) = (debugger.plan(), &debugger.timeline.view().world);
        for task in plan.tasks.ixs().filter(|task| !plan.ackers().contains(task)) {
            let (ours, executor) = (debugger.task(task), plan.tasks[task].executor);
            assert_eq!(ours.counters, world.counters(task));
            assert_eq!(ours.pending as usize, world.pending_count(executor));
        }
        for (at, edge) in plan.edges.enumerate() {
            let queued =
                plan.nodes[edge.to].executors.clone().flat_map(|it| world.queued(it)).count();
            let shown =
                debugger.tuples(&[at]).iter().filter(|row| row.stage == Stage::Queued).count();
            assert_eq!((debugger.traffic(at).queued as usize, shown), (queued, queued));
        }
    }
    let levels = |words| debugger.logs().filter(|line| line.text.contains(words)).count();
    assert_eq!([levels("fired"), levels("went down"), levels("restarted")], [3, 1, 1]);
}

#[test]
fn state_marks_its_last_change_however_the_step_was_reached() {
    let mut debugger = bundled("word-count");
    debugger.run("break counter if input.word == \"dog\"; continue; continue");
    let (step, task) = (debugger.at(), debugger.current().task.unwrap());
    let state = debugger.state(task).unwrap();
    let changed: Vec<_> = state.rows.iter().filter(|row| row.was.is_some()).collect();
    assert_eq!((state.changed_at, changed.len()), (Some(step), 1));
    assert!(changed[0].key().contains("dog"));
    assert_eq!((changed[0].was.as_deref(), &*changed[0].value), (Some("1"), "2"));
    debugger.run(&format!("continue; goto {step}"));
    assert_eq!(debugger.state(task), Ok(state));
}

#[test]
fn tuples_are_filtered_by_text_or_by_a_condition() {
    let mut debugger = bundled("word-count");
    debugger.run("continue");
    let rows = debugger.tuples(&debugger.edges_into("sink"));
    let count = |text| {
        let filter = debugger.filter(text).unwrap();
        rows.iter().filter(|row| filter(row)).count()
    };
    assert_eq!(["HOME", "acked", "input.count == 3", "input.other == 3"].map(count), [2, 20, 2, 0]);
    assert!(debugger.filter("input.count ==").is_err());
}

#[test]
fn routing_shows_its_working_and_ends_at_the_receiver() {
    for (runtime, words) in [("storm", "hash"), ("flink", "key group")] {
        let mut debugger = bundled("word-count");
        debugger.run(&format!("runtime {runtime}; step counter"));
        let current = debugger.current();
        let working = debugger.routing(&debugger.tuple(current.tuple.unwrap()).unwrap()).unwrap();
        let receiver = crate::analysis::show::task(debugger.plan(), current.task.unwrap());
        assert!(working.contains(words) && working.ends_with(&receiver), "{working}");
    }
}

#[test]
fn series_give_rates_and_latencies_in_real_units() {
    let mut debugger = open(
        "spouts: {a: {fields: [n], values: [[1]], repeat: 300, rate: 100}}\nbolts: {b: {inputs: [a], latency: 4ms}}",
    );
    debugger.run("continue");
    let crate::analysis::load::Series { rate, latency, .. } =
        debugger.series(debugger.tasks_of("b"));
    assert!((24..=48).contains(&rate.len()));
    assert!(rate[1..rate.len() - 1].iter().all(|it| (80..=120).contains(it)), "{rate:?}");
    assert!(latency[..rate.len() - 1].iter().all(|it| (4_000..4_500).contains(it)), "{latency:?}");
}

#[test]
fn an_idle_spout_shows_how_long_its_gate_was_shut() {
    let mut debugger = bundled("idle-spout");
    debugger.run("continue");
    let [spout, bolt] = ["events", "writer"].map(|it| debugger.task(debugger.tasks_of(it).start));
    assert_eq!((spout.pending, spout.counters.polls), (3, 5));
    assert_eq!((spout.gate_shut_for + 1_000) / 1_000_000, debugger.position().time / 1_000_000);
    assert_eq!(bolt.counters.busy, 15_000_000);
}

#[test]
fn a_step_is_told_in_a_sentence() {
    let mut debugger = bundled("forgotten-ack");
    assert_eq!(debugger.sentence(), "6 tasks started on storm");
    debugger.run("break parse if input.order == 2; continue");
    let start = "`parse` task 5 executed [2, null], emitted [2, null] to `enrich` task";
    assert_has(debugger.sentence(), start);
    assert!(debugger.sentence().ends_with(" and acked it"));
    debugger.run("ackers skip; follow");
    assert!(debugger.sentence().ends_with("executed [2, null] and did not ack it"));
    debugger.run("follow");
    let verdict = "heard that message 2 timed out after 60 s and gave up on it: `enrich` task";
    assert!(debugger.sentence().contains(verdict), "{}", debugger.sentence());

    let mut debugger = bundled("lost-batch");
    debugger.run("continue");
    assert!(debugger.sentence().starts_with("a fault killed the worker of `buffer` task"));
}
