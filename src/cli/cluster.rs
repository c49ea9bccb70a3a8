//! `stormglass submit` and `stormglass export`.

use super::common::Verdict;

#[derive(Debug, clap::Args)]
pub(crate) struct SubmitArgs {}
#[derive(Debug, clap::Args)]
pub(crate) struct ExportArgs {}
#[derive(Debug, clap::Args)]
pub(crate) struct ComponentArgs {}

pub(crate) fn submit(_: SubmitArgs) -> color_eyre::Result<Verdict> {
    color_eyre::eyre::bail!("not built")
}
pub(crate) fn export(_: ExportArgs) -> color_eyre::Result<Verdict> {
    color_eyre::eyre::bail!("not built")
}
pub(crate) fn component(_: ComponentArgs) -> color_eyre::Result<Verdict> {
    color_eyre::eyre::bail!("not built")
}
