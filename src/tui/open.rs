//! Opens a file in the debugger, unless it needs the user's consent first.

use std::path::Path;

use crate::debugger::{Debugger, Error, Options};
use crate::plan::Runtime;
use crate::scenario::{Program, Scenario};
use crate::trace;

pub(super) enum Opened {
    Ready {
        debugger: Box<Debugger>,
        /// The runtime that was asked for, if it refuses the topology and Storm runs in its place.
        refused: Option<Runtime>,
    },
    /// Nothing has been started.
    NeedsConsent(Vec<Program>),
}

pub(super) fn open(file: &Path, mut options: Options) -> Result<Opened, Error> {
    if trace::is_trace(file) {
        return Ok(Opened::Ready {
            debugger: Box::new(Debugger::open_trace(file)?),
            refused: None,
        });
    }
    let scenario = match Scenario::load_named(file, &options.load) {
        Ok(scenario) if options.load.exec || scenario.programs.is_empty() => scenario,
        Ok(scenario) => return Ok(Opened::NeedsConsent(scenario.programs)),
        Err(error) if error.needs_exec.is_empty() => return Err(error.into()),
        Err(error) => return Ok(Opened::NeedsConsent(error.needs_exec)),
    };
    let wanted = options.runtime.or(scenario.runtimes.first().copied());
    let refused = wanted.filter(|&runtime| runtime.is_flink() && scenario.plan(runtime).is_err());
    options.runtime = refused.map(|_| Runtime::Storm).or(wanted);
    Ok(Opened::Ready { debugger: Box::new(Debugger::open(scenario, options)?), refused })
}
