//! The memory that the values in queues take, which a count of tuples does not bound.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::World;
use crate::topology::Value;

/// A run ends with status `limit` when its queued values take more.
pub(super) const MOST_QUEUED_BYTES: u64 = 640 << 20;
/// A value's own size, fixed so that a seeded run ends at the same step on any machine.
const VALUE_BYTES: u64 = 24;

/// What values take outside their tuple. `is_new` is asked about each allocation, by its address.
pub(super) fn weigh<'a>(
    values: impl IntoIterator<Item = &'a Value>,
    is_new: &mut impl FnMut(usize) -> bool,
) -> u64 {
    let mut bytes = 0;
    for value in values.into_iter().filter(|value| !value.is_inline()) {
        bytes += match value {
            Value::Str(text) if is_new(text.utf8().as_ptr().addr()) => text.utf8().len() as u64,
            Value::List(items) if is_new(Arc::as_ptr(items).addr()) => {
                items.len() as u64 * VALUE_BYTES + weigh(items.iter(), is_new)
            }
            Value::Map(entries) if is_new(Arc::as_ptr(entries).addr()) => {
                let keys: u64 = entries.keys().map(|key| key.len() as u64 + 2 * VALUE_BYTES).sum();
                keys + weigh(entries.values(), is_new)
            }
            Value::Opaque(object) if is_new(Arc::as_ptr(object).addr()) => {
                (object.class.len() + object.text.len() + object.payload.len()) as u64
            }
            _ => 0,
        };
    }
    bytes
}

/// The same for a whole tuple, as if it shared nothing. One of over two values has an allocation.
#[inline(always)]
pub(super) fn weigh_alone(values: &[Value]) -> u64 {
    match values {
        [only] if only.is_inline() => 0,
        [first, second] if first.is_inline() && second.is_inline() => 0,
        _ => own_bytes(values) + weigh(values, &mut |_| true),
    }
}

fn own_bytes(values: &[Value]) -> u64 {
    if values.len() > 2 { values.len() as u64 * VALUE_BYTES } else { 0 }
}

impl World {
    /// Looks at every queued tuple. What several share counts once.
    pub(super) fn queued_bytes(&self) -> u64 {
        let mut seen = FxHashSet::default();
        let tuples = self.queues.inboxes.iter().flat_map(|inbox| inbox.mail.tuples.iter());
        tuples.map(|it| own_bytes(&it.values) + weigh(&it.values, &mut |at| seen.insert(at))).sum()
    }
}

/// Decides when the queues are weighed: only once enough has been sent to pass the limit.
#[derive(Debug, Default)]
pub(super) struct Scale {
    /// The values of `bytes_sent` and `steps` that must both be reached.
    due: (u64, u64),
}

impl Scale {
    /// Less is not worth stopping all threads for.
    const LEAST_GAIN: u64 = 32 << 20;
    /// Weighing may look at this many tuples for each step.
    const TUPLES_PER_STEP: u64 = 16;

    #[inline]
    pub fn is_due(&self, world: &World) -> bool {
        world.course.bytes_sent > self.due.0 && world.course.steps >= self.due.1
    }

    /// All threads must be stopped.
    pub fn finds_excess(&mut self, world: &World) -> bool {
        if !self.is_due(world) {
            return false;
        }
        let Some(room) = MOST_QUEUED_BYTES.checked_sub(world.queued_bytes()) else { return true };
        let steps = world.queues.total as u64 / Self::TUPLES_PER_STEP;
        self.due = (
            world.course.bytes_sent.saturating_add(room.max(Self::LEAST_GAIN)),
            world.course.steps + steps,
        );
        false
    }
}
