//! The order in which Java's `HashMap` gives its keys back, on which ids and merges depend.
//!
//! Nine or more keys in one bucket make Java resize early or build a tree, which is not modelled.

/// The number of buckets of `new HashMap<>()`.
const DEFAULT_BUCKETS: usize = 16;

/// Keys as they come out of a chain of maps, each filled by iterating over the one before.
pub(in crate::plan) struct MapOrder<T> {
    pub keys: Vec<T>,
}

impl<T> MapOrder<T> {
    /// Puts the keys into `new HashMap<>()`, as `TopologyBuilder` does with its components.
    pub fn new(keys: impl IntoIterator<Item = T>, hash_code: impl Fn(&T) -> i32) -> Self {
        Self { keys: keys.into_iter().collect() }.through(DEFAULT_BUCKETS, hash_code)
    }

    /// Puts the keys one by one into `new HashMap<>(capacity)`, which doubles when 3/4 full.
    pub fn through(mut self, capacity: usize, hash_code: impl Fn(&T) -> i32) -> Self {
        let mut buckets = capacity.next_power_of_two();
        while self.keys.len() > buckets * 3 / 4 {
            buckets *= 2;
        }
        self.keys.sort_by_cached_key(|key| {
            let hash = hash_code(key) as u32;
            (hash ^ (hash >> 16)) as usize & (buckets - 1)
        });
        self
    }

    /// Through Thrift's reader, which asks for twice the size.
    pub fn through_thrift(self, hash_code: impl Fn(&T) -> i32) -> Self {
        let capacity = 2 * self.keys.len();
        self.through(capacity, hash_code)
    }

    /// Through Java serialization, which leaves room for one more key.
    pub fn through_serialization(self, hash_code: impl Fn(&T) -> i32) -> Self {
        let capacity = (self.keys.len() * 4 / 3 + 1).max(DEFAULT_BUCKETS);
        self.through(capacity, hash_code)
    }
}
