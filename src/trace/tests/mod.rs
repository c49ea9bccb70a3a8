//! Traces that are cut, damaged, or from another release, and the means to forge one.

mod encoding;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value as Json;

use super::block::{FORMAT_VERSION, NAME_BYTES, kind};
use super::error::Problem;
use super::fuzz::{Blocks, unwrap, wrap};
use super::replay::Replay;
use super::{Recorder, ReplayOptions, Selection, Subject, Trace, edit_block, exercise, save};
use crate::engine::{Answers, Setup};
use crate::plan::{Runtime, Switches};
use crate::runner::{Agreement, Schedule};
use crate::scenario::Scenario;

fn blocks_of(trace: Vec<u8>) -> Blocks {
    unwrap(&trace).unwrap()
}

fn trace_of(blocks: &Blocks) -> Vec<u8> {
    wrap(FORMAT_VERSION, blocks).unwrap()
}

/// Replaces one field of the header or of the ending.
fn set(blocks: &mut Blocks, kind: u8, key: &str, value: impl Into<Json>) {
    let (_, plain) = blocks.iter_mut().find(|block| block.0 == kind).unwrap();
    let mut json: Json = serde_json::from_slice(plain).unwrap();
    json[key] = value.into();
    *plain = serde_json::to_vec(&json).unwrap();
}

/// Makes a trace claim that an engine of another behaviour version recorded it.
pub(crate) fn forge_behaviour(path: &Path) {
    let mut blocks = blocks_of(std::fs::read(path).unwrap());
    set(&mut blocks, kind::HEADER, "behaviour", u32::MAX);
    std::fs::write(path, trace_of(&blocks)).unwrap();
}

const SCENARIO: &str = "
spouts: {numbers: {fields: [n], values: [[1], [2], [3]]}}
bolts:
  double: {inputs: [numbers], fields: [n], script: 'emit([input.n * 2]);'}
  sink: {inputs: [double]}
";

fn recorded() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.trace");
    let subject =
        Subject::new(Scenario::parse(SCENARIO).unwrap(), Runtime::Storm, Setup::default());
    let mut runner = subject.runner().unwrap();
    let mut recorder = Recorder::create(&path, &subject, &mut runner).unwrap();
    let report = runner.run(Schedule::uniform(0), &mut recorder);
    recorder.finish(&report, false).unwrap();
    std::fs::read(path).unwrap()
}

fn open(bytes: Vec<u8>) -> Result<Trace, Problem> {
    Trace::read(Path::new("a.trace"), Arc::new(bytes))
}

fn replay(blocks: &Blocks) -> Result<Replay, Problem> {
    let options = ReplayOptions { collect: vec!["sink".into()], ..Default::default() };
    open(trace_of(blocks))?.replay(&options, &mut ()).map_err(|error| error.problem)
}

fn lines(blocks: &Blocks) -> String {
    let mut text = Vec::new();
    open(trace_of(blocks)).unwrap().write_lines(&Selection::default(), &mut text).unwrap().unwrap();
    String::from_utf8(text).unwrap()
}

fn edit_scenario(blocks: &mut Blocks, old: &str, new: &str) {
    let text = open(trace_of(blocks)).unwrap().scenario_text().replace(old, new);
    set(blocks, kind::HEADER, "scenario", text);
}

#[test]
fn every_flipped_bit_is_refused() {
    let good = recorded();
    for at in 0..good.len() {
        let mut bad = good.clone();
        bad[at] ^= 1 << (at % 8);
        match open(bad) {
            Err(Problem::NotATrace) if at < NAME_BYTES => {}
            Err(Problem::Damaged(_)) => {}
            other => panic!("byte {at}: {:?}", other.map(|trace| trace.is_cut_short())),
        }
    }
}

#[test]
fn every_prefix_is_cut_short_and_never_damaged() {
    let (good, mut with_steps) = (recorded(), 0);
    for length in NAME_BYTES..good.len() {
        match open(good[..length].to_vec()) {
            Ok(trace) => {
                assert!(trace.is_cut_short() && trace.entries().all(|entry| entry.is_ok()));
                with_steps += 1;
            }
            Err(Problem::NoSteps) => assert_eq!(with_steps, 0),
            Err(other) => panic!("{length} bytes: {other}"),
        }
    }
    assert!(with_steps > 0);
}

#[test]
fn a_block_cannot_be_removed_or_added_at_the_end() {
    let good = recorded();
    let blocks = crate::trace::block::scan(&good).unwrap();
    let events = blocks.iter().find(|block| block.kind == kind::EVENTS).unwrap();
    let without = [&good[..events.offset as usize], &good[events.end() as usize..]].concat();
    assert!(matches!(open(without), Err(Problem::Damaged(_))));
    assert!(matches!(open([&good[..], b"\n"].concat()), Err(Problem::Damaged(_))));
}

#[test]
fn converted_line_ends_are_named() {
    let good = recorded();
    for signature in [&b"\n\x1a\n"[..], b"\r\r\n\x1a\r\n", b"\r\n\x1a\r\n"] {
        let converted = [&good[..NAME_BYTES], signature, &good[NAME_BYTES + 4..]].concat();
        assert!(matches!(open(converted), Err(Problem::LineEndsConverted)));
    }
}

#[test]
fn a_later_release_may_add_fields_and_optional_blocks() {
    let mut blocks = blocks_of(recorded());
    blocks.insert(1, (b'x', b"anything".to_vec()));
    set(&mut blocks, kind::HEADER, "new", true);
    set(&mut blocks, kind::ENDING, "new", true);
    assert_eq!(replay(&blocks).unwrap().agreement, Agreement::Verified);
}

#[test]
fn what_a_later_release_needs_is_refused_as_newer() {
    let mut blocks = blocks_of(recorded());
    assert!(matches!(open(wrap(FORMAT_VERSION + 1, &blocks).unwrap()), Err(Problem::Newer(_))));
    let mut other_runtime = blocks.clone();
    set(&mut other_runtime, kind::HEADER, "runtime", "heron");
    assert!(matches!(replay(&other_runtime), Err(Problem::Newer(_))));
    blocks.insert(1, (b'X', b"anything".to_vec()));
    assert!(matches!(replay(&blocks), Err(Problem::Newer(_))));
}

#[test]
fn stored_events_are_those_of_a_replay_and_all_that_opens_under_a_later_behaviour() {
    let mut blocks = blocks_of(recorded());
    let (replayed, printed) = (replay(&blocks).unwrap(), lines(&blocks));
    let mut log_only = blocks.clone();
    set(&mut log_only, kind::ENDING, "has_events", false);
    assert_eq!(lines(&log_only), printed);
    set(&mut blocks, kind::HEADER, "behaviour", u32::MAX);
    // Nothing can come of running this log.
    blocks.iter_mut().filter(|block| block.0 == kind::LOG).for_each(|block| block.1 = vec![255]);
    let stored = replay(&blocks).unwrap();
    assert_eq!((stored.agreement, stored.report), (Agreement::Stored, replayed.report));
    assert_eq!(lines(&blocks), printed);
    set(&mut blocks, kind::ENDING, "has_events", false);
    assert!(matches!(replay(&blocks), Err(Problem::Newer(_))));
}

/// Its file `joined.txt` has a byte order mark within, which behaviour 0 took for data.
const BEHAVIOUR_0: &[u8] = include_bytes!("../../../tests/fixtures/traces/v1-short-misread.trace");

#[test]
fn a_trace_verifies_under_its_own_behaviour_and_diverges_under_a_later_one() {
    for is_short in [true, false] {
        let mut blocks = blocks_of(BEHAVIOUR_0.to_vec());
        set(&mut blocks, kind::ENDING, "has_events", is_short);
        // The later behaviour would refuse the other two files before any step.
        edit_scenario(&mut blocks, "file: list.json", "values: [[{row: 1}]]");
        let orders = "fields: [Orders]\n    values: [[item;price], [tea;3], [rice;2]]";
        edit_scenario(&mut blocks, "file: titled.csv", orders);
        assert_eq!(replay(&blocks).unwrap().agreement, Agreement::Verified);
        set(&mut blocks, kind::HEADER, "wary_reading", true);
        assert!(matches!(replay(&blocks).unwrap().agreement, Agreement::Diverged { .. }));
    }
}

#[test]
fn an_old_behaviour_reaches_the_policy_and_survives_saving() {
    let (trace, folder) = (open(BEHAVIOUR_0.to_vec()).unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("again.trace");
    save(&path, &trace.subject().unwrap(), trace.entries().map(Result::unwrap)).unwrap();
    let saved = Trace::open(&path).unwrap();
    assert_eq!(saved.subject().unwrap().runner().unwrap().plan.policy.switches, Switches::of(0));
    let replay = saved.replay(&ReplayOptions::default(), &mut ()).unwrap();
    assert_eq!(replay.agreement, Agreement::Verified);
    assert_eq!(replay.report.digest, trace.ending.map(|ending| ending.digest));
}

#[test]
fn other_results_diverge_at_their_first_step() {
    let mut blocks = blocks_of(recorded());
    let first_doubling = lines(&blocks).lines().find_map(|line| {
        let event: serde_json::Value = serde_json::from_str(line).unwrap();
        (event["component"] == "double").then(|| event["step"].clone())
    });
    edit_scenario(&mut blocks, "* 2", "* 3");
    let Agreement::Diverged { differences } = replay(&blocks).unwrap().agreement else { panic!() };
    assert!(differences[0].starts_with(&format!("step {} ", first_doubling.unwrap())));
    assert!(differences[1].starts_with("digest"), "{differences:?}");
}

#[test]
fn half_a_log_is_saved_as_interrupted() {
    let (trace, folder) = (open(recorded()).unwrap(), tempfile::tempdir().unwrap());
    let (path, subject) = (folder.path().join("half.trace"), trace.subject().unwrap());
    assert_eq!(subject.setup.answers, Answers::Replayed);
    save(&path, &subject, trace.entries().take(8).map(Result::unwrap)).unwrap();
    let half = Trace::open(&path).unwrap().replay(&ReplayOptions::default(), &mut ()).unwrap();
    assert_eq!((half.agreement, half.report.steps), (Agreement::Verified, 7));
    assert_eq!(half.report.status.name(), "interrupted");

    let good = std::fs::read(&path).unwrap();
    assert!(save(&path, &subject, trace.entries().skip(1).map(Result::unwrap)).is_err());
    assert_eq!(std::fs::read(&path).unwrap(), good);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

/// A trace of another topology, which has `plain` both for its log and for its events.
fn under_another_header(plain: &[u8]) -> Vec<u8> {
    const HEADER: &str = r#"{"tool": "", "behaviour": 1, "name": "fuzz", "runtime": "storm", "seed": 0,
    "until": {}, "limit": {}, "settle": {"secs": 0, "nanos": 0},
    "scenario": "spouts: {s: {fields: [v], values: [[1], [2]]}}\nbolts: {b: {inputs: [s]}}",
    "names": {"nodes": [{"name": "s", "part": "spout"}], "tasks": [[0, 1], [0, 2], [9, null]],
        "streams": [{"component": "s", "stream": "default", "fields": ["v"]}],
        "edges": [[0, 0]], "executors": [0, 1, 2], "subscriptions": []}}"#;
    const ENDING: &str = r#"{"status": "drained", "steps": 0, "time_us": 0, "digest": "", "crashes": 0,
    "components": {}, "findings": [], "watched": true, "has_events": true}"#;
    let kinds = [kind::HEADER, kind::LOG, kind::EVENTS, kind::ENDING].into_iter();
    trace_of(&kinds.zip([HEADER.into(), plain.into(), plain.into(), ENDING.into()]).collect())
}

#[test]
fn the_fuzzer_changes_a_block_behind_its_checksums() {
    let mut expected = blocks_of(recorded());
    expected[1].1.push(7);
    let edited = edit_block(&trace_of(&blocks_of(recorded())), 1, |plain| plain.push(7));
    assert_eq!(blocks_of(edited.unwrap())[1], expected[1]);
    assert_eq!(edit_block(b"no trace", 0, Vec::clear), None);
}

#[test]
fn nonsense_behind_right_checksums_is_refused_or_diverges() {
    let good = blocks_of(recorded());
    let mut random = crate::engine::Random::new(0, 0);
    let log = good.iter().position(|block| block.0 == kind::LOG).unwrap();
    let mut noticed = 0;
    for round in 0..200 {
        let mut blocks = good.clone();
        let (_, plain) = &mut blocks[log + round % 2];
        let at = random.below(plain.len());
        plain[at] ^= random.between(1, 255) as u8;
        exercise(plain);
        exercise(&under_another_header(plain));
        exercise(&trace_of(&blocks));
        noticed += u32::from(!replay(&blocks).is_ok_and(|it| it.agreement.holds()));
    }
    // A changed time or event does not always change the run.
    assert!(noticed > 20, "{noticed}");
}
