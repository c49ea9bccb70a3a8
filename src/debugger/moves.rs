//! Turns the commands that move the view into motions.

use super::family::Family;
use super::hunt::{Hunt, Quarry};
use super::motion::{Motion, beginning};
use super::{Debugger, Error, Heading, Report, Stride, Threads, Trigger};

impl Debugger {
    pub(super) fn seek(&mut self, target: u64, report: Option<Report>) {
        self.drivers.begin(self.timeline.newest(), true);
        self.motion = Some(Motion::Seek { target, report });
    }

    pub(super) fn step(
        &mut self,
        heading: Heading,
        stride: Stride,
        count: u64,
    ) -> Result<(), Error> {
        if stride == Stride::Any
            && let Some(target) = self.known_target(heading, count)
        {
            self.seek(target, None);
            return Ok(());
        }
        let view = self.timeline.view();
        let quarry = match stride {
            Stride::Any => Quarry::Any,
            Stride::Edges(edges) => Quarry::Edges(edges),
            Stride::Stream { stream, to } => Quarry::Stream { stream, to },
            Stride::Node(node) => Quarry::Tasks(self.plan().nodes[node].tasks.clone()),
            Stride::Task(task) => Quarry::Tasks(task..task + 1),
            Stride::Message(tuple) => {
                let tuple = tuple.or_else(|| self.current().tuple);
                let tuple = tuple
                    .ok_or_else(|| Error::new("this step has no tuple: select one to follow"))?;
                let family = Family::of(&view.watch.trees, tuple);
                let family = family.ok_or_else(|| {
                    Error::new("that tuple is too old to follow: go to the step that sent it")
                })?;
                if family.is_finished && heading == Heading::Forward {
                    return Err(Error::new("this message is done: nothing more happens to it"));
                }
                Quarry::Family(family)
            }
        };
        self.hunt(quarry, heading, count);
        Ok(())
    }

    /// Where plain steps lead, if that needs no search. A key that is held down outruns a long
    /// rewind, so its steps count from where that is bound.
    fn known_target(&self, heading: Heading, count: u64) -> Option<u64> {
        let bound_for = match self.motion {
            Some(Motion::Seek { target, .. }) if target <= self.timeline.newest() => Some(target),
            _ => None,
        };
        let target = match heading {
            Heading::Backward => {
                bound_for.unwrap_or(self.timeline.view().step()).checked_sub(count)
            }
            Heading::Forward => bound_for.map(|step| step + count),
        };
        target.filter(|_| !self.skips_ackers)
    }

    pub(super) fn hunt(&mut self, quarry: Quarry, heading: Heading, count: u64) {
        let (plan, step) = (self.plan(), self.timeline.view().step());
        let breakpoints = self.breakpoints.arm(plan);
        // Threads run past a breakpoint, and the state of outside code cannot be rewound to it.
        let must_stop_dead = plan.topology.components.iter().any(|it| !it.capabilities.is_copyable)
            && breakpoints.iter().any(|it| !matches!(it.breakpoint.trigger, Trigger::Finding))
            && self.drivers.choice() == Threads::Auto;
        self.drivers
            .begin(self.timeline.newest(), matches!(quarry, Quarry::Nothing) && !must_stop_dead);
        let hunt = Hunt::new(quarry, heading, count, self.skips_ackers, breakpoints);
        match heading {
            Heading::Forward => self.motion = Some(Motion::Forward(Box::new(hunt))),
            Heading::Backward if step > self.timeline.oldest() => {
                self.motion = Some(Motion::backward(hunt, step));
            }
            Heading::Backward => {
                (self.motion, self.report) = (None, Some(beginning(&self.timeline)))
            }
        }
    }

    pub(super) fn go_to_cause(&mut self, index: usize) -> Result<(), Error> {
        let finding = self.findings().into_iter().nth(index);
        let finding =
            finding.ok_or_else(|| Error::new(format!("there is no finding {}", index + 1)))?;
        let code = finding.code();
        let step = finding.step.ok_or_else(|| {
            Error::new(format!("{code} comes from the topology itself, not from a step"))
        })?;
        self.seek(
            step,
            Some(Report::halt(format!("step {step} caused {code} at `{}`", finding.component))),
        );
        Ok(())
    }
}
