//! A run's report and progress, as text.

use std::fmt::Write;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use unicode_width::UnicodeWidthStr;

use crate::analysis::{ComponentReport, Report, show};
use crate::engine::{Status, World, micros};
use crate::scenario::steers_terminal;
use crate::topology::{Finding, FindingCode, Severity, Topology, Value};

/// Shorter runs show no progress, and no rate.
const LONG_RUN: Duration = Duration::from_millis(300);

const MOST_GUESSES_IN_FULL: usize = 3;

/// The whole report. With the `wall` time of a long run, it gives the rate too.
pub(crate) fn text(topology: &Topology, report: &Report, wall: Option<Duration>) -> String {
    let (name, runtime) = (printable(topology.name()), report.runtime);
    let (steps, time) = (HumanCount(report.steps), show::duration(micros(report.time)));
    let mut text =
        format!("{name} on {runtime}: {} after {steps} steps and {time}\n", report.status);
    let mut line = |line: String| text.extend([&*line, "\n"]);
    if let Some(cause) = &report.cause {
        line(format!("because {}", printable(cause)));
    } else if report.crashes > 0 {
        line(format!("worker deaths: {}", report.crashes));
    }
    if let Some(wall) = wall.filter(|wall| *wall >= LONG_RUN) {
        let executed: u64 = report.components.values().map(|it| it.executed).sum();
        let rate = HumanCount((executed as f64 / wall.as_secs_f64()) as u64);
        line(format!("{rate} tuples a second over {wall:.2?} of real time"));
    }
    report.digest.iter().for_each(|digest| line(format!("digest {digest}")));
    text += &format!("\n{}", component_table(topology, report));
    for (bolt, tuples) in &report.received {
        let _ =
            writeln!(text, "\n{} received {}:", printable(bolt), HumanCount(tuples.len() as u64));
        let rows = tuples.iter().map(|tuple| {
            let source = format!("{}:{} ({})", tuple.component, tuple.source_task, tuple.stream);
            let values = Value::from(tuple.values.clone()).to_string();
            vec![format!("  task {}", tuple.task), format!("from {}", printable(&source)), values]
        });
        text += &table(rows.collect(), 0..0);
    }
    text + findings(&report.findings).as_str()
}

fn component_table(topology: &Topology, report: &Report) -> String {
    let header = ["component", "tasks", "emitted", "executed", "acked", "failed", "timed out", ""];
    let mut rows = vec![header.map(str::to_owned).to_vec()];
    for (declared, totals) in topology.components.iter().zip(report.components.values()) {
        let count = |count: u64| HumanCount(count).to_string();
        let count_if =
            |applies: bool, number: u64| if applies { count(number) } else { "-".into() };
        rows.push(vec![
            printable(&declared.id),
            task_range(totals),
            count(totals.emitted),
            count_if(!declared.is_spout(), totals.executed),
            count(totals.acked),
            count(totals.failed),
            count_if(declared.is_spout(), totals.timed_out),
            remarks(totals),
        ]);
    }
    table(rows, 2..7)
}

fn task_range(component: &ComponentReport) -> String {
    match &component.tasks[..] {
        [] => "none".into(),
        [only] => only.id.to_string(),
        [first, .., last] => format!("{}-{}", first.id, last.id),
    }
}

fn remarks(component: &ComponentReport) -> String {
    let metrics = component.metrics.iter().map(|(name, total)| format!("{name}={total}"));
    let remarks = component.assumed.then(|| "assumed".to_owned()).into_iter().chain(metrics);
    printable(&remarks.collect::<Vec<_>>().join(" "))
}

/// Lines up cells by their width on screen; the `numeric` columns to the right.
fn table(rows: Vec<Vec<String>>, numeric: std::ops::Range<usize>) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if numeric.contains(&column) {
                padding + cell.as_str()
            } else {
                format!("{cell}{padding}")
            }
        });
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// Each in full after a blank line. The notes on Flink share one line, and so do many guesses.
pub(crate) fn findings(findings: &[Finding]) -> String {
    let is_guess = |it: &&Finding| it.code == FindingCode::AssumedBehaviour;
    let guessed: Vec<&str> = findings.iter().filter(is_guess).map(|it| &*it.component).collect();
    let folds_guesses = guessed.len() > MOST_GUESSES_IN_FULL;
    let (mut text, mut notes) = (String::new(), Vec::new());
    for it in findings.iter().filter(|it| !(folds_guesses && is_guess(it))) {
        if it.severity != Severity::Note || !it.code().starts_with("flink-") {
            text += &format!("\n{}", finding(it));
        } else if !notes.contains(&it.code()) {
            notes.push(it.code());
        }
    }
    if folds_guesses {
        let message =
            format!("The behaviour of these components is a guess: {}.", guessed.join(", "));
        let remedy =
            "Give them rows, scripts or their real code; `stormglass init` writes a start.";
        text += &format!(
            "\n{}",
            finding(&Finding::new(FindingCode::AssumedBehaviour, "", message, remedy))
        );
    }
    if !notes.is_empty() {
        let _ = writeln!(
            text,
            "\nnotes on Flink, which `stormglass diff` explains: {}",
            notes.join(", ")
        );
    }
    text
}

/// One finding, with its place and its remedy.
pub(crate) fn finding(finding: &Finding) -> String {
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
    let indented =
        |text: &str| text.lines().map(|it| format!("  {}\n", printable(it))).collect::<String>();
    format!(
        "{heading}\n{}{}",
        indented(&finding.message),
        indented(&format!("help: {}", finding.remedy))
    )
}

/// What to tell a user whose unwatched run went wrong.
pub(crate) fn hint_to_watch(report: &Report) -> &'static str {
    let has_failures = report.components.values().any(|component| component.failed > 0);
    if has_failures || report.status == Status::Stalled {
        "\nTo learn why, run it again with --findings, or open it in the debugger.\n"
    } else {
        ""
    }
}

/// Users' text with control characters escaped, so that it cannot steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    let escape =
        |it: char| if steers_terminal(it) { it.escape_debug().to_string() } else { it.into() };
    text.chars().map(escape).collect()
}

/// The same for text that is laid out with line ends and tabs.
pub(crate) fn printable_lines(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// A line on stderr for a long run, if that is a terminal. It clears itself when dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    began: Instant,
}

impl Progress {
    pub fn new() -> Self {
        Self { bar: ProgressBar::new_spinner(), began: Instant::now() }
    }

    pub fn show(&self, world: &World) {
        let elapsed = self.began.elapsed();
        if elapsed < LONG_RUN || self.bar.is_hidden() {
            return;
        }
        let plan = world.plan();
        let bolts = plan.nodes.iter().take(plan.topology.components.len());
        let tasks = bolts.flat_map(|node| node.tasks.clone());
        let executed: u64 = tasks.map(|task| world.counters(task).executed).sum();
        let rate = HumanCount((executed as f64 / elapsed.as_secs_f64()) as u64);
        let (executed, time) = (HumanCount(executed), show::duration(world.now()));
        self.bar.set_message(format!("{executed} tuples, {rate} a second, t={time}; Ctrl-C stops"));
        self.bar.tick();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
