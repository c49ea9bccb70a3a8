//! When a spout that has emitted nothing is polled again, and when it counts as exhausted.

use super::state::{TaskState, Wake};
use crate::engine::environment::Environment;
use crate::engine::setup::NEVER;
use crate::engine::{Micros, micros};
use crate::topology::Supply;

/// Storm's wait after an empty poll.
pub(super) const SHORTEST_BACKOFF: Micros = 1_000;
/// The wait grows to this fraction of the silence so far, so that a quiet hour costs few steps.
const BACKOFF_DIVISOR: Micros = 16;
/// A spout's retries and commits are timed by its polls, so they stay frequent while it owes some.
const LONGEST_OPEN_BACKOFF: Micros = 100_000;
/// A spout that stays silent for this long counts as exhausted, unless the run has an end time.
pub(in crate::engine) const LONGEST_SILENCE: Micros = 300_000_000;
/// The same for one that has read and committed all that its services will ever hold.
const LONGEST_SPENT_SILENCE: Micros = 1_000_000;

impl TaskState {
    /// A poll has emitted nothing, like all `since`.
    #[inline]
    pub(super) fn back_off(&mut self, since: Micros, now: Micros) {
        let wait = (now.saturating_sub(since) / BACKOFF_DIVISOR).max(SHORTEST_BACKOFF);
        self.wake = Wake::Backoff { since, until: (now + wait).min(self.latest_poll(now)) };
    }

    fn latest_poll(&self, now: Micros) -> Micros {
        let Some(Supply { next, is_open }) = self.supply else { return NEVER };
        let next = next.map_or(NEVER, micros).max(now + SHORTEST_BACKOFF);
        if is_open { next.min(now + LONGEST_OPEN_BACKOFF) } else { next }
    }

    pub(super) fn set_supply(&mut self, supply: Supply, now: Micros) {
        let was_open = self.supply.replace(supply).is_some_and(|it| it.is_open);
        match self.wake {
            Wake::Backoff { .. } if supply.is_open && !was_open => self.wake = Wake::Unset,
            Wake::Backoff { since, until } => {
                self.wake = Wake::Backoff { since, until: until.min(self.latest_poll(now)) };
            }
            _ => {}
        }
    }

    /// Whether it reads from a service.
    pub(in crate::engine) fn has_supply(&self) -> bool {
        self.supply.is_some()
    }

    /// Whether it has read and committed all that its services will ever hold.
    pub(in crate::engine) fn is_supply_spent(&self) -> bool {
        self.supply == Some(Supply { next: None, is_open: false })
    }

    /// Whether a spout task has nothing more to give.
    #[inline]
    pub(super) fn is_exhausted(&self, env: &Environment) -> bool {
        match self.wake {
            Wake::Unset | Wake::At(_) => false,
            Wake::Backoff { since, until } => {
                let longest =
                    if self.is_supply_spent() { LONGEST_SPENT_SILENCE } else { LONGEST_SILENCE };
                until.saturating_sub(since) > longest + longest / BACKOFF_DIVISOR
                    && env.setup.until.time.is_none()
                    && self.supply.is_none_or(|it| it.next.is_none())
            }
            Wake::Exhausted | Wake::Done => true,
        }
    }
}
