//! A trace as JSON lines, one for each event. Users' scripts read these names: only add to them.

use std::io::{self, Write};

use serde_json::{Map, Value as Json, json};

use super::error::TraceError;
use super::filter::{Filter, Selection, task_of, tuple_of};
use super::manifest::Names;
use super::reader::Trace;
use crate::engine::{
    AckerInput, Control, Event, Experiment, Loss, Micros, Observer, Outcome, Step,
};
use crate::plan::{StreamIx, TaskIx};
use crate::scenario::steers_terminal;
use crate::topology::{Anchors, Signal, Value};

impl Trace {
    /// Writes the selected events, and counts them. The inner error is that of `out`.
    pub fn write_lines(
        &self,
        selection: &Selection,
        out: &mut (dyn Write + Send),
    ) -> Result<io::Result<u64>, TraceError> {
        let names = &self.header.names;
        let filter = Filter::new(names, selection).map_err(|problem| problem.of(&self.path))?;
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
                let line = Json::Object(self.line(step, event, payload)).to_string();
                self.lines = writeln!(self.out, "{}", without_controls(line)).map(|()| lines + 1);
            }
        }
    }

    fn wants_pause(&self) -> bool {
        self.lines.is_err()
    }
}

impl Printer<'_> {
    fn line(&self, step: &Step, event: &Event, payload: Payload) -> Map<String, Json> {
        let (name, details) = self.describe(event);
        let task =
            task_of(event).or_else(|| self.names.executors.get(step.executor?.index()).copied());
        let payload = payload.filter(|_| {
            matches!(event, Event::Emitted(_) | Event::Sent { .. } | Event::Executed { .. })
        });
        let parts = [
            json!({"step": step.number, "time_ms": milliseconds(step.time), "event": name}),
            json!({"component": self.component(task), "task": self.id(task)}),
            json!({"tuple": tuple_of(event).map(|tuple| hex(tuple.0))}),
            details,
            payload.map_or(Json::Null, |(stream, values)| {
                let stream = self.names.streams.get(stream.index()).map(|it| &it.stream);
                json!({"stream": stream, "values": Json::from_iter(values.iter().map(Value::to_json))})
            }),
        ];
        let fields = parts.into_iter().filter_map(|part| match part {
            Json::Object(fields) => Some(fields),
            _ => None,
        });
        fields.flatten().filter(|(_, value)| !value.is_null()).collect()
    }

    fn component(&self, task: Option<TaskIx>) -> Option<&str> {
        Some(&self.names.node_of(task?)?.name)
    }

    fn id(&self, task: Option<TaskIx>) -> Option<i32> {
        self.names.id_of(task?)
    }

    fn describe(&self, event: &Event) -> (&'static str, Json) {
        let trees = |anchors: &Anchors| json!({"roots": Json::from_iter(anchors.as_slice().iter().map(|it| hex(it.root.0.get())))});
        match event {
            Event::Control(control) => self.describe_control(control),
            Event::Polled { .. } => ("poll", Json::Null),
            Event::CallBegan { due, .. } => ("begin-call", json!({"due_ms": milliseconds(*due)})),
            Event::Executed { tuple, .. } => {
                let from = self.names.streams.get(tuple.stream.index()).map(|it| &it.component);
                ("execute", json!({"from": from, "from_task": tuple.source_task}))
            }
            Event::TickDue { .. } => ("tick-due", Json::Null),
            Event::Ticked { due, .. } => ("tick", json!({"due_ms": milliseconds(*due)})),
            Event::TimerFired { .. } => ("timer", Json::Null),
            Event::Emitted(it) => {
                let parents = Json::from_iter(it.parents.iter().map(|parent| hex(parent.0)));
                let details = json!({
                    "message": it.message_id.as_ref().map(Value::to_json),
                    "root": it.root.map(|root| hex(root.0.get())),
                    "anchors": (!it.parents.is_empty()).then_some(parents),
                    "to_task": it.direct_task,
                });
                ("emit", details)
            }
            Event::Sent { to, .. } => {
                ("send", json!({"to": self.component(Some(*to)), "to_task": self.id(Some(*to))}))
            }
            Event::Acked { anchors, .. } => ("ack", trees(anchors)),
            Event::Failed { anchors, .. } => ("fail", trees(anchors)),
            Event::TimeoutReset { anchors, .. } => ("reset-timeout", trees(anchors)),
            Event::AckerUpdated { root, input, ledger, .. } => {
                let (root, input) = (hex(root.0.get()), acker_input(*input));
                ("acker", json!({"root": root, "input": input, "ledger": hex(*ledger)}))
            }
            Event::MessageEnded { root, id, outcome, age, .. } => {
                let name = match outcome {
                    Outcome::Acked => "message-acked",
                    Outcome::Failed => "message-failed",
                    Outcome::TimedOut => "message-timed-out",
                };
                let root = root.map(|root| hex(root.0.get()));
                (name, json!({"message": id.to_json(), "root": root, "age_ms": milliseconds(*age)}))
            }
            Event::SpoutNotified { root, input, .. } => {
                ("notice", json!({"root": hex(root.0.get()), "input": acker_input(*input)}))
            }
            Event::RotationDue => ("rotation-due", Json::Null),
            Event::Rotated => ("rotate", Json::Null),
            Event::Activation { active: true, .. } => ("activate", Json::Null),
            Event::Activation { active: false, .. } => ("deactivate", Json::Null),
            Event::Resumed => ("resume", Json::Null),
            Event::Fault { fault, action, .. } => {
                ("fault", json!({"fault": fault.saturating_add(1), "do": action.name()}))
            }
            Event::Lost { cause, .. } => ("lost", json!({"cause": loss(*cause)})),
            Event::Signalled { signal, .. } => describe_signal(signal),
            Event::Error { message, .. } => ("error", json!({"text": message})),
            Event::TaskDied { .. } => ("task-died", Json::Null),
        }
    }

    fn describe_control(&self, control: &Control) -> (&'static str, Json) {
        let node =
            |node: usize| json!({"component": self.names.nodes.get(node).map(|it| &it.name)});
        let at =
            |task| json!({"component": self.component(Some(task)), "task": self.id(Some(task))});
        match *control {
            Control::Start => ("start", Json::Null),
            Control::TopologyReady => ("topology-ready", Json::Null),
            Control::Crash { worker, .. } => ("crash", json!({"worker": worker})),
            Control::Restart { worker } => ("restart", json!({"worker": worker})),
            Control::TimedFault { fault } => {
                ("fault-due", json!({"fault": fault.saturating_add(1)}))
            }
            Control::RefreshLoad => ("refresh-load", Json::Null),
            Control::LastTick { node: bolt } => ("last-tick", node(bolt.index())),
            Control::Wakeup { task } => ("program-spoke", at(task)),
            Control::Finish(status) => ("finish", json!({"status": status})),
            Control::Experiment(ref experiment) => {
                let (action, mut details) = match *experiment {
                    Experiment::Inject { task, .. } => ("inject", at(task)),
                    Experiment::Fail { task, .. } => ("fail", at(task)),
                    Experiment::Drop { task, .. } => ("drop", at(task)),
                    Experiment::Hold { task, .. } => ("hold", at(task)),
                    Experiment::Crash { task, .. } => ("crash", at(task)),
                    Experiment::Deactivate { node: spout, .. } => {
                        ("deactivate", node(spout.index()))
                    }
                    Experiment::Activate { node: spout } => ("activate", node(spout.index())),
                };
                details["do"] = action.into();
                ("experiment", details)
            }
        }
    }
}

fn describe_signal(signal: &Signal) -> (&'static str, Json) {
    match signal {
        Signal::Log(level, text) => {
            ("log", json!({"level": format!("{level:?}").to_lowercase(), "text": text}))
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
    }
}

fn acker_input(input: AckerInput) -> &'static str {
    match input {
        AckerInput::Init => "init",
        AckerInput::Ack => "ack",
        AckerInput::Fail => "fail",
        AckerInput::ResetTimeout => "reset-timeout",
    }
}

fn loss(cause: Loss) -> &'static str {
    match cause {
        Loss::Crash => "crash",
        Loss::WorkerDown => "worker-down",
        Loss::Dropped => "dropped",
        Loss::Failed => "failed",
    }
}

/// Ids are text, because most JSON readers round numbers of 64 bits.
fn hex(id: u64) -> String {
    format!("{id:x}")
}

fn milliseconds(time: Micros) -> f64 {
    time as f64 / 1000.0
}

/// JSON lets through the control characters above ASCII, which can steer a terminal too.
fn without_controls(line: String) -> String {
    if !line.contains(steers_terminal) {
        return line;
    }
    let escape =
        |it: char| if steers_terminal(it) { format!("\\u{:04x}", it as u32) } else { it.into() };
    line.chars().map(escape).collect()
}
