//! `pending-overshoot` and `pending-ineffective`.

use super::Shared;
use super::log::{Log, Text, text};
use crate::analysis::show;
use crate::engine::Emission;
use crate::plan::{Acking, ExecutorIx, NodeIx, Plan, TaskIx};
use crate::topology::FindingCode;
use crate::topology::keys::MAX_SPOUT_PENDING;

#[derive(Clone, Debug)]
pub(super) struct Pending {
    /// By executor.
    gates: Vec<Gate>,
    /// By node.
    spouts: Vec<SpoutEmits>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Gate {
    limit: Option<usize>,
    pending: usize,
    /// The last step that emitted, and how many messages.
    burst: (u64, usize),
    /// The last step that counted as an overshoot.
    overshot_in: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct SpoutEmits {
    tracked: u64,
    untracked: u64,
    overshoots: u64,
    /// The gate as it stood at its fullest.
    peak: Gate,
}

impl Pending {
    pub fn new(plan: &Plan) -> Self {
        let gate = |executor: &crate::plan::ExecutorPlan| {
            let per_task = plan.nodes[executor.node].max_pending;
            let per_task = per_task.filter(|_| plan.policy.acking == Acking::Tracked);
            let limit = per_task.map(|limit| limit.saturating_mul(executor.tasks.len()));
            Gate { limit, ..Gate::default() }
        };
        let gates = plan.executors.iter().map(gate).collect();
        Self { gates, spouts: vec![SpoutEmits::default(); plan.nodes.len()] }
    }

    /// The executor's limit, if it has been reached.
    pub fn reached_limit(&self, executor: ExecutorIx) -> Option<usize> {
        let gate = &self.gates[executor];
        gate.limit.filter(|&limit| gate.pending >= limit)
    }

    #[inline(always)]
    pub fn emitted(&mut self, shared: &mut Shared, emission: &Emission) {
        if self.gates[shared.plan.tasks[emission.task].executor].limit.is_some() {
            self.passed_gate(shared, emission);
        }
    }

    fn passed_gate(&mut self, shared: &mut Shared, emission: &Emission) {
        let (task, step) = (&shared.plan.tasks[emission.task], shared.at.step);
        let (gate, spout) = (&mut self.gates[task.executor], &mut self.spouts[task.node]);
        let Some(limit) = gate.limit else { return };
        if emission.root.is_none() {
            spout.untracked += 1;
            if spout.tracked == 0 && !shared.log.has(FindingCode::PendingIneffective, task.node) {
                self.report_untracked(&shared.plan, task.node, step, &mut shared.log);
            }
            return;
        }
        spout.tracked += 1;
        if spout.tracked == 1 {
            shared.log.retract(FindingCode::PendingIneffective, task.node);
        }
        gate.pending += 1;
        gate.burst = (step, if gate.burst.0 == step { gate.burst.1 + 1 } else { 1 });
        // A poll that adds a message or two too many is how every real spout behaves.
        if gate.burst.1 > 1 && gate.pending > limit.saturating_add((limit / 4).max(2)) {
            spout.overshoots += u64::from(gate.overshot_in != step);
            gate.overshot_in = step;
            if gate.pending > spout.peak.pending {
                spout.peak = *gate;
            }
            if !shared.log.has(FindingCode::PendingOvershoot, task.node) {
                self.report_overshoot(&shared.plan, task.node, &mut shared.log);
            }
        }
    }

    pub fn ended(&mut self, plan: &Plan, task: TaskIx) {
        let gate = &mut self.gates[plan.tasks[task].executor];
        gate.pending = gate.pending.saturating_sub(1);
    }

    /// Pending messages die with their worker.
    pub fn reset(&mut self, executor: ExecutorIx) {
        self.gates[executor].pending = 0;
    }

    pub fn conclude(&self, plan: &Plan, log: &mut Log) {
        for (node, spout) in self.spouts.iter().enumerate() {
            if spout.overshoots > 0 {
                self.report_overshoot(plan, node, log);
            }
            if log.has(FindingCode::PendingIneffective, node) {
                log.restate(
                    FindingCode::PendingIneffective,
                    node,
                    0,
                    1,
                    self.untracked(plan, node),
                );
            }
        }
    }

    /// A spout that sends a few signals beside the one that the limit is meant for is spared.
    fn report_untracked(&self, plan: &Plan, node: NodeIx, step: u64, log: &mut Log) {
        let spouts = plan.topology.components.iter().filter(|it| it.is_spout()).count();
        let limit = plan.nodes[node].max_pending.unwrap_or(0) as u64;
        if spouts == 1 || self.spouts[node].untracked > limit {
            log.restate(FindingCode::PendingIneffective, node, step, 1, self.untracked(plan, node));
        }
    }

    fn untracked(&self, plan: &Plan, node: NodeIx) -> Text {
        text(
            format!(
                "{MAX_SPOUT_PENDING} is {}, but `{}` has emitted {} and none with a message id. \
                 Such tuples are never pending, so nothing holds the spout back.",
                plan.nodes[node].max_pending.unwrap_or(0),
                plan.nodes[node].name,
                show::counted(self.spouts[node].untracked, "tuple")
            ),
            "Emit with a message id (`emit_with_id`, or `reliable: true`), or remove the limit.",
        )
    }

    fn report_overshoot(&self, plan: &Plan, node: NodeIx, log: &mut Log) {
        let SpoutEmits { overshoots, peak, .. } = self.spouts[node];
        let text = text(
            format!(
                "`{}` emitted {} messages in one call, which took it to {} pending against a \
                 limit of {}. The limit is only checked between polls.",
                plan.nodes[node].name,
                peak.burst.1,
                peak.pending,
                peak.limit.unwrap_or(0)
            ),
            "Emit one message for each poll, and keep the rest in the spout until the next.",
        );
        log.restate(FindingCode::PendingOvershoot, node, peak.burst.0, overshoots, text);
    }
}
