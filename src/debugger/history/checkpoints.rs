//! Copies of a run: many near the step on view, and ever fewer with the distance from it.

use super::Frame;

/// The weight of all checkpoints together, which comes to about 150 MB.
const MOST_WEIGHT: usize = 500_000;
/// These many stay although they pass that weight: the oldest, and some to step back from.
const FEW: usize = 4;
/// Unless they would weigh this much. Then only the oldest and the latest do.
const MOST_WEIGHT_OF_FEW: usize = 3 * MOST_WEIGHT;
const MOST: usize = 48;
const SHORTEST_INTERVAL: u64 = 32_768;
/// Copying this many records takes a small part of the time of one watched step.
const WEIGHT_PER_STEP: usize = 6;

pub(super) struct Checkpoints {
    /// By step. The first is where history begins.
    frames: Vec<Frame>,
    /// Of the frame that was last due, which sets the interval.
    weight: usize,
    weight_of_state: usize,
}

impl Checkpoints {
    pub fn new(first: &Frame) -> Self {
        let weight_of_state = first.weight_of_state();
        Self {
            frames: vec![first.copy()],
            weight: first.weight_in_flight() + weight_of_state,
            weight_of_state,
        }
    }

    pub fn oldest(&self) -> u64 {
        self.frames[0].step()
    }

    /// The last checkpoint that is not after `step`, or else the oldest.
    pub fn before(&self, step: u64) -> &Frame {
        &self.frames[self.frames.partition_point(|it| it.step() <= step).saturating_sub(1)]
    }

    /// When a run that stands at `step` should be copied next. Copying thus takes a fixed share of
    /// the time, whatever the size of the state.
    pub fn next_due(&self, step: u64) -> u64 {
        self.before(step).step() + SHORTEST_INTERVAL.max((self.weight / WEIGHT_PER_STEP) as u64)
    }

    pub fn add_if_due(&mut self, frame: &Frame) {
        if frame.step() >= self.next_due(frame.step()) {
            self.weight_of_state = frame.weight_of_state();
            self.weight = frame.weight_in_flight() + self.weight_of_state;
            self.add(frame);
        }
    }

    pub fn add(&mut self, frame: &Frame) {
        let step = frame.step();
        let Err(at) = self.frames.binary_search_by_key(&step, Frame::step) else { return };
        self.frames.insert(at, frame.copy());
        while self.frames.len() > most_frames(frame.weight_in_flight() + self.weight_of_state) {
            self.frames.remove(self.least_missed(step));
        }
    }

    /// The checkpoint whose loss leaves the smallest gap for its distance from `focus`.
    fn least_missed(&self, focus: u64) -> usize {
        let step = |at: usize| self.frames[at].step();
        let loss = |at: usize| {
            let next = self.frames.get(at + 1).map_or(step(at), Frame::step);
            (next - step(at - 1)) as f64 / step(at).abs_diff(focus) as f64
        };
        (1..self.frames.len()).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(1)
    }

    pub fn truncate(&mut self, step: u64) {
        self.frames.retain(|frame| frame.step() <= step);
    }

    /// Lets history begin at the second checkpoint, if there is one.
    pub fn forget_oldest(&mut self) {
        if self.frames.len() > 1 {
            self.frames.remove(0);
        }
    }
}

fn most_frames(weight: usize) -> usize {
    let affordable = |budget: usize| budget / weight.max(1);
    affordable(MOST_WEIGHT).clamp(affordable(MOST_WEIGHT_OF_FEW).clamp(2, FEW), MOST)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heavier_runs_keep_fewer_checkpoints() {
        let weights = [0, 50_000, 200_000, 500_000, 600_000, 10_000_000];
        assert_eq!(weights.map(most_frames), [48, 10, 4, 3, 2, 2]);
    }
}
