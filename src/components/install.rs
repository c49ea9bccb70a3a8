//! Turns behaviours into the factories that make a topology's tasks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::require_fields;
use super::{
    Behaviour, BehaviourError, DataFiles, RowSource, Times, Window, assumed, builtin, data,
    multilang, script, state,
};
use crate::topology::{
    Bolt, Capabilities, Component, ComponentResult, Factory, Input, OutputCollector, Recovery,
    Spout, SpoutOutputCollector, StreamSchema, Topology, Tuple, Value,
};

/// A spout that emits nothing until it is given a behaviour.
pub(crate) fn blank_spout(id: &str) -> Component {
    Component::new(id, Factory::spout(Blank))
}

/// A bolt that only acks until it is given a behaviour.
pub(crate) fn blank_bolt(id: &str) -> Component {
    Component::new(id, Factory::bolt(Blank))
}

/// Gives the named components their behaviours, and returns every mistake. Starts no program.
///
/// A data file or a built-in declares its usual fields on a component that has none, and a
/// window is written into its bolt's configuration, as on Storm.
pub(crate) fn install<'a>(
    topology: &mut Topology,
    behaviours: impl IntoIterator<Item = (&'a str, &'a Behaviour)>,
    files: &dyn DataFiles,
) -> Vec<BehaviourError> {
    let by_id: FxHashMap<_, _> = behaviours.into_iter().collect();
    let behaviours: Vec<_> =
        topology.components.iter().map(|component| by_id.get(&*component.id).copied()).collect();
    let is_assumed = |at: usize| matches!(behaviours.get(at), Some(Some(Behaviour::Assumed(_))));
    let edges = topology.components.iter().flat_map(|bolt| &bolt.inputs);
    let read: FxHashSet<_> = edges.map(|it| (it.from.clone(), it.stream.clone())).collect();
    let positions: FxHashMap<_, _> =
        topology.positions().into_iter().map(|(id, at)| (id.to_owned(), at)).collect();
    let cycle_ends = assumed::cycle_ends(topology, is_assumed);
    let mut mistakes = vec![Vec::new(); behaviours.len()];
    // Upstream first, because a bolt is checked against the fields that its senders declare.
    for at in topology.upstream_first().into_iter().flatten() {
        let Some(behaviour) = behaviours[at] else { continue };
        let schema = |Input { from, stream, .. }: &Input| {
            let fields = topology.components[*positions.get(from)?].stream(stream)?.fields.clone();
            Some(StreamSchema { component: from.clone(), stream: stream.clone(), fields })
        };
        let inputs = topology.components[at].subscriptions().into_iter().map(schema).collect();
        let component = &mut topology.components[at];
        component.behaviour = behaviour.label();
        component.assumed = is_assumed(at);
        component.recovery = behaviour.recovery();
        let is_program = matches!(behaviour, Behaviour::Command(_));
        component.capabilities = if is_program { Capabilities::NONE } else { Capabilities::ALL };
        match build(behaviour, component, inputs, &read, &cycle_ends[at], files) {
            Ok(factory) => component.factory = factory,
            Err(errors) => mistakes[at] = errors,
        }
        mistakes[at].iter_mut().for_each(|error| error.component.clone_from(&component.id));
    }
    mistakes.concat()
}

/// `inputs` is `None` if one of them does not exist. `read` has each stream with a subscriber.
fn build(
    behaviour: &Behaviour,
    component: &mut Component,
    inputs: Option<Vec<StreamSchema>>,
    read: &FxHashSet<(String, String)>,
    cycle_ends: &[String],
    files: &dyn DataFiles,
) -> Result<Factory, Vec<BehaviourError>> {
    let misplaced = |key, kind| Err(BehaviourError::misplaced(key, kind).into());
    if let (Some(window), Some(inputs)) = (behaviour.window(), &inputs) {
        require_fields(inputs, &["window", "timestamp"], window.timestamp.as_slice())?;
    }
    match (behaviour, component.is_spout()) {
        (Behaviour::Data(data), true) => data::build(data, component, files),
        (Behaviour::Data(data), false) => misplaced(data.source.key(), "spout"),
        (Behaviour::Script(source), _) => script::build(source, component),
        (Behaviour::BuiltIn { .. }, true) => misplaced("use", "bolt"),
        (Behaviour::BuiltIn { name, with }, false) => {
            Ok(builtin::build(name, with, inputs.as_deref(), component)?)
        }
        (Behaviour::Command(command), _) => Ok(multilang::build(command, component)?),
        (Behaviour::Assumed(guess), true) if guess.window.is_some() => misplaced("window", "bolt"),
        (Behaviour::Assumed(guess), true) if !guess.route.is_empty() => misplaced("route", "bolt"),
        (Behaviour::Assumed(_), true) => {
            let is_read = |id: &str| read.contains(&(component.id.clone(), id.to_owned()));
            data::build(&assumed::sample_rows(component, is_read), component, files)
        }
        (Behaviour::Assumed(guess), false) => Ok(assumed::bolt(guess, component, cycle_ends)?),
        (Behaviour::Sink, true) => Ok(Factory::spout(Blank)),
        (Behaviour::Sink, false) => Ok(Factory::bolt(Blank)),
    }
}

impl Behaviour {
    fn window(&self) -> Option<&Window> {
        match self {
            Self::Script(script) => script.window.as_ref(),
            Self::Assumed(assumed) => assumed.window.as_ref(),
            _ => None,
        }
    }

    fn recovery(&self) -> Recovery {
        let mentions = |word: &str| {
            let Self::Script(it) = self else { return false };
            let hooks = [&it.on_tick, &it.on_ack, &it.on_fail, &it.on_activate, &it.on_deactivate];
            let mut words = hooks.into_iter().flatten().chain([&it.script]).flat_map(|script| {
                script.text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            });
            words.any(|it| it == word)
        };
        let keeps_state = self.window().is_some()
            || mentions("state")
            || matches!(self, Self::BuiltIn { name, .. } if name != "split");
        let (omits_message_ids, retries) = match self {
            Self::Data(data) => (!data.reliable, data.retries),
            Self::Script(_) => (!mentions("emit_with_id"), Times::Forever),
            Self::Assumed(_) => (false, Times::Exactly(3)),
            _ => (false, Times::Forever),
        };
        let retries = if let Times::Exactly(most) = retries { Some(most) } else { None };
        Recovery { keeps_state, omits_message_ids, retries }
    }

    fn label(&self) -> String {
        match self {
            Self::Data(data) => match &data.source {
                RowSource::File(path) => format!("file {}", path.display()),
                source => source.key().to_owned(),
            },
            Self::Script(script) if script.window.is_some() => "windowed script".to_owned(),
            Self::Script(_) => "script".to_owned(),
            Self::BuiltIn { name, .. } => name.clone(),
            Self::Command(command) => command.argv.join(" "),
            Self::Assumed(guess) => guess.stands_for.clone().unwrap_or_else(|| "assumed".into()),
            Self::Sink => "sink".to_owned(),
        }
    }
}

impl RowSource {
    fn key(&self) -> &'static str {
        match self {
            Self::Values(_) => "values",
            Self::Generate { .. } => "generate",
            Self::File(_) => "file",
        }
    }
}

#[derive(Clone)]
struct Blank;

impl Spout for Blank {
    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        collector.done();
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Spout>> {
        Some(Box::new(Self))
    }
}

impl Bolt for Blank {
    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        if !input.is_tick() {
            collector.ack(input);
        }
        Ok(())
    }

    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
        Some(Box::new(Self))
    }

    fn state(&self) -> Option<Value> {
        Some(state::map([]))
    }
}
