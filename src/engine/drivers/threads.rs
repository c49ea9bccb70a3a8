//! The threaded driver: a pool whose threads take turns on executors.
//!
//! One lock guards the world. A thread holds it only to borrow an executor with its queue, and to
//! hand back a turn's batches; user code and the observer run outside it. Turns enter the log as
//! they are handed back, so replaying the log on one thread gives exactly the same state.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use super::Slice;
use super::coordinator::Idle;
use super::observation::{Observation, ObserverQueue, SpareEventBuffers};
use super::schedule::{Pick, Schedule};
use crate::engine::environment::Environment;
use crate::engine::executor::Executor;
use crate::engine::queue::Messages;
use crate::engine::turn_buffers::TurnBuffers;
use crate::engine::{
    Action, Control, Entry, EventKinds, Micros, Observer, Turn, Work, World, micros,
};
use crate::memory::Monitor;

/// A thread without work of its own spins for this long before it steals another's, or sleeps.
const LONGEST_SPIN: Duration = Duration::from_micros(300);
/// Together they take some tens of microseconds.
const LOCK_ATTEMPTS: u32 = 100;
/// Events take several times the room of their tuples, and should still be cached when observed.
const WATCHED_MESSAGES_PER_TURN: usize = 1536;
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// For any thread that runs components: its stack is a main thread's, since scripts may recurse.
pub(crate) fn component_thread() -> std::thread::Builder {
    std::thread::Builder::new().stack_size(8 << 20)
}

#[derive(Default)]
pub(super) struct Threads {
    most_threads: usize,
    buffers: Vec<TurnBuffers>,
    spare_event_buffers: SpareEventBuffers,
    /// The `log_hash` of the world that `schedule` describes.
    log_hash: Option<u64>,
    schedule: Schedule,
}

/// Everything behind the lock.
struct Pool<'a> {
    world: &'a mut World,
    observer: ObserverQueue<'a>,
    schedule: &'a mut Schedule,
    began: Instant,
    /// The run's time at `began`, plus every jump since.
    clock_offset: Micros,
    wall: Option<Duration>,
    memory: &'a mut Monitor,
    last_step: u64,
    /// The threads that are taking a turn or running the observer.
    running: usize,
    /// The steps that running turns may still add.
    promised_steps: u64,
    /// By thread.
    waits: Vec<Option<Wait>>,
    is_stopping: bool,
}

/// An executor that a thread has borrowed for one turn.
struct RunningTurn {
    executor: Box<Executor>,
    /// Its queue as it stood, if the turn reads that.
    messages: Messages,
    env: Arc<Environment>,
    pick: Pick,
    time: Micros,
}

#[derive(Clone, Copy)]
enum Wait {
    Spin,
    Sleep(Duration),
}

enum Next<'a> {
    Observe(Observation<'a>),
    Turn(RunningTurn),
    Wait(Wait),
    Stop,
}

/// One for each thread, to end its wait.
type Wakeup = (Sender<()>, Receiver<()>);

impl Threads {
    pub fn new(threads: usize) -> Self {
        Self { most_threads: threads, ..Self::default() }
    }

    pub fn run(
        &mut self,
        world: &mut World,
        observer: &mut dyn Observer,
        slice: Slice,
        memory: &mut Monitor,
    ) {
        let threads = self.most_threads.min(world.executors.len()).max(1);
        self.buffers.resize_with(threads, TurnBuffers::default);
        let is_same_log = self.log_hash == Some(world.progress.log_hash);
        if !is_same_log || self.schedule.executors() != world.executors.len() {
            self.schedule = Schedule::new(world, threads);
        }
        let pool = Mutex::new(Pool {
            last_step: slice.last_step(world),
            world,
            observer: ObserverQueue::new(observer, &mut self.spare_event_buffers),
            clock_offset: self.schedule.now,
            schedule: &mut self.schedule,
            began: Instant::now(),
            wall: slice.wall,
            memory,
            running: 0,
            promised_steps: 0,
            waits: vec![None; threads],
            is_stopping: false,
        });
        let wakeups: Vec<Wakeup> = (0..threads).map(|_| crossbeam_channel::bounded(1)).collect();
        std::thread::scope(|scope| {
            let (pool, wakeups) = (&pool, &wakeups[..]);
            let (own, others) = self.buffers.split_at_mut(1);
            for (thread, buffers) in (1..).zip(others) {
                // Should the system have no thread to spare, the others steal its executors.
                let builder = component_thread();
                let _ = builder.spawn_scoped(scope, move || work(pool, wakeups, thread, buffers));
            }
            work(pool, wakeups, 0, &mut own[0]);
        });
        let mut pool = pool.into_inner();
        if let Some(mut observation) = pool.observer.lend() {
            observation.run();
        }
        self.log_hash = Some(pool.world.progress.log_hash);
    }
}

/// Stops the other threads when one leaves, even by a panic.
struct Exit<'a, 'p>(&'a Mutex<Pool<'p>>, &'a [Wakeup]);

impl Drop for Exit<'_, '_> {
    fn drop(&mut self) {
        self.0.lock().is_stopping = true;
        self.1.iter().for_each(wake);
    }
}

fn wake((wakeup, _): &Wakeup) {
    let _already_woken = wakeup.try_send(());
}

fn work(shared: &Mutex<Pool<'_>>, wakeups: &[Wakeup], thread: usize, out: &mut TurnBuffers) {
    let _exit = Exit(shared, wakeups);
    let (mut pool, mut has_waited) = (lock(shared), false);
    loop {
        match pool.next(thread, has_waited, out) {
            Next::Stop => return,
            Next::Wait(wait) => {
                pool.waits[thread] = Some(wait);
                drop(pool);
                wait.take(&wakeups[thread].1);
                pool = lock(shared);
                (pool.waits[thread], has_waited) = (None, true);
            }
            Next::Observe(mut observation) => {
                unlock(pool, wakeups);
                observation.run();
                pool = lock(shared);
                pool.is_stopping |= pool.observer.take_back(thread, observation);
                pool.running -= 1;
                has_waited = false;
            }
            Next::Turn(mut running) => {
                unlock(pool, wakeups);
                let RunningTurn { executor, messages, env, pick, time } = &mut running;
                let steps = executor.take_turn(env, messages, out, *time, pick.work, pick.quota);
                pool = lock(shared);
                pool.commit(thread, running, steps, out);
                has_waited = false;
            }
        }
    }
}

/// Before a thread goes to work, it wakes those that have work too.
fn unlock(mut pool: MutexGuard<'_, Pool<'_>>, wakeups: &[Wakeup]) {
    let sleepers = pool.threads_to_wake();
    drop(pool);
    sleepers.iter().for_each(|&other| wake(&wakeups[other]));
}

/// The lock is held for a few microseconds, which is longer than `parking_lot` spins and much
/// shorter than it takes to wake a thread.
fn lock<'a, 'p>(shared: &'a Mutex<Pool<'p>>) -> MutexGuard<'a, Pool<'p>> {
    for _ in 0..LOCK_ATTEMPTS {
        if let Some(pool) = shared.try_lock() {
            return pool;
        }
        (0..8).for_each(|_| std::hint::spin_loop());
    }
    shared.lock()
}

impl Wait {
    fn take(self, wakeup: &Receiver<()>) {
        match self {
            Self::Sleep(span) => drop(wakeup.recv_timeout(span)),
            Self::Spin => {
                let began = Instant::now();
                while wakeup.try_recv().is_err() && began.elapsed() < LONGEST_SPIN {
                    std::hint::spin_loop();
                }
            }
        }
    }
}

impl<'a> Pool<'a> {
    fn read_clock(&mut self) {
        let elapsed = self.began.elapsed();
        self.is_stopping |= self.wall.is_some_and(|wall| elapsed >= wall);
        self.is_stopping |= self.memory.is_over_budget(self.began + elapsed);
        self.schedule.now = self.clock_offset + micros(elapsed);
    }

    fn next(&mut self, thread: usize, has_waited: bool, out: &mut TurnBuffers) -> Next<'a> {
        self.read_clock();
        loop {
            let has_ended = self.world.status().is_some() || self.world.steps() >= self.last_step;
            if self.is_stopping || has_ended {
                return Next::Stop;
            }
            if let Some(observation) = self.observer.lend() {
                self.running += 1;
                return Next::Observe(observation);
            }
            let now = self.schedule.now;
            if self.schedule.coordinator.is_due(self.world, now) {
                if self.running > 0 {
                    return Next::Wait(Wait::Sleep(LONGEST_SLEEP));
                }
                if let Some(control) = self.schedule.coordinator.due(self.world, now) {
                    self.apply(control);
                    continue;
                }
            }
            // With nothing else running, waking an executor's own thread would only cost time.
            if let Some(running) = self.lend(thread, has_waited || self.running == 0, out) {
                return Next::Turn(running);
            }
            let schedule = &mut *self.schedule;
            if self.running > 0 {
                let until_timer = Duration::from_micros(schedule.timers.next().saturating_sub(now));
                let sleep = Wait::Sleep(until_timer.min(LONGEST_SLEEP));
                return Next::Wait(if has_waited { sleep } else { Wait::Spin });
            }
            match schedule.coordinator.idle(self.world, &schedule.timers, now) {
                Idle::Apply(control) => self.apply(control),
                Idle::Wait(span) => return Next::Wait(Wait::Sleep(Duration::from_micros(span))),
                Idle::JumpTo(time) => {
                    self.clock_offset += time.saturating_sub(now);
                    schedule.now = time.max(now);
                }
            }
        }
    }

    /// The waiting threads that have work of their own, one for an unpinned executor, and one
    /// sleeper to steal any other.
    fn threads_to_wake(&mut self) -> SmallVec<[usize; 4]> {
        let mut woken = SmallVec::new();
        if self.waits.iter().all(Option::is_none) {
            return woken;
        }
        let (mut has_spare_work, mut has_unpinned) =
            (self.schedule.has_work(), self.schedule.has_unpinned());
        for (thread, wait) in self.waits.iter_mut().enumerate().filter(|(_, it)| it.is_some()) {
            let could_steal =
                matches!(wait, Some(Wait::Sleep(_))) && mem::take(&mut has_spare_work);
            if could_steal || self.schedule.has_work_for(thread) || mem::take(&mut has_unpinned) {
                *wait = None;
                woken.push(thread);
            }
        }
        woken
    }

    fn apply(&mut self, control: Control) {
        // With no thread running, the observer is always idle.
        let Some(observer) = self.observer.idle_observer() else { return };
        self.schedule.coordinator.apply(self.world, control, self.schedule.now, observer);
        self.schedule.refresh_all(self.world);
        self.is_stopping |= observer.wants_pause();
    }

    fn lend(&mut self, thread: usize, steals: bool, out: &mut TurnBuffers) -> Option<RunningTurn> {
        if self.observer.is_full() {
            return None;
        }
        let last_step = self.last_step.min(self.schedule.coordinator.last_step);
        let taken_steps = self.world.steps() + self.promised_steps;
        let steps_left = last_step.checked_sub(taken_steps).filter(|&steps| steps > 0)?;
        let mut pick = self.schedule.pick(self.world, thread, steals)?;
        let executor = self.world.executors[pick.executor].take()?;
        self.world.shared().lend(&executor, out);
        out.events.wanted = self.observer.wanted;
        let messages = match pick.work {
            Work::Receive => mem::take(&mut self.world.queues.by_executor[pick.executor].messages),
            Work::Poll | Work::Timer | Work::Deferred => Messages::default(),
        };
        pick.quota.steps = u64::from(pick.quota.steps).min(steps_left) as u32;
        if self.observer.wanted.intersects(EventKinds::ALL) {
            pick.quota.messages = pick.quota.messages.min(WATCHED_MESSAGES_PER_TURN);
            pick.quota.steps = pick.quota.steps.min(WATCHED_MESSAGES_PER_TURN as u32);
        }
        self.promised_steps += u64::from(pick.quota.steps);
        self.running += 1;
        let (env, time) = (self.world.env.clone(), self.schedule.now);
        Some(RunningTurn { executor, messages, env, pick, time })
    }

    fn commit(&mut self, thread: usize, running: RunningTurn, steps: u32, out: &mut TurnBuffers) {
        let RunningTurn { executor, messages, pick, time, .. } = running;
        if pick.work == Work::Receive {
            let queue = &mut self.world.queues.by_executor[pick.executor].messages;
            queue.tuples.restore(messages.tuples);
            queue.acks.restore(messages.acks);
        }
        let turn = Turn { executor: pick.executor, work: pick.work, steps };
        let first_step = self.world.shared().commit(&executor, turn, time, out);
        self.world.executors[turn.executor] = Some(executor);
        self.running -= 1;
        self.promised_steps -= u64::from(pick.quota.steps);
        if steps > 0 {
            let answers = mem::take(&mut out.recorded);
            let entry = Entry { time, action: Action::Turn(turn), answers };
            self.observer.push(thread, entry, first_step, &mut out.events);
        }
        self.read_clock();
        self.schedule.end_turn(self.world, turn.executor, steps, time);
    }
}
