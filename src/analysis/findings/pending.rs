//! `pending-overshoot` and `pending-ineffective`.

use super::context::{Context, FindingLog, text};
use crate::analysis::show;
use crate::engine::Emission;
use crate::plan::{Acking, ExecutorIx, Plan, TaskIx};
use crate::topology::FindingCode;
use crate::topology::keys::MAX_SPOUT_PENDING;

#[derive(Clone, Debug)]
pub(super) struct Pending {
    /// By executor.
    gates: Vec<Gate>,
    /// By node.
    spouts: Vec<SpoutEmits>,
    has_one_spout: bool,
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
            // Trident applies the limit to whole batches and requests.
            let is_users = plan
                .component(executor.node)
                .is_some_and(|it| !it.is_coordinator() && !it.is_of_trident());
            let per_task = per_task.filter(|_| plan.policy.acking == Acking::Tracked && is_users);
            let limit = per_task.map(|limit| limit.saturating_mul(executor.tasks.len()));
            Gate { limit, ..Gate::default() }
        };
        let gates = plan.executors.iter().map(gate).collect();
        let has_one_spout = plan
            .topology
            .components
            .iter()
            .filter(|it| it.is_spout() && !it.is_coordinator())
            .count()
            == 1;
        Self { gates, spouts: vec![SpoutEmits::default(); plan.nodes.len()], has_one_spout }
    }

    /// The limit of a spout task's executor, if it has been reached.
    pub fn reached_limit(&self, plan: &Plan, spout: TaskIx) -> Option<usize> {
        let gate = &self.gates[plan.tasks[spout].executor];
        gate.limit.filter(|&limit| gate.pending >= limit)
    }

    pub fn emitted(&mut self, context: &mut Context, emission: &Emission) {
        let (task, step) = (&context.plan.tasks[emission.task], context.at.step);
        let (gate, spout) = (&mut self.gates[task.executor], &mut self.spouts[task.node]);
        let Some(limit) = gate.limit else { return };
        if emission.root.is_none() {
            spout.untracked += 1;
            // With several spouts, the limit may be meant for another one, so a few emits pass.
            let is_many =
                spout.untracked > context.plan.nodes[task.node].max_pending.unwrap_or(0) as u64;
            if spout.tracked == 0 && (self.has_one_spout || is_many) {
                context.log.open(FindingCode::PendingIneffective, task.node, step);
            }
            return;
        }
        spout.tracked += 1;
        if spout.tracked == 1 {
            context.log.retract(FindingCode::PendingIneffective, task.node);
        }
        gate.pending += 1;
        gate.burst = (step, if gate.burst.0 == step { gate.burst.1 + 1 } else { 1 });
        // A poll that adds a message or two too many is how every real spout behaves. JStorm's gate
        // does not see the batches that a spout holds, whatever its polls do.
        let node = &context.plan.nodes[task.node];
        let unseen = node.stream_batch().unwrap_or(0).saturating_mul(node.streams.len());
        let tolerated = limit.saturating_add((limit / 4).max(2)).saturating_add(unseen);
        if gate.burst.1 > 1 && gate.pending > tolerated {
            spout.overshoots += u64::from(gate.overshot_in != step);
            gate.overshot_in = step;
            if gate.pending > spout.peak.pending {
                spout.peak = *gate;
            }
            context.log.open(FindingCode::PendingOvershoot, task.node, step);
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

    pub fn conclude(&self, plan: &Plan, log: &mut FindingLog) {
        log.describe(FindingCode::PendingIneffective, |node| {
            let (name, limit) = (&plan.nodes[node].name, plan.nodes[node].max_pending?);
            let message = format!(
                "{MAX_SPOUT_PENDING} is {limit}, but `{name}` has emitted {} and none with a message \
                 id. Such tuples are never pending, so nothing holds the spout back.",
                show::counted(self.spouts[node].untracked, "tuple")
            );
            let remedy =
                "Emit with a message id (`emit_with_id`, or `reliable: true`), or remove the limit.";
            Some((1, text(message, remedy)))
        });
        log.describe(FindingCode::PendingOvershoot, |node| {
            let Gate { limit, pending, burst: (_, burst), .. } = self.spouts[node].peak;
            let (name, limit) = (&plan.nodes[node].name, limit?);
            let message = format!(
                "`{name}` emitted {burst} messages in one call, which took it to {pending} pending \
                 against a limit of {limit}. The limit is only checked between polls."
            );
            let remedy =
                "Emit one message for each poll, and keep the rest in the spout until the next.";
            Some((self.spouts[node].overshoots, text(message, remedy)))
        });
    }
}
