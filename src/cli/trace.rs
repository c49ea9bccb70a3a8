//! `stormglass trace`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use color_eyre::Result;

use super::output::{self, EscapedJson, Verdict, indented, remark, shell_word};
use crate::trace::{Selection, Trace};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A trace, as `run --record` writes
    trace: PathBuf,
    /// Only what happens to the tuples that one component sends to another
    #[arg(long, value_name = "FROM:TO")]
    edge: Option<String>,
    /// Only what happens at the task with this id, or at any task of this component
    #[arg(long, value_name = "TASK")]
    task: Option<String>,
    /// Only the spout message with this id, and its whole tree; rows count from 1
    #[arg(long, value_name = "[SPOUT:]ID")]
    message: Option<String>,
    /// Print the recorded scenario instead
    #[arg(long, conflicts_with_all = ["edge", "task", "message"])]
    scenario: bool,
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let trace = Trace::open(&args.trace)?;
    if args.scenario {
        output::print(&indented("", trace.scenario_text()))?;
        return Ok(Verdict::Passed);
    }
    let selection = Selection { edge: args.edge, task: args.task, message: args.message };
    let mut out = BufWriter::new(io::stdout());
    let lines = trace.write_lines(&selection, &mut EscapedJson(&mut out))??;
    out.flush()?;
    if lines == 0 {
        remark("note: no event matches");
    }
    if trace.is_cut_short() {
        let path = shell_word(&args.trace);
        remark(&format!("{path} was cut short: these are the events up to its last whole block"));
    }
    Ok(Verdict::passed_if(!trace.is_cut_short()))
}
