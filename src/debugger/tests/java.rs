//! Java tasks in the debugger. `tests/jvm/run` builds their classes.

use std::path::Path;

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
    rows.iter().map(|row| format!("{} = {}", row.key, row.value)).collect()
}

#[test]
#[ignore = "needs a JDK and Storm's jars: tests/jvm/run"]
fn simple_fields_are_the_state_and_printed_lines_the_log() {
    assert_eq!(state(&at_end("Count", "")), ["counts.é = 2"]);
    assert_eq!(state(&at_end("Act", "tick")), [r#"deed = "tick""#, r#"held = [["é"], ["é"]]"#]);
    let printed = at_end("Sink", "").logs().filter(|line| line.text.contains("[é]")).count();
    assert_eq!(printed, 2);
}
