//! One Java spout or bolt instance: its requests, and what it says to its collector. The other half
//! is `Task.java`.

use std::sync::Arc;
use std::time::Duration;

use smallvec::SmallVec;

use super::code::JavaCode;
use super::run::{Run, describe_place};
use super::services;
use super::wire::{Damaged, Reader, Writer};
use crate::components::process::Callee;
use crate::components::state::number;
use crate::topology::Supply;
use crate::topology::index::TaskIx;
use crate::topology::{
    Calls, ComponentResult, Emit, Host, HostedTask, Lineage, LogLevel, Signal, StreamSchema,
    ThreadStatus, TopologyContext, Tuple, Value, Values,
};

/// The tags of requests.
pub(super) mod request {
    pub const OPEN: u8 = b'O';
    pub const EXECUTE: u8 = b'X';
    pub const POLL: u8 = b'N';
    pub const ACK: u8 = b'A';
    pub const FAIL: u8 = b'F';
    pub const ACTIVATE: u8 = b'U';
    pub const DEACTIVATE: u8 = b'D';
    pub const THREADS: u8 = b'T';
    pub const STATE: u8 = b'S';
    pub const CLOSE: u8 = b'C';
    pub const CONCLUDE: u8 = b'J';
    pub const PREPARE_GROUPING: u8 = b'P';
    pub const CHOOSE: u8 = b'G';
}

/// A serialized spout, bolt or grouping, and the code that can deserialize it.
#[derive(Clone)]
pub(super) struct SerializedObject {
    pub code: Arc<JavaCode>,
    pub serialized: Value,
    /// The position of its import among the code's.
    pub build: usize,
}

pub(super) struct Task {
    object: SerializedObject,
    /// What `start` tells the host.
    description: Value,
    link: Option<Link>,
    pub acks_at_once: bool,
}

/// A task's end of its run's connection.
struct Link {
    run: Arc<Run>,
    number: usize,
    callee: Callee,
    /// The streams that the host knows by their positions here.
    sources: Vec<&'static StreamSchema>,
    body: Vec<u8>,
    reply: Vec<u8>,
    /// How much of `reply` has been handed to the engine.
    played: usize,
    /// The request whose calls have been made ahead, or how that failed.
    ahead: Option<Result<u8, String>>,
    /// Where each emit of the reply went, and how many there were.
    bindings: Vec<u8>,
    emits: usize,
    /// A bolt that blocks takes one input of a row, and the rest is written for nothing.
    longest_row: usize,
}

impl Task {
    pub fn new(object: SerializedObject) -> Self {
        Self { object, description: Value::Null, link: None, acks_at_once: false }
    }

    pub fn connect(&mut self, is_spout: bool, context: &TopologyContext) -> ComponentResult {
        let SerializedObject { code, serialized, build } = &self.object;
        let own = [
            ("is_spout", is_spout.into()),
            ("serialized", serialized.clone()),
            ("build", number(*build)),
        ];
        self.description = describe_place(code, context, own);
        self.acks_at_once = context.run.acks_at_once;
        self.link = Some(Link {
            run: Run::of(code, context)?,
            number: context.place.task.index(),
            callee: Callee::of(context),
            sources: Vec::new(),
            body: Vec::new(),
            reply: Vec::new(),
            played: 0,
            ahead: None,
            bindings: Vec::new(),
            emits: 0,
            longest_row: usize::MAX,
        });
        Ok(())
    }

    /// Makes one call, unless it was made ahead, and passes on what it said.
    pub fn call(&mut self, tag: u8, calls: Calls<'_>, host: &mut dyn Host) -> ComponentResult {
        let link = self.link.as_mut().ok_or("the task has not started")?;
        if link.ahead.take().transpose()? != Some(tag) {
            // Only a poll can be left over: one whose emit the runtime dropped ends the turn.
            while link.played < link.reply.len() {
                link.play(host)?;
            }
            link.ask(tag, calls, 1, host.now())?;
        }
        link.ahead = link.play(host)?.then_some(Ok(tag));
        Ok(())
    }

    /// The fields of the user's object, and what Storm keeps for it.
    pub fn fields(&self) -> Option<Value> {
        let json = serde_json::from_str(self.result_of(request::STATE)?.as_str()?).ok()?;
        Some(Value::from_json(&json))
    }

    /// The result of a request that the host sees through to its end.
    pub fn result_of(&self, tag: u8) -> Option<Value> {
        let link = self.link.as_ref()?;
        link.run.call((tag, link.number, Duration::ZERO), |_| {}, &link.callee).ok()
    }
}

impl HostedTask for Task {
    fn start(&mut self, host: &mut dyn Host) -> ComponentResult {
        let description = std::mem::take(&mut self.description);
        let link = self.link.as_mut().ok_or("the task has not started")?;
        link.send(request::OPEN, host.now(), |out, _| _ = out.value(&description))?;
        link.play(host).map(drop)
    }

    fn run_threads(&mut self, host: &mut dyn Host) -> ComponentResult {
        self.call(request::THREADS, Calls::Poll(1), host)
    }

    fn call_ahead(&mut self, calls: Calls<'_>, room: usize, now: Duration) -> usize {
        let Some(link) = self.link.as_mut().filter(|it| it.played == it.reply.len()) else {
            return 0;
        };
        let (tag, calls) = match calls {
            Calls::Execute(inputs) => {
                (request::EXECUTE, Calls::Execute(&inputs[..inputs.len().min(link.longest_row)]))
            }
            Calls::Poll(_) => (request::POLL, calls),
            Calls::Ack(_) => (request::ACK, calls),
        };
        let made = link.ask(tag, calls, room, now);
        link.ahead = Some(made.clone().map(|_| tag));
        let made = made.unwrap_or(1);
        link.longest_row = 2 * made + 8;
        made
    }
}

impl Link {
    /// Returns how many calls were made.
    fn ask(
        &mut self,
        tag: u8,
        calls: Calls<'_>,
        room: usize,
        now: Duration,
    ) -> Result<usize, String> {
        let (run, number) = (Arc::clone(&self.run), self.number);
        self.send(tag, now, |out, sources| match calls {
            Calls::Poll(count) => _ = out.count(count).count(room),
            Calls::Ack(ids) => _ = ids.iter().fold(out.count(ids.len()).count(room), Writer::value),
            Calls::Execute(inputs) => {
                out.count(inputs.len()).count(room);
                for input in inputs {
                    let known = sources.iter().position(|it| std::ptr::eq(*it, input.schema));
                    let source = known.unwrap_or_else(|| {
                        run.notify(|it| {
                            _ = it
                                .tag(b'n')
                                .count(number)
                                .text(&input.schema.component)
                                .text(&input.schema.stream)
                        });
                        sources.push(input.schema);
                        sources.len() - 1
                    });
                    write_input(out.count(source), input);
                }
            }
        })
    }

    fn send(
        &mut self,
        tag: u8,
        now: Duration,
        write: impl FnOnce(&mut Writer<'_>, &mut Vec<&'static StreamSchema>),
    ) -> Result<usize, String> {
        let Self { run, body, reply, .. } = self;
        body.clear();
        write(&mut Writer { bytes: body, released: &run.released }, &mut self.sources);
        let answered = run.ask((tag, self.number, now), body, reply, &self.callee);
        answered.inspect_err(|_| reply.clear())?;
        self.played = reply.len().min(4);
        Reader { bytes: reply, released: &run.released }.count().map_err(|it| it.to_string())
    }

    /// Passes on what one call said, and returns whether another follows in the reply.
    fn play(&mut self, host: &mut dyn Host) -> Result<bool, crate::topology::ComponentError> {
        let Self { run, reply, bindings, emits, .. } = self;
        let mut reader =
            Reader { bytes: reply.get(self.played..).unwrap_or_default(), released: &run.released };
        let (mut has_more, mut is_flagged) = (false, false);
        self.played = reply.len();
        while let Ok(tag) = reader.tag() {
            match tag {
                b'e' => {
                    emit(&mut reader, host, &mut is_flagged)?;
                    let (first, tasks) = host.last_copies();
                    let mut out = Writer { bytes: bindings, released: &run.released };
                    tasks
                        .iter()
                        .fold(out.wide(first.0).count(tasks.len()), |out, &task| out.int(task));
                    *emits += 1;
                }
                b'A' => host.ack(&reader.lineage()?),
                b'F' => host.fail(&reader.lineage()?),
                b'R' => host.reset_timeout(&reader.lineage()?),
                b'z' => {
                    (has_more, self.played) = (true, reply.len() - reader.bytes.len());
                    break;
                }
                b'x' => return Err(reader.text()?.into()),
                _ => host.signal(read_signal(tag, &mut reader)?),
            }
        }
        if !has_more && *emits > 0 {
            run.notify(|out| {
                out.tag(b'b').count(self.number).count(std::mem::take(emits)).bytes.append(bindings)
            });
        }
        Ok(has_more)
    }
}

impl Drop for Link {
    /// A task goes only with its worker, or with its run.
    fn drop(&mut self) {
        let Self { run, bindings, emits, number, .. } = self;
        run.notify(|out| {
            out.tag(b'b').count(*number).count(*emits).bytes.append(bindings);
            out.tag(b'k').count(*number);
        });
    }
}

fn write_input(out: &mut Writer<'_>, input: &Tuple) {
    out.int(input.source_task).lineage(&input.lineage);
    // The host skips these if it still has the list that was emitted.
    out.sized(|out| _ = out.values(input.values()));
}

fn emit(
    reader: &mut Reader<'_>,
    host: &mut dyn Host,
    is_flagged: &mut bool,
) -> Result<(), Damaged> {
    let flags = reader.tag()?;
    let stream = (flags & 1 != 0).then(|| reader.text()).transpose()?;
    let direct_task = (flags & 2 != 0).then(|| reader.int()).transpose()?;
    if flags & 4 != 0 && !std::mem::replace(is_flagged, true) {
        host.signal(Signal::Asynchronous);
    }
    let mut anchors = SmallVec::<[Lineage; 1]>::new();
    while reader.flag()? {
        anchors.push(reader.lineage()?);
    }
    let message_id = Some(reader.value()?).filter(|id| !matches!(id, Value::Null));
    let mut is_whole = true;
    let values =
        (0..reader.count()?).map_while(|_| reader.value().inspect_err(|_| is_whole = false).ok());
    let values = Values::from_iter(values);
    let anchors: SmallVec<[&Lineage; 1]> = anchors.iter().collect();
    is_whole
        .then(|| host.emit(Emit { stream, direct_task, anchors: &anchors, message_id, values }))
        .ok_or(Damaged)
}

fn read_signal(tag: u8, reader: &mut Reader<'_>) -> Result<Signal, Damaged> {
    Ok(match tag {
        b'l' => Signal::Log(LogLevel::Info, reader.text()?.into()),
        b'r' => Signal::ReportError(reader.text()?.into()),
        b'h' => Signal::HeldInWindow(reader.lineage()?),
        b'c' => Signal::CallGoesOn(reader.lineage()?),
        b'd' => Signal::CallResumed(reader.lineage()?),
        b'k' => Signal::AwaitsCheckpoint(reader.lineage()?),
        b'C' => Signal::Checkpointed(reader.wide()?),
        b'b' => Signal::AwaitsBatch(reader.lineage()?),
        b'B' => Signal::BatchFailed(reader.text()?.into()),
        b'K' => Signal::Killed,
        b'a' => Signal::WakeAt(Duration::from_micros(reader.wide()?)),
        b'u' => Signal::Unserializable(reader.text()?.into()),
        b's' => Signal::Stuck(reader.text()?.into()),
        b'w' => Signal::WakeTask(TaskIx::new(reader.count()?)),
        b'p' => Signal::TickPeriod(Duration::from_secs(reader.int()?.max(0).unsigned_abs().into())),
        b'f' => Signal::Found {
            code: reader.text()?.into(),
            task: TaskIx::new(reader.count()?),
            message: reader.text()?.into(),
        },
        b'V' => Signal::Service(services::read_event(reader)?.into()),
        b'Y' => Signal::Supply(Supply {
            next: Some(reader.wide()?).filter(|&it| it != u64::MAX).map(Duration::from_micros),
            is_open: reader.flag()?,
        }),
        b't' => Signal::Threads(ThreadStatus {
            next: Some(reader.wide()?).filter(|&it| it != u64::MAX).map(Duration::from_micros),
            is_awaited: reader.flag()?,
            is_blocked: reader.flag()?,
            is_real: reader.flag()?,
        }),
        _ => return Err(Damaged),
    })
}
