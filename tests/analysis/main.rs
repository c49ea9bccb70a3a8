//! Findings and `stormglass diff`, through the real binary.

mod bugs;
mod capacity;
mod codes;
mod diff;
mod joins;
mod settings;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value as Json;

fn stormglass(args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(args).output().expect("the binary starts")
}

fn json(output: &Output) -> Json {
    let errors = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no JSON: {errors}"))
}

/// Runs a command on a scenario given as text, and returns its exit code and its JSON.
fn on_text(command: &str, scenario: &str, flags: &[&str]) -> (Option<i32>, Json) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("scenario.yaml");
    std::fs::write(&path, scenario).expect("the scenario is written");
    on_file(command, &path, flags)
}

fn on_file(command: &str, path: &Path, flags: &[&str]) -> (Option<i32>, Json) {
    let path = path.to_str().expect("a plain path");
    let output = stormglass(&[&[command, path, "--format", "json"], flags].concat());
    (output.status.code(), json(&output))
}

fn findings(report: &Json) -> &[Json] {
    report["findings"].as_array().expect("a list of findings")
}

/// Each finding of a level, or of all but notes, as `code at component`.
fn listed(report: &Json, severity: Option<&str>) -> Vec<String> {
    let text = |value: &Json| value.as_str().unwrap_or_default().to_owned();
    let wanted =
        |it: &&Json| severity.map_or(it["severity"] != "note", |level| it["severity"] == level);
    let name = |it: &Json| format!("{} at {}", text(&it["code"]), text(&it["component"]));
    findings(report).iter().filter(wanted).map(name).collect()
}

fn alarms(report: &Json) -> Vec<String> {
    listed(report, None)
}

fn message<'a>(report: &'a Json, code: &str) -> &'a str {
    let finding = findings(report).iter().find(|finding| finding["code"] == code);
    finding.and_then(|it| it["message"].as_str()).unwrap_or_else(|| panic!("no {code}: {report:#}"))
}
