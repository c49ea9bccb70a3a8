//! The log of a run: any prefix of it, applied to a new [`World`](super::World), is a valid run.

use serde::{Deserialize, Serialize};

use super::Micros;
use crate::plan::{EdgeIx, ExecutorIx, NodeIx, StreamIx, TaskIx, WorkerIx};
use crate::services::ServiceInput;
use crate::topology::{Lineage, Signal, TaskId, TupleId, Value, Values};

/// One entry of the log.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Entry {
    pub time: Micros,
    pub action: Action,
    /// What code that is not repeatable said meanwhile. A turn that has any is one step long.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    Turn(Turn),
    Control(Box<Control>),
}

/// Some steps of one executor, all at one time. Splitting a turn in two changes nothing.
///
/// Turns are logged as their output is delivered, so each queue fills in log order, and a turn
/// need not say whose tuples it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Turn {
    pub executor: ExecutorIx,
    pub work: Work,
    pub steps: u32,
}

/// What an executor does in a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// Takes messages from the head of its queue.
    Receive,
    /// Polls its spouts.
    Poll,
    /// Fires its earliest timer.
    Timer,
    /// Makes a call that a timer or a control has left for it, ahead of its queue.
    Deferred,
}

/// Something done to the run as a whole, with all threads stopped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Control {
    /// Opens and prepares every task. Always the first entry.
    Start,
    /// JStorm's topology master tells the spouts that all tasks are up.
    TopologyReady,
    /// A worker dies, and restarts after `downtime`.
    Crash { worker: WorkerIx, downtime: Micros },
    /// A dead worker opens and prepares its tasks again.
    Restart { worker: WorkerIx },
    /// The fault at this position in the scenario acts on its whole component.
    TimedFault { fault: usize },
    /// Load-aware shuffles look at their targets' queues.
    RefreshLoad,
    /// The one tick that a bolt gets after the run has drained.
    LastTick { node: NodeIx },
    /// An outside program spoke between calls, or one hosted task gave another something to do.
    Wakeup { task: TaskIx },
    /// The user changes the run.
    Experiment(Experiment),
    /// Closes every task. Always the last entry.
    Finish(Status),
    /// Flink takes a checkpoint, and completes it.
    Checkpoint,
}

/// A change that the user makes to a paused run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Experiment {
    /// Emits an untracked tuple as if from `task`, along one edge or along all of the stream's.
    Inject { task: TaskIx, stream: StreamIx, edge: Option<EdgeIx>, values: Values },
    /// Fails a tuple that is queued for `task`.
    Fail { task: TaskIx, tuple: TupleId },
    /// Loses a tuple that is queued for `task`.
    Drop { task: TaskIx, tuple: TupleId },
    /// Stops the task's executor for a time; zero releases it.
    Hold { task: TaskIx, duration: Micros },
    /// Kills the task's worker.
    Crash { task: TaskIx, downtime: Micros },
    /// Stops polling a spout, for a time or until it is activated.
    Deactivate { node: NodeIx, duration: Option<Micros> },
    /// Polls a deactivated spout again.
    Activate { node: NodeIx },
    /// Writes to a topic, takes one down, or makes a DRPC request.
    Service(ServiceInput),
}

/// How a run ended.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The spouts have nothing left, and nothing is queued or pending.
    Drained,
    /// The scenario's `until` was reached.
    Until,
    /// Work remains, and nothing can move it.
    Stalled,
    /// A Flink job failed, or a worker kept dying without progress.
    Crashed,
    /// A limit on steps, time or memory was reached.
    Limit,
    /// The user stopped it.
    Interrupted,
}

impl Status {
    pub(crate) const ALL: [Self; 6] =
        [Self::Drained, Self::Until, Self::Stalled, Self::Crashed, Self::Limit, Self::Interrupted];

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

/// One thing that unrepeatable code did in a call.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Answer {
    Emit {
        stream: Option<String>,
        direct_task: Option<TaskId>,
        anchors: Vec<Lineage>,
        message_id: Option<Value>,
        values: Values,
    },
    Ack(Lineage),
    Fail(Lineage),
    ResetTimeout(Lineage),
    Signal(Signal),
    /// What a custom grouping chose for the emit before.
    Chose(Result<Vec<TaskId>, String>),
    /// The call ended, perhaps with an error.
    Return(Option<String>),
    /// Whether a spout survived its worker's death.
    Survived(bool),
}

impl Answer {
    /// Whether both lead to the same run. Words for people may differ, as may an object's address.
    pub fn is_like(&self, other: &Self) -> bool {
        use Signal::{Found, Log, ReportError, Stuck};
        match (self, other) {
            (Self::Emit { values, .. }, Self::Emit { values: others, .. }) => {
                Value::are_alike(values, others) && self.heading() == other.heading()
            }
            (
                Self::Signal(one @ (Log(..) | ReportError(_) | Stuck(_) | Found { .. })),
                Self::Signal(other),
            ) => std::mem::discriminant(one) == std::mem::discriminant(other),
            (Self::Return(one), Self::Return(other)) => one.is_some() == other.is_some(),
            _ => self == other,
        }
    }

    /// An emit without its values.
    fn heading(&self) -> Option<impl PartialEq> {
        let Self::Emit { stream, direct_task, anchors, message_id, .. } = self else { return None };
        Some((stream, direct_task, anchors, message_id.as_ref().map(Value::by_fields)))
    }
}

impl Entry {
    /// How many steps it adds to the run.
    pub fn steps(&self) -> u64 {
        match &self.action {
            Action::Turn(turn) => turn.steps.into(),
            Action::Control(control) => control.steps(),
        }
    }

    /// The entry as two, the first `steps` long. `None` unless it is a longer turn than that.
    pub fn split(&self, steps: u32) -> Option<(Self, Self)> {
        let Action::Turn(turn) = self.action else { return None };
        let action = |steps| Action::Turn(Turn { steps, ..turn });
        let part = |steps| Self { time: self.time, action: action(steps), answers: Vec::new() };
        (0 < steps && steps < turn.steps).then(|| (part(steps), part(turn.steps - steps)))
    }
}

impl Control {
    pub fn steps(&self) -> u64 {
        (!matches!(self, Self::Start | Self::Finish(_))).into()
    }
}
