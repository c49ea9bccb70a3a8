//! An emit's way from user code into the outbox: checks, routing and anchoring.

use std::mem;
use std::num::NonZeroU64;

use smallvec::SmallVec;

use super::call::Call;
use super::state::Pending;
use crate::engine::environment::Environment;
use crate::engine::event_buffer::EventBuffer;
use crate::engine::random::mix;
use crate::engine::router::{Choice, Recipient};
use crate::engine::{AckerInput, Answer, Emission, Event, EventKinds, FaultAction, Loss};
use crate::plan::{Acking, Arity, BatchBy, EdgeIx, GIVE_MESSAGE_IDS, StreamIx, TaskIx};
use crate::topology::{
    Address, Anchor, Anchors, DEFAULT_STREAM, Emit, Lineage, LogLevel, RootId, Signal,
    StreamSchema, TaskId, Tuple, TupleId, Value, Values,
};

/// The most messages that one step may send; at about 100 bytes each, they still fit in memory.
pub(super) const MOST_SENT_IN_A_STEP: usize = 2_500_000;

/// With checkpoints there are no trees, and an anchor only says that a tuple must be acked.
const CHECKPOINTED: RootId = RootId(NonZeroU64::MAX);

impl Call<'_> {
    /// An emit that the runtime would throw on fails the call when it ends.
    #[inline(always)]
    pub fn emit_for_user(&mut self, emit: &mut Emit<'_>) {
        self.record(|| Answer::Emit {
            stream: emit.stream.map(str::to_owned),
            direct_task: emit.direct_task,
            anchors: emit.anchors.iter().copied().cloned().collect(),
            message_id: emit.message_id.clone(),
            values: emit.values.clone(),
        });
        self.out.recipient_ids.clear();
        if self.fatal.is_some() || self.sent - self.sent_before_step > MOST_SENT_IN_A_STEP {
            self.stop_sending();
        } else if self.state.needs_message_ids && emit.message_id.is_none() {
            self.refuse_without_id();
        } else if let Err(error) = self.try_emit(emit, None) {
            self.refuse(error);
        }
    }

    #[cold]
    fn stop_sending(&mut self) {
        let limit = MOST_SENT_IN_A_STEP;
        let error = || format!("one call sent over {limit} tuples: emit fewer at a time");
        self.fatal.get_or_insert_with(error);
    }

    #[cold]
    fn refuse_without_id(&mut self) {
        let reason = "at least once cannot hold, since it emits without a message id";
        self.fatal = Some(format!("{reason}: {GIVE_MESSAGE_IDS}"));
    }

    #[cold]
    fn refuse(&mut self, error: String) {
        self.state.unserializable = None;
        match self.env.plan.policy.lenient_emits && !self.state.is_spout {
            true => self.warn(error),
            false => self.fatal = Some(error),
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
    #[inline(always)]
    pub fn try_emit(
        &mut self,
        emit: &mut Emit<'_>,
        only_edge: Option<EdgeIx>,
    ) -> Result<(), String> {
        let Some(output) = self.output_position(emit.stream) else {
            return self.refuse_undeclared(emit.stream.unwrap_or(DEFAULT_STREAM));
        };
        let stream = self.state.first_stream + output;
        let schema = self.env.plan.streams[stream];
        if emit.values.len() != schema.fields.len() {
            emit.values = self.fit_arity(schema, &emit.values)?;
        }
        match emit.direct_task {
            Some(task) => self.route_directly(output, task)?,
            None => self.route(output, &emit.values, only_edge)?,
        }
        if self.state.unserializable.is_some() {
            self.keep_within_worker()?;
        }
        let source_task = self.count_emit(output, &emit.values);
        let root = if emit.message_id.is_some() { self.new_root() } else { None };
        if self.out.events.wants(EventKinds::EMITTED) {
            self.note_emitted(emit, stream, root);
        }
        if self.state.has_faults && self.state.is_spout {
            self.fire_spout_faults(schema, source_task, &emit.values)?;
        }
        let edges = self.send_copies(&mut emit.values, stream, source_task, root, emit.anchors);
        if let Some(message_id) = emit.message_id.take() {
            self.await_verdict(message_id, root, edges);
        }
        Ok(())
    }

    #[cold]
    fn keep_within_worker(&mut self) -> Result<(), String> {
        let is_remote =
            |it: &Recipient| self.env.worker_of(it.task) != self.env.worker_of(self.task);
        let cause =
            self.state.unserializable.take().filter(|_| self.out.recipients.iter().any(is_remote));
        cause.map_or(Ok(()), Err)
    }

    /// The id of the tree that an emit starts, if ackers track it.
    fn new_root(&mut self) -> Option<RootId> {
        let plan = &self.env.plan;
        if plan.policy.acking == Acking::Checkpointed {
            return Some(CHECKPOINTED);
        }
        let is_forgotten =
            self.out.recipients.is_empty() && plan.nodes[self.state.node].routes_late;
        let is_tracked = plan.policy.acking == Acking::Tracked && !is_forgotten;
        is_tracked.then(|| self.state.next_id()).and_then(NonZeroU64::new).map(RootId)
    }

    #[inline(never)]
    fn await_verdict(&mut self, id: Value, root: Option<RootId>, edges: u64) {
        let (task, state) = (self.task, &mut *self.state);
        state.task(task).tracked_emits += u64::from(root.is_some());
        // JStorm tracks a message as its batch leaves, and without ackers then never acks it.
        let batcher = state.batcher.as_mut().filter(|it| it.batching.by == BatchBy::Stream);
        if root == Some(CHECKPOINTED) {
            state.uncovered.push(Pending { task, id, emitted_at: self.now });
        } else if let Some(root) = root {
            let message = Pending { task, id, emitted_at: self.now };
            match batcher {
                Some(batcher) => _ = batcher.unsent.insert(root, (message, edges)),
                None => self.make_pending(root, message, edges),
            }
        } else if self.env.plan.policy.acking == Acking::Immediate && batcher.is_none() {
            self.state.immediate_acks.push_back(id);
            // Counted as sent, so that an `ack` that emits again cannot loop for ever.
            self.sent += 1;
        }
    }

    #[inline(always)]
    pub(super) fn make_pending(&mut self, root: RootId, message: Pending, edges: u64) {
        self.state.pending.insert(root, message);
        self.tell_acker(root, AckerInput::Init, edges);
    }

    #[inline(never)]
    fn note_emitted(&mut self, emit: &Emit<'_>, stream: StreamIx, root: Option<RootId>) {
        let parents = || match emit.anchors {
            [only] if only.id != Lineage::NONE.id => SmallVec::from_buf_and_len([only.id; 2], 1),
            any => any.iter().map(|it| it.id).filter(|&id| id != Lineage::NONE.id).collect(),
        };
        let task = self.task;
        self.out.events.note_emitted(&emit.values, || Emission {
            task,
            stream,
            values: Values::default(),
            parents: parents(),
            message_id: emit.message_id.clone(),
            root: root.filter(|&it| it != CHECKPOINTED),
            direct_task: emit.direct_task,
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

    #[cold]
    fn fit_arity(&self, schema: &StreamSchema, values: &[Value]) -> Result<Values, String> {
        let (arity, given) = (schema.fields.len(), values.len());
        if given > arity && self.env.plan.policy.arity == Arity::DropSurplus {
            return Ok(values[..arity].into());
        }
        let (stream, fields) = (&schema.stream, schema.fields.join(", "));
        let noun = if given == 1 { "value" } else { "values" };
        Err(format!("emitted {given} {noun} on stream `{stream}`, which has {arity}: [{fields}]"))
    }

    /// Fills `out.recipients` by each subscriber's grouping.
    #[inline(always)]
    pub fn route(
        &mut self,
        output: usize,
        values: &[Value],
        only: Option<EdgeIx>,
    ) -> Result<(), String> {
        self.out.recipients.clear();
        let routes = self.state.outputs[output].iter_mut();
        for route in routes.filter(|route| only.is_none_or(|edge| edge == route.edge)) {
            route.list_recipients(self.env, self.task, values, self.out)?;
        }
        Ok(())
    }

    fn route_directly(&mut self, output: usize, task: TaskId) -> Result<(), String> {
        self.out.recipients.clear();
        let (plan, routes) = (&self.env.plan, &self.state.outputs[output]);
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
    #[inline]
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
    #[inline(always)]
    pub fn send_copies(
        &mut self,
        values: &mut Values,
        stream: StreamIx,
        source_task: TaskId,
        root: Option<RootId>,
        parents: &[&Lineage],
    ) -> u64 {
        let (copies, schema, mut edges) =
            (self.out.recipients.len(), self.env.plan.streams[stream], 0);
        for copy in 0..copies {
            let recipient @ Recipient { edge, task } = self.out.recipients[copy];
            let id = TupleId(self.state.next_id());
            edges ^= mix(id.0);
            let lineage = Lineage { id, anchors: self.anchor(id, root, parents) };
            let address = Address { stream, edge, task };
            note_sent(self.env, &mut self.out.events, self.task, recipient, &lineage);
            let receiver = self.env.addresses[task];
            self.out.recipient_ids.push(receiver.id);
            let room = self.out.tuples.to(receiver.executor);
            let values = if copy + 1 == copies { mem::take(values) } else { values.clone() };
            room.put(Tuple { schema, source_task, values, lineage, address });
        }
        self.sent += copies;
        edges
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

    #[cold]
    fn fire_spout_faults(
        &mut self,
        schema: &'static StreamSchema,
        source_task: TaskId,
        values: &Values,
    ) -> Result<(), String> {
        let tuple = &Tuple::detached(schema, source_task, values.clone());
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

#[inline(always)]
pub(super) fn note_sent(
    env: &Environment,
    events: &mut EventBuffer,
    from: TaskIx,
    recipient: Recipient,
    Lineage { id, anchors }: &Lineage,
) {
    let (to, edge, tuple) = (recipient.task, recipient.edge, *id);
    let event = || Event::Sent { from, to, edge, tuple, anchors: anchors.clone() };
    events.note_as(EventKinds::SENT, event);
    if env.is_down(env.addresses[to].executor) {
        events.note(|| Event::Lost { task: to, tuple, cause: Loss::WorkerDown });
    }
}
