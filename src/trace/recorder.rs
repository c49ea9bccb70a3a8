//! Records a run as it goes, or a log that is already there.

use std::fs::File;
use std::io;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use super::block::{BlockWriter, Compressed, FORMAT_VERSION, kind};
use super::codec;
use super::convert::Stored;
use super::destination::Destination;
use super::error::{Problem, TraceError};
use super::files::RecordingFiles;
use super::manifest::{Ending, Header, Names};
use super::reader::is_trace;
use super::subject::Subject;
use super::writer::{Order, Outbox, Writer};
use crate::analysis::{Findings, Report};
use crate::engine::{Answers, Entry, Event, EventKinds, Observer, Setup, Status, Step, World};

/// A trace of up to this many steps also stores its events.
const MOST_STEPS_WITH_EVENTS: u64 = 100_000;
const EVENT_BLOCK_BYTES: usize = 256 << 10;

/// The observer that writes a trace. Dropped unfinished, it leaves one that is cut short.
pub(crate) struct Recorder {
    path: PathBuf,
    destination: Destination,
    outbox: Outbox,
    thread: Option<JoinHandle<io::Result<BlockWriter<File>>>>,
    steps: u64,
    /// The steps that are in no block yet; `None` once the run is too long to store them.
    events: Option<Vec<u8>>,
    masked: Vec<String>,
    kept: Vec<String>,
    failure: Option<String>,
}

/// A finished trace.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub steps: u64,
    pub bytes: u64,
    /// The settings whose values it hides.
    pub masked: Vec<String>,
    /// Those that look secret, and were kept because a script may read them.
    pub kept: Vec<String>,
}

impl Recorder {
    /// Begins a trace, and returns the world to run: its data files are copied as they are read.
    pub fn create(path: &Path, subject: &Subject) -> Result<(Self, World), TraceError> {
        let recorder = Self::begin(path, subject).map_err(|problem| problem.of(path))?;
        match recorder.tapped_world(subject) {
            Ok(world) => Ok((recorder, world)),
            Err(problem) => {
                recorder.destination.discard();
                Err(problem.of(path))
            }
        }
    }

    fn begin(path: &Path, subject: &Subject) -> Result<Self, Problem> {
        if subject.reads(path) {
            return Err(Problem::OwnInput);
        }
        // By name too, so that a damaged trace can be recorded again.
        let holds_data = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        if holds_data && !is_trace(path) && path.extension().is_none_or(|it| it != "trace") {
            return Err(Problem::Occupied);
        }
        let unwritable = |error| Problem::Unwritable(std::io::Error::other(error));
        let (resolved, setup) = (subject.scenario.resolved().map_err(unwritable)?, &subject.setup);
        let plan = subject.plan()?;
        let header = Header {
            tool: env!("CARGO_PKG_VERSION").to_owned(),
            behaviour: plan.policy.switches.version,
            name: subject.scenario.name().to_owned(),
            runtime: subject.runtime,
            seed: setup.seed,
            until: Stored::store(&setup.until),
            limit: Stored::store(&setup.limit),
            settle: setup.settle,
            is_behaviour_exact: true,
            scenario: resolved.text,
            names: Names::of(&plan),
        };
        let (destination, file) = Destination::create(path).map_err(Problem::Unwritable)?;
        let started = BlockWriter::new(file, FORMAT_VERSION).and_then(|mut blocks| {
            blocks.write(&Compressed::new(kind::HEADER, &serde_json::to_vec(&header)?))?;
            Writer::spawn(blocks)
        });
        let (outbox, thread) =
            started.inspect_err(|_| destination.discard()).map_err(Problem::Unwritable)?;
        Ok(Self {
            path: path.to_owned(),
            destination,
            outbox,
            thread: Some(thread),
            steps: 0,
            events: Some(Vec::new()),
            masked: resolved.masked,
            kept: resolved.kept,
            failure: None,
        })
    }

    fn tapped_world(&self, subject: &Subject) -> Result<World, Problem> {
        let (mut tapped, Subject { scenario, files, setup, .. }) = (subject.clone(), subject);
        if subject.has_data_files() {
            let tap = RecordingFiles { files: Arc::clone(files), outbox: self.outbox.clone() };
            let installed = scenario.with_behaviours(scenario.behaviours.clone(), &tap);
            tapped.scenario = installed.map_err(Problem::Scenario)?;
        }
        let answers = match setup.answers {
            Answers::Replayed => Answers::Replayed,
            Answers::Unrecorded | Answers::Recorded => Answers::Recorded,
        };
        Ok(World::new(tapped.plan()?, Setup { digest: true, answers, ..setup.clone() }))
    }

    /// Closes the trace of a run that has ended, and whose steps were `watched` for findings or not.
    pub fn finish(mut self, report: &Report, watched: bool) -> Result<Written, TraceError> {
        let mut ending = Ending::of(report);
        (ending.watched, ending.has_events) = (watched, self.events.is_some());
        ending.failure = self.failure.take();
        if let Some(events) = self.events.take().filter(|events| !events.is_empty()) {
            self.outbox.send(Order::HoldEvents(events));
        }
        let closed = self.close(serde_json::to_vec(&ending).ok()).and_then(|blocks| {
            self.destination.commit(&blocks.out)?;
            let (masked, kept) = (self.masked.clone(), self.kept.clone());
            Ok(Written { steps: ending.steps, bytes: blocks.length, masked, kept })
        });
        let kept = self.destination.written.clone();
        closed.map_err(|cause| Problem::Unfinished { cause, kept }.of(&self.path))
    }

    fn close(&mut self, ending: Option<Vec<u8>>) -> io::Result<BlockWriter<File>> {
        self.outbox.send(Order::Close(ending));
        let ended = self.thread.take().and_then(|thread| thread.join().ok());
        ended.unwrap_or_else(|| Err(io::Error::other("the writing thread has ended")))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.thread.is_some() {
            self.outbox.send(Order::DropEvents);
            let _nobody_to_tell = self.close(None);
        }
    }
}

impl Observer for Recorder {
    fn wants(&self) -> EventKinds {
        EventKinds::ALL.only_if(self.events.is_some())
    }

    fn step(&mut self, step: &Step, events: &[Event]) {
        if let Some(bytes) = &mut self.events {
            codec::put_step(bytes, step, events);
            if bytes.len() >= EVENT_BLOCK_BYTES {
                self.outbox.send(Order::HoldEvents(mem::take(bytes)));
            }
        }
    }

    fn entry(&mut self, entry: &Entry) {
        self.outbox.log(entry);
        self.steps += entry.steps();
        if self.steps > MOST_STEPS_WITH_EVENTS && self.events.take().is_some() {
            self.outbox.send(Order::DropEvents);
        }
    }

    /// There is no use in going on once the disk is full.
    fn wants_pause(&self) -> bool {
        self.outbox.has_failed()
    }
}

/// Writes a log as a trace by replaying it, without starting any program. A log that stops before
/// the end of its run is closed as `interrupted`.
pub(crate) fn save(
    path: &Path,
    subject: &Subject,
    entries: impl IntoIterator<Item = Entry>,
) -> Result<Written, TraceError> {
    save_failure(path, subject, entries, None)
}

/// The same for the run of a test, with how it failed, which a replay repeats.
pub(crate) fn save_failure(
    path: &Path,
    subject: &Subject,
    entries: impl IntoIterator<Item = Entry>,
    failure: Option<String>,
) -> Result<Written, TraceError> {
    if let Some(file) = subject.changed_file() {
        return Err(Problem::ChangedInput(file.to_owned()).of(path));
    }
    let setup = Setup { answers: Answers::Replayed, ..subject.setup.clone() };
    let (recorder, mut world) = Recorder::create(path, &Subject { setup, ..subject.clone() })?;
    let findings = Findings::new(world.plan()).with(subject.scenario.findings.clone());
    let mut observers = (recorder, findings);
    for entry in entries {
        if let Err(divergence) = world.apply(&entry, &mut observers) {
            observers.0.destination.discard();
            return Err(Problem::Diverged(divergence.to_string()).of(path));
        }
    }
    world.finish(Status::Interrupted, &mut observers);
    let (mut recorder, findings) = observers;
    recorder.failure = failure;
    recorder.finish(&super::replay::report_of(&world, findings.current(&world)), true)
}
