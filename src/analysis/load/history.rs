//! A whole run in equal spans of time, for plots.

use std::mem;
use std::sync::Arc;

use super::figures::Totals;
use super::latencies::{Latencies, Percentiles};
use crate::engine::Micros;
use crate::plan::{Acking, NodeIx, Plan, Role};

/// The run is cut into at most this many buckets, which widen as it goes on.
const BUCKETS: u64 = 128;
const FIRST_WIDTH: Micros = 10;
/// Throughput is over about so many messages, if that takes no more than so many buckets.
const SMOOTH_MESSAGES: u64 = 60;
const MOST_SMOOTHED: u64 = 6;
const MOST_IN_A_SERIES: usize = 48;

/// What the whole topology did in one bucket.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub end: Micros,
    /// The last step before `end`.
    pub step: u64,
    /// Spout messages a second: acked, or where nothing tracks them, emitted.
    pub throughput: f64,
    pub complete: Option<Percentiles>,
    pub pending: u64,
    pub queued: u64,
    /// Planned faults, workers' deaths and the user's experiments.
    pub faults: u64,
    /// Spout messages that failed without timing out.
    pub failed: u64,
    pub timed_out: u64,
}

/// One node's work over the whole run so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Series {
    pub bucket: Micros,
    /// Tuples a second: executed by a bolt, or emitted by a spout.
    pub rate: Vec<u64>,
    /// The mean in microseconds: from send to execute for a bolt, from emit to ack for a spout.
    pub latency: Vec<u64>,
}

/// The totals at the end of a bucket.
#[derive(Clone, Debug, Default)]
struct Sample {
    /// With `throughput` unset, and counts since the run began.
    point: Point,
    messages: u64,
    /// By node: its tuples, how many were timed, and their latencies added up (which may wrap).
    nodes: Arc<[[u64; 3]]>,
    complete: Latencies,
}

#[derive(Clone, Debug)]
pub(crate) struct History {
    /// Checkpoints share them.
    samples: Vec<Arc<Sample>>,
    width: Micros,
    /// Where the last bucket ends, if it is cut short.
    end: Option<Micros>,
    /// In the bucket that is under way.
    pub(super) complete: Latencies,
    pub(super) faults: u64,
}

impl Default for History {
    fn default() -> Self {
        let (samples, complete) = Default::default();
        Self { samples, width: FIRST_WIDTH, end: None, complete, faults: 0 }
    }
}

impl History {
    pub(super) fn next_due(&self) -> Micros {
        (self.samples.len() as u64 + 1) * self.width
    }

    /// Ends every bucket before the one that holds `time`. Nothing has happened since `totals`.
    pub(super) fn close_buckets(&mut self, plan: &Plan, totals: &Totals, time: Micros, step: u64) {
        let last = self.sample(plan, totals, step);
        let point = Point { complete: None, ..last.point };
        let idle = Arc::new(Sample { point, complete: Latencies::default(), ..last.clone() });
        self.samples.push(Arc::new(last));
        while time / self.width >= BUCKETS {
            self.width *= 2;
            self.samples = self.samples.chunks(2).map(merge).collect();
        }
        self.samples.resize((time / self.width) as usize, idle);
    }

    pub(super) fn ending_with(&self, plan: &Plan, totals: &Totals, step: u64) -> Self {
        let mut history = Self { end: Some(totals.time), ..self.clone() };
        let last = history.sample(plan, totals, step);
        history.samples.push(Arc::new(last));
        // A sliver of time would give a rate that is mostly chance.
        if totals.time % self.width < self.width / 2 && history.samples.len() > 1 {
            let pair = history.samples.split_off(history.samples.len() - 2);
            history.samples.push(merge(&pair));
        }
        history
    }

    fn sample(&mut self, plan: &Plan, totals: &Totals, step: u64) -> Sample {
        let mut complete = mem::take(&mut self.complete);
        let mut point = Point {
            step,
            complete: complete.percentiles(),
            faults: self.faults,
            ..Point::default()
        };
        let (mut messages, mut nodes) = (0, Vec::new());
        for (at, node) in plan.nodes.enumerate() {
            let sum = totals.sum(node.tasks.clone());
            let (counters, is_spout) = (sum.counters, node.role == Role::Spout);
            let tuples = if is_spout { counters.emitted } else { counters.executed };
            nodes.push([tuples, sum.timed, sum.latency]);
            point.queued += sum.queued;
            point.pending += sum.pending;
            if is_spout && plan.component(at).is_some_and(|it| !it.is_coordinator()) {
                let has_trees = counters.acked + counters.failed + sum.pending > 0;
                let is_tracked = plan.policy.acking == Acking::Tracked && has_trees;
                messages += if is_tracked { counters.acked } else { counters.emitted };
                point.failed += counters.failed - counters.timed_out;
                point.timed_out += counters.timed_out;
            }
        }
        Sample { point, messages, nodes: nodes.into(), complete }
    }

    /// When the bucket at this position ends.
    fn end_of(&self, at: usize) -> Micros {
        self.end.filter(|_| at + 1 == self.samples.len()).unwrap_or((at as u64 + 1) * self.width)
    }

    pub fn points(&self) -> Vec<Point> {
        let (start, mut began) = (Sample::default(), 0);
        let earlier = [&start].into_iter().chain(self.samples.iter().map(|it| &**it));
        let point = |(at, (before, after)): (usize, (&Sample, &Arc<Sample>))| {
            let end = self.end_of(at);
            let span = (end - mem::replace(&mut began, end)).max(1);
            Point {
                end,
                throughput: after.messages.saturating_sub(before.messages) as f64 * 1e6
                    / span as f64,
                faults: after.point.faults - before.point.faults,
                failed: after.point.failed - before.point.failed,
                timed_out: after.point.timed_out - before.point.timed_out,
                ..after.point
            }
        };
        let points = Vec::from_iter(earlier.zip(&self.samples).enumerate().map(point));
        // A bucket of few messages has a rate that is mostly rounding, so it shares with those before.
        let messages = self.samples.last().map_or(0, |it| it.messages).max(1);
        let joined = (SMOOTH_MESSAGES * points.len() as u64)
            .div_ceil(messages)
            .clamp(1, MOST_SMOOTHED) as usize;
        let smooth = |at: usize| {
            let recent = &points[(at + 1).saturating_sub(joined)..=at];
            let throughput =
                recent.iter().map(|it| it.throughput).sum::<f64>() / recent.len() as f64;
            Point { throughput, ..points[at] }
        };
        (0..points.len()).map(smooth).collect()
    }

    pub fn series(&self, node: NodeIx) -> Series {
        let joined = self.samples.len().div_ceil(MOST_IN_A_SERIES).max(1);
        let mut series = Series { bucket: self.width * joined as u64, ..Series::default() };
        let (mut before, mut began) = ([0; 3], 0);
        for first in (0..self.samples.len()).step_by(joined) {
            let last = (first + joined).min(self.samples.len()) - 1;
            let (after, end) = (self.samples[last].nodes[node.index()], self.end_of(last));
            let [tuples, timed, latency] = [0, 1, 2].map(|it| after[it].wrapping_sub(before[it]));
            series.rate.push(tuples.saturating_mul(1_000_000).div_ceil((end - began).max(1)));
            series.latency.push(latency / timed.max(1));
            (before, began) = (after, end);
        }
        series
    }
}

/// One sample for one or two that follow each other.
fn merge(samples: &[Arc<Sample>]) -> Arc<Sample> {
    let last = &samples[samples.len() - 1];
    let mut complete = Latencies::sum(samples.iter().map(|it| &it.complete));
    let point = Point { complete: complete.percentiles(), ..last.point };
    Arc::new(Sample { point, complete, messages: last.messages, nodes: Arc::clone(&last.nodes) })
}
