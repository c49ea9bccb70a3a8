//! Turns a layout into a diagram: adds the splits, and labels and marks each part.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::layout::{Layout, Source, Wiring, task_tables};
use super::{
    Cause, Diagram, DrawnEdge, DrawnNode, Edge, EdgeIx, Mark, NodeIx, Partitioner, Role, Runtime,
    Shape,
};
use crate::topology::{CHECKPOINT_SPOUT, DEFAULT_STREAM, Grouping, is_coordination};

pub(super) fn diagram(wiring: &Wiring, layout: Layout) -> Diagram {
    // The ackers come last, so leaving them out moves no other node.
    let drawn = layout.nodes.iter().positions(|node| node.role != Role::Acker);
    let mut diagram = Diagram {
        runtime: layout.runtime,
        nodes: drawn.map(|at| draw_node(wiring, &layout, NodeIx::new(at))).collect(),
        edges: Vec::new(),
        subscriptions: wiring.subscriptions.clone(),
        tables: task_tables(wiring.topology, layout.task_to_component),
        refusals: layout.refusals,
        sweeps: layout.sweeps,
    };
    add_edges(wiring, &layout.edges, &mut diagram);
    mark_lost_groupings(&mut diagram);
    mark_refusals(wiring, &mut diagram);
    diagram
}

fn draw_node(wiring: &Wiring, layout: &Layout, at: NodeIx) -> DrawnNode {
    let (node, sweeps) = (&layout.nodes[at], layout.sweeps.as_ref());
    let own_shape = if node.role == Role::Spout { Shape::Spout } else { Shape::Bolt };
    let (shape, component) = node.relay.unwrap_or((own_shape, at));
    let (mark, note) = match sweeps.map(|sweeps| sweeps.of(component)) {
        Some(None) => (Mark::Stuck, "never translated: an input never comes to exist"),
        _ if node.tasks == 0 => (Mark::Idle, "never runs: nothing reads it"),
        _ if node.name == CHECKPOINT_SPOUT && layout.runtime != Runtime::Flink => {
            (Mark::Sound, "its stream passes through every Java bolt, and is not drawn")
        }
        _ => (Mark::Sound, ""),
    };
    let hint = wiring.components()[component].parallelism;
    DrawnNode {
        shape,
        label: match shape {
            Shape::Spout if layout.runtime.is_flink() => format!("Source: {}", node.name),
            Shape::Spout | Shape::Bolt => node.name.clone(),
            added => added.to_string(),
        },
        parallelism: if node.tasks == 0 { hint } else { node.executors },
        tasks: if node.tasks == 0 { hint } else { node.tasks },
        component: component.index(),
        subscriptions: Vec::new(),
        plan_node: Some(at),
        flink_id: node.flink_id,
        sweep: sweeps.map_or(0, |sweeps| sweeps.of(component).unwrap_or(sweeps.last())),
        mark,
        note: note.to_owned(),
        service: None,
    }
}

fn add_edges(wiring: &Wiring, edges: &[Edge], diagram: &mut Diagram) {
    let mut split_edges = FxHashMap::default();
    let into_maps = edges.iter().filter(|edge| diagram.nodes[edge.to].shape == Shape::Map);
    let last_map_of: FxHashMap<_, _> = into_maps.map(|edge| (edge.stream, edge.to)).collect();
    for (at, edge) in (0..).map(EdgeIx::new).zip(edges) {
        if is_folded(wiring, diagram, edge) {
            continue;
        }
        let mut drawn = draw_edge(wiring, diagram, at, edge);
        let target = &mut diagram.nodes[edge.to];
        if !target.shape.is_component() {
            target.subscriptions.extend(&edge.origins);
        }
        if target.shape == Shape::Map {
            let is_duplicate = last_map_of[&edge.stream] != edge.to;
            if edge.origins.is_empty() {
                let note = if is_duplicate { "a duplicate that leads nowhere" } else { "unread" };
                (target.mark, target.note, drawn.mark) = (Mark::Idle, note.to_owned(), Mark::Idle);
            }
            let split =
                split_edges.entry(drawn.from).or_insert_with(|| add_split(diagram, drawn.from));
            let into_split = &mut diagram.edges[*split];
            into_split.subscriptions.extend(&edge.origins);
            into_split.plan_edges.extend((!is_duplicate).then_some(at));
            diagram.nodes[into_split.to].subscriptions.extend(&edge.origins);
            drawn.from = into_split.to;
        }
        diagram.edges.push(drawn);
    }
}

/// Storm's coordination would double every edge. Flink 1.7 makes operators of it, which must show.
fn is_folded(wiring: &Wiring, diagram: &Diagram, edge: &Edge) -> bool {
    let is_hosted =
        wiring.components().get(edge.from.index()).is_some_and(|it| it.capabilities.is_hosted);
    let stream = edge.stream.map(|stream| wiring.stream(Source { component: edge.from, stream }));
    is_hosted
        && diagram.runtime != Runtime::Flink
        && stream.is_some_and(|it| is_coordination(&it.id))
}

fn draw_edge(wiring: &Wiring, diagram: &Diagram, at: EdgeIx, edge: &Edge) -> DrawnEdge {
    let target = &diagram.nodes[edge.to];
    let stream = edge.stream.map(|stream| wiring.stream(Source { component: edge.from, stream }));
    let selection = match stream.map(|stream| &*stream.id) {
        Some(id) if target.shape == Shape::Map => format!("select({id})"),
        None | Some(DEFAULT_STREAM) => String::new(),
        Some(id) if diagram.runtime == Runtime::Flink2 && wiring.streams[edge.from].len() > 1 => {
            format!("side output({id})")
        }
        Some(id) => id.to_owned(),
    };
    let grouping = edge.origins.first().map(|&at| &wiring.subscriptions[at].grouping);
    let ship_strategy = edge.partitioner.ship_strategy(diagram.runtime);
    let routing = match (ship_strategy, &edge.partitioner, grouping) {
        (Some(name), Partitioner::Hash { .. }, Some(grouping)) => {
            format!("{name}({})", grouping.key_fields().join(", "))
        }
        (Some(name), Partitioner::PartialKey { .. } | Partitioner::Direct, Some(grouping)) => {
            format!("{name}({})", grouping.name())
        }
        (Some(name), ..) => name.to_owned(),
        (None, _, grouping) => grouping.map(Grouping::to_string).unwrap_or_default(),
    };
    DrawnEdge {
        from: edge.from.index(),
        to: edge.to.index(),
        selection,
        routing,
        ship_strategy,
        // The layer's operator for bolts never asks to be chained, and a merge cannot be.
        chained: matches!(edge.partitioner, Partitioner::Forward) && target.shape == Shape::Map,
        subscriptions: edge.origins.clone(),
        plan_edges: vec![at],
        mark: if target.mark == Mark::Stuck { Mark::Stuck } else { Mark::Sound },
        note: String::new(),
    }
}

/// Adds a component's split, and gives the position of the edge into it.
fn add_split(diagram: &mut Diagram, component: usize) -> usize {
    let (sweep, to) = (diagram.nodes[component].sweep, diagram.nodes.len());
    let (shape, label) = (Shape::Split, Shape::Split.to_string());
    diagram.nodes.push(DrawnNode { shape, label, component, sweep, ..DrawnNode::default() });
    diagram.edges.push(DrawnEdge { from: component, to, ..DrawnEdge::default() });
    diagram.edges.len() - 1
}

/// Marks the edge from a bolt's last merge, if the bolt's groupings had a choice of tasks to make.
fn mark_lost_groupings(diagram: &mut Diagram) {
    let Diagram { nodes, edges, subscriptions, .. } = diagram;
    for edge in edges {
        if nodes[edge.from].shape != Shape::Merge || nodes[edge.to].tasks == 1 {
            continue;
        }
        let groupings = edge.subscriptions.iter().map(|&at| &subscriptions[at].grouping);
        let lost = groupings
            .filter(|it| matches!(it, Grouping::Fields(_) | Grouping::All | Grouping::Global))
            .map(|grouping| grouping.to_string().escape_debug().to_string())
            .unique()
            .join(" and ");
        if !lost.is_empty() {
            edge.mark = Mark::GroupingLost;
            edge.note = format!("{lost} lost behind the merge");
        }
    }
}

fn mark_refusals(wiring: &Wiring, diagram: &mut Diagram) {
    let positions = wiring.topology.positions();
    let mut refused_edges = FxHashMap::default();
    for refusal in &diagram.refusals {
        let note = format!("refused: {}", refusal.cause.note());
        let drawn = refusal.subscriptions.iter().filter(|&&at| wiring.sources[at].is_some());
        let on_edges = drawn.map(|&at| refused_edges.insert(at, note.clone())).count() > 0;
        let readers = refusal.subscriptions.iter().map(|&at| &wiring.subscriptions[at].to);
        let components = match refusal.cause {
            Cause::Cycle => readers.collect(),
            _ if on_edges => Vec::new(),
            _ => vec![&refusal.component],
        };
        for &at in components.into_iter().filter_map(|id| positions.get(&**id)) {
            (diagram.nodes[at].mark, diagram.nodes[at].note) = (Mark::Refused, note.clone());
        }
    }
    for edge in &mut diagram.edges {
        // Of the edges that serve a subscription, only one carries its grouping.
        let (from, to) = (diagram.nodes[edge.from].shape, diagram.nodes[edge.to].shape);
        let has_grouping = from != Shape::Merge && !matches!(to, Shape::Split | Shape::Map);
        let note = edge.subscriptions.first().and_then(|at| refused_edges.get(at));
        if let Some(note) = note.filter(|_| has_grouping) {
            (edge.mark, edge.note) = (Mark::Refused, note.clone());
        }
    }
}
