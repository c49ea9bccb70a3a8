//! The bounds within which a script runs.
//!
//! Rhai limits operations and the size of single values. It sees neither many large values
//! together nor deep nesting, which would overflow the stack, so [`Watch`] measures those.

use rhai::{Array, Dynamic, Engine, Map};

use super::convert::ScriptTuple;

pub(super) const MAX_OPERATIONS: u64 = 5_000_000;
pub(super) const MAX_CALL_DEPTH: usize = 32;
pub(super) const MAX_ITEMS: usize = 100_000;
pub(super) const MAX_TEXT_BYTES: usize = 4 << 20;
pub(super) const MAX_NESTING: usize = 64;
/// Emits, acks and log lines in one call.
pub(super) const MAX_EFFECTS: usize = 250_000;
/// For all variables, `state` included; and again for what one call emits.
pub(super) const MAX_BYTES: usize = 64 << 20;
/// For the tuples that `state` keeps. Generous, since tuples often share their text.
const MAX_HELD_BYTES: usize = 512 << 20;
/// What a value costs at least, as far as these limits go.
pub(super) const VALUE_BYTES: usize = 32;

/// Too few for nesting or copies to get out of hand.
pub(super) const OPERATIONS_PER_LOOK: u64 = 256;
/// However much there is to measure. Each operation may nest a value deeper.
const MOST_OPERATIONS_PER_LOOK: u64 = 8192;
/// When the process has grown by this much, `state` is measured out of turn.
const ALARMING_GROWTH: usize = 256 << 20;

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
        (self.values as u64 / 16).min(MOST_OPERATIONS_PER_LOOK)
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
        let size = Size::of(variables).checked()?;
        let steady = size.depth <= self.size.depth && size.bytes < self.size.bytes + (1 << 20);
        let longer = if steady { (self.interval * 2).min(size.cost()) } else { 0 };
        self.interval = longer.max(OPERATIONS_PER_LOOK);
        (self.size, self.next_look) = (size, operations + self.interval);
        Ok(())
    }
}

/// Looks at a task's `state` between calls. Measuring a large one takes long, so it is done less
/// often.
#[derive(Clone, Default)]
pub(super) struct StateWatch {
    calls_until_look: usize,
    /// Since the last look.
    operations: u64,
    size: Size,
    /// The least that the process has had since the last look.
    least_resident: usize,
}

impl StateWatch {
    /// The watch for the next call, which spares a short one from measuring all of `state` again.
    pub fn for_call(&self) -> Watch {
        Watch { next_look: self.size.cost(), ..Watch::default() }
    }

    /// Takes note of a call of so many operations, after which the process has `resident` bytes.
    /// Fails with the limit that `state` passes.
    pub fn after_call(
        &mut self,
        state: Option<&Dynamic>,
        operations: u32,
        resident: usize,
    ) -> Result<(), String> {
        self.least_resident = self.least_resident.min(resident);
        self.operations += u64::from(operations);
        if let Some(calls) = self.calls_until_look.checked_sub(1)
            && self.operations < 2 * MOST_OPERATIONS_PER_LOOK
        {
            self.calls_until_look = calls;
            if resident - self.least_resident > ALARMING_GROWTH {
                self.least_resident = resident;
                // This look depends on the machine, so it leaves all but a gross excess to the next.
                let size = Size::of(state);
                if size.bytes > 2 * MAX_BYTES {
                    size.checked()?;
                }
            }
            return Ok(());
        }
        self.size = Size::of(state).checked()?;
        // The count takes no heed of sharing, so the process must really have that much.
        if resident > MAX_HELD_BYTES
            && state.is_some_and(|state| room_after_tuples(MAX_HELD_BYTES, state).is_none())
        {
            let most = MAX_HELD_BYTES >> 20;
            return Err(format!(
                "the script holds more than {most} MiB of tuples: let go of old ones"
            ));
        }
        self.calls_until_look = 8 + self.size.values / OPERATIONS_PER_LOOK as usize;
        (self.operations, self.least_resident) = (0, resident);
        Ok(())
    }
}

/// What is left of `room` once the tuples within `value` are taken off.
fn room_after_tuples(room: usize, value: &Dynamic) -> Option<usize> {
    if let Ok(items) = value.as_array_ref() {
        items.iter().try_fold(room, room_after_tuples)
    } else if let Ok(entries) = value.as_map_ref() {
        entries.values().try_fold(room, room_after_tuples)
    } else {
        room.checked_sub(value.read_lock::<ScriptTuple>().map_or(0, |tuple| tuple.bytes()))
    }
}
