//! Work that may wait for an outside program, and so must not hold up the keys.

use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use crate::components::process;
use crate::engine::component_thread;

/// Most jobs end within this time, and never show.
pub(super) const USUAL_TIME: Duration = Duration::from_millis(200);
const TIME_TO_END: Duration = Duration::from_secs(2);

/// Runs on a thread of its own. Dropping it gives up on the programs that it waits for.
pub(super) struct Job<T> {
    outcome: Receiver<thread::Result<T>>,
    began: Instant,
    is_done: bool,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, outcome) = crossbeam_channel::bounded(1);
        let run = move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(work))));
        component_thread().spawn(run).expect("the system gives a thread");
        Self { outcome, began: Instant::now(), is_done: false }
    }

    /// Its result, if that comes within `patience`.
    pub fn finish(&mut self, patience: Duration) -> Option<T> {
        let outcome = self.outcome.recv_timeout(patience).ok()?;
        self.is_done = true;
        Some(outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }

    /// Such as "for split task 3 (12s)".
    pub fn describe_wait(&self) -> String {
        let whom = process::awaited().unwrap_or("an outside program".into());
        format!("for {whom} ({}s)", self.began.elapsed().as_secs())
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if !self.is_done {
            drop(process::without_patience(|| self.outcome.recv_timeout(TIME_TO_END)));
        }
    }
}
