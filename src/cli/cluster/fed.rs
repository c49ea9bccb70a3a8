//! The scenario that leaves the simulator, with the rows of the trace that its `replay` key names.

use std::path::Path;

use color_eyre::eyre::WrapErr;

use crate::cli::load::LoadArgs;
use crate::components::Behaviour;
use crate::plan::Runtime;
use crate::scenario::Scenario;
use crate::trace::Subject;

pub(super) fn load(args: &LoadArgs, file: &Path) -> color_eyre::Result<Scenario> {
    let scenario = args.load(file)?;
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
