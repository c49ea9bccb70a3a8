//! Ctrl-C, which stops every run of the process.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

static INTERRUPTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on Ctrl-C and SIGTERM end runs as `interrupted`, and a second one ends the process.
/// Only commands call this: the library leaves signals to the program that uses it.
pub(crate) fn catch_interrupts() {
    INTERRUPTED.get_or_init(|| {
        let raised = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // Where a handler cannot be set, the signal ends the process as it always does.
            let _ = flag::register_conditional_default(signal, Arc::clone(&raised));
            let _ = flag::register(signal, Arc::clone(&raised));
        }
        raised
    });
}

pub(crate) fn is_interrupted() -> bool {
    INTERRUPTED.get().is_some_and(|raised| raised.load(Ordering::Relaxed))
}
