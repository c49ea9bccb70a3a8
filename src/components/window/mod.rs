//! Count and time windows, as Storm's `WindowedBoltExecutor` keeps them.

mod executor;
mod queue;
mod settings;
#[cfg(test)]
mod tests;

pub use executor::WindowedBoltExecutor;
pub(super) use settings::check_timestamp;
pub(crate) use settings::window_rejection;

use super::install::bolt_factory;
use super::{BehaviourError, Window};
use crate::topology::{
    Component, ComponentError, ComponentResult, DEFAULT_STREAM, Factory, OutputCollector,
    OutputFieldsDeclarer, TopologyContext, Tuple, Value,
};

/// A bolt that is called once per window, and need not ack. Wrap it in a [`WindowedBoltExecutor`].
#[allow(unused_variables, reason = "default methods name their parameters for the docs")]
pub trait WindowedBolt: Send + Sized {
    /// Declares the streams that this bolt emits, a late stream included.
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {}

    /// Called once, before anything else.
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        Ok(())
    }

    /// A tuple's event time in milliseconds. Give one for every tuple, or for none.
    fn timestamp(&mut self, input: &Tuple) -> Result<Option<i64>, ComponentError> {
        Ok(None)
    }

    /// Processes a window, which is never empty.
    fn execute(
        &mut self,
        window: &TupleWindow<'_>,
        collector: &mut OutputCollector<'_>,
    ) -> ComponentResult;

    /// Processes a tick, which joins no window.
    fn on_tick(&mut self, tick: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        Ok(())
    }

    /// Called when the run ends, but not when the worker dies.
    fn cleanup(&mut self) {}

    /// An independent copy, which lets the debugger rewind and branch this task.
    fn snapshot(&self) -> Option<Self> {
        None
    }

    /// What the debugger shows as this task's state, beside the tuples of its window.
    fn state(&self) -> Option<Value> {
        None
    }
}

/// The tuples of one window, in order of arrival.
#[derive(Debug)]
pub struct TupleWindow<'a> {
    tuples: Vec<&'a Tuple>,
    new: Vec<&'a Tuple>,
    expired: Vec<&'a Tuple>,
    start_ms: Option<i64>,
    end_ms: i64,
}

impl<'a> TupleWindow<'a> {
    /// All tuples in the window.
    pub fn tuples(&self) -> &[&'a Tuple] {
        &self.tuples
    }

    /// Those that were not in the window before.
    pub fn new_tuples(&self) -> &[&'a Tuple] {
        &self.new
    }

    /// Those that were evicted, and so acked, since the window before.
    pub fn expired_tuples(&self) -> &[&'a Tuple] {
        &self.expired
    }

    /// Where a window whose length is a time begins, in milliseconds.
    pub fn start_ms(&self) -> Option<i64> {
        self.start_ms
    }

    /// Where the window ends, in milliseconds of event time or of the run's clock.
    pub fn end_ms(&self) -> i64 {
        self.end_ms
    }

    /// Emits on the default stream, anchored to the whole window.
    pub fn emit(
        &self,
        collector: &mut OutputCollector<'_>,
        values: impl IntoIterator<Item = Value>,
    ) {
        collector.emit_on(DEFAULT_STREAM, self.tuples.iter().copied(), values);
    }
}

/// The factory of a bolt with a scenario's `window`.
pub(super) fn build(
    window: &Window,
    component: &mut Component,
    bolt: impl WindowedBolt + Clone + Sync + 'static,
) -> Result<Factory, BehaviourError> {
    settings::configure(window, component)?;
    Ok(bolt_factory(WindowedBoltExecutor::new(bolt).timed_by(window.timestamp.clone())))
}
