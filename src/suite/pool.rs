//! Spreads tests and their seeds over all cores. No result depends on how they were spread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::Scope;
use std::time::{Duration, Instant};
use std::{iter, mem};

use crossbeam_channel::RecvTimeoutError;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashSet;

use super::case::{self, Case, ScenarioCase};
use super::discover::{Found, discover, real};
use super::test_run::TestRun;
use super::trace_names::TraceNames;
use super::{Grade, Options, Outcome};
use crate::engine::component_thread;
use crate::memory::threads_that_fit;
use crate::runner::is_interrupted;

const PROGRESS_PERIOD: Duration = Duration::from_millis(100);

pub(crate) trait Listener {
    /// Called in the order of the tests, whichever ends first.
    fn finished(&mut self, outcome: &Outcome);

    /// Called now and then while the next test is awaited, with how many of its seeds have begun.
    fn waiting(&mut self, file: &Path, seeds: u64);
}

/// Tests that are loaded, in the order in which they are reported.
pub(crate) struct Suite {
    cases: Vec<(PathBuf, Case, Mutex<Progress>)>,
    /// YAML that is no test, and that no test imports.
    pub left_out: Vec<PathBuf>,
    /// The named folders that hold no test.
    pub empty_folders: Vec<PathBuf>,
}

#[derive(Default)]
struct Progress {
    claimed: u64,
    running: usize,
    /// The lowest seed, and its run. Seeds are claimed in order, so every lower one is run too.
    failed: Option<(u64, TestRun)>,
    is_concluded: bool,
    wall: Duration,
}

impl Suite {
    pub fn load(paths: &[PathBuf], options: &Options) -> Self {
        let (mut found, mut left_out) = discover(paths, options.failures.as_deref());
        let (jobs, unloaded) = (options.jobs.min(found.len()), Mutex::new(found.iter_mut()));
        let work =
            || iter::from_fn(|| unloaded.lock().next()).for_each(|it| case::load(it, options));
        std::thread::scope(|scope| spawn(scope, jobs, work));
        let imports_of = |counts: &dyn Fn(&Found) -> bool| -> FxHashSet<PathBuf> {
            found
                .iter()
                .filter(|it| counts(it))
                .flat_map(|it| &it.imports)
                .map(|it| real(it))
                .collect()
        };
        // Files that import only each other must not all be dropped.
        let imported = imports_of(&|_| true);
        let imported = imports_of(&|it| it.is_named || !imported.contains(&real(&it.path)));
        left_out.retain(|path| !imported.contains(&real(path)));
        let holds_none = |folder: PathBuf| {
            // A link may lead out of the folder, so each step of the way to a file is tried.
            !found
                .iter()
                .any(|it| it.path.ancestors().any(|above| real(&above.join(".")) == folder))
        };
        let empty_folders =
            paths.iter().filter(|it| it.is_dir() && holds_none(real(it))).cloned().collect();
        let (mut cases, mut names) = (Vec::new(), TraceNames::new(options.failures.as_deref()));
        for found in
            found.into_iter().filter(|it| it.is_named || !imported.contains(&real(&it.path)))
        {
            for mut case in found.cases {
                if let Case::Scenario(case) = &mut case {
                    case.trace_name = names.reserve(&case.trace_name, &found.path);
                }
                cases.push((found.path.clone(), case, Mutex::default()));
            }
        }
        Self { cases, left_out, empty_folders }
    }

    pub fn len(&self) -> usize {
        self.cases.len()
    }

    pub fn run(&self, options: &Options, listener: &mut dyn Listener) -> Vec<Outcome> {
        let (sender, results) = crossbeam_channel::unbounded();
        let work = move || {
            for (at, (file, case, progress)) in self.cases.iter().enumerate() {
                let is_first = || !mem::replace(&mut progress.lock().is_concluded, true);
                // Whoever finishes a test gets its outcome.
                let outcome = match case {
                    Case::Decided(outcome) => is_first().then(|| Outcome::clone(outcome)),
                    Case::Trace => is_first().then(|| timed(|| case::test_trace(file, options))),
                    Case::Scenario(case) => try_seeds(case, progress, options),
                };
                let Some(outcome) = outcome else { continue };
                let _nobody_waits = sender.send((at, outcome));
            }
        };
        std::thread::scope(|scope| {
            spawn(scope, options.jobs, work);
            let (mut outcomes, mut early) = (Vec::new(), BTreeMap::new());
            while let Some((file, _, progress)) = self.cases.get(outcomes.len()) {
                if let Some(outcome) = early.remove(&outcomes.len()) {
                    listener.finished(&outcome);
                    outcomes.push(outcome);
                    continue;
                }
                match results.recv_timeout(PROGRESS_PERIOD) {
                    Ok(result) => early.extend([result]),
                    Err(RecvTimeoutError::Timeout) => {
                        let seeds = progress.lock().claimed;
                        listener.waiting(file, seeds);
                    }
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            outcomes
        })
    }
}

/// Should the system have no thread to spare, the work is done here.
fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    jobs: usize,
    work: impl Fn() + Clone + Send + 'scope,
) {
    let start = |_: &usize| component_thread().spawn_scoped(scope, work.clone()).is_ok();
    if (0..threads_that_fit(jobs)).take_while(start).count() == 0 {
        work();
    }
}

fn timed(test: impl FnOnce() -> Outcome) -> Outcome {
    let (began, outcome) = (Instant::now(), test());
    Outcome { wall: began.elapsed(), ..outcome }
}

fn try_seeds(case: &ScenarioCase, shared: &Mutex<Progress>, options: &Options) -> Option<Outcome> {
    let seeds = options.seeds.end - options.seeds.start;
    let mut progress = shared.lock();
    while progress.claimed < seeds
        && progress.failed.is_none()
        && !progress.is_concluded
        && !is_interrupted()
    {
        let (seed, began) = (options.seeds.start + progress.claimed, Instant::now());
        (progress.claimed, progress.running) = (progress.claimed + 1, progress.running + 1);
        let failed = MutexGuard::unlocked(&mut progress, || case.attempt(seed, options));
        progress.running -= 1;
        progress.wall += began.elapsed();
        if let Some(run) = failed.filter(|_| progress.failed.as_ref().is_none_or(|it| seed < it.0))
        {
            progress.failed = Some((seed, run));
        }
    }
    if progress.running > 0 || mem::replace(&mut progress.is_concluded, true) {
        return None;
    }
    let (failed, schedules, wall) = (progress.failed.take(), progress.claimed, progress.wall);
    drop(progress);
    let outcome = timed(|| match failed {
        Some((seed, run)) => case.conclude(seed, run, options),
        None if schedules < seeds => Outcome { schedules, ..case.outcome(Grade::Skipped) },
        None => case.passed(schedules),
    });
    Some(Outcome { wall: wall + outcome.wall, ..outcome })
}
