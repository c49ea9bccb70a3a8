//! A set of row numbers that stays small while they are mostly consecutive.

use std::collections::VecDeque;
use std::ops::Range;

/// On Flink no ack ever comes, and all the rows sent are one range.
#[derive(Clone, Debug, Default)]
pub(super) struct Ranges(VecDeque<Range<u64>>);

impl Ranges {
    /// Adds a number above all others.
    #[inline]
    pub fn push(&mut self, number: u64) {
        match self.0.back_mut() {
            Some(last) if last.end == number => last.end += 1,
            _ => self.0.push_back(number..number + 1),
        }
    }

    /// Whether the number was there.
    #[inline]
    pub fn remove(&mut self, number: u64) -> bool {
        let at = match self.0.front() {
            Some(first) if number < first.end => 0,
            _ => self.0.partition_point(|range| range.end <= number),
        };
        let Some(range) = self.0.get_mut(at).filter(|range| range.start <= number) else {
            return false;
        };
        let above = number + 1..range.end;
        match (range.start == number, above.is_empty()) {
            (true, true) => drop(self.0.remove(at)),
            (true, false) => range.start += 1,
            (false, true) => range.end = number,
            (false, false) => {
                range.end = number;
                self.0.insert(at + 1, above);
            }
        }
        true
    }

    pub fn len(&self) -> u64 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.0.iter().cloned().flatten()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_a_plain_set() {
        let (mut ranges, mut set) = (Ranges::default(), BTreeSet::new());
        for number in 0..500 {
            ranges.push(number);
            set.insert(number);
            let victim = number * 7919 % (number + 3);
            assert_eq!(ranges.remove(victim), set.remove(&victim));
            assert!(ranges.iter().eq(set.iter().copied()));
            assert_eq!(ranges.len(), set.len() as u64);
        }
    }

    #[test]
    fn one_stuck_row_costs_one_range() {
        let mut ranges = Ranges::default();
        (0..10_000).for_each(|number| ranges.push(number));
        (1..9_000).for_each(|number| assert!(ranges.remove(number)));
        assert_eq!(ranges.0, [0..1, 9_000..10_000]);
    }
}
