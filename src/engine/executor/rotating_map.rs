//! Storm's `RotatingMap`: entries expire by how many rotations they have seen, not by their age.

use rustc_hash::FxHashMap;

use crate::topology::RootId;

#[derive(Clone, Debug)]
pub(in crate::engine) struct RotatingMap<T> {
    /// Each value with the number of rotations that preceded it.
    entries: FxHashMap<RootId, (T, u32)>,
    rotations: u32,
}

impl<T> Default for RotatingMap<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), rotations: 0 }
    }
}

impl<T> RotatingMap<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, root: RootId) -> Option<&T> {
        self.entries.get(&root).map(|(value, _)| value)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, root: RootId) -> Option<&mut T> {
        self.entries.get_mut(&root).map(|(value, _)| value)
    }

    #[inline]
    pub fn insert(&mut self, root: RootId, value: T) {
        self.entries.insert(root, (value, self.rotations));
    }

    /// Changes an entry, made if need be, and removes it if `change` returns false.
    #[inline]
    pub fn update(&mut self, root: RootId, change: impl FnOnce(&mut T) -> bool)
    where
        T: Default,
    {
        let is_kept = match self.entries.get_mut(&root) {
            Some((value, _)) => change(value),
            None => {
                change(&mut self.entries.entry(root).or_insert((T::default(), self.rotations)).0)
            }
        };
        if !is_kept {
            self.entries.remove(&root);
        }
    }

    #[inline]
    pub fn remove(&mut self, root: RootId) -> Option<T> {
        self.entries.remove(&root).map(|(value, _)| value)
    }

    /// Moves an entry to the newest bucket.
    pub fn renew(&mut self, root: RootId) {
        if let Some((_, born)) = self.entries.get_mut(&root) {
            *born = self.rotations;
        }
    }

    /// Returns what falls out of the last of `buckets`, oldest first.
    pub fn rotate(&mut self, buckets: u32) -> Vec<(RootId, T)> {
        self.rotations = self.rotations.wrapping_add(1);
        let now = self.rotations;
        let expired = self.entries.extract_if(|_, (_, born)| now.wrapping_sub(*born) >= buckets);
        let mut expired: Vec<_> = expired.map(|(root, (value, _))| (root, value)).collect();
        expired.sort_unstable_by_key(|(root, _)| *root);
        expired
    }

    /// Each entry, in no order, with the number of rotations that it has seen.
    pub fn iter(&self) -> impl Iterator<Item = (RootId, &T, u32)> {
        let age = |born: u32| self.rotations.wrapping_sub(born);
        self.entries.iter().map(move |(root, (value, born))| (*root, value, age(*born)))
    }
}
