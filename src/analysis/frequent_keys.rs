//! The keys that a task gets most often, found in constant memory (Misra and Gries).

use crate::engine::Event;
use crate::plan::Partitioner;
use crate::topology::Values;

/// One tuple in this many has its key looked at. A prime, so that few inputs repeat in step.
pub(super) const SAMPLE_INTERVAL: u64 = 37;
const MOST_KEYS: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct FrequentKeys {
    /// Each with its votes, which are never more than the samples that had this key.
    pub candidates: Vec<(Values, u64)>,
    pub samples: u64,
}

impl FrequentKeys {
    /// Lets the key of a tuple vote, given the events of its step up to its `Sent`.
    #[inline(never)]
    pub fn sample(&mut self, partitioner: &Partitioner, earlier: &[Event]) {
        self.samples += 1;
        let (Partitioner::Hash { key, .. } | Partitioner::PartialKey { key }) = partitioner else {
            return;
        };
        let sent = earlier.iter().rev().find_map(|event| match event {
            Event::Emitted(emission) => Some(&emission.values),
            Event::Executed { tuple, .. } => Some(&tuple.values),
            _ => None,
        });
        let Some(values) = sent else { return };
        let key: Values = key.iter().filter_map(|&at| values.get(at).cloned()).collect();
        if let Some((_, votes)) = self.candidates.iter_mut().find(|(known, _)| *known == key) {
            *votes += 1;
        } else if self.candidates.len() < MOST_KEYS {
            self.candidates.push((key, 1));
        } else {
            self.candidates.retain_mut(|(_, votes)| {
                *votes -= 1;
                *votes > 0
            });
        }
    }

    /// The most frequent key, and the least share of the samples that it has.
    pub fn first(&self) -> Option<(Values, f64)> {
        let (key, votes) = self.candidates.iter().filter(|it| it.1 > 2).max_by_key(|it| it.1)?;
        Some((key.clone(), *votes as f64 / self.samples as f64))
    }
}
