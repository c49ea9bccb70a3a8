//! Picks the events that concern an edge, a task or a message.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::error::Problem;
use super::manifest::{Names, Part};
use crate::engine::{Control, Event, Experiment};
use crate::plan::{NodeIx, StreamIx, TaskIx};
use crate::topology::{RootId, Signal, TupleId, Value};

/// As the user typed it. An event must pass every part that is given.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// `FROM:TO`.
    pub edge: Option<String>,
    /// A task's id, or a component's for all of its tasks.
    pub task: Option<String>,
    /// `ID`, or `SPOUT:ID`.
    pub message: Option<String>,
}

pub(super) struct Filter<'a> {
    names: &'a Names,
    edge: Option<EdgeFilter<'a>>,
    tasks: Option<FxHashSet<TaskIx>>,
    message: Option<MessageFilter<'a>>,
}

/// By component, so that it is the same edge when Flink's maps and merges lie in between.
struct EdgeFilter<'a> {
    from: &'a str,
    to: &'a str,
    unacked: FxHashSet<TupleId>,
}

#[derive(Default)]
struct MessageFilter<'a> {
    spout: Option<&'a str>,
    id: &'a str,
    roots: FxHashSet<RootId>,
    tuples: FxHashSet<TupleId>,
    /// Whether the copies that are being sent belong to the message.
    is_sending: bool,
}

impl<'a> Filter<'a> {
    pub fn new(names: &'a Names, selection: &'a Selection) -> Result<Self, Problem> {
        Ok(Self {
            names,
            edge: selection.edge.as_deref().map(|it| EdgeFilter::new(names, it)).transpose()?,
            tasks: selection.task.as_deref().map(|it| tasks_named(names, it)).transpose()?,
            message: selection.message.as_deref().map(|it| MessageFilter::new(names, it)),
        })
    }

    /// It must see every event, in order. `stream` is that of a `Sent`.
    pub fn passes(&mut self, event: &Event, stream: Option<StreamIx>) -> bool {
        let on_edge = self.edge.as_mut().is_none_or(|it| it.passes(self.names, event, stream));
        let in_message = self.message.as_mut().is_none_or(|it| it.passes(self.names, event));
        let receiver = if let Event::Sent { to, .. } = event { Some(*to) } else { None };
        let mut involved = task_of(event).into_iter().chain(receiver);
        let at_task =
            self.tasks.as_ref().is_none_or(|tasks| involved.any(|it| tasks.contains(&it)));
        on_edge && in_message && at_task
    }
}

fn tasks_named(names: &Names, name: &str) -> Result<FxHashSet<TaskIx>, Problem> {
    let all = names.all_tasks();
    let id = name.parse().ok();
    let by_id = all.clone().find(|&task| id.is_some() && names.id_of(task) == id);
    let by_name = all.clone().filter(|&task| by_id.is_none() && names.name_of(task) == Some(name));
    let tasks: FxHashSet<_> = by_name.chain(by_id).collect();
    if !tasks.is_empty() {
        return Ok(tasks);
    }
    let last = all.filter_map(|task| names.id_of(task)).max().unwrap_or_default();
    let components = names.nodes.iter().map(|node| &*node.name).join(", ");
    Err(Problem::Unfit(format!(
        "has no task `{name}`. Its task ids go up to {last}, and its components are: {components}"
    )))
}

impl<'a> EdgeFilter<'a> {
    fn new(names: &'a Names, text: &str) -> Result<Self, Problem> {
        let edges = names.subscriptions.iter();
        let is_meant = |(from, to): &&(String, String)| {
            let between = text.strip_prefix(&**from).and_then(|rest| rest.strip_suffix(&**to));
            matches!(between.map(str::trim), Some(":" | "->"))
        };
        let (from, to) = edges.clone().find(is_meant).ok_or_else(|| {
            let edges = edges.map(|(from, to)| format!("{from}:{to}")).join(", ");
            Problem::Unfit(format!("has no edge `{text}`. Its edges are: {edges}"))
        })?;
        Ok(Self { from, to, unacked: FxHashSet::default() })
    }

    fn passes(&mut self, names: &Names, event: &Event, stream: Option<StreamIx>) -> bool {
        let from = stream.and_then(|it| names.stream(it)).map(|it| &*it.component);
        let joins = |to| from == Some(self.from) && names.name_of(to) == Some(self.to);
        match event {
            Event::Sent { to, tuple, .. } => joins(*to) && self.unacked.insert(*tuple),
            Event::Acked { tuple, .. } | Event::Failed { tuple, .. } => self.unacked.remove(tuple),
            _ => named_tuple(event).is_some_and(|tuple| self.unacked.contains(&tuple)),
        }
    }
}

impl<'a> MessageFilter<'a> {
    fn new(names: &'a Names, text: &'a str) -> Self {
        let split = |name: &'a str| Some((Some(name), text.strip_prefix(name)?.strip_prefix(':')?));
        let (spout, id) = names.of_parts(&[Part::Spout]).find_map(split).unwrap_or((None, text));
        Self { spout, id, ..Self::default() }
    }

    fn is_meant(&self, names: &Names, task: TaskIx, id: &Value) -> bool {
        self.spout.is_none_or(|spout| names.name_of(task) == Some(spout))
            && (id.as_str() == Some(self.id) || id.to_string() == self.id)
    }

    fn passes(&mut self, names: &Names, event: &Event) -> bool {
        match event {
            Event::Emitted(it) => {
                let starts =
                    it.message_id.as_ref().is_some_and(|id| self.is_meant(names, it.task, id));
                self.roots.extend(it.root.filter(|_| starts));
                self.is_sending = starts || it.parents.iter().any(|it| self.tuples.contains(it));
                self.is_sending
            }
            Event::Executed { tuple, .. } => {
                self.is_sending = self.tuples.contains(&tuple.id);
                self.is_sending
            }
            Event::Sent { tuple, .. } => self.is_sending && self.tuples.insert(*tuple),
            Event::AckerUpdated { root, .. } | Event::SpoutNotified { root, .. } => {
                self.roots.contains(root)
            }
            Event::MessageEnded { task, id, .. }
            | Event::Signalled { task, signal: Signal::GaveUp(id) } => {
                self.is_meant(names, *task, id)
            }
            _ => named_tuple(event).is_some_and(|tuple| self.tuples.contains(&tuple)),
        }
    }
}

/// The task at which something happened.
pub(super) fn task_of(event: &Event) -> Option<TaskIx> {
    match event {
        Event::Emitted(emission) => Some(emission.task),
        Event::Sent { from: task, .. }
        | Event::Acked { task, .. }
        | Event::Failed { task, .. }
        | Event::TimeoutReset { task, .. }
        | Event::Lost { task, .. }
        | Event::Signalled { task, .. }
        | Event::Error { task, .. }
        | Event::TaskDied { task, .. } => Some(*task),
        _ => prompted_task(event),
    }
}

/// The same, but only for an event that sets a task to work, and not for what comes of that.
pub(crate) fn prompted_task(event: &Event) -> Option<TaskIx> {
    match *event {
        Event::Polled { task }
        | Event::CallBegan { task, .. }
        | Event::Executed { task, .. }
        | Event::Ticked { task, .. }
        | Event::TimerFired { task }
        | Event::AckerUpdated { task, .. }
        | Event::MessageEnded { task, .. }
        | Event::SpoutNotified { task, .. }
        | Event::Activation { task, .. }
        | Event::Fault { task, .. } => Some(task),
        _ => None,
    }
}

/// The task or the node that a control is aimed at.
pub(crate) fn target_of(event: &Event) -> (Option<TaskIx>, Option<NodeIx>) {
    use Experiment::{Activate, Crash, Deactivate, Drop, Fail, Hold, Inject};
    let Event::Control(control) = event else { return (None, None) };
    match *control {
        Control::Wakeup { task }
        | Control::Experiment(Inject { task, .. } | Fail { task, .. } | Drop { task, .. })
        | Control::Experiment(Hold { task, .. } | Crash { task, .. }) => (Some(task), None),
        Control::LastTick { node }
        | Control::Experiment(Deactivate { node, .. } | Activate { node }) => (None, Some(node)),
        _ => (None, None),
    }
}

/// The tuple that an event names, also if it is only being sent or held.
pub(super) fn named_tuple(event: &Event) -> Option<TupleId> {
    match event {
        Event::Sent { tuple, .. } => Some(*tuple),
        Event::Signalled {
            signal:
                Signal::HeldInWindow(held)
                | Signal::CallGoesOn(held)
                | Signal::CallResumed(held)
                | Signal::AwaitsCheckpoint(held)
                | Signal::AwaitsBatch(held),
            ..
        } => Some(held.id),
        _ => tuple_of(event),
    }
}

/// The tuple that an event happens to, after it was sent.
#[inline]
pub(crate) fn tuple_of(event: &Event) -> Option<TupleId> {
    match *event {
        Event::Executed { ref tuple, .. } => Some(tuple.id),
        Event::CallBegan { tuple, .. } | Event::Fault { tuple, .. } => tuple,
        Event::Acked { tuple, .. }
        | Event::Failed { tuple, .. }
        | Event::TimeoutReset { tuple, .. }
        | Event::Lost { tuple, .. } => Some(tuple),
        _ => None,
    }
}
