//! One Java spout or bolt instance, and what it says to its collector.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use super::code::{JavaCode, USUAL_TIMEOUT};
use super::connection::{Channel, Message};
use super::wire::{Parts, list};
use crate::components::process::configured_timeout;
use crate::components::state::map;
use crate::topology::{
    Anchor, ComponentError, ComponentResult, Emit, Host, Lineage, LogLevel, RootId, Signal,
    Subscription, TaskId, TopologyContext, Tuple, TupleId, Value, WakeupFlag,
};

/// A screen must not wait long for a task's state.
const STATE_TIMEOUT: Duration = Duration::from_secs(2);

/// A serialized spout, bolt or grouping, and the JVM that can deserialize it.
#[derive(Clone)]
pub(super) struct SerializedObject {
    pub code: Arc<JavaCode>,
    pub serialized: Value,
}

pub(super) struct Task {
    object: SerializedObject,
    channel: Option<Channel>,
    /// What it said while it had no collector.
    early: Vec<Message>,
    /// Whether it is a windowed bolt that gives timestamps.
    pub has_event_time: bool,
}

impl Task {
    pub fn new(object: SerializedObject) -> Self {
        Self { object, channel: None, early: Vec::new(), has_event_time: false }
    }

    /// Deserializes the object as a `kind`, and opens or prepares it.
    pub fn begin(&mut self, kind: &str, context: &TopologyContext) -> ComponentResult {
        let timeout = configured_timeout(context.config());
        // Starting loads classes, which is slow however quick the later calls are.
        let channel =
            self.object.code.channel(context.wakeup.clone(), timeout.max(Some(USUAL_TIMEOUT)))?;
        channel.call(kind, [self.object.serialized.clone()], |_| Ok(()))?;
        self.channel = Some(channel);
        let opened = self.ask("open", [describe_context(context)]);
        let limit = self.object.code.limit(timeout);
        self.channel.iter_mut().for_each(|channel| channel.timeout = limit);
        self.has_event_time = opened? == Value::Bool(true);
        Ok(())
    }

    /// A call without a collector. What is said meanwhile is passed on in the next that has one.
    pub fn ask(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Result<Value, String> {
        let channel = self.channel.as_ref().ok_or("the task has not started")?;
        channel.call(name, arguments, |message| {
            match message.parts() {
                ("recipients", _) => channel.reply(&list::<Value>([])),
                _ => self.early.push(message.clone()),
            }
            Ok(())
        })
    }

    /// Whether the call emitted anything.
    pub fn call(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = Value>,
        host: &mut dyn Host,
    ) -> Result<bool, ComponentError> {
        let mut collector = self.collector(host)?;
        collector.recipients.clear();
        collector.channel.call(name, arguments, |message| collector.on_message(message))?;
        Ok(!collector.recipients.is_empty())
    }

    /// Passes on what it said between calls.
    pub fn catch_up(&mut self, host: &mut dyn Host) -> Result<(), String> {
        let mut collector = self.collector(host)?;
        collector.channel.catch_up(|message| collector.on_message(message))
    }

    fn collector<'a>(&'a mut self, host: &'a mut dyn Host) -> Result<Collector<'a>, String> {
        let channel = self.channel.as_ref().ok_or("the task has not started")?;
        let mut collector = Collector { channel, host, recipients: Vec::new(), is_flagged: false };
        self.early.drain(..).try_for_each(|message| collector.on_message(&message))?;
        Ok(collector)
    }

    pub fn end(&mut self) {
        // The run is over, so an exception has no worker left to kill.
        let _ = self.ask("close", []);
    }

    pub fn simple_fields(&self) -> Option<Value> {
        let task = self.channel.as_ref()?;
        let side_channel = task.connection.open(WakeupFlag::default(), STATE_TIMEOUT);
        side_channel.call("state", [task.number.into()], |_| Ok(())).ok()
    }
}

struct Collector<'a> {
    channel: &'a Channel,
    host: &'a mut dyn Host,
    /// Of each emit that the call's own thread made.
    recipients: Vec<Vec<TaskId>>,
    is_flagged: bool,
}

impl Collector<'_> {
    fn on_message(&mut self, message: &Message) -> Result<(), String> {
        match message.parts() {
            ("emit", [stream, task, anchors, id, values]) => {
                if message.is_asynchronous && !std::mem::replace(&mut self.is_flagged, true) {
                    self.host.signal(Signal::Asynchronous);
                }
                let anchors: Vec<_> = anchors.items().iter().map(read_lineage).collect();
                self.host.emit(Emit {
                    stream: stream.as_str(),
                    direct_task: task.as_i64().map(|task| task as TaskId),
                    anchors: &Vec::from_iter(&anchors),
                    message_id: Some(id.clone()).filter(|id| *id != Value::Null),
                    values: values.items().iter().cloned().collect(),
                });
                if !message.is_asynchronous {
                    self.recipients.push(self.host.recipients().unwrap_or_default().to_vec());
                }
            }
            ("recipients", [emit]) => {
                let tasks = emit.as_i64().and_then(|emit| self.recipients.get(emit as usize));
                self.channel.reply(&list(tasks.into_iter().flatten().copied()));
            }
            ("ack", [tuple]) => self.host.ack(&read_lineage(tuple)),
            ("fail", [tuple]) => self.host.fail(&read_lineage(tuple)),
            ("reset", [tuple]) => self.host.reset_timeout(&read_lineage(tuple)),
            ("log", [line]) => self.host.signal(Signal::Log(LogLevel::Info, line.text())),
            ("error", [trace]) => self.host.signal(Signal::ReportError(trace.text())),
            (other, _) => return Err(format!("the Java host sent `{other}`, which is unknown")),
        }
        self.host.fatal_error().map_or(Ok(()), |error| Err(error.to_owned()))
    }
}

pub(super) fn describe_tuple(tuple: &Tuple) -> Value {
    let Lineage { id, anchors } = &tuple.lineage;
    let anchors = anchors.as_slice().iter().flat_map(|anchor| [anchor.root.0.get(), anchor.edge]);
    list([
        tuple.source_component().into(),
        tuple.source_stream().into(),
        tuple.source_task().into(),
        list(tuple.values().iter().cloned()),
        list([id.0].into_iter().chain(anchors).map(|bits| bits as i64)),
    ])
}

fn read_lineage(value: &Value) -> Lineage {
    let numbers: Vec<_> =
        value.items().iter().filter_map(Value::as_i64).map(|it| it as u64).collect();
    let Some((&id, pairs)) = numbers.split_first() else { return Lineage::NONE };
    let anchor =
        |&[root, edge]: &[u64; 2]| Some(Anchor { root: RootId(NonZeroU64::new(root)?), edge });
    let anchors: Vec<_> = pairs.as_chunks().0.iter().filter_map(anchor).collect();
    Lineage { id: TupleId(id), anchors: anchors.into() }
}

fn describe_context(context: &TopologyContext) -> Value {
    let (shared, tables) = (&context.shared, &context.shared.tables);
    let names = |fields: &[String]| list(fields.iter().map(String::as_str));
    let components = &tables.component_to_sorted_tasks;
    let tasks = components.iter().map(|(id, all)| (&**id, list(all.iter().copied())));
    let streams = components.keys().map(|id| {
        let streams = tables.component_to_stream_to_fields.get(id).into_iter().flatten();
        (&**id, map(streams.map(|(stream, fields)| (&**stream, names(fields)))))
    });
    let edge = |Subscription { from, stream, to, grouping }: &Subscription| {
        let words = [from.as_str(), stream, to, grouping.name()].map(Value::from);
        list(words.into_iter().chain([names(grouping.key_fields())]))
    };
    let name = context.topology_id().map(|name| ("topology.name", name.into()));
    let config = context.config().iter().map(|(key, value)| (key, value.clone()));
    map([
        ("task_id", context.task_id().into()),
        ("topology_id", context.topology_id().map_or(Value::Null, Value::from)),
        ("restricted", shared.restricted.into()),
        ("config", map(name.into_iter().chain(config))),
        ("tasks", map(tasks)),
        ("streams", map(streams)),
        ("edges", list(shared.sources.iter().chain(&shared.targets).map(edge))),
        ("worker_tasks", list(context.worker_tasks().iter().copied())),
    ])
}
