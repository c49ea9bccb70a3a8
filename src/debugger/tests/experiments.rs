//! Experiments branch the run; an edit starts it again.

use std::fs;

use itertools::Itertools;

use super::*;
use crate::analysis::show;

#[test]
fn an_injected_tuple_runs_through_the_rest_of_the_topology() {
    for runtime in Runtime::ALL {
        let mut debugger = bundled("word-count");
        debugger.run(&format!("runtime {runtime}; inject source [dog dog]; inject counter dog, 1"));
        debugger.run("inject tokenizer->counter [\"dog\", 1]; continue");
        let rows = debugger.tuples(&debugger.edges_into("sink"));
        assert_has(rows.iter().map(|row| show::row(&row.values)).join(" "), "[\"dog\", 6]");
    }
    let mut debugger = bundled("word-count");
    assert_eq!(debugger.refuse("inject counter [dog]"), "a tuple has 2 values here: [word, count]");
    assert!(debugger.refuse("inject counter [dog").starts_with("cannot read `[dog` as values"));
}

#[test]
fn a_failed_tuple_is_sent_again_and_a_dropped_one_times_out() {
    for (verb, timed_out) in [("fail", 0), ("drop", 1)] {
        let mut debugger = bundled("word-count");
        let refusal = debugger.refuse(&format!("{verb} counter"));
        assert_eq!(refusal, "no tuple is queued at `counter` in this step");
        debugger.run(&format!("delete; step tokenizer->counter; {verb} counter"));
        let tuple = debugger.trees().tuple(debugger.current().tuple.unwrap()).unwrap();
        assert!(matches!(tuple.hop.stage, Stage::Failed | Stage::Lost(_)));
        debugger.run("continue");
        let spouts = debugger.tasks_of("source").map(|task| debugger.task(task).counters);
        let totals = spouts
            .fold((0, 0, 0), |sum, it| (sum.0 + it.acked, sum.1 + it.failed, sum.2 + it.timed_out));
        assert_eq!(totals, (4, 1, timed_out));
    }
}

#[test]
fn holds_crashes_and_deactivations_show_in_why() {
    for (line, name, words) in [
        ("hold counter 3s", "counter", "held"),
        ("crash sink[1] for 2s", "sink", "dead"),
        ("deactivate source 4s", "source", "deactivated"),
    ] {
        let mut debugger = bundled("word-count");
        debugger.run(&format!("delete; step; {line}"));
        assert!(debugger.tasks_of(name).all(|task| debugger.why(task).contains(words)), "{line}");
        assert!(debugger.run("continue").starts_with("the run has drained"));
        assert!(debugger.position().time >= 2_000_000, "{line}");
    }
    let mut debugger = bundled("word-count");
    debugger.run("hold counter; deactivate source; release counter; activate source; continue");
    assert!(debugger.position().time < 1_000_000);
}

#[test]
fn a_branch_replaces_the_later_steps_and_can_itself_be_rewound() {
    for threads in ["seeded", "2"] {
        let mut debugger = open(&counting(400));
        debugger.run(&format!("threads {threads}; continue; goto 1501"));
        let before = debugger.everything();
        assert_has(debugger.run("inject counter [0, 99]"), "the run branches here, in place of");
        assert_eq!(debugger.position().newest, 1502);
        assert_eq!(debugger.all_marks(), [(1502, MarkKind::Experiment)]);
        debugger.run("goto 2500");
        let after = debugger.everything();
        debugger.run("step; goto 1501");
        assert_eq!(debugger.everything(), before);
        debugger.run("goto 2500");
        assert_eq!(debugger.everything(), after);
    }
}

#[test]
fn a_refused_experiment_drops_nothing() {
    let mut debugger = bundled("word-count");
    debugger.run("continue");
    assert!(debugger.refuse("hold sink").contains("step back first"));
    debugger.run("goto 5");
    let position = debugger.position();
    assert_eq!(debugger.refuse("deactivate sink"), "only a spout can be deactivated");
    assert_eq!(debugger.position(), position);
}

#[test]
fn a_reload_keeps_the_breakpoints_and_a_broken_edit_keeps_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("edited.yaml");
    fs::write(&path, counting(5)).unwrap();
    let mut debugger = on_storm(Scenario::load(&path).unwrap());
    debugger.run("break counter if input.n == 8; break sink; step 4");
    let before = debugger.everything();

    for (edit, words) in [
        ("inputs: [countr]", "did you mean `counter`"),
        ("inputs: [counter], command: [nc]", "--exec"),
    ] {
        fs::write(&path, counting(5).replace("inputs: [counter]", edit)).unwrap();
        let error = debugger.refuse("reload");
        assert!(error.contains(words), "{error}");
        assert_eq!(debugger.load_error.as_deref(), Some(&*error));
        assert_eq!(debugger.everything(), before);
    }

    fs::write(&path, counting(10).replace("sink:", "store:")).unwrap();
    assert!(debugger.run("reload").ends_with("nothing is left to break at for `sink`"));
    assert_eq!((debugger.at(), debugger.load_error.as_deref()), (0, None));
    assert_eq!(debugger.run("continue"), "stopped at breakpoint 2: counter if input.n == 8");
}

#[test]
fn an_assumed_spout_can_be_given_a_rate() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("assumed.yaml");
    fs::write(&path, "spouts: {feed: {fields: [url]}}\nbolts: {fetch: {inputs: [feed]}}").unwrap();
    let mut debugger = on_storm(Scenario::load(&path).unwrap());
    debugger.run("set feed.rate=100; set feed.rate=200; reload; step 50");
    assert_eq!(debugger.at(), 50);
    debugger.run("unset; set feed.rate=100 feed.values=[[a]]");
}

#[test]
fn a_runtime_that_refuses_the_topology_leaves_the_run_as_it_is() {
    let mut debugger = bundled("cycle");
    debugger.run("step 3");
    assert!(debugger.refuse("runtime flink").contains("cycle"));
    assert_eq!((debugger.plan().runtime, debugger.at()), (Runtime::Storm, 3));
}
