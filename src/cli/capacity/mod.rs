//! `stormglass capacity`.

mod data;
mod text;

use std::io::Write;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use color_eyre::Result;
use color_eyre::eyre::{WrapErr, bail, eyre};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use sysinfo::System;

use super::flags::{LoadArgs, duration};
use super::output::{self, Verdict, shell_word};
use crate::analysis::load::NodeLoad;
use crate::analysis::show;
use crate::capacity::{MOST_COMBINATIONS, StormUi, Study, Trial, Variation, combinations};
use crate::engine::{Status, micros};
use crate::plan::Runtime;
use crate::runner::{catch_interrupts, cores};
use crate::scenario::Scenario;
use crate::topology::FindingCode;
use crate::trace::{Destination, FileKind, is_trace};

pub(super) use data::RunJson;
pub(super) use text::of_run;

const FEW_TUPLES: f64 = 100.0;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A scenario, a Flux file, the name of a bundled scenario, or Storm UI's JSON for a topology
    file: PathBuf,
    /// How long to run on the virtual clock; the first fifth is warm-up
    #[arg(long = "for", value_name = "TIME", value_parser = duration, default_value = "60s")]
    span: Duration,
    /// Run every combination of these values, such as enrich.parallelism=4,8,16 or =4..8; may be repeated
    #[arg(long, value_name = "KEY=A,B,C")]
    vary: Vec<Variation>,
    /// Take executors, latencies, rates and emit ratios from Storm UI's /api/v1/topology/ID, or edges from its /visualization
    #[arg(long, value_name = "JSON")]
    storm_ui: Vec<PathBuf>,
    /// Time the calls of Java bolts on this machine first, and take that as their latency
    #[arg(long, requires = "exec")]
    time_java: bool,
    /// The cores that a worker's executors share [default: one for each executor]
    #[arg(long, value_name = "N")]
    cores: Option<NonZeroU32>,
    /// Write the scenario with Storm UI's figures to a new file, for the debugger
    #[arg(long, value_name = "SCENARIO")]
    save: Option<PathBuf>,
    /// The system to simulate [default: storm, or jstorm for a JStorm jar]
    #[arg(long, ignore_case = true)]
    runtime: Option<Runtime>,
    /// Decides shuffles and latency ranges
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    load: LoadArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Csv,
}

/// All that the command prints.
struct Outcome {
    trials: Vec<Trial>,
    /// Only without `--vary`.
    cure: Option<Trial>,
    notes: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    if micros(args.span) < 1_000 {
        bail!("`--for` is too short to measure anything: give it 1ms or more, such as 60s");
    }
    if let Some(twice) = args.vary.iter().map(|it| &it.key).duplicates().next() {
        bail!("`--vary` names `{twice}` twice: list all its values in one, as in `{twice}=A,B,C`");
    }
    let too_many = || eyre!("`--vary` gives more than {MOST_COMBINATIONS} runs: list fewer values");
    let sets = combinations(&args.vary).ok_or_else(too_many)?;
    let (mut study, mut notes) = study(&args)?;
    let (trials, cure) = if args.vary.is_empty() {
        study.on_progress = Some(output::progress_line(None));
        let trial = study.trial(Vec::new())?;
        let cure = study.cure(&trial)?;
        (vec![trial], cure)
    } else {
        let style = ProgressStyle::with_template("{bar:30} {pos} of {len} runs; Ctrl-C stops")?;
        let bar = ProgressBar::new(sets.len() as u64)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        bar.tick();
        (study.trials(sets, || bar.inc(1))?, None)
    };
    drop(study);
    let findings = trials.iter().flat_map(|it| &it.findings).unique_by(|it| &it.message);
    for it in findings.filter(|it| it.code != FindingCode::AssumedBehaviour) {
        output::say(it.severity, &format!("{} {}", it.message, it.remedy));
    }
    notes.extend(trials.iter().flat_map(|it| notes_on(it, &args)).unique());
    let is_whole = !trials.is_empty() && trials.iter().all(|it| it.status != Status::Interrupted);
    if is_whole && crate::runner::is_interrupted() {
        notes.push("Interrupted: the search for a cure was not finished.".into());
    }
    let is_whole = is_whole && !crate::runner::is_interrupted();
    let outcome = Outcome { trials, cure, notes };
    match args.format {
        Format::Json => output::print_json(&data::json(&outcome))?,
        Format::Csv => {
            outcome.notes.iter().for_each(|note| output::say("note", note));
            output::print(&data::csv(&outcome.trials))?
        }
        Format::Text if args.vary.is_empty() => output::print(&text::of_one(&outcome))?,
        Format::Text => output::print(&text::of_several(&outcome))?,
    }
    Ok(Verdict::passed_if(is_whole))
}

/// The scenario with all that the flags lay under `--set`, and notes on that.
fn study(args: &Args) -> Result<(Study, Vec<String>)> {
    if args.file.is_file() && is_trace(&args.file) {
        bail!("{} is a trace: give `capacity` its scenario", shell_word(&args.file));
    }
    let is_answer = StormUi::is_answer(&args.file);
    let answers = Vec::from_iter(
        is_answer.then(|| args.file.clone()).into_iter().chain(args.storm_ui.clone()),
    );
    let storm_ui = StormUi::read(&answers)?;
    let (text, guess) = storm_ui.as_ref().filter(|_| is_answer).map(StormUi::scenario).unzip();
    let mut notes = Vec::from_iter(guess.flatten());
    let mut study = Study {
        file: args.file.clone(),
        text,
        options: args.load.options(),
        runtime: args.runtime,
        seed: args.seed,
        span: args.span,
        cores: args.cores.map(u32::from),
        on_progress: None,
    };
    if let Some(storm_ui) = &storm_ui {
        // The user's settings may need what the import gives, such as a spout's rows.
        let own = std::mem::take(&mut study.options.set);
        let import = storm_ui.import(&study.scenario(&[])?)?;
        study.options.set = [import.set, own].concat();
        notes.extend(import.notes);
    }
    let values = Vec::from_iter(args.vary.iter().flat_map(Variation::settings));
    study.give_rows_to_assumed_spouts(&values)?;
    let scenario = study.scenario(&[])?;
    args.load.permit_programs(&scenario)?;
    // A slip in the last value should not show only after all other runs.
    for setting in values.into_iter().filter(|_| scenario.programs.is_empty()) {
        study.scenario(&[setting])?;
    }
    if let Some(path) = &args.save {
        save(&scenario, path).wrap_err_with(|| format!("cannot write {}", shell_word(path)))?;
        notes.push(format!(
            "`stormglass {}` opens this scenario in the debugger.",
            shell_word(path)
        ));
    }
    catch_interrupts();
    if args.time_java {
        let timed = study.time_java_calls()?;
        if timed.is_empty() {
            bail!("`--time-java` found no Java bolt that gets tuples and has no `latency` yet");
        }
        let shown = show::list(
            timed.iter().map(|(id, it)| format!("`{id}` {}", show::duration(micros(*it)))),
        );
        notes.push(format!("Timed on this machine, without what the code sleeps: {shown}."));
        if System::load_average().is_ok_and(|it| it.one > 1.5 * cores() as f64) {
            notes.push(
                "This machine is busy with other work, so those times may be much too long.".into(),
            );
        }
        let set = timed.iter().map(|(id, it)| format!("{id}.latency={}us", micros(*it)));
        study.options.set.splice(..0, set);
    }
    Ok((study, notes))
}

fn save(scenario: &Scenario, path: &Path) -> Result<()> {
    if !scenario.programs.is_empty() {
        bail!("a saved scenario cannot hold outside programs: write the figures into this one");
    }
    let mut document: serde_yaml::Mapping = serde_yaml::from_str(&scenario.resolved()?.text)?;
    document.shift_remove("resolved");
    let text = serde_yaml::to_string(&document)?;
    Ok(Destination::write_whole(path, Some(FileKind::EMPTY), |file| {
        file.write_all(text.as_bytes())
    })?)
}

/// What the figures of a trial rest on.
fn notes_on(Trial { plan, load, repeated, .. }: &Trial, args: &Args) -> Vec<String> {
    let cores = match args.cores {
        Some(cores) => format!(
            "Each worker has {}, and a `latency` is taken to be processor time.",
            show::counted(cores.get(), "core")
        ),
        None => "Each executor is taken to have a core of its own; --cores N shares N in a worker."
            .into(),
    };
    let spouts = plan.topology.components.iter().zip(&load.nodes);
    let unpaced = spouts.filter(|(_, it)| it.spout.is_some_and(|it| it.offered.is_none()));
    let assumed = plan.topology.components.iter().filter(|it| it.assumed && !it.streams.is_empty());
    let nodes = || plan.topology.components.iter().zip(&load.nodes);
    let unreached =
        nodes().filter(|(it, load)| it.latency.is_some() && load.rate == 0.0 && load.queued == 0);
    let seconds = (load.to - load.from) as f64 / 1e6;
    let is_sparse = |load: &NodeLoad| {
        load.spout.and_then(|it| it.offered).is_some_and(|it| it * seconds < FEW_TUPLES)
    };
    let lists = [
        (
            "Too few tuples of {} were measured for steady figures: raise --for.",
            show::names(nodes().filter(|it| is_sparse(it.1)).map(|it| &it.0.id)),
        ),
        (
            "No tuple got through {}, so the `latency` there was not put to the test.",
            show::names(unreached.map(|it| &it.0.id)),
        ),
        ("No `rate` says what {} should get through.", show::names(unpaced.map(|it| &it.0.id))),
        ("The rows of {} are repeated to last the run.", show::names(repeated)),
        (
            "The behaviour of {} is a guess; --storm-ui has the real rates.",
            show::names(assumed.map(|it| &it.id)),
        ),
    ];
    let lists =
        lists.iter().filter(|it| !it.1.is_empty()).map(|(note, names)| note.replace("{}", names));
    load.caveat(plan).into_iter().chain(lists).chain([cores]).collect()
}
