//! What a turn has sent, gathered into batches by receiver.

use std::mem;

use super::queue::{BATCH, SMALL_BUFFER, Spares};
use crate::plan::ExecutorIx;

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
        Self {
            open: Vec::new(),
            full: Vec::new(),
            receivers: Vec::new(),
            spares: Spares::default(),
        }
    }
}

impl<T> Outbox<T> {
    #[inline(always)]
    pub fn send(&mut self, receiver: ExecutorIx, message: impl FnOnce() -> T) {
        let batch = match self.open.get_mut(receiver) {
            Some(batch) if batch.len() < batch.capacity() => {
                if batch.is_empty() {
                    self.receivers.push(receiver);
                }
                batch
            }
            _ => self.make_room(receiver),
        };
        push_in_place(batch, message);
    }

    /// Sends any number of messages to one receiver, and returns how many.
    #[inline(always)]
    pub fn send_all(
        &mut self,
        receiver: ExecutorIx,
        mut messages: impl Iterator<Item = T>,
    ) -> usize {
        let mut sent = 0;
        while let Some(first) = messages.next() {
            self.send(receiver, || first);
            // A local, whose length stays in a register.
            let mut batch = mem::take(&mut self.open[receiver]);
            let earlier = batch.len() - 1;
            while batch.len() < batch.capacity()
                && let Some(message) = messages.next()
            {
                batch.push(message);
            }
            sent += batch.len() - earlier;
            self.open[receiver] = batch;
        }
        sent
    }

    #[cold]
    fn make_room(&mut self, receiver: ExecutorIx) -> &mut Vec<T> {
        if self.open.len() <= receiver {
            self.open.resize_with(receiver + 1, Vec::new);
            self.full.resize_with(receiver + 1, Vec::new);
        }
        let batch = &mut self.open[receiver];
        match batch.len() {
            0 => self.receivers.push(receiver),
            BATCH.. => self.full[receiver].push(mem::replace(batch, self.spares.take_or_make())),
            SMALL_BUFFER if let Some(mut buffer) = self.spares.take() => {
                buffer.append(batch);
                *batch = buffer;
            }
            _ => {}
        }
        batch.reserve(1);
        batch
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

/// `push`, but the item is made only once there is room, so it is written straight to its place.
#[inline(always)]
pub(super) fn push_in_place<T>(items: &mut Vec<T>, item: impl FnOnce() -> T) {
    items.extend(std::iter::once_with(item));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn receivers_come_in_order_and_each_gets_its_messages_in_order() {
        let mut outbox = Outbox::default();
        for count in [1, SMALL_BUFFER, SMALL_BUFFER + 1, BATCH, 3 * BATCH + 1, 2] {
            outbox.send(5, || 0);
            (0..count).for_each(|number| outbox.send(2, || number));
            assert_eq!(outbox.send_all(5, 1..count), count - 1);
            let mut delivered = Vec::new();
            outbox.flush(|to, batch| delivered.extend(batch.iter().map(|&number| (to, number))));
            let all_to = |to| (0..count).map(move |number| (to, number));
            assert!(delivered.into_iter().eq(all_to(5).chain(all_to(2))), "{count}");
        }
    }
}
