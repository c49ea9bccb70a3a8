//! The spout executor: polling, the pending gate, verdicts, timeouts and activation.

use super::backoff::SHORTEST_BACKOFF;
use super::call::Call;
use super::instance::{Instance, guarded};
use super::state::{DeferredCall, Pending, State, Wake};
use super::{Quota, threads};
use crate::engine::digest::Operation;
use crate::engine::environment::Environment;
use crate::engine::message::AckMessage;
use crate::engine::queue::Batches;
use crate::engine::setup::NEVER;
use crate::engine::{AckerInput, Answer, Event, EventKinds, Micros, Outcome, micros};
use crate::plan::{SpoutThreads, TaskIx};
use crate::topology::{Calls, ComponentResult, Factory, RootId, Spout, SpoutOutputCollector};

#[derive(Clone, Default)]
pub(in crate::engine) struct Spouts {
    pub instances: Vec<Instance<dyn Spout>>,
    /// Which instances have been opened, and not died since.
    is_open: Vec<bool>,
    threads: SpoutThreads,
    /// The gate shuts at this many pending messages.
    pub limit: usize,
    /// The next task of the current round. The gate is looked at only between rounds.
    cursor: usize,
    /// A poll with a `latency`, and when it ends.
    pub under_way: Option<(TaskIx, Micros)>,
    pub gate_shut_since: Option<Micros>,
    /// JStorm's idle gauge: how long the gate was shut before it last opened.
    pub gate_shut_for: Micros,
    pub sleeps_until: Micros,
    /// The latest end of the wait for the topology's start.
    pub awaits_start_until: Option<Micros>,
    pub deactivated_until: Option<Micros>,
    /// Rotations in the queue. A spout that cannot take them cannot time anything out.
    pub queued_rotations: usize,
}

impl Spouts {
    pub fn new(env: &Environment, state: &State) -> Self {
        let (node, tasks) = (&env.plan.nodes[state.node], state.tasks.len());
        Self {
            instances: (0..tasks).map(|_| Instance(None)).collect(),
            is_open: vec![false; tasks],
            threads: node.spout_threads,
            limit: node.max_pending.map_or(usize::MAX, |limit| limit.saturating_mul(tasks)),
            ..Self::default()
        }
    }

    pub fn start(&mut self, call: &mut Call<'_>) {
        let env = call.env;
        let factory = env.plan.component(call.state.node).map(|spout| &spout.factory);
        let Some(Factory::Spout(factory)) = factory else { return };
        for (index, task) in call.state.task_range().enumerate() {
            if !self.is_open[index] {
                let (context, saved) = (call.context(task), call.state.saved.clone());
                self.instances[index].0 = env.runs(call.state.capabilities).then(|| factory());
                self.invoke(call, task, |spout, collector| {
                    spout.open(&context)?;
                    let state = saved.as_ref().and_then(|it| it.states[index].as_ref());
                    state.into_iter().for_each(|state| spout.restore(state));
                    threads::start(spout.hosted(), collector.host)
                });
                self.is_open[index] = call.state.death.is_none();
            }
        }
        self.deactivated_until = self.deactivated_until.filter(|&until| until > call.now);
        match env.plan.policy.start_wait.filter(|_| !env.topology_is_ready) {
            Some(wait) => self.awaits_start_until = Some(call.now + micros(wait)),
            None if call.state.death.is_none() && self.deactivated_until.is_none() => {
                call.state.task_range().for_each(|task| self.activate(call, task, true));
            }
            None => {}
        }
    }

    pub fn die(&mut self, call: &mut Call<'_>) {
        for (index, task) in call.state.task_range().enumerate() {
            let goes_back = self.goes_back_to_checkpoint(call, task);
            let durable = match &mut self.instances[index].0 {
                Some(_) if goes_back => false,
                Some(spout) => {
                    guarded(|| Ok(self.is_open[index] && spout.survive_crash())).unwrap_or(false)
                }
                None => matches!(call.out.playback.pop_front(), Some(Answer::Survived(true))),
            };
            call.record(|| Answer::Survived(durable));
            call.out.events.note(|| Event::TaskDied { task, durable, state: None });
            self.is_open[index] = durable;
            call.state.task(task).has_started_over |= !durable && !goes_back;
            self.instances[index].0.take_if(|_| !durable);
        }
        self.gate_shut_for +=
            self.gate_shut_since.take().map_or(0, |since| call.now.saturating_sub(since));
        (self.cursor, self.queued_rotations) = (0, 0);
        (self.under_way, self.awaits_start_until) = (None, None);
    }

    /// Whether a task that dies will go on from a checkpoint. If it will not hear the acks that the
    /// checkpoint still owes it, they are counted now.
    fn goes_back_to_checkpoint(&self, call: &mut Call<'_>, task: TaskIx) -> bool {
        let spout = self.instances[task - call.state.first_task].0.as_deref();
        let spout = spout.filter(|_| call.env.plan.policy.checkpoints.is_some());
        let Some(saved) = spout.and_then(|it| guarded(|| it.save()).ok()?) else { return false };
        for owed in call.state.deferred.clone().iter().filter(|_| !saved.awaits_acks) {
            if let DeferredCall::Ack(message) = owed
                && message.task == task
            {
                count_verdict(call, None, message, Outcome::Acked);
            }
        }
        true
    }

    /// Calls a task, and then its `ack` for each message that no acker will report on.
    #[inline]
    fn invoke(
        &mut self,
        call: &mut Call<'_>,
        task: TaskIx,
        method: impl FnOnce(&mut dyn Spout, &mut SpoutOutputCollector<'_>) -> ComponentResult,
    ) {
        let spout = &mut self.instances[task - call.state.first_task].0;
        call.invoke(task, spout.as_deref_mut(), |it, host| {
            method(it, &mut SpoutOutputCollector { host })
        });
        while call.state.death.is_none()
            && let Some(id) = call.state.immediate_acks.pop_front()
        {
            let message = Pending { task, id: id.clone(), emitted_at: call.now };
            count_verdict(call, None, &message, Outcome::Acked);
            call.invoke(task, spout.as_deref_mut(), |it, host| {
                it.ack(id, &mut SpoutOutputCollector { host })
            });
        }
        self.watch_gate(call);
    }

    #[inline]
    pub(super) fn watch_gate(&mut self, call: &Call<'_>) {
        match (call.state.pending.len() >= self.limit, self.gate_shut_since) {
            (true, None) => {
                self.gate_shut_since = Some(call.now);
                self.sleeps_until = call.now + micros(call.env.plan.policy.gate_sleep);
            }
            (false, Some(since)) => {
                self.gate_shut_for += call.now.saturating_sub(since);
                self.gate_shut_since = None;
            }
            _ => {}
        }
    }

    #[inline]
    pub fn receives(&self, is_blocked: bool) -> bool {
        match self.threads {
            SpoutThreads::OneWithBacklog => self.under_way.is_none(),
            SpoutThreads::OneBlocking => self.under_way.is_none() && !is_blocked,
            SpoutThreads::Two => true,
        }
    }

    /// Whether a poll need not wait for queued verdicts.
    pub fn polls_while_receiving(&self) -> bool {
        self.threads == SpoutThreads::Two
    }

    #[inline]
    pub fn receive(&mut self, call: &mut Call<'_>, queue: &mut Batches<AckMessage>) -> bool {
        if !self.receives(false) || call.state.is_held() {
            return false;
        }
        match queue.pop(&mut call.out.acks.spares) {
            None => return false,
            Some(AckMessage::Tree { root, input, .. }) => self.take_verdict(call, root, input),
            Some(AckMessage::Rotate) => self.rotate(call),
        }
        true
    }

    /// Has a hosted spout take the acks at the front of its queue at once.
    #[inline]
    pub fn ack_ahead(&mut self, call: &Call<'_>, waiting: &[AckMessage], quota: Quota) -> Quota {
        let ([Instance(Some(spout))], true) = (&mut self.instances[..], call.may_call_ahead(quota))
        else {
            return quota;
        };
        let id = |message: &AckMessage| match *message {
            AckMessage::Tree { root, input: AckerInput::Ack, .. } => {
                Some(call.state.pending.get(root)?.id.clone())
            }
            _ => None,
        };
        match &Vec::from_iter(waiting.iter().take(quota.steps as usize).map_while(id))[..] {
            [] => Quota { steps: 1, ..quota },
            ids => call.call_ahead(spout.hosted(), Calls::Ack(ids), quota.messages),
        }
    }

    /// The same for polls, until one emits nothing or the gate shuts.
    #[inline]
    pub fn poll_ahead(&mut self, call: &Call<'_>, quota: Quota) -> Quota {
        let may = call.may_call_ahead(quota) && self.next_to_poll(call.state, call.now).is_some();
        let ([Instance(Some(spout))], true) = (&mut self.instances[..], may) else { return quota };
        let room = quota.messages.min(self.limit.saturating_sub(call.state.pending.len()));
        call.call_ahead(spout.hosted(), Calls::Poll(quota.steps as usize), room)
    }

    pub fn run_threads(&mut self, call: &mut Call<'_>, task: TaskIx) {
        let state = call.state.task(task);
        let (emitted, was_blocked) = (state.counters.emitted, state.threads.is_blocked);
        self.invoke(call, task, |spout, collector| threads::run(spout.hosted(), collector.host));
        let state = call.state.task(task);
        match state.wake {
            Wake::Backoff { .. } if state.counters.emitted != emitted => state.wake = Wake::Unset,
            // Its threads may have fetched something, which Storm's next poll would find at once.
            Wake::Backoff { since, until } if !was_blocked && !state.threads.is_real => {
                state.wake = Wake::Backoff { since, until: until.min(call.now + SHORTEST_BACKOFF) };
            }
            _ => {}
        }
    }

    #[inline]
    fn take_verdict(&mut self, call: &mut Call<'_>, root: RootId, input: AckerInput) {
        if input == AckerInput::ResetTimeout {
            call.state.pending.renew(root);
        } else if let Some(message) = call.state.pending.remove(root) {
            let outcome = if input == AckerInput::Ack { Outcome::Acked } else { Outcome::Failed };
            return self.end(call, Some(root), message, outcome);
        }
        let task = call.state.pending.get(root).map_or(call.state.first_task, |it| it.task);
        call.out.events.note(|| Event::SpoutNotified { task, root, input });
    }

    fn rotate(&mut self, call: &mut Call<'_>) {
        call.out.events.note(|| Event::Rotated);
        self.queued_rotations = self.queued_rotations.saturating_sub(1);
        let Some(rotation) = call.env.plan.policy.timeout else { return };
        let expired = call.state.pending.rotate(rotation.spout_buckets).into_iter();
        let calls = expired.map(|(root, message)| DeferredCall::Expire { root, message });
        call.state.deferred.extend(calls);
    }

    #[inline]
    fn end(
        &mut self,
        call: &mut Call<'_>,
        root: Option<RootId>,
        message: Pending,
        outcome: Outcome,
    ) {
        count_verdict(call, root, &message, outcome);
        let wake = &mut call.state.task(message.task).wake;
        match (*wake, outcome) {
            (Wake::Done, _) | (Wake::At(_) | Wake::Exhausted, Outcome::Acked) => {}
            _ => *wake = Wake::Unset,
        }
        self.invoke(call, message.task, |spout, collector| match outcome {
            Outcome::Acked => spout.ack(message.id, collector),
            Outcome::Failed | Outcome::TimedOut => spout.fail(message.id, collector),
        });
    }

    pub fn make_deferred_call(&mut self, call: &mut Call<'_>, deferred: DeferredCall) {
        match deferred {
            DeferredCall::Expire { root, message } => {
                self.end(call, Some(root), message, Outcome::TimedOut)
            }
            DeferredCall::Ack(message) => self.end(call, None, message, Outcome::Acked),
            DeferredCall::Activation { task, active } => self.activate(call, task, active),
            DeferredCall::Tick { .. } | DeferredCall::Wakeup { .. } | DeferredCall::Deliver(_) => {}
        }
    }

    fn activate(&mut self, call: &mut Call<'_>, task: TaskIx, active: bool) {
        call.out.events.note(|| Event::Activation { task, active });
        self.invoke(call, task, |spout, collector| match active {
            true => spout.activate(collector),
            false => spout.deactivate(collector),
        });
    }

    /// Deactivates until a time, or with `None` activates.
    pub fn set_deactivated(&mut self, state: &mut State, until: Option<Micros>, is_down: bool) {
        let changes = self.deactivated_until.is_some() != until.is_some();
        self.deactivated_until = until;
        if changes && !is_down && self.awaits_start_until.is_none() {
            self.announce_status(state);
        }
    }

    pub fn end_start_wait(&mut self, state: &mut State) {
        if self.awaits_start_until.take().is_some() {
            self.announce_status(state);
        }
    }

    fn announce_status(&self, state: &mut State) {
        let active = self.deactivated_until.is_none();
        let calls = state.task_range().map(|task| DeferredCall::Activation { task, active });
        state.deferred.extend(calls);
    }

    /// The position of the task that a poll would go to.
    #[inline]
    pub fn next_to_poll(&self, state: &State, now: Micros) -> Option<usize> {
        let is_suspended = self.under_way.is_some()
            | self.awaits_start_until.is_some()
            | self.deactivated_until.is_some()
            | state.is_held();
        if is_suspended || now < self.sleeps_until {
            return None;
        }
        let is_due = |index: &usize| poll_time(state.tasks[*index].wake) <= now;
        let rest_of_round = if self.cursor == 0 { 0..0 } else { self.cursor..state.tasks.len() };
        let next_round = if state.pending.len() < self.limit { 0..state.tasks.len() } else { 0..0 };
        rest_of_round.chain(next_round).find(is_due)
    }

    #[inline]
    pub fn poll(&mut self, call: &mut Call<'_>) -> bool {
        let Some(index) = self.next_to_poll(call.state, call.now) else { return false };
        self.cursor = index + 1;
        let task = call.state.first_task + index;
        match call.state.draw_latency(task) {
            None => self.next_tuple(call, task),
            Some(latency) => {
                let due = call.now + latency;
                self.under_way = Some((task, due));
                call.out.events.note(|| Event::CallBegan { task, tuple: None, due });
            }
        }
        true
    }

    #[inline]
    fn next_tuple(&mut self, call: &mut Call<'_>, task: TaskIx) {
        call.out.events.note(|| Event::Polled { task });
        let state = call.state.task(task);
        let (earlier_wake, emitted) = (state.wake, state.counters.emitted);
        state.wake = if earlier_wake == Wake::Done { Wake::Done } else { Wake::Unset };
        state.counters.polls += 1;
        let asks_for_end = call.env.plan.policy.finite_spouts;
        self.invoke(call, task, |spout, collector| {
            if asks_for_end && spout.reached_end() {
                collector.done();
                return Ok(());
            }
            spout.next_tuple(collector)
        });
        let (now, state) = (call.now, call.state.task(task));
        if state.wake == Wake::Unset && state.counters.emitted == emitted {
            let since = if let Wake::Backoff { since, .. } = earlier_wake { since } else { now };
            state.back_off(since, now);
        }
    }

    #[inline]
    pub fn next_timer(&self) -> Micros {
        let call_end = self.under_way.map(|(_, due)| due);
        let timers = [call_end, self.awaits_start_until, self.deactivated_until];
        timers.into_iter().flatten().min().unwrap_or(NEVER)
    }

    pub fn fire_timer(&mut self, call: &mut Call<'_>) {
        let now = call.now;
        if let Some((task, _)) = self.under_way.take_if(|(_, due)| *due <= now) {
            return self.next_tuple(call, task);
        }
        call.out.events.note(|| Event::Resumed);
        if self.deactivated_until.is_some_and(|until| until <= now) {
            self.set_deactivated(call.state, None, false);
        } else {
            self.end_start_wait(call.state);
        }
    }

    /// When waiting alone next makes a poll possible, and whether the run should wait for that.
    #[inline]
    pub fn next_poll(&self, env: &Environment, state: &State, now: Micros) -> (Micros, bool) {
        let (mut earliest, mut is_awaited) = (NEVER, false);
        for task in &state.tasks {
            let time = poll_time(task.wake).max(self.sleeps_until);
            if time > now && time != NEVER {
                earliest = earliest.min(time);
                is_awaited |= !task.is_exhausted(env) && !state.is_coordinator;
            }
        }
        (earliest, is_awaited)
    }
}

#[inline]
fn poll_time(wake: Wake) -> Micros {
    match wake {
        Wake::Unset => 0,
        Wake::At(time) | Wake::Backoff { until: time, .. } => time,
        Wake::Exhausted | Wake::Done => NEVER,
    }
}

#[inline]
fn count_verdict(call: &mut Call<'_>, root: Option<RootId>, message: &Pending, outcome: Outcome) {
    let (task, digests) = (message.task, call.state.digests);
    let state = call.state.task(task);
    state.counters.acked += u64::from(outcome == Outcome::Acked);
    state.counters.failed += u64::from(outcome != Outcome::Acked);
    state.counters.timed_out += u64::from(outcome == Outcome::TimedOut);
    if digests {
        let operation = if outcome == Outcome::Acked { Operation::Ack } else { Operation::Fail };
        state.digest.operation(operation, 0);
        state.digest.value(&message.id);
    }
    let age = call.now.saturating_sub(message.emitted_at);
    let event = || Event::MessageEnded { task, root, id: message.id.clone(), outcome, age };
    call.out.events.note_as(EventKinds::MESSAGE_ENDED, event);
}
