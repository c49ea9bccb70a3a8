//! `never-exercised`.

use std::sync::Arc;

use crate::analysis::checker::node_named;
use crate::analysis::{Check, Expectation, FindingPattern};
use crate::engine::{Event, Status, World};
use crate::plan::{NodeIx, Plan, Role};
use crate::topology::{Finding, FindingCode, SYSTEM_COMPONENT, Topology};

/// Finds the bolts that no tuple reached, although expectations or assumptions rely on them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unexercised {
    /// The expectations that prove nothing unless a tuple comes, each with its bolt.
    reliant: Arc<[(NodeIx, Expectation)]>,
    /// Those of them that are about only some inputs of their bolt, none of which has come yet. The
    /// world's counters answer for the others, so an unwatched run can be judged too.
    awaited: Vec<usize>,
    /// The bolts that are expected to receive nothing at all.
    meant_to_be_idle: Arc<[String]>,
}

impl Unexercised {
    pub fn new(plan: &Plan, expectations: &[Expectation]) -> Self {
        let applicable = || expectations.iter().filter(|it| it.applies_to(plan.runtime));
        let empty: Vec<_> =
            applicable().map(|it| &it.check).filter(|it| it.wants_nothing()).collect();
        let with_bolt = |expectation: &Expectation| {
            let (Check::Received { at, .. }
            | Check::NoFinding(FindingPattern { at: Some(at), .. })) = &expectation.check
            else {
                return None;
            };
            let is_excused = empty.iter().any(|check| {
                let scope = check.scope();
                check.bolt() == Some(at) && (scope.is_empty() || scope == expectation.check.scope())
            });
            let bolt = node_named(plan, at).filter(|&node| plan.nodes[node].role != Role::Spout);
            Some((bolt.filter(|_| !is_excused)?, expectation.clone()))
        };
        let wholly_empty = empty.iter().filter(|check| check.scope().is_empty());
        Self {
            reliant: applicable().filter_map(with_bolt).collect(),
            awaited: Vec::new(),
            meant_to_be_idle: wholly_empty.filter_map(|check| check.bolt().cloned()).collect(),
        }
    }

    /// Promises that every step will be observed.
    pub(super) fn watched(self, plan: &Plan) -> Self {
        // The counters include checkpoint tuples.
        let has_checkpoints = plan.topology.has_checkpoints();
        let is_narrowed = |&at: &usize| {
            let check = &self.reliant[at].1.check;
            !check.scope().is_empty() || has_checkpoints && check.bolt().is_some()
        };
        Self { awaited: (0..self.reliant.len()).filter(is_narrowed).collect(), ..self }
    }

    #[inline]
    pub(super) fn observe(&mut self, plan: &Plan, events: &[Event]) {
        if !self.awaited.is_empty()
            && let Some(Event::Executed { task, tuple }) = events.first()
        {
            self.awaited.retain(|&at| {
                let (bolt, Expectation { check, .. }) = &self.reliant[at];
                *bolt != plan.tasks[*task].node || !check.covers(plan.streams[tuple.stream])
            });
        }
    }

    /// None until the run has ended by itself or at a limit. One for each bolt at most.
    pub fn findings(&self, world: &World) -> Vec<Finding> {
        let Some(status) = world.status().filter(|it| *it != Status::Interrupted) else {
            return Vec::new();
        };
        let (plan, guesses) = (world.plan(), nearest_guesses(&world.plan().topology));
        let mut findings = Vec::new();
        for (position, bolt) in plan.topology.components.iter().enumerate() {
            let (node, id) = (NodeIx::new(position), &bolt.id);
            let is_idle = plan.nodes[node].tasks.clone().all(|it| world.counters(it).executed == 0);
            let unproven = self.reliant.iter().enumerate().find(|(at, (its_bolt, _))| {
                *its_bolt == node && (is_idle || self.awaited.contains(at))
            });
            let is_due = bolt.inputs.iter().any(|input| input.from != SYSTEM_COMPONENT)
                && !self.meant_to_be_idle.contains(id);
            // In a run that went wrong, it is rather the mishap that kept tuples away.
            let ended_well = matches!(status, Status::Drained | Status::Until);
            let (message, remedy) = match (unproven, guesses[position]) {
                (Some((_, (_, expectation))), _) => {
                    let (scope, name) = (expectation.check.scope(), expectation.name());
                    let message =
                        format!("No tuple reached `{id}`{scope}, so {name} had none to check.");
                    let remedy = if world.has_unfed_java_spouts() {
                        "No spout emitted anything. If main feeds them after it submits, set \
                         `run_main: true` under `topology`, and after StormSubmitter \
                         `statics: shared` too."
                    } else {
                        "Give the spouts rows that lead there. If none should, expect `count: 0`."
                    };
                    (message, remedy)
                }
                (None, Some(guess)) if is_idle && is_due && ended_well => {
                    let message = format!(
                        "No tuple reached `{id}`, and the behaviour of `{guess}` is a guess, so \
                         this run says nothing about that part of the topology."
                    );
                    let remedy = "Give the spouts rows, and assumed bolts a `route`, for the \
                                  streams that lead there; `stormglass init` writes both.";
                    (message, remedy)
                }
                _ => continue,
            };
            findings.push(Finding::new(FindingCode::NeverExercised, id, message, remedy));
        }
        findings
    }
}

/// For each component, the nearest assumed one upstream of it, or else itself if it is assumed.
fn nearest_guesses(topology: &Topology) -> Vec<Option<&str>> {
    let (components, positions) = (&topology.components, topology.positions());
    let own = |at: usize| components[at].assumed.then_some(&*components[at].id);
    let mut guesses: Vec<_> = (0..components.len()).map(own).collect();
    for group in topology.upstream_first() {
        // In a cycle, each member is upstream of all.
        let inputs = group.iter().flat_map(|&at| &components[at].inputs);
        let mut senders = inputs.filter_map(|input| positions.get(&*input.from));
        let guess = senders.find_map(|&from| own(from).or(guesses[from]));
        group.into_iter().for_each(|at| guesses[at] = guess.or(guesses[at]));
    }
    guesses
}
