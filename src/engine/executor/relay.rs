//! Flink's maps and merges, which pass each tuple on.

use super::call::Call;
use crate::engine::queue::Batches;
use crate::topology::Tuple;

/// Takes one tuple and sends it along every output.
pub(super) fn step(call: &mut Call<'_>, queue: &mut Batches<Tuple>, erases_sender: bool) -> bool {
    let Some(mut tuple) = queue.pop(&mut call.out.tuples.spares) else { return false };
    let task = tuple.task();
    call.task = task;
    call.state.task(task).counters.executed += 1;
    call.out.events.note_executed(&tuple);
    call.out.recipient_ids.clear();
    match call.route(0, &tuple.values, None) {
        Ok(()) => {
            call.state.task(task).counters.emitted += 1;
            let source_task = if erases_sender { 0 } else { tuple.source_task };
            call.send_copies(&mut tuple.values, tuple.address.stream, source_task, None, &[]);
        }
        Err(error) => call.die_of(error),
    }
    true
}
