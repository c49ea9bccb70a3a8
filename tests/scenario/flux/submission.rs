//! What Flux and Storm refuse, files that are not ready for them, and settings without effect here.

use std::path::Path;
use std::process::Command;

use crate::{Project, assert_says};

const SPOUT: &str = "spouts: {s: {fields: [v], values: [1]}}\n";
const FLUX: &str = "name: t\nspouts:\n  - id: s\n    className: a.S\n    parallelism: 1\n";

/// Only its header is read, so an export is quick.
const BINARY: &[u8] = b"\x7fELF                ";

/// The exit code and stderr. Without backtraces, each of which takes half a second.
fn export(project: &Project, file: &str) -> (Option<i32>, String) {
    project.write("binary", BINARY);
    let line = format!("export {file} --to flux --binary binary --output out --force");
    let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command.args(line.split(' ')).current_dir(project.0.path()).env_remove("RUST_BACKTRACE");
    let output = command.output().expect("the binary starts");
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}

/// `record.sh` in that folder asks the real classes.
#[test]
fn a_flux_file_is_exported_exactly_if_flux_and_storm_took_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance/submission");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).expect("it is there");
    let project = Project::with(&[
        ("p", &read("base.properties")),
        ("resources/included.yaml", &read("resources/included.yaml")),
        ("src/main/resources/included.yaml", &read("resources/included.yaml")),
    ]);
    let (cases, mut wrong) = (read("flux.tsv"), Vec::new());
    assert!(cases.lines().count() > 100);
    for line in cases.lines() {
        let cells: Vec<_> = line.split('\t').map(|cell| cell.replace("\\n", "\n")).collect();
        project.write("t.flux", read("base.flux").replace(&cells[0], &cells[1]));
        let (code, said) = export(&project, "t.flux --properties p");
        let agrees = if cells[2] == "accepted" {
            code == Some(0)
        } else {
            code == Some(2) && project.run("check t.flux --properties p --deny warnings").code > 0
        };
        wrong.extend((!agrees).then(|| format!("{line}\n{said}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_invalid_setting_is_a_warning_with_its_place_and_stops_export_and_submit() {
    let cases = [
        ("config: {topology.max.spout.pending: 0}", "s.yaml:2:38", "a number above 0, not `0`"),
        ("config: {topology.debug: 7}", "s.yaml:2:26", "`true` or `false`, not `7`"),
        ("config: {topology.kryo.register: 5}", "s.yaml:2:34", "`class: serializer`, not `5`"),
        ("config: {topology.version: 1.2}", "s.yaml:2:28", "ut it in quotes"),
        ("config: {topology.priority: '1'}", "s.yaml:2:29", "emove the quotes"),
        ("bolts: {b: {inputs: s, config: {topology.debug: 7}}}", "s.yaml:2:49", "not `7`"),
    ];
    for (text, place, says) in cases {
        let project = Project::with(&[("s.yaml", &format!("{SPOUT}{text}"))]);
        let checked = project.run("check s.yaml");
        assert_eq!(checked.code, 0);
        let said = checked.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_says(&said, &["warning[invalid-setting]", place, says]);
        for line in ["export s.yaml --to flux", "export s.yaml --to flink", "submit s.yaml"] {
            assert_says(&project.refusal(line), &[place, says]);
        }
    }
}

#[test]
fn what_is_judged_is_the_value_that_the_cluster_would_get() {
    let project = Project::with(&[
        ("own.yaml", &format!("{SPOUT}config: {{topology.workers: '2'}}")),
        ("t.flux", &format!("{FLUX}config: {{topology.workers: '2'}}")),
    ]);
    let files = [
        "own.yaml",
        "t.flux",
        "t.flux --set topology.workers=2",
        "own.yaml --set topology.debug=1",
    ];
    assert_eq!(files.map(|file| export(&project, file).0), [0, 2, 0, 2].map(Some));
}

#[test]
fn an_export_leaves_a_file_with_the_name_of_a_partial_one_alone() {
    let project = Project::with(&[("s.yaml", SPOUT), ("out/topology.jar.partial", "mine")]);
    assert_eq!(export(&project, "s.yaml").0, Some(0));
    let kept = std::fs::read_to_string(project.0.path().join("out/topology.jar.partial"));
    assert_eq!(kept.expect("it is still there"), "mine");
}

#[test]
fn a_template_is_named_as_the_cause() {
    let cases = [
        ("name: t", "name: @project.artifactId@", "`@project.artifactId@` is for Maven", ":1:7"),
        ("name: t", "name: t-@project.version@", "`@project.version@` is for Maven", ":1:7"),
        ("name: t", "name: \"{{ .Values.name }}\"", "`{{ .Values.name }}` is for Helm", ":1:7"),
        ("1", "{{ .Values.x }}", "`{{ .Values.x }}` is for Helm", ":5:18"),
        ("1", "<%= @size %>", "`<%= @size %>` is for ERB", ":5:18"),
        ("1", "$SIZE", "`$SIZE` is for envsubst", ":5:18"),
        ("spouts:", "{% if on %}\nspouts:", "`{% if on %}` is for Jinja", ":2:1"),
        ("spouts:", "{{- with .Values }}\nspouts:", "`{{- with .Values }}` is for Helm", ":2:1"),
    ];
    for (plain, marker, says, place) in cases {
        let project = Project::with(&[("t.flux", &FLUX.replace(plain, marker))]);
        assert_says(&project.refusal("check t.flux"), &["still a template", says, place]);
    }
    let said = |config: &str| {
        let project = Project::with(&[("t.flux", &format!("{FLUX}config:\n  {config}"))]);
        let outcome = project.run("check t.flux");
        [outcome.stdout, outcome.stderr].concat()
    };
    assert_says(
        &said("host: \"{{ kafka }}:9092\""),
        &["unresolved-placeholder", "still a template"],
    );
    assert_says(&said("v: ${project.version}"), &["Maven"]);
    for ordinary in
        ["a: Hello {{name}}", "a: me@a.org,you@b.org", "a: '{{ b }}'\n   c: [", "a: $HOME"]
    {
        assert!(!said(ordinary).contains("template"), "{ordinary}");
    }
}

#[test]
fn a_setting_that_would_change_a_real_run_gets_a_note_unless_it_is_the_default() {
    let project = Project::with(&[("s.yaml", SPOUT)]);
    let notes = |flags: &str| {
        let report = project.json(&format!("check s.yaml --set {flags}"));
        let findings = report["findings"].as_array().expect("findings").iter();
        let notes =
            findings.filter(|it| it["code"] == "ignored-setting" && it["severity"] == "note");
        notes.map(|it| it["message"].to_string()).collect::<String>()
    };
    assert_says(&notes("topology.transfer.buffer.size=8"), &["`topology.transfer.buffer.size`"]);
    assert_says(&notes("s.config.topology.spout.wait.strategy=a.B"), &["spout.wait.strategy"]);
    for silent in [
        "topology.transfer.buffer.size=1000",
        "topology.component.cpu.pcore.percent=10",
        "topology.transfer.buffer.size=8 --runtime flink2",
        "topology.max.spout.pending=8",
        "topology.mine=8",
    ] {
        assert_eq!(notes(silent), "", "{silent}");
    }
}
