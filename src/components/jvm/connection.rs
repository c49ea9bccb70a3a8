//! One JVM, and the channels on which its tasks are called side by side.

use std::io::{self, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::wire::{self, Kind, Parts, list};
use crate::components::process::ChildProcess;
use crate::topology::{Value, WakeupFlag};

/// Waiting is counted in slices, so that time spent suspended does not count.
const SLICE: Duration = Duration::from_millis(100);
const STACK_PATIENCE: Duration = Duration::from_secs(2);
/// What a task may say in one call, or between two.
const MAX_MESSAGES: usize = 250_000;
const MAX_BYTES: usize = 128 << 20;

pub(super) struct Connection {
    process: Mutex<ChildProcess>,
    outbox: Sender<Vec<u8>>,
    routes: Arc<Mutex<Routes>>,
    channels: AtomicI32,
}

#[derive(Default)]
struct Routes {
    by_channel: FxHashMap<i32, Route>,
    /// Why nothing more will come.
    ended: Option<io::Error>,
}

struct Route {
    inbox: Sender<Message>,
    wakeup: WakeupFlag,
    messages: usize,
    bytes: usize,
}

#[derive(Clone)]
pub(super) struct Message {
    /// Whether a thread of the user's own sent it.
    pub is_asynchronous: bool,
    body: Value,
}

impl Message {
    /// What it says, and the particulars.
    pub fn parts(&self) -> (&str, &[Value]) {
        let parts = self.body.items().split_first();
        parts.map_or(("", &[]), |(name, rest)| (name.as_str().unwrap_or_default(), rest))
    }
}

impl Connection {
    pub fn start(java: Command) -> io::Result<Arc<Self>> {
        let (process, stdin, stdout) = ChildProcess::spawn(java)?;
        let routes = Arc::default();
        start_reader(stdout, Arc::clone(&routes))?;
        let (process, outbox) = (Mutex::new(process), start_writer(stdin)?);
        Ok(Arc::new(Self { process, outbox, routes, channels: AtomicI32::new(0) }))
    }

    pub fn has_ended(&self) -> bool {
        self.routes.lock().ended.is_some()
    }

    /// `wakeup` is set when a thread of the user's own says something.
    pub fn open(self: &Arc<Self>, wakeup: WakeupFlag, timeout: Duration) -> Channel {
        let number = self.channels.fetch_add(1, Ordering::Relaxed);
        let (sender, inbox) = crossbeam_channel::unbounded();
        let mut routes = self.routes.lock();
        if routes.ended.is_none() {
            routes
                .by_channel
                .insert(number, Route { inbox: sender, wakeup, messages: 0, bytes: 0 });
        }
        Channel { connection: Arc::clone(self), number, inbox, timeout }
    }

    pub fn with_stderr(&self, message: &str) -> String {
        self.process.lock().with_stderr(message)
    }

    /// Why a channel was cut off.
    fn blame(&self) -> String {
        let ended = self.routes.lock().ended.as_ref().map(|it| (it.kind(), it.to_string()));
        let deed = match ended {
            None => {
                return format!(
                    "it emitted, acked or printed more than {MAX_MESSAGES} times or {} MiB in one \
                     step: is there an endless loop?",
                    MAX_BYTES >> 20
                );
            }
            Some((io::ErrorKind::UnexpectedEof, _)) => {
                let status = self.process.lock().wait_for_exit(STACK_PATIENCE);
                status.map_or("closed its output".to_owned(), |status| format!("ended ({status})"))
            }
            Some((_, fault)) => fault,
        };
        self.with_stderr(&format!("the JVM {deed}"))
    }
}

fn start_writer(mut stdin: ChildStdin) -> io::Result<Sender<Vec<u8>>> {
    let (outbox, frames) = crossbeam_channel::unbounded::<Vec<u8>>();
    let write = move || frames.iter().try_for_each(|frame| stdin.write_all(&frame));
    std::thread::Builder::new().name("jvm writer".into()).spawn(write).map(|_| outbox)
}

fn start_reader(stdout: ChildStdout, routes: Arc<Mutex<Routes>>) -> io::Result<()> {
    let mut stdout = BufReader::new(stdout);
    let read = move || loop {
        let frame = wire::read_frame(&mut stdout);
        let mut routes = routes.lock();
        match frame {
            Ok(frame) => routes.deliver(frame),
            Err(error) => {
                routes.ended = Some(error);
                return routes.by_channel.drain().map(|(_, it)| it.wakeup).for_each(|it| it.set());
            }
        }
    };
    std::thread::Builder::new().name("jvm reader".into()).spawn(read).map(drop)
}

impl Routes {
    /// Never blocks, since all tasks share the pipe: one that floods it is cut off.
    fn deliver(&mut self, frame: wire::Frame) {
        let (Some(route), [flag, body]) =
            (self.by_channel.get_mut(&frame.channel), frame.message.items())
        else {
            return;
        };
        (route.messages, route.bytes) = (route.messages + 1, route.bytes + frame.bytes);
        let is_asynchronous = *flag == Value::Bool(true);
        let is_flood = route.messages > MAX_MESSAGES || route.bytes > MAX_BYTES;
        let _ = route.inbox.send(Message { is_asynchronous, body: body.clone() });
        if is_asynchronous {
            route.wakeup.set();
        }
        if is_flood {
            self.by_channel.remove(&frame.channel);
        }
    }
}

/// A thread in the JVM. Dropping this abandons it, as a dying worker does.
pub(super) struct Channel {
    pub connection: Arc<Connection>,
    pub number: i32,
    inbox: Receiver<Message>,
    pub timeout: Duration,
}

impl Channel {
    fn send(&self, kind: Kind, message: &Value) {
        // If the JVM is gone, the reader finds out why.
        let _ = self.connection.outbox.send(wire::frame(kind, self.number, message));
    }

    fn renew_allowance(&self) {
        if let Some(route) = self.connection.routes.lock().by_channel.get_mut(&self.number) {
            (route.messages, route.bytes) = (0, 0);
        }
    }

    /// Answers a question that the host asked during a call.
    pub fn reply(&self, answer: &Value) {
        self.send(Kind::Call, answer);
    }

    /// Makes a call, passing on all that is said until it returns. An exception is an error.
    pub fn call(
        &self,
        name: &str,
        arguments: impl IntoIterator<Item = Value>,
        mut hear: impl FnMut(&Message) -> Result<(), String>,
    ) -> Result<Value, String> {
        self.renew_allowance();
        self.send(Kind::Call, &list([name.into()].into_iter().chain(arguments)));
        let mut left = self.timeout;
        loop {
            let Some(message) = self.receive(&mut left)? else { return Err(self.describe_hang()) };
            match message.parts() {
                ("return", [result]) => return Ok(result.clone()),
                ("throw", [trace]) => return Err(trace.text()),
                _ => hear(&message)?,
            }
        }
    }

    /// Passes on what was said since the last call.
    pub fn catch_up(
        &self,
        mut hear: impl FnMut(&Message) -> Result<(), String>,
    ) -> Result<(), String> {
        self.renew_allowance();
        self.inbox.try_iter().take(self.inbox.len()).try_for_each(|message| hear(&message))?;
        let is_cut_off = !self.connection.routes.lock().by_channel.contains_key(&self.number);
        if is_cut_off { Err(self.connection.blame()) } else { Ok(()) }
    }

    fn receive(&self, left: &mut Duration) -> Result<Option<Message>, String> {
        while !left.is_zero() {
            let since = std::time::Instant::now();
            let heard = self.inbox.recv_timeout(SLICE);
            *left = left.saturating_sub(since.elapsed().min(SLICE));
            match heard {
                Ok(message) => return Ok(Some(message)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.connection.blame()),
            }
        }
        Ok(None)
    }

    fn describe_hang(&self) -> String {
        self.send(Kind::Where, &Value::Null);
        let mut left = STACK_PATIENCE;
        let mut heard = std::iter::from_fn(|| self.receive(&mut left).ok()?);
        let stack = heard.find_map(|message| match message.parts() {
            ("where", [stack]) => Some(stack.text()),
            _ => None,
        });
        format!("a call did not return within {:?}{}", self.timeout, stack.unwrap_or_default())
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.connection.routes.lock().by_channel.remove(&self.number);
        self.send(Kind::Abandon, &Value::Null);
    }
}
