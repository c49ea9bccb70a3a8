//! What a wrapped component emits into, and is told, when there is no topology around it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::topology::{
    ComponentContext, ComponentResult, Config, DEFAULT_STREAM, Emit, Host, Lineage,
    OutputFieldsDeclarer, SYSTEM_COMPONENT, SYSTEM_TASK, Signal, Stream, TaskId, TopologyContext,
    Value, keys,
};

/// Flink's widest tuple.
const MAX_FIELDS: usize = 25;

/// What a wrapper emits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlinkRecord {
    /// The stream that it was emitted on.
    pub stream: String,
    /// A list of the declared fields' values; on a raw stream, the bare value.
    pub value: Value,
}

#[derive(Default)]
pub(super) struct Collector {
    pub config: Config,
    pub raw_streams: Vec<String>,
    pub records: VecDeque<FlinkRecord>,
    /// Whether a spout said that it has nothing more. No message ever fails, so that is final.
    pub is_exhausted: bool,
    streams: Vec<Stream>,
    now: Duration,
    fatal: Option<String>,
}

impl Collector {
    /// Checks the declared streams, and gives the context of a task that has no id.
    pub fn open(&mut self, declarer: OutputFieldsDeclarer) -> Result<TopologyContext, String> {
        self.streams = declarer.streams;
        for Stream { id, fields, direct } in &self.streams {
            if *direct {
                return Err(format!("stream `{id}` is direct, which Flink does not support"));
            }
            if fields.len() > MAX_FIELDS {
                return Err(format!("stream `{id}` has more than Flink's {MAX_FIELDS} fields"));
            }
        }
        let has_one_field = |id| self.streams.iter().any(|s| s.id == id && s.fields.len() == 1);
        if let Some(id) = self.raw_streams.iter().find(|id| !has_one_field(id.as_str())) {
            return Err(format!("stream `{id}` must be declared with one field to be raw"));
        }
        let config = Config::new().set(keys::MESSAGE_TIMEOUT_SECS, 30).merged(&self.config);
        let component = SYSTEM_COMPONENT.to_owned();
        let shared = ComponentContext { component, config, restricted: true, ..Default::default() };
        Ok(TopologyContext { shared: Arc::new(shared), task_id: SYSTEM_TASK, ..Default::default() })
    }

    /// The outcome of a call, in which a bad emit counts before the code's own error.
    pub fn conclude(&mut self, outcome: ComponentResult) -> ComponentResult {
        self.fatal.take().map_or(outcome, |message| Err(message.into()))
    }

    fn record(&self, emit: Emit<'_>) -> Result<FlinkRecord, String> {
        let id = emit.stream.unwrap_or(DEFAULT_STREAM);
        if emit.direct_task.is_some() {
            return Err("Flink does not support direct emits".to_owned());
        }
        let stream = self.streams.iter().find(|stream| stream.id == id);
        let width = stream.ok_or_else(|| format!("stream `{id}` is not declared"))?.fields.len();
        let values = emit.values.get(..width);
        let values = values.ok_or_else(|| format!("stream `{id}` takes {width} values"))?;
        let is_raw = self.raw_streams.iter().any(|raw| raw == id);
        let value = if is_raw { values[0].clone() } else { Value::List(values.into()) };
        Ok(FlinkRecord { stream: id.to_owned(), value })
    }
}

impl Host for Collector {
    fn emit(&mut self, emit: Emit<'_>) {
        if self.fatal.is_none() {
            match self.record(emit) {
                Ok(record) => self.records.push_back(record),
                Err(message) => self.fatal = Some(message),
            }
        }
    }

    fn ack(&mut self, _: &Lineage) {}

    fn fail(&mut self, _: &Lineage) {}

    fn reset_timeout(&mut self, _: &Lineage) {}

    fn signal(&mut self, signal: Signal) {
        match signal {
            Signal::Done | Signal::Exhausted => self.is_exhausted = true,
            Signal::WakeAt(time) => self.now = self.now.max(time),
            _ => {}
        }
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn recipients(&self) -> Option<&[TaskId]> {
        None
    }

    fn fatal_error(&mut self) -> Option<&str> {
        self.fatal.as_deref()
    }
}
