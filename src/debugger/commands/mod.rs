//! What the debugger can be told, by a key or on the `:` line.

mod arguments;
mod experiments;
mod parse;
mod table;

use std::fmt;
use std::path::PathBuf;

pub(super) use arguments::compile_condition;
pub(crate) use table::{COMMANDS, Usage};

use super::{Place, Trigger};
use crate::engine::Experiment;
use crate::plan::{EdgeIx, IxRange, NodeIx, Runtime, StreamIx, TaskIx};
use crate::topology::TupleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Heading {
    Forward,
    Backward,
}

/// Which steps a [`Command::Step`] counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum StepFilter {
    Any,
    /// Those that send a tuple over one of these edges.
    Edges(Vec<EdgeIx>),
    /// Those that send a tuple of this stream to this bolt, on an edge that may carry others too.
    Stream {
        stream: StreamIx,
        to: NodeIx,
    },
    Tasks(IxRange<TaskIx>),
    /// Those of this tuple's tree, or of the tree of the step on view.
    Message(Option<TupleId>),
}

/// What extends the run at full speed. Single steps are always seeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Threads {
    /// The seed at first, and all cores if the move turns out long.
    Auto,
    Seeded,
    Count(usize),
}

impl fmt::Display for Threads {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("begins seeded, and goes on with all cores"),
            Self::Seeded => out.write_str("stays seeded"),
            Self::Count(count) => {
                write!(out, "uses {}", crate::analysis::show::counted(*count, "thread"))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Command {
    Step {
        heading: Heading,
        filter: StepFilter,
        count: u64,
    },
    Continue(Heading),
    Goto(u64),
    Newest,
    /// Ends the move that is under way.
    Pause,
    /// Goes to the step that caused the finding at this position.
    Cause(usize),
    SkipAckers(bool),
    /// Starts a new run there. Like a restart and a reload, it keeps the breakpoints.
    Runtime(Runtime),
    /// Starts a new run, perhaps with another seed.
    Restart(Option<u64>),
    Reload,
    Threads(Threads),
    Break(Trigger),
    Toggle(Place),
    /// One breakpoint, or all.
    Delete(Option<u32>),
    Enable(u32, bool),
    /// One step for each, as when all tasks of a component are held.
    Experiments(Vec<Experiment>),
    Save(PathBuf),
}

/// A typed line: a command, or something for the program around the debugger.
#[derive(Clone, Debug)]
pub(crate) enum Line {
    Run(Command),
    Open(Option<String>),
    Help,
    Quit,
}
