//! How a stream is shared out among a bolt's tasks.

use std::fmt;
use std::sync::Arc;

use super::{Capabilities, ComponentError, TaskId, TopologyContext, Value};

/// Storm's stream groupings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Grouping {
    /// Evenly over all tasks.
    Shuffle,
    /// Equal values of these fields go to the same task.
    Fields(Vec<String>),
    /// To every task.
    All,
    /// To the task with the lowest id.
    Global,
    /// To a random task.
    None,
    /// To the task that the sender names.
    Direct,
    /// Evenly over the tasks in the sender's worker, or over all if it has none.
    LocalOrShuffle,
    /// To the less used of two tasks that these fields select.
    PartialKey(Vec<String>),
    /// As user code decides; see [`Grouping::custom`].
    Custom(CustomGrouping),
}

/// User code that routes tuples. Each sending executor has its own instance.
pub trait CustomStreamGrouping: Send {
    /// Picks any number of `targets`, which are the subscriber's task ids in ascending order.
    fn choose_tasks(
        &mut self,
        source_task: TaskId,
        values: &[Value],
        targets: &[TaskId],
    ) -> Result<Vec<TaskId>, ComponentError>;

    /// Tells it the first task of its executor, before anything else.
    #[doc(hidden)]
    fn set_sender(&mut self, _context: &TopologyContext) {}

    /// An independent copy, which lets the debugger rewind and branch the sender.
    #[doc(hidden)]
    fn snapshot(&self) -> Option<Box<dyn CustomStreamGrouping>> {
        None
    }
}

/// Makes the instances of a custom grouping.
#[derive(Clone)]
pub struct CustomGrouping {
    pub(crate) factory: Arc<dyn Fn() -> Box<dyn CustomStreamGrouping> + Send + Sync>,
    pub(crate) capabilities: Capabilities,
}

impl fmt::Debug for CustomGrouping {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("CustomGrouping")
            .field("capabilities", &self.capabilities)
            .finish_non_exhaustive()
    }
}

impl Grouping {
    /// A fields grouping.
    pub fn fields(fields: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::Fields(fields.into_iter().map(Into::into).collect())
    }

    /// A custom grouping whose instances come from `factory`.
    pub fn custom<G: CustomStreamGrouping + 'static>(
        factory: impl Fn() -> G + Send + Sync + 'static,
    ) -> Self {
        let capabilities = Capabilities::of_rust(factory().snapshot().is_some());
        Self::Custom(CustomGrouping {
            factory: Arc::new(move || Box::new(factory())),
            capabilities,
        })
    }

    /// The name that scenarios and JSON use.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Shuffle => "shuffle",
            Self::Fields(_) => "fields",
            Self::All => "all",
            Self::Global => "global",
            Self::None => "none",
            Self::Direct => "direct",
            Self::LocalOrShuffle => "local_or_shuffle",
            Self::PartialKey(_) => "partial_key",
            Self::Custom(_) => "custom",
        }
    }

    /// The fields that make up the key; empty if there is no key.
    pub(crate) fn key_fields(&self) -> &[String] {
        match self {
            Self::Fields(fields) | Self::PartialKey(fields) => fields,
            _ => &[],
        }
    }
}

impl fmt::Display for Grouping {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key_fields() {
            [] => out.write_str(self.name()),
            fields => write!(out, "{}({})", self.name(), fields.join(", ")),
        }
    }
}
