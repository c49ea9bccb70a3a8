//! Runs a trace's log again, and checks that the same comes of it.

use std::iter::zip;

use super::error::{Problem, TraceError};
use super::manifest::Part;
use super::reader::Trace;
use super::subject::Subject;
use crate::analysis::{Collected, Report};
use crate::engine::{Event, Observer, Status, Step};
use crate::runner::{Agreement, OnProgress, ReplayBudget};
use crate::scenario::Scenario;

#[derive(Default)]
pub(crate) struct ReplayOptions {
    /// The bolts whose input the report lists.
    pub collect: Vec<String>,
    /// Whether to watch every step for findings; by default, as the recorded run did.
    pub findings: Option<bool>,
    pub on_progress: Option<OnProgress>,
}

pub(crate) struct Replay {
    pub scenario: Scenario,
    pub report: Report,
    pub agreement: Agreement,
    /// Whether the findings come from watching every step.
    pub watched: bool,
}

impl ReplayOptions {
    pub fn unwatched() -> Self {
        Self { findings: Some(false), ..Self::default() }
    }
}

impl Trace {
    /// Replays and verifies. `also` sees every step, and stops the replay by wanting a pause.
    pub fn replay(
        &self,
        options: &ReplayOptions,
        also: &mut dyn Observer,
    ) -> Result<Replay, TraceError> {
        let names = &self.header.names;
        let bolts: Vec<&str> = names.of_parts(&[Part::Bolt, Part::Sink]).collect();
        if let Some(unknown) = options.collect.iter().find(|name| !bolts.contains(&name.as_str())) {
            let bolts = bolts.join(", ");
            let how = format!("has no bolt `{unknown}` to collect. Its bolts are: {bolts}");
            return Err(self.error(Problem::Unfit(how)));
        }
        let tasks = names.all_tasks().map(|task| names.name_of(task).zip(names.id_of(task)));
        let streams = names.streams.iter().map(|it| (it.component.clone(), it.stream.clone()));
        let mut collected = Collected::new(&options.collect, tasks, streams.collect());
        let mut replay = match self.ending.as_ref().filter(|ending| ending.has_events) {
            Some(ending) if !self.can_run_again() => {
                self.walk(&mut collected)?;
                let scenario = self.rebuild()?.scenario;
                let report = ending.report(self.header.runtime);
                Replay { scenario, report, agreement: Agreement::Stored, watched: ending.watched }
            }
            _ => self.verify(options, &mut (&mut collected, also))?,
        };
        replay.report.received = collected.into_tuples();
        Ok(replay)
    }

    /// Shows `observer` every step: the stored ones, or else those of a replay.
    pub(super) fn walk(&self, observer: &mut dyn Observer) -> Result<(), TraceError> {
        let too_large = |cause| Problem::Unfit(format!("is too large: {cause}")).of(&self.path);
        let Some(steps) = self.stored_steps() else {
            let replay = self.verify(&ReplayOptions::unwatched(), observer)?;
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

    fn verify(&self, how: &ReplayOptions, also: &mut dyn Observer) -> Result<Replay, TraceError> {
        let (subject, ending) = (self.subject()?, self.ending.as_ref());
        let watched = how.findings.unwrap_or(ending.is_some_and(|ending| ending.watched));
        let mut runner = subject.runner().map_err(|it| self.error(it))?.watch_findings(watched);
        runner.on_progress.clone_from(&how.on_progress);
        let (mut report, stopped) = runner.replay(self.entries(), also)?;
        let recorded = ending.map(|ending| ending.report(self.header.runtime));
        let mut agreement = stopped.unwrap_or_else(|| compare(recorded.as_ref(), &report));
        if let Some(recorded) = recorded {
            if !watched {
                report.findings = recorded.findings;
            }
            // The log does not say which limit ended a run, nor what had grown.
            if agreement.holds() && report.status == Status::Limit {
                report.cause = recorded.cause;
            }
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

fn compare(recorded: Option<&Report>, replayed: &Report) -> Agreement {
    let Some(recorded) = recorded else { return Agreement::CutShort };
    let differs = |((what, then), (_, now)): ((String, String), _)| {
        (then != now).then(|| format!("{what}: {then} when recorded, {now} now"))
    };
    let differences: Vec<_> = zip(facts(recorded), facts(replayed)).filter_map(differs).collect();
    if differences.is_empty() { Agreement::Verified } else { Agreement::Diverged { differences } }
}

/// What a replay must repeat, by name.
fn facts(report: &Report) -> Vec<(String, String)> {
    let mut facts = vec![("status".into(), report.status.to_string())];
    facts.push(("steps".into(), report.steps.to_string()));
    for (id, it) in &report.components {
        let names = ["emitted", "executed", "acked", "failed", "timed out"];
        let counts = zip(names, [it.emitted, it.executed, it.acked, it.failed, it.timed_out]);
        facts.extend(counts.map(|(what, count)| (format!("`{id}` {what}"), count.to_string())));
    }
    facts.push(("digest".into(), report.digest.clone().unwrap_or_default()));
    facts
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
