//! The work that a run had not finished when it ended.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::{Findings, show};
use crate::engine::World;
use crate::plan::{Node, NodeIx};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Unfinished {
    /// By spout.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pending: IndexMap<String, Pending>,
    /// By node, the tuples in its queues, tracked or not.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    queued: IndexMap<String, usize>,
}

/// The messages of one spout that were neither acked nor failed.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Pending {
    messages: usize,
    /// The tuples that they wait for. Only a watched run knows them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waiting_for: Vec<OpenTuples>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct OpenTuples {
    component: String,
    stage: String,
    tuples: usize,
}

impl Unfinished {
    /// `findings` must have observed the whole run.
    pub fn of(world: &World, findings: Option<&Findings>) -> Self {
        let (plan, mut unfinished) = (world.plan(), Self::default());
        let mut open: BTreeMap<NodeIx, BTreeMap<_, usize>> = BTreeMap::new();
        for (spout, hop) in findings.iter().flat_map(|it| it.tracker().awaited_hops()) {
            let place = (plan.tasks[hop.task].node, hop.stage.to_string());
            *open.entry(plan.tasks[spout].node).or_default().entry(place).or_default() += 1;
        }
        for (at, Node { name, executors, .. }) in plan.nodes.enumerate() {
            let messages = executors.clone().map(|it| world.pending_count(it)).sum();
            let places = open.remove(&at).into_iter().flatten();
            let waiting_for = places.map(|((node, stage), tuples)| OpenTuples {
                component: plan.nodes[node].name.clone(),
                stage,
                tuples,
            });
            if messages > 0 {
                let pending = Pending { messages, waiting_for: waiting_for.collect() };
                unfinished.pending.insert(name.clone(), pending);
            }
            if let tuples @ 1.. = executors.clone().map(|it| world.queued(it).count()).sum() {
                *unfinished.queued.entry(name.clone()).or_default() += tuples;
            }
        }
        unfinished
    }

    /// Greater for a run that left more undone.
    pub fn size(&self) -> (usize, usize) {
        (self.pending.values().map(|it| it.messages).sum(), self.queued.values().sum())
    }

    /// Such as "2 messages of `s` were still pending, with 2 tuples unacked at `b`".
    pub fn clauses(&self) -> Vec<String> {
        let were = |count| if count == 1 { "was" } else { "were" };
        let of_spout = |(spout, Pending { messages, waiting_for }): (&String, &Pending)| {
            let places = waiting_for.iter().map(|OpenTuples { component, stage, tuples }| {
                format!("{} {stage} at `{component}`", show::counted(*tuples, "tuple"))
            });
            let places = if waiting_for.is_empty() {
                String::new()
            } else {
                format!(", with {}", show::list(places))
            };
            let (were, messages) = (were(*messages), show::counted(*messages, "message"));
            format!("{messages} of `{spout}` {were} still pending{places}")
        };
        let mut clauses = self.pending.iter().map(of_spout).collect_vec();
        let places = self.pending.values().flat_map(|it| &it.waiting_for);
        let is_told = |node: &&String| places.clone().any(|it| it.component == **node);
        let (nodes, counts): (Vec<_>, Vec<usize>) =
            self.queued.iter().filter(|(node, _)| !is_told(node)).unzip();
        if let tuples @ 1.. = counts.into_iter().sum() {
            let (were, tuples) = (were(tuples), show::counted(tuples, "tuple"));
            clauses.push(format!("{tuples} {were} still queued at {}", show::names(nodes)));
        }
        clauses
    }
}
