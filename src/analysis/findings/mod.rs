//! Watches a run for the mistakes that Storm users make, and names their causes.
//!
//! Each module is one detector. All of them keep only counters and what is still in flight.

mod acking;
mod batches;
mod deadlock;
mod emits;
mod errors;
mod log;
mod pending;
mod recent;
mod replays;
mod skew;
mod ticks;
mod timeouts;

use std::cmp::Reverse;
use std::sync::Arc;

use super::hop::{Blame, Cause, Moment};
use super::lint::lint;
use super::tracker::{Insight, Tracker};
use crate::engine::{
    AckerInput, Control, Delivery, Emission, Event, Observer, Outcome, Status, Step, World,
};
use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::{Finding, FindingCode, RootId, Severity, Signal};
use log::Log;
pub(super) use skew::is_skewed;

/// So many tuples and their trees take 300 MB to follow, and just fit a size of `IdMap`.
const MOST_UNACKED: usize = 780_000;

/// The findings of a run at any step, lint included. Its memory stays flat on an endless run.
#[derive(Clone, Debug)]
pub(crate) struct Findings {
    /// What was known before the run.
    known: Arc<[Finding]>,
    shared: Shared,
    batches: batches::Batches,
    emits: emits::Emits,
    pending: pending::Pending,
    replays: replays::Replays,
    skew: skew::Skew,
    ticks: ticks::Ticks,
    timeouts: timeouts::Timeouts,
    /// By executor, the last step in which it sent a tuple.
    last_steps: Vec<u64>,
}

/// What every detector reads and writes.
#[derive(Clone, Debug)]
struct Shared {
    plan: Arc<Plan>,
    tracker: Tracker,
    log: Log,
    /// The step being observed.
    at: Moment,
}

impl Shared {
    fn node_of(&self, task: TaskIx) -> NodeIx {
        self.plan.tasks[task].node
    }
}

impl Findings {
    pub fn new(plan: &Arc<Plan>) -> Self {
        let mut known = lint(&plan.topology, plan.runtime);
        // A run shows whether anything is in fact emitted on an unread stream.
        known.retain(|finding| finding.code != FindingCode::NoSubscriber);
        Self {
            known: known.into(),
            shared: Shared {
                plan: Arc::clone(plan),
                tracker: Tracker::new(plan, MOST_UNACKED),
                log: Log::new(plan),
                at: Moment::default(),
            },
            batches: batches::Batches::new(plan),
            emits: emits::Emits::new(plan),
            pending: pending::Pending::new(plan),
            replays: replays::Replays::new(plan),
            skew: skew::Skew::new(plan),
            ticks: ticks::Ticks::new(plan),
            timeouts: timeouts::Timeouts::new(plan),
            last_steps: vec![0; plan.executors.len()],
        }
    }

    /// Adds what loading the scenario noticed.
    pub fn with(mut self, findings: Vec<Finding>) -> Self {
        self.known = findings.into_iter().chain(self.known.iter().cloned()).collect();
        self
    }

    /// Rises in each step in which an error or a warning appears.
    pub fn appeared(&self) -> u64 {
        self.shared.log.appeared()
    }

    /// The finding that last made [`appeared`](Self::appeared) rise.
    pub fn newest(&self) -> Option<(FindingCode, NodeIx)> {
        self.shared.log.newest()
    }

    /// Everything found so far: errors first, and then in the order of the steps that caused them.
    /// `world` must stand at the last step observed.
    pub fn current(&self, world: &World) -> Vec<Finding> {
        let Shared { plan, tracker, log, .. } = &self.shared;
        let mut log = log.clone();
        self.batches.conclude(world, &mut log);
        self.pending.conclude(plan, &mut log);
        self.skew.conclude(plan, self.shared.at.step, &mut log);
        self.ticks.conclude(plan, &mut log);
        timeouts::conclude(world, tracker, &mut log);
        deadlock::conclude(world, &self.last_steps, &mut log);

        let is_known = |found: &Finding| {
            let same = |it: &Finding| it.code == found.code && it.component == found.component;
            self.known.iter().any(same)
        };
        let mut findings = self.known.to_vec();
        findings.extend(log.into_findings().filter(|found| !is_known(found)));
        // An error known beforehand is likely the cause of the rest; such a warning is only a risk.
        let is_risk = |it: &Finding| it.step.is_none() && it.severity < Severity::Error;
        findings.sort_by_key(|it| (Reverse(it.severity), is_risk(it), it.step));
        findings
    }

    pub(super) fn tracker(&self) -> &Tracker {
        &self.shared.tracker
    }

    #[inline(never)]
    fn observe_step(&mut self, step: &Step, events: &[Event]) {
        for index in 0..events.len() {
            self.observe(events, index);
        }
        match step.executor {
            Some(executor) => self.ticks.observe(&mut self.shared, executor, events),
            // Only a control kills tasks.
            None => self.mourn(events),
        }
    }

    /// The events of nearly every step come first, and go straight to the tracker's methods.
    #[inline(always)]
    fn observe(&mut self, events: &[Event], index: usize) {
        match &events[index] {
            Event::Executed { task, tuple } => {
                self.shared.tracker.execute(self.shared.at, *task, tuple);
            }
            Event::Emitted(emission) => self.emitted(emission, events, index),
            Event::Sent { from, to, edge, tuple, anchors } => {
                let (shared, earlier) = (&mut self.shared, &events[..index]);
                if shared.tracker.send(shared.at, *to, *tuple, anchors, earlier).is_some() {
                    acking::emit_after_ack(shared, *from, earlier);
                }
                self.last_steps[shared.plan.tasks[*from].executor] = shared.at.step;
                self.skew.sent(shared, *edge, *to, earlier);
            }
            Event::Acked { task, tuple, anchors } => {
                let shared = &mut self.shared;
                match shared.tracker.ack(shared.at, *task, *tuple, anchors) {
                    Some(Insight::DoubleAck) => acking::double_ack(shared, *task, *tuple, events),
                    Some(Insight::HeldTupleAcked) => {
                        self.batches.held_tuple_acked(shared.at, *task)
                    }
                    _ => {}
                }
                self.replays.processed(shared, *task, anchors);
                self.batches.acked(shared.at, *task, *tuple, events);
            }
            _ => self.observe_seldom(events, index),
        }
    }

    #[inline(always)]
    fn emitted(&mut self, emission: &Emission, events: &[Event], index: usize) {
        let shared = &mut self.shared;
        if let Some(root) = emission.root {
            shared.tracker.start_tree(shared.at, root, emission);
        }
        self.emits.emitted(shared, emission, events, index);
        self.pending.emitted(shared, emission);
        self.batches.emitted(shared.at, emission.task);
        if emission.root.is_some() && !self.replays.emitted(shared, emission) {
            self.timeouts.fresh_message(shared, emission.task);
        }
    }

    #[inline(never)]
    fn observe_seldom(&mut self, events: &[Event], index: usize) {
        let (event, shared) = (&events[index], &mut self.shared);
        shared.tracker.observe(shared.at, event, &events[..index]);
        match event {
            Event::MessageEnded { task, root: Some(root), outcome, .. } => {
                self.end(*root, *outcome);
                self.pending.ended(&self.shared.plan, *task);
            }
            Event::Signalled { task, signal } => match signal {
                Signal::GaveUp(id) => self.replays.gave_up(shared, *task, id),
                Signal::ReportError(message) => errors::reported(shared, *task, message),
                Signal::Asynchronous => errors::asynchronous(shared, *task),
                _ => {}
            },
            Event::Error { task, message } => errors::thrown(shared, *task, message, events),
            Event::Control(Control::Finish(Status::Stalled)) => self.stall(),
            _ => {}
        }
    }

    fn mourn(&mut self, events: &[Event]) {
        // Bolts first: what they held is lost only if its message is no longer pending.
        for event in events {
            if let Event::TaskDied { task, state, .. } = event {
                self.batches.died(&mut self.shared, *task, state.as_ref());
            }
        }
        for event in events {
            if let Event::TaskDied { task, .. } = event {
                self.bury(*task);
            }
        }
    }

    fn end(&mut self, root: RootId, outcome: Outcome) {
        let shared = &mut self.shared;
        let blame = shared.tracker.tree(root).filter(|_| outcome != Outcome::Acked);
        let blame = blame.map(|tree| shared.tracker.blame(tree, shared.at.time));
        if outcome == Outcome::TimedOut
            && let Some(blame) = blame
        {
            self.batches.starved(shared, &self.pending, root, blame);
            self.timeouts.timed_out(shared, &self.pending, root, blame);
        }
        let Some(tree) = shared.tracker.end(root) else { return };
        match blame {
            Some(blame) => self.replays.failed(shared, root, tree, blame),
            None => self.replays.acked(shared, root),
        }
    }

    /// The trees of a dead spout end without a word; a durable one sends their rows again.
    fn bury(&mut self, task: TaskIx) {
        let shared = &mut self.shared;
        self.ticks.reset(shared.plan.tasks[task].executor);
        self.pending.reset(shared.plan.tasks[task].executor);
        for root in shared.tracker.roots_where(|tree| tree.task == task) {
            let Some(tree) = shared.tracker.end(root) else { continue };
            let blame = Blame { task, cause: Cause::SpoutDied, span: 0, step: shared.at.step };
            self.replays.failed(shared, root, tree, blame);
        }
    }

    fn stall(&mut self) {
        let shared = &mut self.shared;
        for root in shared.tracker.roots_where(|_| true) {
            let Some(tree) = shared.tracker.tree(root) else { continue };
            let blame = shared.tracker.blame(tree, shared.at.time);
            self.batches.starved(shared, &self.pending, root, blame);
            timeouts::stalled(shared, &self.pending, root, blame);
        }
    }
}

impl Observer for Findings {
    #[inline(always)]
    fn step(&mut self, step: &Step, events: &[Event]) {
        self.shared.at = Moment::from(step);
        // Half of all steps are these, and they tell nothing new.
        if !matches!(events, [Event::AckerUpdated { input: AckerInput::Ack, .. }]) {
            self.observe_step(step, events);
        }
    }
}

/// The tuple that a step executes, which is its cause.
#[inline]
fn input_of(events: &[Event]) -> Option<&Delivery> {
    match events.first()? {
        Event::Executed { tuple, .. } => Some(tuple),
        _ => None,
    }
}
