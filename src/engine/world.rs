//! The whole state of a run, and replaying a log on it.

use std::mem;
use std::sync::Arc;

use super::delivery::{Queues, SharedState};
use super::environment::Environment;
use super::executor::{Body, Executor, Quota, Readiness};
use super::faults::FaultCounts;
use super::queue::ReceiveQueue;
use super::setup::LONGEST_SPAN;
use super::turn_buffers::TurnBuffers;
use super::{Action, Answers, Entry, EventKinds, Micros, Observer, Setup, Status, Turn};
use crate::plan::{ExecutorIx, NodeIx, Plan, TaskIx, WorkerIx};
use crate::services::Services;

/// A log entry that cannot have come next in this run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the replay diverges after step {step}: {reason}")]
pub(crate) struct Divergence {
    pub step: u64,
    pub reason: String,
}

/// A run at one position in its log.
pub(crate) struct World {
    pub(super) env: Arc<Environment>,
    /// `None` while a thread has it.
    pub(super) executors: Vec<Option<Box<Executor>>>,
    pub(super) queues: Queues,
    /// By node; `None` if it has no faults, or while a thread has them.
    pub(super) fault_counts: Vec<Option<Box<FaultCounts>>>,
    pub(super) progress: Progress,
    pub(super) buffers: TurnBuffers,
}

/// Where the run as a whole stands.
#[derive(Clone, Debug, Default)]
pub(super) struct Progress {
    pub steps: u64,
    pub now: Micros,
    pub has_started: bool,
    pub status: Option<Status>,
    /// Differs between any two logs, so that a driver notices when its world was swapped.
    pub log_hash: u64,
    /// The run must end with this status before anything else happens.
    pub forced_end: Option<Status>,
    /// Whether the main method has killed the topology.
    pub is_killed: bool,
    /// Workers that an executor has brought down, with their downtime.
    pub deaths: Vec<(WorkerIx, Micros)>,
    pub restarts: Vec<(Micros, WorkerIx)>,
    pub timed_faults: Vec<(Micros, usize)>,
    /// Hosted tasks that await a [`Control::Wakeup`](super::Control::Wakeup).
    pub woken_tasks: Vec<TaskIx>,
    /// For each worker: how often it has died in a row, and how many messages had got through then.
    pub deaths_without_progress: Vec<(u32, u64)>,
    pub crashes: u64,
    /// How many checkpoints Flink has completed, and how much work the last one covers.
    pub checkpoints: u64,
    pub checkpointed_work: u64,
    /// Why the memory budget ended the run. It is not in the log.
    pub over_budget: Option<String>,
    /// The bolts that have had their last tick.
    pub last_ticked: Vec<NodeIx>,
    pub services: Services,
}

impl World {
    /// A run that has not started: its first entry is [`Control::Start`](super::Control::Start).
    pub fn new(plan: Arc<Plan>, setup: Setup) -> Self {
        let env = Environment::new(plan, setup);
        let (executors, faults) = (env.plan.executors.len(), env.setup.faults.iter());
        let timed_faults = faults.enumerate().filter_map(|(at, it)| Some((it.fixed_time()?, at)));
        let counts = |faults: &Vec<usize>| (!faults.is_empty()).then(Box::default);
        let executor = |at| Some(Box::new(Executor::new(&env, at)));
        let by_executor = vec![ReceiveQueue::default(); executors];
        Self {
            executors: env.plan.executors.ixs().map(executor).collect(),
            queues: Queues { by_executor, total: 0, tracked: 0, woken: Vec::new() },
            fault_counts: env.faults.iter().map(counts).collect(),
            progress: Progress {
                timed_faults: timed_faults.collect(),
                services: env.setup.services.clone(),
                deaths_without_progress: vec![(0, 0); env.plan.workers],
                ..Progress::default()
            },
            buffers: TurnBuffers::default(),
            env: Arc::new(env),
        }
    }

    /// An independent copy. Code that is not copyable is left out, and the log speaks for it.
    pub fn checkpoint(&self) -> Self {
        let mut copy = Self {
            env: self.env.clone(),
            executors: self.executors.clone(),
            queues: self.queues.clone(),
            fault_counts: self.fault_counts.clone(),
            progress: self.progress.clone(),
            buffers: TurnBuffers::default(),
        };
        let leaves_code_out = self.env.capabilities().any(|it| !it.is_copyable);
        if leaves_code_out && self.env.setup.answers != Answers::Replayed {
            Arc::make_mut(&mut copy.env).setup.answers = Answers::Replayed;
            copy.executors.iter_mut().flatten().for_each(|executor| executor.state.records = false);
        }
        copy
    }

    /// Whether a driver can extend the log from here, which needs all user code at hand.
    pub fn can_continue(&self) -> bool {
        self.env.capabilities().all(|capabilities| self.env.runs(capabilities))
    }

    /// Lets a world that has been verified against a log begin a log of its own.
    pub fn record_from_here(&mut self) {
        Arc::make_mut(&mut self.env).setup.answers = Answers::Recorded;
    }

    /// Replays the next entry of a log. After an error the world is of no further use.
    pub fn apply(&mut self, entry: &Entry, observer: &mut dyn Observer) -> Result<(), Divergence> {
        let step = self.progress.steps;
        self.buffers.playback.extend(entry.answers.iter().cloned());
        self.buffers.events.wanted = observer.wants();
        self.buffers.verifies = self.env.setup.answers == Answers::Verified;
        let result = self.replay(entry, observer);
        let uses_answers = mem::take(&mut self.buffers.verifies);
        let has_unused_answers =
            !self.buffers.playback.is_empty() && (uses_answers || !self.can_continue());
        self.buffers.playback.clear();
        self.buffers.recorded.clear();
        self.queues.woken.clear();
        if mem::take(&mut self.buffers.playback_failed) || has_unused_answers {
            let reason = "the recorded answers fit another call".into();
            return Err(Divergence { step, reason });
        }
        result.map_err(|reason| Divergence { step, reason })?;
        observer.entry(entry);
        Ok(())
    }

    fn replay(&mut self, entry: &Entry, observer: &mut dyn Observer) -> Result<(), String> {
        if self.progress.status.is_some() || entry.time > 16 * LONGEST_SPAN {
            return Err("the log goes on after the run has ended".into());
        }
        let turn = match &entry.action {
            Action::Control(control) => return self.apply_control(control, entry.time, observer),
            Action::Turn(turn) => *turn,
        };
        let exists = turn.executor.index() < self.executors.len() && self.progress.has_started;
        if !exists || self.env.is_down(turn.executor) {
            return Err(format!("executor {} is not running", turn.executor));
        }
        let taken = self.run_turn(turn, entry.time, observer);
        if taken == turn.steps {
            return Ok(());
        }
        let plan = &self.env.plan;
        let name = &plan.nodes[plan.executors[turn.executor].node].name;
        Err(format!("`{name}` took {taken} of {} recorded {:?} steps", turn.steps, turn.work))
    }

    /// Takes a turn on this thread, and returns how many steps it had.
    #[inline(never)]
    pub(super) fn run_turn<O: Observer + ?Sized>(
        &mut self,
        turn: Turn,
        now: Micros,
        observer: &mut O,
    ) -> u32 {
        let Self { env, executors, queues, fault_counts, progress, buffers: out } = self;
        let Some(executor) = &mut executors[turn.executor] else { return 0 };
        let mut shared = SharedState { env, queues, fault_counts, progress };
        shared.lend(executor, out);
        let quota = Quota { steps: turn.steps, messages: usize::MAX };
        let messages = &mut shared.queues.by_executor[turn.executor].messages;
        let steps = executor.take_turn(env, messages, out, now, turn.work, quota);
        let first = shared.commit(executor, Turn { steps, ..turn }, now, out);
        out.events.report(first, observer);
        steps
    }

    /// Takes an acker's next step if it only enters an ack that nobody watches, as half of all
    /// steps do. It sends nothing, so none of the rest of a turn is needed.
    #[inline(always)]
    pub(super) fn tally_ack(&mut self, executor: ExecutorIx, now: Micros) -> bool {
        let Some(Executor { body: Body::Acker(acker), .. }) =
            self.executors[executor].as_deref_mut()
        else {
            return false;
        };
        let queue = &mut self.queues.by_executor[executor].messages.acks;
        let is_watched = self.buffers.events.wants(EventKinds::ACKER_ACKS);
        if is_watched || queue.front().get(..1).is_none_or(|first| acker.tally(first) == 0) {
            return false;
        }
        queue.discard(1, &mut self.buffers.acks.spares);
        self.queues.remove(executor, 1);
        self.progress.advance(1, now, executor.index() as u64);
        true
    }

    #[inline]
    pub(super) fn shared(&mut self) -> SharedState<'_> {
        let Self { env, queues, fault_counts, progress, .. } = self;
        SharedState { env, queues, fault_counts, progress }
    }

    /// See [`Executor::receives_only_until`].
    #[inline(always)]
    pub(super) fn receives_only_until(&self, executor: ExecutorIx) -> Micros {
        self.executors[executor].as_ref().map_or(0, |it| it.receives_only_until(&self.env))
    }

    #[inline]
    pub(super) fn can_receive(&self, executor: ExecutorIx) -> bool {
        self.queues.by_executor[executor].len() > 0
            && self.queues.by_executor[executor].blocked_by.is_empty()
    }

    /// What an executor could do at `now`; nothing while a thread has it.
    pub(super) fn readiness(&self, executor: ExecutorIx, now: Micros) -> Readiness {
        let has_messages = self.queues.by_executor[executor].len() > 0;
        let is_blocked = !self.queues.by_executor[executor].blocked_by.is_empty();
        let Some(executor) = &self.executors[executor] else { return Readiness::NOTHING };
        executor.readiness(&self.env, now, has_messages, is_blocked)
    }
}

impl Progress {
    #[inline]
    pub fn advance(&mut self, steps: u64, time: Micros, actor: u64) {
        self.steps += steps;
        self.now = self.now.max(time);
        let entry = actor.rotate_left(32) ^ time ^ steps << 48;
        self.log_hash = (self.log_hash.rotate_left(23) ^ entry).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    }
}
