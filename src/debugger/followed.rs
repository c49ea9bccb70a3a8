//! A message with all its tuples and attempts, as something to follow from step to step.

use rustc_hash::FxHashSet;

use super::steps::{roots_of, sent_tuples, tuple_of};
use crate::analysis::{Tree, Trees};
use crate::engine::{Event, Outcome};
use crate::plan::TaskIx;
use crate::topology::{RootId, TupleId, Value};

/// Descent is followed as well as roots, since Flink and unreliable spouts track nothing.
pub(super) struct FollowedMessage {
    tuples: FxHashSet<TupleId>,
    roots: FxHashSet<RootId>,
    /// The messages that are not acked yet, and so may be sent again.
    unacked: Vec<(TaskIx, Value)>,
    /// No step before this one concerns it.
    pub first_step: u64,
    /// Whether no later step can concern it.
    pub is_finished: bool,
}

impl FollowedMessage {
    /// `None` if the trees have forgotten the tuple.
    pub fn of(trees: &Trees, tuple: TupleId) -> Option<Self> {
        let tree = trees.tree_of(tuple)?;
        let mut followed = Self {
            tuples: FxHashSet::default(),
            roots: FxHashSet::default(),
            unacked: Vec::new(),
            first_step: u64::MAX,
            is_finished: !tree.rows.iter().any(|row| row.tuple.hop.stage.is_open()),
        };
        followed.adopt(&tree);
        for message in &tree.messages {
            if message.outcome != Some(Outcome::Acked) {
                followed.unacked.push((message.task, message.id.clone()));
                followed.is_finished = false;
            }
            let earlier = trees.earlier_attempts(message).into_iter();
            earlier.filter_map(|it| trees.tree_of_root(it.root)).for_each(|it| followed.adopt(&it));
        }
        Some(followed)
    }

    fn adopt(&mut self, tree: &Tree<'_>) {
        for message in &tree.messages {
            self.roots.insert(message.root);
            self.first_step = self.first_step.min(message.emitted.step);
        }
        for row in &tree.rows {
            self.tuples.insert(row.tuple.id);
            self.first_step = self.first_step.min(row.tuple.hop.sent.step);
        }
    }

    /// Whether a step concerns the message, which grows by what the step sends.
    pub fn takes_part(&mut self, events: &[Event]) -> bool {
        let mut takes_part = false;
        for event in events {
            if let Event::Emitted(emit) = event
                && let Some(id) = &emit.message_id
                && self.unacked.iter().any(|it| (it.0, &it.1) == (emit.task, id))
            {
                self.roots.extend(emit.root);
            }
            if roots_of(event).any(|root| self.roots.contains(&root)) {
                takes_part = true;
                if let Event::Sent { tuple, .. } = event {
                    self.tuples.insert(*tuple);
                }
            }
            takes_part |= tuple_of(event).is_some_and(|tuple| self.tuples.contains(&tuple));
        }
        for sent in sent_tuples(events) {
            let is_child = match sent.source {
                Event::Emitted(emit) => emit.parents.iter().any(|it| self.tuples.contains(it)),
                relayed => tuple_of(relayed).is_some_and(|it| self.tuples.contains(&it)),
            };
            if is_child {
                self.tuples.insert(sent.id);
            }
            takes_part |= self.tuples.contains(&sent.id);
        }
        takes_part
    }
}
