//! An executor: a state machine that takes steps for its tasks. It sees no thread and no clock.

mod acker;
mod backoff;
mod batch;
mod batcher;
mod bolt;
mod call;
mod emit;
mod held;
mod instance;
mod rotating_map;
mod spout;
mod state;
mod threads;

pub(super) use backoff::LONGEST_SILENCE;
pub(super) use bolt::{lose, send_ticks};
pub(super) use call::Call;
pub(super) use held::HeldTuple;
pub(super) use instance::{Instance, guarded};
pub(crate) use state::{Counters, TaskError};
pub(super) use state::{DeferredCall, Pending, State, TaskState, Wake};

use super::environment::Environment;
use super::message::AckMessage;
use super::queue::{Batches, Messages};
use super::router::Choice;
use super::setup::NEVER;
use super::turn_buffers::TurnBuffers;
use super::{Event, Micros, Work};
use crate::plan::{ExecutorIx, Role};
use crate::topology::Tuple;
use acker::Acker;
use bolt::Bolts;
use instance::close_all;
use spout::Spouts;

// Aligned so that two threads never write to one cache line.
#[derive(Clone)]
#[repr(align(128))]
pub(super) struct Executor {
    pub state: State,
    pub body: Body,
}

#[derive(Clone)]
pub(super) enum Body {
    Spout(Spouts),
    Bolt(Bolts),
    Acker(Acker),
    Relay { erases_sender: bool },
}

/// What an executor could do now, and when that changes by itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct Readiness {
    pub work: Option<Work>,
    /// A spout with a thread for its acks could poll instead of doing `work`.
    pub could_also_poll: bool,
    pub next_timer: Micros,
    /// Whether some timer can move work along, as ticks and idle rotations cannot.
    pub awaits_timer: bool,
}

impl Readiness {
    pub const NOTHING: Self =
        Self { work: None, could_also_poll: false, next_timer: NEVER, awaits_timer: false };
}

/// Where a turn ends at the latest. It takes its first step whatever it may send.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quota {
    pub steps: u32,
    pub messages: usize,
}

impl Quota {
    #[inline]
    fn allows(self, call: &Call<'_>) -> bool {
        let has_room = call.sent < self.messages || call.steps == 0;
        let goes_on = call.state.death.is_none() && call.out.component_faults.is_empty();
        call.steps < self.steps && has_room && goes_on
    }
}

impl Executor {
    pub fn new(env: &Environment, executor: ExecutorIx) -> Self {
        let state = State::new(env, executor);
        let body = match env.plan.nodes[state.node].role {
            Role::Spout => Body::Spout(Spouts::new(env, &state)),
            Role::Bolt => Body::Bolt(Bolts::new(env, &state)),
            Role::Acker => Body::Acker(Acker::default()),
            Role::Relay { erases_sender } => Body::Relay { erases_sender },
        };
        Self { state, body }
    }

    pub fn close(&mut self) {
        match &mut self.body {
            Body::Spout(spouts) => close_all(&mut spouts.instances, |spout| spout.close()),
            Body::Bolt(bolts) => close_all(&mut bolts.instances, |bolt| bolt.cleanup()),
            Body::Acker(_) | Body::Relay { .. } => {}
        }
    }

    /// Takes steps of one kind while it can and the quota lasts, and returns how many.
    #[inline(always)]
    pub fn take_turn(
        &mut self,
        env: &Environment,
        messages: &mut Messages,
        out: &mut TurnBuffers,
        now: Micros,
        work: Work,
        quota: Quota,
    ) -> u32 {
        if self.state.batcher.is_some() {
            return self.take_batching_turn(env, messages, out, now, work, quota);
        }
        let call = &mut Call::new(env, &mut self.state, out, now);
        self.body.take_steps(call, messages, work, quota);
        call.steps
    }

    /// Until this time, and its next step, it does nothing but take messages when it is not blocked.
    #[inline(always)]
    pub fn receives_only_until(&self, env: &Environment) -> Micros {
        let state = &self.state;
        let has_no_timer = match &self.body {
            Body::Bolt(bolts) => bolts.has_no_timer(state),
            Body::Acker(_) | Body::Relay { .. } => true,
            Body::Spout(_) => false,
        };
        let is_free = !state.is_held()
            & (state.threads.next == NEVER)
            & state.deferred.is_empty()
            & state.death.is_none();
        if has_no_timer && is_free && !env.is_down(state.executor) {
            state.next_tick_or_flush()
        } else {
            0
        }
    }

    pub fn readiness(
        &self,
        env: &Environment,
        now: Micros,
        has_messages: bool,
        is_blocked: bool,
    ) -> Readiness {
        let state = &self.state;
        if state.death.is_some() || env.is_down(state.executor) {
            return Readiness::NOTHING;
        }
        let own_timer = self.body.next_timer(state);
        let mut readiness = Readiness {
            next_timer: own_timer.min(state.next_tick_or_flush()).min(state.thread_timer()),
            awaits_timer: own_timer != NEVER || state.threads.is_awaited && !self.is_spent(env),
            ..Readiness::NOTHING
        };
        let is_timer_due = readiness.next_timer <= now;
        let (is_free, could_poll) = match &self.body {
            _ if state.is_held() => (false, false),
            Body::Spout(spouts) => {
                let (next_poll, is_awaited) = spouts.next_poll(env, state, now);
                let will_time_out = state.pending.len() > 0
                    && state.next_tick != NEVER
                    && spouts.queued_rotations == 0;
                readiness.next_timer = readiness.next_timer.min(next_poll);
                readiness.awaits_timer |= is_awaited || will_time_out;
                let could_poll = !is_blocked && spouts.next_to_poll(state, now).is_some();
                readiness.could_also_poll = could_poll && spouts.polls_while_receiving();
                (spouts.receives(is_blocked), could_poll)
            }
            Body::Bolt(bolts) => (bolts.is_free() && !is_blocked, false),
            Body::Acker(_) | Body::Relay { .. } => (!is_blocked, false),
        };
        readiness.work = match () {
            () if is_timer_due => Some(Work::Timer),
            () if is_free && !state.deferred.is_empty() => Some(Work::Deferred),
            () if is_free && has_messages => Some(Work::Receive),
            () => could_poll.then_some(Work::Poll),
        };
        readiness.could_also_poll &= readiness.work == Some(Work::Receive);
        readiness
    }

    /// Whether it holds anything that a drained run must not, except batches that await a flush.
    pub fn has_work_left(&self, env: &Environment) -> bool {
        let could_emit = (self.state.is_spout || self.state.threads.is_blocked)
            && !self.state.is_coordinator
            && !self.is_spent(env);
        let holds = self.state.pending.len() + self.state.deferred.len() + self.state.stranded();
        could_emit || holds > 0
    }

    /// Whether it is a spout with nothing more to give, whatever its threads do.
    fn is_spent(&self, env: &Environment) -> bool {
        let is_exhausted = |task: &TaskState| task.is_exhausted(env);
        self.state.is_spout
            && !self.state.is_coordinator
            && self.state.pending.len() == 0
            && self.state.tasks.iter().all(is_exhausted)
    }

    /// Rises whenever a spout message gets anywhere. What ticks set off does not count. Nor do
    /// a coordinator's messages, which an acker cannot tell from others.
    pub fn messages_moved(&self, env: &Environment) -> u64 {
        let counters = self.state.tasks.iter().map(|task| task.counters);
        match &self.body {
            Body::Spout(_) if self.state.is_coordinator => 0,
            Body::Acker(_) if env.has_coordinators => 0,
            Body::Spout(_) => counters.map(|it| it.emitted + it.acked + it.failed).sum(),
            Body::Acker(acker) => acker.received,
            Body::Bolt(_) | Body::Relay { .. } => 0,
        }
    }

    /// How many entries its acking tables hold.
    #[inline]
    pub fn tracked(&self) -> usize {
        match &self.body {
            Body::Acker(acker) => acker.ledgers.len(),
            _ => self.state.pending.len() + self.state.anchored_edges.len(),
        }
    }

    /// Whether any of its steps may add answers to the log.
    pub fn records(&self, env: &Environment) -> bool {
        let mut routes = self.state.outputs.iter().flatten();
        let is_recorded = |choice: &Choice| matches!(choice, Choice::Custom { capabilities, .. } if env.records(*capabilities));
        self.state.records || routes.any(|route| is_recorded(&route.choice))
    }
}

#[inline(never)]
fn repeat(call: &mut Call<'_>, quota: Quota, mut step: impl FnMut(&mut Call<'_>) -> bool) {
    while quota.allows(call) && step(call) {
        call.end_step();
    }
}

/// A step of one of Flink's maps and merges: takes one tuple and sends it along every output.
fn relay(call: &mut Call<'_>, queue: &mut Batches<Tuple>, erases_sender: bool) -> bool {
    let Some(mut tuple) = queue.pop(&mut call.out.tuples.spares) else { return false };
    let task = tuple.task();
    call.task = task;
    call.state.task(task).counters.executed += 1;
    call.out.events.note_executed(&tuple);
    call.out.recipient_ids.clear();
    match call.route(0, &tuple.values, None) {
        Ok(()) => {
            call.state.task(task).counters.emitted += 1;
            let source_task = if erases_sender { 0 } else { tuple.source_task };
            call.send_copies(&mut tuple.values, tuple.address.stream, source_task, None, &[]);
        }
        Err(error) => call.die_of(error),
    }
    true
}

impl Body {
    #[inline(always)]
    fn take_steps(
        &mut self,
        call: &mut Call<'_>,
        messages: &mut Messages,
        work: Work,
        quota: Quota,
    ) {
        match (work, self) {
            (Work::Receive, Body::Acker(acker)) => acker.receive(call, &mut messages.acks, quota),
            (Work::Receive, Body::Bolt(bolts)) => bolts.receive(call, &mut messages.tuples, quota),
            (Work::Receive, Body::Spout(spouts)) => {
                let quota = spouts.ack_ahead(call, messages.acks.front(), quota);
                repeat(call, quota, |call| spouts.receive(call, &mut messages.acks))
            }
            (Work::Receive, &mut Body::Relay { erases_sender }) => {
                repeat(call, quota, |call| relay(call, &mut messages.tuples, erases_sender))
            }
            (Work::Poll, Body::Spout(spouts)) => {
                let quota = spouts.poll_ahead(call, quota);
                repeat(call, quota, |call| spouts.poll(call))
            }
            (Work::Poll, _) => {}
            (Work::Timer, body) => repeat(call, quota, |call| body.fire_timer(call)),
            (Work::Deferred, body) => repeat(call, quota, |call| body.make_deferred_call(call)),
        }
    }

    pub fn start(&mut self, call: &mut Call<'_>) {
        call.state.start(call.env, call.now);
        call.introduce_groupings();
        match self {
            Self::Spout(spouts) => spouts.start(call),
            Self::Bolt(bolts) => bolts.start(call),
            Self::Acker(_) | Self::Relay { .. } => {}
        }
        call.resume_from_checkpoint();
    }

    pub fn die(&mut self, call: &mut Call<'_>) {
        match self {
            Self::Spout(spouts) => spouts.die(call),
            Self::Bolt(bolts) => bolts.die(call),
            Self::Acker(acker) => {
                *acker = Acker::default();
                let task = call.task;
                call.out.events.note(|| Event::TaskDied { task, durable: false, state: None });
            }
            Self::Relay { .. } => {}
        }
        call.state.die();
    }

    /// The next timer other than the tick. A hold suspends all of them.
    #[inline]
    fn next_timer(&self, state: &State) -> Micros {
        match (state.held_until, self) {
            (Some(until), _) => until,
            (None, Self::Spout(spouts)) => spouts.next_timer(),
            (None, Self::Bolt(bolts)) => bolts.next_timer(state),
            (None, Self::Acker(_) | Self::Relay { .. }) => NEVER,
        }
    }

    fn fire_timer(&mut self, call: &mut Call<'_>) -> bool {
        let (own, tick) = (self.next_timer(call.state), call.state.next_tick);
        let threads = call.state.thread_timer();
        if own.min(tick).min(threads) > call.now {
            return false;
        }
        if threads <= own.min(tick) {
            let task = call.begin_thread_step();
            match self {
                Self::Spout(spouts) => spouts.run_threads(call, task),
                Self::Bolt(bolts) => bolts.run_threads(call, task),
                Self::Acker(_) | Self::Relay { .. } => {}
            }
        } else if tick < own {
            call.state.next_tick += call.state.tick_period;
            self.tick(call, tick);
        } else if call.state.held_until.take().is_some() {
            call.out.events.note(|| Event::Resumed);
        } else if let Self::Spout(spouts) = self {
            spouts.fire_timer(call);
        } else if let Self::Bolt(bolts) = self {
            bolts.fire_timer(call);
        }
        true
    }

    fn tick(&mut self, call: &mut Call<'_>, due: Micros) {
        match self {
            Self::Bolt(_) => return send_ticks(call, due),
            Self::Spout(spouts) => spouts.queued_rotations += 1,
            Self::Acker(_) | Self::Relay { .. } => {}
        }
        call.out.events.note(|| Event::RotationDue);
        call.out.acks.to(call.state.executor).put(AckMessage::Rotate);
    }

    fn make_deferred_call(&mut self, call: &mut Call<'_>) -> bool {
        let is_free = !call.state.threads.is_blocked
            && !matches!(self, Self::Bolt(bolts) if !bolts.is_free());
        let Some(deferred) = call.state.deferred.pop_front_if(|_| is_free) else { return false };
        match self {
            Self::Spout(spouts) => spouts.make_deferred_call(call, deferred),
            Self::Bolt(bolts) => bolts.make_deferred_call(call, deferred),
            Self::Acker(_) | Self::Relay { .. } => {}
        }
        true
    }
}
