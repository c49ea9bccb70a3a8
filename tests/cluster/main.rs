//! `submit`, `export` and `component`. The tests that need real engines are run by `./run`.

#![cfg(unix)]

mod component;
mod flink;
mod guarantee;
mod preflight;
mod standalone;
mod storm;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Output};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::Value as Json;

/// Far longer than anything takes, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(300);

fn stormglass(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/scenarios"))
        .args(arguments);
    command
}

fn storm_class_path() -> String {
    std::env::var("STORM_CLASSPATH").expect("STORM_CLASSPATH is set, as tests/cluster/run does")
}

/// Runs a command that must exit with `code`, and gives its stdout and its stderr.
#[track_caller]
fn exits_with(code: i32, command: &mut Command) -> (String, String) {
    let Output { status, stdout, stderr } = command.output().expect("the command starts");
    let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    assert_eq!(status.code(), Some(code), "{command:?}\n{stdout}\n{stderr}");
    (stdout, stderr)
}

/// The JSON report of a command that succeeds, with what these bolts received.
#[track_caller]
fn report(command: &mut Command, collect: &[&str]) -> Json {
    command.args(["--exec", "--format", "json"]);
    command.args(collect.iter().flat_map(|bolt| ["--collect", bolt]));
    serde_json::from_str(&exits_with(0, command).0).expect("the report is JSON")
}

fn simulated(scenario: &str, runtime: &str, collect: &[&str]) -> Json {
    report(&mut stormglass(&["run", scenario, "--runtime", runtime, "--seed", "0"]), collect)
}

/// These keys of each tuple that a bolt received, sorted.
#[track_caller]
fn received(report: &Json, bolt: &str, keys: &[&str]) -> Vec<String> {
    let tuples = report["received"][bolt].as_array().expect("the bolt was collected");
    let row =
        |tuple: &Json| keys.iter().map(|key| tuple[key].clone()).collect::<Json>().to_string();
    let mut rows: Vec<String> = tuples.iter().map(row).collect();
    assert!(!rows.is_empty(), "`{bolt}` received nothing");
    rows.sort();
    rows
}

/// A process that does not outlive its test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A process's output, read so that a test can give up on it.
struct Lines(Receiver<String>);

impl Lines {
    fn of(output: Option<impl Read + Send + 'static>) -> Self {
        let (sender, receiver) = mpsc::channel();
        let lines = BufReader::new(output.expect("the output is piped")).lines();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|it| sender.send(it)));
        Self(receiver)
    }

    /// The lines up to and including the first that `is_last` accepts.
    #[track_caller]
    fn until(&self, mut is_last: impl FnMut(&str) -> bool) -> Vec<String> {
        let (deadline, mut lines) = (Instant::now() + PATIENCE, Vec::new());
        while let Ok(line) = self.0.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            if is_last(lines.push_mut(line).as_str()) {
                return lines;
            }
        }
        panic!(
            "the awaited line never came:\n{}",
            lines[lines.len().saturating_sub(60)..].join("\n")
        );
    }
}
