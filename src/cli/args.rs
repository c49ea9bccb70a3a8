//! The command line's grammar, and the man page that is made from it.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_mangen::Man;

use super::capacity;
use super::flags::LoadArgs;
use super::{check, cluster, diff, init, java, plan, replay, run, test, trace};
use crate::memory;
use crate::plan::Runtime;
use crate::runner::Scheduler;
use crate::tui::Background;

/// Simulate and debug Apache Storm topologies, beside their Flink translation.
///
/// Without a command, FILE opens in the debugger. Without FILE, the bundled scenarios are offered.
#[derive(Debug, Parser)]
#[command(name = "stormglass", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit codes: 0 success, 1 the run or test failed, 2 bad input or usage.")]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A scenario, a Flux file, a trace, or the name of a bundled scenario
    pub file: Option<PathBuf>,
    /// The system to simulate [default: the first of the scenario's `runtimes`, or storm]
    #[arg(long, ignore_case = true)]
    pub runtime: Option<Runtime>,
    /// The seed of the schedule that stepping follows
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Follow this schedule at full speed too, to repeat a seeded run exactly
    #[arg(long, value_name = "NAME")]
    pub schedule: Option<Scheduler>,
    /// Draw with ASCII characters only
    #[arg(long)]
    pub ascii: bool,
    /// The terminal's background, to pick colours for [default: from COLORFGBG, else dark]
    #[arg(long)]
    pub theme: Option<Background>,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    pub no_mouse: bool,
    #[command(flatten)]
    pub load: WithMemory<LoadArgs>,
}

/// The arguments of a command that runs topologies.
#[derive(Debug, Args)]
pub(super) struct WithMemory<T: Args> {
    #[command(flatten)]
    args: T,
    /// End a run with status `limit` when the process takes more memory, such as 512M or 4G
    /// [default: a third of what the machine, the container or ulimit allows]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = None)]
    max_memory: Option<u64>,
}

impl<T: Args> WithMemory<T> {
    /// Sets the budget, and gives the other arguments.
    pub fn apply(self) -> T {
        memory::set_budget(self.max_memory);
        self.args
    }
}

const SMALLEST_BUDGET: u64 = 32 << 20;

fn size(text: &str) -> Result<u64, &'static str> {
    match memory::parse_size(text) {
        None => Err("expected a number above zero and a unit (K, M, G or T), such as 512M"),
        Some(..SMALLEST_BUDGET) => Err("give at least 32M, since the program's own memory counts"),
        Some(bytes) => Ok(bytes),
    }
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Validate and lint scenarios without running them
    Check(check::Args),
    /// Print the Storm graph, its Flink translation and their task tables
    Plan(plan::Args),
    /// Run a scenario without the debugger
    Run(WithMemory<run::Args>),
    /// Check scenarios against their expectations, and traces against their replay
    Test(WithMemory<test::Args>),
    /// Say whether the topology keeps up with its input, and how many executors it needs
    Capacity(WithMemory<capacity::Args>),
    /// Replay a trace and verify it, or feed its rows to today's scenario
    Replay(WithMemory<replay::Args>),
    /// Print a trace as JSON lines
    Trace(trace::Args),
    /// Run a scenario on two runtimes and report what a migration changes
    Diff(WithMemory<diff::Args>),
    /// Write a scenario that imports an existing topology, ready to edit
    Init(init::Args),
    /// Install the JUnit 5 library into the local Maven repository
    InstallJunit,
    /// Run one `test` for each line of the input, for the JUnit library
    #[command(hide = true)]
    ServeTests,
    /// Write the tutorial's Maven project into a new folder
    Example(java::ExampleArgs),
    /// Run the topology as a real Flink job
    Submit(cluster::SubmitArgs),
    /// Write the topology as a Flux file for Storm, or as a job jar for Flink
    Export(cluster::ExportArgs),
    /// Write a Flink 2 project for the topology, and a report on what the move changes
    Migrate(WithMemory<super::migrate::Args>),
    /// Serve one component of a scenario to a real cluster, over multilang
    #[command(hide = true)]
    Component(cluster::ComponentArgs),
    /// Print the JSON Schema of scenarios, for editors
    Schema,
    /// Print a shell's completion script
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

/// One page that covers every command.
pub(super) fn man_page(out: &mut impl Write) -> io::Result<()> {
    let mut command = Cli::command();
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_description_section(out)?;
    page.render_options_section(out)?;
    let is_shown = |it: &&clap::Command| !it.is_hide_set() && it.get_name() != "help";
    for subcommand in command.get_subcommands().filter(is_shown) {
        let (part, mut sections) = (Man::new(subcommand.clone()), Vec::new());
        part.render_synopsis_section(&mut sections)?;
        part.render_description_section(&mut sections)?;
        part.render_options_section(&mut sections)?;
        writeln!(out, ".SH \"STORMGLASS {}\"", subcommand.get_name().to_uppercase())?;
        out.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    page.render_extra_section(out)?;
    page.render_version_section(out)
}
