//! The seeded driver: one step at a time, on a virtual clock.
//!
//! For each executor it knows when its next call would end if nothing delayed it. Any ready executor
//! whose call would end within a short horizon may go next, so every order can occur, yet none falls
//! behind by more than the horizon, and delays cannot add up to a timeout. An executor whose calls
//! have a `latency` cannot catch up, so it gets one horizon of delay for a whole backlog.

use std::mem;
use std::time::{Duration, Instant};

use super::coordinator::{Coordinator, Idle};
use super::strategy::Chooser;
use super::timers::Timers;
use super::{Slice, Strategy};
use crate::engine::{Action, Control, Entry, Micros, Observer, Turn, Work, World, micros};
use crate::memory::Monitor;
use crate::plan::ExecutorIx;

/// The time that a call takes when its component has no `latency`.
pub(crate) const USUAL_LATENCY: Micros = 10;
/// The horizon is at most this fraction of the message timeout.
const DELAYS_PER_TIMEOUT: Micros = 200;
const STEPS_BETWEEN_CLOCK_READS: u32 = 16;

#[derive(Default)]
pub(super) struct Seeded {
    seed: u64,
    strategy: Strategy,
    /// The `log_hash` of the world that the fields below describe.
    log_hash: Option<u64>,
    chooser: Chooser,
    coordinator: Coordinator,
    timers: Timers,
    now: Micros,
    longest_delay: Micros,
    horizon: Micros,
    slots: Vec<Slot>,
    ready: Vec<ExecutorIx>,
    /// Ready too, but with a call that would end beyond the horizon.
    ahead: Vec<ExecutorIx>,
    /// Ready, and not to be delayed any further.
    overdue: Vec<ExecutorIx>,
}

/// What the driver knows of one executor.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// When its next call would end if nothing delayed it.
    call_end: Micros,
    /// Zero where the executor times its own calls.
    latency: Micros,
    /// How long such an executor has been passed over since it last had nothing to do.
    lag: Micros,
    is_listed: bool,
    /// Before this time the executor has no timer or deferred call, so only its queue need be looked at.
    receives_only_until: Micros,
}

impl Seeded {
    pub fn new(seed: u64, strategy: Strategy) -> Self {
        Self { seed, strategy, ..Self::default() }
    }

    #[inline(never)]
    pub fn run(
        &mut self,
        world: &mut World,
        observer: &mut impl Observer,
        slice: Slice,
        memory: &mut Monitor,
    ) {
        if self.log_hash != Some(world.progress.log_hash)
            || self.slots.len() != world.executors.len()
        {
            self.adopt(world);
        }
        let (began, last_step) = (Instant::now(), slice.last_step(world));
        world.buffers.events.wanted = observer.wants();
        let mut rounds: u32 = 0;
        while world.status().is_none() && world.steps() < last_step {
            if self.advance(world, observer) && observer.wants_pause() {
                break;
            }
            rounds = rounds.wrapping_add(1);
            if rounds.is_multiple_of(STEPS_BETWEEN_CLOCK_READS)
                && let now = Instant::now()
                && (memory.is_over_budget(now) || slice.wall.is_some_and(|it| now - began >= it))
            {
                break;
            }
        }
        self.log_hash = Some(world.progress.log_hash);
    }

    /// Takes over a world that this driver did not leave as it is.
    #[inline(never)]
    fn adopt(&mut self, world: &mut World) {
        let (plan, now) = (world.plan().clone(), world.now());
        let timeout = plan.policy.timeout.map_or(Micros::MAX, |rotation| micros(rotation.nominal));
        let slot = |node| {
            let times_itself = plan.component(node).is_some_and(|it| it.latency.is_some());
            let latency = if times_itself { 0 } else { USUAL_LATENCY };
            Slot { call_end: now, latency, ..Slot::default() }
        };
        *self = Self {
            chooser: Chooser::new(self.seed ^ world.steps(), self.strategy, plan.executors.len()),
            coordinator: Coordinator::new(world),
            timers: Timers::new(plan.executors.len()),
            now,
            longest_delay: self.strategy.longest_delay().min(timeout / DELAYS_PER_TIMEOUT),
            slots: plan.executors.iter().map(|executor| slot(executor.node)).collect(),
            ..Self::new(self.seed, self.strategy)
        };
        self.refresh_all(world);
    }

    fn refresh_all(&mut self, world: &mut World) {
        world.queues.woken.clear();
        self.slots.iter_mut().for_each(|slot| slot.receives_only_until = 0);
        world.plan().executors.ixs().for_each(|executor| self.refresh(world, executor, self.now));
    }

    /// Lists an executor that has work, to start its next call at `from`.
    #[inline(always)]
    fn refresh(&mut self, world: &World, executor: ExecutorIx, from: Micros) {
        let slot = &mut self.slots[executor];
        if slot.is_listed {
            return;
        }
        if self.now >= slot.receives_only_until {
            self.refresh_fully(world, executor, from);
        } else if world.can_receive(executor) {
            self.list(executor, Work::Receive, from);
        } else {
            slot.lag = 0;
        }
    }

    #[inline(never)]
    fn refresh_fully(&mut self, world: &World, executor: ExecutorIx, from: Micros) {
        let readiness = world.readiness(executor, self.now);
        self.timers.update(executor, &readiness, self.now);
        let slot = &mut self.slots[executor];
        slot.receives_only_until = world.receives_only_until(executor);
        match readiness.work {
            Some(work) => self.list(executor, work, from),
            None if readiness.awaits_timer => {}
            None => slot.lag = 0,
        }
    }

    #[inline]
    fn list(&mut self, executor: ExecutorIx, work: Work, from: Micros) {
        let slot = &mut self.slots[executor];
        slot.call_end =
            slot.call_end.max(from) + if work == Work::Timer { 0 } else { slot.latency };
        slot.is_listed = true;
        if slot.lag > self.longest_delay {
            self.overdue.push(executor)
        } else if slot.call_end <= self.horizon {
            self.ready.push(executor)
        } else {
            self.ahead.push(executor)
        }
    }

    /// Does the next thing, and says whether that added to the log.
    #[inline]
    fn advance(&mut self, world: &mut World, observer: &mut impl Observer) -> bool {
        if self.coordinator.is_due(world, self.now)
            && let Some(control) = self.coordinator.due(world, self.now)
        {
            return self.apply(world, control, observer);
        }
        while let Some(executor) = self.timers.pop_due(self.now) {
            self.refresh(world, executor, self.now);
        }
        let executor = match self.overdue.pop() {
            Some(executor) => executor,
            None if !self.ready.is_empty() => {
                let Some(executor) = self.choose(world) else { return false };
                executor
            }
            None if self.ahead.is_empty() => return self.wait(world, observer),
            None => return self.move_horizon(),
        };
        self.step(world, executor, observer)
    }

    /// Moves the clock to the end of a ready executor's call, unless something else comes first.
    #[inline(always)]
    fn choose(&mut self, world: &World) -> Option<ExecutorIx> {
        let position = self.chooser.choose(&self.ready);
        let call_end = self.slots[self.ready[position]].call_end;
        self.now = self.now.max(call_end.min(self.timers.next()));
        let is_next = self.now >= call_end && !self.coordinator.is_due(world, self.now);
        is_next.then(|| self.ready.swap_remove(position))
    }

    #[inline]
    fn step(
        &mut self,
        world: &mut World,
        executor: ExecutorIx,
        observer: &mut impl Observer,
    ) -> bool {
        let time = self.now;
        let work = match time < self.slots[executor].receives_only_until {
            true => Some(Work::Receive),
            false => self.choose_work(world, executor),
        };
        let is_taken = work.is_some_and(|work| {
            let turn = Turn { executor, work, steps: 1 };
            if work != Work::Receive || !world.tally_ack(executor, time) {
                let steps = world.run_turn(turn, time, observer);
                let slot = &mut self.slots[executor];
                if slot.receives_only_until != world.receives_only_until(executor) {
                    slot.receives_only_until = 0;
                }
                if steps == 0 {
                    return false;
                }
            }
            let answers = mem::take(&mut world.buffers.recorded);
            let entry = Entry { time, action: Action::Turn(turn), answers };
            observer.entry(&entry);
            // It owns nothing then, and its destructor would be a noticeable part of the step.
            if entry.answers.capacity() == 0 {
                mem::forget(entry);
            }
            true
        });
        let slot = &mut self.slots[executor];
        slot.is_listed = false;
        if slot.latency == 0 {
            slot.lag += time.saturating_sub(slot.call_end);
            slot.call_end = time;
        }
        // An executor that stays busy starts its next call when the last should have ended, and so
        // makes up for any delay.
        let call_end = slot.call_end;
        self.refresh(world, executor, call_end);
        while let Some(woken) = world.queues.woken.pop() {
            self.refresh(world, woken, time);
        }
        is_taken
    }

    #[inline(never)]
    fn choose_work(&mut self, world: &World, executor: ExecutorIx) -> Option<Work> {
        let readiness = world.readiness(executor, self.now);
        let polls_instead = readiness.could_also_poll && self.chooser.random.chance(0.5);
        if polls_instead { Some(Work::Poll) } else { readiness.work }
    }

    fn move_horizon(&mut self) -> bool {
        let slowest = self.ahead.iter().map(|&executor| self.slots[executor].call_end).min();
        self.horizon = slowest.unwrap_or(self.now) + self.longest_delay;
        let (slots, horizon) = (&self.slots, self.horizon);
        self.ready
            .extend(self.ahead.extract_if(.., |executor| slots[*executor].call_end <= horizon));
        false
    }

    #[inline(never)]
    fn wait(&mut self, world: &mut World, observer: &mut dyn Observer) -> bool {
        match self.coordinator.idle(world, &self.timers, self.now) {
            Idle::Apply(control) => return self.apply(world, control, observer),
            Idle::JumpTo(time) => self.now = self.now.max(time),
            Idle::Wait(span) => {
                std::thread::sleep(Duration::from_micros(span));
                self.now += span;
            }
        }
        false
    }

    #[inline(never)]
    fn apply(&mut self, world: &mut World, control: Control, observer: &mut dyn Observer) -> bool {
        self.coordinator.apply(world, control, self.now, observer);
        self.refresh_all(world);
        true
    }
}
