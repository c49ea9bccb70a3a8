//! The `stormglass` command.

use std::process::ExitCode;

fn main() -> color_eyre::Result<ExitCode> {
    color_eyre::install()?;
    Ok(stormglass::cli_main())
}
