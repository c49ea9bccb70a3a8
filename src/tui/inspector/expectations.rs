//! The expectations that a run has ended without meeting, as rows above its findings.

use super::Subject;
use crate::analysis::{Failure, show};
use crate::topology::Values;
use crate::tui::panel::{Cell, Note, Row};
use crate::tui::text;
use crate::tui::theme::Tone;

/// An expectation may list thousands.
const MOST_MISSING: usize = 20;

pub(super) fn rows(unmet: &[Failure]) -> Vec<Row<Subject>> {
    let tuple_row = |subject, label, values: &Values, count, step: Option<u64>| {
        let cells = vec![
            Cell::default(),
            Cell::new(Tone::Warning, label),
            Cell::new(Tone::Value, show::row(values)),
            Cell::plain(text::count(count)),
            Cell::new(Tone::Muted, step.map(|step| step.to_string()).unwrap_or_default()),
        ];
        Row { subject, cells }
    };
    let mut rows = Vec::new();
    for (index, failure) in unmet.iter().enumerate() {
        let (level, kind) =
            (Cell::new(Tone::Error, "unmet"), Cell::new(Tone::Strong, "expectation"));
        let cells = vec![level, kind, Cell::plain(&failure.summary)];
        rows.push(Row { subject: Subject::Unmet(index), cells });
        for (at, row) in failure.missing.iter().enumerate().take(MOST_MISSING) {
            rows.push(tuple_row(
                Subject::Missing(index, at),
                "  missing",
                &row.values,
                row.count,
                None,
            ));
        }
        for row in &failure.unexpected {
            let subject = Subject::Unexpected(index, row.step);
            rows.push(tuple_row(subject, "  unexpected", &row.values, row.count, Some(row.step)));
        }
    }
    rows
}

pub(super) fn notes(failure: &Failure, subject: Subject) -> Vec<Note> {
    let mut notes = vec![Note::new(Tone::Error, "unmet", &failure.summary)];
    notes.extend(failure.origin.iter().map(|origin| Note::new(Tone::Muted, "from", origin)));
    match subject {
        Subject::Missing(..) => {
            notes.push(Note::hint("Enter goes to the last tuple that began with the same value."))
        }
        Subject::Unexpected(..) => {
            notes.push(Note::hint("Enter goes to the step that received it."))
        }
        _ => notes.extend(failure.details.iter().map(Note::hint)),
    }
    notes
}
