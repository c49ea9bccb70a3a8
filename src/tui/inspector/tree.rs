//! A tuple's tree: its ancestors up to the spout's message, and all their descendants.

use super::tuples::{self, named_values, stage_cell};
use super::{Context, Subject, finding_note, task_name};
use crate::analysis::{MessageRecord, Stage, TreeRow, show};
use crate::components::EmitSite;
use crate::engine::Outcome;
use crate::topology::TupleId;
use crate::tui::keys::{Action, name_of};
use crate::tui::panel::Fit::{Cut, Number, Whole};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::theme::Tone;

/// A tuple anchored to a whole batch belongs to more messages than anyone would read.
const MOST_MESSAGES: usize = 2;
const MOST_EARLIER_ATTEMPTS: usize = 3;
const LINES_AROUND: usize = 4;
const DEEPEST_INDENT: usize = 12;

pub(super) fn panel(context: Context) -> Panel<Subject> {
    if context.debugger.is_recalling() || !context.debugger.has_trees() {
        return Panel::saying("The tree shows once its steps have been replayed.");
    }
    let (trees, plan) = (context.debugger.trees(), context.plan());
    let Some(mut tree) = context.tuple.and_then(|tuple| trees.tree_of(tuple)) else {
        let (step, inspect) = (name_of(Action::STEP), name_of(Action::Inspect));
        return Panel::saying(format!(
            "Step with {step} until a tuple moves, or press {inspect} on one under Tuples."
        ));
    };
    // Trident anchors no data, but replays it with the batch that it descends from.
    if let Some(first) = tree.rows.first().map(|row| row.tuple)
        && tree.messages.is_empty()
        && plan.component(plan.tasks[first.hop.task].node).is_some_and(|it| it.is_of_trident())
    {
        tree.messages = trees.tree_of(first.id).map(|it| it.messages).unwrap_or_default();
    }
    let mut heading: Vec<Note> = context.explained.map(finding_note).into_iter().collect();
    for message in tree.messages.iter().take(MOST_MESSAGES) {
        heading.extend(message_notes(context, message));
    }
    let untracked = "No spout waits for this tuple, so nothing replays it.";
    heading.extend(match tree.messages.len() {
        0 => Some(Note::new(Tone::Accent, "untracked", untracked)),
        1..=MOST_MESSAGES => None,
        count => Some(Note::hint(format!("and {} more messages", count - MOST_MESSAGES))),
    });
    let columns = [
        (Cut, "receiver"),
        (Cut, "values"),
        (Whole, "status"),
        (Number, "waited"),
        (Number, "ran"),
    ];
    let rows = tree.rows.iter().zip(branches(&tree.rows));
    let rows = rows.map(|(row, branch)| tuple_row(context, row, &branch));
    Panel { heading, least_rows: 7, ..Panel::table(&columns, rows) }
}

fn message_notes(context: Context, message: &MessageRecord) -> Vec<Note> {
    let (trees, plan, now) = (context.debugger.trees(), context.plan(), context.position.time);
    let age = message.ended.map_or(now, |ended| ended.time).saturating_sub(message.emitted.time);
    let (tone, outcome) = describe(message.outcome);
    let (sender, age) = (show::task(plan, message.task), show::duration(age));
    let relation = if message.outcome.is_some() { "after" } else { "for" };
    let mut facts = vec![format!("from {sender}"), format!("{outcome} {relation} {age}")];
    facts.extend((message.attempt > 1).then(|| format!("attempt {}", message.attempt)));
    let xor = |ledger| if ledger == 0 { "XOR 0".to_owned() } else { format!("XOR {ledger:016x}") };
    facts.extend(message.ledger.map(xor));
    let mut notes = vec![Note::new(tone, format!("message {}", message.id), facts.join(" · "))];
    let waits_for = message.outcome.is_none().then(|| waits_for(context, message)).flatten();
    let blame = || Some(Note::new(tone, "why", context.debugger.blame(message.root)?));
    notes.extend(waits_for.map(|waits_for| Note::new(tone, "right now", waits_for)).or_else(blame));

    for earlier in trees.earlier_attempts(message).into_iter().take(MOST_EARLIER_ATTEMPTS) {
        let blame =
            earlier.blame.map(|blame| format!(": {}", blame.sentence(plan))).unwrap_or_default();
        let step = earlier.ended.unwrap_or(earlier.emitted).step;
        let story = format!("{} at step {step}{blame}", describe(earlier.outcome).1);
        notes.push(Note::new(Tone::Muted, format!("attempt {}", earlier.attempt), story));
    }
    notes
}

/// The oldest tuple that a pending message still waits for. Unlike blame, it need not be a fault.
fn waits_for(context: Context, message: &MessageRecord) -> Option<String> {
    let tree = context.debugger.trees().tree_of_root(message.root)?;
    let is_tracked = |row: &&TreeRow| {
        row.tuple.anchors.as_slice().iter().any(|anchor| anchor.root == message.root)
    };
    let hops = tree.rows.iter().filter(is_tracked).map(|row| row.tuple.hop);
    let hop = hops.filter(|hop| hop.stage.is_open()).min_by_key(|hop| hop.sent)?;
    let task = show::task(context.plan(), hop.task);
    Some(match hop.stage {
        Stage::Queued => format!("a tuple waits in the queue of {task}"),
        Stage::Executing => format!("{task} is in a call"),
        Stage::AwaitsCheckpoint => format!("{task} holds its ack until a checkpoint commits"),
        Stage::AwaitsBatch => format!("{task} awaits the rest of the batch"),
        Stage::InWindow => format!("{task} keeps a tuple in its window"),
        _ => format!("{task} has executed a tuple without acking it"),
    })
}

fn describe(outcome: Option<Outcome>) -> (Tone, &'static str) {
    match outcome {
        None => (Tone::Warning, "pending"),
        Some(Outcome::Acked) => (Tone::Good, "acked"),
        Some(Outcome::Failed) => (Tone::Error, "failed"),
        Some(Outcome::TimedOut) => (Tone::Error, "timed out"),
    }
}

fn tuple_row(context: Context, row: &TreeRow, branch: &str) -> Row<Subject> {
    let (plan, hop, now) = (context.plan(), row.tuple.hop, context.position.time);
    let receiver = task_name(plan, hop.task);
    let cells = vec![
        Cell::plain(format!("{branch}{receiver}")),
        Cell::new(Tone::Value, show::row(&row.tuple.values)),
        stage_cell(hop.stage),
        Cell::new(Tone::Muted, show::duration(hop.queue_wait(now))),
        Cell::new(Tone::Muted, hop.execute_time(now).map(show::duration).unwrap_or_default()),
    ];
    Row { subject: Subject::Tuple(row.tuple.id), cells }
}

/// The lines that join each row to its parent.
fn branches(rows: &[TreeRow]) -> Vec<String> {
    // Going upwards: for each depth, whether a row of that depth follows under the same parent.
    let mut continues: Vec<bool> = Vec::new();
    let mut branch = |row: &TreeRow| {
        continues.resize(row.depth + 1, false);
        let first = (row.depth + 1).saturating_sub(DEEPEST_INDENT).max(1);
        let piece = |depth: usize| match (depth == row.depth, continues[depth]) {
            (true, true) => "├ ",
            (true, false) => "╰ ",
            (false, true) => "│ ",
            (false, false) => "  ",
        };
        let branch: String = (first..=row.depth).map(piece).collect();
        continues[row.depth] = true;
        branch
    };
    let mut branches: Vec<String> = rows.iter().rev().map(&mut branch).collect();
    branches.reverse();
    branches
}

pub(super) fn notes(context: Context, id: TupleId) -> Vec<Note> {
    let Some(tuple) = context.debugger.trees().tuple(id) else { return Vec::new() };
    let values = named_values(context, tuple.stream, &tuple.values);
    [vec![Note::new(Tone::Muted, "tuple", values)], tuples::notes(context, id), script(context, id)]
        .concat()
}

/// The sender's script around the line that emitted the tuple.
fn script(context: Context, id: TupleId) -> Vec<Note> {
    let site = context.debugger.tuple(id).and_then(|tuple| context.debugger.emit_site(&tuple));
    let Some(EmitSite { key, script, line, .. }) = site else { return Vec::new() };
    let (place, first) = match &script.origin {
        Some((file, first)) => (format!("{file}:{}", first + line - 1), *first),
        None => (format!("line {line}"), 1),
    };
    let lines =
        (1_usize..).zip(script.text.lines()).filter(|(at, _)| at.abs_diff(line) <= LINES_AROUND);
    let lines = lines.map(|(at, code)| {
        let (mark, tone) = if at == line { ("▶", Tone::Good) } else { ("", Tone::Muted) };
        Note::toned(tone, format!("{mark:>3} {:>4}", first + at - 1), code.replace('\t', "  "))
    });
    [Note::new(Tone::Muted, "emitted", format!("by `{key}`, at {place}"))]
        .into_iter()
        .chain(lines)
        .collect()
}
