//! A Flux file with its placeholders filled and its includes merged.

use indexmap::IndexMap;

use super::keys;
use super::placeholders::{self, Substitutions, Unresolved, known_value};
use super::search::Search;
use crate::scenario::mistake::{MOST_SUGGESTIONS, Mistake, quoted};
use crate::scenario::reader::{Entry, Pair, Reader};
use crate::scenario::resolve::Resolver;
use crate::scenario::settings;
use crate::scenario::shape::Table;
use crate::scenario::source::{MAX_FILE_BYTES, Span};
use crate::scenario::yaml::{Entries, Node};
use crate::topology::FindingCode;

const MAX_INCLUDES: usize = 100;
const MOST_NAMES_LISTED: usize = 6;

/// Objects are maps under Flux's own keys.
#[derive(Default)]
pub(super) struct Definition {
    pub name: Option<Node>,
    pub config: Entries,
    pub components: IndexMap<String, Node>,
    pub spouts: IndexMap<String, Node>,
    pub bolts: IndexMap<String, Node>,
    pub streams: Vec<Node>,
    pub topology_source: Option<Node>,
    includes: Vec<Node>,
}

impl Definition {
    fn merge(&mut self, included: Self, overrides: bool) {
        fn extend<K: std::hash::Hash + Eq, V>(
            own: &mut IndexMap<K, V>,
            more: IndexMap<K, V>,
            overrides: bool,
        ) {
            for (key, value) in more {
                if overrides || !own.contains_key(&key) {
                    own.insert(key, value);
                }
            }
        }
        let own = self.name.take();
        self.name = if overrides { included.name.or(own) } else { own.or(included.name) };
        extend(&mut self.config, included.config, overrides);
        extend(&mut self.components, included.components, overrides);
        extend(&mut self.spouts, included.spouts, overrides);
        extend(&mut self.bolts, included.bolts, overrides);
        self.streams.extend(included.streams);
    }
}

impl Resolver {
    pub(super) fn definition(
        &mut self,
        name: &str,
        text: &str,
        substitutions: &Substitutions,
        search: &Search,
    ) -> Option<Definition> {
        let mut definition = self.flux_file(name, text, substitutions)?;
        let includes = std::mem::take(&mut definition.includes);
        if let Some(surplus) = includes.get(MAX_INCLUDES) {
            let message = format!("this include is past the limit of {MAX_INCLUDES}");
            return self.reader.refuse(Mistake::new(surplus.span, message));
        }
        for include in &includes {
            let pair = Pair::new("includes", include);
            let mut flag = |key| {
                let given = pair.get(key).filter(|it| known_value(Some(it.node)).is_some());
                given.and_then(|it| self.reader.flag(it)).unwrap_or(false)
            };
            let (is_resource, overrides) = (flag("resource"), flag("override"));
            if let Some(included) = self.include(pair, is_resource, substitutions, search) {
                definition.merge(included, overrides);
            }
        }
        Some(definition)
    }

    fn include(
        &mut self,
        include: Pair<'_>,
        is_resource: bool,
        substitutions: &Substitutions,
        search: &Search,
    ) -> Option<Definition> {
        let missing = || include.mistake("this include names no `file`");
        let pair = include.get("file").or_else(|| self.reader.refuse(missing()))?;
        let file = self.reader.text(pair)?;
        let Some((name, text)) = search.include(&file, is_resource, &mut self.sources) else {
            let mistake =
                pair.mistake(format!("`{file}` was not found, so its settings are left out"));
            let help = "put it beside the Flux file, or name its folder or jar in a scenario, \
                        as `topology: {resources: […]}`";
            self.warn(FindingCode::MissingInclude, "", mistake.help(help));
            return None;
        };
        let unreadable = |cause| pair.mistake(format!("cannot read `{name}`: {cause}"));
        let text = text.map_err(|cause| self.reader.report(unreadable(cause))).ok()?;
        let included = self.flux_file(&name, &text, substitutions)?;
        if let Some(nested) = included.includes.first() {
            let mistake =
                Mistake::new(nested.span, "Flux ignores the includes of an included file");
            self.warn(FindingCode::MissingInclude, "", mistake.help("list them in the main file"));
        }
        Some(included)
    }

    fn flux_file(
        &mut self,
        name: &str,
        text: &str,
        substitutions: &Substitutions,
    ) -> Option<Definition> {
        let original = text;
        let Some(text) = substitutions.fill(text, &mut self.sources.secrets) else {
            let limit = MAX_FILE_BYTES >> 20;
            let message =
                format!("with its placeholders filled, this file passes the limit of {limit} MiB");
            return self
                .reader
                .refuse(Mistake::new(Span::whole(self.sources.add(name, "")), message));
        };
        let parsed = placeholders::parse(&text, self.sources.add(name, text.as_str()));
        let explain = |mistake| blame_placeholder(mistake, original, &text);
        let (document, unresolved) = parsed.map_err(|it| self.reader.report(explain(it))).ok()?;
        self.warn_of_placeholders(&unresolved);
        for repeat in document.repeated_keys {
            self.warn(
                FindingCode::DuplicateDefinition,
                "",
                repeat.help("Flux takes the last: keep one"),
            );
        }
        let root = self.known_keys(Pair::new(name, &document.root), &keys::TOPOLOGY)?;
        let mut config =
            known_value(root.get("config")).cloned().unwrap_or(Node::empty_map(root.span));
        self.reader.map(Pair::new("config", &config))?;
        for misspelling in settings::misspellings(&config) {
            self.warn(FindingCode::UnknownKey, "", misspelling);
        }
        Some(Definition {
            name: root.get("name").filter(|name| !name.is_null()).cloned(),
            config: std::mem::take(config.entries_mut()?),
            components: self.objects(&root, "components", &keys::COMPONENT),
            spouts: self.objects(&root, "spouts", &keys::VERTEX),
            bolts: self.objects(&root, "bolts", &keys::VERTEX),
            streams: self.maps(&root, "streams", &keys::STREAM),
            topology_source: root.get("topologySource").filter(|it| !it.is_null()).cloned(),
            includes: self.maps(&root, "includes", &keys::INCLUDE),
        })
    }

    pub(super) fn warn_of_dangling_references(&mut self, flux: &Definition) {
        let objects =
            [&flux.components, &flux.spouts, &flux.bolts].into_iter().flat_map(IndexMap::values);
        for object in objects.chain(&flux.streams) {
            object.clone().visit_mut(&mut |node| {
                let list = node.get("reflist").map_or(&[][..], Node::items);
                for name in node.get("ref").into_iter().chain(list) {
                    let id = known_value(Some(name)).and_then(Node::as_str);
                    let Some(id) = id.filter(|id| !flux.components.contains_key(*id)) else {
                        continue;
                    };
                    let message = format!(
                        "there is no component `{id}` to refer to, so Flux refuses the file"
                    );
                    let known = flux.components.keys().map(String::as_str).take(MOST_SUGGESTIONS);
                    let mistake =
                        Mistake::new(name.span, message).help("define it under `components`");
                    self.warn(
                        FindingCode::UnknownKey,
                        "",
                        mistake.suggest(id, "components", known),
                    );
                }
            });
        }
    }

    fn warn_of_placeholders(&mut self, unresolved: &Unresolved) {
        let Some((_, &first)) = unresolved.first() else { return };
        let names: Vec<_> = unresolved.keys().map(|name| format!("${{{name}}}")).collect();
        let message = match names.split_at_checked(MOST_NAMES_LISTED) {
            Some((listed, more @ [_, ..])) => format!("{} and {} more", quoted(listed), more.len()),
            _ => quoted(&names),
        };
        let help = match unresolved.keys().any(|name| name.starts_with("ENV-")) {
            true => "give the values with --env-filter and --properties FILE; defaults stand in",
            false => "give the values with --properties FILE; defaults stand in",
        };
        let mistake = Mistake::new(first, format!("there is no value for {message}"));
        self.warn(FindingCode::UnresolvedPlaceholder, "", mistake.help(help));
    }

    fn objects(
        &mut self,
        root: &Node,
        section: &str,
        table: &'static Table,
    ) -> IndexMap<String, Node> {
        let mut objects = IndexMap::new();
        for mut object in self.maps(root, section, table) {
            for (key, table) in [("configMethods", &keys::METHOD), ("properties", &keys::PROPERTY)]
            {
                if let Some(span) = object.get(key).map(|list| list.span) {
                    object.set(key, Node::list(self.maps(&object, key, table), span));
                }
            }
            let Some((id, span)) = object.get("id").and_then(|id| Some((id.as_str()?, id.span)))
            else {
                self.reader.report(Mistake::new(
                    object.span,
                    format!("this entry of `{section}` has no `id`"),
                ));
                continue;
            };
            let id = id.to_owned();
            if objects.insert(id.clone(), object).is_some() {
                let mistake =
                    Mistake::new(span, format!("`{id}` is defined twice, and Flux takes the last"));
                let component = if section == "components" { "" } else { &id };
                self.warn(FindingCode::DuplicateDefinition, component, mistake.help("keep one"));
            }
        }
        objects
    }

    fn maps(&mut self, owner: &Node, key: &str, table: &'static Table) -> Vec<Node> {
        let items = Pair::items(owner, key);
        let items = items.into_iter().filter(|item| known_value(Some(item.node)).is_some());
        items.filter_map(|item| self.known_keys(item, table)).collect()
    }

    /// The map with only its known keys. Flux itself refuses any other; here it is a warning.
    pub(super) fn known_keys(&mut self, pair: Pair<'_>, table: &'static Table) -> Option<Node> {
        self.reader.map(pair)?;
        let mut lenient = Reader::default();
        let Entry { pairs, .. } = lenient.table(pair, table)?;
        for Mistake { span, message, help } in lenient.mistakes {
            let treatment = match pairs.iter().find(|pair| pair.key == span) {
                Some(meant) => format!("it is read as `{}`", meant.name),
                None => "it is ignored".to_owned(),
            };
            let message = format!("{message}; {treatment} here, but Flux refuses the file");
            self.warn(FindingCode::UnknownKey, "", Mistake { span, message, help });
        }
        let mut known = Node::empty_map(pair.node.span);
        pairs.into_iter().for_each(|pair| known.set_at(pair.name, pair.key, pair.node.clone()));
        Some(known)
    }
}

/// The line that a syntax error shows is not the one in the file, if a placeholder was filled.
fn blame_placeholder(mistake: Mistake, original: &str, filled: &str) -> Mistake {
    let number = (mistake.span.start.line as usize).saturating_sub(1);
    match (original.lines().nth(number), filled.lines().nth(number)) {
        (Some(before), Some(after)) if before != after => mistake.help(format!(
            "this is `{}` with its placeholders filled; quotes in a property are part of its value",
            before.trim()
        )),
        _ => mistake,
    }
}
