//! `stormglass export`: files that a real cluster's own tools take.

use std::collections::BTreeSet;
use std::path::PathBuf;

use color_eyre::Result;
use color_eyre::eyre::bail;

use super::notice;
use crate::cli::flags::LoadArgs;
use crate::cli::output::{Verdict, print, printable_lines, say};
use crate::cluster::{self, Binary, FlinkJob, Placement};
use crate::plan::{self, Runtime};

const RUN_FLUX: &str = "To run it there, with your Storm's VERSION:\n  storm jar topology.jar \
    org.apache.storm.flux.Flux topology.yaml --artifacts org.apache.storm:flux-core:VERSION\n";

#[derive(Debug, clap::Args)]
pub(crate) struct ExportArgs {
    /// A scenario, a Flux file, or the name of a bundled scenario
    file: PathBuf,
    /// What to write
    #[arg(long, value_enum, ignore_case = true)]
    to: Target,
    /// Where to write it [default: NAME-flux/ or NAME-flink.jar]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Replace the files that are there
    #[arg(long)]
    force: bool,
    /// Ship this build of stormglass, for a cluster on another platform
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    #[command(flatten)]
    load: LoadArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Target {
    /// A folder with a Flux file and its resources, for Storm 2.8
    #[value(alias = "storm")]
    Flux,
    /// A job jar, for `flink run` of Flink 2
    Flink,
}

pub(crate) fn export(args: ExportArgs) -> Result<Verdict> {
    let scenario = super::load(&args.load, &args.file)?;
    let binary = Binary::find(args.binary.as_deref())?;
    let output = |suffix| {
        args.output.clone().unwrap_or_else(|| format!("{}{suffix}", scenario.name()).into())
    };
    let instructions = match args.to {
        Target::Flux => {
            if args.load.guarantee.is_some() {
                bail!("--guarantee is for Flink: on Storm, the topology's own ackers decide");
            }
            let folder = output("-flux");
            plan::build(&scenario.topology, Runtime::Storm)?;
            cluster::export_flux(&scenario, &binary, &folder, args.force, &notice::note)?;
            let folder = folder.display();
            format!("Wrote topology.yaml, resources/ and topology.jar in {folder}. {RUN_FLUX}")
        }
        Target::Flink => {
            let jar = output("-flink.jar");
            let plan = plan::build(&scenario.topology, Runtime::Flink2)?;
            if !args.force {
                FlinkJob::check_may_replace(&jar)?;
            }
            let job = FlinkJob::prepare(&scenario, &plan, None, &notice::note)?;
            job.write_jar(&jar, &binary, Placement::Exported, &BTreeSet::new())?;
            notice::of_delivery_on_flink(&scenario, &plan);
            format!("Wrote {0}. To run it:\n  flink run {0}\n", jar.display())
        }
    };
    notice::of_what_is_left_out(&scenario);
    let label = if binary.platform.system == "linux" { "note" } else { "warning" };
    let held = format!("the export holds a stormglass for {}", binary.platform);
    say(label, &format!("{held}; for other workers, use --binary"));
    print(&printable_lines(&instructions))?;
    Ok(Verdict::Passed)
}
