//! The tuples of the selected edge or component.

use itertools::Itertools;

use super::{Context, Subject, task_label};
use crate::analysis::{Stage, show};
use crate::debugger::TupleRow;
use crate::plan::{EdgeIx, KeyDestination, Mark, Part, Shape, StreamIx};
use crate::topology::{TupleId, Value};
use crate::tui::keys::{Action, name_of};
use crate::tui::panel::Fit::{Cut, Number, Whole};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::text;
use crate::tui::theme::Tone;

/// Tuples with more fields than this share one column.
const MOST_FIELD_COLUMNS: usize = 6;

pub(super) fn panel(context: Context, filter: &str) -> Panel<Subject> {
    let edges = context.sides.plan_edges(context.running());
    let mut panel = Panel { heading: heading(context, &edges), ..Panel::default() };
    let mut tuples = context.debugger.tuples(&edges);
    if tuples.is_empty() {
        panel.heading.extend(empty_hint(context, &edges));
        if context.position.step == 0 {
            panel.heading.extend(super::lists::initial_notes(context));
        }
        return panel;
    }
    if !filter.is_empty() {
        match context.debugger.filter(filter) {
            Ok(filter) => tuples.retain(|tuple| filter(tuple)),
            Err(error) => panel.heading.push(Note::new(Tone::Error, "error", error.to_string())),
        }
    }
    let Some(first) = tuples.first() else { return panel };

    let fields = &context.plan().streams[first.stream].fields;
    let has_fields = |it: &TupleRow| it.stream == first.stream && it.values.len() == fields.len();
    let by_field = fields.len() <= MOST_FIELD_COLUMNS && tuples.iter().all(has_fields);
    let other = &context.sides[context.running().other()];
    let landing = |tuple| match destination(context, tuple) {
        Some(KeyDestination::Keyed { task: Some(task), .. }) => format!("→ {task}"),
        Some(KeyDestination::Keyed { task: None, .. }) => "throws".to_owned(),
        Some(KeyDestination::Anywhere { subtasks }) => format!("→ any of {subtasks}"),
        None => String::new(),
    };
    let landings: Vec<String> = tuples.iter().map(landing).collect();
    let on_other = format!("on {}", other.title());

    let mut columns = vec![(Number, "step"), (Whole, "task")];
    match by_field {
        true => columns.extend(fields.iter().map(|field| (Cut, field.as_str()))),
        false => columns.push((Cut, "values")),
    }
    columns.push((Whole, "status"));
    columns.extend(landings.iter().any(|it| !it.is_empty()).then_some((Cut, &*on_other)));
    panel = Panel { heading: panel.heading, ..Panel::table(&columns, []) };
    for (tuple, landing) in tuples.iter().zip(landings) {
        let [from, to] = [tuple.from, tuple.to].map(|task| task_label(context.plan(), task));
        let route = format!("{from} → {to}");
        let mut cells = vec![Cell::new(Tone::Muted, tuple.step.to_string()), Cell::plain(route)];
        if by_field {
            cells.extend(tuple.values.iter().map(|it| Cell::new(Tone::Value, it.to_string())));
        } else {
            cells.push(Cell::new(Tone::Value, named_values(context, tuple.stream, &tuple.values)));
        }
        cells.extend([stage_cell(tuple.stage), Cell::new(Tone::Muted, landing)]);
        panel.rows.push(Row { subject: Subject::Tuple(tuple.id), cells });
    }
    panel
}

fn heading(context: Context, edges: &[EdgeIx]) -> Vec<Note> {
    let (pane, part) = (&context.sides[context.sides.side], context.sides.selected);
    let traffic = edges.iter().map(|&edge| context.debugger.traffic(edge));
    let (sent, queued) =
        traffic.fold((0, 0), |(sent, queued), edge| (sent + edge.sent, queued + edge.queued));
    let (about, verb) = match part {
        Part::Edge(edge) => {
            let edge = &pane.diagram.edges[edge];
            (if edge.chained { format!("{}, chained", edge.label()) } else { edge.label() }, "sent")
        }
        Part::Node(node) => {
            let node = &pane.diagram.nodes[node];
            let component = &context.plan().topology.components[node.component];
            let about = match node.shape {
                Shape::Spout | Shape::Bolt if component.assumed => "behaviour assumed".to_owned(),
                Shape::Spout | Shape::Bolt => component.behaviour.clone(),
                Shape::Split | Shape::Map => format!("added for the streams of {}", component.id),
                Shape::Merge => format!("added for the inputs of {}", component.id),
                Shape::Service => String::new(),
            };
            (about, if node.shape == Shape::Spout { "sent" } else { "received" })
        }
    };
    let mut facts =
        vec![about, format!("{} {verb}, {} queued", text::count(sent), text::count(queued))];
    if context.sides.side != context.running() {
        facts.push(format!("as run on {}", context.sides[context.running()].title()));
    }
    facts.retain(|fact| !fact.is_empty());
    let mut heading = vec![Note::new(Tone::Accent, pane.name(part), facts.join(" · "))];
    match pane.mark(part) {
        (_, "") => {}
        (Mark::Refused, note) => heading.push(Note::new(Tone::Error, "✗", note)),
        (Mark::GroupingLost, note) => heading.push(Note::new(Tone::Error, "!", note)),
        (_, note) => heading.push(Note::hint(note)),
    }
    heading
}

fn empty_hint(context: Context, edges: &[EdgeIx]) -> Option<Note> {
    let (play, step, run) =
        (name_of(Action::Play), name_of(Action::STEP), name_of(Action::SwitchSide));
    let pane = &context.sides[context.sides.side];
    Some(Note::hint(match context.position.step {
        0 if !edges.is_empty() => {
            let description = text::one_line(&context.debugger.scenario().description);
            format!("Press {play} to play or {step} to step. {description}")
        }
        _ if !edges.is_empty() => "No tuple has come this way yet.".to_owned(),
        _ if context.sides.side != context.running() && pane.diagram.refusals.is_empty() => {
            format!("Only {} has this part. Press {run} to run that side.", pane.title())
        }
        _ => return None,
    }))
}

/// Where a tuple would go on the side that does not run.
fn destination(context: Context, tuple: &TupleRow) -> Option<KeyDestination> {
    let subscription = context.debugger.subscription(tuple.stream, tuple.edge)?;
    context.sides[context.running().other()].diagram.key_destination(subscription, &tuple.values)
}

/// The working of a tuple's route, on the running side and on the other.
pub(super) fn notes(context: Context, id: TupleId) -> Vec<Note> {
    let Some(tuple) = context.debugger.tuple(id) else { return Vec::new() };
    let note = |side, working| Note::new(Tone::Muted, context.sides[side].title(), working);
    let here = context.debugger.routing(&tuple).map(|it| note(context.running(), it));
    let there =
        destination(context, &tuple).map(|it| note(context.running().other(), it.to_string()));
    here.into_iter().chain(there).collect()
}

/// Such as `word: "dog", count: 1`.
pub(super) fn named_values(context: Context, stream: StreamIx, values: &[Value]) -> String {
    let fields = &context.plan().streams[stream].fields;
    if fields.len() != values.len() || fields.is_empty() {
        return show::row(values);
    }
    fields.iter().zip(values).map(|(field, value)| format!("{field}: {value}")).join(", ")
}

pub(super) fn stage_cell(stage: Stage) -> Cell {
    let tone = match stage {
        Stage::Acked | Stage::Executed => Tone::Good,
        Stage::Queued
        | Stage::Executing
        | Stage::InWindow
        | Stage::Unacked
        | Stage::AwaitsCheckpoint
        | Stage::AwaitsBatch => Tone::Warning,
        Stage::AckLost | Stage::Failed | Stage::Lost(_) => Tone::Error,
    };
    Cell::new(tone, stage.to_string())
}
