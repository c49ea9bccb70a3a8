//! The orders that a topology inherits from the Java maps that it passes through. Task ids and
//! merges depend on them.
//!
//! Nine or more keys in one bucket make Java resize early or build a tree, which is not modelled.

use crate::plan::NodeIx;
use crate::plan::layout::Wiring;
use crate::topology::{Grouping, Subscription, java_list_hash, java_string_hash};

/// The capacity of `new HashMap<>()`, in which `TopologyBuilder` keeps its components.
pub(in crate::plan) const DEFAULT_CAPACITY: usize = 16;
/// Java's `Boolean.TRUE.hashCode()`, which Thrift mixes in for each field that is set.
const FIELD_IS_SET: i32 = 1231;

/// Keys as they come out of a chain of maps with these initial capacities, each filled by
/// iterating over the one before. A map doubles when it is 3/4 full.
pub(in crate::plan) fn through_maps<T>(
    keys: impl IntoIterator<Item = T>,
    capacities: &[usize],
    hash_code: impl Fn(&T) -> i32,
) -> Vec<T> {
    let mut keys = Vec::from_iter(keys);
    for mut buckets in capacities.iter().map(|capacity| capacity.next_power_of_two()) {
        while keys.len() > buckets * 3 / 4 {
            buckets *= 2;
        }
        keys.sort_by_cached_key(|key| {
            let hash = hash_code(key) as u32;
            (hash ^ (hash >> 16)) as usize & (buckets - 1)
        });
    }
    keys
}

/// The order of task ids on Flink's Storm layer. Thrift's reader asks for twice the size.
pub(super) fn by_task_id(wiring: &Wiring) -> Vec<NodeIx> {
    spouts_then_bolts(wiring, |size| 2 * size)
}

/// The order in which each sweep visits. Java serialization leaves room for one more key.
pub(in crate::plan) fn by_visit(wiring: &Wiring) -> Vec<NodeIx> {
    spouts_then_bolts(wiring, |size| (size * 4 / 3 + 1).max(DEFAULT_CAPACITY))
}

fn spouts_then_bolts(wiring: &Wiring, capacity_of_copy: fn(usize) -> usize) -> Vec<NodeIx> {
    let order = |kind: Vec<NodeIx>| {
        let capacities = [DEFAULT_CAPACITY, capacity_of_copy(kind.len())];
        through_maps(kind, &capacities, |&at| java_string_hash(&wiring.components()[at].id))
    };
    let (spouts, bolts) = wiring.spouts_and_bolts();
    [order(spouts), order(bolts)].concat()
}

/// A bolt's subscriptions in the order in which they are partitioned, and in which they are merged.
pub(in crate::plan) fn inputs(wiring: &Wiring, bolt: NodeIx) -> (Vec<usize>, Vec<usize>) {
    let stream = |&at: &usize| stream_id_hash(&wiring.subscriptions[at]);
    let entry = |at: &usize| stream(at) ^ grouping_hash(&wiring.subscriptions[*at].grouping);
    let size = wiring.inputs[bolt].len();
    let copied = through_maps(wiring.inputs[bolt].clone(), &[DEFAULT_CAPACITY, size], stream);
    let partitioned = through_maps(copied, &[DEFAULT_CAPACITY], entry);
    (partitioned.clone(), through_maps(partitioned, &[size], stream))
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
