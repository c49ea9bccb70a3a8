//! `join-keys-differ`, from the first tuple that each keyed input brings.

use super::context::{Context, text};
use crate::analysis::lint::join_keys::{key_of, keyed_inputs, types_differ};
use crate::engine::Event;
use crate::plan::{EdgeIx, NodeIx, Plan, StreamIx};
use crate::topology::{FindingCode, Value};

const MOST_TRIES: u8 = 100;

#[derive(Clone, Debug)]
pub(super) struct Joins {
    /// By edge that serves a keyed input of a bolt that has several, how many more tuples to try.
    tries_left: Vec<u8>,
    /// Each bolt, the position of an input among its keyed ones, and that input's first key.
    first_keys: Vec<(NodeIx, usize, Vec<Value>)>,
}

impl Joins {
    pub fn new(plan: &Plan) -> Self {
        let subscriptions = plan.topology.subscriptions();
        let positions = plan.topology.positions();
        let joins = |&at: &usize| {
            let bolt = &plan.topology.components[positions[&*subscriptions[at].to]];
            !subscriptions[at].grouping.key_fields().is_empty() && keyed_inputs(bolt).count() > 1
        };
        let tries =
            |edge: &crate::plan::Edge| if edge.origins.iter().any(joins) { MOST_TRIES } else { 0 };
        Self { tries_left: plan.edges.iter().map(tries).collect(), first_keys: Vec::new() }
    }

    #[inline(always)]
    pub fn sent(&mut self, context: &mut Context, edge: EdgeIx, earlier: &[Event]) {
        if self.tries_left[edge] > 0 {
            let emitted = earlier.iter().rev().find_map(|event| match event {
                Event::Emitted(emit) => Some(emit),
                _ => None,
            });
            let has_null = emitted.is_some_and(|it| self.compare(context, it.stream, &it.values));
            self.tries_left[edge] = if has_null { self.tries_left[edge] - 1 } else { 0 };
        }
    }

    /// Returns whether a key held a null, which has no type.
    #[cold]
    fn compare(&mut self, context: &mut Context, stream: StreamIx, row: &[Value]) -> bool {
        let mut has_null = false;
        let plan = std::sync::Arc::clone(&context.plan);
        let schema = plan.streams[stream];
        let Some(sender) = plan.topology.component(&schema.component) else { return false };
        for (node, bolt) in plan.nodes.ixs().zip(&plan.topology.components) {
            let inputs = Vec::from_iter(keyed_inputs(bolt));
            let own =
                inputs.iter().position(|it| it.from == sender.id && it.stream == schema.stream);
            let Some((at, key)) = own.and_then(|at| Some((at, key_of(sender, inputs[at], row)?)))
            else {
                continue;
            };
            if key.contains(&Value::Null) {
                has_null = true;
                continue;
            }
            let mut others = self.first_keys.iter().filter(|it| it.0 == node && it.1 != at);
            let differs = |(_, other, theirs): &(_, usize, Vec<Value>)| {
                types_differ(bolt, (inputs[*other], theirs), (inputs[at], &key))
            };
            if let Some((message, remedy)) = others.find_map(differs) {
                let (code, step) = (FindingCode::JoinKeysDiffer, context.at.step);
                context
                    .log
                    .raise_as(code.usual_severity(), code, node, step, |_| text(message, remedy));
            }
            self.first_keys.push((node, at, key));
        }
        has_null
    }
}
