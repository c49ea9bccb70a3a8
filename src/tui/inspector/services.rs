//! The selected topic's records, positions and commits, or the requests of a DRPC function.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Context, Subject, task_name};
use crate::analysis::show;
use crate::engine::Micros;
use crate::plan::TaskIx;
use crate::services::{DrpcOutcome, Record, ServiceName, Topic};
use crate::topology::Value;
use crate::tui::keys::{Action, name_of};
use crate::tui::panel::Fit::{Cut, Number, Whole};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::text;
use crate::tui::theme::Tone;

/// A longer topic shows the records around each commit, each position and its end.
const MOST_ROWS: usize = 2_000;
/// With more partitions, a group's line names only those in which it lags most.
const MOST_PARTITIONS_LISTED: usize = 6;

pub(super) fn panel(context: Context, service: &ServiceName, filter: &str) -> Panel<Subject> {
    let mut panel = match service {
        ServiceName::Function(name) => requests(context, name),
        ServiceName::Topic(name) => match context.debugger.services().topics.get(name) {
            Some(topic) => records(context, name, topic),
            None => Panel::saying(format!("Topic `{name}` does not exist yet at this step.")),
        },
    };
    panel.rows.retain(|row| filter.is_empty() || row.mentions(filter));
    panel
}

fn records(context: Context, name: &str, topic: &Topic) -> Panel<Subject> {
    let now = context.position.time;
    let mut columns = vec![(Number, "partition"), (Number, "offset"), (Cut, "key"), (Cut, "value")];
    columns.push((Whole, "written by"));
    columns.extend(topic.groups.iter().map(|group| (Whole, group.as_str())));
    let row = |(partition, offset)| {
        let (record, writer) = topic.record(partition, offset)?;
        let mut cells =
            vec![Cell::new(Tone::Muted, partition.to_string()), Cell::plain(offset.to_string())];
        cells.extend(record.values().map(|it| Cell::new(Tone::Value, show::value(&it))));
        cells.push(Cell::new(Tone::Muted, named(context, writer)));
        cells.extend(topic.groups.iter().map(|group| status(topic, partition, offset, group)));
        Some(Row { subject: Subject::Record(partition, offset), cells })
    };
    let mut panel = Panel::table(&columns, shown(topic, now).into_iter().filter_map(row));
    panel.heading = heading(name, topic, now, panel.rows.len() as u64);
    if panel.rows.is_empty() {
        let key = name_of(Action::Inject);
        panel
            .heading
            .push(Note::hint(format!("It holds no record at this step. {key} writes one.")));
    }
    panel
}

fn named(context: Context, task: Option<usize>) -> String {
    let task = task.filter(|&it| it < context.plan().tasks.len());
    task.map(|it| task_name(context.plan(), TaskIx::new(it))).unwrap_or_default()
}

fn position(topic: &Topic, partition: usize, group: &str) -> Option<u64> {
    let readers = topic.partitions[partition].readers.iter();
    readers.filter(|it| it.group == group).filter_map(|it| it.position).max()
}

fn status(topic: &Topic, partition: usize, offset: u64, group: &str) -> Cell {
    match () {
        () if topic.committed(partition, group) > Some(offset) => {
            Cell::new(Tone::Good, "✓ committed")
        }
        () if position(topic, partition, group) > Some(offset) => {
            Cell::new(Tone::Warning, "● fetched")
        }
        () => Cell::new(Tone::Muted, "· unread"),
    }
}

/// The cursor goes to the first record that some group has yet to commit.
pub(super) fn is_uncommitted(row: &Row<Subject>) -> bool {
    matches!(row.subject, Subject::Record(..))
        && row.cells[5..].iter().any(|it| it.tone != Tone::Good)
}

fn shown(topic: &Topic, now: Micros) -> BTreeSet<(usize, u64)> {
    let (mut places, room) = (BTreeSet::new(), (MOST_ROWS / topic.partitions.len()).max(1) as u64);
    for (at, partition) in topic.partitions.iter().enumerate().take(MOST_ROWS) {
        let end = topic.end(at, now);
        let commits = topic.groups.iter().map(|group| topic.committed(at, group).unwrap_or(0));
        let positions = partition.readers.iter().filter_map(|it| it.position);
        let marks = Vec::from_iter(commits.chain(positions).chain([end]));
        let reach = if end <= room { end } else { (room / (2 * marks.len() as u64)).max(1) };
        for mark in marks {
            let around = mark.saturating_sub(reach)..mark.saturating_add(reach).min(end);
            places.extend(around.map(|offset| (at, offset)));
        }
    }
    places
}

fn heading(name: &str, topic: &Topic, now: Micros, rows: u64) -> Vec<Note> {
    let length = topic.len(now);
    let partitions = show::counted(topic.partitions.len(), "partition");
    let noun = if length == 1 { "record" } else { "records" };
    let mut facts = vec![format!("{} {noun} in {partitions}", text::count(length))];
    facts.extend((rows < length).then(|| format!("{} shown", text::count(rows))));
    facts.extend(
        topic.rows.next_after(now).map(|it| format!("next row in {}", show::duration(it - now))),
    );
    facts.extend((!topic.is_declared).then(|| "not in the scenario".to_owned()));
    let mut notes = vec![Note::new(Tone::Accent, format!("topic {name}"), facts.join(" · "))];
    if topic.down_until > now {
        let left = show::duration(topic.down_until - now);
        notes.push(Note::new(Tone::Error, "outage", format!("for another {left}")));
    }
    for group in &topic.groups {
        let by_lag = (0..topic.partitions.len())
            .sorted_by_key(|&it| std::cmp::Reverse(topic.lag_in(it, group, now)));
        let partitions = by_lag.take(MOST_PARTITIONS_LISTED).sorted().map(|at| {
            let offset = |it: Option<u64>| it.map_or("–".to_owned(), |it| it.to_string());
            let (committed, position) = (topic.committed(at, group), position(topic, at, group));
            format!("p{at} {}/{}/{}", offset(committed), offset(position), topic.end(at, now))
        });
        let (lag, partitions) = (text::count(topic.lag(group, now)), { partitions }.join("  "));
        notes.push(Note::new(
            Tone::Strong,
            group,
            format!("lag {lag} · committed/position/end: {partitions}"),
        ));
    }
    notes
}

/// The whole of a record that the table may have cut.
pub(super) fn record_notes(context: Context, partition: usize, offset: u64) -> Vec<Note> {
    let Some(ServiceName::Topic(name)) = context.sides.service() else { return Vec::new() };
    let Some(topic) = context.debugger.services().topics.get(name) else { return Vec::new() };
    let Some((record, _)) = topic.record(partition, offset) else { return Vec::new() };
    let mut notes = Vec::new();
    for (label, value) in ["key", "value"].into_iter().zip(record.values()) {
        let long = value.as_str().filter(|it| text::width(it) > 24);
        notes.extend(long.map(|it| Note::new(Tone::Muted, label, text::truncate(it, 2_000))));
    }
    for header in &record.headers {
        let [_, value]: [Value; 2] =
            Record { value: header.value.clone(), ..Record::default() }.values();
        notes.push(Note::new(
            Tone::Muted,
            "header",
            format!("{} = {}", header.key, show::value(&value)),
        ));
    }
    for reader in &topic.partitions[partition].readers {
        if let Some(task) =
            Some(TaskIx::new(reader.task)).filter(|&it| context.plan().tasks.get(it).is_some())
        {
            notes.push(Note::new(
                Tone::Accent,
                task_name(context.plan(), task),
                context.debugger.why(task),
            ));
        }
    }
    notes
}

fn requests(context: Context, function: &str) -> Panel<Subject> {
    let mut made = context.debugger.services().drpc.made(context.position.time);
    made.retain(|(request, _)| request.function == function);
    let waiting = made.iter().filter(|(_, outcome)| *outcome == DrpcOutcome::Waiting).count();
    let rows = made.iter().enumerate().skip(made.len().saturating_sub(MOST_ROWS));
    let rows = rows.map(|(at, (request, outcome))| {
        let tone = match outcome {
            DrpcOutcome::Returned(_) => Tone::Good,
            DrpcOutcome::Waiting => Tone::Warning,
            DrpcOutcome::Failed | DrpcOutcome::TimedOut => Tone::Error,
        };
        let took = request.answer.as_ref().map(|(_, time)| time.saturating_sub(request.time));
        let cells = vec![
            Cell::new(Tone::Muted, show::duration(request.time)),
            Cell::new(Tone::Value, show::value(&request.args.as_str().into())),
            Cell::new(Tone::Muted, named(context, request.task)),
            Cell::new(tone, show::outcome(outcome)),
            Cell::new(Tone::Muted, took.map(show::duration).unwrap_or_default()),
        ];
        Row { subject: Subject::Request(at), cells }
    });
    let columns =
        [(Number, "time"), (Cut, "args"), (Whole, "taken by"), (Cut, "outcome"), (Number, "after")];
    let (count, key) = (show::counted(made.len(), "request"), name_of(Action::Inject));
    let facts = format!("{count} · {waiting} waiting · {key} makes one");
    let heading = vec![Note::new(Tone::Accent, format!("drpc {function}"), facts)];
    Panel { heading, ..Panel::table(&columns, rows) }
}
