//! `stormglass replay`.

use std::path::{Path, PathBuf};

use color_eyre::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::flags::{Format, LoadArgs, ReportArgs};
use super::output::{self, Verdict, indented, printable, remark, shell_word};
use super::report;
use crate::analysis::Report;
use crate::engine::Status;
use crate::plan::Runtime;
use crate::runner::catch_interrupts;
use crate::suite::USUAL_STEP_LIMIT;
use crate::trace::{Regression, ReplayOptions, SinkComparison, Subject, Trace};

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
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    load: LoadArgs,
}

/// The JSON of `run`, with the verdict added.
#[derive(Serialize)]
struct Output<'a, T> {
    #[serde(flatten)]
    report: &'a Report,
    replay: T,
}

#[derive(Serialize)]
struct Compared<'a> {
    result: &'a str,
    sinks: IndexMap<&'a str, &'a SinkComparison>,
    notes: &'a [String],
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let trace = Trace::open(&args.trace)?;
    match &args.against {
        Some(file) => args.compare(&trace, file),
        None => args.verify(&trace),
    }
}

impl Args {
    fn verify(&self, trace: &Trace) -> Result<Verdict> {
        if !self.load.options().set.is_empty() || self.load.properties.is_some() {
            color_eyre::eyre::bail!("a replay cannot change settings: use --against FILE for that");
        }
        let (collect, findings) = (self.report.collect.clone(), self.report.watches());
        catch_interrupts();
        let on_progress = Some(output::progress_line(trace.steps()));
        let replay = trace.replay(&ReplayOptions { collect, findings, on_progress }, &mut ())?;
        let (report, agreement) = (&replay.report, &replay.agreement);
        let explanation = output::printable_lines(&agreement.explain(report.steps));
        let mut text = report::hint_to_watch(report, replay.watched).to_owned();
        if let Some(failure) = trace.failure() {
            text += &format!("\nthis is a run of a test that failed:\n{}", indented("  ", failure));
        }
        text.extend(agreement.holds().then(|| format!("\n{explanation}\n")));
        match self.report.format {
            Format::Json => output::print_json(&Output { report, replay: agreement })?,
            Format::Text => report::print(&replay.scenario.topology, report, None, &text)?,
        }
        if !agreement.holds() {
            remark(&format!("\n{}: {explanation}", shell_word(&self.trace)));
        }
        Ok(Verdict::passed_if(agreement.holds()))
    }

    fn compare(&self, trace: &Trace, file: &Path) -> Result<Verdict> {
        let regression = Regression::new(trace, &self.load.load(file)?)?;
        let runtime = self.runtime.unwrap_or(regression.subject.runtime);
        let mut subject = Subject { runtime, ..regression.subject.clone() };
        self.load.permit_programs(&subject.scenario)?;
        let usual = USUAL_STEP_LIMIT.max(regression.step_allowance);
        subject.setup.limit.steps = Some(self.max_steps.unwrap_or(usual));
        let runner = subject.runner()?.collect(&self.report.collect)?;
        let mut runner = runner.watch_findings(self.report.watches().unwrap_or(true));
        runner.on_progress = Some(output::progress_line(None));
        catch_interrupts();
        let mut inputs = regression.watch(&runner.plan);
        let report = runner.run(subject.schedule(), &mut inputs);
        let (sinks, mut notes) = (regression.compare(&inputs), regression.notes(&inputs));
        let cut_off = "a limit ended this run, so what the sinks would receive later is unknown";
        notes.extend((report.status == Status::Limit).then(|| cut_off.to_owned()));
        let path = shell_word(&self.trace);
        let ends_well = matches!(report.status, Status::Drained | Status::Until)
            || report.status == regression.status && report.status != Status::Interrupted;
        let is_same = ends_well && sinks.iter().all(|sink| sink.difference.is_empty());
        match self.report.format {
            Format::Json => {
                let sinks = sinks.iter().map(|it| (&*it.sink, it)).collect();
                let result = if is_same { "same" } else { "differs" };
                let replay = Compared { result, sinks, notes: &notes };
                output::print_json(&Output { report: &report, replay })?;
            }
            Format::Text => {
                let verdict = if is_same { "the same as" } else { "differs from" };
                let mut text = format!("\n{verdict} {path}:\n");
                if !ends_well {
                    let (now, then) = (report.status, regression.status);
                    text += &format!("  the run ended as `{now}`; the recording as `{then}`\n");
                }
                for sink in &sinks {
                    text += &indented("  ", &sink.summary());
                    text += &indented("    ", &sink.difference.lines().join("\n"));
                }
                text.extend(notes.iter().map(|note| format!("note: {}\n", printable(note))));
                report::print(&subject.scenario.topology, &report, None, &text)?;
            }
        }
        if trace.is_cut_short() {
            let consequence = "only the rows up to its last whole block were fed";
            remark(&format!("{path} was cut short: {consequence}"));
        }
        Ok(Verdict::passed_if(is_same && !trace.is_cut_short()))
    }
}
