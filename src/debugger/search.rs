//! Looks at passing steps for the one that a command or a breakpoint asks for.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::breakpoints::Located;
use super::inspect::service_events;
use super::steps::{is_acker_traffic, is_end, payload, roots_of, sent_tuples, task_of, tuple_of};
use super::summary::Summary;
use super::{Heading, StepFilter, Trigger};
use crate::analysis::{Tree, Trees, TupleCounts};
use crate::engine::{Event, Outcome, Step};
use crate::plan::TaskIx;
use crate::topology::{RootId, TupleId, Value};

pub(super) struct Hit {
    pub step: u64,
    /// Why a breakpoint stops here; `None` for the step that the command asked for.
    pub reason: Option<String>,
}

/// Steps always pass forwards. A backward search is shown one stretch after another, latest first,
/// and takes the last hit of a stretch.
pub(super) struct Search {
    /// The steps to count. Without any, only a breakpoint stops the move.
    pub filter: Option<StepFilter>,
    /// What [`StepFilter::Message`] follows.
    pub followed: Option<FollowedMessage>,
    pub heading: Heading,
    pub skips_ackers: bool,
    /// How many more steps to count.
    pub remaining: u64,
    pub breakpoints: Vec<Located>,
    /// Whether it looks at ordinary steps, and not only at those in which something goes wrong.
    pub needs_every_step: bool,
    /// The hits that may yet be the one, in step order.
    pub hits: VecDeque<Hit>,
}

impl Search {
    pub fn wants_pause(&self) -> bool {
        self.heading == Heading::Forward && !self.hits.is_empty()
    }

    /// Looks at a step that `summary` has just seen.
    pub fn examine(&mut self, step: &Step, events: &[Event], summary: &Summary) {
        if self.wants_pause() {
            return;
        }
        let is_counted = self.counts(step, events, summary);
        if let Some(reason) = self.breakpoints.iter().find_map(|it| reason(it, events, summary)) {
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

    fn counts(&mut self, step: &Step, events: &[Event], Summary { plan, .. }: &Summary) -> bool {
        let is_match = match &self.filter {
            None => return false,
            Some(StepFilter::Any) => !is_end(events),
            Some(StepFilter::Time(time)) => {
                return match self.heading {
                    Heading::Forward => step.time >= *time,
                    Heading::Backward => step.time <= *time,
                };
            }
            Some(StepFilter::Edges(edges)) => {
                sent_tuples(events).any(|it| edges.contains(&it.edge))
            }
            Some(StepFilter::Stream { stream, to }) => {
                sent_tuples(events).any(|it| it.stream == *stream && plan.tasks[it.to].node == *to)
            }
            Some(StepFilter::Tasks(tasks)) => {
                let is_theirs = task_of(plan, step, events).is_some_and(|it| tasks.contains(&it));
                // Whoever steps through an acker wants to see its traffic.
                if plan.ackers().contains(&tasks.start) {
                    return is_theirs;
                }
                is_theirs
            }
            Some(StepFilter::Service(service)) => {
                service_events(events).any(|event| event.subject() == *service)
            }
            Some(StepFilter::FirstValue(wanted)) => {
                let firsts = events.iter().filter_map(|event| payload(event)?.1.get(..1));
                // As in an expectation, numbers compare by value.
                firsts.collect::<TupleCounts>().count(std::slice::from_ref(wanted)) > 0
            }
            Some(StepFilter::Message(_)) => {
                self.followed.as_mut().is_some_and(|it| it.takes_part(events))
            }
        };
        is_match && !(self.skips_ackers && is_acker_traffic(plan, step, events))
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
fn reason(located: &Located, events: &[Event], summary: &Summary) -> Option<String> {
    let (number, trigger) = (located.breakpoint.number, &located.breakpoint.trigger);
    match located.fires(events, summary) {
        Ok(false) => None,
        Ok(true) => Some(match (trigger, summary.findings.newest()) {
            (Trigger::Finding, _) if summary.new_findings > 1 => {
                format!("stopped at {} new findings", summary.new_findings)
            }
            (Trigger::Finding, Some((code, node))) => {
                format!("stopped at a new finding: {code} at `{}`", summary.plan.nodes[node].name)
            }
            _ => format!("stopped at breakpoint {number}: {trigger}"),
        }),
        Err(error) => Some(format!("the condition of breakpoint {number} failed: {error}")),
    }
}

/// A message with all its tuples and attempts, as something to follow from step to step.
/// Descent is followed as well as roots, since Flink and unreliable spouts track nothing.
pub(super) struct FollowedMessage {
    tuples: FxHashSet<TupleId>,
    roots: FxHashSet<RootId>,
    /// The messages that are not acked yet, and so may be sent again.
    unacked: Vec<(TaskIx, Value)>,
    /// No step before this one concerns it.
    pub first_step: u64,
    /// Whether no later step can concern it.
    pub is_finished: bool,
}

impl FollowedMessage {
    /// `None` if the trees have forgotten the tuple.
    pub fn of(trees: &Trees, tuple: TupleId) -> Option<Self> {
        let tree = trees.tree_of(tuple)?;
        let mut followed = Self {
            tuples: FxHashSet::default(),
            roots: FxHashSet::default(),
            unacked: Vec::new(),
            first_step: u64::MAX,
            is_finished: !tree.rows.iter().any(|row| row.tuple.hop.stage.is_open()),
        };
        followed.adopt(&tree);
        for message in &tree.messages {
            if message.outcome != Some(Outcome::Acked) {
                followed.unacked.push((message.task, message.id.clone()));
                followed.is_finished = false;
            }
            let earlier = trees.earlier_attempts(message).into_iter();
            earlier.filter_map(|it| trees.tree_of_root(it.root)).for_each(|it| followed.adopt(&it));
        }
        Some(followed)
    }

    fn adopt(&mut self, tree: &Tree<'_>) {
        for message in &tree.messages {
            self.roots.insert(message.root);
            self.first_step = self.first_step.min(message.emitted.step);
        }
        for row in &tree.rows {
            self.tuples.insert(row.tuple.id);
            self.first_step = self.first_step.min(row.tuple.hop.sent.step);
        }
    }

    /// Whether a step concerns the message, which grows by what the step sends.
    pub fn takes_part(&mut self, events: &[Event]) -> bool {
        let mut takes_part = false;
        for event in events {
            if let Event::Emitted(emit) = event
                && let Some(id) = &emit.message_id
                && self.unacked.iter().any(|it| (it.0, &it.1) == (emit.task, id))
            {
                self.roots.extend(emit.root);
            }
            if roots_of(event).any(|root| self.roots.contains(&root)) {
                takes_part = true;
                if let Event::Sent { tuple, .. } = event {
                    self.tuples.insert(*tuple);
                }
            }
            takes_part |= tuple_of(event).is_some_and(|tuple| self.tuples.contains(&tuple));
        }
        for sent in sent_tuples(events) {
            let is_child = match sent.source {
                Event::Emitted(emit) => emit.parents.iter().any(|it| self.tuples.contains(it)),
                relayed => tuple_of(relayed).is_some_and(|it| self.tuples.contains(&it)),
            };
            if is_child {
                self.tuples.insert(sent.id);
            }
            takes_part |= self.tuples.contains(&sent.id);
        }
        takes_part
    }
}
