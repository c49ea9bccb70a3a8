//! A sound translation to Flink 2: one operator for each component, and one edge for each input.
//!
//! Streams leave as side outputs, and a bolt's inputs are partitioned before they are united, so
//! no operator is added. Each Storm task becomes a subtask and keeps its id.

use super::{flink, flink_checks, storm};
use crate::plan::layout::{Layout, NodeLayout, Wiring};
use crate::plan::{Arity, Edge, NodeIx, Policy, ReportedError, Runtime, Sweeps};

pub(super) fn lay_out(wiring: &Wiring<'_>) -> Layout {
    let components = wiring.components();
    let Layout { mut nodes, mut id_blocks, mut refusals, topology_id, .. } = storm::lay_out(wiring);
    nodes.truncate(components.len());
    for block in &mut id_blocks {
        block.component.take_if(|id| id == storm::ACKER);
    }
    let operator =
        |node: NodeLayout| NodeLayout { executors: node.tasks, max_pending: None, ..node };
    let mut nodes: Vec<NodeLayout> = nodes.into_iter().map(operator).collect();
    refusals.extend(flink_checks::of_sound_translation(wiring));
    refusals
        .extend(nodes.iter().filter_map(|it| flink_checks::too_many_subtasks(&it.name, it.tasks)));

    let sweeps = Sweeps::new(wiring, visiting_order(wiring), |at| wiring.sources[at].is_some());
    let mut edges = Vec::with_capacity(wiring.subscriptions.len());
    for (nth, to) in sweeps.translation_order().into_iter().enumerate() {
        nodes[to].flink_id = sweeps.of(to).map(|_| nth + 1);
        for (at, source) in wiring.routes_into(to) {
            let (from, stream) = (source.component, Some(source.stream));
            let partitioner =
                flink::partitioner(wiring, at, source, [nodes[from].tasks, nodes[to].tasks]);
            edges.push(Edge {
                from: NodeIx::new(from),
                to: NodeIx::new(to),
                stream,
                partitioner,
                origins: vec![at],
            });
        }
    }
    Layout {
        runtime: Runtime::Flink2,
        policy: Policy {
            reported_error: ReportedError::Recorded,
            arity: Arity::Exact,
            direct_emits: true,
            ..flink::policy()
        },
        nodes,
        edges,
        id_blocks,
        workers: 1,
        topology_id,
        refusals,
        sweeps: Some(sweeps),
    }
}

/// The spouts, then the bolts upstream first, so that one sweep is enough.
fn visiting_order(wiring: &Wiring<'_>) -> Vec<usize> {
    let (spouts, _) = wiring.spouts_and_bolts();
    let all = wiring.topology.upstream_first().into_iter().flatten();
    spouts.into_iter().chain(all.filter(|&at| !wiring.components()[at].is_spout())).collect()
}
