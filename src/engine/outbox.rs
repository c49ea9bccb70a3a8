//! What a turn has sent, gathered into batches by receiver.

use std::mem::{self, ManuallyDrop};

use super::AckerInput;
use super::message::AckMessage;
use super::queue::{BATCH, Spares};
use super::random::{mix, scale};
use crate::plan::ExecutorIx;
use crate::topology::RootId;

/// A buffer up to this size stays where it is, so that single steps never allocate.
const SMALL_BUFFER: usize = 16;

#[derive(Debug)]
pub(super) struct Outbox<T> {
    /// By receiver, the batch being filled.
    open: Vec<Vec<T>>,
    /// By receiver, the batches before that.
    full: Vec<Vec<Vec<T>>>,
    /// In the order of their first messages, on which a seeded run depends.
    receivers: Vec<ExecutorIx>,
    pub spares: Spares<T>,
}

impl<T> Default for Outbox<T> {
    fn default() -> Self {
        let (open, full, receivers, spares) = Default::default();
        Self { open, full, receivers, spares }
    }
}

impl<T> Outbox<T> {
    #[inline(always)]
    pub fn to(&mut self, receiver: ExecutorIx) -> BatchEnd<'_, T> {
        match self.open.get(receiver.index()) {
            Some(batch) if batch.len() < batch.capacity() => {
                if batch.is_empty() {
                    self.receivers.push(receiver);
                }
            }
            _ => self.make_room(receiver),
        }
        BatchEnd(&mut self.open[receiver])
    }

    #[cold]
    fn make_room(&mut self, receiver: ExecutorIx) {
        if self.open.len() <= receiver.index() {
            self.open.resize_with(receiver.index() + 1, Vec::new);
            self.full.resize_with(receiver.index() + 1, Vec::new);
        }
        let batch = &mut self.open[receiver];
        match batch.len() {
            0 => self.receivers.push(receiver),
            BATCH.. => {
                let next = self.spares.take().unwrap_or_else(|| Vec::with_capacity(BATCH));
                self.full[receiver].push(mem::replace(batch, next));
            }
            SMALL_BUFFER if let Some(mut buffer) = self.spares.take() => {
                buffer.append(batch);
                *batch = buffer;
            }
            _ => {}
        }
        batch.reserve(1);
    }

    /// Hands over every batch; what `deliver` leaves in one is lost.
    #[inline(always)]
    pub fn flush(&mut self, mut deliver: impl FnMut(ExecutorIx, &mut Vec<T>)) {
        for &receiver in &self.receivers {
            let batch = &mut self.open[receiver];
            if batch.capacity() > SMALL_BUFFER {
                self.full[receiver].push(mem::take(batch));
                for mut batch in self.full[receiver].drain(..) {
                    deliver(receiver, &mut batch);
                    batch.clear();
                    self.spares.give(batch);
                }
            } else {
                deliver(receiver, batch);
                if !batch.is_empty() {
                    batch.clear();
                }
            }
        }
        self.receivers.clear();
    }
}

/// The end of the batch for one receiver, where there is room for a message.
pub(super) struct BatchEnd<'a, T>(&'a mut Vec<T>);

impl<'a, T> BatchEnd<'a, T> {
    #[inline(always)]
    pub fn put(self, message: T) -> &'a mut T {
        push_within_capacity(self.0, message)
    }
}

/// For a list that is known to have room. A plain `push` might grow it, so the compiler would
/// build the item on the stack and copy it; this way it is written straight to its place.
#[inline(always)]
pub(super) fn push_within_capacity<T>(items: &mut Vec<T>, item: T) -> &mut T {
    let item = ManuallyDrop::new(item);
    assert!(items.len() < items.capacity());
    items.push_mut(ManuallyDrop::into_inner(item))
}

impl Outbox<AckMessage> {
    /// Sends a message to the tree's acker, and returns how many were sent: none without ackers.
    #[inline(always)]
    pub fn tell_acker(
        &mut self,
        ackers: &[ExecutorIx],
        root: RootId,
        input: AckerInput,
        value: u64,
    ) -> usize {
        let acker = match ackers[..] {
            [] => return 0,
            [only] => only,
            ref all => all[scale(mix(root.0.get()), all.len() as u64) as usize],
        };
        self.to(acker).put(AckMessage::Tree { root, input, value });
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn receivers_come_in_order_and_each_gets_its_messages_in_order() {
        let mut outbox = Outbox::default();
        for count in [1, SMALL_BUFFER, SMALL_BUFFER + 1, BATCH, 3 * BATCH + 1, 2] {
            outbox.to(ExecutorIx::new(5)).put(0);
            (0..count).for_each(|number| _ = outbox.to(ExecutorIx::new(2)).put(number));
            (1..count).for_each(|number| _ = outbox.to(ExecutorIx::new(5)).put(number));
            let mut delivered = Vec::new();
            outbox.flush(|to, batch| {
                delivered.extend(batch.iter().map(|&number| (to.index(), number)))
            });
            let all_to = |to| (0..count).map(move |number| (to, number));
            assert!(delivered.into_iter().eq(all_to(5).chain(all_to(2))), "{count}");
        }
    }
}
