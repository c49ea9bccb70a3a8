//! Expands a layout into executors, tasks and contexts.

use std::sync::Arc;

use super::layout::{Layout, NodeLayout, Wiring};
use super::{ExecutorPlan, IxRange, Node, NodeIx, Plan, Role, Runtime, TaskPlan, WorkerIx};
use crate::topology::{Component, ComponentContext, StreamSchema, TaskTables, Topology};

pub(super) fn plan(topology: &Arc<Topology>, wiring: &Wiring<'_>, layout: Layout) -> Plan {
    let tables = Arc::new(layout.tables(topology));
    let contexts = contexts(wiring, &layout, &tables);
    let mut plan = Plan {
        topology: Arc::clone(topology),
        runtime: layout.runtime,
        policy: layout.policy,
        nodes: Vec::new().into(),
        edges: layout.edges.into(),
        streams: topology.components.iter().flat_map(schemas).collect::<Vec<_>>().into(),
        executors: Vec::new().into(),
        tasks: Vec::new().into(),
        workers: layout.workers,
        tables,
    };
    for (at, (node, context)) in layout.nodes.into_iter().zip(contexts).enumerate() {
        let (first_executor, first_task) = (plan.executors.end(), plan.tasks.end());
        add_tasks(&mut plan, NodeIx::new(at), &node);
        plan.nodes.push(Node {
            name: node.name,
            role: node.role,
            tasks: IxRange { start: first_task, end: plan.tasks.end() },
            executors: IxRange { start: first_executor, end: plan.executors.end() },
            streams: wiring.streams.get(at).cloned().unwrap_or_default(),
            outputs: Vec::new(),
            inputs: Vec::new(),
            context: Arc::new(context),
            max_pending: node.max_pending,
            tick_period: node.tick_period,
            spout_threads: node.spout_threads,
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

fn contexts(
    wiring: &Wiring<'_>,
    layout: &Layout,
    tables: &Arc<TaskTables>,
) -> Vec<ComponentContext> {
    let context = |node: &NodeLayout| ComponentContext {
        component: node.name.clone(),
        topology_id: layout.topology_id.clone(),
        config: node.config.clone(),
        tables: Arc::clone(tables),
        sources: Vec::new(),
        targets: Vec::new(),
        restricted: layout.runtime == Runtime::Flink,
    };
    let mut contexts: Vec<ComponentContext> = layout.nodes.iter().map(context).collect();
    for (context, inputs) in contexts.iter_mut().zip(&wiring.inputs) {
        context.sources = wiring.subscriptions[inputs.clone()].to_vec();
    }
    for (subscription, source) in wiring.subscriptions.iter().zip(&wiring.sources) {
        if let Some(source) = source {
            contexts[source.component].targets.push(subscription.clone());
        }
    }
    contexts
}

/// Executors hold consecutive tasks, and the first ones take what does not divide evenly.
fn add_tasks(plan: &mut Plan, at: NodeIx, node: &NodeLayout) {
    let ids = plan.tables.component_to_sorted_tasks.get(&node.name);
    // A relay may share its name with a component, but never its ids.
    let ids = ids.filter(|_| !matches!(node.role, Role::Relay { .. }));
    let first_task = plan.tasks.end();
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
    let mut executors: Vec<&mut ExecutorPlan> = plan.executors.iter_mut().collect();
    executors.sort_by_key(|executor| plan.tasks[executor.tasks.start].id);
    for (nth, executor) in executors.into_iter().enumerate() {
        executor.worker = WorkerIx::new(nth % plan.workers);
    }
}
