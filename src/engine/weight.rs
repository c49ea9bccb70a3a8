//! The memory that the values in queues take, which a count of tuples does not bound.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::World;
use crate::topology::Value;

/// A run ends with status `limit` when its queued values take more than this on any machine…
const MOST_QUEUED_BYTES: u64 = 4 << 30;
/// …or more than this, while the process is short of memory.
pub(super) const MOST_QUEUED_BYTES_IF_SHORT: u64 = 64 << 20;
/// The smallest map has room for eleven entries.
const MAP_BYTES: u64 = 544;
/// A value's own size, fixed so that a seeded run ends at the same step on any machine.
const VALUE_BYTES: u64 = 24;

/// What values take outside their tuple. `is_new` is asked about each allocation, given its
/// address and whether it is a list or a map with other owners.
fn weigh<'a>(
    values: impl IntoIterator<Item = &'a Value>,
    is_new: &mut impl FnMut(usize, bool) -> bool,
) -> u64 {
    let mut bytes = 0;
    for value in values.into_iter().filter(|value| !value.is_inline()) {
        bytes += match value {
            Value::Str(text) if is_new(text.utf8().as_ptr().addr(), false) => {
                text.utf8().len() as u64
            }
            Value::List(items)
                if is_new(Arc::as_ptr(items).addr(), Arc::strong_count(items) > 1) =>
            {
                items.len() as u64 * VALUE_BYTES + weigh(items.iter(), is_new)
            }
            Value::Map(entries)
                if is_new(Arc::as_ptr(entries).addr(), Arc::strong_count(entries) > 1) =>
            {
                let keys: u64 = entries.keys().map(|key| key.len() as u64 + 2 * VALUE_BYTES).sum();
                MAP_BYTES + keys + weigh(entries.values(), is_new)
            }
            Value::Opaque(object) if is_new(Arc::as_ptr(object).addr(), false) => {
                (object.class.len() + object.text.len() + object.payload.len()) as u64
            }
            _ => 0,
        };
    }
    bytes
}

/// About what an emit adds to the memory. A list or a map that is only passed on is not walked.
#[inline(always)]
pub(super) fn weigh_emit(values: &[Value]) -> u64 {
    match values {
        [only] if only.is_inline() => 0,
        [first, second] if first.is_inline() && second.is_inline() => 0,
        _ => own_bytes(values) + weigh(values, &mut |_, is_shared| !is_shared),
    }
}

/// A tuple of more than two values has an allocation of its own.
fn own_bytes(values: &[Value]) -> u64 {
    if values.len() > 2 { values.len() as u64 * VALUE_BYTES } else { 0 }
}

impl World {
    /// Looks at every queued tuple. What several share counts once.
    pub(super) fn queued_bytes(&self) -> u64 {
        let mut seen = FxHashSet::default();
        let tuples = self.queues.by_executor.iter().flat_map(|queue| queue.messages.tuples.iter());
        tuples
            .map(|it| own_bytes(&it.values) + weigh(&it.values, &mut |at, _| seen.insert(at)))
            .sum()
    }
}

/// Decides when the queues are weighed, which takes a look at every tuple.
#[derive(Debug)]
pub(super) struct Scale {
    /// The values of `bytes_sent` beyond which to ask the system, and to weigh in any case.
    next_look: u64,
    next_weighing: u64,
}

impl Default for Scale {
    /// A small run, as most tests are, never asks the system.
    fn default() -> Self {
        Self { next_look: Self::BYTES_BETWEEN_LOOKS, next_weighing: 0 }
    }
}

impl Scale {
    const BYTES_BETWEEN_LOOKS: u64 = 16 << 20;

    #[inline]
    pub fn is_due(&self, world: &World) -> bool {
        world.progress.bytes_sent > self.next_look
    }

    /// All threads must be stopped.
    pub fn finds_excess(&mut self, world: &World, is_short: impl FnOnce() -> bool) -> bool {
        if !self.is_due(world) {
            return false;
        }
        let (sent, is_short) = (world.progress.bytes_sent, is_short());
        self.next_look = sent.saturating_add(Self::BYTES_BETWEEN_LOOKS);
        if !is_short && sent < self.next_weighing {
            return false;
        }
        let queued = world.queued_bytes();
        self.next_weighing = sent.saturating_add(MOST_QUEUED_BYTES.saturating_sub(queued));
        queued > if is_short { MOST_QUEUED_BYTES_IF_SHORT } else { MOST_QUEUED_BYTES }
    }
}
