//! One call into a task's user code: the engine's side of the collectors.

use std::time::Duration;

use super::instance::{Instance, guarded};
use super::state::{State, TaskError, Wake};
use crate::engine::digest::Operation;
use crate::engine::environment::Environment;
use crate::engine::faults::USUAL_DOWNTIME;
use crate::engine::router::Choice;
use crate::engine::setup::NEVER;
use crate::engine::turn_buffers::TurnBuffers;
use crate::engine::{AckerInput, Answer, Event, Micros, micros};
use crate::plan::{Acking, ReportedError, TaskIx};
use crate::topology::{
    ComponentResult, Emit, Gatherer, Host, Lineage, Place, RootId, Signal, TaskId, TopologyContext,
    TupleId,
};

/// What the steps of one turn work with.
pub(in crate::engine) struct Call<'a> {
    pub env: &'a Environment,
    pub state: &'a mut State,
    pub out: &'a mut TurnBuffers,
    pub now: Micros,
    /// The task being called.
    pub task: TaskIx,
    /// The tuple being executed, whose anchored edges are kept here rather than in a map.
    pub input: TupleId,
    pub input_edges: u64,
    pub input_is_settled: bool,
    pub fatal: Option<String>,
    /// How many steps of the turn have ended.
    pub steps: u32,
    /// How many messages the turn has sent, and had when the current step began.
    pub sent: usize,
    pub sent_before_step: usize,
    pub honours_acks: bool,
}

impl<'a> Call<'a> {
    #[inline]
    pub fn new(
        env: &'a Environment,
        state: &'a mut State,
        out: &'a mut TurnBuffers,
        now: Micros,
    ) -> Self {
        let (task, input) = (state.first_task, Lineage::NONE.id);
        Self {
            steps: 0,
            sent: 0,
            sent_before_step: 0,
            honours_acks: env.plan.policy.acking != Acking::Ignored,
            env,
            state,
            out,
            now,
            task,
            input,
            input_edges: 0,
            input_is_settled: false,
            fatal: None,
        }
    }

    #[inline]
    pub fn end_step(&mut self) {
        self.out.events.end_step(self.steps);
        self.steps += 1;
        self.sent_before_step = self.sent;
    }

    /// Calls user code, or plays back what it did. An error brings the worker down.
    #[inline]
    pub fn invoke<T: ?Sized>(
        &mut self,
        task: TaskIx,
        code: Option<&mut T>,
        method: impl FnOnce(&mut T, &mut dyn Host) -> ComponentResult,
    ) {
        self.task = task;
        self.out.recipient_ids.clear();
        let error = match code {
            Some(code) => guarded(|| method(code, self)).err(),
            None => self.play_back(),
        };
        if self.state.records || error.is_some() || self.fatal.is_some() {
            self.conclude(error);
        }
    }

    #[inline(never)]
    fn conclude(&mut self, error: Option<String>) {
        self.record(|| Answer::Return(error.clone()));
        // The first cause wins, unless the code's own error repeats it and adds a place.
        let cause = match (self.fatal.take(), error) {
            (Some(fatal), Some(error)) if error.contains(&fatal) => Some(error),
            (fatal, error) => fatal.or(error),
        };
        if let Some(message) = cause {
            self.die_of(message);
        }
    }

    pub fn die_of(&mut self, message: String) {
        let task = self.task;
        let first = || TaskError { first_message: message.clone(), count: 0 };
        self.state.task(task).error.get_or_insert_with(first).count += 1;
        self.out.events.note(|| Event::Error { task, message });
        self.state.death = Some(micros(USUAL_DOWNTIME));
    }

    #[inline(never)]
    fn play_back(&mut self) -> Option<String> {
        loop {
            match self.out.playback.pop_front() {
                Some(Answer::Emit { stream, direct_task, anchors, message_id, values }) => {
                    let (stream, anchors) = (stream.as_deref(), &Vec::from_iter(&anchors)[..]);
                    self.emit(Emit { stream, direct_task, anchors, message_id, values });
                }
                Some(Answer::Ack(tuple)) => self.ack(&tuple),
                Some(Answer::Fail(tuple)) => self.fail(&tuple),
                Some(Answer::ResetTimeout(tuple)) => self.reset_timeout(&tuple),
                Some(Answer::Signal(signal)) => self.signal(signal),
                Some(Answer::Return(error)) => return error,
                Some(Answer::Chose(_) | Answer::Survived(_)) | None => {
                    self.out.playback_failed = true;
                    return None;
                }
            }
        }
    }

    #[inline]
    pub fn record(&mut self, answer: impl FnOnce() -> Answer) {
        if self.state.records {
            self.out.record(answer());
        }
    }

    pub fn context(&mut self, task: TaskIx) -> TopologyContext {
        let env = self.env;
        TopologyContext {
            shared: env.plan.nodes[self.state.node].context.clone(),
            task_id: env.addresses[task].id,
            task_index: env.plan.tasks[task].index,
            worker_tasks: env.worker_tasks[env.worker_of(task)].clone(),
            wakeup: self.state.task(task).wakeup.clone(),
            place: Place {
                task,
                executor_tasks: self.state.task_range(),
                worker: env.worker_of(task),
            },
            run: env.run.clone(),
        }
    }

    /// Tells each custom grouping who its sender is.
    pub fn introduce_groupings(&mut self) {
        let mut outputs = std::mem::take(&mut self.state.outputs);
        for route in outputs.iter_mut().flatten() {
            if let Choice::Custom { grouping: Instance(Some(grouping)), .. } = &mut route.choice {
                grouping.set_sender(&self.context(self.state.first_task));
            }
        }
        self.state.outputs = outputs;
    }

    #[inline]
    pub fn tell_acker(&mut self, root: RootId, input: AckerInput, value: u64) {
        self.sent += self.out.acks.tell_acker(&self.env.acker_executors, root, input, value);
    }

    /// The XOR of the edges anchored to a tuple that is being acked or failed.
    #[inline]
    fn settle(&mut self, tuple: &Lineage) -> u64 {
        if tuple.id == self.input {
            self.input_is_settled = true;
            self.input_edges
        } else {
            self.state.anchored_edges.remove(&tuple.id).unwrap_or(0)
        }
    }

    /// Whether an ack, a fail or a reset of this tuple has any effect.
    #[inline]
    fn honours(&self, tuple: &Lineage) -> bool {
        tuple.id != Lineage::NONE.id && self.honours_acks && self.fatal.is_none()
    }

    /// Fails a tuple, for its bolt or for a fault.
    pub fn fail_tuple(&mut self, tuple: &Lineage) {
        if !self.honours(tuple) {
            return;
        }
        self.settle(tuple);
        self.state.skipped_acks.remove(&tuple.id);
        let (task, anchors) = (self.task, &tuple.anchors);
        self.state.task(task).counters.failed += 1;
        self.digest(Operation::Fail, tuple.id.0);
        self.out.events.note(|| Event::Failed { task, tuple: tuple.id, anchors: anchors.clone() });
        for anchor in anchors.as_slice() {
            self.tell_acker(anchor.root, AckerInput::Fail, 0);
        }
        self.retry_input(tuple.id, "failed");
    }

    #[inline]
    pub fn digest(&mut self, operation: Operation, subject: u64) {
        if self.state.digests {
            self.state.task(self.task).digest.operation(operation, subject);
        }
    }
}

impl Host for Call<'_> {
    fn emit(&mut self, mut emit: Emit<'_>) {
        self.emit_for_user(&mut emit);
    }

    fn ack(&mut self, tuple: &Lineage) {
        self.record(|| Answer::Ack(tuple.clone()));
        if !self.honours(tuple) {
            return;
        }
        let edges = self.settle(tuple);
        if self.state.has_faults && self.state.skipped_acks.remove(&tuple.id) {
            return;
        }
        if let Some(held) = &mut self.state.held {
            held.release(tuple.id);
        }
        self.out.events.note_acked(self.task, tuple);
        self.state.task(self.task).counters.acked += 1;
        self.digest(Operation::Ack, tuple.id.0);
        for anchor in tuple.anchors.as_slice() {
            self.tell_acker(anchor.root, AckerInput::Ack, anchor.edge ^ edges);
        }
    }

    fn route_gathered(&mut self, gathered: Gatherer<'_>, may_go_on: bool) {
        self.route_batch(gathered, may_go_on);
    }

    fn fail(&mut self, tuple: &Lineage) {
        self.record(|| Answer::Fail(tuple.clone()));
        self.fail_tuple(tuple);
    }

    fn reset_timeout(&mut self, tuple: &Lineage) {
        self.record(|| Answer::ResetTimeout(tuple.clone()));
        self.renew_input(tuple.id);
        if self.honours(tuple) && self.env.plan.policy.timeout.is_some_and(|it| it.resettable) {
            let (task, anchors) = (self.task, &tuple.anchors);
            let event = || Event::TimeoutReset { task, tuple: tuple.id, anchors: anchors.clone() };
            self.out.events.note(event);
            for anchor in anchors.as_slice() {
                self.tell_acker(anchor.root, AckerInput::ResetTimeout, 0);
            }
        }
    }

    fn signal(&mut self, signal: Signal) {
        self.record(|| Answer::Signal(signal.clone()));
        let (task, state) = (self.task, self.state.task(self.task));
        match &signal {
            Signal::Done | Signal::Exhausted | Signal::WakeAt(_) if state.wake == Wake::Done => {}
            Signal::GaveUp(_) => state.given_up += 1,
            Signal::CancelWake => state.wake = Wake::Unset,
            Signal::Done => state.wake = Wake::Done,
            Signal::Exhausted => state.wake = Wake::Exhausted,
            Signal::WakeAt(time) => state.wake = Wake::At(micros(*time)),
            Signal::Metric(name, amount) => {
                let total = state.metrics.entry(name.clone()).or_default();
                *total = total.saturating_add(*amount);
            }
            Signal::ReportError(message) => match self.env.plan.policy.reported_error {
                ReportedError::Recorded => {}
                ReportedError::Fatal => {
                    self.fatal.get_or_insert_with(|| format!("reported an error: {message}"));
                }
                ReportedError::Ignored => return,
            },
            Signal::Threads(status) => self.state.set_threads(task, *status, self.now),
            Signal::WakeTask(other) => self.out.woken_tasks.push(*other),
            Signal::Killed => self.out.is_killed = true,
            Signal::Service(event) => self.out.service_events.push((**event).clone()),
            Signal::Supply(supply) => state.set_supply(*supply, self.now),
            Signal::Unserializable(cause) => self.state.unserializable = Some(cause.clone()),
            Signal::TickPeriod(period) => {
                self.state.tick_period = micros(*period);
                self.state.next_tick =
                    if period.is_zero() { NEVER } else { self.now + micros(*period) };
            }
            // The rest is for observers.
            _ => {}
        }
        self.out.events.note(|| Event::Signalled { task, signal });
    }

    fn now(&self) -> Duration {
        Duration::from_micros(self.now)
    }

    fn recipients(&self) -> Option<&[TaskId]> {
        let plan = &self.env.plan;
        let are_known = plan.policy.emit_returns_tasks && !plan.nodes[self.state.node].routes_late;
        are_known.then_some(&self.out.recipient_ids)
    }

    fn last_copies(&self) -> (TupleId, &[TaskId]) {
        let tasks = &self.out.recipient_ids;
        (TupleId(self.state.last_id + 1 - tasks.len() as u64), tasks)
    }

    fn wants_untracked_anchors(&self) -> bool {
        self.out.events.wanted.intersects(crate::engine::EventKinds::EMITTED) || self.state.records
    }

    fn fatal_error(&mut self) -> Option<&str> {
        self.fatal.as_deref()
    }
}
