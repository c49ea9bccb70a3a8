//! The notable steps of a run: the latest lines of its log, and the marks on its timeline.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Summary;
use crate::analysis::show;
use crate::debugger::inspect::{describe_blame, describe_control, describe_verdict};
use crate::engine::{Control, Event, Micros, Outcome, Step};
use crate::plan::TaskIx;
use crate::topology::{LogLevel, Signal};

/// More than any terminal has columns.
const MOST_MARKS: usize = 4096;
const MOST_LINES: usize = 1_000;
/// Enough for a stack trace.
const LONGEST_LINE_BYTES: usize = 8_192;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LogLine {
    pub step: u64,
    pub time: Micros,
    pub task: Option<TaskIx>,
    pub level: LogLevel,
    pub text: Arc<str>,
}

impl Summary {
    pub(super) fn write_log(&mut self, step: &Step, events: &[Event]) {
        for event in events {
            let Some((task, level, text)) = line(self, event) else { continue };
            if self.log.len() == MOST_LINES {
                self.log.pop_front();
            }
            let text = text[..text.floor_char_boundary(LONGEST_LINE_BYTES)].into();
            self.log.push_back(LogLine { step: step.number, time: step.time, task, level, text });
        }
    }
}

fn line(summary: &Summary, event: &Event) -> Option<(Option<TaskIx>, LogLevel, String)> {
    let (task, level, text) = match event {
        Event::Signalled { task, signal } => match signal {
            Signal::Log(level, text) => (task, *level, text.clone()),
            Signal::ReportError(text) => (task, LogLevel::Error, text.clone()),
            Signal::BatchFailed(reason) => (task, LogLevel::Warn, format!("failed {reason}")),
            Signal::Killed => {
                return Some((None, LogLevel::Info, "main killed the topology".into()));
            }
            Signal::GaveUp(id) => {
                (task, LogLevel::Error, format!("gave up on message {}", show::value(id)))
            }
            _ => return None,
        },
        Event::Error { task, message } => (task, LogLevel::Error, message.clone()),
        Event::Fault { fault, action, task, tuple } => {
            let traffic = &summary.traffic;
            let victim =
                tuple.and_then(|id| traffic.taken(id).or_else(|| traffic.waiting(*task, id)));
            let victim = victim.and_then(|batch| batch.values.as_deref());
            let victim = victim.map(|row| format!(", on {}", show::row(row))).unwrap_or_default();
            (task, LogLevel::Warn, format!("fault {} fired: {}{victim}", fault + 1, action.name()))
        }
        Event::Outage { fault, topic, span } => {
            let text = format!(
                "fault {} fired: `{topic}` is down for {}",
                fault + 1,
                show::duration(*span)
            );
            return Some((None, LogLevel::Warn, text));
        }
        Event::MessageEnded { task, root, id, outcome, age } if *outcome != Outcome::Acked => {
            let blame = describe_blame(summary, *root);
            (task, LogLevel::Warn, describe_verdict(id, *outcome, *age) + blame.as_str())
        }
        Event::Control(control) => {
            let level = match control {
                Control::Crash { .. } => LogLevel::Error,
                Control::Restart { .. } | Control::Experiment(_) | Control::Finish(_) => {
                    LogLevel::Info
                }
                _ => return None,
            };
            return Some((None, level, describe_control(summary, control)));
        }
        _ => return None,
    };
    Some((Some(*task), level, text))
}

/// What happened at a marked step, from least to most notable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum MarkKind {
    Checkpoint,
    Experiment,
    /// A tuple or a message failed, or a task died.
    Fail,
    Timeout,
    Finding,
}

impl Summary {
    /// Of the marks that lie close together in a long run, one of each kind stays.
    pub(super) fn mark(&mut self, step: u64, events: &[Event]) {
        let kinds = events.iter().filter_map(|event| match event {
            Event::Control(Control::Experiment(_)) => Some(MarkKind::Experiment),
            Event::Signalled { signal: Signal::Checkpointed(_), .. } => Some(MarkKind::Checkpoint),
            Event::MessageEnded { outcome: Outcome::TimedOut, .. } => Some(MarkKind::Timeout),
            Event::MessageEnded { outcome: Outcome::Failed, .. }
            | Event::Failed { .. }
            | Event::Error { .. }
            | Event::Outage { .. }
            | Event::TaskDied { .. } => Some(MarkKind::Fail),
            _ => None,
        });
        self.marks.extend(kinds.min().map(|kind| (step, kind)));
        if self.marks.len() > MOST_MARKS {
            let (grain, mut seen) = (step / (MOST_MARKS as u64 / 8) + 1, FxHashSet::default());
            self.marks.retain(|&(step, kind)| seen.insert((step / grain, kind)));
        }
    }
}
