//! Tuples, and the ids that tie them to their spout messages.

use std::collections::BTreeSet;
use std::fmt;
use std::num::NonZeroU64;
use std::sync::Arc;

use parking_lot::Mutex;

use super::index::{EdgeIx, StreamIx, TaskIx};
use super::{Value, Values};

/// A task's number within its topology. Numbering starts at 1 and differs by runtime.
pub type TaskId = i32;

/// The stream that is used when none is named.
pub const DEFAULT_STREAM: &str = "default";
pub(crate) const SYSTEM_COMPONENT: &str = "__system";
pub(crate) const TICK_STREAM: &str = "__tick";
pub(crate) const SYSTEM_TASK: TaskId = -1;

/// Names one delivery: a tuple sent to three tasks has three ids. The same in every replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TupleId(pub u64);

/// Names one tracked spout emit. Each retry of a message gets a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RootId(pub NonZeroU64);

impl From<TupleId> for u64 {
    fn from(id: TupleId) -> Self {
        id.0
    }
}

impl From<RootId> for u64 {
    fn from(id: RootId) -> Self {
        id.0.get()
    }
}

/// A tuple's entry in the XOR ledger of one tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Anchor {
    pub root: RootId,
    pub edge: u64,
}

/// The trees that a tuple belongs to. Nearly always one or none, which fit in two words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Anchors {
    One(Anchor),
    Other(Option<Arc<Vec<Anchor>>>),
}

impl Anchors {
    pub const NONE: Self = Self::Other(None);

    #[inline]
    pub fn are_several(&self) -> bool {
        matches!(self, Self::Other(Some(_)))
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Self::Other(None))
    }

    #[inline]
    pub fn as_slice(&self) -> &[Anchor] {
        match self {
            Self::One(anchor) => std::slice::from_ref(anchor),
            Self::Other(None) => &[],
            Self::Other(Some(anchors)) => anchors,
        }
    }
}

impl From<Vec<Anchor>> for Anchors {
    fn from(anchors: Vec<Anchor>) -> Self {
        match anchors[..] {
            [] => Self::NONE,
            [anchor] => Self::One(anchor),
            _ => Self::Other(Some(Arc::new(anchors))),
        }
    }
}

/// All that acking needs to know of a tuple.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lineage {
    pub id: TupleId,
    pub anchors: Anchors,
}

impl Lineage {
    /// The lineage of every tick, and of tuples made outside a run.
    pub const NONE: Self = Self { id: TupleId(0), anchors: Anchors::NONE };

    /// Whether a spout is waiting for this tuple's ack.
    #[inline]
    pub fn is_tracked(&self) -> bool {
        !self.anchors.is_none()
    }
}

/// Where a tuple goes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Address {
    pub stream: StreamIx,
    pub edge: EdgeIx,
    pub task: TaskIx,
}

/// One component's stream and the names of its fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StreamSchema {
    pub component: String,
    pub stream: String,
    pub fields: Vec<String>,
}

impl StreamSchema {
    pub fn tick() -> &'static Self {
        let (component, stream) = (SYSTEM_COMPONENT.into(), TICK_STREAM.into());
        Self { component, stream, fields: vec!["rate_secs".into()] }.intern()
    }

    /// The process's one copy of this schema, which is never freed. Every tuple points to its
    /// schema, and a reference count would be written by all threads at once.
    pub fn intern(self) -> &'static Self {
        static INTERNED: Mutex<BTreeSet<&StreamSchema>> = Mutex::new(BTreeSet::new());
        let mut interned = INTERNED.lock();
        let schema = interned.get(&self).copied().unwrap_or_else(|| Box::leak(Box::new(self)));
        interned.insert(schema);
        schema
    }
}

/// A list of named values as a bolt receives it. Clone it to ack or anchor it in a later call.
#[derive(Clone, Debug)]
pub struct Tuple {
    pub(crate) schema: &'static StreamSchema,
    pub(crate) source_task: TaskId,
    pub(crate) values: Values,
    pub(crate) lineage: Lineage,
    pub(crate) address: Address,
}

/// A field was missing from a tuple, or held another type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TupleError(String);

impl Tuple {
    /// A tuple that belongs to no run, for conditions and embedded wrappers.
    pub(crate) fn detached(
        schema: &'static StreamSchema,
        source_task: TaskId,
        values: Values,
    ) -> Self {
        Self { schema, source_task, values, lineage: Lineage::NONE, address: Address::default() }
    }

    /// The values, in the order of [`fields`](Self::fields).
    #[inline]
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The field names that the sender declared for this stream.
    pub fn fields(&self) -> &[String] {
        &self.schema.fields
    }

    /// The value of a field.
    #[inline]
    pub fn value(&self, field: &str) -> Result<&Value, TupleError> {
        let position = self.schema.fields.iter().position(|name| name == field);
        position.and_then(|position| self.values.get(position)).ok_or_else(|| self.missing(field))
    }

    /// The value of a field that holds a string.
    #[inline]
    pub fn string(&self, field: &str) -> Result<&str, TupleError> {
        let value = self.value(field)?;
        value.as_str().ok_or_else(|| mistyped(field, value, "a String"))
    }

    /// The value of a field that holds an `Integer` or a `Long`.
    #[inline]
    pub fn integer(&self, field: &str) -> Result<i64, TupleError> {
        let value = self.value(field)?;
        value.as_i64().ok_or_else(|| mistyped(field, value, "an Integer or Long"))
    }

    #[cold]
    fn missing(&self, field: &str) -> TupleError {
        let StreamSchema { component, stream, fields } = self.schema;
        TupleError(format!(
            "no field `{field}` in this tuple: stream `{stream}` of `{component}` has [{}]",
            fields.join(", ")
        ))
    }

    /// The component that emitted this tuple.
    pub fn source_component(&self) -> &str {
        &self.schema.component
    }

    /// The stream that it was emitted on.
    pub fn source_stream(&self) -> &str {
        &self.schema.stream
    }

    /// The task that emitted it: -1 for ticks, and 0 behind a merge on the `flink` runtime.
    pub fn source_task(&self) -> TaskId {
        self.source_task
    }

    /// Whether this is a tick from the system rather than data.
    #[inline]
    pub fn is_tick(&self) -> bool {
        self.source_task == SYSTEM_TASK && self.schema.stream == TICK_STREAM
    }
}

#[cold]
fn mistyped(field: &str, value: &Value, wanted: &str) -> TupleError {
    TupleError(format!("field `{field}` is {value} ({}), not {wanted}", value.type_name()))
}

impl fmt::Display for Tuple {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Value::List(self.values().into()).fmt(out)
    }
}
