//! What decides the order of a run's steps, and how the command line names it.
//!
//! Users write seeds down, so what a seed means here must never change.

use std::fmt;
use std::str::FromStr;

use crate::engine::{Driver, Random, Strategy};

/// Deeper schedules are no different from uniform ones, and each level takes memory.
const MAX_PCT_DEPTH: u32 = 1000;

/// With its scenario, a seeded schedule decides a run entirely.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Schedule {
    /// It decides shuffles, latency ranges and chance faults on threads too.
    pub seed: u64,
    pub scheduler: Scheduler,
}

/// Who takes the next step. All but `Threads` are values of `--schedule`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scheduler {
    Threads(usize),
    #[default]
    Uniform,
    /// [`Strategy::Pct`], with a depth and a number of steps that come from the seed.
    Pct,
    PctWith {
        depth: u32,
        steps: u64,
    },
}

#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "expected uniform, pct, or pct:DEPTH:STEPS with a depth of 1 to {MAX_PCT_DEPTH} and steps above 0"
)]
pub(crate) struct UnknownScheduler;

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

impl Schedule {
    pub fn threads(threads: usize) -> Self {
        Self { seed: 0, scheduler: Scheduler::Threads(threads) }
    }

    /// What a seed means to `run`, the debugger and the library.
    pub fn uniform(seed: u64) -> Self {
        Self { seed, scheduler: Scheduler::Uniform }
    }

    /// What a seed means to `test`: even ones are uniform, and odd ones PCT.
    pub fn of_test(seed: u64) -> Self {
        Self::alternating(seed, Scheduler::Pct)
    }

    /// What a seed means to `diff`, which fits PCT to the `steps` that seed 0 took.
    pub fn of_diff(seed: u64, steps: u64) -> Self {
        Self::alternating(seed, Scheduler::PctWith { depth: 3, steps })
    }

    fn alternating(seed: u64, odd: Scheduler) -> Self {
        Self { seed, scheduler: if seed.is_multiple_of(2) { Scheduler::Uniform } else { odd } }
    }

    /// The same seed under the scheduler that the user chose, if any.
    pub fn under(self, scheduler: Option<Scheduler>) -> Self {
        Self { scheduler: scheduler.unwrap_or(self.scheduler), ..self }
    }

    pub fn is_seeded(self) -> bool {
        !matches!(self.scheduler, Scheduler::Threads(_))
    }

    pub fn driver(self) -> Driver {
        let strategy = match self.scheduler {
            Scheduler::Threads(threads) => return Driver::threads(threads),
            Scheduler::Uniform => Strategy::Uniform,
            Scheduler::Pct => pct_of_seed(self.seed),
            Scheduler::PctWith { depth, steps } => Strategy::Pct { depth, steps },
        };
        Driver::seeded(self.seed, strategy)
    }
}

/// The length of the run is unknown, so the changes of priority fall on every scale.
fn pct_of_seed(seed: u64) -> Strategy {
    let mut random = Random::new(seed, u64::MAX - 1);
    Strategy::Pct { depth: random.between(1, 5) as u32, steps: 1 << random.between(4, 12) }
}

/// The flags that name it, to any command.
impl fmt::Display for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scheduler {
            Scheduler::Threads(threads) => write!(out, "--threads {threads}"),
            seeded => write!(out, "--seed {} --schedule {}", self.seed, seeded.name()),
        }
    }
}

impl Scheduler {
    /// As `--schedule` takes it. A run on threads is nearest to the uniform one.
    pub fn name(self) -> String {
        match self {
            Self::Threads(_) | Self::Uniform => "uniform".into(),
            Self::Pct => "pct".into(),
            Self::PctWith { depth, steps } => format!("pct:{depth}:{steps}"),
        }
    }
}

impl FromStr for Scheduler {
    type Err = UnknownScheduler;

    fn from_str(text: &str) -> Result<Self, UnknownScheduler> {
        match text.to_lowercase().split(':').collect::<Vec<_>>()[..] {
            ["uniform"] => Ok(Self::Uniform),
            ["pct"] => Ok(Self::Pct),
            ["pct", depth, steps] => match (depth.parse(), steps.parse()) {
                (Ok(depth @ 1..=MAX_PCT_DEPTH), Ok(steps @ 1..)) => {
                    Ok(Self::PctWith { depth, steps })
                }
                _ => Err(UnknownScheduler),
            },
            _ => Err(UnknownScheduler),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_names_the_same_schedule_for_ever() {
        let pct = |depth, steps| Strategy::Pct { depth, steps };
        assert_eq!([1, 3, 1001].map(pct_of_seed), [pct(5, 256), pct(4, 16), pct(5, 64)]);
        let schedulers = [0, 1, 2].map(|seed| Schedule::of_test(seed).scheduler);
        assert_eq!(schedulers, [Scheduler::Uniform, Scheduler::Pct, Scheduler::Uniform]);
    }
}
