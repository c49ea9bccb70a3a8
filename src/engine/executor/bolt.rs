//! The bolt executor: intake, faults, calls under way, ticks and timers.

use std::collections::BTreeMap;
use std::mem;

use super::Quota;
use super::batch::gathered_streams;
use super::call::Call;
use super::held::HeldTuple;
use super::instance::Instance;
use super::state::{DeferredCall, State, Wake};
use super::threads;
use crate::engine::digest::Operation;
use crate::engine::environment::Environment;
use crate::engine::queue::Batches;
use crate::engine::setup::NEVER;
use crate::engine::{Event, FaultAction, Loss, Micros};
use crate::plan::{TaskIx, Ticks};
use crate::topology::{
    Batch, BatchOutput, Bolt, Calls, Factory, GatheredStream, Gatherer, Lineage, OutputCollector,
    SYSTEM_TASK, Tuple, Value, Values,
};

#[derive(Clone, Default)]
pub(in crate::engine) struct Bolts {
    pub instances: Vec<Instance<dyn Bolt>>,
    gathered_streams: Vec<GatheredStream>,
    /// Inputs whose call has begun, by when it ends and then by when it began.
    pub under_way: BTreeMap<(Micros, u64), Tuple>,
    calls_begun: u64,
    most_under_way: usize,
}

impl Bolts {
    pub fn new(env: &Environment, state: &State) -> Self {
        let concurrency = env.plan.component(state.node).map_or(1, |bolt| bolt.concurrency);
        let pooled = concurrency.saturating_mul(state.tasks.len());
        Self {
            instances: state.tasks.iter().map(|_| Instance(None)).collect(),
            // Without pools of their own, an executor's tasks share its one thread.
            most_under_way: if concurrency > 1 { pooled } else { 1 },
            ..Self::default()
        }
    }

    pub fn start(&mut self, call: &mut Call<'_>) {
        let env = call.env;
        self.gathered_streams = gathered_streams(env, call.state);
        let factory = env.plan.component(call.state.node).map(|bolt| &bolt.factory);
        let Some(Factory::Bolt(factory)) = factory else { return };
        let saved = call.state.saved.clone();
        for (task, instance) in call.state.task_range().zip(&mut self.instances) {
            let context = call.context(task);
            let state =
                saved.as_ref().and_then(|it| it.states[task - call.state.first_task].as_ref());
            instance.0 = env.runs(call.state.capabilities).then(|| factory());
            call.invoke(task, instance.0.as_deref_mut(), |bolt, host| {
                bolt.prepare(&context)?;
                state.into_iter().for_each(|state| bolt.restore(state));
                threads::start(bolt.hosted(), host)?;
                bolt.start(&mut OutputCollector::new(host))
            });
        }
    }

    pub fn die(&mut self, call: &mut Call<'_>) {
        for input in mem::take(&mut self.under_way).into_values() {
            let (task, tuple) = (input.task(), input.id());
            call.out.events.note(|| Event::Lost { task, tuple, cause: Loss::Crash });
        }
        for (task, instance) in call.state.task_range().zip(&mut self.instances) {
            // With checkpoints, what it held comes back.
            let is_lost = !call.state.capabilities.needs_answers() && call.state.held.is_none();
            let repeatable = instance.0.take().filter(|_| is_lost);
            let state = || repeatable.and_then(|bolt| bolt.state());
            call.out.events.note(|| Event::TaskDied { task, durable: false, state: state() });
        }
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.under_way.len() < self.most_under_way
    }

    #[inline]
    pub fn has_no_timer(&self, state: &State) -> bool {
        self.under_way.is_empty()
            && state.held.is_none()
            && !state.tasks.iter().any(|it| matches!(it.wake, Wake::At(_)))
    }

    /// Takes a whole turn.
    #[inline]
    pub fn receive(&mut self, call: &mut Call<'_>, queue: &mut Batches<Tuple>, quota: Quota) {
        let quota = if call.may_call_ahead(quota) {
            self.execute_ahead(call, queue.front(), quota)
        } else {
            quota
        };
        while quota.allows(call)
            && self.is_free()
            && !call.state.is_held()
            && let waiting @ [first, ..] = queue.front()
        {
            let earlier_steps = call.steps;
            if let Some(due) = first.tick_due() {
                self.tick(call, first.task(), due);
            } else if call.state.admits_singly() {
                self.admit(call, first, 0);
            } else if quota.steps == 1
                || call.state.records
                || call.state.capabilities.is_hosted
                || self.instance(call, first.task()).is_none()
            {
                // A batch of one gains nothing, and the log holds answers call by call.
                self.execute(call, first);
            } else {
                let allowed = waiting.len().min((quota.steps - call.steps) as usize);
                let room = quota.messages.saturating_sub(call.sent);
                self.execute_batch(
                    call,
                    &waiting[..allowed.min(room.clamp(1, BatchOutput::CALLS))],
                    room,
                );
            }
            call.end_step();
            queue.discard((call.steps - earlier_steps) as usize, &mut call.out.tuples.spares);
        }
    }

    #[inline(never)]
    fn execute_ahead(&mut self, call: &Call<'_>, waiting: &[Tuple], quota: Quota) -> Quota {
        let Some(task) = waiting.first().map(Tuple::task) else { return quota };
        let row = waiting.iter().take(quota.steps as usize);
        match row.take_while(|it| it.task() == task && it.tick_due().is_none()).count() {
            0 => Quota { steps: 1, ..quota },
            length => {
                let code = self.instance(call, task).and_then(Bolt::hosted);
                call.call_ahead(code, Calls::Execute(&waiting[..length]), quota.messages)
            }
        }
    }

    pub fn run_threads(&mut self, call: &mut Call<'_>, task: TaskIx) {
        let bolt = self.instance(call, task);
        call.invoke(task, bolt, |bolt, host| threads::run(bolt.hosted(), host));
    }

    /// Executes some first inputs, one step each, and leaves the last step open. It stops once the
    /// bolt has emitted about `room` times.
    #[inline(never)]
    fn execute_batch(&mut self, call: &mut Call<'_>, inputs: &[Tuple], room: usize) {
        let (task, mut output) = (inputs[0].task(), call.out.batch.take().unwrap_or_default());
        let bolt = self.instances[task - call.state.first_task].0.as_deref_mut();
        let gatherer = Gatherer::new(inputs, &self.gathered_streams, &mut output);
        call.invoke(task, bolt, |bolt, host| {
            bolt.execute_batch(&mut Batch::new(
                gatherer,
                host,
                room.clamp(1, BatchOutput::EMITS / 2),
            ))
        });
        call.out.batch = Some(output);
        end_execute(call);
    }

    #[inline]
    fn instance(&mut self, call: &Call<'_>, task: TaskIx) -> Option<&mut (dyn Bolt + 'static)> {
        self.instances[task - call.state.first_task].0.as_deref_mut()
    }

    /// Lets faults and latency have their say before a tuple is executed.
    #[inline(never)]
    fn admit(&mut self, call: &mut Call<'_>, input: &Tuple, failures: u64) {
        let (task, tuple) = (input.task(), input.id());
        call.task = task;
        if call.state.held.is_some() {
            call.hold_input(HeldTuple { tuple: input.clone(), failures });
        }
        let first_event = call.out.events.list.len();
        if !self.survives_faults(call, input) {
            return;
        }
        let delay = call.state.held_until.map(|until| until.saturating_sub(call.now));
        let cause = call.out.events.list.len();
        match (delay, call.state.draw_latency(task)) {
            (None, None) => self.execute(call, input),
            (delay, latency) => {
                let due = call.now + delay.unwrap_or(0) + latency.unwrap_or(0);
                call.out.events.note(|| Event::CallBegan { task, tuple: Some(tuple), due });
                self.calls_begun += 1;
                self.under_way.insert((due, self.calls_begun), input.clone());
            }
        }
        // A step opens with its cause, which here is known only after the faults are.
        if let Some(events) = call.out.events.list.get_mut(first_event..=cause)
            && let Event::Executed { .. } | Event::CallBegan { .. } = events[events.len() - 1]
        {
            events.rotate_right(1);
        }
    }

    fn survives_faults(&mut self, call: &mut Call<'_>, input: &Tuple) -> bool {
        let (env, task, tuple) = (call.env, input.task(), input.id());
        let Some(counts) = &mut call.out.fault_counts else { return true };
        let fired = counts.fire(env, task, input, call.now).unwrap_or_else(|error| {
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
                FaultAction::Deactivate | FaultAction::Outage => {}
            }
        }
        if let Some(cause) = loss {
            lose(call, input, cause);
        }
        loss.is_none()
    }

    #[inline(always)]
    fn execute(&mut self, call: &mut Call<'_>, input: &Tuple) {
        let task = input.task();
        call.out.events.note_executed(input);
        call.state.task(task).counters.executed += 1;
        execute(call, task, self.instance(call, task), input);
    }

    /// A tick takes no `latency` and meets no fault.
    #[inline(never)]
    fn tick(&mut self, call: &mut Call<'_>, task: TaskIx, due: Micros) {
        call.out.events.note(|| Event::Ticked { task, due });
        let held = match call.env.plan.policy.ticks {
            Ticks::Queued | Ticks::Timer => call.state.tick_period,
            Ticks::ControlQueue => due,
        };
        let values = Values::from_iter([Value::integer((held / 1_000_000) as i64)]);
        let tick = Tuple::detached(call.env.tick_schema, SYSTEM_TASK, values);
        execute(call, task, self.instance(call, task), &tick);
    }

    pub fn make_deferred_call(&mut self, call: &mut Call<'_>, deferred: DeferredCall) {
        match deferred {
            DeferredCall::Tick { task, due } => self.tick(call, task, due),
            DeferredCall::Wakeup { task } => self.call_on_timer(call, task),
            DeferredCall::Deliver(input) => self.admit(call, &input.tuple, input.failures),
            DeferredCall::Expire { .. }
            | DeferredCall::Activation { .. }
            | DeferredCall::Ack(_) => {}
        }
    }

    fn call_on_timer(&mut self, call: &mut Call<'_>, task: TaskIx) {
        call.out.events.note(|| Event::TimerFired { task });
        let bolt = self.instance(call, task);
        call.invoke(task, bolt, |bolt, host| bolt.on_timer(&mut OutputCollector::new(host)));
    }

    /// When the next call ends, or the next task asked to be woken.
    #[inline]
    pub fn next_timer(&self, state: &State) -> Micros {
        self.next_call_end().min(next_wake(state).0).min(state.held_timer())
    }

    #[inline]
    fn next_call_end(&self) -> Micros {
        self.under_way.first_key_value().map_or(NEVER, |((due, _), _)| *due)
    }

    pub fn fire_timer(&mut self, call: &mut Call<'_>) {
        let (wake, task) = next_wake(call.state);
        if call.state.held_timer() < wake.min(self.next_call_end()) {
            call.fire_held_timer();
        } else if wake < self.next_call_end() {
            call.state.task(task).wake = Wake::Unset;
            self.call_on_timer(call, task);
        } else if let Some((_, input)) = self.under_way.pop_first() {
            self.execute(call, &input);
        }
    }
}

/// One call of `execute`.
#[inline(always)]
fn execute(
    call: &mut Call<'_>,
    task: TaskIx,
    bolt: Option<&mut (dyn Bolt + 'static)>,
    input: &Tuple,
) {
    call.task = task;
    call.digest(Operation::Input, input.lineage.id.0);
    (call.input, call.input_edges, call.input_is_settled) = (input.lineage.id, 0, false);
    call.invoke(task, bolt, |bolt, host| bolt.execute(input, &mut OutputCollector::new(host)));
    end_execute(call);
}

/// Keeps the edges of an input that is still unacked, for its ack in a later call.
#[inline]
fn end_execute(call: &mut Call<'_>) {
    if !call.input_is_settled && call.input_edges != 0 {
        call.state.anchored_edges.insert(call.input, call.input_edges);
    }
    call.input = Lineage::NONE.id;
}

#[inline]
fn next_wake(state: &State) -> (Micros, TaskIx) {
    let timers =
        state.tasks.iter().zip(state.task_range()).filter_map(|(it, task)| match it.wake {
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
            Ticks::Queued => {
                call.out.ticks.push(Tuple::queued_tick(call.env.tick_schema, task, due))
            }
            Ticks::ControlQueue | Ticks::Timer => {
                call.state.deferred.push_back(DeferredCall::Tick { task, due })
            }
        }
    }
}

/// Ends a tuple that was never executed.
pub(in crate::engine) fn lose(call: &mut Call<'_>, input: &Tuple, cause: Loss) {
    let (task, tuple) = (input.task(), input.id());
    call.out.events.note(|| Event::Lost { task, tuple, cause });
    call.state.skipped_acks.remove(&tuple);
    if cause == Loss::Failed {
        call.task = task;
        call.fail_tuple(&input.lineage);
    }
}
