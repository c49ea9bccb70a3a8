//! The events of one turn, kept until the observer takes them.

use super::outbox::push_within_capacity;
use super::{Emission, Event, EventKinds, Observer, Step};
use crate::plan::TaskIx;
use crate::topology::{Lineage, Tuple, Values};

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
    pub fn note_as(
        &mut self,
        kind: EventKinds,
        event: impl FnOnce() -> Event,
    ) -> Option<&mut Event> {
        if !self.wants(kind) {
            return None;
        }
        self.list.reserve(1);
        Some(push_within_capacity(&mut self.list, event()))
    }

    #[inline(always)]
    pub fn note_executed(&mut self, input: &Tuple) {
        let (task, tuple) = (input.task(), || input.delivery_of(Values::default()));
        if let Some(Event::Executed { tuple, .. }) =
            self.note_as(EventKinds::EXECUTED, || Event::Executed { task, tuple: tuple() })
        {
            tuple.values.copy_from(&input.values);
        }
    }

    /// The emission's values are left empty, and copied from `values` once it is in its place.
    #[inline(always)]
    pub fn note_emitted(&mut self, values: &Values, emission: impl FnOnce() -> Emission) {
        let event = self.note_as(EventKinds::EMITTED, || Event::Emitted(emission()));
        if let Some(Event::Emitted(emission)) = event {
            emission.values.copy_from(values);
        }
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
        self.list.clear();
        if self.list.capacity() > MOST_KEPT_EVENTS {
            self.list = Vec::new();
        }
    }
}
