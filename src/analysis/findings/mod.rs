//! Watches a run for the mistakes that Storm users make, and names their causes.
//!
//! Each module but `context` and `recent` is a detector, which keeps only counters and what
//! is still in flight. To add a finding, name it in [`FindingCode`] and raise it in a detector:
//! from [`Findings::observe`] if an event shows it, or from [`Findings::current`] if it is
//! judged when the run pauses. One that needs no run belongs in [`lint`](super::lint).

mod batches;
mod calls;
mod checkpoints;
mod context;
pub(super) mod deadlock;
mod emits;
mod hosted;
mod joins;
mod late_acks;
mod pending;
mod recent;
mod records;
mod repeats;
mod replays;
mod skew;
mod spouts;
mod ticks;
mod timeouts;
mod unexercised;

use std::cmp::Reverse;
use std::sync::Arc;

use super::Expectation;
use super::hop::{Blame, Cause, Moment};
use super::lint::lint;
use super::tracker::{AckKind, PendingTree, Tracker};
use crate::engine::{
    AckerInput, Control, Emission, Event, EventKinds, Observer, Outcome, Status, Step, World,
};
use crate::memory::{Holder, value_bytes};
use crate::plan::{NodeIx, Plan};
use crate::topology::{Finding, FindingCode, RootId, Severity, Signal};
use context::{Context, Stuck, input_of};
pub(crate) use skew::is_skewed;
pub(crate) use unexercised::Unexercised;

/// The findings of a run at any step, lint included. Its memory stays flat on an endless run.
#[derive(Clone, Debug)]
pub(crate) struct Findings {
    /// What was known before the run.
    known: Arc<[Finding]>,
    context: Context,
    batches: batches::Batches,
    emits: emits::Emits,
    hosted: hosted::HostReports,
    joins: joins::Joins,
    late_acks: late_acks::LateAcks,
    pending: pending::Pending,
    records: records::Records,
    repeats: repeats::Repeats,
    replays: replays::Replays,
    skew: skew::Skew,
    spouts: spouts::Spouts,
    ticks: ticks::Ticks,
    timeouts: timeouts::Timeouts,
    unexercised: Unexercised,
    /// By task, the last step in which it sent a tuple.
    last_sent: Vec<u64>,
}

impl Findings {
    pub fn new(plan: &Arc<Plan>) -> Self {
        let mut known = lint(&plan.topology, plan.runtime);
        // A run shows whether anything is in fact emitted on an unread stream.
        known.retain(|finding| finding.code != FindingCode::NoSubscriber);
        Self {
            known: known.into(),
            context: Context::new(plan),
            batches: batches::Batches::new(plan),
            emits: emits::Emits::new(plan),
            hosted: hosted::HostReports::default(),
            joins: joins::Joins::new(plan),
            late_acks: late_acks::LateAcks::new(plan),
            pending: pending::Pending::new(plan),
            records: records::Records::default(),
            repeats: repeats::Repeats::new(plan),
            replays: replays::Replays::new(plan),
            skew: skew::Skew::new(plan),
            spouts: spouts::Spouts::new(plan),
            ticks: ticks::Ticks::new(plan),
            timeouts: timeouts::Timeouts::new(plan),
            unexercised: Unexercised::default(),
            last_sent: vec![0; plan.tasks.len()],
        }
    }

    /// Adds what loading the scenario noticed.
    pub fn with(mut self, findings: Vec<Finding>) -> Self {
        self.known = findings.into_iter().chain(self.known.iter().cloned()).collect();
        self
    }

    /// Adds the scenario's expectations, for `never-exercised`.
    pub fn expecting(self, expectations: &[Expectation]) -> Self {
        Self {
            unexercised: Unexercised::new(&self.context.plan, expectations)
                .watched(&self.context.plan),
            ..self
        }
    }

    /// Rises in each step in which an error or a warning appears.
    pub fn appeared(&self) -> u64 {
        self.context.log.appeared
    }

    /// The finding that last made [`appeared`](Self::appeared) rise.
    pub fn newest(&self) -> Option<(FindingCode, NodeIx)> {
        self.context.log.newest
    }

    /// Everything found so far: errors first, and then in the order of the steps that caused them.
    /// `world` must stand at the last step observed.
    pub fn current(&self, world: &World) -> Vec<Finding> {
        let Context { plan, tracker, log, .. } = &self.context;
        let mut log = log.clone();
        self.batches.conclude(world, &mut log);
        let is_batch = |task| batches::batch_size(&world.state(task).unwrap_or_default()).is_some();
        self.late_acks.conclude(plan, tracker, world.now(), is_batch, &mut log);
        self.pending.conclude(plan, &mut log);
        self.records.conclude(plan, &mut log);
        self.skew.conclude(plan, world.steps(), &mut log);
        self.ticks.conclude(plan, &mut log);
        timeouts::conclude(world, tracker, &mut log);
        deadlock::conclude(world, &self.last_sent, &mut log);

        let is_known = |found: &Finding| {
            let same = |it: &Finding| it.code == found.code && it.component == found.component;
            self.known.iter().any(same)
        };
        let mut findings = self.known.to_vec();
        findings.extend(log.findings().filter(|found| !is_known(found)));
        findings.extend(self.unexercised.findings(world));
        // An error known beforehand is likely the cause of the rest; such a warning is only a risk.
        let is_risk = |it: &Finding| it.step.is_none() && it.severity < Severity::Error;
        findings.sort_by_key(|it| (Reverse(it.severity), is_risk(it), it.step));
        findings
    }

    pub(super) fn records(&self) -> &records::Records {
        &self.records
    }

    pub(super) fn tracker(&self) -> &Tracker {
        &self.context.tracker
    }

    /// The usual step of a bolt: it takes the next tuple, makes emits that are anchored to it and
    /// have a reader, and acks it. Returns false for any other step, which is still to be observed.
    #[inline(always)]
    fn observe_routine(&mut self, at: Moment, events: &[Event]) -> bool {
        let [Event::Executed { task, tuple: input }, effects @ .., Event::Acked { tuple, .. }] =
            events
        else {
            return false;
        };
        let is_routine = |event: &Event| match event {
            Event::Emitted(emit) => emit.parents[..] == [input.id] && self.emits.is_read(emit),
            other => matches!(other, Event::Sent { .. }),
        };
        if *tuple != input.id
            || !effects.iter().all(is_routine)
            || !self.context.tracker.execute_and_ack(at, *task, input)
        {
            return false;
        }
        if effects.is_empty() {
            self.batches.absorbed(at, *task, input);
        } else {
            self.batches.emitted(at, *task);
            for index in 0..effects.len() {
                self.observe_send(at, effects, index);
            }
        }
        self.replays.processed(&mut self.context, *task, &input.anchors);
        true
    }

    #[inline(always)]
    fn observe_send(&mut self, at: Moment, events: &[Event], index: usize) {
        if let Event::Sent { from, to, edge, tuple, anchors } = &events[index] {
            self.context.tracker.send(at, *to, *tuple, anchors);
            self.last_sent[*from] = at.step;
            self.skew.sent(&mut self.context, *edge, *to, &events[..index]);
            self.joins.sent(&mut self.context, *edge, &events[..index]);
        }
    }

    #[inline(never)]
    fn observe_each(&mut self, step: &Step, events: &[Event]) {
        (0..events.len()).for_each(|index| self.observe(events, index));
        match (step.executor, events.first()) {
            (None, _) => self.observe_deaths(events),
            (Some(executor), Some(tick @ (Event::TickDue { .. } | Event::Ticked { .. }))) => {
                self.ticks.observe(&mut self.context, executor, tick);
            }
            _ => {}
        }
    }

    fn observe_emit(&mut self, emit: &Emission, events: &[Event], index: usize) {
        let context = &mut self.context;
        let first_copy = match events.get(index + 1) {
            Some(Event::Sent { anchors, .. }) => Some(anchors),
            _ => None,
        };
        self.batches.emitted(context.at, emit.task);
        self.emits.emitted(context, emit, first_copy.is_some(), events);
        self.pending.emitted(context, emit);
        self.repeats.emitted(context, emit);
        if let Some(root) = emit.root {
            context.tracker.start_tree(context.at, root, emit);
            if !self.replays.emitted(context, root, emit) {
                self.timeouts.fresh_message(context, emit.task);
            }
        } else if first_copy.is_some_and(|it| context.tracker.check_anchors(context.at, emit, it)) {
            calls::emit_after_ack(context, emit);
        }
    }

    fn observe(&mut self, events: &[Event], index: usize) {
        let (event, at, context) = (&events[index], self.context.at, &mut self.context);
        context.tracker.observe(at, event);
        self.spouts.observe(context, event, events);
        self.records.observe(context, event);
        match event {
            Event::Emitted(emit) => self.observe_emit(emit, events, index),
            Event::Sent { .. } => self.observe_send(at, events, index),
            Event::Acked { task, tuple, anchors } => {
                let input = input_of(events).filter(|input| input.id == *tuple);
                match context.tracker.ack(at, *task, *tuple, anchors) {
                    AckKind::Ordinary => {}
                    AckKind::Deferred { since } => {
                        self.batches.held_tuple_acked(at, *task);
                        self.late_acks.released(context, *task, anchors, since, &events[0]);
                    }
                    AckKind::Repeated => calls::double_ack(context, *task, input),
                }
                self.replays.processed(context, *task, anchors);
                if let Some(input) = input {
                    self.batches.absorbed(at, *task, input);
                }
            }
            Event::MessageEnded { task, root: Some(root), outcome, .. } => {
                self.end_tree(*root, *outcome);
                self.pending.ended(&self.context.plan, *task);
            }
            Event::Signalled { task, signal } => match signal {
                Signal::GaveUp(id) => self.replays.gave_up(context, *task, id),
                Signal::ReportError(message) => calls::reported(context, *task, message),
                Signal::BatchFailed(reason) => self.replays.batch_failed(*task, reason),
                Signal::Asynchronous => calls::asynchronous(context, *task),
                Signal::HeldInWindow(_) => self.repeats.held(*task, events),
                _ => self.hosted.observe(context, *task, signal, events),
            },
            Event::Error { task, message } => calls::thrown(context, *task, message, events),
            Event::Control(Control::Finish(Status::Stalled)) => self.stalled(),
            _ => {}
        }
    }

    fn end_tree(&mut self, root: RootId, outcome: Outcome) {
        let Some(tree) = self.tracker().tree(root).filter(|_| outcome != Outcome::Acked) else {
            self.records.acked(root);
            return self.replays.acked(&mut self.context, root);
        };
        let stuck = self.stuck(tree);
        if outcome == Outcome::TimedOut {
            self.batches.starved(&self.context, stuck);
            self.timeouts.timed_out(&mut self.context, stuck);
        }
        self.records.failed(&mut self.context, root, stuck.blame);
        self.replays.failed(&mut self.context, root, stuck.blame);
    }

    fn stalled(&mut self) {
        let trees = self.tracker().trees_where(|_| true);
        for stuck in Vec::from_iter(trees.into_iter().map(|tree| self.stuck(tree))) {
            self.batches.starved(&self.context, stuck);
            timeouts::stalled(&mut self.context, stuck);
        }
    }

    fn stuck(&self, tree: &PendingTree) -> Stuck {
        let blame = self.tracker().blame(tree, self.context.at.time);
        let limit = self.pending.reached_limit(&self.context.plan, tree.task);
        Stuck { root: tree.root, spout: tree.task, blame, limit }
    }

    /// Only a control kills tasks.
    fn observe_deaths(&mut self, events: &[Event]) {
        let context = &mut self.context;
        let deaths = events.iter().filter_map(|event| match event {
            Event::TaskDied { task, state, .. } => Some((*task, state.as_ref())),
            _ => None,
        });
        // Bolts first: what they held is lost only if its message is no longer pending.
        deaths.clone().for_each(|(task, state)| self.batches.died(context, task, state));
        for (task, _) in deaths {
            self.timeouts.last_death = Some(context.at.time);
            self.ticks.reset(context.plan.tasks[task].executor);
            self.pending.reset(context.plan.tasks[task].executor);
            // No event ends the trees of a dead spout. A durable one sends their rows again.
            let blame = Blame { task, cause: Cause::SpoutDied, span: 0, step: context.at.step };
            let trees = context.tracker.trees_where(|tree| tree.task == task);
            for root in Vec::from_iter(trees.iter().map(|tree| tree.root)) {
                self.records.failed(context, root, blame);
                self.replays.failed(context, root, blame);
            }
        }
    }
}

impl Observer for Findings {
    fn wants(&self) -> EventKinds {
        let of_tuples = EventKinds::EXECUTED | EventKinds::EMITTED | EventKinds::SENT;
        of_tuples | EventKinds::ACKED | EventKinds::MESSAGE_ENDED | EventKinds::OTHER
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        let at = Moment::from(step);
        self.context.at = at;
        self.unexercised.observe(&self.context.plan, events);
        // These come only if another observer wants them.
        let is_acker_ack = matches!(events, [Event::AckerUpdated { input: AckerInput::Ack, .. }]);
        if !is_acker_ack && !self.observe_routine(at, events) {
            self.observe_each(step, events);
        }
    }

    fn held_memory(&self) -> Option<Holder> {
        let pending = self.tracker().pending().flat_map(|tree| &tree.values[..]);
        let bytes = value_bytes(pending.chain(self.replays.remembered_values()));
        Some(Holder { name: "what findings keep of pending and failed messages".into(), bytes })
    }
}
