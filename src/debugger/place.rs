//! Components, tasks and edges by name, so that they outlast a reload or a change of runtime.

use std::fmt;

use super::Error;
use crate::plan::{Diagram, DrawnNode, IxRange, NodeIx, Part, Plan, StreamIx, TaskIx};
use crate::topology::DEFAULT_STREAM;

/// It displays as it is typed: `counter`, `counter[1]`, `numbers->low` or `numbers:min->low`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Component(String),
    /// By its index in its component, since task ids differ between runtimes.
    Task {
        component: String,
        index: usize,
    },
    Edge {
        from: String,
        stream: String,
        to: String,
    },
}

/// A place in one plan.
#[derive(Clone, Debug)]
pub(super) enum Site {
    Tasks(IxRange<TaskIx>),
    /// The tuples of `stream` as they reach the bolt `to`, whatever operators they pass before.
    Edge {
        stream: StreamIx,
        to: NodeIx,
    },
}

/// The node itself, or the one that the edge leads to.
pub(crate) fn end_of(diagram: &Diagram, part: Part) -> &DrawnNode {
    match part {
        Part::Node(node) => &diagram.nodes[node],
        Part::Edge(edge) => &diagram.nodes[diagram.edges[edge].to],
    }
}

impl Place {
    /// What a part of either graph stands for. An edge that serves several stands for the
    /// component that they share.
    pub fn of(diagram: &Diagram, part: Part) -> Self {
        if let Part::Edge(edge) = part
            && let [only] = diagram.edges[edge].subscriptions[..]
        {
            let only = diagram.subscriptions[only].clone();
            return Self::Edge { from: only.from, stream: only.stream, to: only.to };
        }
        let label = diagram.nodes[end_of(diagram, part).component].label.as_str();
        // Flink calls a spout `Source: id`.
        let is_id = diagram.tables.component_to_stream_to_fields.contains_key(label);
        let id = label.strip_prefix("Source: ").filter(|_| !is_id).unwrap_or(label);
        Self::Component(id.to_owned())
    }

    pub fn task(plan: &Plan, task: TaskIx) -> Self {
        let task = &plan.tasks[task];
        Self::Task { component: plan.nodes[task.node].name.clone(), index: task.index }
    }

    pub(super) fn locate(&self, plan: &Plan) -> Result<Site, Error> {
        let node = |name: &str| {
            let node = plan.nodes.position(|node| node.name == name);
            node.ok_or_else(|| format!("this run has no `{name}`"))
        };
        let tasks = |name: &str| match plan.nodes[node(name)?].tasks.clone() {
            tasks if tasks.is_empty() => Err(format!("{} never runs `{name}`", plan.runtime)),
            tasks => Ok(tasks),
        };
        match self {
            Self::Component(name) => Ok(Site::Tasks(tasks(name)?)),
            Self::Task { component, index } => {
                let mut tasks = tasks(component)?;
                let last = tasks.len() - 1;
                let missing = || format!("the tasks of `{component}` have the indices 0 to {last}");
                let task = tasks.nth(*index).ok_or_else(missing)?;
                Ok(Site::Tasks(IxRange::new(task, 1)))
            }
            Self::Edge { from, stream, to } => {
                let (mut streams, bolt) = (plan.nodes[node(from)?].streams.clone(), node(to)?);
                let mut inputs = plan.component(bolt).into_iter().flat_map(|it| &it.inputs);
                let is_read = inputs.any(|input| input.from == *from && input.stream == *stream);
                let found = streams.find(|&at| is_read && plan.streams[at].stream == *stream);
                let missing = || format!("`{to}` does not read the stream `{stream}` of `{from}`");
                Ok(Site::Edge { stream: found.ok_or_else(missing)?, to: bolt })
            }
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Component(name) => out.write_str(name),
            Self::Task { component, index } => write!(out, "{component}[{index}]"),
            Self::Edge { from, stream, to } if stream == DEFAULT_STREAM => {
                write!(out, "{from}->{to}")
            }
            Self::Edge { from, stream, to } => write!(out, "{from}:{stream}->{to}"),
        }
    }
}
