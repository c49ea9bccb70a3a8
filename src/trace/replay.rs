//! Runs a trace's log again, and checks that the same comes of it.

use serde::Serialize;

use super::error::{Problem, TraceError};
use super::manifest::{Ending, Part};
use super::reader::Trace;
use super::subject::Subject;
use crate::analysis::{Collected, Report};
use crate::engine::{Event, Observer, Status, Step};
use crate::plan::Refused;
use crate::plan::TaskIx;
use crate::runner::{OnProgress, ReplayBudget, Stopped};
use crate::scenario::{Scenario, printable};

#[derive(Clone, Debug, Default)]
pub(crate) struct ReplayOptions {
    /// The bolts whose input the report lists.
    pub collect: Vec<String>,
    /// Whether to watch every step for findings; by default, as the recorded run did.
    pub findings: Option<bool>,
}

pub(crate) struct Replay {
    pub scenario: Scenario,
    pub report: Report,
    pub agreement: Agreement,
    /// Whether the findings come from watching every step.
    pub watched: bool,
}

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
                let lines = differences.iter().map(|line| format!("\n  {}", printable(line)));
                format!("the replay diverges from the recording:{}", lines.collect::<String>())
            }
        }
    }
}

impl Trace {
    /// Replays and verifies. `also` sees every step, and stops the replay by wanting a pause.
    pub fn replay(
        &self,
        options: &ReplayOptions,
        also: &mut dyn Observer,
    ) -> Result<Replay, TraceError> {
        self.replay_with_progress(options, also, None)
    }

    pub fn replay_with_progress(
        &self,
        options: &ReplayOptions,
        also: &mut dyn Observer,
        on_progress: Option<OnProgress>,
    ) -> Result<Replay, TraceError> {
        if let Some(unknown) =
            options.collect.iter().find(|name| !self.bolts().any(|it| it == *name))
        {
            let bolts = self.bolts().collect::<Vec<_>>().join(", ");
            let how = format!("has no bolt `{unknown}` to collect. Its bolts are: {bolts}");
            return Err(Problem::Unfit(how).of(&self.path));
        }
        let names = &self.header.names;
        let task = |task| Some((&*names.node_of(task)?.name, names.id_of(task)?));
        let streams = names.streams.iter().map(|it| (it.component.clone(), it.stream.clone()));
        let mut collected = Collected::new(
            &options.collect,
            (0..names.tasks.len()).map(TaskIx::new).map(task),
            streams.collect(),
        );
        let mut replay = match self.ending.as_ref().filter(|ending| ending.has_events) {
            Some(ending) if !self.can_run_again() => {
                self.walk(&mut collected)?;
                let (scenario, report) = (self.rebuild()?.scenario, ending.report(self.runtime()));
                Replay { scenario, report, agreement: Agreement::Stored, watched: ending.watched }
            }
            _ => self.verify(options.findings, &mut (&mut collected, also), on_progress)?,
        };
        replay.report.received = collected.into_tuples();
        Ok(replay)
    }

    /// Shows `observer` every step: the stored ones, or else those of a replay.
    pub(super) fn walk(&self, observer: &mut dyn Observer) -> Result<(), TraceError> {
        let too_large = |cause| Problem::Unfit(format!("is too large: {cause}")).of(&self.path);
        let Some(steps) = self.stored_steps() else {
            let replay = self.verify(Some(false), observer, None)?;
            return match replay.agreement {
                Agreement::Diverged { differences } => {
                    Err(Problem::Diverged(differences.join("; ")).of(&self.path))
                }
                Agreement::Limit => Err(too_large(replay.report.cause.unwrap_or_default())),
                _ => Ok(()),
            };
        };
        let mut budget = ReplayBudget::new();
        for step in steps {
            let (step, events) = step?;
            observer.step(&step, &events);
            if let Some(cause) = budget.check(step.number, observer) {
                return Err(too_large(cause));
            }
            if observer.wants_pause() {
                break;
            }
        }
        Ok(())
    }

    fn bolts(&self) -> impl Iterator<Item = &str> {
        let nodes = self.header.names.nodes.iter();
        nodes.filter(|node| matches!(node.part, Part::Bolt | Part::Sink)).map(|node| &*node.name)
    }

    fn verify(
        &self,
        watch: Option<bool>,
        also: &mut dyn Observer,
        on_progress: Option<OnProgress>,
    ) -> Result<Replay, TraceError> {
        let (subject, ending) = (self.subject()?, self.ending.as_ref());
        let watched = watch.unwrap_or(ending.is_some_and(|ending| ending.watched));
        let refused = |refused: Refused| Problem::Diverged(refused.to_string()).of(&self.path);
        let mut runner = subject.runner().map_err(refused)?.watch_findings(watched);
        runner.on_progress = on_progress;
        let (mut report, stopped) = runner.replay(self.entries(), also)?;
        if let Some(ending) = ending.filter(|_| !watched) {
            report.findings = ending.findings();
        }
        let mut agreement = match stopped {
            Some(Stopped::Interrupted) => Agreement::Interrupted,
            Some(Stopped::Diverged(how)) => {
                Agreement::Diverged { differences: vec![how.to_string()] }
            }
            Some(Stopped::OverBudget(cause)) => {
                report.cause = Some(cause);
                Agreement::Limit
            }
            None => compare(ending, &report),
        };
        // The log does not say which limit ended a run, nor what had grown.
        if let Some(ending) = ending.filter(|_| agreement.holds() && report.status == Status::Limit)
        {
            report.cause = ending.report(self.runtime()).cause;
        }
        if let Agreement::Diverged { differences } = &mut agreement
            && let Some(step) = self.first_different_step(&subject)
        {
            differences.insert(0, format!("step {step} is the first that goes otherwise"));
        }
        Ok(Replay { scenario: subject.scenario, report, agreement, watched })
    }

    /// Only points at a divergence that the digest has shown: a later release may add events.
    fn first_different_step(&self, subject: &Subject) -> Option<u64> {
        let stored = self.stored_steps()?.map_while(Result::ok);
        let mut comparer = StepComparer { stored, first_difference: None };
        subject.runner().ok()?.replay(self.entries(), &mut comparer).ok()?;
        comparer.first_difference
    }
}

fn compare(recorded: Option<&Ending>, report: &Report) -> Agreement {
    let (Some(recorded), replayed) = (recorded, Ending::of(report)) else {
        return Agreement::CutShort;
    };
    let mut differences = Vec::new();
    let mut check = |what: &str, then: String, now: String| {
        if then != now {
            differences.push(format!("{what}: {then} when recorded, {now} now"));
        }
    };
    let name = |status: Status| status.name().to_owned();
    check("status", name(recorded.status), name(replayed.status));
    check("steps", recorded.steps.to_string(), replayed.steps.to_string());
    for ((id, then), now) in recorded.components.iter().zip(replayed.components.values()) {
        for ((what, then), (_, now)) in then.named().into_iter().zip(now.named()) {
            check(&format!("`{id}` {what}"), then.to_string(), now.to_string());
        }
    }
    check("digest", recorded.digest.clone(), replayed.digest);
    if differences.is_empty() { Agreement::Verified } else { Agreement::Diverged { differences } }
}

/// Compares a replay's steps with the stored ones.
struct StepComparer<I> {
    stored: I,
    first_difference: Option<u64>,
}

impl<I: Iterator<Item = (Step, Vec<Event>)> + Send> Observer for StepComparer<I> {
    fn step(&mut self, step: &Step, events: &[Event]) {
        if self.stored.next().is_none_or(|(_, stored)| stored != events) {
            self.first_difference.get_or_insert(step.number);
        }
    }

    fn wants_pause(&self) -> bool {
        self.first_difference.is_some()
    }
}
