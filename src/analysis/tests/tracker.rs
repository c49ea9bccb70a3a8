//! The tracker's memory is bounded, and what it cannot follow it does not accuse.

use std::num::NonZeroU64;

use super::Watched;
use crate::analysis::hop::{Cause, Moment, Stage};
use crate::analysis::tracker::{AckKind, Tracker};
use crate::engine::{Delivery, Emission, Event, Loss, Outcome};
use crate::plan::{EdgeIx, StreamIx, TaskIx};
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
        task: TaskIx::new(0),
        stream: StreamIx::new(0),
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
        tracker.send(at, TaskIx::new(1), TupleId(id), &of(1));
    }
    let last = TupleId(MOST_TUPLES as u64 + 1);
    tracker.send(at, TaskIx::new(1), last, &of(2));
    let cause = |tree| tracker.blame(tracker.tree(root(tree)).unwrap(), 0).cause;
    assert_eq!([1, 2].map(cause), [Cause::Queue, Cause::Unfollowed]);
    assert_eq!(tracker.open_hops(tracker.tree(root(1)).unwrap()).count(), MOST_TUPLES);
    assert_eq!(tracker.open_hops(tracker.tree(root(2)).unwrap()).count(), 0);
    assert_eq!(tracker.ack(at, TaskIx::new(1), last, &of(2)), AckKind::Ordinary);
}

#[test]
fn a_tree_lists_its_tuples_in_the_order_sent_whether_or_not_they_are_indexed() {
    let (mut tracker, anchors) =
        (tracker_with_trees(1), Anchors::One(Anchor { root: root(1), edge: 1 }));
    let at = |step| Moment { step, time: 0 };
    for (id, task) in [(1, 1), (2, 2), (3, 1), (4, 2), (5, 1)] {
        tracker.send(at(id), TaskIx::new(task), TupleId(id), &anchors);
    }
    let values = Default::default();
    let first = Delivery {
        id: TupleId(1),
        edge: EdgeIx::new(0),
        stream: StreamIx::new(0),
        source_task: 0,
        values,
        anchors,
    };
    assert!(
        !tracker.execute_and_ack(at(6), TaskIx::new(2), &first)
            && tracker.execute_and_ack(at(6), TaskIx::new(1), &first)
    );
    tracker.observe(
        at(7),
        &Event::Lost { task: TaskIx::new(2), tuple: TupleId(4), cause: Loss::Dropped },
    );
    let open = |it: &Tracker| {
        Vec::from_iter(
            it.open_hops(it.tree(root(1)).unwrap()).map(|hop| (hop.sent.step, hop.stage)),
        )
    };
    let expected = [
        (2, Stage::Queued),
        (3, Stage::Queued),
        (4, Stage::Lost(Loss::Dropped)),
        (5, Stage::Queued),
    ];
    assert_eq!(open(&tracker), expected);
    let (id, outcome) = (0.into(), Outcome::TimedOut);
    tracker.observe(
        at(8),
        &Event::MessageEnded { task: TaskIx::new(0), root: None, id, outcome, age: 0 },
    );
    assert!(tracker.hop(TupleId(5)).is_some());
    assert_eq!(open(&tracker), expected);
}
