//! `stormglass plan`: a topology on Storm beside its translation to Flink.

mod explain;
mod json;
mod picture;
mod sides;
mod text;

use std::path::PathBuf;

use serde_json::json;

use super::common::{Verdict, print, print_json, printable, remark};
use super::load::LoadArgs;
use crate::plan::{self, Refused, Runtime};
use crate::topology::FindingCode;
use sides::Sides;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A scenario, a Flux file, or the name of a bundled scenario
    file: PathBuf,
    /// Show jstorm in place of storm, or flink2 in place of flink; give it twice for both
    #[arg(long, ignore_case = true)]
    runtime: Vec<Runtime>,
    /// How to print the plan
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Tell the translation sweep by sweep
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    load: LoadArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Both graphs and their task tables
    #[default]
    Text,
    /// The same for programs
    Json,
    /// What Flink's getExecutionPlan() gives
    FlinkJson,
    /// Both graphs, for Graphviz
    Dot,
    /// Both graphs, as a Mermaid flowchart
    Mermaid,
}

pub(crate) fn run(args: Args) -> color_eyre::Result<Verdict> {
    let scenario = args.load.load(&args.file)?;
    let topology = &scenario.topology;
    let chosen = |default: Runtime| {
        let mut given = args.runtime.iter().copied();
        given.rfind(|runtime| runtime.is_flink() == default.is_flink()).unwrap_or(default)
    };
    let (left, right) = (chosen(Runtime::Storm), chosen(Runtime::Flink));
    let sides = Sides {
        topology,
        storm: plan::diagram(topology, left),
        storm_plan: plan::build(topology, left).ok(),
        flink: plan::diagram(topology, right),
    };
    // The plan itself marks assumed behaviours; other findings of loading may change its shape.
    for finding in scenario.findings.iter().filter(|it| it.code != FindingCode::AssumedBehaviour) {
        remark(&format!("{}: {}", finding.severity, printable(&finding.message)));
    }
    if args.explain && !matches!(args.format, Format::Text | Format::Json) {
        remark(explain::tell(&sides.flink).trim_end());
    }
    match args.format {
        Format::Text => print(&text::both_sides(&sides, args.explain))?,
        Format::Json => print_json(&json::both_sides(&sides, args.explain))?,
        Format::Dot => print(&picture::dot(&sides))?,
        Format::Mermaid => print(&picture::mermaid(&sides))?,
        Format::FlinkJson => {
            if !sides.flink.refusals.is_empty() {
                let refusals = sides.flink.refusals.clone();
                remark(&format!("warning: {}", Refused { runtime: right, refusals }));
            }
            print_json(&json!({"nodes": sides.flink.flink_nodes()}))?;
        }
    }
    Ok(Verdict::Passed)
}
