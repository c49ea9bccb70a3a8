//! Breakpoints fire in both directions, and at full speed.

use super::*;
use crate::scenario::BUNDLED;

/// Where `continue` stops, checked against where `reverse-continue` does.
fn hits(debugger: &mut Debugger) -> Vec<String> {
    let mut hits = Vec::new();
    while debugger.run("continue").starts_with("stopped") {
        hits.push((debugger.at(), debugger.sentence()));
    }
    let end = debugger.at();
    for hit in hits.iter().rev().filter(|(step, _)| *step < end) {
        assert!(debugger.run("rc").starts_with("stopped"));
        assert_eq!(&(debugger.at(), debugger.sentence()), hit);
    }
    assert_eq!(debugger.run("rc"), "this is the start of the run");
    hits.into_iter().map(|(_, sentence)| sentence).collect()
}

#[test]
fn a_condition_picks_the_tuples_on_every_runtime() {
    let mut debugger = bundled("word-count");
    debugger.run("break counter if input.word == \"dog\"");
    for runtime in Runtime::ALL {
        debugger.run(&format!("runtime {runtime}"));
        let hits = hits(&mut debugger);
        assert_eq!(hits.len(), 2);
        assert_has(&hits[0], "emitted [\"dog\", 1]");
        assert_has(&hits[1], "emitted [\"dog\", 2]");
    }
}

#[test]
fn components_tasks_and_edges_each_have_their_hits() {
    let count = |line: &str, runtime: &str| {
        let mut debugger = bundled("min-max");
        debugger.run(&format!("break {line}; runtime {runtime}"));
        hits(&mut debugger).len()
    };
    for runtime in ["storm", "flink"] {
        assert_eq!(count("numbers", runtime), 6);
        assert_eq!(count("numbers[1]", runtime), 3);
        assert_eq!(count("high[0]", runtime) + count("high[1]", runtime), 3);
        assert_eq!(count("numbers->low if input.v > 10", runtime), 2);
    }
}

#[test]
fn threads_may_run_past_a_breakpoint_but_the_view_stops_on_it() {
    let mut debugger = open(&counting(600));
    debugger.run("threads 4; break counter if input.n % 50 == 25; continue");
    assert_eq!(debugger.position().threads, Some(4));
    debugger.run("goto start");
    let row = |it: &String| it.split(['[', ',']).nth(1).unwrap().parse::<u64>().unwrap();
    let rows = itertools::sorted(hits(&mut debugger).iter().map(row));
    itertools::assert_equal(rows, (25..600).step_by(50));
}

#[test]
fn fails_and_timeouts_stop_the_run_and_mark_the_timeline() {
    let faults = "faults: [{at: sink, do: fail, nth: 3}, {at: counter, do: drop, nth: 5}]";
    let mut debugger = open(&(counting(10) + faults));
    debugger.run("delete; break on fail; catch timeout");
    let hits = hits(&mut debugger);
    assert_eq!(hits.len(), 2);
    assert!(hits[0].ends_with("a fault failed it"), "{hits:?}");
    assert!(hits[1].contains("timed out") && hits[1].contains("dropped on its way to `counter`"));
    let kinds: Vec<_> = debugger.all_marks().into_iter().map(|(_, kind)| kind).collect();
    assert_eq!(kinds, [MarkKind::Fail, MarkKind::Fail, MarkKind::Timeout]);
}

#[test]
fn a_condition_that_fails_stops_the_run_and_says_why() {
    let mut debugger = bundled("word-count");
    let report = debugger.run("break counter if input.wrod == 1; continue");
    assert_has(&report, "the condition of breakpoint 2 failed");
    assert_has(&report, "wrod");
    assert_eq!(debugger.run("disable 2; continue"), "the run has drained");
}

#[test]
fn a_breakpoint_set_at_full_speed_is_heeded() {
    let mut debugger = open(FOREVER);
    debugger.begin("continue").unwrap();
    debugger.work(Duration::ZERO);
    assert_eq!(debugger.run("break b"), "stopped at breakpoint 2: b");
}

#[test]
fn toggling_sets_and_clears_a_breakpoint_from_either_graph() {
    let mut debugger = bundled("min-max");
    for runtime in Runtime::ALL {
        let diagram = crate::plan::diagram(&debugger.plan().topology, runtime);
        let nodes = (0..diagram.nodes.len()).map(crate::plan::Part::Node);
        for part in nodes.chain((0..diagram.edges.len()).map(crate::plan::Part::Edge)) {
            let place = Place::of(&diagram, part);
            debugger.run(&format!("break {place}"));
            assert_eq!(debugger.breakpoints()[1].trigger.place(), Some(&place));
            debugger.execute(Command::Toggle(place)).unwrap();
            assert_eq!(debugger.breakpoints().len(), 1);
        }
    }
}

/// Of five keys, two open the findings and go to a cause.
#[test]
fn three_continues_bring_every_bug_scenario_to_its_finding() {
    let bugs: Vec<_> = BUNDLED.iter().filter(|it| it.name.starts_with("bugs/")).collect();
    let expected = |text: &'static str| text.split_once("{finding: ")?.1.split([',', '}']).next();
    let bugs: Vec<_> = bugs.iter().filter_map(|it| Some((it.name, expected(it.text)?))).collect();
    assert!(bugs.len() > 10);
    for (name, code) in bugs {
        let scenario = load_bundled(name);
        let runtime = scenario.runtimes[0];
        let mut debugger = Debugger::open(scenario, options(runtime, 0)).unwrap();
        let found = (0..3).find_map(|_| {
            debugger.run("continue");
            debugger.findings().iter().position(|it| it.code() == code)
        });
        let (index, findings) = (found.expect(name), debugger.findings());
        let Some(step) = findings[index].step else { continue };
        debugger.run(&format!("cause {}", index + 1));
        assert_eq!((debugger.at(), &debugger.findings()), (step, &findings));
        assert!(debugger.all_marks().contains(&(step, MarkKind::Finding)));
    }
}
