//! The ways in which the runtimes differ once their tasks are placed.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Switches;

/// The system to simulate.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Runtime {
    /// Apache Storm 2.8.
    #[default]
    Storm,
    /// JStorm 2.4.
    JStorm,
    /// Flink 1.7's Storm layer, bugs included.
    Flink,
    /// A sound translation to Flink 2.
    Flink2,
}

impl Runtime {
    pub(crate) const ALL: [Self; 4] = [Self::Storm, Self::JStorm, Self::Flink, Self::Flink2];

    /// Whether this is a translation to Flink, which is drawn on the right.
    pub(crate) fn is_flink(self) -> bool {
        matches!(self, Self::Flink | Self::Flink2)
    }

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

/// A runtime's rules, as data, so that executors need not know which runtime they serve.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    pub switches: Switches,
    pub acking: Acking,
    /// `None` if messages never time out.
    pub timeout: Option<Rotation>,
    /// JStorm's acker loses a fail that comes before the spout's message.
    pub loses_early_fails: bool,
    /// How long a spout sleeps on finding its pending gate shut.
    pub gate_sleep: Duration,
    /// JStorm: how long spouts wait at most for the topology to be ready.
    pub start_wait: Option<Duration>,
    /// A sender halts when it leaves a queue holding more than this many tuples…
    pub queue_capacity: usize,
    /// …and goes on when no more than this many of those are left.
    pub queue_resume: usize,
    pub ticks: Ticks,
    pub on_error: OnError,
    pub reported_error: ReportedError,
    pub arity: Arity,
    /// JStorm: emits on undeclared streams vanish, direct targets go unchecked, and a bolt's
    /// emit errors are only logged.
    pub lenient_emits: bool,
    /// Flink throws on every direct emit.
    pub direct_emits: bool,
    pub emit_returns_tasks: bool,
    /// Flink asks `reached_end` before each poll, and never deactivates a spout.
    pub finite_spouts: bool,
    /// Flink 2, at least once.
    pub checkpoints: Option<Checkpoints>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Checkpoints {
    pub interval: Duration,
    /// Without ackers, bolts need not ack, so what they hold is unknown.
    pub holds_inputs: bool,
    /// An input that a bolt has neither acked nor failed for so long counts as failed.
    pub timeout: Option<Duration>,
    /// How often a failed input comes again; `None` is until it succeeds.
    pub retries: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Acking {
    /// Ackers follow each tree.
    Tracked,
    /// Zero ackers: the spout is acked as soon as it emits.
    Immediate,
    /// Flink: message ids are discarded, and spouts hear nothing.
    Ignored,
    /// Flink 2, at least once: a spout hears its acks when a checkpoint completes, and never a fail.
    Checkpointed,
}

/// Timeouts by rotating buckets: an entry expires when it falls out of the last one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rotation {
    /// The configured message timeout.
    pub nominal: Duration,
    pub period: Duration,
    /// From a task's start to its first rotation.
    pub first_after: Duration,
    pub spout_buckets: u32,
    pub acker_buckets: u32,
    pub resettable: bool,
}

/// How a tick reaches its bolt, and what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ticks {
    /// Storm: behind the queued tuples, holding the period.
    Queued,
    /// JStorm: on the control queue, which is read first, holding the time in seconds.
    ControlQueue,
    /// Flink 2: from a timer, between two records, holding the period.
    Timer,
}

/// What an error in user code does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnError {
    RestartWorker,
    FailJob,
    /// From its last checkpoint. A job is one worker.
    RestartJob,
}

/// What `report_error` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ReportedError {
    Recorded,
    Fatal,
    Ignored,
}

/// What happens to an emit with the wrong number of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arity {
    /// An error, as in Storm's local mode.
    Exact,
    /// Flink: surplus values are dropped, and too few are an error.
    DropSurplus,
}
