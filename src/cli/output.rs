//! How a command answers: on stdout, on stderr, and by its exit code. Users' text is escaped.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::analysis::show;
use crate::runner::OnProgress;
use crate::scenario::steers_terminal;
use crate::topology::TaskId;

/// Shorter runs show neither progress nor a rate.
pub(crate) const LONG_RUN: Duration = Duration::from_millis(300);
/// One very long name does not push every other line's columns out of view.
pub(crate) const WIDEST_ALIGNED: usize = 44;

/// Exit code 0 or 1. An error, which is bad input or usage, exits with 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Passed,
    Failed,
}

impl Verdict {
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

/// Writes a result to stdout.
pub(crate) fn print(text: &str) -> io::Result<()> {
    print_with(|stdout| stdout.write_all(text.as_bytes()))
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    print_with(|stdout| {
        serde_json::to_writer_pretty(EscapedJson(&mut *stdout), value)?;
        stdout.write_all(b"\n")
    })
}

/// A closed pipe is no error: the verdict must reach CI even if nobody reads the output.
pub(crate) fn print_with(
    write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>,
) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => printed,
    }
}

/// Writes `label: text` to stderr.
pub(crate) fn say(label: impl Display, text: &str) {
    remark(&format!("{label}: {}", printable(text)));
}

/// Scenario mistakes come already laid out, each under its own heading.
pub(crate) fn as_error(text: &str) -> String {
    format!("{}{text}", if text.starts_with("error") { "" } else { "error: " })
}

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic on a closed pipe.
pub(crate) fn remark(text: &str) {
    let _nobody_reads = writeln!(io::stderr(), "{text}");
}

/// JSON escapes only the control characters below a space; this escapes the others as well.
pub(super) struct EscapedJson<W>(pub W);

impl<W: Write> Write for EscapedJson<W> {
    /// serde_json writes whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte < 0x7f) {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for character in String::from_utf8_lossy(bytes).chars() {
            match character > '~' && steers_terminal(character) {
                true => write!(self.0, "\\u{:04x}", u32::from(character))?,
                false => write!(self.0, "{character}")?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Draws on stderr, if that is a terminal, and clears itself when dropped. A replay knows its
/// number of `steps`.
pub(crate) fn progress_line(steps: Option<u64>) -> OnProgress {
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let began = Instant::now();
    Arc::new(move |world| {
        if began.elapsed() < LONG_RUN || bar.is_hidden() {
            return;
        }
        let plan = world.plan();
        let bolts = plan.nodes.iter().take(plan.topology.components.len());
        let tasks = bolts.flat_map(|node| node.tasks.clone());
        let executed: u64 = tasks.map(|task| world.counters(task).executed).sum();
        let rate = HumanCount((executed as f64 / began.elapsed().as_secs_f64()) as u64);
        let done = match steps {
            Some(steps) => format!("{} of {} steps", HumanCount(world.steps()), HumanCount(steps)),
            None => format!("{} tuples, {rate} a second", HumanCount(executed)),
        };
        bar.set_message(format!("{done}, t={}; Ctrl-C stops", show::duration(world.now())));
        bar.tick();
    })
}

/// Users' text with control characters escaped, so that it cannot steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    let escape =
        |it: char| if steers_terminal(it) { it.escape_debug().to_string() } else { it.into() };
    text.chars().map(escape).collect()
}

/// The same for text that is laid out with line ends and tabs.
pub(crate) fn printable_lines(text: &str) -> String {
    text.split('\n').map(|line| line.split('\t').map(printable).join("\t")).join("\n")
}

/// Each line printable, after `indent`, and with its line end.
pub(crate) fn indented(indent: &str, text: &str) -> String {
    text.lines().map(|line| format!("{indent}{}\n", printable(line))).collect()
}

/// Lines up printable cells by their width on screen; the `numeric` columns to the right.
pub(crate) fn table(
    indent: &str,
    rows: impl IntoIterator<Item = impl AsRef<[String]>>,
    numeric: Range<usize>,
) -> String {
    let rows =
        rows.into_iter().map(|row| row.as_ref().iter().map(|it| printable(it)).collect_vec());
    let rows = rows.collect_vec();
    let widths = Vec::from_iter((0..rows.first().map_or(0, Vec::len)).map(|column| {
        let widths = rows.iter().map(|row| row[column].width());
        widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0)
    }));
    let line = |row: &Vec<String>| {
        let mut cells = row.iter().enumerate().map(|(column, cell)| {
            let gap = " ".repeat(widths[column].saturating_sub(cell.width()));
            if numeric.contains(&column) { gap + cell.as_str() } else { format!("{cell}{gap}") }
        });
        format!("{indent}{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// Joins the parts that are not empty.
pub(crate) fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).join(separator)
}

/// Consecutive task ids, as one id or as the first and the last.
pub(crate) fn span(ids: &[TaskId], dash: &str) -> String {
    ids.first().into_iter().chain(ids.last()).dedup().join(dash)
}

/// A path as one would type it.
pub(crate) fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    quoted(&if text.starts_with('-') { format!("./{text}") } else { text.into() })
}

pub(crate) fn quoted(text: &str) -> String {
    let text = printable(text);
    let is_plain = text.chars().all(|it| it.is_alphanumeric() || "/._-+=:,@".contains(it));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
