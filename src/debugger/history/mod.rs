//! A run's past: its log, checkpoints along it, and the way from those to the step on view.

mod changes;
mod checkpoints;
mod emits;
mod last_change;
mod log;
mod recall;
mod rerun;
mod run_state;
mod scan;

use std::cell::RefCell;
use std::ops::Range;
use std::time::Instant;

use crossbeam_channel::Receiver;

use self::changes::{Change, Changes};
use self::checkpoints::Checkpoints;
pub(super) use self::last_change::{Found, LastChange};
use self::log::Log;
pub(super) use self::recall::Recall;
pub(crate) use self::recall::Wanted;
use self::rerun::Rerun;
use self::run_state::Observers;
pub(super) use self::run_state::{Limit, RunState};
pub(super) use self::scan::Scan;

use crate::debugger::Error;
use crate::debugger::search::Search;
use crate::engine::{Divergence, Driver, Entry, Event, Experiment, Observer, Slice, Step};
use crate::memory::Usage;
use crate::plan::TaskIx;
use crate::topology::Value;
use crate::trace::TraceError;

/// The details of a step are made by replaying this many steps before it. A move keeps them up for
/// twice as many, and then goes on without.
const DETAILED_STEPS: u64 = 16_384;
/// A long replay leaves checkpoints this far before its target, so the next step back is short.
const NEAR_CHECKPOINTS: [u64; 2] = [4096, 128];

pub(super) type Unread = Box<dyn Iterator<Item = Result<Entry, TraceError>> + Send>;

pub(super) struct Timeline {
    log: Log,
    checkpoints: Checkpoints,
    changes: RefCell<Changes>,
    rerun: Rerun,
    /// The furthest step reached. Only this state holds code that cannot be copied.
    pub head: RunState,
    pub has_started: bool,
    /// The state on view, when that is not the head.
    past: Option<RunState>,
    /// A copy on its way from a checkpoint to the step that will be on view, and where it began.
    seeking: Option<(u64, RunState)>,
    /// The part of a trace that has not been read yet. It extends the log in place of a driver.
    unread: Option<Unread>,
    /// The step at which the current move drops its details.
    detailed_until: u64,
    /// The use of memory beyond which history is halved, and how often it has been.
    halves_at: u64,
    halvings: u32,
    /// The compressed log may take this much before its older part is dropped.
    pub most_log_bytes: usize,
}

impl Timeline {
    /// A new run, which has yet to [start](Self::start).
    pub fn new(head: RunState) -> Self {
        Self { has_started: false, ..Self::begin(Log::default(), head) }
    }

    /// Starts the run and its programs, unless that has happened, and shows step 0.
    pub fn start(&mut self) {
        if !std::mem::replace(&mut self.has_started, true) {
            self.head.world.start(&mut (&mut self.head.summary, &mut self.log));
            self.checkpoints = Checkpoints::new(&self.head);
        }
    }

    /// The newest step without its history, and the entries that this log gains from now on.
    pub fn copy_of_head(&mut self) -> (Self, Receiver<Entry>) {
        let (sender, entries) = crossbeam_channel::unbounded();
        self.log.follower = Some(sender).filter(|_| self.has_started);
        let mut head = self.head.copy();
        if !head.summary.has_details() {
            head.summary.reset_details(true);
        }
        (Self::begin(Log::from_step(head.step()), head), entries)
    }

    /// Extends such a copy by those entries.
    pub fn catch_up(&mut self, entries: Vec<Entry>, deadline: Instant) -> Result<(), Error> {
        self.begin_move();
        self.unread = Some(Box::new(entries.into_iter().map(Ok)));
        self.read(Limit { until: u64::MAX, deadline }, None)
    }

    /// Shows step 0 of a trace.
    pub fn of_trace(mut head: RunState, mut unread: Unread) -> Result<Self, Error> {
        let mut log = Log::default();
        if let Some(start) = unread.next().transpose()? {
            head.world.apply(&start, &mut (&mut head.summary, &mut log))?;
        }
        Ok(Self { unread: Some(unread), ..Self::begin(log, head) })
    }

    /// Shows step 0 of a run that is known by its events alone. Its world never starts.
    pub fn of_stored(mut head: RunState, stored: Vec<(Step, Vec<Event>)>) -> Self {
        stored.first().inspect(|(step, events)| head.summary.step(step, events));
        Self::begin(Log::of_stored(stored), head)
    }

    fn begin(log: Log, head: RunState) -> Self {
        let Usage { used, budget } = Usage::now();
        Self {
            log,
            checkpoints: Checkpoints::new(&head),
            changes: RefCell::default(),
            rerun: Rerun::default(),
            head,
            has_started: true,
            past: None,
            seeking: None,
            unread: None,
            detailed_until: 0,
            halves_at: (budget / 5 * 2).max(used + budget / 16),
            halvings: 0,
            most_log_bytes: (budget / 8) as usize,
        }
    }

    pub fn view(&self) -> &RunState {
        self.past.as_ref().unwrap_or(&self.head)
    }

    fn view_mut(&mut self) -> &mut RunState {
        self.past.as_mut().unwrap_or(&mut self.head)
    }

    pub fn show_head(&mut self) {
        (self.past, self.seeking) = (None, None);
    }

    pub fn oldest(&self) -> u64 {
        self.checkpoints.oldest()
    }

    pub fn newest(&self) -> u64 {
        self.log.newest()
    }

    /// Whether its worlds are blank, because the run is known by its events alone.
    pub fn is_stored(&self) -> bool {
        self.log.is_stored()
    }

    /// Whether the log goes on in a trace.
    pub fn is_reading(&self) -> bool {
        self.unread.is_some()
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> + Send + use<> {
        self.log.entries()
    }

    /// Whether the next step is in the log already.
    pub fn is_replaying(&self) -> bool {
        let view = self.view();
        view.step() < self.newest() || (self.log.has_end() && view.summary.status.is_none())
    }

    /// Whether no step can follow the one on view.
    pub fn is_at_end(&self) -> bool {
        let can_grow = self.is_reading() || self.head.world.can_continue();
        !self.is_replaying() && (self.log.has_end() || !can_grow)
    }

    pub fn begin_move(&mut self) {
        self.detailed_until = self.view().step() + 2 * DETAILED_STEPS;
    }

    /// The steps that have been replayed on the way to a target.
    pub fn seeking(&self) -> Option<Range<u64>> {
        self.seeking.as_ref().map(|(from, state)| *from..state.step())
    }

    /// Leaves the view where it is. If it has no details, they begin here.
    pub fn give_up_seeking(&mut self) {
        self.seeking = None;
        if !self.view().summary.has_details() {
            self.view_mut().summary.reset_details(true);
        }
    }

    /// Works towards `target`, which must be in the log, and says whether the view is there with
    /// its details. The view never shows a step that is neither on the way nor the target.
    pub fn seek(&mut self, target: u64, deadline: Instant) -> Result<bool, Error> {
        let head = &self.head;
        if target > head.step() || (target == head.step() && head.summary.has_details()) {
            self.show_head();
        }
        let details_from = target.saturating_sub(DETAILED_STEPS).max(self.oldest());
        let view = self.view();
        let is_near = view.summary.has_details() && (details_from..=target).contains(&view.step());
        if is_near || target > self.head.step() {
            self.seeking = None;
            self.replay(Limit { until: target, deadline }, None)?;
            return Ok(self.view().step() == target && self.view().summary.has_details());
        }
        self.seek_by_copy(target, details_from, deadline).inspect_err(|_| self.give_up_seeking())
    }

    fn seek_by_copy(
        &mut self,
        target: u64,
        details_from: u64,
        deadline: Instant,
    ) -> Result<bool, Error> {
        // Details that began a little late do as well, or each step back would start afresh.
        let is_early = |since| since <= details_from.max(target.saturating_sub(DETAILED_STEPS / 2));
        let can_lead_there = |state: &RunState| match state.summary.details_since {
            Some(since) if state.step() > details_from => state.step() <= target && is_early(since),
            _ => state.step() <= details_from,
        };
        let start = self.checkpoints.up_to(target).find(|it| can_lead_there(it));
        let start = start.unwrap_or(self.checkpoints.before(0));
        let under_way =
            self.seeking.take().filter(|(_, it)| can_lead_there(it) && it.step() >= start.step());
        let (from, mut state) = under_way.unwrap_or_else(|| (start.step(), start.copy()));
        let is_detailed = state.step() >= details_from;
        if is_detailed != state.summary.has_details() {
            if is_detailed && from < details_from {
                self.checkpoints.add(&state);
            }
            state.summary.reset_details(is_detailed);
        }
        let near = NEAR_CHECKPOINTS.into_iter().find(|near| target - state.step() > 2 * near);
        let stop = if is_detailed { near.map(|near| target - near) } else { Some(details_from) };
        self.replay_copy(&mut state, Limit { until: stop.unwrap_or(target), deadline }, None)?;
        if is_detailed && Some(state.step()) == stop {
            self.checkpoints.add(&state);
        }
        let has_arrived = is_detailed && state.step() == target;
        if has_arrived {
            self.show(state);
        } else {
            self.seeking = Some((from, state));
        }
        Ok(has_arrived)
    }

    fn show(&mut self, state: RunState) {
        self.past = None;
        if state.step() < self.head.step() {
            self.past = Some(state);
        } else if state.summary.has_details() && !self.head.summary.has_details() {
            self.head.summary = state.summary;
        }
    }

    /// Moves the view forwards through the log.
    pub fn replay(&mut self, limit: Limit, search: Option<&mut Search>) -> Result<(), Divergence> {
        self.begin_slice(false);
        let Some(mut past) = self.past.take() else {
            self.head.replay(&self.log, limit, search)?;
            self.checkpoints.add_if_due(&self.head);
            return Ok(());
        };
        let until = limit.until.min(self.head.step());
        past.replay(&self.log, Limit { until, ..limit }, search)?;
        self.checkpoints.add_if_due(&past);
        self.show(past);
        Ok(())
    }

    /// A copy of the last checkpoint that is not after `step`, without details.
    pub fn restore(&self, step: u64) -> RunState {
        let mut state = self.checkpoints.before(step).copy();
        state.summary.reset_details(false);
        state
    }

    /// Moves a state that is not on view forwards, unless a second state is more than memory holds.
    pub fn replay_copy(
        &mut self,
        state: &mut RunState,
        limit: Limit,
        search: Option<&mut Search>,
    ) -> Result<(), Error> {
        // A recall records only some trees, so its state would make a wrong checkpoint.
        if !state.summary.trees.is_selective() {
            self.checkpoints.add_if_due(state);
        }
        let Usage { used, budget } = self.save_memory();
        if used > budget + budget / 4 {
            return Err("going there would take more memory than `--max-memory` allows".into());
        }
        state.summary.begin_slice(self.halvings, false);
        Ok(state.replay(&self.log, limit, search)?)
    }

    /// The latest step that changed a task's state, which is now `state`, and what it was before.
    pub fn last_change(&self, task: TaskIx, state: &Value) -> Option<Change> {
        self.changes.borrow_mut().last(self, task, state)
    }

    /// Adds steps to the run. The view must be at the end of the log.
    pub fn extend(&mut self, driver: &mut Driver, limit: Limit, search: Option<&mut Search>) {
        self.begin_slice(true);
        let until = if self.head.summary.has_details() { self.detailed_until } else { u64::MAX };
        let steps = Some(limit.until.min(until).saturating_sub(self.head.step()));
        let wall = Some(limit.deadline.saturating_duration_since(Instant::now()));
        let observers = &mut (Observers(&mut self.head.summary, search), &mut self.log);
        driver.run(&mut self.head.world, observers, Slice { steps, wall });
        self.log_has_grown();
    }

    /// Adds steps from the trace, in whole turns. The view must be at the end of the log.
    pub fn read(&mut self, limit: Limit, search: Option<&mut Search>) -> Result<(), Error> {
        self.begin_slice(true);
        let RunState { world, summary } = &mut self.head;
        let observers = &mut (Observers(summary, search), &mut self.log);
        while let Some(mut unread) = self.unread.take()
            && let Some(entry) = unread.next().transpose()?
        {
            if let Err(divergence) = world.apply(&entry, observers) {
                // That world is spoilt; the steps before are not.
                self.head = self.restore(self.newest());
                return Err(divergence.into());
            }
            self.unread = Some(unread).filter(|_| world.status().is_none());
            let is_over = world.steps() >= limit.until || Instant::now() >= limit.deadline;
            if is_over || observers.wants_pause() {
                break;
            }
        }
        self.log_has_grown();
        Ok(())
    }

    /// Prepares the view for a slice of a move.
    fn begin_slice(&mut self, samples: bool) {
        self.save_memory();
        let (halvings, detailed_until) = (self.halvings, self.detailed_until);
        let summary = &mut self.view_mut().summary;
        if summary.has_details() && summary.at.step >= detailed_until {
            summary.reset_details(false);
        }
        summary.begin_slice(halvings, samples);
    }

    /// Halves the checkpoints and the remembered tuples well before the budget would end the run.
    /// Freed memory stays with the process, so only a further rise halves them again.
    fn save_memory(&mut self) -> Usage {
        let usage = Usage::now();
        if usage.used > self.halves_at {
            tracing::debug!(?usage, self.halvings, "halving the debugger's history");
            self.halves_at = usage.used + usage.budget / 16;
            self.halvings = (self.halvings + 1).min(16);
            self.checkpoints.halve(self.view().step());
        }
        usage
    }

    fn log_has_grown(&mut self) {
        self.checkpoints.add_if_due(&self.head);
        if self.log.packed_bytes > self.most_log_bytes {
            self.checkpoints.forget_oldest();
            self.log.forget_before(self.oldest());
        }
    }

    /// Makes an experiment the step after the one on view. Any later steps are dropped.
    pub fn branch(&mut self, experiment: Experiment) -> Result<(), Error> {
        if self.is_stored() {
            return Err(
                "this trace cannot be run again, so it cannot be changed: use `restart`".into()
            );
        }
        self.begin_slice(false);
        let (step, mut branch) = (self.view().step(), Log::default());
        let RunState { world, summary } = self.view_mut();
        if let Err(refusal) = world.experiment(experiment, &mut (summary, &mut branch)) {
            // Code that was revived for this must not run on as the view moves through the log.
            self.past = self.past.as_ref().map(RunState::copy);
            return Err(Error::Command(refusal));
        }
        if let Some(past) = self.past.take() {
            (self.head, self.rerun) = (past, Rerun::default());
        }
        (self.unread, self.seeking, self.changes) = (None, None, RefCell::default());
        self.log.truncate(step);
        self.checkpoints.truncate(step);
        branch.entries().for_each(|entry| self.log.entry(&entry));
        Ok(())
    }
}
