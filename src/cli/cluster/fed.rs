//! The scenario that leaves the simulator, with the rows of the trace that its `replay` key names.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use color_eyre::eyre::WrapErr;
use tempfile::TempDir;

use crate::cli::load::LoadArgs;
use crate::components::{Behaviour, Data, DataFile, RowSource};
use crate::plan::Runtime;
use crate::scenario::Scenario;
use crate::trace::Subject;

/// A cluster reads data files from disk, so those in a trace are copied out of it. They last as
/// long as the folder that is returned.
pub(super) fn load(
    args: &LoadArgs,
    file: &Path,
) -> color_eyre::Result<(Scenario, Option<TempDir>)> {
    let scenario = args.load(file)?;
    let Some(trace) = scenario.replay.clone() else { return Ok((scenario, None)) };
    let Subject { mut scenario, files, .. } = Subject::of(scenario, Runtime::default())?;
    let scratch = tempfile::Builder::new().prefix("stormglass-").tempdir()?;
    for (nth, behaviour) in scenario.behaviours.values_mut().enumerate() {
        let Behaviour::Data(Data { source: RowSource::File(path), .. }) = behaviour else {
            continue;
        };
        // The extension says how the file is read.
        let name = Path::new(&nth.to_string()).with_extension(path.extension().unwrap_or_default());
        let copy = std::path::absolute(scratch.path().join(name))?;
        (files.open(path).and_then(|stored| write_out(&*stored, &copy))).wrap_err_with(|| {
            format!("cannot copy {path:?} out of the trace `{}`", trace.display())
        })?;
        *path = copy;
    }
    Ok((scenario, Some(scratch)))
}

fn write_out(stored: &dyn DataFile, path: &Path) -> io::Result<()> {
    let (mut copy, mut buffer, mut offset) = (File::create(path)?, vec![0; 64 << 10], 0);
    while let count @ 1.. = stored.read_at(offset, &mut buffer)? {
        copy.write_all(&buffer[..count])?;
        offset += count as u64;
    }
    Ok(())
}
