//! A sound translation to Flink 2: one operator for each component, and one edge for each input.
//!
//! Streams leave as side outputs, and a bolt's inputs are partitioned before they are united, so
//! no operator is added. Each Storm task becomes a subtask and keeps its id.

use std::time::Duration;

use super::{flink, flink_checks, storm};
use crate::plan::layout::{Layout, Wiring};
use crate::plan::{
    Acking, Arity, Checkpoints, NodeIx, OnError, Policy, ReportedError, Runtime, Sweeps,
};
use crate::topology::{Guarantee, keys};

const USUAL_CHECKPOINT_INTERVAL_MS: usize = 1000;

pub(super) fn lay_out(wiring: &Wiring) -> Layout {
    let mut layout = storm::lay_out(wiring);
    layout.task_to_component.retain(|_, component| component != storm::ACKER);
    let nodes = &mut layout.nodes;
    nodes.truncate(wiring.components().len());
    nodes.iter_mut().for_each(|node| (node.executors, node.max_pending) = (node.tasks, None));
    layout.refusals.extend(flink_checks::of_sound_translation(wiring, nodes));
    layout.refusals.extend(flink_checks::of_guarantee(wiring, nodes));

    // The spouts, then the bolts upstream first, so that one sweep is enough.
    let (mut order, _) = wiring.spouts_and_bolts();
    let all = wiring.topology.upstream_first().into_iter().flatten().map(NodeIx::new);
    order.extend(all.filter(|&at| !wiring.components()[at].is_spout()));
    let sweeps = Sweeps::new(wiring, order, |at| wiring.sources[at].is_some());
    let (reached, stuck) = sweeps.reached_and_stuck();
    let mut edges = Vec::new();
    for (id, to) in (1..).zip([reached, stuck].concat()) {
        nodes[to].flink_id = sweeps.of(to).map(|_| id);
        for (at, source) in wiring.routes_into(to) {
            let subtasks = [nodes[source.component].tasks, nodes[to].tasks];
            edges.push(source.edge(at, to, flink::partitioner(wiring, at, subtasks)));
        }
    }
    let (reported_error, arity) = (ReportedError::Recorded, Arity::Exact);
    let mut policy = Policy { reported_error, arity, direct_emits: true, ..flink::policy() };
    if Guarantee::on_flink(&wiring.topology.config) == Some(Guarantee::AtLeastOnce) {
        (policy.acking, policy.on_error) = (Acking::Checkpointed, OnError::RestartJob);
        policy.checkpoints = Some(checkpoints(wiring, &layout.policy));
    }
    Layout { runtime: Runtime::Flink2, policy, edges, workers: 1, sweeps: Some(sweeps), ..layout }
}

/// A bolt retries a tuple as long as Storm would have had it sent again.
fn checkpoints(wiring: &Wiring, on_storm: &Policy) -> Checkpoints {
    let interval = wiring.topology.config.count(keys::FLINK_CHECKPOINT_INTERVAL_MS);
    let spouts = wiring.components().iter().filter(|it| it.is_spout() && !it.is_coordinator());
    let mut retries =
        spouts.filter(|it| !it.recovery.omits_message_ids).map(|it| it.recovery.retries);
    Checkpoints {
        interval: Duration::from_millis(interval.unwrap_or(USUAL_CHECKPOINT_INTERVAL_MS) as u64),
        holds_inputs: on_storm.acking == Acking::Tracked,
        timeout: on_storm.timeout.map(|rotation| rotation.nominal),
        retries: retries.try_fold(0, |most, own| Some(own?.max(most))),
    }
}
