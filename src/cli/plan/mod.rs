//! `stormglass plan`: a topology on Storm beside its translation to Flink.

mod explain;
mod json;
mod picture;
mod text;

use std::collections::BTreeMap;
use std::path::PathBuf;

use color_eyre::Result;
use serde_json::json;

use super::flags::LoadArgs;
use super::output::{Verdict, print, print_json, printable, remark};
use super::report;
use crate::plan::{self, Diagram, DrawnEdge, Plan, Refused, Runtime};
use crate::topology::{TaskId, Topology};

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

pub(crate) fn run(args: Args) -> Result<Verdict> {
    let scenario = args.load.load(&args.file)?;
    let topology = &scenario.topology;
    let chosen = |default: Runtime| {
        let mut given = args.runtime.iter().copied();
        given.rfind(|runtime| runtime.is_flink() == default.is_flink()).unwrap_or(default)
    };
    let (left, right) = (chosen(scenario.built_for()), chosen(Runtime::Flink));
    let sides = Sides {
        topology,
        storm: plan::diagram(topology, left),
        storm_plan: plan::build(topology, left).ok(),
        flink: plan::diagram(topology, right),
    };

    report::remark_on_loading(&scenario);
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

/// The two graphs as one Mermaid flowchart.
pub(super) fn mermaid_of(topology: &Topology, storm: Diagram, flink: Diagram) -> String {
    picture::mermaid(&Sides { topology, storm, storm_plan: None, flink })
}

/// What every format prints from.
struct Sides<'t> {
    topology: &'t Topology,
    storm: Diagram,
    /// Says which worker runs what, unless the left side is refused.
    storm_plan: Option<Plan>,
    flink: Diagram,
}

fn title(runtime: Runtime) -> &'static str {
    match runtime {
        Runtime::Storm => "Storm 2.8",
        Runtime::JStorm => "JStorm 2.4",
        Runtime::Flink => "Flink 1.7",
        Runtime::Flink2 => "Flink 2",
    }
}

/// A node as the text names it: by its id too, where Flink has many of one name.
fn node_name(diagram: &Diagram, node: usize) -> String {
    let node = &diagram.nodes[node];
    match node.flink_id.filter(|_| !node.shape.is_component()) {
        Some(id) => format!("{} {id}", node.label),
        None => printable(&node.label),
    }
}

/// For each worker, its executors: the ids of their tasks, with their node's name.
fn placement(plan: &Plan) -> Vec<BTreeMap<Vec<TaskId>, &str>> {
    let mut workers = vec![BTreeMap::new(); plan.workers];
    for it in plan.executors.iter() {
        workers[it.worker].insert(plan.task_ids(it).collect(), &*plan.nodes[it.node].name);
    }
    workers
}

/// For each node, the edges that leave it.
fn edges_out_of(diagram: &Diagram) -> Vec<Vec<&DrawnEdge>> {
    let mut out_of = vec![Vec::new(); diagram.nodes.len()];
    diagram.edges.iter().for_each(|edge| out_of[edge.from].push(edge));
    out_of
}
