//! Java tasks in the debugger. `tests/jvm/run` builds their classes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::*;

fn at_end(class: &str, args: &str) -> Debugger {
    let text = format!(
        "topology: {{jars: [target/jvm/topologies.jar]}}
spouts: {{a: {{fields: [word], values: [[é], [é]], retries: 0}}}}
bolts: {{it: {{class: 'acme.Parts${class}', args: [{args}], inputs: [a]}}}}
until: {{time: 1s}}"
    );
    let options = LoadOptions { exec: true, ..LoadOptions::default() };
    let mut debugger = on_storm(Scenario::parse_with(&text, Path::new("java"), &options).unwrap());
    debugger.run("break it; continue; continue");
    debugger
}

fn state(debugger: &Debugger) -> Vec<String> {
    let rows = debugger.state(debugger.tasks_of("it").start).unwrap().rows;
    let leaves = rows.iter().filter(|row| row.children == 0);
    leaves.map(|row| format!("{} = {}", row.key(), row.value)).collect()
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn simple_fields_are_the_state_and_printed_lines_the_log() {
    assert_eq!(state(&at_end("Count", "")), ["counts.é = 2"]);
    assert_eq!(
        state(&at_end("Act", "tick")),
        [r#"deed = "tick""#, r#"held.0 = ["é"]"#, r#"held.1 = ["é"]"#]
    );
    let printed = at_end("Sink", "").logs().filter(|line| line.text.contains("[é]")).count();
    assert_eq!(printed, 2);
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn the_past_of_java_is_reached_by_running_it_again() {
    let mut debugger = at_end("Count", "");
    let second = debugger.at();
    debugger.run("continue; when it counts.é");
    assert_eq!(debugger.at(), second);
    debugger.run("back");
    debugger.fetch(Wanted::State(debugger.tasks_of("it")));
    assert_eq!(state(&debugger), ["counts.é = 1"]);

    debugger.run("inject it [ü]; delete; continue");
    assert_eq!(state(&debugger), ["counts.é = 2", "counts.ü = 1"]);
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn a_java_debugger_stops_in_the_call_of_the_step_on_view() {
    let mut debugger = at_end("Count", "");
    debugger.begin("java-debug 0").unwrap();
    let port = loop {
        assert!(debugger.busy(), "{:?}", debugger.take_report());
        debugger.work(Duration::from_millis(20));
        let text = debugger.take_report().map(|it| it.text).unwrap_or_default();
        if let Some((_, rest)) = text.split_once("127.0.0.1:") {
            break rest.split(',').next().unwrap().to_owned();
        }
    };
    let mut jdb = Command::new("jdb");
    jdb.args(["-attach", &format!("127.0.0.1:{port}")]);
    let mut jdb = jdb.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (jdb.stdin.take().unwrap(), jdb.stdout.take().unwrap());
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    writeln!(input, "stop in acme.Parts$Count.execute").unwrap();
    lines.find(|line| line.contains("Breakpoint hit")).unwrap();
    writeln!(input, "print this.counts").unwrap();
    assert_has(lines.find(|line| line.contains("this.counts =")).unwrap(), "=1}");

    debugger.execute(super::Command::Pause).unwrap();
    assert!(!debugger.busy());
    assert!(lines.any(|line| line.contains("disconnected")), "its JVM has ended");
    jdb.wait().unwrap();
}
