//! Bolts that gather tuples: `batch-starved`, and the `lost-message` of a batch that was acked
//! on receipt.

use rustc_hash::FxHashMap;

use super::context::{Context, FindingLog, Stuck, Text, text};
use crate::analysis::hop::{Cause, Moment};
use crate::analysis::show;
use crate::engine::{Delivery, Micros, World};
use crate::plan::{Plan, TaskIx};
use crate::topology::keys::{MAX_SPOUT_PENDING, TICK_TUPLE_FREQ_SECS};
use crate::topology::{FindingCode, RootId, Value, Values};

/// How many of a task's last inputs are checked, after a crash, for messages still pending.
const REMEMBERED_ROOTS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Batches {
    /// By task.
    tasks: Vec<BatchingTask>,
}

#[derive(Clone, Debug, Default)]
struct BatchingTask {
    /// How many tracked inputs in a row it has absorbed: acked on receipt without emitting.
    absorbed: usize,
    /// The last step in which it emitted.
    emitted_in: u64,
    last_absorbed: Values,
    /// The tree of the nth absorbed input is at `n % REMEMBERED_ROOTS`.
    absorbed_roots: Vec<RootId>,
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
    first: Stuck,
    messages: u64,
}

impl Batches {
    pub fn new(plan: &Plan) -> Self {
        Self { tasks: vec![BatchingTask::default(); plan.tasks.len()] }
    }

    #[inline]
    pub fn emitted(&mut self, at: Moment, task: TaskIx) {
        let bolt = &mut self.tasks[task];
        (bolt.absorbed, bolt.emitted_in) = (0, at.step);
    }

    /// A bolt acked the input of this step, which it has absorbed unless it emitted.
    #[inline]
    pub fn absorbed(&mut self, at: Moment, task: TaskIx, input: &Delivery) {
        let bolt = &mut self.tasks[task];
        if bolt.emitted_in != at.step
            && let Some(anchor) = input.anchors.as_slice().first()
        {
            match bolt.absorbed_roots.get_mut(bolt.absorbed % REMEMBERED_ROOTS) {
                Some(root) => *root = anchor.root,
                None => bolt.absorbed_roots.push(anchor.root),
            }
            bolt.absorbed += 1;
            bolt.last_absorbed = input.values.clone();
        }
    }

    pub fn held_tuple_acked(&mut self, at: Moment, task: TaskIx) {
        let bolt = &mut self.tasks[task];
        bolt.flush = (at.step, if bolt.flush.0 == at.step { bolt.flush.1 + 1 } else { 1 });
        bolt.largest_flush = bolt.largest_flush.max(bolt.flush.1);
    }

    /// A tree timed out or stalled. Whether its holder is a batch is judged in `conclude`.
    pub fn starved(&mut self, context: &Context, first @ Stuck { blame, .. }: Stuck) {
        if blame.cause != Cause::Unacked {
            return;
        }
        let starvation = self.tasks[blame.task].starvation.get_or_insert_with(|| {
            let held = || context.tracker.held_by(blame.task).filter_map(|hop| hop.executed);
            let longest = held().min().map_or(0, |it| context.at.time.saturating_sub(it.time));
            let step = held().max().map_or(blame.step, |last| last.step);
            Starvation { held: held().count(), longest, step, first, messages: 0 }
        });
        starvation.messages += 1;
    }

    pub fn conclude(&self, world: &World, log: &mut FindingLog) {
        let plan = world.plan();
        let mut words = FxHashMap::default();
        for (task, bolt) in plan.tasks.ixs().zip(&self.tasks) {
            let Some(starvation @ Starvation { held, first, .. }) = bolt.starvation else {
                continue;
            };
            let (state, node) = (world.state(task).unwrap_or_default(), plan.tasks[task].node);
            // A bolt that forgets to ack looks the same, but for what it keeps or releases later.
            let keeps_list =
                first.limit.is_some() && lists_in(&state).iter().any(|it| it.len() >= held);
            let size = batch_size(&state);
            if size.is_some() || bolt.largest_flush > 1 || keeps_list {
                log.open(FindingCode::BatchStarved, node, starvation.step);
                words.insert(node, (starvation.messages, starved(plan, starvation, size)));
            }
        }
        log.describe(FindingCode::BatchStarved, |node| words.remove(&node));
    }

    /// A filter acks without emitting too, so a batch must show in the state that was lost.
    pub fn died(&mut self, context: &mut Context, task: TaskIx, state: Option<&Value>) {
        let bolt = &mut self.tasks[task];
        let absorbed = std::mem::take(&mut bolt.absorbed);
        let lists = state.map(lists_in).unwrap_or_default();
        let Some(held) = lost_batch(&lists, &bolt.last_absorbed, absorbed) else { return };
        let latest = absorbed - held.min(REMEMBERED_ROOTS)..absorbed;
        let roots = latest.map(|nth| bolt.absorbed_roots[nth % REMEMBERED_ROOTS]);
        let lost = held - roots.filter(|&root| context.tracker.tree(root).is_some()).count();
        let describe = |plan: &Plan| {
            let message = format!(
                "{} died holding {} that it had already acked. Their messages count as done, so \
                 they are never replayed. Its last input was {}.",
                show::task(plan, task),
                show::counted(lost, "tuple"),
                show::row(&bolt.last_absorbed)
            );
            let remedy =
                "Ack a tuple only once its batch is written or emitted (`acking: manual`).";
            text(message, remedy)
        };
        (0..lost).for_each(|_| context.raise(FindingCode::LostMessage, task, describe));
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
pub(super) fn batch_size(state: &Value) -> Option<i64> {
    let Value::Map(entries) = state else { return None };
    entries.get("size")?.as_i64().filter(|_| !lists_in(state).is_empty())
}

fn starved(plan: &Plan, starvation: Starvation, size: Option<i64>) -> Text {
    let Starvation { held, longest, first: Stuck { spout, blame, limit, .. }, .. } = starvation;
    let node = &plan.nodes[plan.tasks[blame.task].node];
    let (spout, size) = (show::component(plan, spout), size.map(|size| format!(" of {size}")));
    let waited =
        if longest > 1_000 { format!(" for {}", show::duration(longest)) } else { String::new() };
    let supply = match limit {
        Some(limit) => format!("`{spout}` sends no more while {limit} are pending"),
        None => "too little input came to fill it".into(),
    };
    let ticks = match node.tick_period {
        Some(period) => format!("Its tick comes every {}", show::span(period)),
        None => "It gets no ticks".into(),
    };
    let timeout = match plan.policy.timeout {
        Some(rotation) => format!("messages time out after {}", show::span(rotation.nominal)),
        None => "messages never time out".into(),
    };
    let message = format!(
        "{} held {}{waited}, waiting for a batch{}, but {supply}. {ticks}, and {timeout}.",
        show::task(plan, blame.task),
        show::counted(held, "tuple"),
        size.unwrap_or_default()
    );
    let start = match (limit, node.tasks.len()) {
        (None, _) => "Let the bolt".to_owned(),
        (_, 1) => format!("Raise {MAX_SPOUT_PENDING} above the batch size, and"),
        (_, tasks) => format!(
            "Raise {MAX_SPOUT_PENDING} above {tasks} times the batch size, one batch for each task, and"
        ),
    };
    let remedy =
        format!("{start} flush on a tick ({TICK_TUPLE_FREQ_SECS}) well within the timeout.");
    text(message, remedy)
}
