//! Breakpoints, and the test of a step against them.

use std::fmt;
use std::sync::Arc;

use super::place::Site;
use super::steps::{as_input, sent_tuples};
use super::summary::Summary;
use super::{Error, Place};
use crate::engine::{Event, Outcome};
use crate::plan::{IxRange, Plan, Role, TaskIx};
use crate::topology::{ComponentError, Predicate, Tuple};

#[derive(Clone)]
pub(crate) struct Breakpoint {
    pub number: u32,
    pub enabled: bool,
    pub trigger: Trigger,
}

/// What a breakpoint waits for. It displays as it is typed after `break`.
#[derive(Clone)]
pub(crate) enum Trigger {
    /// A bolt executes a tuple, a spout emits one, or one is sent over an edge.
    At {
        place: Place,
        condition: Option<Arc<dyn Predicate>>,
    },
    /// A tuple is failed, or user code throws.
    Fail,
    Timeout,
    /// A new error or warning.
    Finding,
}

impl Trigger {
    pub fn place(&self) -> Option<&Place> {
        if let Self::At { place, .. } = self { Some(place) } else { None }
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::At { place, condition: None } => write!(out, "{place}"),
            Self::At { place, condition: Some(condition) } => write!(out, "{place} if {condition}"),
            Self::Fail => out.write_str("on fail"),
            Self::Timeout => out.write_str("on timeout"),
            Self::Finding => out.write_str("on finding"),
        }
    }
}

/// The user's breakpoints. Numbers are never used twice.
#[derive(Clone, Default)]
pub(super) struct Breakpoints {
    pub all: Vec<Breakpoint>,
    last_number: u32,
}

impl Breakpoints {
    /// Adds a breakpoint, or enables the same one, and says so.
    pub fn add(&mut self, trigger: Trigger) -> String {
        let text = trigger.to_string();
        if let Some(same) = self.all.iter_mut().find(|it| it.trigger.to_string() == text) {
            same.enabled = true;
            return format!("breakpoint {}: {text}", same.number);
        }
        self.last_number += 1;
        self.all.push(Breakpoint { number: self.last_number, enabled: true, trigger });
        format!("breakpoint {}: {text}", self.last_number)
    }

    /// Deletes the breakpoints at a place, and says whether there were any.
    pub fn clear(&mut self, place: &Place) -> bool {
        self.all.extract_if(.., |it| it.trigger.place() == Some(place)).count() > 0
    }

    pub fn position(&self, number: u32) -> Result<usize, Error> {
        let found = self.all.iter().position(|it| it.number == number);
        Ok(found.ok_or_else(|| format!("there is no breakpoint {number}"))?)
    }

    /// Those that can fire in this plan.
    pub fn locate(&self, plan: &Plan) -> Vec<Located> {
        let locate = |breakpoint: &Breakpoint| {
            let site = breakpoint.trigger.place().map(|place| place.locate(plan));
            Some(Located { breakpoint: breakpoint.clone(), site: site.transpose().ok()? })
        };
        self.all.iter().filter(|it| it.enabled).filter_map(locate).collect()
    }
}

/// A breakpoint whose place has been looked up.
pub(super) struct Located {
    pub breakpoint: Breakpoint,
    site: Option<Site>,
}

type Verdict = Result<bool, ComponentError>;

impl Located {
    /// Whether it fires on a step that `summary` has just seen.
    pub fn fires(&self, events: &[Event], summary: &Summary) -> Verdict {
        let plan = &*summary.plan;
        let is_fail = |it: &Event| matches!(it, Event::Failed { .. } | Event::Error { .. });
        let is_timeout =
            |it: &Event| matches!(it, Event::MessageEnded { outcome: Outcome::TimedOut, .. });
        let condition = match &self.breakpoint.trigger {
            Trigger::At { condition, .. } => condition.as_deref(),
            Trigger::Finding => return Ok(summary.new_findings > 0),
            Trigger::Fail => return Ok(events.iter().any(is_fail)),
            Trigger::Timeout => return Ok(events.iter().any(is_timeout)),
        };
        match self.site {
            Some(Site::Edge { stream, to }) => {
                let sent = sent_tuples(events)
                    .filter(|it| it.stream == stream && plan.tasks[it.to].node == to);
                any_holds(condition, sent.map(|it| as_input(plan, stream, it.from, it.values)))
            }
            Some(Site::Tasks(ref tasks)) if condition.is_none() => {
                Ok(events.iter().any(|event| is_call(plan, tasks, event)))
            }
            Some(Site::Tasks(ref tasks)) => {
                let calls = events.iter().filter(|event| is_call(plan, tasks, event));
                any_holds(condition, calls.filter_map(|event| input_of(plan, event)))
            }
            None => Ok(false),
        }
    }
}

fn any_holds(condition: Option<&dyn Predicate>, inputs: impl Iterator<Item = Tuple>) -> Verdict {
    let mut verdicts = inputs.map(|input| condition.map_or(Ok(true), |it| it.test(&input)));
    verdicts.find(|verdict| !matches!(verdict, Ok(false))).unwrap_or(Ok(false))
}

/// Whether one of these tasks does its own kind of work in this event.
fn is_call(plan: &Plan, tasks: &IxRange<TaskIx>, event: &Event) -> bool {
    match event {
        Event::Executed { task, .. }
        | Event::Ticked { task, .. }
        | Event::TimerFired { task }
        | Event::AckerUpdated { task, .. } => tasks.contains(task),
        Event::Emitted(emit) => {
            tasks.contains(&emit.task) && plan.nodes[plan.tasks[emit.task].node].role == Role::Spout
        }
        _ => false,
    }
}

fn input_of(plan: &Plan, event: &Event) -> Option<Tuple> {
    match event {
        Event::Executed { tuple, .. } => {
            let schema = plan.streams[tuple.stream];
            Some(Tuple::detached(schema, tuple.source_task, tuple.values.clone()))
        }
        Event::Emitted(emit) => Some(as_input(plan, emit.stream, emit.task, &emit.values)),
        _ => None,
    }
}
