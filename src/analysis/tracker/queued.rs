//! The tracked tuples in each task's queue, in the order in which the task will take them.

use std::collections::VecDeque;

use crate::analysis::hop::Moment;
use crate::plan::TaskIx;
use crate::topology::{Anchors, TupleId};

/// Room for this many tuples is kept after a burst. More would pile up as bursts visit each task.
const SPARE_ROOM: usize = 1 << 18;

#[derive(Clone, Debug)]
pub(super) struct QueuedTuple {
    pub id: TupleId,
    pub sent: Moment,
    pub anchors: Anchors,
}

#[derive(Clone, Debug)]
pub(super) struct Queues {
    by_task: Vec<VecDeque<QueuedTuple>>,
    len: usize,
    /// The capacity added since the queues were last shrunk.
    grown_by: usize,
}

impl Queues {
    pub fn new(tasks: usize) -> Self {
        Self { by_task: vec![VecDeque::new(); tasks], len: 0, grown_by: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn push(&mut self, task: TaskIx, tuple: QueuedTuple) {
        if self.by_task[task].len() == self.by_task[task].capacity() {
            self.note_growth(task);
        }
        self.by_task[task].push_back(tuple);
        self.len += 1;
    }

    #[cold]
    fn note_growth(&mut self, task: TaskIx) {
        self.grown_by += self.by_task[task].len();
        if self.grown_by > SPARE_ROOM + 2 * self.len {
            self.by_task.iter_mut().for_each(VecDeque::shrink_to_fit);
            self.grown_by = 0;
        }
    }

    #[inline]
    pub fn pop_if(
        &mut self,
        task: TaskIx,
        is_wanted: impl FnOnce(&mut QueuedTuple) -> bool,
    ) -> Option<QueuedTuple> {
        self.by_task[task].pop_front_if(is_wanted).inspect(|_| self.len -= 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TaskIx, &QueuedTuple)> {
        let queues = self.by_task.iter().enumerate();
        queues.flat_map(|(task, queue)| queue.iter().map(move |it| (task, it))).take(self.len)
    }
}
