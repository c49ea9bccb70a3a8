//! Reads the words after a command's name.

use std::str::FromStr;
use std::sync::Arc;

use super::Usage;
use crate::analysis::show;
use crate::components::compile_predicate;
use crate::debugger::{Debugger, Error, Place};
use crate::engine::{Micros, micros};
use crate::scenario::{closest, parse_duration};
use crate::topology::{DEFAULT_STREAM, Predicate, TaskId};

pub(super) struct Arguments<'a> {
    pub debugger: &'a Debugger,
    pub usage: &'static Usage,
    /// What has not been read yet, without leading space.
    pub text: &'a str,
}

impl<'a> Arguments<'a> {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn peek(&self) -> &'a str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    pub fn skip(&mut self, bytes: usize) {
        self.text = self.text[bytes..].trim_start();
    }

    pub fn rest(&mut self) -> &'a str {
        std::mem::take(&mut self.text)
    }

    pub fn required_rest(&mut self) -> Result<&'a str, Error> {
        if self.is_empty() { Err(self.misuse()) } else { Ok(self.rest()) }
    }

    /// Takes the next word if it is this one, in any case.
    pub fn accept(&mut self, word: &str) -> bool {
        let is_next = self.peek().eq_ignore_ascii_case(word);
        self.skip(if is_next { word.len() } else { 0 });
        is_next
    }

    /// The next word is not what the command takes there.
    pub fn misuse(&self) -> Error {
        let Usage { name, arguments, .. } = self.usage;
        Error::from(match (self.peek(), *arguments) {
            (_, "") => format!("`{name}` takes no arguments"),
            ("", _) => format!("something is missing: write `{name} {arguments}`"),
            (word, _) => format!("`{word}` does not fit: write `{name} {arguments}`"),
        })
    }

    /// A whole number, perhaps with `_` or `,` between its digits.
    pub fn number<T: FromStr>(&mut self) -> Result<T, Error> {
        let word = self.peek();
        let number = word.replace(['_', ','], "").parse().map_err(|_| self.misuse())?;
        self.skip(word.len());
        Ok(number)
    }

    pub fn optional_number<T: FromStr>(&mut self) -> Result<Option<T>, Error> {
        (!self.is_empty()).then(|| self.number()).transpose()
    }

    /// A number from 1, which is 1 if it is left out.
    pub fn count(&mut self) -> Result<u64, Error> {
        Ok(self.optional_number()?.map_or(1, std::num::NonZeroU64::get))
    }

    pub fn choice<T: Clone>(&mut self, choices: &[(&str, T)]) -> Result<T, Error> {
        let chosen = choices.iter().find(|(word, _)| self.accept(word));
        chosen.map(|(_, value)| value.clone()).ok_or_else(|| self.misuse())
    }

    /// The rest of the line as a span of time, if anything is left.
    pub fn duration(&mut self) -> Result<Option<Micros>, Error> {
        self.accept("for");
        let text = self.rest();
        let wrong = || format!("`{text}` is not a time: write one such as `500ms`, `5s` or `2m`");
        let read = || parse_duration(text).map(micros).ok_or_else(wrong);
        Ok((!text.is_empty()).then(read).transpose()?)
    }

    /// Whether a component's name comes next.
    pub fn is_at_component(&self) -> bool {
        longest_name(self.text, self.components()).is_some()
    }

    fn components(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.debugger.plan().nodes.iter().map(|node| node.name.as_str())
    }

    /// Takes a known name, which may hold spaces or punctuation and so is not cut at them.
    pub fn name(
        &mut self,
        noun: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<&'a str, Error> {
        let word = self.peek().split("->").next().and_then(|it| it.split([':', '[']).next());
        let Some(name) = longest_name(self.text, known.clone()) else {
            let word = word.filter(|word| !word.is_empty()).ok_or_else(|| self.misuse())?;
            let all = show::list(known.clone().map(|it| format!("`{it}`")));
            return Err(unknown(noun, word, known, &format!("there are {all}")));
        };
        self.text = &self.text[name.len()..];
        Ok(name)
    }

    pub fn place(&mut self) -> Result<Place, Error> {
        let plan = self.debugger.plan();
        let names_task =
            self.text.split_whitespace().nth(1).is_some_and(|it| it.parse::<TaskId>().is_ok());
        if (names_task || !self.is_at_component()) && self.accept("task") {
            let id: TaskId = self.number()?;
            let task = plan.tasks.position(|task| task.id == Some(id));
            let missing = || format!("there is no task {id} on {}", plan.runtime);
            return Ok(Place::task(plan, task.ok_or_else(missing)?));
        }
        let component = self.name("component", self.components())?.to_owned();
        let index = self.text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        if let Some((Ok(index), rest)) = index.map(|(index, rest)| (index.parse(), rest)) {
            self.text = rest.trim_start();
            return Ok(Place::Task { component, index });
        }
        let stream = self.stream(&component)?;
        self.skip(0);
        let Some(rest) = self.text.strip_prefix("->").or(self.text.strip_prefix('→')) else {
            let Some(stream) = stream else { return Ok(Place::Component(component)) };
            return Err(format!("name the edge's bolt too: `{component}:{stream}->BOLT`").into());
        };
        self.text = rest.trim_start();
        let to = self.name("component", self.components())?.to_owned();
        self.skip(0);
        // Between two components that one stream joins, the stream goes without saying.
        let inputs = plan.topology.component(&to).into_iter().flat_map(|bolt| &bolt.inputs);
        let read = inputs.filter(|it| it.from == component).map(|it| it.stream.as_str());
        let implied = read.min_by_key(|&it| it != DEFAULT_STREAM);
        let stream = stream.or(implied).unwrap_or(DEFAULT_STREAM);
        Ok(Place::Edge { stream: stream.to_owned(), from: component, to })
    }

    fn stream(&mut self, component: &str) -> Result<Option<&'a str>, Error> {
        let Some(rest) = self.text.strip_prefix(':') else { return Ok(None) };
        self.text = rest;
        let streams = self.debugger.plan().streams.iter().filter(|it| it.component == component);
        self.name("stream", streams.map(|it| it.stream.as_str())).map(Some)
    }
}

/// There is no such thing; `help` is offered if no known name is close.
pub(super) fn unknown<'a>(
    noun: &str,
    wrong: &str,
    known: impl Iterator<Item = &'a str>,
    help: &str,
) -> Error {
    let guess = closest(wrong, known).map(|name| format!("did you mean `{name}`?"));
    format!("there is no {noun} `{wrong}`: {}", guess.as_deref().unwrap_or(help)).into()
}

/// The longest of the names that `text` begins with, as a whole word.
fn longest_name<'a>(text: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let ends_name = |rest: &str| {
        rest.is_empty() || rest.starts_with("->") || rest.starts_with([' ', '\t', ':', '[', '→'])
    };
    names.filter(|name| text.strip_prefix(name).is_some_and(ends_name)).max_by_key(|it| it.len())
}

pub(in crate::debugger) fn compile_condition(source: &str) -> Result<Arc<dyn Predicate>, Error> {
    compile_predicate(source).map_err(|error| {
        let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
        format!("the condition does not compile: {error}{help}").into()
    })
}
