//! Multilang programs under the real binary. `tests/multilang/run` installs the clients.

#![allow(clippy::unwrap_used, reason = "a failure should stop the test")]

mod clients;
#[cfg(unix)]
mod lifetime;

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/multilang");

/// A folder that holds `text` as its scenario.
fn scenario(text: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scenario.yaml"), text).unwrap();
    folder
}

fn stormglass(folder: &TempDir, flags: &[&str]) -> Command {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/multilang");
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = [tools.join("venv/bin")].into_iter().chain(std::env::split_paths(&path));
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command.arg("run").arg(folder.path().join("scenario.yaml")).arg("--exec").args(flags);
    command.env("PATH", std::env::join_paths(path).unwrap()).env("PYTHONDONTWRITEBYTECODE", "1");
    command.envs(["PYTHONPATH", "NODE_PATH"].map(|name| (name, tools.join("resources"))));
    command
}

/// The JSON report of a run, with what `sink` received.
fn run(folder: &TempDir, flags: &[&str]) -> serde_json::Value {
    let mut command = stormglass(folder, flags);
    let output = command.args(["--format", "json", "--collect", "sink"]).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no report: {stderr}"))
}
