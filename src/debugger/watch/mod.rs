//! What the debugger learns from a run's events. All of it is bounded, and part of a checkpoint.

mod edges;
mod journal;
mod load;

use std::sync::Arc;

pub(crate) use edges::{Traffic, TupleRow};
pub(crate) use journal::LogLine;
pub(crate) use load::Series;

use crate::analysis::{Findings, Moment, Trees};
use crate::engine::{Control, Event, Observer, Status, Step};
use crate::plan::Plan;
use crate::topology::Finding;

/// How many tuples the trees remember.
const TREE_CAPACITY: usize = 16_384;
/// The room that a step with more events took is given back.
const USUAL_EVENTS: usize = 1024;

#[derive(Clone)]
pub(super) struct Watch {
    pub plan: Arc<Plan>,
    /// The latest step, and the latest time of any step.
    pub at: Moment,
    pub status: Option<Status>,
    /// The latest step and its events.
    pub step: Step,
    pub events: Vec<Event>,
    /// How many errors and warnings appeared with the events last seen.
    pub new_findings: u64,
    pub findings: Findings,
    pub trees: Trees,
    pub edges: edges::Edges,
    pub load: load::Load,
    pub journal: journal::Journal,
}

impl Watch {
    /// `known` is what loading the scenario found.
    pub fn new(plan: &Arc<Plan>, known: Vec<Finding>) -> Self {
        Self {
            plan: plan.clone(),
            at: Moment::default(),
            status: None,
            step: Step { number: 0, time: 0, executor: None },
            events: Vec::new(),
            new_findings: 0,
            findings: Findings::new(plan).with(known),
            trees: Trees::new(plan, TREE_CAPACITY),
            edges: edges::Edges::new(plan),
            load: load::Load::new(plan),
            journal: journal::Journal::default(),
        }
    }

    /// About how many records it holds, apart from tuples in flight.
    pub fn weight(&self) -> usize {
        2 * TREE_CAPACITY + 8 * self.plan.tasks.len() + self.events.len() / 2
    }
}

impl Observer for Watch {
    fn step(&mut self, step: &Step, events: &[Event]) {
        self.at = Moment { step: step.number, time: self.at.time.max(step.time) };
        if let Some(Event::Control(Control::Finish(status))) = events.first() {
            self.status = Some(*status);
        } else {
            self.step = *step;
            self.events.clear();
            self.events.shrink_to(events.len().max(USUAL_EVENTS));
            self.events.extend_from_slice(events);
        }
        let appeared = self.findings.appeared();
        self.findings.step(step, events);
        self.new_findings = self.findings.appeared() - appeared;
        self.trees.step(step, events);
        self.edges.observe(&self.plan, step, events, &self.trees);
        self.load.observe(step, events, &self.trees);
        self.journal.observe(&self.plan, step, events, &self.trees);
    }
}
