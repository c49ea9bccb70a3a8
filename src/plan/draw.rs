//! Turns a layout into a diagram: adds the splits, and labels and marks each part.

use rustc_hash::FxHashMap;

use super::layout::{Layout, NodeLayout, Relay, Wiring};
use super::{
    Cause, Diagram, DrawnEdge, DrawnNode, Edge, EdgeIx, Mark, NodeIx, Partitioner, Role, Runtime,
    Shape,
};
use crate::topology::{DEFAULT_STREAM, Grouping};

pub(super) fn diagram(wiring: &Wiring<'_>, layout: Layout) -> Diagram {
    let builder = DiagramBuilder { wiring, layout: &layout };
    // The ackers come last, so leaving them out moves no other node.
    let drawn = layout.nodes.iter().enumerate().filter(|(_, node)| node.role != Role::Acker);
    let mut diagram = Diagram {
        runtime: layout.runtime,
        nodes: drawn.map(|(at, node)| builder.node(at, node)).collect(),
        edges: Vec::new(),
        subscriptions: wiring.subscriptions.clone(),
        tables: layout.tables(wiring.topology),
        refusals: layout.refusals.clone(),
        sweeps: layout.sweeps.clone(),
    };
    builder.add_edges(&mut diagram);
    mark_lost_groupings(&mut diagram);
    mark_refusals(wiring, &mut diagram);
    diagram
}

struct DiagramBuilder<'p> {
    wiring: &'p Wiring<'p>,
    layout: &'p Layout,
}

impl DiagramBuilder<'_> {
    fn node(&self, at: usize, node: &NodeLayout) -> DrawnNode {
        let (shape, component) = match node.relay {
            Some(Relay::Map { source }) => (Shape::Map, source.component),
            Some(Relay::Merge { bolt }) => (Shape::Merge, bolt),
            None if node.role == Role::Spout => (Shape::Spout, at),
            None => (Shape::Bolt, at),
        };
        let label = match node.relay {
            Some(relay) => relay.operator_name().to_owned(),
            None if shape == Shape::Spout && self.layout.runtime.is_flink() => {
                format!("Source: {}", node.name)
            }
            None => node.name.clone(),
        };
        let sweeps = self.layout.sweeps.as_ref();
        let (mark, note) = match sweeps.map(|sweeps| sweeps.of(component)) {
            Some(None) => (Mark::Stuck, "never translated: an input never comes to exist"),
            _ if node.tasks == 0 => (Mark::Idle, "never runs: nothing reads it"),
            _ => (Mark::Sound, ""),
        };
        let hint = || self.wiring.components()[component].parallelism;
        DrawnNode {
            shape,
            label,
            parallelism: if node.tasks == 0 { hint() } else { node.executors },
            tasks: if node.tasks == 0 { hint() } else { node.tasks },
            component,
            subscriptions: Vec::new(),
            plan_node: Some(NodeIx::new(at)),
            flink_id: node.flink_id,
            sweep: sweeps.map_or(0, |sweeps| sweeps.of(component).unwrap_or(sweeps.last())),
            mark,
            note: note.to_owned(),
        }
    }

    fn add_edges(&self, diagram: &mut Diagram) {
        let mut split_edges = FxHashMap::default();
        let last_map_of: FxHashMap<_, _> = (self.layout.edges.iter())
            .filter(|edge| diagram.nodes[edge.to].shape == Shape::Map)
            .map(|edge| (edge.stream, edge.to))
            .collect();
        for (at, edge) in self.layout.edges.iter().enumerate() {
            let at = EdgeIx::new(at);
            let mut drawn = self.edge(at, edge, &diagram.nodes[edge.to]);
            let target = &mut diagram.nodes[edge.to];
            if !target.shape.is_component() {
                target.subscriptions.extend(&edge.origins);
            }
            if target.shape == Shape::Map {
                let is_duplicate = last_map_of[&edge.stream] != edge.to;
                if edge.origins.is_empty() {
                    let note =
                        if is_duplicate { "a duplicate that leads nowhere" } else { "unread" };
                    (target.mark, target.note) = (Mark::Idle, note.to_owned());
                    drawn.mark = Mark::Idle;
                }
                let into_split = *split_edges
                    .entry(edge.from)
                    .or_insert_with(|| add_split(diagram, edge.from.index()));
                let into_split = &mut diagram.edges[into_split];
                into_split.subscriptions.extend(&edge.origins);
                into_split.plan_edges.extend((!is_duplicate).then_some(at));
                diagram.nodes[into_split.to].subscriptions.extend(&edge.origins);
                drawn.from = into_split.to;
            }
            diagram.edges.push(drawn);
        }
    }

    fn edge(&self, at: EdgeIx, edge: &Edge, target: &DrawnNode) -> DrawnEdge {
        let grouping = edge.origins.first().map(|&at| &self.wiring.subscriptions[at].grouping);
        let ship_strategy = edge.partitioner.ship_strategy(self.layout.runtime);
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
        let is_forward = matches!(edge.partitioner, Partitioner::Forward);
        DrawnEdge {
            from: edge.from.index(),
            to: edge.to.index(),
            selection: self.selection(edge, target),
            routing,
            ship_strategy,
            // The layer's operator for bolts never asks to be chained, and a merge cannot be.
            chained: is_forward && target.shape == Shape::Map,
            subscriptions: edge.origins.clone(),
            plan_edges: vec![at],
            mark: if target.mark == Mark::Stuck { Mark::Stuck } else { Mark::Sound },
            note: String::new(),
        }
    }

    fn selection(&self, edge: &Edge, target: &DrawnNode) -> String {
        let Some(stream) = edge.stream else { return String::new() };
        let streams = &self.wiring.components()[edge.from].streams;
        let id = &streams[stream - self.wiring.streams[edge.from].start].id;
        match self.layout.runtime {
            _ if target.shape == Shape::Map => format!("select({id})"),
            _ if id == DEFAULT_STREAM => String::new(),
            Runtime::Flink2 if streams.len() > 1 => format!("side output({id})"),
            _ => id.clone(),
        }
    }
}

/// Adds a component's split, and gives the position of the edge into it.
fn add_split(diagram: &mut Diagram, component: usize) -> usize {
    let (sweep, to) = (diagram.nodes[component].sweep, diagram.nodes.len());
    let (shape, label) = (Shape::Split, "split".to_owned());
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
        let lost: indexmap::IndexSet<String> = groupings
            .filter(|it| matches!(it, Grouping::Fields(_) | Grouping::All | Grouping::Global))
            .map(|grouping| grouping.to_string().escape_debug().to_string())
            .collect();
        if !lost.is_empty() {
            edge.mark = Mark::GroupingLost;
            edge.note = format!("{} lost behind the merge", Vec::from_iter(lost).join(" and "));
        }
    }
}

fn mark_refusals(wiring: &Wiring<'_>, diagram: &mut Diagram) {
    let positions = wiring.topology.positions();
    let mut refused_edges = FxHashMap::default();
    for refusal in &diagram.refusals {
        let note = format!("refused: {}", refusal.cause.labels().1);
        let drawn = refusal.subscriptions.iter().filter(|&&at| wiring.sources[at].is_some());
        let on_edges = drawn.map(|&at| refused_edges.insert(at, note.clone())).count() > 0;
        let components = match &refusal.cause {
            Cause::Cycle { members } => &members[..],
            _ if on_edges => &[],
            _ => std::slice::from_ref(&refusal.component),
        };
        for &at in components.iter().filter_map(|id| positions.get(&**id)) {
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
