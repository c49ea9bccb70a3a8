//! The thread that compresses and writes blocks, so that the engine's threads do neither.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{io, mem};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;

use super::block::{BlockWriter, Compressed, kind};
use super::codec::PackedEntries;
use crate::engine::Entry;

const LOG_BLOCK_BYTES: usize = 64 << 10;
/// The most that a killed run loses of its log.
const FLUSH_PERIOD: Duration = Duration::from_millis(200);
/// Events wait in memory until the run turns out to be short, but no more than this much.
const MOST_HELD_BYTES: usize = 32 << 20;
/// A slow disk slows the run, rather than filling the memory.
const QUEUED_BLOCKS: usize = 16;

pub(super) enum Request {
    Write(u8, Vec<u8>),
    HoldEvents(Vec<u8>),
    DropEvents,
    /// Writes the rest of the log, the events that are held, and then this ending, if any.
    Close(Option<Vec<u8>>),
}

/// Sends to the writing thread. Blocks are written in the order in which they were sent.
#[derive(Clone)]
pub(super) struct WriterHandle {
    requests: Sender<Request>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// The entries that are in no block yet.
    log: Mutex<PackedEntries>,
    has_failed: AtomicBool,
}

struct Writer {
    blocks: BlockWriter<File>,
    held: Vec<Compressed>,
    held_bytes: usize,
}

impl WriterHandle {
    pub fn spawn(blocks: BlockWriter<File>) -> io::Result<(Self, WriterThread)> {
        let (sender, requests) = crossbeam_channel::bounded(QUEUED_BLOCKS);
        let shared = Arc::<Shared>::default();
        let writer = Self { requests: sender, shared: Arc::clone(&shared) };
        let thread = std::thread::Builder::new().name("trace".into()).spawn(move || {
            let mut writer = Writer { blocks, held: Vec::new(), held_bytes: 0 };
            let result = writer.serve(&requests, &shared);
            shared.has_failed.store(result.is_err(), Ordering::Relaxed);
            result.map(|()| writer.blocks)
        })?;
        Ok((writer, thread))
    }

    pub fn send(&self, request: Request) {
        // If the thread has ended, joining it tells why.
        let _ = self.requests.send(request);
    }

    #[inline]
    pub fn log(&self, entry: &Entry) {
        let mut log = self.shared.log.lock();
        log.push(entry);
        if log.as_bytes().len() >= LOG_BLOCK_BYTES {
            self.send(Request::Write(kind::LOG, mem::take(&mut *log).bytes));
        }
    }

    pub fn has_failed(&self) -> bool {
        self.shared.has_failed.load(Ordering::Relaxed)
    }
}

/// Joining it gives the file back.
pub(super) type WriterThread = JoinHandle<io::Result<BlockWriter<File>>>;

impl Writer {
    fn serve(&mut self, requests: &Receiver<Request>, shared: &Shared) -> io::Result<()> {
        let mut next_flush = Instant::now() + FLUSH_PERIOD;
        loop {
            match requests.recv_deadline(next_flush) {
                Ok(Request::Write(kind, plain)) => self.write(kind, &plain)?,
                Ok(Request::HoldEvents(plain)) => self.hold(&plain)?,
                Ok(Request::DropEvents) => self.held = Vec::new(),
                Ok(Request::Close(ending)) => {
                    let rest = mem::take(&mut *shared.log.lock());
                    self.write(kind::LOG, rest.as_bytes())?;
                    self.write_held()?;
                    return self.write(kind::ENDING, &ending.unwrap_or_default());
                }
                Err(RecvTimeoutError::Timeout) => {
                    // These entries may go only after every block sent before them. Whoever has
                    // the lock may be waiting for room in the channel, so it is only tried.
                    let log = shared.log.try_lock().filter(|_| requests.is_empty());
                    if let Some(entries) = log.map(|mut log| mem::take(&mut *log)) {
                        self.write(kind::LOG, entries.as_bytes())?;
                    }
                    next_flush = Instant::now() + FLUSH_PERIOD;
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
        }
    }

    fn write(&mut self, kind: u8, plain: &[u8]) -> io::Result<()> {
        if plain.is_empty() { Ok(()) } else { self.blocks.write(&Compressed::new(kind, plain)) }
    }

    fn hold(&mut self, events: &[u8]) -> io::Result<()> {
        let block = Compressed::new(kind::EVENTS, events);
        self.held_bytes += block.bytes.len();
        self.held.push(block);
        if self.held_bytes > MOST_HELD_BYTES { self.write_held() } else { Ok(()) }
    }

    fn write_held(&mut self) -> io::Result<()> {
        self.held_bytes = 0;
        self.held.drain(..).try_for_each(|block| self.blocks.write(&block))
    }
}
