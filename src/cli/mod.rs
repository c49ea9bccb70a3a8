//! The command line: parses arguments, runs one command and turns its result into an exit code.

mod args;
mod capacity;
mod check;
mod cluster;
mod diff;
mod flags;
mod init;
mod java;
mod migrate;
mod output;
mod plan;
mod replay;
mod report;
mod run;
mod test;
mod trace;

use std::env;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::process::{self, ExitCode};

use clap::{CommandFactory, Parser};
use color_eyre::Result;
use color_eyre::eyre::{bail, eyre};
use tracing::Level;

use crate::debugger::Options;
use crate::scenario::json_schema;
use crate::trace::{FileKind, TraceError, is_trace};
use crate::tui::{self, Arguments};
use args::{Cli, Command};
use output::Verdict;

/// Runs the `stormglass` command with this process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match start_log().and_then(|()| dispatch(cli)) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::remark(&output::as_error(&output::printable_lines(&format!("{error:#}"))));
            ExitCode::from(2)
        }
    }
}

const FIRST_WORDS: &str = "stormglass started";
const LOG: FileKind = FileKind {
    noun: "a log of stormglass",
    matches: |path| {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(200).read_to_end(&mut start));
        read.is_ok() && String::from_utf8_lossy(&start).contains(FIRST_WORDS)
    },
};

/// Appends `tracing` events to the file that `STORMGLASS_LOG` names, if it names one.
fn start_log() -> Result<()> {
    let Some(path) = env::var_os("STORMGLASS_LOG").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let help = "set STORMGLASS_LOG to another file, or unset it";
    let refusal =
        |cause: &dyn Display| eyre!("cannot write the log {}: {cause}; {help}", path.display());
    LOG.check(path.as_ref()).map_err(|it| refusal(&it))?;
    let file = File::options().create(true).append(true).open(&path).map_err(|it| refusal(&it))?;
    if file.is_terminal() {
        return Err(refusal(&"it is a terminal"));
    }
    // A full disk must not put complaints on the debugger's screen.
    let log = tracing_subscriber::fmt().with_writer(file).log_internal_errors(false);
    tracing::subscriber::set_global_default(log.with_max_level(Level::DEBUG).finish())?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = process::id(), "{FIRST_WORDS}");
    Ok(())
}

fn dispatch(cli: Cli) -> Result<Verdict> {
    let Some(command) = cli.command else {
        let Cli { file, runtime, seed, schedule, ascii, theme, no_mouse, load, .. } = cli;
        let options = Options { runtime, seed, scheduler: schedule, load: load.apply().options() };
        if let Some(trace) = file.as_ref().filter(|it| !options.load.set.is_empty() && is_trace(it))
        {
            let instead = format!("stormglass replay {} --against FILE", output::shell_word(trace));
            bail!("--set cannot change a trace: give it to `{instead}`");
        }
        tui::debug(Arguments { file, options, ascii, background: theme, mouse: !no_mouse })?;
        return Ok(Verdict::Passed);
    };
    let printed = |result: io::Result<()>| Ok(result.map(|()| Verdict::Passed)?);
    match command {
        Command::Check(args) => check::run(args),
        Command::Plan(args) => plan::run(args),
        Command::Capacity(args) => capacity::run(args.apply()),
        Command::Run(args) => run::run(args.apply()),
        Command::Test(args) => test::run(args.apply()),
        Command::Replay(args) => unless_unreplayable(replay::run(args.apply())),
        Command::Trace(args) => unless_unreplayable(trace::run(args)),
        Command::Diff(args) => diff::run(args.apply()),
        Command::Init(args) => init::run(args),
        Command::InstallJunit => java::install_junit(),
        Command::ServeTests => test::serve(),
        Command::Example(args) => java::write_example(args),
        Command::Submit(args) => cluster::submit(args),
        Command::Export(args) => cluster::export(args),
        Command::Migrate(args) => migrate::run(args.apply()),
        Command::Component(args) => cluster::component(args),
        Command::Schema => printed(output::print_json(&json_schema())),
        Command::Completions { shell } => {
            // The generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "stormglass", &mut script);
            printed(output::print(&String::from_utf8_lossy(&script)))
        }
        Command::Man => printed(output::print_with(args::man_page)),
    }
}

fn is_closed_pipe(error: &color_eyre::Report) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// A trace that does not replay is a failure, where a file that is no trace is bad input.
fn unless_unreplayable(result: Result<Verdict>) -> Result<Verdict> {
    result.or_else(|error| match error.downcast_ref::<TraceError>() {
        Some(cause) if cause.problem.is_failure_to_replay() => {
            output::remark(&cause.to_string());
            Ok(Verdict::Failed)
        }
        _ => Err(error),
    })
}
