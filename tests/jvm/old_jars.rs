//! Jars for older Storms: fat ones, and what cannot be bridged. The `old-*` cases show the rest.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::json;
use zip::{ZipArchive, ZipWriter};

use crate::{Case, TOOLS};

fn built(case: &str) -> PathBuf {
    Path::new(TOOLS).join("cases").join(case)
}

fn scenario(topology: &str, rest: &str) -> Case {
    Case(tempfile::tempdir().unwrap())
        .with("case.yaml", &format!("topology: {{{topology}}}\n{rest}"))
}

/// The case's own jar, and perhaps those that it was compiled against.
fn of_case(case: &str, args: &str, with_libraries: bool, rest: &str) -> Case {
    let (folder, package) = (built(case).display().to_string(), case.replace('-', ""));
    let libraries = if with_libraries { format!("'{folder}/lib/*'") } else { String::new() };
    let jars = format!("jars: ['{folder}/case.jar', {libraries}]");
    scenario(&format!("main: cases.{package}.Topo, args: [{args}], {jars}"), rest)
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_fat_jar_that_bundles_its_storm_runs() {
    let case = scenario("main: cases.oldstorm1.Topo, jars: [fat.jar]", "");
    let mut fat = ZipWriter::new(File::create(case.0.path().join("fat.jar")).unwrap());
    let libraries = fs::read_dir(built("old-storm-1").join("lib")).unwrap();
    let libraries =
        libraries.map(|it| it.unwrap().path()).filter(|it| it.extension().unwrap() == "jar");
    let mut names = std::collections::BTreeSet::new();
    for jar in [built("old-storm-1").join("case.jar")].into_iter().chain(libraries) {
        let mut jar = ZipArchive::new(File::open(jar).unwrap()).unwrap();
        for index in 0..jar.len() {
            let file = jar.by_index_raw(index).unwrap();
            if names.insert(file.name().to_owned()) {
                fat.raw_copy_file(file).unwrap();
            }
        }
    }
    fat.finish().unwrap();
    let mut received = case.run("--seed 1").received();
    received.sort_by_key(|it| it[1].as_i64());
    assert_eq!(received, [10, 20, 30, 40].map(|price| json!(["orders", price, true])));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_scenario_overrules_the_old_defaults() {
    let config = "config: {topology.fall.back.on.java.serialization: false}";
    let report = of_case("old-storm-1", "", false, config).run("--seed 1");
    assert!(report.finding("unserializable-value").contains("Topo$Order"));
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_jstorm_jar_runs_on_jstorm_by_default() {
    assert_eq!(of_case("old-jstorm", "", true, "").run("--seed 1").0["runtime"], "jstorm");
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn what_cannot_be_bridged_is_named_with_its_user() {
    let refusals = [
        (
            "transactional",
            "`cases.oldstorm010.Topo` uses `backtype.storm.transactional.TransactionalTopologyBuilder`, \
             but Storm 2 has no transactional topologies: port this one to Trident",
        ),
        (
            "download",
            "`cases.oldstorm010.Topo` uses `backtype.storm.utils.Utils.downloadFromMaster(Map, \
             String, String)`, which Storm 2 lacks",
        ),
    ];
    for (args, expected) in refusals {
        let refusal = of_case("old-storm-0-10", args, true, "").refusal();
        assert!(refusal.contains(&format!("error: {expected}")), "{refusal}");
    }
    let report = of_case("old-storm-0-10", "kafka", true, "").run("--seed 1");
    let error = report.finding("component-error");
    assert!(error.contains("`storm.kafka.KafkaSpout` reads Kafka through ZooKeeper"), "{error}");
}
