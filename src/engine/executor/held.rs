//! At least once on Flink: the inputs that a bolt has not acked, and an executor's part of a
//! checkpoint. `HeldTuples.java` follows the same rules in a real job.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::call::Call;
use super::instance::guarded;
use super::state::{DeferredCall, Pending};
use super::{Body, Executor};
use crate::engine::setup::NEVER;
use crate::engine::{Event, Micros, micros};
use crate::plan::TaskIx;
use crate::topology::{LogLevel, SavedState, Signal, Tuple, TupleId};

/// The pause before a failed tuple comes again doubles from the first to the longest.
const FIRST_PAUSE: Micros = 100_000;
const LONGEST_PAUSE: Micros = 10_000_000;

#[derive(Clone, Debug)]
pub(in crate::engine) struct HeldTuple {
    pub tuple: Tuple,
    pub failures: u64,
}

/// Flink has no way back to the spout, so a task retries its failed and overdue inputs by itself.
#[derive(Clone, Default)]
pub(in crate::engine) struct HeldTuples {
    /// Each with the time at which it times out or, if it has failed, comes again.
    by_id: BTreeMap<TupleId, (HeldTuple, Micros)>,
    failed: FxHashSet<TupleId>,
    timers: BTreeSet<(Micros, TupleId)>,
}

impl HeldTuples {
    fn insert(&mut self, held: HeldTuple, due: Micros) {
        self.timers.insert((due, held.tuple.id()));
        self.by_id.insert(held.tuple.id(), (held, due));
    }

    fn remove(&mut self, id: TupleId) -> Option<HeldTuple> {
        let (held, due) = self.by_id.remove(&id)?;
        self.timers.remove(&(due, id));
        Some(held)
    }

    /// Nothing that the bolt says of a failed tuple counts, until that has come again.
    pub fn release(&mut self, id: TupleId) -> Option<HeldTuple> {
        if self.failed.contains(&id) { None } else { self.remove(id) }
    }

    pub fn next_timer(&self) -> Micros {
        self.timers.first().map_or(NEVER, |(due, _)| *due)
    }
}

impl Call<'_> {
    /// Keeps a tracked input until the bolt acks it.
    pub(in crate::engine) fn hold_input(&mut self, input: HeldTuple) {
        let timeout = self.env.plan.input_timeout(self.state.node);
        if let Some(held) = self.state.held.as_mut().filter(|_| input.tuple.lineage.is_tracked()) {
            held.insert(input, timeout.map_or(NEVER, |it| self.now + micros(it)));
        }
    }

    pub(super) fn renew_input(&mut self, id: TupleId) {
        if let Some(input) = self.state.held.as_mut().and_then(|held| held.release(id)) {
            self.hold_input(input);
        }
    }

    /// `what` happened to the input, which comes again after a pause.
    pub(super) fn retry_input(&mut self, id: TupleId, what: &str) {
        let Some(held) = &mut self.state.held else { return };
        let Some(HeldTuple { tuple, failures }) = held.release(id) else { return };
        let retries = self.env.plan.policy.checkpoints.and_then(|it| it.retries);
        let (task, gives_up) = (tuple.task(), retries.is_some_and(|most| failures >= most));
        let signal = || match gives_up {
            true => Signal::Log(LogLevel::Error, format!("gave up on {tuple}, which {what}")),
            false => Signal::Log(LogLevel::Warn, format!("{tuple} {what}, and will come again")),
        };
        self.out.events.note(|| Event::Signalled { task, signal: signal() });
        if !gives_up {
            let pause = (FIRST_PAUSE << failures.min(16)).min(LONGEST_PAUSE);
            held.failed.insert(id);
            held.insert(HeldTuple { tuple, failures: failures + 1 }, self.now + pause);
        }
    }

    pub(super) fn fire_held_timer(&mut self) {
        let Some(held) = &mut self.state.held else { return };
        let Some(&(_, id)) = held.timers.first() else { return };
        if held.failed.remove(&id) {
            self.state.deferred.extend(held.remove(id).map(DeferredCall::Deliver));
            self.out.events.note(|| Event::Resumed);
        } else {
            self.retry_input(id, "timed out");
        }
    }

    /// Takes up what the last checkpoint had in flight, once the tasks have their state back.
    pub(super) fn resume_from_checkpoint(&mut self) {
        let Some(saved) = self.state.saved.clone() else { return };
        saved.in_state.iter().for_each(|input| self.hold_input(input.clone()));
        self.state.deferred.extend(saved.calls.iter().cloned());
    }
}

/// An executor's part of a checkpoint.
pub(in crate::engine) struct SavedExecutor {
    /// By task.
    pub states: Vec<Option<SavedState>>,
    /// The unacked inputs that those states hold.
    in_state: Vec<HeldTuple>,
    /// The deliveries and acks that are still owed.
    calls: Vec<DeferredCall>,
}

impl Executor {
    pub fn save<'q>(
        &self,
        queued: impl Iterator<Item = &'q Tuple>,
    ) -> Result<SavedExecutor, (TaskIx, String)> {
        let Self { state, body } = self;
        let save = |index: usize| match body {
            Body::Spout(it) => it.instances[index].0.as_ref().map_or(Ok(None), |it| it.save()),
            Body::Bolt(it) => it.instances[index].0.as_ref().map_or(Ok(None), |it| it.save()),
            Body::Acker(_) | Body::Relay { .. } => Ok(None),
        };
        let save = |index| guarded(|| save(index)).map_err(|it| (state.first_task + index, it));
        let states = (0..state.tasks.len()).map(save).collect::<Result<Vec<_>, _>>()?;

        let kept: FxHashSet<TupleId> =
            states.iter().flatten().flat_map(|it| &it.tuples).map(Tuple::id).collect();
        let (mut in_state, mut calls) = (Vec::new(), Vec::new());
        for held in state.held.iter() {
            for (id, (input, _)) in &held.by_id {
                match kept.contains(id) && !held.failed.contains(id) {
                    true => in_state.push(input.clone()),
                    false => calls.push(DeferredCall::Deliver(input.clone())),
                }
            }
        }
        let awaits_ack = |message: &Pending| {
            states[message.task - state.first_task].as_ref().is_some_and(|it| it.awaits_acks)
        };
        let is_owed = |call: &DeferredCall| match call {
            DeferredCall::Ack(message) => awaits_ack(message),
            other => matches!(other, DeferredCall::Deliver(_)),
        };
        let acks = state.uncovered.iter().filter(|it| awaits_ack(it)).cloned();
        calls.extend(state.deferred.iter().filter(|it| is_owed(it)).cloned());
        calls.extend(acks.map(DeferredCall::Ack));
        let deliver =
            |it: &Tuple| DeferredCall::Deliver(HeldTuple { tuple: it.clone(), failures: 0 });
        if let Body::Bolt(bolts) = body {
            // The tracked ones among them are held.
            calls.extend(
                bolts.under_way.values().filter(|it| !it.lineage.is_tracked()).map(deliver),
            );
        }
        calls.extend(queued.map(deliver));
        Ok(SavedExecutor { states, in_state, calls })
    }
}
