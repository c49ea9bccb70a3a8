//! Estimates of what the parts of a run hold. They allocate nothing, since memory is short by then.

use std::fmt;
use std::sync::Arc;

use crate::topology::Value;

/// A tuple's ids and address, and the room that it has for values it lacks.
const TUPLE_BYTES: u64 = 64;
/// The smallest map has room for eleven entries.
const MAP_BYTES: usize = 544;

/// A part of a run that holds memory. The larger of two is the greater.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Holder {
    pub bytes: u64,
    /// As a sentence would name it, such as "the queue of `count`".
    pub name: String,
}

impl fmt::Display for Holder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} grew to about {} MiB", self.name, self.bytes >> 20)
    }
}

/// About what tuples with these values take.
pub(crate) fn tuple_bytes<'a>(tuples: impl Iterator<Item = &'a [Value]>) -> u64 {
    let mut count = 0;
    value_bytes(tuples.inspect(|_| count += 1).flatten()) + count * TUPLE_BYTES
}

/// About what these values take. What many of them share is mostly counted once.
pub(crate) fn value_bytes<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    let mut recent = RecentAllocations([0; 251]);
    values.into_iter().map(|value| recent.bytes(value) as u64).sum()
}

/// Addresses, each in the slot that it hashes to.
struct RecentAllocations([usize; 251]);

impl RecentAllocations {
    fn is_new<T: ?Sized>(&mut self, allocation: *const T) -> bool {
        let (address, slots) = (allocation.addr(), self.0.len());
        std::mem::replace(&mut self.0[address % slots], address) != address
    }

    fn bytes(&mut self, value: &Value) -> usize {
        let outside = match value {
            Value::Str(text) if !value.is_inline() && self.is_new(text.as_str()) => text.len(),
            Value::List(items) if self.is_new(Arc::as_ptr(items)) => {
                let bytes = items.iter().map(|item| self.bytes(item)).sum();
                // Its items may have taken its slot, and the next value is often this list again.
                self.is_new(Arc::as_ptr(items));
                bytes
            }
            Value::Map(entries) if self.is_new(Arc::as_ptr(entries)) => {
                let entries = entries.iter().map(|(key, value)| key.len() + self.bytes(value));
                MAP_BYTES + entries.sum::<usize>()
            }
            Value::Opaque(object) if self.is_new(Arc::as_ptr(object)) => {
                object.class.len() + object.text.len() + object.payload.len()
            }
            _ => 0,
        };
        size_of::<Value>() + outside
    }
}
