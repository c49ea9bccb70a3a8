//! What only the host of Java code can see: `unserializable-value`, `changed-after-emit`,
//! `blocked-forever`, `not-repeatable` and `static-not-shipped`. The host says what happened.

use rustc_hash::FxHashSet;

use super::context::{Context, text};
use crate::analysis::show;
use crate::engine::Event;
use crate::plan::TaskIx;
use crate::topology::{FindingCode, Severity, Signal};

const REGISTER: &str = "Register the class with `Config.registerSerialization`, with a serializer \
                        if Kryo cannot construct it, or emit plain values.";
const REGISTER_CHECKPOINTS: &str = "Storm does not register this class of its own. Set \
    `topology.kryo.register: [org.apache.storm.spout.CheckPointState$Action]`, on the cluster too.";
const UNBLOCK: &str = "Give the wait a timeout, or see to it that what it waits for can happen. \
                       Take locks in one order everywhere.";

#[derive(Clone, Debug, Default)]
pub(super) struct HostReports {
    /// The tasks whose calls seem to wait for ever, which holds only until they return.
    stuck: FxHashSet<TaskIx>,
}

impl HostReports {
    pub fn observe(
        &mut self,
        context: &mut Context,
        task: TaskIx,
        signal: &Signal,
        events: &[Event],
    ) {
        match signal {
            Signal::Found { code, task, message } => found(context, code, *task, message),
            Signal::Unserializable(message) => unserializable(context, task, message, events),
            Signal::Stuck(stacks) => {
                self.stuck.insert(task);
                context.raise(FindingCode::BlockedForever, task, |plan| {
                    let task = show::task(plan, task);
                    let wait = "waits in a call, with no timeout, for something that nothing in \
                                the run brings. Its executor does nothing else meanwhile";
                    text(format!("{task} {wait}:\n{stacks}"), UNBLOCK)
                });
            }
            Signal::Threads(status) if !status.is_blocked && self.stuck.remove(&task) => {
                let node = context.node_of(task);
                if !self.stuck.iter().any(|&other| context.node_of(other) == node) {
                    context.log.retract(FindingCode::BlockedForever, node);
                }
            }
            _ => {}
        }
    }
}

fn found(context: &mut Context, code: &str, task: TaskIx, message: &str) {
    let code = FindingCode::from_name(code).filter(|_| task.index() < context.plan.tasks.len());
    let (Some(code), message) = (code, message.trim()) else { return };
    let (sequel, remedy) = match code {
        FindingCode::ChangedAfterEmit => (
            ". Within a worker, Storm hands the receiver the very objects that were emitted.",
            "Emit a new `Values`, and copies of whatever you go on changing.",
        ),
        FindingCode::StaticNotShipped => (
            " A worker is another JVM, which gets only the components' own fields and the settings.",
            "Pass it through the component's constructor or the `Config`, or fill it in `prepare`. \
             If the topology only ever runs in local mode, set `statics: shared` under `topology`.",
        ),
        FindingCode::NotRepeatable => (
            "\nFrom there on Java lives by the wall clock, and the seed does not decide the run.",
            "Override the component to make the run repeat. If it is meant to talk to something \
             real, set `clock: wall`, which also gives it today's date.",
        ),
        FindingCode::UnserializableValue => (".", REGISTER),
        FindingCode::StateNotDurable => (
            ". Storm's default state provider keeps it in memory only.",
            "Name a store in topology.state.provider, such as storm-redis's \
             RedisKeyValueStateProvider. A simulated one takes its place here.",
        ),
        // It ran in this task's step, but is none of its doing.
        FindingCode::ComponentError => {
            let remedy = "Mend main, or leave `run_main` out to stop it at its submission.";
            return context
                .raise(code, task, |_| text(format!("After submitting, {message}"), remedy));
        }
        _ => ("", UNBLOCK),
    };
    context.raise(code, task, |plan| {
        text(format!("{} {message}{sequel}", show::task(plan, task)), remedy)
    });
}

/// How bad it is depends on whether the value had to leave its worker, or ever could.
fn unserializable(context: &mut Context, task: TaskIx, message: &str, events: &[Event]) {
    let is_its_error =
        |event: &Event| matches!(event, Event::Error { message: it, .. } if it.contains(message));
    let (severity, effect) = match () {
        () if events.iter().any(is_its_error) => {
            (Severity::Error, "It was bound for another worker, so the emit threw.")
        }
        () if context.plan.workers > 1 => {
            (Severity::Warning, "Only the placement of tasks kept it within its worker.")
        }
        () => (Severity::Note, "That does no harm until the topology has a second worker."),
    };
    let (code, node) = (FindingCode::UnserializableValue, context.node_of(task));
    context.log.raise_as(severity, code, node, context.at.step, |plan| {
        let remedy =
            if message.contains("CheckPointState") { REGISTER_CHECKPOINTS } else { REGISTER };
        text(format!("{} {message}. {effect}", show::task(plan, task)), remedy)
    });
}
