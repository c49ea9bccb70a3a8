//! A thread's scratch space: all that a turn produces, until the world takes it.

use std::collections::VecDeque;
use std::mem;

use super::faults::FaultCounts;
use super::message::{Envelope, Notice};
use super::queue::{Mail, Spares};
use super::router::Recipient;
use super::{Answer, Event};
use crate::plan::ExecutorIx;
use crate::topology::TaskId;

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
        match self.batches.get_mut(receiver) {
            Some(batch) if batch.len() != batch.capacity() => batch.push(message()),
            _ => self.make_room(receiver).push(message()),
        }
    }

    /// A receiver that has not been sent to has no buffer, and so no room.
    #[inline(never)]
    fn make_room(&mut self, receiver: ExecutorIx) -> &mut Vec<T> {
        if self.batches.len() <= receiver {
            self.batches.resize_with(receiver + 1, Vec::new);
        }
        if self.batches[receiver].is_empty() {
            self.receivers.push(receiver);
            self.batches[receiver] = self.spares.take();
        }
        &mut self.batches[receiver]
    }

    /// Hands over every batch; what `deliver` leaves in one is lost.
    #[inline]
    pub fn flush(&mut self, mut deliver: impl FnMut(ExecutorIx, &mut Vec<T>)) {
        for receiver in self.receivers.drain(..) {
            let mut batch = mem::take(&mut self.batches[receiver]);
            deliver(receiver, &mut batch);
            batch.clear();
            self.spares.give(batch);
        }
    }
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
        self.list.push(event());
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
    /// The running executor's queue, on loan.
    pub mail: Mail,
    /// Its component's fault counts, on loan.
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
    pub recipients: Vec<Recipient>,
    pub recipient_ids: Vec<TaskId>,
}
