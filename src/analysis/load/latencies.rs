//! Many spans of time, kept to within a percent.

use hdrhistogram::Histogram;

use crate::engine::Micros;

const SIGNIFICANT_DIGITS: u8 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Percentiles {
    pub p50: Micros,
    pub p90: Micros,
    pub p99: Micros,
    pub max: Micros,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Latencies {
    histogram: Option<Box<Histogram<u32>>>,
    /// The latest span and how often it came in a row, as it does for all tuples of a batch.
    latest: (Micros, u32),
}

impl Latencies {
    #[inline]
    pub fn record(&mut self, span: Micros) {
        if span != self.latest.0 || self.latest.1 == u32::MAX {
            self.enter_latest();
            self.latest.0 = span;
        }
        self.latest.1 += 1;
    }

    #[inline(never)]
    fn enter_latest(&mut self) {
        let (span, count) = std::mem::take(&mut self.latest);
        if count > 0 {
            // It grows to hold any value, so this cannot fail.
            _ = self.histogram().record_n(span, count);
        }
    }

    fn histogram(&mut self) -> &mut Histogram<u32> {
        let new = || Histogram::new(SIGNIFICANT_DIGITS).expect("two digits are allowed").into();
        self.histogram.get_or_insert_with(new)
    }

    pub fn add(&mut self, other: &Self) {
        if let Some(theirs) = &other.histogram {
            _ = self.histogram().add(&**theirs);
        }
        self.enter_latest();
        self.latest = other.latest;
    }

    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        parts.into_iter().for_each(|part| sum.add(part));
        sum
    }

    /// `None` if nothing was recorded.
    pub fn percentiles(&mut self) -> Option<Percentiles> {
        self.enter_latest();
        let histogram = self.histogram.as_ref()?;
        let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0]
            .map(|quantile| histogram.median_equivalent(histogram.value_at_quantile(quantile)));
        Some(Percentiles { p50, p90, p99, max })
    }
}
