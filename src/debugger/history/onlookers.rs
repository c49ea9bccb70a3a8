//! Who sees a frame's steps as it moves forwards.

use std::time::Instant;

use super::Frame;
use super::checkpoints::Checkpoints;
use super::log::Log;
use super::marks::Marks;
use crate::debugger::hunt::Hunt;
use crate::debugger::watch::Watch;
use crate::engine::{Divergence, Entry, Event, Observer, Step};

/// A part of a move forwards. It may end earlier, and is then simply asked for again.
pub(in crate::debugger) struct Leg<'a> {
    pub until: u64,
    pub deadline: Instant,
    pub hunt: Option<&'a mut Hunt>,
}

/// Hands each step to all that want it.
pub(super) struct Onlookers<'a> {
    pub watch: &'a mut Watch,
    pub hunt: Option<&'a mut Hunt>,
    pub marks: Option<&'a mut Marks>,
    pub log: Option<&'a mut Log>,
}

impl Observer for Onlookers<'_> {
    fn step(&mut self, step: &Step, events: &[Event]) {
        self.watch.step(step, events);
        if let Some(hunt) = &mut self.hunt {
            hunt.examine(step, events, self.watch);
        }
        if let Some(marks) = &mut self.marks {
            marks.observe(step.number, events);
        }
    }

    fn entry(&mut self, entry: &Entry) {
        if let Some(log) = &mut self.log {
            log.push(entry);
        }
    }

    fn wants_pause(&self) -> bool {
        self.hunt.as_ref().is_some_and(|hunt| hunt.wants_pause())
    }
}

/// Takes the entry that an experiment makes.
#[derive(Default)]
pub(super) struct Made(pub Option<Entry>);

impl Observer for Made {
    fn entry(&mut self, entry: &Entry) {
        self.0 = Some(entry.clone());
    }
}

/// Moves a frame forwards through the log, and leaves a checkpoint if one is due.
pub(super) fn replay(
    log: &Log,
    checkpoints: &mut Checkpoints,
    frame: &mut Frame,
    marks: Option<&mut Marks>,
    Leg { until, deadline, hunt }: Leg<'_>,
) -> Result<(), Divergence> {
    let until = until.min(log.newest()).min(checkpoints.next_due(frame.step()));
    // A hunt that stops at its find must not be carried past it by a long turn.
    let longest = if hunt.as_ref().is_some_and(|hunt| hunt.pauses()) { 1 } else { u64::MAX };
    let mut onlookers = Onlookers { watch: &mut frame.watch, hunt, marks, log: None };
    while onlookers.watch.at.step < until {
        let step = onlookers.watch.at.step;
        log.play(step, longest.min(until - step), &mut frame.world, &mut onlookers)?;
        if onlookers.wants_pause() || Instant::now() >= deadline {
            break;
        }
    }
    if onlookers.watch.at.step == log.newest() && onlookers.watch.status.is_none() {
        log.play_end(&mut frame.world, &mut onlookers)?;
    }
    checkpoints.add_if_due(frame);
    Ok(())
}
