//! A JVM, and connections to it. On each, a request is answered before the next is sent.

use std::io::{self, ErrorKind, Read, Write};
#[cfg(unix)]
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{ChildStdin, Command};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tempfile::TempDir;
#[cfg(windows)]
use uds_windows::UnixStream;

use crate::components::process::{self, Callee, ChildProcess};
use crate::topology::DebuggerWait;

const EXIT_PATIENCE: Duration = Duration::from_secs(2);
const CONNECT_PERIOD: Duration = Duration::from_millis(4);
/// Waking a thread takes longer than most calls, so a reply is awaited this long without sleep.
const LONGEST_SPIN: Duration = Duration::from_micros(200);
/// On a busy machine a yield loses the core for long. Replies are then awaited asleep, for so many
/// times as long.
const SLEEP_AFTER_LOST_CORE: u32 = 10;
const MAX_FRAME_BYTES: usize = 256 << 20;

pub(super) struct Jvm {
    process: Mutex<ChildProcess>,
    /// The JVM ends when this closes.
    _stdin: ChildStdin,
    /// Holds the socket, where no other user can reach it.
    folder: TempDir,
}

impl Jvm {
    /// `java` gets the socket's path as its last argument.
    pub fn start(mut java: Command) -> io::Result<Arc<Self>> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("stormglass").tempdir()?;
        java.arg(socket_in(&folder));
        let (process, _stdin, mut stdout) = ChildProcess::spawn(java)?;
        // Native code may write past `System.out`, and must not block.
        std::thread::Builder::new().spawn(move || io::copy(&mut stdout, &mut io::sink()))?;
        Ok(Arc::new(Self { process: process.into(), _stdin, folder }))
    }

    fn has_ended(&self) -> bool {
        self.process.lock().wait_for_exit(Duration::ZERO).is_some()
    }

    /// One with a call that cannot be stopped takes no more runs, and so ends with those it has.
    pub fn takes_runs(&self) -> bool {
        !self.has_ended() && !self.folder.path().join("retired").exists()
    }

    pub fn with_stderr(&self, message: &str) -> String {
        self.process.lock().with_stderr(message)
    }

    fn describe_end(&self) -> String {
        let end = self.process.lock().describe_end(EXIT_PATIENCE);
        self.with_stderr(&format!("the JVM {end}"))
    }

    /// Waits for the JVM to listen. `patience` is also how long each reply may take.
    pub fn connect(self: Arc<Self>, patience: Duration) -> Result<Connection, String> {
        let mut left = patience;
        loop {
            let connected = UnixStream::connect(socket_in(&self.folder));
            match connected.and_then(|it| it.set_read_timeout(Some(process::SLICE)).map(|()| it)) {
                Ok(stream) => {
                    stream.set_nonblocking(true).map_err(|error| error.to_string())?;
                    let (spins_again_at, failure, debugger) = (Instant::now(), None, None);
                    return Ok(Connection {
                        jvm: self,
                        stream,
                        patience,
                        spins_again_at,
                        failure,
                        debugger,
                    });
                }
                Err(_) if self.has_ended() => return Err(self.describe_end()),
                Err(error) if error.kind() == ErrorKind::InvalidInput => {
                    return Err(format!(
                        "cannot reach the JVM: {error}; set TMPDIR to a shorter path"
                    ));
                }
                Err(error) if left.is_zero() || !process::has_patience() => {
                    return Err(self.with_stderr(&format!("cannot reach the JVM: {error}")));
                }
                Err(_) => std::thread::sleep(CONNECT_PERIOD),
            }
            left = left.saturating_sub(CONNECT_PERIOD);
        }
    }
}

fn socket_in(folder: &TempDir) -> PathBuf {
    folder.path().join("host")
}

/// The other half is `Connection.java`.
pub(super) struct Connection {
    pub jvm: Arc<Jvm>,
    stream: UnixStream,
    /// The host itself ends a call that takes too long, so this is for a JVM that is frozen.
    patience: Duration,
    spins_again_at: Instant,
    /// Once there is one, every request gets it.
    pub failure: Option<String>,
    pub debugger: Option<Arc<DebuggerWait>>,
}

impl Connection {
    /// Sends a frame, which begins with its length. `reply` becomes the answer, without that.
    pub fn exchange(
        &mut self,
        frame: &[u8],
        reply: &mut Vec<u8>,
        callee: &Callee,
    ) -> Result<(), String> {
        if self.failure.is_none()
            && let Err(error) = self.send(frame).and_then(|()| self.receive(reply, callee))
        {
            self.failure = Some(match error.kind() {
                ErrorKind::TimedOut => format!("the JVM did not answer within {:?}", self.patience),
                ErrorKind::InvalidData => error.to_string(),
                _ => self.jvm.describe_end(),
            });
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn send(&mut self, mut frame: &[u8]) -> io::Result<()> {
        match self.stream.write(frame) {
            Ok(written) if written == frame.len() => return Ok(()),
            Ok(written) => frame = &frame[written..],
            Err(error) if !is_passing(&error) => return Err(error),
            Err(_) => {}
        }
        self.blocking(|it| it.stream.write_all(frame))
    }

    fn receive(&mut self, reply: &mut Vec<u8>, callee: &Callee) -> io::Result<()> {
        reply.clear();
        reply.resize(256, 0);
        let mut filled = 0;
        while filled < 4 {
            filled += self.read_some(&mut reply[filled..], callee)?;
        }
        let length = u32::from_be_bytes([reply[0], reply[1], reply[2], reply[3]]) as usize;
        if length > MAX_FRAME_BYTES {
            let problem = format!("the JVM sent more than {} MiB at once", MAX_FRAME_BYTES >> 20);
            return Err(io::Error::new(ErrorKind::InvalidData, problem));
        }
        reply.resize(4 + length, 0);
        while filled < reply.len() {
            filled += self.read_some(&mut reply[filled..], callee)?;
        }
        reply.drain(..4);
        Ok(())
    }

    fn read_some(&mut self, buffer: &mut [u8], callee: &Callee) -> io::Result<usize> {
        let began = Instant::now();
        let mut now = began;
        while now - began < LONGEST_SPIN && now >= self.spins_again_at {
            if let Some(count) = self.try_read(buffer)? {
                return Ok(count);
            }
            std::thread::yield_now();
            let away = now.elapsed();
            now += away;
            if away > LONGEST_SPIN {
                self.spins_again_at = now + away * SLEEP_AFTER_LOST_CORE;
            }
        }
        let _wait = callee.wait();
        self.blocking(|it| {
            // Counted in slices, so that time spent suspended does not count.
            let mut left = it.patience;
            while !left.is_zero() && process::has_patience() && !it.is_given_up() {
                if let Some(count) = it.try_read(buffer)? {
                    return Ok(count);
                }
                left = left.saturating_sub(process::SLICE);
            }
            Err(ErrorKind::TimedOut.into())
        })
    }

    fn is_given_up(&self) -> bool {
        self.debugger.as_ref().is_some_and(|it| it.is_given_up.load(Ordering::Relaxed))
    }

    fn try_read(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match self.stream.read(buffer) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Err(error) if is_passing(&error) => Ok(None),
            other => other.map(Some),
        }
    }

    fn blocking<T>(&mut self, act: impl FnOnce(&mut Self) -> io::Result<T>) -> io::Result<T> {
        self.stream.set_nonblocking(false)?;
        let result = act(self)?;
        self.stream.set_nonblocking(true).map(|()| result)
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}
