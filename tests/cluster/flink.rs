//! Real Flink jobs against the simulator's `flink2` runtime.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::standalone::Standalone;
use crate::{
    Lines, Running, exits_with, received, report, simulated, storm_class_path, stormglass,
};

pub fn submit_to(cluster: &Standalone, scenario: &str) -> Command {
    stormglass(&["submit", scenario, "--to", "flink", "--address", &cluster.address])
}

/// A folder with `visits.yaml` and the jar that it imports.
fn java_topology() -> TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cluster/java");
    let mut javac = Command::new("javac");
    javac.args([
        "-Xlint:all,-path",
        "-Werror",
        "-proc:none",
        "-d",
        "classes",
        "-classpath",
        &storm_class_path(),
    ]);
    exits_with(0, javac.arg(sources.join("Visits.java")).current_dir(&folder));
    exits_with(
        0,
        Command::new("jar").args(["cf", "visits.jar", "-C", "classes", "."]).current_dir(&folder),
    );
    std::fs::copy(sources.join("visits.yaml"), folder.path().join("visits.yaml"))
        .expect("it is copied");
    folder
}

/// The bolts in `placed` get each tuple at the simulator's task; those in `shuffled` at any.
#[track_caller]
fn agrees(submit: &mut Command, scenario: &str, placed: &[&str], shuffled: &[&str]) {
    let bolts = [placed, shuffled].concat();
    let (real, simulated) = (report(submit, &bolts), simulated(scenario, "flink2", &bolts));
    assert_ne!(real["expectations"]["checked"], 0, "{scenario}");
    for bolt in bolts {
        let keys =
            &["component", "stream", "values", "task"][..3 + usize::from(placed.contains(&bolt))];
        assert_eq!(
            received(&real, bolt, keys),
            received(&simulated, bolt, keys),
            "{scenario}: {bolt}"
        );
    }
    for (id, counts) in real["components"].as_object().expect("the components are listed") {
        assert_eq!(counts["emitted"], simulated["components"][id]["emitted"], "{scenario}: {id}");
    }
}

#[test]
#[ignore = "needs a JDK and Maven; see tests/cluster/run"]
fn an_embedded_cluster_from_maven_routes_as_the_simulator_does() {
    let mut submit = stormglass(&["submit", "groupings.yaml", "--to", "flink"]);
    let placed = ["by-key", "by-both", "two-choices", "everyone", "first", "addressed"];
    agrees(submit.env_remove("FLINK_HOME"), "groupings.yaml", &placed, &["total"]);
}

#[test]
#[ignore = "needs a JDK, Storm and a Flink distribution; see tests/cluster/run"]
fn an_embedded_cluster_runs_a_java_topology() {
    let java = java_topology();
    let visits = java.path().join("visits.yaml").display().to_string();
    agrees(
        &mut stormglass(&["submit", &visits, "--to", "flink"]),
        &visits,
        &["count", "totals"],
        &[],
    );
}

/// One test, because the cases share a cluster that takes long to start, and the last wrecks it.
#[test]
#[ignore = "needs a JDK, Python and a Flink distribution; see tests/cluster/run"]
fn a_standalone_cluster_behaves_as_documented() {
    let mut cluster = Standalone::start();
    let java = java_topology();
    let visits = java.path().join("visits.yaml").display().to_string();
    let cases: [(&str, &[&str], &[&str]); 6] = [
        (&visits, &["count", "totals"], &[]),
        ("word-count", &["counter"], &["sink"]),
        ("min-max", &["low", "high"], &[]),
        ("join", &["match", "ship"], &[]),
        ("python.yaml", &["heard"], &[]),
        ("files.yaml", &["by-sensor", "sizes"], &[]),
    ];
    for (scenario, placed, shuffled) in cases {
        agrees(&mut submit_to(&cluster, scenario), scenario, placed, shuffled);
    }
    an_unmet_expectation_fails(&cluster);
    an_error_fails_the_job_and_names_its_component(&cluster);
    flink_runs_the_exported_jar(&cluster, &visits);
    a_detached_job_goes_on(&cluster);
    ctrl_c_cancels_the_job(&cluster);
    losing_a_task_manager_fails_the_job(&mut cluster);
}

fn an_unmet_expectation_fails(cluster: &Standalone) {
    let (stdout, stderr) = exits_with(1, &mut submit_to(cluster, "unmet.yaml"));
    assert!(stdout.contains("`sink` received 2 tuples; expected 1"), "{stdout}");
    assert!(stderr.contains("faults are for simulation only"), "{stderr}");
    assert!(stderr.contains("delivery is at most once"), "{stderr}");
}

fn an_error_fails_the_job_and_names_its_component(cluster: &Standalone) {
    let (stdout, _) = exits_with(1, &mut submit_to(cluster, "throws.yaml"));
    assert!(stdout.contains("`picky`, task 3") && stdout.contains("two is too many"), "{stdout}");
}

fn flink_runs_the_exported_jar(cluster: &Standalone, visits: &str) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let jar = folder.path().join("job.jar");
    exits_with(0, stormglass(&["export", visits, "--exec", "--to", "flink", "--output"]).arg(&jar));
    let (stdout, _) = exits_with(0, cluster.flink().arg("run").arg(&jar));
    // Task 7 is `totals`.
    assert!(stdout.contains("executed 7 (java.lang.Long): 7"), "{stdout}");
}

fn all_tasks_run(job: &Json) -> bool {
    let vertices = job["vertices"].as_array().filter(|vertices| !vertices.is_empty());
    vertices.is_some_and(|vertices| {
        vertices.iter().all(|it| it["tasks"]["RUNNING"] == it["parallelism"])
    })
}

fn a_detached_job_goes_on(cluster: &Standalone) {
    let (id, _) = exits_with(0, submit_to(cluster, "endless.yaml").arg("--detach"));
    cluster.wait_for(&format!("/jobs/{}", id.trim()), all_tasks_run);
    exits_with(0, cluster.flink().args(["cancel", id.trim()]));
}

/// A `submit` whose job runs in full, and the job's path in the REST API.
fn running_job(cluster: &Standalone) -> (Running, String) {
    let mut submit = submit_to(cluster, "endless.yaml");
    let mut submit =
        Running(submit.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it starts"));
    let said = Lines::of(submit.0.stderr.take()).until(|line| line.starts_with("submitted job"));
    let id = said.last().and_then(|line| line.rsplit('/').next()).expect("the job's link");
    let path = format!("/jobs/{id}");
    cluster.wait_for(&path, all_tasks_run);
    (submit, path)
}

fn result(mut submit: Running) -> (Option<i32>, String) {
    let mut stdout = String::new();
    submit.0.stdout.take().expect("piped").read_to_string(&mut stdout).expect("it prints text");
    (submit.0.wait().expect("it ends").code(), stdout)
}

fn ctrl_c_cancels_the_job(cluster: &Standalone) {
    let (submit, job) = running_job(cluster);
    kill_process(Pid::from_child(&submit.0), Signal::INT).expect("it is ours");
    cluster.wait_for(&job, |job| job["state"] == "CANCELED");
    let (code, stdout) = result(submit);
    assert!(code == Some(0) && stdout.contains("cancelled"), "{code:?} {stdout}");
}

fn losing_a_task_manager_fails_the_job(cluster: &mut Standalone) {
    let (submit, job) = running_job(cluster);
    drop(cluster.task_managers.pop());
    cluster.wait_for(&job, |job| job["state"] == "FAILED");
    let (code, stdout) = result(submit);
    assert!(code == Some(1) && stdout.contains("failed"), "{code:?} {stdout}");
}
