//! A map for the ids of tuples and trees, which are used in about the order in which they are made.
//!
//! Consecutive ids get consecutive slots and entries, so a lookup hashes nothing and seldom misses
//! the cache. An id that lives so long that a newer one needs its slot moves to a hash map.

use rustc_hash::FxHashMap;

use super::message::maker;

const SLOTS_PER_ENTRY: usize = 2;
const FEWEST_ENTRIES: usize = 8;
/// A larger map shrinks as it empties, so that checkpoints do not copy the room of a past burst.
const LARGEST_KEPT: usize = 1 << 14;
const VACANT: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub(crate) struct IdMap<K, T> {
    /// Positions in `entries`. Their number is zero or a power of two.
    slots: Vec<u32>,
    displaced: FxHashMap<u64, u32>,
    /// A ring, at most three quarters full.
    entries: Vec<Option<(K, T)>>,
    /// The position that was filled last.
    cursor: usize,
    len: usize,
}

impl<K, T> Default for IdMap<K, T> {
    fn default() -> Self {
        let displaced = FxHashMap::default();
        Self { slots: Vec::new(), displaced, entries: Vec::new(), cursor: 0, len: 0 }
    }
}

impl<K: Copy + Eq + Into<u64>, T> IdMap<K, T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Each executor's ids begin at another place.
    #[inline]
    fn slot_of(&self, id: K) -> usize {
        let id: u64 = id.into();
        let place = (id as u32).wrapping_add((maker(id).index() as u32).wrapping_mul(0x9e37_79b9));
        place as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline]
    fn position(&self, id: K) -> Option<usize> {
        let position = *self.slots.get(self.slot_of(id))? as usize;
        match self.entries.get(position) {
            Some(Some((owner, _))) if *owner == id => Some(position),
            _ if self.displaced.is_empty() => None,
            _ => self.displaced_position(id),
        }
    }

    #[inline(never)]
    fn displaced_position(&self, id: K) -> Option<usize> {
        self.displaced.get(&id.into()).map(|&position| position as usize)
    }

    pub fn contains(&self, id: K) -> bool {
        self.position(id).is_some()
    }

    pub fn get(&self, id: K) -> Option<&T> {
        Some(&self.entries[self.position(id)?].as_ref()?.1)
    }

    #[inline]
    pub fn get_mut(&mut self, id: K) -> Option<&mut T> {
        let position = self.position(id)?;
        Some(&mut self.entries[position].as_mut()?.1)
    }

    #[inline]
    pub fn insert(&mut self, id: K, value: T) -> &mut T {
        let position = self.position(id).unwrap_or_else(|| self.make_room_for(id));
        &mut self.entries[position].insert((id, value)).1
    }

    #[inline]
    fn make_room_for(&mut self, id: K) -> usize {
        self.len += 1;
        if self.len * 4 > self.entries.len() * 3 {
            self.resize((self.entries.len() * 2).max(FEWEST_ENTRIES));
        }
        let last = self.entries.len() - 1;
        self.cursor = (self.cursor + 1) & last;
        while self.entries[self.cursor].is_some() {
            self.cursor = (self.cursor + 1) & last;
        }
        self.assign(id, self.cursor as u32);
        self.cursor
    }

    #[inline]
    fn assign(&mut self, id: K, position: u32) {
        let slot = self.slot_of(id);
        let earlier = std::mem::replace(&mut self.slots[slot], position);
        if let Some(Some((owner, _))) = self.entries.get(earlier as usize) {
            self.displaced.insert((*owner).into(), earlier);
        }
    }

    #[cold]
    fn resize(&mut self, entries: usize) {
        self.entries.retain(Option::is_some);
        self.cursor = self.entries.len();
        self.entries.resize_with(entries, || None);
        self.entries.shrink_to_fit();
        self.slots = vec![VACANT; entries * SLOTS_PER_ENTRY];
        self.displaced = FxHashMap::default();
        for position in 0..entries {
            if let Some((id, _)) = self.entries[position] {
                self.assign(id, position as u32);
            }
        }
    }

    #[inline]
    pub fn remove(&mut self, id: K) -> Option<T> {
        let (position, slot) = (self.position(id)?, self.slot_of(id));
        if self.slots[slot] as usize == position {
            self.slots[slot] = VACANT;
        } else {
            self.displaced.remove(&id.into());
        }
        self.len -= 1;
        let (_, value) = self.entries[position].take()?;
        if self.entries.len() > LARGEST_KEPT.max(self.len * 8) {
            self.resize(self.entries.len() / 2);
        }
        Some(value)
    }

    /// In no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (K, &T)> {
        self.entries.iter().flatten().take(self.len).map(|(id, value)| (*id, value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().flatten().take(self.len).map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::engine::Random;
    use crate::engine::message::id_base;
    use crate::plan::ExecutorIx;

    #[test]
    fn agrees_with_a_plain_map_while_ids_collide() {
        let (mut map, mut plain, mut random) =
            (IdMap::default(), BTreeMap::new(), Random::new(0, 0));
        let mut most_displaced = 0;
        for round in 0..20_000 {
            let id =
                id_base(ExecutorIx::new(random.below(3))) + (round / 20 + random.below(40)) as u64;
            if random.chance(0.3) {
                map.insert(id, round);
                plain.insert(id, round);
            } else {
                assert_eq!(map.remove(id), plain.remove(&id));
            }
            let other = id_base(ExecutorIx::new(random.below(3))) + random.below(1100) as u64;
            assert_eq!((map.get(other), map.len()), (plain.get(&other), plain.len()));
            most_displaced = map.displaced.len().max(most_displaced);
        }
        assert_eq!(BTreeMap::from_iter(map.iter().map(|(id, value)| (id, *value))), plain);
        assert!(most_displaced > 10);
    }

    #[test]
    fn the_room_of_a_burst_is_given_back() {
        let mut map = IdMap::default();
        (0..100_000_u64).for_each(|id| _ = map.insert(id, id));
        (0..100_000)
            .filter(|id| id % 1000 != 0)
            .for_each(|id| assert_eq!(map.remove(id), Some(id)));
        assert_eq!((map.len(), map.entries.len()), (100, LARGEST_KEPT));
        assert!((0..100).all(|kept| map.get(kept * 1000) == Some(&(kept * 1000))));
    }
}
