//! Running a scenario on one runtime under several schedules.

use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::keys::SeenKeys;
use super::{Migration, Summary};
use crate::analysis::{Report, Sinks, TupleCounts, sink_flags};
use crate::engine::{Observer, Status};
use crate::plan::Runtime;
use crate::runner::{Runner, Schedule, is_interrupted};

/// Unless told how many, this many schedules are tried, fewer if they take many steps or start
/// outside programs.
const SEEDS: RangeInclusive<u64> = 3..=16;
const CHEAP_STEPS: u64 = 1_000_000;

/// Takes what each sink received in a run, as soon as that has ended.
pub(super) type OnRun<'a> = &'a mut dyn FnMut(Run, IndexMap<String, TupleCounts>);

/// All that was seen on one runtime, but for the sinks' tuples.
pub(super) struct Side {
    pub summary: Summary,
    /// Empty if the runtime refuses the topology.
    pub runs: Vec<Run>,
    /// Only the first run is watched for findings and keys.
    pub first: Option<(Report, SeenKeys)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub schedule: Schedule,
    pub status: Status,
    pub steps: u64,
    /// What all spouts emitted.
    pub(super) input: u64,
    /// Whether it was cut off by steps or by memory, of which runtimes need different amounts for
    /// the same work.
    pub(super) was_cut_unevenly: bool,
}

impl Run {
    pub(super) fn was_cut_off(&self) -> bool {
        matches!(self.status, Status::Until | Status::Limit | Status::Interrupted)
    }

    fn went_wrong(&self) -> bool {
        matches!(self.status, Status::Stalled | Status::Crashed)
    }
}

impl Side {
    pub fn run(migration: &Migration<'_>, runtime: Runtime, on_run: OnRun<'_>) -> Self {
        let summary = Summary { runtime, status: None, cause: None, seeds: 0, refused: Vec::new() };
        let mut side = Self { summary, runs: Vec::new(), first: None };
        match migration.scenario.plan(runtime) {
            Ok(plan) => {
                let runner = Runner::new(plan, migration.setup.clone(), Vec::new());
                side.explore(migration, &runner, on_run);
            }
            Err(refused) => {
                side.summary.refused = refused.refusals.iter().map(ToString::to_string).collect();
            }
        }
        side
    }

    fn explore(&mut self, migration: &Migration<'_>, runner: &Runner, on_run: OnRun<'_>) {
        let schedule = |seed, steps: u64| {
            let usual = Schedule::of_diff(seed, steps.max(1));
            Schedule { scheduler: migration.scheduler.unwrap_or(usual.scheduler), ..usual }
        };
        let (watched, mut keys) =
            (runner.clone().watch_findings(true), SeenKeys::new(&runner.plan));
        let first = self.run_once(watched, schedule(0, 0), &mut keys, on_run);
        let components = &runner.plan.topology.components;
        let affordable = match first.status {
            Status::Limit => 1,
            _ if components.iter().any(|it| !it.capabilities.is_on_run_clock) => *SEEDS.start(),
            _ => (CHEAP_STEPS / first.steps.max(1)).clamp(*SEEDS.start(), *SEEDS.end()),
        };
        for seed in (1..migration.seeds.unwrap_or(affordable)).take_while(|_| !is_interrupted()) {
            self.run_once(runner.clone(), schedule(seed, first.steps), &mut (), on_run);
        }
        self.summary.status = self.bad_ending().or(Some(first.status));
        self.first = Some((first, keys));
    }

    fn run_once(
        &mut self,
        runner: Runner,
        schedule: Schedule,
        also: &mut dyn Observer,
        on_run: OnRun<'_>,
    ) -> Report {
        let (plan, until) = (runner.plan.clone(), runner.setup.until);
        let components = || plan.topology.components.iter();
        let sinks = components().zip(sink_flags(&plan.topology)).filter(|(_, is_sink)| *is_sink);
        let tasks = plan.tasks.iter().map(|task| Some(&*plan.component(task.node)?.id));
        let mut sinks = Sinks::new(sinks.map(|(bolt, _)| &*bolt.id), tasks);
        let report = runner.run(schedule, &mut (&mut sinks, also));
        let Report { status, steps, .. } = report;
        let spouts = components().zip(report.components.values()).filter(|(it, _)| it.is_spout());
        let input = spouts.map(|(_, totals)| totals.emitted).sum();
        let was_cut_unevenly = status == Status::Limit || until.steps.is_some_and(|it| steps >= it);
        let run = Run { schedule, status, steps, input, was_cut_unevenly };
        if status == Status::Limit && self.summary.cause.is_none() {
            self.summary.cause.clone_from(&report.cause);
        }
        self.summary.seeds += 1;
        self.runs.push(run);
        on_run(run, sinks.received);
        report
    }

    /// How the first run that stalled or crashed did so.
    pub fn bad_ending(&self) -> Option<Status> {
        self.runs.iter().find(|run| run.went_wrong()).map(|run| run.status)
    }
}
