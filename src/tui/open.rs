//! Opens a file in the debugger, unless it needs the user's consent first.

use std::path::Path;

use crate::cli::load::LoadArgs;
use crate::debugger::{Debugger, Options};
use crate::plan::{self, Runtime};
use crate::scenario::{Program, ScenarioError};
use crate::trace;

/// The flags that hold for every file opened.
#[derive(Clone, Default)]
pub(super) struct Opener {
    pub(super) runtime: Option<Runtime>,
    pub(super) seed: u64,
    pub(super) load: LoadArgs,
}

pub(super) enum Opened {
    Ready {
        debugger: Box<Debugger>,
        /// The runtime that was asked for, if it refuses the topology and Storm runs in its place.
        refused: Option<Runtime>,
    },
    /// Nothing has been started.
    NeedsConsent(Vec<Program>),
}

impl Opener {
    pub(super) fn open(&self, file: &Path, consented: bool) -> color_eyre::Result<Opened> {
        if trace::is_trace(file) {
            return Ok(Opened::Ready {
                debugger: Box::new(Debugger::open_trace(file)?),
                refused: None,
            });
        }
        let load = LoadArgs { exec: self.load.exec || consented, ..self.load.clone() };
        let scenario = match load.load(file) {
            Ok(scenario) if load.exec || scenario.programs.is_empty() => scenario,
            Ok(scenario) => return Ok(Opened::NeedsConsent(scenario.programs)),
            Err(report) => {
                let programs =
                    report.downcast_ref::<ScenarioError>().map(|error| error.needs_exec.clone());
                return programs
                    .filter(|programs| !programs.is_empty())
                    .map(Opened::NeedsConsent)
                    .ok_or(report);
            }
        };
        let wanted = self.runtime.or(scenario.runtimes.first().copied());
        let refused = wanted.filter(|&runtime| {
            runtime.is_flink() && plan::build(&scenario.topology, runtime).is_err()
        });
        let runtime = wanted.filter(|_| refused.is_none()).unwrap_or_default();
        let debugger =
            Debugger::open(scenario, Options { runtime, seed: self.seed, load: load.options() })?;
        Ok(Opened::Ready { debugger: Box::new(debugger), refused })
    }
}
