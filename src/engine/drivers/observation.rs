//! Turns that are in the log, but that the observer has not seen yet.
//!
//! Any thread may borrow the observer and work through them while the others take further turns.

use std::mem;

use crate::engine::event_buffer::EventBuffer;
use crate::engine::{Entry, EventKinds, Observer, Step};

/// No turn begins while so many entries and events wait, which bounds their memory.
const MOST_WAITING: usize = 16_384;
const MOST_SPARES: usize = 32;

struct LoggedTurn {
    entry: Entry,
    first: Step,
    events: EventBuffer,
}

/// Empty buffers, each with the thread that emptied it and so has it in its cache.
pub(super) type SpareEventBuffers = Vec<(usize, EventBuffer)>;

pub(super) struct ObserverQueue<'a> {
    /// `None` while a thread has it.
    observer: Option<&'a mut dyn Observer>,
    pub wanted: EventKinds,
    turns: Vec<LoggedTurn>,
    waiting: usize,
    spares: &'a mut SpareEventBuffers,
}

/// The observer and some turns for it, borrowed by one thread.
pub(super) struct Observation<'a> {
    observer: &'a mut dyn Observer,
    turns: Vec<LoggedTurn>,
}

impl<'a> ObserverQueue<'a> {
    pub fn new(observer: &'a mut dyn Observer, spares: &'a mut SpareEventBuffers) -> Self {
        let (wanted, observer) = (observer.wants(), Some(observer));
        Self { observer, wanted, turns: Vec::new(), waiting: 0, spares }
    }

    /// Takes a turn's events, and leaves an empty buffer in their place.
    pub fn push(&mut self, thread: usize, entry: Entry, first: Step, events: &mut EventBuffer) {
        let own = self.spares.iter().rposition(|(owner, _)| *owner == thread);
        let spare = own.map(|at| self.spares.remove(at)).or_else(|| self.spares.pop());
        let events = mem::replace(events, spare.unwrap_or_default().1);
        self.waiting += 1 + events.list.len();
        self.turns.push(LoggedTurn { entry, first, events });
    }

    pub fn is_full(&self) -> bool {
        self.waiting >= MOST_WAITING
    }

    /// The observer, if no thread has it and it has seen every turn.
    pub fn idle_observer(&mut self) -> Option<&mut (dyn Observer + 'a)> {
        self.observer.as_deref_mut().filter(|_| self.turns.is_empty())
    }

    /// `None` if there is nothing to see, or another thread has the observer.
    pub fn lend(&mut self) -> Option<Observation<'a>> {
        let observer = self.observer.take_if(|_| !self.turns.is_empty())?;
        self.waiting = 0;
        Some(Observation { observer, turns: mem::take(&mut self.turns) })
    }

    /// Returns whether the observer now wants a pause.
    pub fn take_back(&mut self, thread: usize, observation: Observation<'a>) -> bool {
        let Observation { observer, turns } = observation;
        self.spares.extend(turns.into_iter().map(|turn| (thread, turn.events)));
        self.spares.drain(..self.spares.len().saturating_sub(MOST_SPARES));
        self.wanted = observer.wants();
        self.observer.insert(observer).wants_pause()
    }
}

impl Observation<'_> {
    pub fn run(&mut self) {
        for LoggedTurn { entry, first, events } in &mut self.turns {
            events.report(*first, self.observer);
            self.observer.entry(entry);
        }
    }
}
