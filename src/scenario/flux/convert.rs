//! Converts a Flux definition to the scenario format.

use std::collections::HashSet;
use std::iter;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

use super::FluxContext;
use super::classes::Object;
use super::definition::Definition;
use super::keys;
use super::placeholders::known_value;
use super::scalars::{from_yaml_1_1, object_from_yaml_1_1};
use crate::scenario::java::edge_id;
use crate::scenario::mistake::Mistake;
use crate::scenario::reader::Pair;
use crate::scenario::resolve::Resolver;
use crate::scenario::settings::WELL_KNOWN;
use crate::scenario::source::Span;
use crate::scenario::yaml::{Kind, Node};
use crate::topology::FindingCode;

const GROUPINGS: [&str; 8] =
    ["SHUFFLE", "FIELDS", "ALL", "GLOBAL", "NONE", "DIRECT", "LOCAL_OR_SHUFFLE", "CUSTOM"];
const SCRIPT_EXTENSIONS: [&str; 10] =
    ["py", "js", "mjs", "cjs", "rb", "sh", "pl", "php", "r", "jar"];

impl Resolver {
    pub(super) fn convert(&mut self, flux: &Definition, context: &FluxContext) -> Node {
        let mut document = Node::empty_map(Span::default());
        if let Some(name) = known_value(flux.name.as_ref()) {
            document.set("name", name.clone());
        }
        let mut config = flux.config.clone();
        let is_well_known = |key: &str| WELL_KNOWN.iter().any(|(name, _)| *name == key);
        config.retain(|key, (_, value)| !is_well_known(key) || known_value(Some(value)).is_some());
        document
            .set("config", from_yaml_1_1(&Node { kind: Kind::Map(Arc::new(config)), ..document }));

        let mut inputs = self.inputs(flux);
        for (name, vertices) in [("spouts", &flux.spouts), ("bolts", &flux.bolts)] {
            let mut section = Node::empty_map(Span::default());
            for (id, node) in vertices {
                let mut entry =
                    self.vertex(id, Object { node, components: &flux.components }, context);
                if let Some(inputs) = inputs.swap_remove(id.as_str()) {
                    entry.set("inputs", Node::list(inputs, node.span));
                }
                section.set_at(id, node.get("id").map_or(node.span, |id| id.span), entry);
            }
            document.set(name, section);
        }
        document
    }

    fn vertex(&mut self, id: &str, object: Object<'_>, context: &FluxContext) -> Node {
        let command = object.shell().and_then(|shell| self.locate_command(id, shell, context));
        let mut entry = match (command, &mut self.java) {
            (Some(command), _) => command,
            (None, Some(java)) => {
                java.vertices.insert(id.to_owned(), object_from_yaml_1_1(object.node));
                self.class(id, object)
            }
            (None, None) => object.known_behaviour().unwrap_or_else(|| self.assumed(id, object)),
        };
        for (key, flux_key) in [("parallelism", "parallelism"), ("tasks", "numTasks")] {
            // Flux's own default for `numTasks` is -1.
            let size = known_value(object.node.get(flux_key));
            if let Some(size) = size.filter(|size| key != "tasks" || size.as_str() != Some("-1")) {
                entry.set(key, from_yaml_1_1(size));
            }
        }
        entry
    }

    fn class(&mut self, id: &str, object: Object<'_>) -> Node {
        let mut entry = Node::empty_map(object.node.span);
        match object.node.get("className") {
            Some(class) => entry.set("class", class.clone()),
            None => {
                self.reader.report(Mistake::new(entry.span, format!("`{id}` has no `className`")));
            }
        }
        entry
    }

    fn assumed(&mut self, id: &str, object: Object<'_>) -> Node {
        let mut entry = self.class(id, object);
        if let Some(window) = object.window() {
            entry.set("window", window);
        } else if object.asks_for_window() {
            let message = format!(
                "the size of the window of `{id}` is not clear, so it is assumed to have none"
            );
            let help = "give it a `window` in a scenario, or give the topology its `jars`";
            self.warn(
                FindingCode::AssumedBehaviour,
                id,
                Mistake::new(entry.span, message).help(help),
            );
        }
        if let Some(fields) = object.kafka_fields() {
            entry.set("streams", Node::map([("default", fields)], entry.span));
        }
        entry
    }

    /// Finds the folder that a command runs in. If its script is nowhere, and the user has not
    /// asked to run it anyway, the component is assumed. `None` leaves it to the jars, which may
    /// hold the script.
    fn locate_command(&mut self, id: &str, mut entry: Node, context: &FluxContext) -> Option<Node> {
        let command = entry.get("command").cloned().unwrap_or(Node::empty_map(entry.span));
        let words: Vec<&str> = command.items().iter().filter_map(Node::as_str).collect();
        let is_script = |word: &&str| {
            let extension = Path::new(word).extension().unwrap_or_default();
            let is_known = SCRIPT_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it));
            is_known && !word.contains(char::is_whitespace)
        };
        let script = words.iter().copied().find(is_script).filter(|_| context.cwd.is_none());
        let found = script.map(|script| (script, context.search.script_folder(script)));
        let folder = match found {
            Some((_, None)) if self.java.is_some() => return None,
            Some((script, None)) if !self.options.exec => {
                let message =
                    format!("`{script}` was not found, so `{id}` is assumed and not started");
                let help = "name its folder in a scenario, as `topology: {resources: […]}`, and pass --exec";
                self.warn(
                    FindingCode::AssumedBehaviour,
                    id,
                    Mistake::new(command.span, message).help(help),
                );
                entry.remove("command");
                entry.set("class", Node::text(words.join(" "), command.span));
                return Some(entry);
            }
            Some((_, Some(folder))) => folder,
            _ => context.cwd.as_ref().unwrap_or(&context.search.beside).clone(),
        };
        let folder = std::path::absolute(folder.join(".")).unwrap_or(folder);
        entry.set("cwd", Node::text(folder.to_string_lossy(), command.span));
        if let Some(env) = &context.env {
            entry.set("env", env.clone());
        }
        Some(entry)
    }

    /// The `inputs` of each bolt.
    fn inputs<'a>(&mut self, flux: &'a Definition) -> IndexMap<&'a str, Vec<Node>> {
        let mut inputs: IndexMap<_, Vec<_>> = IndexMap::new();
        let mut edges = HashSet::new();
        for stream in &flux.streams {
            let input = self.input(stream, flux);
            let edge =
                input.as_ref().zip(stream.get_str("to")).map(|(input, to)| edge_id(to, input));
            if let Some((to, from, id)) = edge.filter(|edge| !edges.insert(edge.clone())) {
                let message = format!(
                    "`{to}` already reads stream `{id}` of `{from}`, and this last grouping holds"
                );
                self.warn(
                    FindingCode::DuplicateDefinition,
                    &to,
                    Mistake::new(stream.span, message).help("keep one"),
                );
            }
            let Some(to) = self.stream_part(stream, "to") else { continue };
            match to.node.as_str().unwrap_or_default() {
                id if flux.bolts.contains_key(id) => inputs.entry(id).or_default().extend(input),
                id => {
                    let mistake =
                        to.mistake(format!("this stream leads to `{id}`, which is not a bolt"));
                    let bolts = flux.bolts.keys().map(String::as_str);
                    self.reader.report_unknown(mistake, id, "bolts", bolts);
                }
            }
        }
        inputs
    }

    fn stream_part<'a>(&mut self, owner: &'a Node, key: &'a str) -> Option<Pair<'a>> {
        let missing = || Mistake::new(owner.span, format!("`{key}` is missing here"));
        let pair = Pair::new("", owner).get(key).filter(|pair| !pair.node.is_null());
        pair.or_else(|| self.reader.refuse(missing()))
    }

    fn input(&mut self, stream: &Node, flux: &Definition) -> Option<Node> {
        let from = self.stream_part(stream, "from");
        let grouping = self.stream_part(stream, "grouping")?;
        let grouping = self.known_keys(grouping, &keys::GROUPING)?;
        let mut input = Node::map([("from", from?.node.clone())], stream.span);
        if let Some(id) = grouping.get("streamId").filter(|id| !id.is_null()) {
            input.set("stream", id.clone());
        }
        let kind = self.stream_part(&grouping, "type")?;
        let name = match known_value(Some(kind.node)) {
            Some(_) => self.reader.choice(kind, "Flux grouping", &GROUPINGS, |name| name)?,
            None => "SHUFFLE",
        };
        let (name, detail) = match name {
            "FIELDS" => match self.stream_part(&grouping, "args")?.node {
                fields if fields.is_list() && fields.items().is_empty() => ("global", None),
                fields
                    if iter::once(fields)
                        .chain(fields.items())
                        .any(|it| known_value(Some(it)).is_none()) =>
                {
                    ("shuffle", None)
                }
                fields => ("fields", Some(("fields", fields.clone()))),
            },
            "CUSTOM" => {
                let node = self.stream_part(&grouping, "customClass")?.node;
                if let Some((java, bolt)) = self.java.as_mut().zip(stream.get_str("to")) {
                    java.groupings.insert(edge_id(bolt, &input), from_yaml_1_1(node));
                }
                match (Object { node, components: &flux.components }).partial_key() {
                    Some(fields) => ("partial_key", Some(("fields", fields))),
                    None => (
                        "custom",
                        Some(("class", self.stream_part(node, "className")?.node.clone())),
                    ),
                }
            }
            other => (other, None),
        };
        input.set("grouping", Node::text(name.to_ascii_lowercase(), kind.node.span));
        detail.into_iter().for_each(|(key, value)| input.set(key, value));
        Some(input)
    }
}
