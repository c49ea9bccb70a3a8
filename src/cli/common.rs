//! What all commands share: verdicts, output, and Ctrl-C.

use std::io::{self, BufWriter, Stdout, Write};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use clap::builder::PossibleValue;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::escaped::EscapedJson;
use crate::plan::Runtime;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

impl clap::ValueEnum for Runtime {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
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
fn print_with(write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) -> io::Result<()> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        printed => printed,
    }
}

/// From the first call on, Ctrl-C and SIGTERM set this flag, and a second one ends the process.
pub(crate) fn interrupted() -> &'static AtomicBool {
    static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
        let raised = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // Where a handler cannot be set, the signal ends the process as it always does.
            let _ = flag::register_conditional_default(signal, Arc::clone(&raised));
            let _ = flag::register(signal, Arc::clone(&raised));
        }
        raised
    });
    &FLAG
}
