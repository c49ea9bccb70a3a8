//! What a scenario demands of a run, as plain data.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::{EventKinds, Outcome, Status};
use crate::plan::Runtime;
use crate::services::DrpcOutcome;
use crate::topology::{CHECKPOINT_STREAM, Finding, FindingCode, Predicate, StreamSchema, Value};

/// One check. An entry of `expect` with several keys, such as `acked` and `failed`, makes several.
#[derive(Clone)]
pub(crate) struct Expectation {
    pub check: Check,
    /// The runtimes on which it holds; empty means all.
    pub runtimes: Vec<Runtime>,
    /// Where it was written, as `file:line:column`.
    pub origin: Option<String>,
}

#[derive(Clone)]
pub(crate) enum Check {
    /// What the bolt `at` received, ticks aside.
    Received {
        at: String,
        from: Option<String>,
        stream: Option<String>,
        check: Received,
    },
    /// How the messages of the spout `at` ended.
    Messages {
        at: String,
        check: Messages,
    },
    Finding(FindingPattern),
    NoFinding(FindingPattern),
    Status(Status),
    /// When the run ended.
    Time(Bounds<Duration>),
    /// What a topic holds at the end.
    Records {
        topic: String,
        check: Received,
    },
    /// How many of its records lie beyond a group's commits.
    Lag {
        topic: String,
        group: String,
        bounds: Bounds<u64>,
    },
    /// What became of every call of a function, or of those with these `args`.
    Drpc {
        function: String,
        args: Option<String>,
        outcome: DrpcOutcome,
    },
}

#[derive(Clone)]
pub(crate) enum Received {
    Count(Bounds<u64>),
    /// Exactly these, in any order.
    Tuples(Vec<Vec<Value>>),
    /// At least these; a row listed twice must arrive twice.
    Contains(Vec<Vec<Value>>),
    Every(Arc<dyn Predicate>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Messages {
    /// How many ended so. A timeout also counts as failed.
    Count(Outcome, Bounds<u64>),
    /// The time from emit to ack, of the messages that were acked.
    CompleteLatency {
        /// As Storm's UI shows it.
        mean: Bounds<Duration>,
        /// The most that each of [`PERCENTILES`] may be.
        percentiles: [Option<Duration>; PERCENTILES.len()],
    },
}

/// Each key, with the percentage of messages that must keep within its duration.
pub(crate) const PERCENTILES: [(&str, u64); 3] = [("p50", 50), ("p99", 99), ("worst", 100)];

/// A range that includes its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds<T> {
    pub min: Option<T>,
    pub max: Option<T>,
}

/// Findings of one kind, anywhere or at one component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FindingPattern {
    pub code: FindingCode,
    pub at: Option<String>,
}

/// Findings that do not fail a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Allow {
    pub pattern: FindingPattern,
    /// Where it was written, as `file:line:column`.
    pub origin: Option<String>,
}

impl Expectation {
    /// How messages speak of it.
    pub fn name(&self) -> String {
        let origin = self.origin.as_ref();
        origin.map_or("an expectation".into(), |origin| format!("the expectation at {origin}"))
    }

    pub fn applies_to(&self, runtime: Runtime) -> bool {
        self.runtimes.is_empty() || self.runtimes.contains(&runtime)
    }
}

impl Check {
    /// What `every` sees of a record. A row is the first two.
    pub const RECORD_FIELDS: [&str; 4] = ["key", "value", "partition", "offset"];

    /// The bolt whose input it is about.
    pub fn bolt(&self) -> Option<&String> {
        if let Self::Received { at, .. } = self { Some(at) } else { None }
    }

    /// Whether it is about tuples that come on this stream. Checkpoints count only by name.
    pub fn covers(&self, schema: &StreamSchema) -> bool {
        let Self::Received { from, stream, .. } = self else { return false };
        from.as_ref().is_none_or(|from| *from == schema.component)
            && stream.as_ref().map_or(schema.stream != CHECKPOINT_STREAM, |it| *it == schema.stream)
    }

    /// Whether it asks that no tuple comes.
    pub fn wants_nothing(&self) -> bool {
        match self {
            Self::Received { check: Received::Count(bounds), .. } => bounds.max == Some(0),
            Self::Received { check: Received::Tuples(rows), .. } => rows.is_empty(),
            _ => false,
        }
    }

    /// Its narrowing, such as " from `counter`".
    pub fn scope(&self) -> String {
        let Self::Received { from, stream, .. } = self else { return String::new() };
        let from = from.iter().map(|from| format!(" from `{from}`"));
        from.chain(stream.iter().map(|stream| format!(" on stream `{stream}`"))).collect()
    }

    /// The events that it is about.
    pub fn events(&self) -> EventKinds {
        match self {
            Self::Received { .. } => EventKinds::EXECUTED,
            Self::Messages { .. } => EventKinds::MESSAGE_ENDED,
            _ => EventKinds::NONE,
        }
    }
}

impl Outcome {
    pub fn counts_as(self, wanted: Self) -> bool {
        self == wanted || (self, wanted) == (Self::TimedOut, Self::Failed)
    }

    pub fn verb(self) -> &'static str {
        match self {
            Self::Acked => "acked",
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
        }
    }
}

impl fmt::Debug for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Expectation").field("origin", &self.origin).finish_non_exhaustive()
    }
}

impl<T: Copy + PartialOrd> Bounds<T> {
    pub fn exactly(value: T) -> Self {
        Self { min: Some(value), max: Some(value) }
    }

    pub fn contains(&self, value: T) -> bool {
        self.min.is_none_or(|min| min <= value) && self.max.is_none_or(|max| value <= max)
    }
}

impl FindingPattern {
    pub fn matches(&self, finding: &Finding) -> bool {
        self.code == finding.code && self.at.as_ref().is_none_or(|at| *at == finding.component)
    }
}

impl fmt::Display for FindingPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.code)?;
        self.at.iter().try_for_each(|at| write!(out, " at `{at}`"))
    }
}
