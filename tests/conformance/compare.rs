//! Holds a simulated run against a recording.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::product::{Run, Simulation};
use crate::recording::{Channel, Recording, Route, Status};

/// What is compared must hold under any schedule, so each case runs under several.
const SEEDS: [u64; 2] = [0, 1];
/// The real clusters ran on the wall clock. A rotation more or less is 3 s at the least.
const CLOCK_TOLERANCE_MS: f64 = 2000.0;
/// Four standard deviations of a fair draw, for the 100 or more tuples that a random case sends.
const RANDOM_TOLERANCE: f64 = 0.4;

/// How much of what the bolts received repeats from run to run. Task ids, the plan, errors and each
/// spout's emits, acks, fails and timeouts are always compared exactly.
#[derive(Clone, Copy)]
pub enum Match {
    /// Every task gets the same tuples from every sender, in the same order.
    Exact,
    /// `Exact`, and the run ends when the real spout heard its last answer.
    Timed,
    /// Every bolt gets the same tuples from every stream, on any of its tasks.
    Totals,
    /// `Totals`, and the tasks' shares have the same sizes.
    Shares,
    /// `Totals`, and each tuple lands on the task with the same index in its bolt.
    Keys,
    /// `Totals`, and each sender reaches the same tasks, about equally often.
    Random,
    /// A known difference, which `docs/fidelity.md` lists until it is gone.
    Differs,
    /// Both refuse the topology, and stormglass's reason contains this.
    Refused(&'static str),
}

/// A runtime, and the real system whose recording it must match.
pub struct Check {
    pub runtime: &'static str,
    pub system: &'static str,
    pub how: Match,
}

impl Check {
    pub fn run(&self, case: &str) {
        println!("{case} on {}, against the recording of {}", self.runtime, self.system);
        let real = Recording::read(case, self.system);
        let simulation = Simulation { case, runtime: self.runtime };
        if let Match::Refused(reason) = self.how {
            assert_eq!(real.status, Status::Refused);
            let refusal = simulation.refusal();
            assert!(refusal.contains(reason), "refused for another reason: {refusal}");
            return;
        }
        assert_ne!(real.status, Status::Refused);
        // flink2 has no real counterpart, so only what reaches its bolts can be compared.
        let is_counterpart = self.runtime == self.system;
        let plan = simulation.plan();
        if is_counterpart {
            same_plan(&plan, &real);
        }
        if let Match::Differs = self.how {
            return still_differs(&simulation.run(0), &real);
        }
        for seed in SEEDS {
            println!("  seed {seed}");
            let run = simulation.run(seed);
            same_errors(&run, &real);
            if !real.errors.is_empty() {
                continue;
            }
            if is_counterpart {
                same_messages(&run, &real);
            } else {
                senders_are_true(&run, &plan);
            }
            self.same_deliveries(&run, &plan, &real);
        }
    }

    fn same_deliveries(&self, run: &Run, plan: &Value, real: &Recording) {
        let (ours, theirs) = (&run.channels(), &real.channels);
        assert_eq!(totals(ours), totals(theirs), "tuples by bolt and stream");
        match self.how {
            Match::Exact => assert_eq!(sequences(ours), sequences(theirs), "tuples by task"),
            Match::Timed => {
                assert_eq!(sequences(ours), sequences(theirs), "tuples by task");
                same_end(run, real);
            }
            Match::Shares => assert_eq!(shares(ours), shares(theirs), "the tasks' shares"),
            Match::Keys => assert_eq!(
                by_task_index(ours, &plan["task_to_component"]),
                by_task_index(theirs, &real.task_to_component),
                "tuples by task index"
            ),
            Match::Random => {
                assert!(sequences(ours).keys().eq(sequences(theirs).keys()), "other tasks reached");
                roughly_even(ours);
                roughly_even(theirs);
            }
            Match::Totals | Match::Differs | Match::Refused(_) => {}
        }
    }
}

fn same_plan(plan: &Value, real: &Recording) {
    assert_eq!(plan["task_to_component"], real.task_to_component, "task ids");
    if let Some(nodes) = &real.nodes {
        assert_eq!(&plan["nodes"], nodes, "Flink's plan");
        return;
    }
    let groups = |key| serde_json::from_value::<Vec<Vec<i64>>>(plan[key].clone()).expect(key);
    let component = |task: &i64| real.task_to_component[task.to_string()].as_str();
    // Only the user's tasks can report their thread.
    let is_users = |task: &i64| component(task).is_some_and(|id| !id.starts_with("__"));
    let executors = task_sets(&groups("executors"), is_users);
    assert_eq!(executors, task_sets(&real.executors, is_users), "executors");
    let is_simulated = |task: &i64| component(task).is_some_and(|id| id != "__topology_master");
    let workers = task_sets(&groups("workers"), is_simulated);
    assert_eq!(workers, task_sets(&real.workers, is_simulated), "workers");
}

fn task_sets(groups: &[Vec<i64>], keep: impl Fn(&i64) -> bool) -> BTreeSet<BTreeSet<i64>> {
    let kept = |group: &Vec<i64>| group.iter().copied().filter(&keep).collect::<BTreeSet<_>>();
    groups.iter().map(kept).filter(|group| !group.is_empty()).collect()
}

fn same_errors(run: &Run, real: &Recording) {
    let errors = run.findings.iter().filter(|finding| finding.code == "component-error");
    let ours: BTreeSet<_> = errors.filter_map(|finding| finding.component.as_ref()).collect();
    assert_eq!(ours, real.errors.keys().collect(), "components that threw");
    if real.status != Status::Error {
        assert_eq!(run.status == "crashed", real.status == Status::Crashed, "{}", run.status);
    }
}

fn same_messages(run: &Run, real: &Recording) {
    if real.status == Status::Drained {
        assert_eq!(run.status, "drained");
    }
    for (id, spout) in &real.spouts {
        assert_eq!(run.components[id], spout.messages, "messages of spout {id}");
    }
}

fn still_differs(run: &Run, real: &Recording) {
    let agrees = totals(&run.channels()) == totals(&real.channels)
        && real.spouts.iter().all(|(id, spout)| run.components[id] == spout.messages);
    assert!(!agrees, "this now matches the real system: compare it, and mark it as checked");
}

fn same_end(run: &Run, real: &Recording) {
    let end = real.spouts.values().map(|spout| spout.last_answer_ms).fold(0.0, f64::max);
    let ours = run.time_ms;
    assert!((ours - end).abs() < CLOCK_TOLERANCE_MS, "ended at {ours} ms, really at {end} ms");
}

fn senders_are_true(run: &Run, plan: &Value) {
    for Channel { route, .. } in run.channels() {
        let owner = &plan["task_to_component"][route.source_task.to_string()];
        assert_eq!(owner, &route.component, "the sender of {route:?}");
    }
}

fn sequences(channels: &[Channel]) -> BTreeMap<&Route, Vec<String>> {
    channels.iter().map(|channel| (&channel.route, texts(channel).collect())).collect()
}

fn totals(channels: &[Channel]) -> BTreeMap<[&str; 3], Vec<String>> {
    let mut totals: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for channel in channels {
        let key = [&*channel.bolt, &channel.route.component, &channel.route.stream];
        totals.entry(key).or_default().extend(texts(channel));
    }
    totals.values_mut().for_each(|tuples| tuples.sort());
    totals
}

fn by_task_index<'a>(
    channels: &'a [Channel],
    task_to_component: &Value,
) -> BTreeMap<(&'a str, usize), Vec<String>> {
    let index = |Channel { bolt, route, .. }: &Channel| {
        (1..route.task).filter(|task| task_to_component[task.to_string()] == *bolt).count()
    };
    channels.iter().map(|it| ((&*it.bolt, index(it)), texts(it).collect())).collect()
}

/// A bolt and a tuple count for each task that received anything.
fn shares(channels: &[Channel]) -> Vec<(&str, usize)> {
    let mut counts = BTreeMap::new();
    for channel in channels {
        *counts.entry((&*channel.bolt, channel.route.task)).or_default() += channel.tuples.len();
    }
    let mut shares: Vec<_> = counts.into_iter().map(|((bolt, _), count)| (bolt, count)).collect();
    shares.sort_unstable();
    shares
}

fn roughly_even(channels: &[Channel]) {
    let mut by_sender: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for Channel { bolt, route, tuples } in channels {
        by_sender.entry((bolt, route.source_task)).or_default().push(tuples.len() as f64);
    }
    for (sender, counts) in by_sender {
        let share = counts.iter().sum::<f64>() / counts.len() as f64;
        let is_near = |count: &f64| (count - share).abs() <= share * RANDOM_TOLERANCE;
        assert!(counts.iter().all(is_near), "{sender:?} dealt {counts:?}");
    }
}

/// Tuples as text that sorts, with map keys in one order.
fn texts(channel: &Channel) -> impl Iterator<Item = String> {
    channel.tuples.iter().cloned().map(|mut tuple| {
        tuple.sort_all_objects();
        tuple.to_string()
    })
}
