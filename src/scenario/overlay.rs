//! Lays a scenario's own entries over an imported topology.

use rustc_hash::FxHashSet;

use super::infer::{infer_streams, inputs_of};
use super::keys;
use super::mistake::{Mistake, closest};
use super::resolve::Resolver;
use super::source::Span;
use super::yaml::Node;
use crate::topology::{DEFAULT_STREAM, FindingCode};

impl Resolver {
    pub(super) fn overlay(&mut self, mut document: Node, own: &Node) -> Option<Node> {
        let mut imported: FxHashSet<String> =
            document.components().map(|(id, ..)| id.into()).collect();
        let own_bolts = own.entries_of("bolts").map(|(_, _, bolt)| bolt);
        let read: FxHashSet<&str> = own_bolts.flat_map(inputs_of).map(|edge| edge.from).collect();
        for (key, span, value) in own.entries() {
            match key {
                "topology" => {}
                "spouts" | "bolts"
                    if !imported.is_empty() && (value.is_map() || value.is_null()) =>
                {
                    for (id, span, entry) in value.entries() {
                        let is_wired =
                            entry.get("inputs").is_some() || (key == "spouts" && read.contains(id));
                        if is_wired
                            || imported.contains(id)
                            || !self.is_typo(&document, key, (id, span), &imported)
                        {
                            self.override_component(&mut document, key, (id, span), entry);
                        }
                    }
                }
                _ => merge_key(&mut document, (key, span), value),
            }
        }
        self.drop_unconnected_bolts(&mut document, own);
        self.construct_classes(&mut document)?;
        imported.retain(|id| !self.hosted.components.contains_key(id));
        infer_streams(&mut document, &imported);
        Some(document)
    }

    /// Added as a new component, a misspelt override would leave the real one running.
    fn is_typo(
        &mut self,
        document: &Node,
        section: &str,
        (id, span): (&str, Span),
        imported: &FxHashSet<String>,
    ) -> bool {
        let ids = document.entries_of(section).map(|(id, ..)| id);
        let Some(meant) = closest(id, ids.filter(|id| imported.contains(*id))) else {
            return false;
        };
        let message = format!("the imported topology has no `{id}`, and nothing connects to it");
        self.reader.report(Mistake::new(span, message).help(format!("did you mean `{meant}`?")));
        true
    }

    fn override_component(
        &mut self,
        document: &mut Node,
        section: &str,
        (id, span): (&str, Span),
        own: &Node,
    ) {
        let other = if section == "spouts" { "bolts" } else { "spouts" };
        if document.get(other).is_some_and(|components| components.get(id).is_some()) {
            let mistake = Mistake::new(span, format!("`{id}` is one of the topology's {other}"));
            return self.reader.report(mistake.help(format!("move this entry under `{other}`")));
        }
        let Some(components) = document.section(section) else { return };
        let has_behaviour = keys::BEHAVIOURS.iter().any(|key| own.get(key).is_some());
        match components.get_mut(id) {
            Some(component) if own.is_map() || own.is_null() => {
                if has_behaviour {
                    remove_behaviour(component);
                    self.forget_class(id);
                }
                if own.get("inputs").is_some() {
                    self.forget_groupings(id);
                }
                replace_default_stream(component, own);
                own.entries().for_each(|(key, span, it)| merge_key(component, (key, span), it));
            }
            None if !has_behaviour && own.get("inputs").is_none() => {
                let message = format!(
                    "the imported topology has no `{id}`, and this entry has neither inputs nor a behaviour"
                );
                let ids = components.entries().map(|(id, ..)| id);
                self.reader.report_unknown(Mistake::new(span, message), id, section, ids);
            }
            _ => components.set_at(id, span, own.clone()),
        }
    }

    /// Flux builds only the bolts that a stream leads to.
    fn drop_unconnected_bolts(&mut self, document: &mut Node, own: &Node) {
        let is_flux = own.get("topology").is_none_or(|import| import.get("flux").is_some())
            && self.hosted.code.is_none();
        let Some(bolts) = document.get_mut("bolts").filter(|_| is_flux) else { return };
        let inputs = bolts.entries().flat_map(|(_, _, bolt)| inputs_of(bolt));
        let read: FxHashSet<String> = inputs.map(|input| input.from.to_owned()).collect();
        let Some(bolts) = bolts.entries_mut() else { return };
        bolts.retain(|id, (span, bolt)| {
            let is_named = own.get("bolts").is_some_and(|bolts| bolts.get(id).is_some());
            let stays = bolt.get("inputs").is_some() || is_named || read.contains(id.as_str());
            if !stays {
                let mistake = Mistake::new(
                    *span,
                    format!("no stream leads to `{id}`, so Flux leaves it out"),
                );
                self.warn(
                    FindingCode::BoltWithoutInput,
                    id,
                    mistake.help("add a stream to it, or remove it"),
                );
            }
            stays
        });
    }
}

/// `config` and `streams` combine entry by entry; any other key replaces.
fn merge_key(owner: &mut Node, (key, span): (&str, Span), value: &Node) {
    let combines = matches!(key, "config" | "streams") && (value.is_map() || value.is_null());
    match owner.get_mut(key).filter(|_| combines) {
        Some(map) => value.entries().for_each(|(key, span, it)| map.set_at(key, span, it.clone())),
        None => owner.set_at(key, span, value.clone()),
    }
}

/// Imports declare the default stream under `streams`, where `fields` must not meet it.
fn replace_default_stream(component: &mut Node, own: &Node) {
    if let Some(streams) = component.get_mut("streams").filter(|_| own.get("fields").is_some()) {
        streams.remove(DEFAULT_STREAM);
    }
}

/// Removes a component's behaviour and the keys that go with it.
pub(super) fn remove_behaviour(component: &mut Node) {
    let companions = keys::COMPANIONS.iter().flat_map(|(names, _)| names.iter());
    for key in keys::BEHAVIOURS.iter().chain(companions) {
        component.remove(key);
    }
}
