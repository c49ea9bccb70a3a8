//! The findings of the run, gravest first.

use indexmap::IndexSet;

use super::{Scene, Subject, Tab, finding_note, severity_tone};
use crate::analysis::show;
use crate::topology::{Finding, FindingCode, Severity};
use crate::tui::keys::{Action, name_of};
use crate::tui::sheet::{Cell, Column, Note, Row, Sheet};
use crate::tui::sides::Side;
use crate::tui::text;
use crate::tui::theme::Tone;

pub(super) fn sheet(scene: Scene) -> Sheet<Subject> {
    if scene.findings.is_empty() {
        return Sheet::saying(match scene.position.status {
            Some(_) => "The run has ended without a finding.".to_owned(),
            None => format!(
                "No finding so far. Press {} to run until there is one.",
                name_of(Action::CONTINUE)
            ),
        });
    }
    let columns = vec![
        Column::whole("level"),
        Column::whole("finding"),
        Column::text("at"),
        Column::number("times"),
        Column::number("step"),
    ];
    let assumed = assumed_components(scene.findings);
    let rows = listed(scene.findings).map(|(index, finding)| {
        let is_folded = is_assumption(finding) && assumed > 1;
        let cells = vec![
            Cell::new(severity_tone(finding.severity), finding.severity.to_string()),
            Cell::new(Tone::Strong, finding.code()),
            Cell::plain(if is_folded {
                format!("{assumed} components")
            } else {
                finding.component.clone()
            }),
            Cell::plain(text::count(finding.count)),
            Cell::new(Tone::Muted, finding.step.map(|step| step.to_string()).unwrap_or_default()),
        ];
        Row { subject: Subject::Finding(index), cells }
    });
    Sheet { columns, rows: rows.collect(), least_rows: 2, ..Sheet::default() }
}

/// The findings with their positions. One stands for all the assumed behaviours.
pub(in crate::tui) fn listed(findings: &[Finding]) -> impl Iterator<Item = (usize, &Finding)> {
    let first = findings.iter().position(is_assumption);
    findings
        .iter()
        .enumerate()
        .filter(move |&(index, finding)| !is_assumption(finding) || Some(index) == first)
}

fn is_assumption(finding: &Finding) -> bool {
    finding.code == FindingCode::AssumedBehaviour
}

fn assumed_components(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| is_assumption(finding)).count()
}

/// What is known before the first step, and would otherwise puzzle whoever opens the file.
pub(super) fn briefing(scene: Scene) -> Vec<Note> {
    let mut notes = Vec::new();
    if assumed_components(scene.findings) > 0 {
        notes.push(Note::new(
            Tone::Warning,
            "name?",
            "Its code does not run here, so its behaviour is assumed.",
        ));
    }
    let problems = scene
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note && !is_assumption(finding));
    let codes: IndexSet<&str> = problems.map(Finding::code).collect();
    if !codes.is_empty() {
        let key = name_of(Action::Show(Tab::Findings));
        notes.push(Note::new(
            Tone::Warning,
            "found",
            format!("{}. Press {key} for more.", show::list(codes)),
        ));
    }
    let refusal = scene.sides[Side::Flink].diagram.refusals.first();
    notes.extend(refusal.map(|refusal| Note::new(Tone::Error, "refused", format!("{refusal}."))));
    notes
}

pub(super) fn notes(scene: Scene, index: usize) -> Vec<Note> {
    let finding = &scene.findings[index];
    vec![finding_note(finding), Note::new(Tone::Good, "to mend it", &finding.remedy)]
}
