//! Throwing tuples and events away. Most own no memory, and a look at their tags costs a fraction
//! of running their destructors.

use std::mem;

use super::Event;
use crate::topology::{Anchors, Values};

pub(super) trait Scrap {
    /// True only if forgetting it leaks nothing.
    fn owns_nothing(&self) -> bool;
}

/// Does what `clear` does.
#[inline(always)]
pub(super) fn discard<T: Scrap>(items: &mut Vec<T>) {
    for item in items.iter() {
        if !item.owns_nothing() {
            return clear(items);
        }
    }
    // This compiles to setting the length.
    while let Some(item) = items.pop() {
        mem::forget(item);
    }
}

#[inline(never)]
fn clear<T>(items: &mut Vec<T>) {
    items.clear();
}

impl Scrap for Values {
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        match &self[..] {
            _ if self.spilled() => false,
            [first, second] => first.is_inline() && second.is_inline(),
            [only] => only.is_inline(),
            _ => true,
        }
    }
}

impl Scrap for Anchors {
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        !self.are_several()
    }
}

impl Scrap for Event {
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        match self {
            Self::AckerUpdated { .. } => true,
            Self::Sent { anchors, .. } | Self::Acked { anchors, .. } => anchors.owns_nothing(),
            Self::Executed { tuple, .. } => {
                tuple.values.owns_nothing() && tuple.anchors.owns_nothing()
            }
            Self::Emitted(emit) => {
                emit.values.owns_nothing() && !emit.parents.spilled() && emit.message_id.is_none()
            }
            _ => false,
        }
    }
}
