//! Bolts that gather tuples: `batch-starved`, and the `lost-message` of a batch that was acked
//! on receipt.

use std::collections::VecDeque;

use super::Shared;
use super::log::{Log, Text, text};
use super::pending::Pending;
use crate::analysis::hop::{Blame, Cause, Moment};
use crate::analysis::show;
use crate::engine::{Event, Micros, World, micros};
use crate::plan::{Plan, TaskIx};
use crate::topology::keys::{MAX_SPOUT_PENDING, TICK_TUPLE_FREQ_SECS};
use crate::topology::{FindingCode, RootId, TupleId, Value, Values, copy_values};

/// How many of a task's last inputs are checked, after a crash, for messages still pending.
const REMEMBERED_ROOTS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Batches {
    /// By task.
    tasks: Vec<Gatherer>,
}

#[derive(Clone, Debug, Default)]
struct Gatherer {
    /// How many tracked inputs in a row it has acked on receipt without emitting.
    absorbed: usize,
    /// The last step in which it emitted.
    emitted_in: u64,
    last_absorbed: Values,
    absorbed_roots: VecDeque<RootId>,
    /// The last step in which it acked held tuples, and how many.
    flush: (u64, usize),
    largest_flush: usize,
    starvation: Option<Starvation>,
}

/// The first time that tuples which a task held timed out or stalled.
#[derive(Clone, Copy, Debug)]
struct Starvation {
    held: usize,
    longest: Micros,
    step: u64,
    spout: TaskIx,
    /// The spout's limit, if that was what stopped the input.
    limit: Option<usize>,
    messages: u64,
}

impl Batches {
    pub fn new(plan: &Plan) -> Self {
        Self { tasks: vec![Gatherer::default(); plan.tasks.len()] }
    }

    #[inline]
    pub fn emitted(&mut self, at: Moment, task: TaskIx) {
        let bolt = &mut self.tasks[task];
        (bolt.absorbed, bolt.emitted_in) = (0, at.step);
    }

    /// A bolt acked `tuple` in a step with these events.
    #[inline]
    pub fn acked(&mut self, at: Moment, task: TaskIx, tuple: TupleId, events: &[Event]) {
        if let Some(input) = super::input_of(events).filter(|input| input.id == tuple)
            && let Some(anchor) = input.anchors.as_slice().first()
            && self.tasks[task].emitted_in != at.step
        {
            let bolt = &mut self.tasks[task];
            bolt.absorbed += 1;
            bolt.last_absorbed = copy_values(&input.values);
            bolt.absorbed_roots.truncate(REMEMBERED_ROOTS - 1);
            bolt.absorbed_roots.push_front(anchor.root);
        }
    }

    pub fn held_tuple_acked(&mut self, at: Moment, task: TaskIx) {
        let bolt = &mut self.tasks[task];
        bolt.flush = (at.step, if bolt.flush.0 == at.step { bolt.flush.1 + 1 } else { 1 });
        bolt.largest_flush = bolt.largest_flush.max(bolt.flush.1);
    }

    /// A tree timed out or stalled. Whether its holder is a batch is judged in `conclude`.
    pub fn starved(&mut self, shared: &Shared, pending: &Pending, root: RootId, blame: Blame) {
        let Some(tree) = shared.tracker.tree(root).filter(|_| blame.cause == Cause::Unacked) else {
            return;
        };
        let starvation = self.tasks[blame.task].starvation.get_or_insert_with(|| {
            let held = || shared.tracker.held_by(blame.task).filter_map(|hop| hop.executed);
            Starvation {
                held: held().count(),
                longest: held().min().map_or(0, |first| shared.at.time.saturating_sub(first.time)),
                step: held().max().map_or(blame.step, |last| last.step),
                spout: tree.task,
                limit: pending.reached_limit(shared.plan.tasks[tree.task].executor),
                messages: 0,
            }
        });
        starvation.messages += 1;
    }

    pub fn conclude(&self, world: &World, log: &mut Log) {
        let plan = world.plan();
        for (task, bolt) in self.tasks.iter().enumerate() {
            let Some(starvation) = bolt.starvation else { continue };
            let state = world.state(task);
            let size = state.as_ref().and_then(batch_size);
            // A bolt that forgets to ack looks the same, but for what it keeps or releases later.
            let keeps_list = || {
                let lists = state.as_ref().map(lists_in).unwrap_or_default();
                lists.iter().any(|list| list.len() >= starvation.held)
            };
            if size.is_some()
                || bolt.largest_flush > 1
                || starvation.limit.is_some() && keeps_list()
            {
                let node = plan.tasks[task].node;
                let text = starved(plan, task, starvation, size);
                log.restate(
                    FindingCode::BatchStarved,
                    node,
                    starvation.step,
                    starvation.messages,
                    text,
                );
                log.refer(FindingCode::UnackedTuple, node, FindingCode::BatchStarved);
            }
        }
    }

    /// A filter acks without emitting too, so a batch must show in the state that was lost.
    pub fn died(&mut self, shared: &mut Shared, task: TaskIx, state: Option<&Value>) {
        let bolt = &mut self.tasks[task];
        let absorbed = std::mem::take(&mut bolt.absorbed);
        let lists = state.map(lists_in).unwrap_or_default();
        let Some(held) = lost_batch(&lists, &bolt.last_absorbed, absorbed) else { return };
        let roots = bolt.absorbed_roots.iter().take(held);
        let lost = held - roots.filter(|&&root| shared.tracker.tree(root).is_some()).count();
        for _ in 0..lost {
            shared.log.raise(
                FindingCode::LostMessage,
                shared.node_of(task),
                shared.at.step,
                || {
                    text(
                        format!(
                            "{} died holding {} that it had already acked. Their \
                         messages count as done, so they are never replayed. Its last input \
                         was {}.",
                            show::task(&shared.plan, task),
                            show::counted(lost, "tuple"),
                            show::row(&bolt.last_absorbed)
                        ),
                        "Ack a tuple only once its batch is written or emitted (`acking: manual`).",
                    )
                },
            );
        }
    }
}

/// How many of the `absorbed` inputs, of which `last` came last, these lists still hold.
fn lost_batch(lists: &[&[Value]], last: &[Value], absorbed: usize) -> Option<usize> {
    // Tuples that are kept one to a key, as a join does, each show as a list of their values.
    if lists.contains(&last) {
        return Some(lists.iter().filter(|list| list.len() == last.len()).count().min(absorbed));
    }
    let is_batch = |list: &&&[Value]| {
        list.len() <= absorbed && list.last().is_some_and(|item| mentions(item, last))
    };
    lists.iter().find(is_batch).map(|batch| batch.len())
}

/// The lists among a state's entries.
fn lists_in(state: &Value) -> Vec<&[Value]> {
    match state {
        Value::List(items) => vec![items],
        Value::Map(entries) => entries.values().flat_map(lists_in).collect(),
        _ => Vec::new(),
    }
}

fn mentions(value: &Value, wanted: &[Value]) -> bool {
    let same =
        |other: &Value| other == value || value.as_i64().is_some_and(|n| other.as_i64() == Some(n));
    match value {
        _ if wanted.iter().any(same) => true,
        Value::List(items) => items.iter().any(|item| mentions(item, wanted)),
        Value::Map(entries) => entries.values().any(|item| mentions(item, wanted)),
        _ => false,
    }
}

/// The built-in `batch` shows its size beside its tuples.
fn batch_size(state: &Value) -> Option<i64> {
    let Value::Map(entries) = state else { return None };
    entries.get("size")?.as_i64().filter(|_| !lists_in(state).is_empty())
}

fn starved(plan: &Plan, task: TaskIx, starvation: Starvation, size: Option<i64>) -> Text {
    let Starvation { held, longest, spout, limit, .. } = starvation;
    let node = &plan.nodes[plan.tasks[task].node];
    let (spout, size) = (show::component(plan, spout), size.map(|size| format!(" of {size}")));
    let waited =
        if longest > 1_000 { format!(" for {}", show::duration(longest)) } else { String::new() };
    let supply = match limit {
        Some(limit) => format!("`{spout}` sends no more while {limit} are pending"),
        None => "too little input came to fill it".into(),
    };
    let ticks = match node.tick_period {
        Some(period) => format!("Its tick comes every {}", show::duration(micros(period))),
        None => "It gets no ticks".into(),
    };
    let timeout = match plan.policy.timeout {
        Some(rotation) => {
            format!("messages time out after {}", show::duration(micros(rotation.nominal)))
        }
        None => "messages never time out".into(),
    };
    let flush = format!("flush on a tick ({TICK_TUPLE_FREQ_SECS}) well within the timeout.");
    text(
        format!(
            "{} held {}{waited}, waiting for a batch{}, but {supply}. {ticks}, and {timeout}.",
            show::task(plan, task),
            show::counted(held, "tuple"),
            size.unwrap_or_default()
        ),
        match limit {
            Some(_) if node.tasks.len() == 1 => {
                format!("Raise {MAX_SPOUT_PENDING} above the batch size, and {flush}")
            }
            Some(_) => format!(
                "Raise {MAX_SPOUT_PENDING} above {} times the batch size, one batch for each task, and {flush}",
                node.tasks.len()
            ),
            None => format!("Let the bolt {flush}"),
        },
    )
}
