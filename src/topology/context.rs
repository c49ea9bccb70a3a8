//! What a task is told about its place in the topology.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexMap;

use super::index::{IxRange, TaskIx, WorkerIx};
use super::{Config, Grouping, RunContext, Switches, TaskId};

/// The three tables that every task of a topology shares.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TaskTables {
    pub task_to_component: BTreeMap<TaskId, String>,
    pub component_to_sorted_tasks: IndexMap<String, Vec<TaskId>>,
    pub component_to_stream_to_fields: IndexMap<String, IndexMap<String, Vec<String>>>,
}

/// One edge of the Storm graph.
#[derive(Clone, Debug)]
pub(crate) struct Subscription {
    pub from: String,
    pub stream: String,
    pub to: String,
    pub grouping: Grouping,
}

/// The part of the context that all tasks of a component share.
#[derive(Clone, Debug, Default)]
pub(crate) struct ComponentContext {
    pub component: String,
    /// Flink's layer leaves this empty unless `storm.topology.name` is set.
    pub topology_id: Option<String>,
    /// Exactly what the runtime delivers to this component.
    pub config: Config,
    pub tables: Arc<TaskTables>,
    pub sources: Vec<Subscription>,
    pub targets: Vec<Subscription>,
    /// Flink's `FlinkTopologyContext`, which throws on metrics and hooks and knows no worker.
    pub restricted: bool,
    pub switches: Switches,
}

/// Lets another thread ask for a call of [`Bolt::on_timer`](super::Bolt::on_timer), to hand over
/// what an outside program produced between calls.
#[derive(Clone, Debug, Default)]
pub(crate) struct WakeupFlag(Arc<AtomicBool>);

impl WakeupFlag {
    pub fn set(&self) {
        self.0.store(true, Ordering::Release);
    }

    /// Whether it was set since this was last asked.
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::AcqRel)
    }
}

/// A counter registered with [`TopologyContext::register_metric`].
#[derive(Clone, Debug)]
pub struct Metric {
    pub(crate) name: String,
}

/// A context call that Flink's Storm layer throws on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Flink's Storm layer does not support {0}: remove the call, or run on `flink2`")]
pub struct UnsupportedCall(pub(crate) &'static str);

/// A task's view of its topology.
#[derive(Clone, Debug, Default)]
pub struct TopologyContext {
    pub(crate) shared: Arc<ComponentContext>,
    pub(crate) task_id: TaskId,
    pub(crate) task_index: usize,
    pub(crate) worker_tasks: Arc<[TaskId]>,
    pub(crate) wakeup: WakeupFlag,
    pub(crate) place: Place,
    pub(crate) run: Arc<RunContext>,
}

/// Where a task stands in its plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub task: TaskIx,
    pub executor_tasks: IxRange<TaskIx>,
    pub worker: WorkerIx,
}

impl TopologyContext {
    /// This task's id.
    pub fn task_id(&self) -> TaskId {
        self.task_id
    }

    /// This task's position among its component's tasks, from 0.
    pub fn task_index(&self) -> usize {
        self.task_index
    }

    /// The id of this task's component.
    pub fn component_id(&self) -> &str {
        &self.shared.component
    }

    /// The topology's name, if the runtime tells it.
    pub fn topology_id(&self) -> Option<&str> {
        self.shared.topology_id.as_deref()
    }

    /// The configuration that the runtime delivers to this component.
    pub fn config(&self) -> &Config {
        &self.shared.config
    }

    /// The component that a task belongs to.
    pub fn component_of(&self, task: TaskId) -> Option<&str> {
        self.shared.tables.task_to_component.get(&task).map(String::as_str)
    }

    /// A component's task ids in ascending order; empty if there is no such component.
    pub fn component_tasks(&self, component: &str) -> &[TaskId] {
        self.shared.tables.component_to_sorted_tasks.get(component).map_or(&[], Vec::as_slice)
    }

    /// The fields that a component declares for a stream.
    pub fn output_fields(&self, component: &str, stream: &str) -> Option<&[String]> {
        let streams = self.shared.tables.component_to_stream_to_fields.get(component)?;
        streams.get(stream).map(Vec::as_slice)
    }

    /// The tasks in this task's worker. Empty on the `flink` runtime.
    pub fn worker_tasks(&self) -> &[TaskId] {
        if self.shared.restricted { &[] } else { &self.worker_tasks }
    }

    /// Registers a counter. The `flink` runtime refuses, as the real layer did.
    pub fn register_metric(&self, name: &str) -> Result<Metric, UnsupportedCall> {
        if self.shared.restricted {
            return Err(UnsupportedCall("registering metrics"));
        }
        Ok(Metric { name: name.to_owned() })
    }
}
