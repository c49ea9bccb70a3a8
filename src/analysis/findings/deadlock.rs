//! `queue-deadlock`.

use super::log::{Log, text};
use crate::analysis::{show, waits};
use crate::engine::World;
use crate::topology::FindingCode;
use crate::topology::keys::{MAX_SPOUT_PENDING, RECEIVE_BUFFER_SIZE};

/// `last_steps` holds the last step in which each executor sent a tuple.
pub(super) fn conclude(world: &World, last_steps: &[u64], log: &mut Log) {
    let plan = world.plan();
    for members in waits::loops(world) {
        let nodes = || members.iter().map(|&member| plan.executors[member].node);
        let step = members.iter().map(|&member| last_steps[member]).max().unwrap_or(0);
        log.raise(FindingCode::QueueDeadlock, nodes().min().unwrap_or(0), step, || {
            text(
                format!(
                    "Each task of this loop waits for room in the queue of the next: {}. A queue \
                     has room for {}, and these have {} waiting. A task takes no input while it \
                     has tuples to send, so none can ever move again.",
                    waits::show_loop(world, &members),
                    show::counted(plan.policy.queue_capacity, "tuple"),
                    show::list(members.iter().map(|&member| world.queue_len(member)))
                ),
                format!(
                    "Send the feedback through an outside queue that a spout reads, or lower \
                     {MAX_SPOUT_PENDING} until all of the loop's tuples fit in \
                     {RECEIVE_BUFFER_SIZE}."
                ),
            )
        });
        // Whatever timed out in these queues did so because of the deadlock.
        nodes().for_each(|node| log.retract(FindingCode::TimeoutInQueue, node));
    }
}
