//! Where a tuple of a fields grouping would go on any runtime, without running it there.

use std::fmt;

use super::{Diagram, Placement, Runtime};
use crate::topology::{Grouping, TaskId, Value};

/// The task that gets a key. Its `Display` is the whole calculation on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum KeyDestination {
    /// `task` is `None` where the runtime throws.
    Keyed { working: Placement, task: Option<TaskId> },
    /// Flink's layer merges the bolt's inputs first, and then deals them to these subtasks in turn.
    Anywhere { subtasks: usize },
}

impl Diagram {
    /// Where this runtime sends a tuple with these values over a Storm edge. `None` unless the
    /// edge has a fields grouping whose key is among the values.
    pub fn key_destination(&self, subscription: usize, values: &[Value]) -> Option<KeyDestination> {
        let edge = &self.subscriptions[subscription];
        let Grouping::Fields(names) = &edge.grouping else { return None };
        let fields =
            self.tables.component_to_stream_to_fields.get(&edge.from)?.get(&edge.stream)?;
        let position = |name| fields.iter().take(values.len()).position(|field| field == name);
        let key: Vec<usize> = names.iter().map(position).collect::<Option<_>>()?;
        if key.is_empty() {
            return None;
        }
        let tasks = self.tables.component_to_sorted_tasks.get(&edge.to)?;
        // A bolt's subscriptions lie side by side.
        let neighbours = [subscription.wrapping_sub(1), subscription + 1];
        let neighbours = neighbours.map(|at| self.subscriptions.get(at));
        let is_merged = neighbours.into_iter().flatten().any(|it| it.to == edge.to);
        if self.runtime == Runtime::Flink && is_merged && tasks.len() > 1 {
            return Some(KeyDestination::Anywhere { subtasks: tasks.len() });
        }
        let working = self.runtime.key_hash().explain(values, &key, tasks.len());
        Some(KeyDestination::Keyed { task: working.index.map(|index| tasks[index]), working })
    }
}

impl fmt::Display for KeyDestination {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keyed { working, task: Some(task) } => write!(out, "{working} → task {task}"),
            Self::Keyed { working, task: None } => write!(out, "{working}"),
            Self::Anywhere { subtasks } => {
                write!(out, "any of {subtasks} subtasks, in turn: the key is lost behind the merge")
            }
        }
    }
}
