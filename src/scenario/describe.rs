//! Writes parts of a topology that came from code back into the scenario format.

use super::overlay::remove_behaviour;
use super::source::Span;
use super::yaml::Node;
use crate::components::Command;
use crate::topology::{Component, Config, DEFAULT_STREAM, Grouping, Input, Stream, Topology};

/// Java hands over a custom grouping as an object, without the name of its class.
const UNNAMED_GROUPING: &str = "CustomStreamGrouping";

/// The graph, with each component as a `class`. All of it counts as written at `span`.
pub(super) fn topology(topology: &Topology, span: Span) -> Node {
    let section = |of_spouts| {
        let members = topology.components.iter().filter(|it| it.is_spout() == of_spouts);
        Node::map(members.map(|it| (it.id.as_str(), component(it, span))), span)
    };
    let config = settings(&topology.config, span);
    let mut document =
        Node::map([("config", config), ("spouts", section(true)), ("bolts", section(false))], span);
    if !topology.name.is_empty() {
        document.set("name", Node::text(&topology.name, span));
    }
    document
}

fn component(component: &Component, span: Span) -> Node {
    let mut entry = Node::map([("class", Node::text(&component.behaviour, span))], span);
    entry.set("parallelism", Node::plain(component.parallelism, span));
    if let Some(tasks) = component.tasks {
        entry.set("tasks", Node::plain(tasks, span));
    }
    if !component.inputs.is_empty() {
        entry.set("inputs", Node::list(component.inputs.iter().map(|it| input(it, span)), span));
    }
    entry
}

fn input(Input { from, stream, grouping }: &Input, span: Span) -> Node {
    let keys = [("from", from.as_str()), ("stream", stream), ("grouping", grouping.name())];
    let mut input = Node::map(keys.map(|(key, text)| (key, Node::text(text, span))), span);
    match (grouping, grouping.key_fields()) {
        (Grouping::Custom(_), _) => input.set("class", Node::text(UNNAMED_GROUPING, span)),
        (_, []) => {}
        (_, fields) => input.set("fields", texts(fields, span)),
    }
    input
}

/// Adds the streams and settings of `component` that `entry` does not state.
pub(super) fn add_declarations(entry: &mut Node, component: &Component) {
    let span = entry.get("class").map_or(entry.span, |class| class.span);
    let has_fields = entry.get("fields").is_some();
    let unstated = component.streams.iter().filter(|it| !(has_fields && it.id == DEFAULT_STREAM));
    let declared =
        [("streams", streams(unstated, span)), ("config", settings(&component.config, span))];
    for (key, declared) in declared {
        let Some(stated) = entry.section(key) else { return };
        for (name, _, value) in declared.entries() {
            if stated.get(name).is_none() {
                stated.set(name, value.clone());
            }
        }
    }
}

pub(super) fn set_command(entry: &mut Node, Command { argv, cwd, env }: &Command) {
    let span = entry.get("class").map_or(entry.span, |class| class.span);
    let cwd = std::path::absolute(cwd.join(".")).unwrap_or_else(|_| cwd.clone());
    remove_behaviour(entry);
    entry.set("command", texts(argv, span));
    entry.set("cwd", Node::text(cwd.to_string_lossy(), span));
    entry.set("env", environment(env, span));
}

pub(super) fn environment(env: &[(String, String)], span: Span) -> Node {
    Node::map(env.iter().map(|(name, value)| (name, Node::text(value, span))), span)
}

pub(super) fn streams<'a>(streams: impl Iterator<Item = &'a Stream>, span: Span) -> Node {
    let entry = |Stream { id, fields, direct }: &'a Stream| match (direct, texts(fields, span)) {
        (true, fields) => {
            (id, Node::map([("fields", fields), ("direct", Node::plain(true, span))], span))
        }
        (false, fields) => (id, fields),
    };
    Node::map(streams.map(entry), span)
}

fn settings(config: &Config, span: Span) -> Node {
    Node::map(config.iter().map(|(key, value)| (key, Node::from_value(value, span))), span)
}

fn texts(texts: &[String], span: Span) -> Node {
    Node::list(texts.iter().map(|text| Node::text(text, span)), span)
}
