//! Whether a topology keeps up with its input, and with what settings it would.
//!
//! A [`Study`] is a scenario and the way to run it. Each [`Trial`] of it is one seeded run with some
//! settings changed, and the [`Load`] that was measured there.

mod cores;
mod cure;
mod java_calls;
mod storm_ui;
#[cfg(test)]
mod tests;
mod vary;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::analysis::load::{Load, MeterObserver};
use crate::components::{Behaviour, Data, Folder, Times};
use crate::engine::{Bound, Micros, Setup, Status, micros};
use crate::plan::{self, Plan, Refused, Runtime};
use crate::runner::{OnProgress, Runner, Schedule};
use crate::scenario::{LoadOptions, Scenario, ScenarioError};
use crate::topology::{Finding, Topology};

pub(crate) use storm_ui::StormUi;
pub(crate) use vary::{MOST_COMBINATIONS, Variation, combinations};

/// The first part of a run that is not measured, while queues fill.
const WARM_UP_PART: u64 = 5;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    #[error(transparent)]
    Refused(#[from] Refused),
}

#[derive(Clone)]
pub(crate) struct Study {
    /// A file, or the name of a bundled scenario.
    pub file: PathBuf,
    /// A scenario to read in place of that file.
    pub text: Option<String>,
    pub options: LoadOptions,
    pub runtime: Option<Runtime>,
    pub seed: u64,
    pub span: Duration,
    /// Of each worker; `None` gives every executor its own.
    pub cores: Option<u32>,
    pub on_progress: Option<OnProgress>,
}

pub(crate) struct Trial {
    /// What was changed for it, as `--set` takes that.
    pub set: Vec<String>,
    pub plan: Arc<Plan>,
    pub load: Load,
    pub status: Status,
    /// Why it ended early, where the status does not say.
    pub cause: Option<String>,
    /// The spouts whose rows were repeated to last the run.
    pub repeated: Vec<String>,
    /// What loading noticed.
    pub findings: Vec<Finding>,
}

impl Trial {
    pub fn keeps_up(&self) -> bool {
        self.load.bottleneck.is_none() && matches!(self.status, Status::Until | Status::Drained)
    }
}

/// An assumed spout takes no `rate`. These settings give rows to each that `settings` would pace.
pub(crate) fn rows_for_assumed_spouts(topology: &Topology, settings: &[String]) -> Vec<String> {
    let is_set = |id: &str, key: &str| settings.iter().any(|it| subject_of(it, key) == Some(id));
    let needs_rows = |id: &str| {
        let sources = ["values", "generate", "file", "script", "command"];
        is_set(id, "rate") && !sources.iter().any(|key| is_set(id, key))
    };
    let spouts =
        topology.components.iter().filter(|it| it.assumed && it.is_spout() && needs_rows(&it.id));
    let rows = spouts.filter_map(|spout| {
        let streams = Vec::from_iter(spout.streams.iter().map(|it| (&*it.id, 1.0)));
        let keys =
            storm_ui::declarations(spout).into_iter().chain([storm_ui::rows(spout, &streams)?]);
        Some(keys.map(|(key, value)| format!("{}.{key}={value}", spout.id)))
    });
    rows.flatten().collect()
}

/// The component whose `key` a setting sets.
fn subject_of<'a>(setting: &'a str, key: &str) -> Option<&'a str> {
    setting.split_once('=')?.0.trim().strip_suffix(key)?.strip_suffix('.')
}

impl Study {
    pub fn scenario(&self, set: &[String]) -> Result<Scenario, ScenarioError> {
        let options =
            LoadOptions { set: [&self.options.set, set].concat(), ..self.options.clone() };
        match &self.text {
            Some(text) => Scenario::parse_with(text, &self.file, &options),
            None => Scenario::load_named(&self.file, &options),
        }
    }

    /// Adds the [`rows_for_assumed_spouts`] that the study's own settings or these ask for.
    pub fn give_rows_to_assumed_spouts(
        &mut self,
        settings: &[String],
    ) -> Result<(), ScenarioError> {
        let all = [&self.options.set, settings].concat();
        // Loading Java takes long, and its spouts are not assumed.
        if all.iter().all(|it| subject_of(it, "rate").is_none()) || self.options.exec {
            return Ok(());
        }
        let mut unpaced = self.clone();
        unpaced.options.set.retain(|it| subject_of(it, "rate").is_none());
        let rows = rows_for_assumed_spouts(&unpaced.scenario(&[])?.topology, &all);
        self.options.set.splice(..0, rows);
        Ok(())
    }

    pub fn trial(&self, set: Vec<String>) -> Result<Trial, Error> {
        let (scenario, repeated) = with_lasting_input(self.scenario(&set)?)?;
        let run = |topology: &Arc<Topology>| self.measure(&scenario, topology);
        let trial = match self.cores {
            Some(cores) => cores::share(&scenario.topology, cores, run)?,
            None => run(&scenario.topology)?,
        };
        Ok(Trial { set, repeated, findings: scenario.findings, ..trial })
    }

    fn runner(
        &self,
        scenario: &Scenario,
        topology: &Arc<Topology>,
        end: Micros,
    ) -> Result<Runner, Refused> {
        let plan = plan::build(topology, self.runtime.unwrap_or(scenario.built_for()))?;
        let until = Bound { time: Some(Duration::from_micros(end)), steps: None };
        let mut runner = Runner::new(plan, Setup { until, ..scenario.setup() }, Vec::new());
        runner.on_progress.clone_from(&self.on_progress);
        Ok(runner)
    }

    /// If the input ends early, only the time until then counts, which takes a second run.
    fn measure(&self, scenario: &Scenario, topology: &Arc<Topology>) -> Result<Trial, Refused> {
        let end = micros(self.span);
        let (trial, last_input) = self.measure_until(scenario, topology, end)?;
        let has_paced_input = trial.load.is_timed() && last_input >= 100_000;
        let is_held_back = trial.load.spouts().any(|it| it.pending > 0 || it.offered.is_some());
        let has_ended = trial.status == Status::Drained
            || (trial.status == Status::Until && !is_held_back && last_input < end / 2);
        if has_ended && has_paced_input {
            return Ok(self.measure_until(scenario, topology, last_input)?.0);
        }
        Ok(trial)
    }

    /// Also gives when a spout last emitted.
    fn measure_until(
        &self,
        scenario: &Scenario,
        topology: &Arc<Topology>,
        end: Micros,
    ) -> Result<(Trial, Micros), Refused> {
        let runner = self.runner(scenario, topology, end)?;
        let plan = Arc::clone(&runner.plan);
        let mut observer = MeterObserver::new(&plan, end / WARM_UP_PART);
        let report = runner.run(Schedule::uniform(self.seed), &mut observer);
        let trial = Trial {
            load: Load::new(&plan, &report.services, &observer.meter.whole()),
            plan,
            status: report.status,
            cause: report.cause,
            set: Vec::new(),
            repeated: Vec::new(),
            findings: Vec::new(),
        };
        Ok((trial, observer.last_input))
    }
}

/// Repeats the rows of the spouts that have a `rate`, and names them. If none has, those of all
/// spouts, to find the most that the bolts can take.
fn with_lasting_input(scenario: Scenario) -> Result<(Scenario, Vec<String>), ScenarioError> {
    let components = &scenario.topology.components;
    let is_paced = components.iter().any(|it| it.rate.is_some())
        || scenario.topic_sources.values().any(|it| it.rate.is_some());
    let takes_time = components.iter().any(|it| it.latency.is_some() || it.capabilities.is_hosted);
    let (mut behaviours, mut repeated) = (scenario.behaviours.clone(), Vec::new());
    for (id, behaviour) in &mut behaviours {
        if let Behaviour::Data(Data { repeat: repeat @ Times::Exactly(1..), rate, .. }) = behaviour
            && (rate.is_some() || (!is_paced && takes_time))
        {
            *repeat = Times::Forever;
            repeated.push(id.clone());
        }
    }
    if repeated.is_empty() {
        return Ok((scenario, repeated));
    }
    Ok((scenario.with_behaviours(behaviours, &Folder(scenario.folder.clone()))?, repeated))
}
