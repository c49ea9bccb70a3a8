//! One runtime's graph as it is drawn, with what ties it to the plan and to the other side.
//!
//! Labels and names hold users' text as it is: whoever shows them escapes it. Notes are escaped.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::{EdgeIx, NodeIx, Refusal, Runtime, Sweeps};
use crate::services::ServiceName;
use crate::topology::{DEFAULT_STREAM, Subscription, TaskTables};

/// A topology on one runtime. Ackers, inputs from `__system`, and the streams by which Storm
/// coordinates checkpoints and batches are not drawn.
#[derive(Clone, Debug)]
pub(crate) struct Diagram {
    pub runtime: Runtime,
    /// The topology's components come first, each at its own position.
    pub nodes: Vec<DrawnNode>,
    pub edges: Vec<DrawnEdge>,
    /// The Storm edges, which all `subscriptions` fields point into.
    pub subscriptions: Vec<Subscription>,
    pub tables: TaskTables,
    /// If there are any, the runtime has no plan, and `plan_node` and `plan_edges` mean nothing.
    pub refusals: Vec<Refusal>,
    /// Only a translation has any.
    pub sweeps: Option<Sweeps>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DrawnNode {
    pub shape: Shape,
    /// Such as `counter`, `Source: numbers`, `split`, `Map` or `Co-Flat Map`.
    pub label: String,
    /// The number of executors or subtasks; zero for a split.
    pub parallelism: usize,
    /// Above `parallelism` where Storm's executors hold several tasks.
    pub tasks: usize,
    /// The component that it is, or for whose inputs or outputs it was added.
    pub component: usize,
    /// For an added node, the Storm edges whose tuples pass through it.
    pub subscriptions: Vec<usize>,
    /// A split has none: Flink keeps it as a property of edges.
    pub plan_node: Option<NodeIx>,
    /// Its id in Flink's own plan, if it is in one.
    pub flink_id: Option<usize>,
    /// The sweep that adds it and the edges into it; the last one if it is never translated, and
    /// 0 without sweeps.
    pub sweep: usize,
    pub mark: Mark,
    /// A few words on why it is marked; empty if it is not.
    pub note: String,
    pub service: Option<ServiceName>,
}

/// A topic or a DRPC function, with the components that use it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DrawnService {
    pub name: ServiceName,
    /// Zero for a function.
    pub partitions: usize,
    pub readers: Vec<usize>,
    pub writers: Vec<usize>,
}

/// An added node is displayed under Flink's name for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub(crate) enum Shape {
    Spout,
    #[default]
    Bolt,
    #[strum(to_string = "split")]
    Split,
    Map,
    #[strum(to_string = "Co-Flat Map")]
    Merge,
    Service,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct DrawnEdge {
    /// Positions in [`Diagram::nodes`].
    pub from: usize,
    pub to: usize,
    /// How it picks its stream, such as `min`, `select(min)` or `side output(min)`. Empty if the
    /// stream is the default one, or already chosen.
    pub selection: String,
    /// How it picks tasks, such as `fields(word)` or `HASH(word)`. Empty on the way into a split.
    pub routing: String,
    /// Flink's name for its partitioner.
    pub ship_strategy: Option<&'static str>,
    /// Whether Flink runs both ends in one thread.
    pub chained: bool,
    /// The Storm edges whose tuples take this way.
    pub subscriptions: Vec<usize>,
    /// The plan's edges that carry its tuples. Into a split: one for each stream.
    pub plan_edges: Vec<EdgeIx>,
    pub mark: Mark,
    pub note: String,
}

/// What is wrong with a part, from least to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    #[default]
    Sound,
    /// It never runs, or nothing reads what it passes on.
    Idle,
    /// A grouping ends at a merge here, and no longer decides which task gets a tuple.
    GroupingLost,
    /// Never translated, only because something upstream is refused.
    Stuck,
    Refused,
}

/// Something that can be selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    Node(usize),
    Edge(usize),
}

impl DrawnEdge {
    /// Its selection and routing on one line.
    pub fn label(&self) -> String {
        [&self.selection, &self.routing].into_iter().filter(|part| !part.is_empty()).join(" ")
    }
}

impl Shape {
    pub fn is_component(self) -> bool {
        matches!(self, Self::Spout | Self::Bolt)
    }
}

impl Diagram {
    /// Adds them after all other parts. Each stands for the first component that uses it.
    pub fn add_services(&mut self, services: &[DrawnService]) {
        for DrawnService { name, partitions, readers, writers } in services {
            let at = self.nodes.len();
            self.nodes.push(DrawnNode {
                shape: Shape::Service,
                label: match name {
                    ServiceName::Topic(name) => format!("topic {name}"),
                    ServiceName::Function(name) => format!("drpc {name}"),
                },
                parallelism: *partitions,
                component: readers.iter().chain(writers).next().copied().unwrap_or(0),
                service: Some(name.clone()),
                ..DrawnNode::default()
            });
            let ends =
                readers.iter().map(|&to| (at, to)).chain(writers.iter().map(|&from| (from, at)));
            self.edges.extend(ends.map(|(from, to)| DrawnEdge {
                from,
                to,
                ..DrawnEdge::default()
            }));
        }
    }

    /// The service that a part is, or leads to or from.
    pub fn service(&self, part: Part) -> Option<&ServiceName> {
        let of = |node: usize| self.nodes[node].service.as_ref();
        match part {
            Part::Node(node) => of(node),
            Part::Edge(edge) => of(self.edges[edge].from).or(of(self.edges[edge].to)),
        }
    }

    /// What a part of this diagram became, or came from, in another of the same topology.
    ///
    /// A component gives its node and all that were added for it. An edge or an added node gives
    /// every edge and added node that the same tuples pass, or else its component.
    pub fn counterparts(&self, part: Part, other: &Self) -> Vec<Part> {
        if self.service(part).is_some() {
            return vec![match part {
                Part::Node(at) => Part::Node(at + other.nodes.len() - self.nodes.len()),
                Part::Edge(at) => Part::Edge(at + other.edges.len() - self.edges.len()),
            }];
        }
        let (node, subscriptions) = match part {
            Part::Node(at) => (&self.nodes[at], &self.nodes[at].subscriptions),
            Part::Edge(at) => (&self.nodes[self.edges[at].from], &self.edges[at].subscriptions),
        };
        if matches!(part, Part::Node(_)) && node.shape.is_component() {
            let own = other
                .nodes
                .iter()
                .positions(|theirs| theirs.component == node.component && theirs.service.is_none());
            return own.map(Part::Node).collect();
        }
        if subscriptions.is_empty() {
            return vec![Part::Node(node.component)];
        }
        let shared = |theirs: &[usize]| theirs.iter().any(|at| subscriptions.contains(at));
        let nodes = other.nodes.iter().positions(|theirs| shared(&theirs.subscriptions));
        let edges = other.edges.iter().positions(|theirs| shared(&theirs.subscriptions));
        nodes.map(Part::Node).chain(edges.map(Part::Edge)).collect()
    }

    /// A subscription's stream as a short name: `numbers`, or `numbers:min`.
    pub fn input_label(&self, subscription: usize) -> String {
        match &self.subscriptions[subscription] {
            Subscription { from, stream, .. } if stream == DEFAULT_STREAM => from.clone(),
            Subscription { from, stream, .. } => format!("{from}:{stream}"),
        }
    }

    /// For each node, the positions of the edges that end there.
    pub fn edges_into(&self) -> Vec<Vec<usize>> {
        let mut into = vec![Vec::new(); self.nodes.len()];
        for (at, edge) in self.edges.iter().enumerate() {
            into[edge.to].push(at);
        }
        into
    }

    /// The `nodes` of Flink's own plan JSON; none if the topology is refused.
    pub fn flink_nodes(&self) -> Vec<Json> {
        let into = self.edges_into();
        let predecessor = |&edge: &usize| {
            let edge = &self.edges[edge];
            let from = &self.nodes[edge.from];
            let id = from.flink_id.or(self.nodes[from.component].flink_id);
            json!({"id": id, "ship_strategy": edge.ship_strategy, "side": "second"})
        };
        let describe = |(node, into): (&DrawnNode, &Vec<usize>)| {
            let is_source = node.shape == Shape::Spout;
            let mut json = json!({
                "id": node.flink_id,
                "type": node.label,
                "pact": if is_source { "Data Source" } else { "Operator" },
                "contents": node.label,
                "parallelism": node.parallelism,
            });
            if !is_source {
                json["predecessors"] = into.iter().map(predecessor).collect();
            }
            json
        };
        let nodes = self.nodes.iter().zip(&into);
        let planned = nodes.filter(|(node, _)| node.flink_id.is_some() && self.refusals.is_empty());
        planned.sorted_by_key(|(node, _)| node.flink_id).map(describe).collect()
    }
}
