//! One sentence on what a task is doing, or waiting for.

use itertools::Itertools;

use super::findings::Findings;
use super::findings::deadlock::{blockers, loops, show_loop};
use super::hop::{Cause, Stage};
use super::show;
use super::tracker::Tracker;
use crate::engine::{Activity, Micros, Status, World};
use crate::plan::{ExecutorIx, Node, Role, TaskIx, TaskPlan};

impl Findings {
    /// Why a task is idle or blocked, or what it is busy with. `world` must stand at the last
    /// step observed.
    pub fn why(&self, world: &World, task: TaskIx) -> String {
        let TaskPlan { executor, node, .. } = world.plan().tasks[task];
        let (tracker, node) = (self.tracker(), &world.plan().nodes[node]);
        let status = TaskStatus { world, tracker, task, executor, node };
        let of_kafka = match world.activity(task) {
            _ if node.role != Role::Spout => None,
            Activity::Ready => self.obstacle(world, task),
            Activity::Silent { .. } => {
                self.obstacle(world, task).or_else(|| self.lack_of_records(world, task))
            }
            _ => None,
        };
        of_kafka.map_or_else(|| status.sentence(), |cause| cause + status.pending().as_str())
    }
}

struct TaskStatus<'a> {
    world: &'a World,
    tracker: &'a Tracker,
    task: TaskIx,
    executor: ExecutorIx,
    node: &'a Node,
}

impl TaskStatus<'_> {
    fn time_until(&self, time: Micros) -> String {
        show::duration(time.saturating_sub(self.world.now()))
    }

    fn is_coordinator(&self) -> bool {
        let plan = self.world.plan();
        plan.component(plan.tasks[self.task].node).is_some_and(|it| it.is_coordinator())
    }

    fn sentence(&self) -> String {
        let queued = match self.world.queue_len(self.executor) {
            0 => String::new(),
            queued => format!("; {queued} queued"),
        };
        let left = |time| self.time_until(time);
        match self.world.activity(self.task) {
            Activity::Ready if self.node.role == Role::Spout => "ready to be polled".into(),
            Activity::Ready => format!("ready, and waits only for its turn{queued}"),
            Activity::Down { .. } if self.world.status() == Some(Status::Crashed) => {
                "its worker is dead, and the run has crashed".into()
            }
            Activity::Down { restarts_at } => {
                format!("its worker is dead, and restarts in {}", left(restarts_at))
            }
            Activity::Held { until } => {
                format!("held by a fault or an experiment for another {}{queued}", left(until))
            }
            Activity::Blocked { by } => self.blocked(&by),
            Activity::InCall { calls: 1, until } => {
                format!("in a call that ends in {}{queued}", left(until))
            }
            Activity::InCall { calls, until } => {
                format!("in {calls} calls, the first of which ends in {}{queued}", left(until))
            }
            Activity::NoInput => self.without_input(),
            Activity::AwaitingStart { until } => {
                format!("waits for the topology to be ready, at most another {}", left(until))
            }
            Activity::Deactivated { until: Some(until) } => {
                format!("deactivated for another {}{}", left(until), self.pending())
            }
            Activity::Deactivated { until: None } => format!("deactivated{}", self.pending()),
            Activity::GateShut { pending, limit } => {
                format!("{pending} of {limit} pending{}", self.oldest_pending())
            }
            Activity::Sleeping { until } => {
                format!("its next poll is due in {}{}", left(until), self.pending())
            }
            Activity::Silent { .. } if self.is_coordinator() => {
                format!("waits to begin its next round{}", self.pending())
            }
            Activity::Silent { since } => {
                let span = show::duration(self.world.now().saturating_sub(since));
                format!("polled, but has emitted nothing for {span}{}", self.pending())
            }
            Activity::Exhausted => format!("has sent all of its rows{}", self.pending()),
            Activity::Done => format!("has said that it is done{}", self.pending()),
        }
    }

    /// Follows the full queues to the task that holds them all up.
    fn blocked(&self, by: &[ExecutorIx]) -> String {
        let (world, plan) = (self.world, self.world.plan());
        let (loops, mut chain) = (loops(world), vec![self.executor]);
        let loop_of = |executor| loops.iter().find(|members| members.contains(&executor));
        if let Some(members) = loop_of(self.executor) {
            return format!("deadlocked on full queues: {}", show_loop(world, members));
        }
        let Some(&first) = by.first() else { return "blocked".into() };
        let start = format!(
            "blocked: the queue of {} is full ({} waiting, room for {})",
            show::executor(plan, first),
            world.queue_len(first),
            plan.policy.queue_capacity
        );
        let mut last = first;
        while !chain.contains(&last) {
            if let Some(members) = loop_of(last) {
                return format!("{start}, behind the deadlock {}", show_loop(world, members));
            }
            chain.push(last);
            last = blockers(world, last).first().copied().unwrap_or(last);
        }
        if last == first {
            return start;
        }
        format!("{start}; the jam begins at {}", show::executor(plan, last))
    }

    fn without_input(&self) -> String {
        let (plan, node) = (self.world.plan(), self.node);
        if node.role == Role::Acker {
            return "waits for acks".into();
        }
        let senders: indexmap::IndexSet<&str> =
            node.inputs.iter().map(|&edge| &*plan.nodes[plan.edges[edge].from].name).collect();
        let waits = match self.world.counters(self.task).executed {
            _ if senders.is_empty() => "has no inputs".into(),
            0 => format!("has had no tuple yet from {}", show::names(senders)),
            _ if self.world.status() == Some(Status::Drained) => {
                "has executed all of its input".into()
            }
            _ => format!("waits for input from {}", show::names(senders)),
        };
        let held: Vec<_> = self.tracker.held_by(self.task).collect();
        let Some(oldest) = held.iter().filter_map(|hop| hop.executed).min() else { return waits };
        let how = match held.iter().map(|hop| hop.stage).all_equal_value() {
            Ok(Stage::InWindow) => "in its window",
            Ok(Stage::AwaitsCheckpoint) => "until a checkpoint commits",
            Ok(Stage::AwaitsBatch) => "until it has had the whole batch",
            _ => "unacked",
        };
        format!(
            "{waits}; holds {} {how}, the oldest for {}",
            show::counted(held.len(), "tuple"),
            show::duration(self.world.now().saturating_sub(oldest.time))
        )
    }

    fn pending(&self) -> String {
        match self.world.pending_count(self.executor) {
            0 => String::new(),
            pending => format!("; {pending} pending{}", self.oldest_pending()),
        }
    }

    fn oldest_pending(&self) -> String {
        let (plan, now) = (self.world.plan(), self.world.now());
        let pending = self.world.pending(self.executor);
        let Some(oldest) = pending.iter().min_by_key(|message| message.emitted_at) else {
            return String::new();
        };
        let Some(tree) = self.tracker.tree(oldest.root) else { return String::new() };
        let blame = self.tracker.blame(tree, now);
        // A slow hop that is over explains a timeout, but not what the tree waits for now.
        let open = self.tracker.open_hops(tree).min_by_key(|hop| hop.sent);
        let on = |task, clause: &str| format!("waits on {}{clause}", show::task(plan, task));
        let wait = match (blame.cause, open) {
            (Cause::Unacked, _) => on(blame.task, ", which has not acked it"),
            (Cause::Window, _) => on(blame.task, ", in whose window it is"),
            (Cause::Checkpoint, _) => on(blame.task, ", whose ack awaits a checkpoint"),
            (Cause::Batch, _) => on(blame.task, ", which awaits the rest of the batch"),
            (Cause::Queue | Cause::SlowCall | Cause::Held, Some(hop)) => {
                on(hop.task, &format!(" ({})", hop.stage))
            }
            (Cause::Queue | Cause::SlowCall | Cause::Held | Cause::AcksUnderWay, _) => {
                return "; the oldest is complete, and its ack is on the way".into();
            }
            (Cause::Failed | Cause::MadeToFail, _) => {
                return format!("; the oldest is about to fail, as {}", blame.sentence(plan));
            }
            _ => format!("is stuck, as {}", blame.sentence(plan)),
        };
        let expiry =
            oldest.expires_at.map(|time| format!("times out in {}", self.time_until(time)));
        format!("; the oldest {wait}, and {}", expiry.as_deref().unwrap_or("never times out"))
    }
}
