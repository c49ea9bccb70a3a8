//! The trait of a windowed bolt, and the window that it is given.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::LazyLock;

use crate::topology::{
    ComponentError, ComponentResult, DEFAULT_STREAM, Host, Lineage, OutputCollector,
    OutputFieldsDeclarer, SavedState, TopologyContext, Tuple, Value,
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

    /// Processes a tick, which then joins no window. Unless this is overridden, a tick joins the
    /// window like any other tuple, as on Storm.
    fn on_tick(&mut self, tick: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        Err(UnhandledTick.into())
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

    /// What a Flink checkpoint keeps of it, if anything.
    #[doc(hidden)]
    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        Ok(None)
    }

    /// Takes back what `save` gave, right after `prepare`.
    #[doc(hidden)]
    fn restore(&mut self, state: &SavedState) {}

    /// About how much memory it holds, to name it when a run is over the memory budget.
    #[doc(hidden)]
    fn held_bytes(&self) -> u64 {
        0
    }
}

/// What [`WindowedBolt::on_tick`] returns to leave a tick to the window.
#[derive(Debug, thiserror::Error)]
#[error("the bolt leaves ticks to its window")]
pub(in crate::components) struct UnhandledTick;

/// The tuples of one window, in order of arrival.
pub struct TupleWindow<'a> {
    pub(super) tuples: &'a dyn LazyTuples,
    pub(super) new: Vec<&'a Tuple>,
    pub(super) expired: Vec<&'a Tuple>,
    pub(super) start_ms: Option<i64>,
    pub(super) end_ms: i64,
    /// False if no spout waits for any of the tuples.
    pub(super) may_be_tracked: bool,
}

impl Debug for TupleWindow<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("TupleWindow")
            .field("tuples", &self.tuples())
            .field("new", &self.new)
            .field("expired", &self.expired)
            .field("start_ms", &self.start_ms)
            .field("end_ms", &self.end_ms)
            .finish()
    }
}

impl<'a> TupleWindow<'a> {
    /// All tuples in the window.
    pub fn tuples(&self) -> &[&'a Tuple] {
        self.tuples.get()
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
        let anchors = self.anchor_tuples(collector).iter().copied();
        collector.emit_on(DEFAULT_STREAM, anchors, values);
    }

    /// What an emit is anchored to.
    pub(in crate::components) fn anchors(&self, host: &dyn Host) -> Vec<&'a Lineage> {
        self.anchor_tuples(host).iter().map(|tuple| &tuple.lineage).collect()
    }

    /// The whole window, unless listing it would change nothing.
    fn anchor_tuples(&self, host: &dyn Host) -> &[&'a Tuple] {
        if self.may_be_tracked || host.wants_untracked_anchors() { self.tuples() } else { &[] }
    }
}

/// Tuples that are listed only when asked for. Behind a trait, the cell that keeps the list leaves
/// [`TupleWindow`] covariant in its lifetime.
pub(super) trait LazyTuples: Sync + RefUnwindSafe {
    fn get(&self) -> &[&Tuple];
}

impl<'a, F: FnOnce() -> Vec<&'a Tuple> + Send + UnwindSafe> LazyTuples
    for LazyLock<Vec<&'a Tuple>, F>
{
    fn get(&self) -> &[&Tuple] {
        self
    }
}
