//! Records a run as it goes, or a log that is already there.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{io, mem};

use super::block::{BlockWriter, Compressed, FORMAT_VERSION, kind};
use super::codec;
use super::convert::Stored;
use super::destination::{Destination, FileKind};
use super::error::{Problem, TraceError};
use super::files::RecordingFiles;
use super::manifest::{Ending, Header, Names};
use super::reader::Trace;
use super::subject::Subject;
use super::writer::{Request, WriterHandle, WriterThread};
use crate::analysis::Report;
use crate::engine::{Answers, Entry, Event, EventKinds, Observer, Status, Step};
use crate::runner::Runner;
use crate::scenario::Resolved;

/// A trace of up to this many steps also stores its events.
const MOST_STEPS_WITH_EVENTS: u64 = 100_000;
const EVENT_BLOCK_BYTES: usize = 256 << 10;

/// The observer that writes a trace. Dropped unfinished, it leaves one that is cut short.
pub(crate) struct Recorder {
    path: PathBuf,
    destination: Destination,
    writer: WriterHandle,
    thread: Option<WriterThread>,
    files: RecordingFiles,
    /// The steps that are in no block yet; `None` once the run is too long to store them.
    events: Option<Vec<u8>>,
    written: Written,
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
    /// Begins a trace of the run that `runner` is about to make of `subject`. The runner is changed
    /// to keep a digest and answers, and to copy rows from data files as it reads them.
    pub fn create(path: &Path, subject: &Subject, runner: &mut Runner) -> Result<Self, TraceError> {
        let recorder = Self::begin(path, subject, runner).map_err(|problem| problem.of(path))?;
        if subject.has_data_files() {
            let plan = recorder.files.plan(subject).inspect_err(|_| recorder.destination.discard());
            runner.plan = Arc::new(plan.map_err(|problem| problem.of(path))?);
        }
        runner.setup.digest = true;
        if runner.setup.answers == Answers::Unrecorded {
            runner.setup.answers = Answers::Recorded;
        }
        Ok(recorder)
    }

    fn begin(path: &Path, subject: &Subject, runner: &Runner) -> Result<Self, Problem> {
        if subject.reads(path) || subject.reads(&path.with_added_extension("partial")) {
            return Err(Problem::OwnInput);
        }
        let (Runner { plan, setup, .. }, resolved) = (runner, subject.scenario.resolved());
        let Resolved { text, masked, kept } =
            resolved.map_err(|error| Problem::Unwritable(io::Error::other(error)))?;
        let header = Header {
            schedule: subject.scheduler.name(),
            tool: env!("CARGO_PKG_VERSION").to_owned(),
            behaviour: plan.policy.switches.version,
            name: subject.scenario.name().to_owned(),
            runtime: subject.runtime,
            seed: setup.seed,
            until: Stored::store(&setup.until),
            limit: Stored::store(&setup.limit),
            settle: setup.settle,
            is_behaviour_exact: true,
            scenario: text,
            names: Names::of(plan),
        };
        let (destination, file) =
            Destination::create(path, Some(FileKind::TRACE)).map_err(Problem::Unwritable)?;
        let started = BlockWriter::new(file, FORMAT_VERSION).and_then(|mut blocks| {
            blocks.write(&Compressed::new(kind::HEADER, &serde_json::to_vec(&header)?))?;
            WriterHandle::spawn(blocks)
        });
        let (writer, thread) =
            started.inspect_err(|_| destination.discard()).map_err(Problem::Unwritable)?;
        tracing::debug!(?path, behaviour = header.behaviour, "recording");
        let (events, written) = (Some(Vec::new()), Written { steps: 0, bytes: 0, masked, kept });
        let (path, files) = (path.to_owned(), RecordingFiles::new(subject, &writer));
        Ok(Self { path, destination, writer, thread: Some(thread), files, events, written })
    }

    /// Closes the trace of a run that has ended, and whose steps were `watched` for findings or not.
    pub fn finish(self, report: &Report, watched: bool) -> Result<Written, TraceError> {
        self.finish_with(Ending::of(report, watched, None))
    }

    fn finish_with(mut self, mut ending: Ending) -> Result<Written, TraceError> {
        ending.has_events = self.events.is_some();
        // Of any other run, a regression test takes the rows that were emitted.
        if ending.status == Status::Drained {
            self.files.copy_bytes();
        }
        if let Some(events) = self.events.take().filter(|events| !events.is_empty()) {
            self.writer.send(Request::HoldEvents(events));
        }
        let closed = self.close(serde_json::to_vec(&ending).ok()).and_then(|blocks| {
            self.destination.commit(&blocks.out)?;
            Ok(Written { bytes: blocks.length, ..self.written.clone() })
        });
        closed.map_err(|cause| match self.destination.written.clone() {
            Some(kept) => Problem::Unfinished(cause, kept).of(&self.path),
            None => Problem::Lost(cause).of(&self.path),
        })
    }

    fn close(&mut self, ending: Option<Vec<u8>>) -> io::Result<BlockWriter<File>> {
        self.writer.send(Request::Close(ending));
        let ended = self.thread.take().and_then(|thread| thread.join().ok());
        ended.unwrap_or_else(|| Err(io::Error::other("the writing thread has ended")))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.thread.is_some() {
            self.writer.send(Request::DropEvents);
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
                self.writer.send(Request::HoldEvents(mem::take(bytes)));
            }
        }
    }

    fn entry(&mut self, entry: &Entry) {
        self.writer.log(entry);
        self.written.steps += entry.steps();
        if self.written.steps > MOST_STEPS_WITH_EVENTS && self.events.take().is_some() {
            self.writer.send(Request::DropEvents);
        }
    }

    /// There is no use in going on once the disk is full.
    fn wants_pause(&self) -> bool {
        self.writer.has_failed()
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

/// The same for the run of a test: with a number that tells which test, and how it failed, which
/// a replay repeats.
pub(crate) fn save_failure(
    path: &Path,
    subject: &Subject,
    entries: impl IntoIterator<Item = Entry>,
    failure: Option<(u32, String)>,
) -> Result<Written, TraceError> {
    if let Some(file) = subject.changed_file() {
        return Err(Problem::ChangedInput(file.to_owned()).of(path));
    }
    let mut runner = subject.runner().map_err(|refused| Problem::from(refused).of(path))?;
    runner.setup.answers = Answers::Replayed;
    let mut recorder = Recorder::create(path, subject, &mut runner)?;
    let report = runner.watch_findings(true).replay_and_finish(entries, &mut recorder);
    let report = report.inspect_err(|_| recorder.destination.discard());
    let report = report.map_err(|how| Problem::Diverged(how.to_string()).of(path))?;
    recorder.finish_with(Ending::of(&report, true, failure))
}

impl Trace {
    /// The number that [`save_failure`] was given.
    pub fn failed_test(&self) -> Option<u32> {
        self.ending.as_ref()?.test
    }
}
