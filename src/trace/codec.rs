//! Log entries and steps as bytes.

use postcard::de_flavors::{Flavor, Slice};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::convert::{Stored, store_all};
use super::stored;
use crate::engine::{Action, Entry, Event, EventKinds, Micros, Observer, Step, Turn};
use crate::plan::ExecutorIx;

/// The head of an entry that is not a plain turn, and follows in full.
const IN_FULL: u64 = 0;
/// Room for values nested far deeper than any run allows, and well within a thread's stack.
const STACK_ALLOWANCE: usize = 768 << 10;

/// Log entries at two or three bytes a turn.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackedEntries {
    pub(super) bytes: Vec<u8>,
    last_time: Micros,
}

impl PackedEntries {
    #[inline]
    pub fn push(&mut self, entry: &Entry) {
        match &entry.action {
            Action::Turn(turn) if entry.answers.is_empty() => {
                let work = stored::Work::store(&turn.work) as u64;
                let is_batch = turn.steps != 1;
                let head = (turn.executor.index() as u64) << 3 | work << 1 | u64::from(is_batch);
                put(&mut self.bytes, &(head + 1));
                put(&mut self.bytes, &(entry.time.wrapping_sub(self.last_time) as i64));
                if is_batch {
                    put(&mut self.bytes, &turn.steps);
                }
            }
            _ => put(&mut self.bytes, &(IN_FULL, stored::Entry::store(entry))),
        }
        self.last_time = entry.time;
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry> + '_ {
        let mut unpacker = Unpacker::default();
        std::iter::from_fn(move || unpacker.entry(&self.bytes))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// Keeps the log of a run.
impl Observer for PackedEntries {
    fn wants(&self) -> EventKinds {
        EventKinds::NONE
    }

    fn entry(&mut self, entry: &Entry) {
        self.push(entry);
    }
}

pub(super) fn put_step(bytes: &mut Vec<u8>, step: &Step, events: &[Event]) {
    put(bytes, &(stored::Step::store(step), store_all::<_, stored::Event>(events)));
}

#[inline]
pub(super) fn put(bytes: &mut Vec<u8>, value: &impl Serialize) {
    // Plain data into memory has no way to fail.
    let _ = postcard::to_io(value, bytes);
}

/// A position in the contents of one block. Its methods give `None` for bytes that make no sense.
#[derive(Debug, Default)]
pub(super) struct Unpacker {
    pub position: usize,
    last_time: Micros,
}

impl Unpacker {
    pub fn entry(&mut self, bytes: &[u8]) -> Option<Entry> {
        let entry = match self.take::<u64>(bytes)? {
            IN_FULL => self.take::<stored::Entry>(bytes)?.restore(),
            head => {
                let head = head - 1;
                let time = self.last_time.wrapping_add(self.take::<i64>(bytes)? as u64);
                let steps = if head & 1 == 1 { self.take(bytes)? } else { 1 };
                let work =
                    postcard::from_bytes::<stored::Work>(&[head as u8 >> 1 & 3]).ok()?.restore();
                let executor = ExecutorIx::new(u32::try_from(head >> 3).ok()? as usize);
                let turn = Turn { executor, work, steps };
                Entry { time, action: Action::Turn(turn), answers: Vec::new() }
            }
        };
        self.last_time = entry.time;
        Some(entry)
    }

    pub fn step(&mut self, bytes: &[u8]) -> Option<(Step, Vec<Event>)> {
        let (step, events): (stored::Step, Vec<stored::Event>) = self.take(bytes)?;
        Some((step.restore(), events.restore()))
    }

    #[inline]
    pub fn take<T: DeserializeOwned>(&mut self, bytes: &[u8]) -> Option<T> {
        let source =
            DepthLimited { bytes: Slice::new(bytes.get(self.position..)?), top: stack_mark() };
        let mut deserializer = postcard::Deserializer::from_flavor(source);
        let value = T::deserialize(&mut deserializer).ok()?;
        self.position = bytes.len() - deserializer.finalize().ok()?.len();
        Some(value)
    }
}

/// Fails the input before deeply nested values overflow the stack: postcard has no depth limit.
struct DepthLimited<'a> {
    bytes: Slice<'a>,
    top: usize,
}

#[inline]
fn stack_mark() -> usize {
    let local = 0_u8;
    std::ptr::from_ref(&local).addr()
}

impl<'a> Flavor<'a> for DepthLimited<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        if self.top.abs_diff(stack_mark()) > STACK_ALLOWANCE {
            return Err(postcard::Error::DeserializeBadEncoding);
        }
        self.bytes.pop()
    }

    fn size_hint(&self) -> Option<usize> {
        self.bytes.size_hint()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.bytes.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<&'a [u8]> {
        self.bytes.finalize()
    }
}
