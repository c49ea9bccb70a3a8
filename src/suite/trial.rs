//! One seeded run of a scenario, and its verdict.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::Options;
use crate::analysis::{Checker, Failure, FailureKind, Findings, show};
use crate::engine::{
    Answers, Driver, Entry, EventKinds, Observer, Random, Setup, Slice, Status, Strategy, World,
};
use crate::plan::{self, Plan, Refused};
use crate::trace::{PackedEntries, Subject};

/// How often a run looks at the clock and at Ctrl-C.
const SLICE: Duration = Duration::from_millis(50);

/// All that decides a seeded run besides its scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Schedule {
    pub seed: u64,
    pub strategy: Strategy,
}

impl Schedule {
    /// Even seeds choose uniformly, and odd ones by priority. Users write seeds down, so this must
    /// stay as it is.
    pub fn of(seed: u64) -> Self {
        if seed.is_multiple_of(2) {
            return Self::uniform(seed);
        }
        // The length of the run is unknown, so the changes of priority fall on every scale.
        let mut random = Random::new(seed, u64::MAX - 1);
        let (depth, steps) = (random.between(1, 5) as u32, 1 << random.between(4, 12));
        Self { seed, strategy: Strategy::Pct { depth, steps } }
    }

    pub fn uniform(seed: u64) -> Self {
        Self { seed, strategy: Strategy::Uniform }
    }
}

/// A scenario that is planned and linted, ready for any number of runs.
pub(super) struct Bench {
    pub subject: Subject,
    pub plan: Arc<Plan>,
    findings: Findings,
    checker: Checker,
}

pub(super) struct Trial {
    pub schedule: Schedule,
    pub status: Status,
    pub steps: u64,
    /// Empty if it passed.
    pub failures: Vec<Failure>,
    /// Empty unless failures are written.
    pub log: PackedEntries,
}

impl Bench {
    pub fn new(subject: Subject) -> Result<Self, Refused> {
        let scenario = &subject.scenario;
        let plan = Arc::new(plan::build(&scenario.topology, subject.runtime)?);
        let findings = Findings::new(&plan).with(scenario.findings.clone());
        let checker = Checker::new(&plan, &scenario.expectations);
        Ok(Self { subject, plan, findings, checker })
    }

    pub fn run(&self, schedule: Schedule, options: &Options, also: &mut dyn Observer) -> Trial {
        let log = options.failures.is_some().then(Log::default);
        let answers = if log.is_some() { Answers::Recorded } else { Answers::Unrecorded };
        let setup = Setup { seed: schedule.seed, answers, ..self.subject.setup.clone() };
        let mut world = World::new(Arc::clone(&self.plan), setup);
        let mut driver = Driver::seeded(schedule.seed, schedule.strategy);
        let mut observers = ((self.findings.clone(), self.checker.clone()), (log, also));
        let (began, mut is_overdue) = (Instant::now(), false);
        let status = loop {
            driver.run(&mut world, &mut observers, Slice::wall(SLICE));
            if let Some(status) = world.status() {
                break status;
            }
            is_overdue = began.elapsed() >= options.timeout;
            if options.interrupted.load(Ordering::Relaxed) {
                world.finish(Status::Interrupted, &mut observers);
            } else if is_overdue {
                world.finish(Status::Limit, &mut observers);
            }
        };
        let ((findings, checker), (log, _)) = observers;
        let (found, allow) = (findings.current(&world), &self.subject.scenario.allow);
        let mut failures = checker.verdict(status, world.now(), &found, allow, &options.deny);
        let is_about_end = |failure: &Failure| failure.kind == FailureKind::Status(status);
        if is_overdue && status == Status::Limit {
            // Whatever the scenario expects: where this run stopped depends on the machine.
            failures.retain(|failure| !is_about_end(failure));
            failures.insert(0, overdue(&world, options.timeout));
        } else if let Some(failure) = failures.iter_mut().find(|failure| is_about_end(failure)) {
            failure.details.splice(0..0, cause_of_end(&world));
        }
        let log = log.unwrap_or_default().0;
        Trial { schedule, status, steps: world.steps(), failures, log }
    }
}

fn overdue(world: &World, timeout: Duration) -> Failure {
    let (steps, time) = (show::counted(world.steps(), "step"), show::duration(world.now()));
    Failure {
        kind: FailureKind::Status(Status::Limit),
        summary: format!(
            "the run reached the limit of {timeout:?} of real time, after {steps} and {time}"
        ),
        details: vec!["Give the scenario an `until`, or raise --timeout.".to_owned()],
        origin: None,
    }
}

fn cause_of_end(world: &World) -> Option<String> {
    let (cause, limit) = (world.cause_of_end()?, world.setup().limit);
    let flag =
        if limit.steps.is_some_and(|steps| world.steps() >= steps) { " (--max-steps)" } else { "" };
    Some(format!("It ended because {cause}{flag}."))
}

#[derive(Default)]
struct Log(PackedEntries);

impl Observer for Log {
    fn wants(&self) -> EventKinds {
        EventKinds::NONE
    }

    fn entry(&mut self, entry: &Entry) {
        self.0.push(entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_names_the_same_strategy_for_ever() {
        let pct = |depth, steps| Strategy::Pct { depth, steps };
        let strategies = [0, 1, 2, 3, 1001].map(|seed| Schedule::of(seed).strategy);
        assert_eq!(
            strategies,
            [Strategy::Uniform, pct(5, 256), Strategy::Uniform, pct(4, 16), pct(5, 64)]
        );
    }
}
