//! The translation to Flink, one visit to a component at a time.

use super::{Scene, Subject};
use crate::plan::{Diagram, Shape, Visit};
use crate::tui::sheet::{Cell, Column, Note, Row, Sheet};
use crate::tui::sides::Side;
use crate::tui::theme::Tone;

/// A long chain that is visited in the wrong order takes a number of visits that is quadratic.
const MOST_VISITS: usize = 20_000;

pub(super) fn sheet(scene: Scene) -> Sheet<Subject> {
    let diagram = &scene.sides[Side::Flink].diagram;
    let Some(sweeps) = &diagram.sweeps else { return Sheet::default() };
    let visits =
        (0..=sweeps.last()).flat_map(|sweep| sweeps.visits(sweep).map(move |visit| (sweep, visit)));
    let rows = visits.take(MOST_VISITS).map(|(sweep, visit)| {
        let (component, translated) = (visit.component, visit.waits_for.is_empty());
        let cells = vec![
            Cell::new(
                Tone::Muted,
                if sweep == 0 { "spouts".to_owned() } else { sweep.to_string() },
            ),
            Cell::new(Tone::Strong, &scene.plan().topology.components[component].id),
            outcome(diagram, &visit),
        ];
        Row { subject: Subject::Visit { sweep, component, translated }, cells }
    });
    let columns = vec![Column::number("sweep"), Column::text("component"), Column::text("")];
    let rule = "Spouts come first. Each sweep then takes the bolts whose inputs exist.";
    Sheet { columns, rows: rows.collect(), ..Sheet::saying(rule) }
}

fn outcome(diagram: &Diagram, visit: &Visit) -> Cell {
    if !visit.waits_for.is_empty() {
        let inputs: Vec<String> =
            visit.waits_for.iter().map(|&input| diagram.input_label(input)).collect();
        return Cell::new(Tone::Warning, format!("waits for {}", inputs.join(", ")));
    }
    let mut outcome = "translated".to_owned();
    for (shape, noun) in [(Shape::Merge, "merge"), (Shape::Split, "split"), (Shape::Map, "map")] {
        match diagram
            .nodes
            .iter()
            .filter(|node| node.component == visit.component && node.shape == shape)
            .count()
        {
            0 => {}
            1 => outcome.push_str(&format!(", adds a {noun}")),
            count => outcome.push_str(&format!(", adds {count} {noun}s")),
        }
    }
    Cell::new(Tone::Good, outcome)
}

/// The refusals that concern a component, or else all of them.
pub(super) fn notes(scene: Scene, component: usize) -> Vec<Note> {
    let refusals = &scene.sides[Side::Flink].diagram.refusals;
    let id = &scene.plan().topology.components[component].id;
    let has_own = refusals.iter().any(|refusal| refusal.component == *id);
    let shown = refusals.iter().filter(|refusal| !has_own || refusal.component == *id);
    shown
        .flat_map(|refusal| {
            [
                Note::new(Tone::Error, "refused", refusal.to_string()),
                Note::new(Tone::Good, "to mend it", refusal.remedy()),
            ]
        })
        .collect()
}
