//! The findings of a run so far, one for each code and component.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::plan::{NodeIx, Plan};
use crate::topology::{Finding, FindingCode, Severity};

/// What a finding says.
pub(super) struct Text {
    pub message: String,
    pub remedy: String,
}

pub(super) fn text(message: impl Into<String>, remedy: impl Into<String>) -> Text {
    Text { message: message.into(), remedy: remedy.into() }
}

#[derive(Clone, Debug)]
pub(super) struct Log {
    /// By node: its name, unless its behaviour is assumed and so cannot be at fault.
    suspects: std::sync::Arc<[Option<String>]>,
    entries: IndexMap<(FindingCode, NodeIx), Finding, FxBuildHasher>,
    appeared: u64,
    newest: Option<(FindingCode, NodeIx)>,
}

impl Log {
    pub fn new(plan: &Plan) -> Self {
        let suspect = |(at, node): (NodeIx, &crate::plan::Node)| {
            (!plan.component(at).is_some_and(|it| it.assumed)).then(|| node.name.clone())
        };
        let suspects = plan.nodes.iter().enumerate().map(suspect).collect();
        Self { suspects, entries: IndexMap::default(), appeared: 0, newest: None }
    }

    /// Counts an occurrence. Only the first is put into words.
    pub fn raise(
        &mut self,
        code: FindingCode,
        node: NodeIx,
        step: u64,
        text: impl FnOnce() -> Text,
    ) {
        self.raise_as(code.usual_severity(), code, node, step, text);
    }

    /// The same; an occurrence that is more severe than all before it takes their place.
    pub fn raise_as(
        &mut self,
        severity: Severity,
        code: FindingCode,
        node: NodeIx,
        step: u64,
        text: impl FnOnce() -> Text,
    ) {
        if let Some(known) = self.entries.get_mut(&(code, node))
            && known.severity >= severity
        {
            known.count += u64::from(known.severity == severity);
        } else if let Some(name) = &self.suspects[node] {
            let Text { message, remedy } = text();
            let finding = Finding::new(code, name, message, remedy);
            self.entries.insert((code, node), Finding { severity, step: Some(step), ..finding });
            if severity > Severity::Note {
                self.appeared += 1;
                self.newest = Some((code, node));
            }
        }
    }

    /// States a finding whose numbers grow with the run, replacing its earlier words.
    pub fn restate(&mut self, code: FindingCode, node: NodeIx, step: u64, count: u64, text: Text) {
        if !self.has(code, node) {
            self.raise(code, node, step, || self::text("", ""));
        }
        if let Some(finding) = self.entries.get_mut(&(code, node)) {
            (finding.message, finding.remedy, finding.count) = (text.message, text.remedy, count);
        }
    }

    /// Points from a symptom to the finding that is its cause.
    pub fn refer(&mut self, symptom: FindingCode, node: NodeIx, cause: FindingCode) {
        if let Some(finding) = self.entries.get_mut(&(symptom, node)) {
            finding.remedy = format!("This follows from {cause}: mend that.");
        }
    }

    /// Takes back what the run has since disproved.
    pub fn retract(&mut self, code: FindingCode, node: NodeIx) {
        self.entries.shift_remove(&(code, node));
    }

    pub fn has(&self, code: FindingCode, node: NodeIx) -> bool {
        self.entries.contains_key(&(code, node))
    }

    pub fn appeared(&self) -> u64 {
        self.appeared
    }

    pub fn newest(&self) -> Option<(FindingCode, NodeIx)> {
        self.newest
    }

    pub fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.entries.into_values()
    }
}
