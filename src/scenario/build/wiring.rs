//! Finds the source position of each error from Storm's validation and from the components.

use rustc_hash::{FxHashMap, FxHashSet};

use super::component::Declaration;
use crate::components::{BehaviourError, ScriptError};
use crate::scenario::{Entry, MOST_SUGGESTIONS, Mistake, Pair, Reader, Span};
use crate::topology::{Component, DEFAULT_STREAM, Topology, TopologyError};

struct Locator<'a> {
    topology: &'a Topology,
    by_id: FxHashMap<&'a str, (&'a Declaration<'a>, &'a Component)>,
    root: &'a Entry<'a>,
    /// Components with a mistake that may be why a stream of theirs is missing.
    unknown_streams: FxHashSet<&'a str>,
}

impl Reader {
    pub(super) fn check_wiring(
        &mut self,
        topology: &Topology,
        behaviour_errors: &[BehaviourError],
        declarations: &[Declaration<'_>],
        root: &Entry<'_>,
    ) {
        let pairs = declarations.iter().zip(&topology.components);
        let by_id = pairs.map(|pair| (pair.1.id.as_str(), pair)).collect();
        let unread = declarations.iter().filter(|it| !it.outputs_known).map(|it| &*it.component.id);
        let unread_files = behaviour_errors.iter().filter(|error| error.key == ["file"]);
        let unknown_streams = unread.chain(unread_files.map(|error| &*error.component)).collect();
        let locator = Locator { topology, by_id, root, unknown_streams };

        let before = self.mistakes.len();
        for error in topology.validate() {
            let suggest = self.mistakes.len() - before < MOST_SUGGESTIONS;
            self.mistakes.extend(locator.of_validation(&error, suggest));
        }
        for error in behaviour_errors {
            self.report(locator.of_behaviour(error, self));
        }
    }
}

/// Follows keys and positions in lists, as far as they exist.
pub(super) fn descend<'a>(start: Pair<'a>, path: &[String]) -> Pair<'a> {
    path.iter().fold(start, |pair, step| {
        let item = || Some(Pair::new("", pair.node.items().get(step.parse::<usize>().ok()?)?));
        pair.get(step).or_else(item).unwrap_or(pair)
    })
}

impl<'a> Locator<'a> {
    fn of_behaviour(&self, error: &BehaviourError, reader: &Reader) -> Mistake {
        let BehaviourError { component, key, position, message, mut help } = error.clone();
        let Some(pair) = key.first().and_then(|first| self.key(&component, first)) else {
            return Mistake { span: self.id(&component).unwrap_or_default(), message, help };
        };
        let pair = descend(pair, &key[1..]);
        let mut streams =
            self.key(&component, "streams").into_iter().flat_map(|it| it.node.entries());
        let inherits_fields = self.key(&component, "fields").is_none()
            && streams.any(|it| it.key.file != pair.key.file);
        if inherits_fields && matches!(&*key[0], "values" | "file") {
            let own = "its fields come from the imported topology: give `fields` to replace them";
            help = Some(help.map_or(own.to_owned(), |help| format!("{own}\nor {help}")));
        }
        reader.in_script(pair, ScriptError { position, message, help })
    }

    fn of_validation(&self, error: &TopologyError, suggest: bool) -> Option<Mistake> {
        use TopologyError as E;
        let at = |span: Option<Span>| Mistake::new(span.unwrap_or_default(), error.to_string());
        let only_settings =
            self.topology.components.is_empty() && self.root.get("config").is_some();
        Some(match error {
            E::BadName { .. } => at(self.root.get("name").map(Pair::span)),
            E::NoSpout => match self.root.get("spouts") {
                Some(spouts) if !spouts.node.may_be_map() => return None,
                None if only_settings => at(None)
                    .help("if this file holds only settings, open the Flux file that includes it"),
                spouts => at(spouts.map(|spouts| spouts.key)),
            },
            E::RepeatedId { component }
            | E::ReservedId { component }
            | E::SpoutWithInputs { component } => at(self.id(component)),
            E::NoTasks { component }
            | E::TooManyTasks { component }
            | E::TooManyChannels { component } => {
                let size = self.key(component, "tasks").or(self.key(component, "parallelism"));
                at(size.map(Pair::span).or(self.id(component)))
            }
            E::ReservedStream { component, stream } | E::RepeatedStream { component, stream } => {
                at(self.stream(component, stream).map(|pair| pair.key).or(self.id(component)))
            }
            E::RepeatedField { component, stream, field } => {
                let fields =
                    self.stream(component, stream).map(|it| it.get("fields").unwrap_or(it));
                at(fields.map(|fields| item_named(fields, field)).or(self.id(component)))
            }
            E::UnknownSource { component, input, from } => {
                let ids = self.topology.components.iter().map(|it| it.id.as_str());
                let ids = ids.take_while(|_| suggest).filter(|id| id != component);
                let mistake = at(self.input(component, *input, "from").map(Pair::span));
                mistake.suggest(from, "components", ids)
            }
            E::UnknownStream { component, input, from, stream } => {
                let source = self.source(from)?;
                let named = self.input(component, *input, "stream");
                let mistake = at(named.or(self.input(component, *input, "from")).map(Pair::span));
                let streams = source.streams.iter().map(|it| it.id.as_str());
                match source.streams.is_empty() {
                    true => mistake.help(format!("give `{from}` some `fields` or `streams`")),
                    false => mistake.suggest(stream, "streams", streams.take_while(|_| suggest)),
                }
            }
            E::UnknownField { component, input, from, field } => {
                let read = &self.by_id.get(&**component)?.1.inputs.get(*input)?.stream;
                let fields = self.source(from)?.stream(read)?.fields.iter().map(String::as_str);
                let span = self.input(component, *input, "fields").map(|it| item_named(it, field));
                at(span).suggest(field, "fields", fields.take_while(|_| suggest))
            }
        })
    }

    fn source(&self, id: &str) -> Option<&'a Component> {
        self.by_id.get(id).filter(|_| !self.unknown_streams.contains(id)).map(|pair| pair.1)
    }

    fn id(&self, component: &str) -> Option<Span> {
        Some(self.by_id.get(component)?.0.entry.pair.key)
    }

    fn key(&self, component: &str, key: &str) -> Option<Pair<'a>> {
        self.by_id.get(component)?.0.entry.get(key)
    }

    fn stream(&self, component: &str, stream: &'a str) -> Option<Pair<'a>> {
        let named = self.key(component, "streams").and_then(|streams| streams.get(stream));
        named.or_else(|| self.key(component, "fields").filter(|_| stream == DEFAULT_STREAM))
    }

    fn input(&self, component: &str, input: usize, key: &str) -> Option<Pair<'a>> {
        self.by_id.get(component)?.0.inputs.get(input)?.get(key)
    }
}

/// The last item of a list that reads `name`.
fn item_named(list: Pair<'_>, name: &str) -> Span {
    let item = list.node.items().iter().rfind(|item| item.as_str() == Some(name));
    item.map_or(list.span(), |item| item.span)
}
