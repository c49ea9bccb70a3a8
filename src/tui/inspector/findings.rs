//! The findings of the run, gravest first.

use super::{Scene, Subject, finding_note, severity_tone};
use crate::tui::keys::{Action, name_of};
use crate::tui::sheet::{Cell, Column, Note, Row, Sheet};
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
    let rows = scene.findings.iter().enumerate().map(|(index, finding)| {
        let cells = vec![
            Cell::new(severity_tone(finding.severity), finding.severity.to_string()),
            Cell::new(Tone::Strong, finding.code()),
            Cell::plain(&finding.component),
            Cell::plain(text::count(finding.count)),
            Cell::new(Tone::Muted, finding.step.map(|step| step.to_string()).unwrap_or_default()),
        ];
        Row { subject: Subject::Finding(index), cells }
    });
    Sheet { columns, rows: rows.collect(), least_rows: 2, ..Sheet::default() }
}

pub(super) fn notes(scene: Scene, index: usize) -> Vec<Note> {
    let finding = &scene.findings[index];
    vec![finding_note(finding), Note::new(Tone::Good, "to mend it", &finding.remedy)]
}
