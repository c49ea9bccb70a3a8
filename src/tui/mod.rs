//! The terminal interface.

use crate::cli::load::LoadArgs;

/// What the debugger opens, and how.
#[derive(Debug)]
pub(crate) struct Launch {
    /// A scenario, a Flux file, a trace, or the name of a bundled scenario. `None` shows the picker.
    pub file: Option<std::path::PathBuf>,
    pub runtime: Option<crate::plan::Runtime>,
    pub seed: u64,
    pub ascii: bool,
    pub mouse: bool,
    pub load: LoadArgs,
}

pub(crate) fn run(_: Launch) -> color_eyre::Result<()> {
    color_eyre::eyre::bail!("the debugger is not built")
}
