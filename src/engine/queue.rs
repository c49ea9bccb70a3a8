//! Receive queues, made of whole batches so that handing one over copies nothing.

use std::collections::VecDeque;
use std::mem;

use super::message::{AckMessage, Message};
use crate::plan::ExecutorIx;
use crate::topology::Tuple;

/// The most messages that are sent as one batch. Buffers of one size can be reused, and do not
/// fragment the heap.
pub(super) const BATCH: usize = 512;
/// A shorter batch would waste its buffer, and is copied onto the last one.
const SHORTEST_MOVED_BATCH: usize = BATCH / 4;

/// Messages in arrival order. They are read where they lie.
#[derive(Clone, Debug)]
pub(super) struct Batches<T> {
    /// Empty only if `later` is.
    first: Vec<T>,
    /// How many of `first` have been read. Those own no memory any more.
    read: usize,
    later: VecDeque<Vec<T>>,
}

impl<T> Default for Batches<T> {
    fn default() -> Self {
        Self { first: Vec::new(), read: 0, later: VecDeque::new() }
    }
}

impl<T: Message> Batches<T> {
    /// Empties `batch` onto the end.
    #[inline(always)]
    pub fn append(&mut self, batch: &mut Vec<T>) {
        let last = self.later.back_mut().unwrap_or(&mut self.first);
        if last.is_empty() && batch.capacity() < SHORTEST_MOVED_BATCH {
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
        if batch.len() < SHORTEST_MOVED_BATCH && last.len() + batch.len() <= BATCH {
            last.reserve_exact((last.len() + batch.len()).next_power_of_two() - last.len());
            last.append(batch);
        } else if last.is_empty() {
            *last = mem::take(batch);
        } else if batch.len() >= SHORTEST_MOVED_BATCH {
            self.later.push_back(mem::take(batch));
        } else {
            self.later.push_back(Vec::from_iter(batch.drain(..)));
        }
    }

    /// Some first messages, and none only if the queue is empty.
    #[inline]
    pub fn front(&self) -> &[T] {
        &self.first[self.read..]
    }

    /// Drops so many messages of [`front`](Self::front). A used-up buffer goes to `spares`.
    #[inline(always)]
    pub fn discard(&mut self, messages: usize, spares: &mut Spares<T>) {
        self.first[self.read..][..messages].iter_mut().for_each(T::release);
        self.read += messages;
        if self.read == self.first.len() {
            // This compiles to setting the length, where `clear` would look at every message.
            while let Some(released) = self.first.pop() {
                mem::forget(released);
            }
            self.read = 0;
            if self.first.capacity() >= SHORTEST_MOVED_BATCH || !self.later.is_empty() {
                self.turn_to_next(spares);
            }
        }
    }

    #[inline(never)]
    fn turn_to_next(&mut self, spares: &mut Spares<T>) {
        spares.give(mem::replace(&mut self.first, self.later.pop_front().unwrap_or_default()));
    }

    #[inline]
    pub fn pop(&mut self, spares: &mut Spares<T>) -> Option<T> {
        let message = self.front().first()?.clone();
        self.discard(1, spares);
        Some(message)
    }

    /// Puts what a turn left over back in front of what arrived meanwhile.
    pub fn restore(&mut self, rest: Self) {
        if !rest.first.is_empty() {
            let mut arrived = mem::replace(self, rest);
            self.later.extend(Some(arrived.first).filter(|first| !first.is_empty()));
            self.later.append(&mut arrived.later);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.front().iter().chain(self.later.iter().flatten())
    }

    /// Removes the messages that `picks`, given their position, and returns them.
    pub fn extract(&mut self, mut picks: impl FnMut(usize, &T) -> bool) -> Vec<T> {
        let (Self { first, read, later }, mut picked) = (mem::take(self), Vec::new());
        let messages = first.into_iter().skip(read).chain(later.into_iter().flatten());
        for (position, it) in messages.enumerate() {
            if picks(position, &it) { picked.push(it) } else { self.first.push(it) }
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

    pub fn give(&mut self, buffer: Vec<T>) {
        if buffer.capacity() == BATCH && self.0.len() < Self::MOST_BUFFERS {
            self.0.push(buffer);
        }
    }

    pub fn take(&mut self) -> Option<Vec<T>> {
        self.0.pop()
    }
}

/// An executor's messages: tuples for a bolt or a relay, acks for a spout or an acker.
#[derive(Clone, Debug, Default)]
pub(super) struct Messages {
    pub tuples: Batches<Tuple>,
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
    /// The receivers whose full queues halt this queue's own executor.
    pub blocked_by: Vec<ExecutorIx>,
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

    impl Message for i32 {}

    #[test]
    fn order_survives_merging_moving_and_lending() {
        let (mut queue, mut spares) = (Batches::default(), Spares::default());
        queue.append(&mut (0..5).collect());
        queue.append(&mut (5..200).collect());
        let mut lent = mem::take(&mut queue);
        (200..1900).for_each(|number| queue.append(&mut vec![number]));
        lent.discard(2, &mut spares);
        queue.restore(lent);
        assert!(queue.iter().copied().eq(2..1900));
        assert_eq!(queue.clone().extract(|position, _| position == 1), [3]);
        assert!(std::iter::from_fn(|| queue.pop(&mut spares)).eq(2..1900));
    }
}
