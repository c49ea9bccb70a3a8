//! How components emit, ack and talk to whatever runs them.

use std::cell::{Cell, OnceCell, RefCell};
use std::mem;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Supply;
use super::index::TaskIx;
use super::{Gatherer, Lineage, Metric, TaskId, ThreadStatus, Tuple, TupleId, Value, Values};
use crate::services::ServiceEvent;

/// How much a log line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the usual levels")]
#[non_exhaustive]
pub enum LogLevel {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
}

/// One emit, in its most general form.
#[derive(Debug, Default)]
pub(crate) struct Emit<'a> {
    /// `None` is the default stream.
    pub stream: Option<&'a str>,
    pub direct_task: Option<TaskId>,
    pub anchors: &'a [&'a Lineage],
    pub message_id: Option<Value>,
    pub values: Values,
}

/// Whatever a component says besides emits, acks and fails.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Signal {
    Log(LogLevel, String),
    ReportError(String),
    Metric(String, i64),
    /// A spout will never emit from a poll again.
    Done,
    /// A spout has nothing to emit unless a message fails.
    Exhausted,
    /// A spout has nothing to emit before this time; a bolt wants `on_timer` then.
    WakeAt(Duration),
    /// A spout ran out of retries for this message id.
    GaveUp(Value),
    /// The emits of this call were made by a thread of the component's own.
    Asynchronous,
    /// A window took this tuple and will ack it on eviction.
    HeldInWindow(Lineage),
    /// A bolt no longer wants `on_timer`.
    CancelWake,
    /// A hosted task's threads now stand so.
    Threads(ThreadStatus),
    /// Another hosted task has something to do or to say, and needs a step for that.
    WakeTask(TaskIx),
    /// The call for this input has blocked, and the input is not yet acked or failed.
    CallGoesOn(Lineage),
    CallResumed(Lineage),
    /// A call seems to wait for ever, with these stacks.
    Stuck(String),
    /// Storm's serializer refuses the next emit, which therefore cannot leave its worker.
    Unserializable(String),
    /// The host has seen what the finding with this code is about, and blames `task`.
    Found {
        code: String,
        task: TaskIx,
        message: String,
    },
    /// A bolt changed its tick period as it was prepared. Zero is none.
    TickPeriod(Duration),
    /// Storm keeps this input of a stateful bolt, or its ack, until a checkpoint.
    AwaitsCheckpoint(Lineage),
    /// The checkpoint with this number has been committed.
    Checkpointed(u64),
    /// Trident acks this input once the bolt has had the whole batch.
    AwaitsBatch(Lineage),
    /// Which batch of Trident the task fails, and why.
    BatchFailed(String),
    /// The main method has killed the topology.
    Killed,
    /// A client in the host has changed a service. It may be another task's.
    Service(Box<ServiceEvent>),
    Supply(Supply),
}

/// What runs a component: an executor of the engine, or an embedded wrapper.
pub(crate) trait Host {
    /// A bad emit does not return an error: the host fails the call when it ends.
    fn emit(&mut self, emit: Emit<'_>);
    fn ack(&mut self, tuple: &Lineage);
    fn fail(&mut self, tuple: &Lineage);
    fn reset_timeout(&mut self, tuple: &Lineage);
    fn signal(&mut self, signal: Signal);
    fn now(&self) -> Duration;
    /// The tasks that the last emit went to, on runtimes that tell.
    fn recipients(&self) -> Option<&[TaskId]>;
    /// The id of the last emit's first copy, and the task that got each. The other ids follow it.
    fn last_copies(&self) -> (TupleId, &[TaskId]) {
        (Lineage::NONE.id, &[])
    }
    /// Whether an emit must name anchors that no spout tracks. Only events and answers show them.
    fn wants_untracked_anchors(&self) -> bool {
        true
    }
    /// Why this call is already bound to fail, such as an emit on an undeclared stream.
    fn fatal_error(&mut self) -> Option<&str>;
    /// Takes what a [`Batch`](super::Batch) has gathered. Only a host that makes batches is asked.
    fn route_gathered(&mut self, _gathered: Gatherer<'_>, _call_may_go_on: bool) {}
}

macro_rules! methods_of_both_collectors {
    () => {
        /// Adds a line to the task's log.
        pub fn log(&mut self, level: LogLevel, message: impl Into<String>) {
            self.host().signal(Signal::Log(level, message.into()));
        }

        /// Reports an error: Storm records it, JStorm kills the worker, and Flink ignores it.
        pub fn report_error(&mut self, message: impl Into<String>) {
            self.host().signal(Signal::ReportError(message.into()));
        }

        /// Adds to a metric, whose total appears in the run's report.
        pub fn add_to_metric(&mut self, metric: &Metric, amount: i64) {
            self.host().signal(Signal::Metric(metric.name.clone(), amount));
        }
    };
}

/// A spout's way out. An emit that the runtime would throw on fails the current call.
pub struct SpoutOutputCollector<'a> {
    pub(crate) host: &'a mut dyn Host,
}

impl SpoutOutputCollector<'_> {
    /// Emits an untracked tuple on the default stream.
    #[inline]
    pub fn emit(&mut self, values: impl IntoIterator<Item = Value>) {
        self.host.emit(Emit { values: Values::from_iter(values), ..Emit::default() });
    }

    /// Emits on the default stream; `ack` or `fail` will be called with `id`.
    #[inline]
    pub fn emit_with_id(&mut self, id: impl Into<Value>, values: impl IntoIterator<Item = Value>) {
        let (message_id, values) = (Some(id.into()), Values::from_iter(values));
        self.host.emit(Emit { message_id, values, ..Emit::default() });
    }

    /// Emits on a named stream, tracked if it has an id.
    pub fn emit_on(
        &mut self,
        stream: &str,
        id: Option<Value>,
        values: impl IntoIterator<Item = Value>,
    ) {
        let values = values.into_iter().collect();
        self.host.emit(Emit { stream: Some(stream), message_id: id, values, ..Emit::default() });
    }

    /// Emits to one task that subscribes to `stream` with a direct grouping.
    pub fn emit_direct(
        &mut self,
        task: TaskId,
        stream: &str,
        id: Option<Value>,
        values: impl IntoIterator<Item = Value>,
    ) {
        let (stream, values) = (Some(stream), Values::from_iter(values));
        self.host.emit(Emit {
            stream,
            direct_task: Some(task),
            anchors: &[],
            message_id: id,
            values,
        });
    }

    /// Ends polling for good, so that the run can drain. Acks and fails still arrive.
    pub fn done(&mut self) {
        self.host.signal(Signal::Done);
    }

    /// Ends polling until a message fails, for a spout that has only retries left to send.
    pub fn exhausted(&mut self) {
        self.host.signal(Signal::Exhausted);
    }

    /// Suspends polling until `time` on the run's clock, or until a message fails.
    pub fn wait_until(&mut self, time: Duration) {
        self.host.signal(Signal::WakeAt(time));
    }

    /// The time since the run began, on the run's own clock.
    pub fn now(&self) -> Duration {
        self.host.now()
    }

    /// The tasks that the last emit went to. Flink does not tell, nor JStorm when it batches.
    pub fn recipients(&self) -> Option<&[TaskId]> {
        self.host.recipients()
    }

    fn host(&mut self) -> &mut dyn Host {
        self.host
    }

    methods_of_both_collectors!();
}

/// A bolt's way out. An emit that the runtime would throw on fails the current call.
pub struct OutputCollector<'a> {
    // Cells, because `recipients` must route what was gathered, and has no `&mut self`.
    host: RefCell<&'a mut dyn Host>,
    gatherer: Cell<Option<Gatherer<'a>>>,
    recipients: OnceCell<Option<Vec<TaskId>>>,
    /// The values of the emit being made, when it cannot be gathered.
    ungathered: Values,
}

impl<'a> OutputCollector<'a> {
    /// A collector that passes everything straight to `host`.
    pub(crate) fn new(host: &'a mut dyn Host) -> Self {
        Self::gathering(host, None)
    }

    #[inline]
    pub(super) fn gathering(host: &'a mut dyn Host, gatherer: Option<Gatherer<'a>>) -> Self {
        let (recipients, ungathered) = Default::default();
        Self { host: host.into(), gatherer: gatherer.into(), recipients, ungathered }
    }

    #[inline]
    pub(super) fn gatherer(&mut self) -> Option<&mut Gatherer<'a>> {
        self.gatherer.get_mut().as_mut()
    }

    /// Hands over what was gathered. Nothing is gathered after this.
    #[inline]
    pub(super) fn end_gathering(&mut self, call_may_go_on: bool) {
        if let Some(gathered) = self.gatherer.take() {
            self.host.get_mut().route_gathered(gathered, call_may_go_on);
        }
    }

    #[inline(never)]
    pub(crate) fn host(&mut self) -> &mut dyn Host {
        self.end_gathering(true);
        self.recipients.take();
        *self.host.get_mut()
    }

    /// Any emit. Its values are built where they will be gathered.
    #[inline(always)]
    pub(crate) fn emit_values(
        &mut self,
        stream: Option<&str>,
        direct_task: Option<TaskId>,
        anchors: &[&Lineage],
        fill: impl FnOnce(&mut Values),
    ) {
        let gatherer = self.gatherer.get_mut().as_mut().filter(|_| direct_task.is_none());
        let (values, gathered_stream) = match gatherer.and_then(|it| it.begin_emit(stream, anchors))
        {
            Some((emit, stream)) => (&mut emit.values, Some(stream)),
            None => (&mut self.ungathered, None),
        };
        fill(values);
        match (gathered_stream.is_some_and(|stream| stream.takes(values)), self.gatherer()) {
            (true, Some(gatherer)) => gatherer.emits += 1,
            _ => self.emit_now(stream, direct_task, anchors, gathered_stream.is_some()),
        }
    }

    #[inline(never)]
    fn emit_now(
        &mut self,
        stream: Option<&str>,
        direct_task: Option<TaskId>,
        anchors: &[&Lineage],
        was_begun: bool,
    ) {
        let withdrawn = self.gatherer().filter(|_| was_begun).map(Gatherer::withdraw);
        let values = withdrawn.unwrap_or_else(|| mem::take(&mut self.ungathered));
        self.host().emit(Emit { stream, direct_task, anchors, message_id: None, values });
    }
}

/// Lets the crate's own bolts make the general calls.
impl Host for OutputCollector<'_> {
    fn wants_untracked_anchors(&self) -> bool {
        self.host.borrow().wants_untracked_anchors()
    }

    fn emit(&mut self, mut emit: Emit<'_>) {
        if emit.message_id.is_some() {
            return self.host().emit(emit);
        }
        let fill = |place: &mut Values| place.take_from(&mut emit.values);
        self.emit_values(emit.stream, emit.direct_task, emit.anchors, fill);
    }

    #[inline]
    fn ack(&mut self, tuple: &Lineage) {
        if self.gatherer().and_then(|gatherer| gatherer.ack(tuple)).is_none() {
            self.host().ack(tuple);
        }
    }

    fn fail(&mut self, tuple: &Lineage) {
        self.host().fail(tuple);
    }

    fn reset_timeout(&mut self, tuple: &Lineage) {
        self.host().reset_timeout(tuple);
    }

    fn signal(&mut self, signal: Signal) {
        self.host().signal(signal);
    }

    fn now(&self) -> Duration {
        self.now()
    }

    fn recipients(&self) -> Option<&[TaskId]> {
        self.recipients()
    }

    fn fatal_error(&mut self) -> Option<&str> {
        self.host.get_mut().fatal_error()
    }
}

impl OutputCollector<'_> {
    /// Emits on the default stream, anchored to one input.
    #[inline(always)]
    pub fn emit(&mut self, anchor: &Tuple, values: impl IntoIterator<Item = Value>) {
        self.emit_values(
            None,
            None,
            &[&anchor.lineage],
            #[inline(always)]
            |place| place.fill(values),
        );
    }

    /// Emits on a named stream, anchored to any number of inputs.
    pub fn emit_on<'t>(
        &mut self,
        stream: &str,
        anchors: impl IntoIterator<Item = &'t Tuple>,
        values: impl IntoIterator<Item = Value>,
    ) {
        self.emit_anchored(None, stream, anchors, values);
    }

    /// Emits to one task that subscribes to `stream` with a direct grouping.
    pub fn emit_direct<'t>(
        &mut self,
        task: TaskId,
        stream: &str,
        anchors: impl IntoIterator<Item = &'t Tuple>,
        values: impl IntoIterator<Item = Value>,
    ) {
        self.emit_anchored(Some(task), stream, anchors, values);
    }

    fn emit_anchored<'t>(
        &mut self,
        direct_task: Option<TaskId>,
        stream: &str,
        anchors: impl IntoIterator<Item = &'t Tuple>,
        values: impl IntoIterator<Item = Value>,
    ) {
        let anchors: SmallVec<[_; 4]> = anchors.into_iter().map(|tuple| &tuple.lineage).collect();
        self.emit_values(Some(stream), direct_task, &anchors, |place| place.fill(values));
    }

    /// Marks an input as processed.
    #[inline]
    pub fn ack(&mut self, input: &Tuple) {
        Host::ack(self, &input.lineage);
    }

    /// Fails every spout message that an input descends from.
    pub fn fail(&mut self, input: &Tuple) {
        self.host().fail(&input.lineage);
    }

    /// Restarts the timeout of every spout message that an input descends from.
    pub fn reset_timeout(&mut self, input: &Tuple) {
        self.host().reset_timeout(&input.lineage);
    }

    /// Asks for one call of [`Bolt::on_timer`](super::Bolt::on_timer) at `time` on the run's
    /// clock, replacing any earlier request. The run does not drain before then.
    pub fn wake_at(&mut self, time: Duration) {
        self.host().signal(Signal::WakeAt(time));
    }

    /// Withdraws the request made with [`wake_at`](Self::wake_at).
    pub fn cancel_wake(&mut self) {
        self.host().signal(Signal::CancelWake);
    }

    /// The time since the run began, on the run's own clock.
    pub fn now(&self) -> Duration {
        self.host.borrow().now()
    }

    /// The tasks that the last emit went to. Flink does not tell, nor JStorm when it batches.
    pub fn recipients(&self) -> Option<&[TaskId]> {
        let mut host = self.host.borrow_mut();
        if let Some(gathered) = self.gatherer.take() {
            host.route_gathered(gathered, true);
        }
        self.recipients.get_or_init(|| host.recipients().map(Vec::from)).as_deref()
    }

    methods_of_both_collectors!();
}
