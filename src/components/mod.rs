//! Ready-made spouts and bolts: data, built-ins, scripts, multilang and Java.

mod assumed;
mod behaviour;
mod builtin;
pub(crate) mod data;
mod embedded;
mod error;
#[cfg(test)]
mod harness;
mod install;
pub(crate) mod jvm;
mod multilang;
mod outlet;
pub(crate) mod process;
mod script;
mod state;
mod window;

pub(crate) use behaviour::{
    Assumed, Behaviour, Command, Data, Extent, Row, RowSource, Script, ScriptText, Times, Window,
};
pub(crate) use data::{DataFile, DataFiles, Folder};
pub use embedded::{BoltWrapper, FlinkRecord, NullTerminatingSpout, SpoutWrapper};
pub(crate) use error::{BehaviourError, ScriptError, ScriptPosition};
pub(crate) use install::{blank_bolt, blank_spout, install};
#[cfg(any(test, fuzzing))]
pub(crate) use multilang::exercise_framing;
pub(crate) use multilang::{framing, streamparse_definition};
pub(crate) use script::{EmitSite, compile_grouping, compile_predicate, watch_emits};
pub(crate) use window::{OversizedWindow, has_window, window_rejection};
pub use window::{TupleWindow, WindowedBolt, WindowedBoltExecutor};
