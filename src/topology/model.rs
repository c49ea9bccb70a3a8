//! A topology as declared, before any runtime has numbered or placed its tasks.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::{Bolt, Capabilities, Config, Grouping, Recovery, Spout, Subscription, Values};

/// Spouts and bolts, wired together and checked by Storm's rules.
#[derive(Clone, Debug)]
pub struct Topology {
    pub(crate) name: String,
    pub(crate) config: Config,
    /// In declaration order, on which Flink's task ids depend.
    pub(crate) components: Vec<Component>,
}

/// A spout or a bolt.
#[derive(Clone, Debug)]
pub(crate) struct Component {
    pub id: String,
    pub factory: Factory,
    pub capabilities: Capabilities,
    /// Storm's hint: the number of executors.
    pub parallelism: usize,
    pub tasks: Option<usize>,
    pub streams: Vec<Stream>,
    /// As declared; [`Component::subscriptions`] drops the repeats.
    pub inputs: Vec<Input>,
    pub config: Config,
    pub latency: Option<Latency>,
    pub concurrency: usize,
    /// The tuples a second that a spout's rows come at, if they are paced.
    pub rate: Option<f64>,
    /// The first of a spout's own rows on each stream, which tells the types of its fields.
    pub first_rows: Vec<(String, Values)>,
    /// A few words on what runs here, such as `script` or a class name.
    pub behaviour: String,
    /// Whether the behaviour is a guess, which every view must say.
    pub assumed: bool,
    pub recovery: Recovery,
}

/// Makes one instance per task, and another after each crash.
#[derive(Clone)]
pub(crate) enum Factory {
    Spout(Arc<dyn Fn() -> Box<dyn Spout> + Send + Sync>),
    Bolt(Arc<dyn Fn() -> Box<dyn Bolt> + Send + Sync>),
}

/// For components whose tasks all begin as copies of one value.
impl Factory {
    pub fn spout(first: impl Spout + Clone + Sync + 'static) -> Self {
        Self::Spout(Arc::new(move || Box::new(first.clone())))
    }

    pub fn bolt(first: impl Bolt + Clone + Sync + 'static) -> Self {
        Self::Bolt(Arc::new(move || Box::new(first.clone())))
    }
}

impl fmt::Debug for Factory {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if matches!(self, Self::Spout(_)) { "Spout" } else { "Bolt" })
    }
}

/// A declared output stream.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stream {
    pub id: String,
    pub fields: Vec<String>,
    pub direct: bool,
}

/// A bolt's subscription to one stream.
#[derive(Clone, Debug)]
pub(crate) struct Input {
    pub from: String,
    pub stream: String,
    pub grouping: Grouping,
}

/// The time that one call takes, drawn evenly from a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Latency {
    pub min: Duration,
    pub max: Duration,
}

impl Component {
    /// A component with parallelism 1 and no streams, inputs or settings.
    pub fn new(id: impl Into<String>, factory: Factory) -> Self {
        Self {
            id: id.into(),
            factory,
            capabilities: Capabilities::ALL,
            parallelism: 1,
            tasks: None,
            streams: Vec::new(),
            inputs: Vec::new(),
            config: Config::new(),
            latency: None,
            concurrency: 1,
            rate: None,
            first_rows: Vec::new(),
            behaviour: String::new(),
            assumed: false,
            recovery: Recovery::default(),
        }
    }

    pub fn is_spout(&self) -> bool {
        matches!(self.factory, Factory::Spout(_))
    }

    pub fn stream(&self, id: &str) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.id == id)
    }

    /// The inputs in force: subscribing twice to one stream keeps the last grouping.
    pub fn subscriptions(&self) -> Vec<&Input> {
        let by_stream: indexmap::IndexMap<_, _> =
            self.inputs.iter().map(|input| ((&input.from, &input.stream), input)).collect();
        by_stream.into_values().collect()
    }
}

impl Topology {
    /// The topology's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn component(&self, id: &str) -> Option<&Component> {
        self.components.iter().find(|component| component.id == id)
    }

    /// Each component's position in `components`, for work that looks up many.
    pub(crate) fn positions(&self) -> FxHashMap<&str, usize> {
        self.components.iter().enumerate().map(|(at, component)| (&*component.id, at)).collect()
    }

    /// Every edge, bolt by bolt in declaration order.
    pub(crate) fn subscriptions(&self) -> Vec<Subscription> {
        let mut edges = Vec::new();
        for bolt in &self.components {
            for Input { from, stream, grouping } in bolt.subscriptions().into_iter().cloned() {
                edges.push(Subscription { from, stream, to: bolt.id.clone(), grouping });
            }
        }
        edges
    }

    /// The positions of all components, upstream first; the members of a cycle share a group.
    pub(crate) fn upstream_first(&self) -> Vec<Vec<usize>> {
        let positions = self.positions();
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<NodeIndex> = self.components.iter().map(|_| graph.add_node(())).collect();
        for (bolt, &node) in self.components.iter().zip(&nodes) {
            for from in bolt.inputs.iter().filter_map(|input| positions.get(&*input.from)) {
                graph.add_edge(nodes[*from], node, ());
            }
        }
        let sorted = |group: Vec<NodeIndex>| group.iter().map(|it| it.index()).sorted().collect();
        kosaraju_scc(&graph).into_iter().rev().map(sorted).collect()
    }

    /// The positions of the bolts in each cycle, self loops included.
    pub(crate) fn cycles(&self) -> Vec<Vec<usize>> {
        let feeds_itself = |bolt: &Component| bolt.inputs.iter().any(|input| input.from == bolt.id);
        let mut groups = self.upstream_first();
        groups.retain(|group| group.len() > 1 || feeds_itself(&self.components[group[0]]));
        groups
    }
}
