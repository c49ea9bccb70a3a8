//! The tuples that a window holds, and which of them each trigger evicts or shows.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::bolt::TupleWindow;
use super::settings::Span;
use crate::topology::{OutputCollector, Tuple};

/// Storm looks for tuples to evict after this many arrivals without a trigger.
const ARRIVALS_PER_SWEEP: u32 = 100;

#[derive(Clone)]
struct Held {
    tuple: Tuple,
    time_ms: i64,
    /// The last trigger that found it in its window; later ones may have passed over it. Or 0.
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

#[derive(Clone, Default)]
pub(super) struct Queue {
    length: Span,
    held: VecDeque<Held>,
    /// Evicted and acked since the last window.
    expired: Vec<Tuple>,
    triggers: u64,
    /// So many first tuples were all in the last trigger's window.
    shown_prefix: usize,
    /// Where in `held` the tuples that were new to that window may be. The window ends with this range.
    fresh: Range<usize>,
    /// The last millisecond of that window.
    last_ms: i64,
    latest_ms: i64,
    /// The furthest that a tuple's time has ever been behind an earlier tuple's.
    disorder_ms: i64,
    /// How many of `held` a spout waits for.
    tracked: usize,
    arrivals_since_sweep: u32,
}

impl Queue {
    pub fn new(length: Span) -> Self {
        Self { length, triggers: 1, last_ms: i64::MIN, latest_ms: i64::MIN, ..Self::default() }
    }

    pub fn push(&mut self, tuple: &Tuple, time_ms: i64) {
        self.latest_ms = self.latest_ms.max(time_ms);
        self.disorder_ms = self.disorder_ms.max(self.latest_ms - time_ms);
        self.tracked += usize::from(tuple.lineage.is_tracked());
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
        self.shown_prefix = self.shown_prefix.saturating_sub(stale);
        for Held { tuple, .. } in self.held.drain(..stale) {
            self.tracked -= usize::from(tuple.lineage.is_tracked());
            collector.ack(&tuple);
            self.expired.push(tuple);
        }
    }

    /// Evicts and acks what has left the window, and gives the number of tuples that are in it.
    ///
    /// It passes over the tuples that must stay in the window, and stops before a backlog of later
    /// events. So a slide takes time for what changes, however long the window is.
    pub fn advance(&mut self, trigger: Trigger, collector: &mut OutputCollector<'_>) -> usize {
        let Trigger { last_ms, lag_ms, mut candidates } = trigger;
        self.arrivals_since_sweep = 0;
        self.triggers += 1;
        let (old_prefix, has_moved_on) =
            (mem::take(&mut self.shown_prefix), last_ms >= self.last_ms);
        self.last_ms = last_ms;
        let (mut at, mut shown, mut evicted) = (0, 0, SmallVec::<[usize; 4]>::new());
        while let Some(held) = self.held.get_mut(at) {
            let age = last_ms - held.time_ms;
            let (stops, is_ahead, evicts, rest_stays) = match self.length {
                Span::Count(length) => {
                    let by_event = lag_ms.is_some();
                    (
                        by_event && shown >= candidates,
                        by_event && age < 0,
                        candidates > length as usize,
                        !by_event || shown + old_prefix <= candidates + at,
                    )
                }
                // Storm looks no further once a tuple is more than the lag ahead.
                Span::Millis(length) => (
                    lag_ms.is_some_and(|lag| age < -lag),
                    age < 0,
                    age >= length,
                    age + self.disorder_ms < length,
                ),
            };
            if stops {
                break;
            } else if is_ahead {
            } else if evicts {
                candidates = candidates.saturating_sub(1);
                evicted.push(at);
            } else {
                held.is_new = at >= old_prefix && held.shown_in + 1 != self.triggers;
                held.shown_in = self.triggers;
                if shown + evicted.len() == at {
                    if rest_stays && has_moved_on && at < old_prefix {
                        at = old_prefix - 1;
                    }
                    self.shown_prefix = at + 1 - evicted.len();
                    shown = self.shown_prefix;
                } else {
                    shown += 1;
                }
            }
            at += 1;
        }
        let old = old_prefix.min(at);
        self.fresh = old - evicted.partition_point(|&it| it < old)..at - evicted.len();
        self.evict(&evicted, collector);
        shown
    }

    /// Removes the tuples at these positions, which ascend, and moves none that lies beyond them.
    fn evict(&mut self, positions: &[usize], collector: &mut OutputCollector<'_>) {
        let mut kept = Vec::new();
        for (count, &position) in positions.iter().enumerate() {
            kept.extend(self.held.drain(..position - count - kept.len()));
            if let Some(Held { tuple, .. }) = self.held.pop_front() {
                self.tracked -= usize::from(tuple.lineage.is_tracked());
                collector.ack(&tuple);
                self.expired.push(tuple);
            }
        }
        kept.into_iter().rev().for_each(|held| self.held.push_front(held));
    }

    /// Shows the window of the last trigger, which ends at `end_ms`.
    pub fn with_window<T>(&self, end_ms: i64, show: impl FnOnce(&TupleWindow<'_>) -> T) -> T {
        let is_shown = |held: &&Held| held.shown_in == self.triggers;
        let tuples = LazyLock::new(|| {
            let rest = self.held.range(self.shown_prefix..self.fresh.end).filter(is_shown);
            self.held.range(..self.shown_prefix).chain(rest).map(|held| &held.tuple).collect()
        });
        let new = self.held.range(self.fresh.clone()).filter(is_shown).filter(|held| held.is_new);
        show(&TupleWindow {
            tuples: &tuples,
            new: new.map(|held| &held.tuple).collect(),
            expired: self.expired.iter().collect(),
            start_ms: match self.length {
                Span::Millis(length) => Some(end_ms - length),
                Span::Count(_) => None,
            },
            end_ms,
            may_be_tracked: self.tracked > 0,
        })
    }

    pub fn forget_expired(&mut self) {
        self.expired.clear();
    }
}
