//! The recent tuple trees of a run, for the debugger to show.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::hop::{Blame, Cause, Hop, Moment, Stage};
use super::tracker::Tracker;
use crate::engine::{Emission, Event, Loss, Micros, Observer, Outcome, Step};
use crate::plan::{EdgeIx, Plan, StreamIx, TaskIx};
use crate::topology::{Anchors, RootId, Signal, TupleId, Value, Values};

/// Remembers how tuples descend from one another, within a fixed number of tuples.
#[derive(Clone, Debug)]
pub(crate) struct Trees {
    capacity: usize,
    tracker: Tracker,
    tuples: FxHashMap<TupleId, TupleRecord>,
    messages: FxHashMap<RootId, MessageRecord>,
    /// For each message id, its last attempt, if that was not acked.
    unsettled: FxHashMap<(TaskIx, Value), RootId>,
}

/// Unacked tuples beyond these are not followed, and so get no blame.
const MOST_UNACKED: usize = 195_000;

/// One delivery: an emit that reaches three tasks makes three.
#[derive(Clone, Debug)]
pub(crate) struct TupleRecord {
    pub id: TupleId,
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

impl Trees {
    /// Beyond `capacity` tuples, the oldest are forgotten, those of acked messages first.
    pub fn new(plan: &Arc<Plan>, capacity: usize) -> Self {
        Self {
            capacity,
            tracker: Tracker::new(plan, MOST_UNACKED),
            tuples: FxHashMap::default(),
            messages: FxHashMap::default(),
            unsettled: FxHashMap::default(),
        }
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

    /// Who made a message fail, or keeps it pending at `now`.
    pub fn blame(&self, root: RootId, now: Micros) -> Option<Blame> {
        let pending = self.tracker.tree(root).map(|tree| self.tracker.blame(tree, now));
        pending.or_else(|| self.message(root)?.blame)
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

    fn start_message(&mut self, at: Moment, emission: &Emission) {
        let (Some(root), Some(id)) = (emission.root, &emission.message_id) else { return };
        let earlier = self.unsettled.remove(&(emission.task, id.clone()));
        let message = MessageRecord {
            root,
            task: emission.task,
            id: id.clone(),
            emitted: at,
            attempt: earlier.and_then(|root| self.message(root)).map_or(1, |m| m.attempt + 1),
            ledger: None,
            outcome: None,
            ended: None,
            blame: None,
            earlier,
            first_tuple: None,
        };
        self.messages.insert(root, message);
    }

    fn end_message(&mut self, at: Moment, root: RootId, outcome: Outcome) {
        let blame = if outcome == Outcome::Acked { None } else { self.blame(root, at.time) };
        self.tracker.end(root);
        let Some(message) = self.messages.get_mut(&root) else { return };
        (message.outcome, message.ended, message.blame) = (Some(outcome), Some(at), blame);
        if outcome != Outcome::Acked {
            self.unsettled.insert((message.task, message.id.clone()), root);
        }
    }

    /// Records a copy of `source`, which is an emit or what a relay took.
    fn send(&mut self, at: Moment, sent: &Event, source: &Event, first_copy: TupleId) {
        let Event::Sent { to, edge, tuple: id, anchors, .. } = sent else { return };
        let (stream, values, parents, root) = match source {
            Event::Emitted(emit) => (emit.stream, &emit.values, emit.parents.clone(), emit.root),
            Event::Executed { tuple, .. } => {
                (tuple.stream, &tuple.values, SmallVec::from_slice(&[tuple.id]), None)
            }
            _ => return,
        };
        for parent in &parents {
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
            edge: *edge,
            stream,
            values: values.clone(),
            anchors: anchors.clone(),
            parents,
            children: SmallVec::new(),
            hop: Hop::queued(*to, at),
            first_copy,
            copies: Vec::new(),
        };
        self.tuples.insert(*id, record);
    }

    fn update_hop(&mut self, at: Moment, event: &Event) -> Option<()> {
        let (id, stage) = match event {
            Event::CallBegan { tuple, .. } => ((*tuple)?, Stage::Executing),
            Event::Executed { tuple, .. } => (tuple.id, Stage::Executed),
            Event::Acked { tuple, .. } => (*tuple, Stage::Acked),
            Event::Failed { tuple, .. } => (*tuple, Stage::Failed),
            Event::Lost { tuple, cause, .. } => (*tuple, Stage::Lost(*cause)),
            Event::Fault { tuple, .. } => ((*tuple)?, self.tracker.hop((*tuple)?)?.stage),
            Event::Signalled { signal: Signal::HeldInWindow(tuple), .. } => {
                (tuple.id, Stage::InWindow)
            }
            _ => return None,
        };
        let hop = &mut self.tuples.get_mut(&id)?.hop;
        match (self.tracker.hop(id), event) {
            (Some(tracked), _) => *hop = *tracked,
            (None, Event::CallBegan { .. }) => hop.begin(at.time),
            (None, Event::Executed { .. }) => hop.execute(at, stage),
            (None, _) => hop.stage = stage,
        }
        if matches!(event, Event::Lost { .. }) {
            hop.left_queue(at.time);
        }
        Some(())
    }

    fn lose_task(&mut self, at: Moment, task: TaskIx) {
        for TupleRecord { hop, .. } in self.tuples.values_mut() {
            if hop.task == task && hop.stage.is_open() {
                hop.stage = Stage::Lost(Loss::Crash);
            }
        }
        for root in self.tracker.roots_where(|tree| tree.task == task) {
            self.end_message(at, root, Outcome::Failed);
            if let Some(message) = self.messages.get_mut(&root) {
                message.blame =
                    Some(Blame { task, cause: Cause::SpoutDied, span: 0, step: at.step });
            }
        }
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
        for (index, event) in events.iter().enumerate() {
            self.tracker.observe(at, event, &events[..index]);
            self.update_hop(at, event);
            match event {
                Event::Executed { .. } => (source, first_copy) = (Some(event), None),
                Event::Emitted(emission) => {
                    (source, first_copy) = (Some(event), None);
                    self.start_message(at, emission);
                }
                Event::Sent { tuple, .. } => {
                    if let Some(source) = source {
                        self.send(at, event, source, *first_copy.get_or_insert(*tuple));
                    }
                }
                Event::AckerUpdated { root, ledger, .. } => {
                    if let Some(message) = self.messages.get_mut(root) {
                        message.ledger = Some(*ledger);
                    }
                }
                Event::MessageEnded { root: Some(root), outcome, .. } => {
                    self.end_message(at, *root, *outcome);
                }
                Event::TaskDied { task, .. } => self.lose_task(at, *task),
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
