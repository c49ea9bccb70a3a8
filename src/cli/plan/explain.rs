//! The translation told sweep by sweep.

use super::{edges_out_of, node_name};
use crate::analysis::show::counted;
use crate::cli::output::{joined, printable};
use crate::plan::{Diagram, DrawnEdge, Runtime, Shape, Sweeps, Visit};

/// A long chain leaves most of its bolts waiting in most sweeps; the rest are only counted.
const WAITING_SHOWN: usize = 8;

pub(super) fn tell(diagram: &Diagram) -> String {
    let Some(sweeps) = &diagram.sweeps else { return String::new() };
    let mut merges = vec![Vec::new(); diagram.nodes.len()];
    for (at, node) in diagram.nodes.iter().enumerate().filter(|(_, it)| it.shape == Shape::Merge) {
        merges[node.component].push(at);
    }
    let (into, out_of) = (diagram.edges_into(), edges_out_of(diagram));
    let explainer = Explainer { diagram, sweeps, into, out_of, merges };
    joined((0..=sweeps.last()).map(|sweep| explainer.sweep(sweep)), "\n")
}

struct Explainer<'d> {
    diagram: &'d Diagram,
    sweeps: &'d Sweeps,
    into: Vec<Vec<usize>>,
    out_of: Vec<Vec<&'d DrawnEdge>>,
    /// For each component, the merges before it.
    merges: Vec<Vec<usize>>,
}

impl Explainer<'_> {
    fn sweep(&self, sweep: usize) -> String {
        let in_hash_order = "in the order of Java's HashMap, and takes those whose inputs exist";
        let mut text = match (sweep, self.diagram.runtime) {
            (0, _) => "Spouts come first: each becomes a source.\n".to_owned(),
            (1, Runtime::Flink) => format!("Sweep 1 visits the bolts {in_hash_order}.\n"),
            (1, _) => "Sweep 1 visits the bolts upstream first.\n".to_owned(),
            _ => format!("Sweep {sweep} visits those that are left.\n"),
        };
        let (mut translated, mut waiting) = (0, 0);
        for Visit { component, waits_for } in self.sweeps.visits(sweep) {
            if waits_for.is_empty() {
                translated += 1;
                text += &self.translation(component);
                continue;
            }
            waiting += 1;
            if waiting <= WAITING_SHOWN {
                let inputs = joined(waits_for.iter().map(|&at| self.diagram.input_label(at)), ", ");
                text += &format!("  … {} waits for {}\n", self.name(component), printable(&inputs));
            }
        }
        if waiting > WAITING_SHOWN {
            text += &format!("  … and {} waiting\n", counted(waiting - WAITING_SHOWN, "more bolt"));
        }
        if translated == 0 {
            text += "  No bolt became ready, so the translation gives up.\n";
        }
        text
    }

    fn name(&self, node: usize) -> String {
        node_name(self.diagram, node)
    }

    /// What was added for one component, in the order of adding.
    fn translation(&self, component: usize) -> String {
        let node = &self.diagram.nodes[component];
        let mut text = format!("  + {} ×{}", self.name(component), node.parallelism);
        text.extend(node.flink_id.map(|id| format!(", node {id}")));
        text += &format!("{}\n", aside(&node.note));
        for &merge in &self.merges[component] {
            text += &format!("      {} ×1 merges {}\n", self.name(merge), self.inputs(merge));
        }
        if !self.into[component].is_empty() {
            let verb = if self.into[component].len() > 1 { "reads the union of" } else { "reads" };
            text += &format!("      {verb} {}\n", self.inputs(component));
        }
        let leaving = self.out_of[component].iter().map(|edge| edge.to);
        let splits = leaving.filter(|&to| self.diagram.nodes[to].shape == Shape::Split);
        for select in splits.flat_map(|split| &self.out_of[split]) {
            let (selection, map) = (printable(&select.selection), &self.diagram.nodes[select.to]);
            let note = aside(&map.note);
            text += &format!("      split, {selection} and {} ×1{note}\n", self.name(select.to));
        }
        text
    }

    fn inputs(&self, node: usize) -> String {
        let input = |&edge: &usize| {
            let edge = &self.diagram.edges[edge];
            let mut source = self.name(edge.from);
            if self.diagram.nodes[edge.from].shape == Shape::Map {
                source += &aside(&printable(&self.diagram.input_label(edge.subscriptions[0])));
            } else if !edge.selection.is_empty() {
                source += &format!(" {}", printable(&edge.selection));
            }
            format!("{source} by {}{}", printable(&edge.routing), aside(&edge.note))
        };
        joined(self.into[node].iter().map(input), " and ")
    }
}

fn aside(note: &str) -> String {
    if note.is_empty() { String::new() } else { format!(" ({note})") }
}
