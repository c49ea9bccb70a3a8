//! The tracker's memory is bounded, and what it cannot follow it does not accuse.

use std::num::NonZeroU64;

use super::Watched;
use crate::analysis::hop::{Cause, Moment};
use crate::analysis::tracker::{AckKind, Tracker};
use crate::engine::Emission;
use crate::topology::{Anchor, Anchors, RootId, TupleId};

const MOST_TUPLES: usize = 100;
const MOST_TREES: usize = 50;

fn root(number: usize) -> RootId {
    RootId(NonZeroU64::new(number as u64).unwrap())
}

fn tracker_with_trees(trees: usize) -> Tracker {
    let mut tracker = Tracker::new(Watched::bundled("word-count").world.plan(), MOST_TUPLES);
    let (values, parents) = Default::default();
    let emission = Emission {
        task: 0,
        stream: 0,
        values,
        parents,
        message_id: None,
        root: None,
        direct_task: None,
    };
    (1..=trees).for_each(|number| tracker.start_tree(Moment::default(), root(number), &emission));
    tracker
}

#[test]
fn the_oldest_trees_are_the_ones_followed() {
    let tracker = tracker_with_trees(MOST_TREES + 1);
    assert_eq!(tracker.pending().count(), MOST_TREES);
    assert!(tracker.tree(root(1)).is_some() && tracker.tree(root(MOST_TREES + 1)).is_none());
}

#[test]
fn a_tuple_without_room_marks_its_tree_and_may_be_acked() {
    let (mut tracker, at) = (tracker_with_trees(2), Moment::default());
    let of = |tree| Anchors::One(Anchor { root: root(tree), edge: 1 });
    for id in 1..=MOST_TUPLES as u64 {
        tracker.send(at, 1, TupleId(id), &of(1));
    }
    let last = TupleId(MOST_TUPLES as u64 + 1);
    tracker.send(at, 1, last, &of(2));
    let cause = |tree| tracker.blame(tracker.tree(root(tree)).unwrap(), 0).cause;
    assert_eq!([1, 2].map(cause), [Cause::Queue, Cause::Unfollowed]);
    assert_eq!(tracker.open_hops(tracker.tree(root(1)).unwrap()).count(), MOST_TUPLES);
    assert_eq!(tracker.open_hops(tracker.tree(root(2)).unwrap()).count(), 0);
    assert_eq!(tracker.ack(at, 1, last, &of(2)), AckKind::Ordinary);
}
