//! The orders that Flink's Storm layer inherits from the Java maps a topology passes through.

use super::java_map::MapOrder;
use super::layout::Wiring;
use crate::topology::{Component, Grouping, Subscription, java_list_hash, java_string_hash};

/// Java's `Boolean.TRUE.hashCode()`, which Thrift mixes in for each field that is set.
const FIELD_IS_SET: i32 = 1231;

/// Spouts, then bolts, in the order in which they take task ids.
pub(super) fn by_task_id(wiring: &Wiring<'_>) -> Vec<usize> {
    let hash = |&component: &usize| wiring.id_hash(component);
    let order = |kind| MapOrder::new(kind).through_default(hash).through_thrift(hash).into_vec();
    let (spouts, bolts) = wiring.spouts_and_bolts();
    [order(spouts), order(bolts)].concat()
}

/// Spouts, then bolts, in the order in which each sweep visits them.
pub(super) fn by_visit(wiring: &Wiring<'_>) -> Vec<usize> {
    let hash = |&component: &usize| wiring.id_hash(component);
    let order =
        |kind| MapOrder::new(kind).through_default(hash).through_serialization(hash).into_vec();
    let (spouts, bolts) = wiring.spouts_and_bolts();
    [order(spouts), order(bolts)].concat()
}

/// The positions of a component's streams, in the order in which they are selected.
pub(super) fn streams(component: &Component) -> Vec<usize> {
    let hash = |&stream: &usize| java_string_hash(&component.streams[stream].id);
    MapOrder::new(0..component.streams.len()).through_default(hash).into_vec()
}

/// A bolt's subscriptions in the order in which they are partitioned, and in which they are merged.
pub(super) fn inputs(wiring: &Wiring<'_>, bolt: usize) -> (Vec<usize>, Vec<usize>) {
    let stream = |&at: &usize| stream_id_hash(&wiring.subscriptions[at]);
    let entry = |at: &usize| stream(at) ^ grouping_hash(&wiring.subscriptions[*at].grouping);
    let count = wiring.inputs[bolt].len();
    let declared = MapOrder::new(wiring.inputs[bolt].clone()).through_default(stream);
    let partitioned = declared.through(count, stream).through_default(entry).into_vec();
    let merged = MapOrder::new(partitioned.clone()).through(count, stream).into_vec();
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
