//! The findings of a run so far, one for each code and component.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::{Finding, FindingCode, Severity};

/// What a finding says.
#[derive(Default)]
pub(super) struct Text {
    pub message: String,
    pub remedy: String,
}

pub(super) fn text(message: impl Into<String>, remedy: impl Into<String>) -> Text {
    Text { message: message.into(), remedy: remedy.into() }
}

impl Finding {
    /// Whether this is only a symptom of `cause`, which is then the one to mend.
    pub(crate) fn follows_from(&self, cause: &Self) -> bool {
        (self.code, cause.code) == (FindingCode::UnackedTuple, FindingCode::BatchStarved)
            && self.component == cause.component
    }
}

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
            let Text { message, remedy } = text(&self.plan);
            let finding = Finding::new(code, &self.plan.nodes[node].name, message, remedy);
            tracing::debug!(%code, finding.component, step, "raised a finding");
            self.entries.insert((code, node), Finding { severity, step: Some(step), ..finding });
            if severity > Severity::Note {
                self.appeared += 1;
                self.newest = Some((code, node));
            }
        }
    }

    /// States a finding whose numbers grow with the run, replacing its earlier words.
    pub fn restate(&mut self, code: FindingCode, node: NodeIx, step: u64, count: u64, text: Text) {
        self.raise_as(code.usual_severity(), code, node, step, |_| Text::default());
        if let Some(finding) = self.entries.get_mut(&(code, node)) {
            (finding.message, finding.remedy, finding.count) = (text.message, text.remedy, count);
        }
    }

    /// Takes back what the run has since disproved.
    pub fn retract(&mut self, code: FindingCode, node: NodeIx) {
        self.entries.shift_remove(&(code, node));
    }

    pub fn has(&self, code: FindingCode, node: NodeIx) -> bool {
        self.entries.contains_key(&(code, node))
    }

    /// The remedy of a symptom points to its cause.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.entries.values().cloned().map(|mut finding| {
            if let Some(cause) = self.entries.values().find(|it| finding.follows_from(it)) {
                finding.remedy = format!("This follows from {}: mend that.", cause.code);
                finding.cause = Some(cause.code);
            }
            finding
        })
    }
}
