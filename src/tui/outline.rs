//! Which parts of a diagram are drawn: a big graph is read with some left out.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::graph::{self, Graph};
use crate::plan::{Diagram, DrawnEdge, DrawnNode, Part, Shape};
use crate::topology::{DEFAULT_STREAM, Subscription, Topology};

/// A translation that adds more nodes than this is folded, until the user says otherwise.
const MOST_UNFOLDED: usize = 12;

/// What the user has left out, by name, so that it holds on both sides and after a reload.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Outline {
    /// Only this component and its neighbours show.
    pub focus: Option<String>,
    pub hidden: BTreeSet<HiddenStream>,
    /// Whether the nodes that a translation adds are left out; `None` leaves that to their number.
    pub folds: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum HiddenStream {
    /// Whoever sends it, as many bolts send one of errors.
    Named(String),
    DefaultOf(String),
}

impl HiddenStream {
    pub fn of(edge: &Subscription) -> Self {
        match edge.stream == DEFAULT_STREAM {
            true => Self::DefaultOf(edge.from.clone()),
            false => Self::Named(edge.stream.clone()),
        }
    }
}

/// A graph to lay out, and what its parts are in the diagram.
#[derive(Default)]
pub(super) struct Picture {
    pub graph: Graph,
    nodes: Vec<usize>,
    /// By edge: the one that selecting it selects, and all that it is drawn in place of.
    edges: Vec<(usize, Vec<usize>)>,
    pub is_folded: bool,
}

impl Picture {
    pub fn new(diagram: &Diagram, topology: &Topology, outline: &Outline) -> Self {
        let is_added = |node: &DrawnNode| !node.shape.is_component() && node.service.is_none();
        let added = diagram.nodes.iter().filter(|it| is_added(it)).count();
        let is_folded = added > 0 && outline.folds.unwrap_or(added > MOST_UNFOLDED);
        let positions = topology.positions();
        let focus = outline.focus.as_deref().and_then(|id| positions.get(id).copied());
        let ends = |at: usize| {
            let Subscription { from, to, .. } = &diagram.subscriptions[at];
            positions.get(&**from).copied().zip(positions.get(&**to).copied())
        };
        let shows = |&at: &usize| {
            let is_near = |focus| ends(at).is_some_and(|(from, to)| from == focus || to == focus);
            focus.is_none_or(is_near)
                && !outline.hidden.contains(&HiddenStream::of(&diagram.subscriptions[at]))
        };
        let is_whole = focus.is_none() && outline.hidden.is_empty() && !is_folded;

        let mut edges = Vec::new();
        let mut chains = vec![Vec::new(); diagram.subscriptions.len()];
        for (at, edge) in diagram.edges.iter().enumerate() {
            let is_drawn = match diagram.service(Part::Edge(at)) {
                Some(_) => focus.is_none_or(|it| it == edge.from || it == edge.to),
                None if is_folded => false,
                None => is_whole || edge.subscriptions.iter().any(shows),
            };
            if is_drawn {
                edges.push((graph_edge(diagram, edge), (at, vec![at])));
            }
            edge.subscriptions.iter().for_each(|&it| chains[it].push(at));
        }
        for (at, chain) in chains.into_iter().enumerate().filter(|(at, _)| is_folded && shows(at)) {
            let is_own = |&&edge: &&usize| diagram.edges[edge].subscriptions == [at];
            let Some(((from, to), &own)) =
                ends(at).zip(chain.iter().rfind(is_own).or(chain.last()))
            else {
                continue;
            };
            // The last hop decides which task gets a tuple.
            let last = chain.iter().map(|&it| &diagram.edges[it]).find(|it| it.to == to);
            let stream = Some(&diagram.subscriptions[at].stream).filter(|it| *it != DEFAULT_STREAM);
            let label = stream.into_iter().chain(last.map(|it| &it.routing)).cloned().collect();
            edges.push((graph::Edge { from, to, label, has_rate: true }, (own, chain)));
        }

        let touched =
            BTreeSet::from_iter(edges.iter().flat_map(|(it, _)| [it.from, it.to]).chain(focus));
        let stays = |&at: &usize| {
            touched.contains(&at)
                || (focus.is_none() && (is_whole || !is_added(&diagram.nodes[at])))
        };
        let nodes = (0..diagram.nodes.len()).filter(stays).collect_vec();
        let mut unseen = vec![0; diagram.nodes.len()];
        for (from, to) in (0..diagram.subscriptions.len()).filter(|it| !shows(it)).filter_map(ends)
        {
            [from, to].into_iter().dedup().for_each(|node| unseen[node] += 1);
        }
        let position = |node: usize| nodes.partition_point(|&it| it < node);
        let (drawn, edges): (Vec<_>, _) = edges.into_iter().unzip();
        let graph = Graph {
            nodes: nodes
                .iter()
                .map(|&at| graph_node(&diagram.nodes[at], topology, unseen[at]))
                .collect(),
            edges: drawn
                .into_iter()
                .map(|it| graph::Edge { from: position(it.from), to: position(it.to), ..it })
                .collect(),
        };
        Self { graph, nodes, edges, is_folded }
    }

    /// What selecting a drawn part selects in the diagram.
    pub fn part(&self, drawn: Part) -> Part {
        match drawn {
            Part::Node(at) => Part::Node(self.nodes[at]),
            Part::Edge(at) => Part::Edge(self.edges[at].0),
        }
    }

    /// The edges of the diagram that a drawn one stands for.
    pub fn chain(&self, drawn: usize) -> &[usize] {
        &self.edges[drawn].1
    }

    /// Where a part of the diagram is drawn, perhaps folded into an edge.
    pub fn drawn(&self, diagram: &Diagram, part: Part) -> Option<Part> {
        let passing = |is_sought: &dyn Fn(usize) -> bool| {
            self.edges.iter().position(|(_, chain)| chain.iter().any(|&it| is_sought(it)))
        };
        match part {
            Part::Node(node) if let Ok(at) = self.nodes.binary_search(&node) => {
                Some(Part::Node(at))
            }
            Part::Node(node) => passing(&|it| diagram.edges[it].to == node).map(Part::Edge),
            Part::Edge(edge) => {
                let own = self.edges.iter().position(|it| it.0 == edge);
                own.or_else(|| passing(&|it| it == edge)).map(Part::Edge)
            }
        }
    }
}

/// `unseen` is how many of its edges are left out.
fn graph_node(node: &DrawnNode, topology: &Topology, unseen: usize) -> graph::Node {
    let component = &topology.components[node.component];
    let is_assumed = node.shape.is_component() && component.assumed;
    let mut detail = match node.shape {
        Shape::Split => String::new(),
        Shape::Service if node.parallelism == 0 => String::new(),
        _ if node.tasks > node.parallelism => {
            format!("×{} ({} tasks)", node.parallelism, node.tasks)
        }
        _ => format!("×{}", node.parallelism),
    };
    if unseen > 0 {
        detail += &format!(" +{unseen}");
    }
    let short_name = match node.shape {
        Shape::Spout | Shape::Bolt => &component.id,
        Shape::Merge => "merge",
        Shape::Split | Shape::Map | Shape::Service => &node.label,
    };
    let doubt = if is_assumed { "?" } else { "" };
    let (mut name, short_name) = (format!("{}{doubt}", node.label), format!("{short_name}{doubt}"));
    // Trident's ids, such as `b-0`, say nothing.
    if node.shape == Shape::Bolt && component.is_of_trident() && !component.id.starts_with('$') {
        name = format!("{name}: {}", component.behaviour);
    }
    graph::Node { name, short_name, detail, shape: node.shape }
}

fn graph_edge(diagram: &Diagram, edge: &DrawnEdge) -> graph::Edge {
    let lines = [&edge.selection, &edge.routing].into_iter().filter(|line| !line.is_empty());
    let has_rate = !edge.subscriptions.is_empty() && diagram.nodes[edge.to].shape != Shape::Split;
    graph::Edge { from: edge.from, to: edge.to, label: lines.cloned().collect(), has_rate }
}
