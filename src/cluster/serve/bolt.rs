//! Takes tuples, ticks and heartbeats from Storm's `ShellBolt`, and fires the bolt's timers.

use std::time::Duration;

use crossbeam_channel::RecvTimeoutError;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::ServeError;
use super::host::ShellHost;
use super::wire::Inbox;
use crate::topology::{
    Bolt, Host, Lineage, OutputCollector, StreamSchema, Subscription, TICK_STREAM, TaskId,
    TopologyContext, Tuple,
};

const HEARTBEAT_STREAM: &str = "__heartbeat";
/// How often a timer, or what an outside program said between calls, is looked for.
const TIMER_RESOLUTION: Duration = Duration::from_millis(10);

#[derive(Deserialize)]
struct Delivery {
    id: Option<Json>,
    comp: Option<String>,
    stream: String,
    task: TaskId,
    tuple: Vec<Json>,
}

/// `settle` is how long an outside program must be silent to count as finished.
pub(super) fn serve(
    mut bolt: Box<dyn Bolt>,
    context: &TopologyContext,
    settle: Option<Duration>,
    host: &mut ShellHost,
    inbox: &Inbox,
) -> Result<(), ServeError> {
    let mut schemas: Vec<_> =
        context.shared.sources.iter().filter_map(|it| schema(context, it)).collect();
    schemas.push(StreamSchema::tick());
    let result = bolt.prepare(context).and_then(|()| bolt.start(&mut OutputCollector::new(host)));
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
        match inbox.receive_within::<Delivery>(TIMER_RESOLUTION)? {
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
            Ok(delivery) if delivery.stream == HEARTBEAT_STREAM => {
                let may_speak = settle.is_some_and(|settle| now - last_call.min(now) < settle);
                host.sync(host.wake_at.is_some() || may_speak)?;
            }
            Ok(delivery) => {
                execute(&mut *bolt, delivery, &schemas, host)?;
                last_call = host.now();
            }
        }
    }
    bolt.cleanup();
    Ok(())
}

fn schema(context: &TopologyContext, input: &Subscription) -> Option<&'static StreamSchema> {
    let fields = context.output_fields(&input.from, &input.stream)?.to_vec();
    let (component, stream) = (input.from.clone(), input.stream.clone());
    Some(StreamSchema { component, stream, fields }.intern())
}

fn execute(
    bolt: &mut dyn Bolt,
    delivery: Delivery,
    schemas: &[&'static StreamSchema],
    host: &mut ShellHost,
) -> Result<(), ServeError> {
    let Delivery { id, comp, stream, task, tuple } = delivery;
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
    let Some(schema) = schema.copied() else { return Ok(()) };
    let values = tuple.iter().map(|value| host.dialect.decode(value)).collect();
    let input = Tuple { lineage, ..Tuple::detached(schema, task, values) };
    let result = bolt.execute(&input, &mut OutputCollector::new(host));
    host.end_call(result)
}
