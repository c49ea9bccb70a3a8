//! Everything that the debugger does, without a terminal.
//!
//! A [`Debugger`] shows one position in a run's log. [`Command`]s start moves, which
//! [`Debugger::work`] carries out in slices so that they can be interrupted; the rest of its
//! methods describe the position.
//!
//! - `history` keeps the log and checkpoints, and reaches any step from them.
//! - `summary` learns from events what the engine does not keep: findings, traffic, rates and logs.
//! - `moves`, `motion` and `search` look for the step that a command or a breakpoint asks for.
//! - `inspect` turns a position into plain data, and `commands` reads the `:` line.

mod breakpoints;
mod changes;
mod commands;
mod drivers;
mod error;
mod history;
mod inspect;
mod java_debug;
mod motion;
mod moves;
mod place;
mod recording;
mod runs;
mod search;
mod session;
mod steps;
mod summary;
#[cfg(test)]
mod tests;

pub(crate) use breakpoints::{Breakpoint, Trigger};
pub(crate) use commands::{COMMANDS, Command, Heading, Line, StepFilter, Threads, Usage};
pub(crate) use error::Error;
pub(crate) use history::Wanted;
pub(crate) use inspect::{Current, Position, StateRow};
pub(crate) use place::{Place, end_of};
pub(crate) use session::{Debugger, Options, Report};
pub(crate) use summary::{EdgeCounts, LogLine, MarkKind, TupleRow};
