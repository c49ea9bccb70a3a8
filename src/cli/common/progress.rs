//! The line that shows how far a long run has come.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish};

use crate::analysis::show;
use crate::runner::OnProgress;

/// Shorter runs show no progress.
const DELAY: Duration = Duration::from_millis(300);

/// Draws on stderr, if that is a terminal, and clears itself when dropped. A replay knows its
/// number of `steps`.
pub(crate) fn progress_line(steps: Option<u64>) -> OnProgress {
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let began = Instant::now();
    Arc::new(move |world| {
        if began.elapsed() < DELAY || bar.is_hidden() {
            return;
        }
        let plan = world.plan();
        let bolts = plan.nodes.iter().take(plan.topology.components.len());
        let tasks = bolts.flat_map(|node| node.tasks.clone());
        let executed: u64 = tasks.map(|task| world.counters(task).executed).sum();
        let rate = HumanCount((executed as f64 / began.elapsed().as_secs_f64()) as u64);
        let done = match steps {
            Some(steps) => format!("{} of {} steps", HumanCount(world.steps()), HumanCount(steps)),
            None => format!("{} tuples, {rate} a second", HumanCount(executed)),
        };
        bar.set_message(format!("{done}, t={}; Ctrl-C stops", show::duration(world.now())));
        bar.tick();
    })
}
