//! Spouts that defeat their own acking: `blocking-spout` and `missing-message-id`.

use indexmap::IndexSet;

use super::context::{Context, LEAST_LATENESS, input_of, text};
use crate::analysis::show;
use crate::engine::{Event, Micros};
use crate::plan::{Acking, EdgeIx, Plan, Role, SpoutThreads, TaskIx};
use crate::topology::{FindingCode, Signal};

/// A verdict that is taken so soon after a poll has ended was waiting for that.
const AT_ONCE: Micros = 50_000;

#[derive(Clone, Debug)]
pub(super) struct Spouts {
    /// By executor, when its last long poll began, and when that ended if it has.
    polls: Vec<Option<(Micros, Option<Micros>)>>,
    /// By stream, a task that has emitted on it with neither a message id nor an anchor.
    untracked: Vec<Option<TaskIx>>,
}

impl Spouts {
    pub fn new(plan: &Plan) -> Self {
        Self { polls: vec![None; plan.executors.len()], untracked: vec![None; plan.streams.len()] }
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
            Event::Emitted(ref emit) if emit.message_id.is_none() && emit.parents.is_empty() => {
                self.untracked[emit.stream].get_or_insert(emit.task);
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
        let inputs = || context.plan.nodes[context.node_of(bolt)].inputs.iter().copied().collect();
        let edges = input.map_or_else(inputs, |it| IndexSet::from([it.edge]));
        let Some(spout) = self.upstream_without_id(&context.plan, edges) else { return };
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

    /// `None` too if tracking may have ended at a bolt's unanchored emit, which no id would mend.
    fn upstream_without_id(&self, plan: &Plan, mut edges: IndexSet<EdgeIx>) -> Option<TaskIx> {
        let (mut next, mut spout) = (0, None);
        while let Some(edge) = edges.get_index(next).map(|&edge| &plan.edges[edge]) {
            let (sender, task) =
                (&plan.nodes[edge.from], edge.stream.and_then(|it| self.untracked[it]));
            if task.is_some() && sender.role != Role::Spout {
                return None;
            }
            let is_of_trident = plan.component(edge.from).is_some_and(|it| it.is_of_trident());
            spout = spout.or(task.filter(|_| !is_of_trident));
            edges.extend(sender.inputs.iter().copied());
            next += 1;
        }
        spout
    }
}
