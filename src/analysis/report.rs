//! The outcome of a run, as Rust users and `--format json` see it.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::ServiceTotals;
use super::Unfinished;
use crate::engine::{Event, EventKinds, Observer, Status, Step, World};
use crate::memory::{Holder, value_bytes};
use crate::plan::{Plan, Runtime, StreamIx, TaskIx};
use crate::services::Services;
use crate::topology::{Finding, TaskId, Value};

/// What a run did. Serialized, it is the JSON of `stormglass run`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The system that was simulated.
    pub runtime: Runtime,
    /// How the run ended.
    pub status: Status,
    /// Why, where the status does not say: which limit, what crashed, or which spout fell silent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Calls into tasks: polls, tuples, acks and timers.
    pub steps: u64,
    /// How long it took on the run's clock.
    #[serde(rename = "time_ms", serialize_with = "as_milliseconds")]
    pub time: Duration,
    /// A hash of each task's inputs, emits, acks and fails, for seeded and recorded runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// How many times a worker died.
    pub crashes: u64,
    pub(crate) components: IndexMap<String, ComponentReport>,
    pub(crate) received: IndexMap<String, Vec<ReceivedTuple>>,
    #[serde(flatten)]
    pub(crate) unfinished: Unfinished,
    #[serde(flatten)]
    pub(crate) service_totals: ServiceTotals,
    #[serde(skip)]
    pub(crate) services: Services,
    /// Errors first.
    pub findings: Vec<Finding>,
}

/// The totals of one spout or bolt. Ticks are not counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ComponentReport {
    /// Emits, however many tasks each reached.
    pub emitted: u64,
    /// Tuples that a bolt executed.
    pub executed: u64,
    /// A spout's messages, or a bolt's inputs, that were acked.
    pub acked: u64,
    /// Those that failed, timeouts included.
    pub failed: u64,
    /// A spout's messages that timed out.
    pub timed_out: u64,
    /// Whether its behaviour is a guess rather than the user's code.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub assumed: bool,
    /// The totals of the metrics that its tasks registered.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, i64>,
    /// In id order.
    pub tasks: Vec<TaskReport>,
}

/// One task's share of its component's work.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TaskReport {
    /// The task's id on this runtime.
    pub id: TaskId,
    /// Its emits.
    pub emitted: u64,
    /// The tuples that it executed.
    pub executed: u64,
}

/// A tuple as a bolt received it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReceivedTuple {
    /// The task that executed it.
    pub task: TaskId,
    /// The component that emitted it.
    pub component: String,
    /// The stream that it came on.
    pub stream: String,
    /// The task that emitted it, as the bolt saw it.
    pub source_task: TaskId,
    /// Its values.
    pub values: Vec<Value>,
}

fn as_milliseconds<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_f64(time.as_micros() as f64 / 1000.0)
}

impl Report {
    /// A component's totals.
    pub fn component(&self, id: &str) -> Option<&ComponentReport> {
        self.components.get(id)
    }

    /// What a bolt executed, in order. Empty unless the simulation was told to collect it.
    pub fn received(&self, bolt: &str) -> &[ReceivedTuple] {
        self.received.get(bolt).map_or(&[], Vec::as_slice)
    }

    /// A run that has not ended counts as interrupted.
    pub(crate) fn new(
        world: &World,
        collected: Collected,
        findings: Vec<Finding>,
        unfinished: Unfinished,
    ) -> Self {
        let plan = world.plan();
        let mut components = IndexMap::new();
        for (component, node) in plan.topology.components.iter().zip(&plan.nodes) {
            let mut sum = ComponentReport { assumed: component.assumed, ..Default::default() };
            node.tasks.clone().for_each(|task| sum.add(world, task));
            components.insert(component.id.clone(), sum);
        }
        Self {
            runtime: plan.runtime,
            status: world.status().unwrap_or(Status::Interrupted),
            cause: world.cause_of_end(),
            steps: world.steps(),
            time: Duration::from_micros(world.now()),
            digest: world.digest(),
            crashes: world.crashes(),
            components,
            received: collected.into_tuples(),
            service_totals: ServiceTotals::of(world.services(), world.now()),
            services: world.services().clone(),
            unfinished,
            findings,
        }
    }
}

impl ComponentReport {
    fn add(&mut self, world: &World, task: TaskIx) {
        for (name, amount) in world.metrics(task) {
            let total = self.metrics.entry(name).or_default();
            *total = total.saturating_add(amount);
        }
        let (id, task) = (world.plan().tasks[task].id.unwrap_or_default(), world.counters(task));
        self.emitted += task.emitted;
        self.executed += task.executed;
        self.acked += task.acked;
        self.failed += task.failed;
        self.timed_out += task.timed_out;
        self.tasks.push(TaskReport { id, emitted: task.emitted, executed: task.executed });
    }
}

/// A name that was to be collected is not a bolt's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot collect `{name}`: there is no such bolt. The bolts are: {}", bolts.join(", "))]
pub(crate) struct UnknownBolt {
    name: String,
    bolts: Vec<String>,
}

/// Keeps every tuple that the chosen bolts execute.
#[derive(Clone, Debug, Default)]
pub(crate) struct Collected {
    tuples: IndexMap<String, Vec<ReceivedTuple>>,
    /// By task: a position in `tuples`, and the task's id.
    tasks: Vec<Option<(usize, TaskId)>>,
    /// By stream: its component and its name.
    streams: Vec<(String, String)>,
}

impl Collected {
    /// Takes each task's bolt and id, and each stream's component and name, rather than a plan,
    /// which a trace's stored events come without.
    pub fn new<'a>(
        bolts: &[String],
        tasks: impl Iterator<Item = Option<(&'a str, TaskId)>>,
        streams: Vec<(String, String)>,
    ) -> Self {
        let tuples: IndexMap<_, _> = bolts.iter().map(|bolt| (bolt.clone(), Vec::new())).collect();
        let tasks = tasks.map(|task| task.and_then(|it| Some((tuples.get_index_of(it.0)?, it.1))));
        Self { tasks: tasks.collect(), tuples, streams }
    }

    pub fn of_plan(plan: &Plan, names: &[String]) -> Result<Self, UnknownBolt> {
        let bolts = || plan.topology.components.iter().filter(|it| !it.is_spout()).map(|it| &it.id);
        if let Some(name) = names.iter().find(|name| !bolts().any(|bolt| bolt == *name)) {
            return Err(UnknownBolt { name: name.clone(), bolts: bolts().cloned().collect() });
        }
        let tasks = plan.tasks.iter().map(|it| Some((&*plan.component(it.node)?.id, it.id?)));
        let streams = plan.streams.iter().map(|it| (it.component.clone(), it.stream.clone()));
        Ok(Self::new(names, tasks, streams.collect()))
    }

    /// A task received a tuple, in a simulated run or on a real cluster.
    pub fn receive(
        &mut self,
        task: TaskIx,
        stream: StreamIx,
        source_task: TaskId,
        values: &[Value],
    ) {
        if let Some(&Some((bolt, task))) = self.tasks.get(task.index())
            && let Some((component, stream)) = self.streams.get(stream.index()).cloned()
        {
            let values = values.to_vec();
            self.tuples[bolt].push(ReceivedTuple { task, component, stream, source_task, values });
        }
    }

    pub fn into_tuples(self) -> IndexMap<String, Vec<ReceivedTuple>> {
        self.tuples
    }
}

impl Observer for Collected {
    fn wants(&self) -> EventKinds {
        EventKinds::EXECUTED.only_if(!self.tuples.is_empty())
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        if let Some(Event::Executed { task, tuple }) = events.first() {
            self.receive(*task, tuple.stream, tuple.source_task, &tuple.values);
        }
    }

    fn held_memory(&self) -> Option<Holder> {
        // Each has three small allocations besides.
        let overhead = 2 * size_of::<ReceivedTuple>() as u64;
        let bytes = |tuples: &[ReceivedTuple]| {
            value_bytes(tuples.iter().flat_map(|it| &it.values)) + overhead * tuples.len() as u64
        };
        let (bytes, bolt) = self.tuples.iter().map(|(bolt, it)| (bytes(it), bolt)).max()?;
        Some(Holder { bytes, name: format!("the tuples collected at `{bolt}`") })
    }
}
