//! The first and last blocks of a trace: what ran, and how it ended.
//!
//! Both are JSON, so that they can grow: add only fields that have a default.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::{Bound, Micros, Status, World};
use crate::plan::{Plan, Role, Runtime};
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
        Self {
            nodes: nodes.collect(),
            tasks: plan.tasks.iter().map(|task| (task.node, task.id)).collect(),
            streams: streams.collect(),
            edges: plan.edges.iter().map(|edge| (edge.from, edge.to)).collect(),
        }
    }

    pub fn node_of(&self, task: usize) -> Option<&NodeName> {
        self.nodes.get(self.tasks.get(task)?.0)
    }

    pub fn id_of(&self, task: usize) -> Option<TaskId> {
        self.tasks.get(task)?.1
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ending {
    pub status: Status,
    /// Why it ended as `limit` or `crashed`.
    pub cause: Option<String>,
    pub steps: u64,
    pub time_us: Micros,
    pub digest: String,
    /// By task.
    pub counts: Vec<Counts>,
    /// `None` if the run did not look for any.
    pub findings: Option<Vec<StoredFinding>>,
    /// Whether the event blocks cover the whole run.
    pub has_events: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub emitted: u64,
    pub executed: u64,
    pub acked: u64,
    pub failed: u64,
    pub timed_out: u64,
}

/// The code is text, because a later release may know codes that this one does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredFinding {
    code: String,
    severity: Severity,
    component: String,
    message: String,
    remedy: String,
    count: u64,
    step: Option<u64>,
}

impl Ending {
    pub fn of(world: &World, findings: Option<&[Finding]>, has_events: bool) -> Self {
        let counts = (0..world.plan().tasks.len()).map(|task| world.counters(task));
        let counts = counts.map(|it| Counts {
            emitted: it.emitted,
            executed: it.executed,
            acked: it.acked,
            failed: it.failed,
            timed_out: it.timed_out,
        });
        Self {
            status: world.status().unwrap_or(Status::Interrupted),
            cause: world.cause_of_end(),
            steps: world.steps(),
            time_us: world.now(),
            digest: world.digest().unwrap_or_default(),
            counts: counts.collect(),
            findings: findings.map(|all| all.iter().cloned().map(StoredFinding::of).collect()),
            has_events,
        }
    }
}

impl StoredFinding {
    fn of(finding: Finding) -> Self {
        let Finding { code, severity, component, message, remedy, count, step } = finding;
        Self { code: code.name().to_owned(), severity, component, message, remedy, count, step }
    }

    pub fn restore(&self) -> Option<Finding> {
        let Self { code, severity, component, message, remedy, count, step } = self.clone();
        let code = FindingCode::from_name(&code)?;
        Some(Finding { code, severity, component, message, remedy, count, step })
    }
}
