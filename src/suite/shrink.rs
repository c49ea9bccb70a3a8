//! Removes rows and faults from a failing test for as long as some schedule still shows the failure.

use std::time::Instant;

use super::Options;
use super::signature::{Deviation, Observed, Signature, blames_same_row, has_nothing_new};
use super::test_run::{Test, TestRun};
use crate::analysis::Failure;
use crate::components::{Behaviour, Data, Row, RowSource, Times};
use crate::engine::{Observer, Status};
use crate::runner::{Schedule, is_interrupted};
use crate::topology::Value;
use crate::trace::{SpoutRows, Subject};

/// Counted in steps, so that a failure shrinks to the same case on any machine.
const STEP_BUDGET: u64 = 4_000_000;
/// What setting up a run costs, in steps.
const STEPS_PER_RUN: u64 = 100;
/// What a step costs with a JVM, in steps without.
const JAVA_STEP: u64 = 100;
/// The least limit for a smaller run, and that for one whose original never ended.
const SHORT_RUN: u64 = 20_000;
/// The uniform schedules that say what usually happens on a smaller input.
const BASELINE_RUNS: u64 = 5;
/// Of files and expressions, no more rows than this are taken.
const MOST_ROWS: usize = 20_000;

pub(super) struct Shrunk {
    pub subject: Subject,
    pub run: TestRun,
    pub reduction: Reduction,
}

/// What is left of a failing test.
#[derive(Clone, Debug)]
pub(crate) struct Reduction {
    /// Each with its spout.
    pub rows: Vec<(String, Vec<Value>)>,
    pub rows_before: usize,
    /// Whether the input had more rows than those, which were never tried.
    pub had_more_rows: bool,
    /// Each with its position in the scenario, from 1.
    pub faults: Vec<(usize, String)>,
    pub faults_before: usize,
    /// How the small case fails.
    pub failure: Failure,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum NotShrunk {
    #[error("a seed does not repeat what outside programs do")]
    Programs,
    #[error("a seed does not repeat what Java does on the wall clock")]
    WallClock,
    #[error("what failed is about the whole input, so fewer rows would prove nothing")]
    WholeInput,
    #[error("no smaller case was found that fails in the same way")]
    NoSmallerCase,
}

/// The pieces that it can leave out are numbered: first the faults, then the rows of `input`.
struct Shrinker<'a> {
    test: &'a Test,
    whole: &'a TestRun,
    options: &'a Options,
    signature: Signature,
    /// Whether the whole test passes under some schedule, as a smaller one then must too.
    is_race: bool,
    deviation: Deviation,
    input: Input<'a>,
    /// The last that showed the failure, which is tried first.
    schedule: Schedule,
    steps_left: u64,
    began: Instant,
}

/// `passing` is a schedule under which the whole test passes.
pub(super) fn shrink(
    test: &Test,
    whole: &TestRun,
    passing: Option<Schedule>,
    options: &Options,
) -> Result<Shrunk, NotShrunk> {
    let scenario = &test.subject.scenario;
    if scenario.topology.components.iter().any(|it| !it.capabilities.is_repeatable) {
        return Err(NotShrunk::Programs);
    }
    let clock = scenario.java.as_ref().and_then(|java| java.clock.get());
    if whole.has_left_simulation || clock.is_some_and(|it| it.is_wall) {
        return Err(NotShrunk::WallClock);
    }
    let passes = |schedule: &Schedule| test.run(*schedule, options, &mut ()).failures.is_empty();
    let others = (1..=BASELINE_RUNS).filter(|_| whole.steps < SHORT_RUN).map(Schedule::of_test);
    let passing = passing.or_else(|| others.into_iter().find(passes));
    let mut kinds = whole.failures.iter().map(|failure| &failure.kind);
    let signature = kinds.find_map(|kind| Signature::of(kind, scenario, passing.is_some()));
    let signature = signature.ok_or(NotShrunk::WholeInput)?;

    let mut shrinker = Shrinker {
        test,
        whole,
        options,
        signature,
        is_race: passing.is_some(),
        deviation: Deviation::default(),
        input: Input::of(test, whole),
        schedule: whole.schedule,
        steps_left: STEP_BUDGET,
        began: Instant::now(),
    };
    if let (Signature::Relative(_), Some(passing)) = (&shrinker.signature, passing) {
        let [usual, own] = [passing, whole.schedule].map(|it| shrinker.run(test, it).1);
        let deviation = own.zip(usual).map(|(own, usual)| own.deviation_from(&usual));
        shrinker.deviation =
            deviation.filter(|it| *it != Deviation::default()).ok_or(NotShrunk::WholeInput)?;
    }
    // A race that took many seeds to find takes many to find again.
    let tries = passing.map_or(4, |_| whole.schedule.seed.saturating_mul(8).clamp(64, 1024));
    let mut kept: Vec<usize> = (0..scenario.faults.len() + shrinker.input.rows.len()).collect();
    // A chunk that must stay costs every try, so the first pass goes by the known schedule alone.
    let cheaply = shrinker.remove_chunks(&mut kept, 0);
    shrinker.remove_chunks(&mut kept, tries).or(cheaply).ok_or(NotShrunk::NoSmallerCase)
}

impl Shrinker<'_> {
    /// Leaves out ever shorter chunks, and starts over for as long as single pieces can go.
    fn remove_chunks(&mut self, kept: &mut Vec<usize>, tries: u64) -> Option<Shrunk> {
        let (mut best, mut chunk) = (None, kept.len().div_ceil(2));
        while chunk > 0 && self.has_budget() {
            let (before, mut end) = (kept.len(), kept.len());
            // From the back: rows after the failure go at no risk, and move no `nth`.
            while end > 0 && self.has_budget() {
                let start = end.saturating_sub(chunk);
                let rest = [&kept[..start], &kept[end..]].concat();
                if let Some(shrunk) = self.attempt(&rest, tries) {
                    (*kept, best) = (rest, Some(shrunk));
                }
                end = start;
            }
            chunk = match chunk {
                1 => usize::from(tries > 0 && kept.len() < before),
                _ => chunk.min(kept.len()).div_ceil(2),
            };
        }
        best
    }

    fn has_budget(&self) -> bool {
        self.steps_left > 0 && self.began.elapsed() < self.options.timeout && !is_interrupted()
    }

    fn run(&mut self, test: &Test, schedule: Schedule) -> (TestRun, Option<Observed>) {
        let mut observed = self.signature.observer(&test.runner.plan);
        let run = test.run(schedule, self.options, &mut observed);
        let weight = if test.subject.scenario.java.is_some() { JAVA_STEP } else { 1 };
        self.steps_left = self.steps_left.saturating_sub(weight * (run.steps + STEPS_PER_RUN));
        (run, observed)
    }

    fn attempt(&mut self, pieces: &[usize], tries: u64) -> Option<Shrunk> {
        let all_faults = &self.test.subject.scenario.faults;
        let (faults, rows) = pieces.split_at(pieces.partition_point(|&at| at < all_faults.len()));
        let rows: Vec<_> = rows.iter().map(|at| &self.input.rows[at - all_faults.len()]).collect();
        let test = self.smaller(faults, &rows)?;
        let rows = rows.iter().map(|(id, row)| (id.to_string(), row.values.to_vec())).collect();
        let (run, failure) = self.find_failure(&test, tries)?;
        self.schedule = run.schedule;
        let fault = |&at: &usize| {
            (at + 1, format!("{} at `{}`", all_faults[at].action.name(), all_faults[at].at))
        };
        let reduction = Reduction {
            rows,
            rows_before: self.input.rows.len(),
            had_more_rows: self.input.has_more,
            faults: faults.iter().map(fault).collect(),
            faults_before: all_faults.len(),
            failure,
        };
        Some(Shrunk { subject: test.subject, run, reduction })
    }

    fn smaller(&self, faults: &[usize], rows: &[&(&str, Row)]) -> Option<Test> {
        let mut subject = self.test.subject.clone();
        let mut behaviours = subject.scenario.behaviours.clone();
        for &(spout, &Data { rate, reliable, retries, .. }) in &self.input.spouts {
            let own = rows.iter().filter(|(owner, _)| *owner == spout).map(|(_, row)| row.clone());
            let data =
                Data { rate, reliable, retries, ..Data::new(RowSource::Values(own.collect())) };
            behaviours.insert(spout.to_owned(), Behaviour::Data(data));
        }
        let scenario = subject.scenario.with_faults(faults);
        subject.scenario = scenario.with_behaviours(behaviours, &*subject.files).ok()?;
        subject.setup.faults.clone_from(&subject.scenario.faults);
        let ample = if self.whole.status == Status::Limit { 0 } else { self.whole.steps * 4 };
        subject.setup.limit.steps.iter_mut().for_each(|it| *it = ample.max(SHORT_RUN).min(*it));
        Test::new(subject).ok()
    }

    fn find_failure(&mut self, test: &Test, tries: u64) -> Option<(TestRun, Failure)> {
        let usual = if self.is_race { self.baseline(test)? } else { None };
        let first = self.schedule;
        for schedule in std::iter::once(first).chain((0..tries).map(Schedule::of_test)) {
            let (run, observed) = self.run(test, schedule);
            let failure = match (&self.signature, observed.zip(usual.as_ref())) {
                (Signature::Absolute(kind), _) => {
                    let is_same = |it: &&Failure| {
                        it.kind == *kind && blames_same_row(it, self.whole, &test.subject.scenario)
                    };
                    run.failures.iter().find(is_same).cloned()
                }
                (_, outputs) => outputs
                    .filter(|(own, usual)| own.deviation_from(usual) == self.deviation)
                    .map(|(own, usual)| own.describe(usual)),
            };
            if let Some(failure) = failure.filter(|_| has_nothing_new(&run, self.whole)) {
                return Some((run, failure));
            }
            if !self.has_budget() {
                break;
            }
        }
        None
    }

    /// `None` unless a smaller test is still sound under some schedules. For a relative signature,
    /// what most of them give.
    fn baseline(&mut self, test: &Test) -> Option<Option<Observed>> {
        let mut outputs: Vec<Observed> = Vec::new();
        for seed in 0..BASELINE_RUNS {
            let (run, observed) = self.run(test, Schedule::uniform(seed));
            if let Some(observed) = observed {
                let agrees = |it: &&Observed| observed.deviation_from(it) == Deviation::default();
                if outputs.iter().filter(agrees).count() as u64 >= BASELINE_RUNS / 2 {
                    return Some(Some(observed));
                }
                outputs.push(observed);
            } else if let Signature::Absolute(kind) = &self.signature
                && run.failures.iter().all(|failure| failure.kind != *kind)
            {
                return Some(None);
            }
        }
        None
    }
}

/// The rows of data spouts. Other spouts are code, which may be at fault, and stay as they are.
struct Input<'a> {
    spouts: Vec<(&'a str, &'a Data)>,
    /// Each with its spout: as listed, or else as the failing run emitted them.
    rows: Vec<(&'a str, Row)>,
    has_more: bool,
}

impl<'a> Input<'a> {
    fn of(test: &'a Test, whole: &TestRun) -> Self {
        let behaviours = test.subject.scenario.behaviours.iter();
        let spouts = behaviours.filter_map(|(id, behaviour)| match behaviour {
            Behaviour::Data(data) => Some((id.as_str(), data)),
            _ => None,
        });
        let spouts: Vec<_> = spouts.collect();
        let mut emitted = SpoutRows::new(&test.runner.plan, MOST_ROWS);
        if spouts.iter().any(|(_, data)| listed(data).is_none()) {
            let mut runner = test.runner.clone().watch_findings(false);
            runner.setup.limit.steps = Some(whole.steps);
            runner.run(whole.schedule, &mut emitted);
        }
        let rows_of = |&(spout, data): &(&'a str, &Data)| {
            // Their times only say when the run got to them.
            let untimed = || emitted.of(spout).into_iter().map(|row| Row { time: None, ..row });
            let rows = listed(data).map_or_else(|| untimed().collect(), <[Row]>::to_vec);
            rows.into_iter().map(move |row| (spout, row))
        };
        let rows = spouts.iter().flat_map(rows_of).collect();
        Self { spouts, rows, has_more: emitted.wants_pause() }
    }
}

fn listed(data: &Data) -> Option<&[Row]> {
    match (&data.source, data.repeat) {
        (RowSource::Values(rows), Times::Exactly(1)) => Some(rows),
        _ => None,
    }
}
