//! A step in one sentence, and the phrases that the log and the reports share with it.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::services::{describe_service_events, service_events};
use crate::analysis::{Stage, show};
use crate::debugger::Debugger;
use crate::debugger::history::RunState;
use crate::debugger::steps::{roots_of, sent_tuples, task_of, tuple_of};
use crate::debugger::summary::Summary;
use crate::engine::{AckerInput, Control, Event, Experiment, FaultAction, Micros, Outcome, Status};
use crate::plan::{EdgeIx, TaskIx};
use crate::services::ServiceInput;
use crate::services::ServiceName;
use crate::topology::{DEFAULT_STREAM, RootId, Severity, Signal, TupleId, Value};

/// What the step on view did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Current {
    pub sentence: String,
    pub task: Option<TaskIx>,
    pub consumed: Option<EdgeIx>,
    pub emitted: BTreeSet<EdgeIx>,
    /// Those that it read or changed.
    pub services: BTreeSet<ServiceName>,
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
            sentence: summary.sentence(task),
            task,
            consumed: consumed.map(|it| it.edge),
            emitted,
            services: service_events(events).map(|event| event.subject()).collect(),
            tuple: taken.or(sent).or_else(|| events.iter().find_map(of_tree)),
        }
    }
}

impl Summary {
    fn sentence(&self, task: Option<TaskIx>) -> String {
        let subject = task.map(|task| show::task(&self.plan, task)).unwrap_or_default();
        let (mut clauses, mut blame) = (Vec::new(), String::new());
        match &self.events[..] {
            [Event::Control(Control::TimedFault { .. }), Event::Fault { action, .. }, ..] => {
                clauses.push(format!("{} of {subject}", fault_effect(*action)));
                clauses.extend(self.losses());
            }
            [_, Event::Outage { topic, span, .. }] => {
                clauses.push(format!(
                    "a fault took topic `{topic}` down for {}",
                    show::duration(*span)
                ));
            }
            [Event::Control(control @ Control::Experiment(Experiment::Inject { .. })), ..] => {
                clauses.push(describe_control(self, control));
                clauses.push(format!("it went to {}", self.receivers()));
            }
            [Event::Control(control), ..] => {
                clauses.push(describe_control(self, control));
                clauses.extend(self.losses());
            }
            [Event::MessageEnded { root, id, outcome, age, .. }, ..] => {
                let verdict = describe_verdict(id, *outcome, *age);
                clauses.push(format!("{subject} heard that {verdict}"));
                clauses.extend(self.effects());
                blame = describe_blame(self, *root);
            }
            [cause, ..] => {
                clauses.push(format!("{subject} {}", self.cause(cause)));
                clauses.extend(self.effects());
            }
            [] if self.at.step == 0 => return "the run's programs are starting".into(),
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
                let what = tuple.map_or("a poll".into(), |id| format!("on {}", row(self, id)));
                let span = show::duration(due.saturating_sub(self.step.time));
                format!("began {what}, which takes {span}")
            }
            Event::Executed { task, tuple } => {
                let is_bolt = self.plan.component(self.plan.tasks[*task].node).is_some();
                let verb = if is_bolt { "executed" } else { "took" };
                format!("{verb} {}", show::row(&tuple.values))
            }
            Event::TickDue { .. } => "was sent a tick".into(),
            Event::Ticked { due, .. } => match self.step.time.saturating_sub(*due) {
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
            Event::Flushed => "flushed its batches".into(),
            Event::Rotated => "rotated its timeout buckets".into(),
            Event::Activation { active: true, .. } => "was activated".into(),
            Event::Activation { .. } => "was deactivated".into(),
            Event::Resumed => "resumed".into(),
            Event::Fault { tuple: Some(tuple), .. } | Event::Lost { tuple, .. } => {
                format!("was to execute {}", row(self, *tuple))
            }
            _ => "woke".into(),
        }
    }

    /// What followed from the cause.
    fn effects(&self) -> Vec<String> {
        let input = self.events.first().and_then(tuple_of);
        let mut effects: Vec<String> = Vec::new();
        for event in &self.events {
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
                [only] => format!("{verb} {}", row(self, only)),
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
        let failed = settled("failed", |event| matches!(event, Event::Failed { .. }));
        effects.extend(failed.filter(|_| !is_fault));
        match input.and_then(|id| self.trees.tuple(id)).map(|it| it.hop.stage) {
            Some(Stage::Unacked) => effects.push("did not ack it".into()),
            Some(Stage::AwaitsCheckpoint) => effects.push("held it for a checkpoint".into()),
            Some(Stage::AwaitsBatch) => effects.push("held it for the rest of its batch".into()),
            Some(Stage::InWindow) => effects.push("kept it in its window".into()),
            _ => {}
        }
        let gave_up = |it: &Event| matches!(it, Event::Signalled { signal: Signal::GaveUp(_), .. });
        effects.extend(self.events.iter().any(gave_up).then(|| "gave up on it".into()));
        effects.extend(self.events.iter().find_map(|event| match event {
            Event::Signalled { signal: Signal::Checkpointed(txid), .. } => {
                Some(format!("completed checkpoint {txid}"))
            }
            _ => None,
        }));
        effects.extend(describe_service_events(&self.events));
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
            [] => sent_tuples(&self.events).next().map(|_| format!("passed it to {receivers}"))?,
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
        let receivers = BTreeSet::from_iter(sent_tuples(&self.events).map(|sent| sent.to));
        let nodes = receivers.iter().map(|&it| self.plan.tasks[it].node).unique();
        match receivers.first() {
            None => "nobody".to_owned(),
            Some(&only) if receivers.len() == 1 => show::task(&self.plan, only),
            Some(_) => show::list(nodes.map(|it| format!("`{}`", self.plan.nodes[it].name))),
        }
    }

    fn losses(&self) -> Option<String> {
        let died = self.events.iter().any(|event| matches!(event, Event::TaskDied { .. }));
        let lost = self.events.iter().filter(|event| matches!(event, Event::Lost { .. })).count();
        (died && lost > 0).then(|| format!("lost {}", show::counted(lost, "queued tuple")))
    }

    fn message(&self, root: RootId) -> String {
        let message = self.trees.message(root);
        message.map_or("a message".into(), |it| format!("message {}", show::value(&it.id)))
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
        FaultAction::Outage => "a fault took a topic down",
    }
}

fn row(summary: &Summary, tuple: TupleId) -> String {
    summary.tuple(tuple).map_or("a tuple".into(), |it| show::row(&it.values))
}

pub(in crate::debugger) fn describe_verdict(id: &Value, outcome: Outcome, age: Micros) -> String {
    let verdict = match outcome {
        Outcome::Acked => "was acked",
        Outcome::Failed => "failed",
        Outcome::TimedOut => "timed out",
    };
    format!("message {} {verdict} after {}", show::value(id), show::duration(age))
}

/// Who is responsible for a message that was not acked, after a colon; or else nothing.
pub(in crate::debugger) fn describe_blame(summary: &Summary, root: Option<RootId>) -> String {
    let blame = root.and_then(|root| summary.trees.message(root)?.blame);
    blame.map(|it| format!(": {}", it.sentence(&summary.plan))).unwrap_or_default()
}

pub(in crate::debugger) fn describe_control(summary: &Summary, control: &Control) -> String {
    let plan = &summary.plan;
    match control {
        Control::Start => {
            let tasks = plan.tasks.iter().filter(|it| it.id.is_some()).count();
            format!("{} started on {}", show::counted(tasks, "task"), plan.runtime)
        }
        Control::TopologyReady => "the topology master told the spouts to begin".into(),
        Control::Crash { worker, downtime } => {
            format!("worker {worker} went down for {}", show::duration(*downtime))
        }
        Control::Restart { .. } if plan.policy.checkpoints.is_some() => {
            "the job restarted from its last checkpoint, if it had one".into()
        }
        Control::Checkpoint => "Flink completed a checkpoint".into(),
        Control::Restart { worker } => format!("worker {worker} restarted"),
        Control::TimedFault { fault } => format!("fault {} fired", fault + 1),
        Control::RefreshLoad => "shuffles weighed their targets by queue length".into(),
        Control::LastTick { node } => {
            format!("`{}` was sent its last tick", plan.nodes[*node].name)
        }
        Control::Wakeup { task } => format!("{} spoke between calls", show::task(plan, *task)),
        Control::Experiment(experiment) => describe_experiment(summary, experiment),
        Control::Finish(status) => format!("the run ended: {status}"),
    }
}

fn describe_experiment(summary: &Summary, experiment: &Experiment) -> String {
    let plan = &summary.plan;
    let (name, span) =
        (|task: &TaskIx| show::task(plan, *task), |span: &Micros| show::duration(*span));
    match experiment {
        Experiment::Inject { task, values, .. } => {
            format!("you injected {} as if from {}", show::row(values), name(task))
        }
        Experiment::Fail { task, tuple } => {
            format!("you failed {} in the queue of {}", row(summary, *tuple), name(task))
        }
        Experiment::Drop { task, tuple } => {
            format!("you dropped {} from the queue of {}", row(summary, *tuple), name(task))
        }
        Experiment::Hold { task, duration: 0 } => format!("you released {}", name(task)),
        Experiment::Hold { task, duration } => {
            format!("you held {} for {}", name(task), span(duration))
        }
        Experiment::Crash { task, downtime } => {
            format!("you crashed the worker of {} for {}", name(task), span(downtime))
        }
        Experiment::Deactivate { node, duration } => {
            let duration = duration.map(|it| format!(" for {}", span(&it))).unwrap_or_default();
            format!("you deactivated `{}`{duration}", plan.nodes[*node].name)
        }
        Experiment::Activate { node } => format!("you activated `{}`", plan.nodes[*node].name),
        Experiment::Service(ServiceInput::Produce { topic, record }) => {
            format!("you wrote {} to topic `{topic}`", show::row(&record.values()))
        }
        Experiment::Service(ServiceInput::Outage { topic, span: 0 }) => {
            format!("you ended the outage of topic `{topic}`")
        }
        Experiment::Service(ServiceInput::Outage { topic, span: duration }) => {
            format!("you took topic `{topic}` down for {}", span(duration))
        }
        Experiment::Service(ServiceInput::Request { function, args }) => {
            format!("you called {}", show::call(function, args))
        }
    }
}

/// Why no step follows this one, and what the run has found.
pub(in crate::debugger) fn describe_end(state: &RunState) -> String {
    let ending = match state.summary.status {
        Some(Status::Drained) => "the run has drained",
        Some(Status::Until) => "the run has reached its `until`",
        Some(Status::Stalled) => "the run has stalled",
        Some(Status::Crashed) => "the run has crashed",
        Some(Status::Limit) => "the run has reached a limit",
        Some(Status::Interrupted) | None => "the recording ends here",
    };
    let cause = state.world.cause_of_end().map(|cause| format!(" ({cause})")).unwrap_or_default();
    let findings = state.summary.findings.current(&state.world);
    let codes = findings.iter().filter(|it| it.severity > Severity::Note).map(|it| it.code());
    let unmet = match state.summary.unmet(state.world.services(), &findings).len() {
        0 => String::new(),
        count => format!(" with {} unmet", show::counted(count, "expectation")),
    };
    match show::list(codes.unique()) {
        codes if codes.is_empty() => format!("{ending}{cause}{unmet}"),
        codes => format!("{ending}{cause}{unmet}, and found {codes}"),
    }
}
