//! Works out the streams that imported components do not state, from the edges that read them.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Node, Pair, Span, describe, keys, normalize};
use crate::topology::DEFAULT_STREAM;

/// An assumed bolt passes on its input's fields, up to this many beside its readers' keys.
const MOST_CARRIED_FIELDS: usize = 32;
const UNKNOWN_FIELD: &str = "value";

/// One entry of a bolt's `inputs`, as far as it makes sense.
pub(super) struct Edge<'a> {
    pub from: &'a str,
    stream: &'a str,
    key: Vec<&'a str>,
    is_direct: bool,
    span: Span,
}

#[derive(Default)]
struct Output<'a> {
    fields: IndexSet<&'a str>,
    is_direct: bool,
    /// The edge from which it was inferred; `None` for a stated stream.
    inferred_at: Option<Span>,
    readers: Vec<&'a str>,
}

type Outputs<'a> = IndexMap<&'a str, Output<'a>>;
type ByComponent<'a> = FxHashMap<&'a str, Outputs<'a>>;

fn names(node: Option<&Node>) -> impl Iterator<Item = &str> {
    node.into_iter().flat_map(Node::one_or_many).filter_map(Node::as_str)
}

pub(super) fn inputs_of(bolt: &Node) -> impl Iterator<Item = Edge<'_>> {
    bolt.get("inputs").into_iter().flat_map(Node::one_or_many).filter_map(|input| {
        Some(Edge {
            from: input.as_str().or(input.get_str("from"))?,
            stream: input.get_str("stream").unwrap_or(DEFAULT_STREAM),
            key: names(input.get("fields")).collect(),
            is_direct: input.get_str("grouping").is_some_and(|it| normalize(it) == "direct"),
            span: input.span,
        })
    })
}

/// Adds to each of the `imported` components the streams that are read and not declared.
pub(super) fn infer_streams(document: &mut Node, imported: &FxHashSet<String>) {
    let stated = document.clone();
    let components: IndexMap<_, _> = stated.components().map(|it| (it.name, it.node)).collect();
    let mut outputs: FxHashMap<_, _> =
        components.iter().map(|(&id, component)| (id, stated_outputs(component))).collect();
    for (&bolt, component) in &components {
        for edge in inputs_of(component) {
            let may_infer = imported.contains(edge.from)
                && components.get(edge.from).is_some_and(|source| may_lack(source, &edge));
            let Some(outputs) = outputs.get_mut(edge.from) else { continue };
            if may_infer && !outputs.contains_key(edge.stream) {
                outputs.entry(edge.stream).or_default().inferred_at = Some(edge.span);
            }
            let Some(output) = outputs.get_mut(edge.stream) else { continue };
            output.readers.push(bolt);
            if output.inferred_at.is_some() {
                output.fields.extend(edge.key);
                output.is_direct |= edge.is_direct;
            }
        }
    }
    for Pair { name: id, key: span, node: spout } in stated.entries_of("spouts") {
        let Some(outputs) = outputs.get_mut(id).filter(|_| imported.contains(id)) else { continue };
        if outputs.is_empty() && is_assumed(spout) {
            outputs.entry(DEFAULT_STREAM).or_default().inferred_at = Some(span);
        }
        outputs.values_mut().for_each(add_default_field);
    }
    carry_fields(&components, &mut outputs);
    for name in ["spouts", "bolts"] {
        for (id, component) in document.entries_of_mut(name) {
            for (stream, output) in outputs.get_mut(id).into_iter().flatten() {
                add_default_field(output);
                let Some(span) = output.inferred_at else { continue };
                let declared =
                    describe::stream(Node::texts(&output.fields, span), output.is_direct);
                let Some(streams) = component.section("streams") else { continue };
                streams.set(stream, declared);
            }
        }
    }
}

fn is_assumed(component: &Node) -> bool {
    keys::BEHAVIOURS.iter().all(|&key| key == "class" || component.get(key).is_none())
}

/// Data files and built-ins name the fields of their default stream themselves. Other real code
/// emits rows of a certain length there, so a guess without a key to go by would only mislead.
fn may_lack(source: &Node, edge: &Edge<'_>) -> bool {
    let has = |key| source.get(key).is_some();
    match edge.stream {
        DEFAULT_STREAM if has("file") || has("use") => false,
        DEFAULT_STREAM => is_assumed(source) || !edge.key.is_empty(),
        _ => true,
    }
}

fn stated_outputs(component: &Node) -> Outputs<'_> {
    let default = component.entry("fields").map(|it| Pair { name: DEFAULT_STREAM, ..it });
    let streams = default.into_iter().chain(component.entries_of("streams"));
    let fields = |stream| names(Some(Node::get(stream, "fields").unwrap_or(stream))).collect();
    streams.map(|it| (it.name, Output { fields: fields(it.node), ..Output::default() })).collect()
}

fn add_default_field(output: &mut Output<'_>) {
    if output.inferred_at.is_some() && output.fields.is_empty() {
        output.fields.insert(UNKNOWN_FIELD);
    }
}

/// Gives the inferred streams of assumed bolts the fields that reach those bolts, so that a
/// spout's rows arrive downstream whole.
fn carry_fields<'a>(components: &IndexMap<&'a str, &Node>, outputs: &mut ByComponent<'a>) {
    let mut pending: VecDeque<&str> = components.keys().copied().collect();
    while let Some(id) = pending.pop_front() {
        let sent = outputs.get(id).into_iter().flat_map(IndexMap::values);
        let carried =
            |it: &Output<'a>| it.fields.iter().copied().take(MOST_CARRIED_FIELDS).collect();
        let sent: Vec<(Vec<_>, _)> = sent.map(|it| (carried(it), it.readers.clone())).collect();
        for (fields, readers) in sent {
            for reader in readers.into_iter().filter(|id| is_assumed(components[id])) {
                let streams = outputs.get_mut(reader).into_iter().flat_map(IndexMap::values_mut);
                let mut grew = false;
                for Output { fields: own, .. } in streams.filter(|it| it.inferred_at.is_some()) {
                    for field in &fields {
                        grew |= own.len() < MOST_CARRIED_FIELDS && own.insert(field);
                    }
                }
                pending.extend(grew.then_some(reader));
            }
        }
    }
}
