//! The library's way to run a topology.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use super::{Runner, Schedule, Scheduler, cores};
use crate::analysis::Report;
use crate::engine::Setup;
use crate::plan::{self, Runtime};
use crate::topology::{Finding, Topology};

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
        Self {
            topology,
            setup,
            runtime: Runtime::default(),
            schedule: Schedule::threads(cores()),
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
    pub fn threads(mut self, threads: usize) -> Self {
        self.schedule.scheduler = Scheduler::Threads(threads);
        self
    }

    /// Runs one step at a time on a virtual clock. A seed gives the same run on any machine.
    pub fn seed(mut self, seed: u64) -> Self {
        self.setup.digest = true;
        Self { schedule: Schedule::uniform(seed), ..self }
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
        let refusal = |error: &dyn Error| SimulationError(error.to_string());
        let plan = plan::build(&self.topology, self.runtime).map_err(|error| refusal(&error))?;
        let runner = Runner::new(plan, self.setup, self.known_findings);
        let runner = runner.collect(&self.collect).map_err(|error| refusal(&error))?;
        let watches = self.watches.unwrap_or(self.schedule.is_seeded());
        Ok(runner.watch_findings(watches).run(self.schedule, &mut ()))
    }
}
