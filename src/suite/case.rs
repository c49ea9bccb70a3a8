//! Turns files into tests, and runs into outcomes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::discover::{Found, passes_for_trace};
use super::shrink::{self, Shrunk};
use super::test_run::{Test, TestRun};
use super::{Grade, Options, Outcome, Reproduction, USUAL_STEP_LIMIT};
use crate::analysis::{Check, Checker, Expectation, Failure, FailureKind, lint, show};
use crate::engine::{Bound, Event, EventKinds, Observer, Status, Step};
use crate::plan::{self, Refused, Runtime};
use crate::runner::{Schedule, is_interrupted};
use crate::scenario::{Program, Scenario};
use crate::topology::FindingCode;
use crate::trace::{
    Agreement, Regression, ReplayOptions, Subject, Trace, TraceError, save_failure,
};

pub(super) enum Case {
    /// Nothing needs to run.
    Decided(Box<Outcome>),
    Trace(PathBuf),
    Scenario(Box<ScenarioCase>),
}

/// A scenario on one runtime.
pub(super) struct ScenarioCase {
    pub file: PathBuf,
    /// What its failure's trace is called, which no other test of the suite shares.
    pub trace_name: String,
    test: Test,
    regression: Option<Arc<Regression>>,
    /// The expectations that none of the runtimes under test will check.
    unchecked: usize,
    /// By fault, whether it has fired under any seed.
    fired: Vec<AtomicBool>,
}

/// The tests of one file.
pub(super) struct Loaded {
    pub cases: Vec<Case>,
    /// The files that it imports, which are no tests of their own.
    pub imports: Vec<PathBuf>,
}

/// A run that did not pass.
pub(super) struct FailedRun {
    pub seed: u64,
    pub run: TestRun,
    notes: Vec<String>,
}

pub(super) fn load(found: &Found, options: &Options) -> Loaded {
    let path = &found.path;
    let alone = |case| Loaded { cases: vec![case], imports: Vec::new() };
    let decided = |grade| Outcome::new(path.clone(), None, grade);
    let error = |text: String| Case::Decided(decided(Grade::Error).because(text).into());
    if is_interrupted() {
        return alone(Case::Decided(decided(Grade::Skipped).into()));
    }
    if let Some(obstacle) = &found.obstacle {
        return alone(error(format!("cannot search `{}`: {obstacle}", path.display())));
    }
    if passes_for_trace(path) {
        return alone(Case::Trace(path.clone()));
    }
    match Scenario::load_named(path, &options.load) {
        Ok(scenario) => Loaded {
            imports: scenario.files.iter().skip(1).cloned().collect(),
            cases: cases_of(path, scenario, options).unwrap_or_else(|text| vec![error(text)]),
        },
        Err(mistakes) => alone(error(mistakes.to_string())),
    }
}

fn cases_of(path: &Path, scenario: Scenario, options: &Options) -> Result<Vec<Case>, String> {
    let loaded = Subject::with_regression(scenario, Runtime::default());
    let (mut subject, regression) = loaded.map_err(|error| error.to_string())?;
    let regression = regression.map(Arc::new);
    let needed = regression.iter().map(|it| it.step_allowance).chain(subject.setup.until.steps);
    let steps = options.max_steps.or(needed.chain([USUAL_STEP_LIMIT]).max());
    subject.setup.limit = Bound { steps, time: options.max_time };
    if !options.load.exec && !subject.scenario.programs.is_empty() {
        return Err(Program::refusal(&subject.scenario.programs, path));
    }
    let runtimes = options.runtime.map_or(subject.scenario.runtimes.clone(), |only| vec![only]);
    let is_unchecked = |it: &&Expectation| !runtimes.iter().any(|&runtime| it.applies_to(runtime));
    // With --runtime, leaving out the other runtimes' expectations is what was asked for.
    let candidates = subject.scenario.expectations.iter().filter(|_| options.runtime.is_none());
    let unchecked = candidates.filter(is_unchecked).count();
    let case = |runtime| match Test::new(Subject { runtime, ..subject.clone() }) {
        Ok(test) => Case::Scenario(Box::new(ScenarioCase {
            file: path.to_owned(),
            trace_name: format!("{}.{runtime}", path.file_stem().unwrap_or_default().display()),
            test,
            regression: regression.clone(),
            unchecked,
            fired: subject.scenario.faults.iter().map(|_| AtomicBool::new(false)).collect(),
        })),
        Err(refused) => Case::Decided(refusal(path, &subject.scenario, &refused, options).into()),
    };
    Ok(runtimes.into_iter().map(case).collect())
}

/// Nothing runs, so only what is expected of findings can be checked.
fn refusal(path: &Path, scenario: &Scenario, refused: &Refused, options: &Options) -> Outcome {
    let runtime = refused.runtime;
    let mut outcome = Outcome::new(path.to_owned(), Some(runtime), Grade::Failed);
    let storm = plan::build(&scenario.topology, Runtime::Storm);
    let Some(storm) = storm.ok().filter(|_| runtime.is_flink()) else {
        return outcome.because(refused);
    };
    let findings = [scenario.findings.clone(), lint(&scenario.topology, runtime)].concat();
    let is_checkable = |it: &&Expectation| match &it.check {
        Check::Finding(pattern) if it.runtimes.is_empty() => {
            pattern.code == FindingCode::FlinkRefused
        }
        Check::Finding(_) | Check::NoFinding(_) => it.applies_to(runtime),
        _ => false,
    };
    let anywhere = |it: &Expectation| Expectation { runtimes: Vec::new(), ..it.clone() };
    let expectations: Vec<_> =
        scenario.expectations.iter().filter(is_checkable).map(anywhere).collect();
    let checker = Checker::new(&Arc::new(storm), &expectations);
    let failures = checker.verdict(Status::Drained, 0, &findings, &scenario.allow, &options.deny);
    if failures.is_empty() {
        outcome.grade = Grade::Passed;
        outcome.notes.push("refused, as expected".to_owned());
    }
    outcome.failures = failures;
    outcome
}

/// A trace passes if it replays to what it recorded.
pub(super) fn test_trace(path: &Path) -> Outcome {
    let outcome = |grade| Outcome::new(path.to_owned(), None, grade);
    let replay = || -> Result<_, TraceError> {
        let unwatched = ReplayOptions { collect: Vec::new(), findings: Some(false) };
        Trace::open(path)?.replay(&unwatched, &mut ())
    };
    match replay() {
        Ok(replay) if replay.agreement.holds() => {
            let note =
                (replay.agreement != Agreement::Verified).then(|| replay.agreement.explain(0));
            Outcome { notes: note.into_iter().collect(), ..outcome(Grade::Passed) }
        }
        _ if is_interrupted() => outcome(Grade::Skipped),
        Ok(replay) => {
            let (agreement, report) = (replay.agreement, replay.report);
            let cause = report.cause.filter(|_| agreement == Agreement::Limit).unwrap_or_default();
            outcome(Grade::Failed).because(format!("{}\n{cause}", agreement.explain(report.steps)))
        }
        Err(error) if error.problem.is_failure_to_replay() => outcome(Grade::Failed).because(error),
        Err(error) => outcome(Grade::Error).because(error),
    }
}

/// Notes which faults fire.
struct Fired<'a>(&'a [AtomicBool]);

impl Observer for Fired<'_> {
    fn wants(&self) -> EventKinds {
        EventKinds::OTHER
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            if let Event::Fault { fault, .. } = event {
                self.0[*fault].store(true, Ordering::Relaxed);
            }
        }
    }
}

impl ScenarioCase {
    pub fn outcome(&self, grade: Grade) -> Outcome {
        Outcome::new(self.file.clone(), Some(self.test.subject.runtime), grade)
    }

    /// A pass, with whatever the scenario asks for that was never put to the test.
    pub fn passed(&self, schedules: u64) -> Outcome {
        let faults = self.test.subject.scenario.faults.iter().zip(&self.fired).zip(1..);
        let idle = faults.filter(|((_, fired), _)| !fired.load(Ordering::Relaxed));
        let mut notes: Vec<String> =
            idle.map(|((it, _), number)| format!("fault {number}, {it:?}, never fired")).collect();
        if self.unchecked > 0 {
            let expectations = show::counted(self.unchecked, "expectation");
            notes.push(format!("{expectations} not checked: add the `runtime` to `runtimes`"));
        }
        Outcome { schedules, notes, ..self.outcome(Grade::Passed) }
    }

    /// Seed 0 of a regression test is the seed of its recording.
    fn schedule(&self, seed: u64, options: &Options) -> Schedule {
        let schedule = match &self.regression {
            Some(regression) if seed == 0 => Schedule::uniform(regression.subject.setup.seed),
            _ => Schedule::of_test(seed),
        };
        Schedule { scheduler: options.scheduler.unwrap_or(schedule.scheduler), ..schedule }
    }

    /// `None` if it passes.
    pub fn attempt(&self, seed: u64, options: &Options) -> Option<FailedRun> {
        let mut inputs = self.regression.as_ref().map(|it| it.watch(&self.test.runner.plan));
        let also = &mut (&mut inputs, Fired(&self.fired));
        let mut run = self.test.run(self.schedule(seed, options), options, also);
        let mut notes = Vec::new();
        if run.status == Status::Interrupted {
            return Some(FailedRun { seed, run, notes });
        }
        if let Some((regression, inputs)) = self.regression.as_ref().zip(inputs) {
            for sink in regression.compare(&inputs).iter().filter(|it| !it.difference.is_empty()) {
                let (summary, details) = (sink.summary(), sink.difference.lines());
                run.failures.push(Failure::new(FailureKind::Other, summary, details));
            }
            if run.failures.is_empty() {
                return None;
            }
            notes
                .extend(regression.notes.iter().cloned().chain(regression.blame_schedule(&inputs)));
            let recorded = regression.subject.runtime;
            if recorded != self.test.subject.runtime {
                let remedy = "list that in `runtimes` to compare like with like";
                notes.push(format!("the trace was recorded on {recorded}: {remedy}"));
            }
        }
        (!run.failures.is_empty()).then_some(FailedRun { seed, run, notes })
    }

    /// `failed` is that of the lowest seed.
    pub fn conclude(&self, failed: FailedRun, options: &Options) -> Outcome {
        let FailedRun { seed, run, notes } = failed;
        let schedules = seed - options.seeds.start;
        if run.status == Status::Interrupted {
            return Outcome { schedules, ..self.outcome(Grade::Skipped) };
        }
        let mut outcome = self.outcome(Grade::Failed);
        (outcome.schedules, outcome.seed) = (schedules + 1, Some(seed));
        (outcome.schedule, outcome.notes) = (Some(run.schedule), notes);
        outcome.cut_off_at = (run.status == Status::Limit).then_some(run.steps);
        outcome.failures = run.failures.clone();
        if let Some(folder) = &options.failures {
            let passing = (schedules > 0).then(|| self.schedule(options.seeds.start, options));
            let shrunk = shrink::shrink(&self.test, &run, passing, options);
            outcome.notes.extend(shrunk.as_ref().err().map(|why| format!("not shrunk: {why}")));
            let path = folder.join(format!("{}.seed-{seed}.trace", self.trace_name));
            match self.write(path, run, shrunk.ok()) {
                Ok(reproduction) => outcome.reproduction = Some(reproduction),
                Err(error) => outcome.notes.push(error.to_string()),
            }
        }
        outcome
    }

    fn write(
        &self,
        path: PathBuf,
        whole: TestRun,
        shrunk: Option<Shrunk>,
    ) -> Result<Reproduction, TraceError> {
        let (mut subject, run, reduction) = match shrunk {
            Some(Shrunk { subject, run, reduction }) => (subject, run, Some(reduction)),
            None => (self.test.subject.clone(), whole, None),
        };
        let failures =
            reduction.as_ref().map_or(&run.failures[..], |it| std::slice::from_ref(&it.failure));
        let failure = failures.iter().map(Failure::to_string).collect::<Vec<_>>().join("\n");
        subject.setup.seed = run.schedule.seed;
        let written = save_failure(&path, &subject, run.log.iter(), Some(failure))?;
        Ok(Reproduction { trace: path, steps: written.steps, reduction })
    }
}
