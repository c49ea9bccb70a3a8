//! The events of one turn, kept until the observer takes them.

use std::mem;

use super::outbox::push_within_capacity;
use super::{Delivery, Emission, Event, EventKinds, Observer, Step};
use crate::plan::TaskIx;
use crate::topology::{Lineage, Tuple};

/// More than a turn of ordinary calls makes. The room for a larger burst is given back.
const MOST_KEPT_EVENTS: usize = 1 << 16;

#[derive(Debug, Default)]
pub(super) struct EventBuffer {
    pub wanted: EventKinds,
    pub list: Vec<Event>,
    /// For each step that has events: its position in the turn, and where its events end.
    step_ends: Vec<(u32, u32)>,
    /// How much of `list` belongs to steps that have ended.
    ended: usize,
}

impl EventBuffer {
    #[inline]
    pub fn wants(&self, kind: EventKinds) -> bool {
        self.wanted.intersects(kind)
    }

    /// Adds an event of the kind [`EventKinds::OTHER`].
    #[inline]
    pub fn note(&mut self, event: impl FnOnce() -> Event) {
        self.note_as(EventKinds::OTHER, event);
    }

    #[inline(always)]
    pub fn note_as(&mut self, kind: EventKinds, event: impl FnOnce() -> Event) {
        if self.wants(kind) {
            self.list.reserve(1);
            push_within_capacity(&mut self.list, event());
        }
    }

    #[inline(always)]
    pub fn note_executed(&mut self, input: &Tuple) {
        let event = || Event::Executed { task: input.task(), tuple: input.delivery() };
        self.note_as(EventKinds::EXECUTED, event);
    }

    #[inline(always)]
    pub fn note_acked(&mut self, task: TaskIx, tuple: &Lineage) {
        let event = || Event::Acked { task, tuple: tuple.id, anchors: tuple.anchors.clone() };
        self.note_as(EventKinds::ACKED, event);
    }

    #[inline]
    pub fn end_step(&mut self, position: u32) {
        if self.list.len() > self.ended {
            self.ended = self.list.len();
            self.step_ends.push((position, self.ended as u32));
        }
    }

    /// Hands each step's events to the observer, given the turn's `first` step, and forgets them.
    #[inline]
    pub fn report(&mut self, first: Step, observer: &mut (impl Observer + ?Sized)) {
        if self.list.is_empty() {
            return;
        }
        let mut start = 0;
        for &(position, end) in &self.step_ends {
            let step = Step { number: first.number + u64::from(position), ..first };
            observer.step(&step, &self.list[start..end as usize]);
            start = end as usize;
        }
        self.clear();
    }

    pub fn clear(&mut self) {
        self.ended = 0;
        self.step_ends.clear();
        while let Some(event) = self.list.last() {
            // Most events own no memory, and asking is much cheaper than their destructor.
            match is_inline(event) {
                true => mem::forget(self.list.pop()),
                false => self.list.truncate(self.list.len() - 1),
            }
        }
        if self.list.capacity() > MOST_KEPT_EVENTS {
            self.list = Vec::new();
        }
    }
}

/// True only if forgetting the event leaks nothing. Every field is named, so that a new one
/// cannot leak unnoticed.
#[inline]
fn is_inline(event: &Event) -> bool {
    match event {
        Event::Sent { from: _, to: _, edge: _, tuple: _, anchors }
        | Event::Acked { task: _, tuple: _, anchors } => !anchors.are_several(),
        Event::Executed { task: _, tuple } => {
            let Delivery { id: _, edge: _, stream: _, source_task: _, values, anchors } = tuple;
            values.is_inline() && !anchors.are_several()
        }
        Event::Emitted(emission) => {
            let Emission {
                task: _,
                stream: _,
                values,
                parents,
                message_id,
                root: _,
                direct_task: _,
            } = emission;
            values.is_inline() && !parents.spilled() && message_id.is_none()
        }
        _ => false,
    }
}
