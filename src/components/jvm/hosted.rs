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

pub(super) struct JavaSpout(pub Task);

impl JavaSpout {
    fn call(
        &mut self,
        name: &str,
        id: Option<Value>,
        out: &mut SpoutOutputCollector<'_>,
    ) -> ComponentResult {
        self.0.call(name, id, out.host)?;
        Ok(())
    }
}

impl Spout for JavaSpout {
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.0.open("spout", context)?;
        Ok(())
    }

    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("activate", None, collector)
    }

    fn deactivate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("deactivate", None, collector)
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        let (began, now) = (Instant::now(), collector.now());
        // The sleep must show on a virtual clock too, or ticks and windows would never come.
        if self.0.call("next", [], collector.host)? && began.elapsed() > PACED {
            collector.wait_until(now + began.elapsed());
        }
        Ok(())
    }

    fn ack(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("ack", Some(id), collector)
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call("fail", Some(id), collector)
    }

    fn close(&mut self) {
        self.0.close();
    }

    fn state(&self) -> Option<Value> {
        self.0.state()
    }
}

pub(super) struct JavaBolt(pub Task);

impl Bolt for JavaBolt {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.0.open("bolt", context)?;
        Ok(())
    }

    fn start(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.on_timer(collector)
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.0.call("execute", [describe_tuple(input)], collector)?;
        Ok(())
    }

    fn on_timer(&mut self, collector: &mut OutputCollector<'_>) -> ComponentResult {
        Ok(self.0.catch_up(collector)?)
    }

    fn cleanup(&mut self) {
        self.0.close();
    }

    fn state(&self) -> Option<Value> {
        self.0.state()
    }
}

pub(super) struct JavaWindowedBolt {
    pub task: Task,
    pub has_event_time: bool,
}

impl WindowedBolt for JavaWindowedBolt {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.has_event_time = self.task.open("bolt", context)? == Value::Bool(true);
        Ok(())
    }

    fn timestamp(&mut self, input: &Tuple) -> Result<Option<i64>, ComponentError> {
        if !self.has_event_time {
            return Ok(None);
        }
        Ok(self.task.ask("timestamp", [describe_tuple(input)])?.as_i64())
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
        self.task.call("window", arguments, collector)?;
        Ok(())
    }

    fn cleanup(&mut self) {
        self.task.close();
    }

    fn state(&self) -> Option<Value> {
        self.task.state()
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
