//! `stormglass submit`, `export` and `component`.

mod export;
mod fed;
mod notice;
mod outcome;
mod submit;

pub(crate) use export::{ExportArgs, export};
pub(crate) use submit::{SubmitArgs, submit};

use super::common::Verdict;

#[derive(Debug, clap::Args)]
pub(crate) struct ComponentArgs {
    /// A component of the topology that was exported to the working folder
    id: String,
    /// Allow starting the outside program that the component names
    #[arg(long)]
    exec: bool,
}

pub(crate) fn component(args: ComponentArgs) -> color_eyre::Result<Verdict> {
    crate::cluster::serve(&args.id, args.exec)?;
    Ok(Verdict::Passed)
}
