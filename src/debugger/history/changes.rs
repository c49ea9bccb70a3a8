//! Finds the last change to a task's state.
//!
//! States are too large to copy at every call, so the task's last few calls are replayed instead,
//! when someone asks.

use rustc_hash::FxHashMap;

use super::Frame;
use super::checkpoints::Checkpoints;
use super::log::Log;
use crate::plan::TaskIx;
use crate::topology::Value;

/// Drawing one step may replay this many, for all tasks together.
const MOST_STEPS_REPLAYED: u64 = 150_000;
const MOST_REMEMBERED: usize = 256;

/// A step, and the state before it.
pub(in crate::debugger) type Change = (u64, Value);

#[derive(Default)]
pub(super) struct Changes {
    /// The last answer for each task.
    answers: FxHashMap<TaskIx, Answer>,
    /// The step on view when last asked, and how many steps have been replayed for it.
    spent: (u64, u64),
}

struct Answer {
    /// The task's latest call, which left `state`.
    call: u64,
    state: Value,
    change: Option<Change>,
}

impl Changes {
    /// `state` is the task's state in `view`.
    pub fn last(
        &mut self,
        log: &Log,
        checkpoints: &Checkpoints,
        view: &Frame,
        task: TaskIx,
        state: &Value,
    ) -> Option<Change> {
        let calls = view.watch.load.tasks[task].calls;
        if self.spent.0 != view.step() {
            self.spent = (view.step(), 0);
        }
        let change = match self.answers.remove(&task) {
            Some(earlier) if earlier.call == calls[0] => earlier.change,
            // This spares a replay while stepping, and is the only way to know for outside code.
            Some(earlier) if earlier.call == calls[1] && earlier.state != *state => {
                Some((calls[0], earlier.state))
            }
            Some(earlier) if earlier.call == calls[1] && earlier.change.is_some() => earlier.change,
            _ => self.replay(log, checkpoints, &calls, task, state),
        };
        if self.answers.len() >= MOST_REMEMBERED {
            self.answers.clear();
        }
        self.answers
            .insert(task, Answer { call: calls[0], state: state.clone(), change: change.clone() });
        change
    }

    fn replay(
        &mut self,
        log: &Log,
        checkpoints: &Checkpoints,
        calls: &[u64],
        task: TaskIx,
        state: &Value,
    ) -> Option<Change> {
        for &call in calls.iter().take_while(|&&call| call > checkpoints.oldest()) {
            let checkpoint = checkpoints.before(call - 1);
            let cost = call - checkpoint.step() + checkpoint.world.plan().tasks.len() as u64;
            self.spent.1 = Some(self.spent.1 + cost).filter(|&it| it <= MOST_STEPS_REPLAYED)?;
            let mut world = checkpoint.world.checkpoint();
            while world.steps() < call - 1 {
                log.play(world.steps(), call - 1 - world.steps(), &mut world, &mut ()).ok()?;
            }
            let before = world.state(task)?;
            if before != *state {
                return Some((call, before));
            }
        }
        None
    }
}
