//! Exported topologies on Storm's LocalCluster, started as `storm local` starts it.

use std::process::{Command, Stdio};

use serde_json::Value as Json;

use crate::{Lines, Running, exits_with, simulated, storm_class_path, stormglass};

/// Storm's ZooKeeper listens on every interface, so the JVM gets a network with loopback only.
const ON_LOOPBACK: [&str; 6] =
    ["--net", "--map-root-user", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"];

/// What Storm's debug log says that these bolts executed: for each, the task and the values.
fn on_storm(scenario: &str, bolts: &[&str], tuples: usize) -> Vec<(String, i64, String)> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut export =
        stormglass(&["export", scenario, "--to", "flux", "--set", "topology.debug=true"]);
    exits_with(0, export.arg("--output").arg(folder.path()));
    // Only the jar may supply them.
    std::fs::remove_dir_all(folder.path().join("resources")).expect("they were exported");

    let jars = storm_class_path();
    let mut storm = Command::new("unshare");
    storm.args(ON_LOOPBACK).args(["java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8"]);
    storm.args([
        "-Dlog4j2.level=INFO",
        "-Dstorm.jar=topology.jar",
        "-Dstorm.local.sleeptime=600",
        "-Dstorm.options=storm.local.hostname=localhost",
    ]);
    storm.arg(format!("-Djava.io.tmpdir={}", folder.path().display()));
    // Local mode takes resources from the first jar that has any, and Flux's has some.
    storm.args(["-classpath", &format!("topology.jar:{jars}"), "org.apache.storm.LocalCluster"]);
    storm.args(["org.apache.storm.flux.Flux", "--no-splash", "topology.yaml"]);
    let mut storm = Running(
        storm
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Storm starts"),
    );

    let mut executed = Vec::new();
    Lines::of(storm.0.stdout.take()).until(|line| {
        executed.extend(execution(line).filter(|(bolt, ..)| bolts.contains(&&**bolt)));
        executed.len() == tuples
    });
    executed
}

/// Reads `[Thread-9-sink-executor[4, 4]] … Processing received TUPLE: source: …, id: {…}, ["dog",2] PROC_… for TASK: 4`.
fn execution(line: &str) -> Option<(String, i64, String)> {
    let (thread, tuple) = line.split_once("Processing received TUPLE: ")?;
    let bolt = thread.split_once("[Thread-")?.1.split_once('-')?.1.split_once("-executor")?.0;
    let values = tuple.split_once("}, ")?.1.split_once(" PROC_")?.0;
    let task = tuple.rsplit_once("TASK: ")?.1.trim().parse().ok()?;
    (!tuple.contains("source: __system")).then(|| (bolt.to_owned(), task, values.to_owned()))
}

#[track_caller]
fn agrees(scenario: &str, placed: &[&str], shuffled: &[&str]) {
    let bolts = [placed, shuffled].concat();
    let report = simulated(scenario, "storm", &bolts);
    let mut expected = Vec::new();
    for (bolt, tuples) in report["received"].as_object().expect("they were collected") {
        let tuple = |it: &Json| {
            (bolt.clone(), it["task"].as_i64().expect("a task"), it["values"].to_string())
        };
        expected.extend(tuples.as_array().expect("a list").iter().map(tuple));
    }
    let mut real = on_storm(scenario, &bolts, expected.len());
    for tuples in [&mut real, &mut expected] {
        tuples.iter_mut().filter(|it| shuffled.contains(&&*it.0)).for_each(|it| it.1 = 0);
        tuples.sort();
    }
    assert_eq!(real, expected);
}

#[test]
#[ignore = "needs a JDK, Storm and Linux; see tests/cluster/run"]
fn word_count_gives_the_same_counts() {
    agrees("word-count", &["counter"], &["sink"]);
}

#[test]
#[ignore = "needs a JDK, Storm and Linux; see tests/cluster/run"]
fn every_grouping_routes_as_in_the_simulator() {
    let placed = ["by-key", "by-both", "two-choices", "everyone", "first", "addressed"];
    agrees("groupings.yaml", &placed, &["total"]);
}
