//! What travels between executors.

use std::mem;

use super::scrap::Scrap;
use super::{AckerInput, Delivery, Micros};
use crate::plan::{ExecutorIx, TaskIx};
pub(super) use crate::topology::AddressedTuple;
use crate::topology::{Lineage, RootId, SYSTEM_TASK, TupleId, Value, Values, copy_values};

/// An id is its maker's executor above this many bits of sequence number.
const SEQUENCE_BITS: u32 = 40;

/// The id before the first that an executor gives to a tuple or a tree.
pub(super) fn id_base(executor: ExecutorIx) -> u64 {
    (executor as u64 + 1) << SEQUENCE_BITS
}

/// The executor that made an id.
#[inline]
pub(super) fn maker(id: u64) -> ExecutorIx {
    ((id >> SEQUENCE_BITS) as usize).wrapping_sub(1)
}

impl AddressedTuple {
    pub const TICK_STREAM: u32 = u32::MAX;

    pub fn tick(task: TaskIx, due: Micros) -> Self {
        Self {
            values: Values::from_iter([Value::Long(due as i64)]),
            lineage: Lineage::NONE,
            source_task: SYSTEM_TASK,
            stream: Self::TICK_STREAM,
            edge: 0,
            task: task as u32,
        }
    }

    /// When this tick fell due, or `None` for data.
    #[inline]
    pub fn tick_due(&self) -> Option<Micros> {
        if self.stream != Self::TICK_STREAM {
            return None;
        }
        self.values.first()?.as_i64().map(|due| due as Micros)
    }

    #[inline]
    pub fn id(&self) -> TupleId {
        self.lineage.id
    }

    /// Frees the values of one that has been read, which may lie in its queue for long.
    #[inline(always)]
    pub fn release(&mut self) {
        if !self.values.owns_nothing() {
            self.values = Values::new();
        }
    }

    /// Moves it out of a queue.
    #[inline]
    pub fn take(&mut self) -> Self {
        let lineage = mem::replace(&mut self.lineage, Lineage::NONE);
        Self { values: mem::take(&mut self.values), lineage, ..*self }
    }

    #[inline(always)]
    pub fn delivery(&self) -> Delivery {
        Delivery {
            id: self.id(),
            edge: self.edge as usize,
            stream: self.stream as usize,
            source_task: self.source_task,
            values: copy_values(&self.values),
            anchors: self.lineage.anchors.clone(),
        }
    }
}

/// What spouts and ackers receive.
#[derive(Clone, Copy, Debug)]
pub(super) enum AckMessage {
    Tree {
        root: RootId,
        input: AckerInput,
        value: u64,
    },
    /// Storm rotates on a tick that waits in the queue, so earlier acks are heard first.
    Rotate,
}

impl Scrap for AddressedTuple {
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        self.values.owns_nothing() && self.lineage.anchors.owns_nothing()
    }
}

impl Scrap for AckMessage {
    #[inline(always)]
    fn owns_nothing(&self) -> bool {
        true
    }
}
