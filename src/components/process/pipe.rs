//! Talking to a child over its pipes, without ever blocking on it for long.

use std::io::{self, Write};
use std::process::ChildStdin;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvError, RecvTimeoutError, Sender};

use crate::topology::Config;

pub(crate) const TIMEOUT_KEY: &str = "topology.subprocess.timeout.secs";
/// Waiting is counted in slices, so that time spent suspended does not count.
const SLICE: Duration = Duration::from_millis(100);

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
    while !left.is_zero() {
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
