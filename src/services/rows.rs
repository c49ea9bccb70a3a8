//! A scenario's rows for one topic: when each comes, and to which partition.
//!
//! Rows are numbered through all repeats. Only one pass is kept, and the rest is arithmetic.

use super::{Bytes, Record};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TopicRow {
    pub key: Option<Bytes>,
    pub value: Option<Bytes>,
    /// It comes no earlier than this, and holds back the rows after it.
    pub time: u64,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct TopicRows {
    rows: Vec<TopicRow>,
    /// With all repeats.
    total: u64,
    /// Rows a second.
    rate: Option<f64>,
    /// By partition, the positions of the rows that their keys send there.
    keyed: Vec<Vec<u32>>,
    /// The positions of the rows that are dealt round robin.
    unkeyed: Vec<u32>,
}

impl TopicRows {
    /// So many rows are as good as endless, and sums of such counts cannot overflow.
    const MOST: u64 = 1 << 56;

    pub fn new(mut rows: Vec<TopicRow>, partitions: usize, passes: u64, rate: Option<f64>) -> Self {
        let (mut keyed, mut unkeyed, mut latest) = (vec![Vec::new(); partitions], Vec::new(), 0);
        for (row, position) in rows.iter_mut().zip(0..) {
            latest = row.time.max(latest);
            row.time = latest;
            match &row.key {
                Some(key) => keyed[partition_of(key, partitions)].push(position),
                None => unkeyed.push(position),
            }
        }
        let total = passes.saturating_mul(rows.len() as u64).min(Self::MOST);
        Self { rows, total, rate, keyed, unkeyed }
    }

    pub fn partitions(&self) -> usize {
        self.keyed.len()
    }

    pub fn len(&self) -> u64 {
        self.total
    }

    /// The pass of a row's number, and its position in that.
    fn locate(&self, number: u64) -> (u64, u32) {
        let length = self.rows.len().max(1) as u64;
        (number / length, (number % length) as u32)
    }

    /// When a row comes. It never falls as the number rises.
    pub fn time_of(&self, number: u64) -> u64 {
        let stated = self.rows.get(number as usize).or(self.rows.last()).map_or(0, |it| it.time);
        stated.max(self.rate.map_or(0, |rate| (number as f64 * 1e6 / rate).round() as u64))
    }

    /// Rows a second, if they are paced and still coming at `now`.
    pub fn rate_at(&self, now: u64) -> Option<f64> {
        self.rate.filter(|_| self.total > 0 && self.time_of(self.total - 1) >= now)
    }

    /// How many rows have come by `now`.
    pub fn due(&self, now: u64) -> u64 {
        first_where(self.total, |number| self.time_of(number) > now)
    }

    pub fn next_after(&self, now: u64) -> Option<u64> {
        Some(self.due(now)).filter(|&next| next < self.total).map(|next| self.time_of(next))
    }

    /// How many of the rows before `number` have one of these positions.
    fn among(&self, positions: &[u32], number: u64) -> u64 {
        let (pass, position) = self.locate(number);
        pass * positions.len() as u64 + positions.partition_point(|&it| it < position) as u64
    }

    /// How many of the rows before `number` go to a partition.
    pub fn count_in(&self, partition: usize, number: u64) -> u64 {
        let Some(keyed) = self.keyed.get(partition) else { return 0 };
        let dealt = self.among(&self.unkeyed, number).saturating_sub(partition as u64);
        self.among(keyed, number) + dealt.div_ceil(self.partitions() as u64)
    }

    /// The number of a partition's row with this index.
    pub fn nth_in(&self, partition: usize, index: u64) -> u64 {
        first_where(self.total, |number| self.count_in(partition, number + 1) > index)
    }

    pub fn partition(&self, number: u64) -> usize {
        match &self.row(number).key {
            Some(key) => partition_of(key, self.partitions()),
            None => (self.among(&self.unkeyed, number) % self.partitions() as u64) as usize,
        }
    }

    pub fn row(&self, number: u64) -> &TopicRow {
        &self.rows[self.locate(number).1 as usize]
    }

    pub fn record(&self, number: u64) -> Record {
        let TopicRow { key, value, .. } = self.row(number).clone();
        Record { key, value, ..Record::default() }
    }
}

/// The first number below `end` from which on `holds`, or else `end`.
fn first_where(mut end: u64, holds: impl Fn(u64) -> bool) -> u64 {
    let mut start = 0;
    while start < end {
        let middle = start + (end - start) / 2;
        (start, end) = if holds(middle) { (start, middle) } else { (middle + 1, end) };
    }
    end
}

/// Where Kafka's producer sends a key: by its 32-bit MurmurHash2, with Kafka's seed.
pub(super) fn partition_of(key: &[u8], partitions: usize) -> usize {
    const FACTOR: u32 = 0x5bd1_e995;
    let (words, tail) = key.as_chunks::<4>();
    let mut hash = words.iter().fold(0x9747_b28c ^ key.len() as u32, |hash, word| {
        let word = u32::from_le_bytes(*word).wrapping_mul(FACTOR);
        hash.wrapping_mul(FACTOR) ^ (word ^ word >> 24).wrapping_mul(FACTOR)
    });
    if !tail.is_empty() {
        let rest = tail.iter().rfold(0, |rest, &byte| rest << 8 | u32::from(byte));
        hash = (hash ^ rest).wrapping_mul(FACTOR);
    }
    hash = (hash ^ hash >> 13).wrapping_mul(FACTOR);
    ((hash ^ hash >> 15) & 0x7fff_ffff) as usize % partitions
}
