//! The tracked tuples in each task's queue, in the order in which the task will take them.

use crate::analysis::hop::Moment;
use crate::plan::TaskIx;
use crate::topology::{Anchor, TupleId};

/// Room for this many tuples is kept after a burst. More would pile up as bursts visit each task.
const SPARE_ROOM: usize = 1 << 18;

#[derive(Clone, Copy, Debug)]
pub(super) struct QueuedTuple {
    pub id: TupleId,
    pub sent: Moment,
    pub anchor: Anchor,
}

#[derive(Clone, Debug)]
pub(super) struct Queues {
    by_task: Vec<Queue>,
    pub len: usize,
    /// The capacity added since the queues were last shrunk.
    grown_by: usize,
}

#[derive(Clone, Debug, Default)]
struct Queue {
    tuples: Vec<QueuedTuple>,
    /// How many of them have left.
    taken: usize,
}

impl Queue {
    fn compact(&mut self) {
        self.tuples.drain(..std::mem::take(&mut self.taken));
    }
}

impl Queues {
    pub fn new(tasks: usize) -> Self {
        Self { by_task: vec![Queue::default(); tasks], len: 0, grown_by: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, task: TaskIx, tuple: QueuedTuple) {
        self.len += 1;
        match &mut self.by_task[task].tuples {
            tuples if tuples.len() < tuples.capacity() => tuples.push(tuple),
            _ => self.make_room(task).push(tuple),
        }
    }

    #[cold]
    fn make_room(&mut self, task: TaskIx) -> &mut Vec<QueuedTuple> {
        if self.grown_by > SPARE_ROOM + 4 * self.len {
            for queue in &mut self.by_task {
                queue.compact();
                queue.tuples.shrink_to_fit();
            }
            self.grown_by = 0;
        }
        let queue = &mut self.by_task[task];
        let capacity = queue.tuples.capacity();
        queue.compact();
        queue.tuples.reserve(queue.tuples.len() + 32);
        self.grown_by += queue.tuples.capacity() - capacity;
        &mut queue.tuples
    }

    /// Takes the task's next tuple, if it is `id` or no id is given.
    #[inline(always)]
    pub fn pop(&mut self, task: TaskIx, id: Option<TupleId>) -> Option<QueuedTuple> {
        let queue = &mut self.by_task[task];
        let next = *queue.tuples.get(queue.taken).filter(|it| id.is_none_or(|id| id == it.id))?;
        queue.taken += 1;
        self.len -= 1;
        Some(next)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TaskIx, &QueuedTuple)> {
        let queues = self.by_task.iter().map(|queue| &queue.tuples[queue.taken..]).enumerate();
        queues
            .flat_map(|(task, tuples)| tuples.iter().map(move |it| (TaskIx::new(task), it)))
            .take(self.len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::topology::RootId;

    #[test]
    fn a_burst_that_visits_every_task_leaves_little_room_behind() {
        let anchor = Anchor { root: RootId(std::num::NonZero::<u64>::MIN), edge: 0 };
        let (mut queues, sent) = (Queues::new(40), Moment::default());
        let ids = || (0..30_000).map(TupleId);
        for task in (0..40).map(TaskIx::new) {
            ids().for_each(|id| queues.push(task, QueuedTuple { id, sent, anchor }));
            assert!(ids().all(|id| queues.pop(task, Some(id)).is_some()));
        }
        let room: usize = queues.by_task.iter().map(|it| it.tuples.capacity()).sum();
        assert!(room < 2 * SPARE_ROOM);
    }
}
