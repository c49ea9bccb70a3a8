//! A run's report and its findings, as text.

use std::io::{self, Write};
use std::time::Duration;

use indicatif::HumanCount;
use unicode_width::UnicodeWidthStr;

use super::output::{LONG_RUN, indented, joined, print_with, printable, say, span, table};
use crate::analysis::ServiceTotals;
use crate::analysis::{ReceivedTuple, Report, show};
use crate::engine::{Status, micros};
use crate::scenario::Scenario;
use crate::topology::{Finding, FindingCode, Severity, Topology, Value};

const MOST_GUESSES_IN_FULL: usize = 3;
const MOST_CALLS_LISTED: usize = 20;

/// Prints the whole report, and then `more`. With the `wall` time of a long run, it gives the rate.
pub(super) fn print(
    topology: &Topology,
    report: &Report,
    wall: Option<Duration>,
    more: &str,
) -> io::Result<()> {
    print_with(|out| {
        let (name, Report { runtime, status, .. }) = (printable(topology.name()), report);
        let (steps, time) = (HumanCount(report.steps), show::duration(micros(report.time)));
        writeln!(out, "{name} on {runtime}: {status} after {steps} steps and {time}")?;
        if let Some(cause) = &report.cause {
            writeln!(out, "because {}", printable(cause))?;
        } else if report.crashes > 0 {
            writeln!(out, "worker deaths: {}", report.crashes)?;
        }
        if let Some(wall) = wall.filter(|wall| *wall >= LONG_RUN) {
            let executed: u64 = report.components.values().map(|it| it.executed).sum();
            let rate = HumanCount((executed as f64 / wall.as_secs_f64()) as u64);
            writeln!(
                out,
                "the simulator's own speed: {rate} tuples a second over {wall:.2?} of real time"
            )?;
        }
        report.digest.iter().try_for_each(|digest| writeln!(out, "digest {digest}"))?;
        write!(out, "\n{}", component_table(topology, report))?;
        write!(out, "{}", indented("", &report.unfinished.clauses().join("\n")))?;
        write!(out, "{}", service_tables(&report.service_totals))?;
        report.received.iter().try_for_each(|(bolt, tuples)| write_received(out, bolt, tuples))?;
        write!(out, "{}{more}", findings(&report.findings))
    })
}

/// A line at a time, since the tuples may fill most of the memory that there is.
fn write_received(out: &mut impl Write, bolt: &str, tuples: &[ReceivedTuple]) -> io::Result<()> {
    let source = |it: &ReceivedTuple| {
        printable(&format!("{}:{} ({})", it.component, it.source_task, it.stream))
    };
    let task_width = tuples.iter().map(|it| it.task).max().map_or(0, |id| id.to_string().len());
    let source_width = tuples.iter().map(|it| source(it).width()).max().unwrap_or(0);
    writeln!(out, "\n{} received {}:", printable(bolt), HumanCount(tuples.len() as u64))?;
    tuples.iter().try_for_each(|tuple| {
        let (task, source, values) = (tuple.task, source(tuple), Value::from(tuple.values.clone()));
        let gap = source_width - source.width();
        writeln!(out, "  task {task:<task_width$}  from {source}{:gap$}  {values}", "")
    })
}

fn component_table(topology: &Topology, report: &Report) -> String {
    let header = ["component", "tasks", "emitted", "executed", "acked", "failed", "timed out", ""];
    let mut rows = vec![header.map(str::to_owned)];
    for (declared, totals) in topology.components.iter().zip(report.components.values()) {
        let count = |count: u64| HumanCount(count).to_string();
        let only = |applies: bool, number| if applies { count(number) } else { "-".into() };
        let ids: Vec<_> = totals.tasks.iter().map(|task| task.id).collect();
        let metrics = totals.metrics.iter().map(|(name, total)| format!("{name}={total}"));
        rows.push([
            declared.id.clone(),
            if ids.is_empty() { "none".into() } else { span(&ids, "-") },
            count(totals.emitted),
            only(!declared.is_spout(), totals.executed),
            count(totals.acked),
            count(totals.failed),
            only(declared.is_spout(), totals.timed_out),
            joined(totals.assumed.then(|| "assumed".into()).into_iter().chain(metrics), " "),
        ]);
    }
    table("", rows, 2..7)
}

fn service_tables(totals: &ServiceTotals) -> String {
    let (mut text, count) = (String::new(), |count: u64| HumanCount(count).to_string());
    if let Some(topics) = totals.kafka.as_ref().filter(|topics| !topics.is_empty()) {
        let rows = topics.iter().map(|(name, topic)| {
            let lags = topic.committed.iter().map(|(group, offsets)| {
                let lags = topic.end.iter().zip(offsets).map(|(end, it)| end.saturating_sub(*it));
                format!("{group} {}", count(lags.sum()))
            });
            let (partitions, records) = (topic.end.len() as u64, topic.end.iter().sum());
            [name.clone(), count(partitions), count(records), joined(lags, ", ")]
        });
        let header = ["topic", "partitions", "records", "lag"].map(str::to_owned);
        text += &format!("\n{}", table("", [header].into_iter().chain(rows), 1..3));
    }
    if !totals.drpc.is_empty() {
        let rows = totals.drpc.iter().take(MOST_CALLS_LISTED).map(|call| {
            let returns = call.returns.as_deref().map(|it| show::value(&it.into()));
            let outcome = returns.unwrap_or_else(|| call.error.unwrap_or("no answer yet").into());
            [show::call(&call.function, &call.args), outcome]
        });
        let more = totals.drpc.len().checked_sub(MOST_CALLS_LISTED).filter(|&more| more > 0);
        let more = more.map(|more| [format!("and {more} more"), String::new()]);
        let header = ["drpc", "outcome"].map(str::to_owned);
        text += &format!("\n{}", table("", [header].into_iter().chain(rows).chain(more), 0..0));
    }
    text
}

/// Each in full after a blank line. The notes on Flink share one line, and so do many guesses.
pub(super) fn findings(findings: &[Finding]) -> String {
    let is_guess = |it: &&Finding| it.code == FindingCode::AssumedBehaviour;
    let guessed: Vec<&str> = findings.iter().filter(is_guess).map(|it| &*it.component).collect();
    let folds_guesses = guessed.len() > MOST_GUESSES_IN_FULL;
    let (mut text, mut notes) = (String::new(), Vec::new());
    for it in findings.iter().filter(|it| !(folds_guesses && is_guess(it))) {
        if it.severity != Severity::Note || !it.code.is_about_flink() {
            text += &format!("\n{}", finding(it));
        } else if !notes.contains(&it.code()) {
            notes.push(it.code());
        }
    }
    if folds_guesses {
        let guessed = guessed.join(", ");
        let message = format!("The behaviour of these components is a guess: {guessed}.");
        let remedy =
            "Give them rows, scripts or their real code; `stormglass init` writes a start.";
        let folded = Finding::new(FindingCode::AssumedBehaviour, "", message, remedy);
        text += &format!("\n{}", finding(&folded));
    }
    if !notes.is_empty() {
        let notes = notes.join(", ");
        text += &format!("\nnotes on Flink, which `stormglass diff` explains: {notes}\n");
    }
    text
}

/// One finding, with its place and its remedy.
pub(super) fn finding(finding: &Finding) -> String {
    let mut heading = format!("{}[{}]", finding.severity, finding.code());
    if !finding.component.is_empty() {
        heading += &format!(" at {}", printable(&finding.component));
    }
    if finding.count > 1 {
        heading += &format!(", {} times", HumanCount(finding.count));
    }
    if let Some(step) = finding.step {
        heading += &format!(", {}step {step}", if finding.count > 1 { "first in " } else { "" });
    }
    let help = format!("help: {}", finding.remedy);
    format!("{heading}\n{}{}", indented("  ", &finding.message), indented("  ", &help))
}

/// What to tell a user whose unwatched run went wrong.
pub(super) fn hint_to_watch(report: &Report, was_watched: bool) -> &'static str {
    let hint = "\nTo learn why, run it again with --findings, or open it in the debugger.\n";
    let has_failures = report.components.values().any(|component| component.failed > 0);
    if !was_watched && (has_failures || report.status == Status::Stalled) { hint } else { "" }
}

/// Tells on stderr what loading noticed, except for guesses, which each command marks its own way.
pub(super) fn remark_on_loading(scenario: &Scenario) {
    let findings = scenario.findings.iter().filter(|it| it.code != FindingCode::AssumedBehaviour);
    findings.for_each(|finding| {
        say(finding.severity, &format!("{} {}", finding.message, finding.remedy))
    });
}
