//! Follows each pending tree and its unacked tuples, and nothing that has finished.
//!
//! Nearly every tuple has one tree, waits its turn and is acked by the call that receives it, so
//! it only passes through [`Queues`]. Any other tuple is *indexed*: found by its id, and listed in
//! its trees. So are all tuples when a tree times out.

mod queued;

use std::cmp::Reverse;
use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::hop::{Blame, Cause, Hop, Moment, Stage};
use crate::engine::{
    AckerInput, Control, Delivery, Emission, Event, IdMap, Loss, Micros, Outcome, Status, micros,
};
use crate::plan::{IxRange, NodeIx, Plan, TaskIx};
use crate::topology::{Anchors, RootId, TupleId, Value, Values};
use queued::{QueuedTuple, Queues};

/// How many tuples are remembered after their trees ended, in case they are acked late.
const ORPHAN_LIMIT: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(super) struct Tracker {
    queues: Queues,
    indexed: IdMap<TupleId, IndexedTuple>,
    trees: IdMap<RootId, PendingTree>,
    /// It follows at most this many tuples, and half as many trees.
    most_tuples: usize,
    orphans: VecDeque<TupleId>,
    tasks: Vec<TaskFlags>,
    /// A finished hop that took less than this cannot be why its tree timed out.
    notable_delay: Micros,
    ackers: IxRange<TaskIx>,
    last_acker_death: Option<Blame>,
}

#[derive(Clone, Debug)]
struct IndexedTuple {
    hop: Hop,
    anchors: Anchors,
}

/// A spout message whose spout has heard neither ack nor fail.
#[derive(Clone, Debug)]
pub(super) struct PendingTree {
    pub root: RootId,
    pub task: TaskIx,
    pub id: Value,
    pub values: Values,
    pub emitted: Moment,
    /// Whether its timeout was ever reset.
    pub renewed: bool,
    /// If so, it may wait for tuples although none is open.
    has_unfollowed_tuples: bool,
    /// The sinks that have processed a tuple of it.
    pub reached: SmallVec<[NodeIx; 2]>,
    /// Its indexed tuples, among others that have since been acked.
    members: Vec<TupleId>,
    acker: Option<TaskIx>,
    /// The first fail or mistake that keeps it from completing, or else its slowest finished hop.
    worst: Option<Blame>,
}

/// Reasons why a tuple that is not open may still be unacked.
#[derive(Clone, Copy, Debug, Default)]
struct TaskFlags {
    gets_untracked: bool,
    has_forgotten_tuples: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AckKind {
    Ordinary,
    /// In a later call than the one that received the tuple.
    Deferred {
        since: Micros,
    },
    Repeated,
}

impl Tracker {
    pub fn new(plan: &Plan, most_tuples: usize) -> Self {
        // With Flink's checkpoints a tuple may come again, and be acked again, under the same id.
        let has_forgotten_tuples = plan.policy.checkpoints.is_some();
        Self {
            queues: Queues::new(plan.tasks.len()),
            indexed: IdMap::default(),
            trees: IdMap::default(),
            most_tuples,
            orphans: VecDeque::new(),
            tasks: vec![
                TaskFlags { gets_untracked: false, has_forgotten_tuples };
                plan.tasks.len()
            ],
            notable_delay: plan.policy.timeout.map_or(Micros::MAX, |t| micros(t.nominal) / 32),
            ackers: plan.ackers(),
            last_acker_death: None,
        }
    }

    /// Takes in any event but an emit, a send and an ack. Ending trees is up to the caller.
    pub fn observe(&mut self, at: Moment, event: &Event) {
        match event {
            Event::CallBegan { .. }
            | Event::Lost { .. }
            | Event::Fault { .. }
            | Event::Signalled { .. } => self.advance(at, event),
            Event::Executed { task, tuple } => self.execute(at, *task, tuple),
            Event::Failed { task, tuple, anchors } => {
                let by_fault =
                    self.hop(*tuple).is_some_and(|it| it.stage == Stage::Lost(Loss::Failed));
                self.advance(at, event);
                let cause = if by_fault { Cause::MadeToFail } else { Cause::Failed };
                self.blame_trees(anchors, Blame::fatal(*task, cause, at));
            }
            Event::AckerUpdated { task, root, input: AckerInput::Init, .. } => {
                if let Some(tree) = self.trees.get_mut(*root) {
                    tree.acker = Some(*task);
                }
            }
            Event::TimeoutReset { anchors, .. } => {
                self.each_tree(anchors, |tree| tree.renewed = true);
            }
            Event::TaskDied { task, .. } => self.task_died(at, *task),
            // Many trees are about to be asked for their tuples, and each would search the queues.
            Event::MessageEnded { outcome: Outcome::TimedOut, .. }
            | Event::Control(Control::Finish(Status::Stalled))
                if self.queues.len > 0 =>
            {
                (0..self.tasks.len()).for_each(|task| self.index_queued(TaskIx::new(task), None));
            }
            _ => {}
        }
    }

    pub fn start_tree(&mut self, at: Moment, root: RootId, emission: &Emission) {
        if self.trees.len() >= self.most_tuples / 2 {
            return;
        }
        let tree = PendingTree {
            root,
            task: emission.task,
            id: emission.message_id.clone().unwrap_or_default(),
            values: emission.values.clone(),
            emitted: at,
            renewed: false,
            has_unfollowed_tuples: false,
            reached: SmallVec::new(),
            members: Vec::new(),
            acker: None,
            worst: None,
        };
        self.trees.insert(root, tree);
    }

    fn is_full(&self) -> bool {
        self.queues.len + self.indexed.len() >= self.most_tuples
    }

    #[inline(always)]
    pub fn send(&mut self, sent: Moment, to: TaskIx, id: TupleId, anchors: &Anchors) {
        match *anchors {
            Anchors::Other(None) => {}
            _ if self.is_full() => self.leave_unfollowed(to, anchors),
            Anchors::One(anchor) => self.queues.push(to, QueuedTuple { id, sent, anchor }),
            _ => self.index(id, Hop::queued(to, sent), anchors.clone()),
        }
    }

    #[cold]
    fn leave_unfollowed(&mut self, receiver: TaskIx, anchors: &Anchors) {
        self.tasks[receiver].has_forgotten_tuples = true;
        self.each_tree(anchors, |tree| tree.has_unfollowed_tuples = true);
    }

    /// Returns whether an emit, whose first copy has the anchors `child`, is anchored to a tuple
    /// that was already acked. If so, its task is to blame for those trees.
    pub fn check_anchors(&mut self, at: Moment, emit: &Emission, child: &Anchors) -> bool {
        if emit.parents.is_empty() || child.is_none() || self.is_full() {
            return false;
        }
        let flags = self.tasks[emit.task];
        let open = |parent: &TupleId| self.indexed.get(*parent);
        if flags.has_forgotten_tuples || emit.parents.iter().all(|id| open(id).is_some()) {
            return false;
        }
        // A parent that is not open may be untracked; but then it gave the child no root.
        if flags.gets_untracked {
            let inherited = emit.parents.iter().filter_map(open).flat_map(|p| p.anchors.as_slice());
            let roots: FxHashSet<_> = inherited.map(|anchor| anchor.root).collect();
            if child.as_slice().iter().all(|anchor| roots.contains(&anchor.root)) {
                return false;
            }
        }
        self.blame_trees(child, Blame::fatal(emit.task, Cause::EmitAfterAck, at));
        true
    }

    /// A call that acks its input, and does nothing else to it. Returns false, and does nothing, if
    /// the input is indexed.
    #[inline(always)]
    pub fn execute_and_ack(&mut self, at: Moment, task: TaskIx, input: &Delivery) -> bool {
        if input.anchors.is_none() {
            self.tasks[task].gets_untracked = true;
            return true;
        }
        let Some(tuple) = self.queues.pop(task, Some(input.id)) else { return false };
        if at.time.saturating_sub(tuple.sent.time) >= self.notable_delay {
            self.blame_trees(&input.anchors, Hop::queued(task, tuple.sent).slowest_part(at.time));
        }
        true
    }

    fn execute(&mut self, at: Moment, task: TaskIx, input: &Delivery) {
        let notable_delay = self.notable_delay;
        if input.anchors.is_none() {
            self.tasks[task].gets_untracked = true;
        } else if let Some(hop) = self.hop_mut(task, input.id) {
            hop.advance(at, Stage::Executed, true);
            if at.time.saturating_sub(hop.sent.time) >= notable_delay {
                let delay = hop.slowest_part(at.time);
                self.blame_trees(&input.anchors, delay);
            }
        }
    }

    pub fn ack(&mut self, at: Moment, task: TaskIx, id: TupleId, anchors: &Anchors) -> AckKind {
        let is_earlier = |executed: Moment| executed.step < at.step;
        match self.indexed.remove(id).map(|tuple| tuple.hop) {
            Some(hop) if hop.stage == Stage::Unacked && hop.executed.is_some_and(is_earlier) => {
                let held = hop.blame(at.time);
                if held.span >= self.notable_delay {
                    self.blame_trees(anchors, Blame { cause: Cause::Held, ..held });
                }
                AckKind::Deferred { since: at.time - held.span }
            }
            // A call that blocked has only now shown how long it is.
            Some(hop)
                if at.time.saturating_sub(hop.sent.time) >= self.notable_delay
                    && hop.stage == Stage::Unacked =>
            {
                self.blame_trees(anchors, hop.slowest_part(at.time));
                AckKind::Ordinary
            }
            None if !anchors.is_none() && !self.tasks[task].has_forgotten_tuples => {
                self.blame_trees(anchors, Blame::fatal(task, Cause::DoubleAck, at));
                AckKind::Repeated
            }
            _ => AckKind::Ordinary,
        }
    }

    /// Indexes the task's next tuple if that is `id`, or without an id all of its tuples.
    fn index_queued(&mut self, task: TaskIx, id: Option<TupleId>) {
        while let Some(QueuedTuple { id, sent, anchor }) = self.queues.pop(task, id) {
            self.index(id, Hop::queued(task, sent), Anchors::One(anchor));
        }
    }

    #[inline(never)]
    fn index(&mut self, id: TupleId, hop: Hop, anchors: Anchors) {
        let mut is_awaited = false;
        for anchor in anchors.as_slice() {
            let Some(PendingTree { members, .. }) = self.trees.get_mut(anchor.root) else {
                continue;
            };
            // A tree that never ends must not grow with every tuple that it ever had.
            if members.len() == members.capacity() && members.len() >= 64 {
                members.retain(|member| self.indexed.contains(*member));
                members.reserve(members.len());
            }
            members.push(id);
            is_awaited = true;
        }
        self.indexed.insert(id, IndexedTuple { hop, anchors });
        if !is_awaited {
            self.add_orphan(id);
        }
    }

    fn hop_mut(&mut self, task: TaskIx, id: TupleId) -> Option<&mut Hop> {
        self.index_queued(task, Some(id));
        if !self.indexed.contains(id) {
            self.index_queued(task, None);
        }
        self.indexed.get_mut(id).map(|tuple| &mut tuple.hop)
    }

    fn advance(&mut self, at: Moment, event: &Event) {
        if let Some((task, id, stage)) = Stage::after(event)
            && let Some(hop) = self.hop_mut(task, id)
        {
            hop.advance(at, stage, true);
        }
    }

    fn task_died(&mut self, at: Moment, task: TaskIx) {
        self.index_queued(task, None);
        self.indexed.values_mut().for_each(|tuple| tuple.hop.lose_if_at(task));
        if self.ackers.contains(&task) {
            let blame = *self.last_acker_death.insert(Blame::fatal(task, Cause::LedgerLost, at));
            let its_trees = self.trees.values_mut().filter(|tree| tree.acker == Some(task));
            its_trees.for_each(|tree| tree.keep_worse(blame));
        }
    }

    #[inline(never)]
    fn blame_trees(&mut self, anchors: &Anchors, blame: Blame) {
        self.each_tree(anchors, |tree| tree.keep_worse(blame));
    }

    fn each_tree(&mut self, anchors: &Anchors, change: impl Fn(&mut PendingTree)) {
        for anchor in anchors.as_slice() {
            self.trees.get_mut(anchor.root).map(&change);
        }
    }

    fn add_orphan(&mut self, id: TupleId) {
        self.orphans.push_back(id);
        if self.orphans.len() > ORPHAN_LIMIT
            && let Some(oldest) = self.orphans.pop_front()
            && let Some(IndexedTuple { hop, anchors }) = self.indexed.get(oldest)
            && !anchors.as_slice().iter().any(|anchor| self.trees.contains(anchor.root))
        {
            let may_be_acked = !matches!(hop.stage, Stage::Lost(_) | Stage::AckLost);
            self.tasks[hop.task].has_forgotten_tuples |= may_be_acked;
            self.indexed.remove(oldest);
        }
    }

    /// Stops following a tree. Its open tuples are remembered for a while yet.
    pub fn end(&mut self, root: RootId) -> Option<PendingTree> {
        let tree = self.trees.remove(root)?;
        for &member in &tree.members {
            if self.indexed.contains(member) {
                self.add_orphan(member);
            }
        }
        Some(tree)
    }

    /// An unacked tuple, unless it is still in its queue and not indexed.
    pub fn hop(&self, id: TupleId) -> Option<&Hop> {
        self.indexed.get(id).map(|tuple| &tuple.hop)
    }

    pub fn tree(&self, root: RootId) -> Option<&PendingTree> {
        self.trees.get(root)
    }

    #[inline]
    pub fn tree_mut(&mut self, root: RootId) -> Option<&mut PendingTree> {
        self.trees.get_mut(root)
    }

    /// In no particular order.
    pub fn pending(&self) -> impl Iterator<Item = &PendingTree> {
        self.trees.iter().map(|(_, tree)| tree)
    }

    /// The pending trees that pass a test, oldest first.
    pub fn trees_where(&self, wanted: impl Fn(&PendingTree) -> bool) -> Vec<&PendingTree> {
        let trees = self.pending().filter(|tree| wanted(tree));
        trees.sorted_unstable_by_key(|tree| (tree.emitted, tree.root)).collect()
    }

    /// The tuples that a tree still waits for, oldest first.
    pub fn open_hops(&self, tree: &PendingTree) -> impl Iterator<Item = Hop> + use<> {
        let queued = self.queues.iter().filter(|(_, it)| it.anchor.root == tree.root);
        let queued = queued.map(|(task, it)| (it.id, Hop::queued(task, it.sent)));
        let indexed = tree.members.iter().filter_map(|&id| Some((id, *self.hop(id)?)));
        indexed
            .chain(queued)
            .sorted_unstable_by_key(|(id, hop)| (hop.sent.step, *id))
            .map(|it| it.1)
    }

    /// The tuples that any pending tree waits for, each once for each spout task that waits.
    pub fn awaited_hops(&self) -> impl Iterator<Item = (TaskIx, Hop)> {
        let spout = |root| Some(self.trees.get(root)?.task);
        let queued = self.queues.iter().filter_map(move |(task, it)| {
            Some((spout(it.anchor.root)?, Hop::queued(task, it.sent)))
        });
        let indexed = self.indexed.iter().flat_map(move |(_, IndexedTuple { hop, anchors })| {
            let spouts = anchors.as_slice().iter().filter_map(move |anchor| spout(anchor.root));
            spouts.unique().map(|spout| (spout, *hop))
        });
        queued.chain(indexed)
    }

    /// Every tracked tuple that a task has executed and not acked.
    pub fn held_by(&self, task: TaskIx) -> impl Iterator<Item = &Hop> {
        let hops = self.indexed.iter().map(|(_, tuple)| &tuple.hop);
        hops.filter(move |hop| hop.task == task && hop.stage.is_held())
    }

    /// Whoever made the tree fail, or else held it up longest.
    pub fn blame(&self, tree: &PendingTree, now: Micros) -> Blame {
        let fatal = tree.worst.filter(|it| it.span == Micros::MAX && it.cause != Cause::LedgerLost);
        let longest = || {
            let open = self.open_hops(tree).map(|hop| hop.blame(now));
            open.chain(tree.worst).min_by_key(|blame| match blame.cause {
                Cause::Dropped | Cause::Crash | Cause::AckLost => Reverse(Micros::MAX),
                _ => Reverse(blame.span),
            })
        };
        // A tree that no acker has heard of began while its acker was down.
        let unheard = self.last_acker_death.filter(|_| tree.acker.is_none());
        fatal.or_else(longest).or(unheard).unwrap_or(Blame {
            task: tree.task,
            cause: if tree.has_unfollowed_tuples { Cause::Unfollowed } else { Cause::AcksUnderWay },
            span: now.saturating_sub(tree.emitted.time),
            step: tree.emitted.step,
        })
    }
}

impl PendingTree {
    fn keep_worse(&mut self, blame: Blame) {
        if self.worst.is_none_or(|worst| blame.span > worst.span) {
            self.worst = Some(blame);
        }
    }
}
