//! Flink's maps and merges, which pass each tuple on.

use super::call::Call;
use crate::engine::Event;
use crate::engine::message::AddressedTuple;
use crate::engine::queue::Batches;

/// Takes one tuple and sends it along every output.
pub(super) fn receive(
    call: &mut Call<'_>,
    queue: &mut Batches<AddressedTuple>,
    erases_sender: bool,
) -> bool {
    let Some(envelope) = queue.pop(&mut call.out.tuples.spares).map(AddressedTuple::take) else {
        return false;
    };
    let task = envelope.task as usize;
    call.task = task;
    call.state.task(task).counters.executed += 1;
    call.out.events.note(|| Event::Executed { task, tuple: envelope.delivery() });
    call.out.recipients.clear();
    call.out.recipient_ids.clear();
    match call.route(0, &envelope.values, None) {
        Ok(()) => {
            call.state.task(task).counters.emitted += 1;
            let source_task = if erases_sender { 0 } else { envelope.source_task };
            call.send_copies(envelope.values, envelope.stream as usize, source_task, None, &[]);
        }
        Err(error) => call.die_of(error),
    }
    true
}
