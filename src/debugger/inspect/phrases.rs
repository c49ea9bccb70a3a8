//! Words for verdicts, controls and endings, which sentences, logs and reports share.

use crate::analysis::show;
use crate::debugger::history::RunState;
use crate::debugger::summary::Summary;
use crate::engine::{Control, Experiment, Micros, Outcome, Status};
use crate::plan::TaskIx;
use crate::topology::{RootId, Severity, TupleId, Value};

pub(super) fn row(summary: &Summary, tuple: TupleId) -> String {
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
        Control::Start => format!(
            "{} started on {}",
            show::counted(plan.tasks.iter().filter(|it| it.id.is_some()).count(), "task"),
            plan.runtime
        ),
        Control::TopologyReady => "the topology master told the spouts to begin".into(),
        Control::Crash { worker, downtime } => {
            format!("worker {worker} went down for {}", show::duration(*downtime))
        }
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
    match show::list(indexmap::IndexSet::<_>::from_iter(codes)) {
        codes if codes.is_empty() => format!("{ending}{cause}"),
        codes => format!("{ending}{cause}, and found {codes}"),
    }
}
