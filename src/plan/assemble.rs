//! Expands a layout into executors, tasks and contexts.

use std::sync::Arc;

use itertools::Itertools;

use super::layout::{Layout, NodeLayout, Wiring, task_tables};
use super::{ExecutorPlan, IxRange, Node, Plan, Policy, Runtime, TaskPlan, WorkerIx};
use crate::topology::{Component, ComponentContext, StreamSchema, Topology};

pub(super) fn plan(topology: &Arc<Topology>, wiring: &Wiring, layout: Layout) -> Plan {
    let mut plan = Plan {
        topology: Arc::clone(topology),
        runtime: layout.runtime,
        policy: Policy { switches: wiring.switches, ..layout.policy },
        nodes: Vec::new().into(),
        edges: layout.edges.into(),
        streams: topology.components.iter().flat_map(schemas).collect::<Vec<_>>().into(),
        executors: Vec::new().into(),
        tasks: Vec::new().into(),
        workers: layout.workers,
        tables: Arc::new(task_tables(topology, layout.task_to_component)),
    };
    let mut sources = wiring.subscriptions.iter().cloned().into_group_map_by(|it| it.to.clone());
    let mut targets = wiring.subscriptions.iter().cloned().into_group_map_by(|it| it.from.clone());
    for node in layout.nodes {
        let (first_executor, first_task) = (plan.executors.end(), plan.tasks.end());
        add_tasks(&mut plan, &node);
        let context = ComponentContext {
            component: node.name.clone(),
            topology_id: layout.topology_id.clone(),
            config: node.config,
            tables: Arc::clone(&plan.tables),
            sources: sources.remove(&node.name).unwrap_or_default(),
            targets: targets.remove(&node.name).unwrap_or_default(),
            restricted: layout.runtime == Runtime::Flink,
            switches: wiring.switches,
        };
        let streams = wiring.streams.get(plan.nodes.len()).cloned().unwrap_or_default();
        plan.nodes.push(Node {
            name: node.name,
            role: node.role,
            tasks: IxRange { start: first_task, end: plan.tasks.end() },
            executors: IxRange { start: first_executor, end: plan.executors.end() },
            streams,
            outputs: Vec::new(),
            inputs: Vec::new(),
            context: Arc::new(context),
            max_pending: node.max_pending,
            tick_period: node.tick_period,
            spout_threads: node.spout_threads,
            batching: node.batching,
            routes_late: node.routes_late,
        });
    }
    for (at, edge) in plan.edges.enumerate() {
        plan.nodes[edge.from].outputs.push(at);
        plan.nodes[edge.to].inputs.push(at);
    }
    assign_workers(&mut plan);
    plan
}

fn schemas(component: &Component) -> impl Iterator<Item = &'static StreamSchema> {
    component.streams.iter().map(|stream| {
        let (stream, fields) = (stream.id.clone(), stream.fields.clone());
        StreamSchema { component: component.id.clone(), stream, fields }.intern()
    })
}

/// Executors hold consecutive tasks, and the first ones take what does not divide evenly.
fn add_tasks(plan: &mut Plan, node: &NodeLayout) {
    // A relay may share its name with a component, but never its ids.
    let ids =
        plan.tables.component_to_sorted_tasks.get(&node.name).filter(|_| node.relay.is_none());
    let (at, first_task) = (plan.nodes.end(), plan.tasks.end());
    for nth in 0..node.executors {
        let size = node.tasks / node.executors + usize::from(nth < node.tasks % node.executors);
        let (executor, tasks) = (plan.executors.end(), IxRange::new(plan.tasks.end(), size));
        for index in tasks.clone().map(|task| task - first_task) {
            plan.tasks.push(TaskPlan { node: at, executor, index, id: ids.map(|ids| ids[index]) });
        }
        plan.executors.push(ExecutorPlan { node: at, worker: WorkerIx::new(0), tasks });
    }
}

/// Storm's default scheduler deals the executors to the workers in the order of their task ids.
fn assign_workers(plan: &mut Plan) {
    plan.workers = plan.workers.min(plan.executors.len()).max(1);
    let executors = plan.executors.iter_mut().sorted_by_key(|it| plan.tasks[it.tasks.start].id);
    for (nth, executor) in executors.enumerate() {
        executor.worker = WorkerIx::new(nth % plan.workers);
    }
}
