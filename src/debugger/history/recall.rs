//! Fetches what is older than the details of the step on view, by replaying where it happened.

use std::cell::LazyCell;
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::{Limit, RunState, Timeline};
use crate::analysis::{Stage, TreeScope, Trees};
use crate::debugger::Error;
use crate::debugger::steps::{roots_of, tuple_of};
use crate::plan::{EdgeIx, IxRange, TaskIx};
use crate::topology::{RootId, TupleId};

/// A tree counts as resting when its ledgers have not changed in this many steps.
const RESTING_STEPS: u64 = 32_768;

/// What is about to be drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// The latest tuples of these edges.
    Tuples(Vec<EdgeIx>),
    /// The tree of this tuple, or of the step on view.
    Tree(Option<TupleId>),
    /// The states of these tasks.
    State(IxRange<TaskIx>),
}

/// A replay, beside the view, that ends by adding to the view's summary.
pub(in crate::debugger) struct Recall {
    wanted: Wanted,
    /// What is recorded of the trees.
    roots: FxHashSet<RootId>,
    tuple: Option<TupleId>,
    from: u64,
    until: u64,
    /// Made when the work begins, since the user has often moved on by then.
    state: Option<RunState>,
}

impl Recall {
    /// What must be replayed for `wanted`, if anything. `under_way` goes on if it is for the same.
    pub fn resume(under_way: Option<Self>, wanted: Wanted, timeline: &Timeline) -> Option<Self> {
        if under_way.as_ref().is_some_and(|it| it.wanted == wanted) {
            return under_way;
        }
        let summary = &timeline.view().summary;
        let tuple = match wanted {
            Wanted::Tuples(ref edges) => {
                let gap = edges.iter().find_map(|&edge| summary.traffic.edges[edge].gap())?;
                let (roots, from, until) = (FxHashSet::default(), gap.start, gap.end);
                return Some(Self { wanted, roots, tuple: None, from, until, state: None });
            }
            Wanted::State(ref tasks) => {
                let (roots, from, until) = (FxHashSet::default(), 0, 0);
                let is_lacking = timeline.lacks_state(tasks);
                return is_lacking.then_some(Self {
                    wanted,
                    roots,
                    tuple: None,
                    from,
                    until,
                    state: None,
                });
            }
            Wanted::Tree(tuple) => tuple.or_else(|| summary.events.iter().find_map(tuple_of)),
        };
        let sent_at = tuple.and_then(|id| summary.sent_at(id));
        let mut roots: FxHashSet<_> = match tuple.and_then(|id| summary.trees.tuple(id)) {
            Some(known) => known.anchors.as_slice().iter().map(|anchor| anchor.root).collect(),
            None if sent_at.is_some() => {
                return Some(Self::of_trees(wanted, timeline, FxHashSet::default(), tuple));
            }
            None => summary.events.iter().flat_map(roots_of).collect(),
        };
        roots.retain(|&root| !summary.trees.has_tree(root));
        (!roots.is_empty()).then(|| Self::of_trees(wanted, timeline, roots, None))
    }

    /// Begins at the last checkpoint from before the tuple was sent and the messages were emitted.
    fn of_trees(
        wanted: Wanted,
        timeline: &Timeline,
        roots: FxHashSet<RootId>,
        tuple: Option<TupleId>,
    ) -> Self {
        let (summary, until) = (&timeline.view().summary, timeline.view().step());
        let emitted =
            roots.iter().filter_map(|&root| Some(summary.trees.message(root)?.emitted.step));
        let latest = emitted.chain(tuple.and_then(|id| summary.sent_at(id))).fold(until, u64::min);
        let is_before =
            |it: &&RunState| !roots.iter().any(|&root| it.summary.findings.is_pending(root));
        let from = timeline.checkpoints.up_to(latest.saturating_sub(1)).find(is_before);
        Self { wanted, from: from.map_or(0, RunState::step), roots, tuple, until, state: None }
    }

    /// The steps at which it began, stands and will end.
    pub fn progress(&self, timeline: &Timeline) -> (u64, u64, u64) {
        if let Wanted::State(_) = self.wanted {
            return timeline.rerun_progress().unwrap_or_default();
        }
        let now = self.state.as_ref().map_or(0, RunState::step);
        (self.from, now.max(self.from), self.until)
    }

    /// Does a part of the work, and returns what is left.
    pub fn advance(
        mut self,
        timeline: &mut Timeline,
        deadline: Instant,
    ) -> Result<Option<Self>, Error> {
        if let Wanted::State(tasks) = &self.wanted {
            timeline.fetch_state(tasks, deadline)?;
            return Ok(Self::resume(None, self.wanted, timeline));
        }
        let mut state = self.state.take().unwrap_or_else(|| {
            let mut state = timeline.restore(self.from);
            let scope = TreeScope::Only(self.roots.clone(), self.tuple);
            state.summary.trees = Trees::with_scope(scope, state.summary.trees.capacity);
            state
        });
        let (until, ledgers) = (self.until.min(state.step() + RESTING_STEPS), self.ledgers(&state));
        timeline.replay_copy(&mut state, Limit { until, deadline }, None)?;
        // Only a tuple's own record tells to which messages it belongs.
        let anchors = self.tuple.and_then(|id| state.summary.trees.tuple(id)).map(|it| &it.anchors);
        if let Some(anchors) = anchors.filter(|it| self.roots.is_empty() && !it.is_none()) {
            let roots = anchors.as_slice().iter().map(|anchor| anchor.root).collect();
            return Ok(Some(Self::of_trees(self.wanted, timeline, roots, self.tuple)));
        }
        let is_resting = state.step() == until && ledgers == self.ledgers(&state);
        if state.step() >= self.until || (is_resting && self.is_same_at(&state, timeline.view())) {
            return Ok(self.finish(state, timeline));
        }
        // A tuple may hang for millions of steps, which need no replay.
        let later = timeline.checkpoints.up_to(self.until);
        let mut later = later.take_while(|it| is_resting && it.step() > until);
        let unchanged = later.find(|it| self.is_same_at(&state, it)).map(RunState::step);
        drop(later);
        if let Some(step) = unchanged {
            let trees = state.summary.trees;
            state = timeline.restore(step);
            state.summary.trees = trees;
        }
        Ok(Some(Self { state: Some(state), ..self }))
    }

    fn ledgers(&self, state: &RunState) -> Vec<Option<u64>> {
        self.roots.iter().map(|&root| state.summary.trees.message(root)?.ledger).collect()
    }

    /// Whether the trees have begun in `state`, and nothing happens to them from there to `later`.
    fn is_same_at(&self, state: &RunState, later: &RunState) -> bool {
        let (trees, findings) = (&state.summary.trees, &later.summary.findings);
        let is_same_message = |&root: &RootId| {
            trees.message(root).is_some_and(|it| it.outcome.is_none() == findings.is_pending(root))
        };
        let mut open = trees.tuples().filter(|it| it.hop.stage.is_open());
        let queued = LazyCell::new(|| later.queued_ids(later.summary.plan.executors.ixs()));
        (self.tuple.is_some() || !self.roots.is_empty())
            && self.tuple.is_none_or(|id| trees.tuple(id).is_some())
            && self.roots.iter().all(is_same_message)
            && open.all(|it| match findings.unacked_hop(it.id) {
                Some(hop) => hop.stage == it.hop.stage,
                None => it.hop.stage == Stage::Queued && queued.contains(&it.id),
            })
    }

    fn finish(self, state: RunState, timeline: &mut Timeline) -> Option<Self> {
        tracing::debug!(wanted = ?self.wanted, self.from, until = state.step(), "recalled");
        let summary = &mut timeline.view_mut().summary;
        let Wanted::Tuples(edges) = &self.wanted else {
            summary.trees.merge(state.summary.trees);
            return None;
        };
        for &at in edges {
            let edge = &mut summary.traffic.edges[at];
            if edge.gap().is_some_and(|gap| gap.start >= self.from && gap.end <= self.until) {
                edge.fill_gap(&state.summary.traffic.edges[at], state.step());
            }
        }
        Self::resume(None, self.wanted, timeline)
    }
}
