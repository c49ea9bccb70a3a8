//! What survives a failure: delivery guarantees, and the state that Flink's checkpoints hold.

use serde::Serialize;

use super::{Config, Tuple, Value, keys};

/// What becomes of a message that a failure interrupts; the weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Guarantee {
    #[default]
    AtMostOnce,
    AtLeastOnce,
}

impl Guarantee {
    /// What these settings ask of Flink 2; `None` if they name no guarantee that exists.
    pub fn on_flink(config: &Config) -> Option<Self> {
        match config.get(keys::FLINK_GUARANTEE).map(Value::as_str) {
            None | Some(Some("at-most-once")) => Some(Self::AtMostOnce),
            Some(Some("at-least-once")) => Some(Self::AtLeastOnce),
            Some(_) => None,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::AtMostOnce => "at most once",
            Self::AtLeastOnce => "at least once",
        }
    }
}

/// What a component's definition tells of how it fares in a failure. Of Java and of outside
/// programs it tells nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Recovery {
    /// It remembers something from one tuple to the next.
    pub keeps_state: bool,
    /// A spout that is known to emit without message ids.
    pub omits_message_ids: bool,
    /// How often a spout sends a failed message again, if it is known to give up.
    pub retries: Option<u64>,
}

/// A task's part of a Flink checkpoint.
#[derive(Clone, Debug, Default)]
pub struct SavedState {
    pub(crate) value: Value,
    /// The inputs that `value` refers to. A restored bolt has these, so they are not delivered again.
    pub(crate) tuples: Vec<Tuple>,
    /// Whether a restored spout still waits for the acks of the messages that it had sent.
    pub(crate) awaits_acks: bool,
}

impl From<Value> for SavedState {
    fn from(value: Value) -> Self {
        Self { value, ..Self::default() }
    }
}
