//! What the debugger can be told, by a key or on the `:` line.

mod arguments;
mod experiments;
mod parse;
mod services;

use std::path::PathBuf;

use self::Heading::{Backward, Forward};
use self::arguments::Arguments;
pub(super) use self::arguments::compile_condition;
use super::{Error, Place, Trigger};
use crate::engine::{Experiment, Micros};
use crate::plan::{EdgeIx, IxRange, NodeIx, Runtime, StreamIx, TaskIx};
use crate::services::ServiceName;
use crate::topology::{TupleId, Value};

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
    /// Those that read or change a topic, or the requests of a function.
    Service(ServiceName),
    /// Those of this tuple's tree, or of the tree of the step on view.
    Message(Option<TupleId>),
    /// Those that emit or execute a tuple with this first value. The search begins at the run's end.
    FirstValue(Value),
    /// Those at this time or beyond it, in the direction of the move. No breakpoint stops the way there.
    Time(Micros),
}

/// What extends the run at full speed. Single steps are always seeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Threads {
    /// The seed at first, and all cores if the move turns out long.
    Auto,
    Seeded,
    Count(usize),
}

#[derive(Clone)]
pub(crate) enum Command {
    Step {
        heading: Heading,
        filter: StepFilter,
        count: u64,
    },
    Continue(Heading),
    Goto(u64),
    GotoTime(Micros),
    Newest,
    /// Ends the move that is under way.
    Pause,
    /// Goes to the step that caused the finding at this position.
    Cause(usize),
    /// Goes back to the step that last changed this part of a state. The path holds keys and positions.
    LastChange(IxRange<TaskIx>, Vec<String>),
    /// Runs again, and waits for a Java debugger on this port before the call of the step on view.
    JavaDebug(Option<u16>),
    SkipAckers(bool),
    /// Starts a new run there. Like a restart and a reload, it keeps the breakpoints.
    Runtime(Runtime),
    /// Starts a new run, perhaps with another seed.
    Restart(Option<u64>),
    Reload,
    /// Starts a new run with these settings added, or without any, with all added ones dropped.
    Set(Vec<String>),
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
pub(crate) enum Line {
    Run(Command),
    Open(Option<String>),
    Help,
    Quit,
}

/// A command as it is typed.
pub(crate) struct Usage {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// Words in capitals stand for values, and brackets for what may be left out.
    pub arguments: &'static str,
    pub help: &'static str,
    read: Reader,
}

type Reader = fn(&mut Arguments<'_>) -> Result<Line, Error>;

const fn usage(
    name: &'static str,
    aliases: &'static [&'static str],
    arguments: &'static str,
    help: &'static str,
    read: Reader,
) -> Usage {
    Usage { name, aliases, arguments, help, read }
}

fn run(command: Command) -> Result<Line, Error> {
    Ok(Line::Run(command))
}

/// The one table behind the `:` line, its completion, the help and the manual.
///
/// A PLACE is a component (`counter`), a task (`task 5`, `counter[0]`) or an edge (`split->counter`,
/// `numbers:min->low`).
#[rustfmt::skip]
pub(crate) const COMMANDS: &[Usage] = &[
    usage("step", &["s", "next", "n"], "[PLACE] [N]", "Take N steps, or N of a component, task or edge",
        |it| parse::step(it, Forward)),
    usage("back", &["rs", "reverse-step"], "[PLACE] [N]", "The same, backwards",
        |it| parse::step(it, Backward)),
    usage("follow", &[], "[back]", "Go to the next or last step of this step's message",
        parse::follow),
    usage("continue", &["c"], "", "Run at full speed to a breakpoint or the end",
        |_| run(Command::Continue(Forward))),
    usage("reverse-continue", &["rc"], "", "Go back to the last breakpoint or the start",
        |_| run(Command::Continue(Backward))),
    usage("goto", &["g"], "STEP|TIME|start|end", "Go to a step or a time, running there if need be",
        parse::goto),
    usage("cause", &[], "[N]", "Go to the step that caused the Nth finding",
        |it| run(Command::Cause(it.count()? as usize - 1))),
    usage("when", &[], "PLACE [FIELD]", "Go back to the last change of a state, or of a field such as `counts.dog`",
        parse::when),
    usage("java-debug", &[], "[PORT]", "Run again to just before this step's call, and wait for a Java debugger",
        |it| run(Command::JavaDebug(it.optional_number()?))),
    usage("ackers", &[], "skip|show", "Skip acker traffic when stepping, or show it",
        |it| run(Command::SkipAckers(it.choice(&[("skip", true), ("show", false)])?))),
    usage("break", &["b"], "PLACE [if CONDITION]", "Stop at a tuple, as in `break counter if input.word == \"dog\"`",
        parse::breakpoint),
    usage("catch", &[], "fail|timeout|finding", "Stop when a tuple fails, a message times out or a finding appears",
        parse::catch),
    usage("delete", &["d"], "[N]", "Delete breakpoint N, or all",
        |it| run(Command::Delete(it.optional_number()?))),
    usage("disable", &[], "N", "Turn breakpoint N off",
        |it| run(Command::Enable(it.number()?, false))),
    usage("enable", &[], "N", "Turn breakpoint N on",
        |it| run(Command::Enable(it.number()?, true))),
    usage("inject", &[], "PLACE VALUES", "Send a tuple from a spout, to a bolt or over an edge, as in `inject counter [dog, 1]`",
        experiments::inject),
    usage("fail", &[], "PLACE", "Fail the next tuple that is queued there",
        |it| experiments::remove(it, |task, tuple| Experiment::Fail { task, tuple })),
    usage("drop", &["dr"], "PLACE", "Lose the next tuple that is queued there",
        |it| experiments::remove(it, |task, tuple| Experiment::Drop { task, tuple })),
    usage("hold", &[], "PLACE [TIME]", "Stop a component or task for a time (1m)",
        experiments::hold),
    usage("release", &[], "PLACE", "End a hold",
        experiments::release),
    usage("crash", &[], "PLACE [TIME]", "Kill a task's worker for a time (5s)",
        experiments::crash),
    usage("deactivate", &[], "SPOUT [TIME]", "Stop polling a spout",
        experiments::deactivate),
    usage("activate", &[], "SPOUT", "Poll it again",
        |it| experiments::one(Experiment::Activate { node: experiments::node(it)? })),
    usage("produce", &[], "TOPIC VALUES", "Write a record, as in `produce orders [k1, lamp]`",
        services::produce),
    usage("outage", &[], "TOPIC [TIME]", "Take a topic down for a time (30s); 0 ends that",
        services::outage),
    usage("drpc", &[], "FUNCTION [ARGS]", "Make a DRPC request",
        services::drpc),
    usage("runtime", &[], "storm|jstorm|flink|flink2", "Start again on another runtime",
        parse::runtime),
    usage("restart", &["run"], "[SEED]", "Start again, perhaps with another seed",
        |it| run(Command::Restart(it.optional_number()?))),
    usage("set", &[], "KEY=VALUE...", "Run as far again with these settings, as in `set enrich.parallelism=16`",
        parse::set),
    usage("unset", &[], "", "The same, with the settings as they were at first",
        |_| run(Command::Set(Vec::new()))),
    usage("threads", &[], "N|auto|seeded", "Choose what runs at full speed; auto begins seeded and goes on with all cores",
        parse::threads),
    usage("reload", &[], "", "Read the scenario file again",
        |_| run(Command::Reload)),
    usage("save", &["w"], "FILE", "Save the run as a trace",
        parse::save),
    usage("open", &["e", "o"], "[FILE]", "Open a scenario or a trace",
        |it| Ok(Line::Open(Some(it.rest().to_owned()).filter(|file| !file.is_empty())))),
    usage("help", &["h"], "", "Show the keys and commands",
        |_| Ok(Line::Help)),
    usage("quit", &["q", "q!", "exit"], "", "Quit",
        |_| Ok(Line::Quit)),
];
