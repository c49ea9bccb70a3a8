//! The findings of the run, gravest first.

use indexmap::IndexSet;

use super::{Context, Subject, Tab, finding_note, severity_tone};
use crate::analysis::show;
use crate::topology::{Finding, FindingCode, Severity};
use crate::tui::keys::{Action, name_of};
use crate::tui::panel::{Cell, Column, Note, Panel, Row};
use crate::tui::sides::Side;
use crate::tui::text;
use crate::tui::theme::Tone;

pub(super) fn panel(context: Context) -> Panel<Subject> {
    if context.findings.is_empty() {
        let key = name_of(Action::CONTINUE);
        return Panel::saying(match context.position.status {
            Some(_) => "The run has ended without a finding.".to_owned(),
            None => format!("No finding so far. Press {key} to run until there is one."),
        });
    }
    let columns = vec![
        Column::whole("level"),
        Column::whole("finding"),
        Column::text("at"),
        Column::number("times"),
        Column::number("step"),
    ];
    let assumed = assumed_components(context.findings);
    let rows = listed(context.findings).map(|(index, finding)| {
        let is_folded = is_assumption(finding) && assumed > 1;
        let at = if is_folded { &format!("{assumed} components") } else { &finding.component };
        let cells = vec![
            Cell::new(severity_tone(finding.severity), finding.severity.to_string()),
            Cell::new(Tone::Strong, finding.code()),
            Cell::plain(at),
            Cell::plain(text::count(finding.count)),
            Cell::new(Tone::Muted, finding.step.map(|step| step.to_string()).unwrap_or_default()),
        ];
        Row { subject: Subject::Finding(index), cells }
    });
    Panel { columns, rows: rows.collect(), least_rows: 2, ..Panel::default() }
}

/// The findings with their positions. One stands for all the assumed behaviours.
pub(in crate::tui) fn listed(findings: &[Finding]) -> impl Iterator<Item = (usize, &Finding)> {
    let first = findings.iter().position(is_assumption);
    let all = findings.iter().enumerate();
    all.filter(move |&(index, finding)| !is_assumption(finding) || Some(index) == first)
}

fn is_assumption(finding: &Finding) -> bool {
    finding.code == FindingCode::AssumedBehaviour
}

fn assumed_components(findings: &[Finding]) -> usize {
    findings.iter().filter(|finding| is_assumption(finding)).count()
}

/// What is known before the first step, and would otherwise puzzle whoever opens the file.
pub(super) fn initial_notes(context: Context) -> Vec<Note> {
    let mut notes = Vec::new();
    if assumed_components(context.findings) > 0 {
        let meaning = "Its code does not run here, so its behaviour is assumed.";
        notes.push(Note::new(Tone::Warning, "name?", meaning));
    }
    let is_problem = |it: &&Finding| it.severity > Severity::Note && !is_assumption(it);
    let codes: IndexSet<&str> =
        context.findings.iter().filter(is_problem).map(Finding::code).collect();
    if !codes.is_empty() {
        let (codes, key) = (show::list(codes), name_of(Action::Show(Tab::Findings)));
        notes.push(Note::new(Tone::Warning, "found", format!("{codes}. Press {key} for more.")));
    }
    let refusal = context.sides[Side::Flink].diagram.refusals.first();
    notes.extend(refusal.map(|refusal| Note::new(Tone::Error, "refused", format!("{refusal}."))));
    notes
}

pub(super) fn notes(context: Context, index: usize) -> Vec<Note> {
    let finding = &context.findings[index];
    vec![finding_note(finding), Note::new(Tone::Good, "to mend it", &finding.remedy)]
}
