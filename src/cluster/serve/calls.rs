//! Turns the cluster's messages into calls of the component, and fires a bolt's timers.

use std::time::Duration;
use std::{io, thread};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::host::ShellHost;
use super::saved::Saved;
use super::{Result, ServeError};
use crate::components::framing::{FrameError, read_frame};
use crate::topology::{
    Bolt, ComponentResult, Host, Lineage, OutputCollector, Spout, SpoutOutputCollector,
    StreamSchema, Subscription, TICK_STREAM, TaskId, TopologyContext, Tuple, Value,
};

/// More than the Flink job sends between two of its reads, so the two never wait on each other.
/// Beyond this, a slow bolt holds back Storm's sender.
const INBOX_CAPACITY: usize = 512;
const HEARTBEAT_STREAM: &str = "__heartbeat";
const SAVE_STREAM: &str = "__save";
/// How often a timer, or what an outside program said between calls, is looked for.
const TIMER_RESOLUTION: Duration = Duration::from_millis(10);

/// What Storm's `ShellBolt` sends.
#[derive(Deserialize, Serialize)]
pub(super) struct Delivery {
    pub id: Option<Json>,
    pub comp: Option<String>,
    pub stream: String,
    pub task: TaskId,
    pub tuple: Vec<Json>,
}

/// What Storm's `ShellSpout` sends, and the last two a Flink job.
#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
enum Request {
    Next { polls: Option<usize> },
    Ack { id: u64 },
    Fail { id: u64 },
    Activate,
    Deactivate,
    Acks { ids: Vec<u64> },
    Save,
}

type Frame = Result<Json, FrameError>;

pub(super) struct Task {
    pub context: TopologyContext,
    pub inbox: Receiver<Frame>,
    /// How long an outside program must be silent to count as finished.
    pub settle: Option<Duration>,
}

/// A thread reads ahead, so that a bolt's timers fire while no message comes.
pub(super) fn read_stdin() -> Receiver<Frame> {
    let (sender, receiver) = crossbeam_channel::bounded(INBOX_CAPACITY);
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        let mut frames = std::iter::from_fn(|| read_frame(&mut input).transpose());
        frames.try_for_each(|frame| sender.send(frame.map(|(message, _)| message)))
    });
    receiver
}

pub(super) fn parse<T: DeserializeOwned>(frame: Frame) -> Result<T> {
    let message = frame.map_err(|error| ServeError::Protocol(format!("the cluster {error}")))?;
    serde_json::from_value(message).map_err(|error| ServeError::Protocol(error.to_string()))
}

pub(super) fn serve_spout(
    spout: &mut dyn Spout,
    task: &Task,
    saved: Option<Saved>,
    host: &mut ShellHost,
) -> Result {
    host.end_call(spout.open(&task.context))?;
    let mut covered = Vec::new();
    if let Some(saved) = saved {
        let state;
        (state, covered) = saved.restore(|_| None)?;
        spout.restore(&state);
    }
    for frame in &task.inbox {
        let result = match parse(frame)? {
            Request::Next { polls } => poll(spout, polls.unwrap_or(1), host).map(Ok)?,
            Request::Activate => {
                let result = spout.activate(&mut SpoutOutputCollector { host });
                result.and_then(|()| ack_all(spout, covered.drain(..), host))
            }
            Request::Acks { ids } => {
                let ids = Vec::from_iter(ids.iter().filter_map(|id| host.pending.remove(id)));
                ack_all(spout, ids, host)
            }
            Request::Save => {
                // Until the spout is activated, the checkpoint that it came from still owes these.
                Saved::send(spout.save(), &covered, host)?;
                continue;
            }
            Request::Deactivate => spout.deactivate(&mut SpoutOutputCollector { host }),
            Request::Ack { id } if let Some(id) = host.pending.remove(&id) => {
                spout.ack(id, &mut SpoutOutputCollector { host })
            }
            Request::Fail { id } if let Some(id) = host.pending.remove(&id) => {
                (host.is_exhausted, host.wake_at) = (false, None);
                spout.fail(id, &mut SpoutOutputCollector { host })
            }
            Request::Ack { .. } | Request::Fail { .. } => Ok(()),
        };
        host.end_call(result)?;
        host.sync(!(host.is_done || host.is_exhausted))?;
    }
    spout.close();
    Ok(())
}

fn ack_all(
    spout: &mut dyn Spout,
    ids: impl IntoIterator<Item = Value>,
    host: &mut ShellHost,
) -> ComponentResult {
    ids.into_iter().try_for_each(|id| spout.ack(id, &mut SpoutOutputCollector { host }))
}

/// Polls until a poll emits nothing, or the spout asks to be left alone.
fn poll(spout: &mut dyn Spout, at_most: usize, host: &mut ShellHost) -> Result {
    for _ in 0..at_most {
        if host.is_done || host.is_exhausted || host.wake_at.is_some_and(|time| time > host.now()) {
            break;
        }
        let emits_before = host.emits;
        let result = spout.next_tuple(&mut SpoutOutputCollector { host });
        host.end_call(result)?;
        if host.emits == emits_before {
            break;
        }
    }
    Ok(())
}

pub(super) fn serve_bolt(
    bolt: &mut dyn Bolt,
    task: &Task,
    saved: Option<Saved>,
    host: &mut ShellHost,
) -> Result {
    let Task { context, inbox, settle } = task;
    let schema = |Subscription { from, stream, .. }: &Subscription| {
        let fields = context.output_fields(from, stream)?.to_vec();
        Some(StreamSchema { component: from.clone(), stream: stream.clone(), fields }.intern())
    };
    let mut schemas: Vec<_> = context.shared.sources.iter().filter_map(schema).collect();
    schemas.push(StreamSchema::tick());
    host.end_call(bolt.prepare(context))?;
    if let Some(saved) = saved {
        bolt.restore(&saved.restore(|held| input(held, &schemas, host))?.0);
    }
    let result = bolt.start(&mut OutputCollector::new(host));
    host.end_call(result)?;
    let mut last_call = host.now();
    loop {
        let now = host.now();
        if host.wake_at.take_if(|time| *time <= now).is_some() | context.wakeup.take() {
            let result = bolt.on_timer(&mut OutputCollector::new(host));
            host.end_call(result)?;
            last_call = host.now();
        }
        if inbox.is_empty() {
            host.flush()?;
        }
        let delivery: Delivery = match inbox.recv_timeout(TIMER_RESOLUTION) {
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
            Ok(frame) => parse(frame)?,
        };
        if delivery.stream == HEARTBEAT_STREAM {
            let may_speak = settle.is_some_and(|settle| now - last_call.min(now) < settle);
            host.sync(host.wake_at.is_some() || may_speak)?;
            continue;
        }
        if delivery.stream == SAVE_STREAM {
            Saved::send(bolt.save(), &[], host)?;
            continue;
        }
        if let Some(input) = input(delivery, &schemas, host) {
            let result = bolt.execute(&input, &mut OutputCollector::new(host));
            host.end_call(result)?;
        }
        last_call = host.now();
    }
    bolt.cleanup();
    Ok(())
}

/// `None` for a tuple of a stream that the bolt does not read.
fn input(sent: Delivery, schemas: &[&'static StreamSchema], host: &mut ShellHost) -> Option<Tuple> {
    let Delivery { id, comp, stream, task, tuple } = sent;
    let is_its = |it: &&&StreamSchema| Some(&it.component) == comp.as_ref() && it.stream == stream;
    let schema = schemas.iter().find(is_its);
    // Storm remembers even ticks and other system tuples until they are acked.
    let lineage = match id {
        Some(id) if stream == TICK_STREAM || schema.is_none() => {
            host.send(&json!({"command": "ack", "id": id}));
            Lineage::NONE
        }
        None if stream == TICK_STREAM => Lineage::NONE,
        id => host.register_input(id),
    };
    let values = tuple.iter().map(|value| host.decode(value)).collect();
    Some(Tuple { lineage, ..Tuple::detached(schema?, task, values) })
}
