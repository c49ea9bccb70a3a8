//! The log and the breakpoints.

use super::{Context, Subject, task_name};
use crate::analysis::show;
use crate::debugger::Breakpoint;
use crate::topology::LogLevel;
use crate::tui::keys::{Action, name_of};
use crate::tui::panel::{Cell, Column, Note, Panel, Row};
use crate::tui::text;
use crate::tui::theme::Tone;

/// A longer line may have been cut in the table, and is repeated in full.
const SHORT_LINE_CELLS: usize = 36;

pub(super) fn log(context: Context) -> Panel<Subject> {
    let rows = context.debugger.logs().enumerate().map(|(line, entry)| {
        let tone = match entry.level {
            LogLevel::Error => Tone::Error,
            LogLevel::Warn => Tone::Warning,
            LogLevel::Info => Tone::Plain,
            LogLevel::Debug | LogLevel::Trace => Tone::Muted,
        };
        let cells = vec![
            Cell::new(Tone::Muted, entry.step.to_string()),
            Cell::new(Tone::Muted, show::duration(entry.time)),
            Cell::plain(entry.task.map(|task| task_name(context.plan(), task)).unwrap_or_default()),
            Cell::new(tone, &entry.text),
        ];
        Row { subject: Subject::Log { line, step: entry.step }, cells }
    });
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return Panel::saying("Nothing has been logged up to this step.");
    }
    let columns = vec![
        Column::number("step"),
        Column::number("time"),
        Column::whole("task"),
        Column::text("message"),
    ];
    Panel { columns, rows, ..Panel::default() }
}

pub(super) fn log_notes(context: Context, line: usize) -> Vec<Note> {
    let text = context.debugger.logs().nth(line).map(|entry| &*entry.text);
    let long = text.filter(|it| text::width(it) > SHORT_LINE_CELLS).unwrap_or_default();
    long.lines().map(|line| Note::new(Tone::Plain, "", line)).collect()
}

pub(super) fn breakpoints(context: Context) -> Panel<Subject> {
    let (toggle, with_condition) = (name_of(Action::Break), name_of(Action::BreakIf));
    let hint = format!(
        "In a graph, {toggle} sets a breakpoint and {with_condition} one with a condition. Also :catch fail"
    );
    let rows = context.debugger.breakpoints().iter().map(
        |&Breakpoint { number, enabled, ref trigger }| {
            let mark =
                if enabled { Cell::new(Tone::Error, "◆") } else { Cell::new(Tone::Muted, "·") };
            let trigger = format!("{trigger}{}", if enabled { "" } else { " (off)" });
            let cells = vec![Cell::plain(number.to_string()), mark, Cell::plain(trigger)];
            Row { subject: Subject::Breakpoint { number, enabled }, cells }
        },
    );
    let columns = vec![Column::number(""), Column::whole(""), Column::text("")];
    Panel { columns, rows: rows.collect(), ..Panel::saying(hint) }
}
