//! `join-keys-differ`, from the first tuple that each keyed input brings.

use super::context::{Context, text};
use crate::analysis::lint::join_keys::{key_of, keyed_inputs, types_differ};
use crate::engine::Event;
use crate::plan::{EdgeIx, NodeIx, Plan, StreamIx};
use crate::topology::{FindingCode, Value};

#[derive(Clone, Debug)]
pub(super) struct Joins {
    /// By edge, whether it serves a keyed input of a bolt that has several, and has had no tuple.
    is_awaited: Vec<bool>,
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
        let is_awaited = plan.edges.iter().map(|edge| edge.origins.iter().any(joins)).collect();
        Self { is_awaited, first_keys: Vec::new() }
    }

    #[inline(always)]
    pub fn sent(&mut self, context: &mut Context, edge: EdgeIx, earlier: &[Event]) {
        if self.is_awaited[edge] {
            self.is_awaited[edge] = false;
            let emitted = earlier.iter().rev().find_map(|event| match event {
                Event::Emitted(emit) => Some(emit),
                _ => None,
            });
            emitted.inspect(|emit| self.compare(context, emit.stream, &emit.values));
        }
    }

    #[cold]
    fn compare(&mut self, context: &mut Context, stream: StreamIx, row: &[Value]) {
        let plan = std::sync::Arc::clone(&context.plan);
        let schema = plan.streams[stream];
        let Some(sender) = plan.topology.component(&schema.component) else { return };
        for (node, bolt) in plan.nodes.ixs().zip(&plan.topology.components) {
            let inputs = Vec::from_iter(keyed_inputs(bolt));
            let own =
                inputs.iter().position(|it| it.from == sender.id && it.stream == schema.stream);
            let Some((at, key)) = own.and_then(|at| Some((at, key_of(sender, inputs[at], row)?)))
            else {
                continue;
            };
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
    }
}
