//! The recording format: writing, reading and verifying traces.
