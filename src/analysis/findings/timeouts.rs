//! Why a tree timed out or stalled: `unacked-tuple`, `timeout-in-queue`, `late-timeout` and
//! `window-exceeds-timeout`.

use itertools::Itertools;

use super::checkpoints::too_late;
use super::context::{Context, FindingLog, LEAST_LATENESS, Stuck, Text, text};
use super::late_acks::held_remedy;
use super::replays::batch_name;
use crate::analysis::hop::{Blame, Cause};
use crate::analysis::show;
use crate::analysis::tracker::{PendingTree, Tracker};
use crate::engine::{Micros, World, micros};
use crate::plan::{BatchBy, Batching, NodeIx, Plan, Rotation, TaskIx};
use crate::topology::keys::{MAX_SPOUT_PENDING, MESSAGE_TIMEOUT_SECS};
use crate::topology::{FindingCode, Severity};

#[derive(Clone, Debug)]
pub(super) struct Timeouts {
    /// By spout task, a window in which one of its messages has timed out.
    expired_in_window: Vec<Option<Stuck>>,
    pub last_death: Option<Micros>,
}

impl Timeouts {
    pub fn new(plan: &Plan) -> Self {
        Self { expired_in_window: vec![None; plan.tasks.len()], last_death: None }
    }

    pub fn timed_out(&mut self, context: &mut Context, stuck @ Stuck { root, blame, .. }: Stuck) {
        let Context { plan, tracker, log, at } = context;
        let (Some(tree), Some(rotation)) = (tracker.tree(root), plan.policy.timeout) else {
            return;
        };
        let age = at.time.saturating_sub(tree.emitted.time);
        let end = || format!("timed out after {}", show::duration(age));
        let fate = || format!("{} {}", message(plan, tree), end());
        if is_overdue(tree, age, rotation) && !waits_by_design(rotation, || blame) {
            log.raise(FindingCode::LateTimeout, tree.task, at.step, |_| late(&fate(), rotation));
        }
        if let Cause::Queue | Cause::SlowCall | Cause::Held | Cause::AcksUnderWay = blame.cause {
            let text = |plan: &Plan| too_slow(plan, &fate(), blame);
            log.raise(FindingCode::TimeoutInQueue, blame.task, blame.step, text);
        } else if blame.cause == Cause::Checkpoint {
            // A checkpoint that is lost with a worker takes a timeout to be tried again.
            if self.last_death.is_none_or(|death| death + age < tree.emitted.time) {
                let text = |plan: &Plan| too_late(plan, &fate(), blame, rotation.nominal);
                log.raise(FindingCode::CheckpointExceedsTimeout, blame.task, blame.step, text);
            }
        } else if blame.cause == Cause::Window {
            self.expired_in_window[tree.task].get_or_insert(stuck);
            let (code, node) = (FindingCode::WindowExceedsTimeout, plan.tasks[blame.task].node);
            log.raise_as(Severity::Note, code, node, blame.step, |_| {
                last_window(plan, &fate(), blame)
            });
        }
        // Parallel branches can each hold a tuple for good.
        let open = tracker.open_hops(tree).map(|hop| hop.blame(at.time));
        let held = open.filter(|it| it.cause == Cause::Unacked && it.span >= age / 2);
        let first = matches!(blame.cause, Cause::Unacked | Cause::AckLost).then_some(blame);
        let node = |culprit: &Blame| plan.tasks[culprit.task].node;
        for it in first.into_iter().chain(held).sorted_by_key(node).unique_by(node) {
            let text = |plan: &Plan| unacked(plan, tree, &end(), it);
            log.raise(FindingCode::UnackedTuple, it.task, it.step, text);
        }
    }

    /// The last window of a finite input always times out. If more input follows, though, the
    /// window really is too slow for the timeout.
    #[inline]
    pub fn fresh_message(&mut self, context: &mut Context, spout: TaskIx) {
        if let Some(stuck) = self.expired_in_window[spout].take() {
            stuck_in_window(context, stuck, "timed out");
        }
    }
}

fn stuck_in_window(context: &mut Context, Stuck { spout, blame, limit, .. }: Stuck, fate: &str) {
    context.log.raise(FindingCode::WindowExceedsTimeout, blame.task, blame.step, |plan| {
        let (supply, remedy) = match limit {
            Some(limit) => (
                format!("the spout sends no more while {limit} are pending"),
                format!("Raise {MAX_SPOUT_PENDING} above the windows of all tasks together."),
            ),
            None => (
                "input comes too slowly to move it on in time".into(),
                format!(
                    "Shorten the window, let it slide by time, or raise {MESSAGE_TIMEOUT_SECS}."
                ),
            ),
        };
        let (spout, task) = (show::component(plan, spout), show::task(plan, blame.task));
        let message = format!(
            "A message of `{spout}` {fate} in the window of {task}. A tuple is acked only as it \
             leaves the window, and {supply}."
        );
        text(message, remedy)
    });
}

pub(super) fn stalled(context: &mut Context, stuck @ Stuck { root, blame, limit, .. }: Stuck) {
    let Some(tree) = context.tracker.tree(root) else { return };
    if let Cause::Unacked | Cause::AckLost | Cause::Dropped | Cause::Crash | Cause::LedgerLost =
        blame.cause
    {
        context.log.raise(FindingCode::UnackedTuple, blame.task, blame.step, |plan| {
            let off = if plan.policy.timeout.is_none() { "Timeouts are off, so" } else { "Now" };
            let text = unacked(plan, tree, "can never finish", blame);
            Text { message: format!("{} {off} it stays pending for good.", text.message), ..text }
        });
    } else if blame.cause == Cause::Window && limit.is_some() {
        stuck_in_window(context, stuck, "can never finish");
    }
}

/// Messages that are overdue, but have not timed out yet.
pub(super) fn conclude(world: &World, tracker: &Tracker, log: &mut FindingLog) {
    let plan = world.plan();
    let Some(rotation) = plan.policy.timeout else { return };
    let age = |tree: &PendingTree| world.now().saturating_sub(tree.emitted.time);
    let is_late = |tree: &PendingTree| {
        is_overdue(tree, age(tree), rotation)
            && !waits_by_design(rotation, || tracker.blame(tree, world.now()))
    };
    for tree in tracker.trees_where(is_late) {
        log.raise(FindingCode::LateTimeout, tree.task, tree.emitted.step, |plan| {
            let (message, age) = (message(plan, tree), show::duration(age(tree)));
            late(&format!("{message} is still pending after {age}"), rotation)
        });
    }
}

fn is_overdue(tree: &PendingTree, age: Micros, rotation: Rotation) -> bool {
    let latest = micros(rotation.nominal).max(micros(rotation.period)) * 2;
    !tree.renewed && age > latest + (latest / 4).max(LEAST_LATENESS)
}

/// JStorm's first timeout is always late, which delays the replay of a lost tuple. One that waits
/// in a window is not lost, and `window-exceeds-timeout` speaks for it.
fn waits_by_design(rotation: Rotation, blame: impl FnOnce() -> Blame) -> bool {
    rotation.first_after > rotation.period && blame().cause == Cause::Window
}

fn message(plan: &Plan, tree: &PendingTree) -> String {
    let spout = show::component(plan, tree.task);
    match batch_name(plan, tree.task, &tree.id) {
        Some(batch) => format!("The {batch} of `{spout}`"),
        None => format!("Message {} of `{spout}`", show::row(&tree.values)),
    }
}

fn unacked(plan: &Plan, tree: &PendingTree, end: &str, blame: Blame) -> Text {
    let (fate, task) = (format!("{} {end}", message(plan, tree)), show::task(plan, blame.task));
    let words = match blame.cause {
        Cause::Unacked => text(
            format!("{fate}: {task} executed a tuple of it, and neither acked nor failed that."),
            "Ack or fail every input on every path through the bolt, early returns and caught \
             errors included. If it holds tuples on purpose, release them on a tick.",
        ),
        _ => text(
            format!("{fate}: {}.", blame.sentence(plan)),
            "Only a timeout makes up for a lost tuple or ack. If a fault was meant to cause this, \
             list the finding in `allow`.",
        ),
    };
    Text { row: Some(tree.values.clone()), ..words }
}

fn last_window(plan: &Plan, fate: &str, blame: Blame) -> Text {
    let message = format!(
        "{fate} in the window of {}. A tuple is acked only as it leaves the window, and after the \
         end of the input only replays move that on, so the last windows fire again.",
        show::task(plan, blame.task)
    );
    let remedy =
        "A real Storm does the same. To test a finite input, give its spout `reliable: false`.";
    text(message, remedy)
}

fn too_slow(plan: &Plan, fate: &str, blame: Blame) -> Text {
    if blame.cause == Cause::Held {
        return text(format!("{fate}: {}.", blame.sentence(plan)), held_remedy());
    }
    if let Some(text) = slow_batches(plan, fate).filter(|_| blame.cause != Cause::SlowCall) {
        return text;
    }
    if blame.cause == Cause::AcksUnderWay {
        return text(
            format!("{fate}, although all of its tuples were acked: the acks were still queued."),
            format!("Add ackers, keep the spout's calls short, or lower {MAX_SPOUT_PENDING}."),
        );
    }
    if blame.cause == Cause::SlowCall {
        let call = blame.sentence(plan);
        let remedy = "Shorten the call, reset the tuple's timeout in it, or raise";
        let message = format!("{fate}: {call} on a tuple of it, so its ack comes too late.");
        return text(message, format!("{remedy} {MESSAGE_TIMEOUT_SECS}."));
    }
    let (task, wait) = (show::task(plan, blame.task), show::duration(blame.span));
    let node = plan.tasks[blame.task].node;
    let call = mean_latency(plan, node).map(show::duration);
    let call = call.map(|mean| format!(", where a call takes about {mean}")).unwrap_or_default();
    let message = format!(
        "{fate}: a tuple of it waited {wait} in the queue of {task}{call}. The tuple is still \
         processed, but its ack comes too late, and replays lengthen the queue further."
    );
    let remedy = format!(
        "Set {MAX_SPOUT_PENDING} so low that the queue drains within the timeout, or give `{}` \
         more parallelism.",
        plan.nodes[slowest_from(plan, node)].name
    );
    text(message, remedy)
}

/// A tuple in a batch looks queued. That is the likely delay if some batches are never flushed, or
/// if a flush at each hop could add up to the timeout.
fn slow_batches(plan: &Plan, fate: &str) -> Option<Text> {
    let per_hop = plan.policy.timeout?.nominal / plan.nodes.len() as u32;
    let shorten = "Set the flush interval to a few milliseconds.";
    plan.nodes.iter().find_map(|node| {
        let Batching { by, size, interval } = node.batching?;
        let (when, remedy) = match interval {
            _ if by == BatchBy::Receiver && plan.workers > 1 => (
                "never sent on if it comes from another worker".into(),
                "With several workers, leave topology.producer.batch.size at 1.",
            ),
            None => ("never sent".into(), shorten),
            Some(slow) if slow >= per_hop => (format!("sent every {}", show::span(slow)), shorten),
            Some(_) => return None,
        };
        let batches = format!("Tuples and acks travel in batches of {size}");
        Some(text(format!("{fate}. {batches}, and one that is not full is {when}."), remedy))
    })
}

/// A queue also grows behind a slower bolt further down, which blocks its owner.
fn slowest_from(plan: &Plan, start: NodeIx) -> NodeIx {
    let mut reached = indexmap::IndexSet::from([start]);
    let mut next = 0;
    while let Some(&node) = reached.get_index(next) {
        reached.extend(plan.nodes[node].outputs.iter().map(|&edge| plan.edges[edge].to));
        next += 1;
    }
    let time_per_tuple = |&node: &NodeIx| {
        let at_once = plan.nodes[node].executors.len() * plan.component(node)?.concurrency;
        mean_latency(plan, node)?.checked_div(at_once as u64)
    };
    reached.into_iter().rev().max_by_key(time_per_tuple).unwrap_or(start)
}

fn mean_latency(plan: &Plan, node: NodeIx) -> Option<Micros> {
    let latency = plan.component(node)?.latency?;
    Some(micros(latency.min).midpoint(micros(latency.max)))
}

fn late(fate: &str, rotation: Rotation) -> Text {
    let Rotation { nominal, period, first_after, spout_buckets, .. } = rotation;
    let start = format!("{fate}, although the timeout is {}.", show::span(nominal));
    if first_after <= period {
        let reason = "A spout expires messages between its calls, and this one was held up.";
        let remedy = "Keep the spout's calls short: a poll must never block.";
        return text(format!("{start} {reason}"), remedy);
    }
    let earliest = micros(first_after) + micros(period) * Micros::from(spout_buckets - 1);
    let [first, period, earliest] =
        [micros(first_after), micros(period), earliest].map(show::duration);
    let message = format!(
        "{start} JStorm first rotates its {spout_buckets} timeout buckets {first} after a task \
         starts, and then every {period}, so nothing expires before {earliest}."
    );
    let remedy =
        "No setting shortens that wait: fail a tuple at once, rather than letting it time out.";
    text(message, remedy)
}
