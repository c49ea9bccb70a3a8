//! The flags that say how a scenario is loaded.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Loading")]
pub(crate) struct LoadArgs {
    /// Override a setting, such as topology.max.spout.pending=10
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Fill a Flux file's ${…} placeholders from this properties file
    #[arg(long, value_name = "FILE")]
    pub properties: Option<PathBuf>,
    /// Allow starting the outside programs (Python, Node, Java) that the file names
    #[arg(long)]
    pub exec: bool,
}
