//! The sample traces stand for users' stored ones. If one fails, mend the code, never the sample.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::Project;

fn samples() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/traces");
    let files = fs::read_dir(folder).expect("the samples").map(|file| file.expect("a file").path());
    files.filter(|path| path.extension().is_some_and(|it| it == "trace")).collect()
}

/// A folder with the samples, and none of the files that they were made from.
fn project() -> Project {
    let project = Project::with(&[]);
    for sample in samples() {
        fs::copy(&sample, project.0.path().join(sample.file_name().expect("a name")))
            .expect("a copy");
    }
    project
}

#[test]
fn every_sample_replays() {
    assert!(samples().len() >= 17);
    let project = project();
    for sample in samples() {
        let name = sample.file_name().expect("a name").display();
        assert_eq!(project.json(&format!("replay {name}"), 0)["replay"]["result"], "verified");
    }
}

#[test]
fn a_programs_answers_replay_without_the_program() {
    let replay = project().json("replay v1-short-program.trace --collect sink", 0);
    let received = replay["received"]["sink"].as_array().expect("tuples").iter();
    let words: Vec<_> = received.map(|tuple| &tuple["values"][0]).collect();
    assert_eq!(json!(words), json!(["CALM", "GALE", "SQUALL"]));
}

#[test]
fn stored_bytes_and_stored_rows_give_the_same_run() {
    let project = project();
    let replay = |name| project.json(&format!("replay v1-short-{name}.trace --collect sink"), 0);
    assert_eq!(replay("quirks"), replay("rows"));
}

#[test]
fn a_sample_keeps_the_behaviour_of_its_version() {
    let project = project();
    let receives = |name: &str, values| {
        let replay = project.json(&format!("replay {name}.trace --collect sink"), 0);
        replay["received"]["sink"]
            .as_array()
            .expect("tuples")
            .iter()
            .any(|it| it["values"] == values)
    };
    let has = |name: &str, event: &str| {
        project.run(&format!("trace {name}.trace"), 0).lines().iter().any(|it| it["event"] == event)
    };
    let tick_in_window = || json!([["default", "__tick"]]);
    for old in ["v1-short-settings-storm", "v1-short-settings-jstorm"] {
        assert!(receives(old, json!([0.25, 2])), "{old}");
        assert!(!receives(old, tick_in_window()) && !has(old, "flush"), "{old}");
    }
    assert!(receives("v2-short-settings-jstorm", json!([0.25, 7])));
    assert!(receives("v2-short-settings-jstorm", tick_in_window()));
    assert!(has("v2-short-settings-storm", "flush") && has("v2-short-jstorm", "flush"));
}

#[test]
fn both_kinds_print_their_events() {
    let project = project();
    let short =
        project.run("trace v1-short-storm.trace --message 4 --edge orders:price", 0).lines();
    assert_eq!(short[0]["values"], json!(["李", 5_000_000_000_i64, 1.0]));
    let long = project.run("trace v1-long-storm.trace --message 4500 --task lines", 0).lines();
    assert_eq!(long[0]["values"], json!(["a storm tests the roof"]));
    assert!(long[0]["step"].as_u64() > Some(100_000));
}
