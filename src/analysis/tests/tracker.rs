//! The tracker's time and memory are bounded, and what it cannot follow it does not accuse.

use std::num::NonZeroU64;

use super::Watched;
use crate::analysis::hop::{Cause, Moment, Stage};
use crate::analysis::tracker::{AckKind, Tracker};
use crate::engine::{Delivery, Emission, Event, Loss, Outcome, Slice};
use crate::plan::TaskIx;
use crate::topology::{Anchor, Anchors, FindingCode, RootId, TupleId};

const MOST_TUPLES: usize = 100;
const MOST_TREES: usize = 50;
const BOLT: TaskIx = TaskIx::new(1);
const OTHER_BOLT: TaskIx = TaskIx::new(2);

fn root(number: usize) -> RootId {
    RootId(NonZeroU64::new(number as u64).unwrap())
}

fn tracker_with_trees(trees: usize) -> Tracker {
    let mut tracker = Tracker::new(Watched::bundled("word-count").world.plan(), MOST_TUPLES);
    let (task, stream, values, parents, message_id, direct_task) = Default::default();
    let emission = Emission { task, stream, values, parents, message_id, root: None, direct_task };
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
        tracker.send(at, BOLT, TupleId(id), &of(1));
    }
    let last = TupleId(MOST_TUPLES as u64 + 1);
    tracker.send(at, BOLT, last, &of(2));
    let cause = |tree| tracker.blame(tracker.tree(root(tree)).unwrap(), 0).cause;
    assert_eq!([1, 2].map(cause), [Cause::Queue, Cause::Unfollowed]);
    assert_eq!(tracker.open_hops(tracker.tree(root(1)).unwrap()).count(), MOST_TUPLES);
    assert_eq!(tracker.open_hops(tracker.tree(root(2)).unwrap()).count(), 0);
    assert_eq!(tracker.ack(at, BOLT, last, &of(2)), AckKind::Ordinary);
}

#[test]
fn a_tree_lists_its_tuples_in_the_order_sent_whether_or_not_they_are_indexed() {
    let mut tracker = tracker_with_trees(1);
    let anchors = Anchors::One(Anchor { root: root(1), edge: 1 });
    let at = |step| Moment { step, time: 0 };
    for (id, task) in (1..).zip([BOLT, OTHER_BOLT, BOLT, OTHER_BOLT, BOLT]) {
        tracker.send(at(id), task, TupleId(id), &anchors);
    }
    let (edge, stream, values) = Default::default();
    let first = Delivery { id: TupleId(1), edge, stream, source_task: 0, values, anchors };
    assert!(!tracker.execute_and_ack(at(6), OTHER_BOLT, &first));
    assert!(tracker.execute_and_ack(at(6), BOLT, &first));
    let (queued, cause) = (Stage::Queued, Loss::Dropped);
    tracker.observe(at(7), &Event::Lost { task: OTHER_BOLT, tuple: TupleId(4), cause });
    let open = |it: &Tracker| -> Vec<_> {
        it.open_hops(it.tree(root(1)).unwrap()).map(|hop| (hop.sent.step, hop.stage)).collect()
    };
    let expected = [(2, queued), (3, queued), (4, Stage::Lost(cause)), (5, queued)];
    assert_eq!(open(&tracker), expected);
    let (task, id, outcome) = (TaskIx::new(0), 0.into(), Outcome::TimedOut);
    tracker.observe(at(8), &Event::MessageEnded { task, root: None, id, outcome, age: 0 });
    assert!(tracker.hop(TupleId(5)).is_some());
    assert_eq!(open(&tracker), expected);
}

const REPEATS: u64 = 60_000;

/// The counts of a finding after a bolt's one call has done `action` over and over.
fn counts_after(action: &str, code: FindingCode) -> Vec<u64> {
    let mut run = Watched::on_storm(&format!(
        "name: crowded
spouts:
  source: {{fields: [n], values: [[1]]}}
bolts:
  busy: {{inputs: [source], fields: [n], acking: manual, script: 'for n in 0..{REPEATS} {{ {action}; }}'}}
  sink: {{inputs: [busy]}}"
    ));
    while run.world.counters(run.task("busy")).executed == 0 {
        run.advance(Slice::steps(1));
    }
    let findings = run.findings.current(&run.world).into_iter();
    findings.filter(|it| it.code == code).map(|it| it.count).collect()
}

/// An observer that scanned its step for each event would hang here.
#[test]
fn every_unanchored_emit_and_repeated_ack_of_one_call_is_counted() {
    assert_eq!(counts_after("emit_unanchored([n])", FindingCode::UnanchoredEmit), [REPEATS]);
    assert_eq!(counts_after("ack(input)", FindingCode::DoubleAck), [REPEATS - 1]);
}
