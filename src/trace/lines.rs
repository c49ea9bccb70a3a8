//! A trace as JSON lines, one for each event. Users' scripts read these names: only add to them.

use std::io::{self, Write};

use serde_json::{Map, Value as Json, json};

use super::convert::Stored;
use super::error::TraceError;
use super::filter::{Filter, Selection, named_tuple, target_of, task_of};
use super::manifest::Names;
use super::reader::Trace;
use super::stored;
use crate::engine::{Control, Event, Micros, Observer, Outcome, Step};
use crate::plan::StreamIx;
use crate::services::ServiceEvent;
use crate::topology::{Anchors, RootId, Signal, Value};

impl Trace {
    /// Writes the selected events, and counts them. The inner error is that of `out`.
    pub fn write_lines(
        &self,
        selection: &Selection,
        out: &mut (dyn Write + Send),
    ) -> Result<io::Result<u64>, TraceError> {
        let names = &self.header.names;
        let filter = Filter::new(names, selection).map_err(|problem| self.error(problem))?;
        let mut printer = Printer { names, filter, out, lines: Ok(0) };
        self.walk(&mut printer)?;
        Ok(printer.lines)
    }
}

struct Printer<'a> {
    names: &'a Names,
    filter: Filter<'a>,
    out: &'a mut (dyn Write + Send),
    lines: io::Result<u64>,
}

/// The stream and the values whose copies are being sent.
type Payload<'a> = Option<(StreamIx, &'a [Value])>;

impl Observer for Printer<'_> {
    fn step(&mut self, step: &Step, events: &[Event]) {
        let mut payload: Payload = None;
        for event in events {
            match event {
                Event::Emitted(it) => payload = Some((it.stream, &it.values)),
                Event::Executed { tuple, .. } => payload = Some((tuple.stream, &tuple.values)),
                _ => {}
            }
            if self.filter.passes(event, payload.map(|(stream, _)| stream))
                && let Ok(lines) = self.lines
            {
                let line = Json::Object(line(self.names, step, event, payload)).to_string();
                self.lines = writeln!(self.out, "{line}").map(|()| lines + 1);
            }
        }
    }

    fn wants_pause(&self) -> bool {
        self.lines.is_err()
    }
}

fn line(names: &Names, step: &Step, event: &Event, payload: Payload) -> Map<String, Json> {
    let ((name, mut details), (target, node)) = (describe(names, event), target_of(event));
    let of_executor = || names.executors.get(step.executor?.index()).copied();
    let task = task_of(event).or(target).or_else(of_executor);
    let node = node.and_then(|it| names.nodes.get(it.index())).or_else(|| names.node_of(task?));
    let common = json!({
        "step": step.number, "time_ms": milliseconds(step.time), "event": name,
        "component": node.map(|it| &it.name), "task": task.and_then(|it| names.id_of(it)),
        "tuple": named_tuple(event).map(|tuple| hex(tuple.0)),
    });
    if let Some((stream, values)) = payload
        && matches!(event, Event::Emitted(_) | Event::Sent { .. } | Event::Executed { .. })
    {
        details["stream"] = json!(names.stream(stream).map(|it| &it.stream));
        details["values"] = values.iter().map(Value::to_json).collect();
    }
    let fields = [common, details].into_iter().filter_map(|part| match part {
        Json::Object(fields) => Some(fields),
        _ => None,
    });
    fields.flatten().filter(|(_, value)| !value.is_null()).collect()
}

/// The name of an event, and the fields that are its own.
fn describe(names: &Names, event: &Event) -> (&'static str, Json) {
    let root = |root: &RootId| hex(root.0.get());
    let roots = |all: &Anchors| Vec::from_iter(all.as_slice().iter().map(|it| root(&it.root)));
    let input = stored::AckerInput::store;
    match event {
        Event::Control(control) => describe_control(control),
        Event::Polled { .. } => ("poll", Json::Null),
        Event::CallBegan { due, .. } => ("begin-call", json!({"due_ms": milliseconds(*due)})),
        Event::Executed { tuple, .. } => {
            let from = names.stream(tuple.stream).map(|it| &it.component);
            ("execute", json!({"from": from, "from_task": tuple.source_task}))
        }
        Event::TickDue { .. } => ("tick-due", Json::Null),
        Event::Ticked { due, .. } => ("tick", json!({"due_ms": milliseconds(*due)})),
        Event::TimerFired { .. } => ("timer", Json::Null),
        Event::Emitted(it) => {
            let parents = Json::from_iter(it.parents.iter().map(|parent| hex(parent.0)));
            let details = json!({
                "message": it.message_id.as_ref().map(Value::to_json),
                "root": it.root.as_ref().map(root),
                "anchors": (!it.parents.is_empty()).then_some(parents),
                "to_task": it.direct_task,
            });
            ("emit", details)
        }
        &Event::Sent { to, .. } => {
            ("send", json!({"to": names.name_of(to), "to_task": names.id_of(to)}))
        }
        Event::Acked { anchors, .. } => ("ack", json!({"roots": roots(anchors)})),
        Event::Failed { anchors, .. } => ("fail", json!({"roots": roots(anchors)})),
        Event::TimeoutReset { anchors, .. } => ("reset-timeout", json!({"roots": roots(anchors)})),
        Event::AckerUpdated { root: tree, input: kind, ledger, .. } => {
            ("acker", json!({"root": root(tree), "input": input(kind), "ledger": hex(*ledger)}))
        }
        Event::MessageEnded { root: tree, id, outcome, age, .. } => {
            let name = match outcome {
                Outcome::Acked => "message-acked",
                Outcome::Failed => "message-failed",
                Outcome::TimedOut => "message-timed-out",
            };
            let root = tree.as_ref().map(root);
            (name, json!({"message": id.to_json(), "root": root, "age_ms": milliseconds(*age)}))
        }
        Event::SpoutNotified { root: tree, input: kind, .. } => {
            ("notice", json!({"root": root(tree), "input": input(kind)}))
        }
        Event::RotationDue => ("rotation-due", Json::Null),
        Event::Flushed => ("flush", Json::Null),
        Event::Rotated => ("rotate", Json::Null),
        Event::Activation { active: true, .. } => ("activate", Json::Null),
        Event::Activation { active: false, .. } => ("deactivate", Json::Null),
        Event::Resumed => ("resume", Json::Null),
        Event::Fault { fault, action, .. } => {
            ("fault", json!({"fault": fault.saturating_add(1), "do": action.name()}))
        }
        Event::Outage { fault, topic, .. } => {
            ("fault", json!({"fault": fault.saturating_add(1), "do": "outage", "topic": topic}))
        }
        Event::Lost { cause, .. } => ("lost", json!({"cause": stored::Loss::store(cause)})),
        Event::Signalled { signal, .. } => describe_signal(signal),
        Event::Error { message, .. } => ("error", json!({"text": message})),
        Event::TaskDied { .. } => ("task-died", Json::Null),
    }
}

fn describe_control(control: &Control) -> (&'static str, Json) {
    match *control {
        Control::Start => ("start", Json::Null),
        Control::TopologyReady => ("topology-ready", Json::Null),
        Control::Crash { worker, .. } => ("crash", json!({"worker": worker})),
        Control::Restart { worker } => ("restart", json!({"worker": worker})),
        Control::TimedFault { fault } => ("fault-due", json!({"fault": fault.saturating_add(1)})),
        Control::Checkpoint => ("checkpoint", Json::Null),
        Control::RefreshLoad => ("refresh-load", Json::Null),
        Control::LastTick { .. } => ("last-tick", Json::Null),
        Control::Wakeup { .. } => ("program-spoke", Json::Null),
        Control::Finish(status) => ("finish", json!({"status": status})),
        Control::Experiment(ref experiment) => {
            let action: &str = stored::Experiment::store(experiment).into();
            ("experiment", json!({"do": action}))
        }
    }
}

fn describe_signal(signal: &Signal) -> (&'static str, Json) {
    match signal {
        Signal::Log(level, text) => {
            ("log", json!({"level": stored::LogLevel::store(level), "text": text}))
        }
        Signal::ReportError(text) => ("report-error", json!({"text": text})),
        Signal::Metric(name, amount) => ("metric", json!({"name": name, "amount": amount})),
        Signal::Done => ("done", Json::Null),
        Signal::Exhausted => ("exhausted", Json::Null),
        Signal::WakeAt(time) => ("set-timer", json!({"due_ms": time.as_micros() as f64 / 1000.0})),
        Signal::CancelWake => ("cancel-timer", Json::Null),
        Signal::GaveUp(id) => ("give-up", json!({"message": id.to_json()})),
        Signal::Asynchronous => ("asynchronous", Json::Null),
        Signal::HeldInWindow(_) => ("hold-in-window", Json::Null),
        Signal::Threads(status) => {
            let due_ms = status.next.map(|time| time.as_micros() as f64 / 1000.0);
            (
                "threads",
                json!({"due_ms": due_ms, "blocked": status.is_blocked, "wall_clock": status.is_real}),
            )
        }
        Signal::AwaitsCheckpoint(_) => ("hold-for-checkpoint", Json::Null),
        Signal::Checkpointed(txid) => ("checkpoint", json!({"txid": txid})),
        Signal::AwaitsBatch(_) => ("hold-for-batch", Json::Null),
        Signal::BatchFailed(text) => ("fail-batch", json!({"text": text})),
        Signal::Killed => ("kill", Json::Null),
        Signal::WakeTask(_) => ("wake-task", Json::Null),
        Signal::CallGoesOn(_) => ("block", Json::Null),
        Signal::CallResumed(_) => ("unblock", Json::Null),
        Signal::Stuck(text) => ("found", json!({"code": "blocked-forever", "text": text})),
        Signal::Unserializable(text) => {
            ("found", json!({"code": "unserializable-value", "text": text}))
        }
        Signal::Found { code, message, .. } => ("found", json!({"code": code, "text": message})),
        Signal::Service(event) => service(event),
        Signal::Supply(supply) => {
            let due = supply.next.map(|time| time.as_micros() as f64 / 1000.0);
            ("supply", json!({"due_ms": due, "open": supply.is_open}))
        }
        Signal::TickPeriod(period) => {
            ("set-tick-period", json!({"period_ms": period.as_millis() as u64}))
        }
    }
}

/// Ids are text, because most JSON readers round numbers of 64 bits.
fn hex(id: u64) -> String {
    format!("{id:x}")
}

fn milliseconds(time: Micros) -> f64 {
    time as f64 / 1000.0
}

fn service(event: &ServiceEvent) -> (&'static str, Json) {
    match event {
        ServiceEvent::TopicCreated { topic, partitions, .. } => {
            ("create-topic", json!({"topic": topic, "partitions": partitions}))
        }
        ServiceEvent::Produced { topic, partition, offset, record, .. } => {
            let values = record.values().map(|it| it.to_json());
            let more =
                json!({"topic": topic, "partition": partition, "offset": offset, "values": values});
            ("produce", more)
        }
        ServiceEvent::Committed { topic, partition, group, offset, .. } => (
            "commit",
            json!({"topic": topic, "partition": partition, "group": group, "offset": offset}),
        ),
        ServiceEvent::Positioned { topic, partition, reader } => {
            let (group, offset) = (&reader.group, reader.position);
            (
                "position",
                json!({"topic": topic, "partition": partition, "group": group, "offset": offset}),
            )
        }
        ServiceEvent::Emitting { topic, partition, group, offset } => (
            "record",
            json!({"topic": topic, "partition": partition, "group": group, "offset": offset}),
        ),
        ServiceEvent::Outage { topic, .. } => ("outage", json!({"topic": topic})),
        ServiceEvent::Requested { id, function, args, .. } => {
            ("drpc-request", json!({"request": id, "function": function, "args": args}))
        }
        ServiceEvent::Serving { function, .. } => ("drpc-serve", json!({"function": function})),
        ServiceEvent::Fetched { id, .. } => ("drpc-fetch", json!({"request": id})),
        ServiceEvent::Answered { id, result: Ok(text), .. } => {
            ("drpc-result", json!({"request": id, "text": text}))
        }
        ServiceEvent::Answered { id, result: Err(text), .. } => {
            ("drpc-fail", json!({"request": id, "text": text}))
        }
    }
}
