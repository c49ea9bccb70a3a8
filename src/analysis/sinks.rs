//! What the last bolts of a topology received.

use std::sync::Arc;

use indexmap::IndexMap;

use super::bag::Bag;
use crate::engine::{Event, Observer, Step};
use crate::plan::Plan;
use crate::topology::Topology;

/// Collects the input of every sink: a bolt that nobody reads.
#[derive(Clone, Debug)]
pub(crate) struct Sinks {
    plan: Arc<Plan>,
    /// By node.
    bags: Vec<Option<Bag>>,
}

impl Sinks {
    pub fn new(plan: &Arc<Plan>) -> Self {
        let bags = sink_flags(&plan.topology).into_iter().map(|sink| sink.then(Bag::default));
        Self { plan: Arc::clone(plan), bags: bags.collect() }
    }

    /// By bolt id, in declaration order.
    pub fn into_bags(self) -> IndexMap<String, Bag> {
        let bags = self.plan.topology.components.iter().zip(self.bags);
        bags.filter_map(|(bolt, bag)| Some((bolt.id.clone(), bag?))).collect()
    }
}

impl Observer for Sinks {
    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            if let Event::Executed { task, tuple } = event
                && let Some(Some(bag)) = self.bags.get_mut(self.plan.tasks[*task].node)
            {
                bag.add(&tuple.values);
            }
        }
    }
}

/// For each component, whether it is a bolt that nobody reads.
pub(super) fn sink_flags(topology: &Topology) -> Vec<bool> {
    let inputs = topology.components.iter().flat_map(|bolt| &bolt.inputs);
    let read: rustc_hash::FxHashSet<&str> = inputs.map(|input| &*input.from).collect();
    topology.components.iter().map(|c| !c.is_spout() && !read.contains(&*c.id)).collect()
}
