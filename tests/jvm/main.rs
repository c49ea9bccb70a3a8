//! Java topologies under the real binary. `tests/jvm/run` builds them.

#![allow(clippy::unwrap_used, reason = "a failure should stop the test")]

mod cases;
mod flux;
mod hosting;
mod junit;
mod maven;
mod mistakes;
mod old_jars;
mod projects;
#[allow(dead_code, reason = "the debugger's own tests use the rest")]
#[path = "../tui/pty.rs"]
#[cfg(unix)]
mod pty;
mod seeds;
mod services;
#[cfg(unix)]
mod tutorial;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const TOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/jvm");

fn stormglass(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command.args(words.split_whitespace()).current_dir(folder);
    command.env("STORM_HOME", format!("{TOOLS}/storm"));
    command.env("STORMGLASS_CACHE", format!("{TOOLS}/cache"));
    command
}

/// A folder with a scenario in it.
struct Case(TempDir);

impl Case {
    /// `origin` is the inside of `topology: {…}`, without the jars.
    fn new(origin: &str, rest: &str) -> Self {
        let text = format!("topology: {{jars: ['{TOOLS}/topologies.jar'], {origin}}}\n{rest}");
        Self(tempfile::tempdir().unwrap()).with("case.yaml", &text)
    }

    fn main(args: &str, rest: &str) -> Self {
        Self::new(&format!("main: acme.Topologies, args: [{args}]"), rest)
    }

    /// Another scenario for the code in this folder of `tests/jvm/cases`.
    fn of_folder(name: &str, rest: &str) -> Self {
        let (built, package) = (format!("{TOOLS}/cases/{name}"), name.replace('-', ""));
        let jars = format!("['{built}/case.jar', '{built}/lib/*']");
        let text = format!("topology: {{main: cases.{package}.Topo, jars: {jars}}}\n{rest}");
        Self(tempfile::tempdir().unwrap()).with("case.yaml", &text)
    }

    fn with(self, name: &str, text: &str) -> Self {
        std::fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    fn command(&self, words: &str) -> Command {
        stormglass(self.0.path(), words)
    }

    fn run(&self, flags: &str) -> Report {
        let words = format!("run case.yaml --exec --format json --collect sink {flags}");
        Report::of(self.command(&words).output().unwrap())
    }

    /// What it says when it refuses to load.
    fn refusal(&self) -> String {
        let output = self.command("run case.yaml --exec").output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}

struct Report(Json);

impl Report {
    fn of(output: Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr);
        Self(
            serde_json::from_slice(&output.stdout)
                .unwrap_or_else(|_| panic!("no report: {stderr}")),
        )
    }

    /// The status, and how many of the source's messages were acked and failed.
    fn outcome(&self) -> Json {
        let source = &self.0["components"]["source"];
        json!([self.0["status"], source["acked"], source["failed"]])
    }

    fn received(&self) -> Vec<Json> {
        let tuples = self.0["received"]["sink"].as_array().unwrap();
        tuples.iter().map(|tuple| tuple["values"].clone()).collect()
    }

    /// The message of the first finding with this code.
    fn finding(&self, code: &str) -> &str {
        let found = self.0["findings"].as_array().unwrap().iter().find(|it| it["code"] == code);
        found.unwrap_or_else(|| panic!("no {code} in {}", self.0))["message"].as_str().unwrap()
    }
}
