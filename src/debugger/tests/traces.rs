//! Saving a run, and opening it again.

use std::fs;
use std::path::Path;

use super::*;

fn reopen(path: &Path) -> (Debugger, String) {
    let mut debugger = Debugger::open_trace(path).unwrap();
    let report = debugger.finish();
    (debugger, report)
}

#[test]
fn a_saved_run_with_threads_and_experiments_opens_to_the_same_steps() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my run.trace");
    let mut original = open(&counting(400));
    original.run("threads 2; goto 900; goto 700");
    original.run("inject counter [0, 99]; crash sink 1s; delete; continue");
    let steps = original.at();
    let report = original.run(&format!("goto 3; save {}", path.display()));
    assert_eq!(report, format!("saved {steps} steps to {}", path.display()));

    let (mut opened, report) = reopen(&path);
    assert_eq!((opened.at(), &*report), (steps, "the end of the trace: step back from here"));
    assert_eq!(opened.all_marks(), original.all_marks());
    for step in [steps, 701, 0, 1500] {
        original.run(&format!("goto {step}"));
        opened.run(&format!("goto {step}"));
        assert_eq!(opened.everything(), original.everything());
    }
    assert!(opened.run("delete; hold sink 1s; continue").starts_with("the run has drained"));
}

#[test]
fn a_trace_whose_opening_was_interrupted_is_read_on_by_any_move() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.trace");
    let mut original = open(&counting(100));
    original.run(&format!("threads 2; continue; save {}", path.display()));
    original.run("break counter if input.n == 60; rc");

    let mut opened = Debugger::open_trace(&path).unwrap();
    opened.execute(Command::Pause).unwrap();
    opened.run("step 2; break counter if input.n == 60; continue");
    assert_eq!(opened.everything(), original.everything());
}

#[test]
fn a_trace_that_cannot_be_run_again_is_shown_from_its_events() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.trace");
    let mut original = bundled("reliable");
    original.run(&format!("continue; save {}", path.display()));
    crate::trace::tests::forge_behaviour(&path);

    let (mut opened, report) = reopen(&path);
    assert!(report.contains("its stored events are shown"));
    for line in ["goto end", "catch fail; rc", "follow", "goto start", "step write 2"] {
        assert_eq!(opened.run(line), original.run(line));
        assert_eq!(opened.observations(), original.observations());
    }
    assert!(opened.state(opened.tasks_of("orders").start).is_err());
    assert!(opened.refuse("hold write").contains("cannot be run again"));
    assert_eq!(opened.run("restart; delete; continue"), "the run has drained");
}

#[test]
fn saving_spares_other_files_and_reports_what_went_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let notes = folder.path().join("notes.txt");
    fs::write(&notes, "mine").unwrap();
    let mut debugger = bundled("word-count");
    assert!(debugger.refuse(&format!("save {}", notes.display())).contains("is not a trace"));
    assert_eq!(fs::read_to_string(&notes).unwrap(), "mine");
    assert!(debugger.refuse(&format!("save {}/run.trace", notes.display())).contains("no folder"));
    assert_has(debugger.refuse(&format!("save {}", folder.path().display())), "cannot be written");
}

#[test]
fn a_run_whose_data_file_has_changed_is_not_saved() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("in.csv");
    fs::write(&data, "word\nold\n").unwrap();
    let spouts = format!("spouts: {{words: {{file: '{}'}}}}", data.display());
    let mut debugger = open(&format!("{spouts}\nbolts: {{sink: {{inputs: [words]}}}}"));
    debugger.run("continue");
    fs::write(&data, "word\nnewer\n").unwrap();
    let trace = folder.path().join("run.trace");
    assert!(debugger.run(&format!("save {}", trace.display())).contains("has changed since"));
    assert!(!trace.exists());
}

#[test]
fn quitting_waits_for_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.trace");
    let mut debugger = bundled("word-count");
    debugger.run("step 40");
    debugger.begin(&format!("save {}", path.display())).unwrap();
    drop(debugger);
    assert_eq!(reopen(&path).0.at(), 40);
}

#[test]
fn a_scenario_that_replays_a_trace_gets_its_rows_from_there() {
    let folder = tempfile::tempdir().unwrap();
    open(&counting(3))
        .run(&format!("continue; save {}", folder.path().join("old.trace").display()));
    let path = folder.path().join("today.yaml");
    fs::write(&path, counting(50) + "replay: old.trace").unwrap();
    let mut debugger = on_storm(Scenario::load(&path).unwrap());
    for line in ["continue", "reload; continue"] {
        debugger.run(line);
        assert_eq!(debugger.traffic(debugger.edges_into("sink")[0]).sent, 3);
    }
}
