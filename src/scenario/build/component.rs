//! A spout's or a bolt's streams, inputs and sizes.

use std::path::Path;

use crate::components::{self, Behaviour, ScriptText};
use crate::scenario::java::Hosted;
use crate::scenario::keys;
use crate::scenario::mistake::Mistake;
use crate::scenario::reader::{Entry, Pair, Reader};
use crate::scenario::resolved::{ScriptLines, scripts_of};
use crate::scenario::source::Sources;
use crate::scenario::yaml;
use crate::topology::{
    Capabilities, Component, ComponentError, CustomStreamGrouping, DEFAULT_STREAM, Grouping, Input,
    Latency, SYSTEM_COMPONENT, Stream, TICK_STREAM, TaskId, Value,
};

/// A component as far as it could be read, with the places of its parts.
pub(super) struct Declaration<'a> {
    pub component: Component,
    /// `None` if it could not be read.
    pub behaviour: Option<Behaviour>,
    pub entry: Entry<'a>,
    /// One for each of the component's inputs.
    pub inputs: Vec<Entry<'a>>,
    /// False if a mistake hides what it emits, so that its readers are not blamed as well.
    pub outputs_known: bool,
    /// The scripts of custom groupings that did not compile.
    pub grouping_errors: Vec<(Pair<'a>, components::ScriptError)>,
}

impl Declaration<'_> {
    /// Puts the code that a JVM hosts in the place of what would be assumed.
    pub fn attach(&mut self, hosted: &Hosted) {
        let component = &mut self.component;
        if let Some(factory) = hosted.components.get(&component.id) {
            let class = self.entry.get("class").and_then(|class| class.node.as_str());
            component.behaviour = class.unwrap_or_default().to_owned();
            component.factory = factory.as_ref().unwrap_or(&component.factory).clone();
            (component.capabilities, self.behaviour) = (Capabilities::NONE, None);
        }
        for Input { from, stream, grouping } in &mut component.inputs {
            match (
                hosted.groupings.get(&(component.id.clone(), from.clone(), stream.clone())),
                grouping,
            ) {
                (Some(Some(hosted)), grouping) => *grouping = hosted.clone(),
                (Some(None), Grouping::Custom(recorded)) => {
                    recorded.capabilities = Capabilities::NONE
                }
                _ => {}
            }
        }
    }

    /// Tells each script where it was written, for errors during a run.
    pub fn place_scripts(&mut self, sources: &Sources, recorded: Option<&ScriptLines>) {
        let scripts = self.behaviour.iter_mut().flat_map(scripts_of);
        for (key, ScriptText { origin, .. }) in scripts {
            let pair = self.entry.get(key).map(|pair| pair.get("values").unwrap_or(pair));
            let here = |node: &yaml::Node| {
                Some((sources.name(node.span.file).to_owned(), yaml::first_line(node)?))
            };
            *origin = match recorded {
                Some(lines) => lines.get(&self.component.id).and_then(|it| it.get(key)).cloned(),
                None => pair.and_then(|pair| here(pair.node)),
            };
        }
    }
}

impl Reader {
    pub(super) fn component<'a>(
        &mut self,
        pair: Pair<'a>,
        is_spout: bool,
        folder: &Path,
    ) -> Declaration<'a> {
        let entry = self.component_keys(pair, is_spout);
        let blank = if is_spout { components::blank_spout } else { components::blank_bolt };
        let mut declaration = Declaration {
            component: blank(pair.name),
            behaviour: None,
            outputs_known: entry.is_some(),
            entry: entry.unwrap_or(Entry { pair, pairs: Vec::new() }),
            inputs: Vec::new(),
            grouping_errors: Vec::new(),
        };
        let Declaration { component, entry, .. } = &mut declaration;
        component.parallelism = self.optional(entry, "parallelism", Self::size).unwrap_or(1);
        component.tasks = self.optional(entry, "tasks", Self::size);
        component.concurrency = self.optional(entry, "concurrency", Self::size).unwrap_or(1);
        component.latency = self.optional(entry, "latency", Self::latency);
        component.config = self.optional(entry, "config", Self::settings).unwrap_or_default();
        let streams = self.streams(entry);
        let has_outputs = is_spout || streams.as_ref().is_none_or(|streams| !streams.is_empty());
        let behaviour = self.behaviour(entry, has_outputs, folder);
        let inputs = entry.items("inputs");

        declaration.outputs_known &= streams.is_some();
        declaration.behaviour = behaviour.filter(|_| declaration.outputs_known);
        declaration.component.streams = streams.unwrap_or_default();
        for input in inputs {
            self.input(input, &mut declaration);
        }
        declaration
    }

    /// Checks the keys, and says so when one belongs to the other kind of component.
    fn component_keys<'a>(&mut self, pair: Pair<'a>, is_spout: bool) -> Option<Entry<'a>> {
        let (own, other) =
            if is_spout { (&keys::SPOUT, &keys::BOLT) } else { (&keys::BOLT, &keys::SPOUT) };
        let before = self.mistakes.len();
        let mut entry = self.table(pair, own)?;
        for (key, span, _) in pair.node.entries().filter(|it| !own.has(it.0) && other.has(it.0)) {
            entry.pairs.retain(|pair| pair.key != span);
            for mistake in self.mistakes[before..].iter_mut().filter(|it| it.span == span) {
                let section = if is_spout { "bolts" } else { "spouts" };
                let help =
                    format!("`{key}` is for {section}: remove it, or move `{}` there", pair.name);
                mistake.help = Some(help);
            }
        }
        Some(entry)
    }

    fn latency(&mut self, pair: Pair<'_>) -> Option<Latency> {
        match self.each(pair, Self::duration)?[..] {
            [both] => Some(Latency { min: both, max: both }),
            [min, max] if min <= max => Some(Latency { min, max }),
            _ => {
                self.refuse(pair.mistake("`latency` takes one duration, or `[shortest, longest]`"))
            }
        }
    }

    fn streams(&mut self, entry: &Entry<'_>) -> Option<Vec<Stream>> {
        let mut pairs = Vec::from_iter(entry.get("fields").map(|it| (DEFAULT_STREAM, it)));
        if let Some(named) = entry.get("streams") {
            pairs.extend(self.map(named)?.into_iter().map(|pair| (pair.name, pair)));
        }
        let streams: Vec<_> = pairs.into_iter().map(|(id, pair)| self.stream(id, pair)).collect();
        streams.into_iter().collect()
    }

    fn stream(&mut self, id: &str, pair: Pair<'_>) -> Option<Stream> {
        if !pair.node.is_map() {
            return Some(Stream { id: id.to_owned(), fields: self.names(pair)?, direct: false });
        }
        let stream = self.table(pair, &keys::STREAM)?;
        let direct = self.optional(&stream, "direct", Self::flag).unwrap_or(false);
        let fields = self.required(&stream, "fields")?;
        Some(Stream { id: id.to_owned(), fields: self.names(fields)?, direct })
    }

    fn input<'a>(&mut self, pair: Pair<'a>, bolt: &mut Declaration<'a>) -> Option<()> {
        let entry = match pair.node.is_map() {
            true => self.table(pair, &keys::INPUT)?,
            false => Entry { pair, pairs: vec![Pair { name: "from", ..pair }] },
        };
        let grouping = self.grouping(&entry, bolt).unwrap_or(Grouping::Shuffle);
        let from = self.required(&entry, "from").and_then(|from| self.text(from))?;
        let stream = match entry.get("stream") {
            Some(stream) => self.text(stream)?,
            None if from == SYSTEM_COMPONENT => TICK_STREAM.to_owned(),
            None => DEFAULT_STREAM.to_owned(),
        };
        bolt.component.inputs.push(Input { from, stream, grouping });
        bolt.inputs.push(entry);
        Some(())
    }

    fn grouping<'a>(&mut self, input: &Entry<'a>, bolt: &mut Declaration<'a>) -> Option<Grouping> {
        let name = match input.get("grouping") {
            Some(pair) => self.choice(pair, "grouping", &keys::GROUPINGS, |name| name)?,
            None => "shuffle",
        };
        let fits = |key: &str| match key {
            "fields" => matches!(name, "fields" | "partial_key"),
            "script" | "class" => name == "custom",
            _ => true,
        };
        for pair in input.pairs.iter().filter(|pair| !fits(pair.name)) {
            let wanted = if pair.name == "fields" { "fields" } else { "custom" };
            let message = format!("a `{name}` grouping takes no `{}`", pair.name);
            let help = format!("write `grouping: {wanted}`, or remove `{}`", pair.name);
            self.report(Mistake::new(pair.key, message).help(help));
        }
        Some(match name {
            "fields" => Grouping::Fields(self.key_fields(input, name)?),
            "partial_key" => Grouping::PartialKey(self.key_fields(input, name)?),
            "custom" => self.custom_grouping(input, bolt)?,
            "all" => Grouping::All,
            "global" => Grouping::Global,
            "none" => Grouping::None,
            "direct" => Grouping::Direct,
            "local_or_shuffle" => Grouping::LocalOrShuffle,
            _ => Grouping::Shuffle,
        })
    }

    fn key_fields(&mut self, input: &Entry<'_>, grouping: &str) -> Option<Vec<String>> {
        let fields = input.get("fields").map_or(Some(Vec::new()), |pair| self.names(pair))?;
        if fields.is_empty() {
            let mistake = input.pair.mistake(format!("a `{grouping}` grouping needs a key"));
            return self.refuse(mistake.help("name its fields, as in `fields: [word]`"));
        }
        Some(fields)
    }

    fn custom_grouping<'a>(
        &mut self,
        input: &Entry<'a>,
        bolt: &mut Declaration<'a>,
    ) -> Option<Grouping> {
        match (input.get("script"), input.get("class")) {
            (Some(script), None) => components::compile_grouping(&self.text(script)?)
                .map_err(|error| bolt.grouping_errors.push((script, error)))
                .ok(),
            (None, Some(class)) => self.text(class).map(|_| Grouping::custom(RoundRobin::default)),
            _ => {
                let mistake =
                    input.pair.mistake("a `custom` grouping takes a `script` or a `class`");
                self.refuse(mistake.help("for example `script: tasks[values[0] % tasks.len()]`"))
            }
        }
    }
}

/// What is assumed of a custom grouping whose class is not at hand.
#[derive(Clone, Default)]
struct RoundRobin {
    sent: usize,
}

impl CustomStreamGrouping for RoundRobin {
    fn choose_tasks(
        &mut self,
        _: TaskId,
        _: &[Value],
        targets: &[TaskId],
    ) -> Result<Vec<TaskId>, ComponentError> {
        let next = self.sent.checked_rem(targets.len());
        self.sent += 1;
        Ok(next.map(|at| targets[at]).into_iter().collect())
    }

    fn snapshot(&self) -> Option<Box<dyn CustomStreamGrouping>> {
        Some(Box::new(self.clone()))
    }
}
