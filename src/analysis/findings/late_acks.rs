//! Tells a bolt that acks too late from one that forgets to, which look alike when the timeout comes.

use super::context::{Context, FindingLog, text};
use crate::analysis::show;
use crate::analysis::tracker::Tracker;
use crate::engine::{Event, Micros};
use crate::plan::{NodeIx, Plan, TaskIx};
use crate::topology::keys::{MAX_SPOUT_PENDING, MESSAGE_TIMEOUT_SECS};
use crate::topology::{Anchors, FindingCode};

#[derive(Clone, Debug)]
pub(super) struct LateAcks(Vec<Holder>);

#[derive(Clone, Copy, Debug, Default)]
struct Holder {
    /// When it last acked held tuples, and when it did so before that.
    releases: [Micros; 2],
    late: u64,
    longest: Micros,
    first_step: u64,
    is_on_tick_only: bool,
}

impl LateAcks {
    pub fn new(plan: &Plan) -> Self {
        Self(vec![Holder::default(); plan.tasks.len()])
    }

    /// A task acked a tuple that it has held `since`, in a step with this `cause`.
    pub fn released(
        &mut self,
        context: &Context,
        task: TaskIx,
        anchors: &Anchors,
        since: Micros,
        cause: &Event,
    ) {
        let (holder, now) = (&mut self.0[task], context.at.time);
        if holder.releases[0] != now {
            holder.releases = [now, holder.releases[0]];
        }
        let has_timed_out = context.log.has(FindingCode::UnackedTuple, context.node_of(task))
            && anchors.as_slice().iter().any(|it| context.tracker.tree(it.root).is_none());
        // A batch that only further input sets free, with no ack in between, has starved.
        let was_serving = holder.releases[1] > since;
        if has_timed_out && (was_serving || !matches!(cause, Event::Executed { .. })) {
            let is_on_tick = !was_serving && matches!(cause, Event::Ticked { .. });
            holder.is_on_tick_only = is_on_tick && (holder.is_on_tick_only || holder.late == 0);
            holder.first_step = if holder.late == 0 { context.at.step } else { holder.first_step };
            (holder.late, holder.longest) =
                (holder.late + 1, holder.longest.max(now - since.min(now)));
        }
    }

    /// `is_batch` says whether a task is known to wait for a batch to fill.
    pub fn conclude(
        &self,
        plan: &Plan,
        tracker: &Tracker,
        now: Micros,
        is_batch: impl Fn(TaskIx) -> bool,
        log: &mut FindingLog,
    ) {
        for (node, planned) in plan.nodes.enumerate() {
            let holders = planned.tasks.clone().map(|task| (task, self.0[task]));
            let late = holders
                .filter(|(task, it)| it.late > 0 && !(it.is_on_tick_only && is_batch(*task)));
            let count = late.clone().map(|(_, it)| it.late).sum();
            let Some((task, worst)) = late.max_by_key(|(_, it)| it.longest) else { continue };
            let held = planned
                .tasks
                .clone()
                .flat_map(|task| tracker.held_by(task))
                .filter_map(|hop| hop.executed);
            // What it has held for much longer than anything that it acked, it has forgotten.
            if held.map(|it| now.saturating_sub(it.time)).all(|span| span <= 2 * worst.longest) {
                log.retract(FindingCode::UnackedTuple, node);
                log.retract(FindingCode::BatchStarved, node);
                report(log, node, task, worst, count);
            }
        }
    }
}

fn report(log: &mut FindingLog, node: NodeIx, task: TaskIx, holder: Holder, count: u64) {
    let code = FindingCode::TimeoutInQueue;
    log.retract(code, node);
    log.raise(code, task, holder.first_step, |plan| {
        let message = format!(
            "{} held tuples for up to {}, and acked {} only after the message had timed out. It \
             forgets none, but each is replayed and so done twice.",
            show::task(plan, task),
            show::duration(holder.longest),
            show::counted(count, "tuple")
        );
        text(message, held_remedy())
    });
}

pub(super) fn held_remedy() -> String {
    format!(
        "Set {MAX_SPOUT_PENDING} so low that what the bolt holds is done within the timeout, reset \
         the timeout of tuples that wait, or raise {MESSAGE_TIMEOUT_SECS}."
    )
}
