//! Receive queues, made of whole batches so that handing one over copies nothing.

use std::collections::VecDeque;
use std::mem;

use super::message::{Envelope, Notice};
use crate::plan::ExecutorIx;

/// Shorter batches are copied onto the last one; so are those that would waste their buffer.
const SHORTEST_MOVED_BATCH: usize = 32;
const LONGEST_MERGED_BATCH: usize = 512;

/// Messages in arrival order.
#[derive(Clone, Debug)]
pub(super) struct Batches<T>(VecDeque<VecDeque<T>>);

impl<T> Default for Batches<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Batches<T> {
    /// Empties `batch` onto the end.
    #[inline]
    pub fn append(&mut self, batch: &mut Vec<T>) {
        if batch.len() >= SHORTEST_MOVED_BATCH && batch.len() * 8 >= batch.capacity() {
            return self.0.push_back(mem::take(batch).into());
        }
        match self.0.back_mut() {
            Some(last) if last.len() < LONGEST_MERGED_BATCH => last.extend(batch.drain(..)),
            _ => self.0.push_back(batch.drain(..).collect()),
        }
    }

    /// Takes the first message. Used-up buffers go to `spares`.
    #[inline]
    pub fn pop(&mut self, spares: &mut Spares<T>) -> Option<T> {
        self.retire_empty(spares);
        self.0.front_mut()?.pop_front()
    }

    /// Takes the first batch, to be worked through in place and then put back.
    #[inline]
    pub fn take_batch(&mut self, spares: &mut Spares<T>) -> Option<VecDeque<T>> {
        self.retire_empty(spares);
        self.0.pop_front()
    }

    #[inline]
    pub fn put_back(&mut self, mut batch: VecDeque<T>, used: usize) {
        batch.drain(..used);
        self.0.push_front(batch);
    }

    #[inline]
    fn retire_empty(&mut self, spares: &mut Spares<T>) {
        while let Some(batch) = self.0.pop_front_if(|batch| batch.is_empty()) {
            spares.give(batch.into());
        }
    }

    /// Puts what a turn left over back in front of what arrived meanwhile, leaving `rest` empty.
    #[inline]
    pub fn restore(&mut self, rest: &mut Self, spares: &mut Spares<T>) {
        // A small buffer stays, so that a queue that holds one message at a time never allocates.
        let is_large_and_empty =
            |batch: &mut VecDeque<T>| batch.is_empty() && batch.capacity() > SHORTEST_MOVED_BATCH;
        if let Some(batch) = rest.0.pop_front_if(is_large_and_empty) {
            spares.give(batch.into());
        }
        if !self.0.is_empty() {
            rest.0.append(&mut self.0);
        }
        mem::swap(self, rest);
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flatten()
    }

    /// Removes the messages that `picks`, given their position, and returns them.
    pub fn extract(&mut self, mut picks: impl FnMut(usize, &T) -> bool) -> Vec<T> {
        let (mut kept, mut picked) = (VecDeque::new(), Vec::new());
        for (position, message) in mem::take(&mut self.0).into_iter().flatten().enumerate() {
            if picks(position, &message) { picked.push(message) } else { kept.push_back(message) }
        }
        self.0.push_back(kept);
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
    const MOST_BUFFERS: usize = 64;
    const LARGEST_BUFFER: usize = 4096;

    #[inline]
    pub fn give(&mut self, buffer: Vec<T>) {
        let useful = (1..=Self::LARGEST_BUFFER).contains(&buffer.capacity());
        if useful && self.0.len() < Self::MOST_BUFFERS {
            self.0.push(buffer);
        }
    }

    #[inline]
    pub fn take(&mut self) -> Vec<T> {
        self.0.pop().unwrap_or_default()
    }
}

/// An executor's messages: tuples for a bolt or a relay, notices for a spout or an acker.
#[derive(Clone, Debug, Default)]
pub(super) struct Mail {
    pub tuples: Batches<Envelope>,
    pub notices: Batches<Notice>,
}

/// Everything sent to an executor and not yet taken.
///
/// Whatever lies beyond the queue's capacity is the backlog of its senders, which wait for it to
/// fit. Room therefore decides who may run, but never what a turn does, and needs no recording.
#[derive(Clone, Debug, Default)]
pub(super) struct Inbox {
    pub mail: Mail,
    pub arrived: u64,
    pub taken: u64,
    /// The entries of the executor's acking tables after its last turn.
    pub tracked: usize,
    /// Halted senders, each with the value of `taken` that frees it.
    pub waiters: Vec<(ExecutorIx, u64)>,
}

impl Inbox {
    #[inline]
    pub fn len(&self) -> usize {
        (self.arrived - self.taken) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_survives_merging_moving_and_lending() {
        let (mut queue, mut spares) = (Batches::default(), Spares::default());
        queue.append(&mut (0..3).collect());
        queue.append(&mut (3..100).collect());
        let mut lent = mem::take(&mut queue);
        queue.append(&mut (100..105).collect());
        assert_eq!([lent.pop(&mut spares), lent.pop(&mut spares)], [Some(0), Some(1)]);
        queue.restore(&mut lent, &mut spares);
        assert_eq!(queue.extract(|position, _| position == 1), [3]);
        let rest: Vec<i32> = std::iter::from_fn(|| queue.pop(&mut spares)).collect();
        assert_eq!(rest, [2].into_iter().chain(4..105).collect::<Vec<_>>());
    }
}
