//! One run, and the step of it that is on view.

use std::cell::RefCell;
use std::time::Instant;

use super::changes::{Change, Changes};
use super::checkpoints::Checkpoints;
use super::log::Log;
use super::marks::Marks;
use super::onlookers::{Made, Onlookers, replay};
use super::{Frame, Leg, MarkKind};
use crate::debugger::Error;
use crate::debugger::watch::Watch;
use crate::engine::{Divergence, Driver, Entry, Event, Experiment, Observer, Slice, Step, World};
use crate::plan::TaskIx;
use crate::topology::Value;
use crate::trace::TraceError;

/// The compressed log may take this much before its older part is dropped.
const MOST_LOG_BYTES: usize = 64 << 20;
/// A long replay leaves checkpoints this far before its target, so the next step back is short.
const RUNGS: [u64; 2] = [4096, 128];

pub(in crate::debugger) type Unread = Box<dyn Iterator<Item = Result<Entry, TraceError>> + Send>;

pub(in crate::debugger) struct Timeline {
    log: Log,
    checkpoints: Checkpoints,
    marks: Marks,
    changes: RefCell<Changes>,
    /// The furthest step reached. Only this frame holds code that cannot be copied.
    head: Frame,
    /// The frame on view, when that is not the head.
    past: Option<Frame>,
    /// A frame on its way from a checkpoint to the step that will be on view.
    scout: Option<Frame>,
    /// The part of a trace that has not been read yet. It extends the log in place of a driver.
    unread: Option<Unread>,
    pub most_log_bytes: usize,
}

impl Timeline {
    /// Starts a new run, and shows its step 0.
    pub fn new(mut world: World, mut watch: Watch) -> Self {
        let mut log = Log::default();
        world.start(&mut Onlookers {
            watch: &mut watch,
            hunt: None,
            marks: None,
            log: Some(&mut log),
        });
        Self::begin(log, Frame { world, watch })
    }

    /// Shows step 0 of a trace.
    pub fn of_trace(mut world: World, mut watch: Watch, mut unread: Unread) -> Result<Self, Error> {
        let mut log = Log::default();
        if let Some(start) = unread.next().transpose()? {
            world.apply(
                &start,
                &mut Onlookers { watch: &mut watch, hunt: None, marks: None, log: Some(&mut log) },
            )?;
        }
        Ok(Self { unread: Some(unread), ..Self::begin(log, Frame { world, watch }) })
    }

    /// Shows step 0 of a run that is known by its events alone. `world` never starts.
    pub fn of_stored(world: World, mut watch: Watch, stored: Vec<(Step, Vec<Event>)>) -> Self {
        stored.first().inspect(|(step, events)| watch.step(step, events));
        Self::begin(Log::of_stored(stored), Frame { world, watch })
    }

    fn begin(log: Log, head: Frame) -> Self {
        let (checkpoints, marks) = (Checkpoints::new(&head), Marks::default());
        Self {
            log,
            checkpoints,
            marks,
            head,
            past: None,
            scout: None,
            unread: None,
            changes: RefCell::default(),
            most_log_bytes: MOST_LOG_BYTES,
        }
    }

    pub fn view(&self) -> &Frame {
        self.past.as_ref().unwrap_or(&self.head)
    }

    pub fn head(&self) -> &Frame {
        &self.head
    }

    pub fn oldest(&self) -> u64 {
        self.checkpoints.oldest()
    }

    pub fn newest(&self) -> u64 {
        self.log.newest()
    }

    pub fn marks(&self) -> &[(u64, MarkKind)] {
        self.marks.all()
    }

    /// Whether the frames' worlds are blank, because the run is known by its events alone.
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
        view.step() < self.newest() || (self.log.has_end() && view.watch.status.is_none())
    }

    /// Whether no step can follow the one on view.
    pub fn is_at_end(&self) -> bool {
        let can_grow = self.is_reading() || self.head.world.can_continue();
        !self.is_replaying() && (self.log.has_end() || !can_grow)
    }

    /// Works towards `target`, which must be in the log, and says whether the view is there. The
    /// view never shows a step that is neither on the way nor the target.
    pub fn seek(&mut self, target: u64, deadline: Instant) -> Result<bool, Divergence> {
        let on_the_way = self.checkpoints.before(target).step()..=target;
        if target >= self.head.step() {
            self.past = None;
        }
        if target >= self.head.step() || on_the_way.contains(&self.view().step()) {
            self.replay(Leg { until: target, deadline, hunt: None })?;
            return Ok(self.view().step() == target);
        }
        let scout = self.scout.take().filter(|scout| on_the_way.contains(&scout.step()));
        let mut scout = scout.unwrap_or_else(|| self.frame_before(target));
        let gap = target - scout.step();
        let rung = RUNGS.into_iter().find(|rung| gap > 2 * rung).map(|rung| target - rung);
        self.replay_aside(&mut scout, Leg { until: rung.unwrap_or(target), deadline, hunt: None })?;
        if Some(scout.step()) == rung {
            self.checkpoints.add(&scout);
        }
        let has_arrived = scout.step() == target;
        *(if has_arrived { &mut self.past } else { &mut self.scout }) = Some(scout);
        Ok(has_arrived)
    }

    /// Moves the view forwards through the log.
    pub fn replay(&mut self, leg: Leg<'_>) -> Result<(), Divergence> {
        let Some(mut past) = self.past.take() else {
            let (log, checkpoints) = (&self.log, &mut self.checkpoints);
            return replay(log, checkpoints, &mut self.head, Some(&mut self.marks), leg);
        };
        self.replay_aside(&mut past, Leg { until: leg.until.min(self.head.step()), ..leg })?;
        self.past = Some(past).filter(|past| past.step() < self.head.step());
        Ok(())
    }

    /// A frame, not on view, from which `step` is soon reached.
    pub fn frame_before(&self, step: u64) -> Frame {
        self.checkpoints.before(step).copy()
    }

    /// Moves a frame that is not on view forwards.
    pub fn replay_aside(&mut self, frame: &mut Frame, leg: Leg<'_>) -> Result<(), Divergence> {
        replay(&self.log, &mut self.checkpoints, frame, None, leg)
    }

    /// The latest step that changed a task's state, which is now `state`, and what it was before.
    pub fn last_change(&self, task: TaskIx, state: &Value) -> Option<Change> {
        self.changes.borrow_mut().last(&self.log, &self.checkpoints, self.view(), task, state)
    }

    /// Adds steps to the run. The view must be at the end of the log.
    pub fn extend(&mut self, driver: &mut Driver, leg: Leg<'_>) {
        let step = self.head.step();
        let steps = leg.until.min(self.checkpoints.next_due(step)).saturating_sub(step);
        let wall = leg.deadline.saturating_duration_since(Instant::now());
        let (Frame { world, watch }, log) = (&mut self.head, Some(&mut self.log));
        let onlookers = &mut Onlookers { watch, hunt: leg.hunt, marks: Some(&mut self.marks), log };
        driver.run(world, onlookers, Slice { steps: Some(steps), wall: Some(wall) });
        self.tidy();
    }

    /// Adds steps from the trace, in whole turns. The view must be at the end of the log.
    pub fn read(&mut self, Leg { until, deadline, hunt }: Leg<'_>) -> Result<(), Error> {
        let until = until.min(self.checkpoints.next_due(self.head.step()));
        let (Frame { world, watch }, log) = (&mut self.head, Some(&mut self.log));
        let onlookers = &mut Onlookers { watch, hunt, marks: Some(&mut self.marks), log };
        while let Some(mut unread) = self.unread.take()
            && let Some(entry) = unread.next().transpose()?
        {
            if let Err(divergence) = world.apply(&entry, onlookers) {
                // That world is spoilt; the steps before are not.
                self.head = self.frame_before(self.newest());
                self.marks.retain(..=self.head.step());
                return Err(divergence.into());
            }
            self.unread = Some(unread).filter(|_| world.status().is_none());
            if world.steps() >= until || onlookers.wants_pause() || Instant::now() >= deadline {
                break;
            }
        }
        self.tidy();
        Ok(())
    }

    /// Looks after checkpoints and memory when the log has grown.
    fn tidy(&mut self) {
        self.checkpoints.add_if_due(&self.head);
        if self.log.bytes() > self.most_log_bytes {
            self.checkpoints.forget_oldest();
            self.log.forget_before(self.oldest());
            self.marks.retain(self.oldest()..);
        }
    }

    /// Makes an experiment the step after the one on view. Any later steps are dropped.
    pub fn branch(&mut self, experiment: Experiment) -> Result<(), Error> {
        let step = self.view().step();
        if self.is_stored() {
            return Err(Error::new(
                "this trace cannot be run again, so it cannot be changed: use `restart`",
            ));
        }
        let mut made = Made::default();
        let Frame { world, watch } = self.past.as_mut().unwrap_or(&mut self.head);
        world.experiment(experiment, &mut (watch, &mut made)).map_err(Error::new)?;
        if let Some(past) = self.past.take() {
            self.head = past;
        }
        (self.unread, self.scout, self.changes) = (None, None, RefCell::default());
        self.log.truncate(step);
        self.checkpoints.truncate(step);
        self.marks.retain(..=step);
        self.marks.observe(step + 1, &self.head.watch.events);
        made.0.iter().for_each(|entry| self.log.push(entry));
        Ok(())
    }
}
