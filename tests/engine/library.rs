//! The Rust API: validation, the life cycle, the context and the report.

use std::sync::{Arc, Mutex};

use stormglass::*;

type Calls = Arc<Mutex<Vec<String>>>;

/// Emits one tracked tuple, and writes down every call.
struct Diarist(Calls);

impl Diarist {
    fn note(&self, call: impl Into<String>) -> ComponentResult {
        self.0.lock().map_err(|error| error.to_string())?.push(call.into());
        Ok(())
    }
}

impl Spout for Diarist {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        declarer.declare(&["word"]);
    }

    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.note(format!("open task {} of {:?}", context.task_id(), context.topology_id()))
    }

    fn activate(&mut self, _: &mut SpoutOutputCollector) -> ComponentResult {
        self.note("activate")
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector) -> ComponentResult {
        collector.emit_with_id(7, values!["dog"]);
        collector.done();
        self.note("next_tuple")
    }

    fn ack(&mut self, id: Value, _: &mut SpoutOutputCollector) -> ComponentResult {
        self.note(format!("ack {id}"))
    }

    fn close(&mut self) {
        assert!(self.note("close").is_ok());
    }
}

/// Adds up the letters that it sees in a metric.
#[derive(Default)]
struct Letters(Option<Metric>);

impl Bolt for Letters {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.0 = Some(context.register_metric("letters")?);
        Ok(())
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector) -> ComponentResult {
        let metric = self.0.as_ref().ok_or("not prepared")?;
        collector.add_to_metric(metric, input.string("word")?.len() as i64);
        collector.ack(input);
        Ok(())
    }
}

fn builder(calls: &Calls) -> TopologyBuilder {
    let (mut builder, calls) = (TopologyBuilder::new(), calls.clone());
    builder.set_spout("source", move || Diarist(calls.clone()), 1);
    builder
}

#[test]
fn a_spout_lives_storms_life_cycle() {
    let calls = Calls::default();
    let mut builder = builder(&calls);
    builder.set_bolt("letters", Letters::default, 2).shuffle_grouping("source");
    let topology = builder.create_topology("life", Config::new()).unwrap();
    let report = Simulation::new(topology).collect("letters").run().unwrap();
    let expected = ["open task 4 of Some(\"life\")", "activate", "next_tuple", "ack 7", "close"];
    assert_eq!(*calls.lock().unwrap(), expected);
    assert_eq!(report.component("letters").unwrap().metrics["letters"], 3);
    assert_eq!(report.received("letters")[0].source_task, 4);
}

#[test]
fn flinks_context_refuses_metrics() {
    let mut builder = builder(&Calls::default());
    builder.set_bolt("letters", Letters::default, 1).shuffle_grouping("source");
    let topology = builder.create_topology("life", Config::new()).unwrap();
    let report = Simulation::new(topology.clone()).runtime(Runtime::Flink).run().unwrap();
    assert_eq!((report.status, report.findings[0].code()), (Status::Crashed, "component-error"));
    assert!(report.findings[0].message.contains("does not support registering metrics"));
    let report = Simulation::new(topology).runtime(Runtime::Flink2).run().unwrap();
    assert_eq!(report.status, Status::Drained);
}

#[test]
fn every_mistake_is_reported_at_once() {
    let mut builder = builder(&Calls::default());
    builder.set_bolt("source", Letters::default, 0);
    builder.set_bolt("__mine", Letters::default, 1).shuffle_grouping("nobody");
    let mut sound = self::builder(&Calls::default());
    let bolt = sound.set_bolt("a", Letters::default, 1).fields_grouping("source", &["wrod"]);
    bolt.grouping("source", "other", Grouping::All);
    let errors = |builder: TopologyBuilder, name| {
        builder.create_topology(name, Config::new()).unwrap_err().to_string()
    };
    insta::assert_snapshot!(errors(builder, "a.b"), @r"
    the name `a.b` is empty or contains one of / . : \ which Storm forbids
    the id `source` is used twice: rename one of them
    `source` needs a parallelism and a task count of at least 1
    the id `__mine` is empty or starts with `__`, which Storm keeps for itself
    `__mine` reads from `nobody`, but there is no such component
    ");
    insta::assert_snapshot!(errors(sound, "a"), @r"
    `a` groups by `wrod`, which is not a field of `source`
    `a` reads stream `other`, which `source` does not declare
    ");
    let mut dense = self::builder(&Calls::default());
    dense.set_bolt("a", Letters::default, 6000).shuffle_grouping("a");
    assert!(errors(dense, "a").contains("`a` takes the topology past 25000000 pairs"));
    assert_eq!(errors(TopologyBuilder::new(), "a"), "the topology has no spout: add one");
}

#[test]
fn a_window_keeps_its_anchors_whether_or_not_anyone_watches() {
    // Event time evicts the later untracked tuples, while the first, tracked one stays.
    let text = r#"
spouts:
  s: {fields: [t], values: [5500, 1100, 1200, 5600, 30000], retries: 0}
bolts:
  mix:
    inputs: [s]
    fields: [t]
    script: if input.t == 5500 { emit([input.t]) } else { emit_unanchored([input.t]) }
  w:
    inputs: [mix]
    window: {length: 1s, slide: 1s, timestamp: t, lag: 10s}
    fields: [n]
    script: emit([window.added.len()])
  out: {inputs: [w], acking: manual, script: fail(input)}
"#;
    for watch in [true, false] {
        let simulation = stormglass::Scenario::parse(text).unwrap().simulation();
        let report = simulation.seed(1).findings(watch).run().unwrap();
        let spout = report.component("s").unwrap();
        assert_eq!((spout.acked, spout.failed), (4, 1));
    }
}
