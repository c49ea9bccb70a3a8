//! Test results for a reader: a line for each test as it ends, and then the failures in full.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{HumanCount, ProgressBar};
use itertools::{Itertools, chain};

use super::{Args, export};
use crate::analysis::show;
use crate::cli::flags::Format;
use crate::cli::output::{self, indented, joined, printable, remark};
use crate::suite::{Grade, Listener, Outcome, Reduction, Reproduction};
use crate::topology::Finding;

/// How many rows of a shrunk case are listed.
const LISTED_ROWS: usize = 10;
/// More warnings of one code than this share a line.
const WARNINGS_IN_FULL: usize = 3;

pub(super) struct Console<'a> {
    args: &'a Args,
    /// On stderr, and only if that is a terminal.
    bar: ProgressBar,
    has_colour: bool,
    done: usize,
    total: usize,
    /// The first error of stdout.
    printed: io::Result<()>,
}

impl<'a> Console<'a> {
    pub fn new(args: &'a Args, total: usize) -> Self {
        let is_plain = std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty())
            || std::env::var_os("TERM").is_some_and(|it| it == "dumb");
        let has_colour = io::stdout().is_terminal() && !is_plain;
        let bar = ProgressBar::new_spinner();
        let mut console = Self { args, bar, has_colour, done: 0, total, printed: Ok(()) };
        let mut heading = format!("running {}", show::counted(total, "test"));
        heading.extend(args.seeds.map(|it| format!(", {} each", seed_count(it.get()))));
        console.print(&(heading + "\n"));
        console
    }

    fn print(&mut self, text: &str) {
        if self.args.format == Format::Text && self.printed.is_ok() {
            self.printed = self.bar.suspend(|| output::print(text));
        }
    }

    fn verdict(&self, grade: Grade) -> String {
        let (word, colour) = match grade {
            Grade::Passed => ("ok", AnsiColor::Green),
            Grade::Failed => ("FAILED", AnsiColor::Red),
            Grade::Error => ("ERROR", AnsiColor::Red),
            Grade::Skipped => ("interrupted", AnsiColor::Yellow),
        };
        let style = if self.has_colour { colour.on_default() } else { Style::new() };
        format!("{style}{word}{style:#}")
    }

    pub fn conclude(
        mut self,
        outcomes: &[Outcome],
        others: &[PathBuf],
        wall: Duration,
    ) -> io::Result<()> {
        self.bar.finish_and_clear();
        let graded = |grade| outcomes.iter().filter(move |outcome| outcome.grade == grade);
        for outcome in graded(Grade::Failed) {
            let (name, explanation) = (name(outcome), explanation(self.args, outcome));
            self.print(&format!("\n---- {name} ----\n{explanation}"));
        }
        for outcome in graded(Grade::Error) {
            remark(&format!("\n{}", output::as_error(explanation(self.args, outcome).trim_end())));
        }
        if self.args.format == Format::Json {
            return output::print_json(&export::to_json(self.args, outcomes, others, wall));
        }
        if Grade::Failed.count(outcomes) > 1 {
            let names = graded(Grade::Failed).map(|outcome| format!("    {}\n", name(outcome)));
            self.print(&format!("\nfailures:\n{}", names.collect::<String>()));
        }
        let grades = [Grade::Passed, Grade::Failed, Grade::Error, Grade::Skipped];
        let [passed, failed, errors, skipped] = grades.map(|it| it.count(outcomes));
        let mut totals = format!("{passed} passed; {failed} failed");
        totals.extend((errors > 0).then(|| format!("; {errors} not loaded")));
        totals.extend((skipped > 0).then(|| format!("; {skipped} interrupted")));
        let warnings: usize = outcomes.iter().map(|outcome| outcome.warnings.len()).sum();
        totals.extend((warnings > 0).then(|| format!("; {}", show::counted(warnings, "warning"))));
        let other_files = show::counted(others.len(), "other YAML file");
        totals.extend((!others.is_empty()).then(|| format!("; {other_files} left out")));
        let verdict = self.verdict(match (failed + errors, skipped) {
            (0, 0) => Grade::Passed,
            (0, _) => Grade::Skipped,
            _ => Grade::Failed,
        });
        // Only on a terminal, so that logs of the same tests are the same.
        if io::stdout().is_terminal() {
            totals += &format!("; finished in {:.2}s", wall.as_secs_f64());
        }
        self.print(&format!("\n{}test result: {verdict}. {totals}\n", left_out(others)));
        self.printed
    }
}

impl Listener for Console<'_> {
    fn finished(&mut self, outcome: &Outcome) {
        self.done += 1;
        let aside = match (outcome.grade, outcome.seed, &outcome.notes[..]) {
            (Grade::Failed, Some(seed), _) if seed > 0 => format!(" (seed {seed})"),
            (Grade::Passed, _, notes @ [_, ..]) => format!(" ({})", printable(&notes.join("; "))),
            (Grade::Skipped, ..) if outcome.schedules > 0 => {
                format!(" ({} passed)", seed_count(outcome.schedules))
            }
            _ => String::new(),
        };
        self.print(&format!("test {} ... {}{aside}\n", name(outcome), self.verdict(outcome.grade)));
        self.print(&warnings(outcome));
    }

    fn waiting(&mut self, file: &Path, seeds: u64) {
        let mut text =
            format!("{}/{} {}", self.done, self.total, printable(&file.to_string_lossy()));
        let of_all = self.args.seeds.map(|all| HumanCount(all.get()));
        text.extend(of_all.map(|all| format!(", seed {} of {all}", HumanCount(seeds))));
        self.bar.set_message(text);
        self.bar.tick();
    }
}

fn seed_count(seeds: u64) -> String {
    if seeds == 1 { "1 seed".into() } else { format!("{} seeds", HumanCount(seeds)) }
}

pub(super) fn name(outcome: &Outcome) -> String {
    let runtime = outcome.runtime.map(|runtime| format!(" [{runtime}]"));
    printable(&outcome.file.to_string_lossy()) + runtime.unwrap_or_default().as_str()
}

/// A line that names the YAML files which are no tests, if there are any.
pub(super) fn left_out(files: &[PathBuf]) -> String {
    let names = show::list(files.iter().map(|file| file.display()));
    let line = format!("left out, as neither a scenario nor a Flux file: {names}");
    if files.is_empty() { String::new() } else { indented("", &line) }
}

/// The warnings of a pass, a line each.
pub(super) fn warnings(outcome: &Outcome) -> String {
    let line = |findings: &[Finding], message: &str| {
        let places = findings.iter().map(|it| &it.component).filter(|it| !it.is_empty());
        let heading =
            joined([format!("warning[{}]", findings[0].code), show::list(places.dedup())], " at ");
        indented("  ", &joined([heading, message.to_owned()], ": "))
    };
    let of_one_code = |findings: &[Finding]| match findings.len() {
        ..=WARNINGS_IN_FULL => findings.chunks(1).map(|it| line(it, &it[0].message)).collect(),
        _ => line(findings, ""),
    };
    outcome.warnings.chunk_by(|a, b| a.code == b.code).map(of_one_code).collect()
}

/// Why a test did not pass, and what to do next.
pub(super) fn explanation(args: &Args, outcome: &Outcome) -> String {
    let mut text = String::new();
    if let (Some(seed), tried @ 2..) = (outcome.seed, outcome.schedules) {
        text += &format!("seed {seed} fails, after {} passed:\n", seed_count(tried - 1));
    }
    for failure in &outcome.failures {
        // A loader's message is laid out already.
        let as_written = || chain([&failure.summary], &failure.details).join("\n");
        text += &indented("", &outcome.runtime.map_or_else(as_written, |_| failure.to_string()));
    }
    text.extend(outcome.notes.iter().map(|note| indented("", &format!("note: {note}"))));
    if let Some(Reproduction { steps, reduction: Some(reduction), .. }) = &outcome.reproduction {
        text += &format!("\n{}", shrunk(reduction, *steps));
    }
    let commands = args.commands(outcome);
    text.extend((!commands.is_empty()).then_some("\n"));
    text.extend(commands.iter().map(|(purpose, it)| indented("", &format!("{purpose:>6}: {it}"))));
    text
}

fn shrunk(reduction: &Reduction, steps: u64) -> String {
    let Reduction { rows, rows_before, had_more_rows, faults, faults_before, failure } = reduction;
    let share = |left: usize, of: &str, all: usize, noun| {
        (all > 0).then(|| format!("{left} {of} {}", show::counted(all, noun)))
    };
    let of_rows = if *had_more_rows { "of the first" } else { "of" };
    let rows_left = share(rows.len(), of_rows, *rows_before, "row");
    let faults_left = share(faults.len(), "of", *faults_before, "fault");
    let shares = joined(rows_left.into_iter().chain(faults_left), " and ");
    let row = |(spout, values): &(String, Vec<_>)| format!("{spout}: {}", show::row(values));
    let mut lines: Vec<String> = rows.iter().take(LISTED_ROWS).map(row).collect();
    let unlisted = rows.len() - lines.len();
    lines.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
    lines.extend(faults.iter().map(|(number, fault)| format!("fault {number}: {fault}")));
    if lines.is_empty() {
        lines.push("the run fails without them".into());
    }
    let [input, failure] = [lines.join("\n"), failure.to_string()].map(|it| indented("  ", &it));
    format!("shrunk to {shares}, in {}:\n{input}where:\n{failure}", show::counted(steps, "step"))
}
