//! The traits that user code implements.

use super::{
    Batch, Hosted, OutputCollector, OutputFieldsDeclarer, SavedState, SpoutOutputCollector,
    TopologyContext, Tuple, Value,
};

/// Any error from user code. Like an exception on a cluster, it kills the worker or fails the job.
pub type ComponentError = Box<dyn std::error::Error + Send + Sync>;

/// What a call into user code returns.
pub type ComponentResult = Result<(), ComponentError>;

/// A source of tuples. Each task has its own instance, and is called by one thread at a time.
///
/// A run repeats only if its components take the time from their collector and use no other
/// clock, thread or random source.
#[allow(unused_variables, reason = "default methods name their parameters for the docs")]
pub trait Spout: Send {
    /// Declares the streams that this spout emits.
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {}

    /// Called once, before anything else.
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        Ok(())
    }

    /// Called after `open`, and whenever a deactivated spout resumes.
    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        Ok(())
    }

    /// Called when polling is suspended. Acks and fails still arrive.
    fn deactivate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        Ok(())
    }

    /// Emits the next tuple, if there is one. It must not block.
    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult;

    /// The whole tree of the message `id` was processed.
    fn ack(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        Ok(())
    }

    /// The message `id` failed or timed out. Sending it again is up to the spout.
    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        Ok(())
    }

    /// Called when the run ends, but not when the worker dies.
    fn close(&mut self) {}

    /// Flink's `FiniteSpout`: asked before each poll on the Flink runtimes, and ignored by Storm.
    fn reached_end(&self) -> bool {
        false
    }

    /// The worker died. A spout that stands for a durable queue marks its unacked messages for
    /// redelivery and returns true; any other is replaced by a new instance.
    fn survive_crash(&mut self) -> bool {
        false
    }

    /// An independent copy, which lets the debugger rewind and branch this task.
    #[doc(hidden)]
    fn snapshot(&self) -> Option<Box<dyn Spout>> {
        None
    }

    /// What a Flink checkpoint keeps of it, if anything.
    #[doc(hidden)]
    fn save(&self) -> Result<Option<SavedState>, ComponentError> {
        Ok(None)
    }

    /// Takes back what `save` gave, right after `open`.
    #[doc(hidden)]
    fn restore(&mut self, state: &SavedState) {}

    /// What the debugger shows as this task's state.
    #[doc(hidden)]
    fn state(&self) -> Option<Value> {
        None
    }

    /// About how much memory it holds, to name it when a run is over the memory budget.
    #[doc(hidden)]
    fn held_bytes(&self) -> u64 {
        0
    }

    /// Only for code that a host runs, with threads of its own.
    #[doc(hidden)]
    fn hosted(&mut self) -> Option<Hosted<'_>> {
        None
    }
}

/// A processing step. Each task has its own instance, and is called by one thread at a time.
#[allow(unused_variables, reason = "default methods name their parameters for the docs")]
pub trait Bolt: Send {
    /// Declares the streams that this bolt emits.
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {}

    /// Called once, before anything else.
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        Ok(())
    }

    /// Called right after `prepare`, for a bolt that needs a timer before its first tuple.
    fn start(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        Ok(())
    }

    /// Processes one tuple or tick. The bolt must ack or fail each tuple, now or later.
    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult;

    /// Calls `execute` for each tuple of a batch, in a loop that is compiled for this bolt.
    #[doc(hidden)]
    fn execute_batch(&mut self, batch: &mut Batch<'_>) -> ComponentResult {
        batch.execute(|input, collector| self.execute(input, collector))
    }

    /// The time given to [`OutputCollector::wake_at`] has come.
    fn on_timer(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        Ok(())
    }

    /// Called when the run ends, but not when the worker dies.
    fn cleanup(&mut self) {}

    /// An independent copy, which lets the debugger rewind and branch this task.
    #[doc(hidden)]
    fn snapshot(&self) -> Option<Box<dyn Bolt>> {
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

    /// What the debugger shows as this task's state.
    #[doc(hidden)]
    fn state(&self) -> Option<Value> {
        None
    }

    /// About how much memory it holds, to name it when a run is over the memory budget.
    #[doc(hidden)]
    fn held_bytes(&self) -> u64 {
        0
    }

    /// Only for code that a host runs, with threads of its own.
    #[doc(hidden)]
    fn hosted(&mut self) -> Option<Hosted<'_>> {
        None
    }
}

/// A condition on a tuple, as faults, expectations and breakpoints use. Its `Display` is its source.
pub(crate) trait Predicate: std::fmt::Display + Send + Sync {
    fn test(&self, input: &Tuple) -> Result<bool, ComponentError>;
}
