//! What is done to a run as a whole: starting, crashing, experiments and the end.

use std::mem;
use std::sync::Arc;

use super::executor::{Body, Call, Chore, Executor, lose, send_ticks};
use super::ground::Ground;
use super::load_aware::{LOAD_TOLERANCE, LoadAwareShuffle};
use super::message::{Envelope, maker};
use super::router::Choice;
use super::setup::{LONGEST_SPAN, NEVER};
use super::workspace::Workspace;
use super::world::Books;
use super::{
    Action, Control, Entry, Event, Experiment, FaultAction, Loss, Micros, Observer, Status, Step,
    World, micros,
};
use crate::plan::{ExecutorIx, NodeIx, OnError, Role, TaskIx, WorkerIx};
use crate::topology::{Emit, TupleId};

/// A worker that dies this often while no message gets anywhere ends the run.
pub(super) const MOST_FUTILE_DEATHS: u32 = 5;

/// Why a control cannot be applied. Nothing has changed.
type Refusal = String;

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
        let _already_ended = self.control(Control::Finish(status), self.course.now, observer);
    }

    /// Changes a paused run as one more step, or says why that cannot be done.
    pub fn experiment(
        &mut self,
        experiment: Experiment,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        require(self.can_continue(), "outside code cannot be rewound: go to the newest step")?;
        self.control(Control::Experiment(experiment), self.course.now, observer)
    }

    /// Extends the log by a control.
    pub(super) fn control(
        &mut self,
        control: Control,
        time: Micros,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        let result = self.enact(&control, time, observer);
        let answers = mem::take(&mut self.workspace.recorded);
        result?;
        observer.entry(&Entry { time, action: Action::Control(Box::new(control)), answers });
        Ok(())
    }

    pub(super) fn enact(
        &mut self,
        control: &Control,
        time: Micros,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        require(self.course.status.is_none(), "the run has ended: step back first")?;
        require(
            self.course.has_started != (*control == Control::Start),
            "the run starts once, first",
        )?;
        self.workspace.events.wanted = observer.wants_events();
        self.workspace.events.note(|| Event::Control(control.clone()));
        let result = self.carry_out(control, time);
        if result.is_ok() {
            self.course.advance(control.steps(), time, mark_of(control));
            if self.workspace.events.wanted {
                let step = Step { number: self.course.steps, time, executor: None };
                observer.step(&step, &self.workspace.events.list);
            }
        }
        self.workspace.events.list.clear();
        result
    }

    fn carry_out(&mut self, control: &Control, now: Micros) -> Result<(), Refusal> {
        let plan = self.ground.plan.clone();
        match *control {
            Control::Start => {
                self.course.has_started = true;
                self.each(0..plan.executors.len(), now, |it, ground, out| {
                    it.start(ground, out, now)
                });
            }
            Control::TopologyReady => {
                Arc::make_mut(&mut self.ground).topology_is_ready = true;
                for executor in self.executors.iter_mut().flatten() {
                    if let Body::Spout(spouts) = &mut executor.body {
                        spouts.end_start_wait(&mut executor.state);
                    }
                }
            }
            Control::Crash { worker, downtime } => {
                require(worker < plan.workers, "there is no such worker")?;
                self.crash(worker, downtime, now);
            }
            Control::Restart { worker } => self.restart(worker, now)?,
            Control::TimedFault { fault } => self.fire_fault(fault, now)?,
            Control::RefreshLoad => self.refresh_load(),
            Control::LastTick { node } => {
                require(
                    plan.nodes.get(node).is_some_and(|it| it.role == Role::Bolt),
                    "no such bolt",
                )?;
                self.course.last_ticked.push(node);
                self.executors.iter_mut().flatten().for_each(|it| it.state.next_beat = NEVER);
                self.each(plan.nodes[node].executors.clone(), now, |it, ground, out| {
                    send_ticks(&mut Call::new(ground, &mut it.state, out, now), now);
                });
            }
            Control::Doorbell { task } => {
                let executor = self.running_executor(task)?;
                self.each([executor], now, |it, _, _| {
                    it.state.chores.push_back(Chore::Doorbell { task })
                });
            }
            Control::Experiment(ref experiment) => self.try_out(experiment, now)?,
            Control::Finish(status) => {
                self.course.status = Some(status);
                self.executors.iter_mut().flatten().for_each(|executor| executor.close());
            }
        }
        Ok(())
    }

    /// Acts on some executors in turn, delivering whatever each sends.
    fn each(
        &mut self,
        chosen: impl IntoIterator<Item = ExecutorIx>,
        now: Micros,
        mut act: impl FnMut(&mut Executor, &Ground, &mut Workspace),
    ) {
        let Self { ground, executors, queues, fault_counts, course, workspace } = self;
        let mut books = Books { ground, queues, fault_counts, course };
        for at in chosen {
            if let Some(executor) = &mut executors[at] {
                act(executor, ground, workspace);
                books.deliver(executor, now, workspace);
            }
        }
    }

    fn running_executor(&self, task: TaskIx) -> Result<ExecutorIx, Refusal> {
        let executor = self.ground.plan.tasks.get(task).ok_or("there is no such task")?.executor;
        require(!self.ground.is_down(executor), "that task's worker is down")?;
        Ok(executor)
    }

    fn executors_of(&self, worker: WorkerIx) -> Vec<ExecutorIx> {
        let executors = &self.ground.plan.executors;
        (0..executors.len()).filter(|&at| executors[at].worker == worker).collect()
    }

    fn crash(&mut self, worker: WorkerIx, downtime: Micros, now: Micros) {
        let is_self_inflicted = self.course.deaths.iter().any(|(dying, _)| *dying == worker);
        self.course.deaths.retain(|(dying, _)| *dying != worker);
        if mem::replace(&mut Arc::make_mut(&mut self.ground).worker_is_down[worker], true) {
            return;
        }
        let (victims, capacity) =
            (self.executors_of(worker), self.ground.plan.policy.queue_capacity);
        for &victim in &victims {
            let inbox = &mut self.queues.inboxes[victim];
            let notices = inbox.mail.notices.extract(|_, _| true).len();
            self.queues.remove(victim, notices);
            self.lose_queued(victim, |_, _| true);
        }
        for &victim in &victims {
            // Its backlog, which lies beyond the capacity of other workers' queues, dies with it.
            for receiver in mem::take(&mut self.queues.blocked_by[victim]) {
                self.queues.inboxes[receiver].waiters.retain(|(waiter, _)| *waiter != victim);
                self.lose_queued(receiver, |at, it| at >= capacity && maker(it.id().0) == victim);
            }
        }
        self.each(victims, now, |executor, ground, out| executor.die(ground, out, now));
        self.course.crashes += 1;
        self.course.restarts.push((now + downtime.min(LONGEST_SPAN), worker));
        let is_hopeless = is_self_inflicted && self.count_death(worker) >= MOST_FUTILE_DEATHS;
        if is_hopeless || self.ground.plan.policy.on_error == OnError::FailJob {
            self.course.doom = Some(Status::Crashed);
        }
    }

    fn lose_queued(&mut self, executor: ExecutorIx, picks: impl FnMut(usize, &Envelope) -> bool) {
        let lost = self.queues.inboxes[executor].mail.tuples.extract(picks);
        self.queues.remove(executor, lost.len());
        for envelope in lost.iter().filter(|envelope| envelope.tick_due().is_none()) {
            let (task, tuple) = (envelope.task as usize, envelope.id());
            self.workspace.events.note(|| Event::Lost { task, tuple, cause: Loss::Crash });
        }
    }

    /// How many deaths in a row this makes without progress. A spout that died too, and will start
    /// over, has made none.
    fn count_death(&mut self, worker: WorkerIx) -> u32 {
        let mut progress = 0;
        for executor in self.executors.iter().flatten() {
            let Body::Spout(spouts) = &executor.body else { continue };
            let is_alive = self.ground.plan.executors[executor.state.executor].worker != worker;
            for (task, &survived) in executor.state.tasks.iter().zip(&spouts.survivors) {
                let untracked = task.counters.emitted - task.tracked_emits;
                progress += if is_alive || survived { task.counters.acked + untracked } else { 0 };
            }
        }
        let (deaths, earlier_progress) = &mut self.course.futile_deaths[worker];
        *deaths = if progress == *earlier_progress { *deaths + 1 } else { 1 };
        *earlier_progress = progress;
        *deaths
    }

    fn restart(&mut self, worker: WorkerIx, now: Micros) -> Result<(), Refusal> {
        let awaited = self.course.restarts.iter().position(|(_, down)| *down == worker);
        self.course.restarts.remove(awaited.ok_or("that worker is not down")?);
        Arc::make_mut(&mut self.ground).worker_is_down[worker] = false;
        let is_draining = !self.course.last_ticked.is_empty();
        self.each(self.executors_of(worker), now, |executor, ground, out| {
            executor.start(ground, out, now);
            if is_draining {
                executor.state.next_beat = NEVER;
            }
        });
        Ok(())
    }

    fn fire_fault(&mut self, position: usize, now: Micros) -> Result<(), Refusal> {
        let awaited = self.course.timed_faults.iter().position(|(_, fault)| *fault == position);
        self.course.timed_faults.remove(awaited.ok_or("that fault is not due")?);
        let (plan, fault) = (self.ground.plan.clone(), self.ground.setup.faults[position].clone());
        let node = plan.topology.components.iter().position(|component| component.id == fault.at);
        let tasks = node.map_or(0..0, |node| plan.nodes[node].tasks.clone());
        for task in tasks.filter(|&at| fault.task.is_none_or(|it| it == plan.tasks[at].index)) {
            let Ok(executor) = self.running_executor(task) else { continue };
            let action = fault.action;
            self.workspace.events.note(|| Event::Fault {
                fault: position,
                action,
                task,
                tuple: None,
            });
            match action {
                FaultAction::Crash => {
                    self.crash(self.ground.worker_of(task), fault.downtime(), now)
                }
                FaultAction::Delay => {
                    self.each([executor], now, |it, _, _| it.state.hold(now + fault.downtime()))
                }
                FaultAction::Deactivate => {
                    self.set_deactivated(
                        executor,
                        Some(fault.duration.map_or(NEVER, |it| now + micros(it))),
                    );
                }
                FaultAction::Fail | FaultAction::Drop | FaultAction::SkipAck => {}
            }
        }
        Ok(())
    }

    /// Flink never deactivates a spout.
    fn set_deactivated(&mut self, executor: ExecutorIx, until: Option<Micros>) {
        let is_down = self.ground.is_down(executor);
        if let Some(Executor { state, body: Body::Spout(spouts) }) =
            self.executors[executor].as_deref_mut()
            && !self.ground.plan.policy.finite_spouts
        {
            spouts.set_deactivated(state, until, is_down);
        }
    }

    fn try_out(&mut self, experiment: &Experiment, now: Micros) -> Result<(), Refusal> {
        let after = |span: Micros| now + span.min(LONGEST_SPAN);
        match *experiment {
            Experiment::Inject { task, stream, edge, ref values } => {
                let (executor, plan) = (self.running_executor(task)?, self.ground.plan.clone());
                let is_declared = plan.nodes[plan.tasks[task].node].streams.contains(&stream);
                require(is_declared, "that task has no such stream")?;
                let mut result = Ok(());
                self.each([executor], now, |executor, ground, out| {
                    let mut call = Call::new(ground, &mut executor.state, out, now);
                    let (stream, values) = (Some(&*plan.streams[stream].stream), values.clone());
                    call.task = task;
                    result = call.try_emit(Emit { stream, values, ..Emit::default() }, edge);
                });
                result?;
            }
            Experiment::Fail { task, tuple } => {
                self.remove_queued(task, tuple, Loss::Failed, now)?
            }
            Experiment::Drop { task, tuple } => {
                self.remove_queued(task, tuple, Loss::Dropped, now)?
            }
            Experiment::Hold { task, duration } => {
                let until = (duration > 0).then(|| after(duration));
                self.each([self.running_executor(task)?], now, |it, _, _| {
                    it.state.held_until = until
                });
            }
            Experiment::Crash { task, downtime } => {
                self.running_executor(task)?;
                self.crash(self.ground.worker_of(task), downtime, now);
            }
            Experiment::Deactivate { node, duration } => {
                self.set_spout_status(node, Some(duration.map_or(NEVER, after)))?;
            }
            Experiment::Activate { node } => self.set_spout_status(node, None)?,
        }
        Ok(())
    }

    fn set_spout_status(&mut self, node: NodeIx, until: Option<Micros>) -> Result<(), Refusal> {
        let plan = self.ground.plan.clone();
        let spout = plan.nodes.get(node).filter(|node| node.role == Role::Spout);
        require(!plan.policy.finite_spouts, "Flink cannot deactivate a spout")?;
        let executors = spout.ok_or("only a spout can be deactivated")?.executors.clone();
        executors.for_each(|executor| self.set_deactivated(executor, until));
        Ok(())
    }

    fn remove_queued(
        &mut self,
        task: TaskIx,
        tuple: TupleId,
        cause: Loss,
        now: Micros,
    ) -> Result<(), Refusal> {
        let executor = self.running_executor(task)?;
        let queue = &mut self.queues.inboxes[executor].mail.tuples;
        let found = queue.extract(|_, it| it.id() == tuple && it.tick_due().is_none());
        let envelope = found.first().ok_or("that tuple is no longer queued")?;
        self.queues.remove(executor, found.len());
        self.each([executor], now, |it, ground, out| {
            lose(&mut Call::new(ground, &mut it.state, out, now), envelope, cause);
        });
        Ok(())
    }

    fn refresh_load(&mut self) {
        let (plan, inboxes) = (&self.ground.plan, &self.queues.inboxes);
        let load = |task: TaskIx| {
            (inboxes[plan.tasks[task].executor].len() as f64 / plan.policy.queue_capacity as f64)
                .min(1.0)
        };
        let outputs = self.executors.iter_mut().flatten().flat_map(|it| &mut it.state.outputs);
        for route in outputs.flat_map(|output| &mut output.routes) {
            if let Choice::LoadAware(shuffle) = &mut route.choice {
                shuffle.refresh(|index| load(route.first_task + index));
            }
        }
    }

    /// Whether a refresh could change where some shuffle sends its tuples.
    pub(super) fn load_matters(&self) -> bool {
        let (plan, inboxes) = (&self.ground.plan, &self.queues.inboxes);
        let noticeable = plan.policy.queue_capacity as f64 * LOAD_TOLERANCE;
        let is_loaded = |node: NodeIx| {
            let executors = &inboxes[plan.nodes[node].executors.clone()];
            executors.len() > 1 && executors.iter().any(|inbox| inbox.len() as f64 > noticeable)
        };
        let loaded: Vec<bool> = (0..plan.nodes.len()).map(is_loaded).collect();
        let outputs = self.executors.iter().flatten().flat_map(|it| &it.state.outputs);
        outputs.flat_map(|output| &output.routes).any(|route| match &route.choice {
            Choice::LoadAware(shuffle) => {
                loaded[plan.edges[route.edge].to] || !LoadAwareShuffle::is_at_rest(shuffle)
            }
            _ => false,
        })
    }
}

/// Tells one control from another in a world's mark.
fn mark_of(control: &Control) -> u64 {
    use std::hash::BuildHasher;
    rustc_hash::FxBuildHasher.hash_one(format!("{control:?}"))
}
