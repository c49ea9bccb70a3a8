//! `stormglass test`.

mod args;
mod json;
mod junit;
mod text;

use std::time::Instant;

use color_eyre::eyre::{WrapErr, bail};

use super::common::{Verdict, shell_word};
use crate::analysis::show;
use crate::runner::{catch_interrupts, is_interrupted};
use crate::suite::{Grade, Suite};
pub(crate) use args::Args;
use text::Console;

pub(crate) fn run(args: Args) -> color_eyre::Result<Verdict> {
    // `--junit *.yaml`, with the report's name forgotten, must not destroy a scenario.
    let existing = args.junit.as_deref().filter(|path| path.is_file());
    if let Some(path) = existing.filter(|path| !junit::may_replace(path)) {
        bail!(
            "{} exists, and is not XML\nhelp: give --junit the name of the report to write",
            shell_word(path)
        );
    }
    catch_interrupts();
    let (began, options) = (Instant::now(), args.options());
    let suite = Suite::load(&args.paths, &options);
    if suite.len() == 0 {
        let paths: Vec<_> = args.paths.iter().map(|path| shell_word(path)).collect();
        bail!(
            "there is no scenario or trace in {}\n\
             help: folders are searched for .yaml, .yml, .flux and .trace files",
            paths.join(", ")
        );
    }
    let mut console = Console::new(&args, suite.len());
    let outcomes = suite.run(&options, &mut console);
    let wall = began.elapsed();
    let written = args.junit.as_deref().map(|path| {
        junit::write(path, &args, &outcomes, wall)
            .wrap_err(format!("cannot write {}", shell_word(path)))
    });
    console.conclude(&outcomes, wall)?;
    written.transpose()?;
    match Grade::Error.count(&outcomes) {
        0 => {}
        errors => bail!("{} could not be tested", show::counted(errors, "file")),
    }
    Ok(Verdict::passed_if(!is_interrupted() && Grade::Passed.count(&outcomes) == outcomes.len()))
}
