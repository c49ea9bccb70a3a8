//! The types that traces hold. The engine's own types may change; the bytes of these may not.
//!
//! postcard writes variants and fields by position, so add a variant only at the end, and change
//! no field. Names are free to follow the engine's, except in [`Bound`], which is JSON, and in
//! [`AckerInput`], [`Loss`] and [`LogLevel`], which `stormglass trace` prints.

use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::convert::{Stored, convert, restore_all, store_all, stored};
use crate::components::data;
use crate::services;
use crate::{engine, topology};

// Values and tuples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Value {
    Null,
    Bool(bool),
    Int(i32),
    Long(i64),
    Double(f64),
    Str(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    Opaque(Box<Opaque>),
    /// With what expressions see of it.
    Viewed(Box<Opaque>, String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Opaque {
    class: String,
    text: String,
    hash: i32,
    payload: String,
}

convert!(<> topology::Value as Value: |it| match it {
    topology::Value::Null => Self::Null,
    topology::Value::Bool(flag) => Self::Bool(*flag),
    topology::Value::Int(number) => Self::Int(*number),
    topology::Value::Long(number) => Self::Long(*number),
    topology::Value::Double(number) => Self::Double(*number),
    topology::Value::Str(text) => Self::Str(Stored::store(text)),
    topology::Value::List(items) => Self::List(Stored::store(items)),
    topology::Value::Map(entries) => Self::Map(Stored::store(entries)),
    topology::Value::Opaque(object) => {
        let topology::Opaque { class, text, hash, payload, view, .. } = (**object).clone();
        let stored = Box::new(Opaque { class, text, hash, payload });
        if view.is_empty() { Self::Opaque(stored) } else { Self::Viewed(stored, view) }
    }
}, match it {
    Self::Null => topology::Value::Null,
    Self::Bool(flag) => flag.into(),
    Self::Int(number) => number.into(),
    Self::Long(number) => number.into(),
    Self::Double(number) => number.into(),
    Self::Str(text) => text.into(),
    Self::List(items) => topology::Value::List(items.restore()),
    Self::Map(entries) => topology::Value::Map(entries.restore()),
    Self::Opaque(object) => Self::Viewed(object, String::new()).restore(),
    Self::Viewed(object, view) => {
        let Opaque { class, text, hash, payload } = *object;
        let object = topology::Opaque { class, text, hash, payload, view, handle: None };
        topology::Value::Opaque(object.into())
    }
});

stored! {
    struct Anchor for topology::Anchor { root: NonZeroU64, edge: u64 }
    struct Lineage for topology::Lineage { id: u64, anchors: Anchors }
    enum LogLevel for topology::LogLevel { Trace, Debug, Info, Warn, Error }
    enum Signal for topology::Signal {
        Log(level: LogLevel, text: String), ReportError(text: String),
        Metric(name: String, amount: i64), Done, Exhausted, WakeAt(time: Duration),
        GaveUp(id: Value), Asynchronous, HeldInWindow(tuple: Lineage), CancelWake,
        Threads(status: ThreadStatus), WakeTask(task: usize), CallGoesOn(tuple: Lineage),
        CallResumed(tuple: Lineage), Stuck(stacks: String), Unserializable(cause: String),
        Found { code: String, task: usize, message: String }, TickPeriod(period: Duration),
        AwaitsCheckpoint(tuple: Lineage), Checkpointed(txid: u64), AwaitsBatch(tuple: Lineage),
        BatchFailed(reason: String), Killed,
        Service(event: Box<ServiceEvent>), Supply(supply: Supply),
    }
    struct Supply for topology::Supply { next: Option<Duration>, is_open: bool }
    struct ThreadStatus for topology::ThreadStatus {
        next: Option<Duration>, is_awaited: bool, is_blocked: bool, is_real: bool,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Anchors {
    One(Anchor),
    Other(Option<Vec<Anchor>>),
}

convert!(<> topology::Anchors as Anchors: |it| match it.as_slice() {
    [] => Self::Other(None),
    [only] => Self::One(Anchor::store(only)),
    several => Self::Other(Some(store_all(several))),
}, match it {
    Self::One(only) => vec![only.restore()].into(),
    Self::Other(all) => restore_all::<_, _, Vec<_>>(all.unwrap_or_default()).into(),
});

// Data files.
stored! {
    struct Columns for data::Columns { fields: Vec<String>, is_table: bool, are_named: bool }
    struct Chunk for data::Chunk { rows: u32, values: Vec<Value>, is_last: bool }
    struct FileError for data::FileError { line: Option<u64>, message: String, help: Option<String> }
}

// Services.

stored! {
    struct Record for services::Record {
        key: Option<Vec<u8>>, value: Option<Vec<u8>>, timestamp: Option<i64>, headers: Vec<Header>,
    }
    struct Header for services::Header { key: String, value: Option<Vec<u8>> }
    struct Reader for services::Reader {
        task: usize, group: String, position: Option<u64>, limit: Option<u64>,
    }
    enum ServiceEvent for services::ServiceEvent {
        TopicCreated { topic: String, partitions: usize, is_on_demand: bool },
        Produced { topic: String, partition: usize, offset: u64, record: Record, task: Option<usize> },
        Committed { topic: String, partition: usize, group: String, offset: u64, metadata: String },
        Positioned { topic: String, partition: usize, reader: Reader },
        Emitting { topic: String, partition: usize, group: String, offset: u64 },
        Outage { topic: String, until: u64 },
        Requested { id: u64, function: String, args: String, time: u64 },
        Serving { function: String, task: usize },
        Fetched { id: u64, function: String, task: usize },
        Answered { id: u64, function: String, result: Result<String, String>, time: u64 },
    }
    enum ServiceInput for services::ServiceInput {
        Produce { topic: String, record: Record },
        Outage { topic: String, span: u64 },
        Request { function: String, args: String },
    }
}

// The log.
stored! {
    struct Bound for engine::Bound { time: Option<Duration>, steps: Option<u64> }
    struct Entry for engine::Entry { time: u64, action: Action, answers: Vec<Answer> }
    enum Action for engine::Action { Turn(turn: Turn), Control(control: Box<Control>) }
    struct Turn for engine::Turn { executor: usize, work: Work, steps: u32 }
    enum Work for engine::Work { Receive, Poll, Timer, Deferred }
    enum Status for engine::Status { Drained, Until, Stalled, Crashed, Limit, Interrupted }
    enum Control for engine::Control {
        Start,
        TopologyReady,
        Crash { worker: usize, downtime: u64 },
        Restart { worker: usize },
        TimedFault { fault: usize },
        RefreshLoad,
        LastTick { node: usize },
        Wakeup { task: usize },
        Experiment(experiment: Experiment),
        Finish(status: Status),
        Checkpoint,
    }
    enum Experiment for engine::Experiment {
        Inject { task: usize, stream: usize, edge: Option<usize>, values: Vec<Value> },
        Fail { task: usize, tuple: u64 },
        Drop { task: usize, tuple: u64 },
        Hold { task: usize, duration: u64 },
        Crash { task: usize, downtime: u64 },
        Deactivate { node: usize, duration: Option<u64> },
        Activate { node: usize },
        Service(input: ServiceInput),
    }
    enum Answer for engine::Answer {
        Emit {
            stream: Option<String>, direct_task: Option<i32>, anchors: Vec<Lineage>,
            message_id: Option<Value>, values: Vec<Value>,
        },
        Ack(tuple: Lineage), Fail(tuple: Lineage), ResetTimeout(tuple: Lineage),
        Signal(signal: Signal), Chose(tasks: Result<Vec<i32>, String>),
        Return(error: Option<String>), Survived(flag: bool),
    }
}

// The events.
stored! {
    struct Step for engine::Step { number: u64, time: u64, executor: Option<usize> }
    enum Event for engine::Event {
        Control(control: Control),
        Polled { task: usize },
        CallBegan { task: usize, tuple: Option<u64>, due: u64 },
        Executed { task: usize, tuple: Delivery },
        TickDue { due: u64 },
        Ticked { task: usize, due: u64 },
        TimerFired { task: usize },
        Emitted(emission: Emission),
        Sent { from: usize, to: usize, edge: usize, tuple: u64, anchors: Anchors },
        Acked { task: usize, tuple: u64, anchors: Anchors },
        Failed { task: usize, tuple: u64, anchors: Anchors },
        TimeoutReset { task: usize, tuple: u64, anchors: Anchors },
        AckerUpdated { task: usize, root: NonZeroU64, input: AckerInput, ledger: u64 },
        MessageEnded { task: usize, root: Option<NonZeroU64>, id: Value, outcome: Outcome, age: u64 },
        SpoutNotified { task: usize, root: NonZeroU64, input: AckerInput },
        Rotated,
        Activation { task: usize, active: bool },
        Resumed,
        Fault { fault: usize, action: FaultAction, task: usize, tuple: Option<u64> },
        Lost { task: usize, tuple: u64, cause: Loss },
        Signalled { task: usize, signal: Signal },
        Error { task: usize, message: String },
        TaskDied { task: usize, durable: bool, state: Option<Value> },
        RotationDue,
        Flushed,
        Outage { fault: usize, topic: String, span: u64 },
    }
    struct Delivery for engine::Delivery {
        id: u64, edge: usize, stream: usize, source_task: i32, values: Vec<Value>, anchors: Anchors,
    }
    struct Emission for engine::Emission {
        task: usize, stream: usize, values: Vec<Value>, parents: Vec<u64>,
        message_id: Option<Value>, root: Option<NonZeroU64>, direct_task: Option<i32>,
    }
    enum AckerInput for engine::AckerInput { Init, Ack, Fail, ResetTimeout }
    enum Outcome for engine::Outcome { Acked, Failed, TimedOut }
    enum Loss for engine::Loss { Crash, WorkerDown, Dropped, Failed }
    enum FaultAction for engine::FaultAction { Fail, Drop, SkipAck, Delay, Deactivate, Crash, Outage }
}
