//! What becomes of failed messages: `duplicate-delivery`, `endless-replay` and `lost-message`.

use smallvec::SmallVec;

use super::Shared;
use super::log::text;
use super::recent::Recent;
use crate::analysis::hop::{Blame, Cause};
use crate::analysis::show;
use crate::analysis::sinks::sink_flags;
use crate::analysis::tracker::PendingTree;
use crate::engine::Emission;
use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::{Anchors, FindingCode, RootId, Value, Values};

#[derive(Clone, Debug)]
pub(super) struct Replays {
    /// By node.
    is_sink: Vec<bool>,
    /// Only messages that have failed at least once.
    histories: Recent<MessageKey, History>,
    attempts: Recent<RootId, MessageKey>,
    /// By node, how many messages it seems to fail for ever.
    hopeless: Vec<u64>,
}

/// A spout task and a message id.
type MessageKey = (TaskIx, Value);

#[derive(Clone, Debug)]
struct History {
    values: Values,
    failures: u64,
    last_blame: Blame,
    /// How many of the last failures had the same cause at the same component.
    streak: u64,
    /// The sinks that have processed it, and in which attempts.
    reached: SmallVec<[(NodeIx, RootId); 2]>,
    /// The component under which it is counted as hopeless.
    hopeless_at: Option<NodeIx>,
    is_settled: bool,
}

impl Replays {
    pub fn new(plan: &Plan) -> Self {
        let mut is_sink = sink_flags(&plan.topology);
        is_sink.resize(plan.nodes.len(), false);
        let hopeless = vec![0; plan.nodes.len()];
        Self { is_sink, histories: Recent::new(), attempts: Recent::new(), hopeless }
    }

    /// Takes in a tracked spout emit, and tells whether it is a replay.
    #[inline]
    pub fn emitted(&mut self, shared: &mut Shared, emission: &Emission) -> bool {
        let (false, Some(root), Some(id)) =
            (self.histories.is_empty(), emission.root, &emission.message_id)
        else {
            return false;
        };
        let key = (emission.task, id.clone());
        let history = self.histories.get_mut(&key);
        let Some(history) = history.filter(|it| !it.is_settled && it.values == emission.values)
        else {
            return false;
        };
        self.attempts.insert(root, key);
        if history.hopeless_at.is_none() && history.seems_endless() {
            let node = shared.node_of(history.last_blame.task);
            history.hopeless_at = Some(node);
            self.hopeless[node] += 1;
            history.report_endless(shared, emission.task);
        }
        true
    }

    /// A bolt acked a tuple.
    #[inline]
    pub fn processed(&mut self, shared: &mut Shared, task: TaskIx, anchors: &Anchors) {
        let sink = shared.node_of(task);
        if !self.is_sink[sink] {
            return;
        }
        for root in anchors.as_slice().iter().map(|anchor| anchor.root) {
            if let Some(key) = self.attempts.get_mut(&root) {
                if let Some(history) = self.histories.get_mut(key) {
                    history.reach(shared, key.0, sink, root);
                }
            } else if let Some(tree) = shared.tracker.tree_mut(root)
                && !tree.reached.contains(&sink)
            {
                tree.reached.push(sink);
            }
        }
    }

    pub fn failed(&mut self, shared: &Shared, root: RootId, tree: PendingTree, blame: Blame) {
        let key = (tree.task, tree.id);
        let is_replay = self.attempts.get_mut(&root).is_some();
        let history = match self.histories.get_mut(&key).filter(|_| is_replay) {
            Some(earlier) => {
                let place = |blame: Blame| (blame.cause, shared.node_of(blame.task));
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
                hopeless_at: None,
                is_settled: false,
            },
        };
        self.histories.insert(key.clone(), history);
        self.attempts.insert(root, key);
    }

    #[inline]
    pub fn acked(&mut self, shared: &mut Shared, root: RootId) {
        let key = self.attempts.get_mut(&root);
        let Some(history) = key.and_then(|key| self.histories.get_mut(key)) else { return };
        history.settle(&mut self.hopeless, shared);
    }

    pub fn gave_up(&mut self, shared: &mut Shared, spout: TaskIx, id: &Value) {
        let history = self.histories.get_mut(&(spout, id.clone()));
        let history = history.map(|history| {
            history.settle(&mut self.hopeless, shared);
            &*history
        });
        if history.is_some_and(|history| history.is_excused(shared)) {
            return;
        }
        let plan = &shared.plan;
        shared.log.raise(FindingCode::LostMessage, shared.node_of(spout), shared.at.step, || {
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
    /// Acked or given up, its replays were not endless after all.
    fn settle(&mut self, hopeless: &mut [u64], shared: &mut Shared) {
        self.is_settled = true;
        if let Some(node) = self.hopeless_at.take() {
            hopeless[node] -= 1;
            if hopeless[node] == 0 {
                shared.log.retract(FindingCode::EndlessReplay, node);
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
    fn is_excused(&self, shared: &Shared) -> bool {
        let culprit = shared.plan.component(shared.node_of(self.last_blame.task));
        self.last_blame.cause == Cause::Window || culprit.is_some_and(|it| it.assumed)
    }

    fn report_endless(&self, shared: &mut Shared, spout: TaskIx) {
        let (plan, blame) = (&shared.plan, self.last_blame);
        let node = shared.node_of(blame.task);
        shared.log.raise(FindingCode::EndlessReplay, node, shared.at.step, || {
            text(
                format!(
                    "`{}` keeps replaying message {}, which has failed {} times in a row in the \
                     same way: {}.",
                    show::component(plan, spout),
                    show::row(&self.values),
                    self.streak,
                    blame.sentence(plan)
                ),
                if blame.cause == Cause::Queue {
                    "Replays only add to the load: lower topology.max.spout.pending."
                } else {
                    "A replay cannot help a tuple that is late or malformed: ack it and emit it \
                     on an error stream, or limit the spout's `retries`."
                },
            )
        });
    }

    fn reach(&mut self, shared: &mut Shared, spout: TaskIx, sink: NodeIx, root: RootId) {
        if self.reached.contains(&(sink, root)) {
            return;
        }
        let is_duplicate = self.reached.iter().any(|(known, _)| *known == sink);
        // Tuples of two attempts can interleave, but hardly those of many.
        if self.reached.len() >= 32 {
            self.reached.remove(0);
        }
        self.reached.push((sink, root));
        if !is_duplicate || self.is_excused(shared) {
            return;
        }
        let plan = &shared.plan;
        shared.log.raise(FindingCode::DuplicateDelivery, sink, shared.at.step, || {
            let name = &plan.nodes[sink].name;
            text(
                format!(
                    "`{name}` processed message {} of `{}` a second time. The message was \
                     replayed because {}, and a replay repeats the whole tree.",
                    show::row(&self.values),
                    show::component(plan, spout),
                    self.last_blame.sentence(plan)
                ),
                format!(
                    "Storm delivers at least once: make `{name}` idempotent, for example by \
                     keying its writes, or put it after the step that can fail."
                ),
            )
        });
    }
}
