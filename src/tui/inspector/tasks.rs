//! Every task with its id on both sides, its load, and what it waits for.

use itertools::Itertools;

use super::{Context, Subject, busy_tone};
use crate::analysis::show;
use crate::plan::{Diagram, TaskIx};
use crate::tui::panel::Fit::{Cut, Number, Whole};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::sides::Side;
use crate::tui::text;
use crate::tui::theme::Tone;

const LOAD_BAR_CELLS: usize = 6;

/// With more tasks than this, only the one under the cursor is explained.
const MOST_EXPLAINED: usize = 200;

/// With more components than this, a list of their ids would crowd out the table that also has them.
const MOST_LISTED: usize = 12;

pub(super) fn panel(context: Context) -> Panel<Subject> {
    let runtimes = context.sides.runtimes();
    let mut columns = runtimes.map(|runtime| (Number, runtime.name())).to_vec();
    columns.push((Whole, "component"));
    columns.extend(["worker", "in", "out", "ack", "fail", "queue"].map(|title| (Number, title)));
    columns.extend([(Whole, "busy"), (Cut, "why")]);
    let plan = context.plan();
    let tasks = plan.nodes.iter().flat_map(|node| node.tasks.clone());
    Panel::table(&columns, tasks.map(|task| row(context, task)))
}

fn row(context: Context, task: TaskIx) -> Row<Subject> {
    let (plan, view) = (context.plan(), context.debugger.task(task));
    let (placed, node) = (&plan.tasks[task], &plan.nodes[plan.tasks[task].node]);
    let id_on = |side: Side| {
        let ids = context.sides[side].diagram.tables.component_to_sorted_tasks.get(&node.name);
        let tone = if side == context.running() { Tone::Strong } else { Tone::Muted };
        let id = ids.and_then(|ids| ids.get(placed.index));
        Cell::new(tone, id.map_or("–".to_owned(), ToString::to_string))
    };
    let number = |count: u64, tone: Tone| {
        Cell::new(if count == 0 { Tone::Muted } else { tone }, text::count(count))
    };
    let (own, busy) = (&context.load.nodes[placed.node], context.load.tasks[task].busy);
    let bar = own.busy.map(|_| show::bar(busy, LOAD_BAR_CELLS)).unwrap_or_default();

    let worker = plan.executors[placed.executor].worker;
    let name_tone = if context.current.task == Some(task) { Tone::Good } else { Tone::Plain };
    let queue_tone = if view.queued >= view.capacity { Tone::Error } else { Tone::Warning };
    let why = (plan.tasks.len() <= MOST_EXPLAINED).then(|| context.debugger.why(task));
    let mut cells = Side::BOTH.map(id_on).to_vec();
    cells.extend([
        Cell::new(name_tone, text::truncate(&node.name, 28)),
        Cell::new(Tone::Muted, if plan.workers > 1 { worker.to_string() } else { String::new() }),
        number(view.counters.executed, Tone::Plain),
        number(view.counters.emitted, Tone::Plain),
        number(view.counters.acked, Tone::Plain),
        number(view.counters.failed, Tone::Error),
        number(view.queued as u64, queue_tone),
        Cell::new(busy_tone(busy, own.is_timed), bar),
        Cell::plain(why.unwrap_or_default()),
    ]);
    Row { subject: Subject::Task(task), cells }
}

pub(super) fn notes(context: Context, task: TaskIx) -> Vec<Note> {
    let mut notes = vec![Note::new(Tone::Accent, "why", context.debugger.why(task))];
    notes.extend(gauges(context, task));
    if context.plan().topology.components.len() <= MOST_LISTED {
        let panes = Side::BOTH.map(|side| &context.sides[side]);
        notes.extend(panes.map(|it| Note::new(Tone::Muted, it.title(), id_table(&it.diagram))));
    }
    notes
}

/// Where a task's time went, as JStorm's timers and idle gauge would tell.
fn gauges(context: Context, task: TaskIx) -> Option<Note> {
    let view = context.debugger.task(task);
    let (polls, busy, shut) = (view.counters.polls, view.counters.busy, view.gate_shut_for);
    let gauges = [
        (polls, show::counted(polls, "poll")),
        (busy, format!("{} in calls", show::duration(busy))),
        (shut, format!("pending gate shut for {}", show::duration(shut))),
    ];
    let nonzero = gauges.iter().filter(|it| it.0 > 0).map(|it| &it.1).join(" · ");
    (!nonzero.is_empty()).then(|| Note::new(Tone::Muted, "so far", nonzero))
}

/// Such as `source 1–2, counter 3–4`.
fn id_table(diagram: &Diagram) -> String {
    let tables = diagram.tables.component_to_sorted_tasks.iter();
    let blocks = tables.filter_map(|(name, ids)| Some((ids.first()?, ids.last()?, name)));
    let block = |(first, last, name)| match first == last {
        true => format!("{name} {first}"),
        false => format!("{name} {first}–{last}"),
    };
    blocks.sorted().map(block).join(", ")
}
