//! Running a topology to its end.

use std::sync::Arc;
use std::time::Duration;

use super::report::{Collected, Report};
use super::{Findings, lint, show};
use crate::engine::{Driver, Observer, Setup, Slice, Status, Strategy, World};
use crate::plan::{self, Runtime};
use crate::topology::{Finding, FindingCode, Topology};

/// A run of a topology, before it starts. By default it is Storm's, on one thread for each core.
#[derive(Clone, Debug)]
#[must_use = "nothing happens until `run` is called"]
pub struct Simulation {
    topology: Arc<Topology>,
    pub(crate) setup: Setup,
    runtime: Runtime,
    schedule: Schedule,
    collect: Vec<String>,
    watches: Option<bool>,
    /// What was noticed before the topology was built.
    known_findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Schedule {
    AllCores,
    Threads(usize),
    Seeded,
}

/// Why a simulation could not start: the runtime refuses the topology, or a name is unknown.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SimulationError(String);

impl Simulation {
    /// A run of `topology`.
    pub fn new(topology: Topology) -> Self {
        Self::with_setup(Arc::new(topology), Setup::default(), Vec::new())
    }

    pub(crate) fn with_setup(
        topology: Arc<Topology>,
        setup: Setup,
        known_findings: Vec<Finding>,
    ) -> Self {
        let (runtime, schedule) = (Runtime::default(), Schedule::AllCores);
        Self {
            topology,
            setup,
            runtime,
            schedule,
            collect: Vec::new(),
            watches: None,
            known_findings,
        }
    }

    /// Chooses the system to simulate.
    pub fn runtime(self, runtime: Runtime) -> Self {
        Self { runtime, ..self }
    }

    /// Runs on this many threads.
    pub fn threads(self, threads: usize) -> Self {
        Self { schedule: Schedule::Threads(threads), ..self }
    }

    /// Runs one step at a time on a virtual clock. A seed gives the same run on any machine.
    pub fn seed(mut self, seed: u64) -> Self {
        (self.setup.seed, self.setup.digest) = (seed, true);
        Self { schedule: Schedule::Seeded, ..self }
    }

    /// Ends the run at this time on its clock, which an endless spout needs.
    pub fn until(mut self, time: Duration) -> Self {
        self.setup.until.time = Some(time);
        self
    }

    /// Keeps what a bolt executes, for [`Report::received`].
    pub fn collect(mut self, bolt: &str) -> Self {
        self.collect.push(bolt.to_owned());
        self
    }

    /// Whether to watch every step for findings, which costs speed. By default seeded runs do.
    /// Otherwise the report has only what the wiring shows, and errors in user code.
    pub fn findings(self, watch: bool) -> Self {
        Self { watches: Some(watch), ..self }
    }

    /// Runs to the end. A run that stalls or crashes still gives a report.
    pub fn run(self) -> Result<Report, SimulationError> {
        let mut run = self.start()?;
        run.advance(&mut (), Slice::default());
        Ok(run.into_report())
    }

    pub(crate) fn start(self) -> Result<Run, SimulationError> {
        let plan = plan::build(&self.topology, self.runtime);
        let plan = Arc::new(plan.map_err(|error| SimulationError(error.to_string()))?);
        let collected = Collected::new(&plan, &self.collect);
        let watches = self.watches.unwrap_or(self.schedule == Schedule::Seeded);
        Ok(Run {
            driver: match self.schedule {
                Schedule::AllCores => Driver::all_cores(),
                Schedule::Threads(threads) => Driver::threads(threads),
                Schedule::Seeded => Driver::seeded(self.setup.seed, Strategy::Uniform),
            },
            collected: collected.map_err(|error| SimulationError(error.to_string()))?,
            findings: watches.then(|| Findings::new(&plan).with(self.known_findings.clone())),
            known_findings: self.known_findings,
            world: World::new(plan, self.setup),
        })
    }
}

/// A simulation under way.
pub(crate) struct Run {
    pub world: World,
    driver: Driver,
    collected: Collected,
    findings: Option<Findings>,
    known_findings: Vec<Finding>,
}

impl Run {
    /// Moves the run on, with one more observer.
    pub fn advance(&mut self, also: &mut impl Observer, slice: Slice) {
        let observers = &mut ((&mut self.collected, &mut self.findings), also);
        self.driver.run_specialized(&mut self.world, observers, slice);
    }

    pub fn interrupt(&mut self, also: &mut dyn Observer) {
        self.world.finish(Status::Interrupted, &mut (&mut self.findings, also));
    }

    /// Whether every step is watched for findings.
    pub fn is_watched(&self) -> bool {
        self.findings.is_some()
    }

    pub fn into_report(self) -> Report {
        let findings = match &self.findings {
            Some(findings) => findings.current(&self.world),
            None => unwatched_findings(&self.world, self.known_findings),
        };
        Report::new(&self.world, self.collected, findings)
    }
}

/// What is known of a run without having watched its steps.
fn unwatched_findings(world: &World, mut findings: Vec<Finding>) -> Vec<Finding> {
    let plan = world.plan();
    findings.extend(lint(&plan.topology, plan.runtime));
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
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}
