//! Why a tuple went to the task that it went to.

use crate::analysis::show;
use crate::debugger::{Debugger, TupleRow};
use crate::plan::{EdgeIx, Partitioner, StreamIx};
use crate::topology::Value;

impl Debugger {
    /// The working of the decision that sent a tuple to its task, on the runtime that runs.
    pub fn routing(&self, tuple: &TupleRow) -> Option<String> {
        let plan = self.plan();
        let edge = &plan.edges[tuple.edge];
        let (tasks, values) = (plan.nodes[edge.to].tasks.clone(), &tuple.values[..]);
        let (count, receiver) = (tasks.len(), show::task(plan, tuple.to));
        let nearby = |prefer_local: bool| match prefer_local && plan.workers > 1 {
            true => ", those in the sender's worker first",
            false => "",
        };
        let working = match &edge.partitioner {
            Partitioner::Hash { key, hash } if holds(values, key) => {
                hash.explain(values, key, count).to_string()
            }
            Partitioner::PartialKey { key } if count > 1 && holds(values, key) => {
                let id = |index: usize| plan.tasks[tasks.start + index].id.unwrap_or_default();
                let rule = plan.runtime.key_hash();
                let [first, second] = rule.partial_key_candidates(values, key, count).map(id);
                format!(
                    "partial key: the key allows tasks {first} and {second}, and the sender picks the one that it has used less"
                )
            }
            Partitioner::Direct => "direct: the sender named the task".into(),
            Partitioner::Custom(_) => "the custom grouping chose".into(),
            Partitioner::Forward => {
                "forward: each subtask sends to the one with its own index".into()
            }
            _ if count == 1 => "there is one task to go to".into(),
            Partitioner::LoadAware => {
                format!("shuffle over {count} tasks{}, away from full queues", nearby(true))
            }
            Partitioner::Shuffle { prefer_local } => {
                format!(
                    "shuffle: {count} tasks in turn, in a random order{}",
                    nearby(*prefer_local)
                )
            }
            Partitioner::RoundRobin { prefer_local } => {
                format!("round robin: {count} tasks in turn{}", nearby(*prefer_local))
            }
            Partitioner::Random => format!("none: any of {count} tasks, at random"),
            Partitioner::All => format!("all: each of {count} tasks gets a copy"),
            Partitioner::Global => "global: always the first task".into(),
            Partitioner::Hash { .. } | Partitioner::PartialKey { .. } | Partitioner::Broken(_) => {
                return None;
            }
        };
        Some(format!("{working} → {receiver}"))
    }

    /// The Storm edge that a tuple of `stream` serves on an edge of the plan; the first, if several.
    pub fn subscription(&self, stream: StreamIx, edge: EdgeIx) -> Option<usize> {
        let plan = self.plan();
        let (schema, all) = (&plan.streams[stream], plan.topology.subscriptions());
        let carries =
            |&at: &usize| all[at].from == schema.component && all[at].stream == schema.stream;
        plan.edges[edge].origins.iter().copied().find(carries)
    }
}

fn holds(values: &[Value], key: &[usize]) -> bool {
    !values.is_empty() && key.iter().all(|&at| at < values.len())
}
