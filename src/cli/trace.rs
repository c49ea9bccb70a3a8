//! `stormglass trace`.

use super::common::Verdict;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> color_eyre::Result<Verdict> {
    color_eyre::eyre::bail!("not built")
}
