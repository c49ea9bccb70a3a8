//! Which bolts keep state, found by looking into their tasks during a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::analysis::show;
use crate::engine::{Event, EventKinds, Observer, Slice, Status, Step};
use crate::plan::{NodeIx, Plan, Role, TaskIx};
use crate::runner::{Runner, Schedule, is_interrupted};
use crate::topology::{Finding, FindingCode, Value};

/// A bolt that has kept nothing for so many steps is taken to keep nothing.
const MOST_STEPS: u64 = 200_000;
/// A task is looked into after each of its first inputs, and then ever more seldom.
const FIRST_INPUTS: u64 = 16;
/// Under these keys, the JVM host shows the `KeyValueState` of a stateful bolt, and a task's metrics.
const STORMS_STATE: &str = "(state)";
const METRICS: &str = "(metrics)";

/// A bolt that was seen to remember something.
#[derive(Clone, Debug)]
pub(crate) struct KeptState {
    pub bolt: String,
    /// A clause, such as "task 3 held … after 1 tuple".
    pub evidence: String,
    /// Whether Flink's checkpoints would hold it.
    pub can_be_checkpointed: bool,
}

impl KeptState {
    /// `None` if the job's checkpoints hold it.
    pub(super) fn finding(&self, has_checkpoints: bool) -> Option<Finding> {
        let (fate, remedy) = match (has_checkpoints, self.can_be_checkpointed) {
            (true, true) => return None,
            (false, true) => (
                "The job takes no checkpoints, so an error anywhere loses that",
                "Use `flink2` with `--guarantee at-least-once`, or Flink's keyed state.",
            ),
            (_, false) => (
                "No checkpoint holds a bolt's own fields, so an error anywhere in the job loses that",
                "Move it into Flink's keyed state, or into the `KeyValueState` of a stateful bolt.",
            ),
        };
        let message = format!("`{}` keeps state: {}. {fate}.", self.bolt, self.evidence);
        Some(Finding::new(FindingCode::FlinkStateLost, &self.bolt, message, remedy))
    }
}

/// Runs seed 0 once more. An outside program shows nothing of its state.
pub(crate) fn kept_states(runner: &Runner) -> Vec<KeptState> {
    let (plan, mut world) = (&runner.plan, runner.world());
    let may_show = |at: NodeIx| {
        let bolt = plan.component(at).filter(|_| plan.nodes[at].role == Role::Bolt);
        bolt.is_some_and(|it| it.capabilities.is_on_run_clock)
    };
    let mut watch = Watch {
        plan: Arc::clone(plan),
        is_open: plan.nodes.ixs().map(may_show).collect(),
        inputs: vec![0; plan.tasks.len()],
        due: Vec::new(),
    };
    if !watch.is_open.contains(&true) {
        return Vec::new();
    }
    world.start(&mut ());
    let at_start = |task: TaskIx| world.state(task).filter(|_| may_show(plan.tasks[task].node));
    let mut before: Vec<Option<Value>> = plan.tasks.ixs().map(at_start).collect();
    let (mut driver, mut kept) = (Schedule::uniform(0).driver(), Vec::new());
    while world.steps() < MOST_STEPS && watch.is_open.contains(&true) && !is_interrupted() {
        let slice = Slice { steps: Some(MOST_STEPS - world.steps()), wall: None };
        driver.run(&mut world, &mut watch, slice);
        if world.status().is_some() || !world.can_continue() {
            break;
        }
        for task in std::mem::take(&mut watch.due) {
            let node = plan.tasks[task].node;
            let now = watch.is_open[node].then(|| world.state(task)).flatten();
            let inputs = watch.inputs[task];
            let seen = look(plan, task, [before[task].as_ref(), now.as_ref()], inputs);
            if let Some(state) = seen.filter(|_| watch.is_open[node]) {
                watch.is_open[node] = false;
                kept.push((node, state));
            }
            before[task] = now;
        }
    }
    world.finish(Status::Interrupted, &mut ());
    kept.sort_by_key(|(node, _)| *node);
    kept.into_iter().map(|(_, state)| state).collect()
}

/// `then` and `now` are what the task showed at the last look and at this one.
fn look(
    plan: &Plan,
    task: TaskIx,
    [then, now]: [Option<&Value>; 2],
    inputs: u64,
) -> Option<KeptState> {
    let bolt = plan.component(plan.tasks[task].node)?;
    // A Java bolt shows no fields while it prepares, and may set some up on first use.
    let is_java = bolt.capabilities.is_hosted;
    let changed = match (then, now) {
        (Some(Value::Map(then)), Some(Value::Map(now))) => {
            let mut changed = BTreeMap::clone(now);
            changed.retain(|key, value| match then.get(key) {
                _ if key == METRICS => false,
                None if is_java => false,
                Some(Value::Null) if is_java && inputs == 1 => false,
                earlier => earlier != Some(value),
            });
            (!changed.is_empty()).then(|| Value::Map(changed.into()))
        }
        _ => now.filter(|now| then.is_some_and(|then| then != *now)).cloned(),
    };
    let is_storms = |it: &Value| matches!(it, Value::Map(all) if all.contains_key(STORMS_STATE));
    let can_be_checkpointed =
        bolt.capabilities.is_part_of_trace || changed.as_ref().is_none_or(is_storms);
    let window = || bolt.config.has_window_length().then(|| "a window".to_owned());
    let held = changed.as_ref().map(show::value).or_else(window)?;
    let (id, inputs) = (plan.tasks[task].id?, show::counted(inputs, "input"));
    let evidence = format!("task {id} held {held} after {inputs}");
    Some(KeptState { bolt: bolt.id.clone(), evidence, can_be_checkpointed })
}

/// Pauses the run whenever a task is to be looked into.
struct Watch {
    plan: Arc<Plan>,
    /// By node: whether it may yet show some state.
    is_open: Vec<bool>,
    /// By task, ticks included.
    inputs: Vec<u64>,
    due: Vec<TaskIx>,
}

impl Observer for Watch {
    fn wants(&self) -> EventKinds {
        EventKinds::EXECUTED | EventKinds::OTHER
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            if let &(Event::Executed { task, .. } | Event::Ticked { task, .. }) = event
                && self.is_open[self.plan.tasks[task].node]
            {
                self.inputs[task] += 1;
                // One past a round number, at which a batch may just have been emptied.
                let inputs = self.inputs[task];
                let is_due = inputs <= FIRST_INPUTS || (inputs - 1).is_power_of_two();
                self.due.extend(is_due.then_some(task));
            }
        }
    }

    fn wants_pause(&self) -> bool {
        !self.due.is_empty()
    }
}
