//! The whole state of a run, and how a turn changes it.

use std::mem;
use std::sync::Arc;

use super::executor::{Executor, Outlook, Quota};
use super::faults::FaultCounts;
use super::ground::Ground;
use super::queue::Inbox;
use super::random::mix;
use super::setup::LONGEST_SPAN;
use super::workspace::Workspace;
use super::{Action, Answers, Entry, Micros, Observer, Setup, Status, Step, Turn};
use crate::plan::{ExecutorIx, NodeIx, Plan, Role, WorkerIx};
use crate::topology::Code;

/// A run ends with status `limit` when its queues, or one executor's acking tables, hold more.
pub(super) const MOST_HELD: usize = 4_000_000;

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

/// Every executor's inbox, and who waits for room in which.
#[derive(Clone, Debug)]
pub(super) struct Queues {
    pub inboxes: Vec<Inbox>,
    /// For each executor, the receivers that halt it.
    pub blocked_by: Vec<Vec<ExecutorIx>>,
    pub total: usize,
    /// Executors that got mail or room, for the driver to look at.
    pub woken: Vec<ExecutorIx>,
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
    #[inline]
    pub(super) fn run_turn(&mut self, turn: Turn, now: Micros, observer: &mut dyn Observer) -> u32 {
        let Self { ground, executors, queues, fault_counts, course, workspace: out } = self;
        let Some(executor) = &mut executors[turn.executor] else { return 0 };
        let mut ledger = Books { ground, queues, fault_counts, course };
        ledger.lend(executor, turn.work, out, observer);
        let quota = Quota { steps: turn.steps, messages: usize::MAX };
        let steps = executor.take_turn(ground, out, now, turn.work, quota);
        ledger.commit(executor, Turn { steps, ..turn }, now, out, observer);
        steps
    }

    #[inline]
    pub(super) fn books(&mut self) -> Books<'_> {
        let Self { ground, queues, fault_counts, course, .. } = self;
        Books { ground, queues, fault_counts, course }
    }

    /// What an executor could do at `now`; nothing while a thread has it.
    #[inline]
    pub(super) fn outlook(&self, executor: ExecutorIx, now: Micros) -> Outlook {
        let has_mail = self.queues.inboxes[executor].len() > 0;
        let is_blocked = !self.queues.blocked_by[executor].is_empty();
        let outlook = |it: &Executor| it.outlook(&self.ground, now, has_mail, is_blocked);
        self.executors[executor].as_deref().map_or(Outlook::NOTHING, outlook)
    }
}

/// The shared part of a world, which turns borrow from and report back to.
pub(super) struct Books<'a> {
    pub ground: &'a Ground,
    pub queues: &'a mut Queues,
    pub fault_counts: &'a mut [Option<Box<FaultCounts>>],
    pub course: &'a mut Course,
}

impl Books<'_> {
    /// Hands `out` what a turn of this executor needs.
    #[inline]
    pub fn lend(
        &mut self,
        executor: &Executor,
        work: super::Work,
        out: &mut Workspace,
        observer: &dyn Observer,
    ) {
        out.events.wanted = observer.wants_events();
        if work == super::Work::Receive {
            mem::swap(&mut out.mail, &mut self.queues.inboxes[executor.state.executor].mail);
        }
        if executor.state.has_faults {
            out.fault_counts = self.fault_counts[executor.state.node].take();
        }
    }

    /// Makes a turn part of the run: its input is gone, its output delivered, its steps numbered.
    #[inline]
    pub fn commit(
        &mut self,
        executor: &Executor,
        turn: Turn,
        time: Micros,
        out: &mut Workspace,
        observer: &mut dyn Observer,
    ) {
        if turn.work == super::Work::Receive {
            let (mail, rest) = (&mut self.queues.inboxes[turn.executor].mail, &mut out.mail);
            mail.tuples.restore(&mut rest.tuples, &mut out.tuples.spares);
            mail.notices.restore(&mut rest.notices, &mut out.notices.spares);
            self.queues.remove(turn.executor, turn.steps as usize);
        }
        if executor.state.has_faults {
            self.fault_counts[executor.state.node] = out.fault_counts.take();
        }
        self.deliver(executor, time, out);
        let mut start = 0;
        for (number, end) in (self.course.steps + 1..).zip(out.events.step_ends.drain(..)) {
            let step = Step { number, time, executor: Some(turn.executor) };
            observer.step(&step, &out.events.list[start..end]);
            start = end;
        }
        out.events.list.clear();
        self.course.advance(turn.steps.into(), time, turn.executor as u64);
    }

    /// Moves what an executor sent into the queues, and notes what it asks of the whole run.
    #[inline]
    pub fn deliver(&mut self, sender: &Executor, time: Micros, out: &mut Workspace) {
        let (ground, queues, from) = (self.ground, &mut *self.queues, sender.state.executor);
        out.tuples.flush(|to, batch| {
            if !ground.is_down(to) {
                queues.add(to, batch.len()).mail.tuples.append(batch);
                queues.halt_if_full(&ground.plan, from, to);
            }
        });
        out.notices.flush(|to, batch| {
            if !ground.is_down(to) {
                queues.add(to, batch.len()).mail.notices.append(batch);
                // A spout's queue is bounded by what it has pending, so an acker never waits.
                if ground.plan.nodes[ground.plan.executors[from].node].role != Role::Acker
                    && to != from
                {
                    queues.halt_if_full(&ground.plan, from, to);
                }
            }
        });
        if !out.ticks.is_empty() {
            queues.add(from, out.ticks.len()).mail.tuples.append(&mut out.ticks);
        }
        (out.sent, out.sent_before_step) = (0, 0);
        if !out.component_faults.is_empty() {
            self.course.timed_faults.extend(out.component_faults.drain(..).map(|it| (time, it)));
        }
        if let Some(downtime) = sender.state.death {
            self.course.deaths.push((ground.plan.executors[from].worker, downtime));
        }
        if queues.total.max(sender.tracked()) > MOST_HELD {
            self.course.doom.get_or_insert(Status::Limit);
        }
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

impl Queues {
    #[inline]
    fn add(&mut self, receiver: ExecutorIx, messages: usize) -> &mut Inbox {
        let inbox = &mut self.inboxes[receiver];
        if inbox.len() == 0 {
            self.woken.push(receiver);
        }
        inbox.arrived += messages as u64;
        self.total += messages;
        inbox
    }

    #[inline]
    fn halt_if_full(&mut self, plan: &Plan, sender: ExecutorIx, receiver: ExecutorIx) {
        let inbox = &mut self.inboxes[receiver];
        if inbox.len() <= plan.policy.queue_capacity {
            return;
        }
        let freed_at = inbox.arrived.saturating_sub(plan.policy.queue_resume as u64);
        match inbox.waiters.iter_mut().find(|(waiter, _)| *waiter == sender) {
            Some(waiter) => waiter.1 = freed_at,
            None => {
                inbox.waiters.push((sender, freed_at));
                self.blocked_by[sender].push(receiver);
            }
        }
    }

    /// Accounts for messages that have left a queue, and frees the senders that now have room.
    #[inline]
    pub fn remove(&mut self, receiver: ExecutorIx, messages: usize) {
        let inbox = &mut self.inboxes[receiver];
        inbox.taken += messages as u64;
        self.total -= messages;
        if inbox.waiters.is_empty() {
            return;
        }
        let taken = inbox.taken;
        for (sender, _) in inbox.waiters.extract_if(.., |(_, freed_at)| *freed_at <= taken) {
            self.blocked_by[sender].retain(|&blocker| blocker != receiver);
            self.woken.push(sender);
        }
    }
}
