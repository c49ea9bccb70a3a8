//! The one stream of events from which everything about a run is learned.

use smallvec::SmallVec;

use super::{Control, FaultAction, Micros};
use crate::plan::{EdgeIx, ExecutorIx, StreamIx, TaskIx};
use crate::topology::{Anchors, RootId, Signal, TaskId, TupleId, Value, Values};

/// When and where something happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    /// From 1. The start of a run is step 0, and its end shares the number of the last step.
    pub number: u64,
    /// Never decreases for one executor; on threads it may between executors.
    pub time: Micros,
    /// `None` for a [`Control`].
    pub executor: Option<ExecutorIx>,
}

/// Something that happened in a step. A step's first event is its cause.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    /// The run as a whole was acted on; what follows are the consequences.
    Control(Control),
    /// A spout's `next_tuple` was called.
    Polled { task: TaskIx },
    /// A call with a `latency` began, on a tuple or (without one) a poll. It runs at `due`.
    CallBegan { task: TaskIx, tuple: Option<TupleId>, due: Micros },
    /// A bolt's `execute` was called, or a relay took a tuple.
    Executed { task: TaskIx, tuple: Delivery },
    /// A tick fell due for every task of this step's executor.
    TickDue { due: Micros },
    /// A bolt's `execute` was called with the tick that fell due at `due`.
    Ticked { task: TaskIx, due: Micros },
    /// A bolt's `on_timer` was called.
    TimerFired { task: TaskIx },
    /// A task emitted. One `Sent` per recipient follows; none means that nobody got it.
    Emitted(Emission),
    /// A copy of the last `Emitted`, or of a relay's `Executed`, joined a task's queue, or a batch for it.
    Sent { from: TaskIx, to: TaskIx, edge: EdgeIx, tuple: TupleId, anchors: Anchors },
    /// A bolt acked a tuple that is not a tick.
    Acked { task: TaskIx, tuple: TupleId, anchors: Anchors },
    /// A bolt, a fault or an experiment failed a tuple.
    Failed { task: TaskIx, tuple: TupleId, anchors: Anchors },
    /// A bolt asked for more time for the trees of a tuple.
    TimeoutReset { task: TaskIx, tuple: TupleId, anchors: Anchors },
    /// An acker took a message; `ledger` is the tree's XOR value afterwards.
    AckerUpdated { task: TaskIx, root: RootId, input: AckerInput, ledger: u64 },
    /// A spout's `ack` or `fail` was called. With zero ackers there is no root.
    MessageEnded { task: TaskIx, root: Option<RootId>, id: Value, outcome: Outcome, age: Micros },
    /// A spout heard of a tree that it no longer waits for, or renewed a tree's timeout.
    SpoutNotified { task: TaskIx, root: RootId, input: AckerInput },
    /// A spout or an acker rotated its timeout buckets.
    Rotated,
    /// A spout was activated or deactivated.
    Activation { task: TaskIx, active: bool },
    /// A hold, a sleep or the wait for the topology's start ended.
    Resumed,
    /// The fault at this position in the scenario fired.
    Fault { fault: usize, action: FaultAction, task: TaskIx, tuple: Option<TupleId> },
    /// A tuple will never reach `execute` of this task.
    Lost { task: TaskIx, tuple: TupleId, cause: Loss },
    /// A task logged, gave up on a message, said that it is done, and so on.
    Signalled { task: TaskIx, signal: Signal },
    /// User code failed, which kills its worker or its job.
    Error { task: TaskIx, message: String },
    /// A task died with its worker; if it is `durable`, it will send its unacked rows again.
    /// `state` is what a repeatable bolt held.
    TaskDied { task: TaskIx, durable: bool, state: Option<Value> },
    /// A rotation joined the queue of this step's spout or acker.
    RotationDue,
    /// This step's executor sent the batches that it held, full or not.
    Flushed,
    /// The fault at this position in the scenario took a topic down.
    Outage { fault: usize, topic: String, span: Micros },
}

/// A tuple on its way to a task.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Delivery {
    pub id: TupleId,
    pub edge: EdgeIx,
    pub stream: StreamIx,
    /// The sender as the receiver sees it.
    pub source_task: TaskId,
    pub values: Values,
    pub anchors: Anchors,
}

/// One emit by a spout or a bolt.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Emission {
    pub task: TaskIx,
    pub stream: StreamIx,
    pub values: Values,
    /// The inputs that it is anchored to, on every runtime. Ticks are left out.
    pub parents: SmallVec<[TupleId; 2]>,
    pub message_id: Option<Value>,
    /// The tree that a spout's emit starts, if ackers track it.
    pub root: Option<RootId>,
    pub direct_task: Option<TaskId>,
}

/// The messages of the acking protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AckerInput {
    Init,
    Ack,
    Fail,
    ResetTimeout,
}

/// How a spout message ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Acked,
    Failed,
    TimedOut,
}

/// Why a tuple was never executed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// It was queued or under way when the worker died.
    Crash,
    /// It was sent while the worker was down.
    WorkerDown,
    /// A fault or an experiment dropped it.
    Dropped,
    /// A fault or an experiment failed it; a `Failed` follows.
    Failed,
}
