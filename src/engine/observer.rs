//! Watching a run: an observer says which events it wants, and gets them in log order.

use std::ops::BitOr;

use super::{Entry, Event, Step};
use crate::memory::Holder;

/// A set of kinds of [`Event`]. Those that nearly every tuple causes can be asked for one by one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct EventKinds(u8);

impl EventKinds {
    pub const NONE: Self = Self(0);
    pub const EXECUTED: Self = Self(1);
    pub const EMITTED: Self = Self(1 << 1);
    pub const SENT: Self = Self(1 << 2);
    pub const ACKED: Self = Self(1 << 3);
    /// An `AckerUpdated` whose input is an ack, as half of all steps are.
    pub const ACKER_ACKS: Self = Self(1 << 4);
    pub const MESSAGE_ENDED: Self = Self(1 << 5);
    /// Every event that is not named above.
    pub const OTHER: Self = Self(1 << 6);
    pub const ALL: Self = Self(u8::MAX);

    /// These if `is_wanted`, otherwise none.
    pub fn only_if(self, is_wanted: bool) -> Self {
        if is_wanted { self } else { Self::NONE }
    }

    /// Whether the two sets share a kind.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for EventKinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Watches a run. Whichever driver moves it, calls come one at a time and in log order.
#[allow(unused_variables, reason = "default methods name their parameters for the reader")]
pub(crate) trait Observer: Send {
    /// Events that nobody wants are never made. An observer also gets those that others want.
    /// While a driver runs, the answer may narrow but not widen.
    fn wants(&self) -> EventKinds {
        EventKinds::ALL
    }

    /// Called for each step that has a wanted event.
    fn step(&mut self, step: &Step, events: &[Event]) {}

    /// The log grew by this entry, whose steps were just reported.
    fn entry(&mut self, entry: &Entry) {}

    /// Asked after each entry. On threads, a few more turns are still taken and reported.
    fn wants_pause(&self) -> bool {
        false
    }

    /// What it keeps, if that grows with the run. Asked only when the process is over its budget.
    fn held_memory(&self) -> Option<Holder> {
        None
    }
}

/// Nobody is watching.
impl Observer for () {
    fn wants(&self) -> EventKinds {
        EventKinds::NONE
    }
}

impl<T: Observer + ?Sized> Observer for &mut T {
    fn wants(&self) -> EventKinds {
        (**self).wants()
    }

    #[inline]
    fn step(&mut self, step: &Step, events: &[Event]) {
        (**self).step(step, events);
    }

    fn entry(&mut self, entry: &Entry) {
        (**self).entry(entry);
    }

    fn wants_pause(&self) -> bool {
        (**self).wants_pause()
    }

    fn held_memory(&self) -> Option<Holder> {
        (**self).held_memory()
    }
}

impl<T: Observer> Observer for Option<T> {
    fn wants(&self) -> EventKinds {
        self.as_ref().map_or(EventKinds::NONE, T::wants)
    }

    #[inline]
    fn step(&mut self, step: &Step, events: &[Event]) {
        self.iter_mut().for_each(|observer| observer.step(step, events));
    }

    fn entry(&mut self, entry: &Entry) {
        self.iter_mut().for_each(|observer| observer.entry(entry));
    }

    fn wants_pause(&self) -> bool {
        self.as_ref().is_some_and(T::wants_pause)
    }

    fn held_memory(&self) -> Option<Holder> {
        self.as_ref()?.held_memory()
    }
}

impl<A: Observer, B: Observer> Observer for (A, B) {
    fn wants(&self) -> EventKinds {
        self.0.wants() | self.1.wants()
    }

    #[inline]
    fn step(&mut self, step: &Step, events: &[Event]) {
        self.0.step(step, events);
        self.1.step(step, events);
    }

    fn entry(&mut self, entry: &Entry) {
        self.0.entry(entry);
        self.1.entry(entry);
    }

    fn wants_pause(&self) -> bool {
        self.0.wants_pause() || self.1.wants_pause()
    }

    fn held_memory(&self) -> Option<Holder> {
        self.0.held_memory().max(self.1.held_memory())
    }
}
