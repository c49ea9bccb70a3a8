//! Running a scenario on one runtime under several schedules.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::keys::SeenKeys;
use super::sink::{Run, SinkHistories};
use crate::analysis::{Report, Sinks, sink_flags};
use crate::engine::{Observer, Setup, Status};
use crate::plan::Runtime;
use crate::runner::{Runner, Schedule, Scheduler, is_interrupted};
use crate::scenario::Scenario;

/// Unless told how many, this many schedules are tried, fewer if they take many steps or start
/// outside programs.
const SEEDS: RangeInclusive<u64> = 3..=16;
const CHEAP_STEPS: u64 = 1_000_000;

/// What to compare.
pub(crate) struct Migration<'a> {
    pub scenario: &'a Scenario,
    /// Its seed is ignored.
    pub setup: Setup,
    pub from: Runtime,
    pub to: Runtime,
    /// How many schedules to try on each side; `None` tries as many as are cheap.
    pub seeds: Option<u64>,
    /// For every seed, instead of uniform and PCT by turns.
    pub scheduler: Option<Scheduler>,
}

/// All that was seen on one runtime, but for the sinks' tuples.
pub(super) struct Side {
    pub summary: Summary,
    /// Empty if the runtime refuses the topology.
    pub runs: Vec<Run>,
    /// Only the first run is watched for findings and keys.
    pub first: Option<(Report, SeenKeys)>,
}

/// How one side fared.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    pub runtime: Runtime,
    /// `None` if it refuses the topology.
    pub status: Option<Status>,
    /// Which limit cut a run off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    pub seeds: usize,
    pub refused: Vec<String>,
}

impl Side {
    pub fn run(migration: &Migration<'_>, runtime: Runtime, histories: &mut SinkHistories) -> Self {
        let summary = Summary { runtime, status: None, cause: None, seeds: 0, refused: Vec::new() };
        let mut side = Self { summary, runs: Vec::new(), first: None };
        match migration.scenario.plan(runtime) {
            Ok(plan) => {
                let runner = Runner::new(plan, migration.setup.clone(), Vec::new());
                side.explore(migration, &runner, histories);
            }
            Err(refused) => {
                side.summary.refused = refused.refusals.iter().map(ToString::to_string).collect();
            }
        }
        side
    }

    fn explore(
        &mut self,
        migration: &Migration<'_>,
        runner: &Runner,
        histories: &mut SinkHistories,
    ) {
        let schedule = |seed, steps: u64| {
            let usual = Schedule::of_diff(seed, steps.max(1));
            Schedule { scheduler: migration.scheduler.unwrap_or(usual.scheduler), ..usual }
        };
        let (watched, mut keys) =
            (runner.clone().watch_findings(true), SeenKeys::new(&runner.plan));
        let first = self.run_once(watched, schedule(0, 0), &mut keys, histories);
        let components = &runner.plan.topology.components;
        let affordable = match first.status {
            Status::Limit => 1,
            _ if components.iter().any(|it| !it.capabilities.is_on_run_clock) => *SEEDS.start(),
            _ => (CHEAP_STEPS / first.steps.max(1)).clamp(*SEEDS.start(), *SEEDS.end()),
        };
        for seed in (1..migration.seeds.unwrap_or(affordable)).take_while(|_| !is_interrupted()) {
            self.run_once(runner.clone(), schedule(seed, first.steps), &mut (), histories);
        }
        self.summary.status = self.bad_ending().or(Some(first.status));
        self.first = Some((first, keys));
    }

    fn run_once(
        &mut self,
        runner: Runner,
        schedule: Schedule,
        also: &mut dyn Observer,
        histories: &mut SinkHistories,
    ) -> Report {
        let (plan, until) = (runner.plan.clone(), runner.setup.until);
        let components = || plan.topology.components.iter();
        let sinks = components().zip(sink_flags(&plan.topology)).filter(|(_, is_sink)| *is_sink);
        let tasks = plan.tasks.iter().map(|task| Some(&*plan.component(task.node)?.id));
        let mut sinks = Sinks::new(sinks.map(|(bolt, _)| &*bolt.id), tasks);
        let report = runner.run(schedule, &mut (&mut sinks, (&mut *histories, also)));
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
        histories.add(&plan.topology, run, sinks.received);
        report
    }

    /// How the first run that stalled or crashed did so.
    pub fn bad_ending(&self) -> Option<Status> {
        let mut statuses = self.runs.iter().map(|run| run.status);
        statuses.find(|status| matches!(status, Status::Stalled | Status::Crashed))
    }
}
