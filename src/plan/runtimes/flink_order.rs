//! The orders that Flink's Storm layer inherits from the Java maps a topology passes through.

use super::java_map::MapOrder;
use crate::plan::layout::Wiring;
use crate::topology::{Component, Grouping, Subscription, java_list_hash, java_string_hash};

/// Java's `Boolean.TRUE.hashCode()`, which Thrift mixes in for each field that is set.
const FIELD_IS_SET: i32 = 1231;

/// Spouts, then bolts, in the order in which they take task ids.
pub(super) fn by_task_id(wiring: &Wiring<'_>) -> Vec<usize> {
    let hash = |&component: &usize| wiring.id_hash(component);
    let order = |kind| MapOrder::new(kind, hash).through_thrift(hash).keys;
    let (spouts, bolts) = wiring.spouts_and_bolts();
    [order(spouts), order(bolts)].concat()
}

/// Spouts, then bolts, in the order in which each sweep visits them.
pub(in crate::plan) fn by_visit(wiring: &Wiring<'_>) -> Vec<usize> {
    let hash = |&component: &usize| wiring.id_hash(component);
    let order = |kind| MapOrder::new(kind, hash).through_serialization(hash).keys;
    let (spouts, bolts) = wiring.spouts_and_bolts();
    [order(spouts), order(bolts)].concat()
}

/// The positions of a component's streams, in the order in which they are selected.
pub(super) fn streams(component: &Component) -> Vec<usize> {
    let hash = |&stream: &usize| java_string_hash(&component.streams[stream].id);
    MapOrder::new(0..component.streams.len(), hash).keys
}

/// A bolt's subscriptions in the order in which they are partitioned, and in which they are merged.
pub(in crate::plan) fn inputs(wiring: &Wiring<'_>, bolt: usize) -> (Vec<usize>, Vec<usize>) {
    let stream = |&at: &usize| stream_id_hash(&wiring.subscriptions[at]);
    let entry = |at: &usize| stream(at) ^ grouping_hash(&wiring.subscriptions[*at].grouping);
    let count = wiring.inputs[bolt].len();
    let copied = MapOrder::new(wiring.inputs[bolt].clone(), stream).through(count, stream);
    let partitioned = MapOrder::new(copied.keys, entry);
    let (partitioned, merged) = (partitioned.keys.clone(), partitioned.through(count, stream).keys);
    (partitioned, merged)
}

/// The hash of a Thrift `GlobalStreamId`.
fn stream_id_hash(subscription: &Subscription) -> i32 {
    let [component, stream] =
        [&subscription.from, &subscription.stream].map(|id| java_string_hash(id));
    java_list_hash([FIELD_IS_SET, component, FIELD_IS_SET, stream])
}

/// The hash of a Thrift `Grouping`: its class, the number of the field that is set, and its value.
fn grouping_hash(grouping: &Grouping) -> i32 {
    let field_number = match grouping {
        Grouping::Fields(_) | Grouping::Global => 1,
        Grouping::Shuffle => 2,
        Grouping::All => 3,
        Grouping::None => 4,
        Grouping::Direct => 5,
        Grouping::PartialKey(_) | Grouping::Custom(_) => 7,
        Grouping::LocalOrShuffle => 8,
    };
    let fields = java_list_hash(grouping.key_fields().iter().map(|field| java_string_hash(field)));
    java_list_hash([java_string_hash("org.apache.storm.generated.Grouping"), field_number, fields])
}
