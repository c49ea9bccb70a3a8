//! `--guarantee at-least-once` on a real Flink.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::flink::submit_to;
use crate::standalone::Standalone;
use crate::{Lines, Running, exits_with, storm_class_path, stormglass};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const AT_LEAST_ONCE: [&str; 3] = ["--guarantee", "at-least-once", "--exec"];

fn compile(folder: &Path, class_path: &str, sources: &[&str]) {
    let mut javac = Command::new("javac");
    javac.args(["-nowarn", "-proc:none", "-d", "classes", "-classpath", class_path]);
    exits_with(
        0,
        javac.args(sources.iter().map(|it| format!("{ROOT}/tests/{it}"))).current_dir(folder),
    );
}

#[test]
#[ignore = "needs a JDK, Python and a Flink distribution; see tests/cluster/run"]
fn held_tuples_positions_and_state_survive_a_restart() {
    let marks = tempfile::tempdir().expect("a temporary folder");
    let setting = format!("flaky.env={}", json!({"MARKS": marks.path()}));
    let mut submit = stormglass(&["submit", "recovers.yaml", "--set", &setting]);
    let (stdout, _) = exits_with(0, submit.args(AT_LEAST_ONCE));
    assert!(stdout.contains("expectations met: 2 of 2"), "{stdout}");
    assert!(marks.path().join("failed").exists() && marks.path().join("died").exists());
}

#[test]
#[ignore = "needs a JDK, Storm and a Flink distribution; see tests/cluster/run"]
fn a_stateful_bolt_keeps_its_state_and_registered_serializers_are_used() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    compile(folder.path(), &storm_class_path(), &["cluster/java/Ledger.java"]);
    let scenario = folder.path().join("ledger.yaml");
    std::fs::copy(format!("{ROOT}/tests/cluster/java/ledger.yaml"), &scenario)
        .expect("it is copied");
    let (stdout, stderr) = exits_with(0, stormglass(&["submit"]).arg(scenario).args(AT_LEAST_ONCE));
    assert!(stdout.contains("expectations met: 1 of 1"), "{stdout}");
    assert!(stderr.contains("throwing once"), "{stderr}");
}

/// The class path of these jars and what they depend on.
fn jars(coordinates: &[&str]) -> String {
    let (folder, _) =
        exits_with(0, Command::new(format!("{ROOT}/tests/jvm/jars")).args(coordinates));
    format!("{}/*", folder.trim())
}

#[test]
#[ignore = "needs a JDK, Maven and a Flink distribution; see tests/cluster/run"]
fn killing_a_task_manager_under_the_stock_kafka_spout_loses_nothing() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let broker_jars = jars(&["org.apache.kafka:kafka_2.13:3.9.0"]);
    let storm_jars = jars(&[
        "org.apache.storm:storm-client:2.8.3",
        "org.apache.storm:storm-kafka-client:2.8.3",
        "org.apache.kafka:kafka-clients:3.9.0",
    ]);
    let sources = [
        "cluster/java/Topics.java",
        "conformance/kafka/LoopbackBroker.java",
        "jvm/cases/kafka-spout/Topo.java",
    ];
    compile(folder.path(), &format!("{broker_jars}:{storm_jars}"), &sources);
    let mut java = Command::new("java");
    java.args([
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        &format!("classes:{broker_jars}"),
        "Topics",
        ".",
    ]);
    java.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut broker = Running(java.spawn().expect("a JVM starts"));
    let (said, mut feed) =
        (Lines::of(broker.0.stdout.take()), broker.0.stdin.take().expect("piped"));
    let mut cluster = Standalone::start();
    let line = said.until(|line| line.starts_with("address")).pop().expect("the address");

    // Four tasks of `shout` need both TaskManagers, so a new one must take the dead one's place.
    let scenario = json!({
        "topology": {"main": "cases.kafkaspout.Topo", "args": [line.trim_start_matches("address "), "1000"], "jars": ["classes", storm_jars]},
        "bolts": {"shout": {"parallelism": 4}},
    });
    let file = folder.path().join("relay.yaml");
    std::fs::write(&file, scenario.to_string()).expect("it is written");
    let mut submit = submit_to(&cluster, &file.display().to_string());
    let (id, _) = exits_with(0, submit.args(AT_LEAST_ONCE).arg("--detach"));

    // Sent, arrived, committed, and arrived with repeats.
    let counts_until = |is_awaited: &dyn Fn(&[u64]) -> bool| {
        let numbers =
            |line: &str| line.split(' ').filter_map(|it| it.parse().ok()).collect::<Vec<u64>>();
        let last =
            said.until(|line| line.starts_with("counts") && is_awaited(&numbers(line))).pop();
        numbers(&last.expect("a line"))
    };
    writeln!(feed).expect("the feed begins");
    let before = counts_until(&|counts| counts[2] >= 100);
    cluster.replace_task_manager();
    let checkpoints = format!("/jobs/{}/checkpoints", id.trim());
    cluster.wait_for(&checkpoints, |it| it["counts"]["restored"].as_u64() >= Some(1));
    writeln!(feed).expect("the feed ends");
    let after = counts_until(&|counts| counts[0] > before[0] && counts[2] == counts[0]);
    let after = counts_until(&|counts| counts[1] == after[0]);
    println!("sent, arrived, committed, copies: {before:?} at the kill, {after:?} at the end");
}
