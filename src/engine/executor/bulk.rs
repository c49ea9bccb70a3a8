//! Takes a built-in bolt through many tuples at once, and then routes and acks for all of them.
//!
//! The result is exactly that of single calls, but each loop is short and calls nothing.

use std::mem;
use std::sync::Arc;

use super::call::Call;
use crate::engine::AckerInput;
use crate::engine::digest::Operation;
use crate::engine::message::{AckMessage, AddressedTuple};
use crate::engine::random::mix;
use crate::engine::router::{Choice, Route};
use crate::plan::{Acking, KeyHash};
use crate::topology::{
    Anchor, Anchors, Bolt, Bulk, BulkOutput, Lineage, StreamSchema, TupleId, WordCount,
};

/// So few inputs and their emits stay in the nearest cache between the loops.
const MOST_INPUTS: usize = 192;
const MOST_EMITS: usize = 256;

/// Kept between bulks, so that none allocates.
#[derive(Debug, Default)]
pub(in crate::engine) struct BulkScratch {
    output: BulkOutput,
    /// The task that each emit goes to.
    recipients: Vec<u32>,
    /// For each input, the XOR of the edges anchored to it.
    edges: Vec<u64>,
}

/// Executes some first inputs that are for the current task and of this stream, and returns how
/// many: none, if the bolt or its subscribers need ordinary calls.
#[inline(never)]
pub(super) fn execute(
    call: &mut Call<'_>,
    bolt: &mut dyn Bolt,
    (stream, schema): (u32, &Arc<StreamSchema>),
    inputs: &[AddressedTuple],
    most_sent: usize,
) -> usize {
    let routes = call.state.default_output.map(|at| &call.state.outputs[at].routes[..]);
    if !matches!(routes, None | Some([])) && !matches!(routes, Some([it]) if it.chooses_one()) {
        return 0;
    }
    let (inputs, task) = (&inputs[..inputs.len().min(MOST_INPUTS)], call.task as u32);
    let most_emits = most_sent.saturating_sub(call.out.sent).clamp(1, MOST_EMITS);
    let mut scratch = mem::take(&mut call.out.bulk);
    let output = &mut scratch.output;
    bolt.execute_in_bulk(&mut Bulk { schema, stream, task, inputs, most_emits, output });
    let executed = &inputs[..output.shares.len()];
    if !executed.is_empty() {
        account(call, executed, output);
        scratch.edges.resize(executed.len(), 0);
        if let Some(position) = call.state.default_output {
            forward(call, position, executed, &mut scratch);
        }
        acknowledge(call, executed, &scratch.edges);
        scratch.edges.clear();
        scratch.output.emits.clear();
        scratch.output.shares.clear();
    }
    call.out.bulk = scratch;
    executed.len()
}

/// Brings the task's counters and digest up to date.
fn account(call: &mut Call<'_>, inputs: &[AddressedTuple], output: &BulkOutput) {
    let heeds_acks = call.env.plan.policy.acking != Acking::Ignored;
    let (digests, position) = (call.state.digests, call.state.default_output.unwrap_or(0));
    let arity = call.state.outputs.get(position).map_or(0, |output| output.arity);
    let task = call.state.task(call.task);
    task.counters.executed += inputs.len() as u64;
    task.counters.emitted += output.emits.len() as u64;
    task.counters.acked += if heeds_acks { inputs.len() as u64 } else { 0 };
    if !digests {
        return;
    }
    let (mut digest, mut emits) = (task.digest, output.emits.iter());
    for (input, &share) in inputs.iter().zip(&output.shares) {
        digest.operation(Operation::Input, input.id().0);
        emits.by_ref().take(share).for_each(|emit| digest.word_count(position, emit, arity));
        if heeds_acks {
            digest.operation(Operation::Ack, input.id().0);
        }
    }
    task.digest = digest;
}

/// The usual groupings each get a loop of their own.
#[inline(never)]
fn choose(route: &mut Route, arity: usize, emits: &[WordCount], recipients: &mut Vec<u32>) {
    let (first, tasks) = (route.first_task, route.tasks);
    recipients.clear();
    match &mut route.choice {
        Choice::Hash { key, hash } if key[..] == [0] => {
            let rule: KeyHash = *hash;
            let place = |emit: &WordCount| rule.place_one(emit.word.java_hash(), tasks);
            recipients.extend(emits.iter().map(|emit| (first + place(emit)) as u32));
        }
        Choice::LoadAware(shuffle) => shuffle.choose_many(emits.len(), first, recipients),
        _ => {
            let chosen = emits.iter().filter_map(|emit| route.choose_one(&emit.values(arity)));
            recipients.extend(chosen.map(|recipient| recipient.task));
        }
    }
}

/// Sends the emits on the stream at `position`, if anyone reads it.
#[inline(never)]
fn forward(
    call: &mut Call<'_>,
    position: usize,
    inputs: &[AddressedTuple],
    scratch: &mut BulkScratch,
) {
    let BulkScratch { output: BulkOutput { emits, shares }, recipients, edges } = scratch;
    let output = &mut call.state.outputs[position];
    let Some(route) = output.routes.first_mut() else { return };
    let (arity, edge) = (output.arity.min(2), route.edge as u32);
    choose(route, arity, emits, recipients);
    let (source_task, stream) =
        (call.state.task(call.task).id, (call.state.first_stream + position) as u32);
    let (addresses, outbox) = (&call.env.addresses[..], &mut call.out.tuples);
    let (mut id, mut emits) = (call.state.last_id, emits.iter().zip(recipients.iter()));
    for ((input, &share), anchored) in inputs.iter().zip(shares.iter()).zip(edges) {
        let root = input.lineage.anchors.only().map(|anchor| anchor.root);
        for (&emit, &task) in emits.by_ref().take(share) {
            id += 1;
            let anchor = root.map(|root| Anchor { root, edge: mix(id) });
            *anchored ^= anchor.map_or(0, |anchor| anchor.edge);
            outbox.send(
                addresses[task as usize].executor as usize,
                #[inline(always)]
                move || AddressedTuple {
                    values: emit.values(arity),
                    lineage: Lineage {
                        id: TupleId(id),
                        anchors: anchor.map_or(Anchors::NONE, Anchors::One),
                    },
                    source_task,
                    stream,
                    edge,
                    task,
                },
            );
        }
    }
    call.out.sent += recipients.len();
    call.state.last_id = id;
}

#[inline(never)]
fn acknowledge(call: &mut Call<'_>, inputs: &[AddressedTuple], edges: &[u64]) {
    let ack = |(input, edges): (&AddressedTuple, &u64)| {
        input.lineage.anchors.only().map(|anchor| (anchor.root, anchor.edge ^ edges))
    };
    let (acks, input) = (inputs.iter().zip(edges).filter_map(ack), AckerInput::Ack);
    if let [acker] = call.env.acker_executors[..] {
        let acks = acks.map(|(root, value)| AckMessage::Tree { root, input, value });
        call.out.sent += call.out.acks.send_all(acker, acks);
    } else {
        acks.for_each(|(root, value)| call.tell_acker(root, input, value));
    }
}
