//! A spout's or a bolt's streams, inputs and sizes.

use crate::components::{self, Behaviour, ScriptText};
use crate::scenario::java::Hosted;
use crate::scenario::reader::all;
use crate::scenario::{Entry, Mistake, Pair, Reader, keys};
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
}

impl Declaration<'_> {
    /// Puts the code that a JVM hosts in the place of what would be assumed.
    pub fn attach(&mut self, hosted: &Hosted) {
        let component = &mut self.component;
        if let Some(factory) = hosted.components.get(&component.id) {
            let class = self.entry.get("class").and_then(|class| class.node.as_str());
            component.behaviour = class.unwrap_or_default().to_owned();
            component.factory = factory.as_ref().unwrap_or(&component.factory).clone();
            (component.capabilities, self.behaviour) = (Capabilities::JAVA, None);
        }
        for Input { from, stream, grouping } in &mut component.inputs {
            let edge = (component.id.clone(), from.clone(), stream.clone());
            match (hosted.groupings.get(&edge), grouping) {
                (Some(Some(hosted)), grouping) => *grouping = hosted.clone(),
                (Some(None), Grouping::Custom(it)) => it.capabilities = Capabilities::JAVA,
                _ => {}
            }
        }
    }
}

impl Reader {
    pub(super) fn component<'a>(&mut self, pair: Pair<'a>, is_spout: bool) -> Declaration<'a> {
        let checked = self.component_keys(pair, is_spout);
        let entry = checked.clone().unwrap_or(Entry { pair, pairs: Vec::new() });
        let streams = self.streams(&entry);
        let outputs_known = checked.is_some() && streams.is_some();
        let has_outputs = is_spout || streams.as_ref().is_none_or(|streams| !streams.is_empty());
        let behaviour = self.behaviour(&entry, has_outputs).filter(|_| outputs_known);
        let (inputs, input_entries) =
            entry.items("inputs").into_iter().filter_map(|it| self.input(it)).unzip();
        let blank = if is_spout { components::blank_spout } else { components::blank_bolt };
        let component = Component {
            parallelism: self.optional(&entry, "parallelism", Self::size).unwrap_or(1),
            tasks: self.optional(&entry, "tasks", Self::size),
            concurrency: self.optional(&entry, "concurrency", Self::size).unwrap_or(1),
            latency: self.optional(&entry, "latency", Self::latency),
            config: self.optional(&entry, "config", Self::settings).unwrap_or_default(),
            streams: streams.unwrap_or_default(),
            inputs,
            ..blank(pair.name)
        };
        Declaration { component, behaviour, entry, inputs: input_entries, outputs_known }
    }

    /// Checks the keys, and says so when one belongs to the other kind of component.
    fn component_keys<'a>(&mut self, pair: Pair<'a>, is_spout: bool) -> Option<Entry<'a>> {
        let (own, other) =
            if is_spout { (&keys::SPOUT, &keys::BOLT) } else { (&keys::BOLT, &keys::SPOUT) };
        let before = self.mistakes.len();
        let mut entry = self.table(pair, own)?;
        let (id, section) = (pair.name, if is_spout { "bolts" } else { "spouts" });
        let misplaced = pair.node.entries().filter(|it| !own.has(it.name) && other.has(it.name));
        for Pair { name, key, .. } in misplaced {
            entry.pairs.retain(|pair| pair.key != key);
            for mistake in self.mistakes[before..].iter_mut().filter(|it| it.span == key) {
                mistake.help =
                    Some(format!("`{name}` is for {section}: remove it, or move `{id}` there"));
            }
        }
        Some(entry)
    }

    fn latency(&mut self, pair: Pair<'_>) -> Option<Latency> {
        let wanted = "`latency` takes one duration, or `[shortest, longest]`";
        match self.each(pair, Self::duration)?[..] {
            [both] => Some(Latency { min: both, max: both }),
            [min, max] if min <= max => Some(Latency { min, max }),
            _ => self.refuse(pair.mistake(wanted)),
        }
    }

    fn streams(&mut self, entry: &Entry<'_>) -> Option<Vec<Stream>> {
        let default = entry.get("fields").map(|it| (DEFAULT_STREAM, it));
        let named = entry.get("streams").map_or(Some(Vec::new()), |it| self.map(it))?;
        let pairs = default.into_iter().chain(named.into_iter().map(|pair| (pair.name, pair)));
        all(pairs.map(|(id, pair)| self.stream(id, pair)))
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

    fn input<'a>(&mut self, pair: Pair<'a>) -> Option<(Input, Entry<'a>)> {
        let entry = self.shorthand(pair, &keys::INPUT)?;
        let grouping = self.grouping(&entry).unwrap_or(Grouping::Shuffle);
        let from = self.required(&entry, "from").and_then(|from| self.text(from))?;
        let stream = match entry.get("stream") {
            Some(stream) => self.text(stream)?,
            None if from == SYSTEM_COMPONENT => TICK_STREAM.to_owned(),
            None => DEFAULT_STREAM.to_owned(),
        };
        Some((Input { from, stream, grouping }, entry))
    }

    fn grouping(&mut self, input: &Entry<'_>) -> Option<Grouping> {
        let name = match input.get("grouping") {
            Some(pair) => self.choice(pair, "grouping", &keys::grouping_names(), |name| name)?,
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
        if name == "custom" {
            return self.custom_grouping(input);
        }
        let fields = input.get("fields").filter(|_| fits("fields"));
        let key = fields.map_or(Some(Vec::new()), |pair| self.names(pair))?;
        if key.is_empty() && fits("fields") {
            let mistake = input.pair.mistake(format!("a `{name}` grouping needs a key"));
            return self.refuse(mistake.help("name its fields, as in `fields: [word]`"));
        }
        Some(keys::grouping_named(name, key))
    }

    fn custom_grouping(&mut self, input: &Entry<'_>) -> Option<Grouping> {
        match (input.get("script"), input.get("class")) {
            (Some(script), None) => {
                let (text, has_rhai_json) = (self.text(script)?, !self.switches.real_json);
                let compiled =
                    components::compile_grouping(ScriptText { text, origin: None, has_rhai_json });
                self.accept(compiled.map_err(|error| self.in_script(script, error)))
            }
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
