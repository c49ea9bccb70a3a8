//! The bounds within which a script runs.
//!
//! Rhai limits operations and the size of single values. It sees neither many large values
//! together nor deep nesting, which would overflow the stack, so [`VariableCheck`] measures those.

use std::time::{Duration, Instant};

use rhai::{Array, Dynamic, Engine, Map};

use crate::memory::Usage;

pub(super) const MAX_OPERATIONS: u64 = 5_000_000;
pub(super) const MAX_CALL_DEPTH: usize = 32;
pub(super) const MAX_ITEMS: usize = 100_000;
pub(super) const MAX_TEXT_BYTES: usize = 4 << 20;
pub(super) const MAX_NESTING: usize = 64;
/// Emits, acks and log lines in one call.
pub(super) const MAX_EFFECTS: usize = 250_000;
/// For all variables, `state` included; and again for what one call emits.
pub(super) const MAX_BYTES: usize = 64 << 20;
const MAX_BUSY_TIME: Duration = Duration::from_secs(10);
/// Of the process during one call. Generous, since other threads count too.
const MAX_GROWTH: u64 = 512 << 20;
/// What a value costs at least, as far as these limits go.
pub(super) const VALUE_BYTES: usize = 32;

/// Too few for nesting or copies to get out of hand.
pub(super) const OPERATIONS_PER_CHECK: u64 = 256;
/// However much there is to measure. Each operation may nest a value deeper.
const MAX_OPERATIONS_PER_CHECK: u64 = 8192;
/// Asking the system about memory takes microseconds.
const TIME_BETWEEN_READINGS: Duration = Duration::from_millis(10);

pub(super) fn apply_to(engine: &mut Engine) {
    engine
        .set_max_operations(MAX_OPERATIONS)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(80, 80)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_max_variables(2000)
        .set_max_functions(1000);
}

pub(super) fn too_deep() -> String {
    format!("lists and maps are nested more than {MAX_NESTING} deep")
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    fn of<'a>(values: impl IntoIterator<Item = &'a Dynamic>) -> Self {
        let mut size = Self::default();
        values.into_iter().for_each(|value| size.add(value, 0));
        size
    }

    /// Fails with the limit that it passes.
    fn checked(self) -> Result<Self, String> {
        if self.depth > MAX_NESTING {
            Err(too_deep())
        } else if self.bytes > MAX_BYTES {
            Err(format!("the script holds more than {} MiB of data", MAX_BYTES >> 20))
        } else {
            Ok(self)
        }
    }

    /// The operations that take about as long as measuring this.
    fn cost(self) -> u64 {
        (self.values as u64 / 16).min(MAX_OPERATIONS_PER_CHECK)
    }

    fn add(&mut self, value: &Dynamic, depth: usize) {
        self.values += 1;
        self.bytes += VALUE_BYTES;
        self.depth = self.depth.max(depth);
        if depth > MAX_NESTING {
        } else if let Ok(text) = value.as_immutable_string_ref() {
            self.bytes += text.len();
        } else if let Ok(blob) = value.as_blob_ref() {
            self.bytes += blob.len();
        } else if let Some(items) = value.read_lock::<Array>() {
            items.iter().for_each(|item| self.add(item, depth + 1));
        } else if let Some(entries) = value.read_lock::<Map>() {
            for (key, value) in entries.iter() {
                self.bytes += VALUE_BYTES + key.len();
                self.add(value, depth + 1);
            }
        }
    }
}

/// Measures the variables of one long call, less often while they hold steady.
#[derive(Clone, Default)]
pub(super) struct VariableCheck {
    next_check: u64,
    interval: u64,
    size: Size,
}

impl VariableCheck {
    pub fn check<'a>(
        &mut self,
        operations: u64,
        variables: impl IntoIterator<Item = &'a Dynamic>,
    ) -> Result<(), String> {
        if operations < self.next_check {
            return Ok(());
        }
        let size = Size::of(variables).checked()?;
        let steady = size.depth <= self.size.depth && size.bytes < self.size.bytes + (1 << 20);
        let longer = if steady { (self.interval * 2).min(size.cost()) } else { 0 };
        self.interval = longer.max(OPERATIONS_PER_CHECK);
        (self.size, self.next_check) = (size, operations + self.interval);
        Ok(())
    }
}

/// Measures a task's `state` between calls. Measuring a large one takes long, so it is done less
/// often.
#[derive(Clone, Default)]
pub(super) struct StateCheck {
    calls_until_check: usize,
    /// Since the last check.
    operations: u64,
    size: Size,
}

impl StateCheck {
    /// The check for the next call, which spares a short one from measuring all of `state` again.
    pub fn for_call(&self) -> VariableCheck {
        VariableCheck { next_check: self.size.cost(), ..VariableCheck::default() }
    }

    /// Takes note of a call of so many operations. Fails with the limit that `state` passes.
    pub fn after_call(&mut self, state: Option<&Dynamic>, operations: u32) -> Result<(), String> {
        self.operations += u64::from(operations);
        if self.calls_until_check > 0 && self.operations < 2 * MAX_OPERATIONS_PER_CHECK {
            self.calls_until_check -= 1;
            return Ok(());
        }
        self.size = Size::of(state).checked()?;
        self.calls_until_check = 8 + self.size.values / OPERATIONS_PER_CHECK as usize;
        self.operations = 0;
        Ok(())
    }
}

/// The last resort against one runaway call: its time, and the growth of the process.
///
/// The other limits count, and so end a script at the same point in every run. But they see neither
/// how long an operation takes, nor what one of Rhai's own functions holds while it calls a
/// closure. The memory budget cannot help, since it is checked between calls.
#[derive(Clone, Default)]
pub(super) struct Stopwatch {
    last_reading: Option<Instant>,
    /// The first reading's memory, and the latest one's clock.
    earlier: Option<Reading>,
    busy: Duration,
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// On Unix, how long this thread has had a processor, which the machine's load does not add to.
    pub busy: Duration,
    pub memory: Usage,
}

impl Reading {
    pub fn now() -> Self {
        #[cfg(unix)]
        let busy = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
        #[cfg(unix)]
        let busy = busy.try_into().unwrap_or_default();
        #[cfg(not(unix))]
        let busy = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
        Self { busy, memory: Usage::now() }
    }
}

impl Stopwatch {
    /// Fails with the limit that the call has passed.
    pub fn read(&mut self, now: Instant, take: impl FnOnce() -> Reading) -> Result<(), String> {
        if now - *self.last_reading.get_or_insert(now) < TIME_BETWEEN_READINGS {
            return Ok(());
        }
        self.last_reading = Some(now);
        let reading @ Reading { busy, memory } = take();
        let earlier = self.earlier.get_or_insert(reading);
        // Where only the wall clock is at hand, a long gap is a suspended process rather than work.
        self.busy += busy.saturating_sub(earlier.busy).min(Duration::from_secs(1));
        earlier.busy = busy;
        let max_growth = MAX_GROWTH.min(memory.budget);
        if self.busy > MAX_BUSY_TIME {
            Err(format!("one call has run for {MAX_BUSY_TIME:?}: is there an endless loop?"))
        } else if memory.used > earlier.memory.used + max_growth {
            Err(format!("one call has taken more than {} MiB of memory", max_growth >> 20))
        } else {
            Ok(())
        }
    }
}
