//! The tuples of an edge, and filters over them.

use std::cell::LazyCell;
use std::sync::Arc;

use crate::analysis::Stage;
use crate::debugger::commands::compile_condition;
use crate::debugger::steps::as_input;
use crate::debugger::summary::Summary;
use crate::debugger::{Debugger, EdgeCounts, Error, TupleRow};
use crate::plan::{EdgeIx, Plan};
use crate::topology::{Predicate, TupleId};

/// Picks among tuples.
pub(crate) struct Filter(Rule);

enum Rule {
    /// Lower-case text to find in a value or in the status.
    Text(String),
    Condition(Arc<dyn Predicate>, Arc<Plan>),
}

impl Filter {
    /// A tuple on which the condition fails, as for want of a field, does not match.
    pub fn matches(&self, row: &TupleRow) -> bool {
        match &self.0 {
            Rule::Text(text) => {
                let cells =
                    row.values.iter().map(ToString::to_string).chain([row.stage.to_string()]);
                cells.into_iter().any(|cell| cell.to_lowercase().contains(text))
            }
            Rule::Condition(condition, plan) => {
                condition.test(&as_input(plan, row.stream, row.from, &row.values)).unwrap_or(false)
            }
        }
    }
}

impl Debugger {
    pub fn traffic(&self, edge: EdgeIx) -> EdgeCounts {
        self.summary().traffic.edges[edge].counts
    }

    /// A tuple that the trees or its edge still remember.
    pub fn tuple(&self, id: TupleId) -> Option<TupleRow> {
        self.summary().tuple(id)
    }

    /// Whether a tuple's tree can be shown, if need be after a [recall](Self::recall).
    pub fn knows(&self, id: TupleId) -> bool {
        self.summary().sent_at(id).is_some()
    }

    /// The latest tuples sent over these edges, oldest first. After a run at full speed some may be
    /// missing until they are [recalled](Self::recall).
    pub fn tuples(&self, edges: &[EdgeIx]) -> Vec<TupleRow> {
        let Summary { plan, traffic, trees, findings, .. } = self.summary();
        let receivers =
            edges.iter().flat_map(|&at| plan.nodes[plan.edges[at].to].executors.clone());
        let queued = LazyCell::new(|| self.timeline.view().queued_ids(receivers));
        let hop = |id| trees.tuple(id).map(|it| it.hop).or_else(|| findings.unacked_hop(id));
        let stage = |id| match hop(id) {
            Some(hop) => hop.stage,
            None if queued.contains(&id) => Stage::Queued,
            None => Stage::Executed,
        };
        let rows = edges.iter().flat_map(|&edge| &traffic.edges[edge].rows);
        let mut rows: Vec<_> =
            rows.map(|row| TupleRow { stage: stage(row.id), ..row.clone() }).collect();
        rows.sort_by_key(|row| row.step);
        rows
    }

    /// Text that mentions `input.` is a condition; any other is looked for as it is.
    pub fn filter(&self, text: &str) -> Result<Filter, Error> {
        Ok(Filter(if text.contains("input.") {
            Rule::Condition(compile_condition(text)?, self.plan().clone())
        } else {
            Rule::Text(text.to_lowercase())
        }))
    }
}
