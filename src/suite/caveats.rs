//! What the runs of a test that passed leave unproven. No order of those runs changes it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::test_run::TestRun;
use crate::analysis::Unfinished;
use crate::topology::{Finding, FindingCode};

#[derive(Default)]
pub(super) struct Caveats {
    runs: u64,
    /// By code and component.
    warnings: BTreeMap<(FindingCode, String), Seen>,
    notes: BTreeMap<String, u64>,
    /// The most that any run left, with the lowest seed that did.
    unfinished: Option<(Unfinished, u64)>,
}

/// Warnings as the lowest seed raised them, and how many runs did.
struct Seen {
    first: Vec<Finding>,
    seed: u64,
    runs: u64,
}

impl Caveats {
    pub fn add(&mut self, seed: u64, run: TestRun) {
        self.runs += 1;
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for warning in run.warnings {
            by_place.entry((warning.code, warning.component.clone())).or_default().push(warning);
        }
        for (place, warnings) in by_place {
            let seen =
                self.warnings.entry(place).or_insert(Seen { first: Vec::new(), seed, runs: 0 });
            seen.runs += 1;
            if seed <= seen.seed {
                (seen.first, seen.seed) = (warnings, seed);
            }
        }
        run.caveats.into_iter().for_each(|note| *self.notes.entry(note).or_default() += 1);
        let candidates = self.unfinished.take().into_iter().chain([(run.unfinished, seed)]);
        self.unfinished = candidates.max_by_key(|(left, seed)| (left.size(), Reverse(*seed)));
    }

    /// Those of any run; but a bolt was exercised if one run reached it.
    pub fn warnings(&self) -> Vec<Finding> {
        let holds = |((code, _), seen): &(&(FindingCode, _), &Seen)| {
            *code != FindingCode::NeverExercised || seen.runs == self.runs
        };
        self.warnings.iter().filter(holds).flat_map(|(_, seen)| seen.first.clone()).collect()
    }

    /// What was left undone, and what held for every run.
    pub fn notes(&self) -> Vec<String> {
        let unfinished = self.unfinished.iter().flat_map(|(left, seed)| {
            let when = if self.runs > 1 { format!("under seed {seed}, ") } else { String::new() };
            left.clauses().into_iter().map(move |clause| format!("{when}{clause}"))
        });
        let constant = self.notes.iter().filter(|(_, runs)| **runs == self.runs);
        unfinished.chain(constant.map(|(note, _)| note.clone())).collect()
    }
}
