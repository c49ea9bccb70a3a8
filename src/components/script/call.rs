//! One call of a script: what it may ask, and the effects that it leaves for its collector.

use std::cell::RefCell;
use std::sync::Arc;

use rhai::ImmutableString;

use super::convert::ScriptTuple;
use super::limits::{MAX_BYTES, MAX_EFFECTS, Stopwatch, VariableCheck};
use crate::topology::{Emit, Host, Lineage, Signal, TaskId, TopologyContext, Value, Values};

thread_local! {
    // Rhai hands its hooks nothing that they may change, but a call stays on its thread.
    static CURRENT: RefCell<Call> = RefCell::default();
}

#[derive(Clone, Default)]
pub(super) struct Call {
    pub now_ms: i64,
    pub context: Option<Arc<TopologyContext>>,
    pub effects: Vec<Effect>,
    pub effect_bytes: usize,
    pub variables: VariableCheck,
    pub stopwatch: Stopwatch,
}

#[derive(Clone)]
pub(super) enum Effect {
    Emit { values: Values, position: rhai::Position, options: Option<Box<EmitOptions>> },
    Ack(ScriptTuple),
    Fail(ScriptTuple),
    ResetTimeout(ScriptTuple),
    Signal(Signal),
}

/// What a plain `emit([…])` leaves at its default.
#[derive(Clone)]
pub(super) struct EmitOptions {
    pub stream: Option<ImmutableString>,
    pub direct_task: Option<TaskId>,
    /// `None` is the input, or the whole window.
    pub anchors: Option<Vec<Lineage>>,
    pub message_id: Option<Value>,
}

impl Call {
    /// Makes this the thread's current call while `script` runs.
    pub fn enter<T>(&mut self, script: impl FnOnce() -> T) -> T {
        Self::with_current(|current| std::mem::swap(current, self));
        let result = script();
        Self::with_current(|current| std::mem::swap(current, self));
        result
    }

    pub fn with_current<T>(act: impl FnOnce(&mut Self) -> T) -> T {
        CURRENT.with_borrow_mut(act)
    }

    /// Fails with the limit that one more effect of this size would pass.
    #[inline]
    pub fn record(&mut self, effect: Effect, bytes: usize) -> Result<(), String> {
        self.effect_bytes += bytes;
        if self.effects.len() >= MAX_EFFECTS {
            return Err(format!("one call emits, acks or logs more than {MAX_EFFECTS} times"));
        }
        if self.effect_bytes > MAX_BYTES {
            return Err(format!("one call emits or logs more than {} MiB", MAX_BYTES >> 20));
        }
        self.effects.push(effect);
        Ok(())
    }
}

impl Effect {
    pub fn needs_usual_anchors(&self) -> bool {
        matches!(self, Self::Emit { options, .. } if options.as_ref().is_none_or(|it| it.anchors.is_none()))
    }

    #[inline]
    pub fn apply(self, usual_anchors: &[&Lineage], host: &mut dyn Host) {
        match self {
            Self::Emit { values, options: None, .. } => {
                host.emit(Emit { anchors: usual_anchors, values, ..Emit::default() });
            }
            Self::Emit { values, options: Some(options), .. } => {
                let EmitOptions { stream, direct_task, anchors, message_id } = *options;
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
