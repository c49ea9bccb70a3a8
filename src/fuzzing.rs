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
