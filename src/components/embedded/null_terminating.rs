//! Flink's way to make any spout finite.

use std::time::Duration;

use crate::topology::{
    ComponentResult, Emit, Host, Lineage, OutputFieldsDeclarer, Signal, Spout,
    SpoutOutputCollector, TaskId, TopologyContext, Value,
};

/// Ends a spout at its first poll that emits nothing, even if more would follow. As with any
/// [`Spout::reached_end`], only the Flink runtimes and [`SpoutWrapper`](super::SpoutWrapper) ask.
pub struct NullTerminatingSpout {
    spout: Box<dyn Spout>,
    has_ended: bool,
}

impl NullTerminatingSpout {
    /// Wraps a spout.
    pub fn new(spout: impl Spout + 'static) -> Self {
        Self { spout: Box::new(spout), has_ended: false }
    }
}

impl Spout for NullTerminatingSpout {
    fn declare_output_fields(&self, declarer: &mut OutputFieldsDeclarer) {
        self.spout.declare_output_fields(declarer);
    }

    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.spout.open(context)
    }

    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.spout.activate(collector)
    }

    fn deactivate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.spout.deactivate(collector)
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        let mut watcher = EmitWatcher { host: collector.host, has_emitted: false };
        self.spout.next_tuple(&mut SpoutOutputCollector { host: &mut watcher })?;
        self.has_ended = !watcher.has_emitted;
        Ok(())
    }

    fn ack(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.spout.ack(id, collector)
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.spout.fail(id, collector)
    }

    fn close(&mut self) {
        self.spout.close();
    }

    fn reached_end(&self) -> bool {
        self.has_ended
    }

    fn survive_crash(&mut self) -> bool {
        self.spout.survive_crash()
    }

    fn snapshot(&self) -> Option<Box<dyn Spout>> {
        Some(Box::new(Self { spout: self.spout.snapshot()?, has_ended: self.has_ended }))
    }

    fn state(&self) -> Option<Value> {
        self.spout.state()
    }
}

struct EmitWatcher<'a> {
    host: &'a mut dyn Host,
    has_emitted: bool,
}

impl Host for EmitWatcher<'_> {
    fn emit(&mut self, emit: Emit<'_>) {
        self.has_emitted = true;
        self.host.emit(emit);
    }

    // A spout's collector makes none of these three calls.
    fn ack(&mut self, _: &Lineage) {}

    fn fail(&mut self, _: &Lineage) {}

    fn reset_timeout(&mut self, _: &Lineage) {}

    fn signal(&mut self, signal: Signal) {
        self.host.signal(signal);
    }

    fn now(&self) -> Duration {
        self.host.now()
    }

    fn recipients(&self) -> Option<&[TaskId]> {
        self.host.recipients()
    }

    fn fatal_error(&mut self) -> Option<&str> {
        self.host.fatal_error()
    }
}
