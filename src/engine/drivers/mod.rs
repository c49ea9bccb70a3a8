//! The two ways to extend a run's log. Both move the same executors by the same rules.

mod coordinator;
mod observation;
mod programs;
mod schedule;
mod seeded;
mod strategy;
mod threads;
mod timers;

use std::time::{Duration, Instant};

pub(crate) use seeded::USUAL_LATENCY;
pub(crate) use strategy::Strategy;
pub(crate) use threads::component_thread;

use super::{Observer, World};
use crate::memory::{self, Monitor};
use seeded::Seeded;
use threads::Threads;

/// How much a driver may do before it returns. The default is the whole run.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slice {
    pub steps: Option<u64>,
    /// Checked between turns. Slicing never changes a seeded run.
    pub wall: Option<Duration>,
}

impl Slice {
    #[cfg(test)]
    pub fn steps(steps: u64) -> Self {
        Self { steps: Some(steps), wall: None }
    }

    pub fn wall(wall: Duration) -> Self {
        Self { steps: None, wall: Some(wall) }
    }

    fn last_step(self, world: &World) -> u64 {
        self.steps.map_or(u64::MAX, |steps| world.steps().saturating_add(steps))
    }
}

/// Decides which executor runs next, and what time it is.
pub(crate) struct Driver {
    kind: Kind,
    memory: Monitor,
}

enum Kind {
    Seeded(Box<Seeded>),
    Threads(Box<Threads>),
}

impl Driver {
    /// One step at a time on a virtual clock; a seed gives the same run on any machine.
    pub fn seeded(seed: u64, strategy: Strategy) -> Self {
        Self { kind: Kind::Seeded(Box::new(Seeded::new(seed, strategy))), memory: Monitor::new() }
    }

    /// Batches on a pool of threads, on the wall clock, which jumps when everything is idle.
    pub fn threads(threads: usize) -> Self {
        let threads = Threads::new(memory::threads_that_fit(threads));
        Self { kind: Kind::Threads(Box::new(threads)), memory: Monitor::new() }
    }

    /// Extends the log of `world` from wherever it stands, until the run ends, the slice is used
    /// up or the observer wants a pause. The run's clock stands still between calls.
    ///
    /// It does nothing to a world that [cannot continue](World::can_continue).
    pub fn run(&mut self, world: &mut World, observer: &mut impl Observer, slice: Slice) {
        if !world.can_continue() {
            return;
        }
        world.start(observer);
        let (began, last_step, mut rest) = (Instant::now(), slice.last_step(world), slice);
        loop {
            match &mut self.kind {
                Kind::Seeded(seeded) => seeded.run(world, observer, rest, &mut self.memory),
                Kind::Threads(threads) => threads.run(world, observer, rest, &mut self.memory),
            }
            // A driver also stops when the process is over its budget, which may be another run's doing.
            let Some(usage) = self.memory.take_excess() else { return };
            world.enforce_budget(usage, &mut self.memory, observer);
            if world.status().is_some() || observer.wants_pause() {
                return;
            }
            rest.steps = Some(last_step.saturating_sub(world.steps()));
            rest.wall = slice.wall.map(|wall| wall.saturating_sub(began.elapsed()));
        }
    }
}
