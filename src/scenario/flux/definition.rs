//! A Flux file with its placeholders filled and its includes merged.
//!
//! The result is a tree under Flux's own keys, in which `components`, `spouts` and `bolts` are
//! maps by id.

use super::keys;
use super::placeholders::{self, Unresolved, known_value};
use crate::scenario::keys::Table;
use crate::scenario::source::MAX_FILE_BYTES;
use crate::scenario::{
    MOST_SUGGESTIONS, Mistake, Node, Pair, Reader, Resolver, Span, quoted, settings,
};
use crate::topology::FindingCode::{
    DuplicateDefinition, MissingInclude, UnknownKey, UnresolvedPlaceholder,
};

const MAX_INCLUDES: usize = 100;
const MOST_NAMES_LISTED: usize = 6;

impl Resolver {
    pub(super) fn definition(&mut self, name: &str, text: &str) -> Option<Node> {
        let mut definition = self.flux_file(name, text)?;
        let includes = definition.remove("includes")?;
        if let Some(surplus) = includes.items().get(MAX_INCLUDES) {
            let message = format!("this include is past the limit of {MAX_INCLUDES}");
            return self.reader.refuse(Mistake::new(surplus.span, message));
        }
        for include in includes.items() {
            let pair = Pair::new("includes", include);
            let mut flag = |key| {
                let given = pair.get(key).filter(|it| known_value(Some(it.node)).is_some());
                given.and_then(|it| self.reader.flag(it)).unwrap_or(false)
            };
            let (is_resource, overrides) = (flag("resource"), flag("override"));
            if let Some(included) = self.include(pair, is_resource) {
                merge(&mut definition, &included, overrides);
            }
        }
        Some(definition)
    }

    fn include(&mut self, include: Pair<'_>, is_resource: bool) -> Option<Node> {
        let missing = || include.mistake("this include names no `file`");
        let pair = include.get("file").or_else(|| self.reader.refuse(missing()))?;
        let file = self.reader.text(pair)?;
        let found = self.flux.include(&file, is_resource, &mut self.reader.sources);
        let Some((name, text)) = found else {
            let mistake =
                pair.mistake(format!("`{file}` was not found, so its settings are left out"));
            let help = "put it beside the Flux file, or name its folder or jar in a scenario, \
                        as `topology: {resources: […]}`";
            self.warn(MissingInclude, "", mistake.help(help));
            return None;
        };
        let unreadable = |cause| pair.mistake(format!("cannot read `{name}`: {cause}"));
        let text = self.reader.accept(text.map_err(unreadable))?;
        let included = self.flux_file(&name, &text)?;
        if let Some(nested) = included.get("includes")?.items().first() {
            let mistake =
                Mistake::new(nested.span, "Flux ignores the includes of an included file");
            self.warn(MissingInclude, "", mistake.help("list them in the main file"));
        }
        Some(included)
    }

    fn flux_file(&mut self, name: &str, original: &str) -> Option<Node> {
        let filled = self.flux.fill(original, &mut self.reader.sources.secrets);
        let file = self.reader.sources.add(name, filled.as_deref().unwrap_or_default());
        let Some(text) = filled else {
            let limit = MAX_FILE_BYTES >> 20;
            let message =
                format!("with its placeholders filled, this file passes the limit of {limit} MiB");
            return self.reader.refuse(Mistake::new(Span::whole(file), message));
        };
        let explain = |mistake| blame_placeholder(mistake, original, &text);
        let (document, unresolved) =
            self.reader.accept(placeholders::parse(&text, file).map_err(explain))?;
        self.warn_of_placeholders(&unresolved);
        for repeat in document.repeated_keys {
            self.warn(DuplicateDefinition, "", repeat.help("Flux takes the last: keep one"));
        }
        let mut root = self.known_keys(Pair::new(name, &document.root), &keys::TOPOLOGY)?;
        root.entries_mut()?.retain(|_, (_, value)| !value.is_null());
        let config = known_value(root.get("config")).cloned().unwrap_or(Node::empty_map(root.span));
        self.reader.map(Pair::new("config", &config))?;
        for misspelling in settings::misspellings(&config) {
            self.warn(UnknownKey, "", misspelling);
        }
        root.set("config", config);
        self.index_by_id(&mut root, "components", &keys::COMPONENT);
        self.index_by_id(&mut root, "spouts", &keys::VERTEX);
        self.index_by_id(&mut root, "bolts", &keys::VERTEX);
        root.set("streams", Node::list(self.maps(&root, "streams", &keys::STREAM), root.span));
        root.set("includes", Node::list(self.maps(&root, "includes", &keys::INCLUDE), root.span));
        Some(root)
    }

    pub(super) fn warn_of_dangling_references(&mut self, flux: &Node) {
        let mut names = Vec::new();
        let objects = flux.entries_of("components").chain(flux.components()).map(|it| it.node);
        for object in objects.chain(flux.list_of("streams")) {
            object.clone().visit_mut(&mut |node| {
                names.extend(node.get("ref").into_iter().chain(node.list_of("reflist")).cloned());
            });
        }
        let is_defined = |id: &str| flux.get("components").is_some_and(|it| it.get(id).is_some());
        for name in &names {
            let id = known_value(Some(name)).and_then(Node::as_str);
            let Some(id) = id.filter(|id| !is_defined(id)) else { continue };
            let message =
                format!("there is no component `{id}` to refer to, so Flux refuses the file");
            let known = flux.entries_of("components").map(|it| it.name).take(MOST_SUGGESTIONS);
            let mistake = Mistake::new(name.span, message).help("define it under `components`");
            self.warn(UnknownKey, "", mistake.suggest(id, "components", known));
        }
    }

    fn warn_of_placeholders(&mut self, unresolved: &Unresolved) {
        let Some((_, &first)) = unresolved.first() else { return };
        let names: Vec<_> = unresolved.keys().map(|name| format!("${{{name}}}")).collect();
        let message = match names.split_at_checked(MOST_NAMES_LISTED) {
            Some((listed, more @ [_, ..])) => format!("{} and {} more", quoted(listed), more.len()),
            _ => quoted(&names),
        };
        let has_variables = unresolved.keys().any(|name| name.starts_with("ENV-"));
        let env_filter = if has_variables { "--env-filter and " } else { "" };
        let help = format!("give the values with {env_filter}--properties FILE; defaults stand in");
        let mistake = Mistake::new(first, format!("there is no value for {message}"));
        self.warn(UnresolvedPlaceholder, "", mistake.help(help));
    }

    fn index_by_id(&mut self, root: &mut Node, section: &str, table: &'static Table) {
        let mut objects = Node::empty_map(root.span);
        for mut object in self.maps(root, section, table) {
            for (key, table) in [("configMethods", &keys::METHOD), ("properties", &keys::PROPERTY)]
            {
                let list =
                    object.get(key).map(|it| Node::list(self.maps(&object, key, table), it.span));
                object.set(key, list);
            }
            let Some((id, span)) = object.get("id").and_then(|id| Some((id.as_str()?, id.span)))
            else {
                let message = format!("this entry of `{section}` has no `id`");
                self.reader.report(Mistake::new(object.span, message));
                continue;
            };
            if objects.get(id).is_some() {
                let message = format!("`{id}` is defined twice, and Flux takes the last");
                let owner = if section == "components" { "" } else { id };
                self.warn(DuplicateDefinition, owner, Mistake::new(span, message).help("keep one"));
            }
            objects.extend([Pair { name: id, key: span, node: &object }]);
        }
        root.set(section, objects);
    }

    fn maps(&mut self, owner: &Node, key: &str, table: &'static Table) -> Vec<Node> {
        let items = owner.items_of(key).into_iter();
        let items = items.filter(|item| known_value(Some(item.node)).is_some());
        items.filter_map(|item| self.known_keys(item, table)).collect()
    }

    /// The map with only its known keys. Flux itself refuses any other; here it is a warning.
    pub(super) fn known_keys(&mut self, pair: Pair<'_>, table: &'static Table) -> Option<Node> {
        self.reader.map(pair)?;
        let mut lenient = Reader::default();
        let entry = lenient.table(pair, table)?;
        for Mistake { span, message, help } in lenient.mistakes {
            let treatment = match entry.pairs.iter().find(|pair| pair.key == span) {
                Some(meant) => format!("it is read as `{}`", meant.name),
                None => "it is ignored".to_owned(),
            };
            let message = format!("{message}; {treatment} here, but Flux refuses the file");
            self.warn(UnknownKey, "", Mistake { span, message, help });
        }
        Some(entry.corrected())
    }
}

fn merge(definition: &mut Node, included: &Node, overrides: bool) {
    if overrides || definition.get("name").is_none() {
        definition.extend(included.entry("name"));
    }
    for section in ["config", "components", "spouts", "bolts"] {
        match definition.get_mut(section).zip(included.get(section)) {
            Some((own, more)) if overrides => own.extend(more.entries()),
            Some((own, more)) => own.fill_from(more),
            None => {}
        }
    }
    let streams = [definition.list_of("streams"), included.list_of("streams")].concat();
    definition.set("streams", Node::list(streams, definition.span));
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
