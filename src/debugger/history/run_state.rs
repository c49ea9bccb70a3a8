//! All that is known of a run at one step, and replaying the log on it.

use std::time::Instant;

use rustc_hash::FxHashSet;

use super::log::Log;
use crate::debugger::Heading;
use crate::debugger::search::Search;
use crate::debugger::summary::Summary;
use crate::engine::{Divergence, Entry, Event, EventKinds, Observer, Step, World};
use crate::memory::{Holder, value_bytes};
use crate::plan::ExecutorIx;
use crate::topology::TupleId;

/// The engine's state, and what the debugger has learned on the way to it.
pub(in crate::debugger) struct RunState {
    pub world: World,
    pub summary: Summary,
}

/// Where a slice of a move forwards ends at the latest. If it ends earlier, it is asked for again.
#[derive(Clone, Copy)]
pub(in crate::debugger) struct Limit {
    pub until: u64,
    pub deadline: Instant,
}

impl RunState {
    pub fn step(&self) -> u64 {
        self.summary.at.step
    }

    pub fn queued_ids(&self, executors: impl Iterator<Item = ExecutorIx>) -> FxHashSet<TupleId> {
        executors.flat_map(|at| self.world.queued(at)).map(|it| it.tuple.id).collect()
    }

    pub(super) fn copy(&self) -> Self {
        Self { world: self.world.checkpoint(), summary: self.summary.clone() }
    }

    pub(super) fn replay(
        &mut self,
        log: &Log,
        Limit { until, deadline }: Limit,
        search: Option<&mut Search>,
    ) -> Result<(), Divergence> {
        // Going back to a hit that a long turn has passed costs more than a few single steps.
        let stops_at_hit = search.as_ref().is_some_and(|it| it.heading == Heading::Forward);
        let longest = if stops_at_hit && self.summary.has_details() { 1 } else { u64::MAX };
        let (until, observers) =
            (until.min(log.newest()), &mut Observers(&mut self.summary, search));
        while let step = observers.0.at.step
            && step < until
        {
            log.play(step, longest.min(until - step), &mut self.world, observers)?;
            if observers.wants_pause() || Instant::now() >= deadline {
                break;
            }
        }
        if observers.0.at.step == log.newest() && observers.0.status.is_none() {
            log.play_end(&mut self.world, observers)?;
        }
        Ok(())
    }
}

/// A search reads the summary of each step, so the two cannot be separate observers.
pub(super) struct Observers<'a>(pub &'a mut Summary, pub Option<&'a mut Search>);

impl Observer for Observers<'_> {
    fn wants(&self) -> EventKinds {
        self.0.wants()
            | EventKinds::ALL.only_if(self.1.as_ref().is_some_and(|it| it.needs_every_step))
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        self.0.step(step, events);
        if let Some(search) = &mut self.1
            && (search.needs_every_step || self.0.is_notable)
        {
            search.examine(step, events, self.0);
        }
    }

    fn entry(&mut self, entry: &Entry) {
        self.0.entry(entry);
    }

    fn wants_pause(&self) -> bool {
        self.1.as_deref().is_some_and(Search::wants_pause)
    }

    fn held_memory(&self) -> Option<Holder> {
        let Summary { traffic, trees, findings, .. } = &*self.0;
        let rows = traffic.edges.iter().flat_map(|edge| &edge.rows).flat_map(|row| &row.values);
        let bytes = value_bytes(rows).max(value_bytes(trees.tuples().flat_map(|it| &it.values)));
        findings.held_memory().max(Some(Holder { bytes, name: "the debugger's history".into() }))
    }
}
