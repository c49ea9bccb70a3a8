//! Scenarios and Flux files, as a user meets them.

mod commands;
mod corpus;
mod files;
mod flux;
mod limits;
mod mistakes;
mod services;
mod set;
mod starter;
mod text;

use std::fs;
use std::process::Command;

use serde_json::Value as Json;
use stormglass::Scenario;
use tempfile::TempDir;

/// A scratch folder in which the binary runs.
struct Project(TempDir);

struct Outcome {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().expect("a scratch folder"));
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        fs::write(path, content).expect("a file");
    }

    /// Runs the binary with the words of `line`.
    fn run(&self, line: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
        command.args(line.split(' ')).current_dir(self.0.path()).env("SCENARIO_TEST_WORKERS", "3");
        let output = command.output().expect("the binary starts");
        Outcome {
            code: output.status.code().expect("it exits by itself"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    fn json(&self, line: &str) -> Json {
        let Outcome { stdout, stderr, .. } = self.run(&format!("{line} --format json"));
        serde_json::from_str(&stdout).unwrap_or_else(|_| panic!("`{line}` said: {stderr}"))
    }

    /// What a command that must exit with 2 says.
    fn refusal(&self, line: &str) -> String {
        let Outcome { code, stdout, stderr } = self.run(line);
        assert_eq!(code, 2, "`{line}` said: {stdout}{stderr}");
        stderr
    }
}

fn refusal(text: &str) -> String {
    Scenario::parse(text).expect_err("it has a mistake").to_string()
}

#[track_caller]
fn assert_says(said: &str, parts: &[&str]) {
    for part in parts {
        assert!(said.contains(part), "`{part}` is not in:\n{said}");
    }
}
