//! Reads the commands that feed a service, or take a topic down.

use super::Line;
use super::arguments::Arguments;
use super::experiments::{one, read_values};
use crate::components::data::record_of;
use crate::debugger::Error;
use crate::engine::{Experiment, Micros};
use crate::services::ServiceInput;

const USUAL_OUTAGE: Micros = 30_000_000;

fn topic(arguments: &mut Arguments<'_>) -> Result<String, Error> {
    let topics = &arguments.debugger.services().topics;
    if topics.is_empty() {
        return Err("this run has no topics: they come from the scenario's `kafka` key".into());
    }
    let name = arguments.name("topic", topics.keys().map(String::as_str))?;
    arguments.skip(0);
    Ok(name.to_owned())
}

pub(super) fn produce(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let topic = topic(arguments)?;
    let [key, value] = &read_values(arguments.required_rest()?)?[..] else {
        return Err("a record has 2 values: [key, value], where the key may be null".into());
    };
    one(Experiment::Service(ServiceInput::Produce { topic, record: record_of(key, value) }))
}

pub(super) fn outage(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let (topic, span) = (topic(arguments)?, arguments.duration()?.unwrap_or(USUAL_OUTAGE));
    one(Experiment::Service(ServiceInput::Outage { topic, span }))
}

pub(super) fn drpc(arguments: &mut Arguments<'_>) -> Result<Line, Error> {
    let text = arguments.required_rest()?;
    let (function, args) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let (function, args) = (function.to_owned(), args.trim_start().to_owned());
    one(Experiment::Service(ServiceInput::Request { function, args }))
}
