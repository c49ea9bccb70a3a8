//! The threaded driver: a pool whose threads take turns on executors.
//!
//! One lock guards the world. A thread holds it only to borrow an executor with its queue, and to
//! hand back a turn's batches; user code always runs outside it. Turns enter the log as they are
//! handed back, so replaying the log on one thread gives exactly the same state.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use parking_lot::{Mutex, MutexGuard};

use super::Slice;
use super::agenda::Agenda;
use super::supervisor::{Idle, Supervisor};
use crate::engine::executor::{Executor, Quota};
use crate::engine::ground::Ground;
use crate::engine::workspace::Workspace;
use crate::engine::{Action, Control, Entry, Micros, Observer, Turn, Work, World, micros};
use crate::plan::{ExecutorIx, Role};

/// A turn ends once it has sent this many messages, so that its batches stay in the cache.
const MESSAGES_PER_TURN: usize = 1024;
const MOST_STEPS_PER_TURN: u32 = 4096;
/// Turns of slow code are cut to about this long, so that a pause is answered at once.
const LONGEST_TURN: Micros = 2_000;
/// After this many turns on fresh mail, the executor that has waited longest goes next.
const LONGEST_FRESH_STREAK: u32 = 32;
const LONGEST_NAP: Duration = Duration::from_millis(20);

pub(super) struct Threads {
    workspaces: Vec<Workspace>,
    /// The mark of the world that `schedule` describes.
    mark: Option<u64>,
    schedule: Schedule,
}

/// Who runs next.
#[derive(Default)]
struct Schedule {
    supervisor: Supervisor,
    agenda: Agenda,
    now: Micros,
    lanes: Vec<Lane>,
    /// Executors that just got mail, newest last: it is still in some cache.
    fresh: VecDeque<ExecutorIx>,
    waiting: VecDeque<ExecutorIx>,
    fresh_streak: u32,
    /// Ready, but another task of their component has its fault counts.
    excluded: Vec<ExecutorIx>,
}

#[derive(Clone, Copy)]
struct Lane {
    is_listed: bool,
    steps_per_turn: u32,
    most_steps_per_turn: u32,
}

/// Everything behind the lock.
struct Pool<'a> {
    world: &'a mut World,
    observer: &'a mut dyn Observer,
    schedule: &'a mut Schedule,
    threads: usize,
    began: Instant,
    /// The run's time at `began`, plus every jump since.
    clock_offset: Micros,
    wall: Option<Duration>,
    last_step: u64,
    running: usize,
    /// The steps that running turns may still add.
    promised_steps: u64,
    nappers: usize,
    is_stopping: bool,
}

/// An executor that a thread has borrowed for one turn.
struct Loan {
    executor: Box<Executor>,
    ground: Arc<Ground>,
    work: Work,
    quota: Quota,
    time: Micros,
}

enum Next {
    Turn(Loan),
    Nap(Duration),
    Stop,
}

impl Threads {
    pub fn new(threads: usize) -> Self {
        let workspaces = (0..threads).map(|_| Workspace::default()).collect();
        Self { workspaces, mark: None, schedule: Schedule::default() }
    }

    pub fn run(&mut self, world: &mut World, observer: &mut dyn Observer, slice: Slice) {
        if self.mark != Some(world.course.mark)
            || self.schedule.lanes.len() != world.executors.len()
        {
            self.schedule = Schedule::new(world);
        }
        let threads = self.workspaces.len().min(world.executors.len()).max(1);
        let pool = Mutex::new(Pool {
            last_step: slice.last_step(world),
            world,
            observer,
            clock_offset: self.schedule.now,
            schedule: &mut self.schedule,
            threads,
            began: Instant::now(),
            wall: slice.wall,
            running: 0,
            promised_steps: 0,
            nappers: 0,
            is_stopping: false,
        });
        let alarm = crossbeam_channel::bounded(threads);
        std::thread::scope(|scope| {
            let (own, others) = self.workspaces[..threads].split_at_mut(1);
            for workspace in others {
                // Should the system have no thread to spare, the others do its share.
                let thread = std::thread::Builder::new().stack_size(8 << 20);
                let _ = thread.spawn_scoped(scope, || work(&pool, &alarm, workspace));
            }
            work(&pool, &alarm, &mut own[0]);
        });
        self.mark = Some(pool.into_inner().world.course.mark);
    }
}

/// Stops the other threads when one leaves, even by a panic.
struct Exit<'a, 'p>(&'a Mutex<Pool<'p>>, &'a Sender<()>);

impl Drop for Exit<'_, '_> {
    fn drop(&mut self) {
        self.0.lock().is_stopping = true;
        while self.1.try_send(()).is_ok() {}
    }
}

fn work(
    shared: &Mutex<Pool<'_>>,
    (alarm, rings): &(Sender<()>, Receiver<()>),
    out: &mut Workspace,
) {
    let _exit = Exit(shared, alarm);
    let mut pool = shared.lock();
    loop {
        match pool.next(out) {
            Next::Stop => return,
            Next::Nap(span) => {
                pool.nappers += 1;
                let _woken_or_rested = MutexGuard::unlocked(&mut pool, || rings.recv_timeout(span));
                pool.nappers -= 1;
            }
            Next::Turn(mut loan) => {
                let has_spare_work = pool.nappers > 0 && pool.schedule.has_ready();
                let steps = MutexGuard::unlocked(&mut pool, || {
                    if has_spare_work && alarm.is_empty() {
                        let _already_ringing = alarm.try_send(());
                    }
                    loan.executor.take_turn(&loan.ground, out, loan.time, loan.work, loan.quota)
                });
                pool.commit(loan, steps, out);
            }
        }
    }
}

impl Pool<'_> {
    fn read_clock(&mut self) {
        let elapsed = self.began.elapsed();
        self.is_stopping |= self.wall.is_some_and(|wall| elapsed >= wall);
        self.schedule.now = self.clock_offset + micros(elapsed);
    }

    fn next(&mut self, out: &mut Workspace) -> Next {
        self.read_clock();
        loop {
            if self.is_stopping
                || self.world.status().is_some()
                || self.world.steps() >= self.last_step
            {
                return Next::Stop;
            }
            let (now, schedule) = (self.schedule.now, &mut *self.schedule);
            if schedule.supervisor.needs_word(self.world, now) {
                if self.running > 0 {
                    return Next::Nap(LONGEST_NAP);
                }
                if let Some(control) = schedule.supervisor.due(self.world, now) {
                    self.apply(control);
                    continue;
                }
            }
            if let Some(loan) = self.lend(out) {
                return Next::Turn(loan);
            }
            let schedule = &mut *self.schedule;
            if self.running > 0 {
                let until_timer = Duration::from_micros(schedule.agenda.next().saturating_sub(now));
                return Next::Nap(until_timer.min(LONGEST_NAP));
            }
            match schedule.supervisor.idle(self.world, &schedule.agenda, now) {
                Idle::Apply(control) => self.apply(control),
                Idle::Listen(span) => return Next::Nap(Duration::from_micros(span)),
                Idle::JumpTo(time) => {
                    self.clock_offset += time.saturating_sub(now);
                    schedule.now = time.max(now);
                }
            }
        }
    }

    fn apply(&mut self, control: Control) {
        self.schedule.supervisor.apply(self.world, control, self.schedule.now, self.observer);
        self.schedule.look_at_all(self.world);
        self.is_stopping |= self.observer.wants_pause();
    }

    fn lend(&mut self, out: &mut Workspace) -> Option<Loan> {
        let (time, schedule, world) = (self.schedule.now, &mut *self.schedule, &mut *self.world);
        while let Some(executor) = schedule.agenda.pop_due(time) {
            schedule.look_at(world, executor, false);
        }
        let last_step = self.last_step.min(schedule.supervisor.last_step());
        let steps_left =
            last_step.checked_sub(world.steps() + self.promised_steps).filter(|&it| it > 0)?;
        let (at, work) = schedule.pick(world)?;
        let executor = world.executors[at].take()?;
        world.books().lend(&executor, work, out, self.observer);
        let steps = u64::from(schedule.lanes[at].steps_per_turn).min(steps_left);
        // Each running sender may take its share of the room, so that together they do not overflow.
        let messages = (room_downstream(world, &executor) / self.threads).min(MESSAGES_PER_TURN);
        self.promised_steps += steps;
        self.running += 1;
        let quota = Quota { steps: steps as u32, messages };
        Some(Loan { executor, ground: world.ground.clone(), work, quota, time })
    }

    fn commit(&mut self, loan: Loan, steps: u32, out: &mut Workspace) {
        let Loan { executor, work, quota, time, .. } = loan;
        let turn = Turn { executor: executor.state.executor, work, steps };
        self.world.books().commit(&executor, turn, time, out, self.observer);
        self.world.executors[turn.executor] = Some(executor);
        self.running -= 1;
        self.promised_steps -= u64::from(quota.steps);
        if steps > 0 {
            let answers = mem::take(&mut out.recorded);
            self.observer.entry(&Entry { time, action: Action::Turn(turn), answers });
            self.is_stopping |= self.observer.wants_pause();
        }
        self.read_clock();
        let schedule = &mut *self.schedule;
        schedule.lanes[turn.executor].adapt(steps, schedule.now.saturating_sub(time));
        schedule.waiting.extend(schedule.excluded.drain(..));
        schedule.look_at(self.world, turn.executor, false);
        while let Some(woken) = self.world.queues.woken.pop() {
            schedule.look_at(self.world, woken, true);
        }
    }
}

/// The free room in the fullest queue that an executor sends to.
fn room_downstream(world: &World, sender: &Executor) -> usize {
    let (plan, inboxes) = (world.plan(), &world.queues.inboxes);
    let node = &plan.nodes[sender.state.node];
    let bolts = node.outputs.iter().flat_map(|&it| plan.nodes[plan.edges[it].to].executors.clone());
    let ackers = world.ground.ackers.clone().filter(|_| node.role != Role::Acker);
    let receivers = bolts.chain(ackers.map(|task| plan.tasks[task].executor));
    let fullest = receivers.map(|receiver| inboxes[receiver].len()).max();
    fullest.map_or(usize::MAX, |queued| plan.policy.queue_capacity.saturating_sub(queued))
}

impl Lane {
    /// Sizes the next turn by how long the last one took.
    fn adapt(&mut self, steps: u32, took: Micros) {
        if took > LONGEST_TURN {
            self.steps_per_turn = (self.steps_per_turn.min(steps) / 2).max(1);
        } else if steps == self.steps_per_turn {
            self.steps_per_turn = (steps * 2).min(self.most_steps_per_turn);
        }
    }
}

impl Schedule {
    fn new(world: &mut World) -> Self {
        let lane = |executor: &Executor| Lane {
            is_listed: false,
            steps_per_turn: 1,
            most_steps_per_turn: if executor.records(&world.ground) {
                1
            } else {
                MOST_STEPS_PER_TURN
            },
        };
        let mut schedule = Self {
            supervisor: Supervisor::new(world),
            agenda: Agenda::new(world.executors.len()),
            now: world.now(),
            lanes: world.executors.iter().flatten().map(|executor| lane(executor)).collect(),
            ..Self::default()
        };
        schedule.look_at_all(world);
        schedule
    }

    fn look_at_all(&mut self, world: &mut World) {
        world.queues.woken.clear();
        (0..self.lanes.len()).for_each(|executor| self.look_at(world, executor, false));
    }

    fn look_at(&mut self, world: &World, executor: ExecutorIx, is_fresh: bool) {
        if self.lanes[executor].is_listed || world.executors[executor].is_none() {
            return;
        }
        let outlook = world.outlook(executor, self.now);
        self.agenda.update(executor, &outlook, self.now);
        if outlook.work.is_some() {
            self.lanes[executor].is_listed = true;
            if is_fresh { self.fresh.push_back(executor) } else { self.waiting.push_back(executor) }
        }
    }

    fn has_ready(&self) -> bool {
        !self.fresh.is_empty() || !self.waiting.is_empty()
    }

    fn pick(&mut self, world: &World) -> Option<(ExecutorIx, Work)> {
        loop {
            self.fresh_streak += 1;
            let executor = if self.fresh_streak > LONGEST_FRESH_STREAK || self.fresh.is_empty() {
                self.fresh_streak = 0;
                self.waiting.extend(self.fresh.pop_front());
                self.waiting.pop_front()?
            } else {
                self.fresh.pop_back()?
            };
            let node = world.plan().executors[executor].node;
            if !world.ground.faults[node].is_empty() && world.fault_counts[node].is_none() {
                self.excluded.push(executor);
                continue;
            }
            self.lanes[executor].is_listed = false;
            let outlook = world.outlook(executor, self.now);
            self.agenda.update(executor, &outlook, self.now);
            if let Some(work) = outlook.work {
                return Some((executor, work));
            }
        }
    }
}
