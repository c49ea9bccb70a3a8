//! What travels between executors.

use super::{AckerInput, Delivery, Micros};
use crate::plan::{ExecutorIx, TaskIx};
use crate::topology::{Lineage, RootId, SYSTEM_TASK, TaskId, TupleId, Value, Values};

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

/// A tuple in a queue. Positions are narrowed, since moving these is most of the engine's work.
#[derive(Clone, Debug)]
pub(super) struct Envelope {
    pub values: Values,
    pub lineage: Lineage,
    pub source_task: TaskId,
    pub stream: u32,
    pub edge: u32,
    pub task: u32,
}

impl Envelope {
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

    pub fn delivery(&self) -> Delivery {
        Delivery {
            id: self.id(),
            edge: self.edge as usize,
            stream: self.stream as usize,
            source_task: self.source_task,
            values: self.values.clone(),
            anchors: self.lineage.anchors.clone(),
        }
    }
}

/// Overwrites `slot` by `values`, skipping the drop of the old ones if they own nothing.
#[inline(always)]
pub(super) fn overwrite(slot: &mut Values, values: &mut Values) {
    let is_inline = |at: usize| slot.get(at).is_none_or(Value::is_inline);
    if slot.spilled() || !is_inline(0) || !is_inline(1) {
        *slot = Values::new();
    }
    std::mem::forget(std::mem::replace(slot, std::mem::take(values)));
}

/// What spouts and ackers receive.
#[derive(Clone, Copy, Debug)]
pub(super) enum Notice {
    Tree {
        root: RootId,
        input: AckerInput,
        value: u64,
    },
    /// Storm rotates on a tick that waits in the queue, so earlier acks are heard first.
    Rotate,
}
