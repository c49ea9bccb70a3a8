//! `window-repeats`: a result that each of several overlapping windows emits again.
//!
//! A sliding sum or count is meant to speak for each window, and may well say the same twice. So a
//! repeat counts only in a join, or where the bolt anchors each result to some of its inputs.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::context::{Context, input_of, text};
use super::recent::Recent;
use crate::analysis::show;
use crate::components::has_window;
use crate::engine::{Emission, Event};
use crate::plan::{Plan, TaskIx};
use crate::topology::{FindingCode, TupleId, Value};

#[derive(Clone, Debug)]
pub(super) struct Repeats {
    /// By task; for a windowed bolt, whether it has several inputs.
    is_join: Vec<Option<bool>>,
    /// By the hash of a task, a stream and values.
    results: Recent<u64, Emitted>,
    /// The hashes of a task and a value that a join has been given.
    inputs: Recent<u64, ()>,
    /// The step and the anchors of the last emit.
    last: (u64, u64),
}

#[derive(Clone, Copy, Debug)]
struct Emitted {
    step: u64,
    anchors: u64,
    newest_anchor: TupleId,
}

impl Repeats {
    pub fn new(plan: &Plan) -> Self {
        let windowed = |task: &crate::plan::TaskPlan| {
            plan.component(task.node).filter(|it| has_window(&it.config))
        };
        let is_join =
            plan.tasks.iter().map(|task| Some(windowed(task)?.inputs.len() > 1)).collect();
        Self { is_join, results: Recent::new(), inputs: Recent::new(), last: (0, 0) }
    }

    pub fn held(&mut self, task: TaskIx, events: &[Event]) {
        let input = input_of(events).filter(|_| self.is_join[task] == Some(true));
        for value in input.iter().flat_map(|input| &input.values[..]) {
            self.inputs.insert(FxBuildHasher.hash_one((task, value)), ());
        }
    }

    pub fn emitted(&mut self, context: &mut Context, emit: &Emission) {
        let (Some(is_join), Some(&newest_anchor)) = (self.is_join[emit.task], emit.parents.last())
        else {
            return;
        };
        let (step, anchors) = (context.at.step, FxBuildHasher.hash_one(&emit.parents[..]));
        let last = std::mem::replace(&mut self.last, (step, anchors));
        let picks_anchors = last.0 == step && last.1 != anchors;
        let key = FxBuildHasher.hash_one((emit.task, emit.stream, &emit.values[..]));
        let earlier = self.results.get_mut(&key).copied().filter(|it| it.step != step);
        self.results.insert(key, Emitted { step, anchors, newest_anchor });
        let Some(earlier) = earlier else { return };
        let mut is_input = |value: &Value| {
            self.inputs.get_mut(&FxBuildHasher.hash_one((emit.task, value))).is_some()
        };
        let is_repeat = match earlier.anchors == anchors {
            true if picks_anchors => true,
            // Anchored to the whole window, a join's result shows by being made of its inputs' values.
            _ => {
                is_join
                    && emit.parents.contains(&earlier.newest_anchor)
                    && emit.values.iter().all(&mut is_input)
            }
        };
        if is_repeat {
            context.raise(FindingCode::WindowRepeats, emit.task, |plan| {
                let message = format!(
                    "{} emitted {} in step {}, and again from the same inputs in a later window. \
                     Sliding windows overlap, and each is given all of its tuples.",
                    show::task(plan, emit.task),
                    show::row(&emit.values),
                    earlier.step
                );
                let remedy = "Use a tumbling window, emit only results that involve a new tuple, or \
                              let the readers ignore repeats.";
                text(message, remedy)
            });
        }
    }
}
