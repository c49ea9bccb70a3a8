//! What has travelled over each edge, and what still waits at its end.

use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::{Moment, Stage, TupleRecord};
use crate::debugger::steps::payload;
use crate::engine::{Event, Fault, Micros};
use crate::plan::{EdgeIx, Plan, StreamIx, TaskIx};
use crate::topology::{TupleId, Values};

/// The edges share this many remembered tuples, within the two bounds below.
const ROWS_IN_ALL: usize = 8_000;
const FEWEST_ROWS: usize = 50;
const MOST_ROWS: usize = 2_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct EdgeCounts {
    pub sent: u64,
    /// Neither executed nor lost yet.
    pub queued: u64,
}

/// A tuple on an edge.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TupleRow {
    pub id: TupleId,
    /// The step that sent it.
    pub step: u64,
    pub from: TaskIx,
    pub to: TaskIx,
    pub edge: EdgeIx,
    pub stream: StreamIx,
    pub values: Values,
    pub stage: Stage,
}

impl TupleRow {
    pub(super) fn of(record: &TupleRecord) -> Self {
        let TupleRecord { id, from, edge, stream, hop, .. } = *record;
        let values = record.values.clone();
        Self { id, step: hop.sent.step, from, to: hop.task, edge, stream, values, stage: hop.stage }
    }
}

#[derive(Clone, Default)]
pub(in crate::debugger) struct Edge {
    pub counts: EdgeCounts,
    /// Its latest tuples, as they were when sent.
    pub rows: VecDeque<TupleRow>,
    /// The last stretch of steps in which it had more tuples than were kept. Replaying that stretch
    /// gives all the rows up to its end. A quiet edge never has one.
    skipped: Option<Range<u64>>,
    /// The count of sent tuples at which it stops keeping rows in this slice.
    keeps_until: u64,
    /// Whether a fault may hit its tuples, which the log then quotes.
    has_fault: bool,
}

impl Edge {
    /// The steps that must be replayed to complete its rows.
    pub fn gap(&self) -> Option<Range<u64>> {
        self.skipped.clone().filter(|gap| self.rows.front().is_none_or(|row| row.step <= gap.end))
    }

    /// Completes its rows from the same edge at `step`, which is not before the end of the gap.
    pub fn fill_gap(&mut self, earlier: &Self, step: u64) {
        let capacity = self.rows.len().max(earlier.rows.len());
        self.rows.retain(|row| row.step > step);
        let missing = earlier.rows.iter().rev().take(capacity - self.rows.len());
        missing.for_each(|row| self.rows.push_front(row.clone()));
        self.skipped = None;
    }
}

/// Tuples that wait for a task one behind the other, and that one task sent over one edge at one
/// time. On threads that is most of a turn, so a queue of these stays short.
#[derive(Clone)]
pub(in crate::debugger) struct Batch {
    from: TaskIx,
    pub edge: EdgeIx,
    /// When its first tuple was sent.
    pub sent: Moment,
    pub count: u64,
    /// A sender's ids rise, so these span the batch, along with what went to other tasks.
    first: TupleId,
    last: TupleId,
    /// Only on an edge that has a fault, where each tuple is a batch.
    pub values: Option<Box<Values>>,
}

impl Batch {
    #[inline]
    pub fn spans(&self, id: TupleId) -> bool {
        self.first <= id && id <= self.last
    }
}

#[derive(Clone)]
pub(in crate::debugger) struct Traffic {
    pub edges: Vec<Edge>,
    /// By task, oldest first.
    pub queues: Vec<VecDeque<Batch>>,
    /// The tuples that have left their queue for a call with a `latency`.
    in_call: FxHashMap<TupleId, Batch>,
    /// The tuple that was last noted, or that ended its batch.
    last_taken: Option<(TupleId, Batch)>,
    rows_per_edge: usize,
    slice_began: u64,
}

impl Traffic {
    pub(super) fn new(plan: &Plan, faults: &[Fault]) -> Self {
        let edge = |edge: &crate::plan::Edge| Edge {
            has_fault: faults.iter().any(|fault| fault.at == plan.nodes[edge.to].name),
            ..Edge::default()
        };
        let mut traffic = Self {
            edges: plan.edges.iter().map(edge).collect(),
            queues: vec![VecDeque::new(); plan.tasks.len()],
            in_call: FxHashMap::default(),
            last_taken: None,
            rows_per_edge: 0,
            slice_began: 0,
        };
        traffic.begin_slice(0, 0, false);
        traffic
    }

    pub(super) fn begin_slice(&mut self, step: u64, halvings: u32, samples: bool) {
        let usual = (ROWS_IN_ALL / self.edges.len().max(1)).clamp(FEWEST_ROWS, MOST_ROWS);
        (self.rows_per_edge, self.slice_began) = ((usual >> halvings).max(8), step);
        for edge in &mut self.edges {
            edge.rows.drain(..edge.rows.len().saturating_sub(self.rows_per_edge));
            edge.keeps_until =
                if samples { edge.counts.sent + self.rows_per_edge as u64 } else { u64::MAX };
        }
    }

    /// The batch of a tuple that waits for `task`, or is in its call.
    pub fn waiting(&self, task: TaskIx, id: TupleId) -> Option<&Batch> {
        self.in_call.get(&id).or_else(|| self.queues[task].iter().find(|it| it.spans(id)))
    }

    /// The batch of a tuple that the latest step took, if it was noted or alone in its batch.
    pub fn taken(&self, id: TupleId) -> Option<&Batch> {
        self.last_taken.as_ref().filter(|it| it.0 == id).map(|it| &it.1)
    }

    /// Remembers, before it is taken, the tuple that a step is about.
    pub(super) fn note(&mut self, task: TaskIx, id: TupleId) {
        self.last_taken = self.waiting(task, id).map(|batch| (id, batch.clone()));
    }

    /// Returns when the tuple was sent.
    pub(super) fn begin_call(&mut self, task: TaskIx, id: TupleId) -> Option<Micros> {
        let (batch, sent) = (self.waiting(task, id).cloned(), self.take(task, id));
        self.in_call.extend(batch.map(|batch| (id, batch)));
        sent
    }

    /// Takes in the `Sent` that is the last of `events`.
    #[inline]
    pub(super) fn send(&mut self, at: Moment, events: &[Event]) {
        let [ref earlier @ .., Event::Sent { from, to, edge, tuple: id, .. }] = *events else {
            return;
        };
        let source = || earlier.iter().rev().find_map(payload);
        let (queue, state) = (&mut self.queues[to], &mut self.edges[edge]);
        state.counts.sent += 1;
        state.counts.queued += 1;
        match queue.back_mut().filter(|_| !state.has_fault) {
            Some(last) if (last.from, last.edge, last.sent.time) == (from, edge, at.time) => {
                (last.count, last.last) = (last.count + 1, id);
            }
            _ => {
                let values = state.has_fault.then(source).flatten().map(|it| it.1.clone().into());
                let batch = Batch { from, edge, sent: at, count: 1, first: id, last: id, values };
                queue.push_back(batch);
            }
        }
        if state.counts.sent > state.keeps_until {
            state.skipped = Some(self.slice_began..at.step);
        } else if let Some((stream, values)) = source() {
            if state.rows.len() == self.rows_per_edge {
                state.rows.pop_front();
            }
            let (step, values, stage) = (at.step, values.clone(), Stage::Queued);
            state.rows.push_back(TupleRow { id, step, from, to, edge, stream, values, stage });
        }
    }

    /// Ends a tuple's wait or its call. Returns when it was sent, if it was still in its queue.
    #[inline]
    pub(super) fn take(&mut self, task: TaskIx, id: TupleId) -> Option<Micros> {
        if !self.in_call.is_empty()
            && let Some(batch) = self.in_call.remove(&id)
        {
            self.last_taken = Some((id, batch));
            return None;
        }
        let queue = &mut self.queues[task];
        let at =
            if queue.front()?.spans(id) { 0 } else { queue.iter().position(|it| it.spans(id))? };
        let batch = &mut queue[at];
        let time = batch.sent.time;
        self.edges[batch.edge].counts.queued -= 1;
        batch.count -= 1;
        if batch.count == 0 {
            self.last_taken = queue.remove(at).map(|batch| (id, batch));
        }
        Some(time)
    }
}
