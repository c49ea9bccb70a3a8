//! The bounds within which a script runs.
//!
//! Rhai limits operations and the size of single values. It sees neither many large values
//! together nor deep nesting, which would overflow the stack, so [`Watch`] measures those.

use std::time::{Duration, Instant};

use rhai::{Array, Dynamic, Engine, Map};

pub(super) const MAX_OPERATIONS: u64 = 5_000_000;
pub(super) const MAX_CALL_DEPTH: usize = 32;
pub(super) const MAX_ITEMS: usize = 100_000;
pub(super) const MAX_TEXT_BYTES: usize = 4 << 20;
pub(super) const MAX_NESTING: usize = 64;
/// Emits, acks and log lines in one call.
pub(super) const MAX_EFFECTS: usize = 250_000;
/// For all variables, `state` included; and again for what one call emits.
pub(super) const MAX_BYTES: usize = 64 << 20;
/// What a value costs at least, as far as these limits go.
pub(super) const VALUE_BYTES: usize = 32;
/// Some operations take time in proportion to their data, so that a count does not bound a call.
const MAX_BUSY_TIME: Duration = Duration::from_secs(10);

/// Too few for nesting or copies to get out of hand.
pub(super) const OPERATIONS_PER_LOOK: u64 = 256;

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

#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub values: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    /// Fails with the limit that the values pass.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Dynamic>) -> Result<Self, String> {
        let mut size = Self::default();
        values.into_iter().for_each(|value| size.add(value, 0));
        if size.depth > MAX_NESTING {
            Err(format!("lists and maps are nested more than {MAX_NESTING} deep"))
        } else if size.bytes > MAX_BYTES {
            Err(format!("the script holds more than {} MiB of data", MAX_BYTES >> 20))
        } else {
            Ok(size)
        }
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

/// Looks at the variables of one long call, less often while they hold steady.
#[derive(Default)]
pub(super) struct Watch {
    next_look: u64,
    interval: u64,
    size: Size,
    clock: Option<Instant>,
    busy: Duration,
}

impl Watch {
    pub fn look<'a>(
        &mut self,
        operations: u64,
        variables: impl IntoIterator<Item = &'a Dynamic>,
    ) -> Result<(), String> {
        if operations < self.next_look {
            return Ok(());
        }
        let size = Size::of(variables)?;
        let steady = size.depth <= self.size.depth && size.bytes < self.size.bytes + (1 << 20);
        let longer = if steady { (self.interval * 2).min(size.values as u64 / 16) } else { 0 };
        self.interval = longer.max(OPERATIONS_PER_LOOK);
        (self.size, self.next_look) = (size, operations + self.interval);

        // A long gap is a suspended process rather than work.
        let gap = self.clock.replace(Instant::now()).map(|last| last.elapsed());
        self.busy += gap.unwrap_or_default().min(Duration::from_secs(1));
        if self.busy > MAX_BUSY_TIME {
            return Err(format!(
                "one call has run for {MAX_BUSY_TIME:?}: is there an endless loop?"
            ));
        }
        Ok(())
    }
}
