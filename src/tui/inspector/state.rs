//! The selected component's state, task by task, under its rate and latency.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Context, Subject, task_label};
use crate::analysis::show;
use crate::debugger::StateRow;
use crate::plan::{Node, NodeIx, Role, TaskIx};
use crate::tui::panel::Fit::{Cut, Number};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::text;
use crate::tui::theme::Tone;

const SPARKLINE_CELLS: usize = 24;
const MOST_ROWS: usize = 5_000;
/// A larger map or list is closed at first, unless it has just changed.
const MOST_OPEN_CHILDREN: usize = 20;

/// What a row shows.
#[derive(Clone, PartialEq, Eq)]
pub(in crate::tui) struct Field {
    pub task: TaskIx,
    pub path: Vec<String>,
    /// `None` if there is nothing within it.
    pub is_open: Option<bool>,
    /// By the latest change among the component's tasks.
    has_changed: bool,
}

/// How the user has arranged the tree.
#[derive(Default)]
pub(in crate::tui) struct Fields {
    /// By row.
    pub shown: Vec<Field>,
    is_open: FxHashMap<(TaskIx, Vec<String>), bool>,
    /// The step that the rows are of.
    step: u64,
    selected: Option<Field>,
    selected_at: u64,
}

impl Fields {
    pub fn fold(&mut self, row: usize) {
        if let Some(Field { task, path, is_open: Some(is_open), .. }) = self.shown.get(row) {
            self.is_open.insert((*task, path.clone()), !is_open);
        }
    }

    /// Precedes a rebuild for `step`. While code runs again there are no rows, and no new selection.
    pub fn remember(&mut self, row: usize, step: u64) {
        if let Some(field) = self.shown.get(row) {
            (self.selected, self.selected_at) = (Some(field.clone()), self.step);
        }
        self.step = step;
    }

    /// The row that the cursor belongs on after a rebuild: at another step, one that has changed.
    pub fn foremost(&self, panel: &Panel<Subject>) -> Option<usize> {
        let is_selected = |it: &Field| {
            let is_same = |was: &Field| (was.task, &was.path) == (it.task, &it.path);
            self.selected.as_ref().is_some_and(is_same)
                && (it.has_changed || self.selected_at == self.step)
        };
        let is_latest_change = |row: &Row<Subject>| {
            row.cells.last().is_some_and(|it| it.tone == Tone::Good && !it.text.is_empty())
        };
        let selected = self.shown.iter().position(is_selected);
        selected.or_else(|| panel.rows.iter().position(is_latest_change))
    }

    fn is_open(&self, task: TaskIx, row: &StateRow) -> Option<bool> {
        let at_first = row.has_changed && !row.is_gone()
            || (row.path.len() <= 1 && row.children <= MOST_OPEN_CHILDREN);
        let chosen = || self.is_open.get(&(task, row.path.clone())).copied();
        (row.children > 0).then(|| chosen().unwrap_or(at_first))
    }
}

/// With a filter nothing is folded, and each row has its whole path.
pub(super) fn panel(context: Context, fields: &mut Fields, filter: &str) -> Panel<Subject> {
    let node = &context.plan().nodes[NodeIx::new(context.sides.component())];
    let columns = [(Number, "task"), (Cut, "key"), (Cut, "value"), (Cut, "last change")];
    let mut panel = Panel { heading: heading(context, node), ..Panel::table(&columns, []) };
    let states = node.tasks.clone().map(|task| Ok((task, context.debugger.state(task)?)));
    let (states, mut absences): (Vec<_>, Vec<String>) = states.partition_result();
    let latest = states.iter().filter_map(|(_, state)| state.changed_at).max();
    fields.shown.clear();
    for (task, state) in states {
        let label = task_label(context.plan(), task);
        let lost = state.absence.map(|it| Note::new(Tone::Warning, format!("task {label}"), it));
        panel.heading.extend(lost);
        let tone = if state.changed_at == latest { Tone::Good } else { Tone::Muted };
        let most = panel.rows.len() + MOST_ROWS.div_ceil(node.tasks.len());
        let mut closed_at = None;
        for row in state.rows {
            let depth = row.path.len();
            if panel.rows.len() >= most || closed_at.is_some_and(|closed| depth > closed) {
                continue;
            }
            let is_open = fields.is_open(task, &row).filter(|_| filter.is_empty());
            closed_at = (is_open == Some(false)).then_some(depth);
            let cells = vec![
                Cell::new(Tone::Muted, &label),
                Cell::plain(if filter.is_empty() { indented(&row, is_open) } else { row.key() }),
                match &row.preview {
                    Some(it) if is_open == Some(false) => {
                        Cell::new(Tone::Value, format!("{}: {it}", row.value))
                    }
                    Some(_) => Cell::new(Tone::Muted, &row.value),
                    None => Cell::new(Tone::Value, &row.value),
                },
                Cell::new(tone, change(&row, is_open, state.changed_at)),
            ];
            let shown = Row { subject: Subject::Task(task), cells };
            if filter.is_empty() || shown.mentions(filter) {
                panel.rows.push(shown);
                let has_changed = row.has_changed && state.changed_at == latest;
                fields.shown.push(Field { task, path: row.path, is_open, has_changed });
            }
        }
    }
    if panel.rows.is_empty() && filter.is_empty() {
        let absence = absences.pop().unwrap_or("It has no state at this step.".into());
        panel.heading.push(Note::hint(absence));
    }
    panel
}

fn indented(row: &StateRow, is_open: Option<bool>) -> String {
    let mark = match is_open {
        Some(true) => "▾ ",
        Some(false) => "▸ ",
        None if row.path.len() > 1 => "  ",
        None => "",
    };
    format!("{}{mark}{}", "  ".repeat(row.path.len().saturating_sub(1)), row.name)
}

fn change(row: &StateRow, is_open: Option<bool>, changed_at: Option<u64>) -> String {
    match (&row.was, changed_at) {
        (Some(_), Some(step)) if row.is_new() => format!("● new in step {step}"),
        (Some(was), Some(step)) => format!("● was {was} before step {step}"),
        (None, Some(step)) if row.has_changed && is_open == Some(false) => {
            format!("● changed in step {step}")
        }
        _ => String::new(),
    }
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
