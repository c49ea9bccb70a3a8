//! The log and the breakpoints.

use super::{Scene, Subject, task_name};
use crate::analysis::show;
use crate::topology::LogLevel;
use crate::tui::keys::{Action, name_of};
use crate::tui::sheet::{Cell, Column, Note, Row, Sheet};
use crate::tui::text;
use crate::tui::theme::Tone;

/// A longer line may have been cut in the table, and is repeated in full.
const SHORT_LINE_CELLS: usize = 36;

pub(super) fn log(scene: Scene) -> Sheet<Subject> {
    let rows = scene.debugger.logs().enumerate().map(|(line, entry)| {
        let tone = match entry.level {
            LogLevel::Error => Tone::Error,
            LogLevel::Warn => Tone::Warning,
            LogLevel::Info => Tone::Plain,
            LogLevel::Debug | LogLevel::Trace => Tone::Muted,
        };
        let cells = vec![
            Cell::new(Tone::Muted, entry.step.to_string()),
            Cell::new(Tone::Muted, show::duration(entry.time)),
            Cell::plain(entry.task.map(|task| task_name(scene.plan(), task)).unwrap_or_default()),
            Cell::new(tone, &entry.text),
        ];
        Row { subject: Subject::Log { line, step: entry.step }, cells }
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return Sheet::saying("Nothing has been logged up to this step.");
    }
    let columns = vec![
        Column::number("step"),
        Column::number("time"),
        Column::whole("task"),
        Column::text("message"),
    ];
    Sheet { columns, rows, ..Sheet::default() }
}

pub(super) fn log_notes(scene: Scene, line: usize) -> Vec<Note> {
    let long =
        scene.debugger.logs().nth(line).filter(|entry| text::width(&entry.text) > SHORT_LINE_CELLS);
    long.into_iter()
        .flat_map(|entry| entry.text.lines())
        .map(|line| Note::new(Tone::Plain, "", line))
        .collect()
}

pub(super) fn breakpoints(scene: Scene) -> Sheet<Subject> {
    let (toggle, with_condition) = (name_of(Action::Break), name_of(Action::BreakIf));
    let hint = format!(
        "In a graph, {toggle} sets a breakpoint and {with_condition} one with a condition. Also :catch fail"
    );
    let rows = scene.debugger.breakpoints().iter().map(|breakpoint| {
        let (tone, mark, state) = if breakpoint.enabled {
            (Tone::Error, "◆", "")
        } else {
            (Tone::Muted, "·", " (off)")
        };
        let cells = vec![
            Cell::plain(breakpoint.number.to_string()),
            Cell::new(tone, mark),
            Cell::plain(format!("{}{state}", breakpoint.trigger)),
        ];
        Row {
            subject: Subject::Breakpoint { number: breakpoint.number, enabled: breakpoint.enabled },
            cells,
        }
    });
    let columns = vec![Column::number(""), Column::whole(""), Column::text("")];
    Sheet { columns, rows: rows.collect(), ..Sheet::saying(hint) }
}
