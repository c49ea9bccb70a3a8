//! What the crash of one bolt costs the sinks, before and after a move.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::sink::{SinkHistories, SinkHistory};
use super::{Series, Side, run_to_sinks};
use crate::analysis::{CountedRow, Report, TupleCounts, show};
use crate::engine::{Fault, FaultAction, Status};
use crate::runner::is_interrupted;

/// The crashes of one side take about so many steps at most, and start outside programs so often.
const MOST_STEPS: u64 = 10_000_000;
const MOST_RUNS_OF_PROGRAMS: u64 = 12;
const LISTED_ROWS: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Crashes {
    #[serde(rename = "crashes")]
    pub tried: Vec<Crash>,
    /// The bolts that got tuples, but were not crashed.
    not_crashed: Vec<String>,
}

/// A bolt dies in place of executing the tuple in the middle of its input.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Crash {
    pub bolt: String,
    pub from: Damage,
    pub to: Damage,
}

/// How a run with a crash differs from those without, over all sinks. Its `Display` is a clause.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Damage {
    /// The `nth` of the fault that repeats it.
    pub nth: u64,
    pub status: Status,
    /// Tuples that always come without a crash, and did not.
    pub lost: u64,
    /// Tuples that came more often than they ever do without one.
    pub repeated: u64,
    /// Tuples that never come without one, where the schedule changes nothing.
    pub changed: u64,
    /// The first few of those that are lost.
    pub missing: Vec<CountedRow>,
    /// Whether it ends otherwise than the run without a crash.
    #[serde(skip)]
    ends_otherwise: bool,
}

impl Crashes {
    pub(super) fn of(from: &Side, to: &Side, histories: &SinkHistories) -> Self {
        let (Some((before, _)), Some((after, _)), Some(runner)) =
            (&from.first, &to.first, &from.runner)
        else {
            return Self::default();
        };
        let components = &runner.plan.topology.components;
        let mut affordable = MOST_STEPS / before.steps.max(after.steps).max(1);
        if [before, after].iter().any(|it| it.status == Status::Limit) {
            affordable = 0;
        } else if components.iter().any(|it| !it.capabilities.is_on_run_clock) {
            affordable = affordable.min(MOST_RUNS_OF_PROGRAMS);
        }
        let has_input =
            |id: &&String| [before, after].iter().all(|it| it.components[*id].executed > 0);
        let bolts = components.iter().filter(|it| !it.is_spout()).map(|it| &it.id);
        let mut crashes = Self::default();
        for bolt in bolts.filter(has_input).filter(|_| !histories.by_sink.is_empty()) {
            let crash = || {
                let from = Damage::of(bolt, from, before, histories, |it| &it.before)?;
                let to = Damage::of(bolt, to, after, histories, |it| &it.after)?;
                Some(Crash { bolt: bolt.clone(), from, to })
            };
            let may_try = (crashes.tried.len() as u64) < affordable && !is_interrupted();
            match may_try.then(crash).flatten() {
                Some(crash) => crashes.tried.push(crash),
                None => crashes.not_crashed.push(bolt.clone()),
            }
        }
        crashes
    }

    /// A sentence on the bolts that were left out, if any.
    pub fn untried(&self) -> Option<String> {
        let bolts = show::list(self.not_crashed.iter().map(|id| format!("`{id}`")));
        (!bolts.is_empty()).then(|| format!("Not crashed, since the runs are too long: {bolts}."))
    }
}

impl Damage {
    fn of(
        bolt: &str,
        side: &Side,
        usual: &Report,
        histories: &SinkHistories,
        series: fn(&SinkHistory) -> &Series,
    ) -> Option<Self> {
        let (mut runner, nth) = (side.runner.clone()?, usual.components[bolt].executed.div_ceil(2));
        runner.setup.faults.push(Fault { nth: Some(nth), ..Fault::new(bolt, FaultAction::Crash) });
        let (report, received) =
            run_to_sinks(runner, side.runs[0].schedule, histories.first_runs(), &mut ());
        let (status, ends_otherwise) = (report.status, report.status != usual.status);
        let mut damage = Self {
            nth,
            status,
            lost: 0,
            repeated: 0,
            changed: 0,
            missing: Vec::new(),
            ends_otherwise,
        };
        for (sink, tuples) in &received {
            damage.add(series(&histories.by_sink[sink]), tuples);
        }
        Some(damage)
    }

    fn add(&mut self, usual: &Series, tuples: &TupleCounts) {
        let mut lost = 0;
        for (row, always) in usual.always() {
            let count = always.saturating_sub(tuples.count(row));
            lost += count;
            if count > 0 && self.missing.len() < LISTED_ROWS {
                self.missing.push(CountedRow { values: row.into(), count });
            }
        }
        self.lost += lost.max(usual.fewest.saturating_sub(tuples.len()));
        if usual.varies {
            self.repeated += tuples.len().saturating_sub(usual.most);
            return;
        }
        for (row, count) in tuples.iter() {
            match usual.first.count(row) {
                0 => self.changed += count,
                before => self.repeated += count.saturating_sub(before),
            }
        }
    }

    /// Whether a limit or `until` ended the run, so that what is missing may only be late.
    pub fn is_cut_off(&self) -> bool {
        matches!(self.status, Status::Until | Status::Limit | Status::Interrupted)
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lost = if self.is_cut_off() { "missing when it is cut off" } else { "lost" };
        let counts =
            [(self.lost, lost), (self.repeated, "repeated"), (self.changed, "with other values")];
        let counts =
            counts.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}"));
        let ending = match self.status {
            Status::Crashed if self.ends_otherwise => "the job fails; ",
            Status::Stalled if self.ends_otherwise => "it stalls; ",
            _ => "",
        };
        match counts.collect_vec()[..] {
            [] => write!(out, "{ending}none lost or repeated"),
            ref counts => write!(out, "{ending}{}", counts.join(", ")),
        }
    }
}
