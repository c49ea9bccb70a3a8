//! The first and last blocks of a trace: what ran, and how it ended.
//!
//! Both are JSON, so that they can grow: add only fields that have a default.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::filter::task_of;
use super::stored::Bound;
use crate::analysis::{ComponentReport, Report, TaskReport};
use crate::engine::{Control, Event, Experiment, Micros, Status, Step, micros};
use crate::plan::{Plan, Role, Runtime, Switches, TaskIx};
use crate::topology::{Finding, FindingCode, Severity, TaskId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    /// The release that wrote it.
    pub tool: String,
    pub behaviour: u32,
    pub name: String,
    pub runtime: Runtime,
    pub seed: u64,
    pub until: Bound,
    pub limit: Bound,
    pub settle: Duration,
    /// Missing from traces that are older than the switches, and have `behaviour` 1 all the same.
    #[serde(default, rename = "wary_reading")]
    pub is_behaviour_exact: bool,
    /// The text of the resolved scenario.
    pub scenario: String,
    pub names: Names,
}

impl Header {
    pub fn switches(&self) -> Switches {
        Switches::of(if self.behaviour == 1 && !self.is_behaviour_exact {
            0
        } else {
            self.behaviour
        })
    }
}

/// What the positions in events stand for, so that reading them needs no plan.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Names {
    pub nodes: Vec<NodeName>,
    /// Each task's node and id.
    pub tasks: Vec<(usize, Option<TaskId>)>,
    pub streams: Vec<StreamName>,
    /// Each edge's two nodes.
    pub edges: Vec<(usize, usize)>,
    /// Each executor's first task.
    pub executors: Vec<TaskIx>,
    /// Each component with a bolt that reads it.
    pub subscriptions: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct NodeName {
    pub name: String,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Part {
    Spout,
    Bolt,
    /// A bolt that nobody reads.
    Sink,
    /// The ackers, or what a translation added.
    System,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StreamName {
    pub component: String,
    pub stream: String,
    pub fields: Vec<String>,
}

impl Names {
    pub fn of(plan: &Plan) -> Self {
        let inputs = plan.topology.components.iter().flat_map(|bolt| &bolt.inputs);
        let read: rustc_hash::FxHashSet<&str> = inputs.map(|input| &*input.from).collect();
        let nodes = plan.nodes.iter().map(|node| NodeName {
            name: node.name.clone(),
            part: match node.role {
                Role::Spout => Part::Spout,
                Role::Bolt if read.contains(&*node.name) => Part::Bolt,
                Role::Bolt => Part::Sink,
                Role::Acker | Role::Relay { .. } => Part::System,
            },
        });
        let streams = plan.streams.iter().map(|schema| StreamName {
            component: schema.component.clone(),
            stream: schema.stream.clone(),
            fields: schema.fields.clone(),
        });
        let subscriptions = plan.topology.subscriptions().into_iter().map(|it| (it.from, it.to));
        Self {
            nodes: nodes.collect(),
            tasks: plan.tasks.iter().map(|task| (task.node.index(), task.id)).collect(),
            streams: streams.collect(),
            edges: plan.edges.iter().map(|edge| (edge.from.index(), edge.to.index())).collect(),
            executors: plan.executors.iter().map(|executor| executor.tasks.start).collect(),
            subscriptions: subscriptions.collect::<IndexSet<_>>().into_iter().collect(),
        }
    }

    /// Whether every position in a step stands for something.
    pub fn cover(&self, step: &Step, events: &[Event]) -> bool {
        let has_task = |task: &TaskIx| task.index() < self.tasks.len();
        let (edges, streams, nodes) = (self.edges.len(), self.streams.len(), self.nodes.len());
        let covers = |event: &Event| match event {
            Event::Executed { tuple, .. } => {
                tuple.edge.index() < edges && tuple.stream.index() < streams
            }
            Event::Emitted(emission) => emission.stream.index() < streams,
            Event::Sent { to, edge, .. } => has_task(to) && edge.index() < edges,
            Event::Control(Control::LastTick { node }) => node.index() < nodes,
            Event::Control(Control::Wakeup { task }) => has_task(task),
            Event::Control(Control::Experiment(experiment)) => match experiment {
                Experiment::Inject { task, stream, edge, .. } => {
                    has_task(task)
                        && stream.index() < streams
                        && edge.is_none_or(|edge| edge.index() < edges)
                }
                Experiment::Fail { task, .. }
                | Experiment::Drop { task, .. }
                | Experiment::Hold { task, .. }
                | Experiment::Crash { task, .. } => has_task(task),
                Experiment::Deactivate { node, .. } | Experiment::Activate { node } => {
                    node.index() < nodes
                }
            },
            _ => true,
        };
        step.executor.is_none_or(|executor| executor.index() < self.executors.len())
            && events.iter().all(|event| task_of(event).iter().all(has_task) && covers(event))
    }

    pub fn node_of(&self, task: TaskIx) -> Option<&NodeName> {
        self.nodes.get(self.tasks.get(task.index())?.0)
    }

    pub fn id_of(&self, task: TaskIx) -> Option<TaskId> {
        self.tasks.get(task.index())?.1
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ending {
    pub status: Status,
    /// Why it ended as `limit` or `crashed`.
    cause: Option<String>,
    pub steps: u64,
    time_us: Micros,
    pub digest: String,
    crashes: u64,
    pub components: IndexMap<String, Counts>,
    findings: Vec<StoredFinding>,
    /// Whether every step was watched for findings.
    pub watched: bool,
    /// Whether the event blocks cover the whole run.
    pub has_events: bool,
    /// How the test failed whose run this is.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Counts {
    emitted: u64,
    executed: u64,
    acked: u64,
    failed: u64,
    timed_out: u64,
    assumed: bool,
    metrics: BTreeMap<String, i64>,
    /// Each task's id, emits and inputs.
    tasks: Vec<(TaskId, u64, u64)>,
}

/// The code is text, because a later release may know codes that this one does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredFinding {
    code: String,
    severity: Severity,
    component: String,
    message: String,
    remedy: String,
    count: u64,
    step: Option<u64>,
}

impl Ending {
    pub fn of(report: &Report) -> Self {
        let components = report.components.iter().map(|(id, it)| (id.clone(), Counts::of(it)));
        Self {
            status: report.status,
            cause: report.cause.clone(),
            steps: report.steps,
            time_us: micros(report.time),
            digest: report.digest.clone().unwrap_or_default(),
            crashes: report.crashes,
            components: components.collect(),
            findings: report.findings.iter().cloned().map(StoredFinding::of).collect(),
            watched: false,
            has_events: false,
            failure: None,
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.findings.iter().filter_map(StoredFinding::restore).collect()
    }

    /// The report that the recorded run gave, without what it collected.
    pub fn report(&self, runtime: Runtime) -> Report {
        Report {
            runtime,
            status: self.status,
            cause: self.cause.clone(),
            steps: self.steps,
            time: Duration::from_micros(self.time_us),
            digest: Some(self.digest.clone()),
            crashes: self.crashes,
            components: self.components.iter().map(|(id, it)| (id.clone(), it.restore())).collect(),
            received: IndexMap::new(),
            findings: self.findings(),
        }
    }
}

impl Counts {
    fn of(report: &ComponentReport) -> Self {
        let ComponentReport { emitted, executed, acked, failed, timed_out, assumed, .. } = *report;
        let tasks = report.tasks.iter().map(|it| (it.id, it.emitted, it.executed)).collect();
        let metrics = report.metrics.clone();
        Self { emitted, executed, acked, failed, timed_out, assumed, metrics, tasks }
    }

    fn restore(&self) -> ComponentReport {
        let Self { emitted, executed, acked, failed, timed_out, assumed, .. } = *self;
        let task = |&(id, emitted, executed)| TaskReport { id, emitted, executed };
        let (metrics, tasks) = (self.metrics.clone(), self.tasks.iter().map(task).collect());
        ComponentReport { emitted, executed, acked, failed, timed_out, assumed, metrics, tasks }
    }

    pub fn named(&self) -> [(&'static str, u64); 5] {
        [
            ("emitted", self.emitted),
            ("executed", self.executed),
            ("acked", self.acked),
            ("failed", self.failed),
            ("timed out", self.timed_out),
        ]
    }
}

impl StoredFinding {
    fn of(finding: Finding) -> Self {
        let Finding { code, severity, component, message, remedy, count, step, .. } = finding;
        Self { code: code.name().to_owned(), severity, component, message, remedy, count, step }
    }

    fn restore(&self) -> Option<Finding> {
        let Self { code, severity, component, message, remedy, count, step } = self.clone();
        let code = FindingCode::from_name(&code)?;
        Some(Finding { severity, count, step, ..Finding::new(code, component, message, remedy) })
    }
}
