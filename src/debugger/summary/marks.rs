//! The steps that the timeline marks.

use rustc_hash::FxHashSet;

use crate::engine::{Control, Event, Outcome};

/// More than any terminal has columns.
const MOST_MARKS: usize = 4096;

/// What happened at a marked step, from least to most notable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum MarkKind {
    Experiment,
    /// A tuple or a message failed, or a task died.
    Fail,
    Timeout,
    Finding,
}

/// Marks in step order. Of those that lie close together in a long run, one of each kind stays.
#[derive(Clone, Default)]
pub(in crate::debugger) struct Marks(pub Vec<(u64, MarkKind)>);

impl Marks {
    pub fn observe(&mut self, step: u64, events: &[Event]) {
        let kinds = events.iter().filter_map(|event| match event {
            Event::Control(Control::Experiment(_)) => Some(MarkKind::Experiment),
            Event::MessageEnded { outcome: Outcome::TimedOut, .. } => Some(MarkKind::Timeout),
            Event::MessageEnded { outcome: Outcome::Failed, .. }
            | Event::Failed { .. }
            | Event::Error { .. }
            | Event::TaskDied { .. } => Some(MarkKind::Fail),
            _ => None,
        });
        self.0.extend(kinds.min().map(|kind| (step, kind)));
        if self.0.len() > MOST_MARKS {
            let (grain, mut seen) = (step / (MOST_MARKS as u64 / 8) + 1, FxHashSet::default());
            self.0.retain(|&(step, kind)| seen.insert((step / grain, kind)));
        }
    }
}
