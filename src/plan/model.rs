//! A runnable plan: nodes, edges, workers, executors and tasks, all addressed by position.

use std::sync::Arc;
use std::time::Duration;

use super::{
    EdgeIx, ExecutorIx, IxRange, IxVec, NodeIx, Partitioner, Policy, Runtime, StreamIx, TaskIx,
    WorkerIx,
};
use crate::topology::{
    Component, ComponentContext, Guarantee, StreamSchema, TaskId, TaskTables, Topology,
};

/// Everything that the engine needs to run a topology as one runtime would.
#[derive(Debug)]
pub(crate) struct Plan {
    pub topology: Arc<Topology>,
    pub runtime: Runtime,
    pub policy: Policy,
    /// The topology's components come first, each at its own position.
    pub nodes: IxVec<NodeIx, Node>,
    pub edges: IxVec<EdgeIx, Edge>,
    pub streams: IxVec<StreamIx, &'static StreamSchema>,
    pub executors: IxVec<ExecutorIx, ExecutorPlan>,
    pub tasks: IxVec<TaskIx, TaskPlan>,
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
    pub tasks: IxRange<TaskIx>,
    pub executors: IxRange<ExecutorIx>,
    /// The streams that it declares; none for ackers and relays.
    pub streams: IxRange<StreamIx>,
    pub outputs: Vec<EdgeIx>,
    pub inputs: Vec<EdgeIx>,
    pub context: Arc<ComponentContext>,
    /// A spout's limit on pending messages per task, if the runtime enforces one.
    pub max_pending: Option<usize>,
    /// A bolt's tick period, if the runtime delivers ticks.
    pub tick_period: Option<Duration>,
    pub spout_threads: SpoutThreads,
    pub batching: Option<Batching>,
    /// While JStorm batches, it routes an emit after the call. So the emit cannot tell its
    /// recipients, and a spout message that has none is never acked or failed.
    pub routes_late: bool,
}

/// How an executor gathers its tuples and acks before it sends them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Batching {
    pub by: BatchBy,
    /// At least 1.
    pub size: usize,
    /// How often batches that are not full are sent, if ever. Not zero.
    pub interval: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BatchBy {
    /// Storm: a batch for each receiving executor.
    Receiver,
    /// JStorm: a batch for each stream, which a shuffle sends to one task as a whole.
    Stream,
}

impl Node {
    /// How many of its emits in a row a shuffle sends to one task at most, if it batches by stream.
    pub fn stream_batch(&self) -> Option<usize> {
        self.batching.filter(|it| it.by == BatchBy::Stream).map(|it| it.size)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    Spout,
    #[default]
    Bolt,
    Acker,
    /// Flink's map or merge: passes each tuple to all of its outputs. A merge forgets the sender.
    Relay {
        erases_sender: bool,
    },
}

/// When a spout executor hears acks and fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SpoutThreads {
    /// Storm: before each poll, even while its emits are blocked.
    #[default]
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
    pub tasks: IxRange<TaskIx>,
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
        self.topology.components.get(node.index())
    }

    /// The ids of an executor's tasks; none for a relay.
    pub fn task_ids(&self, executor: &ExecutorPlan) -> impl Iterator<Item = TaskId> {
        self.tasks[executor.tasks.clone()].iter().filter_map(|task| task.id)
    }

    /// Whether a node is a spout whose every message Flink's checkpoints must cover.
    pub fn needs_message_ids(&self, node: NodeIx) -> bool {
        let Node { role, context, .. } = &self.nodes[node];
        self.policy.checkpoints.is_some()
            && *role == Role::Spout
            && Guarantee::on_flink(&context.config) == Some(Guarantee::AtLeastOnce)
    }

    /// With checkpoints: how long a bolt may hold an input. A window may for ever.
    pub fn input_timeout(&self, bolt: NodeIx) -> Option<Duration> {
        self.policy
            .checkpoints?
            .timeout
            .filter(|_| !self.nodes[bolt].context.config.has_window_length())
    }

    pub fn ackers(&self) -> IxRange<TaskIx> {
        let acker = self.nodes.iter().rfind(|node| node.role == Role::Acker);
        acker.map(|node| node.tasks.clone()).unwrap_or_default()
    }
}
