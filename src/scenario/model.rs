//! A loaded scenario, and the ways to load one.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Bundled;
use crate::analysis::{Allow, Expectation};
use crate::engine::{Bound, Fault, Setup};
use crate::plan::Runtime;
use crate::topology::{Finding, Topology};

/// A topology with its input, its planned faults and what is expected of it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) topology: Arc<Topology>,
    pub(crate) description: String,
    pub(crate) faults: Vec<Fault>,
    pub(crate) until: Bound,
    pub(crate) settle: Duration,
    /// Where to test; never empty.
    pub(crate) runtimes: Vec<Runtime>,
    pub(crate) expectations: Vec<Expectation>,
    pub(crate) allow: Vec<Allow>,
    /// The trace that the `replay` key names.
    pub(crate) replay: Option<PathBuf>,
    /// What loading noticed, such as a missing include.
    pub(crate) findings: Vec<Finding>,
    /// What a run would start.
    pub(crate) programs: Vec<Program>,
    /// Every file that a reload depends on, the scenario's own first. Empty for a bundled one.
    pub(crate) files: Vec<PathBuf>,
}

/// An outside program that a component runs in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Program {
    /// Empty for a program that only supplies the topology.
    pub component: String,
    /// As one would type it.
    pub command: String,
}

/// What the command line adds to a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct LoadOptions {
    /// Settings as `key=value`, which beat the file's.
    pub set: Vec<String>,
    pub properties: Option<PathBuf>,
    /// Whether a Flux file's `${ENV-…}` is filled from the environment.
    pub env_filter: bool,
    /// Whether loading may start the program that supplies an imported topology.
    pub exec: bool,
}

/// Why a scenario did not load. It displays every mistake, each with its source line.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{rendered}")]
pub struct ScenarioError {
    rendered: String,
    /// Not empty if the only obstacle is that these programs may not be started.
    pub(crate) needs_exec: Vec<Program>,
}

impl Scenario {
    /// Reads a scenario or a Flux file. Loading starts no outside program.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        Self::load_with(path.as_ref(), &LoadOptions::default())
    }

    /// Reads a scenario from text, whose paths are relative to the working folder.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        Self::parse_with(text, Path::new("scenario"), &LoadOptions::default())
    }

    /// The name of the scenario and of its topology.
    pub fn name(&self) -> &str {
        self.topology.name()
    }

    /// The spouts and bolts.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    pub(crate) fn load_with(path: &Path, options: &LoadOptions) -> Result<Self, ScenarioError> {
        Self::parse_with("", path, options)
    }

    pub(crate) fn bundled(bundled: Bundled, options: &LoadOptions) -> Result<Self, ScenarioError> {
        Self::parse_with(bundled.text, Path::new(bundled.name), options)
    }

    /// Reads `text` as if it were the file at `path`.
    pub(crate) fn parse_with(_: &str, _: &Path, _: &LoadOptions) -> Result<Self, ScenarioError> {
        Err(ScenarioError { rendered: "the loader is not built".into(), needs_exec: Vec::new() })
    }

    /// The engine's inputs as far as the scenario decides them.
    pub(crate) fn setup(&self) -> Setup {
        let (faults, until, settle) = (self.faults.clone(), self.until, self.settle);
        Setup { faults, until, settle, ..Setup::default() }
    }
}
