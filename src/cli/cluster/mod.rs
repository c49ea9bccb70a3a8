//! `stormglass submit`, `export` and `component`.

mod export;

mod notice;
mod outcome;
mod submit;

pub(crate) use export::{ExportArgs, export};
pub(crate) use submit::{SubmitArgs, submit};

use std::path::Path;

use color_eyre::Result;
use color_eyre::eyre::{WrapErr, bail};

use super::flags::LoadArgs;
use super::output::Verdict;
use crate::components::Behaviour;
use crate::plan::Runtime;
use crate::scenario::Scenario;
use crate::trace::Subject;

#[derive(Debug, clap::Args)]
pub(crate) struct ComponentArgs {
    /// A component of the topology that was exported to the working folder
    id: String,
    /// Allow starting the outside program that the component names
    #[arg(long)]
    exec: bool,
}

pub(crate) fn component(args: ComponentArgs) -> Result<Verdict> {
    crate::cluster::serve(&args.id, args.exec)?;
    Ok(Verdict::Passed)
}

/// The scenario that leaves the simulator, with the rows of the trace that its `replay` key names.
pub(super) fn load(args: &LoadArgs, file: &Path) -> Result<Scenario> {
    let scenario = args.load(file)?;
    if !scenario.rejections.is_empty() {
        let reasons = scenario.rejections.join("\n\n");
        bail!("{reasons}\n\nA real cluster is not given what Flux or Storm would refuse.");
    }
    let Some(trace) = scenario.replay.clone() else { return Ok(scenario) };
    let Subject { mut scenario, files, .. } = Subject::of(scenario, Runtime::default())?;
    for spout in &scenario.topology.components {
        if let Some(Behaviour::Data(data)) = scenario.behaviours.get_mut(&spout.id) {
            let context = || format!("cannot copy rows out of the trace `{}`", trace.display());
            data.list_file_rows(spout, &*files).wrap_err_with(context)?;
        }
    }
    Ok(scenario)
}
