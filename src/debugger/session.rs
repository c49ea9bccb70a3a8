//! The debugger itself: one scenario, one run of it, and what commands do to them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::breakpoints::Breakpoints;
use super::history::Timeline;
use super::hunt::Quarry;
use super::motion::{Drivers, Motion, Progress};
use super::recording::Saving;
use super::runs::{start, subject_of};
use super::{Breakpoint, Command, Error, Heading, Place, Threads, Trigger};
use crate::analysis::show;
use crate::engine::Experiment;
use crate::plan::{Plan, Runtime};
use crate::scenario::{LoadOptions, Scenario};
use crate::trace::Subject;

/// How a scenario is run.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub runtime: Runtime,
    pub seed: u64,
    /// How it was loaded, for loading it again.
    pub load: LoadOptions,
}

/// What came of a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Report {
    pub text: String,
    /// Whether a breakpoint or an end of the run was reached, where playing should stop.
    pub halts: bool,
}

impl Report {
    pub(super) fn halt(text: impl Into<String>) -> Self {
        Self { text: text.into(), halts: true }
    }
}

pub(crate) struct Debugger {
    pub(super) subject: Subject,
    /// How the scenario was loaded; `None` if it came from a trace.
    pub(super) load: Option<LoadOptions>,
    pub(super) load_error: Option<String>,
    pub(super) timeline: Timeline,
    pub(super) drivers: Drivers,
    pub(super) breakpoints: Breakpoints,
    pub(super) skips_ackers: bool,
    pub(super) motion: Option<Motion>,
    pub(super) saving: Option<Saving>,
    pub(super) report: Option<Report>,
}

impl Debugger {
    /// Starts a run, and with it the scenario's outside programs, and shows its step 0.
    pub fn open(scenario: Scenario, options: Options) -> Result<Self, Error> {
        let subject = subject_of(scenario, options.runtime, options.seed)?;
        Ok(Self::new(start(&subject)?, subject, Some(options.load)))
    }

    pub(super) fn new(timeline: Timeline, subject: Subject, load: Option<LoadOptions>) -> Self {
        Self {
            drivers: Drivers::new(subject.setup.seed, Threads::Auto),
            subject,
            load,
            load_error: None,
            timeline,
            breakpoints: Breakpoints::default(),
            skips_ackers: false,
            motion: None,
            saving: None,
            report: None,
        }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.subject.scenario
    }

    /// The plan that runs. Every new run has a new one.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.timeline.view().watch.plan
    }

    pub fn seed(&self) -> u64 {
        self.subject.setup.seed
    }

    pub fn breakpoints(&self) -> &[Breakpoint] {
        &self.breakpoints.all
    }

    pub fn skips_ackers(&self) -> bool {
        self.skips_ackers
    }

    /// Why the file, as last edited, does not load.
    pub fn load_error(&self) -> Option<&str> {
        self.load_error.as_deref()
    }

    /// Whether a move or a save is under way. A run moves only in [`Self::work`].
    pub fn busy(&self) -> bool {
        self.motion.is_some() || self.saving.is_some()
    }

    pub fn take_report(&mut self) -> Option<Report> {
        self.report.take()
    }

    /// Carries on with the current move for about this long.
    pub fn work(&mut self, budget: Duration) {
        let deadline = Instant::now() + budget;
        self.await_save(if self.motion.is_some() { Duration::ZERO } else { budget });
        while let Some(motion) = self.motion.take() {
            match motion.advance(&mut self.timeline, &mut self.drivers, deadline) {
                Ok(Progress::Going(motion)) => self.motion = Some(motion),
                Ok(Progress::Done(report)) => self.report = report.or(self.report.take()),
                Err(error) => self.report = Some(Report::halt(error.to_string())),
            }
            if Instant::now() >= deadline {
                break;
            }
        }
    }

    /// Carries out a command, or starts the move that it asks for.
    pub fn execute(&mut self, command: Command) -> Result<(), Error> {
        match command {
            Command::Step { heading, stride, count } => self.step(heading, stride, count)?,
            Command::Continue(heading) => self.hunt(Quarry::Nothing, heading, 1),
            Command::Goto(step) => self.seek(step, None),
            Command::Start => self.seek(0, None),
            Command::Newest => self.seek(self.timeline.newest(), None),
            Command::Pause => self.motion = None,
            Command::Cause(finding) => self.go_to_cause(finding)?,
            Command::SkipAckers(skips) => {
                self.skips_ackers = skips;
                self.say(if skips {
                    "steps skip acker traffic"
                } else {
                    "steps include acker traffic"
                });
            }
            Command::Runtime(runtime) => self.restart(runtime, self.seed())?,
            Command::Restart(seed) => {
                self.restart(self.subject.runtime, seed.unwrap_or(self.seed()))?
            }
            Command::Reload => self.reload()?,
            Command::Threads(choice) => {
                (self.drivers, self.motion) = (Drivers::new(self.seed(), choice), None);
                self.say(format!("full speed {choice}"));
            }
            Command::Break(trigger) => self.add_breakpoint(trigger)?,
            Command::Toggle(place) => self.toggle_breakpoint(place)?,
            Command::Delete(number) => self.delete_breakpoint(number)?,
            Command::Enable(number, enabled) => {
                let at = self.breakpoints.position(number)?;
                self.breakpoints.all[at].enabled = enabled;
                self.breakpoints_changed(format!(
                    "breakpoint {number} is {}",
                    if enabled { "on" } else { "off" }
                ));
            }
            Command::Experiment(experiment) => self.branch([experiment])?,
            Command::Experiments(experiments) => self.branch(experiments)?,
            Command::Save(path) => self.save(path)?,
        }
        Ok(())
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.report = Some(Report { text: text.into(), halts: false });
    }

    fn add_breakpoint(&mut self, trigger: Trigger) -> Result<(), Error> {
        trigger.place().map(|place| place.locate(self.plan())).transpose()?;
        let text = self.breakpoints.add(trigger);
        self.breakpoints_changed(text);
        Ok(())
    }

    fn toggle_breakpoint(&mut self, place: Place) -> Result<(), Error> {
        if !self.breakpoints.clear(&place) {
            return self.add_breakpoint(Trigger::At { place, condition: None });
        }
        self.breakpoints_changed(format!("deleted the breakpoint at {place}"));
        Ok(())
    }

    fn delete_breakpoint(&mut self, number: Option<u32>) -> Result<(), Error> {
        let Some(number) = number else {
            self.breakpoints.all.clear();
            self.breakpoints_changed(
                "deleted all breakpoints; `break on finding` stops at findings again".into(),
            );
            return Ok(());
        };
        self.breakpoints.all.remove(self.breakpoints.position(number)?);
        self.breakpoints_changed(format!("deleted breakpoint {number}"));
        Ok(())
    }

    /// A run at full speed goes on, and heeds the change.
    fn breakpoints_changed(&mut self, text: String) {
        self.say(text);
        if matches!(&self.motion, Some(Motion::Forward(hunt)) if matches!(hunt.quarry, Quarry::Nothing))
        {
            self.hunt(Quarry::Nothing, Heading::Forward, 1);
        }
    }

    fn branch(&mut self, experiments: impl IntoIterator<Item = Experiment>) -> Result<(), Error> {
        self.motion = None;
        let dropped = self.timeline.newest() - self.timeline.view().step();
        experiments.into_iter().try_for_each(|experiment| self.timeline.branch(experiment))?;
        if dropped > 0 {
            self.say(format!(
                "the run branches here, in place of {}",
                show::counted(dropped, "later step")
            ));
        }
        Ok(())
    }
}
