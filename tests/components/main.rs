//! Ready-made components in whole runs, and the examples of their manual.

#![allow(clippy::unwrap_used, reason = "a failure should stop the test")]

use std::process::Command;

use stormglass::{
    ComponentResult, Config, NullTerminatingSpout, OutputCollector, OutputFieldsDeclarer, Report,
    Runtime, Scenario, Simulation, Spout, SpoutOutputCollector, Status, TopologyBuilder,
    TupleWindow, Value, WindowedBolt, WindowedBoltExecutor, values,
};

fn rows(report: &Report) -> Vec<String> {
    report.received("sink").iter().map(|it| Value::from(it.values.clone()).to_string()).collect()
}

fn run(scenario: &str) -> Report {
    Scenario::parse(scenario).unwrap().simulation().seed(0).collect("sink").run().unwrap()
}

#[test]
fn the_manuals_scenarios_pass_their_tests() {
    let folder = tempfile::tempdir().unwrap();
    let blocks = include_str!("../../docs/scripts.md").split("```yaml\n").skip(1);
    for (number, block) in blocks.enumerate() {
        let file = folder.path().join(format!("{number}.yaml"));
        std::fs::write(file, block.split("```").next().unwrap()).unwrap();
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 3);
    let mut test = Command::new(env!("CARGO_BIN_EXE_stormglass"));
    let output = test.arg("test").arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn no_row_is_lost_to_a_crash() {
    let report = run("
spouts: {source: {fields: [n], generate: {count: 20, values: '[n]'}, parallelism: 3, retries: 0}}
bolts: {sink: {inputs: [source]}}
faults: [{at: sink, do: crash, nth: 7}]");
    assert_eq!((report.status, report.crashes), (Status::Drained, 1));
    assert_eq!(report.component("source").unwrap().acked, 20);
    assert!((0..20).all(|n| rows(&report).contains(&format!("[{n}]"))));
}

#[test]
fn a_join_that_has_matched_everything_lets_the_run_end_at_once() {
    let report = run("
spouts:
  ages: {fields: [id, age], values: [[1, 30]]}
  names: {fields: [id, name], values: [{values: [1, ann], time: 2s}]}
bolts:
  pairs: {inputs: [ages, names], use: join}
  sink: {inputs: [pairs]}");
    assert_eq!(rows(&report), [r#"[1, 30, "ann"]"#]);
    assert_eq!(report.time.as_secs(), 2);
}

struct WithGap(i32);

impl Spout for WithGap {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["n"]);
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.0 += 1;
        // The gap ends a null-terminating spout on Flink, and goes unnoticed on Storm.
        if self.0 != 5 && self.0 <= 7 {
            collector.emit(values![self.0]);
        }
        Ok(())
    }
}

struct Sum;

impl WindowedBolt for Sum {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["n"]);
    }

    fn execute(
        &mut self,
        window: &TupleWindow<'_>,
        out: &mut OutputCollector<'_>,
    ) -> ComponentResult {
        let sum: Result<i64, _> = window.tuples().iter().map(|tuple| tuple.integer("n")).sum();
        window.emit(out, values![sum?]);
        Ok(())
    }
}

#[test]
fn a_rust_window_behind_a_null_terminating_spout_differs_by_runtime() {
    let on = |runtime| {
        let mut builder = TopologyBuilder::new();
        builder.set_spout("source", || NullTerminatingSpout::new(WithGap(0)), 1);
        for (id, from, length) in [("sum", "source", 2), ("sink", "sum", 1)] {
            builder
                .set_bolt(id, || WindowedBoltExecutor::new(Sum), 1)
                .shuffle_grouping(from)
                .add_configuration("topology.bolts.window.length.count", length)
                .add_configuration("topology.bolts.window.sliding.interval.count", length);
        }
        let topology = builder.create_topology("sums", Config::new()).unwrap();
        Simulation::new(topology).runtime(runtime).seed(0).collect("sink").run().unwrap()
    };
    assert_eq!(rows(&on(Runtime::Storm)), ["[3]", "[7]", "[13]"]);
    assert_eq!(rows(&on(Runtime::Flink2)), ["[3]", "[7]"]);
    assert_eq!(on(Runtime::Flink).status, Status::Crashed);
}

#[test]
fn the_log_goes_to_the_file_that_is_named_and_nowhere_else() {
    let folder = tempfile::tempdir().unwrap();
    let run = |log: &str| {
        let mut run = Command::new(env!("CARGO_BIN_EXE_stormglass"));
        run.current_dir(&folder).env("STORMGLASS_LOG", log);
        run.args(["run", "word-count", "--seed", "0"]).output().unwrap()
    };
    assert_eq!([run("a.log"), run("a.log")], [run(""), run("")]);
    let log = std::fs::read_to_string(folder.path().join("a.log")).unwrap();
    assert_eq!(log.matches("stormglass started").count(), 2, "{log}");

    let refused = run("missing/a.log");
    let error = String::from_utf8(refused.stderr).unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(error.contains("missing/a.log") && error.contains("STORMGLASS_LOG"), "{error}");
}
