//! `stormglass submit`: runs the `flink2` plan on a real Flink, and follows it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use color_eyre::Result;
use color_eyre::eyre::bail;
use indicatif::ProgressBar;

use super::notice;
use super::outcome::{Ending, Outcome};
use crate::cli::flags::{Format, LoadArgs};
use crate::cli::output::{Verdict, print, print_json, printable, remark};
use crate::cluster::{Address, Binary, Client, FlinkJob, JobEvent, Placement, RemoteCluster};
use crate::plan::{self, Plan, Runtime};
use crate::runner::{catch_interrupts, is_interrupted};

const LOOK_UP_EVERY: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct SubmitArgs {
    /// A scenario, a Flux file, or the name of a bundled scenario
    file: PathBuf,
    /// The engine to run on; for Storm, use `export --to flux`
    #[arg(long, value_name = "ENGINE", value_parser = ["flink"], ignore_case = true, default_value = "flink")]
    to: String,
    /// The JobManager's web address [default: a MiniCluster inside this command]
    #[arg(long, value_name = "HOST:PORT")]
    address: Option<Address>,
    /// Leave the job running, and print its id
    #[arg(long, requires = "address", conflicts_with = "collect")]
    detach: bool,
    /// Report every tuple that this bolt receives
    #[arg(long, value_name = "BOLT")]
    collect: Vec<String>,
    /// Ship this build of stormglass, for a cluster on another platform
    #[arg(long, value_name = "FILE", requires = "address")]
    binary: Option<PathBuf>,
    /// Set one of Flink's own options, such as restart-strategy.type=fixed-delay
    #[arg(short = 'D', value_name = "KEY=VALUE", value_parser = setting)]
    flink_settings: Vec<(String, String)>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    load: LoadArgs,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(crate) fn submit(args: SubmitArgs) -> Result<Verdict> {
    let scenario = super::load(&args.load, &args.file)?;
    args.load.permit_programs(&scenario)?;
    let plan = Arc::new(plan::build(&scenario.topology, Runtime::Flink2)?);
    let mut outcome = Outcome::new(&scenario, &plan, &args.collect)?;
    let binary = Binary::find(args.binary.as_deref())?;
    let cluster = args.address.as_ref().map(RemoteCluster::ask).transpose()?;
    if let Some(cluster) = &cluster {
        binary.check_runs_on(cluster.platform)?;
        warn_of_too_few_slots(&plan, cluster);
    }
    let version = cluster.as_ref().map(|cluster| &*cluster.version);
    let job = FlinkJob::prepare(&scenario, &plan, version, &notice::note)?;

    // From here on Ctrl-C must leave no files or job behind.
    catch_interrupts();
    let scratch = tempfile::Builder::new().prefix("stormglass-").tempdir()?;
    let jar = scratch.path().join("job.jar");
    let placement =
        if cluster.is_some() { Placement::Shipped } else { Placement::InPlace(scratch.path()) };
    let reporting = if args.detach { BTreeSet::new() } else { outcome.reporting_bolts.clone() };
    job.write_jar(&jar, &binary, placement, &reporting)?;
    notice::of_what_is_left_out(&scenario);
    notice::of_delivery_on_flink(&scenario, &plan);
    notice::of_endless_spouts(&scenario);
    if is_interrupted() {
        bail!("interrupted before anything was submitted");
    }
    let mut settings = args.flink_settings.clone();
    if cluster.is_none() && plan.policy.checkpoints.is_some() {
        // In the JobManager's memory, a task's state may take only 5 MB.
        let folder = format!("file://{}", scratch.path().join("checkpoints").display());
        settings.insert(0, ("execution.checkpointing.dir".into(), folder));
    }
    let client = Client::start(&job, &jar, args.address.as_ref(), args.detach, &settings)?;
    let ending = follow(client, &args, &mut outcome)?;
    let report = outcome.report(ending);
    match args.format {
        Format::Text => print(&report.to_string())?,
        Format::Json => print_json(&report)?,
    }
    Ok(Verdict::passed_if(report.passed))
}

/// Only a warning, because some clusters start TaskManagers on demand.
fn warn_of_too_few_slots(plan: &Plan, cluster: &RemoteCluster) {
    let needed = plan.nodes.iter().map(|node| node.tasks.len() as u64).max().unwrap_or(0);
    if needed > cluster.free_slots {
        let shortage = format!("the job needs {needed} slots and {} are free", cluster.free_slots);
        notice::warn(&format!("{shortage}, so it will wait for more"));
    }
}

fn follow(mut client: Client, args: &SubmitArgs, outcome: &mut Outcome) -> Result<Ending> {
    let spinner = ProgressBar::new_spinner().with_message("starting Flink's client");
    let tell = |line: &str| spinner.suspend(|| remark(&printable(line)));
    let (mut last_state, mut is_cancelling) = (String::new(), false);
    loop {
        spinner.tick();
        if !is_cancelling && is_interrupted() {
            is_cancelling = true;
            tell("cancelling the job");
            client.cancel();
        }
        let Some(event) = client.next(LOOK_UP_EVERY)? else { continue };
        match event {
            JobEvent::Printed(line) => tell(&line),
            JobEvent::Submitted { id, detached } => {
                tell(&match &args.address {
                    Some(address) => format!("submitted job {id}: http://{address}/#/job/{id}"),
                    None => format!("submitted job {id} to an embedded MiniCluster"),
                });
                outcome.job_id = Some(id);
                if detached {
                    return Ok(Ending::Detached);
                }
            }
            JobEvent::Progress { state, counters } => {
                if state != last_state {
                    tell(&format!("the job is {state}"));
                    last_state = state;
                }
                outcome.counters = counters;
                spinner.set_message(outcome.progress());
            }
            JobEvent::Collected { task } => outcome.complete_tasks.extend([task]),
            JobEvent::Received { task, tuple } => outcome.receive(task, tuple),
            JobEvent::Finished { counters } => {
                outcome.counters = counters;
                return Ok(Ending::Finished);
            }
            JobEvent::Failed { reason } => return Ok(Ending::Failed(reason)),
            JobEvent::Cancelled {} if is_cancelling => return Ok(Ending::Interrupted),
            JobEvent::Cancelled {} => return Ok(Ending::Failed("it was cancelled".into())),
        }
    }
}
