//! The tuples that a window holds, and which of them each trigger evicts or shows.

use std::collections::VecDeque;

use super::TupleWindow;
use super::settings::Span;
use crate::topology::{OutputCollector, Tuple};

/// Storm looks for tuples to evict after this many arrivals without a trigger.
const ARRIVALS_PER_SWEEP: u32 = 100;

#[derive(Clone)]
struct Held {
    tuple: Tuple,
    time_ms: i64,
    /// The last trigger whose window it was in, from 1.
    shown_in: u64,
    is_new: bool,
}

/// What a trigger knows.
#[derive(Clone, Copy)]
pub(super) struct Trigger {
    /// The last millisecond that is in the window.
    pub last_ms: i64,
    /// On event time, how far tuples may be out of order.
    pub lag_ms: Option<i64>,
    /// On event time, how many tuples compete for a count window.
    pub candidates: usize,
}

#[derive(Clone)]
pub(super) struct Queue {
    length: Span,
    held: VecDeque<Held>,
    /// Evicted and acked since the last window.
    expired: Vec<Tuple>,
    triggers: u64,
    /// How far from the front the last trigger's window may reach.
    scanned: usize,
    arrivals_since_sweep: u32,
}

impl Queue {
    pub fn new(length: Span) -> Self {
        let (held, expired) = (VecDeque::new(), Vec::new());
        Self { length, held, expired, triggers: 1, scanned: 0, arrivals_since_sweep: 0 }
    }

    pub fn push(&mut self, tuple: &Tuple, time_ms: i64) {
        self.held.push_back(Held { tuple: tuple.clone(), time_ms, shown_in: 0, is_new: true });
    }

    pub fn len(&self) -> usize {
        self.held.len()
    }

    pub fn tuples(&self) -> impl Iterator<Item = &Tuple> {
        self.held.iter().map(|held| &held.tuple)
    }

    /// The timestamps, in order of arrival.
    pub fn times(&self) -> impl Iterator<Item = i64> {
        self.held.iter().map(|held| held.time_ms)
    }

    /// Whether a trigger on the clock would evict a tuple or show a new one.
    pub fn has_work(&self) -> bool {
        let by_time = matches!(self.length, Span::Millis(_));
        self.held.back().is_some_and(|newest| by_time || newest.shown_in == 0)
    }

    /// Counts an arrival on processing time, and now and then evicts without a trigger.
    pub fn sweep(&mut self, last_ms: i64, collector: &mut OutputCollector<'_>) {
        self.arrivals_since_sweep += 1;
        if self.arrivals_since_sweep < ARRIVALS_PER_SWEEP {
            return;
        }
        self.arrivals_since_sweep = 0;
        let stale = match self.length {
            Span::Count(length) => self.held.len().saturating_sub(length as usize),
            Span::Millis(length) => self.times().take_while(|t| last_ms - t >= length).count(),
        };
        for Held { tuple, .. } in self.held.drain(..stale) {
            collector.ack(&tuple);
            self.expired.push(tuple);
        }
    }

    /// Evicts and acks what has left the window, and gives the number of tuples that are in it.
    pub fn advance(&mut self, trigger: Trigger, collector: &mut OutputCollector<'_>) -> usize {
        let Trigger { last_ms, lag_ms, mut candidates } = trigger;
        self.arrivals_since_sweep = 0;
        self.triggers += 1;
        let (mut shown, mut kept) = (0, Vec::new());
        // Only the front is looked at, or a long backlog of events would be scanned per window.
        while let Some(mut held) = self.held.pop_front() {
            let age = last_ms - held.time_ms;
            let (stops, is_ahead, evicts) = match self.length {
                Span::Count(length) => {
                    let by_event = lag_ms.is_some();
                    (
                        by_event && shown >= candidates,
                        by_event && age < 0,
                        candidates > length as usize,
                    )
                }
                // Storm looks no further once a tuple is more than the lag ahead.
                Span::Millis(length) => {
                    (lag_ms.is_some_and(|lag| age < -lag), age < 0, age >= length)
                }
            };
            if stops {
                self.held.push_front(held);
                break;
            } else if is_ahead {
                kept.push(held);
            } else if evicts {
                candidates = candidates.saturating_sub(1);
                collector.ack(&held.tuple);
                self.expired.push(held.tuple);
            } else {
                held.is_new = held.shown_in + 1 != self.triggers;
                held.shown_in = self.triggers;
                shown += 1;
                kept.push(held);
            }
        }
        self.scanned = kept.len();
        kept.into_iter().rev().for_each(|held| self.held.push_front(held));
        shown
    }

    /// The window of the last trigger, which ends at `end_ms`.
    pub fn window(&self, end_ms: i64) -> TupleWindow<'_> {
        let shown =
            || self.held.iter().take(self.scanned).filter(|held| held.shown_in == self.triggers);
        TupleWindow {
            tuples: shown().map(|held| &held.tuple).collect(),
            new: shown().filter(|held| held.is_new).map(|held| &held.tuple).collect(),
            expired: self.expired.iter().collect(),
            start_ms: match self.length {
                Span::Millis(length) => Some(end_ms - length),
                Span::Count(_) => None,
            },
            end_ms,
        }
    }

    pub fn forget_expired(&mut self) {
        self.expired.clear();
    }
}
