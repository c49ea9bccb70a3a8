//! What has travelled over each edge, and what still waits at its end.

use std::collections::VecDeque;
use std::ops::Range;

use crate::analysis::{Moment, Stage, TupleRecord};
use crate::engine::{Event, Fault};
use crate::plan::{EdgeIx, Plan, StreamIx, TaskIx};
use crate::topology::{TupleId, Values, copy_values};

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

/// A tuple that its task has not executed yet.
#[derive(Clone)]
pub(in crate::debugger) struct Queued {
    pub id: TupleId,
    pub edge: EdgeIx,
    pub sent: Moment,
    /// Whether it has left the queue for a call with a `latency`.
    is_in_call: bool,
    /// Only on an edge that has a fault.
    values: Option<Box<Values>>,
}

#[derive(Clone)]
pub(in crate::debugger) struct Traffic {
    pub edges: Vec<Edge>,
    /// By task, oldest first.
    queues: Vec<VecDeque<Queued>>,
    last_taken: Option<Queued>,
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

    pub fn queue(&self, task: TaskIx) -> &VecDeque<Queued> {
        &self.queues[task]
    }

    /// A tuple that waits, or that was the last to be executed or lost.
    pub fn queued(&self, id: TupleId) -> Option<&Queued> {
        self.last_taken.iter().chain(self.queues.iter().flatten()).find(|it| it.id == id)
    }

    pub(super) fn queued_values(&self, task: TaskIx, id: TupleId) -> Option<&Values> {
        self.queues[task].iter().find(|it| it.id == id)?.values.as_deref()
    }

    /// Takes in `event`, which followed `earlier` in its step. If it ends a tuple's wait, returns
    /// when that tuple was sent.
    #[inline]
    pub(super) fn observe(
        &mut self,
        at: Moment,
        event: &Event,
        earlier: &[Event],
    ) -> Option<Moment> {
        match *event {
            Event::Sent { from, to, edge: at_edge, tuple: id, .. } => {
                let edge = &mut self.edges[at_edge];
                edge.counts.sent += 1;
                edge.counts.queued += 1;
                let values = edge.has_fault.then(|| source(earlier)).flatten();
                let values = values.map(|(_, values)| Box::new(values.clone()));
                self.queues[to].push_back(Queued {
                    id,
                    edge: at_edge,
                    sent: at,
                    is_in_call: false,
                    values,
                });
                if edge.counts.sent > edge.keeps_until {
                    edge.skipped = Some(self.slice_began..at.step);
                } else if let Some((stream, values)) = source(earlier) {
                    if edge.rows.len() == self.rows_per_edge {
                        edge.rows.pop_front();
                    }
                    let (step, values, stage) = (at.step, copy_values(values), Stage::Queued);
                    edge.rows.push_back(TupleRow {
                        id,
                        step,
                        from,
                        to,
                        edge: at_edge,
                        stream,
                        values,
                        stage,
                    });
                }
            }
            Event::Executed { task, ref tuple } => return self.take(task, tuple.id),
            Event::Lost { task, tuple, .. } => return self.take(task, tuple),
            Event::CallBegan { task, tuple: Some(id), .. } => {
                let queued = self.queues[task].iter_mut().find(|it| it.id == id)?;
                queued.is_in_call = true;
                self.edges[queued.edge].counts.queued -= 1;
            }
            _ => {}
        }
        None
    }

    #[inline]
    fn take(&mut self, task: TaskIx, id: TupleId) -> Option<Moment> {
        let queue = &mut self.queues[task];
        let taken = match queue.pop_front_if(|it| it.id == id) {
            Some(next) => next,
            None => queue.remove(queue.iter().position(|it| it.id == id)?)?,
        };
        self.edges[taken.edge].counts.queued -= u64::from(!taken.is_in_call);
        Some(self.last_taken.insert(taken).sent)
    }
}

/// What a `Sent` after these events is a copy of: an emit, or what a relay took.
fn source(earlier: &[Event]) -> Option<(StreamIx, &Values)> {
    earlier.iter().rev().find_map(|event| match event {
        Event::Emitted(emit) => Some((emit.stream, &emit.values)),
        Event::Executed { tuple, .. } => Some((tuple.stream, &tuple.values)),
        _ => None,
    })
}
