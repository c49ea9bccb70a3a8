//! Copies of a run: spread evenly over its steps, with a few more near the step on view.

use std::time::{Duration, Instant};

use super::RunState;

/// A checkpoint is due after this fraction of the run so far.
const PARTS: u64 = 40;
/// The fewest that keep every step within a thirtieth of the run from one, so that a jump takes
/// less than 5% of the run's time.
const MOST: usize = 60;
/// Checkpoints are evenly spread, except within this fraction of the run from the step on view.
const DENSE_PART: u64 = 16;
const SHORTEST_INTERVAL: u64 = 32_768;
/// A run goes on for this many times as long as its last copy took, whatever the size of its state.
const RUNNING_PER_COPYING: u32 = 8;

pub(super) struct Checkpoints {
    /// By step. The first is where history begins.
    all: Vec<RunState>,
    most: usize,
    next_due: Instant,
    last_copy_took: Duration,
}

impl Checkpoints {
    pub fn new(first: &RunState) -> Self {
        let all = vec![first.copy()];
        Self { all, most: MOST, next_due: Instant::now(), last_copy_took: Duration::MAX }
    }

    pub fn oldest(&self) -> u64 {
        self.all[0].step()
    }

    /// Those that are not after `step`, latest first; at least the oldest.
    pub fn up_to(&self, step: u64) -> impl Iterator<Item = &RunState> {
        self.all[..self.all.partition_point(|it| it.step() <= step).max(1)].iter().rev()
    }

    pub fn before(&self, step: u64) -> &RunState {
        self.up_to(step).next().unwrap_or(&self.all[0])
    }

    pub fn add_if_due(&mut self, state: &RunState) {
        let length = state.step().max(self.before(u64::MAX).step()) - self.oldest();
        let interval = (length / PARTS).max(SHORTEST_INTERVAL);
        let is_far = state.step() >= self.before(state.step()).step() + interval;
        if is_far && Instant::now() >= self.next_due {
            self.add(state);
        }
    }

    pub fn add(&mut self, state: &RunState) {
        let (step, began) = (state.step(), Instant::now());
        if self.most > 1 && step > self.oldest() {
            self.all.retain(|it| it.step() != step);
            self.thin(self.most - 1, step);
            self.all.insert(self.all.partition_point(|it| it.step() < step), state.copy());
            // The shorter of two, so that one copy which the system held up leaves no hole.
            let took =
                began.elapsed().min(std::mem::replace(&mut self.last_copy_took, began.elapsed()));
            self.next_due = Instant::now() + took * RUNNING_PER_COPYING;
        }
    }

    /// Drops half of them for good, to free memory.
    pub fn halve(&mut self, focus: u64) {
        self.most = self.all.len().div_ceil(2);
        self.thin(self.most, focus);
    }

    fn thin(&mut self, count: usize, focus: u64) {
        while self.all.len() > count {
            let steps: Vec<u64> = self.all.iter().map(RunState::step).collect();
            self.all.remove(least_missed(&steps, focus));
        }
    }

    pub fn truncate(&mut self, step: u64) {
        self.all.retain(|it| it.step() <= step);
    }

    /// Lets history begin at the second checkpoint, if there is one.
    pub fn forget_oldest(&mut self) {
        if self.all.len() > 1 {
            self.all.remove(0);
        }
    }
}

/// The checkpoint, other than the first, whose loss leaves the smallest gap for its distance from
/// `focus`. The last one stands in for the end of the run, which may be far beyond `focus`.
fn least_missed(steps: &[u64], focus: u64) -> usize {
    let end = focus.max(steps[steps.len() - 1]);
    let far = (end - steps[0]) / DENSE_PART;
    let loss = |at: usize| {
        let gap = steps.get(at + 1).unwrap_or(&end) - steps[at - 1];
        gap as f64 / steps[at].abs_diff(focus).min(far) as f64
    };
    (1..steps.len()).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_step_of_a_long_run_is_far_from_a_checkpoint() {
        let (mut steps, mut length) = (vec![0], 0);
        for _ in 0..600 {
            length += (length / (PARTS - 1)).max(100);
            if steps.len() == MOST {
                steps.remove(least_missed(&steps, length));
            }
            steps.push(length);
            let widest = steps.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
            assert!(widest <= (length / 30).max(200), "{widest} of {length}");
        }
    }
}
