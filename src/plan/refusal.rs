//! Why a runtime cannot run a topology.

use itertools::Itertools;

use super::Runtime;

/// The remedy for a spout that cannot be at least once.
pub(crate) const GIVE_MESSAGE_IDS: &str = "give its messages ids or, if they may be lost, set \
    `flink.guarantee: at-most-once` in its own `config`";

/// Every reason why a runtime cannot run a topology. Its `Display` lists them with their remedies.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "the `{runtime}` runtime refuses this topology:{}",
    refusals.iter().map(|it| format!("\n  {it}: {}", it.remedy)).join("")
)]
pub(crate) struct Refused {
    pub runtime: Runtime,
    /// Never empty. The real system would stop at the first.
    pub refusals: Vec<Refusal>,
}

/// One reason, and where it lies. Its `Display` is a sentence that names the place.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Refusal {
    /// The component to change; empty if the fault is the whole topology's.
    pub component: String,
    /// The edges at fault, as positions in `Topology::subscriptions`.
    pub subscriptions: Vec<usize>,
    pub cause: Cause,
    message: String,
    remedy: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Cause {
    ZeroTimeout,
    BatchTooLarge,
    BadId,
    TooManyTasks,
    UnsupportedGrouping,
    DirectStream,
    TooManyFields,
    UnknownField,
    KeyLengths,
    Cycle,
    SystemInput,
    NoInputs,
    NoOperators,
    Trident,
    NoGuarantee,
}

/// A user's name, as messages quote it.
pub(super) fn quoted(id: &str) -> String {
    format!("`{}`", id.escape_debug())
}

impl Refusal {
    pub(super) fn new(cause: Cause, at: &str, message: String, remedy: &'static str) -> Self {
        Self { component: at.to_owned(), subscriptions: Vec::new(), cause, message, remedy }
    }

    pub(super) fn too_many_tasks(at: &str, tasks: usize, limit: usize) -> Self {
        let message =
            format!("{} has {tasks} tasks, which breaks the limit of {limit}", quoted(at));
        let remedy = "lower its parallelism, or the setting that raises it";
        Self::new(Cause::TooManyTasks, at, message, remedy)
    }

    pub(super) fn on(self, subscriptions: impl IntoIterator<Item = usize>) -> Self {
        Self { subscriptions: subscriptions.into_iter().collect(), ..self }
    }

    /// How to mend it.
    pub fn remedy(&self) -> &'static str {
        self.remedy
    }
}

impl Cause {
    /// A short name for JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// A few words to put beside the refused part.
    pub(super) fn note(self) -> &'static str {
        match self {
            Self::ZeroTimeout => "no message timeout",
            Self::BatchTooLarge => "batches too large for the queues",
            Self::BadId => "a character that JStorm forbids",
            Self::TooManyTasks => "too many tasks",
            Self::UnsupportedGrouping => "this grouping has no translation",
            Self::DirectStream => "declares a direct stream",
            Self::TooManyFields => "more than 24 fields",
            Self::UnknownField => "the key is not in this stream",
            Self::KeyLengths => "merged keys differ in length",
            Self::Cycle => "part of a cycle",
            Self::SystemInput => "reads a system stream",
            Self::NoInputs => "has no input",
            Self::NoOperators => "no operator",
            Self::Trident => "Trident has no translation",
            Self::NoGuarantee => "not at least once",
        }
    }

    /// What Flink 1.7's layer throws for it.
    pub fn exception(self) -> &'static str {
        match self {
            Self::UnsupportedGrouping | Self::DirectStream | Self::KeyLengths | Self::Trident => {
                "UnsupportedOperationException"
            }
            Self::Cycle | Self::SystemInput => "RuntimeException",
            Self::NoInputs => "NoSuchElementException",
            Self::NoOperators => "IllegalStateException",
            _ => "IllegalArgumentException",
        }
    }
}
