//! How a seeded run chooses among the executors that could take the next step.

use crate::engine::{Micros, Random};
use crate::plan::ExecutorIx;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// Each ready executor is equally likely.
    #[default]
    Uniform,
    /// Probabilistic concurrency testing (Burckhardt et al., 2010): random fixed priorities, with
    /// `depth - 1` demotions somewhere in the first `steps`. It finds orderings in which one
    /// executor is starved for long, which uniform choice almost never makes.
    Pct { depth: u32, steps: u64 },
}

#[derive(Debug, Default)]
pub(super) struct Chooser {
    pub random: Random,
    /// By executor, highest first; empty for uniform choice.
    priorities: Vec<i64>,
    /// The choices at which the chosen executor drops below all others, last first.
    demotions: Vec<u64>,
    choices: u64,
}

impl Strategy {
    /// How far the clock may move while a ready executor is passed over.
    pub(super) fn longest_delay(self) -> Micros {
        match self {
            Self::Uniform => 1_000,
            Self::Pct { .. } => 10_000,
        }
    }
}

impl Chooser {
    pub fn new(seed: u64, strategy: Strategy, executors: usize) -> Self {
        let mut random = Random::new(seed, u64::MAX);
        let (mut priorities, mut demotions) = (Vec::new(), Vec::new());
        if let Strategy::Pct { depth, steps } = strategy {
            priorities.extend(0..executors as i64);
            random.shuffle(&mut priorities);
            demotions.extend((1..depth).map(|_| random.between(1, steps.max(1))));
            demotions.sort_unstable_by(|left, right| right.cmp(left));
        }
        Self { random, priorities, demotions, choices: 0 }
    }

    /// A position in `ready`, which is not empty.
    #[inline]
    pub fn choose(&mut self, ready: &[ExecutorIx]) -> usize {
        if self.priorities.is_empty() {
            return self.random.below(ready.len());
        }
        self.choices += 1;
        let best = (0..ready.len()).max_by_key(|&at| self.priorities[ready[at]]).unwrap_or(0);
        if self.demotions.pop_if(|at| *at <= self.choices).is_some() {
            self.priorities[ready[best]] = -(self.choices as i64);
        }
        best
    }
}
