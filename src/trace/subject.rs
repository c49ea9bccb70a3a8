//! Everything that a run is made from.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::components::{Behaviour, Data, DataFiles, Folder, RowSource};
use crate::engine::Setup;
use crate::plan::{Refused, Runtime};
use crate::runner::{Runner, Schedule, Scheduler};
use crate::scenario::{Bundled, LoadOptions, Scenario, ScenarioError};

/// A file's size and the time of its last change.
type Stamp = Option<(u64, SystemTime)>;

#[derive(Clone)]
pub(crate) struct Subject {
    pub scenario: Scenario,
    /// Where the scenario's data files are: on disk, or in the trace that it came from.
    pub files: Arc<dyn DataFiles>,
    /// Those on disk, as they were when the scenario was loaded.
    pub stamps: Vec<(PathBuf, Stamp)>,
    pub runtime: Runtime,
    pub setup: Setup,
    /// The one that it is, or was, recorded under.
    pub scheduler: Scheduler,
}

impl Subject {
    /// A scenario whose data files are on disk.
    pub fn new(scenario: Scenario, runtime: Runtime, setup: Setup) -> Self {
        let stamps = data_files(&scenario).map(|file| (file.clone(), stamp(&file))).collect();
        Self {
            files: Arc::new(Folder(scenario.folder.clone())),
            stamps,
            scenario,
            runtime,
            setup,
            scheduler: Scheduler::Uniform,
        }
    }

    pub fn schedule(&self) -> Schedule {
        Schedule { seed: self.setup.seed, scheduler: self.scheduler }
    }

    pub fn runner(&self) -> Result<Runner, Refused> {
        let plan = self.scenario.plan(self.runtime)?;
        let mut runner = Runner::new(plan, self.setup.clone(), self.scenario.findings.clone());
        runner.expectations = self.scenario.expectations.as_slice().into();
        Ok(runner)
    }

    pub(super) fn has_data_files(&self) -> bool {
        data_files(&self.scenario).next().is_some()
    }

    pub(super) fn changed_file(&self) -> Option<&Path> {
        self.stamps.iter().find(|(file, then)| stamp(file) != *then).map(|(file, _)| &**file)
    }

    pub(super) fn reads(&self, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        let named = self.scenario.files.iter().chain(&self.scenario.replay).cloned();
        let mut inputs = named.chain(data_files(&self.scenario));
        inputs.any(|input| input.canonicalize().is_ok_and(|input| input == path))
    }
}

impl Scenario {
    /// Loads what a user named: a file or, if there is none of that name, a bundled scenario.
    pub(crate) fn load_named(name: &Path, options: &LoadOptions) -> Result<Self, ScenarioError> {
        match name.to_str().filter(|_| !name.is_file()).and_then(Bundled::find) {
            Some(bundled) => Self::bundled(bundled, options),
            None => Self::load_with(name, options),
        }
    }
}

fn data_files(scenario: &Scenario) -> impl Iterator<Item = PathBuf> {
    let of_spouts = scenario.behaviours.values().filter_map(|behaviour| match behaviour {
        Behaviour::Data(data) => Some(data),
        _ => None,
    });
    of_spouts.chain(scenario.topic_sources.values()).filter_map(|data| match data {
        Data { source: RowSource::File(file), .. } => Some(scenario.folder.join(file)),
        _ => None,
    })
}

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}
