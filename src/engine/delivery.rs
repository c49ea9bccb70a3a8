//! How a turn borrows from the world and becomes part of it: delivery and backpressure.

use std::mem;

use super::environment::Environment;
use super::executor::{Body, Executor};
use super::faults::FaultCounts;
use super::queue::ReceiveQueue;
use super::turn_buffers::TurnBuffers;
use super::world::Progress;
use super::{Micros, Status, Step, Turn, Work};
use crate::plan::{ExecutorIx, Plan};

/// A run ends with status `limit` when its queues hold more tuples, or its acking tables more
/// entries. Either takes about 400 MB.
pub(super) const MOST_QUEUED: usize = 4_000_000;
pub(super) const MOST_TRACKED: usize = 2_000_000;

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
    pub fn lend(&mut self, executor: &Executor, out: &mut TurnBuffers) {
        if executor.state.has_faults {
            out.fault_counts = self.fault_counts[executor.state.node].take();
        }
    }

    /// Makes a turn part of the run: its input is gone and its output delivered. Returns its first
    /// step, which only now has a number.
    #[inline(always)]
    pub fn commit(
        &mut self,
        executor: &Executor,
        turn: Turn,
        time: Micros,
        out: &mut TurnBuffers,
    ) -> Step {
        if turn.work == Work::Receive {
            self.queues.remove(turn.executor, turn.steps as usize);
        }
        if executor.state.has_faults {
            self.fault_counts[executor.state.node] = out.fault_counts.take();
        }
        self.deliver(executor, time, out);
        let number = self.progress.steps + 1;
        self.progress.advance(turn.steps.into(), time, turn.executor.index() as u64);
        Step { number, time, executor: Some(turn.executor) }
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
        if !out.component_faults.is_empty() {
            self.progress.timed_faults.extend(out.component_faults.drain(..).map(|it| (time, it)));
        }
        if !out.woken_tasks.is_empty() {
            self.progress.woken_tasks.append(&mut out.woken_tasks);
        }
        if mem::take(&mut out.is_killed) {
            self.progress.forced_end.get_or_insert(Status::Drained);
            self.progress.is_killed = true;
        }
        if !out.service_events.is_empty() {
            out.service_events.drain(..).for_each(|event| self.progress.services.apply(&event));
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

    /// Thousands may wait for one acker, so the sender's own short list is asked first.
    #[inline(never)]
    fn halt(&mut self, plan: &Plan, sender: ExecutorIx, receiver: ExecutorIx) {
        let is_waiting = self.by_executor[sender].blocked_by.contains(&receiver);
        let queue = &mut self.by_executor[receiver];
        let freed_at = queue.arrived.saturating_sub(plan.policy.queue_resume as u64);
        if !is_waiting {
            queue.waiters.push((sender, freed_at));
            self.by_executor[sender].blocked_by.push(receiver);
        } else if let Some(waiter) = queue.waiters.iter_mut().find(|it| it.0 == sender) {
            waiter.1 = freed_at;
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
        let (taken, mut waiters) = (queue.taken, mem::take(&mut queue.waiters));
        waiters.retain(|&(sender, freed_at)| {
            if freed_at <= taken {
                self.by_executor[sender].blocked_by.retain(|&blocker| blocker != receiver);
                self.woken.push(sender);
            }
            freed_at > taken
        });
        self.by_executor[receiver].waiters = waiters;
    }
}
