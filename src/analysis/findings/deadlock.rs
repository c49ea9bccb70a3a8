//! `queue-deadlock`: which executors wait for room in each other's queues.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::context::{FindingLog, text};
use crate::analysis::show;
use crate::engine::{Activity, World};
use crate::plan::ExecutorIx;
use crate::topology::FindingCode;
use crate::topology::keys::{MAX_SPOUT_PENDING, RECEIVE_BUFFER_SIZE};

/// `last_sent` holds the last step in which each task sent a tuple.
pub(super) fn conclude(world: &World, last_sent: &[u64], log: &mut FindingLog) {
    let plan = world.plan();
    for members in loops(world) {
        let tasks = || members.iter().flat_map(|&member| plan.executors[member].tasks.clone());
        let step = tasks().map(|task| last_sent[task]).max().unwrap_or(0);
        let message = format!(
            "Each task of this loop waits for room in the queue of the next: {}. A queue has room \
             for {}, and these have {} waiting. A task takes no input while it has tuples to \
             send, so none can ever move again.",
            show_loop(world, &members),
            show::counted(plan.policy.queue_capacity, "tuple"),
            show::list(members.iter().map(|&member| world.queue_len(member)))
        );
        let remedy = format!(
            "Send the feedback through an outside queue that a spout reads, or lower \
             {MAX_SPOUT_PENDING} until all of the loop's tuples fit in {RECEIVE_BUFFER_SIZE}."
        );
        let first = tasks().min().unwrap_or_default();
        log.raise(FindingCode::QueueDeadlock, first, step, |_| text(message, remedy));
        // Whatever timed out in these queues did so because of the deadlock.
        tasks().for_each(|task| log.retract(FindingCode::TimeoutInQueue, plan.tasks[task].node));
    }
}

/// The executors whose full queues halt this one.
pub(crate) fn blockers(world: &World, executor: ExecutorIx) -> Vec<ExecutorIx> {
    match world.activity(world.plan().executors[executor].tasks.start) {
        Activity::Blocked { by } => by,
        _ => Vec::new(),
    }
}

/// One loop from each group of executors that block one another. Only a crash can undo it.
pub(crate) fn loops(world: &World) -> Vec<Vec<ExecutorIx>> {
    let executors = world.plan().executors.ixs();
    let waits: Vec<_> = executors.map(|executor| blockers(world, executor)).collect();
    let edges = waits.iter().enumerate().flat_map(|(from, blockers)| {
        blockers.iter().map(move |&to| (NodeIndex::new(from), NodeIndex::new(to.index())))
    });
    let graph: DiGraph<(), ()> = DiGraph::from_edges(edges);
    let find_loop = |group: Vec<NodeIndex>| {
        let mut path = vec![ExecutorIx::new(group.iter().min()?.index())];
        loop {
            let mut onward = waits[*path.last()?].iter().copied();
            let next = onward.find(|&next| group.contains(&NodeIndex::new(next.index())))?;
            match path.iter().position(|&seen| seen == next) {
                Some(start) => return Some(path.split_off(start)),
                None => path.push(next),
            }
        }
    };
    kosaraju_scc(&graph).into_iter().filter_map(find_loop).collect()
}

/// `` `a` task 2 → `b` task 3 → `a` task 2 ``.
pub(crate) fn show_loop(world: &World, members: &[ExecutorIx]) -> String {
    let round = members.iter().chain(members.first());
    round.map(|&member| show::executor(world.plan(), member)).join(" → ")
}
