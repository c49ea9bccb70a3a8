//! Turns files into tests, and runs into outcomes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use parking_lot::Mutex;

use super::caveats::Caveats;
use super::discover::{Found, passes_for_trace};
use super::shrink::{self, Shrunk};
use super::test_run::{Test, TestRun};
use super::{Grade, Options, Outcome, Reproduction, USUAL_STEP_LIMIT, trace_names};
use crate::analysis::{Check, Checker, Expectation, Failure, FailureKind, lint, show};
use crate::engine::{Bound, Event, EventKinds, Observer, Status, Step};
use crate::plan::{self, Refused, Runtime};
use crate::runner::{Agreement, Schedule, is_interrupted};
use crate::scenario::{Program, Scenario};
use crate::services::Services;
use crate::topology::FindingCode;
use crate::trace::{Regression, ReplayOptions, Subject, Trace, Written, save_failure};

pub(super) enum Case {
    /// Nothing needs to run.
    Decided(Box<Outcome>),
    Trace,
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
    caveats: Mutex<Caveats>,
}

/// Fills in the tests of a file, and what it imports.
pub(super) fn load(found: &mut Found, options: &Options) {
    let path = &found.path;
    let cases = if is_interrupted() {
        Ok(vec![Case::Decided(Outcome::new(path, None, Grade::Skipped).into())])
    } else if let Some(obstacle) = &found.obstacle {
        Err(format!("cannot search `{}`: {obstacle}", path.display()))
    } else if passes_for_trace(path) {
        Ok(vec![Case::Trace])
    } else {
        let loaded = Scenario::load_named(path, &options.load).map_err(|it| it.to_string());
        found.imports = loaded.iter().flat_map(|it| it.files.iter().skip(1).cloned()).collect();
        loaded.and_then(|scenario| cases_of(path, scenario, options))
    };
    let error = |text| Case::Decided(Outcome::new(path, None, Grade::Error).because(text).into());
    found.cases = cases.unwrap_or_else(|text| vec![error(text)]);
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
            caveats: Mutex::default(),
        })),
        Err(refused) => Case::Decided(refusal(path, &subject.scenario, &refused, options).into()),
    };
    Ok(runtimes.into_iter().map(case).collect())
}

/// Nothing runs, so only what is expected of findings can be checked.
fn refusal(path: &Path, scenario: &Scenario, refused: &Refused, options: &Options) -> Outcome {
    let runtime = refused.runtime;
    let mut outcome = Outcome::new(path, Some(runtime), Grade::Failed);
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
    let failures = checker.verdict(
        (Status::Drained, 0, &Services::default()),
        &findings,
        &scenario.allow,
        &options.deny,
    );
    if failures.is_empty() {
        outcome.grade = Grade::Passed;
        outcome.notes.push("refused, as expected".to_owned());
    }
    outcome.failures = failures;
    outcome
}

/// A trace passes if it replays to what it recorded.
pub(super) fn test_trace(path: &Path, options: &Options) -> Outcome {
    let outcome = |grade| Outcome::new(path, None, grade);
    let trace = Trace::open(path);
    let is_of_failure = trace.as_ref().is_ok_and(|trace| trace.failure().is_some());
    match trace.and_then(|trace| trace.replay(&ReplayOptions::unwatched(), &mut ())) {
        Ok(replay) if replay.agreement.holds() => {
            let agreement = replay.agreement;
            let has_flags = !options.load.set.is_empty() || options.runtime.is_some();
            let notes = [
                (agreement != Agreement::Verified, &*agreement.explain(0)),
                (is_of_failure, "it repeats a failure with the code as it was, and shows no mend"),
                (has_flags, "--set and --runtime do not change a trace"),
            ]
            .map(|(holds, note)| holds.then(|| note.to_owned()));
            Outcome { notes: notes.into_iter().flatten().collect(), ..outcome(Grade::Passed) }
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
            if let Event::Fault { fault, .. } | Event::Outage { fault, .. } = event {
                self.0[*fault].store(true, Ordering::Relaxed);
            }
        }
    }
}

impl ScenarioCase {
    pub fn outcome(&self, grade: Grade) -> Outcome {
        Outcome::new(&self.file, Some(self.test.subject.runtime), grade)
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
        let caveats = self.caveats.lock();
        notes.extend(caveats.notes());
        Outcome { schedules, notes, warnings: caveats.warnings(), ..self.outcome(Grade::Passed) }
    }

    /// Seed 0 of a regression test is the seed of its recording.
    fn schedule(&self, seed: u64, options: &Options) -> Schedule {
        let schedule = match &self.regression {
            Some(regression) if seed == 0 => regression.subject.schedule(),
            _ => Schedule::of_test(seed),
        };
        schedule.under(options.scheduler)
    }

    /// `None` if it passes.
    pub fn attempt(&self, seed: u64, options: &Options) -> Option<TestRun> {
        let mut inputs = self.regression.as_ref().map(|it| it.watch(&self.test.runner.plan));
        let also = &mut (&mut inputs, Fired(&self.fired));
        let mut run = self.test.run(self.schedule(seed, options), options, also);
        if run.status == Status::Interrupted {
            return Some(run);
        }
        if let Some((regression, inputs)) = self.regression.as_ref().zip(inputs) {
            for sink in regression.compare(&inputs).iter().filter(|it| !it.difference.is_empty()) {
                let (summary, details) = (sink.summary(), sink.difference.lines());
                run.failures.push(Failure::new(FailureKind::Other, summary, details));
            }
            run.notes = regression.notes(&inputs);
            run.caveats.extend(run.notes.clone());
            let recorded = regression.subject.runtime;
            if recorded != self.test.subject.runtime {
                let remedy = "list that in `runtimes` to compare like with like";
                run.notes.push(format!("the trace was recorded on {recorded}: {remedy}"));
            }
        }
        if !run.failures.is_empty() {
            return Some(run);
        }
        self.caveats.lock().add(seed, run);
        None
    }

    /// `seed` is the lowest that failed.
    pub fn conclude(&self, seed: u64, run: TestRun, options: &Options) -> Outcome {
        let schedules = seed - options.seeds.start;
        if run.status == Status::Interrupted {
            return Outcome { schedules, ..self.outcome(Grade::Skipped) };
        }
        let mut outcome = self.outcome(Grade::Failed);
        (outcome.schedules, outcome.seed) = (schedules + 1, Some(seed));
        (outcome.schedule, outcome.notes) = (Some(run.schedule), run.notes.clone());
        outcome.cut_off_at = (run.status == Status::Limit).then_some(run.steps);
        outcome.failures = run.failures.clone();
        outcome.has_java = self.test.subject.scenario.java.is_some();
        outcome.is_junit_test = self.test.subject.scenario.is_junit_test();
        let Some(folder) = &options.failures else { return outcome };
        let passing = (schedules > 0).then(|| self.schedule(options.seeds.start, options));
        // A JUnit test's assertions are about the input and the faults that it gave.
        let shrunk =
            (!outcome.is_junit_test).then(|| shrink::shrink(&self.test, &run, passing, options));

        let (mut subject, run, reduction) = match shrunk {
            Some(Ok(Shrunk { subject, run, reduction })) => (subject, run, Some(reduction)),
            None => (self.test.subject.clone(), run, None),
            Some(Err(why)) => {
                outcome.notes.push(format!("not shrunk: {why}"));
                (self.test.subject.clone(), run, None)
            }
        };
        let whole = || run.failures.iter().join("\n");
        let failure = reduction.as_ref().map_or_else(whole, |it| it.failure.to_string());
        let trace = folder.join(trace_names::file_name(&self.trace_name, seed));
        let failure = (trace_names::test_id(&self.file), failure);
        (subject.setup.seed, subject.scheduler) = (run.schedule.seed, run.schedule.scheduler);
        match save_failure(&trace, &subject, run.log.iter(), Some(failure)) {
            Ok(Written { steps, .. }) => {
                outcome.reproduction = Some(Reproduction { trace, steps, reduction })
            }
            Err(error) => outcome.notes.push(error.to_string()),
        }
        outcome
    }
}
