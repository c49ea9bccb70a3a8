//! An emit's way from user code into the outbox: checks, routing and anchoring.

use std::mem;
use std::num::NonZeroU64;

use smallvec::SmallVec;

use super::call::{Call, LastEmit};
use super::state::Pending;
use crate::engine::message::AddressedTuple;
use crate::engine::random::mix;
use crate::engine::router::{Choice, Recipient};
use crate::engine::{AckerInput, Answer, Emission, Event, FaultAction, Loss};
use crate::plan::{Acking, Arity, EdgeIx, StreamIx};
use crate::topology::{
    Anchor, Anchors, DEFAULT_STREAM, Emit, Lineage, LogLevel, RootId, Signal, TaskId, Tuple,
    TupleId, Value, Values, copy_values,
};

/// The most messages that one step may send; at about 100 bytes each, they still fit in memory.
const MOST_SENT_IN_A_STEP: usize = 2_500_000;

impl Call<'_> {
    #[inline(always)]
    pub fn emit_for_user(&mut self, mut emit: Emit<'_>) {
        if self.emit_plainly(&mut emit).is_some() {
            // Its values and its id have been taken, so there is nothing to drop.
            mem::forget(emit);
        } else {
            self.emit_carefully(emit);
        }
    }

    /// Sends a well-formed emit of a plain task to its one recipient, or does nothing.
    #[inline(always)]
    fn emit_plainly(&mut self, emit: &mut Emit<'_>) -> Option<()> {
        let is_usual = self.is_plain && emit.direct_task.is_none() && self.fatal.is_none();
        if !is_usual || self.out.sent > MOST_SENT_IN_A_STEP {
            return None;
        }
        let (position, values) = (self.output_position(emit.stream)?, &emit.values[..]);
        let output = &mut self.state.outputs[position];
        let recipient = match &mut output.routes[..] {
            [route] if output.arity == values.len() => route.choose_one(values)?,
            _ => return None,
        };
        let source_task = self.count_emit(position, values);
        let stream = self.state.first_stream + position;
        let root = self.new_root(emit);
        let id = TupleId(self.state.next_id());
        let anchors = self.anchor(id, root, emit.anchors);
        if self.out.events.is_watched() {
            self.note_emitted(emit, stream, root);
            self.note_sent(id, recipient, &anchors);
        }
        let address = self.env.addresses[recipient.task as usize];
        self.last_emit = LastEmit::To(address.id);
        self.out.sent += 1;
        self.out.tuples.send(address.executor as usize, || AddressedTuple {
            values: mem::take(&mut emit.values),
            lineage: Lineage { id, anchors },
            source_task,
            stream: stream as u32,
            edge: recipient.edge,
            task: recipient.task,
        });
        if let Some(message_id) = emit.message_id.take() {
            self.await_verdict(message_id, root, mix(id.0));
        }
        Some(())
    }

    #[inline(never)]
    fn emit_carefully(&mut self, emit: Emit<'_>) {
        self.record(|| Answer::Emit {
            stream: emit.stream.map(str::to_owned),
            direct_task: emit.direct_task,
            anchors: emit.anchors.iter().copied().cloned().collect(),
            message_id: emit.message_id.clone(),
            values: emit.values.clone(),
        });
        self.last_emit = LastEmit::Listed;
        self.out.recipient_ids.clear();
        if self.fatal.is_some() {
            return;
        }
        if self.out.sent - self.out.sent_before_step > MOST_SENT_IN_A_STEP {
            let limit = MOST_SENT_IN_A_STEP;
            self.fatal = Some(format!("one call sent over {limit} tuples: emit fewer at a time"));
            return;
        }
        match self.try_emit(emit, None) {
            Ok(()) => {}
            Err(error) if self.env.plan.policy.lenient_emits && !self.state.is_spout => {
                self.warn(error);
            }
            Err(error) => self.fatal = Some(error),
        }
    }

    fn warn(&mut self, message: String) {
        let (task, signal) = (self.task, Signal::Log(LogLevel::Warn, message));
        self.out.events.note(|| Event::Signalled { task, signal });
    }

    #[inline]
    fn output_position(&self, stream: Option<&str>) -> Option<usize> {
        let Some(stream) = stream else { return self.state.default_output };
        let plan = &self.env.plan;
        let streams = &plan.streams[plan.nodes[self.state.node].streams.clone()];
        streams.iter().position(|schema| schema.stream == stream)
    }

    /// Emits along every edge of the stream, or along `only_edge`.
    pub fn try_emit(
        &mut self,
        mut emit: Emit<'_>,
        only_edge: Option<EdgeIx>,
    ) -> Result<(), String> {
        let Some(output) = self.output_position(emit.stream) else {
            return self.refuse_undeclared(emit.stream.unwrap_or(DEFAULT_STREAM));
        };
        self.check_arity(output, &mut emit.values)?;
        self.out.recipients.clear();
        match emit.direct_task {
            Some(task) => self.route_directly(output, task)?,
            None => self.route(output, &emit.values, only_edge)?,
        }
        let source_task = self.count_emit(output, &emit.values);
        let stream = self.state.first_stream + output;
        let is_forgotten =
            self.env.plan.policy.forgets_unsent_messages && self.out.recipients.is_empty();
        let root = if is_forgotten { None } else { self.new_root(&emit) };
        if self.out.events.is_watched() {
            self.note_emitted(&emit, stream, root);
        }
        if self.state.is_spout && self.state.has_faults && self.out.fault_counts.is_some() {
            let schema = self.env.plan.streams[stream].clone();
            self.fire_spout_faults(&Tuple::detached(schema, source_task, emit.values.clone()))?;
        }
        let edges = self.send_copies(emit.values, stream, source_task, root, emit.anchors);
        if let Some(message_id) = emit.message_id {
            self.await_verdict(message_id, root, edges);
        }
        Ok(())
    }

    /// The id of the tree that an emit starts, if ackers track it.
    #[inline(always)]
    fn new_root(&mut self, emit: &Emit<'_>) -> Option<RootId> {
        let is_tracked =
            emit.message_id.is_some() && self.env.plan.policy.acking == Acking::Tracked;
        is_tracked.then(|| self.state.next_id()).and_then(NonZeroU64::new).map(RootId)
    }

    #[inline(never)]
    fn await_verdict(&mut self, id: Value, root: Option<RootId>, edges: u64) {
        if let Some(root) = root {
            let task = self.task;
            self.state.task(task).tracked_emits += 1;
            self.state.pending.insert(root, Pending { task, id, emitted_at: self.now });
            self.tell_acker(root, AckerInput::Init, edges);
        } else if self.env.plan.policy.acking == Acking::Immediate {
            self.state.immediate_acks.push_back(id);
            // Counted as sent, so that an `ack` that emits again cannot loop for ever.
            self.out.sent += 1;
        }
    }

    #[inline(never)]
    fn note_emitted(&mut self, emit: &Emit<'_>, stream: StreamIx, root: Option<RootId>) {
        let parents = || match emit.anchors {
            [only] if only.id != Lineage::NONE.id => SmallVec::from_buf_and_len([only.id; 2], 1),
            any => any.iter().map(|it| it.id).filter(|&id| id != Lineage::NONE.id).collect(),
        };
        let task = self.task;
        self.out.events.note_inline(|| {
            Event::Emitted(Emission {
                task,
                stream,
                values: copy_values(&emit.values),
                parents: parents(),
                message_id: emit.message_id.clone(),
                root,
                direct_task: emit.direct_task,
            })
        });
    }

    #[cold]
    fn refuse_undeclared(&mut self, stream: &str) -> Result<(), String> {
        let plan = &self.env.plan;
        let streams = &plan.streams[plan.nodes[self.state.node].streams.clone()];
        let declared: Vec<&str> = streams.iter().map(|schema| &*schema.stream).collect();
        let error = match declared[..] {
            [] => format!("emitted on stream `{stream}`, but declares no fields or streams"),
            _ => format!(
                "emitted on undeclared stream `{stream}` (declared: {})",
                declared.join(", ")
            ),
        };
        if !plan.policy.lenient_emits {
            return Err(error);
        }
        self.warn(error);
        Ok(())
    }

    #[inline]
    fn check_arity(&self, output: usize, values: &mut Values) -> Result<(), String> {
        let (arity, given) = (self.state.outputs[output].arity, values.len());
        if given == arity || (given > arity && self.env.plan.policy.arity == Arity::DropSurplus) {
            values.truncate(arity);
            return Ok(());
        }
        let schema = &self.env.plan.streams[self.state.first_stream + output];
        let (stream, fields) = (&schema.stream, schema.fields.join(", "));
        let noun = if given == 1 { "value" } else { "values" };
        Err(format!("emitted {given} {noun} on stream `{stream}`, which has {arity}: [{fields}]"))
    }

    /// Fills `out.recipients` by each subscriber's grouping.
    #[inline]
    pub fn route(
        &mut self,
        output: usize,
        values: &Values,
        only: Option<EdgeIx>,
    ) -> Result<(), String> {
        let source_task = self.state.task(self.task).id;
        let routes = self.state.outputs[output].routes.iter_mut();
        for route in routes.filter(|route| only.is_none_or(|edge| edge == route.edge)) {
            route.choose(self.env, source_task, values, self.out)?;
        }
        Ok(())
    }

    fn route_directly(&mut self, output: usize, task: TaskId) -> Result<(), String> {
        let (plan, routes) = (&self.env.plan, &self.state.outputs[output].routes);
        if !plan.policy.direct_emits {
            return Err(format!("{} does not support direct emits", plan.runtime));
        }
        let stream = &plan.streams[self.state.first_stream + output].stream;
        let found = routes.iter().find_map(|route| Some((route, route.find(self.env, task)?)));
        match found {
            Some((route, recipient))
                if plan.policy.lenient_emits || matches!(route.choice, Choice::Direct) =>
            {
                self.out.recipients.push(recipient);
                Ok(())
            }
            Some((route, _)) => {
                let bolt = &plan.nodes[plan.edges[route.edge].to].name;
                Err(format!(
                    "emitted directly to `{bolt}`, whose grouping on `{stream}` is not direct"
                ))
            }
            None if routes.is_empty() && !plan.policy.lenient_emits => {
                Err(format!("emitted directly on stream `{stream}`, which nobody subscribes to"))
            }
            None => Ok(()),
        }
    }

    /// Returns the sender's task id.
    #[inline(always)]
    fn count_emit(&mut self, output: usize, values: &[Value]) -> TaskId {
        let digests = self.state.digests;
        let task = self.state.task(self.task);
        task.counters.emitted += 1;
        if digests {
            task.digest.emit(output, values);
        }
        task.id
    }

    /// Sends one copy to each of `out.recipients`, and returns the XOR of their edges from `root`.
    #[inline]
    pub fn send_copies(
        &mut self,
        mut values: Values,
        stream: usize,
        source_task: TaskId,
        root: Option<RootId>,
        parents: &[&Lineage],
    ) -> u64 {
        let (copies, mut edges) = (self.out.recipients.len(), 0);
        for copy in 0..copies {
            let recipient @ Recipient { edge, task } = self.out.recipients[copy];
            let id = TupleId(self.state.next_id());
            let anchors = self.anchor(id, root, parents);
            edges ^= mix(id.0);
            let address = self.env.addresses[task as usize];
            if self.out.events.is_watched() {
                self.note_sent(id, recipient, &anchors);
            }
            let values =
                if copy + 1 == copies { mem::take(&mut values) } else { copy_values(&values) };
            let (lineage, stream) = (Lineage { id, anchors }, stream as u32);
            let envelope = AddressedTuple { values, lineage, source_task, stream, edge, task };
            self.out.tuples.send(address.executor as usize, || envelope);
            self.out.recipient_ids.push(address.id);
        }
        self.out.sent += copies;
        edges
    }

    #[inline(never)]
    fn note_sent(&mut self, tuple: TupleId, recipient: Recipient, anchors: &Anchors) {
        let (from, to, edge) = (self.task, recipient.task as usize, recipient.edge as usize);
        self.out.events.note_inline(|| Event::Sent {
            from,
            to,
            edge,
            tuple,
            anchors: anchors.clone(),
        });
        if self.env.is_down(self.env.plan.tasks[to].executor) {
            self.out.events.note(|| Event::Lost { task: to, tuple, cause: Loss::WorkerDown });
        }
    }

    /// Draws an edge to `child` from its root or each tracked parent, and returns its ledger entries.
    #[inline(always)]
    fn anchor(&mut self, child: TupleId, root: Option<RootId>, parents: &[&Lineage]) -> Anchors {
        match parents {
            _ if let Some(root) = root => Anchors::One(Anchor { root, edge: mix(child.0) }),
            [] | [Lineage { anchors: Anchors::Other(None), .. }] => Anchors::NONE,
            [Lineage { id, anchors: Anchors::One(anchor) }] if *id == self.input => {
                let edge = mix(child.0);
                self.input_edges ^= edge;
                Anchors::One(Anchor { root: anchor.root, edge })
            }
            _ => self.anchor_to_many(child, parents),
        }
    }

    #[inline(never)]
    fn anchor_to_many(&mut self, child: TupleId, parents: &[&Lineage]) -> Anchors {
        let (mut anchors, mut edge) = (Vec::new(), child.0);
        for parent in parents.iter().filter(|parent| parent.is_tracked()) {
            edge = mix(edge);
            if parent.id == self.input {
                self.input_edges ^= edge;
            } else {
                *self.state.anchored_edges.entry(parent.id).or_default() ^= edge;
            }
            anchors.extend(parent.anchors.as_slice().iter().map(|it| Anchor { edge, ..*it }));
        }
        anchors.sort_unstable_by_key(|anchor| anchor.root);
        anchors.dedup_by(|later, kept| {
            let is_same_tree = later.root == kept.root;
            kept.edge ^= if is_same_tree { later.edge } else { 0 };
            is_same_tree
        });
        anchors.into()
    }

    fn fire_spout_faults(&mut self, tuple: &Tuple) -> Result<(), String> {
        let (env, task) = (self.env, self.task);
        let Some(counts) = &mut self.out.fault_counts else { return Ok(()) };
        for fault in counts.fire(env, task, tuple, self.now)? {
            let (action, span) =
                (env.setup.faults[fault].action, env.setup.faults[fault].downtime());
            match action {
                FaultAction::Crash => self.state.death = Some(span),
                FaultAction::Delay => self.state.hold(self.now + span),
                _ => {
                    self.out.component_faults.push(fault);
                    continue;
                }
            }
            self.out.events.note(|| Event::Fault { fault, action, task, tuple: None });
        }
        Ok(())
    }
}
