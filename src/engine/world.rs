//! The whole state of a run, and replaying a log on it.

use std::mem;
use std::sync::Arc;

use super::books::{Books, Queues};
use super::executor::{Executor, Outlook, Quota};
use super::faults::FaultCounts;
use super::ground::Ground;
use super::queue::Inbox;
use super::random::mix;
use super::setup::LONGEST_SPAN;
use super::workspace::Workspace;
use super::{Action, Answers, Entry, Micros, Observer, Setup, Status, Turn};
use crate::plan::{ExecutorIx, NodeIx, Plan, WorkerIx};
use crate::topology::Code;

/// A log entry that cannot have come next in this run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the replay diverges after step {step}: {reason}")]
pub(crate) struct Divergence {
    pub step: u64,
    pub reason: String,
}

/// A run at one position in its log.
pub(crate) struct World {
    pub(super) ground: Arc<Ground>,
    /// `None` while a thread has it.
    pub(super) executors: Vec<Option<Box<Executor>>>,
    pub(super) queues: Queues,
    /// By node; `None` if it has no faults, or while a thread has them.
    pub(super) fault_counts: Vec<Option<Box<FaultCounts>>>,
    pub(super) course: Course,
    pub(super) workspace: Workspace,
}

/// Where the run as a whole stands.
#[derive(Clone, Debug, Default)]
pub(super) struct Course {
    pub steps: u64,
    pub now: Micros,
    pub has_started: bool,
    pub status: Option<Status>,
    /// Differs between any two logs, so that a driver notices when its world was swapped.
    pub mark: u64,
    /// The run must end with this status before anything else happens.
    pub doom: Option<Status>,
    /// Workers that an executor has brought down, with their downtime.
    pub deaths: Vec<(WorkerIx, Micros)>,
    pub restarts: Vec<(Micros, WorkerIx)>,
    pub timed_faults: Vec<(Micros, usize)>,
    /// For each worker: how often it has died since the run's progress was this.
    pub futile_deaths: Vec<(u32, u64)>,
    pub crashes: u64,
    /// About what the values of all emits so far have taken.
    pub bytes_sent: u64,
    /// The bolts that have had their last tick.
    pub last_ticked: Vec<NodeIx>,
}

impl World {
    /// A run that has not started: its first entry is [`Control::Start`](super::Control::Start).
    pub fn new(plan: Arc<Plan>, setup: Setup) -> Self {
        let ground = Ground::new(plan, setup);
        let (executors, faults) = (ground.plan.executors.len(), ground.setup.faults.iter());
        let timed_faults = faults.enumerate().filter_map(|(at, it)| Some((it.fixed_time()?, at)));
        let counts = |faults: &Vec<usize>| (!faults.is_empty()).then(Box::default);
        Self {
            executors: (0..executors)
                .map(|at| Some(Box::new(Executor::new(&ground, at))))
                .collect(),
            queues: Queues {
                inboxes: vec![Inbox::default(); executors],
                blocked_by: vec![Vec::new(); executors],
                total: 0,
                tracked: 0,
                woken: Vec::new(),
            },
            fault_counts: ground.faults.iter().map(counts).collect(),
            course: Course {
                timed_faults: timed_faults.collect(),
                futile_deaths: vec![(0, 0); ground.plan.workers],
                ..Course::default()
            },
            workspace: Workspace::default(),
            ground: Arc::new(ground),
        }
    }

    /// An independent copy. Code that is not repeatable is left out, and the log speaks for it.
    pub fn checkpoint(&self) -> Self {
        let mut copy = Self {
            ground: self.ground.clone(),
            executors: self.executors.clone(),
            queues: self.queues.clone(),
            fault_counts: self.fault_counts.clone(),
            course: self.course.clone(),
            workspace: Workspace::default(),
        };
        let leaves_code_out = self.ground.code().any(|code| code != Code::Repeatable);
        if leaves_code_out && self.ground.setup.answers != Answers::Replayed {
            Arc::make_mut(&mut copy.ground).setup.answers = Answers::Replayed;
            copy.executors.iter_mut().flatten().for_each(|executor| executor.state.records = false);
        }
        copy
    }

    /// Whether a driver can extend the log from here, which needs all user code at hand.
    pub fn can_continue(&self) -> bool {
        self.ground.code().all(|code| self.ground.runs(code))
    }

    /// Replays the next entry of a log. After an error the world is of no further use.
    pub fn apply(&mut self, entry: &Entry, observer: &mut dyn Observer) -> Result<(), Divergence> {
        let step = self.course.steps;
        self.workspace.playback.extend(entry.answers.iter().cloned());
        let result = self.replay(entry, observer);
        let is_unheard = !self.workspace.playback.is_empty() && !self.can_continue();
        self.workspace.playback.clear();
        self.workspace.recorded.clear();
        self.queues.woken.clear();
        if mem::take(&mut self.workspace.playback_failed) || is_unheard {
            return Err(Divergence {
                step,
                reason: "the recorded answers fit another call".into(),
            });
        }
        result.map_err(|reason| Divergence { step, reason })?;
        observer.entry(entry);
        Ok(())
    }

    fn replay(&mut self, entry: &Entry, observer: &mut dyn Observer) -> Result<(), String> {
        if self.course.status.is_some() || entry.time > 16 * LONGEST_SPAN {
            return Err("the log goes on after the run has ended".into());
        }
        let turn = match &entry.action {
            Action::Control(control) => return self.enact(control, entry.time, observer),
            Action::Turn(turn) => *turn,
        };
        let exists = turn.executor < self.executors.len() && self.course.has_started;
        if !exists || self.ground.is_down(turn.executor) {
            return Err(format!("executor {} is not running", turn.executor));
        }
        let taken = self.run_turn(turn, entry.time, observer);
        if taken == turn.steps {
            return Ok(());
        }
        let plan = &self.ground.plan;
        let name = &plan.nodes[plan.executors[turn.executor].node].name;
        Err(format!("`{name}` took {taken} of {} recorded {:?} steps", turn.steps, turn.work))
    }

    /// Takes a turn on this thread, and returns how many steps it had.
    #[inline(always)]
    pub(super) fn run_turn<O: Observer + ?Sized>(
        &mut self,
        turn: Turn,
        now: Micros,
        observer: &mut O,
    ) -> u32 {
        let Self { ground, executors, queues, fault_counts, course, workspace: out } = self;
        let Some(executor) = &mut executors[turn.executor] else { return 0 };
        let mut books = Books { ground, queues, fault_counts, course };
        books.lend(executor, out, observer);
        let quota = Quota { steps: turn.steps, messages: usize::MAX };
        let mail = &mut books.queues.inboxes[turn.executor].mail;
        let steps = executor.take_turn(ground, mail, out, now, turn.work, quota);
        books.commit(executor, Turn { steps, ..turn }, now, out, observer);
        steps
    }

    #[inline]
    pub(super) fn books(&mut self) -> Books<'_> {
        let Self { ground, queues, fault_counts, course, .. } = self;
        Books { ground, queues, fault_counts, course }
    }

    /// See [`Executor::calm_until`].
    #[inline(always)]
    pub(super) fn calm_until(&self, executor: ExecutorIx) -> Micros {
        match &self.executors[executor] {
            Some(executor) => executor.calm_until(&self.ground),
            None => 0,
        }
    }

    #[inline(always)]
    pub(super) fn can_take_mail(&self, executor: ExecutorIx) -> bool {
        self.queues.inboxes[executor].len() > 0 && self.queues.blocked_by[executor].is_empty()
    }

    /// What an executor could do at `now`; nothing while a thread has it.
    pub(super) fn outlook(&self, executor: ExecutorIx, now: Micros) -> Outlook {
        let has_mail = self.queues.inboxes[executor].len() > 0;
        let is_blocked = !self.queues.blocked_by[executor].is_empty();
        let Some(executor) = &self.executors[executor] else { return Outlook::NOTHING };
        executor.outlook(&self.ground, now, has_mail, is_blocked)
    }
}

impl Course {
    #[inline]
    pub fn advance(&mut self, steps: u64, time: Micros, actor: u64) {
        self.steps += steps;
        self.now = self.now.max(time);
        self.mark = mix(self.mark ^ actor).wrapping_add(time ^ steps << 48);
    }
}
