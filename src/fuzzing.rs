//! The entry points of the fuzz targets in `tests/fuzz`. Only cargo-fuzz compiles this.

pub use crate::scenario::fuzzing::{flux, properties, scenario};

/// The bytes are what a multilang program wrote.
pub fn multilang(bytes: &[u8]) {
    crate::components::exercise_framing(bytes);
}

/// The bytes are a trace.
pub fn trace(bytes: &[u8]) {
    crate::trace::exercise(bytes);
}

/// The same trace with one block's plain contents edited; `None` if the bytes are no trace.
pub fn edit_trace(bytes: &[u8], choice: usize, edit: impl FnOnce(&mut Vec<u8>)) -> Option<Vec<u8>> {
    crate::trace::edit_block(bytes, choice, edit)
}
