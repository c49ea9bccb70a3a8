//! What is done to a run as a whole: its start, timed faults, experiments, last ticks, its end.

use std::mem;
use std::sync::Arc;

use super::delivery::SharedState;
use super::executor::{Body, Call, DeferredCall, Executor, State, lose, send_ticks};
use super::setup::{LONGEST_SPAN, NEVER};
use super::{
    Action, Control, Entry, Event, Experiment, FaultAction, Loss, Micros, Observer, Status, Step,
    World, micros,
};
use crate::plan::{ExecutorIx, NodeIx, Role, TaskIx};
use crate::topology::{Emit, TupleId};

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
            Control::RefreshLoad => self.refresh_load(),
            Control::LastTick { node } => {
                let bolt = plan.nodes.get(node).filter(|it| it.role == Role::Bolt);
                let executors = bolt.ok_or("no such bolt")?.executors.clone();
                self.progress.last_ticked.push(node);
                self.tick_states().for_each(|bolt| bolt.next_tick = NEVER);
                self.each(executors, now, |_, call| send_ticks(call, now));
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
                act(&mut executor.body, &mut Call::new(env, &mut executor.state, buffers, now));
                shared.deliver(executor, now, buffers);
            }
        }
    }

    /// The state of each executor that gets ticks.
    pub(super) fn tick_states(&mut self) -> impl Iterator<Item = &mut State> {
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
                FaultAction::Fail | FaultAction::Drop | FaultAction::SkipAck => {}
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
        self.each([executor], now, |_, call| lose(call, queued, cause));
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
}

/// Tells one control from another in a world's `log_hash`.
fn hash_of(control: &Control) -> u64 {
    use std::hash::BuildHasher;
    rustc_hash::FxBuildHasher.hash_one(format!("{control:?}"))
}
