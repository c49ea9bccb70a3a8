//! Finds the last change to a task's state.
//!
//! States are too large to copy at every call, so the task's last few calls are replayed instead,
//! when someone asks.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Timeline;
use crate::plan::TaskIx;
use crate::topology::Value;

/// Drawing one step gives up once it has replayed, for all tasks, both this many and for this long.
const PATIENCE: (u64, Duration) = (150_000, Duration::from_millis(150));
const MOST_REMEMBERED: usize = 256;

/// A step, and the state before it.
pub(in crate::debugger) type Change = (u64, Value);

#[derive(Default)]
pub(super) struct Changes {
    /// The last answer for each task.
    answers: FxHashMap<TaskIx, Answer>,
    /// The step on view when last asked, and what has been spent on it.
    step: u64,
    spent: (u64, Duration),
}

struct Answer {
    /// The task's latest call, which left `state`.
    call: u64,
    state: Value,
    change: Option<Change>,
}

impl Changes {
    /// `state` is the task's state in the step on view.
    pub fn last(&mut self, timeline: &Timeline, task: TaskIx, state: &Value) -> Option<Change> {
        let view = timeline.view();
        let calls = view.summary.calls[task];
        if self.step != view.step() {
            (self.step, self.spent) = (view.step(), (0, Duration::ZERO));
        }
        let change = match self.answers.remove(&task) {
            Some(earlier) if earlier.call == calls[0] => earlier.change,
            // This spares a replay while stepping, and is the only way to know for outside code.
            Some(earlier) if earlier.call == calls[1] && earlier.state != *state => {
                Some((calls[0], earlier.state))
            }
            Some(earlier) if earlier.call == calls[1] && earlier.change.is_some() => earlier.change,
            _ => self.replay(timeline, task, state),
        };
        if self.answers.len() >= MOST_REMEMBERED {
            self.answers.clear();
        }
        let answer = Answer { call: calls[0], state: state.clone(), change: change.clone() };
        self.answers.insert(task, answer);
        change
    }

    fn replay(&mut self, timeline: &Timeline, task: TaskIx, state: &Value) -> Option<Change> {
        let Timeline { log, checkpoints, .. } = timeline;
        let calls = &timeline.view().summary.calls[task];
        for &call in calls.iter().take_while(|&&call| call > checkpoints.oldest()) {
            let mut began = Instant::now();
            let mut spend = |steps: u64| {
                self.spent.0 += steps;
                self.spent.1 += std::mem::replace(&mut began, Instant::now()).elapsed();
                (self.spent.0 <= PATIENCE.0 || self.spent.1 <= PATIENCE.1).then_some(())
            };
            let checkpoint = checkpoints.before(call - 1);
            spend(checkpoint.world.plan().tasks.len() as u64)?;
            let mut world = checkpoint.world.checkpoint();
            while let step = world.steps()
                && step < call - 1
            {
                log.play(step, call - 1 - step, &mut world, &mut ()).ok()?;
                spend(world.steps() - step)?;
            }
            let before = world.state(task)?;
            if before != *state {
                return Some((call, before));
            }
        }
        None
    }
}
