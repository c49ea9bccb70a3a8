//! The debugger itself: one scenario, one run of it, and what commands do to them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::breakpoints::Breakpoints;
use super::family::Family;
use super::history::Timeline;
use super::hunt::{Hunt, Quarry};
use super::motion::{Drivers, Motion, Progress, beginning};
use super::watch::Watch;
use super::{Breakpoint, Command, Error, Heading, Place, Stride, Threads, Trigger};
use crate::analysis::show;
use crate::engine::{Answers, Experiment, Setup, World};
use crate::plan::{self, Plan, Runtime};
use crate::scenario::{LoadOptions, Program, Scenario};
use crate::topology::Code;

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
    pub(super) scenario: Scenario,
    pub(super) options: Options,
    pub(super) timeline: Timeline,
    pub(super) drivers: Drivers,
    breakpoints: Breakpoints,
    skips_ackers: bool,
    motion: Option<Motion>,
    report: Option<Report>,
    load_error: Option<String>,
}

impl Debugger {
    /// Starts a run, and with it the scenario's outside programs, and shows its step 0.
    pub fn open(scenario: Scenario, options: Options) -> Result<Self, Error> {
        Ok(Self {
            timeline: start(&scenario, &options)?,
            drivers: Drivers::new(options.seed, Threads::Auto),
            scenario,
            options,
            breakpoints: Breakpoints::default(),
            skips_ackers: false,
            motion: None,
            report: None,
            load_error: None,
        })
    }

    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The plan that runs. Every new run has a new one.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.timeline.view().watch.plan
    }

    pub fn seed(&self) -> u64 {
        self.options.seed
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

    /// Whether a move is under way. Nothing runs except in [`Self::work`].
    pub fn busy(&self) -> bool {
        self.motion.is_some()
    }

    pub fn take_report(&mut self) -> Option<Report> {
        self.report.take()
    }

    /// Carries on with the current move for about this long.
    pub fn work(&mut self, budget: Duration) {
        let deadline = Instant::now() + budget;
        while let Some(motion) = self.motion.take() {
            match motion.advance(&mut self.timeline, &mut self.drivers, deadline) {
                Ok(Progress::Going(motion)) => self.motion = Some(motion),
                Ok(Progress::Done(report)) => self.report = report.or(self.report.take()),
                Err(divergence) => self.report = Some(Report::halt(divergence.to_string())),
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
            Command::Runtime(runtime) => {
                self.restart(Options { runtime, ..self.options.clone() })?
            }
            Command::Restart(seed) => {
                self.restart(Options {
                    seed: seed.unwrap_or(self.seed()),
                    ..self.options.clone()
                })?;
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
            Command::Save(path) => self.save(&path)?,
        }
        Ok(())
    }

    pub(super) fn say(&mut self, text: impl Into<String>) {
        self.report = Some(Report { text: text.into(), halts: false });
    }

    pub(super) fn seek(&mut self, target: u64, report: Option<Report>) {
        self.drivers.begin(self.timeline.newest(), true);
        self.motion = Some(Motion::Seek { target, report });
    }

    fn step(&mut self, heading: Heading, stride: Stride, count: u64) -> Result<(), Error> {
        let view = self.timeline.view();
        let quarry = match stride {
            // Where every step counts, the target is known without a search.
            Stride::Any
                if heading == Heading::Backward && !self.skips_ackers && view.step() >= count =>
            {
                self.seek(view.step() - count, None);
                return Ok(());
            }
            Stride::Any => Quarry::Any,
            Stride::Edges(edges) => Quarry::Edges(edges),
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

    fn hunt(&mut self, quarry: Quarry, heading: Heading, count: u64) {
        let (plan, step) = (self.plan(), self.timeline.view().step());
        let breakpoints = self.breakpoints.arm(plan);
        // Threads run past a breakpoint, and the state of outside code cannot be rewound to it.
        let must_stop_dead = plan.topology.components.iter().any(|it| it.code != Code::Repeatable)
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

    fn go_to_cause(&mut self, index: usize) -> Result<(), Error> {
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
            self.breakpoints_changed("deleted all breakpoints".into());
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

    fn restart(&mut self, options: Options) -> Result<(), Error> {
        self.replace_run(self.scenario.clone(), options)?;
        self.say(format!("a new run on {}, seed {}", self.options.runtime, self.seed()));
        Ok(())
    }

    fn reload(&mut self) -> Result<(), Error> {
        if self.scenario.files.is_empty() {
            return Err(Error::new("this run has no scenario file to read again: use `restart`"));
        }
        let loaded = Scenario::load_with(&self.scenario.path, &self.options.load);
        let result =
            loaded.map_err(Error::from).and_then(|it| self.replace_run(it, self.options.clone()));
        self.load_error = result.as_ref().err().map(Error::to_string);
        result?;
        let is_lost =
            |it: &&Breakpoint| it.trigger.place().is_some_and(|it| it.locate(self.plan()).is_err());
        let lost = show::list(self.breakpoints().iter().filter(is_lost).map(|it| &it.trigger));
        let lost = if lost.is_empty() {
            lost
        } else {
            format!("; nothing is left to break at for {lost}")
        };
        self.say(format!("reloaded {}{lost}", self.scenario.path.display()));
        Ok(())
    }

    fn replace_run(&mut self, scenario: Scenario, options: Options) -> Result<(), Error> {
        // An edit must not start what the user was never asked about.
        if !options.load.exec
            && !scenario.programs.iter().all(|it| self.scenario.programs.contains(it))
        {
            return Err(Error::new(Program::refusal(&scenario.programs, &scenario.path)));
        }
        self.timeline = start(&scenario, &options)?;
        self.drivers = Drivers::new(options.seed, self.drivers.choice());
        (self.scenario, self.options, self.motion) = (scenario, options, None);
        Ok(())
    }

    fn save(&mut self, path: &std::path::Path) -> Result<(), Error> {
        Err(Error::new(format!("cannot save {}: traces are not built yet", path.display())))
    }
}

fn start(scenario: &Scenario, options: &Options) -> Result<Timeline, Error> {
    let plan = Arc::new(plan::build(&scenario.topology, options.runtime)?);
    let setup =
        Setup { seed: options.seed, digest: true, answers: Answers::Recorded, ..scenario.setup() };
    let watch = Watch::new(&plan, scenario.findings.clone());
    Ok(Timeline::new(World::new(plan, setup), watch))
}
