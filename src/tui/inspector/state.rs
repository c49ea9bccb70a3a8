//! The selected component's state, task by task, under its rate and latency.

use super::{Context, Subject, task_label};
use crate::analysis::show;
use crate::plan::{Node, NodeIx, Role};
use crate::tui::panel::Fit::{Cut, Number};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::text;
use crate::tui::theme::Tone;

const SPARKLINE_CELLS: usize = 24;
const MOST_ROWS: usize = 5_000;

pub(super) fn panel(context: Context) -> Panel<Subject> {
    let node = &context.plan().nodes[NodeIx::new(context.sides.component())];
    let columns = [(Number, "task"), (Cut, "key"), (Cut, "value"), (Cut, "last change")];
    let mut panel = Panel { heading: heading(context, node), ..Panel::table(&columns, []) };
    let mut absence = "It has no state at this step.";
    let mut states = Vec::new();
    for task in node.tasks.clone() {
        match context.debugger.state(task) {
            Ok(state) => states.push((task, state.rows, state.changed_at)),
            Err(reason) => absence = reason,
        }
    }
    let latest = states.iter().filter_map(|&(.., changed_at)| changed_at).max();
    for (task, rows, changed_at) in states {
        for row in rows.into_iter().take(MOST_ROWS.div_ceil(node.tasks.len())) {
            let change = match (row.was.as_deref(), changed_at) {
                (Some(was), Some(step)) => format!("● was {was} before step {step}"),
                _ => String::new(),
            };
            let cells = vec![
                Cell::new(Tone::Muted, task_label(context.plan(), task)),
                Cell::plain(row.key),
                Cell::new(Tone::Value, row.value),
                Cell::new(if changed_at == latest { Tone::Good } else { Tone::Muted }, change),
            ];
            panel.rows.push(Row { subject: Subject::Task(task), cells });
        }
    }
    if panel.rows.is_empty() {
        panel.heading.push(Note::hint(absence));
    }
    panel
}

pub(super) fn is_latest_change(row: &Row<Subject>) -> bool {
    row.cells.last().is_some_and(|change| change.tone == Tone::Good && !change.text.is_empty())
}

fn heading(context: Context, node: &Node) -> Vec<Note> {
    let tasks: Vec<_> = node.tasks.clone().map(|task| context.debugger.task(task)).collect();
    let fullest = tasks.iter().max_by_key(|view| view.queued);
    let fullest = fullest.map(|view| format!("fullest queue {} of {}", view.queued, view.capacity));
    let mut facts = Vec::from_iter(fullest);
    if node.role == Role::Spout {
        let pending: u64 = tasks.iter().map(|view| view.pending).sum();
        let timed_out = text::count(tasks.iter().map(|view| view.counters.timed_out).sum());
        facts.extend([format!("{pending} pending"), format!("{timed_out} timed out")]);
    }
    let mut heading = vec![Note::new(Tone::Accent, &node.name, facts.join(" · "))];

    let series = context.debugger.series(node.tasks.clone());
    let chart = |label: &str, samples: &[u64], word: &dyn Fn(u64) -> String| {
        let shown = &samples[samples.len().saturating_sub(SPARKLINE_CELLS)..];
        let peak = shown.iter().copied().max().filter(|&peak| peak > 0)?;
        let span = show::duration(series.bucket * shown.len() as u64);
        let chart = format!("{}  up to {} in the last {span}", text::sparkline(shown), word(peak));
        Some(Note::new(Tone::Muted, label, chart))
    };
    heading.extend(chart("rate", &series.rate, &|rate| format!("{}/s", text::count(rate))));
    heading.extend(chart("latency", &series.latency, &show::duration));
    heading
}
