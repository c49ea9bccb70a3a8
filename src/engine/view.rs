//! Read-only views of a world that no driver is moving.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::control::MOST_DEATHS_WITHOUT_PROGRESS;
use super::delivery::{MOST_QUEUED, MOST_TRACKED};
use super::digest::Digest;
use super::executor::{Body, Executor, LONGEST_SILENCE, Pending, TaskState, Wake};
use super::message::maker;
use super::setup::NEVER;
use super::{Counters, Delivery, Micros, Setup, Status, TaskError, World, micros};
use crate::plan::{ExecutorIx, Node, OnError, Plan, TaskIx};
use crate::services::Services;
use crate::topology::{RootId, RunContext, Value};

/// What a task is doing, or waiting for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// It has something to do, and waits only for its turn.
    Ready,
    /// Its worker is dead, or about to die.
    Down { restarts_at: Micros },
    /// A delay or an experiment holds its executor.
    Held { until: Micros },
    /// Its executor has a backlog for these full queues.
    Blocked { by: Vec<ExecutorIx> },
    /// Its executor is inside calls with a `latency`, the first of which ends at `until`.
    InCall { calls: usize, until: Micros },
    /// A bolt, a relay or an acker has an empty queue.
    NoInput,
    /// JStorm: the spout waits for the topology to be ready, at most `until`.
    AwaitingStart { until: Micros },
    /// The spout hears acks and fails, but is not polled.
    Deactivated { until: Option<Micros> },
    /// Its executor's pending messages have reached the limit.
    GateShut { pending: usize, limit: usize },
    /// The spout's next row is not due yet, or it sleeps after a shut gate.
    Sleeping { until: Micros },
    /// The spout is polled, but has emitted nothing `since`.
    Silent { since: Micros },
    /// The spout will emit again only if a message fails.
    Exhausted,
    /// The spout will never emit again.
    Done,
}

/// A tuple that a task has not executed yet.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Queued {
    pub task: TaskIx,
    pub tuple: Delivery,
    /// The executor in whose backlog it is, if the queue has no room for it yet.
    pub backlog_of: Option<ExecutorIx>,
}

/// A spout message that awaits its verdict.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PendingMessage {
    pub task: TaskIx,
    pub root: RootId,
    pub id: Value,
    pub emitted_at: Micros,
    /// When it times out, unless it is renewed or the spout is kept from its queue.
    pub expires_at: Option<Micros>,
}

impl World {
    pub fn plan(&self) -> &Arc<Plan> {
        &self.env.plan
    }

    pub fn setup(&self) -> &Setup {
        &self.env.setup
    }

    pub fn steps(&self) -> u64 {
        self.progress.steps
    }

    /// The time of the latest step.
    pub fn now(&self) -> Micros {
        self.progress.now
    }

    /// `None` until the run has ended.
    pub fn status(&self) -> Option<Status> {
        self.progress.status
    }

    /// Why a run ended, as a clause, where its status does not say.
    pub fn cause_of_end(&self) -> Option<String> {
        let limit = self.env.setup.limit;
        Some(match self.progress.status? {
            Status::Crashed if self.plan().policy.on_error == OnError::FailJob => {
                "a task failed, and Flink restarts nothing without checkpoints".to_owned()
            }
            Status::Crashed if self.plan().policy.on_error == OnError::RestartJob => {
                format!("the job failed {MOST_DEATHS_WITHOUT_PROGRESS} times without progress")
            }
            Status::Crashed => {
                format!("a worker died {MOST_DEATHS_WITHOUT_PROGRESS} times without progress")
            }
            Status::Limit if self.queues.total > MOST_QUEUED => {
                format!("more than {MOST_QUEUED} tuples were queued at once")
            }
            Status::Limit if self.queues.tracked > MOST_TRACKED => {
                format!("more than {MOST_TRACKED} unacked messages and tuples were tracked at once")
            }
            Status::Limit => match (limit.steps, limit.time) {
                (Some(steps), _) if self.steps() >= steps => {
                    format!("the limit of {steps} steps was reached")
                }
                (_, Some(time)) if self.now() >= micros(time) => {
                    format!("the limit of {time:?} on the run's clock was reached")
                }
                _ => return self.memory_cause(),
            },
            Status::Stalled
                if self.executors.iter().flatten().any(|it| it.state.stranded() > 0) =>
            {
                "tuples or acks wait in batches of topology.producer.batch.size that are not full, \
                 and Storm flushes none between workers, nor any if the flush interval is 0"
                    .to_owned()
            }
            Status::Drained if self.progress.is_killed => "main killed the topology".to_owned(),
            Status::Drained | Status::Until if self.services().unknown_topic().is_some() => {
                format!(
                    "nothing was ever in the topic `{}`, which a consumer reads and `kafka.topics` lacks",
                    self.services().unknown_topic()?
                )
            }
            Status::Drained | Status::Until if self.has_unfed_java_spouts() => {
                "no spout emitted anything; if main feeds them after it submits, that takes \
                 `run_main: true` under `topology`, and after StormSubmitter `statics: shared` too"
                    .to_owned()
            }
            Status::Drained => {
                let is_silent = |task| {
                    matches!(self.activity(task), Activity::Silent { .. })
                        && !self.is_supply_spent(task)
                };
                let silent = self.data_spouts().find(|node| node.tasks.clone().any(is_silent))?;
                format!(
                    "`{}` emitted nothing for {} minutes, without saying that it is done; an `until` \
                     with a time keeps polling it",
                    silent.name,
                    LONGEST_SILENCE / 60_000_000
                )
            }
            _ => return None,
        })
    }

    fn data_spouts(&self) -> impl Iterator<Item = &Node> {
        let plan = self.plan();
        let nodes = plan.nodes.iter().zip(&plan.topology.components);
        nodes.filter(|(_, it)| it.is_spout() && !it.is_coordinator()).map(|(node, _)| node)
    }

    /// Whether Java spouts ran, none on a service, and no tuple came of any spout.
    pub fn has_unfed_java_spouts(&self) -> bool {
        let components = &self.plan().topology.components;
        let mut tasks = self.data_spouts().flat_map(|node| node.tasks.clone());
        components
            .iter()
            .any(|it| it.is_spout() && it.capabilities.is_hosted && !it.is_coordinator())
            && !components.iter().any(|it| it.is_of_trident())
            && self.plan().tasks.ixs().all(|task| self.error(task).is_none())
            && tasks.all(|task| {
                self.task_state(task).is_none_or(|it| it.counters.emitted == 0 && !it.has_supply())
            })
    }

    pub fn run_context(&self) -> &RunContext {
        &self.env.run
    }

    pub fn services(&self) -> &Services {
        &self.progress.services
    }

    /// Whether a spout has read and committed all that its services will ever hold.
    pub fn is_supply_spent(&self, task: TaskIx) -> bool {
        self.task_state(task).is_some_and(TaskState::is_supply_spent)
    }

    /// How many times a worker has died.
    pub fn crashes(&self) -> u64 {
        self.progress.crashes
    }

    /// A hash of each task's inputs, emits, acks and fails in order, if the setup asks for one.
    pub fn digest(&self) -> Option<String> {
        let mut digest = Digest::default();
        for executor in self.executors.iter().flatten().filter(|it| it.state.digests) {
            executor.state.tasks.iter().for_each(|task| digest.word(task.digest.0));
        }
        self.env.setup.digest.then(|| format!("{:016x}", digest.0))
    }

    fn task_state(&self, task: TaskIx) -> Option<&TaskState> {
        self.locate(task).map(|(executor, index)| &executor.state.tasks[index])
    }

    /// A task's executor, and its position there.
    fn locate(&self, task: TaskIx) -> Option<(&Executor, usize)> {
        let executor = self.executors[self.plan().tasks[task].executor].as_deref()?;
        Some((executor, task - executor.state.first_task))
    }

    pub fn counters(&self, task: TaskIx) -> Counters {
        self.task_state(task).map(|it| it.counters).unwrap_or_default()
    }

    pub fn metrics(&self, task: TaskIx) -> BTreeMap<String, i64> {
        self.task_state(task).map(|it| it.metrics.clone()).unwrap_or_default()
    }

    pub fn error(&self, task: TaskIx) -> Option<&TaskError> {
        self.task_state(task)?.error.as_ref()
    }

    /// What the task's own code shows of its state; `None` also where the log speaks for it.
    pub fn state(&self, task: TaskIx) -> Option<Value> {
        let (executor, index) = self.locate(task)?;
        match &executor.body {
            Body::Spout(spouts) => spouts.instances[index].0.as_ref()?.state(),
            Body::Bolt(bolts) => bolts.instances[index].0.as_ref()?.state(),
            Body::Acker(_) | Body::Relay { .. } => None,
        }
    }

    /// How many messages wait for an executor, its senders' backlogs included.
    pub fn queue_len(&self, executor: ExecutorIx) -> usize {
        self.queues.by_executor[executor].len()
    }

    /// The tuples that wait for an executor, next first, without ticks.
    pub fn queued(&self, executor: ExecutorIx) -> impl Iterator<Item = Queued> {
        let capacity = self.plan().policy.queue_capacity;
        let queue = self.queues.by_executor[executor].messages.tuples.iter().enumerate();
        queue.filter(|(_, it)| it.tick_due().is_none()).map(move |(position, it)| Queued {
            task: it.task(),
            tuple: it.delivery_of(it.values.clone()),
            backlog_of: (position >= capacity).then(|| maker(it.id().0)),
        })
    }

    /// How many messages the spouts of an executor have pending.
    pub fn pending_count(&self, executor: ExecutorIx) -> usize {
        self.executors[executor].as_ref().map_or(0, |executor| executor.state.pending.len())
    }

    /// The pending messages of a spout executor, oldest first.
    pub fn pending(&self, executor: ExecutorIx) -> Vec<PendingMessage> {
        let Some(Executor { state, .. }) = self.executors[executor].as_deref() else {
            return Vec::new();
        };
        let rotation = self.plan().policy.timeout.filter(|_| state.next_tick != NEVER);
        let describe = |(root, message, rotations_seen): (_, &Pending, u32)| {
            let Pending { task, id, emitted_at } = message.clone();
            let still_needed = |buckets: u32| u64::from(buckets.saturating_sub(rotations_seen + 1));
            let wait = rotation.map(|it| still_needed(it.spout_buckets) * state.tick_period);
            let expires_at = wait.map(|wait| state.next_tick + wait);
            PendingMessage { task, root, id, emitted_at, expires_at }
        };
        state.pending.iter().map(describe).sorted_unstable_by_key(|it| it.root).collect()
    }

    /// JStorm's idle gauge, kept on every runtime: how long a spout's pending gate has been shut.
    pub fn gate_shut_for(&self, task: TaskIx) -> Micros {
        let Some((Executor { body: Body::Spout(spouts), .. }, _)) = self.locate(task) else {
            return 0;
        };
        let so_far = spouts.gate_shut_since.map_or(0, |since| self.now().saturating_sub(since));
        spouts.gate_shut_for + so_far
    }

    pub fn activity(&self, task: TaskIx) -> Activity {
        let Some((executor, index)) = self.locate(task) else { return Activity::Ready };
        let (state, worker, now) = (&executor.state, self.env.worker_of(task), self.now());
        let restart = self.progress.restarts.iter().find(|(_, down)| *down == worker);
        if let Some(restarts_at) = restart.map(|it| it.0).or(state.death.map(|span| now + span)) {
            return Activity::Down { restarts_at };
        }
        if let Some(until) = state.held_until {
            return Activity::Held { until };
        }
        let by = self.queues.by_executor[state.executor].blocked_by.clone();
        if !by.is_empty() {
            return Activity::Blocked { by };
        }
        let has_input = self.queue_len(state.executor) > 0 || !state.deferred.is_empty();
        match &executor.body {
            Body::Spout(spouts) => match (spouts.under_way, state.tasks[index].wake) {
                (Some((_, until)), _) => Activity::InCall { calls: 1, until },
                _ if let Some(until) = spouts.awaits_start_until => {
                    Activity::AwaitingStart { until }
                }
                _ if let Some(until) = spouts.deactivated_until => {
                    Activity::Deactivated { until: (until != NEVER).then_some(until) }
                }
                (_, Wake::Done) => Activity::Done,
                (_, Wake::Exhausted) => Activity::Exhausted,
                _ if state.pending.len() >= spouts.limit => {
                    Activity::GateShut { pending: state.pending.len(), limit: spouts.limit }
                }
                (_, Wake::Backoff { since, .. }) => Activity::Silent { since },
                (_, Wake::At(until)) if until > now => Activity::Sleeping { until },
                _ if spouts.sleeps_until > now => Activity::Sleeping { until: spouts.sleeps_until },
                _ => Activity::Ready,
            },
            Body::Bolt(bolts) if let Some(((until, _), _)) = bolts.under_way.first_key_value() => {
                Activity::InCall { calls: bolts.under_way.len(), until: *until }
            }
            _ if has_input => Activity::Ready,
            _ => Activity::NoInput,
        }
    }
}
