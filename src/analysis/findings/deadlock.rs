//! `queue-deadlock`.

use super::context::{FindingLog, text};
use crate::analysis::{show, waits};
use crate::engine::World;
use crate::topology::FindingCode;
use crate::topology::keys::{MAX_SPOUT_PENDING, RECEIVE_BUFFER_SIZE};

/// `last_sent` holds the last step in which each task sent a tuple.
pub(super) fn conclude(world: &World, last_sent: &[u64], log: &mut FindingLog) {
    let plan = world.plan();
    for members in waits::loops(world) {
        let tasks = || members.iter().flat_map(|&member| plan.executors[member].tasks.clone());
        let step = tasks().map(|task| last_sent[task]).max().unwrap_or(0);
        let message = format!(
            "Each task of this loop waits for room in the queue of the next: {}. A queue has room \
             for {}, and these have {} waiting. A task takes no input while it has tuples to \
             send, so none can ever move again.",
            waits::show_loop(world, &members),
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
