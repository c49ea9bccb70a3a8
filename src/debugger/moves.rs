//! Turns the commands that move the view into motions.

use std::collections::VecDeque;

use super::history::{Recall, Wanted};
use super::motion::Motion;
use super::search::{FollowedMessage, Search};
use super::{Debugger, Error, Heading, Report, StepFilter, Threads, Trigger};
use crate::engine::Micros;
use crate::topology::TupleId;

impl Debugger {
    pub(super) fn seek(&mut self, target: u64, report: Option<Report>) {
        self.drivers.begin(self.timeline.newest(), !self.keeps_virtual_clock());
        self.set_motion(Some(Motion::Seek { target, report }));
    }

    /// On threads the simulator's own work would count as time, and blur what a `latency` does.
    fn keeps_virtual_clock(&self) -> bool {
        let mut components = self.plan().topology.components.iter();
        self.drivers.choice == Threads::Auto && components.any(|it| it.latency.is_some())
    }

    pub(super) fn go_to_time(&mut self, time: Micros) {
        let is_past = time < self.timeline.view().summary.at.time;
        let heading = if is_past { Heading::Backward } else { Heading::Forward };
        match time {
            0 => self.seek(0, None),
            _ => self.search(heading, Some(StepFilter::Time(time)), None, 1),
        }
    }

    pub(super) fn pause(&mut self) {
        // The move has ended already, and the user will not wait for its details.
        if let Some(Motion::Seek { target, report }) = &mut self.motion
            && *target == self.timeline.view().step()
        {
            self.report = report.take();
            self.timeline.give_up_seeking();
        }
        self.set_motion(None);
    }

    pub(super) fn step(
        &mut self,
        heading: Heading,
        filter: StepFilter,
        count: u64,
    ) -> Result<(), Error> {
        match filter {
            StepFilter::Any if let Some(target) = self.known_target(heading, count) => {
                self.seek(target, None);
            }
            StepFilter::Message(tuple) => {
                match Recall::resume(None, Wanted::Tree(tuple), &self.timeline) {
                    None => self.follow(heading, tuple)?,
                    recall => {
                        self.set_motion(Some(Motion::Follow { heading, tuple }));
                        self.recall = recall;
                    }
                }
            }
            _ => self.search(heading, Some(filter), None, count),
        }
        Ok(())
    }

    pub(super) fn follow(&mut self, heading: Heading, tuple: Option<TupleId>) -> Result<(), Error> {
        let tuple = tuple.or_else(|| self.current().tuple);
        let tuple = tuple.ok_or("this step has no tuple: select one to follow")?;
        let followed = FollowedMessage::of(self.trees(), tuple)
            .ok_or("that tuple is too old to follow: go to the step that sent it")?;
        if followed.is_finished && heading == Heading::Forward {
            return Err("this message is done: nothing more happens to it".into());
        }
        self.search(heading, Some(StepFilter::Message(Some(tuple))), Some(followed), 1);
        Ok(())
    }

    /// Where plain steps lead, if that needs no search. A key that is held down outruns a long
    /// rewind, so its steps count from where that is bound.
    fn known_target(&self, heading: Heading, count: u64) -> Option<u64> {
        let bound_for = match self.motion {
            Some(Motion::Seek { target, .. }) if target <= self.timeline.newest() => Some(target),
            _ => None,
        };
        let from = bound_for.unwrap_or(self.timeline.view().step());
        let target = match heading {
            Heading::Backward => from.checked_sub(count),
            Heading::Forward => bound_for.map(|step| step + count),
        };
        target.filter(|_| !self.skips_ackers)
    }

    pub(super) fn search(
        &mut self,
        heading: Heading,
        filter: Option<StepFilter>,
        followed: Option<FollowedMessage>,
        remaining: u64,
    ) {
        let (plan, step) = (self.plan(), self.timeline.view().step());
        let (step, breakpoints) = match filter {
            Some(StepFilter::FirstValue(_)) => (self.timeline.newest() + 1, Vec::new()),
            Some(StepFilter::Time(_)) => (step, Vec::new()),
            _ => (step, self.breakpoints.locate(plan)),
        };
        // Threads run past a breakpoint, and the state of outside code cannot be rewound to it.
        let triggers = || breakpoints.iter().map(|it| &it.breakpoint.trigger);
        let must_stop_exactly = self.drivers.choice == Threads::Auto
            && plan.topology.components.iter().any(|it| !it.capabilities.is_copyable)
            && triggers().any(|it| !matches!(it, Trigger::Finding));
        self.drivers.begin(
            self.timeline.newest(),
            filter.is_none() && !must_stop_exactly && !self.keeps_virtual_clock(),
        );
        let search = Search {
            needs_every_step: filter.is_some() || triggers().any(|it| it.place().is_some()),
            skips_ackers: self.skips_ackers,
            hits: VecDeque::new(),
            filter,
            followed,
            heading,
            remaining,
            breakpoints,
        };
        self.set_motion(Some(match heading {
            Heading::Forward => Motion::Forward(Box::new(search)),
            Heading::Backward if step > self.timeline.oldest() => Motion::backward(search, step),
            Heading::Backward => Motion::to_start(&self.timeline),
        }));
    }

    pub(super) fn go_to_cause(&mut self, index: usize) -> Result<(), Error> {
        let findings = self.findings();
        let finding = findings.get(index).ok_or(format!("there is no finding {}", index + 1))?;
        let code = finding.code();
        let is_static = || format!("{code} comes from the topology itself, not from a step");
        let step = finding.step.ok_or_else(is_static)?;
        let text = format!("step {step} caused {code} at `{}`", finding.component);
        self.seek(step, Some(Report::halt(text)));
        Ok(())
    }
}
