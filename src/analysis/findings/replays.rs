//! What becomes of failed messages: `duplicate-delivery`, `endless-replay` and `lost-message`.

use smallvec::SmallVec;

use super::context::{Context, text};
use super::recent::Recent;
use crate::analysis::hop::{Blame, Cause};
use crate::analysis::show;
use crate::analysis::sinks::sink_flags;
use crate::engine::Emission;
use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::{Anchors, FindingCode, RootId, Value, Values};

#[derive(Clone, Debug)]
pub(super) struct Replays {
    /// By task, its node if that is a sink.
    sinks: Vec<Option<NodeIx>>,
    /// Only messages that have failed at least once.
    histories: Recent<MessageKey, History>,
    attempts: Recent<RootId, MessageKey>,
    /// By node, how many messages it seems to fail for ever.
    endless: Vec<u64>,
    /// The task that last failed a batch of Trident, and why.
    batch_failure: Option<(TaskIx, String)>,
}

/// A spout task and a message id.
type MessageKey = (TaskIx, Value);

/// A Java id may print how often it has failed, so its hash stands for it.
fn key_of(spout: TaskIx, id: &Value) -> MessageKey {
    (spout, if let Value::Opaque(object) = id { object.hash.into() } else { id.clone() })
}

/// Such as "batch 7" or "commit 7", if the message is one of Trident's.
pub(super) fn batch_name(plan: &Plan, spout: TaskIx, id: &Value) -> Option<String> {
    let (Value::Opaque(object), spout) = (id, plan.component(plan.tasks[spout].node)?) else {
        return None;
    };
    spout.is_coordinator().then(|| object.text.clone())
}

#[derive(Clone, Debug)]
struct History {
    values: Values,
    failures: u64,
    last_blame: Blame,
    /// How many of the last failures had the same cause at the same component.
    streak: u64,
    /// The sinks that have processed it, and in which attempts.
    reached: SmallVec<[(NodeIx, RootId); 2]>,
    /// The component under which it is counted in `endless`.
    endless_at: Option<NodeIx>,
    is_settled: bool,
}

impl Replays {
    pub fn new(plan: &Plan) -> Self {
        let is_sink = sink_flags(&plan.topology);
        let sinks =
            plan.tasks.iter().map(|task| is_sink.get(task.node.index())?.then_some(task.node));
        let endless = vec![0; plan.nodes.len()];
        Self {
            sinks: sinks.collect(),
            histories: Recent::new(),
            attempts: Recent::new(),
            endless,
            batch_failure: None,
        }
    }

    pub fn batch_failed(&mut self, task: TaskIx, reason: &str) {
        self.batch_failure = Some((task, reason.to_owned()));
    }

    pub fn remembered_values(&self) -> impl Iterator<Item = &Value> {
        self.histories.values().flat_map(|history| &history.values[..])
    }

    /// Takes in a tracked spout emit, and tells whether it is a replay.
    pub fn emitted(&mut self, context: &mut Context, root: RootId, emission: &Emission) -> bool {
        let (false, Some(id)) = (self.histories.is_empty(), &emission.message_id) else {
            return false;
        };
        let key = key_of(emission.task, id);
        let history = self.histories.get_mut(&key);
        // A batch's values count its attempts.
        let batch = batch_name(&context.plan, emission.task, id);
        let is_same =
            |it: &History| batch.is_some() || Value::are_alike(&it.values, &emission.values);
        let Some(history) = history.filter(|it| !it.is_settled && is_same(it)) else {
            return false;
        };
        self.attempts.insert(root, key);
        if history.endless_at.is_none() && history.seems_endless() {
            let node = context.node_of(history.last_blame.task);
            history.endless_at = Some(node);
            self.endless[node] += 1;
            match batch {
                Some(batch) => history.report_batch(context, &batch, self.batch_failure.as_ref()),
                None => history.report_endless(context, emission.task),
            }
        }
        true
    }

    /// A bolt acked a tuple.
    #[inline(always)]
    pub fn processed(&mut self, context: &mut Context, task: TaskIx, anchors: &Anchors) {
        let Some(sink) = self.sinks[task] else { return };
        for root in anchors.as_slice().iter().map(|anchor| anchor.root) {
            if (self.attempts.is_empty() || !self.attempt_reached(context, task, root))
                && let Some(tree) = context.tracker.tree_mut(root)
                && tree.reached.iter().all(|&it| it != sink)
            {
                tree.reached.push(sink);
            }
        }
    }

    /// Returns whether the tree is an attempt at a message that has failed.
    #[inline(never)]
    fn attempt_reached(&mut self, context: &mut Context, sink: TaskIx, root: RootId) -> bool {
        let Some(key) = self.attempts.get_mut(&root) else { return false };
        if let Some(history) = self.histories.get_mut(key) {
            history.reach(context, key.0, sink, root);
        }
        true
    }

    /// Ends a tree that was not acked, and remembers its message.
    pub fn failed(&mut self, context: &mut Context, root: RootId, blame: Blame) {
        let Some(tree) = context.tracker.end(root) else { return };
        let key = key_of(tree.task, &tree.id);
        let is_replay = self.attempts.get_mut(&root).is_some();
        let history = match self.histories.get_mut(&key).filter(|_| is_replay) {
            Some(earlier) => {
                let place = |blame: Blame| (blame.cause, context.node_of(blame.task));
                let streak =
                    if place(earlier.last_blame) == place(blame) { earlier.streak } else { 0 };
                let failures = earlier.failures + 1;
                History { failures, last_blame: blame, streak: streak + 1, ..earlier.clone() }
            }
            None => History {
                values: tree.values,
                failures: 1,
                last_blame: blame,
                streak: 1,
                reached: tree.reached.iter().map(|&sink| (sink, root)).collect(),
                endless_at: None,
                is_settled: false,
            },
        };
        self.histories.insert(key.clone(), history);
        self.attempts.insert(root, key);
    }

    /// Ends a tree that was acked.
    pub fn acked(&mut self, context: &mut Context, root: RootId) {
        let key = context.tracker.end(root).and_then(|_| self.attempts.get_mut(&root));
        let Some(history) = key.and_then(|key| self.histories.get_mut(key)) else { return };
        history.settle(&mut self.endless, context);
    }

    pub fn gave_up(&mut self, context: &mut Context, spout: TaskIx, id: &Value) {
        let history = self.histories.get_mut(&key_of(spout, id));
        let history = history.map(|history| {
            history.settle(&mut self.endless, context);
            &*history
        });
        if history.is_some_and(|history| history.is_excused(context)) {
            return;
        }
        context.raise(FindingCode::LostMessage, spout, |plan| {
            let story = history.map_or(format!("message {id}."), |history| {
                let (row, cause) = (show::row(&history.values), history.last_blame.sentence(plan));
                let attempts = show::counted(history.failures, "attempt");
                format!("message {row} after {attempts}, because {cause}.")
            });
            text(
                format!("`{}` gave up on {story}", show::component(plan, spout)),
                "Mend what fails it, or have the bolt ack what it cannot process and emit that on \
                 an error stream. If the cause passes by itself, raise `retries`.",
            )
        });
    }
}

impl History {
    /// The message was acked or given up, so its replays were not endless after all.
    fn settle(&mut self, endless: &mut [u64], context: &mut Context) {
        self.is_settled = true;
        if let Some(node) = self.endless_at.take() {
            endless[node] -= 1;
            if endless[node] == 0 {
                context.log.retract(FindingCode::EndlessReplay, node);
            }
        }
    }

    /// Past the usual number of retries, and past what bad luck explains.
    fn seems_endless(&self) -> bool {
        let needed = match self.last_blame.cause {
            Cause::Window => return false,
            Cause::MadeToFail | Cause::Dropped | Cause::AckLost => 20,
            Cause::Failed | Cause::Crash | Cause::SpoutDied | Cause::LedgerLost => 10,
            _ => 4,
        };
        self.streak >= needed
    }

    /// A message that timed out in a window was processed, and `window-exceeds-timeout` says
    /// whether that matters. An assumed bolt is never to blame.
    fn is_excused(&self, context: &Context) -> bool {
        let culprit = context.plan.component(context.node_of(self.last_blame.task));
        self.last_blame.cause == Cause::Window || culprit.is_some_and(|it| it.assumed)
    }

    fn report_endless(&self, context: &mut Context, spout: TaskIx) {
        let blame = self.last_blame;
        context.raise(FindingCode::EndlessReplay, blame.task, |plan| {
            let message = format!(
                "`{}` keeps replaying message {}, which has failed {} times in a row in the same \
                 way: {}.",
                show::component(plan, spout),
                show::row(&self.values),
                self.streak,
                blame.sentence(plan)
            );
            let remedy = if blame.cause == Cause::Queue {
                "Replays only add to the load: lower topology.max.spout.pending."
            } else {
                "A replay cannot help a tuple that is late or malformed: ack it and emit it on an \
                 error stream, or limit the spout's `retries`."
            };
            text(message, remedy)
        });
    }

    fn report_batch(&self, context: &mut Context, batch: &str, failure: Option<&(TaskIx, String)>) {
        let blame = self.last_blame;
        let reason =
            failure.filter(|(task, _)| *task == blame.task && blame.cause == Cause::Failed);
        context.raise(FindingCode::EndlessReplay, blame.task, |plan| {
            let cause = reason.map_or_else(
                || format!("{}.", blame.sentence(plan)),
                |(task, reason)| format!("{} failed {reason}", show::task(plan, *task)),
            );
            let message = format!(
                "Trident keeps retrying {batch}, and commits no later batch before it. It has \
                 failed {} times in a row in the same way: {cause}",
                self.streak
            );
            let remedy = if blame.cause == Cause::Failed {
                "A retry cannot help a tuple that is malformed: drop it rather than throw."
            } else {
                "A whole batch must be done within the message timeout: make batches smaller, \
                 lower topology.max.spout.pending, or raise topology.message.timeout.secs."
            };
            text(message, remedy)
        });
    }

    /// A task of a sink processed a tuple of the attempt `root`.
    fn reach(&mut self, context: &mut Context, spout: TaskIx, task: TaskIx, root: RootId) {
        let sink = context.node_of(task);
        if self.reached.contains(&(sink, root)) {
            return;
        }
        let is_duplicate = self.reached.iter().any(|(known, _)| *known == sink);
        // Tuples of two attempts can interleave, but hardly those of many.
        if self.reached.len() >= 32 {
            self.reached.remove(0);
        }
        self.reached.push((sink, root));
        let is_storms =
            context.plan.component(context.node_of(spout)).is_some_and(|it| it.is_coordinator());
        if !is_duplicate || is_storms || self.is_excused(context) {
            return;
        }
        context.raise(FindingCode::DuplicateDelivery, task, |plan| {
            let name = &plan.nodes[sink].name;
            let message = format!(
                "`{name}` processed message {} of `{}` a second time. The message was replayed \
                 because {}, and a replay repeats the whole tree.",
                show::row(&self.values),
                show::component(plan, spout),
                self.last_blame.sentence(plan)
            );
            let remedy = format!(
                "Storm delivers at least once: make `{name}` idempotent, for example by keying \
                 its writes, or put it after the step that can fail."
            );
            text(message, remedy)
        });
    }
}
