//! The command line: parses arguments, runs one command and turns its result into an exit code.

mod args;
mod check;
mod cluster;
pub(crate) mod common;
mod diff;
mod escaped;
mod init;
pub(crate) mod load;
mod man;
mod plan;
mod replay;
mod report;
mod run;
mod schema;
mod test;
mod trace;

use std::env;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::process::{self, ExitCode};

use clap::{CommandFactory, Parser};
use color_eyre::eyre::eyre;
use tracing::Level;

use crate::debugger::Options;
use crate::tui;
use args::{Cli, Command};
use common::Verdict;

/// Runs the `stormglass` command with this process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match start_log().and_then(|()| dispatch(cli)) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // Scenario mistakes come already laid out, each under its own heading.
            let message = report::printable_lines(&format!("{error:#}"));
            let heading = if message.starts_with("error") { "" } else { "error: " };
            let _ = writeln!(io::stderr(), "{heading}{message}");
            ExitCode::from(2)
        }
    }
}

/// Appends `tracing` events to the file that `STORMGLASS_LOG` names, if it names one.
fn start_log() -> color_eyre::Result<()> {
    let Some(path) = env::var_os("STORMGLASS_LOG").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let refusal = |cause: &dyn Display| {
        eyre!(
            "cannot write the log {}: {cause}; set STORMGLASS_LOG to another file, or unset it",
            path.display()
        )
    };
    let file = File::options().create(true).append(true).open(&path).map_err(|it| refusal(&it))?;
    if file.is_terminal() {
        return Err(refusal(&"it is a terminal"));
    }
    // A full disk must not put complaints on the debugger's screen.
    let log = tracing_subscriber::fmt().with_writer(file).log_internal_errors(false);
    tracing::subscriber::set_global_default(log.with_max_level(Level::DEBUG).finish())?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = process::id(), "stormglass started");
    Ok(())
}

fn dispatch(cli: Cli) -> color_eyre::Result<Verdict> {
    let Some(command) = cli.command else {
        cli.memory.set_budget();
        let Cli { file, runtime, seed, schedule, ascii, theme, no_mouse, load, .. } = cli;
        let options = Options { runtime, seed, scheduler: schedule, load: load.options() };
        tui::debug(tui::Arguments { file, options, ascii, background: theme, mouse: !no_mouse })?;
        return Ok(Verdict::Passed);
    };
    match command {
        Command::Check(args) => check::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Run(args) => run::run(args.apply()),
        Command::Test(args) => test::run(args.apply()),
        Command::Replay(args) => replay::run(args.apply()),
        Command::Trace(args) => trace::run(args),
        Command::Diff(args) => diff::run(args.apply()),
        Command::Init(args) => init::run(args),
        Command::Submit(args) => cluster::submit(args),
        Command::Export(args) => cluster::export(args),
        Command::Component(args) => cluster::component(args),
        Command::Schema(args) => schema::run(args),
        Command::Completions { shell } => print_generated(|text| {
            clap_complete::generate(shell, &mut Cli::command(), "stormglass", text);
            Ok(())
        }),
        Command::Man => print_generated(|text| man::render(Cli::command(), text)),
    }
}

fn print_generated(
    generate: impl FnOnce(&mut Vec<u8>) -> io::Result<()>,
) -> color_eyre::Result<Verdict> {
    let mut text = Vec::new();
    generate(&mut text)?;
    common::print(&String::from_utf8_lossy(&text))?;
    Ok(Verdict::Passed)
}

fn is_closed_pipe(error: &color_eyre::Report) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
