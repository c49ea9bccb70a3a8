//! `stormglass run`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount};

use super::common::{self, Format, Verdict};
use super::load::LoadArgs;
use super::report::{self, Progress};
use crate::analysis::{Run, Simulation};
use crate::engine::{Bound, Observer, Slice, Status};
use crate::plan::Runtime;
use crate::scenario::{Scenario, parse_duration};
use crate::trace::{Recorder, Subject, Written};

/// How often a run stops to show progress and to notice Ctrl-C.
const SLICE: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A scenario, a Flux file, or the name of a bundled scenario
    file: PathBuf,
    /// The system to simulate
    #[arg(long, default_value_t, ignore_case = true)]
    runtime: Runtime,
    /// Run on this many threads [default: one for each core]
    #[arg(long, value_name = "N", conflicts_with = "seed")]
    threads: Option<NonZeroUsize>,
    /// Run repeatably, one step at a time on a virtual clock
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print the tuples that this bolt receives; may be repeated
    #[arg(long, value_name = "BOLT")]
    collect: Vec<String>,
    /// Watch every step for findings, which is slower [default: with --seed]
    #[arg(long, overrides_with = "no_findings")]
    findings: bool,
    /// Do not watch for findings
    #[arg(long)]
    no_findings: bool,
    /// Write a trace, which replays the run exactly; it holds the input rows unmasked
    #[arg(long, value_name = "TRACE")]
    record: Option<PathBuf>,
    /// Compute the digest on threads too, as --seed and --record do
    #[arg(long)]
    digest: bool,
    /// Stop after this many steps, with status `limit`
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Stop at this time on the run's clock, such as 90s, with status `limit`
    #[arg(long, value_name = "TIME", value_parser = duration)]
    max_time: Option<Duration>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> color_eyre::Result<Verdict> {
    let subject = args.subject()?;
    let mut run = args.simulation(&subject.scenario).start()?;
    // From here on, Ctrl-C must close the trace.
    common::interrupted();
    let mut recorder = None;
    if let Some(path) = &args.record {
        let subject = Subject { setup: run.world.setup().clone(), ..subject.clone() };
        let (created, world) = Recorder::create(path, &subject)?;
        (recorder, run.world) = (Some(created), world);
    }
    let began = Instant::now();
    drive(&mut run, &mut recorder);
    let (wall, is_watched) = (began.elapsed(), run.is_watched());
    let report = run.into_report();
    let written = recorder.map(|recorder| recorder.finish(&report, is_watched)).transpose();
    let wall = args.seed.is_none().then_some(wall);
    let printed = match args.format {
        Format::Json => common::print_json(&report),
        Format::Text => {
            let hint = if is_watched { "" } else { report::hint_to_watch(&report) };
            common::print(&(report::text(&subject.scenario.topology, &report, wall) + hint))
        }
    };
    if let Some((path, written)) = args.record.as_deref().zip(written?) {
        remark(&recorded(path, &written));
    }
    printed?;
    Ok(Verdict::passed_if(!matches!(report.status, Status::Stalled | Status::Crashed)))
}

fn recorded(path: &Path, written: &Written) -> String {
    let (steps, bytes) = (HumanCount(written.steps), HumanBytes(written.bytes));
    let masked = match &written.masked[..] {
        [] => String::new(),
        masked => format!(" These settings are masked: {}.", report::printable(&masked.join(", "))),
    };
    let kept = match &written.kept[..] {
        [] => String::new(),
        kept => format!(
            "\nwarning: these settings look secret, and are in the trace because a script may \
             read them: {}",
            report::printable(&kept.join(", "))
        ),
    };
    format!(
        "\nrecorded {steps} steps in {} ({bytes})\n\
         note: tuples are not masked, so share the trace as you would its input.{masked}{kept}",
        shell_word(path)
    )
}

impl Args {
    /// The scenario, with the rows of the trace that its `replay` key names.
    fn subject(&self) -> color_eyre::Result<Subject> {
        let subject = Subject::of(self.load.load(&self.file)?, self.runtime)?;
        self.load.permit_programs(&subject.scenario)?;
        Ok(subject)
    }

    fn simulation(&self, scenario: &Scenario) -> Simulation {
        let mut simulation = scenario.simulation().runtime(self.runtime);
        simulation.setup.digest = self.digest;
        simulation.setup.limit = Bound { time: self.max_time, steps: self.max_steps };
        if let Some(threads) = self.threads {
            simulation = simulation.threads(threads.get());
        }
        if let Some(seed) = self.seed {
            simulation = simulation.seed(seed);
        }
        if self.findings || self.no_findings {
            simulation = simulation.findings(self.findings);
        }
        self.collect.iter().fold(simulation, |simulation, bolt| simulation.collect(bolt))
    }
}

/// Runs to the end, to Ctrl-C, or until `also` wants a pause.
pub(super) fn drive(run: &mut Run, also: &mut impl Observer) {
    let (interrupted, progress) = (common::interrupted(), Progress::new());
    while run.world.status().is_none() {
        if interrupted.load(Ordering::Relaxed) || also.wants_pause() {
            return run.interrupt(also);
        }
        run.advance(also, Slice::wall(SLICE));
        progress.show(&run.world);
    }
}

/// Parses a flag's value.
pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    parse_duration(text).ok_or("expected a number and a unit (us, ms, s, m or h), such as 90s")
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic on a closed pipe.
pub(super) fn remark(text: &str) {
    let _nobody_reads = writeln!(io::stderr(), "{text}");
}

/// A path as one would type it.
pub(super) fn shell_word(path: &Path) -> String {
    let text = report::printable(&path.to_string_lossy());
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    quoted(text)
}

pub(super) fn quoted(text: String) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "/._-+=:,@".contains(it);
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
