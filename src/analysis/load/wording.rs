//! A bottleneck and its cure in words, the same in every command and in the debugger.

use super::bottleneck::LEAST_TUPLES;
use super::{Bottleneck, Cause, Load};
use crate::analysis::show::{self, counted, percent, rate};
use crate::plan::{NodeIx, Plan};
use crate::topology::keys::{ACKER_EXECUTORS, DISABLE_LOAD_AWARE, MAX_SPOUT_PENDING, WORKERS};

/// The share of their time that executors should be busy at most, to have room for a burst.
const COMFORTABLE: f64 = 0.8;

impl Bottleneck {
    /// What is wrong, as a sentence.
    pub fn problem(&self, plan: &Plan, load: &Load) -> String {
        let (node, own) = (&plan.nodes[self.node], &load.nodes[self.node]);
        let (name, busy) = (&node.name, percent(own.busy.unwrap_or(1.0)));
        let spout = own.spout.unwrap_or_default();
        let passes = match spout.offered {
            Some(offered) => format!("{} of {}/s", rate(spout.achieved), rate(offered)),
            None => format!("{}/s", rate(spout.achieved)),
        };
        match &self.cause {
            Cause::Executors { wanted } => {
                let of = wanted.map(|it| format!(" of {}", rate(it))).unwrap_or_default();
                format!("`{name}` is {busy} busy, and manages {}{of}/s.", rate(own.rate))
            }
            Cause::HotKey { key, share } => format!(
                "The hot key {} is {} of the input of `{name}`, more than one executor can take.",
                show::key(key),
                percent(*share)
            ),
            Cause::Uneven { task, share } => format!(
                "{} is {busy} busy with {} of the input, among {}.",
                show::task(plan, *task),
                percent(*share),
                counted(node.executors.len(), "executor")
            ),
            Cause::GlobalGrouping => {
                format!("A global grouping sends to one task of `{name}`, which is {busy} busy.")
            }
            Cause::AllGrouping => {
                format!(
                    "An all grouping gives each task of `{name}` every tuple: it is {busy} busy."
                )
            }
            Cause::PendingLimit => format!(
                "`{name}` waits at its pending limit of {}, and gets {passes} through.",
                show::count(node.max_pending.unwrap_or(0) as u64)
            ),
            Cause::Acker => {
                format!("The acker is {busy} busy, with {} messages/s.", rate(own.rate))
            }
            Cause::Cores { cores, needed } => format!(
                "A worker is out of cores: the work needs {} in all, on {} with {cores}.",
                rate(*needed),
                counted(plan.workers, "worker")
            ),
            Cause::Failures => {
                format!(
                    "{} messages/s of `{name}` fail, and {passes} get through.",
                    rate(spout.failed)
                )
            }
            Cause::Stopped => {
                format!("`{name}` gets {passes} through, with no executor overloaded.")
            }
        }
    }

    /// What would mend it, as a sentence.
    pub fn remedy(&self, plan: &Plan, load: &Load) -> String {
        let first = self.cure.first().map_or(0, |it| it.value);
        let now = plan.nodes[self.node].executors.len();
        let remedy = match self.cause {
            Cause::Executors { .. } if self.cure.is_empty() => {
                "The translation adds it, with a parallelism that no setting changes".into()
            }
            Cause::Executors { wanted: Some(_) } => {
                format!("It needs {first} executors, not {now}")
            }
            Cause::Executors { wanted: None } => {
                let each = load.nodes[self.node].rate / now as f64;
                format!("Each executor beyond its {now} adds {}/s", rate(each))
            }
            Cause::HotKey { .. } => {
                "More executors would not help: group by a finer key, or use `partial_key`".into()
            }
            Cause::Uneven { .. } => match self.cure.first() {
                Some(it) if it.key == DISABLE_LOAD_AWARE => {
                    format!("The shuffle prefers its own worker: set {DISABLE_LOAD_AWARE}")
                }
                Some(_) => "Its keys hash unevenly: try another parallelism, or a finer key".into(),
                None => {
                    "More executors may not help: choose a grouping that spreads its input".into()
                }
            },
            Cause::GlobalGrouping => {
                "More executors would not help: combine tuples upstream, or group by a key".into()
            }
            Cause::AllGrouping => {
                "More executors would not help: shuffle, or group by a key".into()
            }
            Cause::PendingLimit => format!("Raise {MAX_SPOUT_PENDING} to {}", show::count(first)),
            Cause::Acker => format!("Raise {ACKER_EXECUTORS} to {first}"),
            Cause::Cores { .. } => format!("Raise {WORKERS} to {first}, or give each more cores"),
            Cause::Failures => "More executors would not help: see why they fail".into(),
            Cause::Stopped => "See what stops it: a fault, a dead worker or a missing ack".into(),
        };
        let others = self.cure.iter().skip(1).filter_map(|it| {
            let ackers = (it.key == ACKER_EXECUTORS).then(|| "the acker".to_owned());
            let name = it.key.strip_suffix(".parallelism").map(|id| format!("`{id}`"));
            Some(format!("{} {}", name.or(ackers)?, it.value))
        });
        match show::list(others) {
            none if none.is_empty() => remedy + ".",
            others => format!("{remedy}; then give {others} executors."),
        }
    }
}

impl Load {
    /// The executors that keep a node's work within a comfortable share of their time.
    pub fn comfortable_executors(&self, node: NodeIx) -> (u64, String) {
        ((self.nodes[node].need / COMFORTABLE).ceil().max(1.0) as u64, percent(COMFORTABLE))
    }

    /// For a topology without a bottleneck: which bolt is nearest to being one, as a sentence.
    /// `None` if too few tuples took any time.
    pub fn headroom(&self, plan: &Plan) -> Option<String> {
        let seconds = (self.to - self.from) as f64 / 1e6;
        let bolts =
            plan.nodes.ixs().zip(&self.nodes).filter(|(_, it)| it.is_timed && it.spout.is_none());
        let busy = bolts.filter_map(|(at, it)| Some((at, it.busy.filter(|&it| it > 0.0)?)));
        let (at, busy) = busy.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let ((roomy, _), node) = (self.comfortable_executors(at), &plan.nodes[at]);
        let outlook = match self.achieved() {
            _ if roomy > node.executors.len() as u64 => {
                format!("; {roomy} executors would leave room")
            }
            0.0 => String::new(),
            _ if busy >= 0.95 => String::new(),
            achieved => format!(", and full at about {}/s", rate(achieved / busy)),
        };
        let sentence = format!("`{}` is the busiest at {}{outlook}.", node.name, percent(busy));
        (self.nodes[at].rate * seconds >= LEAST_TUPLES).then_some(sentence)
    }

    /// Names the bolts that took tuples in no time, if there are any, as a sentence.
    pub fn caveat(&self, plan: &Plan) -> Option<String> {
        let bolts =
            plan.topology.components.iter().zip(&self.nodes).filter(|(it, _)| !it.is_spout());
        let untimed = Vec::from_iter(bolts.clone().filter(|(_, it)| !it.is_timed && it.rate > 0.0));
        let names = show::names(untimed.iter().map(|(it, _)| &it.id));
        match untimed.len() {
            _ if bolts.clone().all(|(_, it)| !it.is_timed) => Some(
                "No bolt has a `latency`, so these figures say nothing about a real cluster."
                    .into(),
            ),
            0 => None,
            1 => Some(format!("{names} has no `latency`, so its figures mean nothing.")),
            _ => Some(format!("{names} have no `latency`, so their figures mean nothing.")),
        }
    }
}
