//! What changes when a scenario moves from one runtime to another.

mod keys;
mod results;
mod side;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use serde::Serialize;

pub(crate) use keys::{KeyMoves, Place};
pub(crate) use results::{SinkComparison, SinkVerdict};
use side::Side;

use super::findings::is_skewed;
use super::lint::lint;
use crate::engine::{Setup, Status};
use crate::plan::Runtime;
use crate::topology::{Finding, FindingCode, Severity, Topology};

/// What to compare.
pub(crate) struct Migration<'a> {
    pub topology: &'a Arc<Topology>,
    /// Its seed is ignored.
    pub setup: Setup,
    pub from: Runtime,
    pub to: Runtime,
    /// How many schedules to try on each side; `None` tries as many as are cheap.
    pub seeds: Option<u64>,
    pub interrupted: &'a AtomicBool,
}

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

/// How one side fared.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    pub runtime: Runtime,
    /// `None` if it refuses the topology.
    pub status: Option<Status>,
    pub seeds: usize,
    pub refused: Vec<String>,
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
        let (from, to) = (Side::run(self, self.from), Side::run(self, self.to));
        let both_ran = !from.runs.is_empty() && !to.runs.is_empty();
        let sinks = if both_ran { results::compare(self.topology, &from, &to) } else { Vec::new() };
        let differs = !both_ran
            || from.mishap() != to.mishap()
            || sinks.iter().any(|sink| sink.verdict == SinkVerdict::Differs);
        let seen = if from.runs.is_empty() { &to.keys } else { &from.keys };
        Comparison {
            name: self.topology.name.clone(),
            differs,
            keys: keys::moves(self, seen),
            loads: if both_ran { self.loads(&from, &to) } else { Vec::new() },
            findings: self.findings(&from, &to),
            from: from.summary(),
            to: to.summary(),
            sinks,
        }
    }

    fn loads(&self, from: &Side, to: &Side) -> Vec<Load> {
        let bolts = self.topology.components.iter().zip(from.loads.iter().zip(&to.loads));
        let bolts =
            bolts.filter(|(bolt, (from, to))| !bolt.is_spout() && from.len().max(to.len()) > 1);
        let load =
            |(bolt, (from, to)): (&crate::topology::Component, (&Vec<u64>, &Vec<u64>))| Load {
                bolt: bolt.id.clone(),
                skewed_before: is_skewed(from),
                skewed_after: is_skewed(to),
                from: from.clone(),
                to: to.clone(),
            };
        bolts.map(load).collect()
    }

    fn findings(&self, from: &Side, to: &Side) -> Vec<Finding> {
        let before =
            if from.runs.is_empty() { &lint(self.topology, self.from) } else { &from.findings };
        let mut after =
            if to.runs.is_empty() { lint(self.topology, self.to) } else { to.findings.clone() };
        after.retain(|found| {
            if found.code.name().starts_with("flink-") {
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
