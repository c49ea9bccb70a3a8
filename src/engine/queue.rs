//! Receive queues, made of whole batches so that handing one over copies nothing.

use std::collections::VecDeque;
use std::mem;

use super::message::{AckMessage, AddressedTuple};
use super::scrap::{Scrap, discard};
use crate::plan::ExecutorIx;

/// The most messages that are sent as one batch. Buffers of one size can be reused, and do not
/// fragment the heap.
pub(super) const BATCH: usize = 512;
/// A buffer up to this size stays where it is, so that single messages never allocate.
pub(super) const SMALL_BUFFER: usize = 8;
/// A shorter batch would waste its buffer, and is copied onto the last one.
const SHORTEST_MOVED_BATCH: usize = BATCH / 4;

/// Messages in arrival order. They are read where they lie, and dropped a batch at a time.
#[derive(Clone, Debug)]
pub(super) struct Batches<T> {
    first: Vec<T>,
    /// How many of `first` have been read.
    read: usize,
    later: VecDeque<Vec<T>>,
}

impl<T> Default for Batches<T> {
    fn default() -> Self {
        Self { first: Vec::new(), read: 0, later: VecDeque::new() }
    }
}

impl<T: Scrap> Batches<T> {
    /// Empties `batch` onto the end.
    #[inline(always)]
    pub fn append(&mut self, batch: &mut Vec<T>) {
        let last = self.later.back_mut().unwrap_or(&mut self.first);
        if last.is_empty() && batch.capacity() <= SMALL_BUFFER {
            mem::swap(last, batch);
        } else if batch.len() == 1
            && last.len() < last.capacity()
            && let Some(only) = batch.pop()
        {
            last.push(only);
        } else {
            self.append_several(batch);
        }
    }

    #[inline(never)]
    fn append_several(&mut self, batch: &mut Vec<T>) {
        let last = self.later.back_mut().unwrap_or(&mut self.first);
        if batch.len() >= SHORTEST_MOVED_BATCH {
            self.later.push_back(mem::take(batch));
        } else if last.len() + batch.len() <= BATCH {
            last.reserve_exact((last.len() + batch.len()).next_power_of_two() - last.len());
            last.append(batch);
        } else {
            let mut next = Vec::new();
            next.append(batch);
            self.later.push_back(next);
        }
    }

    /// Some first messages, and none only if the queue is empty. Used-up buffers go to `spares`.
    #[inline(always)]
    pub fn unread(&mut self, spares: &mut Spares<T>) -> &mut [T] {
        if self.read == self.first.len() {
            self.turn_to_next(spares);
        }
        &mut self.first[self.read..]
    }

    #[inline(never)]
    fn turn_to_next(&mut self, spares: &mut Spares<T>) {
        if let Some(next) = self.later.pop_front() {
            discard(&mut self.first);
            spares.give(mem::replace(&mut self.first, next));
            self.read = 0;
        }
    }

    #[inline(always)]
    pub fn mark_read(&mut self, messages: usize) {
        self.read += messages;
    }

    /// Reads the first message. What the caller leaves of it is dropped later.
    #[inline(always)]
    pub fn pop(&mut self, spares: &mut Spares<T>) -> Option<&mut T> {
        if self.unread(spares).is_empty() {
            return None;
        }
        self.read += 1;
        self.first.get_mut(self.read - 1)
    }

    /// Drops the first batch if all of it has been read.
    #[inline(always)]
    pub fn tidy(&mut self, spares: &mut Spares<T>) {
        if self.read == self.first.len() {
            discard(&mut self.first);
            self.read = 0;
            if self.first.capacity() > SMALL_BUFFER {
                spares.give(mem::take(&mut self.first));
            }
        }
    }

    /// What has not been dropped yet of so many messages that were read last.
    #[inline(always)]
    pub fn last_read(&mut self, messages: usize) -> &mut [T] {
        &mut self.first[self.read.saturating_sub(messages)..self.read]
    }

    /// Puts what a turn left over back in front of what arrived meanwhile.
    #[inline]
    pub fn restore(&mut self, rest: Self) {
        let mut arrived = mem::replace(self, rest);
        if !arrived.first.is_empty() {
            self.later.push_back(arrived.first);
        }
        self.later.append(&mut arrived.later);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.first[self.read..].iter().chain(self.later.iter().flatten())
    }

    /// Removes the messages that `picks`, given their position, and returns them.
    pub fn extract(&mut self, mut picks: impl FnMut(usize, &T) -> bool) -> Vec<T> {
        let (Self { first, read, later }, mut picked) = (mem::take(self), Vec::new());
        let messages = first.into_iter().skip(read).chain(later.into_iter().flatten());
        for (position, message) in messages.enumerate() {
            if picks(position, &message) { picked.push(message) } else { self.first.push(message) }
        }
        picked
    }
}

/// Empty buffers, kept so that a steady run allocates none.
#[derive(Debug)]
pub(super) struct Spares<T>(Vec<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Spares<T> {
    const MOST_BUFFERS: usize = 32;

    #[inline]
    pub fn give(&mut self, buffer: Vec<T>) {
        if buffer.capacity() == BATCH && self.0.len() < Self::MOST_BUFFERS {
            self.0.push(buffer);
        }
    }

    pub fn take(&mut self) -> Option<Vec<T>> {
        self.0.pop()
    }

    pub fn take_or_make(&mut self) -> Vec<T> {
        self.take().unwrap_or_else(|| Vec::with_capacity(BATCH))
    }
}

/// An executor's messages: tuples for a bolt or a relay, acks for a spout or an acker.
#[derive(Clone, Debug, Default)]
pub(super) struct Messages {
    pub tuples: Batches<AddressedTuple>,
    pub acks: Batches<AckMessage>,
}

/// Everything sent to an executor and not yet taken.
///
/// Whatever lies beyond the queue's capacity is the backlog of its senders, which wait for it to
/// fit. Room therefore decides who may run, but never what a turn does, and needs no recording.
#[derive(Clone, Debug, Default)]
pub(super) struct ReceiveQueue {
    pub messages: Messages,
    pub arrived: u64,
    pub taken: u64,
    /// The entries of the executor's acking tables after its last turn.
    pub tracked: usize,
    /// Halted senders, each with the value of `taken` that frees it.
    pub waiters: Vec<(ExecutorIx, u64)>,
}

impl ReceiveQueue {
    #[inline]
    pub fn len(&self) -> usize {
        (self.arrived - self.taken) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Scrap for i32 {
        fn owns_nothing(&self) -> bool {
            true
        }
    }

    #[test]
    fn order_survives_merging_moving_and_lending() {
        let (mut queue, mut spares) = (Batches::default(), Spares::default());
        queue.append(&mut (0..3).collect());
        queue.append(&mut (3..200).collect());
        let mut lent = mem::take(&mut queue);
        (200..900).for_each(|number| queue.append(&mut vec![number]));
        assert_eq!([(); 2].map(|()| lent.pop(&mut spares).copied()), [Some(0), Some(1)]);
        queue.restore(lent);
        assert!(queue.iter().copied().eq(2..900));
        assert_eq!(queue.clone().extract(|position, _| position == 1), [3]);
        assert!(std::iter::from_fn(|| queue.pop(&mut spares).copied()).eq(2..900));
    }
}
