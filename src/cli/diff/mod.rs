//! `stormglass diff`.

mod text;

use std::path::PathBuf;

use super::common::{self, Format, Verdict, quoted};
use super::load::LoadArgs;
use crate::diff::Migration;
use crate::engine::Status;
use crate::plan::Runtime;
use crate::runner::{Scheduler, catch_interrupts, is_interrupted};
use crate::trace::Subject;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A scenario, a Flux file, or the name of a bundled scenario
    file: PathBuf,
    /// The runtime that the topology leaves
    #[arg(long, ignore_case = true, value_name = "RUNTIME", default_value_t = Runtime::Storm)]
    from: Runtime,
    /// The runtime that it moves to
    #[arg(long, ignore_case = true, value_name = "RUNTIME", default_value_t = Runtime::Flink)]
    to: Runtime,
    /// How many schedules to try on each side [default: 16, down to 3 for long runs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..=1000))]
    seeds: Option<u64>,
    /// How each seed orders steps: uniform, pct or pct:DEPTH:STEPS [default: both, by turns]
    #[arg(long, value_name = "NAME")]
    schedule: Option<Scheduler>,
    /// Cut a run off after this many steps
    #[arg(long, value_name = "N", default_value_t = 5_000_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: u64,
    /// How to print the comparison
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> color_eyre::Result<Verdict> {
    let Args { file, from, to, seeds, schedule: scheduler, max_steps, format, load } = args;
    let scenario = Subject::of(load.load(&file)?, from)?.scenario;
    load.permit_programs(&scenario)?;
    let mut setup = scenario.setup();
    setup.limit.steps = Some(max_steps);
    catch_interrupts();
    let migration = Migration { scenario: &scenario, setup, from, to, seeds, scheduler };
    let mut comparison = migration.compare();
    if is_interrupted() {
        common::remark("Interrupted before both runtimes had run: nothing was compared.");
        return Ok(Verdict::Failed);
    }
    for sink in &mut comparison.sinks {
        sink.command = sink.run.map(|run| {
            let cut_off_at = (run.status == Status::Limit).then_some(run.steps);
            let command = load.run_command(&file, to, run.schedule, cut_off_at);
            format!("{command} --collect={}", quoted(&sink.sink))
        });
    }
    match format {
        Format::Text => common::print(&text::render(&comparison))?,
        Format::Json => common::print_json(&comparison)?,
    }
    Ok(Verdict::passed_if(!comparison.differs))
}
