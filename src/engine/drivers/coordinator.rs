//! The decisions that both drivers share: when to act on the whole run, and how it ends.

use std::time::Duration;

use super::programs::ProgramWait;
use super::timers::Timers;
use crate::engine::setup::NEVER;
use crate::engine::{Control, Micros, Observer, Status, World, micros};
use crate::plan::{NodeIx, Partitioner};

const LOAD_REFRESH_PERIOD: Micros = 1_000_000;
/// A run with work left is stalled once this many periods of its slowest tick have moved nothing.
const TICKS_BEFORE_STALL: u64 = 10;
/// Ticks may refill batches for ever, so while they come, a run in which no spout message gets
/// anywhere waits for only so many flushes.
const FLUSHES_BEFORE_END: u64 = 1000;
/// How often an otherwise idle run listens for outside programs.
const PROGRAM_POLL_PERIOD: Micros = 2_000;

/// What to do when no executor has work.
pub(super) enum Idle {
    Apply(Control),
    /// Nothing can happen before this time, so the clock may jump to it.
    JumpTo(Micros),
    /// An outside program may still speak, so this much time must really pass.
    Wait(Micros),
}

#[derive(Debug, Default)]
pub(super) struct Coordinator {
    /// The earliest time at which [`Self::due`] may have something, other than a timed fault.
    deadline: Micros,
    /// The run must not take more steps than this.
    pub last_step: u64,
    next_load_refresh: Micros,
    next_checkpoint: Micros,
    /// Upstream first.
    ticking_bolts: Vec<NodeIx>,
    slowest_tick: Micros,
    /// The run's progress when work was last seen to be stuck, and since when it has been.
    stuck: Option<(u64, Micros)>,
    slowest_flush: Micros,
    /// The run's progress when it last waited for a flush, and how long it has done so since.
    flushing: (u64, Micros),
    programs: ProgramWait,
}

impl Coordinator {
    pub fn new(world: &World) -> Self {
        let (plan, setup) = (world.plan(), world.setup());
        let components = plan.topology.upstream_first().into_iter().flatten().map(NodeIx::new);
        let runs = |node: &NodeIx| !plan.nodes[*node].tasks.is_empty();
        let ticks = |node: &NodeIx| plan.nodes[*node].tick_period.is_some();
        let balances =
            plan.edges.iter().any(|it| matches!(it.partitioner, Partitioner::LoadAware { .. }));
        let periods = plan.nodes.iter().filter_map(|node| node.tick_period);
        let intervals = plan.nodes.iter().filter_map(|node| node.batching?.interval);
        let step_bounds = [setup.until.steps, setup.limit.steps].into_iter().flatten();
        Self {
            last_step: step_bounds.min().unwrap_or(u64::MAX),
            next_load_refresh: if balances { next_refresh_after(world.now()) } else { NEVER },
            next_checkpoint: next_checkpoint_after(world, world.now()),
            ticking_bolts: components.filter(runs).filter(ticks).collect(),
            slowest_tick: periods.max().map_or(0, micros),
            slowest_flush: intervals.max().map_or(0, micros),
            programs: ProgramWait::new(plan),
            ..Self::default()
        }
    }

    /// Whether all threads must stop and [`Self::due`] be asked.
    #[inline]
    pub fn is_due(&self, world: &World, now: Micros) -> bool {
        let progress = &world.progress;
        now >= self.deadline
            || progress.steps >= self.last_step
            || progress.forced_end.is_some()
            || !progress.deaths.is_empty()
            || !progress.woken_tasks.is_empty()
            || progress.timed_faults.iter().any(|(time, _)| *time <= now)
    }

    /// The control that must come next, if any.
    pub fn due(&mut self, world: &World, now: Micros) -> Option<Control> {
        if !self.is_due(world, now) {
            return None;
        }
        let progress = &world.progress;
        if let Some(status) = progress.forced_end.or_else(|| bound_reached(world, now)) {
            return Some(Control::Finish(status));
        }
        if let Some(&(worker, downtime)) = progress.deaths.first() {
            return Some(Control::Crash { worker, downtime });
        }
        if let Some(&task) = progress.woken_tasks.first() {
            return Some(Control::Wakeup { task });
        }
        if let Some(&(_, fault)) = progress.timed_faults.iter().min().filter(|it| it.0 <= now) {
            return Some(Control::TimedFault { fault });
        }
        if let Some(&(_, worker)) = progress.restarts.iter().min().filter(|it| it.0 <= now) {
            return Some(Control::Restart { worker });
        }
        let ready_at = topology_ready_at(world);
        if ready_at <= now {
            return Some(Control::TopologyReady);
        }
        if self.next_load_refresh <= now {
            self.next_load_refresh = next_refresh_after(now);
            if world.load_matters() {
                return Some(Control::RefreshLoad);
            }
        }
        if self.next_checkpoint <= now {
            self.next_checkpoint = next_checkpoint_after(world, now);
            if world.needs_checkpoint() {
                return Some(Control::Checkpoint);
            }
        }
        let next_periodic = self.next_load_refresh.min(self.next_checkpoint);
        self.deadline = fixed_deadline(world).min(ready_at).min(next_periodic);
        None
    }

    /// Applies a control that this coordinator asked for.
    pub fn apply(
        &mut self,
        world: &mut World,
        control: Control,
        now: Micros,
        observer: &mut dyn Observer,
    ) {
        self.deadline = 0;
        let time = match &control {
            // On threads, the clock has moved a little past the end by now.
            Control::Finish(Status::Until) => world.setup().until.time.map_or(now, micros).min(now),
            _ => now,
        };
        let refusal = world.control(control, time, observer).err();
        debug_assert_eq!(refusal, None);
    }

    /// Decides for a run in which no executor has work and [`Self::due`] has nothing.
    pub fn idle(&mut self, world: &World, timers: &Timers, now: Micros) -> Idle {
        if let Some(task) = self.programs.take_wakeup(world) {
            return Idle::Apply(Control::Wakeup { task });
        }
        let faults = world.progress.timed_faults.iter().map(|(time, _)| *time);
        let mut next = faults.chain([timers.next(), fixed_deadline(world)]).min().unwrap_or(NEVER);
        if self.programs.may_be_active(world, timers) {
            return Idle::Wait(next.saturating_sub(now).min(PROGRAM_POLL_PERIOD));
        }
        let mut is_awaited = timers.is_awaited() || !world.progress.restarts.is_empty();
        if !is_awaited && let Some(input) = world.services().next_input(now) {
            (is_awaited, next) = (true, next.min(input));
        }
        if world.needs_checkpoint() {
            // Waiting for the interval would only bring ticks that a run on Storm never has.
            if !is_awaited && world.awaits_checkpoint() {
                return Idle::Apply(Control::Checkpoint);
            }
            next = next.min(self.next_checkpoint);
        }
        if !is_awaited && !self.awaits_flush(world, next.saturating_sub(now)) {
            match self.ending(world, now) {
                Ok(control) => return Idle::Apply(control),
                Err(stalls_at) => next = next.min(stalls_at),
            }
        } else if self.next_load_refresh < next && world.load_matters() {
            next = self.next_load_refresh;
        }
        Idle::JumpTo(next)
    }

    /// Whether the run should spend `wait` on batches that are still to be sent.
    fn awaits_flush(&mut self, world: &World, wait: Micros) -> bool {
        let mut executors = world.executors.iter().flatten();
        if self.slowest_flush == 0 || executors.all(|it| it.state.next_flush == NEVER) {
            self.flushing.1 = 0;
            return false;
        }
        let (progress, (seen, waited)) = (world.messages_moved(), self.flushing);
        self.flushing = (progress, if progress == seen { waited.saturating_add(wait) } else { 0 });
        let is_ticking = self.slowest_tick > 0 && world.progress.last_ticked.is_empty();
        !is_ticking || self.flushing.1 < self.slowest_flush.saturating_mul(FLUSHES_BEFORE_END)
    }

    /// The next move towards the end, or the time until which ticks may still free the work.
    fn ending(&mut self, world: &World, now: Micros) -> Result<Control, Micros> {
        if world.holds_no_work() {
            let next_bolt = self.ticking_bolts.get(world.progress.last_ticked.len());
            return Ok(next_bolt
                .map_or(Control::Finish(Status::Drained), |&node| Control::LastTick { node }));
        }
        let progress = world.messages_moved();
        let since = self.stuck.filter(|(seen, _)| *seen == progress).map_or(now, |it| it.1);
        self.stuck = Some((progress, since));
        let stalls_at = since.saturating_add(self.slowest_tick.saturating_mul(TICKS_BEFORE_STALL));
        if now >= stalls_at { Ok(Control::Finish(Status::Stalled)) } else { Err(stalls_at) }
    }
}

impl World {
    fn messages_moved(&self) -> u64 {
        self.executors.iter().flatten().map(|it| it.messages_moved(&self.env)).sum()
    }

    /// Whether the spouts are spent, and nothing is queued or pending.
    pub(super) fn holds_no_work(&self) -> bool {
        let mut executors = self.executors.iter().flatten();
        self.queues.total == 0 && !executors.any(|it| it.has_work_left(&self.env))
    }
}

fn next_refresh_after(now: Micros) -> Micros {
    (now / LOAD_REFRESH_PERIOD + 1) * LOAD_REFRESH_PERIOD
}

fn next_checkpoint_after(world: &World, now: Micros) -> Micros {
    let interval = world.plan().policy.checkpoints.map(|it| micros(it.interval).max(1));
    interval.map_or(NEVER, |interval| (now / interval + 1) * interval)
}

fn bound_reached(world: &World, now: Micros) -> Option<Status> {
    let setup = world.setup();
    let bounds = [(setup.until, Status::Until), (setup.limit, Status::Limit)];
    let is_reached = |time: Option<Duration>, steps: Option<u64>| {
        time.is_some_and(|time| now >= micros(time)) || steps.is_some_and(|it| world.steps() >= it)
    };
    let overflow = (now >= 8 * crate::engine::setup::LONGEST_SPAN).then_some(Status::Limit);
    bounds.into_iter().find(|(it, _)| is_reached(it.time, it.steps)).map(|it| it.1).or(overflow)
}

/// The next restart or end time.
fn fixed_deadline(world: &World) -> Micros {
    let setup = world.setup();
    let ends = [setup.until.time, setup.limit.time].into_iter().flatten().map(micros);
    world.progress.restarts.iter().map(|(time, _)| *time).chain(ends).min().unwrap_or(NEVER)
}

/// When JStorm's topology master has heard from every task: a held one is still preparing.
fn topology_ready_at(world: &World) -> Micros {
    if world.env.topology_is_ready || !world.progress.restarts.is_empty() {
        return NEVER;
    }
    world.executors.iter().flatten().filter_map(|it| it.state.held_until).max().unwrap_or(0)
}
