//! Questions about the events of one step.

use crate::engine::{Control, Delivery, Event, Step};
use crate::plan::{EdgeIx, ExecutorIx, Plan, Role, StreamIx, TaskIx};
use crate::topology::{Anchors, RootId, Tuple, TupleId, Values};
pub(super) use crate::trace::tuple_of;
use crate::trace::{prompted_task, target_of};

/// A copy of an emit, put into a task's queue.
#[derive(Clone, Copy)]
pub(super) struct SentTuple<'a> {
    pub id: TupleId,
    pub from: TaskIx,
    pub to: TaskIx,
    pub edge: EdgeIx,
    pub stream: StreamIx,
    pub values: &'a Values,
    /// The emit, or what a relay took.
    pub source: &'a Event,
}

pub(super) fn sent_tuples(events: &[Event]) -> impl Iterator<Item = SentTuple<'_>> {
    let mut latest = None;
    events.iter().filter_map(move |event| {
        let Event::Sent { from, to, edge, tuple: id, .. } = *event else {
            latest = payload(event).map(|payload| (event, payload)).or(latest);
            return None;
        };
        let (source, (stream, values)) = latest?;
        Some(SentTuple { id, from, to, edge, stream, values, source })
    })
}

/// What the `Sent`s after this event are copies of: an emit, or what a relay took.
#[inline]
pub(super) fn payload(event: &Event) -> Option<(StreamIx, &Values)> {
    match event {
        Event::Emitted(emit) => Some((emit.stream, &emit.values)),
        Event::Executed { tuple, .. } => Some((tuple.stream, &tuple.values)),
        _ => None,
    }
}

/// Values as a condition sees them in `input`.
pub(super) fn as_input(plan: &Plan, stream: StreamIx, from: TaskIx, values: &Values) -> Tuple {
    Tuple::detached(plan.streams[stream], plan.tasks[from].id.unwrap_or(0), values.clone())
}

/// The task that a step is about. A timer of a whole executor counts for its first task.
pub(super) fn task_of(plan: &Plan, step: &Step, events: &[Event]) -> Option<TaskIx> {
    let named = events.iter().find_map(|event| prompted_task(event).or(target_of(event).0));
    named.or_else(|| Some(plan.executors[step.executor?].tasks.start))
}

/// The spout messages whose trees an event changes.
pub(super) fn roots_of(event: &Event) -> impl Iterator<Item = RootId> {
    let (root, anchors) = match event {
        Event::AckerUpdated { root, .. } | Event::SpoutNotified { root, .. } => (Some(*root), None),
        Event::MessageEnded { root, .. } => (*root, None),
        Event::Executed { tuple: Delivery { anchors, .. }, .. }
        | Event::Sent { anchors, .. }
        | Event::Acked { anchors, .. }
        | Event::Failed { anchors, .. } => (None, Some(anchors)),
        _ => (None, None),
    };
    anchors.into_iter().flat_map(Anchors::as_slice).map(|anchor| anchor.root).chain(root)
}

/// Whether a step only serves the acking protocol, unseen by any user code.
pub(super) fn is_acker_traffic(plan: &Plan, step: &Step, events: &[Event]) -> bool {
    let is_acker =
        |executor: ExecutorIx| plan.nodes[plan.executors[executor].node].role == Role::Acker;
    let is_bookkeeping = |event: &Event| {
        matches!(
            event,
            Event::RotationDue | Event::Rotated | Event::Flushed | Event::SpoutNotified { .. }
        )
    };
    step.executor.is_some_and(is_acker) || events.iter().all(is_bookkeeping)
}

/// The end of a run shares the number of its last step, and is no step of its own.
pub(super) fn is_end(events: &[Event]) -> bool {
    matches!(events.first(), Some(Event::Control(Control::Finish(_))))
}
