//! `stormglass replay`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use indexmap::IndexMap;
use indicatif::{HumanCount, ProgressBar};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::common::{self, Format, Verdict};
use super::load::LoadArgs;
use super::report::{self, printable};
use super::run::{drive, remark, shell_word};
use crate::analysis::Report;
use crate::engine::{Entry, EventKinds, Observer, Status};
use crate::plan::Runtime;
use crate::suite::USUAL_STEP_LIMIT;
use crate::topology::Value;
use crate::trace::{Regression, ReplayOptions, SinkComparison, Trace, TraceError};

/// Shorter replays show no progress.
const STEPS_BETWEEN_UPDATES: u64 = 500_000;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A trace, as `run --record` writes
    trace: PathBuf,
    /// Feed the recorded spout rows to this scenario, and compare what the sinks receive
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// The system to simulate with --against [default: the recorded one]
    #[arg(long, requires = "against", ignore_case = true)]
    runtime: Option<Runtime>,
    /// Stop the run of --against after this many steps [default: well above the recording's]
    #[arg(long, value_name = "N", requires = "against")]
    max_steps: Option<u64>,
    /// Print the tuples that this bolt receives; may be repeated
    #[arg(long, value_name = "BOLT")]
    collect: Vec<String>,
    /// Watch every step for findings, which is slower [default: if the recorded run did]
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

/// The JSON of `run`, with the verdict added.
#[derive(Serialize)]
struct Output<'a> {
    #[serde(flatten)]
    report: &'a Report,
    replay: Json,
}

pub(crate) fn run(args: Args) -> color_eyre::Result<Verdict> {
    unless_unreplayable(Trace::open(&args.trace).map_err(Into::into).and_then(|trace| {
        match &args.against {
            Some(file) => args.compare(&trace, file),
            None => args.verify(&trace),
        }
    }))
}

/// A trace that does not replay is a failure, where a file that is no trace is bad input.
pub(super) fn unless_unreplayable(
    result: color_eyre::Result<Verdict>,
) -> color_eyre::Result<Verdict> {
    result.or_else(|error| match error.downcast_ref::<TraceError>() {
        Some(cause) if cause.problem.is_failure_to_replay() => {
            remark(&cause.to_string());
            Ok(Verdict::Failed)
        }
        _ => Err(error),
    })
}

impl Args {
    fn watch(&self) -> Option<bool> {
        (self.findings || self.no_findings).then_some(self.findings)
    }

    fn verify(&self, trace: &Trace) -> color_eyre::Result<Verdict> {
        if !self.load.set.is_empty() || self.load.properties.is_some() {
            color_eyre::eyre::bail!("a replay cannot change settings: use --against FILE for that");
        }
        let options = ReplayOptions { collect: self.collect.clone(), findings: self.watch() };
        let replay = trace.replay(&options, &mut Usher::new(trace.steps()))?;
        let (report, agreement) = (&replay.report, &replay.agreement);
        match self.format {
            Format::Json => {
                common::print_json(&Output { report, replay: serde_json::to_value(agreement)? })?;
            }
            Format::Text => {
                let mut text = report::text(&replay.scenario.topology, report, None);
                if !replay.watched {
                    text += report::hint_to_watch(report);
                }
                if let Some(failure) = trace.failure() {
                    text +=
                        &format!("\nthis is a run of a test that failed:\n{}", indented(failure));
                }
                if agreement.holds() {
                    text += &format!("\n{}\n", agreement.explain(report.steps));
                }
                common::print(&text)?;
            }
        }
        if !agreement.holds() {
            remark(&format!("\n{}: {}", shell_word(&self.trace), agreement.explain(report.steps)));
        }
        Ok(Verdict::passed_if(agreement.holds()))
    }

    fn compare(&self, trace: &Trace, file: &Path) -> color_eyre::Result<Verdict> {
        let regression = Regression::new(trace, &self.load.load(file)?)?;
        let subject = &regression.subject;
        self.load.permit_programs(&subject.scenario)?;
        let simulation = subject.scenario.simulation().seed(subject.setup.seed);
        let simulation = simulation.runtime(self.runtime.unwrap_or(subject.runtime));
        let simulation = self.collect.iter().fold(simulation, |it, bolt| it.collect(bolt));
        let mut simulation = simulation.findings(self.watch().unwrap_or(true));
        let usual = USUAL_STEP_LIMIT.max(regression.step_allowance);
        simulation.setup.limit.steps = Some(self.max_steps.unwrap_or(usual));
        let mut run = simulation.start()?;
        let mut inputs = regression.watch(run.world.plan());
        drive(&mut run, &mut inputs);
        let (report, sinks) = (run.into_report(), regression.compare(&inputs));
        let notes = regression.notes.iter().cloned().chain(regression.blame_schedule(&inputs));
        let notes: Vec<String> = notes.collect();
        let ends_well = matches!(report.status, Status::Drained | Status::Until)
            || report.status == regression.status && report.status != Status::Interrupted;
        let is_same = ends_well && sinks.iter().all(|sink| sink.difference.is_empty());
        match self.format {
            Format::Json => {
                let sinks: IndexMap<_, _> =
                    sinks.iter().map(|it| (&it.sink, sink_json(it))).collect();
                let result = if is_same { "same" } else { "differs" };
                let replay = json!({"result": result, "sinks": sinks, "notes": notes});
                common::print_json(&Output { report: &report, replay })?;
            }
            Format::Text => {
                let mut text = report::text(&subject.scenario.topology, &report, None);
                let verdict = if is_same { "the same as" } else { "differs from" };
                text += &format!("\n{verdict} {}:\n", shell_word(&self.trace));
                if !ends_well {
                    let (now, then) = (report.status, regression.status);
                    text += &format!("  the run ended as `{now}`; the recording as `{then}`\n");
                }
                text.extend(sinks.iter().map(sink_text));
                text.extend(notes.iter().map(|note| format!("note: {}\n", printable(note))));
                common::print(&text)?;
            }
        }
        if trace.is_cut_short() {
            let path = shell_word(&self.trace);
            remark(&format!(
                "{path} was cut short: only the rows up to its last whole block were fed"
            ));
        }
        Ok(Verdict::passed_if(is_same && !trace.is_cut_short()))
    }
}

fn sink_text(sink: &SinkComparison) -> String {
    let lines = sink.difference.lines().into_iter().map(|line| format!("\n  {line}"));
    indented(&(sink.summary() + lines.collect::<String>().as_str()))
}

fn sink_json(sink: &SinkComparison) -> Json {
    let rows = |rows: &[(Vec<Value>, u64)]| {
        let values = |row: &[Value]| Json::from_iter(row.iter().map(Value::to_json));
        Json::from_iter(
            rows.iter().map(|(row, count)| json!({"values": values(row), "count": count})),
        )
    };
    json!({
        "recorded": sink.recorded,
        "received": sink.today,
        "missing": rows(&sink.difference.missing),
        "unexpected": rows(&sink.difference.unexpected),
    })
}

pub(super) fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {}\n", printable(line))).collect()
}

/// Shows a long replay's progress on a terminal, and stops it at Ctrl-C.
struct Usher {
    bar: ProgressBar,
    steps: u64,
    total: Option<u64>,
}

impl Usher {
    fn new(total: Option<u64>) -> Self {
        Self { bar: ProgressBar::new_spinner(), steps: 0, total }
    }
}

impl Observer for Usher {
    fn wants(&self) -> EventKinds {
        EventKinds::NONE
    }

    fn entry(&mut self, entry: &Entry) {
        let updates = self.steps / STEPS_BETWEEN_UPDATES;
        self.steps += entry.steps();
        if self.steps / STEPS_BETWEEN_UPDATES > updates {
            let total = self.total.map(|total| format!(" of {}", HumanCount(total)));
            let (steps, total) = (HumanCount(self.steps), total.unwrap_or_default());
            self.bar.set_message(format!("{steps}{total} steps; Ctrl-C stops"));
            self.bar.tick();
        }
    }

    fn wants_pause(&self) -> bool {
        common::interrupted().load(Ordering::Relaxed)
    }
}

impl Drop for Usher {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
