//! `stormglass schema`.

use super::common::{Verdict, print_json};
use crate::scenario::json_schema;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> color_eyre::Result<Verdict> {
    print_json(&json_schema())?;
    Ok(Verdict::Passed)
}
