//! One run, and the step of it that is on view.

use std::time::{Duration, Instant};

use super::checkpoints::Checkpoints;
use super::log::Log;
use super::marks::Marks;
use super::{Frame, MarkKind};
use crate::debugger::Error;
use crate::debugger::hunt::Hunt;
use crate::debugger::watch::Watch;
use crate::engine::{Divergence, Driver, Entry, Event, Experiment, Observer, Slice, Step, World};
use crate::plan::TaskIx;
use crate::topology::Value;

/// The compressed log may take this much before its older part is dropped.
const MOST_LOG_BYTES: usize = 64 << 20;
/// A long replay leaves checkpoints this far before its target, so the next step back is short.
const RUNGS: [u64; 2] = [4096, 128];
/// Marking a state's last change is not worth a longer wait than this.
const LONGEST_LOOK_BACK: Duration = Duration::from_millis(200);

pub(in crate::debugger) struct Timeline {
    log: Log,
    checkpoints: Checkpoints,
    marks: Marks,
    /// The furthest step reached. Only this frame holds code that cannot be copied.
    head: Frame,
    /// The frame on view, when that is not the head.
    past: Option<Frame>,
    pub most_log_bytes: usize,
}

/// A part of a move forwards. It may end earlier, and is then simply asked for again.
pub(in crate::debugger) struct Leg<'a> {
    pub until: u64,
    pub deadline: Instant,
    pub hunt: Option<&'a mut Hunt>,
}

/// Hands each step to all that want it.
struct Onlookers<'a> {
    watch: &'a mut Watch,
    hunt: Option<&'a mut Hunt>,
    marks: Option<&'a mut Marks>,
    log: Option<&'a mut Log>,
}

impl Observer for Onlookers<'_> {
    fn step(&mut self, step: &Step, events: &[Event]) {
        self.watch.step(step, events);
        if let Some(hunt) = &mut self.hunt {
            hunt.examine(step, events, self.watch);
        }
        if let Some(marks) = &mut self.marks {
            marks.observe(step.number, events);
        }
    }

    fn entry(&mut self, entry: &Entry) {
        if let Some(log) = &mut self.log {
            log.push(entry);
        }
    }

    fn wants_pause(&self) -> bool {
        self.hunt.as_ref().is_some_and(|hunt| hunt.wants_pause())
    }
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

    fn begin(log: Log, head: Frame) -> Self {
        let (checkpoints, marks) = (Checkpoints::new(&head), Marks::default());
        Self { log, checkpoints, marks, head, past: None, most_log_bytes: MOST_LOG_BYTES }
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

    /// Whether the next step is in the log already.
    pub fn is_replaying(&self) -> bool {
        let view = self.view();
        view.step() < self.newest() || (self.log.end.is_some() && view.watch.status.is_none())
    }

    /// Whether no step can follow the one on view.
    pub fn is_at_end(&self) -> bool {
        !self.is_replaying() && (self.log.end.is_some() || !self.head.world.can_continue())
    }

    /// Moves the view towards `target`, and says whether it is there. `target` must be in the log.
    pub fn seek(&mut self, target: u64, deadline: Instant) -> Result<bool, Divergence> {
        let (step, checkpoint) = (self.view().step(), self.checkpoints.before(target));
        if target >= self.head.step() {
            self.past = None;
        } else if step > target || checkpoint.step() > step {
            self.past = Some(checkpoint.copy());
        }
        let gap = target - self.view().step();
        let rung = RUNGS.into_iter().find(|rung| gap > 2 * rung).map(|rung| target - rung);
        self.replay(Leg { until: rung.unwrap_or(target), deadline, hunt: None })?;
        if let Some(past) = self.past.as_ref().filter(|past| Some(past.step()) == rung) {
            self.checkpoints.add(past);
        }
        Ok(self.view().step() == target)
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
    ///
    /// States are too large to copy at every call, so this replays the task's last few calls.
    pub fn last_change(&self, task: TaskIx, state: &Value) -> Option<(u64, Value)> {
        let deadline = Instant::now() + LONGEST_LOOK_BACK;
        let calls = self.view().watch.load.tasks[task].calls;
        for call in calls.into_iter().take_while(|&call| call > self.oldest()) {
            let mut world = self.checkpoints.before(call - 1).world.checkpoint();
            while world.steps() < call - 1 {
                let entry = self.log.after(world.steps(), call - 1 - world.steps()).ok()?;
                world.apply(&entry, &mut ()).ok().filter(|()| Instant::now() < deadline)?;
            }
            let before = world.state(task)?;
            if before != *state {
                return Some((call, before));
            }
        }
        None
    }

    /// Adds steps to the run. The view must be at the end of the log.
    pub fn extend(&mut self, driver: &mut Driver, leg: Leg<'_>) {
        let step = self.head.step();
        let steps = leg.until.min(self.checkpoints.next_due(step)).saturating_sub(step);
        let wall = leg.deadline.saturating_duration_since(Instant::now());
        let (Frame { world, watch }, log) = (&mut self.head, Some(&mut self.log));
        let onlookers = &mut Onlookers { watch, hunt: leg.hunt, marks: Some(&mut self.marks), log };
        driver.run(world, onlookers, Slice { steps: Some(steps), wall: Some(wall) });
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
        let mut made = Made::default();
        let Frame { world, watch } = self.past.as_mut().unwrap_or(&mut self.head);
        world.experiment(experiment, &mut (watch, &mut made)).map_err(Error::new)?;
        if let Some(past) = self.past.take() {
            self.head = past;
        }
        self.log.truncate(step);
        self.checkpoints.truncate(step);
        self.marks.retain(..=step);
        self.marks.observe(step + 1, &self.head.watch.events);
        made.0.iter().for_each(|entry| self.log.push(entry));
        Ok(())
    }
}

/// Takes the entry that an experiment makes.
#[derive(Default)]
struct Made(Option<Entry>);

impl Observer for Made {
    fn entry(&mut self, entry: &Entry) {
        self.0 = Some(entry.clone());
    }
}

fn replay(
    log: &Log,
    checkpoints: &mut Checkpoints,
    frame: &mut Frame,
    marks: Option<&mut Marks>,
    Leg { until, deadline, hunt }: Leg<'_>,
) -> Result<(), Divergence> {
    let until = until.min(log.newest()).min(checkpoints.next_due(frame.step()));
    // A hunt that stops at its find must not be carried past it by a long turn.
    let longest = if hunt.as_ref().is_some_and(|hunt| hunt.pauses()) { 1 } else { u64::MAX };
    let mut onlookers = Onlookers { watch: &mut frame.watch, hunt, marks, log: None };
    while onlookers.watch.at.step < until {
        let step = onlookers.watch.at.step;
        frame.world.apply(&log.after(step, longest.min(until - step))?, &mut onlookers)?;
        if onlookers.wants_pause() || Instant::now() >= deadline {
            break;
        }
    }
    let is_due_to_end = onlookers.watch.at.step == log.newest() && onlookers.watch.status.is_none();
    if let Some(end) = log.end.as_ref().filter(|_| is_due_to_end) {
        frame.world.apply(end, &mut onlookers)?;
    }
    checkpoints.add_if_due(frame);
    Ok(())
}
