//! Wires the checkpoint stream of a stateful topology, which a scenario may have changed.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::scenario::infer::inputs_of;
use crate::scenario::{Node, Resolver};
use crate::topology::{CHECKPOINT_SPOUT, CHECKPOINT_STREAM};

impl Resolver {
    /// As Storm's `TopologyBuilder` does, a bolt gets checkpoints from each bolt that it reads, and
    /// from the checkpoint spout in place of a spout. A bolt that is not Java counts as a spout
    /// here. Its tuples may so fall into a later checkpoint, but their acks wait for that one.
    pub(super) fn wire_checkpoints(&mut self, document: &mut Node) {
        if !self.hosted.components.contains_key(CHECKPOINT_SPOUT) {
            return;
        }
        let mut forwarders = FxHashSet::default();
        for (id, bolt) in document.entries_of_mut("bolts") {
            let Some(streams) = bolt.get_mut("streams") else { continue };
            if !self.hosted.components.contains_key(id) {
                streams.remove(CHECKPOINT_STREAM);
            } else if streams.get(CHECKPOINT_STREAM).is_some() {
                forwarders.insert(id.to_owned());
            }
        }
        for (id, bolt) in document.entries_of_mut("bolts") {
            let Some(span) = bolt.get("inputs").map(|it| it.span) else { continue };
            let is_data = |input: &&Node| input.get_str("stream") != Some(CHECKPOINT_STREAM);
            let data = bolt.items_of("inputs").into_iter().map(|it| it.node).filter(is_data);
            let mut inputs: Vec<_> = data.cloned().collect();
            bolt.set("inputs", Node::list(inputs.clone(), span));
            let senders = inputs_of(bolt).filter(|_| forwarders.contains(id)).map(|input| {
                if forwarders.contains(input.from) { input.from } else { CHECKPOINT_SPOUT }
            });
            inputs.extend(IndexSet::<&str>::from_iter(senders).into_iter().map(|from| {
                let keys = [("from", from), ("stream", CHECKPOINT_STREAM), ("grouping", "all")];
                Node::map(keys.map(|(key, text)| (key, Node::text(text, span))), span)
            }));
            bolt.set("inputs", Node::list(inputs, span));
        }
        if forwarders.is_empty() {
            document.get_mut("spouts").and_then(|spouts| spouts.remove(CHECKPOINT_SPOUT));
            self.hosted.components.remove(CHECKPOINT_SPOUT);
        }
    }
}
