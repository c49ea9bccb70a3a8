//! Exported components, driven as Storm's `ShellSpout` and `ShellBolt` drive them.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::{Lines, Running, exits_with, stormglass};

fn exported(scenario: &str) -> TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    exits_with(0, stormglass(&["export", scenario, "--to", "flux", "--output"]).arg(folder.path()));
    folder
}

struct Shell {
    process: Running,
    output: Lines,
}

impl Shell {
    /// Starts the component as task 2 of the tasks 1 and 2, or as the only one.
    fn start(export: &TempDir, id: &str, tasks: usize) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stormglass"));
        command.args(["component", id]).current_dir(export.path().join("resources"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Running(command.spawn().expect("it starts"));
        let mut shell = Self { output: Lines::of(process.0.stdout.take()), process };
        let table = json!({"1": if tasks == 2 { id } else { "__acker" }, "2": id});
        shell.send(json!({"conf": {}, "pidDir": export.path(), "context": {"taskid": 2, "task->component": table}}));
        let pid = shell.read()["pid"].to_string();
        assert!(export.path().join(pid).is_file());
        shell
    }

    fn send(&mut self, message: Json) {
        let input = self.process.0.stdin.as_mut().expect("stdin is piped");
        write!(input, "{message}\nend\n").expect("the component listens");
    }

    fn read(&self) -> Json {
        serde_json::from_str(&self.output.until(|line| line == "end")[0])
            .expect("a message is JSON")
    }

    /// What a spout emits in answer to a command.
    fn ask(&mut self, command: &str, id: &Json) -> Vec<Json> {
        self.send(json!({"command": command, "id": id}));
        std::iter::repeat_with(|| self.read()).take_while(|it| it["command"] != "sync").collect()
    }
}

#[test]
fn a_spout_sends_its_share_of_a_shipped_file_and_replays_a_failed_row() {
    let export = exported("files.yaml");
    let (mut spout, none) = (Shell::start(&export, "readings", 2), json!(""));
    spout.ask("activate", &none);
    let emits: Vec<Json> = (0..5).flat_map(|_| spout.ask("next", &none)).collect();
    let rows: Json = emits.iter().map(|emit| emit["tuple"].clone()).collect();
    assert_eq!(rows, json!([[2, 21], [4, 22], [6, 25]]));
    spout.ask("ack", &emits[0]["id"]);
    spout.ask("fail", &emits[1]["id"]);
    let again: Json =
        (0..3).flat_map(|_| spout.ask("next", &none)).map(|it| it["tuple"].clone()).collect();
    assert_eq!(again, json!([[4, 22]]));
}

#[test]
fn a_bolt_anchors_acks_and_answers_heartbeats() {
    let export = exported("word-count");
    let mut bolt = Shell::start(&export, "tokenizer", 1);
    bolt.send(
        json!({"id": "-7", "comp": "source", "stream": "default", "task": 9, "tuple": ["a b"]}),
    );
    bolt.send(json!({"id": "8", "comp": null, "stream": "__heartbeat", "task": -1, "tuple": []}));
    for word in ["a", "b"] {
        let emit = bolt.read();
        assert_eq!([&emit["tuple"], &emit["anchors"]], [&json!([word, 1]), &json!(["-7"])]);
    }
    assert_eq!(bolt.read(), json!({"command": "ack", "id": "-7"}));
    assert_eq!(bolt.read()["command"], "sync");
    drop(bolt.process.0.stdin.take());
    assert!(bolt.process.0.wait().expect("it ends with its input").success());
}

#[test]
fn a_bolt_that_throws_reports_it_and_dies() {
    let export = exported("throws.yaml");
    let mut bolt = Shell::start(&export, "picky", 1);
    bolt.send(json!({"id": "1", "comp": "numbers", "stream": "default", "task": 9, "tuple": [2]}));
    let error = bolt.read();
    assert_eq!(error["command"], "error");
    assert!(error["msg"].to_string().contains("two is too many"), "{error}");
    assert!(!bolt.process.0.wait().expect("it ends").success());
}

#[test]
fn an_outside_program_travels_with_its_folder_and_needs_exec() {
    let export = exported("python.yaml");
    let resources = export.path().join("resources");
    assert!(resources.join("programs/1/shout.py").is_file());
    let (_, stderr) = exits_with(2, stormglass(&["component", "shout"]).current_dir(resources));
    assert!(stderr.contains("--exec"), "{stderr}");
}

#[test]
fn an_export_replaces_files_only_when_forced_and_deletes_none() {
    let export = exported("files.yaml");
    let mut again = stormglass(&["export", "join", "--to", "flux", "--output"]);
    let (_, stderr) = exits_with(2, again.arg(export.path()));
    assert!(stderr.contains("--force"), "{stderr}");
    exits_with(0, again.arg("--force"));
    let flux = fs::read_to_string(export.path().join("topology.yaml")).expect("it was exported");
    assert!(flux.starts_with("name: \"join\""), "{flux}");
    assert!(export.path().join("resources/data/0/readings.csv").is_file());
}

#[test]
fn private_files_and_traces_stay_behind_unless_the_command_needs_them() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    for (name, mode) in
        [("spout.py", 0o644), ("id_rsa", 0o600), ("run.trace", 0o644), ("s.yaml", 0o644)]
    {
        fs::write(folder.path().join(name), "").expect("it is written");
        fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(mode))
            .expect("it is ours");
    }
    let export = |code, file: &str| {
        let scenario =
            json!({"name": "s", "spouts": {"s": {"fields": ["v"], "command": ["python3", file]}}});
        fs::write(folder.path().join("s.yaml"), scenario.to_string()).expect("it is written");
        exits_with(code, stormglass(&["export", "s.yaml", "--to", "flux"]).current_dir(&folder)).1
    };
    assert!(export(2, "id_rsa").contains("names `id_rsa`, which would stay behind"));
    let said = export(0, "./spout.py");
    assert!(
        said.contains("shipping 2 files") && said.contains("only you may read: id_rsa"),
        "{said}"
    );
}

#[test]
fn a_spout_sends_the_rows_of_the_trace_that_replay_names() {
    for source in ["file: rows.csv", "values: [7, 8]", "script: 'emit([7]); emit([8]); done()'"] {
        let folder = tempfile::tempdir().expect("a temporary folder");
        let write = |name: &str, text: &str| {
            fs::write(folder.path().join(name), text).expect("it is written");
        };
        let with = |rows: &str| {
            format!("spouts: {{s: {{fields: [n], {rows}}}}}\nbolts: {{sink: {{inputs: [s]}}}}\n")
        };
        write("rows.csv", "n\n7\n8\n");
        write("then.yaml", &with(source));
        let mut record = stormglass(&["run", "then.yaml", "--seed", "0", "--record", "then.trace"]);
        exits_with(0, record.current_dir(folder.path()));
        write("rows.csv", "n\n0\n");
        write("now.yaml", &(with("values: [1]") + "replay: then.trace"));

        let export = exported(&folder.path().join("now.yaml").to_string_lossy());
        let (mut spout, none) = (Shell::start(&export, "s", 1), json!(""));
        spout.ask("activate", &none);
        let emits = (0..5).flat_map(|_| spout.ask("next", &none));
        let rows: Json = emits.map(|emit| emit["tuple"].clone()).collect();
        assert_eq!(rows, json!([[7], [8]]), "{source}");
    }
}
