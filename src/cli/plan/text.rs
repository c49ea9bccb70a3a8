//! The plan for reading in a terminal.

use unicode_width::UnicodeWidthStr;

use super::{Sides, edges_out_of, explain, node_name, placement, title};
use crate::analysis::show::counted;
use crate::cli::output::{WIDEST_ALIGNED, joined, printable, span, table};
use crate::plan::{Diagram, DrawnEdge, Mark, Plan, Refusal, Runtime, Shape};
use crate::topology::Topology;

pub(super) fn both_sides(sides: &Sides<'_>, with_sweeps: bool) -> String {
    let Sides { topology, storm, storm_plan, flink } = sides;
    let summary = storm_plan.as_ref().map(storm_summary).unwrap_or_default();
    let mut blocks = vec![heading(topology, storm, &summary)];
    blocks.extend([graph(topology, storm), task_table(storm)]);
    blocks.extend(storm_plan.as_ref().filter(|plan| plan.workers > 1).map(worker_table));
    blocks.extend([refusals(storm), heading(topology, flink, &flink_summary(flink))]);
    blocks.extend([graph(topology, flink), task_table(flink), refusals(flink)]);
    if with_sweeps {
        blocks.extend([underlined("The translation, sweep by sweep"), explain::tell(flink)]);
    }
    joined(blocks, "\n")
}

fn heading(topology: &Topology, diagram: &Diagram, summary: &str) -> String {
    let summary = if diagram.refusals.is_empty() { summary } else { "refused" };
    underlined(&format!("{} on {}: {summary}", printable(&topology.name), title(diagram.runtime)))
}

fn underlined(heading: &str) -> String {
    format!("{heading}\n{}\n", "═".repeat(heading.width().min(100)))
}

fn storm_summary(plan: &Plan) -> String {
    let (tasks, executors) = (plan.tables.task_to_component.len(), plan.executors.len());
    let executors = (executors != plan.tasks.len()).then(|| counted(executors, "executor"));
    let (tasks, workers) = (counted(tasks, "task"), counted(plan.workers, "worker"));
    joined([tasks, executors.unwrap_or_default(), workers], ", ")
}

fn flink_summary(diagram: &Diagram) -> String {
    let operators = || diagram.nodes.iter().filter(|node| node.flink_id.is_some());
    let subtasks: usize = operators().map(|node| node.tasks).sum();
    format!("{}, {}", counted(operators().count(), "operator"), counted(subtasks, "subtask"))
}

/// Each node, with the edges that leave it beneath.
fn graph(topology: &Topology, diagram: &Diagram) -> String {
    let out_of = edges_out_of(diagram);
    let mut order: Vec<usize> = (0..diagram.nodes.len()).collect();
    order.retain(|&at| diagram.nodes[at].shape != Shape::Split);
    order.sort_by_key(|&at| diagram.nodes[at].flink_id.unwrap_or(usize::MAX));
    let split_after =
        |at: usize| out_of[at].iter().find(|it| diagram.nodes[it.to].shape == Shape::Split);
    let stems = |at: usize| match split_after(at) {
        Some(into_split) => branches("   ", &out_of[into_split.to]),
        None => branches("", &out_of[at]),
    };
    let widths = order.iter().flat_map(|&at| stems(at)).map(|(stem, _)| stem.width());
    let arrows_at = widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0);
    let mut text = String::new();
    for at in order {
        text += &format!("  {}\n", node_line(topology, diagram, at));
        text.extend(split_after(at).map(|_| "  └─ split\n"));
        for (stem, edge) in stems(at) {
            let shaft = "─".repeat(arrows_at.saturating_sub(stem.width()) + 1);
            let note =
                if edge.chained { "  (chained)".into() } else { remark(edge.mark, &edge.note) };
            text += &format!("  {stem} {shaft}▶ {}{note}\n", node_name(diagram, edge.to));
        }
    }
    text
}

/// Each edge with its line as far as its label.
fn branches<'d>(indent: &str, edges: &[&'d DrawnEdge]) -> Vec<(String, &'d DrawnEdge)> {
    let branch = |(nth, &edge): (usize, &&'d DrawnEdge)| {
        let corner = if nth + 1 == edges.len() { '└' } else { '├' };
        let DrawnEdge { selection, routing, .. } = edge;
        let gap = if selection.is_empty() { "" } else { " ─ " };
        (printable(&format!("{indent}{corner}─ {selection}{gap}{routing}")), edge)
    };
    edges.iter().enumerate().map(branch).collect()
}

fn node_line(topology: &Topology, diagram: &Diagram, at: usize) -> String {
    let node = &diagram.nodes[at];
    let mut line = format!("{} ×{}", node_name(diagram, at), node.parallelism);
    if node.tasks != node.parallelism {
        line += &format!(" ({} tasks)", node.tasks);
    }
    if !diagram.runtime.is_flink() {
        let component = &topology.components[at];
        let kind = if component.is_spout() { "spout" } else { "bolt" };
        let behaviour = printable(&component.behaviour);
        let unsaid = component.assumed && !behaviour.contains("assumed");
        let facts = [kind.into(), behaviour, if unsaid { "assumed" } else { "" }.into()];
        line += &format!("  ({})", joined(facts, ", "));
    }
    line + remark(node.mark, &node.note).as_str()
}

fn remark(mark: Mark, note: &str) -> String {
    match mark {
        _ if note.is_empty() => String::new(),
        Mark::Refused => format!("  ✗ {note}"),
        Mark::GroupingLost => format!("  ⚠ {note}"),
        Mark::Sound | Mark::Idle | Mark::Stuck => format!("  ({note})"),
    }
}

/// All three of a task's tables in one: ids, components, and the fields of their streams.
fn task_table(diagram: &Diagram) -> String {
    let tables = &diagram.tables;
    let mut rows = vec![["tasks", "component", "streams"].map(str::to_owned)];
    for (component, ids) in &tables.component_to_sorted_tasks {
        let streams = tables.component_to_stream_to_fields.get(component).into_iter().flatten();
        let streams = streams.map(|(stream, fields)| format!("{stream}({})", fields.join(", ")));
        rows.push([span(ids, "–"), component.clone(), joined(streams, "  ")]);
    }
    table("  ", rows, 0..0)
}

fn worker_table(plan: &Plan) -> String {
    let mut rows = vec![["worker", "executors, by their tasks"].map(str::to_owned)];
    for (worker, executors) in placement(plan).iter().enumerate() {
        let executors = executors.iter().map(|(ids, name)| format!("{name} {}", span(ids, "–")));
        rows.push([worker.to_string(), joined(executors, ", ")]);
    }
    table("  ", rows, 0..0)
}

fn refusals(diagram: &Diagram) -> String {
    let explain = |it: &Refusal| format!("  ✗ {it}\n    fix: {}\n", it.remedy());
    let mut text: String = diagram.refusals.iter().map(explain).collect();
    if let Some(first) = diagram.refusals.first().filter(|_| diagram.runtime == Runtime::Flink) {
        let when = if diagram.refusals.len() > 1 { " at the first of these" } else { "" };
        text += &format!("  The real layer throws {}{when}.\n", first.cause.exception());
    }
    text
}
