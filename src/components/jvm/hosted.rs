//! Java spouts, bolts and groupings behind the traits that the engine calls.

use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::run::{Run, describe_place};
use super::task::{SerializedObject, Task, request};
use super::wire::{Parts, list};
use crate::components::process::Callee;
use crate::topology::{
    Bolt, Calls, ComponentError, ComponentResult, CustomStreamGrouping, Hosted, OutputCollector,
    Spout, SpoutOutputCollector, TaskId, TopologyContext, Tuple, Value,
};

impl Spout for Task {
    fn open(&mut self, context: &TopologyContext) -> ComponentResult {
        self.connect(true, context)
    }

    fn activate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call(request::ACTIVATE, Calls::Poll(1), collector.host)
    }

    fn deactivate(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call(request::DEACTIVATE, Calls::Poll(1), collector.host)
    }

    fn next_tuple(&mut self, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call(request::POLL, Calls::Poll(1), collector.host)
    }

    fn ack(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        // The host has then made this call within the emit, as Storm does.
        if self.acks_at_once {
            return Ok(());
        }
        self.call(request::ACK, Calls::Ack(&[id]), collector.host)
    }

    fn fail(&mut self, id: Value, collector: &mut SpoutOutputCollector<'_>) -> ComponentResult {
        self.call(request::FAIL, Calls::Ack(&[id]), collector.host)
    }

    fn close(&mut self) {
        // The run is over, so an exception has no worker left to kill.
        self.result_of(request::CLOSE);
    }

    fn state(&self) -> Option<Value> {
        self.fields()
    }

    fn hosted(&mut self) -> Option<Hosted<'_>> {
        Some(Hosted(self))
    }
}

impl Bolt for Task {
    fn prepare(&mut self, context: &TopologyContext) -> ComponentResult {
        self.connect(false, context)
    }

    fn execute(&mut self, input: &Tuple, collector: &mut OutputCollector<'_>) -> ComponentResult {
        self.call(request::EXECUTE, Calls::Execute(slice::from_ref(input)), collector.host())
    }

    fn cleanup(&mut self) {
        self.result_of(request::CLOSE);
    }

    fn state(&self) -> Option<Value> {
        self.fields()
    }

    fn hosted(&mut self) -> Option<Hosted<'_>> {
        Some(Hosted(self))
    }
}

pub(super) struct JavaGrouping {
    object: SerializedObject,
    stream: Value,
    /// Where its build has it: see `Submission.grouping`.
    place: Value,
    /// The sender's.
    context: TopologyContext,
    /// From its first use, which is when the targets are known.
    link: Option<(Arc<Run>, usize, Callee)>,
}

impl JavaGrouping {
    pub fn new(object: SerializedObject, stream: Value, place: Value) -> Self {
        Self { object, stream, place, context: TopologyContext::default(), link: None }
    }

    fn prepare(&self, targets: &[TaskId]) -> Result<(Arc<Run>, usize, Callee), String> {
        static NUMBERS: AtomicUsize = AtomicUsize::new(0);
        let (code, number) = (&self.object.code, NUMBERS.fetch_add(1, Ordering::Relaxed));
        let (run, callee) = (Run::of(code, &self.context)?, Callee::of(&self.context));
        let own = [
            ("serialized", self.object.serialized.clone()),
            ("build", (self.object.build as i32).into()),
            ("place", self.place.clone()),
            ("stream", self.stream.clone()),
            ("targets", list(targets.iter().copied())),
        ];
        let description = describe_place(code, &self.context, own);
        run.call(
            (request::PREPARE_GROUPING, number, Duration::ZERO),
            |out| _ = out.value(&description),
            &callee,
        )?;
        Ok((run, number, callee))
    }
}

impl CustomStreamGrouping for JavaGrouping {
    fn set_sender(&mut self, context: &TopologyContext) {
        self.context = context.clone();
    }

    fn choose_tasks(
        &mut self,
        source_task: TaskId,
        values: &[Value],
        targets: &[TaskId],
    ) -> Result<Vec<TaskId>, ComponentError> {
        let link = self.link.take().map_or_else(|| self.prepare(targets), Ok)?;
        let (run, number, callee) = self.link.insert(link);
        let heading = (request::CHOOSE, *number, Duration::ZERO);
        let chosen = run.call(heading, |out| _ = out.int(source_task).values(values), callee)?;
        Ok(chosen.items().iter().filter_map(Value::as_i64).map(|task| task as TaskId).collect())
    }
}

impl Drop for JavaGrouping {
    fn drop(&mut self) {
        if let Some((run, number, _)) = &self.link {
            run.notify(|out| _ = out.tag(b'g').count(*number));
        }
    }
}
