//! `double-ack` and `ack-before-emit`.

use super::context::Context;
use super::log::text;
use crate::analysis::show;
use crate::engine::{Delivery, Emission};
use crate::plan::TaskIx;
use crate::topology::FindingCode;

/// `input` is the tuple, if this step executed it.
pub(super) fn double_ack(context: &mut Context, task: TaskIx, input: Option<&Delivery>) {
    context.raise(FindingCode::DoubleAck, task, |plan| {
        let message = format!(
            "{} acked {} twice. The acker XORs each ack into the tree's ledger, so the second \
             cancels the first, and the message times out unless its tree was already complete.",
            show::task(plan, task),
            input.map_or("a tuple".into(), |input| show::row(&input.values))
        );
        let remedy = "Ack each tuple exactly once. A BasicBolt acks by itself, and so does a script \
                      without `acking: manual`.";
        text(message, remedy)
    });
}

pub(super) fn emit_after_ack(context: &mut Context, emit: &Emission) {
    context.raise(FindingCode::AckBeforeEmit, emit.task, |plan| {
        let message = format!(
            "{} emitted {} anchored to a tuple that it had already acked. The acker never hears of \
             the new tuple, so the message is either acked before that is processed, or times out.",
            show::task(plan, emit.task),
            show::row(&emit.values)
        );
        text(message, "Emit first, and ack afterwards.")
    });
}
