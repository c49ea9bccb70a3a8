//! One tuple's way through one task, and who is to blame when a message fails.

use std::fmt;

use super::show;
use crate::engine::{Event, FaultAction, Loss, Micros, Step};
use crate::plan::{Plan, TaskIx};
use crate::topology::{Signal, TupleId};

/// A point in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub step: u64,
    pub time: Micros,
}

impl From<&Step> for Moment {
    fn from(step: &Step) -> Self {
        Self { step: step.number, time: step.time }
    }
}

/// How far a tuple has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Queued,
    Executing,
    /// Executed, and neither acked nor failed.
    Unacked,
    InWindow,
    /// At a stateful bolt.
    AwaitsCheckpoint,
    /// Trident acks it when the bolt has had the whole batch.
    AwaitsBatch,
    /// Executed, and its ack lost to a fault.
    AckLost,
    /// Executed, and no spout waits for its ack.
    Executed,
    Acked,
    Failed,
    Lost(Loss),
}

impl Stage {
    /// The tuple that an event moves on, with its task and the stage that it reaches.
    pub(super) fn after(event: &Event) -> Option<(TaskIx, TupleId, Self)> {
        Some(match *event {
            Event::CallBegan { task, tuple, .. } => (task, tuple?, Self::Executing),
            Event::Executed { task, ref tuple } => (task, tuple.id, Self::Executed),
            Event::Acked { task, tuple, .. } => (task, tuple, Self::Acked),
            Event::Failed { task, tuple, .. } => (task, tuple, Self::Failed),
            Event::Lost { task, tuple, cause } => (task, tuple, Self::Lost(cause)),
            Event::Fault { action: FaultAction::SkipAck, task, tuple, .. } => {
                (task, tuple?, Self::AckLost)
            }
            Event::Signalled { task, signal: Signal::HeldInWindow(ref tuple) } => {
                (task, tuple.id, Self::InWindow)
            }
            Event::Signalled { task, signal: Signal::AwaitsCheckpoint(ref tuple) } => {
                (task, tuple.id, Self::AwaitsCheckpoint)
            }
            Event::Signalled { task, signal: Signal::AwaitsBatch(ref tuple) } => {
                (task, tuple.id, Self::AwaitsBatch)
            }
            Event::Signalled { task, signal: Signal::CallGoesOn(ref tuple) } => {
                (task, tuple.id, Self::Executing)
            }
            Event::Signalled { task, signal: Signal::CallResumed(ref tuple) } => {
                (task, tuple.id, Self::Executed)
            }
            _ => return None,
        })
    }

    /// Whether a living task has the tuple in its queue, in a call or in its state.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Executing) || self.is_held()
    }

    /// Whether it has been executed, and its task has yet to ack or fail it.
    pub fn is_held(self) -> bool {
        matches!(self, Self::Unacked | Self::InWindow | Self::AwaitsCheckpoint | Self::AwaitsBatch)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Queued => "queued",
            Self::Executing => "executing",
            Self::Unacked => "unacked",
            Self::InWindow => "in window",
            Self::AwaitsCheckpoint => "held for a checkpoint",
            Self::AwaitsBatch => "held for its batch",
            Self::AckLost => "ack lost",
            Self::Executed => "executed",
            Self::Acked => "acked",
            Self::Failed | Self::Lost(Loss::Failed) => "failed",
            Self::Lost(Loss::Dropped) => "dropped",
            Self::Lost(Loss::Crash | Loss::WorkerDown) => "lost in crash",
        })
    }
}

/// One tuple at the task that it was sent to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hop {
    pub task: TaskIx,
    pub stage: Stage,
    pub sent: Moment,
    /// When it left the queue.
    pub began: Option<Micros>,
    pub executed: Option<Moment>,
}

impl Hop {
    pub(super) fn queued(task: TaskIx, sent: Moment) -> Self {
        Self { task, stage: Stage::Queued, sent, began: None, executed: None }
    }

    /// Moves it to a stage that [`Stage::after`] gave. Only a tracked tuple waits for an ack.
    #[inline]
    pub(super) fn advance(&mut self, at: Moment, stage: Stage, is_tracked: bool) {
        if matches!(stage, Stage::Executing | Stage::Executed | Stage::Lost(_)) {
            self.began.get_or_insert(at.time);
        }
        if stage == Stage::Executed {
            self.executed = Some(at);
        }
        self.stage = match (stage, is_tracked) {
            (Stage::Executed | Stage::Executing, true) if self.stage == Stage::AckLost => {
                self.stage
            }
            (Stage::Executed, true) => Stage::Unacked,
            (Stage::AckLost | Stage::AwaitsCheckpoint | Stage::AwaitsBatch, false) => self.stage,
            _ => stage,
        };
    }

    pub(super) fn lose_if_at(&mut self, dead_task: TaskIx) {
        if self.task == dead_task && self.stage.is_open() {
            self.stage = Stage::Lost(Loss::Crash);
        }
    }

    /// Its time in the queue, up to `now` if it is still there.
    pub fn queue_wait(&self, now: Micros) -> Micros {
        let end = if self.stage == Stage::Queued { Some(now) } else { self.began };
        end.map_or(0, |end| end.saturating_sub(self.sent.time))
    }

    /// The length of its call, up to `now` if that is under way. `None` if it was never called.
    pub fn execute_time(&self, now: Micros) -> Option<Micros> {
        let under_way = (self.stage == Stage::Executing).then_some(now);
        let end = under_way.or(self.executed.map(|at| at.time))?;
        Some(end.saturating_sub(self.began?))
    }

    /// The longer of its wait and its call.
    pub(super) fn slowest_part(&self, now: Micros) -> Blame {
        let (wait, call) = (self.queue_wait(now), self.execute_time(now).unwrap_or(0));
        let (cause, span) =
            if call > wait { (Cause::SlowCall, call) } else { (Cause::Queue, wait) };
        Blame { task: self.task, cause, span, step: self.sent.step }
    }

    /// How it keeps its tree from completing.
    pub(super) fn blame(&self, now: Micros) -> Blame {
        let cause = match self.stage {
            Stage::Unacked => Cause::Unacked,
            Stage::InWindow => Cause::Window,
            Stage::AwaitsCheckpoint => Cause::Checkpoint,
            // Whatever keeps the rest of the batch away is the better explanation.
            Stage::AwaitsBatch => {
                return Blame {
                    task: self.task,
                    cause: Cause::Batch,
                    span: 0,
                    step: self.sent.step,
                };
            }
            Stage::AckLost => Cause::AckLost,
            Stage::Failed | Stage::Lost(Loss::Failed) => Cause::Failed,
            Stage::Lost(Loss::Dropped) => Cause::Dropped,
            Stage::Lost(Loss::Crash | Loss::WorkerDown) => Cause::Crash,
            Stage::Queued | Stage::Executing | Stage::Executed | Stage::Acked => {
                return self.slowest_part(now);
            }
        };
        let since = self.executed.unwrap_or(self.sent);
        Blame { task: self.task, cause, span: now.saturating_sub(since.time), step: since.step }
    }
}

/// Why a tree did not complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Failed,
    /// Failed by a fault or an experiment.
    MadeToFail,
    Unacked,
    /// Kept for some time after its call, and then acked.
    Held,
    Window,
    Checkpoint,
    Batch,
    AckLost,
    Dropped,
    Crash,
    Queue,
    SlowCall,
    DoubleAck,
    EmitAfterAck,
    /// The spout died while it waited for the tree.
    SpoutDied,
    /// The acker died, and the tree's ledger with it.
    LedgerLost,
    /// Every tuple was acked, but the spout has not heard.
    AcksUnderWay,
    /// It had tuples that there was no room to follow.
    Unfollowed,
}

/// The task that is responsible for a message that failed or is still pending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Blame {
    pub task: TaskIx,
    pub cause: Cause,
    /// For how long it held the tree up.
    pub span: Micros,
    pub step: u64,
}

impl Blame {
    /// For something that a tree cannot recover from, which outweighs any delay.
    pub(super) fn fatal(task: TaskIx, cause: Cause, at: Moment) -> Self {
        Self { task, cause, span: Micros::MAX, step: at.step }
    }

    /// A clause such as "`writer` task 7 left a tuple unacked for 60 s".
    pub fn sentence(&self, plan: &Plan) -> String {
        let (task, span) = (show::task(plan, self.task), show::duration(self.span));
        match self.cause {
            Cause::Failed => format!("{task} failed a tuple"),
            Cause::MadeToFail => format!("a fault failed a tuple at {task}"),
            Cause::Unacked => format!("{task} left a tuple unacked for {span}"),
            Cause::Held => format!("{task} held a tuple for {span} before it acked that"),
            Cause::Window => format!("{task} kept a tuple in its window for {span}"),
            Cause::Checkpoint => format!("{task} held its ack for {span}, awaiting a checkpoint"),
            Cause::Batch => format!("{task} never got the rest of the batch"),
            Cause::AckLost => format!("a fault lost an ack of {task}"),
            Cause::Dropped => format!("a tuple was dropped on its way to {task}"),
            Cause::Crash => format!("{task} lost a tuple when its worker died"),
            Cause::Queue => format!("a tuple waited {span} in the queue of {task}"),
            Cause::SlowCall => format!("{task} spent {span} in one call"),
            Cause::DoubleAck => format!("{task} acked a tuple twice, which cancels the ack"),
            Cause::EmitAfterAck => format!("{task} anchored to a tuple that it had already acked"),
            Cause::SpoutDied => format!("{task} died while the message was pending"),
            Cause::LedgerLost => format!("the tree's ledger was lost when {task} died"),
            Cause::Unfollowed => {
                "it waited for one of more unacked tuples than can be followed".into()
            }
            Cause::AcksUnderWay => format!("every tuple was acked, but {task} had not heard yet"),
        }
    }
}
