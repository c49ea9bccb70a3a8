//! Multisets of tuples, in which numbers compare by value rather than by Java type.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::show;
use crate::memory::value_bytes;
use crate::topology::{Value, Values};

/// How many rows of each kind a difference lists.
const LISTED_ROWS: usize = 10;

/// Rows and how often each occurs, in order of first appearance.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct TupleCounts(IndexMap<Values, u64, FxBuildHasher>);

/// The rows that were expected and did not come, and those that came and were not.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Difference {
    pub missing: Vec<CountedRow>,
    pub unexpected: Vec<CountedRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct CountedRow {
    pub values: Values,
    pub count: u64,
}

impl TupleCounts {
    pub fn add(&mut self, row: &[Value]) {
        *self.0.entry(by_value(row)).or_default() += 1;
    }

    /// The same, but a row that `earlier` has too shares its text and lists, and so takes little room.
    pub(super) fn add_sharing(&mut self, row: &[Value], earlier: &Self) {
        let row = by_value(row);
        let shared = earlier.0.get_key_value(&row).map(|(shared, _)| shared.clone());
        *self.0.entry(shared.unwrap_or(row)).or_default() += 1;
    }

    /// The number of rows, repeats included.
    pub fn len(&self) -> u64 {
        self.0.values().sum()
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> u64 {
        value_bytes(self.0.keys().flatten()) + (self.0.len() * size_of::<[u64; 4]>()) as u64
    }

    pub fn count(&self, row: &[Value]) -> u64 {
        self.0.get(row).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Value], u64)> {
        self.0.iter().map(|(row, count)| (&**row, *count))
    }

    /// The values at one position of each row.
    pub fn column(&self, at: usize) -> Self {
        let mut column = Self::default();
        for (row, count) in self.iter() {
            *column.0.entry(row.get(at).into_iter().cloned().collect()).or_default() += count;
        }
        column
    }

    /// Only the rows that `other` has too, and no more often than it has them.
    pub fn common_with(&self, other: &Self) -> Self {
        let rows = self.0.iter().map(|(row, count)| (row.clone(), other.count(row).min(*count)));
        Self(rows.filter(|(_, count)| *count > 0).collect())
    }

    /// How `actual` differs from these.
    pub fn compare(&self, actual: &Self) -> Difference {
        Difference { missing: self.beyond(actual), unexpected: actual.beyond(self) }
    }

    fn beyond(&self, other: &Self) -> Vec<CountedRow> {
        let rows = self.iter().map(|(row, count)| (row, count.saturating_sub(other.count(row))));
        let surplus = rows.filter(|&(_, count)| count > 0);
        surplus.map(|(row, count)| CountedRow { values: row.into(), count }).collect()
    }
}

impl<R: AsRef<[Value]>> FromIterator<R> for TupleCounts {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut counts = Self::default();
        rows.into_iter().for_each(|row| counts.add(row.as_ref()));
        counts
    }
}

impl Difference {
    pub fn is_empty(&self) -> bool {
        self.missing.is_empty() && self.unexpected.is_empty()
    }

    /// The first few rows of each kind, one a line.
    pub fn lines(&self) -> Vec<String> {
        [listing("missing", &self.missing, 0), listing("unexpected", &self.unexpected, 0)].concat()
    }
}

/// `unseen` tuples more are counted without being listed.
pub(super) fn listing(label: &str, rows: &[CountedRow], unseen: u64) -> Vec<String> {
    let line = |CountedRow { values, count }: &CountedRow| match count {
        1 => format!("{label:<10} {}", Value::from(values.to_vec())),
        _ => format!("{label:<10} {} ×{count}", Value::from(values.to_vec())),
    };
    let mut lines: Vec<String> = rows.iter().take(LISTED_ROWS).map(line).collect();
    let rest = unseen + rows.iter().skip(LISTED_ROWS).map(|row| row.count).sum::<u64>();
    if rest > 0 {
        lines.push(format!("{label:<10} and {}", show::counted(rest, "more tuple")));
    }
    lines
}

pub(super) fn by_value(row: &[Value]) -> Values {
    row.iter().map(canonical).collect()
}

/// The one form of each number: the narrowest integer, if it is whole.
fn canonical(value: &Value) -> Value {
    const LONG_RANGE: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
    match value {
        Value::Long(number) => Value::integer(*number),
        Value::Double(number) if number.fract() == 0.0 && LONG_RANGE.contains(number) => {
            Value::integer(*number as i64)
        }
        Value::List(items) => Value::List(items.iter().map(canonical).collect()),
        Value::Map(entries) => Value::Map(Arc::new(
            entries.iter().map(|(key, value)| (key.clone(), canonical(value))).collect(),
        )),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values;

    #[test]
    fn numbers_compare_by_value_at_any_depth() {
        let narrow = TupleCounts::from_iter([values![1, values![2].to_vec()]]);
        let wide = TupleCounts::from_iter([values![1.0, values![2_i64].to_vec()]]);
        assert!(narrow.compare(&wide).is_empty());
    }

    #[test]
    fn numbers_that_only_round_to_each_other_differ() {
        for (long, double) in [((1 << 53) + 1, (1_i64 << 53) as f64), (i64::MAX, i64::MAX as f64)] {
            assert_ne!(by_value(&values![long]), by_value(&values![double]));
        }
    }

    #[test]
    fn a_difference_counts_repeats() {
        let counts = |words: &str| TupleCounts::from_iter(words.split(' ').map(|it| values![it]));
        let lines = counts("a a a b").compare(&counts("c b a")).lines();
        assert_eq!(lines, [r#"missing    ["a"] ×2"#, r#"unexpected ["c"]"#]);
    }
}
