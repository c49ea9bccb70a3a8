//! `stormglass test`.

mod export;
mod serve;
mod text;

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use color_eyre::Result;
use color_eyre::eyre::{WrapErr, bail};

use super::flags::{Format, LoadArgs, duration};
use super::output::{Verdict, joined, say, shell_word};
use crate::analysis::{Deny, show};
use crate::plan::Runtime;
use crate::runner::{Scheduler, catch_interrupts, cores, is_interrupted};
use crate::suite::{Grade, Options, Outcome, Suite, USUAL_FAILURES};
use crate::trace::Destination;
pub(crate) use serve::serve;
use text::Console;

const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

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
    /// How each seed orders steps: uniform, pct or pct:DEPTH:STEPS [default: pct for odd seeds]
    #[arg(long, value_name = "NAME")]
    schedule: Option<Scheduler>,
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
    /// Fail a run after this much real time [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = duration, help_heading = "Limits")]
    timeout: Option<Duration>,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let unwritable = |path| format!("cannot write the --junit report {}", shell_word(path));
    if let Some(path) = args.junit.as_deref() {
        Destination::check(path, export::JUNIT).wrap_err_with(|| unwritable(path))?;
    }
    catch_interrupts();
    let (began, options) = (Instant::now(), args.options());
    let suite = Suite::load(&args.paths, &options);
    let nothing_in = |paths: &[PathBuf]| {
        format!(
            "there is no scenario or trace in {}",
            joined(paths.iter().map(|it| shell_word(it)), ", ")
        )
    };
    if suite.len() == 0 {
        let help = "folders are searched for .yaml, .yml, .flux and .trace files";
        bail!("{}\n{}help: {help}", nothing_in(&args.paths), text::left_out(&suite.left_out));
    } else if !suite.empty_folders.is_empty() {
        say("warning", &nothing_in(&suite.empty_folders));
    }
    let mut console = Console::new(&args, suite.len());
    let outcomes = suite.run(&options, &mut console);
    let wall = began.elapsed();
    let written = args.junit.as_deref().map(|path| {
        export::write_junit(path, &args, &outcomes, wall).wrap_err_with(|| unwritable(path))
    });
    console.conclude(&outcomes, &suite.left_out, wall)?;
    written.transpose()?;
    if let errors @ 1.. = Grade::Error.count(&outcomes) {
        bail!("{} could not be tested", show::counted(errors, "file"));
    }
    Ok(Verdict::passed_if(!is_interrupted() && Grade::Passed.count(&outcomes) == outcomes.len()))
}

impl Args {
    fn options(&self) -> Options {
        let seeds = self.seeds.map_or(1, u64::from);
        let first = self.seed.min(u64::MAX - seeds);
        let explores = self.seeds.is_some() || self.seed != 0;
        Options {
            seeds: first..first + seeds,
            scheduler: self.schedule,
            runtime: self.runtime,
            deny: self.deny.clone(),
            max_steps: self.max_steps,
            max_time: self.max_time,
            timeout: self.timeout.unwrap_or(USUAL_TIMEOUT),
            failures: self.failures.clone().or(explores.then(|| USUAL_FAILURES.into())),
            jobs: self.jobs.map_or_else(cores, usize::from).min(1024),
            load: self.load.options(),
        }
    }

    /// What to type next about a failure, each with its purpose.
    fn commands(&self, outcome: &Outcome) -> Vec<(&'static str, String)> {
        let mut commands = Vec::new();
        if let Some(reproduction) = &outcome.reproduction {
            let trace = shell_word(&reproduction.trace);
            if !outcome.is_junit_test {
                commands.push(("replay", format!("stormglass replay {trace}")));
            }
            commands.push(("debug", format!("stormglass {trace}")));
        }
        let Some((runtime, schedule)) = outcome.runtime.zip(outcome.schedule) else {
            return commands;
        };
        let file = format!("{} --runtime {runtime}", self.load.words(&outcome.file));
        if commands.is_empty() {
            commands.push(("debug", format!("stormglass {file} {schedule}")));
        } else if outcome.has_java {
            commands.push(("fields", format!("stormglass {file} {schedule}")));
        }
        if outcome.is_junit_test {
            return commands;
        }
        let run = self.load.run_command(&outcome.file, runtime, schedule, outcome.cut_off_at);
        commands.push(("run", run));
        if outcome.seed != Some(0) {
            let flags = self.verdict_flags();
            commands.push(("retest", format!("stormglass test {file} {schedule}{flags}")));
        }
        commands
    }

    /// The flags that decide whether a run passes, each after a space.
    fn verdict_flags(&self) -> String {
        let denied = self.deny.iter().map(|deny| match deny {
            Deny::Warnings => " --deny warnings".to_owned(),
            Deny::Code(code) => format!(" --deny {code}"),
        });
        let times = [("--max-time", self.max_time), ("--timeout", self.timeout)].into_iter();
        let times = times.filter_map(|(flag, it)| Some(format!(" {flag} {}us", it?.as_micros())));
        denied.chain(self.max_steps.map(|it| format!(" --max-steps {it}"))).chain(times).collect()
    }
}
