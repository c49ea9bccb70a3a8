//! Planned faults, and deciding whether one fires on a tuple.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::environment::Environment;
use super::{Micros, Random, micros};
use crate::plan::TaskIx;
use crate::topology::{Predicate, Tuple};

/// How long a worker takes to restart, and a delay to pass, unless the fault says otherwise.
pub(super) const USUAL_DOWNTIME: Duration = Duration::from_secs(5);

/// A mishap that a scenario plans. All of its triggers must hold.
#[derive(Clone, Default)]
pub(crate) struct Fault {
    /// A component's id, or for an outage a topic's name.
    pub at: String,
    /// Only this task, by index; `nth` and `every` then count its inputs alone.
    pub task: Option<usize>,
    pub action: FaultAction,
    /// How long a delay, deactivation or crash lasts. For the other actions, with `time`: how
    /// long inputs are hit, rather than only the first.
    pub duration: Option<Duration>,
    /// Counts a bolt's inputs, or a spout's emits, from 1.
    pub nth: Option<u64>,
    pub every: Option<u64>,
    pub chance: Option<f64>,
    pub when: Option<Arc<dyn Predicate>>,
    pub time: Option<Duration>,
}

impl fmt::Debug for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} at {}", self.action.name(), self.at)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum FaultAction {
    /// Bolts only: fails the tuple without running the bolt.
    #[default]
    Fail,
    /// Bolts only: loses the tuple on the way in.
    Drop,
    /// Bolts only: runs the bolt and loses its ack.
    SkipAck,
    Delay,
    /// Spouts only.
    Deactivate,
    Crash,
    /// Topics only: nothing can be read, written or committed.
    Outage,
}

impl FaultAction {
    /// Those of components.
    pub const ALL: [Self; 6] =
        [Self::Fail, Self::Drop, Self::SkipAck, Self::Delay, Self::Deactivate, Self::Crash];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn acts_on_tuple(self) -> bool {
        matches!(self, Self::Fail | Self::Drop | Self::SkipAck)
    }
}

/// What one component's faults have seen.
///
/// Its tasks share the count, so they take turns one at a time, and the log's order alone decides
/// which tuple is the `nth`.
#[derive(Clone, Debug, Default)]
pub(super) struct FaultCounts {
    tuples: u64,
    tuples_by_task: Vec<u64>,
    spent: Vec<usize>,
}

impl Fault {
    /// A fault without triggers: one that acts on tuples hits them all, any other fires at once.
    pub fn new(at: impl Into<String>, action: FaultAction) -> Self {
        Self { at: at.into(), action, ..Self::default() }
    }

    /// When a fault fires that waits for no tuple.
    pub(super) fn fixed_time(&self) -> Option<Micros> {
        let needs_tuple = self.action.acts_on_tuple() || self.picks_tuples();
        (!needs_tuple).then(|| self.time.map_or(0, micros))
    }

    fn picks_tuples(&self) -> bool {
        self.nth.is_some() || self.every.is_some() || self.chance.is_some() || self.when.is_some()
    }

    pub(super) fn downtime(&self) -> Micros {
        micros(self.duration.unwrap_or(USUAL_DOWNTIME))
    }

    fn is_in_time(&self, now: Micros) -> bool {
        let start = self.time.map_or(0, micros);
        let span = self.duration.filter(|_| self.action.acts_on_tuple());
        start <= now && span.is_none_or(|span| now < start + micros(span))
    }

    /// With `time` alone, only the first tuple from then on is hit.
    fn fires_once(&self) -> bool {
        self.time.is_some() && self.duration.is_none() && !self.picks_tuples()
    }
}

impl FaultCounts {
    /// Counts a tuple of `task`, and returns the positions of the faults that it sets off.
    pub fn fire(
        &mut self,
        env: &Environment,
        task: TaskIx,
        tuple: &Tuple,
        now: Micros,
    ) -> Result<Vec<usize>, String> {
        let (node, index) = (env.plan.tasks[task].node, env.plan.tasks[task].index);
        self.tuples_by_task.resize(env.plan.nodes[node].tasks.len(), 0);
        self.tuples_by_task[index] += 1;
        self.tuples += 1;
        let mut fired = Vec::new();
        for &position in &env.faults[node] {
            let fault = &env.setup.faults[position];
            let count = if fault.task.is_some() { self.tuples_by_task[index] } else { self.tuples };
            let dice = || Random::new(env.setup.seed ^ (!position as u64) << 32, count);
            let is_due = fault.task.is_none_or(|wanted| wanted == index)
                && fault.is_in_time(now)
                && fault.nth.is_none_or(|nth| count == nth)
                && fault.every.is_none_or(|every| count.is_multiple_of(every))
                && fault.chance.is_none_or(|chance| dice().chance(chance))
                && !self.spent.contains(&position);
            if is_due && condition_holds(fault, tuple)? {
                self.spent.extend(fault.fires_once().then_some(position));
                fired.push(position);
            }
        }
        Ok(fired)
    }
}

fn condition_holds(fault: &Fault, tuple: &Tuple) -> Result<bool, String> {
    let Some(when) = &fault.when else { return Ok(true) };
    when.test(tuple).map_err(|error| format!("the fault's condition `{when}` failed: {error}"))
}
