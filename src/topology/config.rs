//! Settings under Storm's own keys.

use std::time::Duration;

use indexmap::IndexMap;

use super::Value;

/// The settings that more than one part of the simulation reads.
pub(crate) mod keys {
    pub const MAX_SPOUT_PENDING: &str = "topology.max.spout.pending";
    pub const MESSAGE_TIMEOUT_SECS: &str = "topology.message.timeout.secs";
    pub const ENABLE_MESSAGE_TIMEOUTS: &str = "topology.enable.message.timeouts";
    pub const TICK_TUPLE_FREQ_SECS: &str = "topology.tick.tuple.freq.secs";
    pub const ACKER_EXECUTORS: &str = "topology.acker.executors";
    pub const WORKERS: &str = "topology.workers";
    pub const MAX_TASK_PARALLELISM: &str = "topology.max.task.parallelism";
    pub const RECEIVE_BUFFER_SIZE: &str = "topology.executor.receive.buffer.size";
    pub const DISABLE_LOAD_AWARE: &str = "topology.disable.loadaware.messaging";
    pub const FLINK_GUARANTEE: &str = "flink.guarantee";
    pub const FLINK_CHECKPOINT_INTERVAL_MS: &str = "flink.checkpoint.interval.ms";
}

/// A topology's or a component's configuration, in the order in which it was set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config(IndexMap<String, Value>);

impl Config {
    /// An empty configuration.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a key, such as `topology.max.spout.pending`.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<Value>) -> &mut Self {
        self.0.insert(key.into(), value.into());
        self
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Every key with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// This configuration with `overrides` laid over it.
    pub(crate) fn merged(&self, overrides: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(overrides.0.clone()).collect())
    }

    /// A number of zero or more; Storm also takes one in quotes.
    fn number(&self, key: &str) -> Option<f64> {
        let value = self.get(key)?;
        value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|&n| n >= 0.0)
    }

    pub(crate) fn count(&self, key: &str) -> Option<usize> {
        self.number(key).map(|number| number as usize)
    }

    pub(crate) fn seconds(&self, key: &str) -> Option<Duration> {
        Duration::try_from_secs_f64(self.number(key)?).ok()
    }

    pub(crate) fn has_window_length(&self) -> bool {
        self.0.keys().any(|key| key.starts_with("topology.bolts.window.length"))
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        let value = self.get(key)?;
        value.as_bool().or_else(|| value.as_str()?.to_ascii_lowercase().parse().ok())
    }
}
