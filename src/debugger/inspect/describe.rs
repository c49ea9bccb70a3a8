//! A step in one sentence.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::phrases::{describe_blame, describe_control, describe_verdict, row};
use crate::analysis::{Stage, show};
use crate::debugger::Debugger;
use crate::debugger::steps::{roots_of, sent_tuples, task_of, tuple_of};
use crate::debugger::summary::Summary;
use crate::engine::{AckerInput, Control, Event, Experiment, FaultAction, Micros};
use crate::plan::{EdgeIx, Plan, TaskIx};
use crate::topology::{DEFAULT_STREAM, RootId, Signal, TupleId};

/// What the step on view did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Current {
    pub sentence: String,
    pub task: Option<TaskIx>,
    pub consumed: Option<EdgeIx>,
    pub emitted: BTreeSet<EdgeIx>,
    /// The tuple that it took, or else sent, or else the first of the tree that it is about.
    pub tuple: Option<TupleId>,
}

impl Debugger {
    pub fn current(&self) -> Current {
        let summary @ Summary { plan, step, events, trees, .. } = self.summary();
        let taken = events.iter().find_map(tuple_of).filter(|&id| summary.sent_at(id).is_some());
        let of_tree =
            |event| Some(trees.tree_of_root(roots_of(event).next()?)?.rows.first()?.tuple.id);
        let consumed = events.first().and_then(tuple_of).and_then(|id| summary.traffic.taken(id));
        let emitted = sent_tuples(events).map(|sent| sent.edge).collect();
        let task = task_of(plan, step, events);
        let sent = sent_tuples(events).next().map(|sent| sent.id);
        Current {
            sentence: StepSentence { plan, summary, events, now: step.time }.sentence(task),
            task,
            consumed: consumed.map(|it| it.edge),
            emitted,
            tuple: taken.or(sent).or_else(|| events.iter().find_map(of_tree)),
        }
    }
}

struct StepSentence<'a> {
    plan: &'a Plan,
    summary: &'a Summary,
    events: &'a [Event],
    now: Micros,
}

impl StepSentence<'_> {
    fn sentence(&self, task: Option<TaskIx>) -> String {
        let subject = task.map(|task| show::task(self.plan, task)).unwrap_or_default();
        let (mut clauses, mut blame) = (Vec::new(), String::new());
        match self.events {
            [Event::Control(Control::TimedFault { .. }), Event::Fault { action, .. }, ..] => {
                clauses.push(format!("{} of {subject}", fault_effect(*action)));
                clauses.extend(self.losses());
            }
            [Event::Control(control @ Control::Experiment(Experiment::Inject { .. })), ..] => {
                clauses.push(describe_control(self.summary, control));
                clauses.push(format!("it went to {}", self.receivers()));
            }
            [Event::Control(control), ..] => {
                clauses.push(describe_control(self.summary, control));
                clauses.extend(self.losses());
            }
            [Event::MessageEnded { root, id, outcome, age, .. }, ..] => {
                clauses
                    .push(format!("{subject} heard that {}", describe_verdict(id, *outcome, *age)));
                clauses.extend(self.effects());
                blame = describe_blame(self.summary, *root);
            }
            [cause, ..] => {
                clauses.push(format!("{subject} {}", self.cause(cause)));
                clauses.extend(self.effects());
            }
            [] => return "what this step did is not known".into(),
        }
        clauses.extend(self.events.iter().find_map(|event| match event {
            Event::Error { message, .. } => Some(format!("died: {}", message.lines().next()?)),
            _ => None,
        }));
        show::list(clauses) + blame.as_str()
    }

    fn cause(&self, event: &Event) -> String {
        match event {
            Event::Polled { .. } => "was polled".into(),
            Event::CallBegan { tuple, due, .. } => {
                let what =
                    tuple.map_or("a poll".into(), |id| format!("on {}", row(self.summary, id)));
                let span = show::duration(due.saturating_sub(self.now));
                format!("began {what}, which takes {span}")
            }
            Event::Executed { task, tuple } => {
                let is_bolt = self.plan.component(self.plan.tasks[*task].node).is_some();
                let verb = if is_bolt { "executed" } else { "took" };
                format!("{verb} {}", show::row(&tuple.values))
            }
            Event::TickDue { .. } => "was sent a tick".into(),
            Event::Ticked { due, .. } => match self.now.saturating_sub(*due) {
                ..1_000 => "executed a tick".into(),
                late => format!("executed a tick {} late", show::duration(late)),
            },
            Event::TimerFired { .. } => "was woken by its timer".into(),
            Event::AckerUpdated { root, input, ledger, .. } => {
                let message = self.message(*root);
                match input {
                    AckerInput::Init => format!("began to track {message}: XOR {ledger:016x}"),
                    AckerInput::Ack if *ledger == 0 => {
                        format!("took an ack for {message}: XOR 0, the tree is complete")
                    }
                    AckerInput::Ack => format!("took an ack for {message}: XOR {ledger:016x}"),
                    AckerInput::Fail => format!("took a fail for {message}"),
                    AckerInput::ResetTimeout => format!("renewed the timeout of {message}"),
                }
            }
            Event::SpoutNotified { root, input: AckerInput::ResetTimeout, .. } => {
                format!("renewed the timeout of {}", self.message(*root))
            }
            Event::SpoutNotified { root, .. } => {
                format!("heard of {}, for which it no longer waits", self.message(*root))
            }
            Event::RotationDue => "was told to look for timeouts".into(),
            Event::Rotated => "rotated its timeout buckets".into(),
            Event::Activation { active, .. } => {
                if *active { "was activated" } else { "was deactivated" }.into()
            }
            Event::Resumed => "resumed".into(),
            Event::Fault { tuple: Some(tuple), .. } | Event::Lost { tuple, .. } => {
                format!("was to execute {}", row(self.summary, *tuple))
            }
            _ => "woke".into(),
        }
    }

    /// What followed from the cause.
    fn effects(&self) -> Vec<String> {
        let input = self.events.first().and_then(tuple_of);
        let mut effects: Vec<String> = Vec::new();
        for event in self.events {
            if let Event::Fault { action, .. } = event {
                effects.push(fault_effect(*action).to_owned());
            }
        }
        let is_fault = self.events.iter().any(|event| matches!(event, Event::Lost { .. }));
        let settled = |verb: &str, is_kind: fn(&Event) -> bool| {
            let tuples: Vec<_> =
                self.events.iter().filter(|it| is_kind(it)).filter_map(tuple_of).collect();
            Some(match tuples[..] {
                [] => return None,
                [only] if Some(only) == input => format!("{verb} it"),
                [only] => format!("{verb} {}", row(self.summary, only)),
                [first, second] if first == second => format!("{verb} it twice"),
                _ => format!("{verb} {}", show::counted(tuples.len(), "tuple")),
            })
        };
        let position = |is_kind: fn(&Event) -> bool| self.events.iter().position(is_kind);
        let is_ack: fn(&Event) -> bool = |event| matches!(event, Event::Acked { .. });
        let mut work = [self.emits(), settled("acked", is_ack)];
        if position(is_ack) < position(|event| matches!(event, Event::Emitted(_))) {
            work.reverse();
        }
        effects.extend(work.into_iter().flatten());
        effects.extend(
            settled("failed", |event| matches!(event, Event::Failed { .. })).filter(|_| !is_fault),
        );
        match input.and_then(|id| self.summary.trees.tuple(id)).map(|it| it.hop.stage) {
            Some(Stage::Unacked) => effects.push("did not ack it".into()),
            Some(Stage::InWindow) => effects.push("kept it in its window".into()),
            _ => {}
        }
        let gave_up = |it: &Event| matches!(it, Event::Signalled { signal: Signal::GaveUp(_), .. });
        effects.extend(self.events.iter().any(gave_up).then(|| "gave up on it".into()));
        if effects.is_empty() && matches!(self.events.first(), Some(Event::Polled { .. })) {
            effects.push("emitted nothing".into());
        }
        effects
    }

    fn emits(&self) -> Option<String> {
        let emits = self.events.iter().filter_map(|event| match event {
            Event::Emitted(emit) => Some(emit),
            _ => None,
        });
        let receivers = self.receivers();
        Some(match Vec::from_iter(emits)[..] {
            [] => sent_tuples(self.events).next().map(|_| format!("passed it to {receivers}"))?,
            [only] => {
                let on = match &*self.plan.streams[only.stream].stream {
                    DEFAULT_STREAM => String::new(),
                    stream => format!(" on `{stream}`"),
                };
                format!("emitted {}{on} to {receivers}", show::row(&only.values))
            }
            ref many => format!("emitted {} tuples to {receivers}", many.len()),
        })
    }

    fn receivers(&self) -> String {
        let receivers = BTreeSet::from_iter(sent_tuples(self.events).map(|sent| sent.to));
        let nodes = IndexSet::<_>::from_iter(receivers.iter().map(|&it| self.plan.tasks[it].node));
        match receivers.first() {
            None => "nobody".to_owned(),
            Some(&only) if receivers.len() == 1 => show::task(self.plan, only),
            Some(_) => {
                show::list(nodes.iter().map(|&it| format!("`{}`", self.plan.nodes[it].name)))
            }
        }
    }

    fn losses(&self) -> Option<String> {
        let died = self.events.iter().any(|event| matches!(event, Event::TaskDied { .. }));
        let lost = self.events.iter().filter(|event| matches!(event, Event::Lost { .. })).count();
        (died && lost > 0).then(|| format!("lost {}", show::counted(lost, "queued tuple")))
    }

    fn message(&self, root: RootId) -> String {
        self.summary
            .trees
            .message(root)
            .map_or("a message".into(), |it| format!("message {}", show::value(&it.id)))
    }
}

fn fault_effect(action: FaultAction) -> &'static str {
    match action {
        FaultAction::Fail => "a fault failed it",
        FaultAction::Drop => "a fault dropped it",
        FaultAction::SkipAck => "a fault lost its ack",
        FaultAction::Delay => "a fault held the executor",
        FaultAction::Deactivate => "a fault stopped the polling",
        FaultAction::Crash => "a fault killed the worker",
    }
}
