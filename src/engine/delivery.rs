//! How a turn borrows from the world and becomes part of it: delivery and backpressure.

use std::mem;

use super::environment::Environment;
use super::executor::{Body, Executor};
use super::faults::FaultCounts;
use super::message::AddressedTuple;
use super::queue::ReceiveQueue;
use super::scrap::discard;
use super::turn_buffers::TurnBuffers;
use super::world::Progress;
use super::{Micros, Observer, Status, Step, Turn, Work};
use crate::plan::{ExecutorIx, Plan};

/// A run ends with status `limit` when its queues hold more tuples, or its acking tables more
/// entries. Either takes about 400 MB.
pub(super) const MOST_QUEUED: usize = 4_000_000;
pub(super) const MOST_TRACKED: usize = 2_000_000;

/// More than a turn of ordinary calls makes. The room for a larger burst is given back.
const MOST_KEPT_EVENTS: usize = 1 << 16;

/// The shared part of a world, which turns borrow from and report back to.
pub(super) struct SharedState<'a> {
    pub env: &'a Environment,
    pub queues: &'a mut Queues,
    pub fault_counts: &'a mut [Option<Box<FaultCounts>>],
    pub progress: &'a mut Progress,
}

impl SharedState<'_> {
    /// Hands `out` what a turn of this executor needs.
    #[inline]
    pub fn lend(
        &mut self,
        executor: &Executor,
        out: &mut TurnBuffers,
        observer: &(impl Observer + ?Sized),
    ) {
        out.events.wanted = observer.wants();
        if executor.state.has_faults {
            out.fault_counts = self.fault_counts[executor.state.node].take();
        }
    }

    /// Makes a turn part of the run: its input is gone, its output delivered, its steps numbered.
    #[inline(always)]
    pub fn commit(
        &mut self,
        executor: &Executor,
        turn: Turn,
        time: Micros,
        out: &mut TurnBuffers,
        observer: &mut (impl Observer + ?Sized),
    ) {
        if turn.work == Work::Receive {
            let messages = &mut self.queues.by_executor[turn.executor].messages;
            match executor.body {
                Body::Bolt(_) | Body::Relay { .. } => {
                    messages.tuples.tidy(&mut out.tuples.spares);
                    messages
                        .tuples
                        .last_read(turn.steps as usize)
                        .iter_mut()
                        .for_each(AddressedTuple::release);
                }
                Body::Spout(_) | Body::Acker(_) => messages.acks.tidy(&mut out.acks.spares),
            }
            self.queues.remove(turn.executor, turn.steps as usize);
        }
        if executor.state.has_faults {
            self.fault_counts[executor.state.node] = out.fault_counts.take();
        }
        self.deliver(executor, time, out);
        let mut start = 0;
        for (number, &end) in (self.progress.steps + 1..).zip(&out.events.step_ends) {
            let step = Step { number, time, executor: Some(turn.executor) };
            observer.step(&step, &out.events.list[start..end]);
            start = end;
        }
        out.events.step_ends.clear();
        discard(&mut out.events.list);
        if out.events.list.capacity() > MOST_KEPT_EVENTS {
            out.events.list = Vec::new();
        }
        self.progress.advance(turn.steps.into(), time, turn.executor as u64);
    }

    /// Moves what an executor sent into the queues, and notes what it asks of the whole run.
    #[inline(always)]
    pub fn deliver(&mut self, sender: &Executor, time: Micros, out: &mut TurnBuffers) {
        let (env, queues, from) = (self.env, &mut *self.queues, sender.state.executor);
        out.tuples.flush(
            #[inline(always)]
            |to, batch| {
                if !env.is_down(to) {
                    queues.add(to, batch.len()).messages.tuples.append(batch);
                    queues.halt_if_full(&env.plan, from, to);
                }
            },
        );
        out.acks.flush(
            #[inline(always)]
            |to, batch| {
                if !env.is_down(to) {
                    queues.add(to, batch.len()).messages.acks.append(batch);
                    // A spout's queue is bounded by what it has pending, so an acker never waits.
                    if !matches!(sender.body, Body::Acker(_)) && to != from {
                        queues.halt_if_full(&env.plan, from, to);
                    }
                }
            },
        );
        if !out.ticks.is_empty() {
            queues.add(from, out.ticks.len()).messages.tuples.append(&mut out.ticks);
        }
        (out.sent, out.sent_before_step) = (0, 0);
        if !out.component_faults.is_empty() {
            self.progress.timed_faults.extend(out.component_faults.drain(..).map(|it| (time, it)));
        }
        if let Some(downtime) = sender.state.death {
            self.progress.deaths.push((env.plan.executors[from].worker, downtime));
        }
        let tracked = sender.tracked();
        queues.tracked =
            queues.tracked + tracked - mem::replace(&mut queues.by_executor[from].tracked, tracked);
        if queues.total > MOST_QUEUED || queues.tracked > MOST_TRACKED {
            self.progress.forced_end.get_or_insert(Status::Limit);
        }
    }
}

/// Every executor's queue, and who waits for room in which.
#[derive(Clone, Debug)]
pub(super) struct Queues {
    pub by_executor: Vec<ReceiveQueue>,
    /// For each executor, the receivers that halt it.
    pub blocked_by: Vec<Vec<ExecutorIx>>,
    pub total: usize,
    /// The entries of all acking tables.
    pub tracked: usize,
    /// Executors that got messages or room, for the driver to look at.
    pub woken: Vec<ExecutorIx>,
}

impl Queues {
    #[inline]
    fn add(&mut self, receiver: ExecutorIx, messages: usize) -> &mut ReceiveQueue {
        let queue = &mut self.by_executor[receiver];
        if queue.len() == 0 {
            self.woken.push(receiver);
        }
        queue.arrived += messages as u64;
        self.total += messages;
        queue
    }

    #[inline(always)]
    fn halt_if_full(&mut self, plan: &Plan, sender: ExecutorIx, receiver: ExecutorIx) {
        if self.by_executor[receiver].len() > plan.policy.queue_capacity {
            self.halt(plan, sender, receiver);
        }
    }

    #[inline(never)]
    fn halt(&mut self, plan: &Plan, sender: ExecutorIx, receiver: ExecutorIx) {
        let queue = &mut self.by_executor[receiver];
        let freed_at = queue.arrived.saturating_sub(plan.policy.queue_resume as u64);
        match queue.waiters.iter_mut().find(|(waiter, _)| *waiter == sender) {
            Some(waiter) => waiter.1 = freed_at,
            None => {
                queue.waiters.push((sender, freed_at));
                self.blocked_by[sender].push(receiver);
            }
        }
    }

    /// Accounts for messages that have left a queue, and frees the senders that now have room.
    #[inline(always)]
    pub fn remove(&mut self, receiver: ExecutorIx, messages: usize) {
        let queue = &mut self.by_executor[receiver];
        queue.taken += messages as u64;
        self.total -= messages;
        if queue.waiters.iter().any(|(_, freed_at)| *freed_at <= queue.taken) {
            self.free_waiters(receiver);
        }
    }

    #[inline(never)]
    fn free_waiters(&mut self, receiver: ExecutorIx) {
        let queue = &mut self.by_executor[receiver];
        let taken = queue.taken;
        queue.waiters.retain(|&(sender, freed_at)| {
            if freed_at <= taken {
                self.blocked_by[sender].retain(|&blocker| blocker != receiver);
                self.woken.push(sender);
            }
            freed_at > taken
        });
    }
}
