//! Spouts that defeat their own acking: `blocking-spout` and `missing-message-id`.

use indexmap::IndexSet;

use super::context::{Context, LEAST_LATENESS, input_of, text};
use crate::analysis::show;
use crate::engine::{Event, Micros};
use crate::plan::{Acking, NodeIx, Plan, Role, SpoutThreads, TaskIx};
use crate::topology::{FindingCode, Signal};

/// A verdict that is taken so soon after a poll has ended was waiting for that.
const AT_ONCE: Micros = 50_000;

#[derive(Clone, Debug)]
pub(super) struct Spouts {
    /// By executor, when its last long poll began, and when that ended if it has.
    polls: Vec<Option<(Micros, Option<Micros>)>>,
    /// By node, a task that has emitted without a message id.
    without_id: Vec<Option<TaskIx>>,
}

impl Spouts {
    pub fn new(plan: &Plan) -> Self {
        Self { polls: vec![None; plan.executors.len()], without_id: vec![None; plan.nodes.len()] }
    }

    pub fn observe(&mut self, context: &mut Context, event: &Event, events: &[Event]) {
        let (now, tasks) = (context.at.time, &context.plan.tasks);
        match *event {
            Event::CallBegan { task, tuple: None, due } => {
                self.polls[tasks[task].executor] = Some((now, Some(due)));
            }
            Event::Signalled { task, signal: Signal::Threads(status) } => {
                let poll = &mut self.polls[tasks[task].executor];
                match (status.is_blocked, events.first(), &mut *poll) {
                    (true, Some(Event::Polled { .. }), _) => *poll = Some((now, None)),
                    (false, _, Some((_, end @ None))) => *end = Some(now),
                    _ => {}
                }
            }
            Event::MessageEnded { task, root: Some(_), age, .. } => self.ended(context, task, age),
            Event::Emitted(ref emit) if emit.message_id.is_none() => {
                let node = tasks[emit.task].node;
                let is_of_trident =
                    || context.plan.component(node).is_some_and(|it| it.is_of_trident());
                if context.plan.nodes[node].role == Role::Spout
                    && self.without_id[node].is_none()
                    && !is_of_trident()
                {
                    self.without_id[node] = Some(emit.task);
                }
            }
            Event::Failed { task, ref anchors, .. } if anchors.is_none() => {
                self.failed(context, task, events)
            }
            _ => {}
        }
    }

    fn ended(&self, context: &mut Context, task: TaskIx, age: Micros) {
        let Some((began, Some(end))) = self.polls[context.plan.tasks[task].executor] else {
            return;
        };
        let (now, span) = (context.at.time, end.saturating_sub(began));
        let has_one_thread =
            context.plan.nodes[context.node_of(task)].spout_threads != SpoutThreads::Two;
        let is_users =
            || context.plan.component(context.node_of(task)).is_some_and(|it| !it.is_coordinator());
        if span >= LEAST_LATENESS
            && age >= span
            && now <= end + AT_ONCE
            && has_one_thread
            && is_users()
        {
            context.raise(FindingCode::BlockingSpout, task, |plan| {
                let message = format!(
                    "{} spent {} in one call of `nextTuple`. Acks and fails share that thread, so \
                     it heard of a message only {} after emitting it.",
                    show::task(plan, task),
                    show::duration(span),
                    show::duration(age)
                );
                let remedy = "Return from `nextTuple` when there is nothing to emit: Storm calls it \
                              again. Let a thread of your own wait for the source, and fill a queue.";
                text(message, remedy)
            });
        }
    }

    /// A tuple that no spout tracks was failed.
    fn failed(&self, context: &mut Context, bolt: TaskIx, events: &[Event]) {
        let is_by_fault = events.iter().any(|event| matches!(event, Event::Lost { .. }));
        if is_by_fault || context.plan.policy.acking != Acking::Tracked {
            return;
        }
        let input = input_of(events);
        let from = input.map_or(context.node_of(bolt), |it| context.plan.edges[it.edge].from);
        let Some(spout) = self.upstream_without_id(&context.plan, from) else { return };
        context.raise(FindingCode::MissingMessageId, spout, |plan| {
            let message = format!(
                "{} failed {}, which descends from an emit of `{}` without a message id. Storm \
                 tracks no such tuple, so the spout's `fail` is never called and nothing replays it.",
                show::task(plan, bolt),
                input.map_or("a tuple".into(), |input| show::row(&input.values)),
                show::component(plan, spout)
            );
            let remedy = "Emit with a message id (`reliable: true` for rows). If these tuples may be \
                          lost, list the finding in `allow`.";
            text(message, remedy)
        });
    }

    fn upstream_without_id(&self, plan: &Plan, start: NodeIx) -> Option<TaskIx> {
        let mut reached = IndexSet::from([start]);
        let mut next = 0;
        while let Some(&node) = reached.get_index(next) {
            reached.extend(plan.nodes[node].inputs.iter().map(|&edge| plan.edges[edge].from));
            next += 1;
        }
        reached.into_iter().find_map(|node| self.without_id[node])
    }
}
