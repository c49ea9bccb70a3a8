//! The log of a run in memory, compressed, and addressed by step.

use std::cell::RefCell;
use std::collections::VecDeque;

use crate::engine::{Action, Control, Divergence, Entry};

/// Few enough that unpacking a chunk is nothing beside restoring a checkpoint.
const ENTRIES_PER_CHUNK: usize = 1024;

/// The entries that make up steps, between the start and the end, which take none.
#[derive(Default)]
pub(super) struct Log {
    pub start: Option<Entry>,
    pub end: Option<Entry>,
    chunks: VecDeque<Chunk>,
    packed_bytes: usize,
    /// The entries after the last chunk.
    tail: Page,
    /// The chunk that was read last.
    unpacked: RefCell<Page>,
}

struct Chunk {
    /// The step after which it begins.
    after: u64,
    bytes: Box<[u8]>,
}

/// Consecutive entries.
#[derive(Default)]
struct Page {
    after: u64,
    entries: Vec<Entry>,
    /// The last step of each entry.
    ends: Vec<u64>,
}

impl Page {
    fn after(after: u64) -> Self {
        Self { after, ..Self::default() }
    }

    fn last_step(&self) -> u64 {
        self.ends.last().copied().unwrap_or(self.after)
    }

    fn push(&mut self, entry: Entry) {
        self.ends.push(self.last_step() + entry.steps());
        self.entries.push(entry);
    }

    /// The position of the entry that holds the step after `step`.
    fn find(&self, step: u64) -> Option<usize> {
        let holds = (self.after..self.last_step()).contains(&step);
        holds.then(|| self.ends.partition_point(|&end| end <= step))
    }
}

impl Log {
    pub fn newest(&self) -> u64 {
        self.tail.last_step()
    }

    pub fn bytes(&self) -> usize {
        self.packed_bytes
    }

    pub fn push(&mut self, entry: &Entry) {
        match &entry.action {
            Action::Control(it) if **it == Control::Start => self.start = Some(entry.clone()),
            Action::Control(it) if it.steps() == 0 => self.end = Some(entry.clone()),
            _ => self.tail.push(entry.clone()),
        }
        if self.tail.entries.len() >= ENTRIES_PER_CHUNK {
            let bytes = pack(&self.tail.entries).into_boxed_slice();
            self.packed_bytes += bytes.len() + size_of::<Chunk>();
            self.chunks.push_back(Chunk { after: self.tail.after, bytes });
            self.tail = Page::after(self.newest());
        }
    }

    /// What the log says after `step`: the rest of one entry, cut to at most `most_steps`.
    pub fn after(&self, step: u64, most_steps: u64) -> Result<Entry, Divergence> {
        let mut unpacked = self.unpacked.borrow_mut();
        if step < self.tail.after && unpacked.find(step).is_none() {
            *unpacked = self.unpack_after(step).unwrap_or_default();
        }
        let page = if step < self.tail.after { &unpacked } else { &self.tail };
        let missing = || Divergence { step, reason: "the log does not go on from here".into() };
        let at = page.find(step).ok_or_else(missing)?;
        let mut entry = page.entries[at].clone();
        if let Action::Turn(turn) = &mut entry.action {
            turn.steps = (page.ends[at] - step).min(most_steps) as u32;
        }
        Ok(entry)
    }

    /// The chunk that holds the step after `step`.
    fn unpack_after(&self, step: u64) -> Option<Page> {
        let at = self.chunks.partition_point(|chunk| chunk.after <= step).checked_sub(1)?;
        let mut page = Page::after(self.chunks[at].after);
        unpack(&self.chunks[at].bytes)?.into_iter().for_each(|entry| page.push(entry));
        Some(page)
    }

    /// Drops everything after `step`, cutting a turn short if need be.
    pub fn truncate(&mut self, step: u64) {
        (self.end, self.unpacked) = (None, RefCell::default());
        if step < self.tail.after
            && let Some(page) = self.unpack_after(step)
        {
            self.tail = page;
            while let Some(chunk) = self.chunks.pop_back_if(|it| it.after >= self.tail.after) {
                self.packed_bytes -= chunk.bytes.len() + size_of::<Chunk>();
            }
        }
        let Some(at) = self.tail.find(step) else { return };
        let cut = self.tail.entries[at].clone();
        self.tail.entries.truncate(at);
        self.tail.ends.truncate(at);
        if let Some((kept, _)) = cut.split((step - self.newest()) as u32) {
            self.tail.push(kept);
        }
    }

    /// Frees the chunks that a replay from `step` does not need.
    pub fn forget_before(&mut self, step: u64) {
        while self.chunks.get(1).map_or(self.tail.after, |next| next.after) <= step
            && let Some(chunk) = self.chunks.pop_front()
        {
            self.packed_bytes -= chunk.bytes.len() + size_of::<Chunk>();
        }
    }
}

fn pack(entries: &[Entry]) -> Vec<u8> {
    lz4_flex::compress_prepend_size(&postcard::to_stdvec(entries).unwrap_or_default())
}

fn unpack(bytes: &[u8]) -> Option<Vec<Entry>> {
    postcard::from_bytes(&lz4_flex::decompress_size_prepended(bytes).ok()?).ok()
}
