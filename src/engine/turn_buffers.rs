//! A thread's scratch space: all that a turn produces, until the world takes it.

use std::collections::VecDeque;
use std::mem;

use super::executor::BulkScratch;
use super::faults::FaultCounts;
use super::message::{AckMessage, AddressedTuple};
use super::outbox::{Outbox, push_in_place};
use super::router::Recipient;
use super::{Action, Answer, Entry, Event, EventKinds, Micros, Observer, Turn};
use crate::topology::TaskId;

/// The events of a turn, step by step, if anyone wants them.
#[derive(Debug, Default)]
pub(super) struct Events {
    pub wanted: EventKinds,
    pub list: Vec<Event>,
    pub step_ends: Vec<usize>,
}

impl Events {
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.wanted.intersects(EventKinds::ALL)
    }

    #[inline]
    pub fn note(&mut self, event: impl FnOnce() -> Event) {
        if self.is_watched() {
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
    pub fn note_inline(&mut self, event: impl FnOnce() -> Event) {
        if self.is_watched() {
            push_in_place(&mut self.list, event);
        }
    }

    #[inline]
    pub fn end_step(&mut self) {
        if self.is_watched() {
            self.step_ends.push(self.list.len());
        }
    }
}

// Aligned so that two threads never write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct TurnBuffers {
    /// The running component's fault counts, on loan.
    pub fault_counts: Option<Box<FaultCounts>>,
    pub tuples: Outbox<AddressedTuple>,
    pub acks: Outbox<AckMessage>,
    /// Ticks for its own queue, which never wait for room.
    pub ticks: Vec<AddressedTuple>,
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

impl TurnBuffers {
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
