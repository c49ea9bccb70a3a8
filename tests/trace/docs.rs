//! The examples in the docs.

use crate::Project;

const TRACES: &str = include_str!("../../docs/traces.md");
const CI: &str = include_str!("../../docs/ci.md");

/// The first block of code in this language.
fn example<'a>(page: &'a str, language: &str) -> &'a str {
    page.split("```").find_map(|part| part.strip_prefix(language)).expect("an example")
}

#[test]
fn the_tour_of_traces_runs() {
    let project = Project::with(&[]);
    let commands = example(TRACES, "sh\n").lines().filter_map(|line| line.split('#').next());
    let run = |command: &str| project.run(&command.trim()["stormglass ".len()..], 0);
    let said: Vec<_> = commands.map(run).collect();
    said.last().expect("a command").mentions(&["the same as run.trace"]);
}

#[test]
fn the_regression_test_passes_on_its_recording() {
    let today = example(TRACES, "yaml\n");
    let rows = "total], values: [[ada, 50], [bo, 500]]";
    let monday = today.replace("replay: monday.trace", "").replace("total]", rows);
    let project = Project::with(&[("monday.yaml", &monday), ("today.yaml", today)]);
    project.run("run monday.yaml --record monday.trace", 0);
    project.run("test today.yaml", 0);
}

#[test]
fn the_ci_recipe_leaves_what_it_uploads() {
    let failing = format!("{}expect: [{{at: sink, count: 0}}]", crate::DOUBLE);
    let project = Project::with(&[("scenarios/a.yaml", &failing)]);
    let mut lines = example(CI, "yaml\n").lines();
    let command = lines.find_map(|line| line.trim().strip_prefix("- run: stormglass "));
    project.run(command.expect("a command"), 1);
    assert!(project.path("junit.xml").exists());
    project.run("replay failures/a.storm.seed-0.trace", 0);
}
