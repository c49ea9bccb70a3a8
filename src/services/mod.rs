//! What a topology talks to and what outlives its workers: a Kafka broker and a DRPC server.
//!
//! This is their state at one position in a run's log. The clients' stand-ins work on a replica in
//! the JVM, so that no call has to cross over, and tell every change as a [`ServiceEvent`]. A replay
//! therefore has all of this without a JVM. Times are microseconds on the run's clock.

mod drpc;
mod event;
mod rows;
mod shared_map;
#[cfg(test)]
mod tests;
mod topic;

use std::sync::Arc;

use indexmap::IndexMap;

pub(crate) use drpc::{Drpc, DrpcOutcome, DrpcRequest};
pub(crate) use event::{Bytes, Header, Record, ServiceEvent, ServiceInput, ServiceName};
pub(crate) use rows::{TopicRow, TopicRows};
pub(crate) use topic::{MAX_PARTITIONS, Reader, Topic};

/// A copy shares the records, so checkpoints are cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Services {
    /// Whether Kafka is simulated.
    pub has_kafka: bool,
    /// The scenario's, and then those that clients have created.
    pub topics: IndexMap<String, Topic>,
    pub drpc: Drpc,
}

impl Services {
    pub fn declare_topic(&mut self, name: &str, rows: TopicRows) {
        self.topics.insert(name.to_owned(), Topic::new(Arc::new(rows), true));
    }

    /// On threads, a change may be logged before the creation of its topic.
    fn topic(&mut self, name: &str, partitions: usize) -> &mut Topic {
        if !self.topics.contains_key(name) {
            self.topics.insert(name.to_owned(), Topic::new(Arc::default(), false));
        }
        let topic = &mut self.topics[name];
        topic.grow(partitions);
        topic
    }

    pub fn apply(&mut self, event: &ServiceEvent) {
        match *event {
            ServiceEvent::TopicCreated { ref topic, partitions, is_on_demand } => {
                self.topic(topic, partitions).is_declared |= !is_on_demand;
            }
            ServiceEvent::Produced { ref topic, partition, offset, ref record, task } => {
                let topic = self.topic(topic, partition.saturating_add(1));
                topic.append(partition, offset, record.clone(), task);
            }
            ServiceEvent::Committed { ref topic, partition, ref group, offset, ref metadata } => {
                let topic = self.topic(topic, partition.saturating_add(1));
                topic.commit(partition, group, offset, metadata);
            }
            ServiceEvent::Positioned { ref topic, partition, ref reader } => {
                self.topic(topic, partition.saturating_add(1)).seat(partition, reader);
            }
            ServiceEvent::Outage { ref topic, until } => self.topic(topic, 1).down_until = until,
            ServiceEvent::Emitting { .. } => {}
            ServiceEvent::Requested { id, ref function, ref args, time } => {
                self.drpc.request(id, function, args, time);
            }
            ServiceEvent::Serving { ref function, task } => {
                self.drpc.functions.entry(function.clone()).or_default().insert(task);
            }
            ServiceEvent::Fetched { id, task, .. } => self.drpc.fetch(id, task),
            ServiceEvent::Answered { id, ref result, time, .. } => {
                self.drpc.answer(id, result, time)
            }
        }
    }

    /// What an input from outside the topology does at `now`, or why it cannot be taken.
    pub fn event_of(&self, input: &ServiceInput, now: u64) -> Result<ServiceEvent, String> {
        let named = |name: &str| self.topics.get(name).ok_or(format!("there is no topic `{name}`"));
        Ok(match input.clone() {
            ServiceInput::Produce { topic, record } => {
                let (known, key) = (named(&topic)?, record.key.as_deref());
                let in_turn = known.len(now) as usize % known.partitions.len();
                let partition =
                    key.map_or(in_turn, |key| rows::partition_of(key, known.partitions.len()));
                let offset = known.end(partition, now);
                ServiceEvent::Produced { topic, partition, offset, record, task: None }
            }
            ServiceInput::Outage { topic, span } => {
                let end = now.saturating_add(span);
                let until = if span == 0 { now } else { named(&topic)?.down_until.max(end) };
                named(&topic)?;
                ServiceEvent::Outage { topic, until }
            }
            ServiceInput::Request { function, args } => {
                ServiceEvent::Requested { id: self.drpc.next_id(), function, args, time: now }
            }
        })
    }

    /// A topic that is read, though nobody has declared or written it: probably a misspelling.
    pub fn unknown_topic(&self) -> Option<&str> {
        let is_unknown = |it: &Topic| !it.is_declared && !it.consumers.is_empty() && it.len(0) == 0;
        self.topics.iter().find(|(_, topic)| is_unknown(topic)).map(|(name, _)| &**name)
    }

    /// Its consumers are gone.
    pub fn task_died(&mut self, task: usize) {
        let partitions = self.topics.values_mut().flat_map(|topic| &mut topic.partitions);
        partitions.for_each(|partition| partition.readers.retain(|reader| reader.task != task));
    }

    /// When a row or a request next comes, or one times out. A run does not drain before that.
    pub fn next_input(&self, now: u64) -> Option<u64> {
        let rows = self.topics.values().filter_map(|it| it.rows.next_after(now));
        rows.chain(self.drpc.next_after(now)).min()
    }

    /// The events that bring a new replica up to date, the scenario's rows aside.
    pub fn history(&self) -> impl Iterator<Item = ServiceEvent> {
        let topics = self.topics.iter().flat_map(|(name, topic)| topic.history(name));
        topics.chain(self.drpc.history())
    }
}
