//! A thread's scratch space: all that a turn produces, until the world takes it.

use std::collections::VecDeque;
use std::mem;

use super::executor::BulkScratch;
use super::faults::FaultCounts;
use super::message::{Envelope, Notice};
use super::queue::{LARGEST_KEPT_BUFFER, Spares};
use super::router::Recipient;
use super::{Action, Answer, Entry, Event, Micros, Observer, Turn};
use crate::plan::ExecutorIx;
use crate::topology::TaskId;

const LONG_BATCH: usize = 64;
const USUAL_LONG_BATCH: usize = 1024;

/// One batch for each executor that a turn has sent to.
#[derive(Debug)]
pub(super) struct Outbox<T> {
    batches: Vec<Vec<T>>,
    receivers: Vec<ExecutorIx>,
    pub spares: Spares<T>,
}

impl<T> Default for Outbox<T> {
    fn default() -> Self {
        Self { batches: Vec::new(), receivers: Vec::new(), spares: Spares::default() }
    }
}

impl<T> Outbox<T> {
    /// Where the batch has room, the message is built in place, which saves a slow copy.
    #[inline(always)]
    pub fn send(&mut self, receiver: ExecutorIx, message: impl FnOnce() -> T) {
        let batch = match self.batches.get_mut(receiver) {
            Some(batch) if batch.len() < batch.capacity() && !batch.is_empty() => batch,
            Some(batch) if batch.len() < batch.capacity() => {
                self.receivers.push(receiver);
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
        let Some(first) = messages.next() else { return 0 };
        self.send(receiver, || first);
        let batch = &mut self.batches[receiver];
        if batch.capacity() <= LARGEST_KEPT_BUFFER {
            self.spares.trade_up(batch);
        }
        let earlier = batch.len() - 1;
        messages.for_each(|message| batch.push(message));
        batch.len() - earlier
    }

    #[cold]
    fn make_room(&mut self, receiver: ExecutorIx) -> &mut Vec<T> {
        if self.batches.len() <= receiver {
            self.batches.resize_with(receiver + 1, Vec::new);
        }
        let batch = &mut self.batches[receiver];
        if batch.is_empty() {
            self.receivers.push(receiver);
        } else if batch.len() == LARGEST_KEPT_BUFFER {
            self.spares.trade_up(batch);
        }
        // Growing copies the batch, so a long one grows in few steps.
        if batch.len() == batch.capacity() {
            batch.reserve(if batch.len() < LONG_BATCH { 1 } else { USUAL_LONG_BATCH });
        }
        batch
    }

    /// Hands over every batch; what `deliver` leaves in one is lost.
    #[inline(always)]
    pub fn flush(&mut self, mut deliver: impl FnMut(ExecutorIx, &mut Vec<T>)) {
        for &receiver in &self.receivers {
            let batch = &mut self.batches[receiver];
            deliver(receiver, batch);
            if !batch.is_empty() || batch.capacity() > LARGEST_KEPT_BUFFER {
                batch.clear();
                self.spares.give(mem::take(batch));
            }
        }
        self.receivers.clear();
    }
}

/// `push`, but the item is made only once there is room, so it is written straight to its place.
#[inline(always)]
fn push_in_place<T>(items: &mut Vec<T>, item: impl FnOnce() -> T) {
    items.extend(std::iter::once_with(item));
}

/// The events of a turn, step by step, if anyone wants them.
#[derive(Debug, Default)]
pub(super) struct Events {
    pub wanted: bool,
    pub list: Vec<Event>,
    pub step_ends: Vec<usize>,
}

impl Events {
    #[inline]
    pub fn note(&mut self, event: impl FnOnce() -> Event) {
        if self.wanted {
            self.push(event);
        }
    }

    /// Out of line, so that a run without observers pays one branch and no code.
    #[inline(never)]
    fn push(&mut self, event: impl FnOnce() -> Event) {
        push_in_place(&mut self.list, event);
    }

    /// For the few events that nearly every step has.
    #[inline(always)]
    pub fn note_here(&mut self, event: impl FnOnce() -> Event) {
        if self.wanted {
            push_in_place(&mut self.list, event);
        }
    }

    #[inline]
    pub fn end_step(&mut self) {
        if self.wanted {
            self.step_ends.push(self.list.len());
        }
    }
}

// Aligned so that two threads never write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Workspace {
    /// The running component's fault counts, on loan.
    pub fault_counts: Option<Box<FaultCounts>>,
    pub tuples: Outbox<Envelope>,
    pub notices: Outbox<Notice>,
    /// Ticks for its own queue, which never wait for room.
    pub ticks: Vec<Envelope>,
    /// How many messages the turn has sent.
    pub sent: usize,
    /// The value of `sent` at which the current step began.
    pub sent_before_step: usize,
    /// Faults that fired on an emit, but act on the whole component.
    pub component_faults: Vec<usize>,
    pub events: Events,
    pub recorded: Vec<Answer>,
    pub playback: VecDeque<Answer>,
    /// Set when `playback` does not hold the answer that a call needs.
    pub playback_failed: bool,
    pub bulk: BulkScratch,
    pub recipients: Vec<Recipient>,
    pub recipient_ids: Vec<TaskId>,
}

impl Workspace {
    /// Reports a committed turn, with what it recorded.
    #[inline(always)]
    pub fn log(&mut self, turn: Turn, time: Micros, observer: &mut (impl Observer + ?Sized)) {
        let entry =
            Entry { time, action: Action::Turn(turn), answers: mem::take(&mut self.recorded) };
        observer.entry(&entry);
        if entry.answers.capacity() == 0 {
            mem::forget(entry);
        }
    }
}
