//! Java code that is at hand: asks a JVM what it declares, and writes that into the document.

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, Datelike};
use serde_json::{Value as Json, json};

use super::{Entry, Mistake, Node, Pair, Reader, Resolver, Scenario, Span, describe};
use crate::components::jvm::{self, Clock, Imported, JavaCode, Launch, Origin};
use crate::plan::Runtime;
use crate::topology::{
    CHECKPOINT_SPOUT, Component, DEFAULT_STREAM, Factory, Grouping, Subscription,
};

/// A bolt, and the component and stream that it reads.
pub(super) type EdgeId = (String, String, String);

/// What runs in a JVM. A scenario rebuilt from a trace knows the ids, but has no code for them.
#[derive(Debug, Default)]
pub(super) struct Hosted {
    pub components: BTreeMap<String, Option<Factory>>,
    pub groupings: BTreeMap<EdgeId, Option<Grouping>>,
    pub code: Option<Arc<JavaCode>>,
}

/// The `jars` of a scenario, and how a Flux file says to construct their classes.
#[derive(Debug, Default)]
pub(super) struct Java {
    pub launch: Launch,
    pub span: Span,
    pub beans: Vec<Node>,
    pub vertices: BTreeMap<String, Node>,
    pub groupings: BTreeMap<EdgeId, Node>,
}

pub(super) fn edge_id(bolt: &str, input: &Node) -> EdgeId {
    let stream = input.get_str("stream").unwrap_or(DEFAULT_STREAM);
    (bolt.to_owned(), input.get_str("from").unwrap_or_default().to_owned(), stream.to_owned())
}

impl Resolver {
    /// The whole topology that a main method or a Flux `topologySource` builds.
    pub fn java_topology(&mut self, origin: &Origin, class: &str, span: Span) -> Option<Node> {
        let imported = self.start_java(origin, class, |_| span)?;
        let mut document = describe::topology(&imported.topology, span);
        document.extend(Node::from_value(&imported.scenario, span).entries());
        self.host_all(&imported, &mut document);
        for Subscription { from, stream, to, grouping } in imported.topology.subscriptions() {
            if matches!(grouping, Grouping::Custom(_)) {
                self.hosted.groupings.insert((to, from, stream), Some(grouping));
            }
        }
        Some(document)
    }

    /// What a scenario replaces is neither constructed nor hosted.
    pub(super) fn forget_class(&mut self, id: &str) {
        self.hosted.components.remove(id);
        self.java.iter_mut().for_each(|java| drop(java.vertices.remove(id)));
    }

    pub(super) fn forget_groupings(&mut self, bolt: &str) {
        self.hosted.groupings.retain(|edge, _| edge.0 != bolt);
        self.java.iter_mut().for_each(|java| java.groupings.retain(|edge, _| edge.0 != bolt));
    }

    /// Constructs every `class` of the document that is not hosted yet, if there are jars.
    pub(super) fn construct_classes(&mut self, document: &mut Node) -> Option<()> {
        let Some(span) = self.java.as_ref().map(|java| java.span) else { return Some(()) };
        let config = document.get("config").cloned().unwrap_or(Node::empty_map(span));
        let mut definition = self.flux_definition(&config);
        let [spouts, bolts] = ["spouts", "bolts"].map(|section| self.vertices(document, section));
        let (edges, groupings): (Vec<_>, Vec<_>) = self.groupings(document).into_iter().unzip();
        let classes = spouts.iter().chain(&bolts).chain(&groupings);
        let classes: Vec<_> = classes.filter_map(|object| object["className"].as_str()).collect();
        if classes.is_empty() {
            return Some(());
        }
        let classes = classes.join(", ");
        (definition["spouts"], definition["bolts"]) = (spouts.into(), bolts.into());
        let class_of = |id: &str| {
            let entry = ["spouts", "bolts"].into_iter().find_map(|it| document.get(it)?.get(id));
            Some(entry?.get("class")?.span)
        };
        let place = |id: Option<&str>| id.and_then(class_of).unwrap_or(span);
        let imported = self.start_java(&Origin::Flux { definition, groupings }, &classes, place)?;
        let checkpoints = imported.topology.components.iter().find(|it| it.id == CHECKPOINT_SPOUT);
        if let Some((spout, spouts)) = checkpoints.zip(document.section("spouts")) {
            spouts.set(CHECKPOINT_SPOUT, describe::component(spout, span));
        }
        self.host_all(&imported, document);
        let groupings = imported.groupings.into_iter().map(Some);
        self.hosted.groupings.extend(edges.into_iter().zip(groupings));
        Some(())
    }

    /// Jars that were built for an older Storm bring its defaults, and JStorm's its runtime.
    pub(super) fn add_old_defaults(&self, document: &mut Node) {
        let old = self.hosted.code.as_ref().and_then(|code| code.old.as_ref());
        let Some((old, &Java { span, .. })) = old.zip(self.java.as_ref()) else { return };
        let defaults = old.defaults.iter().map(|&(key, flag)| (key, Node::plain(flag, span)));
        let defaults = Node::map(defaults, span);
        document.section("config").into_iter().for_each(|stated| stated.fill_from(&defaults));
        if old.is_jstorm()
            && document.list_of("runtimes").is_empty()
            && document.get_str("runtimes").is_none()
        {
            document.set("runtimes", Node::texts([Runtime::JStorm.name()], span));
        }
    }

    fn start_java(
        &mut self,
        origin: &Origin,
        classes: &str,
        place: impl Fn(Option<&str>) -> Span,
    ) -> Option<Imported> {
        self.may_start(format!("java, to run {classes}"))?;
        let imported = jvm::import(&self.java.as_ref()?.launch, origin, self.hosted.code.clone());
        let imported = imported.map_err(|it| Mistake::new(place(it.component()), it.to_string()));
        let imported = self.reader.accept(imported)?;
        self.hosted.code = Some(Arc::clone(&imported.code));
        Some(imported)
    }

    /// Adds what each class declares to its entry, where the scenario does not say otherwise.
    fn host_all(&mut self, imported: &Imported, document: &mut Node) {
        for component @ Component { id, factory, .. } in &imported.topology.components {
            let section = document.get_mut(if component.is_spout() { "spouts" } else { "bolts" });
            let Some(entry) = section.and_then(|section| section.get_mut(id)) else { continue };
            for pair in ["window", "route"].iter().filter_map(|key| entry.entry(key)) {
                let message =
                    format!("`{}` has no effect on `{id}`, whose real class runs", pair.name);
                self.reader.report(Mistake::new(pair.key, message).help("remove it"));
            }
            describe::add_declarations(entry, component);
            match imported.commands.get(id) {
                Some(command) => describe::set_command(entry, command),
                None => drop(self.hosted.components.insert(id.clone(), Some(factory.clone()))),
            }
        }
    }

    pub(super) fn flux_definition(&mut self, config: &Node) -> Json {
        let beans = self.java.iter().flat_map(|java| &java.beans);
        let components: Json = beans.map(|bean| self.reader.json(bean)).collect();
        json!({"config": self.reader.json(config), "components": components, "spouts": [], "bolts": []})
    }

    fn vertices(&mut self, document: &Node, section: &str) -> Vec<Json> {
        let vertex = |Pair { name: id, key: span, node: entry }: Pair<'_>| {
            let class =
                entry.get_str("class").filter(|_| !self.hosted.components.contains_key(id))?;
            let stated = self.java.as_ref()?.vertices.get(id).cloned();
            let mut object = stated.unwrap_or(Node::empty_map(span));
            object.set("id", Node::text(id, span));
            object.set("className", Node::text(class, span));
            let args = entry.items_of("args").into_iter().map(|arg| arg.node.clone());
            object.set("constructorArgs", entry.get("args").map(|_| Node::list(args, span)));
            Some(self.reader.json(&object))
        };
        document.entries_of(section).filter_map(vertex).collect()
    }

    fn groupings(&mut self, document: &Node) -> Vec<(EdgeId, Json)> {
        let mut groupings = Vec::new();
        for Pair { name: id, key: span, node: bolt } in document.entries_of("bolts") {
            for input in bolt.items_of("inputs") {
                let edge = edge_id(id, input.node);
                let is_new = !self.hosted.groupings.contains_key(&edge);
                let Some(class) = input.node.get_str("class").filter(|_| is_new) else { continue };
                let stated = self.java.as_ref().and_then(|java| java.groupings.get(&edge));
                let mut object = stated.cloned().unwrap_or(Node::empty_map(span));
                for (key, text) in [("className", class), ("stream", &edge.2)] {
                    object.set(key, Node::text(text, span));
                }
                groupings.push((edge, self.reader.json(&object)));
            }
        }
        groupings
    }
}

impl Scenario {
    /// Whether a JUnit test's own code gives the input and the verdict.
    pub(crate) fn is_junit_test(&self) -> bool {
        self.java.as_ref().is_some_and(|code| code.is_test())
    }

    /// JStorm for its jars, and otherwise Storm.
    pub(crate) fn built_for(&self) -> Runtime {
        let old = self.java.as_ref().and_then(|code| code.old.as_ref());
        if old.is_some_and(|it| it.is_jstorm()) { Runtime::JStorm } else { Runtime::Storm }
    }
}

impl Reader {
    /// The top-level `clock` and `epoch`.
    pub(super) fn clock(&mut self, root: &Entry<'_>) -> Clock {
        let is_wall = self.optional(root, "clock", |reader, pair| {
            reader.choice(pair, "clock", &[false, true], |it| if it { "wall" } else { "virtual" })
        });
        Clock {
            is_wall: is_wall.unwrap_or(false),
            epoch_ms: self.optional(root, "epoch", Self::epoch),
        }
    }

    fn epoch(&mut self, pair: Pair<'_>) -> Option<i64> {
        let date = pair.node.as_str().and_then(|it| DateTime::parse_from_rfc3339(it).ok());
        // Java's clocks count nanoseconds in 64 bits, and need room to run.
        let date = date.filter(|it| (1900..2200).contains(&it.year()));
        let wanted = "a date and time between 1900 and 2200, such as 2024-01-01T00:00:00Z";
        date.map(|it| it.timestamp_millis()).or_else(|| self.refuse(pair.wants(wanted)))
    }
}
