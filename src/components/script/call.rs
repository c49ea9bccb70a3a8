//! One call of a script: what it may ask, and the effects that it leaves for its collector.

use std::sync::Arc;

use parking_lot::Mutex;
use rhai::ImmutableString;

use super::convert::ScriptTuple;
use super::limits::{MAX_BYTES, MAX_EFFECTS, Watch};
use crate::topology::{Emit, Host, Lineage, Signal, TaskId, TopologyContext, Value, Values};

#[derive(Default)]
pub(super) struct Call {
    pub now_ms: i64,
    pub context: Option<Arc<TopologyContext>>,
    pub effects: Mutex<Effects>,
    pub watch: Mutex<Watch>,
}

#[derive(Default)]
pub(super) struct Effects {
    pub list: Vec<Effect>,
    bytes: usize,
}

pub(super) enum Effect {
    Emit(ScriptEmit),
    Ack(ScriptTuple),
    Fail(ScriptTuple),
    ResetTimeout(ScriptTuple),
    Signal(Signal),
}

#[derive(Default)]
pub(super) struct ScriptEmit {
    pub stream: Option<ImmutableString>,
    pub direct_task: Option<TaskId>,
    /// `None` is the input, or the whole window.
    pub anchors: Option<Vec<Lineage>>,
    pub message_id: Option<Value>,
    pub values: Values,
    pub position: rhai::Position,
}

impl Effects {
    /// Fails with the limit that one more effect of this size would pass.
    pub fn push(&mut self, effect: Effect, bytes: usize) -> Result<(), String> {
        self.bytes += bytes;
        if self.list.len() >= MAX_EFFECTS {
            return Err(format!("one call emits, acks or logs more than {MAX_EFFECTS} times"));
        }
        if self.bytes > MAX_BYTES {
            return Err(format!("one call emits or logs more than {} MiB", MAX_BYTES >> 20));
        }
        self.list.push(effect);
        Ok(())
    }
}

impl Effect {
    pub fn apply(self, usual_anchors: &[&Lineage], host: &mut dyn Host) {
        match self {
            Self::Emit(ScriptEmit { stream, direct_task, anchors, message_id, values, .. }) => {
                let stated: Option<Vec<_>> = anchors.as_ref().map(|all| all.iter().collect());
                let (stream, anchors) =
                    (stream.as_deref(), stated.as_deref().unwrap_or(usual_anchors));
                host.emit(Emit { stream, direct_task, anchors, message_id, values });
            }
            Self::Ack(tuple) => host.ack(&tuple.0.lineage),
            Self::Fail(tuple) => host.fail(&tuple.0.lineage),
            Self::ResetTimeout(tuple) => host.reset_timeout(&tuple.0.lineage),
            Self::Signal(signal) => host.signal(signal),
        }
    }
}
