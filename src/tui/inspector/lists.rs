//! The tabs that list something of the whole run: its findings, its log and the breakpoints.

use itertools::Itertools;

use super::{Context, Subject, Tab, expectations, finding_note, severity_tone, task_name};
use crate::analysis::show;
use crate::debugger::Breakpoint;
use crate::topology::{Finding, FindingCode, LogLevel, Severity};
use crate::tui::keys::{Action, name_of};
use crate::tui::panel::Fit::{Cut, Number, Whole};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::sides::Side;
use crate::tui::text;
use crate::tui::theme::Tone;

/// The gravest come first, after any unmet expectations.
pub(super) fn findings(context: Context) -> Panel<Subject> {
    if context.findings.is_empty() && context.unmet.is_empty() {
        let key = name_of(Action::CONTINUE);
        return Panel::saying(match context.position.status {
            Some(_) => "The run has ended without a finding.".to_owned(),
            None => format!("No finding so far. Press {key} to run until there is one."),
        });
    }
    let columns =
        [(Whole, "level"), (Whole, "finding"), (Cut, "at"), (Number, "times"), (Number, "step")];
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
    let rows = expectations::rows(context.unmet).into_iter().chain(rows);
    Panel {
        least_rows: if context.unmet.is_empty() { 2 } else { 4 },
        ..Panel::table(&columns, rows)
    }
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
    let codes = show::list(context.findings.iter().filter(is_problem).map(Finding::code).unique());
    if !codes.is_empty() {
        let key = name_of(Action::Show(Tab::Findings));
        notes.push(Note::new(Tone::Warning, "found", format!("{codes}. Press {key} for more.")));
    }
    let refusal = context.sides[Side::Flink].diagram.refusals.first();
    notes.extend(refusal.map(|refusal| Note::new(Tone::Error, "refused", format!("{refusal}."))));
    notes
}

pub(super) fn finding_notes(context: Context, index: usize) -> Vec<Note> {
    let finding = &context.findings[index];
    vec![finding_note(finding), Note::new(Tone::Good, "to mend it", &finding.remedy)]
}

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
        Row { subject: Subject::Log(line, entry.step), cells }
    });
    if rows.len() == 0 {
        return Panel::saying("Nothing has been logged up to this step.");
    }
    Panel::table(&[(Number, "step"), (Number, "time"), (Whole, "task"), (Cut, "message")], rows)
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
    let row = |&Breakpoint { number, enabled, ref trigger }: &Breakpoint| {
        let (tone, mark, off) =
            if enabled { (Tone::Error, "◆", "") } else { (Tone::Muted, "·", " (off)") };
        let trigger = Cell::plain(format!("{trigger}{off}"));
        let cells = vec![Cell::plain(number.to_string()), Cell::new(tone, mark), trigger];
        Row { subject: Subject::Breakpoint(number, enabled), cells }
    };
    let rows = context.debugger.breakpoints().iter().map(row);
    let table = Panel::table(&[(Number, ""), (Whole, ""), (Cut, "")], rows);
    Panel { heading: vec![Note::hint(hint)], ..table }
}
