//! The bolt executor: intake, faults, calls under way, ticks and timers.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::call::Call;
use super::instance::{Instance, guarded};
use super::state::{DeferredCall, State, Wake};
use super::{Quota, bulk};
use crate::engine::digest::Operation;
use crate::engine::environment::Environment;
use crate::engine::message::AddressedTuple;
use crate::engine::queue::Batches;
use crate::engine::setup::NEVER;
use crate::engine::{Event, FaultAction, Loss, Micros};
use crate::plan::{TaskIx, Ticks};
use crate::topology::{
    Bolt, Factory, Lineage, OutputCollector, SYSTEM_TASK, StreamSchema, Tuple, Value, Values,
};

/// After a bolt has refused a bulk, it gets this many ordinary calls before it is asked again.
const CALLS_BETWEEN_BULKS: usize = 16;

#[derive(Clone)]
pub(in crate::engine) struct Bolts {
    pub instances: Vec<Instance<dyn Bolt>>,
    /// Reused for every input, so that its schema changes only when the stream does.
    input: Tuple,
    input_stream: u32,
    /// Copies of the plan's schemas, so that no two threads share a reference count.
    schemas: FxHashMap<u32, Arc<StreamSchema>>,
    /// Inputs whose call has begun, by when it ends and then by when it began.
    pub under_way: BTreeMap<(Micros, u64), AddressedTuple>,
    calls_begun: u64,
    most_under_way: usize,
}

impl Bolts {
    pub fn new(env: &Environment, state: &State) -> Self {
        let concurrency = env.plan.component(state.node).map_or(1, |bolt| bolt.concurrency);
        let tick = Arc::new(StreamSchema::tick());
        Self {
            instances: state.tasks.iter().map(|_| Instance(None)).collect(),
            input: Tuple::detached(tick.clone(), SYSTEM_TASK, Values::new()),
            input_stream: AddressedTuple::TICK_STREAM,
            schemas: FxHashMap::from_iter([(AddressedTuple::TICK_STREAM, tick)]),
            under_way: BTreeMap::new(),
            calls_begun: 0,
            // Without pools of their own, an executor's tasks share its one thread.
            most_under_way: if concurrency > 1 {
                concurrency.saturating_mul(state.tasks.len())
            } else {
                1
            },
        }
    }

    pub fn start(&mut self, call: &mut Call<'_>) {
        let env = call.env;
        let factory = env.plan.component(call.state.node).map(|bolt| &bolt.factory);
        let Some(Factory::Bolt(factory)) = factory else { return };
        for (task, instance) in call.state.task_range().zip(&mut self.instances) {
            let context = call.context(task);
            instance.0 = env.runs(call.state.capabilities).then(|| factory());
            call.invoke(task, instance.0.as_deref_mut(), |bolt, host| {
                bolt.prepare(&context)?;
                bolt.start(&mut OutputCollector { host })
            });
        }
    }

    pub fn die(&mut self, call: &mut Call<'_>) {
        for envelope in mem::take(&mut self.under_way).into_values() {
            let (task, tuple) = (envelope.task as usize, envelope.id());
            call.out.events.note(|| Event::Lost { task, tuple, cause: Loss::Crash });
        }
        for (task, instance) in call.state.task_range().zip(&mut self.instances) {
            let repeatable = instance.0.take().filter(|_| !call.state.capabilities.needs_answers());
            let state = || repeatable.and_then(|bolt| bolt.state());
            call.out.events.note(|| Event::TaskDied { task, durable: false, state: state() });
        }
    }

    pub fn cleanup(&mut self) {
        for bolt in self.instances.iter_mut().filter_map(|instance| instance.0.as_mut()) {
            // The run is over, so a panic has no worker left to kill.
            let _ = guarded(|| {
                bolt.cleanup();
                Ok(())
            });
        }
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.under_way.len() < self.most_under_way
    }

    #[inline(always)]
    pub fn has_no_timer(&self, state: &State) -> bool {
        self.under_way.is_empty() && !state.tasks.iter().any(|it| matches!(it.wake, Wake::At(_)))
    }

    /// Whether nothing delays, faults, records or watches it.
    #[inline]
    pub fn is_unhindered(&self, call: &Call<'_>) -> bool {
        let is_delayed = call.state.latency.is_some() || call.state.held_until.is_some();
        call.is_plain && !is_delayed && !call.out.events.is_watched() && self.is_free()
    }

    /// Takes a whole turn.
    #[inline(never)]
    pub fn receive_unhindered(
        &mut self,
        call: &mut Call<'_>,
        queue: &mut Batches<AddressedTuple>,
        quota: Quota,
    ) -> u32 {
        let mut steps = 0;
        while quota.allows(steps, call) {
            call.out.sent_before_step = call.out.sent;
            let unread = queue.unread(&mut call.out.tuples.spares);
            let allowed = unread.len().min((quota.steps - steps) as usize);
            let executed = self.execute_alike(call, &mut unread[..allowed], quota.messages);
            queue.mark_read(executed);
            steps += match executed {
                0 if self.receive(call, queue) => 1,
                0 => break,
                _ => executed as u32,
            };
        }
        steps
    }

    /// Executes tuples while they have the last one's stream and task, and returns how many.
    #[inline(never)]
    fn execute_alike(
        &mut self,
        call: &mut Call<'_>,
        inputs: &mut [AddressedTuple],
        most_sent: usize,
    ) -> usize {
        let (task, stream, input) = (call.task, self.input_stream, &mut self.input);
        let bolt = self.instances[task - call.state.first_task].0.as_deref_mut();
        let Some(bolt) = bolt.filter(|_| stream != AddressedTuple::TICK_STREAM) else { return 0 };
        let mut steps = bulk::execute(call, bolt, (stream, &input.schema), inputs, most_sent);
        if steps > 0 {
            return steps;
        }
        for next in inputs.iter_mut().take(CALLS_BETWEEN_BULKS) {
            if next.stream != stream || next.task as usize != task {
                break;
            }
            swap_in(input, next);
            call.out.sent_before_step = call.out.sent;
            execute(call, Some(&mut *bolt), input);
            steps += 1;
            if call.out.sent >= most_sent || call.state.death.is_some() {
                break;
            }
        }
        call.state.task(task).counters.executed += steps as u64;
        steps
    }

    #[inline(always)]
    pub fn receive(&mut self, call: &mut Call<'_>, queue: &mut Batches<AddressedTuple>) -> bool {
        if !self.is_free() || call.state.held_until.is_some() {
            return false;
        }
        let Some(envelope) = queue.pop(&mut call.out.tuples.spares) else { return false };
        if let Some(due) = envelope.tick_due() {
            self.tick(call, envelope.task as usize, due);
        } else if call.state.has_faults || call.state.latency.is_some() {
            self.admit(call, envelope.take());
        } else {
            self.execute(call, envelope);
        }
        true
    }

    /// Lets faults and latency have their say before a tuple is executed.
    #[inline(never)]
    fn admit(&mut self, call: &mut Call<'_>, mut envelope: AddressedTuple) {
        let (task, tuple) = (envelope.task as usize, envelope.id());
        call.task = task;
        let first_event = call.out.events.list.len();
        if !self.survives_faults(call, &envelope) {
            return;
        }
        let delay = call.state.held_until.map(|until| until.saturating_sub(call.now));
        let cause = call.out.events.list.len();
        match (delay, call.state.draw_latency(task)) {
            (None, None) => self.execute(call, &mut envelope),
            (delay, latency) => {
                let due = call.now + delay.unwrap_or(0) + latency.unwrap_or(0);
                call.out.events.note(|| Event::CallBegan { task, tuple: Some(tuple), due });
                self.calls_begun += 1;
                self.under_way.insert((due, self.calls_begun), envelope);
            }
        }
        // A step opens with its cause, which here is known only after the faults are.
        if let Some(events) = call.out.events.list.get_mut(first_event..=cause) {
            events.rotate_right(1);
        }
    }

    fn survives_faults(&mut self, call: &mut Call<'_>, envelope: &AddressedTuple) -> bool {
        let (env, task, tuple) = (call.env, envelope.task as usize, envelope.id());
        let Some(counts) = &mut call.out.fault_counts else { return true };
        let schema = env.plan.streams[envelope.stream as usize].clone();
        let input = Tuple::detached(schema, envelope.source_task, envelope.values.clone());
        let fired = counts.fire(env, task, &input, call.now).unwrap_or_else(|error| {
            call.die_of(error);
            Vec::new()
        });
        let mut loss = call.state.death.map(|_| Loss::Crash);
        for fault in fired {
            let (action, span) =
                (env.setup.faults[fault].action, env.setup.faults[fault].downtime());
            call.out.events.note(|| Event::Fault { fault, action, task, tuple: Some(tuple) });
            match action {
                FaultAction::Fail => loss = loss.or(Some(Loss::Failed)),
                FaultAction::Drop => loss = loss.or(Some(Loss::Dropped)),
                FaultAction::Crash => (loss, call.state.death) = (Some(Loss::Crash), Some(span)),
                FaultAction::SkipAck => drop(call.state.skipped_acks.insert(tuple)),
                FaultAction::Delay => call.state.hold(call.now + span),
                FaultAction::Deactivate => {}
            }
        }
        if let Some(cause) = loss {
            lose(call, envelope, cause);
        }
        loss.is_none()
    }

    #[inline(always)]
    fn execute(&mut self, call: &mut Call<'_>, envelope: &mut AddressedTuple) {
        let task = envelope.task as usize;
        call.out.events.note_inline(|| Event::Executed { task, tuple: envelope.delivery() });
        self.set_input(call.env, envelope);
        call.task = task;
        call.state.task(task).counters.executed += 1;
        execute(call, self.instances[task - call.state.first_task].0.as_deref_mut(), &self.input);
    }

    #[inline(always)]
    fn set_input(&mut self, env: &Environment, envelope: &mut AddressedTuple) {
        if envelope.stream != self.input_stream {
            self.switch_stream(env, envelope.stream);
        }
        swap_in(&mut self.input, envelope);
    }

    #[cold]
    fn switch_stream(&mut self, env: &Environment, stream: u32) {
        let copy = || Arc::new(StreamSchema::clone(&env.plan.streams[stream as usize]));
        self.input.schema = self.schemas.entry(stream).or_insert_with(copy).clone();
        self.input_stream = stream;
    }

    /// A tick takes no `latency` and meets no fault.
    #[inline(never)]
    fn tick(&mut self, call: &mut Call<'_>, task: TaskIx, due: Micros) {
        call.task = task;
        call.out.events.note(|| Event::Ticked { task, due });
        let held = match call.env.plan.policy.ticks {
            Ticks::Queued | Ticks::Timer => call.state.tick_period,
            Ticks::ControlQueue => due,
        };
        let values = Values::from_iter([Value::integer((held / 1_000_000) as i64)]);
        self.set_input(call.env, &mut AddressedTuple { values, ..AddressedTuple::tick(task, due) });
        execute(call, self.instances[task - call.state.first_task].0.as_deref_mut(), &self.input);
    }

    pub fn make_deferred_call(&mut self, call: &mut Call<'_>, deferred: DeferredCall) {
        match deferred {
            DeferredCall::Tick { task, due } => self.tick(call, task, due),
            DeferredCall::Wakeup { task } => self.call_on_timer(call, task),
            DeferredCall::Expire { .. } | DeferredCall::Activation { .. } => {}
        }
    }

    fn call_on_timer(&mut self, call: &mut Call<'_>, task: TaskIx) {
        call.out.events.note(|| Event::TimerFired { task });
        let bolt = self.instances[task - call.state.first_task].0.as_deref_mut();
        call.invoke(task, bolt, |bolt, host| bolt.on_timer(&mut OutputCollector { host }));
    }

    /// When the next call ends, or the next task asked to be woken.
    #[inline]
    pub fn next_timer(&self, state: &State) -> Micros {
        self.next_call_end().min(next_wake(state).0)
    }

    #[inline]
    fn next_call_end(&self) -> Micros {
        self.under_way.first_key_value().map_or(NEVER, |((due, _), _)| *due)
    }

    pub fn fire_timer(&mut self, call: &mut Call<'_>) {
        let (wake, task) = next_wake(call.state);
        if wake < self.next_call_end() {
            call.state.task(task).wake = Wake::Unset;
            self.call_on_timer(call, task);
        } else if let Some((_, mut envelope)) = self.under_way.pop_first() {
            self.execute(call, &mut envelope);
        }
    }
}

/// The last input's values go to the queue, which frees them when the turn ends.
#[inline(always)]
fn swap_in(input: &mut Tuple, next: &mut AddressedTuple) {
    input.source_task = next.source_task;
    mem::swap(&mut input.values, &mut next.values);
    mem::swap(&mut input.lineage, &mut next.lineage);
}

/// One call of `execute` on the current task.
#[inline(always)]
fn execute(call: &mut Call<'_>, bolt: Option<&mut (dyn Bolt + 'static)>, input: &Tuple) {
    call.digest(Operation::Input, input.lineage.id.0);
    (call.input, call.input_edges, call.input_is_settled) = (input.lineage.id, 0, false);
    call.invoke(call.task, bolt, |bolt, host| bolt.execute(input, &mut OutputCollector { host }));
    if !call.input_is_settled && call.input_edges != 0 {
        call.state.anchored_edges.insert(call.input, call.input_edges);
    }
    call.input = Lineage::NONE.id;
}

#[inline]
fn next_wake(state: &State) -> (Micros, TaskIx) {
    let timers =
        state.tasks.iter().zip(state.first_task..).filter_map(|(it, task)| match it.wake {
            Wake::At(time) => Some((time, task)),
            _ => None,
        });
    timers.min().unwrap_or((NEVER, state.first_task))
}

/// Gives each task of the executor a tick, in the runtime's way.
pub(in crate::engine) fn send_ticks(call: &mut Call<'_>, due: Micros) {
    call.out.events.note(|| Event::TickDue { due });
    for task in call.state.task_range() {
        match call.env.plan.policy.ticks {
            Ticks::Queued => call.out.ticks.push(AddressedTuple::tick(task, due)),
            Ticks::ControlQueue | Ticks::Timer => {
                call.state.deferred.push_back(DeferredCall::Tick { task, due })
            }
        }
    }
}

/// Ends a tuple that was never executed.
pub(in crate::engine) fn lose(call: &mut Call<'_>, envelope: &AddressedTuple, cause: Loss) {
    let (task, tuple) = (envelope.task as usize, envelope.id());
    call.out.events.note(|| Event::Lost { task, tuple, cause });
    call.state.skipped_acks.remove(&tuple);
    if cause == Loss::Failed {
        call.task = task;
        call.fail_tuple(&envelope.lineage);
    }
}
