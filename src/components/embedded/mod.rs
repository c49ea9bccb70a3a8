//! Flink 1.7's wrappers, which run one spout or bolt as an operator, without a topology.
//!
//! As there, the task's id is -1, its component is `__system`, and nothing is acked or failed.

mod null_terminating;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

pub use null_terminating::NullTerminatingSpout;

use crate::topology::{
    Bolt, ComponentContext, ComponentError, ComponentResult, Config, DEFAULT_STREAM, Emit, Host,
    Lineage, OutputCollector, OutputFieldsDeclarer, SYSTEM_COMPONENT, SYSTEM_TASK, Signal, Spout,
    SpoutOutputCollector, Stream, StreamSchema, TaskId, TopologyContext, Tuple, Value, keys,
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
struct Collector {
    config: Config,
    raw_streams: Vec<String>,
    records: VecDeque<FlinkRecord>,
    /// Whether a spout said that it has nothing more. No message ever fails, so that is final.
    is_exhausted: bool,
    streams: Vec<Stream>,
    now: Duration,
    fatal: Option<String>,
}

impl Collector {
    /// Checks the declared streams, and gives the context of a task that has no id.
    fn open(&mut self, declarer: OutputFieldsDeclarer) -> Result<TopologyContext, String> {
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
    fn conclude(&mut self, outcome: ComponentResult) -> ComponentResult {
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    New,
    Open,
    /// Ended, or failed like a job.
    Over,
}

macro_rules! methods_of_both_wrappers {
    () => {
        /// Makes these streams, of one field each, carry the bare value rather than a tuple.
        pub fn raw_outputs(mut self, streams: &[&str]) -> Self {
            self.collector.raw_streams = streams.iter().map(|&id| id.to_owned()).collect();
            self
        }

        /// Sets the configuration, which otherwise holds only a message timeout of 30 s.
        pub fn config(mut self, config: Config) -> Self {
            self.collector.config = config;
            self
        }
    };
}

/// A spout as a Flink source: an iterator over its records, which stops after an error.
///
/// It polls without idling until the spout has [`reached_end`](Spout::reached_end) or says that
/// it is done, so a plain spout goes on for ever. Dropping the wrapper closes the spout.
pub struct SpoutWrapper {
    spout: Box<dyn Spout>,
    collector: Collector,
    invocations: Option<i64>,
    stage: Stage,
    error: Option<ComponentError>,
}

impl SpoutWrapper {
    /// Wraps a spout, which is opened when the first record is asked for.
    pub fn new(spout: impl Spout + 'static) -> Self {
        let (spout, collector) = (Box::new(spout), Collector::default());
        Self { spout, collector, invocations: None, stage: Stage::New, error: None }
    }

    /// Ends after this many polls, whatever they emit and whatever `reached_end` says. A negative
    /// number ends at the first poll that emits nothing.
    pub fn number_of_invocations(mut self, polls: i64) -> Self {
        self.invocations = Some(polls);
        self
    }

    methods_of_both_wrappers!();

    /// Opens or polls the spout once, and says whether it goes on.
    fn advance(&mut self) -> Result<bool, ComponentError> {
        if self.stage == Stage::New {
            let mut declarer = OutputFieldsDeclarer::default();
            self.spout.declare_output_fields(&mut declarer);
            self.spout.open(&self.collector.open(declarer)?)?;
            self.stage = Stage::Open;
            let outcome =
                self.spout.activate(&mut SpoutOutputCollector { host: &mut self.collector });
            return self.collector.conclude(outcome).map(|()| true);
        }
        let has_ended = self.invocations.map_or_else(|| self.spout.reached_end(), |left| left == 0);
        if has_ended || self.collector.is_exhausted {
            return Ok(false);
        }
        let outcome =
            self.spout.next_tuple(&mut SpoutOutputCollector { host: &mut self.collector });
        self.collector.conclude(outcome)?;
        match &mut self.invocations {
            Some(..0) => return Ok(!self.collector.records.is_empty()),
            Some(left) => *left -= 1,
            None => {}
        }
        Ok(true)
    }

    fn close(&mut self) {
        if std::mem::replace(&mut self.stage, Stage::Over) == Stage::Open {
            self.spout.close();
        }
    }
}

impl Iterator for SpoutWrapper {
    type Item = Result<FlinkRecord, ComponentError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.collector.records.is_empty() && self.stage != Stage::Over {
            let outcome = self.advance();
            if !matches!(outcome, Ok(true)) {
                self.error = outcome.err();
                self.close();
            }
        }
        self.collector.records.pop_front().map(Ok).or_else(|| self.error.take().map(Err))
    }
}

impl Drop for SpoutWrapper {
    fn drop(&mut self) {
        self.close();
    }
}

/// A bolt as a Flink operator. It gets no ticks or timers. Dropping the wrapper cleans it up.
pub struct BoltWrapper {
    bolt: Box<dyn Bolt>,
    collector: Collector,
    input_fields: Vec<String>,
    stage: Stage,
}

impl BoltWrapper {
    /// Wraps a bolt, which is prepared when its first input comes.
    pub fn new(bolt: impl Bolt + 'static) -> Self {
        let (bolt, collector) = (Box::new(bolt), Collector::default());
        Self { bolt, collector, input_fields: Vec::new(), stage: Stage::New }
    }

    /// Names the fields of the input. Without this, a list or a bare value is read by position.
    pub fn input_schema(mut self, fields: &[&str]) -> Self {
        self.input_fields = fields.iter().map(|&field| field.to_owned()).collect();
        self
    }

    methods_of_both_wrappers!();

    /// Executes the bolt on one input: a list is a tuple, a map is an object with named fields,
    /// and anything else is a raw value. The input has no source component, stream or task.
    pub fn process(&mut self, input: impl Into<Value>) -> Result<Vec<FlinkRecord>, ComponentError> {
        let (fields, values) = match input.into() {
            Value::List(items) => (self.input_fields.clone(), items[..].into()),
            Value::Map(map) => {
                (map.keys().map(|it| it.to_string()).collect(), map.values().cloned().collect())
            }
            raw => (self.input_fields.clone(), [raw].into_iter().collect()),
        };
        let schema = StreamSchema { component: String::new(), stream: String::new(), fields };
        let outcome = self.execute(&Tuple::detached(schema.intern(), SYSTEM_TASK, values));
        let records = self.collector.records.drain(..).collect();
        self.collector.conclude(outcome).map(|()| records).inspect_err(|_| self.cleanup())
    }

    fn execute(&mut self, input: &Tuple) -> ComponentResult {
        match self.stage {
            Stage::Over => return Err("an earlier error has failed the job".into()),
            Stage::Open => {}
            Stage::New => {
                let mut declarer = OutputFieldsDeclarer::default();
                self.bolt.declare_output_fields(&mut declarer);
                self.bolt.prepare(&self.collector.open(declarer)?)?;
                self.stage = Stage::Open;
                self.bolt.start(&mut OutputCollector::new(&mut self.collector))?;
            }
        }
        self.bolt.execute(input, &mut OutputCollector::new(&mut self.collector))
    }

    fn cleanup(&mut self) {
        if std::mem::replace(&mut self.stage, Stage::Over) == Stage::Open {
            self.bolt.cleanup();
        }
    }
}

impl Drop for BoltWrapper {
    fn drop(&mut self) {
        self.cleanup();
    }
}

#[cfg(test)]
mod tests;
