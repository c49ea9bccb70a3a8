//! One JVM, and the channels on which its tasks are called side by side.

use std::io::{self, BufReader};
use std::process::{ChildStdout, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::wire::{self, Kind, Parts, list};
use crate::components::process::{self, ChildProcess};
use crate::topology::{Value, WakeupFlag};

const STACK_PATIENCE: Duration = Duration::from_secs(2);
/// What a task may say in one call, or between two.
const MAX_MESSAGES: usize = 250_000;
const MAX_BYTES: usize = 128 << 20;

/// An error here ends the call, like an exception in Java.
type Handled = Result<(), String>;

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
    /// Its name, and its arguments.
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
        let (process, outbox) = (Mutex::new(process), process::start_writer(stdin)?);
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
        let route = Route { inbox: sender, wakeup, messages: 0, bytes: 0 };
        if routes.ended.is_none() {
            routes.by_channel.insert(number, route);
        }
        Channel { connection: Arc::clone(self), number, inbox, timeout }
    }

    pub fn with_stderr(&self, message: &str) -> String {
        self.process.lock().with_stderr(message)
    }

    /// Why a channel was cut off.
    fn describe_cutoff(&self) -> String {
        let ended = self.routes.lock().ended.as_ref().map(|it| (it.kind(), it.to_string()));
        let Some((kind, mut problem)) = ended else {
            return format!(
                "it emitted, acked or printed more than {MAX_MESSAGES} times or {} MiB in one \
                 step: is there an endless loop?",
                MAX_BYTES >> 20
            );
        };
        if kind == io::ErrorKind::UnexpectedEof {
            problem = self.process.lock().describe_end(STACK_PATIENCE);
        }
        self.with_stderr(&format!("the JVM {problem}"))
    }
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
        let Some(route) = self.by_channel.get_mut(&frame.channel) else { return };
        let [flag, body] = frame.message.items() else { return };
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

    fn reset_flood_count(&self) {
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
        mut on_message: impl FnMut(&Message) -> Handled,
    ) -> Result<Value, String> {
        self.reset_flood_count();
        self.send(Kind::Call, &list([name.into()].into_iter().chain(arguments)));
        let mut left = self.timeout;
        loop {
            let Some(message) = self.receive(&mut left)? else { return Err(self.describe_hang()) };
            match message.parts() {
                ("return", [result]) => return Ok(result.clone()),
                ("throw", [trace]) => return Err(trace.text()),
                _ => on_message(&message)?,
            }
        }
    }

    /// Passes on what was said since the last call.
    pub fn catch_up(&self, mut on_message: impl FnMut(&Message) -> Handled) -> Handled {
        self.reset_flood_count();
        let mut waiting = self.inbox.try_iter().take(self.inbox.len());
        waiting.try_for_each(|message| on_message(&message))?;
        let is_cut_off = !self.connection.routes.lock().by_channel.contains_key(&self.number);
        if is_cut_off { Err(self.connection.describe_cutoff()) } else { Ok(()) }
    }

    fn receive(&self, left: &mut Duration) -> Result<Option<Message>, String> {
        process::receive(&self.inbox, left).map_err(|_| self.connection.describe_cutoff())
    }

    fn describe_hang(&self) -> String {
        self.send(Kind::Where, &Value::Null);
        let mut left = STACK_PATIENCE;
        let mut received = std::iter::from_fn(|| self.receive(&mut left).ok()?);
        let stack = received.find_map(|message| match message.parts() {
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
