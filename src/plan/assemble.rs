//! Expands a layout into executors, tasks and contexts.

use std::sync::Arc;

use super::layout::{Layout, NodeLayout, Wiring};
use super::{ExecutorPlan, Node, NodeIx, Plan, Role, Runtime, TaskPlan};
use crate::topology::{Component, ComponentContext, StreamSchema, TaskTables, Topology};

pub(super) fn plan(topology: &Arc<Topology>, wiring: &Wiring<'_>, layout: Layout) -> Plan {
    let tables = Arc::new(layout.tables(topology));
    let contexts = contexts(wiring, &layout, &tables);
    let mut plan = Plan {
        topology: Arc::clone(topology),
        runtime: layout.runtime,
        policy: layout.policy,
        nodes: Vec::with_capacity(layout.nodes.len()),
        edges: layout.edges,
        streams: topology.components.iter().flat_map(schemas).collect(),
        executors: Vec::new(),
        tasks: Vec::new(),
        workers: layout.workers,
        tables,
    };
    for (at, (node, context)) in layout.nodes.into_iter().zip(contexts).enumerate() {
        let (first_executor, first_task) = (plan.executors.len(), plan.tasks.len());
        add_tasks(&mut plan, at, &node);
        plan.nodes.push(Node {
            name: node.name,
            role: node.role,
            tasks: first_task..plan.tasks.len(),
            executors: first_executor..plan.executors.len(),
            streams: wiring.streams.get(at).cloned().unwrap_or(0..0),
            outputs: Vec::new(),
            inputs: Vec::new(),
            context: Arc::new(context),
            max_pending: node.max_pending,
            tick_period: node.tick_period,
            spout_threads: node.spout_threads,
        });
    }
    for (at, edge) in plan.edges.iter().enumerate() {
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
    let first_task = plan.tasks.len();
    for nth in 0..node.executors {
        let size = node.tasks / node.executors + usize::from(nth < node.tasks % node.executors);
        let (executor, tasks) = (plan.executors.len(), plan.tasks.len()..plan.tasks.len() + size);
        for index in tasks.clone().map(|task| task - first_task) {
            plan.tasks.push(TaskPlan { node: at, executor, index, id: ids.map(|ids| ids[index]) });
        }
        plan.executors.push(ExecutorPlan { node: at, worker: 0, tasks });
    }
}

/// Storm's default scheduler deals the executors to the workers in the order of their task ids.
fn assign_workers(plan: &mut Plan) {
    plan.workers = plan.workers.min(plan.executors.len()).max(1);
    let mut executors: Vec<&mut ExecutorPlan> = plan.executors.iter_mut().collect();
    executors.sort_by_key(|executor| plan.tasks[executor.tasks.start].id);
    for (nth, executor) in executors.into_iter().enumerate() {
        executor.worker = nth % plan.workers;
    }
}
