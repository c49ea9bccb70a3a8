//! The state that every kind of executor has, and that a call into user code may change.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::batcher::Batcher;
use super::held::{HeldTuple, HeldTuples, SavedExecutor};
use super::rotating_map::RotatingMap;
use super::threads::Threads;
use crate::engine::digest::Digest;
use crate::engine::environment::Environment;
use crate::engine::message::id_base;
use crate::engine::router::{Route, routes};
use crate::engine::setup::NEVER;
use crate::engine::{Micros, Random, micros};
use crate::plan::{ExecutorIx, IxRange, NodeIx, Role, StreamIx, TaskIx};
use crate::topology::Supply;
use crate::topology::{
    Capabilities, DEFAULT_STREAM, RootId, TaskId, ThreadStatus, TupleId, Value, WakeupFlag,
};

/// What a task has done. Ticks count nowhere, and a crash resets nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counters {
    /// Emits, however many tasks each reached.
    pub emitted: u64,
    pub executed: u64,
    /// A spout's messages, or a bolt's inputs. Runtimes that ignore acks count none.
    pub acked: u64,
    /// Includes `timed_out`.
    pub failed: u64,
    pub timed_out: u64,
    pub polls: u64,
    /// The `latency` of all calls begun, counted as each begins.
    pub busy: Micros,
}

/// The errors of one task's user code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TaskError {
    pub first_message: String,
    pub count: u64,
}

/// When a spout task is polled next, or a bolt task's `on_timer` is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::engine) enum Wake {
    /// A spout can be polled now; a bolt has no timer.
    #[default]
    Unset,
    At(Micros),
    /// A spout has emitted nothing `since`, without saying why.
    Backoff {
        since: Micros,
        until: Micros,
    },
    Exhausted,
    Done,
}

#[derive(Clone, Debug, Default)]
pub(in crate::engine) struct TaskState {
    pub id: TaskId,
    pub counters: Counters,
    /// How many of its emits started a tree.
    pub tracked_emits: u64,
    pub given_up: u64,
    /// Whether a crash has ever cost it its instance.
    pub has_started_over: bool,
    pub digest: Digest,
    pub wake: Wake,
    pub metrics: BTreeMap<String, i64>,
    pub error: Option<TaskError>,
    pub wakeup: WakeupFlag,
    pub threads: ThreadStatus,
    /// Up to when a blocked call has been counted as busy.
    pub blocked_since: Micros,
    /// `None` unless it is a spout that reads a service.
    pub supply: Option<Supply>,
}

/// A spout message that awaits its verdict.
#[derive(Clone, Debug)]
pub(in crate::engine) struct Pending {
    pub task: TaskIx,
    pub id: Value,
    pub emitted_at: Micros,
}

/// A call that a timer or a control has asked for. It goes ahead of the queue.
#[derive(Clone, Debug)]
pub(in crate::engine) enum DeferredCall {
    Tick {
        task: TaskIx,
        due: Micros,
    },
    Wakeup {
        task: TaskIx,
    },
    Expire {
        root: RootId,
        message: Pending,
    },
    Activation {
        task: TaskIx,
        active: bool,
    },
    /// A checkpoint covers this message.
    Ack(Pending),
    /// An input comes again, after it failed or the job restarted.
    Deliver(HeldTuple),
}

#[derive(Clone, Default)]
pub(in crate::engine) struct State {
    pub executor: ExecutorIx,
    pub node: NodeIx,
    pub is_spout: bool,
    /// Its host says how long the run should wait for it, since it never runs dry.
    pub is_coordinator: bool,
    pub first_task: TaskIx,
    pub tasks: Vec<TaskState>,
    pub capabilities: Capabilities,
    /// Whether calls go into the log.
    pub records: bool,
    pub digests: bool,
    pub has_faults: bool,
    pub first_stream: StreamIx,
    /// The position in `outputs` of the default stream.
    pub default_output: Option<usize>,
    /// For each of the node's streams, the edges that carry it.
    pub outputs: Vec<Vec<Route>>,
    pub random: Random,
    pub last_id: u64,
    /// The shortest and longest time that a call takes.
    pub latency: Option<(Micros, Micros)>,
    /// The edges anchored to each input that outlived its call: Storm's `ackVal`.
    pub anchored_edges: FxHashMap<TupleId, u64>,
    /// Inputs whose ack a fault will swallow.
    pub skipped_acks: FxHashSet<TupleId>,
    pub pending: RotatingMap<Pending>,
    /// With zero ackers: message ids to ack when the current call returns.
    pub immediate_acks: VecDeque<Value>,
    /// With Flink's checkpoints: a spout's messages since the last, and a bolt's unacked inputs.
    pub uncovered: Vec<Pending>,
    pub held: Option<Box<HeldTuples>>,
    pub saved: Option<Arc<SavedExecutor>>,
    pub needs_message_ids: bool,
    pub deferred: VecDeque<DeferredCall>,
    pub held_until: Option<Micros>,
    pub threads: Threads,
    /// Why the next emit cannot leave the worker.
    pub unserializable: Option<String>,
    /// The next tick or rotation.
    pub next_tick: Micros,
    pub tick_period: Micros,
    /// `None` if it sends each message at once.
    pub batcher: Option<Box<Batcher>>,
    /// When the batches that it holds are sent, full or not.
    pub next_flush: Micros,
    /// Set when this executor has brought its worker down: how long the restart will take.
    pub death: Option<Micros>,
}

impl State {
    pub fn new(env: &Environment, executor: ExecutorIx) -> Self {
        let (plan, planned) = (&env.plan, &env.plan.executors[executor]);
        let (node, component) = (&plan.nodes[planned.node], plan.component(planned.node));
        let capabilities = component.map_or(Capabilities::ALL, |component| component.capabilities);
        let latency = component.and_then(|component| component.latency);
        let streams = &plan.streams[node.streams.clone()];
        let task = |at: TaskIx| TaskState { id: env.addresses[at].id, ..TaskState::default() };
        Self {
            executor,
            node: planned.node,
            is_spout: node.role == Role::Spout,
            is_coordinator: component.is_some_and(|it| it.is_coordinator()),
            first_task: planned.tasks.start,
            tasks: planned.tasks.clone().map(task).collect(),
            capabilities,
            records: env.records(capabilities),
            digests: env.setup.digest && component.is_some(),
            has_faults: !env.faults[planned.node].is_empty(),
            needs_message_ids: plan.needs_message_ids(planned.node),
            first_stream: node.streams.start,
            default_output: streams.iter().position(|schema| schema.stream == DEFAULT_STREAM),
            random: Random::new(env.setup.seed, executor.index() as u64),
            last_id: id_base(executor),
            latency: latency.map(|latency| (micros(latency.min), micros(latency.max))),
            next_tick: NEVER,
            next_flush: NEVER,
            ..Self::default()
        }
    }

    /// Sets up what a new worker process begins with.
    pub fn start(&mut self, env: &Environment, now: Micros) {
        let (plan, node) = (&env.plan, &env.plan.nodes[self.node]);
        self.outputs = routes(env, self.executor, &mut self.random);
        self.batcher = node.batching.map(|it| Box::new(Batcher::new(it, now, &mut self.random)));
        let holds_inputs = plan.policy.checkpoints.is_some_and(|it| it.holds_inputs);
        self.held = (holds_inputs && !self.is_spout).then(Box::default);
        let tick = match node.role {
            Role::Bolt => node.tick_period.map(|period| (period, period)),
            Role::Spout | Role::Acker if !env.acker_executors.is_empty() => {
                plan.policy.timeout.map(|rotation| (rotation.first_after, rotation.period))
            }
            _ => None,
        };
        if let Some((first_after, period)) = tick {
            (self.next_tick, self.tick_period) = (now + micros(first_after), micros(period).max(1));
        }
    }

    /// Forgets what a worker process takes with it when it dies.
    pub fn die(&mut self) {
        self.anchored_edges.clear();
        self.skipped_acks.clear();
        self.pending = RotatingMap::default();
        self.immediate_acks.clear();
        self.deferred.clear();
        (self.uncovered, self.held) = Default::default();
        (self.batcher, self.next_flush) = (None, NEVER);
        (self.held_until, self.next_tick, self.death) = (None, NEVER, None);
        (self.threads, self.unserializable) = Default::default();
        self.tasks
            .iter_mut()
            .for_each(|task| (task.wake, task.threads, task.supply) = Default::default());
    }

    #[inline]
    pub fn task(&mut self, task: TaskIx) -> &mut TaskState {
        &mut self.tasks[task - self.first_task]
    }

    /// Whether a bolt's inputs must go through [`Bolts::admit`](super::bolt::Bolts) one by one.
    #[inline]
    pub fn admits_singly(&self) -> bool {
        self.has_faults || self.latency.is_some() || self.held.is_some()
    }

    #[inline]
    pub fn held_timer(&self) -> Micros {
        self.held.as_ref().map_or(NEVER, |held| held.next_timer())
    }

    /// The next timer that recurs for ever, so that a run cannot simply wait for it.
    #[inline]
    pub fn next_tick_or_flush(&self) -> Micros {
        self.next_tick.min(self.next_flush)
    }

    /// How many messages wait in batches that will never be flushed.
    pub fn stranded(&self) -> usize {
        self.batcher.as_ref().filter(|_| self.next_flush == NEVER).map_or(0, |it| it.len())
    }

    pub fn task_range(&self) -> IxRange<TaskIx> {
        IxRange::new(self.first_task, self.tasks.len())
    }

    #[inline]
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// How long the next call of `task` takes, if the component has a `latency`.
    pub fn draw_latency(&mut self, task: TaskIx) -> Option<Micros> {
        let (min, max) = self.latency?;
        let latency = self.random.between(min, max);
        let busy = &mut self.task(task).counters.busy;
        *busy = busy.saturating_add(latency);
        Some(latency)
    }

    pub fn hold(&mut self, until: Micros) {
        self.held_until = self.held_until.max(Some(until));
    }
}
