//! Runs single tasks by hand, and writes down what they do.

use std::io;
use std::mem::take;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value as Json;

use super::{Behaviour, BehaviourError, DataFile, DataFiles, blank_bolt, blank_spout, install};
use crate::topology::{
    Anchors, Bolt, Component, ComponentContext, Config, Emit, Factory, Grouping, Host, Input,
    Lineage, OutputCollector, Signal, Spout, SpoutOutputCollector, Stream, StreamSchema, TaskId,
    Topology, TopologyContext, Tuple, TupleId, Value,
};

pub type Installed = Result<Topology, Vec<BehaviourError>>;

/// Every path names these bytes.
impl DataFiles for Vec<u8> {
    fn open(&self, _: &Path) -> io::Result<Arc<dyn DataFile>> {
        Ok(Arc::new(self.clone()))
    }
}

#[derive(Default)]
pub struct RecordingHost {
    pub now: Duration,
    pub timer: Option<Duration>,
    pub lines: Vec<String>,
}

impl Host for RecordingHost {
    fn emit(&mut self, emit: Emit<'_>) {
        let mut words = vec![Value::from(emit.values.to_vec()).to_string()];
        words.extend(emit.stream.filter(|s| *s != "default").map(|stream| format!("on {stream}")));
        words.extend(emit.direct_task.map(|task| format!("to {task}")));
        words.extend(emit.message_id.map(|id| format!("#{id}")));
        words.extend(emit.anchors.iter().map(|anchor| format!("^{}", anchor.id.0)));
        self.lines.push(words.join(" "));
    }

    fn ack(&mut self, tuple: &Lineage) {
        self.lines.push(format!("ack {}", tuple.id.0));
    }

    fn fail(&mut self, tuple: &Lineage) {
        self.lines.push(format!("fail {}", tuple.id.0));
    }

    fn reset_timeout(&mut self, tuple: &Lineage) {
        self.lines.push(format!("reset {}", tuple.id.0));
    }

    fn signal(&mut self, signal: Signal) {
        match signal {
            Signal::WakeAt(time) => self.timer = Some(time),
            Signal::CancelWake => self.timer = None,
            Signal::HeldInWindow(_) => {}
            other => self.lines.push(format!("{other:?}")),
        }
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn recipients(&self) -> Option<&[TaskId]> {
        Some(&[7])
    }

    fn fatal_error(&mut self) -> Option<&str> {
        None
    }
}

pub fn with_fields(mut component: Component, fields: &[&str]) -> Component {
    if !fields.is_empty() {
        component.streams.push(stream("default", fields));
    }
    component
}

pub fn stream(id: &str, fields: &[&str]) -> Stream {
    Stream { id: id.into(), fields: fields.iter().map(|&f| f.into()).collect(), direct: false }
}

pub fn reading(mut bolt: Component, senders: &[&str]) -> Component {
    let input = |from| Input { from, stream: "default".into(), grouping: Grouping::Shuffle };
    bolt.inputs.extend(senders.iter().map(|&from| input(from.into())));
    bolt
}

/// Spouts with these ids and fields, all read by a last component `it` with `fields`.
pub fn fan_in(spouts: &[(&str, &[&str])], fields: &[&str]) -> Topology {
    let senders: Vec<_> = spouts.iter().map(|(id, _)| *id).collect();
    let spouts = spouts.iter().map(|(id, fields)| with_fields(blank_spout(id), fields));
    topology(spouts.chain([reading(with_fields(blank_bolt("it"), fields), &senders)]))
}

pub fn topology(components: impl IntoIterator<Item = Component>) -> Topology {
    let components = components.into_iter().collect();
    Topology { name: "test".into(), config: Config::new(), components }
}

/// Gives `it` a behaviour, whose files all hold these bytes.
pub fn installed(mut all: Topology, it: &Behaviour, file: &[u8]) -> Installed {
    let errors = install(&mut all, [("it", it)], &file.to_vec());
    if errors.is_empty() { Ok(all) } else { Err(errors) }
}

/// Tasks are numbered from 1 in declaration order.
pub fn context(topology: &Topology, id: &str, task_index: usize) -> TopologyContext {
    let owners = topology.components.iter().flat_map(|it| vec![it.id.clone(); it.parallelism]);
    let tables = crate::plan::task_tables(topology, (1..).zip(owners).collect());
    let edges = topology.subscriptions();
    let task_id = tables.component_to_sorted_tasks[id][task_index];
    let shared = ComponentContext {
        component: id.into(),
        config: topology.config.merged(&topology.component(id).unwrap().config),
        tables: Arc::new(tables),
        sources: edges.iter().filter(|edge| edge.to == id).cloned().collect(),
        targets: edges.iter().filter(|edge| edge.from == id).cloned().collect(),
        ..ComponentContext::default()
    };
    TopologyContext { shared: Arc::new(shared), task_id, task_index, ..TopologyContext::default() }
}

pub struct SpoutHarness {
    pub spout: Box<dyn Spout>,
    pub notes: RecordingHost,
}

impl SpoutHarness {
    pub fn new(topology: &Topology, task_index: usize) -> Self {
        let Factory::Spout(factory) = &topology.component("it").unwrap().factory else { panic!() };
        let mut spout = factory();
        spout.open(&context(topology, "it", task_index)).unwrap();
        Self { spout, notes: RecordingHost::default() }
    }

    pub fn try_poll(&mut self) -> Result<Vec<String>, String> {
        let outcome = self.spout.next_tuple(&mut SpoutOutputCollector { host: &mut self.notes });
        outcome.map(|()| take(&mut self.notes.lines)).map_err(|error| error.to_string())
    }

    pub fn poll(&mut self, times: usize) -> Vec<String> {
        (0..times).flat_map(|_| self.try_poll().unwrap()).collect()
    }

    pub fn ack(&mut self, id: i32) -> Vec<String> {
        self.spout.ack(id.into(), &mut SpoutOutputCollector { host: &mut self.notes }).unwrap();
        take(&mut self.notes.lines)
    }

    pub fn fail(&mut self, id: i32) -> Vec<String> {
        self.spout.fail(id.into(), &mut SpoutOutputCollector { host: &mut self.notes }).unwrap();
        take(&mut self.notes.lines)
    }
}

/// Inputs have ids from 1.
pub struct BoltHarness {
    pub bolt: Box<dyn Bolt>,
    pub notes: RecordingHost,
    topology: Topology,
    inputs: u64,
}

impl BoltHarness {
    pub fn new(topology: Topology, behaviour: &Behaviour) -> Self {
        Self::of(installed(topology, behaviour, &[]).unwrap(), "it").unwrap()
    }

    pub fn of(topology: Topology, id: &str) -> Result<Self, String> {
        let Factory::Bolt(factory) = &topology.component(id).unwrap().factory else { panic!() };
        let (mut bolt, mut notes) = (factory(), RecordingHost::default());
        bolt.prepare(&context(&topology, id, 0)).map_err(|error| error.to_string())?;
        bolt.start(&mut OutputCollector::new(&mut notes)).unwrap();
        Ok(Self { bolt, notes, topology, inputs: 0 })
    }

    pub fn try_send(&mut self, from: &str, values: Vec<Value>) -> Result<Vec<String>, String> {
        let fields = self.topology.component(from).unwrap().streams[0].fields.clone();
        let schema = StreamSchema { component: from.into(), stream: "default".into(), fields };
        self.inputs += 1;
        let lineage = Lineage { id: TupleId(self.inputs), anchors: Anchors::NONE };
        self.execute(&Tuple { lineage, ..Tuple::detached(schema.intern(), 1, values.into()) })
    }

    pub fn send(&mut self, from: &str, values: Json) -> Vec<String> {
        let values = values.as_array().unwrap().iter().map(Value::from_json).collect();
        self.try_send(from, values).unwrap()
    }

    pub fn tick(&mut self) -> Vec<String> {
        let values = [Value::Int(1)].into_iter().collect();
        self.execute(&Tuple::detached(StreamSchema::tick(), -1, values)).unwrap()
    }

    fn execute(&mut self, input: &Tuple) -> Result<Vec<String>, String> {
        let outcome = self.bolt.execute(input, &mut OutputCollector::new(&mut self.notes));
        outcome.map(|()| take(&mut self.notes.lines)).map_err(|error| error.to_string())
    }

    /// Moves the clock to a second, firing timers on the way.
    pub fn wait_until(&mut self, second: u64) -> Vec<String> {
        let end = Duration::from_secs(second);
        while let Some(due) = self.notes.timer.take_if(|due| *due <= end) {
            self.notes.now = due;
            self.bolt.on_timer(&mut OutputCollector::new(&mut self.notes)).unwrap();
        }
        self.notes.now = end;
        take(&mut self.notes.lines)
    }

    pub fn state(&self) -> Json {
        self.bolt.state().unwrap().to_json()
    }
}
