//! What one call shows by itself: `double-ack`, `ack-before-emit`, `component-error` and
//! `flink-async-emit`.

use super::context::{Context, input_of, text};
use crate::analysis::{lint, show};
use crate::engine::{Delivery, Emission, Event};
use crate::plan::{OnError, ReportedError, TaskIx};
use crate::topology::{FindingCode, Severity};

/// `input` is the tuple, if this step executed it.
pub(super) fn double_ack(context: &mut Context, task: TaskIx, input: Option<&Delivery>) {
    context.raise(FindingCode::DoubleAck, task, |plan| {
        let message = format!(
            "{} acked {} twice. The acker XORs each ack into the tree's ledger, so the second \
             cancels the first, and the message times out unless its tree was already complete.",
            show::task(plan, task),
            input.map_or("a tuple".into(), |input| show::row(&input.values))
        );
        let remedy = "Ack each tuple exactly once. A BasicBolt acks by itself, and so does a script \
                      without `acking: manual`.";
        text(message, remedy)
    });
}

pub(super) fn emit_after_ack(context: &mut Context, emit: &Emission) {
    context.raise(FindingCode::AckBeforeEmit, emit.task, |plan| {
        let message = format!(
            "{} emitted {} anchored to a tuple that it had already acked. The acker never hears of \
             the new tuple, so the message is either acked before that is processed, or times out.",
            show::task(plan, emit.task),
            show::row(&emit.values)
        );
        text(message, "Emit first, and ack afterwards.")
    });
}

pub(super) fn thrown(context: &mut Context, task: TaskIx, error: &str, events: &[Event]) {
    let is_start = context.at.step == 0;
    context.raise(FindingCode::ComponentError, task, |plan| {
        let occasion = match (input_of(events), events.first()) {
            (Some(input), _) => format!(" on {}", show::row(&input.values)),
            (_, Some(Event::Ticked { .. })) => " on a tick".into(),
            (_, Some(Event::Control(_))) if is_start => " as it started".into(),
            _ => String::new(),
        };
        let effect = match plan.policy.on_error {
            OnError::RestartWorker => "killed its worker",
            OnError::FailJob => "failed the whole job",
            OnError::RestartJob => "restarted the whole job",
        };
        let remedy = if error.contains("InaccessibleObjectException") {
            "Java 17 and later forbid this on a cluster too, unless the workers are started with \
             `--add-opens`. If yours are, give the same under `topology`, as in \
             `env: {JDK_JAVA_OPTIONS: --add-opens=java.base/java.util=ALL-UNNAMED}`."
        } else if input_of(events).is_some() {
            "Mend the code, or catch the error and ack or fail the tuple: otherwise the same \
             tuple can do this again each time that it is replayed."
        } else {
            "Mend the code or the settings that the error names."
        };
        let task = show::task(plan, task);
        text(format!("{task} threw an error{occasion}, which {effect}: {}", error.trim()), remedy)
    });
}

/// An error that the component caught is only a warning, unless the runtime makes it fatal.
pub(super) fn reported(context: &mut Context, task: TaskIx, error: &str) {
    let fate = match context.plan.policy.reported_error {
        ReportedError::Recorded => "Storm only shows in its UI",
        ReportedError::Ignored => "Flink ignores",
        ReportedError::Fatal => return,
    };
    let (code, node) = (FindingCode::ComponentError, context.node_of(task));
    context.log.raise_as(Severity::Warning, code, node, context.at.step, |plan| {
        let (task, error) = (show::task(plan, task), error.trim());
        let remedy = "Mend its cause. On JStorm, a reported error kills the worker.";
        text(format!("{task} reported an error, which {fate}: {error}"), remedy)
    });
}

pub(super) fn asynchronous(context: &mut Context, task: TaskIx) {
    context.raise(FindingCode::FlinkAsyncEmit, task, |plan| {
        let finding = lint::async_emit(show::component(plan, task));
        text(finding.message, finding.remedy)
    });
}
