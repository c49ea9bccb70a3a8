//! What changes when a scenario moves from one runtime to another.

mod keys;
mod side;
mod sink;

use serde::Serialize;

pub(crate) use keys::{KeyMoves, Place};
use side::Side;
pub(crate) use side::{Migration, Summary};
use sink::SinkHistories;
pub(crate) use sink::{SinkComparison, SinkVerdict};

use crate::analysis::{ComponentReport, Report, is_skewed, lint};
use crate::topology::{Finding, FindingCode, Severity};

/// The outcome of a [`Migration`]. It serializes as the JSON of `stormglass diff`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Comparison {
    pub name: String,
    /// Whether a side refuses, or the two end differently, or a sink's results differ.
    pub differs: bool,
    pub from: Summary,
    pub to: Summary,
    /// Empty if a side refuses.
    pub sinks: Vec<SinkComparison>,
    pub keys: Vec<KeyMoves>,
    pub loads: Vec<Load>,
    /// What Flink changes, and whatever else is found only after the move.
    pub findings: Vec<Finding>,
}

/// How many tuples each task of a parallel bolt executed under the first seed.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Load {
    pub bolt: String,
    pub from: Vec<u64>,
    pub to: Vec<u64>,
    pub skewed_before: bool,
    pub skewed_after: bool,
}

impl Migration<'_> {
    pub fn compare(&self) -> Comparison {
        let mut histories = SinkHistories::default();
        let from = Side::run(self, self.from, &mut histories);
        histories.has_moved = true;
        let to = Side::run(self, self.to, &mut histories);
        let reports = from.first.as_ref().zip(to.first.as_ref()).map(|(from, to)| (&from.0, &to.0));
        let sinks = histories.by_sink.into_iter().filter(|_| reports.is_some());
        let sinks: Vec<_> =
            sinks.map(|(id, sink)| sink.conclude(id, self.from, &from.runs, &to.runs)).collect();
        let differs = reports.is_none()
            || from.bad_ending() != to.bad_ending()
            || sinks.iter().any(|sink| sink.verdict == SinkVerdict::Differs);
        let seen = from.first.as_ref().or(to.first.as_ref());
        let keys =
            seen.map(|(_, seen)| keys::moves(&self.scenario.topology, [self.from, self.to], seen));
        Comparison {
            name: self.scenario.topology.name.clone(),
            differs,
            keys: keys.unwrap_or_default(),
            loads: reports.map(|(from, to)| self.loads(from, to)).unwrap_or_default(),
            findings: self.findings(&from, &to),
            from: from.summary,
            to: to.summary,
            sinks,
        }
    }

    fn loads(&self, from: &Report, to: &Report) -> Vec<Load> {
        let executed = |it: &ComponentReport| it.tasks.iter().map(|task| task.executed).collect();
        let load = |bolt: &String| {
            let [from, to]: [Vec<u64>; 2] = [from, to].map(|it| executed(&it.components[bolt]));
            let (skewed_before, skewed_after) = (is_skewed(&from), is_skewed(&to));
            Load { bolt: bolt.clone(), from, to, skewed_before, skewed_after }
        };
        let bolts =
            self.scenario.topology.components.iter().filter(|component| !component.is_spout());
        bolts.map(|bolt| load(&bolt.id)).filter(|it| it.from.len().max(it.to.len()) > 1).collect()
    }

    fn findings(&self, from: &Side, to: &Side) -> Vec<Finding> {
        let [before, mut after] = [from, to].map(|side| match &side.first {
            Some((report, _)) => report.findings.clone(),
            None => lint(&self.scenario.topology, side.summary.runtime),
        });
        after.retain(|found| {
            if found.code.is_about_flink() {
                return self.to.is_flink();
            }
            // Results that rest on a guess must say so.
            found.code == FindingCode::AssumedBehaviour
                || !before.iter().any(|old| {
                    old.code == found.code
                        && old.component == found.component
                        && old.severity > Severity::Note
                })
        });
        // Replays of the last window are a difference that would otherwise have no explanation.
        let is_last_window = |it: &&Finding| {
            it.code == FindingCode::WindowExceedsTimeout && it.severity == Severity::Note
        };
        if self.to.is_flink() {
            after.extend(before.iter().filter(is_last_window).cloned());
        }
        after
    }
}
