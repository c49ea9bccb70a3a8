//! Reads the commands that change a run.

use itertools::Itertools;

use super::arguments::Arguments;
use super::{Command, Line, run};
use crate::analysis::show;
use crate::debugger::Error;
use crate::debugger::place::Site;
use crate::engine::{Experiment, Micros};
use crate::plan::{EdgeIx, IxRange, NodeIx, Plan, Role, StreamIx, TaskIx};
use crate::topology::{DEFAULT_STREAM, TupleId, Value, Values};

/// Long enough for Storm's default timeout to strike.
const USUAL_HOLD: Micros = 60_000_000;
const USUAL_DOWNTIME: Micros = 5_000_000;

pub(super) fn one(experiment: Experiment) -> Result<Line, Error> {
    run(Command::Experiments(vec![experiment]))
}

pub(super) fn inject(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let (plan, place) = (arguments.debugger.plan(), arguments.place()?);
    let site = place.locate(plan)?;
    let values = read_values(arguments.required_rest()?)?;
    let mut ways = routes_into(plan, &site);
    ways.sort_by_key(|&(_, stream, _)| plan.streams[stream].stream != DEFAULT_STREAM);
    let fields = |&(_, stream, _): &Route| &plan.streams[stream].fields;
    let first = ways.first().ok_or_else(|| format!("no stream leads to or from `{place}`"))?;
    let (count, names) = (show::counted(fields(first).len(), "value"), fields(first).join(", "));
    let misfit = || format!("a tuple has {count} here: [{names}]");
    let fitting = ways.iter().find(|way| fields(way).len() == values.len());
    let &(task, stream, edge) = fitting.ok_or_else(misfit)?;
    one(Experiment::Inject { task, stream, edge, values })
}

/// A sender, its stream, and the one edge to take if not all.
type Route = (TaskIx, StreamIx, Option<EdgeIx>);

/// A spout emits the tuple on any of its streams; a bolt gets it over any of its inputs.
fn routes_into(plan: &Plan, site: &Site) -> Vec<Route> {
    let (bolt, only_stream) = match *site {
        Site::Edge { stream, to } => (to, Some(stream)),
        Site::Tasks(ref tasks) => match plan.tasks[tasks.start].node {
            node if plan.nodes[node].role == Role::Spout => {
                let streams = plan.nodes[node].streams.clone();
                return streams.map(|it| (tasks.start, it, None)).collect();
            }
            node => (node, None),
        },
    };
    let subscriptions = plan.topology.subscriptions();
    let leads_there = |&origin: &usize| subscriptions[origin].to == plan.nodes[bolt].name;
    let way = |(at, edge): (EdgeIx, &crate::plan::Edge)| {
        let (stream, sender) = (edge.stream?, plan.nodes[edge.from].tasks.clone().next()?);
        let fits =
            edge.origins.iter().any(leads_there) && only_stream.is_none_or(|it| it == stream);
        fits.then_some((sender, stream, Some(at)))
    };
    plan.edges.enumerate().filter_map(way).collect()
}

/// A row as a scenario writes it; the brackets may be left out.
pub(super) fn read_values(text: &str) -> Result<Values, Error> {
    let list = if text.starts_with('[') { text.to_owned() } else { format!("[{text}]") };
    let wrong = |_| format!("cannot read `{text}` as values: write a list such as [dog, 1]");
    let items: Vec<serde_json::Value> = serde_yaml::from_str(&list).map_err(wrong)?;
    Ok(items.iter().map(Value::from_json).collect())
}

pub(super) fn remove(
    arguments: &mut Arguments<'_>,
    experiment: fn(TaskIx, TupleId) -> Experiment,
) -> Result<Line, Error> {
    let (plan, place) = (arguments.debugger.plan(), arguments.place()?);
    let (tasks, stream) = match place.locate(plan)? {
        Site::Tasks(tasks) => (tasks, None),
        Site::Edge { stream, to } => (plan.nodes[to].tasks.clone(), Some(stream)),
    };
    let world = &arguments.debugger.timeline.view().world;
    let next = tasks.into_iter().find_map(|task| {
        let mut queue = world.queued(plan.tasks[task].executor);
        queue.find(|it| it.task == task && stream.is_none_or(|stream| stream == it.tuple.stream))
    });
    let next = next.ok_or_else(|| format!("no tuple is queued at `{place}` in this step"))?;
    one(experiment(next.task, next.tuple.id))
}

pub(super) fn hold(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let tasks = tasks(arguments)?;
    hold_each(arguments.debugger.plan(), tasks, arguments.duration()?.unwrap_or(USUAL_HOLD))
}

pub(super) fn release(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    hold_each(arguments.debugger.plan(), tasks(arguments)?, 0)
}

fn hold_each(plan: &Plan, tasks: IxRange<TaskIx>, duration: Micros) -> Result<Line, Error> {
    let tasks = tasks.unique_by(|&task| plan.tasks[task].executor);
    run(Command::Experiments(tasks.map(|task| Experiment::Hold { task, duration }).collect()))
}

pub(super) fn crash(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let task = tasks(arguments)?.start;
    let downtime = arguments.duration()?.unwrap_or(USUAL_DOWNTIME);
    one(Experiment::Crash { task, downtime })
}

pub(super) fn deactivate(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let node = node(arguments)?;
    one(Experiment::Deactivate { node, duration: arguments.duration()? })
}

/// The tasks of a place; for an edge, those that it leads to.
pub(super) fn tasks(arguments: &mut Arguments<'_>) -> Result<IxRange<TaskIx>, Error> {
    let plan = arguments.debugger.plan();
    Ok(match arguments.place()?.locate(plan)? {
        Site::Tasks(tasks) => tasks,
        Site::Edge { to, .. } => plan.nodes[to].tasks.clone(),
    })
}

pub(super) fn node(arguments: &mut Arguments<'_>) -> Result<NodeIx, Error> {
    Ok(arguments.debugger.plan().tasks[tasks(arguments)?.start].node)
}
