//! What every turn may read. It changes only while all threads are stopped.

use std::sync::Arc;

use super::{Answers, Setup};
use crate::plan::{Acking, ExecutorIx, Partitioner, Plan, TaskIx, WorkerIx};
use crate::topology::{Capabilities, RunContext, StreamSchema, TaskId};

/// A task as a sender needs it, packed more tightly than the plan has it.
#[derive(Clone, Copy, Debug)]
pub(super) struct TaskAddress {
    pub executor: ExecutorIx,
    pub id: TaskId,
}

#[derive(Clone, Debug)]
pub(super) struct Environment {
    pub plan: Arc<Plan>,
    pub setup: Setup,
    pub run: Arc<RunContext>,
    pub tick_schema: &'static StreamSchema,
    pub addresses: Vec<TaskAddress>,
    pub acker_executors: Vec<ExecutorIx>,
    pub has_coordinators: bool,
    /// For each node, the faults that its tuples trigger.
    pub faults: Vec<Vec<usize>>,
    pub worker_tasks: Vec<Arc<[TaskId]>>,
    worker_is_down: Vec<bool>,
    workers_down: usize,
    /// Whether spouts may start, which on JStorm waits for the topology master.
    pub topology_is_ready: bool,
}

impl Environment {
    pub fn new(plan: Arc<Plan>, setup: Setup) -> Self {
        let mut worker_tasks = vec![Vec::new(); plan.workers];
        let mut addresses = Vec::new();
        for task in &plan.tasks {
            worker_tasks[plan.executors[task.executor].worker].extend(task.id);
            addresses.push(TaskAddress { executor: task.executor, id: task.id.unwrap_or(0) });
        }
        worker_tasks.iter_mut().for_each(|tasks| tasks.sort_unstable());
        let mut faults = vec![Vec::new(); plan.nodes.len()];
        let positions = plan.topology.positions();
        for (position, fault) in setup.faults.iter().enumerate() {
            if let (Some(&node), None) = (positions.get(&*fault.at), fault.fixed_time()) {
                faults[node].push(position);
            }
        }
        let batched = plan.nodes.iter().filter(|node| node.stream_batch().is_some());
        let run = RunContext {
            topology: Some(Arc::clone(&plan.topology)),
            seed: setup.seed,
            is_seeded: setup.is_seeded,
            is_recorded: matches!(setup.answers, Answers::Recorded | Answers::Verified),
            java_debugger: setup.java_debugger.clone(),
            has_end_time: setup.until.time.is_some(),
            is_flink: plan.runtime.is_flink(),
            acks_at_once: plan.policy.acking == Acking::Immediate,
            batched: batched.map(|node| node.name.clone()).collect(),
            services: setup.services.clone().into(),
            service_inbox: Arc::default(),
            host_state: Default::default(),
        };
        Self {
            run: Arc::new(run),
            addresses,
            tick_schema: StreamSchema::tick(),
            acker_executors: plan.ackers().map(|task| plan.tasks[task].executor).collect(),
            has_coordinators: plan.topology.components.iter().any(|it| it.is_coordinator()),
            faults,
            worker_tasks: worker_tasks.into_iter().map(Arc::from).collect(),
            worker_is_down: vec![false; plan.workers],
            workers_down: 0,
            topology_is_ready: plan.policy.start_wait.is_none(),
            plan,
            setup,
        }
    }

    pub fn worker_of(&self, task: TaskIx) -> WorkerIx {
        self.plan.executors[self.plan.tasks[task].executor].worker
    }

    #[inline]
    pub fn is_down(&self, executor: ExecutorIx) -> bool {
        self.workers_down > 0 && self.worker_is_down[self.plan.executors[executor].worker]
    }

    /// Returns whether that changes anything.
    pub fn set_down(&mut self, worker: WorkerIx, is_down: bool) -> bool {
        let was_down = std::mem::replace(&mut self.worker_is_down[worker], is_down);
        self.workers_down = self.workers_down + usize::from(is_down) - usize::from(was_down);
        was_down != is_down
    }

    /// Whether such code is constructed and called, rather than played back.
    pub fn runs(&self, capabilities: Capabilities) -> bool {
        match self.setup.answers {
            Answers::Unrecorded | Answers::Recorded => true,
            Answers::Replayed => !capabilities.needs_answers(),
            Answers::Verified => capabilities.is_repeatable,
        }
    }

    pub fn records(&self, capabilities: Capabilities) -> bool {
        capabilities.needs_answers()
            && self.runs(capabilities)
            && self.setup.answers != Answers::Unrecorded
    }

    /// Those of every component and custom grouping.
    pub fn capabilities(&self) -> impl Iterator<Item = Capabilities> {
        let groupings = self.plan.edges.iter().filter_map(|edge| match &edge.partitioner {
            Partitioner::Custom(grouping) => Some(grouping.capabilities),
            _ => None,
        });
        self.plan.topology.components.iter().map(|it| it.capabilities).chain(groupings)
    }
}
