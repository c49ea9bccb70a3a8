//! What each command says when the tuples that it keeps use up the memory budget.
#![cfg(test)]
#![cfg(target_os = "linux")]

use std::process::Command;

use tempfile::TempDir;

/// Ever new tuples of 16 kB, by key, with nothing left in queues.
const ENDLESS: &str = "
config: {topology.max.spout.pending: 2}
spouts:
  s: {fields: [v], script: 'let s = `x`; for i in 0..14 { s += s; } state.n += 1; emit_with_id(state.n, [s + state.n]);', state: {n: 0}}
bolts: {sink: {inputs: [s]}}
";

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("a.yaml"), ENDLESS).unwrap();
    folder
}

/// The exit code and all that was said, but for the tuples.
fn capped(folder: &TempDir, line: &str) -> (Option<i32>, String) {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -v 800000 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_stormglass")]);
    let output = shell.args(line.split(' ')).current_dir(folder).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let lines = said.lines().filter(|line| line.len() < 1000);
    (output.status.code(), lines.collect::<Vec<_>>().join("\n"))
}

#[track_caller]
fn ends_naming(folder: &TempDir, line: &str, code: i32, holder: &str) {
    for format in ["text", "json"] {
        let (exit, said) = capped(folder, &format!("{line} --max-memory 60M --format {format}"));
        let cause =
            format!("the memory budget of 60 MiB (--max-memory) was used up: {holder} grew");
        assert!(exit == Some(code) && said.contains(&cause), "{line}: {exit:?}\n{said:.2000}");
    }
}

#[test]
fn run_and_diff_name_the_tuples_that_they_kept() {
    let folder = folder();
    ends_naming(&folder, "run a.yaml --collect sink", 0, "the tuples collected at `sink`");
    ends_naming(&folder, "diff a.yaml --to jstorm", 0, "the tuples kept to compare `sink`");
}

#[test]
fn replay_and_test_name_the_tuples_that_they_kept() {
    let folder = folder();
    let (code, said) = capped(&folder, "run a.yaml --seed 0 --max-steps 15000 --record a.trace");
    assert_eq!(code, Some(0), "{said}");
    ends_naming(&folder, "replay a.trace --collect sink", 1, "the tuples collected at `sink`");
    std::fs::write(folder.path().join("b.yaml"), format!("{ENDLESS}replay: a.trace")).unwrap();
    for line in ["replay a.trace --against a.yaml", "test b.yaml"] {
        let (code, said) = capped(&folder, &format!("{line} --max-memory 60M"));
        assert!(code == Some(2) && said.contains("is too large: the memory budget"), "{said}");
    }
}

#[test]
fn recorded_rows_that_fit_once_but_not_again_in_a_scenario_are_refused() {
    let (folder, small) = (folder(), "b: {inputs: [s], fields: [n], script: 'emit([1]);'}");
    let scenario =
        ENDLESS.replace("sink: {inputs: [s]}", &format!("{small}, sink: {{inputs: [b]}}"));
    std::fs::write(folder.path().join("a.yaml"), scenario).unwrap();
    // About 80 MB of rows.
    capped(&folder, "run a.yaml --seed 0 --max-steps 35000 --record a.trace");
    let (code, said) = capped(&folder, "replay a.trace --against a.yaml --max-memory 150M");
    assert!(code == Some(2) && said.contains("rows in a scenario"), "{said}");
}

/// The 32 runs receive 100 MB in all.
#[test]
fn diff_does_not_keep_every_run() {
    let folder = folder();
    let finite = ENDLESS.replace("state.n += 1;", "state.n += 1; if state.n == 200 { done(); }");
    std::fs::write(folder.path().join("a.yaml"), finite).unwrap();
    let (_, said) = capped(&folder, "diff a.yaml --to jstorm --seeds 16 --max-memory 60M");
    assert!(said.contains("(200 → 200 tuples): the same tuples"), "{said}");
}
