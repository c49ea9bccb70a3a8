//! The tuples of an edge, filters over them, and why each went to the task that it went to.

use std::cell::LazyCell;

use crate::analysis::{Stage, show};
use crate::components::{Behaviour, EmitSite};
use crate::debugger::commands::compile_condition;
use crate::debugger::steps::as_input;
use crate::debugger::summary::Summary;
use crate::debugger::{Debugger, EdgeCounts, Error, TupleRow};
use crate::plan::{EdgeIx, Partitioner, StreamIx};
use crate::topology::{TupleId, Value};

/// Whether an older ack is remembered depends on the way to this step, so none is shown.
const STEPS_WITH_KNOWN_ACKS: u64 = 8_192;

type Filter<'a> = Box<dyn Fn(&TupleRow) -> bool + 'a>;

impl Debugger {
    pub fn traffic(&self, edge: EdgeIx) -> EdgeCounts {
        self.summary().traffic.edges[edge].counts
    }

    /// A tuple that the trees or its edge still remember.
    pub fn tuple(&self, id: TupleId) -> Option<TupleRow> {
        self.summary().tuple(id)
    }

    /// The line of a script that emitted a tuple. It takes a short replay.
    pub fn emit_site(&self, tuple: &TupleRow) -> Option<EmitSite> {
        let sender = self.plan().component(self.plan().tasks[tuple.from].node)?;
        let is_script =
            matches!(self.scenario().behaviours.get(&sender.id), Some(Behaviour::Script(_)));
        (is_script && !self.busy()).then(|| self.timeline.emit_site(tuple.step, tuple.id))?
    }

    /// Whether a tuple's tree can be shown, if need be after a [recall](Self::recall).
    pub fn knows(&self, id: TupleId) -> bool {
        self.summary().sent_at(id).is_some()
    }

    /// The latest tuples sent over these edges, oldest first. After a run at full speed some may be
    /// missing until they are [recalled](Self::recall).
    pub fn tuples(&self, edges: &[EdgeIx]) -> Vec<TupleRow> {
        let Summary { plan, traffic, trees, findings, .. } = self.summary();
        let receivers =
            edges.iter().flat_map(|&at| plan.nodes[plan.edges[at].to].executors.clone());
        let queued = LazyCell::new(|| self.timeline.view().queued_ids(receivers));
        let hop = |id| trees.tuple(id).map(|it| it.hop).or_else(|| findings.unacked_hop(id));
        let is_old = |row: &TupleRow| row.step + STEPS_WITH_KNOWN_ACKS < self.summary().at.step;
        let stage = |row: &TupleRow| match hop(row.id) {
            Some(hop) if hop.stage != Stage::Acked || !is_old(row) => hop.stage,
            None if queued.contains(&row.id) => Stage::Queued,
            _ => Stage::Executed,
        };
        let rows = edges.iter().flat_map(|&edge| &traffic.edges[edge].rows);
        let mut rows: Vec<_> =
            rows.map(|row| TupleRow { stage: stage(row), ..row.clone() }).collect();
        rows.sort_by_key(|row| row.step);
        rows
    }

    /// Text that mentions `input.` is a condition; any other is looked for in the values and the
    /// status. A tuple on which the condition fails, as for want of a field, does not match.
    pub fn filter(&self, text: &str) -> Result<Filter<'_>, Error> {
        if text.contains("input.") {
            let condition = compile_condition(text)?;
            let input = |row: &TupleRow| as_input(self.plan(), row.stream, row.from, &row.values);
            return Ok(Box::new(move |row| condition.test(&input(row)).unwrap_or(false)));
        }
        let text = text.to_lowercase();
        Ok(Box::new(move |row| {
            let mut cells = row.values.iter().map(Value::to_string).chain([row.stage.to_string()]);
            cells.any(|cell| cell.to_lowercase().contains(&text))
        }))
    }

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
            Partitioner::LoadAware { .. } => {
                format!("shuffle over {count} tasks{}, away from full queues", nearby(true))
            }
            &Partitioner::Shuffle { prefer_local } => {
                format!("shuffle: {count} tasks in turn, in a random order{}", nearby(prefer_local))
            }
            &Partitioner::RoundRobin { prefer_local } => {
                format!("round robin: {count} tasks in turn{}", nearby(prefer_local))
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
