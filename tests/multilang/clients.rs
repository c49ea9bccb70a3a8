//! Unmodified clients, run through the binary.

use serde_json::{Value as Json, json};

use crate::{FOLDER, run, scenario};

const PYSTORM: &str = "python3, programs/with_pystorm.py";
const STORM_PY: &str = "python3, programs/with_storm.py";
const STORM_JS: &str = "node, programs/with_storm.js";
const ROWS: &str = "values: [[my dog has fleas], [the dog ate my homework]], retries: 0";

fn program(client: &str, class: &str) -> String {
    format!("command: [{client}, {class}], cwd: '{FOLDER}'")
}

fn pipeline(source: &str, bolt: &str, more: &str) -> String {
    format!(
        "spouts:\n  source: {{fields: [sentence], {source}}}\n\
         bolts:\n  it: {{inputs: [source], fields: [word], {bolt}}}\n  sink: {{inputs: [it]}}\n{more}"
    )
}

fn received(report: &Json) -> Vec<&Json> {
    report["received"]["sink"].as_array().unwrap().iter().map(|tuple| &tuple["values"]).collect()
}

fn outcome(report: &Json) -> Json {
    let source = &report["components"]["source"];
    json!([report["status"], source["acked"], source["failed"], received(report).len()])
}

fn finding<'a>(report: &'a Json, code: &str) -> Option<&'a Json> {
    report["findings"].as_array().unwrap().iter().find(|finding| finding["code"] == code)
}

#[test]
#[ignore = "needs Python, Node and the clients: tests/multilang/run"]
fn each_client_splits_sentences_and_replays_a_failed_one() {
    for client in [PYSTORM, STORM_PY, STORM_JS] {
        let fault = "faults: [{at: it, do: fail, nth: 1}]";
        let text = pipeline(&program(client, "Sentences"), &program(client, "Split"), fault);
        for driver in [["--seed", "0"], ["--threads", "2"]] {
            let report = run(&scenario(&text), &driver);
            assert_eq!(outcome(&report), json!(["drained", 2, 1, 9]), "{client}: {report}");
            let findings = report["findings"].as_array().unwrap();
            assert!(findings.iter().all(|finding| finding["severity"] == "note"), "{report}");
        }
    }
}

#[test]
#[ignore = "needs Python, Node and the clients: tests/multilang/run"]
fn a_program_has_done_all_its_work_on_a_tuple_when_its_step_ends() {
    let after_one_tuple = |bolt: &str| {
        let file = scenario(&pipeline(ROWS, bolt, "until: {steps: 2}"));
        run(&file, &["--seed", "0"])["components"]["it"].take()
    };
    let built_in = after_one_tuple("use: split");
    assert_eq!(
        json!([built_in["executed"], built_in["emitted"], built_in["acked"]]),
        json!([1, 4, 1])
    );
    for client in [PYSTORM, STORM_PY, STORM_JS] {
        assert_eq!(after_one_tuple(&program(client, "Split")), built_in, "{client}");
    }
}

#[test]
#[ignore = "needs Python and the clients: tests/multilang/run"]
fn an_exception_that_is_survived_fails_only_its_tuple() {
    for client in [PYSTORM, STORM_PY] {
        let report =
            run(&scenario(&pipeline(ROWS, &program(client, "Forgiving"), "")), &["--seed", "0"]);
        assert_eq!(outcome(&report), json!(["drained", 1, 1, 1]), "{client}: {report}");
    }
}

#[test]
#[ignore = "needs Python and pystorm: tests/multilang/run"]
fn a_crash_or_a_print_is_blamed_on_its_component() {
    for (class, cause) in [("Picky", "ValueError: no fleas here"), ("Printing", "wrote `got here`")]
    {
        let report =
            run(&scenario(&pipeline(ROWS, &program(PYSTORM, class), "")), &["--seed", "0"]);
        let error = finding(&report, "component-error").unwrap();
        assert_eq!(error["component"], "it");
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs Python and pystorm: tests/multilang/run"]
fn a_batch_is_emitted_on_a_later_tick() {
    let ticks = "config: {topology.tick.tuple.freq.secs: 1}";
    let report =
        run(&scenario(&pipeline(ROWS, &program(PYSTORM, "Ticked"), ticks)), &["--seed", "0"]);
    assert_eq!(outcome(&report), json!(["drained", 2, 0, 1]), "{report}");
    assert_eq!(received(&report), [&json!([2])]);
}

#[test]
#[ignore = "needs Python, Node and the clients: tests/multilang/run"]
fn emits_from_threads_and_timers_arrive_and_are_flagged_on_flink() {
    for (client, class) in [(PYSTORM, "Threaded"), (STORM_JS, "Timed")] {
        let file = scenario(&pipeline(ROWS, &program(client, class), ""));
        for driver in [["--seed", "0"], ["--threads", "2"]] {
            assert_eq!(outcome(&run(&file, &driver)), json!(["drained", 2, 0, 2]), "{class}");
        }
        let report = run(&file, &["--seed", "0", "--runtime", "flink"]);
        assert!(finding(&report, "flink-async-emit").is_some(), "{class}: {report}");
    }
}

#[test]
#[ignore = "needs Python and streamparse: tests/multilang/run"]
fn a_streamparse_project_runs_with_its_config() {
    let text = format!("topology: {{streamparse: '{FOLDER}/project/topologies/wordcount.py'}}");
    let report = run(&scenario(&text), &["--seed", "0"]);
    assert_eq!(outcome(&report), json!(["drained", 3, 0, 3]), "{report}");
    assert!(received(&report).contains(&&json!(["dog", 2])));
    assert_eq!(report["components"]["counter"]["tasks"].as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs Python and streamparse: tests/multilang/run"]
fn a_streamparse_definition_opens_directly_with_an_interpreter_that_is_not_on_the_path() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command.args(["run", "project/topologies/wordcount.py", "--exec", "--seed", "0"]);
    command.args(["--python", "../../target/multilang/venv/bin/python"]);
    command.args(["--format", "json", "--collect", "sink"]).current_dir(FOLDER);
    let output = command.env("PATH", "").env("PYTHONDONTWRITEBYTECODE", "1").output().unwrap();
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(outcome(&report), json!(["drained", 3, 0, 3]), "{report}");
    // It follows the two ackers that `config.json` asks for.
    assert_eq!(report["components"]["counter"]["tasks"][0]["id"], 3);
}

#[test]
#[ignore = "needs Python and streamparse: tests/multilang/run"]
fn a_broken_config_json_is_named() {
    let project = tempfile::tempdir().unwrap();
    let definition = project.path().join("topologies/wordcount.py");
    std::fs::create_dir(project.path().join("topologies")).unwrap();
    std::fs::copy(format!("{FOLDER}/project/topologies/wordcount.py"), &definition).unwrap();
    std::fs::write(project.path().join("config.json"), "{\"envs\": {},}").unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_stormglass"));
    command.arg("check").arg(definition).current_dir(FOLDER);
    command.args(["--exec", "--python", "../../target/multilang/venv/bin/python"]);
    let output = command.env("PYTHONPATH", format!("{FOLDER}/project/src")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("config.json is not JSON") && !said.contains("Traceback"), "{said}");
}

#[test]
#[ignore = "needs Python and pystorm: tests/multilang/run"]
fn a_trace_replays_without_any_program() {
    let file =
        scenario(&pipeline(&program(PYSTORM, "Sentences"), &program(PYSTORM, "Threaded"), ""));
    let trace = file.path().join("run.trace");
    let recorded = run(&file, &["--threads", "2", "--record", trace.to_str().unwrap()]);
    let mut replay = std::process::Command::new(env!("CARGO_BIN_EXE_stormglass"));
    replay.arg("replay").arg(trace).args(["--format", "json", "--collect", "sink"]).env("PATH", "");
    let replayed: Json = serde_json::from_slice(&replay.output().unwrap().stdout).unwrap();
    assert_eq!(outcome(&replayed), json!(["drained", 2, 0, 2]));
    assert_eq!(replayed["digest"], recorded["digest"]);
}
