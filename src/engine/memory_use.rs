//! Ends a run that has outgrown the memory budget, and names the part of it that grew.

use super::executor::{Body, Executor};
use super::message::AckMessage;
use super::{Observer, Status, World};
use crate::memory::{Holder, Monitor, Usage, tuple_bytes, value_bytes};
use crate::plan::NodeIx;

/// An entry of an acking table, with the room that its map keeps free.
const TRACKED_BYTES: u64 = 128;
/// A replayed run knows no budget. It names a holder of this size as the cause of its `limit`.
const NOTABLE_BYTES: u64 = 64 << 20;

/// Gives the bytes that an executor holds in one way.
type Estimate = fn(&World, &Executor) -> u64;

const ESTIMATES: [(&str, Estimate); 3] =
    [("the queue of", queued), ("the pending messages of", pending), ("the state of", state)];

fn queued(world: &World, executor: &Executor) -> u64 {
    let messages = &world.queues.by_executor[executor.state.executor].messages;
    let acks = messages.acks.iter().count() * size_of::<AckMessage>();
    let batched = executor.state.batcher.iter().flat_map(|batcher| batcher.tuples());
    acks as u64 + tuple_bytes(messages.tuples.iter().chain(batched).map(|tuple| tuple.values()))
}

fn pending(_: &World, executor: &Executor) -> u64 {
    let ids = executor.state.pending.iter().map(|(_, message, _)| &message.id);
    executor.tracked() as u64 * TRACKED_BYTES + value_bytes(ids)
}

fn state(_: &World, executor: &Executor) -> u64 {
    match &executor.body {
        Body::Bolt(bolts) => {
            let held = bolts.instances.iter().flat_map(|it| &it.0).map(|bolt| bolt.held_bytes());
            held.sum::<u64>() + tuple_bytes(bolts.under_way.values().map(|tuple| &tuple.values[..]))
        }
        Body::Spout(spouts) => {
            spouts.instances.iter().flat_map(|it| &it.0).map(|spout| spout.held_bytes()).sum()
        }
        Body::Acker(_) | Body::Relay { .. } => 0,
    }
}

impl World {
    /// Ends the run with status `limit` if the excess is its doing. All threads must be stopped.
    pub(super) fn enforce_budget(
        &mut self,
        usage: Usage,
        monitor: &mut Monitor,
        observer: &mut dyn Observer,
    ) {
        if self.status().is_some() {
            return;
        }
        let (own, observed) = (Vec::from_iter(self.holders()), observer.held_memory());
        let held = own.iter().chain(&observed).map(|holder| holder.bytes).sum();
        // An observer's values may be the very ones that a queue holds, so it must be well ahead.
        let largest = own.into_iter().max();
        let is_ahead = |it: &Holder| largest.as_ref().is_none_or(|own| it.bytes > 2 * own.bytes);
        let largest = observed.filter(is_ahead).or(largest);
        if monitor.must_end(usage, held) {
            self.progress.over_budget = Some(usage.cause(largest));
            self.finish(Status::Limit, observer);
        }
    }

    /// Why the run has status `limit`, if memory is the reason.
    pub(super) fn memory_cause(&self) -> Option<String> {
        let notable = || self.holders().max().filter(|holder| holder.bytes > NOTABLE_BYTES);
        self.progress.over_budget.clone().or_else(|| Some(notable()?.to_string()))
    }

    fn holders(&self) -> impl Iterator<Item = Holder> {
        let holder = move |node: NodeIx, (kind, estimate): (&str, Estimate)| {
            let node = &self.plan().nodes[node];
            let executors = self.executors[node.executors.clone()].iter().flatten();
            let bytes = executors.map(|executor| estimate(self, executor)).sum();
            Holder { bytes, name: format!("{kind} `{}`", node.name) }
        };
        let topics = self.services().topics.iter().map(|(name, topic)| Holder {
            bytes: topic.held_bytes(),
            name: format!("the topic `{name}`"),
        });
        self.plan()
            .nodes
            .ixs()
            .flat_map(move |node| ESTIMATES.map(|it| holder(node, it)))
            .chain(topics)
    }
}
