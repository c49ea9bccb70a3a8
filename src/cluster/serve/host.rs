//! Turns a component's emits, acks and signals into multilang messages.

use std::io::{self, BufWriter, StdoutLock, Write};
use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::{Result, ServeError};
use crate::cluster::typed_json;
use crate::components::framing::{frame, read_value, write_value};
use crate::topology::{
    Anchor, Anchors, Component, ComponentResult, DEFAULT_STREAM, Emit, Host, Lineage, LogLevel,
    RootId, Signal, Stream, TaskId, TupleId, Value,
};

/// Storm 2.6 and later cast a direct emit's task to `Long`, but parse a small number as an
/// `Integer`. With this added it parses as a `Long`, and Storm's cast to `int` takes it off again.
const PARSES_AS_LONG: i64 = 1 << 32;

pub(super) struct ShellHost {
    /// Whether the other side speaks the Flink job's dialect.
    pub is_flink: bool,
    /// Whether emits tell their anchors and message ids.
    pub tracks_messages: bool,
    output: BufWriter<StdoutLock<'static>>,
    output_error: Option<io::Error>,
    streams: Vec<Stream>,
    started: Instant,
    pub clock_at_start: Duration,
    last_id: u64,
    /// Storm's ids of the inputs that are not yet acked or failed. It dies on any other.
    open_inputs: FxHashMap<TupleId, Json>,
    /// A spout's message ids, by the numbers that stand for them, which JSON cannot blur.
    pub pending: FxHashMap<u64, Value>,
    fatal_error: Option<String>,
    pub emits: u64,
    pub wake_at: Option<Duration>,
    pub is_exhausted: bool,
    pub is_done: bool,
}

impl ShellHost {
    pub fn new(component: &Component, is_flink: bool) -> Self {
        Self {
            is_flink,
            tracks_messages: !is_flink,
            output: BufWriter::new(io::stdout().lock()),
            output_error: None,
            streams: component.streams.clone(),
            started: Instant::now(),
            clock_at_start: Duration::ZERO,
            last_id: 0,
            open_inputs: FxHashMap::default(),
            pending: FxHashMap::default(),
            fatal_error: None,
            emits: 0,
            wake_at: None,
            is_exhausted: false,
            is_done: false,
        }
    }

    pub fn decode(&self, json: &Json) -> Value {
        if self.is_flink { typed_json::decode(json) } else { read_value(json) }
    }

    /// Queues a message. An error shows at the next [`flush`](Self::flush).
    pub fn send(&mut self, message: &Json) {
        if let Err(error) = self.output.write_all(&frame(message)) {
            self.output_error.get_or_insert(error);
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output_error.take().map_or_else(|| self.output.flush(), Err)
    }

    pub fn sync(&mut self, more_may_come: bool) -> io::Result<()> {
        self.send(&json!({"command": "sync", "more": more_may_come}));
        self.flush()
    }

    /// Ends a call into the component, which may have failed by itself or through a bad emit.
    pub fn end_call(&mut self, result: ComponentResult) -> Result {
        match self.fatal_error.take() {
            Some(reason) => Err(ServeError::Component(reason.into())),
            None => result.map_err(ServeError::Component),
        }
    }

    /// Names an input, which is tracked if Storm gave it an id.
    pub fn register_input(&mut self, storm_id: Option<Json>) -> Lineage {
        let id = TupleId(self.next_id());
        let Some(storm_id) = storm_id else { return Lineage { id, anchors: Anchors::NONE } };
        self.open_inputs.insert(id, storm_id);
        // Storm keeps the real ledger; an anchor only tells the bolt that there is one.
        Lineage { id, anchors: Anchors::One(Anchor { root: RootId(NonZeroU64::MIN), edge: 0 }) }
    }

    /// The cluster's id of an input that is not yet acked or failed.
    pub fn open_input(&self, tuple: &Lineage) -> Option<&Json> {
        self.open_inputs.get(&tuple.id)
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn close_input(&mut self, command: &str, tuple: &Lineage) {
        if let Some(id) = self.open_inputs.remove(&tuple.id) {
            self.send(&json!({"command": command, "id": id}));
        }
    }

    fn log(&mut self, level: LogLevel, text: &str) {
        self.send(&json!({"command": "log", "level": level as u8, "msg": text}));
    }

    fn emit_error(&self, stream: &str, values: usize) -> Option<String> {
        let Some(declared) = self.streams.iter().find(|declared| declared.id == stream) else {
            return Some(format!("it emits on stream `{stream}`, which it does not declare"));
        };
        let fields = (declared.fields.len() != values).then(|| declared.fields.join(", "))?;
        Some(format!("it emits {values} values on stream `{stream}`, whose fields are [{fields}]"))
    }
}

impl Host for ShellHost {
    fn emit(&mut self, emit: Emit<'_>) {
        let stream = emit.stream.unwrap_or(DEFAULT_STREAM);
        if let Some(reason) = self.emit_error(stream, emit.values.len()) {
            self.fatal_error.get_or_insert(reason);
            return;
        }
        let is_storm = !self.is_flink;
        let encode = if is_storm { write_value } else { typed_json::encode };
        let values: Json = emit.values.iter().map(encode).collect();
        let mut message = json!({"command": "emit", "stream": stream, "tuple": values});
        if let Some(task) = emit.direct_task {
            message["task"] = (i64::from(task) + if is_storm { PARSES_AS_LONG } else { 0 }).into();
        }
        if self.tracks_messages {
            let anchors = emit.anchors.iter().filter_map(|anchor| self.open_inputs.get(&anchor.id));
            message["anchors"] = anchors.cloned().collect();
            message["need_task_ids"] = false.into();
        }
        if let Some(id) = emit.message_id.filter(|_| self.tracks_messages) {
            let number = self.next_id();
            self.pending.insert(number, id);
            message["id"] = number.into();
        }
        self.emits += 1;
        self.send(&message);
    }

    fn ack(&mut self, tuple: &Lineage) {
        self.close_input("ack", tuple);
    }

    fn fail(&mut self, tuple: &Lineage) {
        self.close_input("fail", tuple);
    }

    /// Storm's protocol has no message for it.
    fn reset_timeout(&mut self, tuple: &Lineage) {
        if let Some(id) = self.open_input(tuple).filter(|_| self.is_flink) {
            self.send(&json!({"command": "reset", "id": id}));
        }
    }

    fn signal(&mut self, signal: Signal) {
        match signal {
            Signal::Log(level, text) => self.log(level, &text),
            Signal::ReportError(text) => self.send(&json!({"command": "error", "msg": text})),
            Signal::GaveUp(id) => self.log(LogLevel::Warn, &format!("gave up on message {id}")),
            Signal::Done => self.is_done = true,
            Signal::Exhausted => self.is_exhausted = true,
            Signal::WakeAt(time) => self.wake_at = Some(time),
            Signal::CancelWake => self.wake_at = None,
            // The rest is for a simulation's reports and findings.
            _ => {}
        }
    }

    fn now(&self) -> Duration {
        self.clock_at_start + self.started.elapsed()
    }

    fn recipients(&self) -> Option<&[TaskId]> {
        None
    }

    fn fatal_error(&mut self) -> Option<&str> {
        self.fatal_error.as_deref()
    }
}
