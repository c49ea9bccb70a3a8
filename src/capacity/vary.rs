//! Trials of every combination of some settings, on all cores.

use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};

use itertools::Itertools;
use parking_lot::Mutex;

use super::{Error, Study, Trial};
use crate::engine::component_thread;
use crate::memory::threads_that_fit;
use crate::runner::{cores, is_interrupted};

pub(crate) const MOST_COMBINATIONS: usize = 10_000;

/// A key of `--set`, and the values to try.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Variation {
    pub key: String,
    pub values: Vec<String>,
}

impl FromStr for Variation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let usage =
            || "expected KEY=A,B,C or KEY=FIRST..LAST, as in enrich.parallelism=4,8,16".to_owned();
        let (key, list) =
            text.split_once('=').filter(|it| !it.0.trim().is_empty()).ok_or_else(usage)?;
        // A comma within brackets belongs to its value, as in a range of latencies.
        let mut depth = 0;
        let items = list.split(|it| {
            depth += i32::from("[{".contains(it)) - i32::from("]}".contains(it));
            it == ',' && depth == 0
        });
        let mut values = Vec::new();
        for item in items.map(str::trim) {
            let ends =
                item.split_once("..").map(|(first, last)| (first.parse::<u32>(), last.parse()));
            match ends {
                _ if item.is_empty() => return Err(usage()),
                Some((Ok(first), Ok(last))) if first > last => {
                    return Err(format!("write the lower end of {item} first"));
                }
                Some((Ok(first), Ok(last))) => values
                    .extend((first..=last).take(MOST_COMBINATIONS + 1).map(|it| it.to_string())),
                _ => values.push(item.to_owned()),
            }
        }
        Ok(Self { key: key.trim().to_owned(), values })
    }
}

impl Variation {
    /// As `--set` takes them.
    pub fn settings(&self) -> Vec<String> {
        self.values.iter().map(|value| format!("{}={value}", self.key)).collect()
    }
}

/// With the last key changing fastest. `None` if there are too many.
pub(crate) fn combinations(variations: &[Variation]) -> Option<Vec<Vec<String>>> {
    let all = variations.iter().map(Variation::settings).multi_cartesian_product();
    Some(all.take(MOST_COMBINATIONS + 1).collect_vec()).filter(|it| it.len() <= MOST_COMBINATIONS)
}

impl Study {
    /// In the order given. Ctrl-C leaves out those that have not begun.
    pub fn trials(
        &self,
        sets: Vec<Vec<String>>,
        on_done: impl Fn() + Sync,
    ) -> Result<Vec<Trial>, Error> {
        let threads = threads_that_fit(cores().min(sets.len()));
        let (waiting, done) = (Mutex::new(sets.into_iter().enumerate()), Mutex::new(Vec::new()));
        let has_failed = AtomicBool::new(false);
        let next = || {
            waiting
                .lock()
                .next()
                .filter(|_| !is_interrupted() && !has_failed.load(Ordering::Relaxed))
        };
        let work = || {
            for (at, set) in std::iter::from_fn(next) {
                let trial = self.trial(set);
                has_failed.fetch_or(trial.is_err(), Ordering::Relaxed);
                done.lock().push((at, trial));
                on_done();
            }
        };
        std::thread::scope(|scope| {
            // Should the system have no thread to spare, this one does it all.
            (1..threads).for_each(|_| drop(component_thread().spawn_scoped(scope, work)));
            work();
        });
        done.into_inner().into_iter().sorted_by_key(|it| it.0).map(|it| it.1).collect()
    }
}
