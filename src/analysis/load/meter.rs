//! Counts what each task does, from a run's events. Its memory stays flat on an endless run.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::figures::{TaskTotals, Totals, Window};
use super::history::History;
use super::latencies::Latencies;
use crate::analysis::frequent_keys::{FrequentKeys, SAMPLE_INTERVAL};
use crate::engine::{Action, Control, Entry, Event, EventKinds, Micros, Observer, Outcome, Step};
use crate::plan::{EdgeIx, NodeIx, Plan, TaskIx};
use crate::topology::{Signal, TupleId};

/// The recent window is this many whole intervals, and the one that is under way.
const INTERVALS: u64 = 4;
const SHORTEST_INTERVAL: Micros = 250_000;
/// Intervals grow with the run, so that the window stays about a sixteenth of it.
const INTERVALS_PER_RUN: u64 = 64;

#[derive(Clone, Debug, Default)]
struct TaskMeter {
    /// `busy` includes what is left of the calls under way.
    totals: TaskTotals,
    node: NodeIx,
    /// When its calls with a `latency` end; some may have.
    call_ends: BinaryHeap<Reverse<Micros>>,
    /// Since when a call of hosted code has been waiting.
    blocked_since: Option<Micros>,
    has_run_dry: bool,
    keys: FrequentKeys,
}

/// The pending limit of one executor.
#[derive(Clone, Copy, Debug, Default)]
struct Gate {
    limit: u64,
    pending: u64,
    shut_since: Option<Micros>,
    shut_for: Micros,
}

/// The end of an interval, with each node's latencies in it.
#[derive(Debug)]
struct Snapshot {
    totals: Totals,
    latencies: Vec<Latencies>,
}

#[derive(Clone, Debug)]
pub(crate) struct Meter {
    plan: Arc<Plan>,
    tasks: Vec<TaskMeter>,
    gates: Vec<Gate>,
    /// By edge.
    sent: Vec<u64>,
    /// By node, since the last snapshot: queue waits, or for a spout complete latencies.
    latencies: Vec<Latencies>,
    /// Oldest first. Checkpoints share them.
    snapshots: VecDeque<Arc<Snapshot>>,
    /// The totals at the end of the warm-up, and the latencies from there to the last snapshot.
    since_warm_up: Arc<Snapshot>,
    /// When the warm-up ends, if that is still to come.
    warm_up: Option<Micros>,
    /// The recent window when the last spout with a `rate` sent its last new row.
    last_fed: Option<Arc<Window>>,
    pub history: History,
    now: Micros,
    /// No snapshot or sample is due before this time.
    next_due: Micros,
    /// The last step of the entries seen so far.
    logged_steps: u64,
    /// How many steps of the entry under way came with events.
    reported_steps: u64,
}

impl Meter {
    pub fn wants() -> EventKinds {
        use EventKinds as Kinds;
        let tuples = Kinds::EXECUTED | Kinds::EMITTED | Kinds::SENT | Kinds::ACKED;
        tuples | Kinds::MESSAGE_ENDED | Kinds::OTHER
    }

    pub fn new(plan: &Arc<Plan>) -> Self {
        let task = |node| TaskMeter { node, ..TaskMeter::default() };
        let gate = |executor: &crate::plan::ExecutorPlan| {
            let per_task = plan.nodes[executor.node].max_pending.map_or(u64::MAX, |it| it as u64);
            Gate { limit: per_task.saturating_mul(executor.tasks.len() as u64), ..Gate::default() }
        };
        let latencies = vec![Latencies::default(); plan.nodes.len()];
        let start = Arc::new(Snapshot { totals: Totals::zero(plan), latencies: latencies.clone() });
        Self {
            plan: Arc::clone(plan),
            tasks: plan.tasks.iter().map(|it| task(it.node)).collect(),
            gates: plan.executors.iter().map(gate).collect(),
            sent: vec![0; plan.edges.len()],
            latencies,
            snapshots: VecDeque::from([Arc::clone(&start)]),
            since_warm_up: start,
            warm_up: None,
            last_fed: None,
            history: History::default(),
            now: 0,
            next_due: 0,
            logged_steps: 0,
            reported_steps: 0,
        }
    }

    pub fn task(&self, task: TaskIx) -> &TaskTotals {
        &self.tasks[task].totals
    }

    /// Comes before the events of each step.
    #[inline]
    pub fn begin_step(&mut self, step: &Step) {
        self.reported_steps += 1;
        if step.time > self.now {
            // A trace that holds only events has no entries.
            let before = Some(self.logged_steps).filter(|&it| it > 0);
            self.advance_to(step.time, before.unwrap_or(step.number.saturating_sub(1)));
        }
    }

    /// Steps that came without events are acks taken by an acker, which nobody wanted to see.
    pub fn end_entry(&mut self, entry: &Entry) {
        if entry.time > self.now {
            self.advance_to(entry.time, self.logged_steps);
        }
        self.logged_steps += entry.steps();
        let acks = entry.steps().saturating_sub(mem::take(&mut self.reported_steps));
        if let (Action::Turn(turn), 1..) = (&entry.action, acks) {
            let task = self.plan.executors[turn.executor].tasks.start;
            self.tasks[task].totals.counters.executed += acks;
        }
    }

    #[inline]
    fn advance_to(&mut self, time: Micros, last_step: u64) {
        if time >= self.next_due {
            self.close_intervals(time, last_step);
        }
        self.now = time;
    }

    #[cold]
    fn close_intervals(&mut self, time: Micros, last_step: u64) {
        if time >= self.history.next_due() {
            let totals = self.totals_at(self.now);
            self.history.close_buckets(&self.plan, &totals, time, last_step);
        }
        if let Some(end) = self.warm_up.take_if(|end| *end <= time) {
            self.take_snapshot(end.max(self.now));
            let (totals, latencies) = (self.totals_at(end.max(self.now)), self.latencies.clone());
            self.since_warm_up = Arc::new(Snapshot { totals, latencies });
        }
        let interval = (time / INTERVALS_PER_RUN).max(SHORTEST_INTERVAL);
        let after_last = self.snapshots.back().map_or(0, |it| it.totals.time) + interval;
        let mut due = after_last.max(time.saturating_sub(INTERVALS * interval)).max(self.now);
        while due <= time {
            self.take_snapshot(due);
            due += interval;
        }
        self.next_due = due.min(self.history.next_due()).min(self.warm_up.unwrap_or(Micros::MAX));
    }

    fn take_snapshot(&mut self, time: Micros) {
        let latencies = Vec::from_iter(self.latencies.iter_mut().map(mem::take));
        let earlier = &self.since_warm_up;
        let sums = earlier.latencies.iter().zip(&latencies).map(|(a, b)| Latencies::sum([a, b]));
        self.since_warm_up =
            Arc::new(Snapshot { totals: earlier.totals.clone(), latencies: sums.collect() });
        self.snapshots.push_back(Arc::new(Snapshot { totals: self.totals_at(time), latencies }));
        if self.snapshots.len() as u64 > INTERVALS + 1 {
            self.snapshots.pop_front();
        }
    }

    /// Takes in a `Sent`, given the events of its step before it.
    #[inline]
    pub fn send(&mut self, edge: EdgeIx, to: TaskIx, earlier: &[Event]) {
        let task = &mut self.tasks[to];
        self.sent[edge] += 1;
        task.totals.received += 1;
        task.totals.queued += 1;
        if task.totals.received % SAMPLE_INTERVAL == 1 {
            task.keys.sample(&self.plan.edges[edge].partitioner, earlier);
        }
    }

    /// A tuple leaves its queue after `wait`, for a call that takes `latency`.
    #[inline]
    pub fn take(&mut self, task: TaskIx, wait: Micros, latency: Micros) {
        let TaskMeter { totals, node, .. } = &mut self.tasks[task];
        totals.queued -= 1;
        totals.timed += 1;
        totals.latency = totals.latency.wrapping_add(wait).wrapping_add(latency);
        self.latencies[*node].record(wait);
    }

    /// A tuple leaves its queue without being executed.
    pub fn lose(&mut self, task: TaskIx) {
        self.tasks[task].totals.queued -= 1;
    }

    /// Takes in any event of a step at `time`, after [`Self::send`], [`Self::take`] or
    /// [`Self::lose`] if it calls for one.
    #[inline(always)]
    pub fn observe(&mut self, time: Micros, event: &Event) {
        let tasks = &mut self.tasks;
        match *event {
            Event::Executed { task, .. } | Event::AckerUpdated { task, .. } => {
                tasks[task].totals.counters.executed += 1
            }
            Event::Emitted(ref emit) => {
                tasks[emit.task].totals.counters.emitted += 1;
                if emit.root.is_some() {
                    self.set_pending(emit.task, |pending| pending + 1);
                }
            }
            Event::Acked { task, .. } => tasks[task].totals.counters.acked += 1,
            Event::Polled { task } => tasks[task].totals.counters.polls += 1,
            Event::Sent { .. } => {}
            _ => self.observe_rarer(time, event),
        }
    }

    fn observe_rarer(&mut self, time: Micros, event: &Event) {
        match *event {
            Event::MessageEnded { task, root, outcome, age, .. } => {
                let TaskMeter { totals, node, .. } = &mut self.tasks[task];
                totals.counters.acked += u64::from(outcome == Outcome::Acked);
                totals.counters.failed += u64::from(outcome != Outcome::Acked);
                totals.counters.timed_out += u64::from(outcome == Outcome::TimedOut);
                if root.is_some() && outcome == Outcome::Acked {
                    totals.timed += 1;
                    totals.latency = totals.latency.wrapping_add(age);
                    self.latencies[*node].record(age);
                    self.history.complete.record(age);
                }
                self.set_pending(task, |pending| pending.saturating_sub(root.is_some().into()));
            }
            Event::CallBegan { task, due, .. } => {
                let TaskMeter { totals, call_ends, .. } = &mut self.tasks[task];
                while call_ends.peek().is_some_and(|end| end.0 <= time) {
                    call_ends.pop();
                }
                call_ends.push(Reverse(due));
                totals.counters.busy = totals.counters.busy.saturating_add(due - time);
            }
            Event::Failed { task, .. } => self.tasks[task].totals.counters.failed += 1,
            Event::Signalled { task, signal: Signal::Threads(status) } => {
                let TaskMeter { totals, blocked_since, .. } = &mut self.tasks[task];
                totals.counters.busy += blocked_since.map_or(0, |since| time.saturating_sub(since));
                *blocked_since = status.is_blocked.then_some(time);
            }
            Event::Signalled { task, signal: Signal::Exhausted } => self.run_dry(task),
            Event::TaskDied { task, .. } => {
                let meter = &mut self.tasks[task];
                meter.totals.counters.busy = meter.busy_until(time);
                (meter.call_ends, meter.blocked_since) = Default::default();
                self.set_pending(task, |_| 0);
            }
            Event::Fault { .. }
            | Event::Outage { .. }
            | Event::Control(Control::Crash { .. } | Control::Experiment(_)) => {
                self.history.faults += 1
            }
            _ => {}
        }
    }

    fn set_pending(&mut self, task: TaskIx, change: impl FnOnce(u64) -> u64) {
        let (totals, now) = (&mut self.tasks[task].totals, self.now);
        let gate = &mut self.gates[self.plan.tasks[task].executor];
        let pending = change(totals.pending);
        gate.pending = gate.pending - mem::replace(&mut totals.pending, pending) + pending;
        if gate.pending >= gate.limit {
            gate.shut_since.get_or_insert(now);
        } else if let Some(since) = gate.shut_since.take() {
            gate.shut_for += now - since;
        }
    }

    fn run_dry(&mut self, task: TaskIx) {
        let is_paced =
            |it: &TaskMeter| self.plan.component(it.node).is_some_and(|it| it.rate.is_some());
        let is_news = is_paced(&self.tasks[task]) && !self.tasks[task].has_run_dry;
        if is_news && self.tasks.iter().filter(|it| is_paced(it) && !it.has_run_dry).count() == 1 {
            self.last_fed = Some(Arc::new(self.recent()));
        }
        self.tasks[task].has_run_dry = true;
    }

    /// For any time from the latest step until the next.
    fn totals_at(&self, time: Micros) -> Totals {
        let of_task = |(meter, planned): (&TaskMeter, &crate::plan::TaskPlan)| {
            let (mut totals, gate) = (meter.totals, self.gates[planned.executor]);
            totals.counters.busy = meter.busy_until(time);
            totals.gate_shut = gate.shut_for + gate.shut_since.map_or(0, |since| time - since);
            totals
        };
        let tasks = self.tasks.iter().zip(&self.plan.tasks).map(of_task).collect();
        Totals { time, tasks, sent: self.sent.clone() }
    }

    fn window<'a>(
        &self,
        start: &Totals,
        closed: impl Iterator<Item = &'a Snapshot> + Clone,
    ) -> Window {
        let of_node = |(node, open): (usize, &Latencies)| {
            let mut sum = Latencies::sum(closed.clone().map(|it| &it.latencies[node]));
            sum.add(open);
            sum.percentiles()
        };
        let is_dry =
            |node: &crate::plan::Node| node.tasks.clone().all(|it| self.tasks[it].has_run_dry);
        Window {
            start: start.clone(),
            end: self.totals_at(self.now),
            latencies: self.latencies.iter().enumerate().map(of_node).collect(),
            frequent_keys: self.tasks.iter().map(|task| task.keys.first()).collect(),
            is_dry: self.plan.nodes.iter().map(is_dry).collect(),
        }
    }

    /// The last second or so, and in a long run its last sixteenth.
    pub fn recent(&self) -> Window {
        self.window(&self.snapshots[0].totals, self.snapshots.iter().skip(1).map(|it| &**it))
    }

    /// All of the run after its warm-up, if it got that far.
    pub fn whole(&self) -> Window {
        self.window(&self.since_warm_up.totals, [&*self.since_warm_up].into_iter())
    }

    /// The recent window as it was when the input with a `rate` ran out.
    pub fn last_fed(&self) -> Option<&Window> {
        self.last_fed.as_deref()
    }

    /// The history up to the latest step.
    pub fn history_so_far(&self) -> History {
        self.history.ending_with(&self.plan, &self.totals_at(self.now), self.logged_steps)
    }
}

impl TaskMeter {
    fn busy_until(&self, time: Micros) -> Micros {
        let ahead = self.call_ends.iter().map(|end| end.0.saturating_sub(time));
        let blocked = self.blocked_since.map_or(0, |since| time.saturating_sub(since));
        ahead.fold(self.totals.counters.busy, Micros::saturating_sub) + blocked
    }
}

/// Feeds a [`Meter`] by itself. The debugger, which knows every queue, feeds its own.
pub(crate) struct MeterObserver {
    pub meter: Meter,
    /// When each queued tuple was sent.
    queued: FxHashMap<TupleId, Micros>,
    /// When a spout last emitted.
    pub last_input: Micros,
}

impl MeterObserver {
    pub fn new(plan: &Arc<Plan>, warm_up: Micros) -> Self {
        let meter = Meter { warm_up: Some(warm_up), ..Meter::new(plan) };
        Self { meter, queued: FxHashMap::default(), last_input: 0 }
    }
}

impl Observer for MeterObserver {
    fn wants(&self) -> EventKinds {
        Meter::wants()
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        let (Self { meter, queued, last_input }, time) = (self, step.time);
        meter.begin_step(step);
        for (index, event) in events.iter().enumerate() {
            match *event {
                Event::Sent { from, to, edge, tuple, .. } => {
                    queued.insert(tuple, time);
                    meter.send(edge, to, &events[..index]);
                    let sender = meter.plan.component(meter.tasks[from].node);
                    if sender.is_some_and(|it| it.is_spout() && !it.is_coordinator()) {
                        *last_input = time;
                    }
                }
                Event::Executed { task, ref tuple }
                    if let Some(sent) = queued.remove(&tuple.id) =>
                {
                    meter.take(task, time.saturating_sub(sent), 0)
                }
                Event::CallBegan { task, tuple: Some(id), due }
                    if let Some(sent) = queued.remove(&id) =>
                {
                    meter.take(task, time.saturating_sub(sent), due - time)
                }
                Event::Lost { task, tuple, .. } if queued.remove(&tuple).is_some() => {
                    meter.lose(task)
                }
                _ => {}
            }
            meter.observe(time, event);
        }
    }

    fn entry(&mut self, entry: &Entry) {
        self.meter.end_entry(entry);
    }
}
