//! Storm's `RotatingMap`: entries expire by how many rotations they have seen, not by their age.

use crate::engine::IdMap;
use crate::topology::RootId;

#[derive(Clone, Debug)]
pub(in crate::engine) struct RotatingMap<T> {
    /// Each value with the number of rotations that preceded it.
    entries: IdMap<RootId, (T, u32)>,
    rotations: u32,
}

impl<T> Default for RotatingMap<T> {
    fn default() -> Self {
        Self { entries: IdMap::default(), rotations: 0 }
    }
}

impl<T> RotatingMap<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, root: RootId) -> Option<&T> {
        self.entries.get(root).map(|(value, _)| value)
    }

    #[inline]
    pub fn get_mut(&mut self, root: RootId) -> Option<&mut T> {
        self.entries.get_mut(root).map(|(value, _)| value)
    }

    #[inline]
    pub fn insert(&mut self, root: RootId, value: T) -> &mut T {
        &mut self.entries.insert(root, (value, self.rotations)).0
    }

    #[inline]
    pub fn remove(&mut self, root: RootId) -> Option<T> {
        self.entries.remove(root).map(|(value, _)| value)
    }

    /// Moves an entry to the newest bucket.
    pub fn renew(&mut self, root: RootId) {
        if let Some((_, born)) = self.entries.get_mut(root) {
            *born = self.rotations;
        }
    }

    /// Returns what falls out of the last of `buckets`, oldest first.
    pub fn rotate(&mut self, buckets: u32) -> Vec<(RootId, T)> {
        self.rotations = self.rotations.wrapping_add(1);
        let expired = self.iter().filter(|(_, _, age)| *age >= buckets);
        let mut expired: Vec<RootId> = expired.map(|(root, ..)| root).collect();
        expired.sort_unstable();
        expired.into_iter().filter_map(|root| Some((root, self.remove(root)?))).collect()
    }

    /// Each entry, in no order, with the number of rotations that it has seen.
    pub fn iter(&self) -> impl Iterator<Item = (RootId, &T, u32)> {
        let age = |born: u32| self.rotations.wrapping_sub(born);
        self.entries.iter().map(move |(root, (value, born))| (root, value, age(*born)))
    }
}
