//! Flags that several commands take.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::PossibleValue;
use color_eyre::Result;
use color_eyre::eyre::bail;

use super::output::{quoted, shell_word};
use crate::plan::Runtime;
use crate::runner::Schedule;
use crate::scenario::{LoadOptions, Program, Scenario, parse_duration};
use crate::topology::keys;
use crate::trace::is_trace;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Loading")]
pub(crate) struct LoadArgs {
    /// Override a setting, such as topology.max.spout.pending=10, or a component's key, such as enrich.parallelism=8
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// What Flink 2 delivers through a failure; at-least-once takes checkpoints [default: at-most-once]
    #[arg(long, value_name = "NAME", value_parser = ["at-most-once", "at-least-once"])]
    pub guarantee: Option<String>,
    /// Fill a Flux file's ${…} placeholders from this properties file
    #[arg(long, value_name = "FILE")]
    pub properties: Option<PathBuf>,
    /// Fill a Flux file's ${ENV-…} placeholders from the environment
    #[arg(long)]
    pub env_filter: bool,
    /// Allow starting the outside programs (Python, Node, Java) that the file names
    #[arg(long)]
    pub exec: bool,
    /// Import and run a streamparse definition with this interpreter [default: python3]
    #[arg(long, value_name = "PROGRAM")]
    pub python: Option<PathBuf>,
    /// Make the JVM wait on this loopback port for a Java debugger
    #[arg(long, value_name = "PORT", requires = "exec")]
    pub java_debug: Option<u16>,
}

impl LoadArgs {
    pub fn options(&self) -> LoadOptions {
        let Self { mut set, guarantee, properties, env_filter, exec, python, java_debug } =
            self.clone();
        set.extend(guarantee.map(|name| format!("{}={name}", keys::FLINK_GUARANTEE)));
        LoadOptions { set, properties, env_filter, exec, python, java_debug }
    }

    /// Loads a file or, if there is none of that name, a bundled scenario.
    pub fn load(&self, file: &Path) -> Result<Scenario> {
        if file.is_file() && is_trace(file) {
            let file = file.display();
            let ways = format!("`stormglass {file}` or `stormglass replay {file}`");
            bail!("`{file}` is a trace: open it with {ways}");
        }
        Ok(Scenario::load_named(file, &self.options())?)
    }

    /// The file and these flags as one would type them, for a command that loads the same.
    pub fn words(&self, file: &Path) -> String {
        let mut words = vec![shell_word(file)];
        words.extend(self.set.iter().map(|setting| format!("--set {}", quoted(setting))));
        words.extend(self.guarantee.iter().map(|name| format!("--guarantee {name}")));
        words.extend(self.properties.iter().map(|it| format!("--properties {}", shell_word(it))));
        words.extend(self.env_filter.then(|| "--env-filter".to_owned()));
        words.extend(self.python.iter().map(|it| format!("--python {}", shell_word(it))));
        words.extend(self.exec.then(|| "--exec".to_owned()));
        words.join(" ")
    }

    /// The command that repeats a run exactly, even one that a limit ended at `cut_off_at` steps.
    pub fn run_command(
        &self,
        file: &Path,
        runtime: Runtime,
        schedule: Schedule,
        cut_off_at: Option<u64>,
    ) -> String {
        let limit = cut_off_at.map(|steps| format!(" --max-steps {steps}")).unwrap_or_default();
        format!("stormglass run {} --runtime {runtime} {schedule}{limit}", self.words(file))
    }

    /// Refuses, naming them, if a run would start outside programs without `--exec`.
    pub fn permit_programs(&self, scenario: &Scenario) -> Result<()> {
        if !self.exec && !scenario.programs.is_empty() {
            bail!("{}", Program::refusal(&scenario.programs, &scenario.path));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

impl clap::ValueEnum for Runtime {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct ReportArgs {
    /// Print the tuples that this bolt receives; may be repeated
    #[arg(long, value_name = "BOLT")]
    pub collect: Vec<String>,
    /// Watch every step for findings, which is slower [default: if seeded, or as was recorded]
    #[arg(long, overrides_with = "no_findings")]
    findings: bool,
    /// Do not watch for findings
    #[arg(long)]
    no_findings: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl ReportArgs {
    /// `None` if the user did not say.
    pub fn watches(&self) -> Option<bool> {
        (self.findings || self.no_findings).then_some(self.findings)
    }
}

/// Parses a flag's value.
pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    parse_duration(text).ok_or("expected a number and a unit (us, ms, s, m or h), such as 90s")
}
