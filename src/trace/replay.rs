//! Runs a trace's log again, and checks that the same comes of it.

use indexmap::IndexMap;
use serde::Serialize;

use super::error::{Problem, TraceError};
use super::manifest::{Ending, Names, Part};
use super::reader::Trace;
use super::subject::Subject;
use crate::analysis::{Collected, Findings, ReceivedTuple, Report, lint};
use crate::engine::{Event, EventKinds, Observer, Status, Step, World};
use crate::scenario::{Scenario, printable};
use crate::topology::Finding;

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
        if let Some(unknown) =
            options.collect.iter().find(|name| !self.bolts().any(|it| it == *name))
        {
            let bolts = self.bolts().collect::<Vec<_>>().join(", ");
            let how = format!("has no bolt `{unknown}` to collect. Its bolts are: {bolts}");
            return Err(Problem::Unfit(how).of(&self.path));
        }
        let mut inbox = Inbox::new(&self.header.names, &options.collect);
        let mut replay = match self.ending.as_ref().filter(|ending| ending.has_events) {
            Some(ending) if !self.can_run_again() => {
                self.walk(&mut inbox)?;
                let (scenario, report) = (self.rebuild()?.scenario, ending.report(self.runtime()));
                Replay { scenario, report, agreement: Agreement::Stored, watched: ending.watched }
            }
            _ => self.verify(options.findings, &mut (&mut inbox, also))?,
        };
        replay.report.received = inbox.received;
        Ok(replay)
    }

    /// Shows `observer` every step: the stored ones, or else those of a replay.
    pub(super) fn walk(&self, observer: &mut dyn Observer) -> Result<(), TraceError> {
        let Some(steps) = self.stored_steps() else {
            let replay = self.verify(Some(false), observer)?;
            let Agreement::Diverged { differences } = replay.agreement else { return Ok(()) };
            return Err(Problem::Diverged(differences.join("; ")).of(&self.path));
        };
        for step in steps {
            let (step, events) = step?;
            observer.step(&step, &events);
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

    fn verify(&self, watch: Option<bool>, also: &mut dyn Observer) -> Result<Replay, TraceError> {
        let subject = self.subject()?;
        let (mut world, ending) = (self.new_world(&subject)?, self.ending.as_ref());
        let Subject { scenario, .. } = subject;
        let watched = watch.unwrap_or(ending.is_some_and(|ending| ending.watched));
        let findings = watched.then(|| Findings::new(world.plan()).with(scenario.findings.clone()));
        let mut observers = (findings, also);
        let mut early_end = None;
        for entry in self.entries() {
            if observers.wants_pause() {
                early_end = Some(Agreement::Interrupted);
            } else if let Err(divergence) = world.apply(&entry?, &mut observers) {
                early_end = Some(Agreement::Diverged { differences: vec![divergence.to_string()] });
            }
            if early_end.is_some() {
                break;
            }
        }
        let found = match (&observers.0, ending) {
            (Some(findings), _) => findings.current(&world),
            (None, Some(ending)) => ending.findings(),
            (None, None) => {
                [scenario.findings.clone(), lint(&scenario.topology, self.runtime())].concat()
            }
        };
        let report = report_of(&world, found);
        let mut agreement = early_end.unwrap_or_else(|| compare(ending, &report));
        if let Agreement::Diverged { differences } = &mut agreement
            && let Some(step) = self.first_unlike_step()
        {
            differences.insert(0, format!("step {step} is the first that goes otherwise"));
        }
        Ok(Replay { scenario, report, agreement, watched })
    }

    fn new_world(&self, subject: &Subject) -> Result<World, TraceError> {
        let plan = subject.plan().map_err(|problem| problem.of(&self.path))?;
        Ok(World::new(plan, subject.setup.clone()))
    }

    /// Only points at a divergence that the digest has shown: a later release may add events.
    fn first_unlike_step(&self) -> Option<u64> {
        let stored = self.stored_steps()?.map_while(Result::ok);
        let mut world = self.new_world(&self.subject().ok()?).ok()?;
        let mut follower = Follower { stored, unlike: None };
        for entry in self.entries() {
            if world.apply(&entry.ok()?, &mut follower).is_err() || follower.unlike.is_some() {
                break;
            }
        }
        follower.unlike
    }
}

/// The report of a run that collected nothing.
pub(super) fn report_of(world: &World, findings: Vec<Finding>) -> Report {
    Report::new(
        world,
        Collected::new(world.plan(), &[]).expect("no name, so none unknown"),
        findings,
    )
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

/// Holds a replay's steps against the stored ones.
struct Follower<I> {
    stored: I,
    unlike: Option<u64>,
}

impl<I: Iterator<Item = (Step, Vec<Event>)> + Send> Observer for Follower<I> {
    fn step(&mut self, step: &Step, events: &[Event]) {
        if self.unlike.is_none() && self.stored.next().is_none_or(|(_, stored)| stored != events) {
            self.unlike = Some(step.number);
        }
    }
}

/// Keeps what some bolts execute. It goes by the trace's own names, and so needs no plan.
struct Inbox<'a> {
    names: &'a Names,
    received: IndexMap<String, Vec<ReceivedTuple>>,
}

impl<'a> Inbox<'a> {
    fn new(names: &'a Names, bolts: &[String]) -> Self {
        Self { names, received: bolts.iter().map(|bolt| (bolt.clone(), Vec::new())).collect() }
    }
}

impl Observer for Inbox<'_> {
    fn wants(&self) -> EventKinds {
        EventKinds::ALL.only_if(!self.received.is_empty())
    }

    fn step(&mut self, _: &Step, events: &[Event]) {
        for event in events {
            if let Event::Executed { task, tuple } = event
                && let Some(bolt) = self.names.node_of(*task)
                && let Some(received) = self.received.get_mut(&bolt.name)
                && let Some(stream) = self.names.streams.get(tuple.stream)
            {
                received.push(ReceivedTuple {
                    task: self.names.id_of(*task).unwrap_or_default(),
                    component: stream.component.clone(),
                    stream: stream.stream.clone(),
                    source_task: tuple.source_task,
                    values: tuple.values.to_vec(),
                });
            }
        }
    }
}
