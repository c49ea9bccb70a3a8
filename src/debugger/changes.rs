//! Running again with other settings, to compare with the run before.

use std::sync::Arc;

use itertools::Itertools;

use super::{Debugger, Error};
use crate::analysis::load::{Load, Point};
use crate::capacity::rows_for_assumed_spouts;
use crate::engine::{Micros, Status};

/// The run that a change of settings has replaced.
pub(crate) struct Before {
    /// As it was typed.
    pub change: String,
    pub history: Vec<Point>,
    pub load: Load,
}

impl Debugger {
    pub fn before(&self) -> Option<&Before> {
        self.before.as_deref()
    }

    /// A trace holds a scenario as it was resolved, which takes no more settings.
    pub fn can_be_set(&self) -> bool {
        self.load.is_some()
    }

    /// Adds settings as `--set` takes them, or without any drops those added so far. The new run
    /// goes as far as the old one did.
    pub(super) fn set(&mut self, settings: Vec<String>) -> Result<(), Error> {
        let load = self.load.clone().ok_or("a trace cannot be changed: open its scenario")?;
        let (change, changed) = match &settings[..] {
            [] if self.changed.is_empty() => return Err("no setting has been changed".into()),
            [] => ("back to the file's settings".to_owned(), Vec::new()),
            _ => {
                let rows = rows_for_assumed_spouts(&self.scenario().topology, &settings);
                (settings.join(" "), [&self.changed[..], &rows, &settings].concat())
            }
        };
        let subject = self.load_again(&load, &changed).map_err(in_short)?;
        let head = &self.timeline.head;
        let reached = moment(head.summary.status, head.summary.at.time).filter(|_| head.step() > 0);
        let before = Before { change, history: self.history(), load: self.load_of(head) };
        self.replace_run(subject)?;
        self.say(format!("a new run: {}", before.change));
        (self.changed, self.before) = (changed, reached.map(|_| Arc::new(before)));
        reached.into_iter().for_each(|time| self.go_to_time(time));
        Ok(())
    }

    /// The time at which another run is where this one's view is. `None` at the start, and where
    /// outside programs would make it take that time in earnest.
    pub fn moment(&self) -> Option<Micros> {
        let summary = &self.timeline.view().summary;
        let can_jump =
            self.plan().topology.components.iter().all(|it| it.capabilities.is_on_run_clock);
        moment(summary.status, summary.at.time).filter(|_| summary.at.step > 0 && can_jump)
    }
}

/// The end of one run stands for the end of the other.
fn moment(status: Option<Status>, time: Micros) -> Option<Micros> {
    Some(if matches!(status, Some(Status::Drained | Status::Until)) { Micros::MAX } else { time })
}

/// A mistake's message and its help, without the picture of the line that was just typed.
fn in_short(error: Error) -> Error {
    let text = error.to_string();
    let lines = text.lines().filter_map(|line| {
        line.strip_prefix("error: ").or_else(|| Some(line.split_once("help: ")?.1))
    });
    Some(lines.take(2).join(": ")).filter(|it| !it.is_empty()).map_or(error, Error::Command)
}
