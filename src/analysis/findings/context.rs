//! What every detector reads and writes: the step, the pending trees, and the findings so far.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::analysis::hop::{Blame, Moment};
use crate::analysis::tracker::Tracker;
use crate::engine::{Delivery, Event, Micros};
use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::{Finding, FindingCode, RootId, Severity, Values};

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

/// A tree that has timed out or stalled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stuck {
    pub root: RootId,
    pub spout: TaskIx,
    pub blame: Blame,
    /// The spout's limit on pending messages, if that was what stopped the input.
    pub limit: Option<usize>,
}

/// What a finding says.
#[derive(Default)]
pub(super) struct Text {
    pub message: String,
    pub remedy: String,
    pub row: Option<Values>,
}

/// The count and the text of a finding that has been [opened](FindingLog::open).
pub(super) type Words = Option<(u64, Text)>;

pub(super) fn text(message: impl Into<String>, remedy: impl Into<String>) -> Text {
    Text { message: message.into(), remedy: remedy.into(), row: None }
}

/// One finding for each code and component.
#[derive(Clone, Debug)]
pub(super) struct FindingLog {
    plan: Arc<Plan>,
    entries: IndexMap<(FindingCode, NodeIx), Finding, FxBuildHasher>,
    /// How many errors and warnings have been entered, and the last of them.
    pub appeared: u64,
    pub newest: Option<(FindingCode, NodeIx)>,
}

impl FindingLog {
    pub fn new(plan: &Arc<Plan>) -> Self {
        Self { plan: Arc::clone(plan), entries: IndexMap::default(), appeared: 0, newest: None }
    }

    /// Counts an occurrence at the component of `task`. Only the first is put into words.
    pub fn raise(
        &mut self,
        code: FindingCode,
        task: TaskIx,
        step: u64,
        text: impl FnOnce(&Plan) -> Text,
    ) {
        self.raise_as(code.usual_severity(), code, self.plan.tasks[task].node, step, text);
    }

    /// The same; an occurrence that is more severe than all before it takes their place.
    /// A component whose behaviour is assumed is never at fault.
    pub fn raise_as(
        &mut self,
        severity: Severity,
        code: FindingCode,
        node: NodeIx,
        step: u64,
        text: impl FnOnce(&Plan) -> Text,
    ) {
        if let Some(known) = self.entries.get_mut(&(code, node))
            && known.severity >= severity
        {
            known.count += u64::from(known.severity == severity);
        } else if !self.plan.component(node).is_some_and(|it| it.assumed) {
            let Text { message, remedy, row } = text(&self.plan);
            let finding = Finding::new(code, &self.plan.nodes[node].name, message, remedy);
            tracing::debug!(%code, finding.component, step, "raised a finding");
            let step = Some(step);
            self.entries.insert((code, node), Finding { severity, step, row, ..finding });
            if severity > Severity::Note {
                self.appeared += 1;
                self.newest = Some((code, node));
            }
        }
    }

    /// Enters a finding whose numbers grow with the run. It gets its words when the run pauses.
    pub fn open(&mut self, code: FindingCode, node: NodeIx, step: u64) {
        self.raise_as(code.usual_severity(), code, node, step, |_| Text::default());
    }

    /// Gives each open finding of this kind its count and its words.
    pub fn describe(&mut self, kind: FindingCode, mut words: impl FnMut(NodeIx) -> Words) {
        for (&(_, node), finding) in self.entries.iter_mut().filter(|(key, _)| key.0 == kind) {
            if let Some((count, Text { message, remedy, .. })) = words(node) {
                (finding.count, finding.message, finding.remedy) = (count, message, remedy);
            }
        }
    }

    pub fn has(&self, code: FindingCode, node: NodeIx) -> bool {
        self.entries.contains_key(&(code, node))
    }

    /// Takes back what the run has since disproved.
    pub fn retract(&mut self, code: FindingCode, node: NodeIx) {
        self.entries.shift_remove(&(code, node));
    }

    /// A starved batch leaves tuples unacked: the remedy of that symptom points to its cause.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.entries.iter().map(|(&(code, node), finding)| {
            let (mut finding, cause) = (finding.clone(), FindingCode::BatchStarved);
            if code == FindingCode::UnackedTuple && self.entries.contains_key(&(cause, node)) {
                finding.remedy = format!("This follows from {cause}: mend that.");
                finding.cause = Some(cause);
            }
            finding
        })
    }
}
