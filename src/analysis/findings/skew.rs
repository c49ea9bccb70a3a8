//! `key-skew` and `shuffle-skew`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::context::{Context, FindingLog, Text, text};
use crate::analysis::frequent_keys::{FrequentKeys, SAMPLE_INTERVAL};
use crate::analysis::show;
use crate::engine::Event;
use crate::plan::{EdgeIx, Node, NodeIx, Partitioner, Plan, TaskIx};
use crate::topology::FindingCode;

/// Fewer tuples than this say nothing about balance.
const LEAST_TUPLES: u64 = 1_000;

#[derive(Clone, Debug)]
pub(super) struct Skew {
    /// By edge, the way in which it could be unfair, and its target.
    kinds: Vec<Option<(Kind, NodeIx)>>,
    /// By task and then kind.
    loads: Vec<[u64; 2]>,
    /// By node and then kind.
    totals: Vec<[u64; 2]>,
    /// By task.
    frequent_keys: Vec<FrequentKeys>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Keyed,
    /// A shuffle that prefers the sender's worker; the others are even by construction.
    Local,
}

impl Skew {
    pub fn new(plan: &Plan) -> Self {
        let kind = |edge: &crate::plan::Edge| match edge.partitioner {
            _ if plan.nodes[edge.to].tasks.len() < 2 => None,
            Partitioner::Hash { .. } | Partitioner::PartialKey { .. } => Some(Kind::Keyed),
            Partitioner::LoadAware { .. }
            | Partitioner::Shuffle { prefer_local: true }
            | Partitioner::RoundRobin { prefer_local: true } => {
                (plan.workers > 1).then_some(Kind::Local)
            }
            _ => None,
        };
        Self {
            kinds: plan.edges.iter().map(|edge| Some((kind(edge)?, edge.to))).collect(),
            loads: vec![[0; 2]; plan.tasks.len()],
            totals: vec![[0; 2]; plan.nodes.len()],
            frequent_keys: vec![FrequentKeys::default(); plan.tasks.len()],
        }
    }

    #[inline(always)]
    pub fn sent(&mut self, context: &mut Context, edge: EdgeIx, to: TaskIx, earlier: &[Event]) {
        let Some((kind, node)) = self.kinds[edge] else { return };
        let load = &mut self.loads[to][kind as usize];
        *load += 1;
        if *load % SAMPLE_INTERVAL == 1 {
            self.frequent_keys[to].sample(&context.plan.edges[edge].partitioner, earlier);
        }
        let total = &mut self.totals[node][kind as usize];
        *total += 1;
        if total.is_multiple_of(LEAST_TUPLES) && (*total / LEAST_TUPLES).is_power_of_two() {
            self.judge(&context.plan, node, kind, context.at.step, &mut context.log);
        }
    }

    pub fn conclude(&self, plan: &Plan, step: u64, log: &mut FindingLog) {
        for (node, kind) in itertools::iproduct!(plan.nodes.ixs(), [Kind::Keyed, Kind::Local]) {
            self.judge(plan, node, kind, step, log);
        }
        let local = |node| self.loads(plan, node, Kind::Local);
        log.describe(FindingCode::KeySkew, |node| Some((1, self.key_skew(plan, node))));
        log.describe(FindingCode::ShuffleSkew, |node| {
            Some((1, shuffle_skew(plan, node, &local(node))))
        });
    }

    fn judge(&self, plan: &Plan, node: NodeIx, kind: Kind, step: u64, log: &mut FindingLog) {
        let code =
            if kind == Kind::Keyed { FindingCode::KeySkew } else { FindingCode::ShuffleSkew };
        // A shuffle that deals whole batches is only as even as their numbers are.
        let senders =
            plan.nodes[node].inputs.iter().map(|&edge| &plan.nodes[plan.edges[edge].from]);
        let batch = senders.filter_map(Node::stream_batch).max().filter(|_| kind == Kind::Local);
        let mut loads = self.loads(plan, node, kind);
        loads.iter_mut().for_each(|load| *load /= batch.unwrap_or(1) as u64);
        match is_skewed(&loads) {
            true => log.open(code, node, step),
            false => log.retract(code, node),
        }
    }

    fn loads(&self, plan: &Plan, node: NodeIx, kind: Kind) -> Vec<u64> {
        plan.nodes[node].tasks.clone().map(|task| self.loads[task][kind as usize]).collect()
    }

    fn key_skew(&self, plan: &Plan, node: NodeIx) -> Text {
        let (task, load, imbalance) = imbalance(plan, node, &self.loads(plan, node, Kind::Keyed));
        let samples = load.div_ceil(SAMPLE_INTERVAL);
        let mut keys: Vec<_> = self.frequent_keys[task].candidates.iter().collect();
        keys.retain(|(_, votes)| votes * 5 >= samples && *votes > 1);
        let named = show::list(keys.iter().map(|(key, _)| show::key(key)));
        let (culprits, remedy) = match keys.len() {
            0 => (String::new(), "Group by a key with more values, or try another parallelism."),
            1 => (
                format!(" Its most frequent key is {named}."),
                "Group by a finer key, or use `partial_key` and merge the parts downstream. If \
                 there are few keys, use no more tasks than keys.",
            ),
            _ => (
                format!(" The keys {named} all land on it."),
                "A few keys seldom hash evenly: group by a finer key, or try another parallelism.",
            ),
        };
        text(format!("{imbalance}{culprits}"), remedy)
    }
}

/// Whether some task has far more or far less than its share, by more than chance explains.
pub(crate) fn is_skewed(loads: &[u64]) -> bool {
    let total: u64 = loads.iter().sum();
    let share = total as f64 / loads.len() as f64;
    total >= LEAST_TUPLES
        && loads.iter().map(|&load| load as f64).any(|load| {
            (load >= share * 1.75 || load <= share * 0.1)
                && (load - share).abs() > 5.0 * share.sqrt()
        })
}

/// The busiest task, its load, and a sentence on that.
fn imbalance(plan: &Plan, node: NodeIx, loads: &[u64]) -> (TaskIx, u64, String) {
    let by_task = plan.nodes[node].tasks.clone().zip(loads.iter().copied());
    let (task, load) = by_task.min_by_key(|&(_, load)| Reverse(load)).unwrap_or_default();
    let total: u64 = loads.iter().sum();
    let (tasks, least) = (loads.len(), loads.iter().min().unwrap_or(&0));
    let idle = match loads.iter().filter(|&&load| load == 0).count() {
        0 => format!("the least busy of its {tasks} tasks got {least}"),
        idle => format!("{idle} of its {tasks} tasks got none"),
    };
    let (name, times) = (show::task(plan, task), load as f64 * tasks as f64 / total as f64);
    let got =
        format!("{name} got {load} of {total} tuples, {times:.1} times its share, and {idle}.");
    (task, load, got)
}

fn shuffle_skew(plan: &Plan, node: NodeIx, loads: &[u64]) -> Text {
    let worker_of = |task: TaskIx| plan.executors[plan.tasks[task].executor].worker;
    let senders = plan.nodes[node].inputs.iter().map(|&edge| &plan.nodes[plan.edges[edge].from]);
    let sending: BTreeSet<_> =
        senders.flat_map(|sender| sender.tasks.clone()).map(worker_of).collect();
    let placed = plan.nodes[node].tasks.clone().zip(loads).map(|(task, load)| {
        format!("{load} (task {}, worker {})", plan.tasks[task].id.unwrap_or(0), worker_of(task))
    });
    let message = format!(
        "{} This shuffle prefers the sender's own worker, and its senders run in {} {}. The tasks \
         got {}.",
        imbalance(plan, node, loads).2,
        if sending.len() == 1 { "worker" } else { "workers" },
        show::list(&sending),
        show::list(placed)
    );
    let remedy = format!(
        "Run a sender in each of the {} workers. On Storm, a plain shuffle with \
         topology.disable.loadaware.messaging set to true is even wherever its tasks are.",
        plan.workers
    );
    text(message, remedy)
}
