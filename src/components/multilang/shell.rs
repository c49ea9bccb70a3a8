//! The conversation with one child: bounded in time and memory, whatever the child does.

use std::io::{self, BufReader};
use std::process::ChildStdout;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::framing::{frame, read_frame};
use super::message::{Message, ShellEmit, handshake};
use crate::components::Command;
use crate::components::process::{self, Callee, ChildProcess, TIMEOUT_KEY, command_in};
use crate::topology::{
    ComponentError, ComponentResult, Emit, Host, Lineage, Signal, TopologyContext, WakeupFlag,
};

pub(super) const NOT_STARTED: &str = "the program has not started";
/// What Storm waits for unless the topology sets a time for subprocesses.
const WORKER_TIMEOUT_KEY: &str = "supervisor.worker.timeout.secs";
const USUAL_TIMEOUT: Duration = Duration::from_secs(30);
/// A child that keeps talking, but never finishes, is given this many timeouts.
const TIMEOUTS_PER_CALL: u32 = 10;
/// Past this, the child blocks on its pipe until its messages are read.
const MAX_UNREAD_MESSAGES: usize = 32;
const MAX_MESSAGES_PER_CALL: usize = 250_000;
const MAX_BYTES_PER_CALL: usize = 64 << 20;

/// A message with its size, or what the child did wrong.
type Received = Result<(Message, usize), String>;

pub(super) struct Shell {
    name: String,
    callee: Callee,
    outbox: Option<Sender<Vec<u8>>>,
    inbox: Receiver<Received>,
    process: ChildProcess,
    in_call: Arc<AtomicBool>,
    wakeup: WakeupFlag,
    timeout: Duration,
    cost: CallCost,
    last_error: Option<String>,
    _pid_folder: tempfile::TempDir,
}

/// What the current call has cost.
#[derive(Default)]
struct CallCost {
    messages: usize,
    bytes: usize,
    time: Duration,
}

impl Shell {
    /// Starts the program and shakes hands.
    pub fn start(command: &Command, context: &TopologyContext) -> Result<Self, ComponentError> {
        let name = command.argv.join(" ");
        let mut shell = Self::spawn(command, context, name.clone()).map_err(|error| {
            let hint = match error.kind() {
                io::ErrorKind::NotFound => ": install it, or set `cwd` or the PATH under `env`",
                _ => "",
            };
            format!("cannot start `{name}`: {error}{hint}")
        })?;
        match shell.receive("its pid")? {
            Message::Pid => Ok(shell),
            Message::Error(text) | Message::Log(_, text) => {
                Err(shell.error(&format!("answered the handshake with a message: {text}")))
            }
            _ => Err(shell.error("did not answer the handshake with its pid")),
        }
    }

    fn spawn(command: &Command, context: &TopologyContext, name: String) -> io::Result<Self> {
        let mut program = command_in(&command.argv[0], &command.cwd, &command.env)?;
        program.args(&command.argv[1..]);
        let pid_folder = tempfile::Builder::new().prefix("stormglass-pid").tempdir()?;
        let (process, stdin, stdout) = ChildProcess::spawn(program)?;
        let (in_call, wakeup) = (Arc::new(AtomicBool::new(true)), context.wakeup.clone());
        let outbox = process::start_writer(stdin)?;
        let _ = outbox.send(frame(&handshake(context, &pid_folder.path().to_string_lossy())));
        let of_worker = context.config().seconds(WORKER_TIMEOUT_KEY).filter(|time| !time.is_zero());
        Ok(Self {
            name,
            callee: Callee::of(context),
            outbox: Some(outbox),
            inbox: start_reader(stdout, Arc::clone(&in_call), wakeup.clone())?,
            process,
            in_call,
            wakeup,
            timeout: process::configured_timeout(context.config())
                .or(of_worker)
                .unwrap_or(USUAL_TIMEOUT),
            cost: CallCost::default(),
            last_error: None,
            _pid_folder: pid_folder,
        })
    }

    pub fn begin_call(&mut self) {
        self.in_call.store(true, Ordering::SeqCst);
        self.cost = CallCost::default();
    }

    pub fn end_call(&self) {
        self.in_call.store(false, Ordering::SeqCst);
        if !self.inbox.is_empty() {
            self.wakeup.set();
        }
    }

    /// Never blocks. A child that has stopped listening is noticed when its answer does not come.
    pub fn send(&self, message: Json) {
        let _ = self.outbox.as_ref().map(|outbox| outbox.send(frame(&message)));
    }

    /// How many messages wait to be read.
    pub fn unread(&self) -> usize {
        self.inbox.len()
    }

    /// The next message, on the way to what is `awaited`.
    pub fn receive(&mut self, awaited: &str) -> Result<Message, ComponentError> {
        let timeout = self.timeout;
        self.receive_within(timeout)?.ok_or_else(|| {
            self.error(&format!(
                "was silent for {timeout:?} instead of sending {awaited}: it hangs, does not flush \
                 its output, or needs a longer `{TIMEOUT_KEY}`"
            ))
        })
    }

    pub fn receive_within(&mut self, time: Duration) -> Result<Option<Message>, ComponentError> {
        let (mut left, _wait) = (time, self.callee.wait());
        let received = process::receive(&self.inbox, &mut left);
        self.cost.time += time - left;
        let problem = match received {
            Ok(Some(Ok((message, bytes)))) => return self.charge(bytes).map(|()| Some(message)),
            Ok(None) => return Ok(None),
            Ok(Some(Err(problem))) => problem,
            Err(_) => self.process.describe_end(Duration::from_secs(1)),
        };
        Err(self.error(&problem))
    }

    fn charge(&mut self, bytes: usize) -> ComponentResult {
        self.cost.messages += 1;
        self.cost.bytes += bytes;
        let longest = self.timeout.saturating_mul(TIMEOUTS_PER_CALL);
        let excess = if self.cost.messages > MAX_MESSAGES_PER_CALL {
            format!("sent more than {MAX_MESSAGES_PER_CALL} messages")
        } else if self.cost.bytes > MAX_BYTES_PER_CALL {
            format!("sent more than {} MiB", MAX_BYTES_PER_CALL >> 20)
        } else if self.cost.time > longest {
            format!("spent more than {longest:?}")
        } else {
            return Ok(());
        };
        Err(self.error(&format!("{excess} in one call: is there an endless loop?")))
    }

    /// The error for something that the child did, with its last error and the end of its stderr.
    pub fn error(&self, problem: &str) -> ComponentError {
        let mut message = format!("`{}` {problem}", self.name);
        if let Some(error) = &self.last_error {
            message += "\nThe last error that it reported:\n  ";
            message += &error.trim().lines().join("\n  ");
        }
        self.process.with_stderr(&message).into()
    }

    /// Passes on a log line, an error or a metric.
    pub fn pass_on_log(&mut self, message: Message, host: &mut dyn Host) {
        match message {
            Message::Log(level, text) => host.signal(Signal::Log(level, text)),
            Message::Metric(name, amount) => host.signal(Signal::Metric(name, amount)),
            Message::Error(text) => {
                self.last_error = Some(text.clone());
                host.signal(Signal::ReportError(text));
            }
            _ => {}
        }
    }

    /// Emits for the child, and tells it the recipients if it waits for them.
    pub fn emit(
        &self,
        emit: ShellEmit,
        anchors: &[&Lineage],
        host: &mut dyn Host,
    ) -> ComponentResult {
        let ShellEmit { values, stream, id, task, needs_task_ids, .. } = emit;
        let stream = stream.as_deref();
        host.emit(Emit { stream, direct_task: task, anchors, message_id: id, values });
        if let Some(error) = host.fatal_error() {
            return Err(error.into());
        }
        if needs_task_ids {
            self.send(json!(host.recipients().unwrap_or_default()));
        }
        Ok(())
    }

    /// Closes the child's input, and gives it a moment to end by itself.
    pub fn finish(mut self) {
        self.outbox = None;
        self.process.wait_for_exit(Duration::from_millis(100));
    }
}

fn start_reader(
    stdout: ChildStdout,
    in_call: Arc<AtomicBool>,
    wakeup: WakeupFlag,
) -> io::Result<Receiver<Received>> {
    let (sender, inbox) = crossbeam_channel::bounded(MAX_UNREAD_MESSAGES);
    let read = move || {
        let mut stdout = BufReader::new(stdout);
        loop {
            let received = read_message(&mut stdout).transpose();
            let is_last = !matches!(received, Some(Ok(_)));
            // These end a call, which may well be over before the wakeup would be set.
            let is_awaited = matches!(received, Some(Ok((Message::Sync | Message::Pid, _))));
            let is_unwanted = received.is_some_and(|received| sender.send(received).is_err());
            if is_last || is_unwanted {
                drop(sender);
                wakeup.set();
                // A closed pipe would make the child fail in a second, misleading way.
                return drop(io::copy(&mut stdout, &mut io::sink()));
            }
            if !is_awaited && !in_call.load(Ordering::SeqCst) {
                wakeup.set();
            }
        }
    };
    std::thread::Builder::new().name("multilang reader".into()).spawn(read)?;
    Ok(inbox)
}

/// The next message of a child's output, with its size; `None` at the end.
pub(super) fn read_message(
    stdout: &mut impl io::BufRead,
) -> Result<Option<(Message, usize)>, String> {
    let frame = read_frame(stdout).map_err(|error| error.to_string())?;
    frame.map(|(json, bytes)| Ok((Message::decode(&json)?, bytes))).transpose()
}
