//! The translation to Flink, one visit to a component at a time.

use itertools::Itertools;

use super::{Context, Subject};
use crate::plan::{Diagram, Shape, Visit};
use crate::tui::panel::Fit::{Cut, Number};
use crate::tui::panel::{Cell, Note, Panel, Row};
use crate::tui::sides::Side;
use crate::tui::theme::Tone;

/// A long chain that is visited in the wrong order takes a number of visits that is quadratic.
const MOST_VISITS: usize = 20_000;

pub(super) fn panel(context: Context) -> Panel<Subject> {
    let diagram = &context.sides[Side::Flink].diagram;
    let Some(sweeps) = &diagram.sweeps else { return Panel::default() };
    let visits =
        (0..=sweeps.last()).flat_map(|sweep| sweeps.visits(sweep).map(move |visit| (sweep, visit)));
    let rows = visits.take(MOST_VISITS).map(|(sweep, visit)| {
        let (component, translated) = (visit.component, visit.waits_for.is_empty());
        let name = if sweep == 0 { "spouts".to_owned() } else { sweep.to_string() };
        let cells = vec![
            Cell::new(Tone::Muted, name),
            Cell::new(Tone::Strong, &context.plan().topology.components[component].id),
            outcome(diagram, &visit),
        ];
        Row { subject: Subject::Visit(component, translated), cells }
    });
    let table = Panel::table(&[(Number, "sweep"), (Cut, "component"), (Cut, "")], rows);
    let rule = "Spouts come first. Each sweep then takes the bolts whose inputs exist.";
    Panel { heading: vec![Note::hint(rule)], ..table }
}

fn outcome(diagram: &Diagram, visit: &Visit) -> Cell {
    if !visit.waits_for.is_empty() {
        let inputs = visit.waits_for.iter().map(|&input| diagram.input_label(input)).join(", ");
        return Cell::new(Tone::Warning, format!("waits for {inputs}"));
    }
    let mut outcome = "translated".to_owned();
    for (shape, noun) in [(Shape::Merge, "merge"), (Shape::Split, "split"), (Shape::Map, "map")] {
        let added = diagram.nodes.iter().filter(|it| it.component == visit.component);
        match added.filter(|it| it.shape == shape).count() {
            0 => {}
            1 => outcome.push_str(&format!(", adds a {noun}")),
            count => outcome.push_str(&format!(", adds {count} {noun}s")),
        }
    }
    Cell::new(Tone::Good, outcome)
}

/// The refusals that concern a component, or else all of them.
pub(super) fn notes(context: Context, component: usize) -> Vec<Note> {
    let refusals = &context.sides[Side::Flink].diagram.refusals;
    let id = &context.plan().topology.components[component].id;
    let has_own = refusals.iter().any(|refusal| refusal.component == *id);
    let mut notes = Vec::new();
    for refusal in refusals.iter().filter(|refusal| !has_own || refusal.component == *id) {
        notes.push(Note::new(Tone::Error, "refused", refusal.to_string()));
        notes.push(Note::new(Tone::Good, "to mend it", refusal.remedy()));
    }
    notes
}
