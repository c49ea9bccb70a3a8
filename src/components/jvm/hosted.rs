//! Java spouts, bolts and groupings behind the traits that the engine calls.

use std::time::{Duration, Instant};

use super::connection::Channel;
use super::task::{SerializedObject, Task, describe_tuple};
use super::wire::{Parts, list};
use crate::components::{TupleWindow, WindowedBolt};
use crate::topology::{
    Bolt, ComponentError, ComponentResult, CustomStreamGrouping, OutputCollector, Spout,
    SpoutOutputCollector, TaskId, TopologyContext, Tuple, Value, WakeupFlag,
};

/// A poll that takes longer than this is pacing itself, as with `Utils.sleep`.
const PACED: Duration = Duration::from_millis(5);

impl Spout for Task {
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.begin("spout", context)
    }

    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("activate", None, collector.host).map(drop)
    }

    fn deactivate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("deactivate", None, collector.host).map(drop)
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        let (began, now) = (Instant::now(), collector.now());
        // The sleep must show on a virtual clock too, or ticks and windows would never come.
        if self.call("next", [], collector.host)? && began.elapsed() > PACED {
            collector.wait_until(now + began.elapsed());
        }
        Ok(())
    }

    fn ack(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("ack", Some(id), collector.host).map(drop)
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("fail", Some(id), collector.host).map(drop)
    }

    fn close(&mut self) {
        self.end();
    }

    fn state(&self) -> Option<Value> {
        self.simple_fields()
    }
}

impl Bolt for Task {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.begin("bolt", context)
    }

    fn start(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.on_timer(collector)
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.call("execute", [describe_tuple(input)], collector).map(drop)
    }

    fn on_timer(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        Ok(self.catch_up(collector)?)
    }

    fn cleanup(&mut self) {
        self.end();
    }

    fn state(&self) -> Option<Value> {
        self.simple_fields()
    }
}

impl WindowedBolt for Task {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.begin("bolt", context)
    }

    fn timestamp(&mut self, input: &Tuple) -> Result<Option<i64>, ComponentError> {
        if !self.has_event_time {
            return Ok(None);
        }
        Ok(self.ask("timestamp", [describe_tuple(input)])?.as_i64())
    }

    fn execute(
        &mut self,
        window: &TupleWindow<'_>,
        collector: &mut OutputCollector<'_>,
    ) -> ComponentResult {
        let describe = |tuples: &[&Tuple]| list(tuples.iter().map(|tuple| describe_tuple(tuple)));
        // The new tuples are some of the window's, in the same order.
        let mut new = window.new_tuples().iter().peekable();
        let is_new =
            |(_, tuple): &(i32, &&Tuple)| new.next_if(|it| std::ptr::eq(**it, **tuple)).is_some();
        let arguments = [
            describe(window.tuples()),
            list((0..).zip(window.tuples()).filter(is_new).map(|(position, _)| position)),
            describe(window.expired_tuples()),
            window.start_ms().map_or(Value::Null, Value::Long),
            Value::Long(window.end_ms()),
        ];
        self.call("window", arguments, collector).map(drop)
    }

    fn cleanup(&mut self) {
        self.end();
    }

    fn state(&self) -> Option<Value> {
        self.simple_fields()
    }
}

pub(super) struct JavaGrouping {
    pub object: SerializedObject,
    /// The sender and the stream.
    pub edge: [Value; 2],
    /// Opened on first use, which is when the targets are known.
    pub channel: Option<Channel>,
}

impl CustomStreamGrouping for JavaGrouping {
    fn choose_tasks(
        &mut self,
        source_task: TaskId,
        values: &[Value],
        targets: &[TaskId],
    ) -> Result<Vec<TaskId>, ComponentError> {
        let channel = match self.channel.take() {
            Some(channel) => channel,
            None => {
                let channel = self.object.code.channel(WakeupFlag::default(), None)?;
                channel.call("grouping", [self.object.serialized.clone()], |_| Ok(()))?;
                let arguments = self.edge.iter().cloned().chain([list(targets.iter().copied())]);
                channel.call("open", arguments, |_| Ok(()))?;
                channel
            }
        };
        let arguments = [source_task.into(), list(values.iter().cloned())];
        let chosen = channel.call("choose", arguments, |_| Ok(()))?;
        self.channel = Some(channel);
        Ok(chosen.items().iter().filter_map(Value::as_i64).map(|task| task as TaskId).collect())
    }
}
