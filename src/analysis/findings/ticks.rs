//! `late-tick`.

use super::context::{Context, FindingLog, LEAST_LATENESS, Words, text};
use crate::analysis::show;
use crate::engine::{Event, Micros, micros};
use crate::plan::{self, ExecutorIx, Plan};
use crate::topology::FindingCode;

#[derive(Clone, Debug)]
pub(super) struct Ticks {
    /// By executor.
    timers: Vec<Timer>,
}

/// The ticks of an executor's first task.
#[derive(Clone, Copy, Debug, Default)]
struct Timer {
    /// Zero if it has no ticks.
    period: Micros,
    due: u64,
    delivered: u64,
    undelivered: u64,
    oldest_undelivered: Micros,
    late: u64,
    worst_lateness: Micros,
}

impl Ticks {
    pub fn new(plan: &Plan) -> Self {
        let timer = |executor: &plan::ExecutorPlan| {
            // Trident's ticks only clear dead batches away.
            let is_users = plan.component(executor.node).is_some_and(|it| !it.is_of_trident());
            let period = plan.nodes[executor.node].tick_period.filter(|_| is_users);
            Timer { period: period.map_or(0, micros), ..Timer::default() }
        };
        Self { timers: plan.executors.iter().map(timer).collect() }
    }

    pub fn observe(&mut self, context: &mut Context, executor: ExecutorIx, event: &Event) {
        let timer = &mut self.timers[executor];
        let first_task = context.plan.executors[executor].tasks.start;
        let lateness = match *event {
            _ if timer.period == 0 => return,
            Event::TickDue { due } => {
                if timer.undelivered == 0 {
                    timer.oldest_undelivered = due;
                }
                timer.due += 1;
                timer.undelivered += 1;
                context.at.time.saturating_sub(timer.oldest_undelivered)
            }
            Event::Ticked { task, due } if task == first_task && timer.undelivered > 0 => {
                timer.delivered += 1;
                timer.undelivered -= 1;
                timer.oldest_undelivered = due + timer.period;
                let lateness = context.at.time.saturating_sub(due);
                timer.late += u64::from(timer.is_late(lateness));
                lateness
            }
            _ => return,
        };
        if timer.is_late(lateness) {
            timer.worst_lateness = timer.worst_lateness.max(lateness);
            context.log.open(FindingCode::LateTick, context.node_of(first_task), context.at.step);
        }
    }

    /// Ticks that were queued die with their worker.
    pub fn reset(&mut self, executor: ExecutorIx) {
        self.timers[executor].undelivered = 0;
    }

    pub fn conclude(&self, plan: &Plan, log: &mut FindingLog) {
        log.describe(FindingCode::LateTick, |node| self.words(plan, node));
    }

    fn words(&self, plan: &Plan, node: plan::NodeIx) -> Words {
        let timers = plan.nodes[node].executors.clone().map(|at| (at, self.timers[at]));
        let (worst, timer) = timers.max_by_key(|(_, timer)| timer.worst_lateness)?;
        let reason = match plan.policy.ticks {
            plan::Ticks::Queued => "A tick waits in the same queue as tuples, behind all of them.",
            plan::Ticks::ControlQueue | plan::Ticks::Timer => {
                "A tick has to wait while the bolt is in a call or blocked by a full queue."
            }
        };
        let Timer { period, worst_lateness, due, delivered, late, .. } = timer;
        let [period, lateness] = [period, worst_lateness].map(show::duration);
        let message = format!(
            "{} is due a tick every {period}, but ticks ran up to {lateness} late: {due} fell due \
             and {delivered} arrived. {reason}",
            show::executor(plan, worst)
        );
        let remedy = "Keep its queue short with a lower topology.max.spout.pending or more \
                      parallelism, or let the bolt check the clock on each tuple as well.";
        Some((late.max(1), text(message, remedy)))
    }
}

impl Timer {
    fn is_late(&self, lateness: Micros) -> bool {
        lateness > self.period.max(LEAST_LATENESS)
    }
}
