//! Which executors wait for room in each other's queues.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::show;
use crate::engine::{Activity, World};
use crate::plan::ExecutorIx;

/// The executors whose full queues halt this one.
pub(super) fn blockers(world: &World, executor: ExecutorIx) -> Vec<ExecutorIx> {
    match world.activity(world.plan().executors[executor].tasks.start) {
        Activity::Blocked { by } => by,
        _ => Vec::new(),
    }
}

/// One loop from each group of executors that block one another. Only a crash can undo it.
pub(super) fn loops(world: &World) -> Vec<Vec<ExecutorIx>> {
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
pub(super) fn show_loop(world: &World, members: &[ExecutorIx]) -> String {
    let round = members.iter().chain(members.first());
    round.map(|&member| show::executor(world.plan(), member)).join(" → ")
}
