//! The log of a run in memory, compressed, and addressed by step.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use crossbeam_channel::Sender;
use itertools::chain;

use crate::engine::{Action, Control, Divergence, Entry, Event, EventKinds, Observer, Step, World};
use crate::memory::Holder;
use crate::trace::PackedEntries;

/// Few enough that unpacking a chunk is nothing beside restoring a checkpoint.
const ENTRIES_PER_CHUNK: usize = 1024;

/// The entries that make up steps, between the start and the end, which take none.
#[derive(Default)]
pub(super) struct Log {
    start: Option<Entry>,
    end: Option<Entry>,
    chunks: VecDeque<Chunk>,
    pub packed_bytes: usize,
    /// The entries after the last chunk.
    tail: Page,
    /// The chunk that was read last.
    unpacked: RefCell<Page>,
    /// In place of all the above, for a trace that cannot be run again: its steps from 0, and last
    /// of all its end. They move no world.
    stored: Vec<(Step, Vec<Event>)>,
    /// Gets each new entry, for as long as it listens.
    pub follower: Option<Sender<Entry>>,
}

#[derive(Clone)]
struct Chunk {
    /// The step after which it begins.
    after: u64,
    entries: Arc<PackedEntries>,
}

impl Chunk {
    fn bytes(&self) -> usize {
        self.entries.as_bytes().len() + size_of::<Self>() + size_of::<PackedEntries>()
    }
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

impl Observer for Log {
    fn wants(&self) -> EventKinds {
        EventKinds::NONE
    }

    fn entry(&mut self, entry: &Entry) {
        self.follower.take_if(|follower| follower.send(entry.clone()).is_err());
        match &entry.action {
            Action::Control(it) if **it == Control::Start => self.start = Some(entry.clone()),
            Action::Control(it) if it.steps() == 0 => self.end = Some(entry.clone()),
            _ => self.tail.push(entry.clone()),
        }
        if self.tail.entries.len() >= ENTRIES_PER_CHUNK {
            let mut entries = PackedEntries::default();
            self.tail.entries.iter().for_each(|entry| entries.push(entry));
            // The copy has no spare capacity.
            let chunk = Chunk { after: self.tail.after, entries: Arc::new(entries.clone()) };
            self.packed_bytes += chunk.bytes();
            self.chunks.push_back(chunk);
            self.tail = Page::after(self.newest());
        }
    }

    fn held_memory(&self) -> Option<Holder> {
        Some(Holder { bytes: self.packed_bytes as u64, name: "the debugger's log".into() })
    }
}

impl Log {
    pub fn of_stored(stored: Vec<(Step, Vec<Event>)>) -> Self {
        Self { stored, ..Self::default() }
    }

    /// A log that begins after `step`.
    pub fn from_step(step: u64) -> Self {
        Self { tail: Page::after(step), ..Self::default() }
    }

    pub fn is_stored(&self) -> bool {
        !self.stored.is_empty()
    }

    pub fn newest(&self) -> u64 {
        self.stored.last().map_or(self.tail.last_step(), |(step, _)| step.number)
    }

    pub fn has_end(&self) -> bool {
        self.end.is_some() || self.is_stored()
    }

    /// Replays from 1 to `most_steps` of the steps after `step`, where `world` stands.
    pub fn play(
        &self,
        step: u64,
        most_steps: u64,
        world: &mut World,
        observer: &mut dyn Observer,
    ) -> Result<(), Divergence> {
        match self.stored.get(step as usize + 1) {
            Some((step, events)) => observer.step(step, events),
            None => world.apply(&self.after(step, most_steps)?, observer)?,
        }
        Ok(())
    }

    /// Ends a world that stands at the newest step, if the run ended there.
    pub fn play_end(&self, world: &mut World, to: &mut dyn Observer) -> Result<(), Divergence> {
        self.stored.last().inspect(|(step, events)| to.step(step, events));
        self.end.as_ref().map_or(Ok(()), |end| world.apply(end, to))
    }

    /// All entries that are kept, for another thread to read.
    pub fn entries(&self) -> impl Iterator<Item = Entry> + Send + use<> {
        let unpack = |chunk: Chunk| Vec::from_iter(chunk.entries.iter());
        let packed = self.chunks.clone().into_iter().flat_map(unpack);
        chain!(self.start.clone(), packed, self.tail.entries.clone(), self.end.clone())
    }

    /// Those that make up the steps after `step`, which must be kept.
    pub fn entries_after(&self, step: u64) -> impl Iterator<Item = Entry> + Send + use<> {
        let first = self.chunks.partition_point(|chunk| chunk.after <= step).saturating_sub(1);
        let chunks = Vec::from_iter(self.chunks.range(first..).cloned());
        let mut passed = chunks.first().map_or(self.tail.after, |chunk| chunk.after);
        let packed = chunks.into_iter().flat_map(|chunk| Vec::from_iter(chunk.entries.iter()));
        packed.chain(self.tail.entries.clone()).filter_map(move |entry| {
            let taken = step.saturating_sub(passed).min(entry.steps());
            passed += entry.steps();
            if taken == 0 { Some(entry) } else { entry.split(taken as u32).map(|(_, rest)| rest) }
        })
    }

    /// What the log says after `step`: the rest of one entry, cut to at most `most_steps`.
    fn after(&self, step: u64, most_steps: u64) -> Result<Entry, Divergence> {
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
        self.chunks[at].entries.iter().for_each(|entry| page.push(entry));
        Some(page)
    }

    /// Drops everything after `step`, cutting a turn short if need be.
    pub fn truncate(&mut self, step: u64) {
        (self.end, self.unpacked, self.follower) = (None, RefCell::default(), None);
        if step < self.tail.after
            && let Some(page) = self.unpack_after(step)
        {
            self.tail = page;
            while let Some(chunk) = self.chunks.pop_back_if(|it| it.after >= self.tail.after) {
                self.packed_bytes -= chunk.bytes();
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
            self.packed_bytes -= chunk.bytes();
        }
    }
}
