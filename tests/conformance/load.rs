//! `capacity` against what a real LocalCluster did with sleeping bolts: see `load/record.sh`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::here;

fn capacity(file: &Path) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    let output = command.arg("capacity").arg(file).args(["--for=100s", "--format=json"]).output();
    let output = output.expect("stormglass starts");
    let printed: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    printed["runs"][0].clone()
}

fn recording(case: &str) -> Value {
    let text = fs::read(here(&format!("load/{case}.json"))).expect("the case is recorded");
    serde_json::from_slice(&text).expect("the recording is JSON")
}

#[track_caller]
fn assert_near(what: &str, simulated: &Value, real: &Value, tolerance: f64) {
    let number = |it: &Value| it.as_f64().or_else(|| it.as_str()?.parse().ok()).expect("a number");
    let error = number(simulated) / number(real) - 1.0;
    println!("{what}: {simulated} against {real}, {:+.1}%", error * 100.0);
    assert!(error.abs() <= tolerance, "{what}: {simulated}, but Storm had {real}");
}

fn assert_busy_as_on_storm(case: &str, run: &Value, real: &Value) {
    for bolt in real["page"]["bolts"].as_array().expect("the page has bolts") {
        let id = bolt["boltId"].as_str().expect("a bolt has an id");
        assert_near(&format!("{case}: {id}"), &run["bolts"][id]["busy"], &bolt["capacity"], 0.10);
    }
}

#[test]
fn throughput_capacity_and_latency_are_those_of_storm() {
    let cases = [
        ("half-busy", None),
        ("nearly-full", None),
        ("overloaded", Some("executors")),
        ("hot-key", Some("hot-key")),
        ("few-pending", Some("pending-limit")),
    ];
    for (case, cause) in cases {
        let (run, real) = (capacity(&here(&format!("load/{case}.yaml"))), recording(case));
        let spout = &run["spouts"]["orders"];
        assert_near(&format!("{case}: throughput"), &spout["achieved"], &real["acked_per_s"], 0.10);
        assert_near(
            &format!("{case}: p50"),
            &spout["complete_latency_ms"]["p50"],
            &real["p50_ms"],
            0.25,
        );
        assert_near(
            &format!("{case}: p99"),
            &spout["complete_latency_ms"]["p99"],
            &real["p99_ms"],
            0.5,
        );
        assert_busy_as_on_storm(case, &run, &real);
        assert_eq!(run["cause"].as_str(), cause, "{case}");
    }
}

#[test]
fn the_page_of_a_real_topology_gives_back_its_rate_and_capacity() {
    for case in ["half-busy", "nearly-full"] {
        let (real, file) = (recording(case), tempfile::NamedTempFile::new().expect("a file"));
        fs::write(&file, real["page"].to_string()).expect("it is written");
        let run = capacity(file.path());
        assert_near(case, &run["spouts"]["orders"]["achieved"], &real["acked_per_s"], 0.10);
        assert_busy_as_on_storm(case, &run, &real);
    }
}
