//! Storm's default shuffle, which prefers its own worker and avoids full queues.

use std::sync::Arc;

use super::router::Choice;
use super::{Random, World};
use crate::plan::{NodeIx, TaskIx};

const FULL_WEIGHT: u8 = 100;
const WEIGHT_PENALTY: u8 = 10;
/// A target within this much of the least loaded one gains weight.
const LOAD_TOLERANCE: f64 = 0.05;
const WIDEN_ABOVE: f64 = 0.8;
const NARROW_BELOW: f64 = 0.2;

/// A shuffled ring of weighted slots. The ring is computed slot by slot rather than stored, since
/// every sending executor has one for each edge.
#[derive(Clone, Debug, Default)]
pub(super) struct LoadAwareShuffle {
    targets: usize,
    /// The targets in the sender's worker, unless that is none or all of them.
    local: Option<Arc<[u32]>>,
    stays_local: bool,
    widened: bool,
    /// By target; empty while all are full.
    weights: Vec<u8>,
    /// Running sums of the weights in scope; empty while all are full.
    weight_sums: Vec<u32>,
    ring: Ring,
}

/// Goes round a power of two of slots, in an order that a key decides.
#[derive(Clone, Copy, Debug, Default)]
struct Ring {
    bits: u32,
    key: u64,
    position: u32,
}

impl Ring {
    /// The next slot, scaled to `0..bound`.
    #[inline]
    fn next(&mut self, bound: usize) -> usize {
        self.position = self.position.wrapping_add(1);
        let (mask, half) = ((1 << self.bits) - 1, self.bits / 2);
        // Each line is a bijection on `bits` bits.
        let mut slot = self.position.wrapping_add(self.key as u32).wrapping_mul(0x9e37_79b1) & mask;
        slot ^= slot >> half;
        slot = slot.wrapping_add((self.key >> 32) as u32).wrapping_mul(0x85eb_ca6b) & mask;
        slot ^= slot >> half;
        slot = slot.wrapping_mul(0xc2b2_ae35) & mask;
        ((u64::from(slot) * bound as u64) >> self.bits) as usize
    }
}

impl LoadAwareShuffle {
    pub fn new(
        targets: usize,
        local: Option<Arc<[u32]>>,
        stays_local: bool,
        random: &mut Random,
    ) -> Self {
        let bits = (5 * targets).max(1000).next_power_of_two().ilog2();
        let ring = Ring { bits, key: random.bits(), position: 0 };
        Self { targets, local, stays_local, ring, ..Self::default() }
    }

    fn scope(&self) -> Option<&[u32]> {
        self.local.as_deref().filter(|_| !self.widened)
    }

    #[inline]
    pub fn choose(&mut self) -> usize {
        let scope = self.local.as_deref().filter(|_| !self.widened);
        let member = match self.weight_sums.last() {
            None => self.ring.next(scope.map_or(self.targets, <[u32]>::len)),
            Some(&total) => {
                let point = self.ring.next(total as usize);
                self.weight_sums.partition_point(|&sum| sum as usize <= point)
            }
        };
        scope.map_or(member, |local| local[member] as usize)
    }

    /// Passes the number and the result of so many choices.
    #[inline]
    pub fn choose_many(&mut self, count: usize, mut take: impl FnMut(usize, usize)) {
        if self.scope().is_some() || !self.weight_sums.is_empty() {
            return (0..count).for_each(|at| take(at, self.choose()));
        }
        // A copy stays in registers.
        let (mut ring, targets) = (self.ring, self.targets);
        (0..count).for_each(|at| take(at, ring.next(targets)));
        self.ring = ring;
    }

    /// Whether a refresh with nearly empty queues would change nothing.
    pub fn is_at_rest(&self) -> bool {
        !self.widened && self.weights.is_empty()
    }

    /// Adjusts scope and weights to how full each target's queue is, from 0 to 1.
    pub fn refresh(&mut self, load: impl Fn(usize) -> f64) {
        if let Some(local) = self.local.as_ref().filter(|_| !self.stays_local) {
            let mean = local.iter().map(|&at| load(at as usize)).sum::<f64>() / local.len() as f64;
            self.widened = if self.widened { mean >= NARROW_BELOW } else { mean > WIDEN_ABOVE };
        }
        let members: Vec<usize> = match self.scope() {
            Some(local) => local.iter().map(|&at| at as usize).collect(),
            None => (0..self.targets).collect(),
        };
        let least = members.iter().map(|&at| load(at)).fold(f64::INFINITY, f64::min);
        self.weights.resize(self.targets, FULL_WEIGHT);
        self.weight_sums.clear();
        let mut sum = 0;
        for &at in &members {
            let weight = &mut self.weights[at];
            *weight = if load(at) <= least + LOAD_TOLERANCE {
                (*weight + 1).min(FULL_WEIGHT)
            } else {
                weight.saturating_sub(WEIGHT_PENALTY)
            };
            sum += u32::from(*weight);
            self.weight_sums.push(sum);
        }
        if members.iter().all(|&at| self.weights[at] == FULL_WEIGHT) {
            self.weights.clear();
            self.weight_sums.clear();
        }
    }
}

impl World {
    pub(super) fn refresh_load(&mut self) {
        let (plan, by_executor) = (&self.env.plan, &self.queues.by_executor);
        let queued = |task: TaskIx| by_executor[plan.tasks[task].executor].len() as f64;
        let load = |task| (queued(task) / plan.policy.queue_capacity as f64).min(1.0);
        let outputs = self.executors.iter_mut().flatten().flat_map(|it| &mut it.state.outputs);
        for route in outputs.flatten() {
            if let Choice::LoadAware(shuffle) = &mut route.choice {
                shuffle.refresh(|index| load(route.first_task + index));
            }
        }
    }

    /// Whether a refresh could change where some shuffle sends its tuples.
    pub(super) fn load_matters(&self) -> bool {
        let (plan, by_executor) = (&self.env.plan, &self.queues.by_executor);
        let noticeable = plan.policy.queue_capacity as f64 * LOAD_TOLERANCE;
        let is_loaded = |node: NodeIx| {
            let executors = &by_executor[plan.nodes[node].executors.clone()];
            executors.len() > 1 && executors.iter().any(|queue| queue.len() as f64 > noticeable)
        };
        let loaded: Vec<bool> = plan.nodes.ixs().map(is_loaded).collect();
        let outputs = self.executors.iter().flatten().flat_map(|it| &it.state.outputs);
        outputs.flatten().any(|route| match &route.choice {
            Choice::LoadAware(shuffle) => {
                loaded[plan.edges[route.edge].to] || !shuffle.is_at_rest()
            }
            _ => false,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(shuffle: &mut LoadAwareShuffle) -> Vec<usize> {
        let mut shares = vec![0; shuffle.targets];
        (0..1024).for_each(|_| shares[shuffle.choose()] += 1);
        shares
    }

    #[test]
    fn a_lap_of_the_ring_is_even() {
        let mut shuffle = LoadAwareShuffle::new(4, None, false, &mut Random::new(0, 0));
        assert_eq!(shares(&mut shuffle), [256; 4]);
    }

    #[test]
    fn a_loaded_target_loses_its_share_in_ten_refreshes() {
        let mut shuffle = LoadAwareShuffle::new(2, None, false, &mut Random::new(0, 0));
        (0..10).for_each(|_| shuffle.refresh(|target| target as f64 * 0.5));
        assert_eq!(shares(&mut shuffle), [1024, 0]);
        (0..100).for_each(|_| shuffle.refresh(|_| 0.0));
        assert!(shuffle.is_at_rest());
    }

    #[test]
    fn it_leaves_its_worker_only_under_load() {
        let mut shuffle = LoadAwareShuffle::new(2, Some([1].into()), false, &mut Random::new(0, 0));
        assert_eq!(shares(&mut shuffle), [0, 1024]);
        shuffle.refresh(|target| target as f64 * 0.9);
        assert!(shares(&mut shuffle)[0] > 512);
        shuffle.refresh(|_| 0.1);
        assert_eq!(shares(&mut shuffle), [0, 1024]);
    }
}
