//! `stormglass test`.

mod json;
mod junit;
mod text;

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use color_eyre::eyre::{WrapErr, bail};

use super::common::{self, Format, Verdict};
use super::load::LoadArgs;
use super::run::{duration, quoted, shell_word};
use crate::analysis::{Deny, show};
use crate::plan::Runtime;
use crate::suite::{Grade, Options, Outcome, Suite, USUAL_FAILURES};
use text::Console;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Scenarios, Flux files, traces, and folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Try this many schedules of each scenario, and shrink the first that fails
    #[arg(long, value_name = "N")]
    seeds: Option<NonZeroU64>,
    /// The first seed to try
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write a trace of each failure here [default: stormglass-failures, with --seeds]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    /// Test on this system, instead of each scenario's `runtimes`
    #[arg(long, ignore_case = true)]
    runtime: Option<Runtime>,
    /// Fail on this finding too, or on all `warnings`; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<Deny>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Use this many threads [default: one for each core]
    #[arg(long, short, visible_alias = "threads", value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fail a run after this many steps [default: 2000000, or the scenario's `until`]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_steps: Option<u64>,
    /// Fail a run at this time on its own clock
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    max_time: Option<Duration>,
    /// Fail a run after this much real time
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "60s", help_heading = "Limits")]
    timeout: Duration,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> color_eyre::Result<Verdict> {
    // `--junit *.yaml`, with the report's name forgotten, must not destroy a scenario.
    let existing = args.junit.as_deref().filter(|path| path.is_file());
    if let Some(path) = existing.filter(|path| !junit::may_replace(path)) {
        bail!(
            "{} exists, and is not XML\nhelp: give --junit the name of the report to write",
            shell_word(path)
        );
    }
    let (began, options) = (Instant::now(), args.options());
    let suite = Suite::load(&args.paths, &options);
    if suite.len() == 0 {
        let paths: Vec<_> = args.paths.iter().map(|path| shell_word(path)).collect();
        bail!(
            "there is no scenario or trace in {}\n\
             help: folders are searched for .yaml, .yml, .flux and .trace files",
            paths.join(", ")
        );
    }
    let mut console = Console::new(&args, suite.len());
    let outcomes = suite.run(&options, &mut console);
    let wall = began.elapsed();
    let written = args.junit.as_deref().map(|path| {
        junit::write(path, &args, &outcomes, wall)
            .wrap_err(format!("cannot write {}", shell_word(path)))
    });
    console.conclude(&outcomes, wall)?;
    written.transpose()?;
    match count(&outcomes, Grade::Error) {
        0 => {}
        errors => bail!("{} could not be tested", show::counted(errors, "file")),
    }
    let is_whole = !options.interrupted.load(Ordering::Relaxed);
    Ok(Verdict::passed_if(is_whole && count(&outcomes, Grade::Passed) == outcomes.len()))
}

fn count(outcomes: &[Outcome], grade: Grade) -> usize {
    outcomes.iter().filter(|outcome| outcome.grade == grade).count()
}

impl Args {
    fn options(&self) -> Options<'static> {
        let seeds = self.seeds.map_or(1, u64::from);
        let first = self.seed.min(u64::MAX - seeds);
        let cores = || std::thread::available_parallelism().ok();
        let explores = self.seeds.is_some() || self.seed != 0;
        Options {
            seeds: first..first + seeds,
            runtime: self.runtime,
            deny: self.deny.clone(),
            max_steps: self.max_steps,
            max_time: self.max_time,
            timeout: self.timeout,
            failures: self.failures.clone().or(explores.then(|| USUAL_FAILURES.into())),
            jobs: self.jobs.or_else(cores).map_or(1, usize::from).min(1024),
            load: self.load.options(),
            interrupted: common::interrupted(),
        }
    }

    /// What to type next about a failure, each with its purpose.
    fn commands(&self, outcome: &Outcome) -> Vec<(&'static str, String)> {
        let mut commands = Vec::new();
        if let Some(reproduction) = &outcome.reproduction {
            let trace = shell_word(&reproduction.trace);
            commands.push(("replay", format!("stormglass replay {trace}")));
            commands.push(("debug", format!("stormglass {trace}")));
        }
        let (Some(runtime), Some(seed)) = (outcome.runtime, outcome.seed) else { return commands };
        let mut words = vec![shell_word(&outcome.file)];
        words.extend(self.load.set.iter().map(|it| format!("--set {}", quoted(it.clone()))));
        words.extend(
            self.load.properties.iter().map(|it| format!("--properties {}", shell_word(it))),
        );
        words.extend(self.load.env_filter.then(|| "--env-filter".to_owned()));
        words.extend(self.load.exec.then(|| "--exec".to_owned()));
        let plain = words.join(" ");
        if seed != 0 {
            let denied = self.deny.iter().map(|deny| match deny {
                Deny::Warnings => " --deny warnings".to_owned(),
                Deny::Code(code) => format!(" --deny {code}"),
            });
            let denied: String = denied.collect();
            let command =
                format!("stormglass test {plain} --runtime {runtime} --seed {seed}{denied}");
            commands.push(("retest", command));
        } else if commands.is_empty() {
            let runtime = (runtime != Runtime::default()).then(|| format!(" --runtime {runtime}"));
            commands.push(("debug", format!("stormglass {plain}{}", runtime.unwrap_or_default())));
        }
        commands
    }
}
