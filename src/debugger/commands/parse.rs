//! Turns a typed line into a command, and offers words to complete it with.

use std::path::PathBuf;

use itertools::Itertools;

use super::arguments::{Arguments, compile_condition, unknown};
use super::{COMMANDS, Command, Heading, Line, StepFilter, Threads, Usage, run};
use crate::debugger::place::Site;
use crate::debugger::{Debugger, Error, Place, Trigger};
use crate::engine::micros;
use crate::plan::Runtime;
use crate::scenario::parse_duration;
use crate::topology::keys::{ACKER_EXECUTORS, MAX_SPOUT_PENDING, WORKERS};

/// A backward search remembers one hit for each step that it is to count.
const MOST_STEPS: u64 = 1_000_000;
const MOST_THREADS: usize = 256;

impl Debugger {
    pub fn parse(&self, line: &str) -> Result<Line, Error> {
        let (name, text) = split_name(line);
        // As in an editor, a bare number is a place to go to.
        if text.is_empty()
            && let Ok(step) = name.parse()
        {
            return run(Command::Goto(step));
        }
        let mut arguments = Arguments { debugger: self, usage: find(name)?, text };
        let line = (arguments.usage.read)(&mut arguments)?;
        if arguments.is_empty() { Ok(line) } else { Err(arguments.misuse()) }
    }

    /// The words that may stand where the last word of `line` is being typed.
    pub fn completions(&self, line: &str) -> Vec<String> {
        let Some((name, _)) = line.trim_start().split_once(' ') else {
            return COMMANDS.iter().map(|usage| usage.name.to_owned()).collect();
        };
        let Ok(Usage { arguments, .. }) = find(name) else { return Vec::new() };
        let plan = self.plan();
        if line.contains(" if ") {
            let fields = plan.streams.iter().flat_map(|stream| &stream.fields);
            return fields.unique().map(|it| format!("input.{it}")).collect();
        }
        let ids = plan.topology.components.iter().map(|it| (it.id.clone(), it.is_spout()));
        let edges = || {
            // Edges would keep a component's name from being completed with a space.
            let all = plan.topology.subscriptions().into_iter().filter(|_| line.contains("->"));
            all.map(|it| Place::Edge { from: it.from, stream: it.stream, to: it.to }.to_string())
        };
        let mut words = Vec::new();
        for word in arguments.split([' ', '|', '[', ']']) {
            match word {
                "SPOUT" => words.extend(ids.clone().filter_map(|(id, spout)| spout.then_some(id))),
                "KEY=VALUE..." => {
                    for (id, is_spout) in ids.clone() {
                        let keys = [
                            "parallelism",
                            "latency",
                            if is_spout { "rate" } else { "concurrency" },
                        ];
                        words.extend(keys.map(|key| format!("{id}.{key}=")));
                    }
                    words.extend(
                        [MAX_SPOUT_PENDING, ACKER_EXECUTORS, WORKERS].map(|key| format!("{key}=")),
                    );
                }
                "TOPIC" => words.extend(self.services().topics.keys().cloned()),
                "FUNCTION" => words.extend(self.services().drpc.functions.keys().cloned()),
                "PLACE" => words.extend(ids.clone().map(|(id, _)| id).chain(edges())),
                _ if word.starts_with(char::is_lowercase) => words.push(word.to_owned()),
                _ => {}
            }
        }
        words
    }
}

fn split_name(line: &str) -> (&str, &str) {
    let line = line.trim().trim_start_matches(':');
    let (name, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (name, text.trim_start())
}

/// By its name, an alias, or the beginning of its name alone.
fn find(name: &str) -> Result<&'static Usage, Error> {
    let name = &*name.to_lowercase();
    if let Some(usage) = COMMANDS.iter().find(|it| it.name == name || it.aliases.contains(&name)) {
        return Ok(usage);
    }
    match Vec::from_iter(COMMANDS.iter().filter(|usage| usage.name.starts_with(name)))[..] {
        [only] => Ok(only),
        [] => Err(unknown("command", name, COMMANDS.iter().map(|it| it.name), "`help` lists them")),
        _ if name.is_empty() => Err("type a command: `help` lists them".into()),
        ref several => {
            let names = several.iter().map(|usage| format!("`{}`", usage.name)).join(" or ");
            Err(format!("`{name}` could be {names}").into())
        }
    }
}

pub(super) fn step(arguments: &mut Arguments<'_>, heading: Heading) -> Result<Line, Error> {
    let plan = arguments.debugger.plan();
    let is_count = arguments.text.starts_with(|first: char| first.is_ascii_digit() || first == '-');
    let filter = if arguments.is_empty() || (is_count && !arguments.is_at_component()) {
        StepFilter::Any
    } else {
        match arguments.place()?.locate(plan)? {
            Site::Tasks(tasks) => StepFilter::Tasks(tasks),
            Site::Edge { stream, to } => StepFilter::Stream { stream, to },
        }
    };
    match arguments.count()? {
        count @ ..=MOST_STEPS => run(Command::Step { heading, filter, count }),
        _ => Err("for more than a million steps, use `goto`".into()),
    }
}

pub(super) fn follow(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let heading = if arguments.accept("back") { Heading::Backward } else { Heading::Forward };
    run(Command::Step { heading, filter: StepFilter::Message(None), count: 1 })
}

pub(super) fn when(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let tasks = super::experiments::tasks(arguments)?;
    let path = arguments.rest().split(['.', '[', ']']).filter(|key| !key.is_empty());
    run(Command::LastChange(tasks, path.map(str::to_owned).collect()))
}

pub(super) fn goto(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let named = arguments.choice(&[("start", Command::Goto(0)), ("end", Command::Newest)]);
    if let Some(time) =
        parse_duration(arguments.text).filter(|_| arguments.text.ends_with(char::is_alphabetic))
    {
        arguments.rest();
        return run(Command::GotoTime(micros(time)));
    }
    run(named.or_else(|_| arguments.number().map(Command::Goto))?)
}

/// A word without `=` goes on the value before it, as in `latency=[1ms, 2ms]`.
pub(super) fn set(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let text = arguments.text.replace(" =", "=").replace("= ", "=");
    let mut settings: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match settings.last_mut() {
            _ if word.contains('=') => settings.push(word.to_owned()),
            Some(last) => *last += &format!(" {word}"),
            None => return Err(arguments.misuse()),
        }
    }
    arguments.required_rest()?;
    run(Command::Set(settings))
}

pub(super) fn breakpoint(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let is_event = matches!(arguments.peek(), "on" | "fail" | "timeout" | "finding");
    if is_event && !arguments.is_at_component() {
        arguments.accept("on");
        arguments.usage = find("catch")?;
        return catch(arguments);
    }
    let place = arguments.place()?;
    let condition = match arguments.accept("if") {
        true => Some(compile_condition(arguments.required_rest()?)?),
        false => None,
    };
    run(Command::Break(Trigger::At { place, condition }))
}

pub(super) fn catch(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let events =
        [("fail", Trigger::Fail), ("timeout", Trigger::Timeout), ("finding", Trigger::Finding)];
    run(Command::Break(arguments.choice(&events)?))
}

pub(super) fn runtime(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    run(Command::Runtime(arguments.choice(&Runtime::ALL.map(|it| (it.name(), it)))?))
}

pub(super) fn threads(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let named = arguments.choice(&[("auto", Threads::Auto), ("seeded", Threads::Seeded)]);
    match named.or_else(|_| arguments.number().map(Threads::Count))? {
        Threads::Count(count) if !(1..=MOST_THREADS).contains(&count) => {
            Err(format!("choose from 1 to {MOST_THREADS} threads").into())
        }
        choice => run(Command::Threads(choice)),
    }
}

pub(super) fn save(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let file = arguments.required_rest()?;
    let at_home = file.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    run(Command::Save(at_home.unwrap_or_else(|| PathBuf::from(file))))
}
