//! The threads of hosted tasks: when they get a step, and how a blocked call holds its executor.

use super::Quota;
use super::call::Call;
use super::state::State;
use crate::engine::setup::NEVER;
use crate::engine::{Event, Micros, micros};
use crate::plan::TaskIx;
use crate::topology::{Calls, ComponentResult, Host, Hosted, ThreadStatus};

/// The [`ThreadStatus`] of all tasks of an executor together.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Threads {
    pub next: Micros,
    pub is_awaited: bool,
    pub is_blocked: bool,
    pub is_real: bool,
}

impl Default for Threads {
    fn default() -> Self {
        Self { next: NEVER, is_awaited: false, is_blocked: false, is_real: false }
    }
}

impl State {
    pub fn set_threads(&mut self, task: TaskIx, status: ThreadStatus, now: Micros) {
        let state = self.task(task);
        if state.threads.is_blocked {
            state.counters.busy += now.saturating_sub(state.blocked_since);
        }
        (state.threads, state.blocked_since) = (status, now);
        let all = || self.tasks.iter().map(|task| task.threads);
        self.threads = Threads {
            next: all().filter_map(|it| it.next).min().map_or(NEVER, micros),
            is_awaited: all().any(|it| it.is_awaited),
            is_blocked: all().any(|it| it.is_blocked),
            is_real: all().any(|it| it.is_real),
        };
    }

    /// Another task's thread has given this one's something to do.
    pub fn wake_threads(&mut self, task: TaskIx, now: Micros) {
        let next = Some(std::time::Duration::from_micros(now));
        let status = ThreadStatus { next, is_awaited: true, ..self.task(task).threads };
        self.set_threads(task, status, now);
    }

    /// Whether it can begin no call, being held by a fault or by a call that has not returned.
    #[inline]
    pub fn is_held(&self) -> bool {
        self.held_until.is_some() | self.threads.is_blocked
    }

    /// A hold suspends the threads too.
    #[inline]
    pub fn thread_timer(&self) -> Micros {
        if self.held_until.is_some() { NEVER } else { self.threads.next }
    }
}

impl Call<'_> {
    /// Opens the step of the task whose threads are due first. The host then says when the next is.
    pub(super) fn begin_thread_step(&mut self) -> TaskIx {
        let state = &mut *self.state;
        let timers = state.tasks.iter().zip(state.task_range());
        let first = timers.filter_map(|(it, task)| Some((it.threads.next?, task))).min();
        let task = first.map_or(state.first_task, |(_, task)| task);
        let status = ThreadStatus { next: None, is_awaited: false, ..state.task(task).threads };
        state.set_threads(task, status, self.now);
        self.out.events.note(|| Event::TimerFired { task });
        task
    }

    /// Whether a turn's calls follow one another with nothing of the engine's between them.
    #[inline]
    pub(super) fn may_call_ahead(&self, quota: Quota) -> bool {
        let state = &*self.state;
        let is_plain = !state.admits_singly() && !state.is_held();
        state.capabilities.is_hosted && quota.steps > 1 && self.steps == 0 && is_plain
    }

    /// The quota of a turn that is exactly the calls which the host has made ahead.
    pub(super) fn call_ahead(
        &self,
        code: Option<Hosted<'_>>,
        calls: Calls<'_>,
        room: usize,
    ) -> Quota {
        let made = code.map_or(0, |it| it.0.call_ahead(calls, room.max(1), self.now()));
        Quota { steps: made.max(1) as u32, messages: usize::MAX }
    }
}

pub(super) fn start(code: Option<Hosted<'_>>, host: &mut dyn Host) -> ComponentResult {
    code.map_or(Ok(()), |it| it.0.start(host))
}

pub(super) fn run(code: Option<Hosted<'_>>, host: &mut dyn Host) -> ComponentResult {
    code.map_or(Ok(()), |it| it.0.run_threads(host))
}
