//! The first and last blocks of a trace: what ran, and how it ended.
//!
//! Both are JSON, so that they can grow: add only fields that have a default.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use super::convert::{Stored, convert, stored};
use super::filter::{target_of, task_of};
use super::stored::Bound;
use crate::analysis::{ComponentReport, Report, TaskReport, sink_flags};
use crate::engine::{Control, Event, Experiment, Micros, Status, Step, micros};
use crate::plan::{EdgeIx, IxRange, Plan, Role, Runtime, StreamIx, TaskIx};
use crate::topology::{Finding, FindingCode, Severity, TaskId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Header {
    /// The release that wrote it.
    pub tool: String,
    pub behaviour: u32,
    pub name: String,
    pub runtime: Runtime,
    pub seed: u64,
    /// As `--schedule` names it. A trace without one is taken for uniform.
    #[serde(default)]
    pub schedule: String,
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
        let is_sink = sink_flags(&plan.topology);
        let nodes = plan.nodes.enumerate().map(|(at, node)| NodeName {
            name: node.name.clone(),
            part: match node.role {
                Role::Spout => Part::Spout,
                Role::Bolt if is_sink[at.index()] => Part::Sink,
                Role::Bolt => Part::Bolt,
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
        let has_task = |task: TaskIx| task.index() < self.tasks.len();
        let has_edge = |edge: EdgeIx| edge.index() < self.edges.len();
        let has_stream = |stream| self.stream(stream).is_some();
        let covers = |event: &Event| match *event {
            Event::Executed { ref tuple, .. } => has_edge(tuple.edge) && has_stream(tuple.stream),
            Event::Emitted(ref emission) => has_stream(emission.stream),
            Event::Sent { to, edge, .. } => has_task(to) && has_edge(edge),
            Event::Control(Control::Experiment(Experiment::Inject { stream, edge, .. })) => {
                has_stream(stream) && edge.is_none_or(has_edge)
            }
            _ => true,
        };
        let has_target = |event: &Event| {
            let (task, node) = target_of(event);
            task.or(task_of(event)).is_none_or(has_task)
                && node.is_none_or(|node| node.index() < self.nodes.len())
        };
        step.executor.is_none_or(|executor| executor.index() < self.executors.len())
            && events.iter().all(|event| has_target(event) && covers(event))
    }

    /// The names of the nodes that play one of these parts.
    pub fn of_parts(&self, parts: &[Part]) -> impl Iterator<Item = &str> {
        self.nodes.iter().filter(|node| parts.contains(&node.part)).map(|node| &*node.name)
    }

    pub fn all_tasks(&self) -> IxRange<TaskIx> {
        IxRange::new(TaskIx::new(0), self.tasks.len())
    }

    pub fn node_of(&self, task: TaskIx) -> Option<&NodeName> {
        self.nodes.get(self.tasks.get(task.index())?.0)
    }

    pub fn name_of(&self, task: TaskIx) -> Option<&str> {
        Some(&self.node_of(task)?.name)
    }

    pub fn id_of(&self, task: TaskIx) -> Option<TaskId> {
        self.tasks.get(task.index())?.1
    }

    pub fn stream(&self, stream: StreamIx) -> Option<&StreamName> {
        self.streams.get(stream.index())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Ending {
    pub status: Status,
    /// Why it ended as `limit` or `crashed`.
    cause: Option<String>,
    pub steps: u64,
    time_us: Micros,
    pub digest: String,
    crashes: u64,
    components: IndexMap<String, Counts>,
    findings: Vec<StoredFinding>,
    /// Whether every step was watched for findings.
    pub watched: bool,
    /// Whether the event blocks cover the whole run.
    pub has_events: bool,
    /// How the test failed whose run this is.
    pub failure: Option<String>,
    /// Tells that test from others of its name: a checksum of its file's full path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<u32>,
}

stored! {
    struct Counts for ComponentReport {
        emitted: u64, executed: u64, acked: u64, failed: u64, timed_out: u64, assumed: bool,
        metrics: BTreeMap<String, i64>, tasks: Vec<(TaskId, u64, u64)>,
    }
}
convert!(BTreeMap<String, i64>);
convert!(<> TaskReport as (TaskId, u64, u64):
    |it| (it.id, it.emitted, it.executed), TaskReport { id: it.0, emitted: it.1, executed: it.2 });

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
    pub fn of(report: &Report, watched: bool, failed: Option<(u32, String)>) -> Self {
        let (test, failure) = failed.unzip();
        let components = report.components.iter().map(|(id, it)| (id.clone(), Counts::store(it)));
        Self {
            status: report.status,
            cause: report.cause.clone(),
            steps: report.steps,
            time_us: micros(report.time),
            digest: report.digest.clone().unwrap_or_default(),
            crashes: report.crashes,
            components: components.collect(),
            findings: report.findings.iter().cloned().map(StoredFinding::of).collect(),
            watched,
            has_events: false,
            failure,
            test,
        }
    }

    /// The report that the recorded run gave, without what it collected.
    pub fn report(&self, runtime: Runtime) -> Report {
        let components = self.components.clone().into_iter();
        Report {
            runtime,
            status: self.status,
            cause: self.cause.clone(),
            steps: self.steps,
            time: Duration::from_micros(self.time_us),
            digest: Some(self.digest.clone()),
            crashes: self.crashes,
            components: components.map(|(id, counts)| (id, counts.restore())).collect(),
            received: IndexMap::new(),
            unfinished: Default::default(),
            service_totals: Default::default(),
            services: Default::default(),
            findings: self.findings.iter().filter_map(StoredFinding::restore).collect(),
        }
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
