//! Recordings of runs: the format, and how to write, read and verify one.
//!
//! Traces are users' stored data. `docs/traces.md` has the format and the rules for changing it.

mod block;
mod codec;
mod convert;
mod destination;
mod error;
mod files;
mod filter;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod lines;
mod manifest;
mod reader;
mod recorder;
mod regression;
mod replay;
mod rows;
mod stored;
mod subject;
#[cfg(test)]
pub(crate) mod tests;
mod writer;

pub(crate) use codec::PackedEntries;
pub(crate) use destination::{Destination, FileKind};
pub(crate) use error::TraceError;
pub(crate) use filter::{Selection, prompted_task, target_of, tuple_of};
#[cfg(any(test, fuzzing))]
pub(crate) use fuzz::{edit_block, exercise};
pub(crate) use reader::{Trace, is_trace};
pub(crate) use recorder::{Recorder, Written, save, save_failure};
pub(crate) use regression::{Regression, SinkComparison};
pub(crate) use replay::ReplayOptions;
pub(crate) use rows::SpoutRows;
pub(crate) use subject::Subject;
