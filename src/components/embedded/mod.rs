//! Flink 1.7's wrappers, which run one spout or bolt as an operator, without a topology.
//!
//! As there, the task's id is -1, its component is `__system`, and nothing is acked or failed.

mod collector;
mod null_terminating;

use collector::Collector;
pub use collector::FlinkRecord;
pub use null_terminating::NullTerminatingSpout;

use crate::topology::{
    Bolt, ComponentError, ComponentResult, Config, OutputCollector, OutputFieldsDeclarer,
    SYSTEM_TASK, Spout, SpoutOutputCollector, StreamSchema, Tuple, Value,
};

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
            Value::Map(object) => (
                object.keys().map(ToString::to_string).collect(),
                object.values().cloned().collect(),
            ),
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
