//! Lays a scenario's own entries over an imported topology.

mod checkpoints;
mod set;

use rustc_hash::FxHashSet;

use super::infer::{infer_streams, inputs_of};
use super::{Mistake, Node, Pair, Resolver, closest, keys};
use crate::topology::{CHECKPOINT_SPOUT, DEFAULT_STREAM, FindingCode, is_of_trident};

impl Resolver {
    pub(super) fn overlay(&mut self, mut document: Node, own: &Node) -> Option<Node> {
        let mut imported: FxHashSet<String> =
            document.components().map(|it| it.name.into()).collect();
        let own_inputs = own.entries_of("bolts").flat_map(|bolt| inputs_of(bolt.node));
        let read: FxHashSet<&str> = own_inputs.map(|edge| edge.from).collect();
        for pair in own.entries().filter(|pair| pair.name != "topology") {
            let Pair { name: section, node, .. } = pair;
            if !matches!(section, "spouts" | "bolts") || imported.is_empty() || !node.may_be_map() {
                merge_key(&mut document, pair);
                continue;
            }
            for entry in node.entries() {
                let is_read = section == "spouts" && read.contains(entry.name);
                let is_meant =
                    is_read || entry.get("inputs").is_some() || imported.contains(entry.name);
                let ids = document.entries_of(section).map(|it| it.name);
                let ids = ids.filter(|id| imported.contains(*id));
                // Added as a new component, a misspelt override would leave the real one running.
                match (!is_meant).then(|| closest(entry.name, ids)).flatten() {
                    Some(meant) => self.reader.report(misspelt(entry, meant)),
                    None => self.override_component(&mut document, section, entry),
                }
            }
        }
        // Before any class is constructed, since a flag may replace one or give it `args`.
        self.apply_set(&mut document);
        self.drop_unconnected_bolts(&mut document, own);
        self.construct_classes(&mut document)?;
        self.wire_checkpoints(&mut document);
        self.add_old_defaults(&mut document);
        imported.retain(|id| !self.hosted.components.contains_key(id));
        infer_streams(&mut document, &imported);
        Some(document)
    }

    fn override_component(&mut self, document: &mut Node, section: &str, entry: Pair<'_>) {
        let Pair { name: id, key: span, node: own } = entry;
        let other = if section == "spouts" { "bolts" } else { "spouts" };
        if document.get(other).is_some_and(|components| components.get(id).is_some()) {
            let mistake = Mistake::new(span, format!("`{id}` is one of the topology's {other}"));
            return self.reader.report(mistake.help(format!("move this entry under `{other}`")));
        }
        let Some(components) = document.section(section) else { return };
        let has_behaviour = keys::BEHAVIOURS.iter().any(|key| own.get(key).is_some());
        match components.get_mut(id) {
            Some(component)
                if (has_behaviour || own.get("inputs").is_some())
                    && self.hosted.components.contains_key(id)
                    && (id == CHECKPOINT_SPOUT
                        || is_of_trident(
                            id,
                            component.entries_of("streams").map(|it| it.name),
                        )) =>
            {
                let message = format!(
                    "`{id}` is part of Storm's own coordination, and cannot be replaced or rewired"
                );
                let help = "give it only `parallelism`, `latency` or `config`; to feed Trident, use `kafka`, `drpc` or `run_main`";
                self.reader.report(Mistake::new(span, message).help(help));
            }
            Some(component) if own.may_be_map() => {
                if has_behaviour {
                    remove_behaviour(component);
                    self.forget_class(id);
                }
                if own.get("inputs").is_some() {
                    self.forget_groupings(id);
                }
                // Imports declare the default stream under `streams`, which `fields` replaces.
                if let Some((streams, _)) = component.get_mut("streams").zip(own.get("fields")) {
                    streams.remove(DEFAULT_STREAM);
                }
                own.entries().for_each(|pair| merge_key(component, pair));
            }
            None if !has_behaviour && own.get("inputs").is_none() => {
                let message = format!(
                    "the imported topology has no `{id}`, and this entry has neither inputs nor a behaviour"
                );
                let ids = components.entries().map(|it| it.name);
                self.reader.report_unknown(Mistake::new(span, message), id, section, ids);
            }
            _ => components.extend([entry]),
        }
    }

    /// Flux builds only the bolts that a stream leads to.
    fn drop_unconnected_bolts(&mut self, document: &mut Node, own: &Node) {
        let is_flux = own.get("topology").is_none_or(|import| import.get("flux").is_some())
            && self.hosted.code.is_none();
        let inputs = document.entries_of("bolts").flat_map(|bolt| inputs_of(bolt.node));
        let read: FxHashSet<String> = inputs.map(|input| input.from.to_owned()).collect();
        let bolts = document.get_mut("bolts").filter(|_| is_flux);
        let Some(bolts) = bolts.and_then(Node::entries_mut) else { return };
        bolts.retain(|id, (span, bolt)| {
            let is_named = own.get("bolts").is_some_and(|bolts| bolts.get(id).is_some());
            let stays = bolt.get("inputs").is_some() || is_named || read.contains(id.as_str());
            if !stays {
                let message = format!("no stream leads to `{id}`, so Flux leaves it out");
                let mistake = Mistake::new(*span, message).help("add a stream to it, or remove it");
                self.warn(FindingCode::BoltWithoutInput, id, mistake);
            }
            stays
        });
    }
}

/// `config` and `streams` combine entry by entry; any other key replaces.
fn merge_key(owner: &mut Node, pair: Pair<'_>) {
    let combines = matches!(pair.name, "config" | "streams") && pair.node.may_be_map();
    match owner.get_mut(pair.name).filter(|_| combines) {
        Some(map) => map.extend(pair.node.entries()),
        None => owner.extend([pair]),
    }
}

fn misspelt(Pair { name, key, .. }: Pair<'_>, meant: &str) -> Mistake {
    let message = format!("the imported topology has no `{name}`, and nothing connects to it");
    Mistake::new(key, message).help(format!("did you mean `{meant}`?"))
}

/// Removes a component's behaviour and the keys that go with it.
pub(super) fn remove_behaviour(component: &mut Node) {
    let companions = keys::COMPANIONS.iter().flat_map(|(names, _)| names.iter());
    for key in keys::BEHAVIOURS.iter().chain(companions) {
        component.remove(key);
    }
}
