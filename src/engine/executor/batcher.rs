//! Holds back what an executor sends until a batch is full or a flush is due, as JStorm does, and
//! Storm with a `topology.producer.batch.size`.
//!
//! A step routes its emits as ever. What it leaves in the outbox is then moved here, so an executor
//! that does not batch runs none of this.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::batch::copies_of;
use super::call::Call;
use super::state::Pending;
use super::{Body, Executor, Quota};
use crate::engine::environment::Environment;
use crate::engine::event_buffer::EventBuffer;
use crate::engine::message::AckMessage;
use crate::engine::queue::Messages;
use crate::engine::setup::NEVER;
use crate::engine::turn_buffers::TurnBuffers;
use crate::engine::{AckerInput, Event, Loss, Micros, Random, Work, micros};
use crate::plan::{BatchBy, Batching, ExecutorIx, Partitioner, StreamIx, TaskIx};
use crate::topology::{RootId, Tuple};

#[derive(Clone)]
pub(in crate::engine) struct Batcher {
    pub batching: Batching,
    /// Flushes fall due at every interval after this time.
    timer_start: Micros,
    /// None is empty.
    batches: BTreeMap<Key, Vec<Held>>,
    /// JStorm: spout messages whose tuples are held, each with the XOR of their edges. They become
    /// pending only as those are sent, so the pending gate does not count them.
    pub unsent: FxHashMap<RootId, (Pending, u64)>,
    /// What the current turn has let go.
    released: Vec<Held>,
}

/// Which batch a message joins. A flush sends them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Local(ExecutorIx),
    /// Direct emits have a batch for each task.
    Stream(StreamIx, Option<TaskIx>),
    /// Acks go ahead of earlier fails. An acker has batches for each spout.
    Verdicts {
        are_fails: bool,
        spout: Option<ExecutorIx>,
    },
    /// Storm batches what comes from another worker on the thread that receives it, which no flush
    /// reaches.
    Remote(ExecutorIx),
}

const FIRST_UNFLUSHED: Key = Key::Remote(ExecutorIx::new(0));

#[derive(Clone)]
struct Held {
    /// `None` once the message is lost. It still fills its batch.
    to: Option<ExecutorIx>,
    message: Message,
}

#[derive(Clone)]
enum Message {
    Tuple(Tuple),
    Ack(AckMessage),
}

impl Batcher {
    pub fn new(batching: Batching, now: Micros, random: &mut Random) -> Self {
        // A Storm worker has one timer, whereas those of JStorm's tasks are out of step.
        let offset = batching.interval.filter(|_| batching.by == BatchBy::Stream);
        let timer_start = now + offset.map_or(0, |interval| random.between(0, micros(interval)));
        let (batches, unsent, released) = Default::default();
        Self { batching, timer_start, batches, unsent, released }
    }

    /// When the batches must next be flushed, if any can be.
    fn next_flush(&self, now: Micros) -> Option<Micros> {
        self.batches.range(..FIRST_UNFLUSHED).next()?;
        let interval = micros(self.batching.interval?);
        Some(self.timer_start + (now.saturating_sub(self.timer_start) / interval + 1) * interval)
    }

    /// How many messages it holds.
    pub fn len(&self) -> usize {
        self.batches.values().map(Vec::len).sum()
    }

    pub fn tuples(&self) -> impl Iterator<Item = &Tuple> {
        self.batches.values().flatten().filter_map(|held| match &held.message {
            Message::Tuple(tuple) => Some(tuple),
            Message::Ack(_) => None,
        })
    }

    /// Loses what it holds for the receivers that `picks`.
    pub fn lose(&mut self, events: &mut EventBuffer, picks: impl Fn(ExecutorIx) -> bool) {
        for Held { to, message } in self.batches.values_mut().flatten() {
            if let (Some(_), Message::Tuple(lost)) = (to.take_if(|to| picks(*to)), message) {
                let (task, tuple) = (lost.task(), lost.id());
                events.note(|| Event::Lost { task, tuple, cause: Loss::Crash });
            }
        }
    }

    /// The batch that a message joins, and how many messages fill that.
    fn place(&self, call: &Call<'_>, to: ExecutorIx, message: &Message) -> Option<(Key, usize)> {
        let (plan, state, size) = (&call.env.plan, &*call.state, self.batching.size);
        match (self.batching.by, message) {
            (_, Message::Ack(AckMessage::Rotate)) => None,
            (BatchBy::Receiver, _) => {
                let is_local = plan.executors[to].worker == plan.executors[state.executor].worker;
                Some((if is_local { Key::Local(to) } else { Key::Remote(to) }, size))
            }
            (BatchBy::Stream, Message::Tuple(tuple)) => {
                let stream = tuple.address.stream;
                Some(match plan.edges[tuple.address.edge].partitioner {
                    Partitioner::Direct => (Key::Stream(stream, Some(tuple.task())), size),
                    _ => {
                        let copies = copies_of(&state.outputs[stream - state.first_stream]);
                        (Key::Stream(stream, None), size.saturating_mul(copies))
                    }
                })
            }
            (BatchBy::Stream, Message::Ack(AckMessage::Tree { input, .. })) => {
                let spout = call.env.acker_executors.contains(&state.executor).then_some(to);
                Some((Key::Verdicts { are_fails: *input == AckerInput::Fail, spout }, size))
            }
        }
    }

    fn add(&mut self, call: &Call<'_>, to: ExecutorIx, message: Message) {
        let place = self.place(call, to, &message);
        let held = Held { to: (!call.env.is_down(to)).then_some(to), message };
        let Some((key, size)) = place else { return self.released.push(held) };
        let batch = self.batches.entry(key).or_default();
        // Storm notices a full batch only when one more message comes.
        if batch.len() >= size {
            self.released.append(batch);
        }
        batch.push(held);
        if batch.len() >= size && self.batching.by == BatchBy::Stream {
            self.released.extend(self.batches.remove(&key).into_iter().flatten());
        }
    }

    /// Takes over what a step has sent, and lets go of the batches that are full, or of all.
    fn end_step(&mut self, call: &mut Call<'_>, flushes: bool) {
        let (mut tuples, mut acks, first) = (Vec::new(), Vec::new(), self.released.len());
        call.out.tuples.flush(|to, batch| tuples.extend(batch.drain(..).map(|it| (to, it))));
        call.out.acks.flush(|to, batch| acks.extend(batch.drain(..).map(|it| (to, it))));
        // Ids rise with each emit, whereas the outbox is in the order of receivers.
        tuples.sort_unstable_by_key(|(_, tuple)| tuple.id());
        tuples.into_iter().for_each(|(to, tuple)| self.add(call, to, Message::Tuple(tuple)));
        acks.into_iter().for_each(|(to, ack)| self.add(call, to, Message::Ack(ack)));
        if flushes {
            let flushed = self.batches.extract_if(..FIRST_UNFLUSHED, |_, _| true);
            self.released.extend(flushed.flat_map(|(_, batch)| batch));
        }
        self.make_pending(call, first);
        let earlier = call.state.next_flush;
        call.state.next_flush = self.next_flush(call.now).map_or(NEVER, |due| due.min(earlier));
    }

    /// Tells the ackers of the spout messages among those released, from `first` on.
    fn make_pending(&mut self, call: &mut Call<'_>, first: usize) {
        for held in &self.released[first..] {
            if let Message::Tuple(tuple) = &held.message
                && let [anchor] = tuple.lineage.anchors.as_slice()
                && let Some((message, edges)) = self.unsent.remove(&anchor.root)
            {
                call.make_pending(anchor.root, message, edges);
            }
        }
        call.out.acks.flush(|to, inits| {
            let held = |init| Held { to: Some(to), message: Message::Ack(init) };
            self.released.extend(inits.drain(..).map(held));
        });
    }
}

impl Executor {
    /// Takes its steps one at a time, since a batch that leaves can shut a spout's gate.
    #[inline(never)]
    pub(super) fn take_batching_turn(
        &mut self,
        env: &Environment,
        messages: &mut Messages,
        out: &mut TurnBuffers,
        now: Micros,
        work: Work,
        quota: Quota,
    ) -> u32 {
        let call = &mut Call::new(env, &mut self.state, out, now);
        while quota.allows(call) {
            let steps = call.steps + 1;
            let flushes = work == Work::Timer && call.state.next_flush <= now;
            if flushes {
                call.out.events.note(|| Event::Flushed);
                call.state.next_flush = NEVER;
                call.state.outputs.iter_mut().flatten().for_each(|route| route.end_batch());
                call.end_step();
            } else {
                self.body.take_steps(call, messages, work, Quota { steps, ..quota });
            }
            if call.steps < steps {
                break;
            }
            self.body.hold_output(call, flushes);
        }
        call.send_released();
        call.steps
    }
}

impl Body {
    /// Puts what a step has sent into its batches, if the executor has any.
    pub(in crate::engine) fn hold_output(&mut self, call: &mut Call<'_>, flushes: bool) {
        let Some(mut batcher) = call.state.batcher.take() else { return };
        batcher.end_step(call, flushes);
        call.state.batcher = Some(batcher);
        if let Self::Spout(spouts) = self {
            spouts.watch_gate(call);
        }
    }
}

impl Call<'_> {
    /// Puts the batches that were let go back into the outbox, for delivery.
    pub(in crate::engine) fn send_released(&mut self) {
        for held in self.state.batcher.iter_mut().flat_map(|it| it.released.drain(..)) {
            match (held.to, held.message) {
                (Some(to), Message::Tuple(tuple)) => _ = self.out.tuples.to(to).put(tuple),
                (Some(to), Message::Ack(ack)) => _ = self.out.acks.to(to).put(ack),
                (None, _) => {}
            }
        }
    }
}
