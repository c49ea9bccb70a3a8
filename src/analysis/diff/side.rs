//! Running a scenario on one runtime under several schedules.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use indexmap::IndexMap;

use super::keys::SeenKeys;
use super::{Migration, Summary};
use crate::analysis::{Bag, Findings, Sinks};
use crate::engine::{Driver, Observer, Setup, Slice, Status, Strategy, World};
use crate::plan::{self, Plan, Runtime};
use crate::topology::Finding;

/// Unless told how many, this many schedules are tried, fewer if they take many steps or start
/// outside programs.
const SEEDS: std::ops::RangeInclusive<u64> = 3..=16;
const CHEAP_STEPS: u64 = 1_000_000;
/// How often Ctrl-C is looked for.
const SLICE: std::time::Duration = std::time::Duration::from_millis(100);

/// All that was seen on one runtime. Findings, keys and loads are those of the first run.
pub(super) struct Side {
    pub runtime: Runtime,
    /// Empty if the runtime refuses the topology.
    pub runs: Vec<Run>,
    refused: Vec<String>,
    pub findings: Vec<Finding>,
    pub keys: SeenKeys,
    /// By component and task, the tuples executed.
    pub loads: Vec<Vec<u64>>,
}

pub(super) struct Run {
    pub status: Status,
    /// What all spouts emitted.
    pub input: u64,
    pub sinks: IndexMap<String, Bag>,
    /// A step does different amounts of work on different runtimes.
    pub was_cut_by_steps: bool,
    steps: u64,
}

impl Run {
    pub fn was_cut_off(&self) -> bool {
        matches!(self.status, Status::Until | Status::Limit | Status::Interrupted)
    }
}

impl Side {
    pub fn run(migration: &Migration<'_>, runtime: Runtime) -> Self {
        let mut side = Self {
            runtime,
            runs: Vec::new(),
            refused: Vec::new(),
            findings: Vec::new(),
            keys: SeenKeys::default(),
            loads: Vec::new(),
        };
        match plan::build(migration.topology, runtime) {
            Ok(plan) => side.explore(migration, &Arc::new(plan)),
            Err(refused) => {
                side.refused = refused.refusals.iter().map(ToString::to_string).collect()
            }
        }
        side
    }

    fn explore(&mut self, migration: &Migration<'_>, plan: &Arc<Plan>) {
        let mut watchers = (Findings::new(plan), SeenKeys::new(plan));
        let (first, world) = run_once(migration, plan, 0, Strategy::Uniform, &mut watchers);
        let executed =
            |node: &plan::Node| node.tasks.clone().map(|it| world.counters(it).executed).collect();
        self.loads = plan.nodes.iter().map(executed).collect();
        (self.findings, self.keys) = (watchers.0.current(&world), watchers.1);

        let (steps, status) = (first.steps.max(1), first.status);
        let starts_programs =
            plan.topology.components.iter().any(|it| !it.capabilities.is_on_run_clock);
        let affordable = match status {
            Status::Limit => 1,
            _ if starts_programs => *SEEDS.start(),
            _ => (CHEAP_STEPS / steps).clamp(*SEEDS.start(), *SEEDS.end()),
        };
        self.runs.push(first);
        for seed in 1..migration.seeds.unwrap_or(affordable) {
            if migration.interrupted.load(Ordering::Relaxed) {
                break;
            }
            // Starving one executor finds the orderings that even choice seldom makes.
            let strategy =
                if seed % 2 == 1 { Strategy::Pct { depth: 3, steps } } else { Strategy::Uniform };
            self.runs.push(run_once(migration, plan, seed, strategy, &mut ()).0);
        }
    }

    /// How the first run that went wrong did so.
    pub fn mishap(&self) -> Option<Status> {
        self.runs
            .iter()
            .map(|run| run.status)
            .find(|it| matches!(it, Status::Stalled | Status::Crashed))
    }

    pub fn summary(&self) -> Summary {
        Summary {
            runtime: self.runtime,
            status: self.mishap().or(self.runs.first().map(|run| run.status)),
            seeds: self.runs.len(),
            refused: self.refused.clone(),
        }
    }
}

fn run_once(
    migration: &Migration<'_>,
    plan: &Arc<Plan>,
    seed: u64,
    strategy: Strategy,
    watcher: &mut dyn Observer,
) -> (Run, World) {
    let mut world = World::new(Arc::clone(plan), Setup { seed, ..migration.setup.clone() });
    let (mut driver, mut observer) = (Driver::seeded(seed, strategy), (Sinks::new(plan), watcher));
    while world.status().is_none() {
        driver.run(&mut world, &mut observer, Slice::wall(SLICE));
        if migration.interrupted.load(Ordering::Relaxed) {
            world.finish(Status::Interrupted, &mut observer);
        }
    }
    let spouts = plan.nodes.iter().filter(|node| node.role == plan::Role::Spout);
    let run = Run {
        status: world.status().unwrap_or(Status::Interrupted),
        input: spouts.flat_map(|it| it.tasks.clone()).map(|it| world.counters(it).emitted).sum(),
        sinks: observer.0.into_bags(),
        was_cut_by_steps: [migration.setup.until, migration.setup.limit]
            .iter()
            .any(|bound| bound.steps.is_some_and(|steps| world.steps() >= steps)),
        steps: world.steps(),
    };
    (run, world)
}
