//! Why a runtime cannot run a topology.

use std::fmt;

use super::Runtime;
use crate::topology::{DEFAULT_STREAM, Grouping, Subscription, keys};

/// Every reason why a runtime cannot run a topology. Its `Display` lists them with their remedies.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) struct Refused {
    pub runtime: Runtime,
    /// Never empty. The real system would stop at the first.
    pub refusals: Vec<Refusal>,
}

/// One reason, and where it lies. Its `Display` is a sentence that names the place.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    /// The component to change; empty if the fault is the whole topology's.
    pub component: String,
    /// The edges at fault, as positions in `Topology::subscriptions`.
    pub subscriptions: Vec<usize>,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    ZeroTimeout,
    /// JStorm allows few characters in the id of a component or a stream.
    BadId {
        id: String,
    },
    TooManyTasks {
        tasks: usize,
        limit: usize,
    },
    /// `input` is named as in [`input_name`].
    Grouping {
        grouping: Grouping,
        input: String,
    },
    DirectStream {
        stream: String,
    },
    TooManyFields {
        stream: String,
        fields: usize,
    },
    UnknownField {
        field: String,
        input: String,
    },
    KeyLengths {
        inputs: [String; 2],
        lengths: [usize; 2],
    },
    Cycle {
        members: Vec<String>,
    },
    SystemInput {
        input: String,
    },
    NoInputs,
    NoOperators,
}

/// An input as messages quote it: the component, and the stream unless it is the default one.
pub(super) fn input_name(subscription: &Subscription) -> String {
    let (from, stream) = (subscription.from.escape_debug(), subscription.stream.escape_debug());
    if subscription.stream == DEFAULT_STREAM {
        format!("`{from}`")
    } else {
        format!("stream `{stream}` of `{from}`")
    }
}

impl Refusal {
    pub(super) fn at(component: &str, cause: Cause) -> Self {
        Self { component: component.to_owned(), subscriptions: Vec::new(), cause }
    }

    pub(super) fn of_topology(cause: Cause) -> Self {
        Self::at("", cause)
    }

    pub(super) fn on(self, subscriptions: impl IntoIterator<Item = usize>) -> Self {
        Self { subscriptions: subscriptions.into_iter().collect(), ..self }
    }

    /// How to mend it.
    pub fn remedy(&self) -> &'static str {
        match self.cause {
            Cause::ZeroTimeout => {
                "give it a positive value, or set topology.enable.message.timeouts to false"
            }
            Cause::BadId { .. } => "use only ASCII letters, digits and - _ / . $ < > ( ) # :",
            Cause::TooManyTasks { .. } => "lower its parallelism, or the setting that raises it",
            Cause::Grouping { grouping: Grouping::None, .. } => {
                "use shuffle, or the `flink2` runtime"
            }
            Cause::Grouping { grouping: Grouping::PartialKey(_), .. } => {
                "use fields or shuffle, or the `flink2` runtime"
            }
            Cause::Grouping { grouping: Grouping::Direct, .. } | Cause::DirectStream { .. } => {
                "group an ordinary stream by a field, or use the `flink2` runtime"
            }
            Cause::Grouping { .. } => {
                "a Flink partitioner picks exactly one subtask, so emit one tuple for each \
                 destination and group by a field that names it"
            }
            Cause::TooManyFields { .. } => {
                "pack some fields into one list or map, or use the `flink2` runtime"
            }
            Cause::UnknownField { .. } => "group by a field of the stream that it reads",
            Cause::KeyLengths { .. } => {
                "group both by the same number of fields, or use the `flink2` runtime"
            }
            Cause::Cycle { .. } => "send the feedback through an outside queue that a spout reads",
            Cause::SystemInput { .. } => "remove that input; ticks need no subscription",
            Cause::NoInputs => "give it an input, or remove it",
            Cause::NoOperators => "add a bolt",
        }
    }
}

impl Cause {
    /// A short name for JSON.
    pub fn name(&self) -> &'static str {
        self.labels().0
    }

    /// Its name, and a few words to put beside the refused part.
    pub(super) fn labels(&self) -> (&'static str, &'static str) {
        match self {
            Self::ZeroTimeout => ("zero-timeout", "no message timeout"),
            Self::BadId { .. } => ("bad-id", "a character that JStorm forbids"),
            Self::TooManyTasks { .. } => ("too-many-tasks", "too many tasks"),
            Self::Grouping { .. } => ("unsupported-grouping", "this grouping has no translation"),
            Self::DirectStream { .. } => ("direct-stream", "declares a direct stream"),
            Self::TooManyFields { .. } => ("too-many-fields", "more than 24 fields"),
            Self::UnknownField { .. } => ("unknown-field", "the key is not in this stream"),
            Self::KeyLengths { .. } => ("key-lengths", "merged keys differ in length"),
            Self::Cycle { .. } => ("cycle", "part of a cycle"),
            Self::SystemInput { .. } => ("system-input", "reads a system stream"),
            Self::NoInputs => ("no-inputs", "has no input"),
            Self::NoOperators => ("no-operators", "no operator"),
        }
    }

    /// What Flink 1.7's layer throws for it.
    pub fn exception(&self) -> &'static str {
        match self {
            Self::Grouping { .. } | Self::DirectStream { .. } | Self::KeyLengths { .. } => {
                "UnsupportedOperationException"
            }
            Self::ZeroTimeout
            | Self::BadId { .. }
            | Self::TooManyTasks { .. }
            | Self::TooManyFields { .. }
            | Self::UnknownField { .. } => "IllegalArgumentException",
            Self::Cycle { .. } | Self::SystemInput { .. } => "RuntimeException",
            Self::NoInputs => "NoSuchElementException",
            Self::NoOperators => "IllegalStateException",
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = self.component.escape_debug();
        match &self.cause {
            Cause::ZeroTimeout => write!(out, "{} is 0", keys::MESSAGE_TIMEOUT_SECS),
            Cause::BadId { id } if *id == self.component => {
                write!(out, "JStorm forbids the id `{at}`")
            }
            Cause::BadId { id } => {
                write!(out, "JStorm forbids the stream id `{}` of `{at}`", id.escape_debug())
            }
            Cause::TooManyTasks { tasks, limit } => {
                write!(out, "`{at}` has {tasks} tasks, which breaks the limit of {limit}")
            }
            Cause::Grouping { grouping, input } => write!(
                out,
                "`{at}` reads {input} with a {} grouping, which has no translation",
                grouping.name()
            ),
            Cause::DirectStream { stream } => write!(
                out,
                "`{at}` declares `{}` as a direct stream, which has no translation",
                stream.escape_debug()
            ),
            Cause::TooManyFields { stream, fields } => write!(
                out,
                "stream `{}` of `{at}` has {fields} fields, and only 24 fit in a Flink tuple \
                 beside the sender's task id",
                stream.escape_debug()
            ),
            Cause::UnknownField { field, input } => write!(
                out,
                "`{at}` groups {input} by `{}`, which is not a field of that stream",
                field.escape_debug()
            ),
            Cause::KeyLengths { inputs: [first, second], lengths: [left, right] } => write!(
                out,
                "`{at}` groups {first} and {second} by keys of {left} and {right} fields, which \
                 Flink cannot connect"
            ),
            Cause::Cycle { members } if members.len() == 1 => {
                write!(out, "`{at}` reads its own output, and a Flink job has no cycles")
            }
            Cause::Cycle { members } => {
                let quoted = members.iter().map(|id| format!("`{}`", id.escape_debug()));
                let members = quoted.collect::<Vec<_>>().join(", ");
                write!(out, "{members} form a cycle, and a Flink job has none")
            }
            Cause::SystemInput { input } => {
                write!(out, "`{at}` reads {input}, which does not exist on Flink")
            }
            Cause::NoInputs => {
                write!(out, "the bolt `{at}` has no input, and an operator needs one")
            }
            Cause::NoOperators => out.write_str("there is no bolt, so the job has no operator"),
        }
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the `{}` runtime refuses this topology:", self.runtime)?;
        for refusal in &self.refusals {
            write!(out, "\n  {refusal}: {}", refusal.remedy())?;
        }
        Ok(())
    }
}
