//! Picks the tasks that get an emit. Each sending executor has its own grouping state.

use std::sync::Arc;

use super::environment::Environment;
use super::executor::{Instance, guarded};
use super::load_aware::LoadAwareShuffle;
use super::turn_buffers::TurnBuffers;
use super::{Answer, Random};
use crate::plan::{EdgeIx, ExecutorIx, IxRange, KeyHash, Partitioner, TaskIx};
use crate::topology::{Capabilities, CustomStreamGrouping, GatheredEmit, TaskId, Value};

/// One copy of an emit.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Recipient {
    pub edge: EdgeIx,
    pub task: TaskIx,
}

/// An edge as one executor sees it.
#[derive(Clone)]
pub(super) struct Route {
    pub edge: EdgeIx,
    pub first_task: TaskIx,
    pub tasks: usize,
    pub choice: Choice,
}

#[derive(Clone)]
#[repr(u8)]
pub(super) enum Choice {
    /// Storm's default shuffle.
    LoadAware(LoadAwareShuffle),
    /// Hashes the values at the positions in `key`.
    Hash { key: Vec<usize>, hash: KeyHash },
    /// Goes round `order`, or round all targets.
    Cycle { order: Option<Arc<[u32]>>, next: usize },
    /// JStorm's shuffle and none groupings while it batches.
    PerBatch(Box<PerBatch>),
    /// Always the target at this position.
    Fixed(usize),
    /// Any target, drawn anew for each emit.
    Random(Random),
    /// Of the key's two targets, the one that has been `sent` fewer tuples.
    PartialKey { key: Vec<usize>, hash: KeyHash, sent: Vec<u64> },
    /// Every target.
    All,
    /// The task that the emit names.
    Direct,
    /// Asks user code.
    Custom { grouping: Instance<dyn CustomStreamGrouping>, capabilities: Capabilities },
    /// Every emit fails with this message.
    Broken(String),
}

/// Sends each batch of emits to one target: the next in `order`, or a `random` one.
#[derive(Clone)]
pub(super) struct PerBatch {
    order: Vec<u32>,
    random: Option<Random>,
    at: usize,
    size: usize,
    /// How many more emits the current batch takes.
    room: usize,
}

impl PerBatch {
    #[inline(never)]
    fn choose(&mut self) -> usize {
        if self.room == 0 {
            let (next, targets) = (self.at + 1, self.order.len());
            self.at = self.random.as_mut().map_or(next % targets, |random| random.below(targets));
            self.room = self.size;
        }
        self.room -= 1;
        self.order[self.at] as usize
    }
}

/// The routes of an executor, for each stream of its node; a relay has one list for all.
pub(super) fn routes(env: &Environment, from: ExecutorIx, random: &mut Random) -> Vec<Vec<Route>> {
    let node = &env.plan.nodes[env.plan.executors[from].node];
    let mut by_stream = vec![Vec::new(); node.streams.len().max(1)];
    for &edge in &node.outputs {
        let planned = &env.plan.edges[edge];
        let targets = env.plan.nodes[planned.to].tasks.clone();
        if targets.is_empty() {
            continue;
        }
        let choice = Choice::new(env, from, edge, random);
        let own_stream = planned.stream.filter(|stream| node.streams.contains(stream));
        let list = &mut by_stream[own_stream.map_or(0, |stream| stream - node.streams.start)];
        list.push(Route { edge, first_task: targets.start, tasks: targets.len(), choice });
    }
    by_stream
}

impl Choice {
    fn new(env: &Environment, sender: ExecutorIx, edge: EdgeIx, random: &mut Random) -> Self {
        let (plan, edge) = (&env.plan, &env.plan.edges[edge]);
        let (sender, targets) = (&plan.executors[sender], plan.nodes[edge.to].tasks.clone());
        let count = targets.len();
        let local = |wanted: bool| -> Option<Vec<u32>> {
            let is_local = |at: &u32| env.worker_of(targets.start + *at as usize) == sender.worker;
            let search = wanted && plan.workers > 1;
            let local = search.then(|| (0..count as u32).filter(is_local).collect::<Vec<_>>());
            local.filter(|local| (1..count).contains(&local.len()))
        };
        let every_target = || (0..count as u32).collect::<Vec<_>>();
        match &edge.partitioner {
            kind @ (Partitioner::RoundRobin { .. } | Partitioner::Random)
                if let Some(size) = plan.nodes[edge.from].stream_batch() =>
            {
                let is_random = matches!(kind, Partitioner::Random);
                let order = local(!is_random).unwrap_or_else(every_target);
                let at = random.below(order.len());
                let random = is_random.then(|| Random::new(random.bits(), 0));
                Self::PerBatch(Box::new(PerBatch { order, random, at, size, room: 0 }))
            }
            &Partitioner::LoadAware { stays_local } => {
                let local = local(true).map(Arc::from);
                Self::LoadAware(LoadAwareShuffle::new(count, local, stays_local, random))
            }
            Partitioner::Shuffle { prefer_local } => {
                let mut order = local(*prefer_local).unwrap_or_else(every_target);
                random.shuffle(&mut order);
                Self::Cycle { order: Some(order.into()), next: 0 }
            }
            Partitioner::RoundRobin { prefer_local } => {
                let order = local(*prefer_local);
                let next = random.below(order.as_ref().map_or(count, Vec::len));
                Self::Cycle { order: order.map(Arc::from), next }
            }
            Partitioner::Random => Self::Random(Random::new(random.bits(), 0)),
            Partitioner::Hash { key, hash } => Self::Hash { key: key.clone(), hash: *hash },
            Partitioner::PartialKey { key } => {
                let hash = plan.runtime.key_hash();
                Self::PartialKey { key: key.clone(), hash, sent: vec![0; count] }
            }
            Partitioner::All => Self::All,
            Partitioner::Global => Self::Fixed(0),
            Partitioner::Forward => Self::Fixed(plan.tasks[sender.tasks.start].index % count),
            Partitioner::Direct => Self::Direct,
            Partitioner::Custom(custom) => {
                let grouping = Instance(env.runs(custom.capabilities).then(|| (custom.factory)()));
                Self::Custom { grouping, capabilities: custom.capabilities }
            }
            Partitioner::Broken(reason) => Self::Broken(reason.clone()),
        }
    }
}

impl Route {
    /// Whether [`choose`](Self::choose) always answers, for a key that is not null.
    pub fn chooses_by_itself(&self) -> bool {
        !matches!(self.choice, Choice::Direct | Choice::Custom { .. } | Choice::Broken(_))
    }

    /// A flush has sent the sender's batches, so the next emit begins another.
    pub fn end_batch(&mut self) {
        if let Choice::PerBatch(shuffle) = &mut self.choice {
            shuffle.room = 0;
        }
    }

    pub fn refuses_null(&self) -> bool {
        matches!(self.choice, Choice::Hash { hash: KeyHash::JStorm, .. })
    }

    /// How many tasks get each emit, if it [chooses by itself](Self::chooses_by_itself).
    #[inline]
    pub fn copies(&self) -> usize {
        if matches!(self.choice, Choice::All) { self.tasks } else { 1 }
    }

    /// Writes the recipients of each emit to the start of its `stride` places in `recipients`.
    #[inline(never)]
    pub fn choose_many(
        &mut self,
        emits: &[GatheredEmit],
        recipients: &mut [Recipient],
        stride: usize,
    ) {
        let (edge, first_task, tasks) = (self.edge, self.first_task, self.tasks);
        let recipient = |index: usize| Recipient { edge, task: first_task + index };
        let places = (0..).step_by(stride).zip(emits);
        // Storm's two usual groupings have loops of their own.
        match &mut self.choice {
            Choice::LoadAware(shuffle) => {
                shuffle.choose_many(emits.len(), |at, index| {
                    recipients[at * stride] = recipient(index)
                });
            }
            &mut Choice::Hash { ref key, hash } if let [field] = key[..] => {
                for (at, emit) in places {
                    recipients[at] =
                        recipient(hash.place_one(emit.values[field].java_hash(), tasks));
                }
            }
            _ => {
                for (at, emit) in places {
                    let chosen = self.choose(&emit.values).unwrap_or_default();
                    (at..).zip(chosen).for_each(|(at, task)| recipients[at] = self.recipient(task));
                }
            }
        }
    }

    /// The tasks that get an emit; `None` where user code decides, or the runtime would throw.
    fn choose(&mut self, values: &[Value]) -> Option<IxRange<TaskIx>> {
        let index = match &mut self.choice {
            Choice::LoadAware(shuffle) => shuffle.choose(),
            Choice::Hash { key, hash } => hash.place(values, key, self.tasks)?,
            Choice::Cycle { order, next } => {
                let (at, lap) = (*next, order.as_ref().map_or(self.tasks, |order| order.len()));
                *next = if at + 1 == lap { 0 } else { at + 1 };
                order.as_ref().map_or(at, |order| order[at] as usize)
            }
            Choice::PerBatch(shuffle) => shuffle.choose(),
            Choice::Fixed(index) => *index,
            Choice::Random(random) => random.below(self.tasks),
            Choice::PartialKey { key, hash, sent } => {
                let [first, second] = hash.partial_key_candidates(values, key, self.tasks);
                let index = if sent[second] < sent[first] { second } else { first };
                sent[index] += 1;
                index
            }
            Choice::All => return Some(self.targets()),
            _ => return None,
        };
        Some(IxRange::new(self.first_task + index, 1))
    }

    fn targets(&self) -> IxRange<TaskIx> {
        IxRange::new(self.first_task, self.tasks)
    }

    fn recipient(&self, task: TaskIx) -> Recipient {
        Recipient { edge: self.edge, task }
    }

    /// Adds this edge's recipients to `out.recipients`, or says what the runtime would throw.
    #[inline(always)]
    pub fn list_recipients(
        &mut self,
        env: &Environment,
        sender: TaskIx,
        values: &[Value],
        out: &mut TurnBuffers,
    ) -> Result<(), String> {
        if let Some(tasks) = self.choose(values) {
            tasks.for_each(|task| out.recipients.push(self.recipient(task)));
            return Ok(());
        }
        self.list_by_user_code(env, sender, values, out)
    }

    #[inline(never)]
    fn list_by_user_code(
        &mut self,
        env: &Environment,
        sender: TaskIx,
        values: &[Value],
        out: &mut TurnBuffers,
    ) -> Result<(), String> {
        let bolt = &env.plan.nodes[env.plan.edges[self.edge].to].name;
        let addresses = &env.addresses[self.targets()];
        let (grouping, capabilities) = match &mut self.choice {
            Choice::Custom { grouping, capabilities } => (grouping, capabilities),
            Choice::Direct => {
                return Err(format!(
                    "`{bolt}` has a direct grouping on this stream: use emit_direct"
                ));
            }
            Choice::Broken(reason) => return Err(reason.clone()),
            _ => {
                let runtime = env.plan.runtime;
                return Err(format!("the key for `{bolt}` is null, which {runtime} cannot hash"));
            }
        };
        let source_task = env.addresses[sender].id;
        let targets: Vec<TaskId> = addresses.iter().map(|address| address.id).collect();
        let chosen = match &mut grouping.0 {
            Some(grouping) => guarded(|| grouping.choose_tasks(source_task, values, &targets)),
            None => match out.playback.pop_front() {
                Some(Answer::Chose(chosen)) => chosen,
                _ => {
                    out.playback_failed = true;
                    Ok(Vec::new())
                }
            },
        };
        if env.records(*capabilities) {
            out.record(Answer::Chose(chosen.clone()));
        }
        let failure = |error| format!("the custom grouping into `{bolt}` failed: {error}");
        for id in chosen.map_err(failure)? {
            let stranger =
                || failure(format!("it chose task {id}, which is not among {targets:?}"));
            out.recipients.push(self.find(env, id).ok_or_else(stranger)?);
        }
        Ok(())
    }

    /// The target with this task id.
    pub fn find(&self, env: &Environment, id: TaskId) -> Option<Recipient> {
        let addresses = &env.addresses[self.targets()];
        let index = addresses.binary_search_by_key(&id, |address| address.id).ok()?;
        Some(self.recipient(self.first_task + index))
    }
}
