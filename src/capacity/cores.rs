//! Workers with fewer cores than their executors would use.
//!
//! Threads that share too few cores all slow down alike. So the calls on such a worker are made
//! longer, run after run, until the processor time that they use fits.

use std::sync::Arc;

use super::Trial;
use crate::analysis::load::{Bottleneck, Cause, NodeLoad, Setting};
use crate::plan::Refused;
use crate::topology::{Component, Topology, keys};

const MOST_RUNS: usize = 8;
/// A worker may use this many times its cores.
const TOLERANCE: f64 = 1.02;

/// A `latency` is taken to be processor time. What hosted code sleeps is not.
pub(super) fn share(
    topology: &Arc<Topology>,
    cores: u32,
    run: impl Fn(&Arc<Topology>) -> Result<Trial, Refused>,
) -> Result<Trial, Refused> {
    let unshared = run(topology)?;
    let mut stretches = vec![1.0; topology.components.len()];
    let mut shared: Option<Trial> = None;
    for _ in 0..MOST_RUNS {
        if !stretch(shared.as_ref().unwrap_or(&unshared), cores.into(), &mut stretches) {
            break;
        }
        let mut slower = Topology::clone(topology);
        for (component, &stretch) in slower.components.iter_mut().zip(&stretches) {
            if let Some(latency) = &mut component.latency {
                (latency.min, latency.max) =
                    (latency.min.mul_f64(stretch), latency.max.mul_f64(stretch));
            }
        }
        shared = Some(run(&Arc::new(slower))?);
    }
    let Some(mut trial) = shared else { return Ok(unshared) };
    let Some(Bottleneck { node, .. }) = trial.load.bottleneck else { return Ok(trial) };
    let of_node = |(component, own): (&Component, &NodeLoad)| {
        component.latency.map_or(0.0, |_| own.need * component.concurrency as f64)
    };
    let needed: f64 = topology.components.iter().zip(&unshared.load.nodes).map(of_node).sum();
    let mut cure = unshared.load.bottleneck.map_or(Vec::new(), |it| it.cure);
    // Where the cores are enough in all, another cure may spread the work over them.
    let enough = (needed / f64::from(cores)).ceil() as u64;
    let workers = enough.max(trial.plan.workers as u64 + u64::from(cure.is_empty()));
    if workers > trial.plan.workers as u64 {
        cure.insert(0, Setting { key: keys::WORKERS.into(), value: workers });
    }
    trial.load.bottleneck = Some(Bottleneck { node, cause: Cause::Cores { cores, needed }, cure });
    // More executors would only wait for a core, so what they need is what they would with one each.
    for (own, unshared) in trial.load.nodes.iter_mut().zip(&unshared.load.nodes) {
        own.need = unshared.need;
    }
    Ok(trial)
}

/// Lengthens the calls of the components on each overloaded worker, and says whether there is one.
fn stretch(Trial { plan, load, .. }: &Trial, cores: f64, stretches: &mut [f64]) -> bool {
    let executors = plan.executors.iter().filter_map(|executor| {
        let component = plan.component(executor.node).filter(|it| it.latency.is_some())?;
        Some((executor, load.tasks[executor.tasks.start].busy, component.concurrency as f64))
    });
    // By worker: the cores in use, and the busiest executor's share.
    let mut workers = vec![(0.0, 0.0_f64); plan.workers];
    for (executor, busy, threads) in executors.clone() {
        let (used, busiest) = &mut workers[executor.worker];
        *used += busy * threads / stretches[executor.node];
        *busiest = busiest.max(busy);
    }
    let mut factors = vec![1.0_f64; stretches.len()];
    for (executor, ..) in executors {
        let (used, busiest) = workers[executor.worker];
        // Longer calls save nothing until the busiest executor has no time to spare.
        if used > cores * TOLERANCE {
            factors[executor.node] = factors[executor.node].max(used / cores / busiest);
        }
    }
    stretches.iter_mut().zip(&factors).for_each(|(stretch, factor)| *stretch *= factor);
    factors.iter().any(|&factor| factor > 1.0)
}
