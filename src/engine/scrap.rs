//! Throwing tuples and events away. Most own no memory, and a look at their tags costs a fraction
//! of running their destructors.

use std::mem;

use super::{Delivery, Emission, Event};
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
            others => others.is_empty(),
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
            // Every field is named, so that a new one cannot leak unnoticed.
            Self::Executed { task: _, tuple } => {
                let Delivery { id: _, edge: _, stream: _, source_task: _, values, anchors } = tuple;
                values.owns_nothing() && anchors.owns_nothing()
            }
            Self::Emitted(emission) => {
                let Emission {
                    task: _,
                    stream: _,
                    values,
                    parents,
                    message_id,
                    root: _,
                    direct_task: _,
                } = emission;
                values.owns_nothing() && !parents.spilled() && message_id.is_none()
            }
            _ => false,
        }
    }
}
