//! Looks at passing steps for the one that a command or a breakpoint asks for.

use std::collections::VecDeque;
use std::ops::Range;

use super::breakpoints::Armed;
use super::family::Family;
use super::steps::{is_acker_traffic, is_end, sendings, task_of};
use super::watch::Watch;
use super::{Heading, Trigger};
use crate::engine::{Event, Step};
use crate::plan::{EdgeIx, NodeIx, StreamIx, TaskIx};

/// The steps that a command counts.
pub(super) enum Quarry {
    /// None: only a breakpoint stops the move.
    Nothing,
    Any,
    Edges(Vec<EdgeIx>),
    Stream {
        stream: StreamIx,
        to: NodeIx,
    },
    Tasks(Range<TaskIx>),
    Family(Family),
}

pub(super) struct Hit {
    pub step: u64,
    /// Why a breakpoint stops here; `None` for the step that the command asked for.
    pub reason: Option<String>,
}

/// Steps always pass forwards. A backward hunt is shown one stretch after another, latest first,
/// and takes the last hit of a stretch.
pub(super) struct Hunt {
    pub quarry: Quarry,
    heading: Heading,
    skips_ackers: bool,
    /// How many more steps of the quarry to count.
    remaining: u64,
    breakpoints: Vec<Armed>,
    /// The hits that may yet be the one, in step order.
    hits: VecDeque<Hit>,
}

impl Hunt {
    pub fn new(
        quarry: Quarry,
        heading: Heading,
        count: u64,
        skips_ackers: bool,
        breakpoints: Vec<Armed>,
    ) -> Self {
        Self { quarry, heading, skips_ackers, remaining: count, breakpoints, hits: VecDeque::new() }
    }

    /// Whether it asks for a pause once it has its step.
    pub fn pauses(&self) -> bool {
        self.heading == Heading::Forward
    }

    pub fn wants_pause(&self) -> bool {
        self.pauses() && !self.hits.is_empty()
    }

    /// Looks at a step that `watch` has just seen.
    pub fn examine(&mut self, step: &Step, events: &[Event], watch: &Watch) {
        if self.wants_pause() {
            return;
        }
        let is_counted = self.counts(step, events, watch);
        if let Some(reason) = self.breakpoints.iter().find_map(|it| reason(it, events, watch)) {
            self.hits.clear();
            self.hits.push_back(Hit { step: step.number, reason: Some(reason) });
        } else if is_counted && self.heading == Heading::Forward && self.remaining > 1 {
            self.remaining -= 1;
        } else if is_counted {
            self.hits.push_back(Hit { step: step.number, reason: None });
            if self.hits.len() as u64 > self.remaining {
                self.hits.pop_front();
            }
        }
    }

    fn counts(&mut self, step: &Step, events: &[Event], watch: &Watch) -> bool {
        let is_quarry = match &mut self.quarry {
            Quarry::Nothing => return false,
            Quarry::Any => !is_end(events),
            Quarry::Edges(edges) => events
                .iter()
                .any(|it| matches!(it, Event::Sent { edge, .. } if edges.contains(edge))),
            Quarry::Stream { stream, to } => sendings(events)
                .any(|it| it.stream == *stream && watch.plan.tasks[it.to].node == *to),
            // Whoever steps through an acker wants to see its traffic.
            Quarry::Tasks(tasks) => {
                let is_theirs =
                    task_of(&watch.plan, step, events).is_some_and(|it| tasks.contains(&it));
                if watch.plan.ackers().contains(&tasks.start) {
                    return is_theirs;
                }
                is_theirs
            }
            Quarry::Family(family) => family.takes_part(events),
        };
        is_quarry && !(self.skips_ackers && is_acker_traffic(&watch.plan, step, events))
    }

    /// The step to stop at, if the steps shown so far hold it.
    pub fn take_hit(&mut self) -> Option<Hit> {
        while let Some(hit) = self.hits.pop_back() {
            if hit.reason.is_some() || self.remaining <= 1 {
                return Some(hit);
            }
            self.remaining -= 1;
        }
        None
    }
}

/// Why a breakpoint stops at this step. As in gdb, a condition that fails stops too.
fn reason(armed: &Armed, events: &[Event], watch: &Watch) -> Option<String> {
    let (number, trigger) = (armed.breakpoint.number, &armed.breakpoint.trigger);
    match armed.fires(events, watch) {
        Ok(false) => None,
        Ok(true) => Some(match (trigger, watch.findings.newest()) {
            (Trigger::Finding, _) if watch.new_findings > 1 => {
                format!("stopped at {} new findings", watch.new_findings)
            }
            (Trigger::Finding, Some((code, node))) => {
                format!("stopped at a new finding: {code} at `{}`", watch.plan.nodes[node].name)
            }
            _ => format!("stopped at breakpoint {number}: {trigger}"),
        }),
        Err(error) => Some(format!("the condition of breakpoint {number} failed: {error}")),
    }
}
