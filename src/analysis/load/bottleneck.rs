//! Which node holds a topology back, why, and what would mend that.

use std::fmt;

use super::demand::{Demand, OFTEN_SHUT, downstream_first, ratio};
use super::figures::{Load, Window};
use crate::plan::{IxRange, NodeIx, Partitioner, Plan, Role, TaskIx};
use crate::topology::{Values, keys};

/// No executor that is less busy than this is a bottleneck.
const BUSY: f64 = 0.9;
/// Where the rate on offer is not known, an executor this busy is one.
const NEVER_IDLE: f64 = 0.98;
/// Work that exceeds what can be done by less than this is taken for a rounding error.
const SLACK: f64 = 1.001;
/// A spout that sends less than this share of what is on offer falls behind.
const KEEPING_UP: f64 = 0.98;
/// Fewer tuples than this say nothing.
pub(super) const LEAST_TUPLES: f64 = 20.0;
/// An executor that gets this many times its share is overloaded by the grouping.
const UNEVEN: f64 = 1.15;
/// A window or a batch may hold all acks back for less.
const LONGEST_SILENCE_SECONDS: f64 = 5.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bottleneck {
    pub node: NodeIx,
    pub cause: Cause,
    /// What should make the whole topology keep up, by arithmetic alone. Empty if no setting would.
    pub cure: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Cause {
    /// It has too few, for the `wanted` rate if that is known.
    Executors {
        wanted: Option<f64>,
    },
    /// One key, with this `share` of the bolt's tuples, is more than its task can take.
    HotKey {
        key: Values,
        share: f64,
    },
    /// There would be enough executors, but this task's gets such a `share` of the tuples.
    Uneven {
        task: TaskIx,
        share: f64,
    },
    GlobalGrouping,
    AllGrouping,
    PendingLimit,
    Acker,
    /// Each worker has so many, and the work needs more in all.
    Cores {
        cores: u32,
        needed: f64,
    },
    /// So many messages fail that too few new ones get through.
    Failures,
    /// The spout sends too little, and no executor or limit is to blame.
    Stopped,
}

/// As `--set` takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub key: String,
    /// A flag is 1.
    pub value: u64,
}

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.key {
            keys::DISABLE_LOAD_AWARE => write!(out, "{}={}", self.key, self.value > 0),
            key => write!(out, "{key}={}", self.value),
        }
    }
}

impl Setting {
    /// The settings that give a node so many executors; none for one that a translation added.
    pub fn of_executors(plan: &Plan, node: NodeIx, executors: u64) -> Vec<Self> {
        let set = |key: String| Self { key, value: executors };
        match plan.component(node) {
            Some(it) => {
                let has_tasks = it.tasks.is_some()
                    || [&it.config, &plan.topology.config]
                        .iter()
                        .any(|it| it.get("topology.tasks").is_some());
                // Storm runs no more executors than tasks, and spreads those evenly only if they divide.
                let tasks = plan.nodes[node].tasks.len() as u64;
                let sets_tasks = has_tasks && !tasks.is_multiple_of(executors);
                let keys = ["parallelism"].into_iter().chain(sets_tasks.then_some("tasks"));
                keys.map(|key| set(format!("{}.{key}", it.id))).collect()
            }
            None if plan.nodes[node].role == Role::Acker => vec![set(keys::ACKER_EXECUTORS.into())],
            None => Vec::new(),
        }
    }

    pub fn of_pending_limit(plan: &Plan, spout: NodeIx, value: u64) -> Self {
        let own =
            plan.component(spout).filter(|it| it.config.get(keys::MAX_SPOUT_PENDING).is_some());
        let prefix = own.map(|it| format!("{}.config.", it.id)).unwrap_or_default();
        Self { key: format!("{prefix}{}", keys::MAX_SPOUT_PENDING), value }
    }
}

impl Load {
    /// The same as an answer to a user: only where a rate and a latency give it a meaning, and
    /// nothing else stands in the way.
    pub fn executors_needed(&self, node: NodeIx) -> Option<u64> {
        let is_futile =
            self.bottleneck.as_ref().is_some_and(|it| it.node == node && it.cure.is_empty());
        (self.nodes[node].is_timed && self.offered().is_some() && !is_futile)
            .then(|| self.least_executors(node))
    }

    /// The fewest executors that can do a node's work, if it is spread evenly.
    pub fn least_executors(&self, node: NodeIx) -> u64 {
        (self.nodes[node].need / SLACK).ceil().max(1.0) as u64
    }
}

/// The executor of a node that gets the most tuples.
struct Hottest {
    task: TaskIx,
    /// Of the node's tuples, and the same less what chance may have added.
    share: f64,
    least_share: f64,
}

struct Judge<'a> {
    plan: &'a Plan,
    window: &'a Window,
    load: &'a Load,
    demands: &'a [Demand],
}

/// It also lowers what untracked spouts have achieved, by what piles up at overloaded nodes.
pub(super) fn find(
    plan: &Plan,
    window: &Window,
    load: &mut Load,
    demands: &[Demand],
) -> Option<Bottleneck> {
    if !load.is_timed() {
        return None;
    }
    let judge = Judge { plan, window, load, demands };
    let overloads = Vec::from_iter(plan.nodes.ixs().map(|node| judge.overload(node)));
    let overloaded = plan.nodes.ixs().filter_map(|node| Some((node, overloads[node]?)));
    let is_never_idle = |node: NodeIx| load.nodes[node].busy >= Some(NEVER_IDLE);
    let worst = overloaded
        .max_by(|a, b| is_never_idle(a.0).cmp(&is_never_idle(b.0)).then(a.1.total_cmp(&b.1)));
    let found = match worst {
        Some((node, _)) => Some((node, judge.cause_at(node))),
        None => plan.nodes.ixs().find_map(|node| Some((node, judge.cause_at_spout(node)?))),
    };
    let bottleneck =
        found.map(|(node, cause)| Bottleneck { cure: judge.cure(node, &cause), node, cause });

    let mut excess = vec![1.0_f64; plan.nodes.len()];
    for node in downstream_first(plan) {
        let own = overloads[node].map_or(1.0, |_| ratio(demands[node].rate, load.nodes[node].rate));
        let fed = plan.nodes[node].outputs.iter().map(|&edge| excess[plan.edges[edge].to]);
        excess[node] = fed.fold(own, f64::max);
        if let Some(spout) = load.nodes[node].spout.as_mut().filter(|it| !it.is_tracked)
            && excess[node] > 1.0
        {
            spout.achieved = spout.achieved.min(demands[node].rate / excess[node]);
        }
    }
    bottleneck
}

impl Judge<'_> {
    /// How many times over a node's busiest executor is asked for all its time, if it cannot keep up.
    fn overload(&self, node: NodeIx) -> Option<f64> {
        let (own, demand) = (&self.load.nodes[node], self.demands[node]);
        let busy = own.busy.filter(|&busy| busy >= BUSY)?;
        let executors = self.plan.nodes[node].executors.len() as f64;
        // Slow calls are few in any window, but a stated latency needs no sample.
        let is_plainly_short = own.is_timed
            && !demand.is_open_ended
            && own.spout.is_none()
            && own.need > 2.0 * executors;
        if !is_plainly_short
            && own.rate * self.window.seconds() + (own.queued as f64) < LEAST_TUPLES
        {
            return None;
        }
        let asked =
            own.need * self.hottest(node).map_or(0.0, |it| it.least_share).max(1.0 / executors);
        let is_overloaded = match own.spout {
            Some(_) => self.is_behind(node),
            None => {
                asked > SLACK || demand.is_gated || (demand.is_open_ended && busy >= NEVER_IDLE)
            }
        };
        is_overloaded.then_some(asked)
    }

    fn is_behind(&self, node: NodeIx) -> bool {
        let (own, seconds) = (&self.load.nodes[node], self.window.seconds());
        own.spout.and_then(|it| Some((it.offered? * seconds, it.failed))).is_some_and(
            |(offered, failed)| {
                offered >= LEAST_TUPLES
                    && (own.rate - failed) * seconds < KEEPING_UP * offered - 2.0
            },
        )
    }

    fn hottest(&self, node: NodeIx) -> Option<Hottest> {
        let (plan, node) = (self.plan, &self.plan.nodes[node]);
        let received = |tasks| self.window.of(tasks).received;
        let executors = node.executors.clone().map(|it| plan.executors[it].tasks.clone());
        let tasks = executors.max_by_key(|tasks| received(tasks.clone()))?;
        let (most, all) = (received(tasks.clone()) as f64, received(node.tasks.clone()) as f64);
        let task = tasks.max_by_key(|&task| received(IxRange::new(task, 1)))?;
        let chance = 3.0 * (most * (1.0 - most / all)).sqrt();
        (all > 0.0).then(|| Hottest { task, share: most / all, least_share: (most - chance) / all })
    }

    fn cause_at(&self, at: NodeIx) -> Cause {
        let (plan, node, own) = (self.plan, &self.plan.nodes[at], &self.load.nodes[at]);
        let (demand, executors) = (self.demands[at], node.executors.len() as f64);
        if node.role == Role::Acker {
            return Cause::Acker;
        }
        let too_few = Cause::Executors { wanted: (!demand.is_open_ended).then_some(demand.rate) };
        let Some(hottest) = self.hottest(at) else { return too_few };
        // Whether this share of the tuples, which cannot be spread, is too much for one executor.
        let is_too_much = |share: f64| match demand.is_open_ended {
            true => share * executors > 1.5,
            false => share * own.need > SLACK,
        };
        let share_of = |is_meant: fn(&Partitioner) -> bool| {
            let rate = |&edge| self.load.edges[edge];
            let meant = node.inputs.iter().filter(|&&edge| is_meant(&plan.edges[edge].partitioner));
            meant.map(rate).sum::<f64>() / node.inputs.iter().map(rate).sum::<f64>()
        };
        let copied = share_of(|it| matches!(it, Partitioner::All));
        let global = share_of(|it| matches!(it, Partitioner::Global));
        if copied > 0.99 || is_too_much(copied / executors) {
            return Cause::AllGrouping;
        } else if global > 0.99 || is_too_much(global) {
            return Cause::GlobalGrouping;
        }
        if let Some((key, of_task)) = self.window.frequent_keys[hottest.task].clone() {
            let received = |tasks| self.window.of(tasks).received as f64;
            let task = IxRange::new(hottest.task, 1);
            let share = of_task * received(task) / received(node.tasks.clone());
            if is_too_much(share) {
                return Cause::HotKey { key, share };
            }
        }
        let would_do = demand.is_open_ended || own.need <= executors * SLACK;
        match would_do
            && hottest.least_share * executors > if demand.is_open_ended { UNEVEN } else { 1.0 }
        {
            true => Cause::Uneven { task: hottest.task, share: hottest.share },
            false => too_few,
        }
    }

    /// Why a spout is held back although no executor is overloaded.
    fn cause_at_spout(&self, node: NodeIx) -> Option<Cause> {
        let (own, seconds) = (&self.load.nodes[node], self.window.seconds());
        let spout = own.spout?;
        let is_gated = spout.gate_shut >= OFTEN_SHUT && spout.achieved * seconds >= LEAST_TUPLES;
        let fails = spout.failed > (1.0 - KEEPING_UP) * own.rate;
        let is_unanswered =
            spout.is_tracked && spout.achieved == 0.0 && seconds >= LONGEST_SILENCE_SECONDS;
        match (self.is_behind(node), spout.offered) {
            (true, _) if fails => Some(Cause::Failures),
            (true, _) | (_, None) if is_gated && !fails => Some(Cause::PendingLimit),
            (true, _) => Some(Cause::Stopped),
            (false, Some(offered)) if is_unanswered && offered * seconds >= LEAST_TUPLES => {
                Some(Cause::Stopped)
            }
            (false, _) => None,
        }
    }

    fn cure(&self, at: NodeIx, cause: &Cause) -> Vec<Setting> {
        let (plan, load) = (self.plan, self.load);
        let executors = |node: NodeIx| plan.nodes[node].executors.len() as u64;
        let has_input = |is_meant: fn(&Partitioner) -> bool| {
            plan.nodes[at].inputs.iter().any(|&edge| is_meant(&plan.edges[edge].partitioner))
        };
        let mut cure = match *cause {
            Cause::PendingLimit => {
                let spout = load.nodes[at].spout.unwrap_or_default();
                // Half as much again, since messages take longer once the bolts are busier.
                let times = spout.offered.map_or(2.0, |it| 1.5 * ratio(it, spout.achieved));
                let limit = plan.nodes[at].max_pending.unwrap_or(1) as f64 * times;
                vec![Setting::of_pending_limit(plan, at, round_up(limit))]
            }
            Cause::Executors { wanted: Some(_) } | Cause::Acker
                if !self.demands[at].is_open_ended =>
            {
                Setting::of_executors(plan, at, load.least_executors(at).max(executors(at) + 1))
            }
            Cause::Executors { .. } | Cause::Acker => {
                Setting::of_executors(plan, at, 2 * executors(at))
            }
            Cause::Uneven { .. }
                if has_input(|it| matches!(it, Partitioner::LoadAware { stays_local: false }))
                    && plan.workers > 1 =>
            {
                vec![Setting { key: keys::DISABLE_LOAD_AWARE.into(), value: 1 }]
            }
            Cause::Uneven { share, .. }
                if has_input(|it| {
                    matches!(it, Partitioner::Hash { .. } | Partitioner::PartialKey { .. })
                }) =>
            {
                let scaled = (executors(at) as f64 * share * load.nodes[at].need).ceil() as u64;
                let wanted = if self.demands[at].is_open_ended { 0 } else { scaled };
                Setting::of_executors(plan, at, wanted.max(executors(at) + 1))
            }
            _ => return Vec::new(),
        };
        let is_next = |&node: &NodeIx| {
            (node != at || *cause == Cause::PendingLimit)
                && executors(node) > 0
                && load.nodes[node].busy.is_some()
                && !self.demands[node].is_open_ended
                && load.least_executors(node) > executors(node)
                && matches!(self.cause_at(node), Cause::Executors { .. } | Cause::Acker)
        };
        if !cure.is_empty() {
            let next = plan.nodes.ixs().filter(is_next);
            cure.extend(
                next.flat_map(|it| Setting::of_executors(plan, it, load.least_executors(it))),
            );
        }
        cure
    }
}

/// To two digits.
fn round_up(number: f64) -> u64 {
    let unit = 10_f64.powf((number.log10().floor() - 1.0).max(0.0));
    ((number / unit).ceil() * unit) as u64
}
