//! What travels between executors.

use super::{AckerInput, Delivery, Micros};
use crate::plan::{ExecutorIx, StreamIx, TaskIx};
use crate::topology::{Lineage, RootId, SYSTEM_TASK, StreamSchema, Tuple, TupleId, Value, Values};

/// What ticks have for the position of their stream.
const TICK_STREAM: StreamIx = StreamIx::new(u32::MAX as usize);
/// An id is its maker's executor above this many bits of sequence number.
const SEQUENCE_BITS: u32 = 40;

/// The id before the first that an executor gives to a tuple or a tree.
pub(super) fn id_base(executor: ExecutorIx) -> u64 {
    (executor.index() as u64 + 1) << SEQUENCE_BITS
}

/// The executor that made an id.
#[inline]
pub(super) fn maker(id: u64) -> ExecutorIx {
    ExecutorIx::new(((id >> SEQUENCE_BITS) as usize).wrapping_sub(1))
}

impl Tuple {
    /// A tick as it waits in a queue, holding the time at which it fell due.
    pub(super) fn queued_tick(schema: &'static StreamSchema, task: TaskIx, due: Micros) -> Self {
        let mut tick =
            Self::detached(schema, SYSTEM_TASK, Values::from_iter([Value::Long(due as i64)]));
        (tick.address.stream, tick.address.task) = (TICK_STREAM, task);
        tick
    }

    #[inline]
    pub(super) fn is_queued_tick(&self) -> bool {
        self.address.stream == TICK_STREAM
    }

    /// When this tick fell due, or `None` for data.
    #[inline]
    pub(super) fn tick_due(&self) -> Option<Micros> {
        let due = self.is_queued_tick().then(|| self.values.first()?.as_i64())??;
        Some(due as Micros)
    }

    #[inline]
    pub(super) fn id(&self) -> TupleId {
        self.lineage.id
    }

    /// The task that it is for.
    #[inline]
    pub(super) fn task(&self) -> TaskIx {
        self.address.task
    }

    #[inline]
    pub(super) fn delivery_of(&self, values: Values) -> Delivery {
        Delivery {
            id: self.id(),
            edge: self.address.edge,
            stream: self.address.stream,
            source_task: self.source_task,
            values,
            anchors: self.lineage.anchors.clone(),
        }
    }
}

/// What spouts and ackers receive.
#[derive(Clone, Copy, Debug)]
pub(super) enum AckMessage {
    /// News of a tuple tree; an acker XORs `value` into its ledger.
    Tree { root: RootId, input: AckerInput, value: u64 },
    /// Storm rotates on a tick that waits in the queue, so earlier acks are heard first.
    Rotate,
}

/// What a queue holds.
pub(super) trait Message: Clone {
    /// Frees all that it owns, once it has been read.
    fn release(&mut self) {}
}

impl Message for AckMessage {}

impl Message for Tuple {
    #[inline]
    fn release(&mut self) {
        if self.values.owns_memory() || self.lineage.anchors.are_several() {
            (self.values, self.lineage) = (Values::default(), Lineage::NONE);
        }
    }
}
