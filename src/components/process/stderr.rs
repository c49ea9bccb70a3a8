//! The last lines that a child wrote to its standard error.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::Receiver;
use parking_lot::Mutex;

const KEPT_LINES: usize = 20;
const MAX_LINE_BYTES: u64 = 1000;
/// How long the last words of a child that has ended may take to arrive.
const GRACE: Duration = Duration::from_millis(200);

/// Keeps reading, so that the child never blocks on a full pipe, and forgets all but the end.
pub(super) struct StderrTail {
    lines: Arc<Mutex<VecDeque<String>>>,
    closed: Receiver<()>,
}

impl StderrTail {
    pub fn follow(stderr: impl Read + Send + 'static) -> io::Result<Self> {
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

    pub fn lines(&self) -> Vec<String> {
        let _ = self.closed.recv_timeout(GRACE);
        self.lines.lock().iter().filter(|line| !line.is_empty()).cloned().collect()
    }
}
