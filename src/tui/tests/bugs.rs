//! Every bundled bug gives up its cause within five keys, on the smallest common terminal.

use super::Screen;
use crate::scenario::BUNDLED;

/// The keys to press after opening a scenario, and the finding that must then be explained.
fn keys_and_finding(scenario: &str) -> (&str, &str) {
    match scenario {
        "endless-replay" => ("c c", scenario),
        "forgotten-ack" | "permanent-stall" => ("c", "unacked-tuple"),
        "grouping-lost" => ("c", "flink-grouping-lost"),
        "lost-batch" => ("c", "lost-message"),
        _ => ("c", scenario),
    }
}

#[test]
fn each_finding_is_explained_and_its_cause_is_one_key_further() {
    let names = BUNDLED.iter().filter_map(|bundled| bundled.name.strip_prefix("bugs/"));
    for name in names.filter(|&name| name != "idle-spout") {
        let (keys, code) = keys_and_finding(name);
        let mut screen = Screen::open(&format!("bugs/{name}"), (80, 24));
        let explanation = format!("\n {code}  ");
        let text = screen.press(keys).shows("to mend it").text();
        assert!(text.contains(&explanation), "{text}");
        let text = screen.press("enter").text();
        assert!(text.contains(&explanation), "{text}");
        let has_cause = screen.has(&format!("caused {code}"));
        assert!(has_cause || screen.has("from the topology itself"), "{text}");
    }
}

#[test]
fn an_idle_spout_names_the_task_that_it_waits_for() {
    let mut screen = Screen::open("bugs/idle-spout", (80, 24));
    screen.press("c k 2").shows("3 of 3 pending").shows("`writer` task 3");
    screen.shows("pending gate shut for");
}
