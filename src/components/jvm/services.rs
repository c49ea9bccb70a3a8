//! Keeps the JVM's replica of the services up to date, and reads what it changes. The other half is
//! `ServiceLink.java`.

use std::sync::Arc;

use super::wire::{Damaged, Reader, Writer};
use crate::services::{self, Bytes, Header, Record, ServiceEvent, TopicRows};
use crate::topology::RunContext;

/// What one JVM has yet to hear of.
pub(super) struct ServiceFeed {
    /// The engine's, which must not keep the run's own host alive.
    inbox: Arc<parking_lot::Mutex<Vec<ServiceEvent>>>,
    /// Each topic that has rows left, and how many it has been sent.
    topics: Vec<(String, Arc<TopicRows>, u64)>,
}

impl ServiceFeed {
    /// For a new replica, which first gets everything that has happened.
    pub fn new(run: &RunContext) -> Self {
        let services = run.services.lock();
        *run.service_inbox.lock() = services.history().collect();
        let topics = services.topics.iter().map(|(name, it)| (name.clone(), it.rows.clone(), 0));
        Self { inbox: Arc::clone(&run.service_inbox), topics: topics.collect() }
    }

    /// Writes the notices for a request at `now`. Of the rows that are not due, the replica gets
    /// the first, so that it knows how long a consumer must wait.
    pub fn write(&mut self, out: &mut Writer<'_>, now: u64) {
        self.inbox.lock().drain(..).for_each(|event| write_event(out, &event));
        self.topics.retain_mut(|(name, rows, sent)| {
            if sent.checked_sub(1).is_none_or(|last| rows.time_of(last) <= now) {
                let end = rows.len().min(rows.due(now) + 1);
                out.tag(b's').tag(b'w').text(name).count((end - *sent) as usize);
                for number in std::mem::replace(sent, end)..end {
                    let row = rows.row(number);
                    out.count(rows.partition(number)).wide(rows.time_of(number));
                    write_bytes(out, &row.key);
                    write_bytes(out, &row.value);
                }
            }
            *sent < rows.len()
        });
    }
}

fn write_event(out: &mut Writer<'_>, event: &ServiceEvent) {
    match event {
        ServiceEvent::TopicCreated { topic, partitions, .. } => {
            out.tag(b's').tag(b't').text(topic).count(*partitions);
        }
        ServiceEvent::Produced { topic, partition, offset, record, .. } => {
            out.tag(b's').tag(b'p').text(topic).count(*partition).wide(*offset);
            write_bytes(out, &record.key);
            write_bytes(out, &record.value);
            out.wide(record.timestamp.unwrap_or(-1) as u64).count(record.headers.len());
            record.headers.iter().for_each(|it| write_bytes(out.text(&it.key), &it.value));
        }
        ServiceEvent::Committed { topic, partition, group, offset, metadata } => {
            out.tag(b's').tag(b'c').text(topic).count(*partition);
            out.text(group).wide(*offset).text(metadata);
        }
        ServiceEvent::Outage { topic, until } => {
            _ = out.tag(b's').tag(b'o').text(topic).wide(*until)
        }
        ServiceEvent::Requested { id, function, args, time } => {
            out.tag(b's').tag(b'q').wide(*id).text(function).text(args).wide(*time);
        }
        // Either way, no spout may take it again.
        ServiceEvent::Fetched { id, .. } => _ = out.tag(b's').tag(b'f').wide(*id),
        ServiceEvent::Answered { id, .. } => _ = out.tag(b's').tag(b'a').wide(*id),
        ServiceEvent::Positioned { .. }
        | ServiceEvent::Emitting { .. }
        | ServiceEvent::Serving { .. } => {}
    }
}

fn write_bytes(out: &mut Writer<'_>, bytes: &Option<Bytes>) {
    match bytes {
        Some(bytes) => out.count(bytes.len()).bytes.extend_from_slice(bytes),
        None => _ = out.int(-1),
    }
}

pub(super) fn read_event(from: &mut Reader<'_>) -> Result<ServiceEvent, Damaged> {
    let text = |from: &mut Reader<'_>| from.text().map(str::to_owned);
    let optional = |from: &mut Reader<'_>| Ok(Some(from.wide()?).filter(|&it| it != u64::MAX));
    Ok(match from.tag()? {
        b't' => ServiceEvent::TopicCreated {
            topic: text(from)?,
            partitions: from.count()?,
            is_on_demand: from.flag()?,
        },
        b'p' => ServiceEvent::Produced {
            topic: text(from)?,
            partition: from.count()?,
            offset: from.wide()?,
            record: read_record(from)?,
            task: from.int()?.try_into().ok(),
        },
        b'c' => ServiceEvent::Committed {
            topic: text(from)?,
            partition: from.count()?,
            group: text(from)?,
            offset: from.wide()?,
            metadata: text(from)?,
        },
        b'r' => ServiceEvent::Positioned {
            topic: text(from)?,
            partition: from.count()?,
            reader: services::Reader {
                task: from.count()?,
                group: text(from)?,
                position: optional(from)?,
                limit: optional(from)?,
            },
        },
        b'e' => ServiceEvent::Emitting {
            topic: text(from)?,
            partition: from.count()?,
            group: text(from)?,
            offset: from.wide()?,
        },
        b'q' => ServiceEvent::Requested {
            id: from.wide()?,
            function: text(from)?,
            args: text(from)?,
            time: from.wide()?,
        },
        b's' => ServiceEvent::Serving { function: text(from)?, task: from.count()? },
        b'f' => {
            ServiceEvent::Fetched { id: from.wide()?, function: text(from)?, task: from.count()? }
        }
        b'a' => ServiceEvent::Answered {
            id: from.wide()?,
            function: text(from)?,
            result: if from.flag()? { Ok(text(from)?) } else { Err(text(from)?) },
            time: from.wide()?,
        },
        _ => return Err(Damaged),
    })
}

fn read_record(from: &mut Reader<'_>) -> Result<Record, Damaged> {
    let (key, value, timestamp) = (read_bytes(from)?, read_bytes(from)?, from.wide()? as i64);
    let count = from.count()?;
    let header = |_| Ok(Header { key: from.text()?.into(), value: read_bytes(from)? });
    let headers = (0..count).map(header).collect::<Result<_, _>>()?;
    Ok(Record { key, value, timestamp: Some(timestamp), headers })
}

fn read_bytes(from: &mut Reader<'_>) -> Result<Option<Bytes>, Damaged> {
    let Ok(length) = usize::try_from(from.int()?) else { return Ok(None) };
    Ok(Some(from.bytes.split_off(..length).ok_or(Damaged)?.into()))
}
