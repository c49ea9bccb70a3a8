//! A map that forgets its oldest entries.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// How many entries are sure to be remembered.
const GENERATION: usize = 1 << 15;

#[derive(Clone, Debug)]
pub(super) struct Recent<K, V> {
    newer: FxHashMap<K, V>,
    older: FxHashMap<K, V>,
}

impl<K: Eq + Hash, V> Recent<K, V> {
    pub fn new() -> Self {
        Self { newer: FxHashMap::default(), older: FxHashMap::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.newer.is_empty()
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.newer.len() >= GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(key, value);
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.newer.values().chain(self.older.values())
    }

    #[inline]
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        if self.is_empty() {
            return None;
        }
        self.newer.get_mut(key).or_else(|| self.older.get_mut(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_latest_and_no_more_than_two_generations() {
        let mut recent = Recent::new();
        (0..3 * GENERATION).for_each(|key| recent.insert(key, ()));
        assert!(recent.get_mut(&(2 * GENERATION)).is_some());
        assert!(recent.get_mut(&0).is_none());
        assert_eq!(recent.values().count(), 2 * GENERATION);
    }
}
