//! Runs the scenarios in `cases` on the real `stormglass` binary, and compares the results with
//! what real Storm, JStorm and Flink did with the same files. `record.sh` makes the recordings.

mod cases;
mod compare;
mod fidelity;
mod load;
mod product;
mod recording;

use std::path::{Path, PathBuf};

/// A path inside this folder.
fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(path)
}
