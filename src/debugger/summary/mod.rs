//! What the debugger learns from a run's events. All of it is bounded, and part of a checkpoint.
//!
//! At full speed it only counts, and notes what goes wrong. The *details*, which are the tuple
//! trees and the events of each step, cost many times more, so they are kept only near the view.

mod journal;
mod traffic;

use std::collections::VecDeque;
use std::sync::Arc;

use crate::analysis::load::Meter;
use crate::analysis::{Checker, Failure, Findings, Moment, TreeScope, Trees};
use crate::debugger::steps::{is_end, task_of, tuple_of};
use crate::engine::{
    Control, Entry, Event, EventKinds, Fault, Micros, Observer, Outcome, Status, Step,
};
use crate::plan::{Plan, TaskIx};
use crate::scenario::Scenario;
use crate::services::Services;
use crate::topology::{Finding, TupleId};

pub(crate) use journal::{LogLine, MarkKind};
pub(crate) use traffic::{EdgeCounts, TupleRow};

/// How many tuples the trees remember, while memory lasts.
const TREE_CAPACITY: usize = 16_384;
/// The room that a step with more events took is given back.
const USUAL_EVENTS: usize = 1024;

#[derive(Clone)]
pub(super) struct Summary {
    pub plan: Arc<Plan>,
    /// The latest step, and the latest time of any step.
    pub at: Moment,
    pub status: Option<Status>,
    /// How many errors and warnings appeared with the events last seen.
    pub new_findings: u64,
    /// Whether they hold more than what every tuple of a sound run causes.
    pub is_notable: bool,
    pub findings: Findings,
    checker: Option<Checker>,
    pub traffic: traffic::Traffic,
    pub meter: Meter,
    /// By task, the latest steps that called its code, newest first; 0 where there were fewer.
    pub calls: Vec<[u64; 6]>,
    pub log: VecDeque<LogLine>,
    pub marks: Vec<(u64, MarkKind)>,
    /// The step after which details have been kept, if they are.
    pub details_since: Option<u64>,
    pub trees: Trees,
    /// The latest step and its events; without details, a recent one.
    pub step: Step,
    pub events: Vec<Event>,
    keeps_next_step: bool,
    /// The last step of the entries seen so far.
    logged_steps: u64,
}

impl Summary {
    pub fn new(plan: &Arc<Plan>, faults: &[Fault], scenario: &Scenario) -> Self {
        let expectations = &scenario.expectations;
        Self {
            plan: plan.clone(),
            at: Moment::default(),
            status: None,
            new_findings: 0,
            is_notable: false,
            findings: Findings::new(plan).with(scenario.findings.clone()).expecting(expectations),
            checker: (!expectations.is_empty()).then(|| Checker::new(plan, expectations)),
            traffic: traffic::Traffic::new(plan, faults),
            meter: Meter::new(plan),
            calls: vec![[0; 6]; plan.tasks.len()],
            log: VecDeque::new(),
            marks: Vec::new(),
            details_since: Some(0),
            trees: Trees::with_scope(TreeScope::Everything, TREE_CAPACITY),
            step: Step { number: 0, time: 0, executor: None },
            events: Vec::new(),
            keeps_next_step: true,
            logged_steps: 0,
        }
    }

    pub fn has_details(&self) -> bool {
        self.details_since.is_some()
    }

    /// Forgets the details so far, and from here on keeps them or not.
    pub fn reset_details(&mut self, keep: bool) {
        (self.details_since, self.keeps_next_step) = (keep.then_some(self.at.step), true);
        self.trees.reset(if keep { TreeScope::Everything } else { TreeScope::Failures });
        if self.step.number != self.at.step {
            self.events.clear();
        }
    }

    /// Prepares for a slice of steps, in which it may hold its usual tuples halved `halvings`
    /// times. A slice that `samples` keeps, without details, only its first tuples on each edge.
    pub fn begin_slice(&mut self, halvings: u32, samples: bool) {
        self.keeps_next_step = true;
        self.trees.capacity = (TREE_CAPACITY >> halvings).max(64);
        self.traffic.begin_slice(self.at.step, halvings, samples && !self.has_details());
    }

    /// The expectations that the run has failed. There are none before it has run to its end.
    pub fn unmet(&self, services: &Services, findings: &[Finding]) -> Vec<Failure> {
        let end = self.checker.as_ref().zip(self.status.filter(|&it| it != Status::Interrupted));
        end.map(|(checker, status)| checker.unmet((status, self.at.time, services), findings))
            .unwrap_or_default()
    }

    /// A tuple that the trees or its edge still remember.
    pub fn tuple(&self, id: TupleId) -> Option<TupleRow> {
        let mut rows = self.traffic.edges.iter().flat_map(|edge| edge.rows.iter().rev());
        self.trees.tuple(id).map(TupleRow::of).or_else(|| rows.find(|row| row.id == id).cloned())
    }

    /// A step that is not after the one that sent a tuple, if the tuple is remembered or unacked.
    pub fn sent_at(&self, id: TupleId) -> Option<u64> {
        let hop = self.trees.tuple(id).map(|it| it.hop).or_else(|| self.findings.unacked_hop(id));
        let sent = hop.map(|hop| hop.sent).or_else(|| Some(self.traffic.taken(id)?.sent));
        sent.map(|sent| sent.step).or_else(|| Some(self.tuple(id)?.step))
    }

    #[inline(never)]
    fn keep_step(&mut self, step: &Step, events: &[Event]) {
        if is_end(events) {
            return;
        }
        (self.step, self.keeps_next_step) = (*step, self.has_details());
        self.events.clear();
        self.events.shrink_to(events.len().max(USUAL_EVENTS));
        self.events.extend_from_slice(events);
        let (task, tuple) = (task_of(&self.plan, step, events), events.iter().find_map(tuple_of));
        task.zip(tuple).inspect(|&(task, id)| self.traffic.note(task, id));
    }

    /// Counts a step's events, and says whether they are only what a sound run's tuples cause.
    #[inline]
    fn count(&mut self, at: Moment, events: &[Event]) -> bool {
        let (Self { traffic, meter, calls, .. }, mut is_routine) = (self, true);
        let mut called = |task: TaskIx| {
            let calls = &mut calls[task];
            if calls[0] != at.step {
                calls.copy_within(..5, 1);
                calls[0] = at.step;
            }
        };
        let wait = |sent: Micros| at.time.saturating_sub(sent);
        for (index, event) in events.iter().enumerate() {
            match *event {
                Event::Sent { edge, to, .. } => {
                    traffic.send(at, &events[..=index]);
                    meter.send(edge, to, &events[..index]);
                }
                Event::Executed { task, ref tuple } => {
                    called(task);
                    traffic.take(task, tuple.id).inspect(|&sent| meter.take(task, wait(sent), 0));
                }
                Event::CallBegan { task, tuple: Some(id), due } => {
                    let sent = traffic.begin_call(task, id);
                    sent.inspect(|&sent| meter.take(task, wait(sent), due - at.time));
                }
                Event::Lost { task, tuple, .. } => {
                    _ = traffic.take(task, tuple).inspect(|_| meter.lose(task))
                }
                Event::Emitted(_) | Event::Acked { .. } | Event::AckerUpdated { .. } => {}
                Event::Polled { task }
                | Event::MessageEnded { task, outcome: Outcome::Acked, .. } => called(task),
                Event::MessageEnded { task, .. }
                | Event::TaskDied { task, .. }
                | Event::Ticked { task, .. }
                | Event::TimerFired { task }
                | Event::Activation { task, .. } => {
                    is_routine = false;
                    called(task);
                }
                _ => is_routine = false,
            }
            meter.observe(at.time, event);
        }
        is_routine
    }

    /// The part of a step that a sound run at full speed does not need.
    #[inline(never)]
    fn take_notes(&mut self, step: &Step, events: &[Event]) {
        if let Some(Event::Control(Control::Finish(status))) = events.first() {
            self.status = Some(*status);
        }
        self.trees.consult(&self.findings, step, events);
        self.trees.step(step, events);
        if self.is_notable {
            self.mark(step.number, events);
            self.write_log(step, events);
        }
    }
}

impl Observer for Summary {
    fn wants(&self) -> EventKinds {
        let acks = EventKinds::ACKER_ACKS.only_if(self.has_details() || self.trees.is_selective());
        self.findings.wants() | Meter::wants() | acks
    }

    #[inline]
    fn step(&mut self, step: &Step, events: &[Event]) {
        self.at = Moment { step: step.number, time: self.at.time.max(step.time) };
        if self.keeps_next_step {
            self.keep_step(step, events);
        }
        self.meter.begin_step(step);
        self.is_notable = !self.count(Moment::from(step), events);
        if self.is_notable || !self.trees.is_idle() {
            self.take_notes(step, events);
        }
        if let Some(checker) = &mut self.checker {
            checker.step(step, events);
        }
        let appeared = self.findings.appeared();
        self.findings.step(step, events);
        self.new_findings = self.findings.appeared() - appeared;
        self.is_notable |= self.new_findings > 0;
    }

    fn entry(&mut self, entry: &Entry) {
        self.logged_steps += entry.steps();
        self.at = Moment { step: self.logged_steps, time: self.at.time.max(entry.time) };
        self.meter.end_entry(entry);
        self.findings.entry(entry);
    }
}
