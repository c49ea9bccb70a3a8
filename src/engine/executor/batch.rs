//! Routes and acks what the calls of a [`Batch`](crate::topology::Batch) have gathered.
//!
//! Nearly every tuple of a run passes through here. Each job has a short loop of its own, whose
//! state fits in registers: choosing the recipients, watching, sending, and acking.

use std::mem;

use smallvec::SmallVec;

use super::call::Call;
use super::emit::{MOST_SENT_IN_A_STEP, note_sent};
use super::state::State;
use crate::engine::digest::Operation;
use crate::engine::environment::Environment;
use crate::engine::random::mix;
use crate::engine::router::{Recipient, Route};
use crate::engine::{AckerInput, Emission, EventKinds};
use crate::topology::{
    Address, Anchor, Anchors, BatchOutput, GatheredEmit, GatheredStream, Gatherer, Lineage, RootId,
    Tuple, TupleId, Values,
};

/// The streams of an executor whose emits can wait for the end of a batch.
pub(super) fn gathered_streams(env: &Environment, state: &State) -> Vec<GatheredStream> {
    let schemas = &env.plan.streams[env.plan.nodes[state.node].streams.clone()];
    let streams = schemas.iter().zip(&state.outputs).enumerate();
    let mut gathered: Vec<_> = streams
        .filter(|(_, (_, routes))| routes.iter().all(Route::chooses_by_itself))
        // A wider stream could pass the limit on one call, which only single emits check.
        .filter(|(_, (_, routes))| copies_of(routes) * BatchOutput::EMITS < MOST_SENT_IN_A_STEP)
        .map(|(position, (schema, routes))| GatheredStream {
            id: &schema.stream,
            arity: schema.fields.len(),
            position: position as u32,
            is_default: Some(position) == state.default_output,
            refuses_null: routes.iter().any(Route::refuses_null),
        })
        .collect();
    gathered.sort_by_key(|stream| !stream.is_default);
    gathered
}

impl Call<'_> {
    /// Takes a step for each gathered call. The last step stays open, as that call may go on.
    pub(super) fn route_batch(&mut self, gathered: Gatherer<'_>, may_go_on: bool) {
        let (inputs, output) = (&gathered.inputs[..gathered.calls], gathered.output);
        let (emits, acks) = (&mut output.emits[..gathered.emits], &output.acks);
        let Some((last, earlier)) = inputs.split_last() else { return };
        let acks = if self.honours_acks { acks } else { &[false; BatchOutput::CALLS] };
        self.out.recipients.clear();
        self.out.batch_edges.resize(BatchOutput::CALLS, 0);
        // Emits are routed in runs that share a stream.
        let has_one_stream = self.state.outputs.len() == 1;
        let run_length = |emits: &[GatheredEmit]| match has_one_stream {
            true => emits.len(),
            false => emits.iter().take_while(|it| it.stream == emits[0].stream).count(),
        };
        let mut rest = &*emits;
        while let Some(run @ [_, ..]) = rest.split_off(..run_length(rest)) {
            self.choose_recipients(run);
        }
        if self.state.digests {
            self.digest_calls(inputs, emits, acks);
        }
        if self.out.events.wants(EventKinds::ALL) {
            self.note_calls(inputs, emits, acks);
        }
        if may_go_on {
            self.resume_call(earlier, emits, acks);
        }
        let mut first = 0;
        let mut rest = &mut *emits;
        while let length @ 1.. = run_length(rest)
            && let Some(run) = rest.split_off_mut(..length)
        {
            let copies = copies_of(&self.state.outputs[run[0].stream as usize]);
            match copies {
                0 => run.iter_mut().for_each(|emit| emit.values = Values::default()),
                1 => self.send_run::<true>(run, first, copies),
                _ => self.send_run::<false>(run, first, copies),
            }
            first += length * copies;
        }
        self.sent += first;
        (self.input, self.input_is_settled) = (last.lineage.id, acks[earlier.len()]);
        self.input_edges = self.out.batch_edges[earlier.len()];
        self.ack_inputs(inputs, acks);
        let counters = &mut self.state.task(self.task).counters;
        counters.executed += inputs.len() as u64;
        counters.emitted += emits.len() as u64;
        counters.acked += acks[..inputs.len()].iter().filter(|&&is_acked| is_acked).count() as u64;
        self.steps += earlier.len() as u32;
    }

    /// Appends the recipients of emits that share a stream, emit by emit.
    #[inline]
    fn choose_recipients(&mut self, run: &[GatheredEmit]) {
        let (routes, all) =
            (&mut self.state.outputs[run[0].stream as usize], &mut self.out.recipients);
        let (copies, mut first) = (copies_of(routes), all.len());
        all.resize(first + run.len() * copies, Recipient::default());
        for route in routes {
            route.choose_many(run, &mut all[first..], copies);
            first += route.copies();
        }
    }

    /// The last call may ask where its last emit went, and may send only so much in all.
    #[cold]
    fn resume_call(&mut self, earlier: &[Tuple], emits: &[GatheredEmit], acks: &[bool]) {
        let acked = earlier.iter().zip(acks).filter(|(_, is_acked)| **is_acked);
        let acks_sent: usize = acked.map(|(input, _)| input.lineage.anchors.as_slice().len()).sum();
        let own = emits.iter().filter(|emit| usize::from(emit.call) == earlier.len());
        let mut copies = own.map(|emit| copies_of(&self.state.outputs[emit.stream as usize]));
        let (recipients, of_last_emit) = (&self.out.recipients, copies.next_back().unwrap_or(0));
        let before = recipients.len() - of_last_emit;
        self.sent_before_step = self.sent + acks_sent + before - copies.sum::<usize>();
        let id = |it: &Recipient| self.env.addresses[it.task].id;
        self.out.recipient_ids.extend(recipients[before..].iter().map(id));
    }

    /// Sends so many copies of emits that share a stream, to the recipients from `first` on.
    #[inline(never)]
    fn send_run<const IS_ONE_COPY: bool>(
        &mut self,
        run: &mut [GatheredEmit],
        first: usize,
        copies: usize,
    ) {
        let copies = if IS_ONE_COPY { 1 } else { copies };
        let stream = self.state.first_stream + run[0].stream as usize;
        let (schema, addresses) = (self.env.plan.streams[stream], &self.env.addresses[..]);
        let (source_task, mut id, out) =
            (addresses[self.task].id, self.state.last_id, &mut *self.out);
        for (emit, recipients) in run.iter_mut().zip(out.recipients[first..].chunks_exact(copies)) {
            for (copy, &Recipient { edge, task }) in (1..).zip(recipients) {
                id += 1;
                let room = out.tuples.to(addresses[task].executor);
                let (values, lineage) = (Values::default(), lineage(id, emit.root));
                if let Anchors::One(anchor) = lineage.anchors {
                    out.batch_edges[usize::from(emit.call)] ^= anchor.edge;
                }
                let address = Address { stream, edge, task };
                let sent = room.put(Tuple { schema, source_task, values, lineage, address });
                match copy == copies {
                    true => sent.values.take_from(&mut emit.values),
                    false => sent.values.copy_from(&emit.values),
                }
            }
        }
        self.state.last_id = id;
    }

    /// Tells the ackers of the acked inputs, and keeps the edges of the others for a later ack.
    #[inline(never)]
    fn ack_inputs(&mut self, inputs: &[Tuple], acks: &[bool]) {
        let (out, ackers) = (&mut *self.out, &self.env.acker_executors[..]);
        for ((input, &is_acked), edges) in inputs.iter().zip(acks).zip(&mut out.batch_edges) {
            let (Lineage { id, anchors }, edges) = (&input.lineage, mem::take(edges));
            let mut ack = |it: &Anchor| {
                out.acks.tell_acker(ackers, it.root, AckerInput::Ack, it.edge ^ edges)
            };
            match anchors {
                Anchors::Other(None) => {}
                Anchors::One(anchor) if is_acked => self.sent += ack(anchor),
                _ if is_acked => self.sent += anchors.as_slice().iter().map(ack).sum::<usize>(),
                _ if edges != 0 && *id != self.input => {
                    _ = self.state.anchored_edges.insert(*id, edges)
                }
                _ => {}
            }
        }
    }

    #[inline(never)]
    fn digest_calls(&mut self, inputs: &[Tuple], emits: &[GatheredEmit], acks: &[bool]) {
        let (task, mut emits) = (self.state.task(self.task), emits.iter().peekable());
        let mut digest = task.digest;
        for (call, (input, &is_acked)) in (0..).zip(inputs.iter().zip(acks)) {
            digest.operation(Operation::Input, input.lineage.id.0);
            while let Some(emit) = emits.next_if(|emit| emit.call == call) {
                digest.emit(emit.stream as usize, &emit.values);
            }
            if is_acked {
                digest.operation(Operation::Ack, input.lineage.id.0);
            }
        }
        task.digest = digest;
    }

    #[inline(never)]
    fn note_calls(&mut self, inputs: &[Tuple], emits: &[GatheredEmit], acks: &[bool]) {
        let (task, events, mut id) = (self.task, &mut self.out.events, self.state.last_id);
        let (mut emits, mut recipients) = (emits.iter().peekable(), self.out.recipients.iter());
        for (call, (input, &is_acked)) in (0..).zip(inputs.iter().zip(acks)) {
            if call > 0 {
                events.end_step(self.steps + u32::from(call) - 1);
            }
            events.note_executed(input);
            while let Some(emit) = emits.next_if(|emit| emit.call == call) {
                let stream = self.state.first_stream + emit.stream as usize;
                events.note_emitted(&emit.values, || Emission {
                    task,
                    stream,
                    values: Values::default(),
                    parents: SmallVec::from_buf_and_len([input.id(); 2], emit.is_anchored.into()),
                    message_id: None,
                    root: None,
                    direct_task: None,
                });
                let copies = copies_of(&self.state.outputs[emit.stream as usize]);
                for &recipient in recipients.by_ref().take(copies) {
                    id += 1;
                    note_sent(self.env, events, task, recipient, &lineage(id, emit.root));
                }
            }
            if is_acked {
                events.note_acked(task, &input.lineage);
            }
        }
    }
}

#[inline]
pub(super) fn copies_of(routes: &[Route]) -> usize {
    routes.iter().map(Route::copies).sum()
}

#[inline]
fn lineage(id: u64, root: Option<RootId>) -> Lineage {
    let anchors = root.map_or(Anchors::NONE, |root| Anchors::One(Anchor { root, edge: mix(id) }));
    Lineage { id: TupleId(id), anchors }
}
