//! The tuple trees of a run, for the debugger to show.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Findings;
use super::hop::{Blame, Cause, Hop, Moment, Stage};
use super::tracker::PendingTree;
use crate::engine::{Emission, Event, Micros, Observer, Outcome, Step};
use crate::plan::{EdgeIx, StreamIx, TaskIx};
use crate::topology::{Anchors, RootId, TupleId, Value, Values};

/// Remembers how tuples descend from one another. It can begin at any step of a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trees {
    /// Beyond this many tuples, the oldest are forgotten, those of acked messages first.
    pub capacity: usize,
    scope: TreeScope,
    tuples: FxHashMap<TupleId, TupleRecord>,
    messages: FxHashMap<RootId, MessageRecord>,
    /// For each message id, its last attempt, if that was not acked.
    unsettled: FxHashMap<(TaskIx, Value), RootId>,
}

/// What [`Trees`] record.
#[derive(Clone, Debug, Default)]
pub(crate) enum TreeScope {
    /// Messages that failed and their replays, without tuples. A sound run pays nothing for it.
    #[default]
    Failures,
    Everything,
    /// The trees of these roots, and this tuple with its descendants.
    Only(FxHashSet<RootId>, Option<TupleId>),
}

/// One delivery: an emit that reaches three tasks makes three.
#[derive(Clone, Debug)]
pub(crate) struct TupleRecord {
    pub id: TupleId,
    pub from: TaskIx,
    pub edge: EdgeIx,
    pub stream: StreamIx,
    pub values: Values,
    pub anchors: Anchors,
    /// What it is anchored to; behind one of Flink's maps or merges, the tuple that went in.
    pub parents: SmallVec<[TupleId; 2]>,
    pub children: SmallVec<[TupleId; 2]>,
    pub hop: Hop,
    /// The first copy of the same emit.
    first_copy: TupleId,
    /// In the first copy, all the others.
    copies: Vec<TupleId>,
}

/// One attempt at a tracked spout message.
#[derive(Clone, Debug)]
pub(crate) struct MessageRecord {
    pub root: RootId,
    pub task: TaskIx,
    pub id: Value,
    pub emitted: Moment,
    /// From 1.
    pub attempt: u64,
    /// The acker's XOR value, once it has heard of the tree.
    pub ledger: Option<u64>,
    /// `None` while it is pending. A message whose spout died counts as failed.
    pub outcome: Option<Outcome>,
    pub ended: Option<Moment>,
    /// Who is responsible, if it failed or timed out.
    pub blame: Option<Blame>,
    earlier: Option<RootId>,
    first_tuple: Option<TupleId>,
}

/// A tuple's relatives.
#[derive(Clone, Debug)]
pub(crate) struct Tree<'a> {
    /// The spout messages that wait for it; none if it is untracked.
    pub messages: Vec<&'a MessageRecord>,
    /// Depth first. A tuple with several parents appears under the first.
    pub rows: Vec<TreeRow<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TreeRow<'a> {
    pub depth: usize,
    pub tuple: &'a TupleRecord,
}

impl MessageRecord {
    fn new(root: RootId, task: TaskIx, id: &Value, emitted: Moment) -> Self {
        Self {
            root,
            task,
            id: id.clone(),
            emitted,
            attempt: 1,
            ledger: None,
            outcome: None,
            ended: None,
            blame: None,
            earlier: None,
            first_tuple: None,
        }
    }
}

impl Findings {
    /// Who keeps a message pending at `now`; `None` if it is not pending.
    pub fn blame(&self, root: RootId, now: Micros) -> Option<Blame> {
        self.tracker().tree(root).map(|tree| self.tracker().blame(tree, now))
    }

    pub fn is_pending(&self, root: RootId) -> bool {
        self.tracker().tree(root).is_some()
    }

    /// Where a tracked tuple is, until it has been acked; perhaps `None` while it is queued.
    pub fn unacked_hop(&self, tuple: TupleId) -> Option<Hop> {
        self.tracker().hop(tuple).copied()
    }
}

impl Trees {
    pub fn with_scope(scope: TreeScope, capacity: usize) -> Self {
        Self { capacity, scope, ..Self::default() }
    }

    /// Forgets all but the failures, which every scope records, and goes on with this scope.
    pub fn reset(&mut self, scope: TreeScope) {
        (self.scope, self.tuples) = (scope, FxHashMap::default());
        self.messages.retain(|_, message| {
            (message.ledger, message.first_tuple) = (None, None);
            message.attempt > 1 || message.outcome.is_some_and(|it| it != Outcome::Acked)
        });
        self.messages.shrink_to_fit();
    }

    /// Whether a step in which nothing fails can be left out.
    pub fn is_idle(&self) -> bool {
        matches!(self.scope, TreeScope::Failures) && self.messages.is_empty()
    }

    pub fn is_selective(&self) -> bool {
        matches!(self.scope, TreeScope::Only(..))
    }

    /// Adds the trees that `other` has recorded up to the same step.
    pub fn merge(&mut self, other: Self) {
        self.tuples.extend(other.tuples);
        for (root, theirs) in other.messages {
            let ours = self.messages.entry(root).or_insert_with(|| theirs.clone());
            (ours.ledger, ours.first_tuple) = (theirs.ledger, theirs.first_tuple);
        }
    }

    /// In no particular order.
    pub fn tuples(&self) -> impl Iterator<Item = &TupleRecord> {
        self.tuples.values()
    }

    pub fn tuple(&self, id: TupleId) -> Option<&TupleRecord> {
        self.tuples.get(&id)
    }

    pub fn message(&self, root: RootId) -> Option<&MessageRecord> {
        self.messages.get(&root)
    }

    /// The attempts before this one, latest first.
    pub fn earlier_attempts(&self, message: &MessageRecord) -> Vec<&MessageRecord> {
        let before = |message: &MessageRecord| self.message(message.earlier?);
        std::iter::successors(before(message), |message| before(message)).collect()
    }

    /// Whether a message's tree was recorded from its first tuple on.
    pub fn has_tree(&self, root: RootId) -> bool {
        self.message(root).and_then(|it| self.tuple(it.first_tuple?)).is_some()
    }

    /// Everything that descends from the emits that a tuple descends from.
    pub fn tree_of(&self, id: TupleId) -> Option<Tree<'_>> {
        let anchors = self.tuple(id)?.anchors.as_slice();
        let messages = anchors.iter().filter_map(|anchor| self.message(anchor.root)).collect();
        Some(Tree { messages, rows: self.descendants(self.origins(id)) })
    }

    pub fn tree_of_root(&self, root: RootId) -> Option<Tree<'_>> {
        let message = self.message(root)?;
        let origins = message.first_tuple.map(|first| self.origins(first)).unwrap_or_default();
        Some(Tree { messages: vec![message], rows: self.descendants(origins) })
    }

    /// The oldest known ancestors of a tuple, with the other copies of their emits.
    fn origins(&self, id: TupleId) -> Vec<TupleId> {
        let (mut origins, mut seen, mut open) = (Vec::new(), FxHashSet::default(), vec![id]);
        while let Some(id) = open.pop() {
            let Some(tuple) = self.tuple(id).filter(|_| seen.insert(id)) else { continue };
            if tuple.parents.iter().any(|parent| self.tuples.contains_key(parent)) {
                open.extend(tuple.parents.iter().rev());
            } else {
                let first = self.tuple(tuple.first_copy).unwrap_or(tuple);
                origins.extend([first.id].iter().chain(&first.copies));
            }
        }
        origins
    }

    fn descendants(&self, origins: Vec<TupleId>) -> Vec<TreeRow<'_>> {
        let (mut rows, mut seen) = (Vec::new(), FxHashSet::default());
        let mut open: Vec<_> = origins.into_iter().rev().map(|id| (0, id)).collect();
        while let Some((depth, id)) = open.pop() {
            let Some(tuple) = self.tuple(id).filter(|_| seen.insert(id)) else { continue };
            rows.push(TreeRow { depth, tuple });
            open.extend(tuple.children.iter().rev().map(|&child| (depth + 1, child)));
        }
        rows
    }

    /// Takes from `findings`, which must not have seen this step yet, what its events do not tell:
    /// messages that began before the recording did, and who is to blame for those that fail.
    pub fn consult(&mut self, findings: &Findings, step: &Step, events: &[Event]) {
        let at = Moment::from(step);
        for event in events {
            match *event {
                Event::MessageEnded { root: Some(root), outcome, .. }
                    if outcome != Outcome::Acked =>
                {
                    if let Some(message) = self.pending_message(findings, root) {
                        message.blame = findings.blame(root, at.time);
                    }
                }
                Event::AckerUpdated { root, .. } | Event::MessageEnded { root: Some(root), .. }
                    if !matches!(self.scope, TreeScope::Failures) =>
                {
                    self.pending_message(findings, root);
                }
                Event::TaskDied { task, .. } => {
                    let blame = Blame { task, cause: Cause::SpoutDied, span: 0, step: at.step };
                    for &PendingTree { root, .. } in
                        findings.tracker().trees_where(|it| it.task == task)
                    {
                        if let Some(message) = self.pending_message(findings, root) {
                            message.blame = Some(blame);
                        }
                        self.end_message(at, root, Outcome::Failed);
                    }
                }
                _ => {}
            }
        }
    }

    fn pending_message(&mut self, findings: &Findings, root: RootId) -> Option<&mut MessageRecord> {
        if matches!(&self.scope, TreeScope::Only(roots, _) if !roots.contains(&root)) {
            return None;
        }
        if let Some(tree) = findings.tracker().tree(root) {
            let record = || MessageRecord::new(root, tree.task, &tree.id, tree.emitted);
            self.messages.entry(root).or_insert_with(record);
        }
        self.messages.get_mut(&root)
    }

    fn start_message(&mut self, at: Moment, emission: &Emission) {
        let (Some(root), Some(id)) = (emission.root, &emission.message_id) else { return };
        let earlier = self.unsettled.remove(&(emission.task, id.clone()));
        let is_wanted = match &self.scope {
            TreeScope::Failures => earlier.is_some(),
            TreeScope::Everything => true,
            TreeScope::Only(roots, _) => roots.contains(&root),
        };
        if is_wanted {
            let attempt = earlier.and_then(|root| self.message(root)).map_or(1, |m| m.attempt + 1);
            let message = MessageRecord::new(root, emission.task, id, at);
            self.messages.insert(root, MessageRecord { attempt, earlier, ..message });
        }
    }

    fn end_message(&mut self, at: Moment, root: RootId, outcome: Outcome) {
        let Some(message) = self.messages.get_mut(&root) else { return };
        (message.outcome, message.ended) = (Some(outcome), Some(at));
        if outcome != Outcome::Acked {
            self.unsettled.insert((message.task, message.id.clone()), root);
        }
    }

    /// Records a copy of `source`, which is an emit or what a relay took.
    fn send(&mut self, at: Moment, sent: &Event, source: &Event, first_copy: TupleId) {
        let Event::Sent { from, to, edge, tuple: id, anchors } = sent else { return };
        let (stream, values, parents, root) = match source {
            Event::Emitted(emit) => (emit.stream, &emit.values, &emit.parents[..], emit.root),
            Event::Executed { tuple, .. } => {
                (tuple.stream, &tuple.values, std::slice::from_ref(&tuple.id), None)
            }
            _ => return,
        };
        if let TreeScope::Only(roots, tuple) = &self.scope
            && *tuple != Some(*id)
            && !anchors.as_slice().iter().any(|anchor| roots.contains(&anchor.root))
            && !parents.iter().any(|parent| self.tuples.contains_key(parent))
        {
            return;
        }
        for parent in parents {
            if let Some(parent) = self.tuples.get_mut(parent) {
                parent.children.push(*id);
            }
        }
        if let Some(first) = self.tuples.get_mut(&first_copy) {
            first.copies.push(*id);
        } else if let Some(message) = root.and_then(|root| self.messages.get_mut(&root)) {
            message.first_tuple = Some(*id);
        }
        let record = TupleRecord {
            id: *id,
            from: *from,
            edge: *edge,
            stream,
            values: values.clone(),
            anchors: anchors.clone(),
            parents: SmallVec::from_slice(parents),
            children: SmallVec::new(),
            hop: Hop::queued(*to, at),
            first_copy,
            copies: Vec::new(),
        };
        self.tuples.insert(*id, record);
    }

    /// Keeps the newest three eighths of the capacity, and as many again of what went wrong or
    /// is unfinished, so that a tuple that hangs for a minute outlives millions that did not.
    fn forget(&mut self) {
        let share = self.capacity * 3 / 8;
        let troubled_root = |root| {
            self.message(root).is_some_and(|message| message.outcome != Some(Outcome::Acked))
        };
        let tuples = self.tuples.values().map(|tuple| {
            let troubled = tuple.hop.stage.is_open()
                || tuple.anchors.as_slice().iter().any(|anchor| troubled_root(anchor.root));
            (tuple.hop.sent.step, tuple.id, troubled)
        });
        let kept_tuples = survivors(tuples.collect(), share);
        let messages =
            self.messages.values().map(|m| (m.emitted.step, m.root, troubled_root(m.root)));
        let kept_messages = survivors(messages.collect(), share);

        self.tuples.retain(|id, _| kept_tuples.contains(id));
        for tuple in self.tuples.values_mut() {
            tuple.children.retain(|child| kept_tuples.contains(child));
        }
        self.messages.retain(|root, _| kept_messages.contains(root));
        self.unsettled.retain(|_, root| kept_messages.contains(root));
    }
}

/// The newest `share` of `(step, id, troubled)`, and the newest `share` troubled ones besides.
fn survivors<Id: Copy + Ord + std::hash::Hash>(
    mut entries: Vec<(u64, Id, bool)>,
    share: usize,
) -> FxHashSet<Id> {
    entries.sort_unstable_by(|left, right| right.cmp(left));
    let troubled = entries.iter().skip(share).filter(|(.., troubled)| *troubled).take(share);
    entries.iter().take(share).chain(troubled).map(|(_, id, _)| *id).collect()
}

impl Observer for Trees {
    fn step(&mut self, step: &Step, events: &[Event]) {
        let at = Moment::from(step);
        let (mut source, mut first_copy) = (None, None);
        let has_tuples = !matches!(self.scope, TreeScope::Failures);
        for event in events {
            if has_tuples
                && let Some((_, id, stage)) = Stage::after(event)
                && let Some(tuple) = self.tuples.get_mut(&id)
            {
                tuple.hop.advance(at, stage, !tuple.anchors.is_none());
            }
            match event {
                Event::Executed { .. } => (source, first_copy) = (Some(event), None),
                Event::Emitted(emission) => {
                    (source, first_copy) = (Some(event), None);
                    self.start_message(at, emission);
                }
                Event::Sent { tuple, .. } if has_tuples && let Some(source) = source => {
                    self.send(at, event, source, *first_copy.get_or_insert(*tuple));
                }
                Event::AckerUpdated { root, ledger, .. } if has_tuples => {
                    if let Some(message) = self.messages.get_mut(root) {
                        message.ledger = Some(*ledger);
                    }
                }
                Event::MessageEnded { root: Some(root), outcome, .. } => {
                    self.end_message(at, *root, *outcome);
                }
                Event::TaskDied { task, .. } => {
                    self.tuples.values_mut().for_each(|tuple| tuple.hop.lose_if_at(*task));
                }
                _ => {}
            }
            // One step may emit far more than there is room for.
            if self.tuples.len().max(self.messages.len()) > 2 * self.capacity {
                self.forget();
            }
        }
        if self.tuples.len().max(self.messages.len()) > self.capacity {
            self.forget();
        }
    }
}
