//! The changes that a user makes to a paused run.

use super::control::{Refusal, require};
use super::executor::lose;
use super::setup::{LONGEST_SPAN, NEVER};
use super::{Control, Experiment, Loss, Micros, Observer, World};
use crate::plan::{NodeIx, Role, TaskIx};
use crate::topology::{Emit, TupleId};

impl World {
    /// Changes a paused run as one more step, or says why that cannot be done.
    pub fn experiment(
        &mut self,
        experiment: Experiment,
        observer: &mut dyn Observer,
    ) -> Result<(), Refusal> {
        require(self.can_continue(), "outside code cannot be rewound: go to the newest step")?;
        self.control(Control::Experiment(experiment), self.progress.now, observer)
    }

    pub(super) fn apply_experiment(
        &mut self,
        experiment: &Experiment,
        now: Micros,
    ) -> Result<(), Refusal> {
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
}
