//! Reads Flux, Storm's own YAML format, into the scenario format.

mod classes;
mod context;
mod convert;
mod definition;
mod keys;
mod objects;
mod placeholders;
pub(super) mod properties;
mod scalars;
mod types;

use super::{Mistake, Node, Resolver, Span};
use crate::components::jvm::Origin;
use crate::topology::FindingCode;
pub(super) use context::FluxContext;

/// Tells Flux from a scenario by content, even if it has mistakes.
pub(super) fn is_flux(text: &str) -> bool {
    const OWN_KEYS: [&str; 4] = ["includes", "components", "streams", "topologySource"];
    let has_class_names = text.contains("className");
    if !has_class_names && !OWN_KEYS.iter().any(|key| text.contains(key)) {
        return false;
    }
    let Ok((document, _)) = placeholders::parse(text, 0) else {
        let mut keys = text.lines().filter_map(|line| line.split(':').next());
        return has_class_names || keys.any(|key| OWN_KEYS.contains(&key));
    };
    let root = document.root;
    let sections = || ["spouts", "bolts"].into_iter().filter_map(|section| root.get(section));
    let is_scenario = sections().any(Node::is_map) || root.get("topology").is_some();
    let has_own_key = OWN_KEYS.iter().any(|key| root.get(key).is_some());
    !is_scenario && (has_own_key || (has_class_names && sections().any(Node::is_list)))
}

impl Resolver {
    /// The topology of a Flux file, as a scenario without the fields that only its edges reveal.
    pub(super) fn flux(&mut self, name: &str, text: &str) -> Option<Node> {
        let definition = self.definition(name, text)?;
        self.check_objects(&definition);
        let whole = Span::whole(self.flux.main_file?);
        if definition.get("name").is_none() {
            let mistake = Mistake::new(whole, "Storm refuses a Flux topology without a `name`");
            self.reject(FindingCode::InvalidSetting, "", mistake.help("give it one"));
        }
        if let Some(java) = &mut self.java {
            let beans = definition.entries_of("components");
            java.beans = beans.map(|it| scalars::object_from_yaml_1_1(it.node)).collect();
        }
        let document = self.convert(&definition);
        if let Some((source, _)) =
            definition.entry("topologySource").zip(definition.components().next())
        {
            let mistake =
                Mistake::new(source.key, "it has spouts or bolts beside its `topologySource`");
            self.flux_refuses(mistake.help("remove one or the other"));
        }
        match definition.get("topologySource") {
            Some(source) => self.built_in_java(name, source, document),
            None => Some(document),
        }
    }

    /// The topology of a `topologySource`, with the name and the settings of its Flux file.
    fn built_in_java(&mut self, name: &str, source: &Node, stated: Node) -> Option<Node> {
        let class = source.get_str("className");
        if self.java.is_none() {
            let class = class.unwrap_or("a class");
            let message = format!("this file leaves its topology to the Java code of `{class}`");
            let help = format!(
                "it needs that code and a JDK: write a scenario with \
                 `topology: {{flux: {name}, jars: […]}}`, and pass --exec"
            );
            return self.reader.refuse(Mistake::new(source.span, message).help(help));
        }
        let mut definition = self.flux_definition(stated.get("config")?);
        definition["topologySource"] = self.reader.json(&scalars::object_from_yaml_1_1(source));
        let origin = Origin::Flux { definition, groupings: Vec::new() };
        let mut document = self.java_topology(&origin, class.unwrap_or_default(), source.span)?;
        document.extend(stated.entries().filter(|it| matches!(it.name, "name" | "config")));
        Some(document)
    }
}
