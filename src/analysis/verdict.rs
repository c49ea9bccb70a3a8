//! Whether a run passes as a test.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::checker::Checker;
use super::checker::End;
use super::expectation::{Allow, Check, Expectation};
use super::{CountedRow, show};
use crate::engine::{Micros, Status};
use crate::topology::{Finding, FindingCode, Severity, Values};

/// Findings that fail a test although they are not errors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deny {
    Warnings,
    Code(FindingCode),
}

/// One reason why a test failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Failure {
    #[serde(skip)]
    pub kind: FailureKind,
    pub summary: String,
    pub details: Vec<String>,
    /// Where the expectation was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// The row that its finding is about, if that names one.
    #[serde(skip)]
    pub row: Option<Values>,
    /// The rows that its expectation lacked.
    #[serde(skip)]
    pub missing: Vec<CountedRow>,
    /// The first few rows that broke its expectation.
    #[serde(skip)]
    pub unexpected: Vec<Unexpected>,
}

/// A row that a bolt received `count` times too often.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Unexpected {
    pub values: Values,
    pub count: u64,
    /// The step that executed the first of those.
    pub step: u64,
}

/// Two runs fail in the same way if their kinds are equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// By its position among the scenario's expectations.
    Expectation(usize),
    /// With its component.
    Finding(FindingCode, String),
    Status(Status),
    /// Such as a file that does not load, or a sink that differs from a recording.
    Other,
}

impl Checker {
    /// Every reason why the run fails. Causes come before symptoms.
    pub fn verdict(
        &self,
        end @ (status, now, _): End<'_>,
        findings: &[Finding],
        allow: &[Allow],
        deny: &[Deny],
    ) -> Vec<Failure> {
        let counts = |finding: &&Finding| {
            finding.severity == Severity::Error || deny.iter().any(|deny| deny.covers(finding))
        };
        let unwanted =
            findings.iter().filter(counts).filter(|finding| !self.accounts_for(finding, allow));
        let mut failures: Vec<Failure> = unwanted.map(Failure::of_finding).collect();

        if !self.expectations.iter().any(|(_, it)| matches!(it.check, Check::Status(_))) {
            failures.extend(Failure::of_status(status, now));
        }
        failures.extend(self.unmet(end, findings));
        failures
    }

    /// The expectations that the run does not meet.
    pub fn unmet(&self, end: End<'_>, findings: &[Finding]) -> Vec<Failure> {
        let failure = |(index, (position, expectation)): (usize, &(usize, Expectation))| {
            let (summary, details) = self.mismatch(index, end, findings)?;
            let failure = Failure::new(FailureKind::Expectation(*position), summary, details);
            let (missing, unexpected) = self.rows_at_fault(index);
            Some(Failure { origin: expectation.origin.clone(), missing, unexpected, ..failure })
        };
        self.expectations.iter().enumerate().filter_map(failure).collect()
    }

    /// Whether the scenario allows or expects a finding. One that an expectation forbids is
    /// reported by that expectation.
    pub fn accounts_for(&self, finding: &Finding, allow: &[Allow]) -> bool {
        allow.iter().any(|allow| allow.pattern.matches(finding))
            || self.expectations.iter().any(|(_, it)| {
                matches!(&it.check, Check::Finding(p) | Check::NoFinding(p) if p.matches(finding))
            })
    }
}

impl Deny {
    pub fn covers(self, finding: &Finding) -> bool {
        match self {
            Self::Code(code) => finding.code == code,
            // An assumption is the tool's doing, and fails a test only when denied by name.
            Self::Warnings => {
                finding.severity == Severity::Warning
                    && finding.code != FindingCode::AssumedBehaviour
            }
        }
    }
}

impl FromStr for Deny {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let warnings = (text == "warnings").then_some(Self::Warnings);
        warnings.or(FindingCode::from_name(text).map(Self::Code)).ok_or_else(|| {
            let names = FindingCode::ALL.iter().map(|code| code.name());
            let nearest = names.min_by_key(|name| strsim::levenshtein(name, text));
            let nearest = nearest.unwrap_or_default();
            format!("expected `warnings` or the code of a finding, such as `{nearest}`")
        })
    }
}

impl Failure {
    pub fn new(kind: FailureKind, summary: String, details: Vec<String>) -> Self {
        let (missing, unexpected) = (Vec::new(), Vec::new());
        Self { kind, summary, details, origin: None, row: None, missing, unexpected }
    }

    fn of_finding(finding: &Finding) -> Self {
        let Finding { code, severity, component, message, remedy, count, .. } = finding;
        let place = if component.is_empty() { String::new() } else { format!(" at `{component}`") };
        let repeats = if *count > 1 { format!(" (×{count})") } else { String::new() };
        let kind = FailureKind::Finding(*code, component.clone());
        let summary = format!("{severity} {code}{place}{repeats}");
        let details = vec![message.clone(), remedy.clone()];
        Self { row: finding.row.clone(), ..Self::new(kind, summary, details) }
    }

    fn of_status(status: Status, now: Micros) -> Option<Self> {
        let meaning = match status {
            Status::Drained | Status::Until => return None,
            Status::Stalled => "Work remains, and nothing can move it.",
            Status::Crashed => "Mend the error that causes it, or expect `{status: crashed}`.",
            Status::Limit => {
                "It did not end by itself: give the scenario an `until`, or if its queues grew, set topology.max.spout.pending. If it only needs more memory, raise --max-memory."
            }
            Status::Interrupted => "It was stopped before its end.",
        };
        let summary = format!("the run ended as `{status}` after {}", show::duration(now));
        Some(Self::new(FailureKind::Status(status), summary, vec![meaning.into()]))
    }
}

/// The summary, and below it the details, indented.
impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(origin) = &self.origin {
            write!(out, "{origin}: ")?;
        }
        out.write_str(&self.summary)?;
        let mut lines = self.details.iter().flat_map(|detail| detail.lines());
        lines.try_for_each(|line| write!(out, "\n  {line}"))
    }
}
