//! Every bundled bug gives up its cause within five keys, on the smallest common terminal.

use super::Screen;
use crate::scenario::BUNDLED;

/// A scenario, the keys to press after opening it, and the finding that must then be explained.
const FINDINGS: [(&str, &str, &str); 17] = [
    ("batch-starved", "c", "batch-starved"),
    ("duplicate-delivery", "c", "duplicate-delivery"),
    ("endless-replay", "c c", "endless-replay"),
    ("forgotten-ack", "c", "unacked-tuple"),
    ("grouping-lost", "c", "flink-grouping-lost"),
    ("key-skew", "c", "key-skew"),
    ("late-tick", "c", "late-tick"),
    ("late-timeout", "c", "late-timeout"),
    ("lost-batch", "c", "lost-message"),
    ("no-subscriber", "c", "no-subscriber"),
    ("pending-ineffective", "c", "pending-ineffective"),
    ("pending-overshoot", "c", "pending-overshoot"),
    ("permanent-stall", "c", "unacked-tuple"),
    ("queue-deadlock", "c", "queue-deadlock"),
    ("shuffle-skew", "c", "shuffle-skew"),
    ("timeout-in-queue", "c", "timeout-in-queue"),
    ("unanchored-emit", "c", "unanchored-emit"),
];

#[test]
fn each_finding_is_explained_and_its_cause_is_one_key_further() {
    for (name, keys, code) in FINDINGS {
        assert!(keys.split(' ').count() < 5);
        let mut screen = Screen::open(&format!("bugs/{name}"), (80, 24));
        let explanation = format!("\n {code}  ");
        let text = screen.press(keys).shows("to mend it").text();
        assert!(text.contains(&explanation), "{text}");
        let text = screen.press("enter").text();
        assert!(text.contains(&explanation), "{text}");
        assert!(
            screen.has(&format!("caused {code}")) || screen.has("from the topology itself"),
            "{text}"
        );
    }
}

#[test]
fn an_idle_spout_names_the_task_that_it_waits_for() {
    Screen::open("bugs/idle-spout", (80, 24))
        .press("c k 2")
        .shows("3 of 3 pending")
        .shows("`writer` task 3")
        .shows("pending gate shut for");
}

#[test]
fn no_bundled_bug_is_left_out() {
    for name in BUNDLED.iter().filter_map(|bundled| bundled.name.strip_prefix("bugs/")) {
        assert!(
            name == "idle-spout" || FINDINGS.iter().any(|(known, ..)| *known == name),
            "{name}"
        );
    }
}
