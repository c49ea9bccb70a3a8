//! What has travelled over each edge.

use std::collections::VecDeque;

use crate::analysis::{Stage, Trees};
use crate::debugger::steps::sendings;
use crate::engine::{Delivery, Event, Step};
use crate::plan::{EdgeIx, Plan, StreamIx, TaskIx};
use crate::topology::{TupleId, Values};

/// The edges share this many remembered tuples, within the two bounds below.
const ROWS_IN_ALL: usize = 8_000;
const FEWEST_ROWS: usize = 50;
const MOST_ROWS: usize = 2_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Traffic {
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

#[derive(Clone)]
pub(in crate::debugger) struct Edges {
    pub traffic: Vec<Traffic>,
    /// The latest tuples of each edge, as they were when sent.
    pub rows: Vec<VecDeque<TupleRow>>,
    rows_per_edge: usize,
    /// Tuples that have left their queue for a call that has not ended.
    in_call: rustc_hash::FxHashSet<TupleId>,
}

impl Edges {
    pub(super) fn new(plan: &Plan) -> Self {
        let edges = plan.edges.len();
        Self {
            traffic: vec![Traffic::default(); edges],
            rows: vec![VecDeque::new(); edges],
            in_call: Default::default(),
            rows_per_edge: (ROWS_IN_ALL / edges.max(1)).clamp(FEWEST_ROWS, MOST_ROWS),
        }
    }

    pub(super) fn observe(&mut self, plan: &Plan, step: &Step, events: &[Event], trees: &Trees) {
        for sent in sendings(events) {
            let (traffic, rows) = (&mut self.traffic[sent.edge], &mut self.rows[sent.edge]);
            traffic.sent += 1;
            traffic.queued += 1;
            if rows.len() == self.rows_per_edge {
                rows.pop_front();
            }
            rows.push_back(TupleRow {
                id: sent.id,
                step: step.number,
                from: sent.from,
                to: sent.to,
                edge: sent.edge,
                stream: sent.stream,
                values: sent.values.clone(),
                stage: Stage::Queued,
            });
        }
        for event in events {
            let edge = match *event {
                Event::Executed { tuple: Delivery { id: tuple, .. }, .. }
                | Event::Lost { tuple, .. }
                    if !self.in_call.is_empty() && self.in_call.remove(&tuple) =>
                {
                    None
                }
                Event::Executed { ref tuple, .. } => Some(tuple.edge),
                // A tuple that the trees have forgotten most likely came with the longest backlog.
                Event::Lost { task, tuple, .. }
                | Event::CallBegan { task, tuple: Some(tuple), .. } => {
                    self.in_call.extend(matches!(event, Event::CallBegan { .. }).then_some(tuple));
                    trees.tuple(tuple).map(|it| it.edge).or_else(|| {
                        let inputs = plan.nodes[plan.tasks[task].node].inputs.iter().copied();
                        inputs.max_by_key(|&edge| self.traffic[edge].queued)
                    })
                }
                _ => None,
            };
            if let Some(edge) = edge {
                self.traffic[edge].queued = self.traffic[edge].queued.saturating_sub(1);
            }
        }
    }
}
