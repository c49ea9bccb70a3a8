//! Following a stored log, with no driver.

use serde::Serialize;

use super::{Runner, is_interrupted};
use crate::analysis::Report;
use crate::engine::{Divergence, Entry, Observer, Status};
use crate::memory::Monitor;

const STEPS_BETWEEN_PROGRESS: u64 = 200_000;
/// Reading the clock after every step would slow a replay down.
const STEPS_BETWEEN_CHECKS: u64 = 16;

/// How a replay relates to its recording.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "result", rename_all = "kebab-case")]
pub(crate) enum Agreement {
    /// The digest and every count are the recorded ones.
    Verified,
    /// It comes from an engine that behaves otherwise, so the report is the stored one.
    Stored,
    /// The log replays as far as it goes, but there is no ending to compare with.
    CutShort,
    Interrupted,
    /// It used up the memory budget; the report says on what.
    Limit,
    Diverged {
        differences: Vec<String>,
    },
}

impl Agreement {
    pub fn holds(&self) -> bool {
        matches!(self, Self::Verified | Self::Stored)
    }

    /// In words, for a replay that got as far as `steps`.
    pub fn explain(&self, steps: u64) -> String {
        match self {
            Self::Verified => "verified: the digest and all counts are the recorded ones".into(),
            Self::Stored => "not verified: the engine that recorded this behaved otherwise, so \
                             this is the stored report"
                .into(),
            Self::CutShort => format!(
                "the trace was cut short, as by a killed run or a full disk; it replays up to its \
                 last whole block, which ends at step {steps}"
            ),
            Self::Interrupted => format!("the replay was interrupted at step {steps}"),
            Self::Limit => format!("the replay ran out of its memory budget at step {steps}"),
            Self::Diverged { differences } => {
                format!("the replay diverges from the recording:\n  {}", differences.join("\n  "))
            }
        }
    }
}

impl Runner {
    /// Follows a stored log, and says why if it stops before the log's end. Fails only if the log
    /// cannot be read.
    pub fn replay<E>(
        mut self,
        log: impl IntoIterator<Item = Result<Entry, E>>,
        observer: &mut dyn Observer,
    ) -> Result<(Report, Option<Agreement>), E> {
        let mut world = self.world();
        let (mut budget, mut next_progress) = (ReplayBudget::new(), STEPS_BETWEEN_PROGRESS);
        let observers = &mut ((&mut self.collected, &mut self.findings), observer);
        for entry in log {
            if is_interrupted() || observers.wants_pause() {
                return Ok((self.report(&world), Some(Agreement::Interrupted)));
            } else if let Some(mut cause) = budget.check(world.steps(), observers) {
                world.finish(Status::Limit, &mut ());
                cause.extend(world.cause_of_end().map(|holder| format!("; {holder}")));
                let report = Report { cause: Some(cause), ..self.report(&world) };
                return Ok((report, Some(Agreement::Limit)));
            } else if let Err(divergence) = world.apply(&entry?, observers) {
                let differences = vec![divergence.to_string()];
                return Ok((self.report(&world), Some(Agreement::Diverged { differences })));
            }
            if world.steps() >= next_progress {
                next_progress += STEPS_BETWEEN_PROGRESS;
                self.on_progress.iter().for_each(|show| show(&world));
            }
        }
        Ok((self.report(&world), None))
    }

    /// Follows a log to its last entry whatever happens, as when it is saved. A run that has not
    /// ended by then is ended as `interrupted`.
    pub fn replay_and_finish(
        mut self,
        log: impl IntoIterator<Item = Entry>,
        observer: &mut dyn Observer,
    ) -> Result<Report, Divergence> {
        let mut world = self.world();
        let observers = &mut ((&mut self.collected, &mut self.findings), observer);
        log.into_iter().try_for_each(|entry| world.apply(&entry, observers))?;
        world.finish(Status::Interrupted, observers);
        Ok(self.report(&world))
    }
}

/// Watches the memory budget, as a driver does in other runs.
pub(crate) struct ReplayBudget {
    monitor: Monitor,
    next_check: u64,
}

impl ReplayBudget {
    pub fn new() -> Self {
        Self { monitor: Monitor::new(), next_check: 0 }
    }

    /// Why a replay that has come to `step` must stop, if it must.
    pub fn check(&mut self, step: u64, observer: &dyn Observer) -> Option<String> {
        if step < self.next_check {
            return None;
        }
        self.next_check = step.saturating_add(STEPS_BETWEEN_CHECKS);
        let (usage, holder) = (self.monitor.take_excess()?, observer.held_memory());
        let held = holder.as_ref().map_or(0, |holder| holder.bytes);
        self.monitor.must_end(usage, held).then(|| usage.cause(holder))
    }
}
