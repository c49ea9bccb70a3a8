//! Decides whether a run on fewer rows and faults still fails in the same way.
//!
//! Most expectations are about the whole input, and break as soon as a row is removed. Those count
//! only while one schedule still differs from the others on the smaller input.

use std::sync::Arc;

use super::test_run::TestRun;
use crate::analysis::{
    Bounds, Check, Difference, Failure, FailureKind, Messages, Received, TupleCounts, show,
};
use crate::engine::{Event, EventKinds, Observer, Status, Step};
use crate::memory::Holder;
use crate::plan::{Plan, TaskIx};
use crate::scenario::Scenario;
use crate::topology::FindingCode;

/// What a smaller run must show to count as the same failure.
pub(super) enum Signature {
    /// Wrong on any input: a finding, a stall, a broken `every`, a count above its maximum.
    Absolute(FailureKind),
    /// An exact expectation that other schedules meet.
    Relative(Check),
}

/// How one run's tuples differ from another's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Deviation {
    lacks: bool,
    exceeds: bool,
}

impl Signature {
    /// `None` for a failure that no smaller run can be said to share.
    pub fn of(kind: &FailureKind, scenario: &Scenario, others_pass: bool) -> Option<Self> {
        let absolute = Some(Self::Absolute(kind.clone()));
        let check = match kind {
            FailureKind::Finding(..) | FailureKind::Status(Status::Stalled | Status::Crashed) => {
                return absolute;
            }
            FailureKind::Status(_) | FailureKind::Other => return None,
            FailureKind::Expectation(at) => &scenario.expectations[*at].check,
        };
        let relative = others_pass.then(|| Self::Relative(check.clone()));
        match (check, counted(check)) {
            (_, Some(Bounds { min: None | Some(0), .. })) => absolute,
            (_, Some(Bounds { min, max })) => relative.filter(|_| min == max),
            (Check::NoFinding(_) | Check::Received { check: Received::Every(_), .. }, _) => {
                absolute
            }
            (Check::Received { .. }, _) => relative,
            _ => None,
        }
    }

    /// Watches what a relative signature is about.
    pub fn observer(&self, plan: &Arc<Plan>) -> Option<Observed> {
        let Self::Relative(check) = self else { return None };
        Some(Observed { plan: plan.clone(), check: check.clone(), seen: TupleCounts::default() })
    }
}

fn counted(check: &Check) -> Option<Bounds<u64>> {
    match *check {
        Check::Received { check: Received::Count(bounds), .. }
        | Check::Messages { check: Messages::Count(_, bounds), .. } => Some(bounds),
        _ => None,
    }
}

/// Whether a smaller run has no finding or bad end that the whole one did not have.
pub(super) fn has_nothing_new(smaller: &TestRun, whole: &TestRun) -> bool {
    let mut kinds = smaller.failures.iter().map(|failure| &failure.kind);
    kinds.all(|kind| {
        matches!(kind, FailureKind::Expectation(_))
            || whole.failures.iter().any(|it| it.kind == *kind)
    })
}

/// With too few rows to fill a batch, an innocent row is left unacked too. So unless a fault picks
/// its victim by position, the smaller run must be about the row that the whole one names.
pub(super) fn blames_same_row(failure: &Failure, whole: &TestRun, smaller: &Scenario) -> bool {
    let is_unacked = matches!(failure.kind, FailureKind::Finding(FindingCode::UnackedTuple, _));
    let row = |it: &Failure| it.row.clone();
    let original = whole.failures.iter().find(|it| it.kind == failure.kind);
    !is_unacked || !smaller.faults.is_empty() || original.and_then(row) == row(failure)
}

/// The tuples or messages that one expectation is about.
pub(super) struct Observed {
    plan: Arc<Plan>,
    check: Check,
    seen: TupleCounts,
}

impl Observed {
    pub fn deviation_from(&self, usual: &Self) -> Deviation {
        if counted(&self.check).is_some() {
            let (own, usual) = (self.seen.len(), usual.seen.len());
            return Deviation { lacks: own < usual, exceeds: own > usual };
        }
        // For `contains`, only the listed rows count.
        let [own, usual] = [self, usual].map(|it| match &self.check {
            Check::Received { check: Received::Contains(rows), .. } => {
                it.seen.common_with(&rows.iter().collect())
            }
            _ => it.seen.clone(),
        });
        let Difference { missing, unexpected } = usual.compare(&own);
        Deviation { lacks: !missing.is_empty(), exceeds: !unexpected.is_empty() }
    }

    pub fn describe(&self, usual: &Self) -> Failure {
        let count = |noun| show::counted(self.seen.len(), noun);
        let what = match &self.check {
            Check::Messages { at, check: Messages::Count(outcome, _) } => {
                format!("`{at}` had {} {}", count("message"), outcome.verb())
            }
            Check::Received { at, .. } => format!("`{at}` received {}", count("tuple")),
            _ => String::new(),
        };
        let summary = match usual.seen.len() {
            other if other != self.seen.len() => {
                format!("{what}, where most schedules give {other}")
            }
            _ => format!("{what}, but not those that most schedules give"),
        };
        Failure::new(FailureKind::Other, summary, usual.seen.compare(&self.seen).lines())
    }
}

impl Observer for Observed {
    fn wants(&self) -> EventKinds {
        self.check.events()
    }

    fn held_memory(&self) -> Option<Holder> {
        Some(Holder { bytes: self.seen.bytes(), name: "the tuples of an expectation".to_owned() })
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        let plan = &self.plan;
        let is_at = |task: TaskIx, at: &str| plan.nodes[plan.tasks[task].node].name == at;
        for event in events {
            match (event, &self.check) {
                (Event::Executed { task, tuple }, Check::Received { at, .. })
                    if is_at(*task, at) && self.check.covers(plan.streams[tuple.stream]) =>
                {
                    self.seen.add(&tuple.values);
                }
                (
                    Event::MessageEnded { task, id, outcome, .. },
                    Check::Messages { at, check: Messages::Count(wanted, _) },
                ) if is_at(*task, at) && outcome.counts_as(*wanted) => {
                    self.seen.add(std::slice::from_ref(id));
                }
                _ => {}
            }
        }
    }
}
