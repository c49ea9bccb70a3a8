//! Both graphs in the languages of Graphviz and Mermaid. Nodes go by number, so that users' text
//! appears only in labels.

use std::slice;

use itertools::Itertools;

use super::{Sides, title};
use crate::cli::output::printable;
use crate::plan::{Diagram, DrawnEdge, DrawnNode, Mark, Shape};
use crate::topology::Topology;

pub(super) fn dot(sides: &Sides<'_>) -> String {
    let mut text = format!("digraph {} {{\n", dot_string(slice::from_ref(&sides.topology.name)));
    text += "  graph [fontname=Helvetica];\n  node [fontname=Helvetica];\n";
    text += "  edge [fontname=Helvetica, fontsize=10];\n";
    for (side, diagram) in [("storm", &sides.storm), ("flink", &sides.flink)] {
        text += &format!("  subgraph cluster_{side} {{\n    label=\"{}\";\n", heading(diagram));
        for (at, node) in diagram.nodes.iter().enumerate() {
            let (shape, ..) = outline(node.shape);
            let label = dot_string(&node_lines(sides.topology, node));
            text += &format!("    {side}{at} [label={label}, {shape}{}];\n", dot_style(node.mark));
        }
        for edge @ DrawnEdge { from, to, mark, .. } in &diagram.edges {
            let (label, style) = (dot_string(&edge_lines(edge)), dot_style(*mark));
            text += &format!("    {side}{from} -> {side}{to} [label={label}{style}];\n");
        }
        text += "  }\n";
    }
    text + "}\n"
}

pub(super) fn mermaid(sides: &Sides<'_>) -> String {
    let (mut text, mut styles, mut links) = ("flowchart TB\n".to_owned(), String::new(), 0);
    for (side, diagram) in [("storm", &sides.storm), ("flink", &sides.flink)] {
        text += &format!("  subgraph {side} [\"{}\"]\n    direction TB\n", heading(diagram));
        for (at, node) in diagram.nodes.iter().enumerate() {
            let (_, open, close) = outline(node.shape);
            let label = mermaid_string(&node_lines(sides.topology, node));
            text += &format!("    {side}{at}{open}{label}{close}\n");
            if let Some(colour) = colour(node.mark) {
                styles += &format!("  style {side}{at} stroke:{colour},stroke-dasharray:4\n");
            }
        }
        for edge @ DrawnEdge { from, to, mark, .. } in &diagram.edges {
            let label = match &edge_lines(edge)[..] {
                [] => String::new(),
                lines => format!("|{}|", mermaid_string(lines)),
            };
            text += &format!("    {side}{from} -->{label} {side}{to}\n");
            if let Some(colour) = colour(*mark) {
                styles += &format!("  linkStyle {links} stroke:{colour},stroke-dasharray:4\n");
            }
            links += 1;
        }
        text += "  end\n";
    }
    text + styles.as_str()
}

/// Graphviz's attributes, and Mermaid's brackets.
fn outline(shape: Shape) -> (&'static str, &'static str, &'static str) {
    match shape {
        Shape::Spout => ("shape=box, peripheries=2", "[[", "]]"),
        Shape::Bolt => ("shape=box", "[", "]"),
        Shape::Service => ("shape=cylinder", "[(", ")]"),
        Shape::Split => ("shape=diamond", "{", "}"),
        Shape::Map => ("shape=ellipse", "([", "])"),
        Shape::Merge => ("shape=invtrapezium", "[\\", "/]"),
    }
}

fn heading(diagram: &Diagram) -> String {
    let verdict = if diagram.refusals.is_empty() { "" } else { ", refused" };
    format!("{}{verdict}", title(diagram.runtime))
}

fn node_lines(topology: &Topology, node: &DrawnNode) -> Vec<String> {
    let name = match node.shape {
        Shape::Split => node.label.clone(),
        _ => format!("{} ×{}", node.label, node.parallelism),
    };
    let is_assumed = node.shape.is_component() && topology.components[node.component].assumed;
    filled([&name, if is_assumed { "assumed" } else { "" }, &node.note])
}

fn edge_lines(edge: &DrawnEdge) -> Vec<String> {
    filled([&edge.selection, &edge.routing, &edge.note])
}

fn filled(lines: [&str; 3]) -> Vec<String> {
    lines.into_iter().filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

fn colour(mark: Mark) -> Option<&'static str> {
    match mark {
        Mark::Sound => None,
        Mark::Idle | Mark::Stuck => Some("gray"),
        Mark::GroupingLost => Some("darkorange"),
        Mark::Refused => Some("red"),
    }
}

fn dot_style(mark: Mark) -> String {
    let style = |colour| format!(", style=dashed, color={colour}, fontcolor={colour}");
    colour(mark).map(style).unwrap_or_default()
}

/// Graphviz reads backslash escapes and HTML entities in a quoted label.
fn dot_string(lines: &[String]) -> String {
    let escape = |line: &String| {
        printable(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("\"{}\"", lines.iter().map(escape).join("\\n"))
}

/// Mermaid reads HTML, Markdown, icons and its own directives in a label, but not in entities.
fn mermaid_string(lines: &[String]) -> String {
    let escape = |[before, character, after]: [char; 3]| match character {
        _ if !character.is_ascii_punctuation() || "(),-".contains(character) => character.into(),
        ':' if after == ' ' => character.into(),
        '_' | '.' | '/' if before.is_alphanumeric() && after.is_alphanumeric() => character.into(),
        _ => format!("#{};", u32::from(character)),
    };
    let line = |line: &String| -> String {
        let padded: Vec<char> = format!(" {} ", printable(line)).chars().collect();
        padded.array_windows().copied().map(escape).collect()
    };
    format!("\"{}\"", lines.iter().map(line).join("<br>"))
}
