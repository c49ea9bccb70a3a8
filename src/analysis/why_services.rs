//! Why a spout that reads Kafka emits nothing.

use itertools::Itertools;

use super::findings::Findings;
use super::show;
use crate::engine::World;
use crate::plan::TaskIx;
use crate::services::{Reader, Topic};

/// A task's place in one partition.
struct Seat<'a> {
    name: &'a str,
    topic: &'a Topic,
    partition: usize,
    reader: &'a Reader,
}

fn seats(world: &World, task: TaskIx) -> Vec<Seat<'_>> {
    let mut seats = Vec::new();
    for (name, topic) in &world.services().topics {
        for (partition, state) in topic.partitions.iter().enumerate() {
            let own = state.readers.iter().filter(|reader| reader.task == task.index());
            seats.extend(own.map(|reader| Seat { name, topic, partition, reader }));
        }
    }
    seats
}

impl Findings {
    /// What keeps a spout from the records that are there.
    pub(super) fn obstacle(&self, world: &World, task: TaskIx) -> Option<String> {
        let (seats, now) = (seats(world, task), world.now());
        if let Some(Seat { name, topic, .. }) = seats.iter().find(|it| it.topic.down_until > now) {
            let left = show::duration(topic.down_until - now);
            return Some(format!("topic `{name}` is down for another {left}"));
        }
        let has_one_topic = seats.iter().map(|it| it.name).all_equal();
        seats.iter().find_map(|&Seat { name, partition, reader, .. }| {
            let progress = self.records().progress(name, partition, &reader.group)?;
            let first = progress.oldest_uncommitted();
            let limit = reader.limit.filter(|&it| progress.emitted.saturating_sub(first) >= it)?;
            let of_topic = if has_one_topic { String::new() } else { format!(" of `{name}`") };
            let cause = match progress.failed.range(first..).next() {
                Some((offset, _)) => {
                    format!("offset {offset} of partition {partition}{of_topic} keeps failing")
                }
                None => format!("partition {partition}{of_topic} awaits a commit"),
            };
            Some(format!("{cause}, and {limit} uncommitted offsets is the limit"))
        })
    }

    /// Why its polls bring nothing, if it reads Kafka.
    pub(super) fn lack_of_records(&self, world: &World, task: TaskIx) -> Option<String> {
        let (seats, now, plan) = (seats(world, task), world.now(), world.plan());
        if seats.is_empty() {
            let siblings = plan.nodes[plan.tasks[task].node].tasks.indices();
            let mut topics = world.services().topics.iter();
            let (name, topic) =
                topics.find(|it| it.1.consumers.range(siblings.clone()).count() > 0)?;
            let partitions = show::counted(topic.partitions.len(), "partition");
            return Some(format!("has been given no part of `{name}`, which has {partitions}"));
        }
        if seats.iter().any(|it| it.reader.position < Some(it.topic.end(it.partition, now))) {
            return None;
        }
        let names = show::names(seats.iter().map(|it| it.name).unique());
        let mut clauses = vec![format!("has read its partitions of {names} to the end")];
        clauses.extend(
            seats.iter().find(|it| !it.topic.is_declared && it.topic.len(now) == 0).map(|it| {
                format!("the scenario has no topic `{}`, and nothing has written to it", it.name)
            }),
        );
        let (mut uncommitted, mut retry) = (0, None);
        for Seat { name, partition, reader, .. } in &seats {
            let progress = self.records().progress(name, *partition, &reader.group);
            let Some(progress) = progress.filter(|_| !reader.group.is_empty()) else { continue };
            let first = progress.oldest_uncommitted();
            uncommitted += progress.emitted.saturating_sub(first);
            retry = retry.or(progress.failed.range(first..).next().map(|(offset, failure)| {
                let times = show::counted(failure.times, "time");
                format!("offset {offset} of partition {partition} has failed {times}")
            }));
        }
        clauses.extend(retry);
        clauses.extend((uncommitted > 0).then(|| format!("{uncommitted} uncommitted")));
        let next = seats.iter().filter_map(|it| it.topic.rows.next_after(now)).min();
        clauses.extend(
            next.map(|time| format!("the next row comes in {}", show::duration(time - now))),
        );
        Some(clauses.join("; "))
    }
}
