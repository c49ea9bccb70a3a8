//! What is done to a run as a whole: start, faults, crashes, experiments, last ticks and end.

use std::mem;
use std::sync::Arc;

use super::Answers;
use super::delivery::SharedState;
use super::executor::{
    Body, Call, DeferredCall, Executor, HeldTuple, State, TaskState, Wake, lose, send_ticks,
};
use super::message::maker;
use super::setup::{LONGEST_SPAN, NEVER};
use super::{
    Action, Control, Entry, Event, Experiment, FaultAction, Loss, Micros, Observer, Status, Step,
    World, micros,
};
use crate::plan::{ExecutorIx, NodeIx, OnError, Role, TaskIx, WorkerIx};
use crate::services::ServiceInput;
use crate::topology::{CHECKPOINT_SPOUT, Emit, Tuple, TupleId};

/// A worker that dies this often while no message gets anywhere ends the run.
pub(super) const MOST_DEATHS_WITHOUT_PROGRESS: u32 = 5;

/// Why a control cannot be applied. Nothing has changed.
pub(super) type Refusal = String;

fn require(holds: bool, refusal: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(refusal.to_owned()) }
}

impl World {
    /// Starts the run, unless it has started. Drivers do this by themselves.
    pub fn start(&mut self, observer: &mut dyn Observer) {
        let _already_started = self.control(Control::Start, 0, observer);
    }

    /// Ends the run, unless it has ended.
    pub fn finish(&mut self, status: Status, observer: &mut dyn Observer) {
        self.start(observer);
        let _already_ended = self.control(Control::Finish(status), self.progress.now, observer);
    }

    /// Extends the log by a control.
    pub(super) fn control(
        &mut self,
        control: Control,
        time: Micros,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        let result = self.apply_control(&control, time, observer);
        let answers = mem::take(&mut self.buffers.recorded);
        result?;
        observer.entry(&Entry { time, action: Action::Control(Box::new(control)), answers });
        Ok(())
    }

    pub(super) fn apply_control(
        &mut self,
        control: &Control,
        time: Micros,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        require(self.progress.status.is_none(), "the run has ended: step back first")?;
        let is_start = *control == Control::Start;
        require(self.progress.has_started != is_start, "the run starts once, first")?;
        self.buffers.events.wanted = observer.wants();
        self.buffers.events.note(|| Event::Control(control.clone()));
        let result = self.carry_out(control, time);
        if result.is_ok() {
            self.progress.advance(control.steps(), time, hash_of(control));
            if !self.buffers.events.list.is_empty() {
                let step = Step { number: self.progress.steps, time, executor: None };
                observer.step(&step, &self.buffers.events.list);
            }
        }
        self.buffers.events.clear();
        result
    }

    fn carry_out(&mut self, control: &Control, now: Micros) -> Result<(), Refusal> {
        let plan = self.env.plan.clone();
        match *control {
            Control::Start => {
                self.progress.has_started = true;
                self.each(plan.executors.ixs(), now, Body::start);
            }
            Control::TopologyReady => {
                Arc::make_mut(&mut self.env).topology_is_ready = true;
                for executor in self.executors.iter_mut().flatten() {
                    if let Body::Spout(spouts) = &mut executor.body {
                        spouts.end_start_wait(&mut executor.state);
                    }
                }
            }
            Control::Crash { worker, downtime } => {
                require(worker.index() < plan.workers, "there is no such worker")?;
                self.crash(worker, downtime, now);
            }
            Control::Restart { worker } => self.restart(worker, now)?,
            Control::TimedFault { fault } => self.fire_fault(fault, now)?,
            Control::Checkpoint => self.take_checkpoint(now)?,
            Control::RefreshLoad => self.refresh_load(),
            Control::LastTick { node } => {
                let bolt = plan.nodes.get(node).filter(|it| it.role == Role::Bolt);
                let executors = bolt.ok_or("no such bolt")?.executors.clone();
                self.progress.last_ticked.push(node);
                self.tick_states().for_each(|bolt| bolt.next_tick = NEVER);
                self.each(executors, now, |_, call| send_ticks(call, now));
            }
            Control::Wakeup { task } if self.progress.woken_tasks.contains(&task) => {
                self.progress.woken_tasks.retain(|&it| it != task);
                self.each(self.running_executor(task), now, |_, it| {
                    it.state.wake_threads(task, now)
                });
            }
            Control::Wakeup { task } => {
                let executor = self.running_executor(task)?;
                let wakeup = DeferredCall::Wakeup { task };
                self.each([executor], now, |_, call| call.state.deferred.push_back(wakeup.clone()));
            }
            Control::Experiment(ref experiment) => self.apply_experiment(experiment, now)?,
            Control::Finish(status) => {
                self.progress.status = Some(status);
                self.executors.iter_mut().flatten().for_each(|executor| executor.close());
            }
        }
        Ok(())
    }

    /// Acts on some executors in turn, delivering whatever each sends.
    pub(super) fn each(
        &mut self,
        chosen: impl IntoIterator<Item = ExecutorIx>,
        now: Micros,
        mut act: impl FnMut(&mut Body, &mut Call<'_>),
    ) {
        let Self { env, executors, queues, fault_counts, progress, buffers } = self;
        let mut shared = SharedState { env, queues, fault_counts, progress };
        for at in chosen {
            if let Some(executor) = &mut executors[at] {
                let call = &mut Call::new(env, &mut executor.state, buffers, now);
                act(&mut executor.body, call);
                executor.body.hold_output(call, false);
                call.send_released();
                shared.deliver(executor, now, buffers);
            }
        }
    }

    /// The state of each executor that gets ticks.
    fn tick_states(&mut self) -> impl Iterator<Item = &mut State> {
        let nodes = &self.env.plan.nodes;
        let states = self.executors.iter_mut().flatten().map(|executor| &mut executor.state);
        states.filter(|state| nodes[state.node].role == Role::Bolt && state.tick_period > 0)
    }

    fn running_executor(&self, task: TaskIx) -> Result<ExecutorIx, Refusal> {
        let executor = self.env.plan.tasks.get(task).ok_or("there is no such task")?.executor;
        require(!self.env.is_down(executor), "that task's worker is down")?;
        Ok(executor)
    }

    fn fire_fault(&mut self, position: usize, now: Micros) -> Result<(), Refusal> {
        let awaited = self.progress.timed_faults.iter().position(|(_, fault)| *fault == position);
        self.progress.timed_faults.remove(awaited.ok_or("that fault is not due")?);
        let (plan, fault) = (self.env.plan.clone(), self.env.setup.faults[position].clone());
        if fault.action == FaultAction::Outage {
            let (span, topic) = (fault.downtime(), fault.at);
            self.buffers.events.note(|| Event::Outage {
                fault: position,
                topic: topic.clone(),
                span,
            });
            return self.feed_service(&ServiceInput::Outage { topic, span }, now);
        }
        let node = plan.topology.components.iter().position(|component| component.id == fault.at);
        let tasks =
            node.map(|node| plan.nodes[NodeIx::new(node)].tasks.clone()).unwrap_or_default();
        let (action, downtime) = (fault.action, fault.downtime());
        let inactive_until = fault.duration.map_or(NEVER, |it| now + micros(it));
        for task in tasks.filter(|&at| fault.task.is_none_or(|it| it == plan.tasks[at].index)) {
            let Ok(executor) = self.running_executor(task) else { continue };
            let event = || Event::Fault { fault: position, action, task, tuple: None };
            self.buffers.events.note(event);
            match action {
                FaultAction::Crash => self.crash(self.env.worker_of(task), downtime, now),
                FaultAction::Delay => {
                    self.each([executor], now, |_, it| it.state.hold(now + downtime))
                }
                FaultAction::Deactivate => self.set_deactivated(executor, Some(inactive_until)),
                FaultAction::Fail
                | FaultAction::Drop
                | FaultAction::SkipAck
                | FaultAction::Outage => {}
            }
        }
        Ok(())
    }

    fn feed_service(&mut self, input: &ServiceInput, now: Micros) -> Result<(), Refusal> {
        let event = self.progress.services.event_of(input, now)?;
        self.progress.services.apply(&event);
        // A replay shares the inbox with the run that it was copied from.
        if self.env.setup.answers != Answers::Replayed {
            self.env.run.service_inbox.lock().push(event);
        }
        // The host hears of it with its next step, which a long silence must not put off.
        for task in self.executors.iter_mut().flatten().flat_map(|it| &mut it.state.tasks) {
            if task.supply.is_some() && matches!(task.wake, Wake::Backoff { .. }) {
                task.wake = Wake::Unset;
            }
        }
        Ok(())
    }

    /// Changes a paused run as one more step, or says why that cannot be done.
    pub fn experiment(
        &mut self,
        experiment: Experiment,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        require(self.can_continue(), "outside code cannot be rewound: go to the newest step")?;
        self.control(Control::Experiment(experiment), self.progress.now, observer)
    }

    fn apply_experiment(&mut self, experiment: &Experiment, now: Micros) -> Result<(), Refusal> {
        let after = |span: Micros| now + span.min(LONGEST_SPAN);
        match *experiment {
            Experiment::Inject { task, stream, edge, ref values } => {
                let (executor, plan) = (self.running_executor(task)?, self.env.plan.clone());
                let is_declared = plan.nodes[plan.tasks[task].node].streams.contains(&stream);
                require(is_declared, "that task has no such stream")?;
                let mut result = Ok(());
                self.each([executor], now, |_, call| {
                    let (stream, values) = (Some(&*plan.streams[stream].stream), values.clone());
                    call.task = task;
                    result = call.try_emit(&mut Emit { stream, values, ..Emit::default() }, edge);
                });
                result?;
            }
            Experiment::Fail { task, tuple } => self.lose_one(task, tuple, Loss::Failed, now)?,
            Experiment::Drop { task, tuple } => self.lose_one(task, tuple, Loss::Dropped, now)?,
            Experiment::Hold { task, duration } => {
                let until = (duration > 0).then(|| after(duration));
                self.each([self.running_executor(task)?], now, |_, it| it.state.held_until = until);
            }
            Experiment::Crash { task, downtime } => {
                self.running_executor(task)?;
                self.crash(self.env.worker_of(task), downtime, now);
            }
            Experiment::Deactivate { node, duration } => {
                self.set_spout_status(node, Some(duration.map_or(NEVER, after)))?;
            }
            Experiment::Activate { node } => self.set_spout_status(node, None)?,
            Experiment::Service(ref input) => self.feed_service(input, now)?,
        }
        Ok(())
    }

    fn set_spout_status(&mut self, node: NodeIx, until: Option<Micros>) -> Result<(), Refusal> {
        let plan = self.env.plan.clone();
        let spout = plan.nodes.get(node).filter(|node| node.role == Role::Spout);
        require(!plan.policy.finite_spouts, "Flink cannot deactivate a spout")?;
        let executors = spout.ok_or("only a spout can be deactivated")?.executors.clone();
        executors.for_each(|executor| self.set_deactivated(executor, until));
        Ok(())
    }

    fn lose_one(
        &mut self,
        task: TaskIx,
        tuple: TupleId,
        cause: Loss,
        now: Micros,
    ) -> Result<(), Refusal> {
        let executor = self.running_executor(task)?;
        let queue = &mut self.queues.by_executor[executor].messages.tuples;
        let found = queue.extract(|_, it| it.id() == tuple && it.tick_due().is_none());
        let queued = found.first().ok_or("that tuple is no longer queued")?;
        self.queues.remove(executor, found.len());
        self.each([executor], now, |_, call| {
            call.hold_input(HeldTuple { tuple: queued.clone(), failures: 0 });
            lose(call, queued, cause);
        });
        Ok(())
    }

    /// Flink never deactivates a spout.
    pub(super) fn set_deactivated(&mut self, executor: ExecutorIx, until: Option<Micros>) {
        let is_down = self.env.is_down(executor);
        if let Some(Executor { state, body: Body::Spout(spouts) }) =
            self.executors[executor].as_deref_mut()
            && !self.env.plan.policy.finite_spouts
        {
            spouts.set_deactivated(state, until, is_down);
        }
    }

    fn executors_of(&self, worker: WorkerIx) -> Vec<ExecutorIx> {
        let executors = &self.env.plan.executors;
        executors.ixs().filter(|&at| executors[at].worker == worker).collect()
    }

    fn crash(&mut self, worker: WorkerIx, downtime: Micros, now: Micros) {
        let is_own_error = self.progress.deaths.iter().any(|(dying, _)| *dying == worker);
        self.progress.deaths.retain(|(dying, _)| *dying != worker);
        if !Arc::make_mut(&mut self.env).set_down(worker, true) {
            return;
        }
        let (executors, capacity) =
            (self.executors_of(worker), self.env.plan.policy.queue_capacity);
        for &executor in &executors {
            let queue = &mut self.queues.by_executor[executor];
            let acks = queue.messages.acks.extract(|_, _| true).len();
            self.queues.remove(executor, acks);
            self.lose_queued(executor, |_, _| true);
        }
        for &executor in &executors {
            // Its backlog, which lies beyond the capacity of other workers' queues, dies with it.
            for receiver in mem::take(&mut self.queues.by_executor[executor].blocked_by) {
                self.queues.by_executor[receiver].waiters.retain(|(waiter, _)| *waiter != executor);
                self.lose_queued(receiver, |at, it| at >= capacity && maker(it.id().0) == executor);
            }
        }
        for State { executor: sender, batcher, .. } in
            self.executors.iter_mut().flatten().map(|it| &mut it.state)
        {
            let is_lost = |receiver| self.env.is_down(*sender) || self.env.is_down(receiver);
            batcher.iter_mut().for_each(|it| it.lose(&mut self.buffers.events, is_lost));
        }
        let tasks = executors.iter().flat_map(|&it| self.env.plan.executors[it].tasks.clone());
        tasks.for_each(|task| self.progress.services.task_died(task.index()));
        self.each(executors, now, Body::die);
        self.progress.crashes += 1;
        self.progress.restarts.push((now + downtime.min(LONGEST_SPAN), worker));
        let is_crash_loop =
            is_own_error && self.count_death(worker) >= MOST_DEATHS_WITHOUT_PROGRESS;
        if is_crash_loop || self.env.plan.policy.on_error == OnError::FailJob {
            self.progress.forced_end = Some(Status::Crashed);
        }
    }

    fn lose_queued(&mut self, executor: ExecutorIx, picks: impl FnMut(usize, &Tuple) -> bool) {
        let lost = self.queues.by_executor[executor].messages.tuples.extract(picks);
        self.queues.remove(executor, lost.len());
        for queued in lost.iter().filter(|queued| queued.tick_due().is_none()) {
            let (task, tuple) = (queued.task(), queued.id());
            self.buffers.events.note(|| Event::Lost { task, tuple, cause: Loss::Crash });
        }
    }

    /// How many deaths in a row this makes without progress: a row acked, given up or sent
    /// untracked. A spout that has had to start over may only be repeating itself.
    fn count_death(&mut self, worker: WorkerIx) -> u32 {
        let spouts = self.executors.iter().flatten().filter(|executor| executor.state.is_spout);
        let spouts =
            spouts.filter(|it| self.env.plan.nodes[it.state.node].name != CHECKPOINT_SPOUT);
        let tasks = spouts.flat_map(|it| &it.state.tasks).filter(|task| !task.has_started_over);
        // A job that goes back to a checkpoint sends those again too.
        let are_final = u64::from(self.env.plan.policy.checkpoints.is_none());
        let untracked = |it: &TaskState| (it.counters.emitted - it.tracked_emits) * are_final;
        let progress = tasks.map(|it| it.counters.acked + it.given_up + untracked(it)).sum();
        let (deaths, earlier_progress) = &mut self.progress.deaths_without_progress[worker];
        *deaths = if progress == *earlier_progress { *deaths + 1 } else { 1 };
        *earlier_progress = progress;
        *deaths
    }

    fn restart(&mut self, worker: WorkerIx, now: Micros) -> Result<(), Refusal> {
        let awaited = self.progress.restarts.iter().position(|(_, down)| *down == worker);
        self.progress.restarts.remove(awaited.ok_or("that worker is not down")?);
        Arc::make_mut(&mut self.env).set_down(worker, false);
        // A restarted spout may bring new work, so a run that was draining goes back to ticking.
        if !mem::take(&mut self.progress.last_ticked).is_empty() {
            self.tick_states().for_each(|bolt| bolt.next_tick = now + bolt.tick_period);
        }
        if self.env.setup.answers != Answers::Replayed {
            self.env.run.services.lock().clone_from(&self.progress.services);
        }
        self.each(self.executors_of(worker), now, Body::start);
        Ok(())
    }
}

/// Tells one control from another in a world's `log_hash`.
fn hash_of(control: &Control) -> u64 {
    use std::hash::BuildHasher;
    rustc_hash::FxBuildHasher.hash_one(format!("{control:?}"))
}
