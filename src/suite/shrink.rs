//! Removes rows and faults from a failing test for as long as some schedule still shows the failure.

use std::sync::atomic::Ordering;
use std::time::Instant;

use super::input::Input;
use super::symptom::{Departure, Probe, Symptom, blames_same_row, has_nothing_new};
use super::trial::{Bench, Schedule, Trial};
use super::{Options, Reason};
use crate::analysis::Failure;
use crate::engine::Status;
use crate::topology::Value;
use crate::trace::Subject;

/// Counted in steps, so that a failure shrinks to the same case on any machine.
const STEP_BUDGET: u64 = 4_000_000;
/// What setting up a run costs, in steps.
const STEPS_PER_RUN: u64 = 100;
/// The least limit for a smaller run, and that for one whose original never ended.
const SHORT_RUN: u64 = 20_000;
/// The uniform schedules that say what usually happens on a smaller input.
const WITNESSES: u64 = 5;

pub(super) struct Shrunk {
    pub subject: Subject,
    pub trial: Trial,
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
    pub reason: Reason,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Obstacle {
    #[error("a seed does not repeat what outside programs do")]
    Programs,
    #[error("what failed is about the whole input, so fewer rows would prove nothing")]
    WholeInput,
    #[error("no smaller case was found that fails in the same way")]
    NothingToSpare,
}

/// A part of a test that can be left out.
#[derive(Clone, Copy)]
enum Piece {
    Fault(usize),
    /// A position in `Input::rows`.
    Row(usize),
}

struct Shrinker<'a> {
    bench: &'a Bench,
    whole: &'a Trial,
    options: &'a Options<'a>,
    symptom: Symptom,
    /// Whether the whole test passes under some schedule, as a smaller one then must too.
    is_race: bool,
    departure: Departure,
    input: Input<'a>,
    /// The last that showed the failure, which is tried first.
    schedule: Schedule,
    steps_left: u64,
    began: Instant,
}

/// `passing` is a schedule under which the whole test passes.
pub(super) fn shrink(
    bench: &Bench,
    whole: &Trial,
    passing: Option<Schedule>,
    options: &Options,
) -> Result<Shrunk, Obstacle> {
    let scenario = &bench.subject.scenario;
    if !scenario.programs.is_empty() {
        return Err(Obstacle::Programs);
    }
    let passes = |schedule: &Schedule| bench.run(*schedule, options, &mut ()).failures.is_empty();
    let others = (1..=WITNESSES).filter(|_| whole.steps < SHORT_RUN).map(Schedule::of);
    let passing = passing.or_else(|| others.into_iter().find(passes));
    let mut kinds = whole.failures.iter().map(|failure| &failure.kind);
    let symptom = kinds.find_map(|kind| Symptom::of(kind, scenario, passing.is_some()));
    let symptom = symptom.ok_or(Obstacle::WholeInput)?;
    let input = Input::of(bench, whole);
    let mut shrinker = Shrinker {
        bench,
        whole,
        options,
        symptom,
        is_race: passing.is_some(),
        departure: Departure::default(),
        input,
        schedule: whole.schedule,
        steps_left: STEP_BUDGET,
        began: Instant::now(),
    };
    if let (Symptom::Relative(_), Some(passing)) = (&shrinker.symptom, passing) {
        let [usual, own] = [passing, whole.schedule].map(|it| shrinker.run(bench, it).1);
        let departure = own.zip(usual).map(|(own, usual)| own.departure_from(&usual));
        shrinker.departure =
            departure.filter(|it| *it != Departure::default()).ok_or(Obstacle::WholeInput)?;
    }
    // A race that took many seeds to find takes many to find again.
    let tries = passing.map_or(4, |_| whole.schedule.seed.saturating_mul(8).clamp(64, 1024));
    shrinker.minimize(tries).ok_or(Obstacle::NothingToSpare)
}

impl Shrinker<'_> {
    /// A stretch that must stay costs every try, so the first pass goes by the known schedule alone.
    fn minimize(&mut self, most_tries: u64) -> Option<Shrunk> {
        let faults = (0..self.bench.subject.scenario.faults.len()).map(Piece::Fault);
        let mut kept: Vec<Piece> =
            faults.chain((0..self.input.rows.len()).map(Piece::Row)).collect();
        let cheaply = self.thin_out(&mut kept, 0);
        self.thin_out(&mut kept, most_tries).or(cheaply)
    }

    /// Leaves out ever shorter stretches, and starts over for as long as single pieces can go.
    fn thin_out(&mut self, kept: &mut Vec<Piece>, tries: u64) -> Option<Shrunk> {
        let (mut best, mut stretch) = (None, kept.len().div_ceil(2));
        while stretch > 0 && self.has_budget() {
            let (before, mut end) = (kept.len(), kept.len());
            // From the back: rows after the failure go at no risk, and move no `nth`.
            while end > 0 && self.has_budget() {
                let start = end.saturating_sub(stretch);
                let rest = [&kept[..start], &kept[end..]].concat();
                if let Some(shrunk) = self.attempt(&rest, tries) {
                    (*kept, best) = (rest, Some(shrunk));
                }
                end = start;
            }
            stretch = match stretch {
                1 => usize::from(tries > 0 && kept.len() < before),
                _ => stretch.min(kept.len()).div_ceil(2),
            };
        }
        best
    }

    fn has_budget(&self) -> bool {
        self.steps_left > 0
            && self.began.elapsed() < self.options.timeout
            && !self.options.interrupted.load(Ordering::Relaxed)
    }

    fn run(&mut self, bench: &Bench, schedule: Schedule) -> (Trial, Option<Probe>) {
        let mut probe = self.symptom.probe(&bench.plan);
        let trial = bench.run(schedule, self.options, &mut probe);
        self.steps_left = self.steps_left.saturating_sub(trial.steps + STEPS_PER_RUN);
        (trial, probe)
    }

    fn attempt(&mut self, pieces: &[Piece], tries: u64) -> Option<Shrunk> {
        let faults =
            pieces.iter().filter_map(|it| if let Piece::Fault(at) = it { Some(*at) } else { None });
        let rows =
            pieces.iter().filter_map(|it| if let Piece::Row(at) = it { Some(*at) } else { None });
        let (faults, rows): (Vec<_>, Vec<_>) = (faults.collect(), rows.collect());
        let bench = self.smaller(&faults, &rows)?;
        let (trial, reason) = self.find_failure(&bench, tries)?;
        self.schedule = trial.schedule;
        let all_faults = &self.bench.subject.scenario.faults;
        let row =
            |&at: &usize| (self.input.rows[at].0.to_owned(), self.input.rows[at].1.values.to_vec());
        let fault = |&at: &usize| {
            (at + 1, format!("{} at `{}`", all_faults[at].action.name(), all_faults[at].at))
        };
        let reduction = Reduction {
            rows: rows.iter().map(row).collect(),
            rows_before: self.input.rows.len(),
            had_more_rows: self.input.has_more,
            faults: faults.iter().map(fault).collect(),
            faults_before: all_faults.len(),
            reason,
        };
        Some(Shrunk { subject: bench.subject, trial, reduction })
    }

    fn smaller(&self, faults: &[usize], rows: &[usize]) -> Option<Bench> {
        let mut subject = self.bench.subject.clone();
        let mut behaviours = subject.scenario.behaviours.clone();
        behaviours.extend(self.input.spouts_with(rows));
        let scenario = subject.scenario.with_faults(faults);
        subject.scenario = scenario.with_behaviours(behaviours, &*subject.files).ok()?;
        subject.setup.faults.clone_from(&subject.scenario.faults);
        let ample = if self.whole.status == Status::Limit { 0 } else { self.whole.steps * 4 };
        subject.setup.limit.steps =
            subject.setup.limit.steps.map(|it| it.min(ample.max(SHORT_RUN)));
        Bench::new(subject).ok()
    }

    fn find_failure(&mut self, bench: &Bench, tries: u64) -> Option<(Trial, Reason)> {
        let usual = if self.is_race { self.usual_run(bench)? } else { None };
        let first = self.schedule;
        for schedule in std::iter::once(first).chain((0..tries).map(Schedule::of)) {
            let (trial, probe) = self.run(bench, schedule);
            let reason = match (&self.symptom, probe.zip(usual.as_ref())) {
                (Symptom::Absolute(kind), _) => {
                    let is_same = |it: &&Failure| {
                        it.kind == *kind && blames_same_row(it, self.whole, &bench.subject.scenario)
                    };
                    trial.failures.iter().find(is_same).cloned().map(Reason::from)
                }
                (_, probes) => probes
                    .filter(|(own, usual)| own.departure_from(usual) == self.departure)
                    .map(|(own, usual)| own.describe(usual)),
            };
            if let Some(reason) = reason.filter(|_| has_nothing_new(&trial, self.whole)) {
                return Some((trial, reason));
            }
            if !self.has_budget() {
                break;
            }
        }
        None
    }

    /// `None` unless a smaller test is still sound under some schedules. For a relative symptom,
    /// what most of them give.
    fn usual_run(&mut self, bench: &Bench) -> Option<Option<Probe>> {
        let mut probes: Vec<Probe> = Vec::new();
        for seed in 0..WITNESSES {
            match (self.run(bench, Schedule::uniform(seed)), &self.symptom) {
                ((trial, _), Symptom::Absolute(kind)) => {
                    if trial.failures.iter().all(|failure| failure.kind != *kind) {
                        return Some(None);
                    }
                }
                ((_, probe), Symptom::Relative(_)) => {
                    let probe = probe?;
                    let agrees =
                        |other: &&Probe| probe.departure_from(other) == Departure::default();
                    if probes.iter().filter(agrees).count() as u64 >= WITNESSES / 2 {
                        return Some(Some(probe));
                    }
                    probes.push(probe);
                }
            }
        }
        None
    }
}
