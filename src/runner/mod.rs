//! The one place where a run is put together: a plan, its setup, a schedule or a stored log, and
//! observers. Whatever every run needs is wired here.

mod interrupt;
mod replay;
mod schedule;
mod simulation;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::analysis::{
    Collected, Expectation, Findings, Report, Unexercised, Unfinished, UnknownBolt, lint, show,
};
use crate::engine::{Observer, Setup, Slice, Status, World};
use crate::plan::Plan;
use crate::topology::{Finding, FindingCode};

pub(crate) use interrupt::{catch_interrupts, is_interrupted};
pub(crate) use replay::{Agreement, ReplayBudget};
pub(crate) use schedule::{Schedule, Scheduler, cores};
pub use simulation::{Simulation, SimulationError};

/// How often a run stops to show progress, and to look at the clock and at Ctrl-C.
const SLICE: Duration = Duration::from_millis(100);

/// Called now and then with a run that is under way.
pub(crate) type OnProgress = Arc<dyn Fn(&World) + Send + Sync>;

/// A run that is ready to start. Planning and linting are done, so clone it to run it many times.
#[derive(Clone)]
pub(crate) struct Runner {
    pub plan: Arc<Plan>,
    pub setup: Setup,
    /// The real time after which the run ends as `limit`.
    pub timeout: Option<Duration>,
    pub on_progress: Option<OnProgress>,
    /// Only to notice those that no tuple puts to the test. Set it before `watch_findings`.
    pub expectations: Arc<[Expectation]>,
    /// What loading the scenario noticed.
    known_findings: Vec<Finding>,
    findings: Option<Findings>,
    collected: Collected,
}

impl Runner {
    pub fn new(plan: Plan, setup: Setup, known_findings: Vec<Finding>) -> Self {
        Self {
            plan: Arc::new(plan),
            setup,
            timeout: None,
            on_progress: None,
            expectations: Arc::default(),
            known_findings,
            findings: None,
            collected: Collected::default(),
        }
    }

    /// Whether to watch every step for findings. Otherwise the report has only what the wiring
    /// shows, and errors in user code.
    pub fn watch_findings(self, watch: bool) -> Self {
        let findings = watch.then(|| Findings::new(&self.plan).with(self.known_findings.clone()));
        Self { findings: findings.map(|it| it.expecting(&self.expectations)), ..self }
    }

    /// Keeps what these bolts execute, for the report.
    pub fn collect(self, bolts: &[String]) -> Result<Self, UnknownBolt> {
        Ok(Self { collected: Collected::of_plan(&self.plan, bolts)?, ..self })
    }

    /// The run before its first step. The debugger, which keeps copies of it, moves it by itself
    /// with a [`Schedule::driver`].
    pub fn world(&self) -> World {
        World::new(Arc::clone(&self.plan), self.setup.clone())
    }

    /// Runs to the end. Ctrl-C, or `observer` wanting a pause, ends the run as `interrupted`.
    pub fn run(self, schedule: Schedule, observer: &mut dyn Observer) -> Report {
        self.run_and_read(schedule, observer, |_| ()).0
    }

    /// The same, and what `read` makes of the run at its end.
    pub fn run_and_read<T>(
        mut self,
        schedule: Schedule,
        observer: &mut dyn Observer,
        read: impl FnOnce(&World) -> T,
    ) -> (Report, T) {
        tracing::debug!(runtime = %self.plan.runtime, ?schedule, "run begins");
        (self.setup.seed, self.setup.is_seeded) = (schedule.seed, schedule.is_seeded());
        let (mut world, mut driver, began) = (self.world(), schedule.driver(), Instant::now());
        let observers = &mut ((&mut self.collected, &mut self.findings), observer);
        while world.status().is_none() && world.can_continue() {
            if is_interrupted() || observers.wants_pause() {
                world.finish(Status::Interrupted, observers);
                break;
            }
            driver.run(&mut world, observers, Slice::wall(SLICE));
            if self.timeout.is_some_and(|timeout| began.elapsed() >= timeout) {
                world.finish(Status::Limit, observers);
            }
            self.on_progress.iter().for_each(|show| show(&world));
        }
        (self.report(&world), read(&world))
    }

    fn report(self, world: &World) -> Report {
        tracing::debug!(status = ?world.status(), steps = world.steps(), "run ends");
        let findings = match &self.findings {
            Some(findings) => findings.current(world),
            None => unwatched_findings(world, self.known_findings, &self.expectations),
        };
        Report::new(world, self.collected, findings, Unfinished::of(world, self.findings.as_ref()))
    }
}

/// What is known of a run without having watched its steps.
fn unwatched_findings(
    world: &World,
    mut findings: Vec<Finding>,
    expectations: &[Expectation],
) -> Vec<Finding> {
    let plan = world.plan();
    findings.extend(lint(&plan.topology, plan.runtime));
    findings.extend(Unexercised::new(plan, expectations).findings(world));
    for node in &plan.nodes {
        let errors = || node.tasks.clone().filter_map(|task| Some((task, world.error(task)?)));
        if let Some((task, first)) = errors().next() {
            let message = format!("{} failed: {}", show::task(plan, task), first.first_message);
            let remedy =
                "Mend what the error names. A run that watches for findings also shows the tuple.";
            let finding = Finding::new(FindingCode::ComponentError, &node.name, message, remedy);
            findings.push(Finding { count: errors().map(|(_, it)| it.count).sum(), ..finding });
        }
    }
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
}
