//! What the loader makes of a file, seen from inside the crate.

mod keys;
mod mutations;
mod resolved;

use std::path::Path;

use proptest::test_runner::{Config, RngSeed};

use super::{BUNDLED, Bundled, LoadOptions, Scenario};
use crate::components::Folder;

const SPOUT: &str = "spouts: {s: {fields: [v], values: [[1]]}}\n";

fn parse(text: &str) -> Scenario {
    parse_with(text, &LoadOptions::default())
}

fn parse_with(text: &str, options: &LoadOptions) -> Scenario {
    let loaded = Scenario::parse_with(text, Path::new("test.yaml"), options);
    loaded.unwrap_or_else(|error| panic!("{error}"))
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The scenario as a trace would store and rebuild it.
fn rebuilt(scenario: &Scenario) -> Scenario {
    let text = scenario.resolved().expect("it can be written").text;
    let rebuilt = Scenario::from_resolved(&text, &Folder("".into()));
    rebuilt.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Everything about a scenario that can be printed, for comparing two of them.
fn summary(scenario: &Scenario) -> String {
    let Scenario { topology, behaviours, until, settle, runtimes, findings, .. } = scenario;
    let faults: Vec<_> = (scenario.faults.iter())
        .map(|it| (it, it.task, it.duration, it.nth, it.every, it.chance, it.time))
        .collect();
    let counts = (scenario.expectations.len(), scenario.allow.len());
    format!("{:#?}", (topology, behaviours, faults, until, settle, runtimes, findings, counts))
}

#[test]
fn every_bundled_scenario_describes_itself_and_survives_the_round_trip() {
    assert!(BUNDLED.len() >= 5);
    for &bundled in BUNDLED {
        let loaded = Scenario::bundled(bundled, &LoadOptions::default());
        let scenario = loaded.unwrap_or_else(|error| panic!("{error}"));
        assert!(!scenario.description.is_empty(), "{}", bundled.name);
        assert_eq!(scenario.description, bundled.description());
        assert!(!scenario.expectations.is_empty(), "{}", bundled.name);
        assert_eq!(summary(&rebuilt(&scenario)), summary(&scenario), "{}", bundled.name);
    }
}

#[test]
fn a_bundled_scenario_is_found_by_name_or_by_its_path_in_the_repository() {
    for name in ["join", "join.yaml", "scenarios/join.yaml"] {
        assert_eq!(Bundled::find(name).map(|found| found.name), Some("join"));
    }
    assert!(Bundled::find("elsewhere/join.yaml").is_none());
}
