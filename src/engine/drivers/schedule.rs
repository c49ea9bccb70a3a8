//! Which executor each thread of the pool runs next.
//!
//! Moving memory between cores costs more than the work itself. So an executor with much state is
//! pinned to a home thread, where that stays cached, and any other runs where its input was written.
//! Consumers go before producers, which keeps queues short.

use std::collections::VecDeque;

use indexmap::IndexSet;

use super::coordinator::Coordinator;
use super::timers::Timers;
use crate::engine::executor::{Executor, Quota};
use crate::engine::{FaultAction, Micros, Work, World};
use crate::plan::{EdgeIx, ExecutorIx, NodeIx, Partitioner, Plan, Role};

/// A turn ends once it has sent this many messages, so that its batches stay in the cache.
const MESSAGES_PER_TURN: usize = 8192;
/// Fewer, since what a spout emits tends to multiply on its way.
const POLLS_PER_TURN: u32 = 512;
const MOST_STEPS_PER_TURN: u32 = 4096;
/// Turns of slow code are cut to about this long, so that a pause is answered at once.
const LONGEST_TURN: Micros = 2_000;
/// After this many turns on fresh messages, the executor that has waited longest goes next.
const LONGEST_FRESH_STREAK: u32 = 32;
/// A producer lets a fast consumer with so long a queue go first. Slow ones see theirs fill.
const CROWDED_QUEUE: usize = 8192;
const FAST_STEPS_PER_TURN: u32 = 256;
/// How far down a run queue an idle thread looks for an executor that is not pinned.
const UNPINNED_SEARCH: usize = 8;

#[derive(Default)]
pub(super) struct Schedule {
    pub coordinator: Coordinator,
    pub timers: Timers,
    pub now: Micros,
    slots: Vec<Slot>,
    /// For each executor that may crash, those through which its acks get back to a spout.
    ack_paths: Vec<Vec<ExecutorIx>>,
    run_queues: Vec<RunQueue>,
    /// Ready, but waiting for some other executor's turn to end.
    deferred: Vec<ExecutorIx>,
}

/// What the schedule knows of one executor.
#[derive(Clone, Copy)]
struct Slot {
    home: usize,
    /// Whether it runs wherever its input was written, having no state worth keeping in one cache.
    is_unpinned: bool,
    /// Rises downstream, so that executors never defer to each other in a circle.
    depth: usize,
    is_listed: bool,
    may_crash: bool,
    steps_per_turn: u32,
    most_steps_per_turn: u32,
}

/// The ready executors of one thread.
#[derive(Clone, Default)]
struct RunQueue {
    /// Those that just got messages.
    fresh: VecDeque<ExecutorIx>,
    waiting: VecDeque<ExecutorIx>,
    fresh_streak: u32,
}

impl RunQueue {
    fn len(&self) -> usize {
        self.fresh.len() + self.waiting.len()
    }

    fn pop(&mut self) -> Option<ExecutorIx> {
        self.fresh_streak += 1;
        if self.fresh_streak <= LONGEST_FRESH_STREAK && !self.fresh.is_empty() {
            return self.fresh.pop_front();
        }
        self.fresh_streak = 0;
        self.waiting.extend(self.fresh.pop_front());
        self.waiting.pop_front()
    }
}

/// A turn that is about to be taken.
pub(super) struct Pick {
    pub executor: ExecutorIx,
    pub work: Work,
    pub quota: Quota,
}

impl Schedule {
    pub fn new(world: &mut World, threads: usize) -> Self {
        let plan = world.plan();
        let depths = depths(plan);
        let unpinned: Vec<bool> = plan.nodes.ixs().map(|node| is_unpinned(plan, node)).collect();
        // Pinned and unpinned executors are each spread evenly over the threads.
        let mut homes = [(0..threads).cycle(), (0..threads).cycle()];
        let mut slot = |executor: &Executor| Slot {
            home: homes[usize::from(unpinned[executor.state.node])].next().unwrap_or(0),
            is_unpinned: unpinned[executor.state.node],
            depth: depths[executor.state.node],
            is_listed: false,
            may_crash: false,
            steps_per_turn: 1,
            most_steps_per_turn: if executor.records(&world.env) { 1 } else { MOST_STEPS_PER_TURN },
        };
        let mut schedule = Self {
            coordinator: Coordinator::new(world),
            timers: Timers::new(world.executors.len()),
            now: world.now(),
            slots: world.executors.iter().flatten().map(|executor| slot(executor)).collect(),
            ack_paths: vec![Vec::new(); world.executors.len()],
            run_queues: vec![RunQueue::default(); threads],
            deferred: Vec::new(),
        };
        schedule.refresh_all(world);
        schedule
    }

    pub fn executors(&self) -> usize {
        self.slots.len()
    }

    pub fn refresh_all(&mut self, world: &mut World) {
        world.queues.woken.clear();
        self.recall_deferred();
        for executor in world.executors.iter().flatten() {
            let slot = &mut self.slots[executor.state.executor];
            if !slot.may_crash && may_crash(world, executor) {
                (slot.may_crash, slot.steps_per_turn, slot.most_steps_per_turn) = (true, 1, 1);
                self.ack_paths[executor.state.executor] = ack_path(world, executor.state.node);
            }
            self.refresh(world, executor.state.executor, false);
        }
    }

    fn refresh(&mut self, world: &World, executor: ExecutorIx, is_fresh: bool) {
        if self.slots[executor].is_listed || world.executors[executor].is_none() {
            return;
        }
        let readiness = world.readiness(executor, self.now);
        self.timers.update(executor, &readiness, self.now);
        if readiness.work.is_some() {
            self.slots[executor].is_listed = true;
            let queue = &mut self.run_queues[self.slots[executor].home];
            let list = if is_fresh { &mut queue.fresh } else { &mut queue.waiting };
            list.push_back(executor);
        }
    }

    fn recall_deferred(&mut self) {
        for executor in self.deferred.drain(..) {
            self.run_queues[self.slots[executor].home].waiting.push_back(executor);
        }
    }

    /// Lists whoever a turn, begun at `began`, has given work to.
    pub fn end_turn(&mut self, world: &mut World, executor: ExecutorIx, steps: u32, began: Micros) {
        let slot = &mut self.slots[executor];
        let thread = slot.home;
        if self.now.saturating_sub(began) > LONGEST_TURN {
            slot.steps_per_turn = (slot.steps_per_turn.min(steps) / 2).max(1);
        } else if steps == slot.steps_per_turn {
            slot.steps_per_turn = (steps * 2).min(slot.most_steps_per_turn);
        }
        self.recall_deferred();
        self.refresh(world, executor, false);
        while let Some(woken) = world.queues.woken.pop() {
            let slot = &mut self.slots[woken];
            if slot.is_unpinned && !slot.is_listed && world.executors[woken].is_some() {
                slot.home = thread;
            }
            self.refresh(world, woken, true);
        }
    }

    pub fn has_work_for(&self, thread: usize) -> bool {
        self.run_queues[thread].len() > 0
    }

    pub fn has_unpinned(&self) -> bool {
        self.run_queues.iter().any(|queue| self.unpinned_in(queue).is_some())
    }

    /// The position in a run queue, `waiting` first, of an executor that any thread may take at once.
    fn unpinned_in(&self, queue: &RunQueue) -> Option<usize> {
        let listed = queue.waiting.iter().chain(&queue.fresh);
        listed.take(UNPINNED_SEARCH).position(|&executor| self.slots[executor].is_unpinned)
    }

    fn take_unpinned(&mut self) -> Option<ExecutorIx> {
        let mut run_queues = self.run_queues.iter().enumerate();
        let (thread, at) =
            run_queues.find_map(|(thread, queue)| Some((thread, self.unpinned_in(queue)?)))?;
        let queue = &mut self.run_queues[thread];
        queue.waiting.remove(at).or_else(|| queue.fresh.remove(at - queue.waiting.len()))
    }

    pub fn has_work(&self) -> bool {
        self.run_queues.iter().any(|queue| queue.len() > 0)
    }

    /// The next turn of `thread`: one of its own executors, an unpinned one or, if it may, any.
    pub fn pick(&mut self, world: &World, thread: usize, may_steal: bool) -> Option<Pick> {
        while let Some(executor) = self.timers.pop_due(self.now) {
            self.refresh(world, executor, false);
        }
        loop {
            let executor = match self.run_queues[thread].pop().or_else(|| self.take_unpinned()) {
                Some(own) => own,
                None if may_steal => {
                    self.run_queues.iter_mut().max_by_key(|queue| queue.len())?.pop()?
                }
                None => return None,
            };
            let Some(room) = self.room_for(world, executor) else {
                self.deferred.push(executor);
                continue;
            };
            let readiness = world.readiness(executor, self.now);
            self.timers.update(executor, &readiness, self.now);
            let slot = &mut self.slots[executor];
            slot.is_listed = false;
            if let Some(work) = readiness.work {
                slot.home = thread;
                // Each running sender takes a share of the room, so together they do not overflow.
                let messages = (room / self.run_queues.len()).min(MESSAGES_PER_TURN);
                let most_steps = if work == Work::Poll { POLLS_PER_TURN } else { u32::MAX };
                let quota = Quota { steps: slot.steps_per_turn.min(most_steps), messages };
                return Some(Pick { executor, work, quota });
            }
            // Its work was taken away while it was listed, and others may be waiting for that.
            self.recall_deferred();
        }
    }

    /// The room in the fullest queue that an executor sends to, or `None` if it should wait.
    fn room_for(&self, world: &World, sender: ExecutorIx) -> Option<usize> {
        let (plan, node) = (world.plan(), world.plan().executors[sender].node);
        if !world.env.faults[node].is_empty() && world.fault_counts[node].is_none() {
            return None;
        }
        if self.slots[sender].may_crash && self.has_acks_under_way(world, sender) {
            return None;
        }
        let targets = plan.nodes[node].outputs.iter().map(|&edge| plan.edges[edge].to);
        let ackers =
            world.env.acker_executors.iter().filter(|_| plan.nodes[node].role != Role::Acker);
        let receivers = targets.flat_map(|target| plan.nodes[target].executors.clone());
        let mut room = usize::MAX;
        for receiver in receivers.chain(ackers.copied()) {
            let (queued, slot) = (world.queue_len(receiver), &self.slots[receiver]);
            let is_crowded = queued >= CROWDED_QUEUE && slot.steps_per_turn >= FAST_STEPS_PER_TURN;
            if is_crowded
                && self.is_active(world, receiver)
                && slot.depth > self.slots[sender].depth
            {
                return None;
            }
            room = room.min(plan.policy.queue_capacity.saturating_sub(queued));
        }
        Some(room)
    }

    fn is_active(&self, world: &World, executor: ExecutorIx) -> bool {
        self.slots[executor].is_listed || world.executors[executor].is_none()
    }

    fn has_acks_under_way(&self, world: &World, sender: ExecutorIx) -> bool {
        self.ack_paths[sender].iter().any(|&other| {
            let slot = &self.slots[other];
            // A spout that may crash waits for the sender instead.
            let goes_first = match world.plan().nodes[world.plan().executors[other].node].role {
                Role::Spout => !slot.may_crash && world.queue_len(other) > 0,
                _ => slot.depth > self.slots[sender].depth,
            };
            goes_first && self.is_active(world, other)
        })
    }
}

/// Whether an executor has brought its worker down before, or is planned to. It then goes step by
/// step, each after the acks of the last have reached their spout. Otherwise a crash would destroy
/// the acks of a whole batch, or of all that it did while another thread had no core.
fn may_crash(world: &World, executor: &Executor) -> bool {
    let mut faults = world.env.faults[executor.state.node].iter();
    faults.any(|&fault| world.setup().faults[fault].action == FaultAction::Crash)
        || executor.state.tasks.iter().any(|task| task.error.is_some())
}

/// The executors downstream of a node, and those of all ackers and spouts.
fn ack_path(world: &World, node: NodeIx) -> Vec<ExecutorIx> {
    let (plan, mut nodes, mut next) = (world.plan(), IndexSet::from([node]), 0);
    while let Some(&node) = nodes.get_index(next) {
        nodes.extend(plan.nodes[node].outputs.iter().map(|&edge| plan.edges[edge].to));
        next += 1;
    }
    nodes.extend(
        plan.nodes.ixs().filter(|&it| matches!(plan.nodes[it].role, Role::Spout | Role::Acker)),
    );
    nodes.into_iter().flat_map(|node| plan.nodes[node].executors.clone()).collect()
}

/// Spouts and ackers have tables of pending messages, and a bolt that is fed by key has its keys.
fn is_unpinned(plan: &Plan, node: NodeIx) -> bool {
    let is_keyed = |&edge: &EdgeIx| {
        let partitioner = &plan.edges[edge].partitioner;
        matches!(partitioner, Partitioner::Hash { .. } | Partitioner::PartialKey { .. })
    };
    let node = &plan.nodes[node];
    !matches!(node.role, Role::Spout | Role::Acker) && !node.inputs.iter().any(is_keyed)
}

/// A number for each node that rises along every edge outside a cycle. Ackers are last.
fn depths(plan: &Plan) -> Vec<usize> {
    let mut graph = petgraph::graph::DiGraph::<(), ()>::new();
    let nodes: Vec<_> = plan.nodes.iter().map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(plan.edges.iter().map(|edge| (nodes[edge.from], nodes[edge.to])));
    let mut depths = vec![usize::MAX; nodes.len()];
    for (depth, group) in petgraph::algo::kosaraju_scc(&graph).iter().rev().enumerate() {
        let nodes = group.iter().map(|node| NodeIx::new(node.index()));
        nodes.filter(|&it| plan.nodes[it].role != Role::Acker).for_each(|it| depths[it] = depth);
    }
    depths
}
