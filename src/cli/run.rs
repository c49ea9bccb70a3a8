//! `stormglass run`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::common::{self, Format, Verdict};
use super::load::LoadArgs;
use super::report::{self, Progress};
use crate::analysis::{Run, Simulation};
use crate::engine::{Observer, Slice, Status};
use crate::plan::Runtime;
use crate::scenario::Scenario;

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
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> color_eyre::Result<Verdict> {
    let scenario = args.load.load_to_run(&args.file)?;
    let mut run = args.simulation(&scenario).start()?;
    let began = Instant::now();
    drive(&mut run, &mut ());
    let (wall, is_watched) = (began.elapsed(), run.is_watched());
    let report = run.into_report();
    match args.format {
        Format::Json => common::print_json(&report)?,
        Format::Text => {
            let wall = args.seed.is_none().then_some(wall);
            common::print(&report::text(&scenario.topology, &report, wall))?;
            if !is_watched {
                common::print(report::hint_to_watch(&report))?;
            }
        }
    }
    Ok(Verdict::passed_if(!matches!(report.status, Status::Stalled | Status::Crashed)))
}

impl Args {
    fn simulation(&self, scenario: &Scenario) -> Simulation {
        let mut simulation = scenario.simulation().runtime(self.runtime);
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

/// Runs to the end or to Ctrl-C.
fn drive(run: &mut Run, also: &mut dyn Observer) {
    let (interrupted, progress) = (common::interrupted(), Progress::new());
    while run.world.status().is_none() {
        if interrupted.load(Ordering::Relaxed) {
            return run.interrupt(also);
        }
        run.advance(also, Slice::wall(SLICE));
        progress.show(&run.world);
    }
}
