//! A set of row numbers that stays small while they are mostly consecutive.

use std::collections::VecDeque;
use std::ops::Range;

/// How many of the newest numbers are kept as bits, in words of 64.
const MOST_RECENT_WORDS: usize = 512;

/// Acks come soon but out of order, which suits bits. What stays unacked for long is kept as
/// ranges: on Flink no ack ever comes, and all the rows sent are one range.
#[derive(Clone, Debug, Default)]
pub(super) struct RowSet {
    older: VecDeque<Range<u64>>,
    /// The number of the first bit of `recent`.
    base: u64,
    recent: VecDeque<u64>,
}

impl RowSet {
    /// An empty set, to which no lower number will be added.
    pub fn starting_at(number: u64) -> Self {
        Self { base: number - number % 64, ..Self::default() }
    }

    /// Adds a number above all that were ever added, and not far above.
    #[inline]
    pub fn push(&mut self, number: u64) {
        while number - self.base >= 64 * self.recent.len() as u64 {
            self.add_word();
        }
        self.recent[((number - self.base) / 64) as usize] |= 1 << (number % 64);
    }

    fn add_word(&mut self) {
        let is_full = self.recent.len() == MOST_RECENT_WORDS;
        if let Some(oldest) = self.recent.pop_front_if(|word| is_full || *word == 0) {
            for number in numbers_in(oldest, self.base) {
                match self.older.back_mut() {
                    Some(last) if last.end == number => last.end += 1,
                    _ => self.older.push_back(number..number + 1),
                }
            }
            self.base += 64;
        }
        self.recent.push_back(0);
    }

    #[inline]
    pub fn remove(&mut self, number: u64) {
        let Some(offset) = number.checked_sub(self.base) else { return self.remove_older(number) };
        if let Some(word) = self.recent.get_mut((offset / 64) as usize) {
            *word &= !(1 << (number % 64));
        }
    }

    fn remove_older(&mut self, number: u64) {
        let at = self.older.partition_point(|range| range.end <= number);
        let Some(range) = self.older.get_mut(at).filter(|range| range.start <= number) else {
            return;
        };
        let above = number + 1..range.end;
        match (range.start == number, above.is_empty()) {
            (true, true) => drop(self.older.remove(at)),
            (true, false) => range.start += 1,
            (false, true) => range.end = number,
            (false, false) => {
                range.end = number;
                self.older.insert(at + 1, above);
            }
        }
    }

    pub fn len(&self) -> u64 {
        let older = self.older.iter().map(|range| range.end - range.start);
        older.chain(self.recent.iter().map(|word| word.count_ones().into())).sum()
    }

    /// In rising order.
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let words = self.recent.iter().zip((self.base..).step_by(64));
        let recent = words.flat_map(|(&word, first)| numbers_in(word, first));
        self.older.iter().cloned().flatten().chain(recent)
    }
}

fn numbers_in(word: u64, first: u64) -> impl Iterator<Item = u64> {
    let bits = word.trailing_zeros()..64;
    bits.filter(move |bit| word >> bit & 1 == 1).map(move |bit| first + u64::from(bit))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_a_plain_set() {
        let (mut rows, mut set) = (RowSet::default(), BTreeSet::new());
        for number in 0..50_000_u64 {
            rows.push(number);
            set.insert(number);
            let victim = (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % (number + 3);
            rows.remove(victim);
            set.remove(&victim);
            if number < 200 || number % 4999 == 0 {
                assert!(rows.iter().eq(set.iter().copied()));
                assert_eq!(rows.len(), set.len() as u64);
            }
        }
        assert!(rows.older.len() > 100);
    }

    #[test]
    fn one_stuck_row_costs_one_range() {
        let mut rows = RowSet::default();
        (0..100_000).for_each(|number| rows.push(number));
        (1..9_000).for_each(|number| rows.remove(number));
        assert_eq!(rows.older, [0..1, 9_000..rows.base]);
        assert_eq!((rows.recent.len(), rows.len()), (MOST_RECENT_WORDS, 91_001));
    }
}
