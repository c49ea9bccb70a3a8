//! Spreads tests and their seeds over all cores. No result depends on how they were spread.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::Scope;
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::case::{self, Case, Loaded, Miss, ScenarioCase};
use super::discover::discover;
use super::{Grade, Options, Outcome};
use crate::engine::component_thread;

const PROGRESS_PERIOD: Duration = Duration::from_millis(100);

pub(crate) trait Listener {
    /// Called in the order of the tests, whichever ends first.
    fn finished(&mut self, outcome: &Outcome);

    /// Called now and then while the next test is awaited, with how many of its seeds have begun.
    fn waiting(&mut self, file: &std::path::Path, seeds: u64);
}

/// Tests that are loaded, in the order in which they are reported.
pub(crate) struct Suite {
    cases: Vec<(PathBuf, Case, Mutex<Tally>)>,
}

#[derive(Default)]
struct Tally {
    claimed: u64,
    running: usize,
    /// That of the lowest seed. Seeds are claimed in order, so every lower one is run too.
    miss: Option<Miss>,
    is_concluded: bool,
    wall: Duration,
}

impl Suite {
    pub fn load(paths: &[PathBuf], options: &Options) -> Self {
        let found = discover(paths, options.failures.as_deref());
        let slots: Vec<OnceLock<Loaded>> = found.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for at in claims.take_while(|&at| at < found.len()) {
                slots[at].get_or_init(|| case::load(&found[at], options));
            }
        };
        std::thread::scope(|scope| spawn(scope, options.jobs.min(found.len()), work));
        let loaded: Vec<Loaded> = slots.into_iter().filter_map(OnceLock::into_inner).collect();
        let imports = loaded.iter().flat_map(|it| &it.imports);
        let imports: FxHashSet<_> = imports.filter_map(|path| path.canonicalize().ok()).collect();
        let (mut cases, mut namesakes) = (Vec::new(), FxHashMap::<String, usize>::default());
        for (found, loaded) in found.into_iter().zip(loaded) {
            if !found.is_named && found.path.canonicalize().is_ok_and(|it| imports.contains(&it)) {
                continue;
            }
            for mut case in loaded.cases {
                if let Case::Scenario(case) = &mut case {
                    let count = namesakes.entry(case.trace_name.to_lowercase()).or_default();
                    *count += 1;
                    case.trace_name.extend((*count > 1).then(|| format!(".{count}")));
                }
                cases.push((found.path.clone(), case, Mutex::default()));
            }
        }
        Self { cases }
    }

    pub fn len(&self) -> usize {
        self.cases.len()
    }

    pub fn run(&self, options: &Options, listener: &mut dyn Listener) -> Vec<Outcome> {
        let (sender, results) = crossbeam_channel::unbounded();
        let work = move || {
            for (at, (_, case, tally)) in self.cases.iter().enumerate() {
                if let Some(outcome) = help_with(case, tally, options) {
                    let _nobody_waits = sender.send((at, outcome));
                }
            }
        };
        std::thread::scope(|scope| {
            spawn(scope, options.jobs, work);
            let (mut outcomes, mut early) = (Vec::new(), BTreeMap::new());
            while let Some((file, _, tally)) = self.cases.get(outcomes.len()) {
                if let Some(outcome) = early.remove(&outcomes.len()) {
                    listener.finished(&outcome);
                    outcomes.push(outcome);
                    continue;
                }
                match results.recv_timeout(PROGRESS_PERIOD) {
                    Ok(result) => early.extend([result]),
                    Err(RecvTimeoutError::Timeout) => {
                        let seeds = tally.lock().claimed;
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
    if (0..jobs).take_while(start).count() == 0 {
        work();
    }
}

/// Does what is left of a test. Whoever finishes it gets its outcome.
fn help_with(case: &Case, tally: &Mutex<Tally>, options: &Options) -> Option<Outcome> {
    let is_first = || !std::mem::replace(&mut tally.lock().is_concluded, true);
    match case {
        Case::Decided(outcome) => is_first().then(|| Outcome::clone(outcome)),
        Case::Trace(path) => is_first().then(|| {
            let began = Instant::now();
            let outcome = case::test_trace(path, options);
            Outcome { wall: began.elapsed(), ..outcome }
        }),
        Case::Scenario(case) => try_seeds(case, tally, options),
    }
}

fn try_seeds(case: &ScenarioCase, shared: &Mutex<Tally>, options: &Options) -> Option<Outcome> {
    let seeds = options.seeds.end - options.seeds.start;
    let mut tally = shared.lock();
    while tally.claimed < seeds && tally.miss.is_none() && !tally.is_concluded {
        if options.interrupted.load(Ordering::Relaxed) {
            break;
        }
        let (seed, began) = (options.seeds.start + tally.claimed, Instant::now());
        (tally.claimed, tally.running) = (tally.claimed + 1, tally.running + 1);
        let miss = parking_lot::MutexGuard::unlocked(&mut tally, || case.attempt(seed, options));
        tally.running -= 1;
        tally.wall += began.elapsed();
        tally.miss = tally.miss.take().into_iter().chain(miss).min_by_key(|miss| miss.seed);
    }
    if tally.running > 0 || std::mem::replace(&mut tally.is_concluded, true) {
        return None;
    }
    let (miss, schedules, wall, began) =
        (tally.miss.take(), tally.claimed, tally.wall, Instant::now());
    drop(tally);
    let outcome = match miss {
        Some(miss) => case.conclude(miss, options),
        None if schedules < seeds => Outcome { schedules, ..case.outcome(Grade::Skipped) },
        None => case.passed(schedules),
    };
    Some(Outcome { wall: wall + began.elapsed(), ..outcome })
}
