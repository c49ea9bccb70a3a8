//! A Flux file with its placeholders filled and its includes merged.
//!
//! The result is a tree under Flux's own keys, in which `components`, `spouts` and `bolts` are
//! maps by id.

use std::path::Path;

use super::keys;
use super::placeholders::{self, Unresolved};
use crate::scenario::source::MAX_FILE_BYTES;
use crate::scenario::template::{self, Marker};
use crate::scenario::{Mistake, Node, Pair, Resolver, Span, quoted, settings, yaml};
use crate::topology::FindingCode::{
    DuplicateDefinition, InvalidSetting, MissingInclude, UnknownKey, UnresolvedPlaceholder,
};

const MAX_INCLUDES: usize = 100;
const MOST_NAMES_LISTED: usize = 6;

impl Resolver {
    pub(super) fn definition(&mut self, name: &str, text: &str) -> Option<Node> {
        let mut definition = self.flux_file(name, text)?;
        let includes = definition.remove("includes").unwrap_or(Node::list([], definition.span));
        if let Some(surplus) = includes.items().get(MAX_INCLUDES) {
            let message = format!("this include is past the limit of {MAX_INCLUDES}");
            return self.reader.refuse(Mistake::new(surplus.span, message));
        }
        for include in includes.items() {
            let pair = Pair::new("includes", include);
            let mut flag = |key| pair.get(key).and_then(|it| self.reader.flag(it)).unwrap_or(false);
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
            let (place, help) = whereabouts(&file, is_resource);
            let message = format!("`{file}` was not found{place}, so its settings are left out");
            self.reject(MissingInclude, "", pair.mistake(message).help(help));
            return None;
        };
        if is_resource && !file.starts_with('/') {
            let mistake =
                pair.mistake("it seeks a resource without a leading `/` in its own package");
            self.flux_refuses(mistake.help(format!("write `/{file}`")));
        }
        let unreadable = |cause| pair.mistake(format!("cannot read `{name}`: {cause}"));
        let text = self.reader.accept(text.map_err(unreadable))?;
        let included = self.flux_file(&name, &text)?;
        if let Some(nested) = included.list_of("includes").first() {
            let mistake =
                Mistake::new(nested.span, "Flux ignores the includes of an included file");
            self.warn(MissingInclude, "", mistake.help("list them in the main file"));
        }
        Some(included)
    }

    fn flux_file(&mut self, name: &str, original: &str) -> Option<Node> {
        let filled = self.flux.fill(original, &mut self.reader.sources.secrets);
        let file = self.reader.sources.add(name, filled.as_deref().unwrap_or_default());
        self.flux.main_file.get_or_insert(file);
        let Some(text) = filled else {
            let limit = MAX_FILE_BYTES >> 20;
            let message =
                format!("with its placeholders filled, this file passes the limit of {limit} MiB");
            return self.reader.refuse(Mistake::new(Span::whole(file), message));
        };
        let parses = |text: &str| placeholders::parse(text, 0).is_ok();
        let explain = |mistake| match parses(original) {
            true => {
                blame_placeholder(template::blame_syntax(mistake, &text, parses), original, &text)
            }
            false => template::blame_syntax(mistake, &text, parses),
        };
        let (mut document, unresolved) =
            self.reader.accept(placeholders::parse(&text, file).map_err(explain))?;
        self.warn_of_placeholders(&unresolved);
        self.warn_of_template(&mut document.root);
        if original.contains("${") {
            self.check_as_flux_fills(original, file);
        }
        for repeat in document.repeated_keys {
            self.warn(DuplicateDefinition, "", repeat.help("Flux takes the last: keep one"));
        }
        let mut root = self.typed_map(Pair::new(name, &document.root), &keys::TOPOLOGY)?;
        let config = root.get("config").cloned().unwrap_or(Node::empty_map(root.span));
        for misspelling in settings::misspellings(&config) {
            self.warn(UnknownKey, "", misspelling);
        }
        root.set("config", config);
        for section in ["components", "spouts", "bolts"] {
            self.index_by_id(&mut root, section);
        }
        Some(root)
    }

    fn warn_of_template(&mut self, root: &mut Node) {
        let mut first = None;
        root.visit_mut(&mut |node| {
            let marker = || Some(Marker::in_value(node.as_str()?)?.mistake(node.span));
            first = first.take().or_else(marker);
        });
        first.into_iter().for_each(|mistake| self.warn(UnresolvedPlaceholder, "", mistake));
    }

    /// Here every placeholder is filled, and one without a value may stand anywhere.
    fn check_as_flux_fills(&mut self, original: &str, file: u32) {
        let (filled, missed) = self.flux.fill_as_flux(original, file);
        let missed = missed.map(|(span, name)| {
            let message = format!(
                "Flux leaves `${{{name}}}` unfilled, since another `}}` follows on its line"
            );
            Mistake::new(span, message)
                .help("give each placeholder a line of its own, outside any `{…}`")
        });
        if let Err(error) = yaml::parse(&filled, file) {
            let message = "Flux refuses a placeholder without a value in a `[…]` or `{…}`";
            let open = Mistake::new(error.span, message).help("give it one with --properties FILE");
            self.forbid_export(missed.clone().unwrap_or(open));
        }
        missed.into_iter().for_each(|mistake| self.warn(InvalidSetting, "", mistake));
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
        let mut help =
            format!("give the values with {env_filter}--properties FILE; defaults stand in");
        if let Some(name) = unresolved.keys().find(|name| name.starts_with("project.")) {
            help += &format!(
                ". `${{{name}}}` is for Maven, which fills it in the copy in `target/classes`"
            );
        }
        let mistake = Mistake::new(first, format!("there is no value for {message}"));
        self.warn(UnresolvedPlaceholder, "", mistake.help(help));
    }

    fn index_by_id(&mut self, root: &mut Node, section: &str) {
        let mut objects = Node::empty_map(root.span);
        for object in root.list_of(section) {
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
            objects.extend([Pair { name: id, key: span, node: object }]);
        }
        root.set(section, objects);
    }
}

/// Where a missing include was sought, and what to do about it.
fn whereabouts(file: &str, is_resource: bool) -> (&'static str, &'static str) {
    let has_drive = file.get(1..3).is_some_and(|it| [":\\", ":/"].contains(&it));
    if file.contains("${") {
        (" (its placeholder has no value)", "give the value with --properties FILE")
    } else if is_resource {
        let help = "put it in `src/main/resources`, or name its folder or jar in a scenario, as \
                    `topology: {resources: […]}`";
        (" on the class path", help)
    } else if Path::new(file).has_root() || has_drive {
        let help = "Flux reads an absolute path on the machine that submits: copy the file to that \
                    path, make the path relative, or add `resource: true` if it is in the jar";
        (" at that absolute path on this machine", help)
    } else {
        (
            "",
            "put it beside the Flux file, or name its folder or jar in a scenario, as \
              `topology: {resources: […]}`",
        )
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
