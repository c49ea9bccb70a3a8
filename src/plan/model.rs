//! A runnable plan: nodes, edges, workers, executors and tasks, all addressed by position.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Partitioner, Policy, Runtime};
use crate::topology::{Component, ComponentContext, StreamSchema, TaskId, TaskTables, Topology};

/// A position in [`Plan::nodes`].
pub(crate) type NodeIx = usize;
/// A position in [`Plan::edges`].
pub(crate) type EdgeIx = usize;
/// A position in [`Plan::streams`].
pub(crate) type StreamIx = usize;
/// A position in [`Plan::executors`].
pub(crate) type ExecutorIx = usize;
/// A position in [`Plan::tasks`]. Unlike a [`TaskId`], Flink's maps and merges have one too.
pub(crate) type TaskIx = usize;
/// A worker process, from 0.
pub(crate) type WorkerIx = usize;

/// Everything that the engine needs to run a topology as one runtime would.
#[derive(Debug)]
pub(crate) struct Plan {
    pub topology: Arc<Topology>,
    pub runtime: Runtime,
    pub policy: Policy,
    /// The topology's components come first, each at its own position.
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub streams: Vec<&'static StreamSchema>,
    pub executors: Vec<ExecutorPlan>,
    pub tasks: Vec<TaskPlan>,
    pub workers: usize,
    pub tables: Arc<TaskTables>,
}

/// A component, the ackers, or an operator that a translation added.
#[derive(Debug)]
pub(crate) struct Node {
    /// The component's id, `__acker`, or a name such as `Map 4`.
    pub name: String,
    pub role: Role,
    /// In task id order. Empty if the runtime never runs this node.
    pub tasks: Range<TaskIx>,
    pub executors: Range<ExecutorIx>,
    /// The streams that it declares; none for ackers and relays.
    pub streams: Range<StreamIx>,
    pub outputs: Vec<EdgeIx>,
    pub inputs: Vec<EdgeIx>,
    pub context: Arc<ComponentContext>,
    /// A spout's limit on pending messages per task, if the runtime enforces one.
    pub max_pending: Option<usize>,
    /// A bolt's tick period, if the runtime delivers ticks.
    pub tick_period: Option<Duration>,
    pub spout_threads: SpoutThreads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Spout,
    Bolt,
    Acker,
    /// Flink's map or merge: passes each tuple to all of its outputs. A merge forgets the sender.
    Relay {
        erases_sender: bool,
    },
}

/// When a spout executor hears acks and fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpoutThreads {
    /// Storm: before each poll, even while its emits are blocked.
    OneWithBacklog,
    /// JStorm's single thread: before each poll, but not while an emit blocks.
    OneBlocking,
    /// JStorm's second thread: at any time, even during a slow poll.
    Two,
}

/// A route from one node to another.
#[derive(Clone, Debug)]
pub(crate) struct Edge {
    pub from: NodeIx,
    pub to: NodeIx,
    /// The stream that it carries; `None` carries whatever leaves a relay.
    pub stream: Option<StreamIx>,
    pub partitioner: Partitioner,
    /// The positions in [`Topology::subscriptions`] of the Storm edges that it serves.
    pub origins: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct ExecutorPlan {
    pub node: NodeIx,
    pub worker: WorkerIx,
    pub tasks: Range<TaskIx>,
}

#[derive(Clone, Debug)]
pub(crate) struct TaskPlan {
    pub node: NodeIx,
    pub executor: ExecutorIx,
    /// Its position among the node's tasks.
    pub index: usize,
    /// Relays have none.
    pub id: Option<TaskId>,
}

impl Plan {
    /// The user's component that a node runs.
    pub fn component(&self, node: NodeIx) -> Option<&Component> {
        self.topology.components.get(node)
    }

    /// The ids of an executor's tasks; none for a relay.
    pub fn task_ids(&self, executor: &ExecutorPlan) -> impl Iterator<Item = TaskId> {
        self.tasks[executor.tasks.clone()].iter().filter_map(|task| task.id)
    }

    pub fn ackers(&self) -> Range<TaskIx> {
        let acker = self.nodes.iter().rfind(|node| node.role == Role::Acker);
        acker.map_or(0..0, |node| node.tasks.clone())
    }
}
