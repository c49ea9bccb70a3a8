//! Each bundled bug is named unprompted, and its mended twin raises nothing.

use std::path::Path;

use super::{alarms, message, on_file, stormglass};

/// The scenario, its runtime, everything that it raises, and words from the first of those.
const BUGS: [(&str, &str, &[&str], &str); 17] = [
    ("idle-spout", "storm", &[], ""),
    (
        "forgotten-ack",
        "storm",
        &["unacked-tuple at enrich", "lost-message at orders"],
        "Message [2, null] of `orders` timed out after 60 s",
    ),
    ("permanent-stall", "storm", &["unacked-tuple at clicks"], "Timeouts are off"),
    (
        "queue-deadlock",
        "storm",
        &["queue-deadlock at fetch", "cycle at fetch"],
        "`fetch` task 2 → `parse` task 3 → `fetch` task 2",
    ),
    (
        "timeout-in-queue",
        "storm",
        &["timeout-in-queue at lookup", "duplicate-delivery at store"],
        "where a call takes about 210 ms",
    ),
    (
        "batch-starved",
        "storm",
        &["unacked-tuple at writer", "batch-starved at writer"],
        "timed out after 60 s",
    ),
    (
        "endless-replay",
        "storm",
        &["unacked-tuple at recent", "endless-replay at recent"],
        "Message [40, 8]",
    ),
    ("duplicate-delivery", "storm", &["duplicate-delivery at email"], "failed a tuple at `index`"),
    ("unanchored-emit", "storm", &["unanchored-emit at parse"], "on the way to `write`"),
    ("lost-batch", "storm", &["lost-message at buffer"], "died holding 2 tuples"),
    (
        "pending-overshoot",
        "storm",
        &["pending-overshoot at file"],
        "30 pending against a limit of 5",
    ),
    ("pending-ineffective", "storm", &["pending-ineffective at metrics"], "emitted 10 tuples"),
    ("no-subscriber", "storm", &["no-subscriber at orders"], "`billing` reads stream `default`"),
    ("late-tick", "storm", &["late-tick at totals"], "up to 3.5 s late"),
    ("late-timeout", "jstorm", &["late-timeout at orders"], "nothing expires before 135 s"),
    ("shuffle-skew", "storm", &["shuffle-skew at resize"], "3 of its 5 tasks got none"),
    ("key-skew", "flink", &["key-skew at store"], "of its 8 tasks got none"),
];

#[test]
fn each_bug_raises_its_cause_and_nothing_else() {
    for (name, runtime, expected, words) in BUGS {
        let path = format!("scenarios/bugs/{name}.yaml");
        let (_, report) = on_file("run", Path::new(&path), &["--seed", "0", "--runtime", runtime]);
        assert_eq!(alarms(&report), expected, "{name}");
        if let Some((code, _)) = expected.first().and_then(|first| first.split_once(' ')) {
            assert!(message(&report, code).contains(words), "{name}: {}", message(&report, code));
        }
    }
}

#[test]
fn the_bugs_meet_their_expectations_under_other_seeds() {
    let output = stormglass(&["test", "scenarios/bugs", "--seeds", "4"]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn every_bug_has_a_mended_twin_that_raises_nothing() {
    let names = |folder: &str| {
        let entries =
            std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(names("scenarios/bugs"), names("tests/analysis/mended"));
    let output =
        stormglass(&["test", "tests/analysis/mended", "--seeds", "4", "--deny", "warnings"]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
