//! What every detector reads and writes.

use std::sync::Arc;

use super::log::{FindingLog, Text};
use crate::analysis::hop::Moment;
use crate::analysis::tracker::Tracker;
use crate::engine::{Delivery, Event, Micros};
use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::FindingCode;

/// So many tuples and their trees take up to 300 MB to follow, and just fit a size of `IdMap`.
const MOST_UNACKED: usize = 780_000;
/// On threads, a shorter delay may be this machine's doing rather than the topology's.
pub(super) const LEAST_LATENESS: Micros = 1_000_000;

#[derive(Clone, Debug)]
pub(super) struct Context {
    pub plan: Arc<Plan>,
    pub tracker: Tracker,
    pub log: FindingLog,
    /// The step being observed.
    pub at: Moment,
}

impl Context {
    pub fn new(plan: &Arc<Plan>) -> Self {
        let (tracker, log) = (Tracker::new(plan, MOST_UNACKED), FindingLog::new(plan));
        Self { plan: Arc::clone(plan), tracker, log, at: Moment::default() }
    }

    pub fn node_of(&self, task: TaskIx) -> NodeIx {
        self.plan.tasks[task].node
    }

    /// Raises a finding in this step, at the component of `task`.
    pub fn raise(&mut self, code: FindingCode, task: TaskIx, text: impl FnOnce(&Plan) -> Text) {
        self.log.raise(code, task, self.at.step, text);
    }
}

/// The tuple that a step executes, which is its cause.
#[inline]
pub(super) fn input_of(events: &[Event]) -> Option<&Delivery> {
    match events.first()? {
        Event::Executed { tuple, .. } => Some(tuple),
        _ => None,
    }
}
