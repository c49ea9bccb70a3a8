//! How a command answers: on stdout, on stderr, and by its exit code.

use std::io::{self, BufWriter, Stdout, Write};

use crate::cli::escaped::EscapedJson;
use crate::trace::TraceError;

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

/// A trace that does not replay is a failure, where a file that is no trace is bad input.
pub(crate) fn unless_unreplayable(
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

/// Writes a line to stderr. Unlike `eprintln!`, it does not panic on a closed pipe.
pub(crate) fn remark(text: &str) {
    let _nobody_reads = writeln!(io::stderr(), "{text}");
}
