//! Writes parts of a topology that came from code back into the scenario format.

use super::overlay::remove_behaviour;
use super::{Node, Span};
use crate::components::{Command, Data, Row, RowSource, Times};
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
    document.set("name", (!topology.name.is_empty()).then(|| Node::text(&topology.name, span)));
    document
}

pub(super) fn component(component: &Component, span: Span) -> Node {
    let mut entry = Node::map([("class", Node::text(&component.behaviour, span))], span);
    entry.set("parallelism", Node::plain(component.parallelism, span));
    entry.set("tasks", component.tasks.map(|tasks| Node::plain(tasks, span)));
    let inputs = Node::list(component.inputs.iter().map(|it| input(it, span)), span);
    entry.set("inputs", (!component.inputs.is_empty()).then_some(inputs));
    entry
}

fn input(Input { from, stream, grouping }: &Input, span: Span) -> Node {
    let keys = [("from", from.as_str()), ("stream", stream), ("grouping", grouping.name())];
    let mut input = Node::map(keys.map(|(key, text)| (key, Node::text(text, span))), span);
    match (grouping, grouping.key_fields()) {
        (Grouping::Custom(_), _) => input.set("class", Node::text(UNNAMED_GROUPING, span)),
        (_, []) => {}
        (_, fields) => input.set("fields", Node::texts(fields, span)),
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
        entry.section(key).into_iter().for_each(|stated| stated.fill_from(&declared));
    }
}

pub(super) fn set_command(entry: &mut Node, Command { argv, cwd, env }: &Command) {
    let span = entry.get("class").map_or(entry.span, |class| class.span);
    let cwd = std::path::absolute(cwd.join(".")).unwrap_or_else(|_| cwd.clone());
    remove_behaviour(entry);
    entry.set("command", Node::texts(argv, span));
    entry.set("cwd", Node::text(cwd.to_string_lossy(), span));
    entry.set("env", text_map(env, span));
}

/// Makes a spout's entry say what a replaced behaviour says.
pub(super) fn set_data(spout: &mut Node, data: &Data, declared: &[Stream]) {
    let span = Span::default();
    let times = |times| match times {
        Times::Exactly(count) => Node::plain(count, span),
        Times::Forever => Node::plain("forever", span),
    };
    remove_behaviour(spout);
    spout.remove("fields");
    spout.set("streams", streams(declared.iter(), span));
    match &data.source {
        RowSource::Values(rows) => spout.set("values", Node::list(rows.iter().map(row), span)),
        RowSource::Generate { count, values } => {
            let (count, values) = (Node::plain(count, span), Node::text(&values.text, span));
            spout.set("generate", Node::map([("count", count), ("values", values)], span));
        }
        RowSource::File(path) => spout.set("file", Node::text(path.to_string_lossy(), span)),
    }
    spout.set("repeat", times(data.repeat));
    spout.set("retries", times(data.retries));
    spout.set("reliable", Node::plain(data.reliable, span));
    spout.set("types", (!data.types.is_empty()).then(|| text_map(&data.types, span)));
    spout.set("encoding", data.encoding.as_ref().map(|encoding| Node::text(encoding, span)));
    spout.set("rate", data.rate.map(|rate| Node::plain(rate, span)));
}

fn row(row: &Row) -> Node {
    let span = Span::default();
    let values = Node::list(row.values.iter().map(|value| Node::from_value(value, span)), span);
    if row.stream.is_none() && row.time.is_none() {
        return values;
    }
    let mut entry = Node::map([("values", values)], span);
    entry.set("stream", row.stream.as_ref().map(|stream| Node::text(stream, span)));
    entry.set("time", row.time.map(|time| Node::text(format!("{}us", time.as_micros()), span)));
    entry
}

pub(super) fn text_map(pairs: &[(String, String)], span: Span) -> Node {
    Node::map(pairs.iter().map(|(name, value)| (name, Node::text(value, span))), span)
}

fn streams<'a>(streams: impl Iterator<Item = &'a Stream>, span: Span) -> Node {
    Node::map(streams.map(|it| (&it.id, stream(Node::texts(&it.fields, span), it.direct))), span)
}

pub(super) fn stream(fields: Node, is_direct: bool) -> Node {
    let (span, direct) = (fields.span, Node::plain(true, fields.span));
    if is_direct { Node::map([("fields", fields), ("direct", direct)], span) } else { fields }
}

fn settings(config: &Config, span: Span) -> Node {
    Node::map(config.iter().map(|(key, value)| (key, Node::from_value(value, span))), span)
}
