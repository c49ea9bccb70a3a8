//! The last resort against a runaway script: the time that it takes, and the memory of the process.
//!
//! The other limits count, and so end a script at the same point in every run. But they cannot see
//! what one of Rhai's own functions holds while it calls a closure, nor how long an operation takes.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

const MAX_BUSY_TIME: Duration = Duration::from_secs(10);
/// Far more than a script within the other limits takes, since other threads count too.
const MAX_GROWTH: usize = 512 << 20;
const OPERATIONS_PER_BEAT: u32 = 64;
/// Asking the system takes microseconds.
const PERIOD: Duration = Duration::from_millis(10);

static RESIDENT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    // Rhai tells its progress hook nothing of the call, but a call stays on its thread.
    static OPERATIONS: Cell<u32> = const { Cell::new(0) };
    static LAST_READING: Cell<Option<Instant>> = const { Cell::new(None) };
    static CALL: RefCell<Usage> = const { RefCell::new(Usage::NONE) };
}

/// What one call has used since the first reading within it.
pub(super) struct Usage {
    busy: Duration,
    resident_at_first: Option<usize>,
}

impl Usage {
    pub const NONE: Self = Self { busy: Duration::ZERO, resident_at_first: None };

    /// Adds a reading, made `gap` after the one before. Fails with the limit that is passed.
    pub fn add(&mut self, gap: Duration, resident: usize) -> Result<(), String> {
        let Some(at_first) = self.resident_at_first else {
            self.resident_at_first = Some(resident);
            return Ok(());
        };
        // A long gap is a suspended process rather than work.
        self.busy += gap.min(Duration::from_secs(1));
        if self.busy > MAX_BUSY_TIME {
            Err(format!("one call has run for {MAX_BUSY_TIME:?}: is there an endless loop?"))
        } else if resident.saturating_sub(at_first) > MAX_GROWTH {
            Err(format!("one call has taken more than {} MiB of memory", MAX_GROWTH >> 20))
        } else {
            Ok(())
        }
    }
}

pub(super) fn begin_call() {
    CALL.set(Usage::NONE);
}

/// This thread's count of operations, which wraps around.
pub(super) fn operations() -> u32 {
    OPERATIONS.get()
}

/// Counts an operation, and now and then takes a reading.
#[inline]
pub(super) fn beat() -> Result<(), String> {
    let operations = OPERATIONS.get().wrapping_add(1);
    OPERATIONS.set(operations);
    if operations.is_multiple_of(OPERATIONS_PER_BEAT) { take_reading() } else { Ok(()) }
}

fn take_reading() -> Result<(), String> {
    let now = Instant::now();
    let gap = LAST_READING.get().map_or(PERIOD, |last| now - last);
    if gap < PERIOD {
        return Ok(());
    }
    LAST_READING.set(Some(now));
    let resident = ask_system().unwrap_or(0);
    RESIDENT.store(resident, Relaxed);
    CALL.with_borrow_mut(|usage| usage.add(gap, resident))
}

/// The bytes that the process had at the last reading; 0 where the system does not tell.
pub(super) fn resident() -> usize {
    RESIDENT.load(Relaxed)
}

fn ask_system() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<usize>().ok()? << 10)
}
