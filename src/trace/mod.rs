//! Recordings of runs: the format, and how to write, read and verify one.
//!
//! Traces are users' stored data. `docs/traces.md` has the format and the rules for changing it.

mod block;
mod codec;
mod destination;
mod error;
mod files;
mod manifest;
mod reader;
mod recorder;
mod writer;

pub(crate) use codec::PackedEntries;
pub(crate) use error::TraceError;
pub(crate) use reader::{Trace, is_trace};
pub(crate) use recorder::{Recorder, Subject, Written, save};
