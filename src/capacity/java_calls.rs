//! How long the calls of hosted bolts take on this machine. On the run's clock they take no time
//! but what they sleep.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Error, Study, with_lasting_input};
use crate::engine::{Action, Entry, Event, EventKinds, Observer, Step, micros};
use crate::plan::{NodeIx, Plan};
use crate::runner::Schedule;

/// The real time for which calls are timed, once the first has been made.
const TIMING: Duration = Duration::from_secs(5);
/// A step also crosses to the JVM and back, which takes up to about this long.
const LONGEST_CROSSING: Duration = Duration::from_micros(50);

/// The real time of each step of a hosted component.
struct Stopwatch {
    plan: Arc<Plan>,
    first_call: Option<Instant>,
    last_entry: Instant,
    has_executed: bool,
    /// By component: each step's time, and whether it executed a tuple.
    steps: Vec<Vec<(Duration, bool)>>,
}

impl Observer for Stopwatch {
    fn wants(&self) -> EventKinds {
        EventKinds::EXECUTED
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        self.has_executed = matches!(events.first(), Some(Event::Executed { .. }));
    }

    fn entry(&mut self, entry: &Entry) {
        let has_executed = std::mem::take(&mut self.has_executed);
        if let Action::Turn(turn) = entry.action
            && let node = self.plan.executors[turn.executor].node
            && self.plan.component(node).is_some_and(|it| it.capabilities.is_hosted)
        {
            self.steps[node].push((self.last_entry.elapsed(), has_executed));
            self.first_call.get_or_insert_with(Instant::now);
        }
        self.last_entry = Instant::now();
    }

    fn wants_pause(&self) -> bool {
        self.first_call.is_some_and(|first| self.last_entry - first > TIMING)
    }
}

impl Study {
    /// The mean time for a tuple, of each hosted bolt that gets any and has no `latency`.
    pub fn time_java_calls(&self) -> Result<Vec<(String, Duration)>, Error> {
        let (scenario, _) = with_lasting_input(self.scenario(&[])?)?;
        let runner = self.runner(&scenario, &scenario.topology, micros(self.span))?;
        let components = &scenario.topology.components;
        let mut stopwatch = Stopwatch {
            plan: Arc::clone(&runner.plan),
            first_call: None,
            last_entry: Instant::now(),
            has_executed: false,
            steps: vec![Vec::new(); components.len()],
        };
        runner.run(Schedule::uniform(self.seed), &mut stopwatch);
        let quickest = stopwatch.steps.iter().flatten().map(|it| it.0).min();
        let crossing = quickest.unwrap_or_default().min(LONGEST_CROSSING);
        let untimed =
            components.iter().enumerate().filter(|(_, it)| !it.is_spout() && it.latency.is_none());
        let timed = untimed.filter_map(|(at, it)| {
            Some((it.id.clone(), mean_call(&stopwatch.steps[NodeIx::new(at)], crossing)?))
        });
        Ok(timed.collect())
    }
}

/// Leaves out the first half, in which the JVM loads and compiles the code.
fn mean_call(steps: &[(Duration, bool)], crossing: Duration) -> Option<Duration> {
    let warm = &steps[steps.len() / 2..];
    let total: Duration = warm.iter().map(|it| it.0.saturating_sub(crossing)).sum();
    let mean = total.checked_div(warm.iter().filter(|it| it.1).count() as u32)?;
    Some(mean.max(Duration::from_micros(1)))
}
