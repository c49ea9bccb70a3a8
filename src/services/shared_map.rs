//! A map from mostly consecutive numbers, whose copies share their contents.

use std::collections::BTreeMap;
use std::sync::Arc;

type Chunk<T> = Arc<Vec<(u64, T)>>;

const KEYS_IN_A_CHUNK: u64 = 512;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SharedMap<T> {
    /// Each is sorted, and is copied only when it changes.
    chunks: Arc<BTreeMap<u64, Chunk<T>>>,
    len: u64,
}

impl<T> Default for SharedMap<T> {
    fn default() -> Self {
        Self { chunks: Arc::default(), len: 0 }
    }
}

impl<T: Clone> SharedMap<T> {
    pub fn len(&self) -> u64 {
        self.len
    }

    /// The entry for `key`, which is made if there is none.
    pub fn entry(&mut self, key: u64, make: impl FnOnce() -> T) -> &mut T {
        let chunk = Arc::make_mut(&mut self.chunks).entry(key / KEYS_IN_A_CHUNK).or_default();
        let chunk = Arc::make_mut(chunk);
        let at = chunk.binary_search_by_key(&key, |it| it.0).unwrap_or_else(|at| {
            chunk.insert(at, (key, make()));
            self.len += 1;
            at
        });
        &mut chunk[at].1
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        let chunk = self.chunks.get(&(key / KEYS_IN_A_CHUNK))?;
        Some(&chunk[chunk.binary_search_by_key(&key, |it| it.0).ok()?].1)
    }

    /// How many keys are below `key`.
    pub fn rank(&self, key: u64) -> u64 {
        let chunks = self.chunks.range(..=key / KEYS_IN_A_CHUNK);
        chunks.map(|(_, chunk)| chunk.partition_point(|it| it.0 < key) as u64).sum()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        self.chunks.values().flat_map(|chunk| chunk.iter().map(|(key, item)| (*key, item)))
    }
}
