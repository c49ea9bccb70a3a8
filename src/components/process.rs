//! Child processes, which cannot outlive the tool however it ends, nor block it for long.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvError, RecvTimeoutError, Sender};
use itertools::Itertools;
use parking_lot::Mutex;

use crate::topology::{Config, TopologyContext};

pub(crate) const TIMEOUT_KEY: &str = "topology.subprocess.timeout.secs";
/// Waiting is counted in slices, so that time spent suspended does not count.
pub(crate) const SLICE: Duration = Duration::from_millis(100);
const KEPT_LINES: usize = 20;
const MAX_LINE_BYTES: u64 = 1000;
/// How long the last lines of a child that has ended may take to arrive.
const GRACE: Duration = Duration::from_millis(200);

/// Whom the calls that are under way wait for, the latest last.
static AWAITED: Mutex<Vec<Arc<str>>> = Mutex::new(Vec::new());
static HAS_PATIENCE: AtomicBool = AtomicBool::new(true);

/// A running program. Dropping this kills it, and on Unix everything that it started.
pub(crate) struct ChildProcess {
    child: Child,
    stderr: StderrTail,
    _group: Group,
}

impl ChildProcess {
    /// Starts a program with all three of its standard streams piped.
    pub fn spawn(mut command: Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let group = Group::around(&mut command)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        tracing::debug!(program = ?command.get_program(), pid = child.id(), "started a program");
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(io::Error::other("the child has no pipes"));
        };
        Ok((Self { child, stderr: StderrTail::follow(stderr)?, _group: group }, stdin, stdout))
    }

    /// How the program ended, if it does within `patience`.
    pub fn wait_for_exit(&mut self, patience: Duration) -> Option<ExitStatus> {
        const PERIOD: Duration = Duration::from_millis(2);
        for _ in 0..=patience.as_millis() / PERIOD.as_millis() {
            match self.child.try_wait() {
                Ok(None) if HAS_PATIENCE.load(Ordering::Relaxed) => std::thread::sleep(PERIOD),
                ended => return ended.ok().flatten(),
            }
        }
        None
    }

    /// What became of a program whose output has ended.
    pub fn describe_end(&mut self, patience: Duration) -> String {
        self.wait_for_exit(patience)
            .map_or("closed its output".into(), |it| format!("ended ({it})"))
    }

    /// `message`, followed by the program's last lines on stderr if there are any.
    pub fn with_stderr(&self, message: &str) -> String {
        let _ = self.stderr.closed.recv_timeout(GRACE);
        match &*self.stderr.lines.lock().iter().filter(|it| !it.is_empty()).join("\n  ") {
            "" => message.to_owned(),
            lines => format!("{message}\nIts last lines on stderr:\n  {lines}"),
        }
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A program to be run in `cwd`. A path to the program starts from there too.
pub(crate) fn command_in(
    program: &str,
    cwd: &Path,
    env: &[(String, String)],
) -> io::Result<Command> {
    let cwd = std::path::absolute(Path::new(".").join(cwd))?;
    if !cwd.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", cwd.display())));
    }
    let is_path = Path::new(program).components().nth(1).is_some();
    let mut command = if is_path { Command::new(cwd.join(program)) } else { Command::new(program) };
    command.current_dir(cwd).envs(env.iter().cloned());
    Ok(command)
}

/// A process group led by a shell that kills the group when its input closes, which happens even
/// if the tool is killed outright. Ctrl-C does not reach the group, so the tool can end in order.
struct Group(Option<Child>);

impl Group {
    #[cfg(unix)]
    fn around(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;

        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        command.process_group(leader.id() as i32);
        Ok(Self(Some(leader)))
    }

    #[cfg(not(unix))]
    fn around(_: &mut Command) -> io::Result<Self> {
        Ok(Self(None))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the leader's input first.
        let _ = self.0.as_mut().map(Child::wait);
    }
}

/// Keeps reading, so that the child never blocks on a full pipe, and forgets all but the end.
struct StderrTail {
    lines: Arc<Mutex<VecDeque<String>>>,
    closed: Receiver<()>,
}

impl StderrTail {
    fn follow(stderr: impl Read + Send + 'static) -> io::Result<Self> {
        let (still_open, closed) = crossbeam_channel::bounded(0);
        let tail = Self { lines: Arc::default(), closed };
        let (lines, mut stderr) = (Arc::clone(&tail.lines), BufReader::new(stderr));
        std::thread::Builder::new().name("child stderr".into()).spawn(move || {
            let mut line = Vec::new();
            while let Ok(1..) = stderr.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
                let mut lines = lines.lock();
                lines.push_back(String::from_utf8_lossy(&line).trim_end().to_owned());
                if lines.len() > KEPT_LINES {
                    lines.pop_front();
                }
                line.clear();
            }
            drop(still_open);
        })?;
        Ok(tail)
    }
}

/// How long a child may take to answer, if the configuration says.
pub(crate) fn configured_timeout(config: &Config) -> Option<Duration> {
    config.seconds(TIMEOUT_KEY).filter(|time| !time.is_zero())
}

/// Writes each frame that is sent on a thread of its own. Dropping the sender closes the pipe.
pub(crate) fn start_writer(mut stdin: ChildStdin) -> io::Result<Sender<Vec<u8>>> {
    let (outbox, frames) = crossbeam_channel::unbounded::<Vec<u8>>();
    let write = move || frames.iter().try_for_each(|frame| stdin.write_all(&frame));
    std::thread::Builder::new().name("child stdin".into()).spawn(write).map(|_| outbox)
}

/// The next message, or `None` once the time that is `left` has been used up.
pub(crate) fn receive<T>(inbox: &Receiver<T>, left: &mut Duration) -> Result<Option<T>, RecvError> {
    while !left.is_zero() && HAS_PATIENCE.load(Ordering::Relaxed) {
        let since = Instant::now();
        let received = inbox.recv_timeout(SLICE);
        *left = left.saturating_sub(since.elapsed().min(SLICE));
        match received {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(RecvError),
        }
    }
    Ok(None)
}

/// Makes every wait for a program run out at once, on any thread, while `act` runs.
pub(crate) fn without_patience<T>(act: impl FnOnce() -> T) -> T {
    HAS_PATIENCE.store(false, Ordering::Relaxed);
    let result = act();
    HAS_PATIENCE.store(true, Ordering::Relaxed);
    result
}

pub(crate) fn has_patience() -> bool {
    HAS_PATIENCE.load(Ordering::Relaxed)
}

/// Whom the latest call that is still under way waits for.
pub(crate) fn awaited() -> Option<Arc<str>> {
    AWAITED.lock().last().cloned()
}

/// A task whose code is in a program, as [`awaited`] names it.
#[derive(Clone, Default)]
pub(crate) struct Callee(Arc<str>);

/// A call is under way until this is dropped.
pub(crate) struct Wait(Arc<str>);

impl Callee {
    pub fn of(context: &TopologyContext) -> Self {
        Self(format!("{} task {}", context.component_id(), context.task_id()).into())
    }

    pub fn named(name: &str) -> Self {
        Self(name.into())
    }

    pub fn wait(&self) -> Wait {
        AWAITED.lock().push(Arc::clone(&self.0));
        Wait(Arc::clone(&self.0))
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        AWAITED.lock().retain(|callee| !Arc::ptr_eq(callee, &self.0));
    }
}
