//! `stormglass init`.

use std::io::Write;
use std::path::{Path, PathBuf};

use color_eyre::Result;
use color_eyre::eyre::WrapErr;

use super::flags::LoadArgs;
use super::output::{Verdict, print, remark, shell_word};
use super::report;
use crate::scenario::Starter;
use crate::trace::{Destination, FileKind};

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
    let (text, findings) =
        starter.write(output.as_deref().and_then(Path::parent).unwrap_or(Path::new("")))?;
    match output {
        None => print(&text)?,
        Some(path) => {
            Destination::write_whole(&path, Some(FileKind::EMPTY), |it| {
                it.write_all(text.as_bytes())
            })
            .wrap_err_with(|| format!("cannot write `{}`", path.display()))?;
            remark(&format!("Wrote {0}. Open it with: stormglass {0}", shell_word(&path)));
        }
    }
    findings.iter().for_each(|it| remark(report::finding(it).trim_end()));
    Ok(Verdict::Passed)
}
