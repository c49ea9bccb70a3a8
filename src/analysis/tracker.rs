//! Follows each pending tree and its unacked tuples, and nothing that has finished.

use std::collections::VecDeque;
use std::ops::Range;

use smallvec::SmallVec;

use super::hop::{Blame, Cause, Hop, Moment, Stage};
use crate::engine::{
    AckerInput, Delivery, Emission, Event, FaultAction, IdMap, Loss, Micros, micros,
};
use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::{Anchor, Anchors, RootId, Signal, TupleId, Value, Values, copy_values};

/// How many tuples are remembered after their trees ended, in case they are acked late.
const ORPHAN_LIMIT: usize = 1 << 16;
const FIRST_MEMBERS: usize = 20;

#[derive(Clone, Debug)]
pub(super) struct Tracker {
    tuples: IdMap<TupleId, OpenTuple>,
    trees: IdMap<RootId, PendingTree>,
    /// It follows at most this many tuples, and half as many trees.
    most_tuples: usize,
    orphans: VecDeque<TupleId>,
    tasks: Vec<TaskHabits>,
    /// A finished hop that took less than this cannot be why its tree timed out.
    notable_delay: Micros,
    ackers: Range<TaskIx>,
    /// The last death of an acker.
    lost_ledgers: Option<Blame>,
}

#[derive(Clone, Debug)]
struct OpenTuple {
    hop: Hop,
    anchors: Anchors,
}

/// A spout message whose spout has heard neither ack nor fail.
#[derive(Clone, Debug)]
pub(super) struct PendingTree {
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
    /// Its open tuples, among others that have since been acked.
    members: Vec<TupleId>,
    acker: Option<TaskIx>,
    /// The misdeed that dooms it, or else its slowest finished hop.
    suspect: Option<Blame>,
}

/// What decides whether a tuple that is not open must have been acked.
#[derive(Clone, Copy, Debug, Default)]
struct TaskHabits {
    gets_untracked: bool,
    has_forgotten_tuples: bool,
}

/// What an event means, where that takes memory to tell.
pub(super) enum Insight {
    DoubleAck,
    EmitAfterAck,
    /// A tuple was acked in a later call than the one that received it.
    HeldTupleAcked,
}

impl Tracker {
    pub fn new(plan: &Plan, most_tuples: usize) -> Self {
        Self {
            tuples: IdMap::default(),
            trees: IdMap::default(),
            most_tuples,
            orphans: VecDeque::new(),
            tasks: vec![TaskHabits::default(); plan.tasks.len()],
            notable_delay: plan.policy.timeout.map_or(Micros::MAX, |t| micros(t.nominal) / 32),
            ackers: plan.ackers(),
            lost_ledgers: None,
        }
    }

    /// Takes in `event`, which followed `earlier` in its step. Ending trees is up to the caller.
    pub fn observe(&mut self, at: Moment, event: &Event, earlier: &[Event]) {
        match event {
            Event::Emitted(emission @ Emission { root: Some(root), .. }) => {
                self.start_tree(at, *root, emission)
            }
            Event::Sent { to, tuple, anchors, .. } => {
                _ = self.send(at, *to, *tuple, anchors, earlier)
            }
            Event::CallBegan { tuple: Some(id), .. } => {
                if let Some(tuple) = self.tuples.get_mut(*id) {
                    tuple.hop.begin(at.time);
                }
            }
            Event::Executed { task, tuple } => self.execute(at, *task, tuple),
            Event::Acked { task, tuple, anchors } => _ = self.ack(at, *task, *tuple, anchors),
            Event::Failed { task, tuple, anchors } => self.fail(at, *task, *tuple, anchors),
            Event::AckerUpdated { task, root, input: AckerInput::Init, .. } => {
                if let Some(tree) = self.trees.get_mut(*root) {
                    tree.acker = Some(*task);
                }
            }
            Event::TimeoutReset { anchors, .. } => {
                self.each_tree(anchors, |tree| tree.renewed = true);
            }
            Event::Lost { tuple, cause, .. } => self.set_stage(*tuple, Stage::Lost(*cause)),
            Event::Fault { action: FaultAction::SkipAck, tuple: Some(tuple), .. } => {
                self.set_stage(*tuple, Stage::AckLost);
            }
            Event::Signalled { signal: Signal::HeldInWindow(tuple), .. } => {
                self.set_stage(tuple.id, Stage::InWindow);
            }
            Event::TaskDied { task, .. } => self.lose_task(at, *task),
            _ => {}
        }
    }

    pub fn start_tree(&mut self, at: Moment, root: RootId, emission: &Emission) {
        if self.trees.len() >= self.most_tuples / 2 {
            return;
        }
        let tree = PendingTree {
            task: emission.task,
            id: emission.message_id.clone().unwrap_or_default(),
            values: copy_values(&emission.values),
            emitted: at,
            renewed: false,
            has_unfollowed_tuples: false,
            reached: SmallVec::new(),
            members: Vec::new(),
            acker: None,
            suspect: None,
        };
        self.trees.insert(root, tree);
    }

    /// A tuple was sent after the events `earlier` in its step.
    #[inline(always)]
    pub fn send(
        &mut self,
        at: Moment,
        to: TaskIx,
        id: TupleId,
        anchors: &Anchors,
        earlier: &[Event],
    ) -> Option<Insight> {
        let is_awaited = match anchors {
            Anchors::Other(None) => return None,
            _ if self.tuples.len() >= self.most_tuples => {
                self.pass_over(to, anchors);
                return None;
            }
            Anchors::One(anchor) => self.join(anchor.root, id),
            Anchors::Other(Some(all)) => self.join_all(all, id),
        };
        self.tuples.insert(id, OpenTuple { hop: Hop::queued(to, at), anchors: anchors.clone() });
        if !is_awaited {
            self.orphan(id);
        }
        // Only the first copy follows its emit directly.
        let Some(Event::Emitted(emission)) = earlier.last() else { return None };
        match emission.parents[..] {
            [] => None,
            [only] if self.tuples.contains(only) => None,
            _ => self.check_parents(at, emission, anchors),
        }
    }

    /// There is no room to follow a tuple.
    #[cold]
    fn pass_over(&mut self, receiver: TaskIx, anchors: &Anchors) {
        self.tasks[receiver].has_forgotten_tuples = true;
        self.each_tree(anchors, |tree| tree.has_unfollowed_tuples = true);
    }

    /// Returns whether the tree is pending.
    #[inline(always)]
    fn join(&mut self, root: RootId, id: TupleId) -> bool {
        let Some(PendingTree { members, .. }) = self.trees.get_mut(root) else { return false };
        if members.len() == members.capacity() {
            make_room(members, &self.tuples);
        }
        members.push(id);
        true
    }

    #[inline(never)]
    fn join_all(&mut self, anchors: &[Anchor], id: TupleId) -> bool {
        anchors.iter().fold(false, |is_awaited, anchor| self.join(anchor.root, id) | is_awaited)
    }

    #[inline(never)]
    fn check_parents(&mut self, at: Moment, emit: &Emission, child: &Anchors) -> Option<Insight> {
        let habits = self.tasks[emit.task];
        let open = |parent: &TupleId| self.tuples.get(*parent);
        if habits.has_forgotten_tuples || emit.parents.iter().all(|id| open(id).is_some()) {
            return None;
        }
        // A parent that is not open may be untracked; but then it gave the child no root.
        if habits.gets_untracked {
            let inherited = emit.parents.iter().filter_map(open).flat_map(|p| p.anchors.as_slice());
            let roots: rustc_hash::FxHashSet<_> = inherited.map(|anchor| anchor.root).collect();
            if child.as_slice().iter().all(|anchor| roots.contains(&anchor.root)) {
                return None;
            }
        }
        self.doom(at, emit.task, child, Cause::EmitAfterAck);
        Some(Insight::EmitAfterAck)
    }

    #[inline(always)]
    pub fn execute(&mut self, at: Moment, task: TaskIx, tuple: &Delivery) {
        if tuple.anchors.is_none() {
            self.tasks[task].gets_untracked = true;
            return;
        }
        let Some(OpenTuple { hop, .. }) = self.tuples.get_mut(tuple.id) else { return };
        hop.execute(at, if hop.stage == Stage::AckLost { Stage::AckLost } else { Stage::Unacked });
        if at.time.saturating_sub(hop.sent.time) >= self.notable_delay {
            let delay = hop.slowest_part(at.time);
            self.suspect(&tuple.anchors, delay);
        }
    }

    #[inline(always)]
    pub fn ack(
        &mut self,
        at: Moment,
        task: TaskIx,
        id: TupleId,
        anchors: &Anchors,
    ) -> Option<Insight> {
        if anchors.is_none() {
            return None;
        }
        let Some(OpenTuple { hop, .. }) = self.tuples.remove(id) else {
            if self.tasks[task].has_forgotten_tuples {
                return None;
            }
            self.doom(at, task, anchors, Cause::DoubleAck);
            return Some(Insight::DoubleAck);
        };
        let held = hop.stage == Stage::Unacked && hop.executed.is_some_and(|e| e.step < at.step);
        held.then_some(Insight::HeldTupleAcked)
    }

    fn fail(&mut self, at: Moment, task: TaskIx, id: TupleId, anchors: &Anchors) {
        let by_fault = self.hop(id).is_some_and(|hop| hop.stage == Stage::Lost(Loss::Failed));
        self.set_stage(id, Stage::Failed);
        self.doom(at, task, anchors, if by_fault { Cause::MadeToFail } else { Cause::Failed });
    }

    fn lose_task(&mut self, at: Moment, task: TaskIx) {
        for OpenTuple { hop, .. } in self.tuples.values_mut() {
            if hop.task == task && hop.stage.is_open() {
                hop.stage = Stage::Lost(Loss::Crash);
            }
        }
        if self.ackers.contains(&task) {
            let blame = Blame { task, cause: Cause::LedgerLost, span: Micros::MAX, step: at.step };
            self.lost_ledgers = Some(blame);
            let its_trees = self.trees.values_mut().filter(|tree| tree.acker == Some(task));
            its_trees.for_each(|tree| tree.accuse(blame));
        }
    }

    fn set_stage(&mut self, id: TupleId, stage: Stage) {
        if let Some(tuple) = self.tuples.get_mut(id) {
            tuple.hop.stage = stage;
        }
    }

    #[inline(never)]
    fn doom(&mut self, at: Moment, task: TaskIx, anchors: &Anchors, cause: Cause) {
        self.suspect(anchors, Blame { task, cause, span: Micros::MAX, step: at.step });
    }

    #[inline(never)]
    fn suspect(&mut self, anchors: &Anchors, blame: Blame) {
        self.each_tree(anchors, |tree| tree.accuse(blame));
    }

    fn each_tree(&mut self, anchors: &Anchors, change: impl Fn(&mut PendingTree)) {
        for anchor in anchors.as_slice() {
            self.trees.get_mut(anchor.root).map(&change);
        }
    }

    #[inline(never)]
    fn orphan(&mut self, id: TupleId) {
        self.orphans.push_back(id);
        if self.orphans.len() > ORPHAN_LIMIT
            && let Some(oldest) = self.orphans.pop_front()
            && let Some(OpenTuple { hop, anchors }) = self.tuples.get(oldest)
            && !anchors.as_slice().iter().any(|anchor| self.trees.contains(anchor.root))
        {
            let may_be_acked = !matches!(hop.stage, Stage::Lost(_) | Stage::AckLost);
            self.tasks[hop.task].has_forgotten_tuples |= may_be_acked;
            self.tuples.remove(oldest);
        }
    }

    /// Stops following a tree. Its open tuples are remembered for a while yet.
    pub fn end(&mut self, root: RootId) -> Option<PendingTree> {
        let tree = self.trees.remove(root)?;
        for &member in &tree.members {
            if self.tuples.contains(member) {
                self.orphan(member);
            }
        }
        Some(tree)
    }

    pub fn hop(&self, id: TupleId) -> Option<&Hop> {
        self.tuples.get(id).map(|tuple| &tuple.hop)
    }

    pub fn tree(&self, root: RootId) -> Option<&PendingTree> {
        self.trees.get(root)
    }

    pub fn tree_mut(&mut self, root: RootId) -> Option<&mut PendingTree> {
        self.trees.get_mut(root)
    }

    /// In no particular order.
    pub fn pending(&self) -> impl Iterator<Item = (RootId, &PendingTree)> {
        self.trees.iter()
    }

    /// The pending trees that pass a test, oldest first.
    pub fn roots_where(&self, wanted: impl Fn(&PendingTree) -> bool) -> Vec<RootId> {
        let mut trees: Vec<_> = self.pending().filter(|(_, tree)| wanted(tree)).collect();
        trees.sort_unstable_by_key(|(root, tree)| (tree.emitted, *root));
        trees.into_iter().map(|(root, _)| root).collect()
    }

    /// The tuples that a tree still waits for, oldest first.
    pub fn open_hops<'a>(&'a self, tree: &'a PendingTree) -> impl Iterator<Item = &'a Hop> {
        tree.members.iter().filter_map(|&member| self.hop(member))
    }

    /// Every tracked tuple that a task has executed and not acked.
    pub fn held_by(&self, task: TaskIx) -> impl Iterator<Item = &Hop> {
        let hops = self.tuples.iter().map(|(_, tuple)| &tuple.hop);
        hops.filter(move |hop| {
            hop.task == task && matches!(hop.stage, Stage::Unacked | Stage::InWindow)
        })
    }

    /// Whoever doomed the tree, or else held it up longest.
    pub fn blame(&self, tree: &PendingTree, now: Micros) -> Blame {
        let open = self.open_hops(tree).map(|hop| hop.blame(now));
        let weight = |blame: &Blame| match blame.cause {
            Cause::Dropped | Cause::Crash | Cause::AckLost => Micros::MAX,
            _ => blame.span,
        };
        let doomed = tree.suspect.filter(|s| s.span == Micros::MAX && s.cause != Cause::LedgerLost);
        let worst = || open.chain(tree.suspect).min_by_key(|b| std::cmp::Reverse(weight(b)));
        // A tree that no acker has heard of began while its acker was down.
        let unheard = self.lost_ledgers.filter(|_| tree.acker.is_none());
        doomed.or_else(worst).or(unheard).unwrap_or(Blame {
            task: tree.task,
            cause: if tree.has_unfollowed_tuples { Cause::Unfollowed } else { Cause::AcksUnderWay },
            span: now.saturating_sub(tree.emitted.time),
            step: tree.emitted.step,
        })
    }
}

/// A tree that never ends must not grow with every tuple that it ever had.
#[inline(never)]
fn make_room(members: &mut Vec<TupleId>, open: &IdMap<TupleId, OpenTuple>) {
    if members.len() >= 64 {
        members.retain(|member| open.contains(*member));
    }
    members.reserve(members.len().max(FIRST_MEMBERS));
}

impl PendingTree {
    fn accuse(&mut self, blame: Blame) {
        if self.suspect.is_none_or(|suspect| blame.span > suspect.span) {
            self.suspect = Some(blame);
        }
    }
}
