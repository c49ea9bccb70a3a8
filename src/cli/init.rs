//! `stormglass init`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use color_eyre::Result;
use color_eyre::eyre::WrapErr;

use super::flags::LoadArgs;
use super::output::{Verdict, print, remark, shell_word};
use crate::scenario::Starter;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A Flux file, a streamparse definition (.py), or a jar (with --main)
    file: PathBuf,
    /// Write the scenario to this new file rather than to stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The class whose main method submits the topology
    #[arg(long, value_name = "CLASS")]
    main: Option<String>,
    /// A jar with the topology's classes or Storm's, or `folder/*`; may be repeated
    #[arg(long, value_name = "JAR")]
    jar: Vec<PathBuf>,
    /// The arguments of that main method
    #[arg(last = true, requires = "main", value_name = "ARGS")]
    args: Vec<String>,
    #[command(flatten)]
    load: LoadArgs,
}

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let Args { file, output, main, jar, args, load } = args;
    let starter = Starter { file, main, args, jars: jar, options: load.options() };
    let text = starter.write(output.as_deref().and_then(Path::parent).unwrap_or(Path::new("")))?;
    match output {
        None => print(&text)?,
        Some(path) => {
            create(&path, &text).wrap_err_with(|| format!("cannot write `{}`", path.display()))?;
            remark(&format!("Wrote {0}. Open it with: stormglass {0}", shell_word(&path)));
        }
    }
    Ok(Verdict::Passed)
}

/// Never replaces a file, which may hold the user's edits.
fn create(path: &Path, text: &str) -> io::Result<()> {
    let mut file = std::fs::File::create_new(path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => io::Error::other("it exists: remove it or name another"),
        _ => error,
    })?;
    file.write_all(text.as_bytes()).inspect_err(|_| drop(std::fs::remove_file(path)))
}
