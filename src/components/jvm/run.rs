//! The Java side of one run: its connection, and what the host is told of the run and of each task.
//! The other half is `Run.java`.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use super::code::{JavaCode, USUAL_TIMEOUT};
use super::connection::Connection;
use super::services::ServiceFeed;
use super::wire::{Reader, Released, Writer, list};
use crate::components::process::{Callee, configured_timeout};
use crate::components::state::{map, number};
use crate::topology::{Config, RunContext, Subscription, Topology, TopologyContext, Value};

/// 2024-01-01T00:00:00Z, the date at which a seeded run starts unless its scenario says otherwise.
const USUAL_EPOCH_MS: i64 = 1_704_067_200_000;

pub(super) struct Run {
    connection: Mutex<(Connection, Vec<u8>)>,
    /// What the host must hear before the next request, whichever task makes that.
    notices: Mutex<Vec<u8>>,
    services: Mutex<ServiceFeed>,
    pub released: Released,
}

/// A request's tag, the number of the task or grouping that it is for, and the run's time.
pub(super) type Heading = (u8, usize, Duration);

impl Run {
    /// That of the context's run. It is begun on first use, and again if its JVM has ended.
    pub fn of(code: &JavaCode, context: &TopologyContext) -> Result<Arc<Self>, String> {
        let mut slot = context.run.host_state.lock();
        let known = slot.clone().and_then(|it| it.downcast::<Self>().ok());
        if let Some(run) = known.filter(|it| it.connection.lock().0.failure.is_none()) {
            return Ok(run);
        }
        let topology = context.run.topology.as_deref().ok_or("Java runs only under the engine")?;
        let configs = topology.components.iter().map(|it| &it.config).chain([&topology.config]);
        let longest = configs.filter_map(configured_timeout).max();
        let mut connection = match &context.run.java_debugger {
            Some(wait) => code.connect_for(wait)?,
            None => code.connect(longest)?,
        };
        let (released, mut frame) = (Released::default(), Vec::new());
        let settings = describe_run(code, context, topology);
        Writer { bytes: &mut frame, released: &released }
            .sized(|out| _ = out.tag(b'R').value(&settings));
        connection.exchange(&frame, &mut Vec::new(), &Callee::of(context))?;
        let run = Arc::new(Self {
            connection: (connection, frame).into(),
            notices: Mutex::default(),
            services: ServiceFeed::new(&context.run).into(),
            released,
        });
        *slot = Some(Arc::clone(&run) as _);
        Ok(run)
    }

    /// That of a run which has called Java.
    pub fn begun(context: &RunContext) -> Option<Arc<Self>> {
        context.host_state.lock().clone()?.downcast().ok()
    }

    pub fn notify(&self, write: impl FnOnce(&mut Writer<'_>)) {
        write(&mut Writer { bytes: &mut self.notices.lock(), released: &self.released });
    }

    pub fn withdraw_notices(&self) {
        self.notices.lock().clear();
    }

    /// Sends a request with `body`, and puts the answer in `reply`.
    pub fn ask(
        &self,
        (tag, number, now): Heading,
        body: &[u8],
        reply: &mut Vec<u8>,
        callee: &Callee,
    ) -> Result<(), String> {
        let (connection, frame) = &mut *self.connection.lock();
        frame.clear();
        Writer { bytes: frame, released: &self.released }.sized(|out| {
            out.bytes.append(&mut self.notices.lock());
            self.services.lock().write(out, now.as_micros() as u64);
            if let Ok(mut released) = self.released.lock() {
                released.drain(..).for_each(|handle| _ = out.tag(b'r').wide(handle));
            }
            if let Some(wait) = &connection.debugger
                && wait.is_due.swap(false, Relaxed)
            {
                wait.is_reached.store(true, Relaxed);
                out.tag(b'd');
            }
            out.tag(tag).count(number).wide(now.as_micros() as u64).bytes.extend(body);
        });
        connection.exchange(frame, reply, callee)
    }

    /// Makes a call that the host sees through to its end, and gives its result.
    pub fn call(
        &self,
        heading: Heading,
        write: impl FnOnce(&mut Writer<'_>),
        callee: &Callee,
    ) -> Result<Value, String> {
        let (mut body, mut reply) = (Vec::new(), Vec::new());
        write(&mut Writer { bytes: &mut body, released: &self.released });
        self.ask(heading, &body, &mut reply, callee)?;
        let mut reader = Reader { bytes: &reply, released: &self.released };
        let outcome = match reader.tag() {
            Ok(b'v') => reader.value().map(Ok),
            _ => reader.text().map(|error| Err(error.to_owned())),
        };
        outcome.map_err(|damaged| damaged.to_string())?
    }
}

fn describe_run(code: &JavaCode, context: &TopologyContext, topology: &Topology) -> Value {
    let (run, clock) = (&context.run, code.clock.get().copied().unwrap_or_default());
    let usual_epoch = (run.is_seeded && !clock.is_wall).then_some(USUAL_EPOCH_MS);
    let edge = |Subscription { from, stream, to, grouping }: Subscription| {
        let words = [from.as_str(), &stream, &to, grouping.name()].map(Value::from);
        list(words.into_iter().chain([names(grouping.key_fields())]))
    };
    let components = topology.components.iter();
    let configs = components.clone().map(|it| &it.config).chain([&topology.config]);
    map([
        ("seed", (run.seed as i64).into()),
        ("is_seeded", run.is_seeded.into()),
        ("is_recorded", run.is_recorded.into()),
        ("epoch_ms", clock.epoch_ms.or(usual_epoch).map_or(Value::Null, Value::Long)),
        ("is_on_wall_clock", clock.is_wall.into()),
        ("has_end_time", run.has_end_time.into()),
        ("shares_statics", code.launch.shares_statics.into()),
        ("runs_main", code.launch.runs_main.into()),
        ("acks_at_once", run.acks_at_once.into()),
        ("batched", names(&run.batched)),
        ("is_flink", run.is_flink.into()),
        ("timeout", limit(code, context, configured_timeout(&topology.config))),
        ("config", settings(&topology.config)),
        ("configs", list(configs.map(settings))),
        ("spouts", list(components.filter(|it| it.is_spout()).map(|it| it.id.as_str()))),
        ("edges", list(topology.subscriptions().into_iter().map(edge))),
        ("drpc_timeout", Value::Long(run.services.lock().drpc.timeout.min(1 << 50) as i64)),
        ("builds", list(code.builds.lock().clone())),
    ])
}

/// What a task or a grouping is told of its place, with some entries of its own.
pub(super) fn describe_place<'a>(
    code: &JavaCode,
    context: &TopologyContext,
    own: impl IntoIterator<Item = (&'a str, Value)>,
) -> Value {
    let (shared, tables) = (&context.shared, &context.shared.tables);
    let components = &tables.component_to_sorted_tasks;
    let tasks = components.iter().map(|(id, all)| (&**id, list(all.iter().copied())));
    let streams = components.keys().map(|id| {
        let streams = tables.component_to_stream_to_fields.get(id).into_iter().flatten();
        (&**id, map(streams.map(|(stream, fields)| (&**stream, names(fields)))))
    });
    // Storm strips this from a component's settings, but the limit on a Java call is ours.
    let declared = context.run.topology.iter().flat_map(|it| &it.components);
    let own_timeout = declared
        .filter(|it| it.id == shared.component)
        .find_map(|it| configured_timeout(&it.config));
    let place = &context.place;
    let common = [
        ("number", number(place.task.index())),
        ("executor", number(place.executor_tasks.start.index())),
        ("executor_tasks", number(place.executor_tasks.len())),
        ("is_last_of_executor", (place.task + 1 >= place.executor_tasks.end).into()),
        ("worker", number(place.worker.index())),
        ("task_id", context.task_id().into()),
        ("component", context.component_id().into()),
        ("topology_id", context.topology_id().map_or(Value::Null, Value::from)),
        ("restricted", shared.restricted.into()),
        ("timeout", limit(code, context, own_timeout.or(configured_timeout(context.config())))),
        ("config", settings(context.config())),
        ("tasks", map(tasks)),
        ("streams", map(streams)),
        ("worker_tasks", list(context.worker_tasks().iter().copied())),
    ];
    map(common.into_iter().chain(own))
}

/// How long a call may take. Under a Java debugger, a breakpoint can be held for any time.
pub(super) fn seconds(code: &JavaCode, configured: Option<Duration>) -> Value {
    let limit = configured.unwrap_or(USUAL_TIMEOUT).as_secs_f64();
    if code.launch.debug_port.is_some() { f64::INFINITY } else { limit }.into()
}

fn limit(code: &JavaCode, context: &TopologyContext, configured: Option<Duration>) -> Value {
    if context.run.java_debugger.is_some() {
        f64::INFINITY.into()
    } else {
        seconds(code, configured)
    }
}

fn names(fields: &[String]) -> Value {
    list(fields.iter().map(String::as_str))
}

fn settings(config: &Config) -> Value {
    map(config.iter().map(|(key, value)| (key, value.clone())))
}
