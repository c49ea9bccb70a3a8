//! `double-ack` and `ack-before-emit`.

use super::Shared;
use super::log::text;
use crate::analysis::show;
use crate::engine::Event;
use crate::plan::TaskIx;
use crate::topology::{FindingCode, TupleId};

pub(super) fn double_ack(shared: &mut Shared, task: TaskIx, tuple: TupleId, events: &[Event]) {
    shared.log.raise(FindingCode::DoubleAck, shared.node_of(task), shared.at.step, || {
        let what = match super::input_of(events) {
            Some(input) if input.id == tuple => show::row(&input.values),
            _ => "a tuple".into(),
        };
        text(
            format!(
                "{} acked {what} twice. The acker XORs each ack into the tree's ledger, so the \
                 second cancels the first, and the message times out unless its tree was \
                 already complete.",
                show::task(&shared.plan, task)
            ),
            "Ack each tuple exactly once. A BasicBolt acks by itself, and so does a script \
             without `acking: manual`.",
        )
    });
}

/// `earlier` ends with the emit.
pub(super) fn emit_after_ack(shared: &mut Shared, task: TaskIx, earlier: &[Event]) {
    let Some(Event::Emitted(emission)) = earlier.last() else { return };
    shared.log.raise(FindingCode::AckBeforeEmit, shared.node_of(task), shared.at.step, || {
        text(
            format!(
                "{} emitted {} anchored to a tuple that it had already acked. The acker never \
                 hears of the new tuple, so the message is either acked before that is \
                 processed, or times out.",
                show::task(&shared.plan, task),
                show::row(&emission.values)
            ),
            "Emit first, and ack afterwards.",
        )
    });
}
