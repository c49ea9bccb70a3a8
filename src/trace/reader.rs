//! Opens a trace. It stays on disk, and is read a block at a time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::block::{self, Block, NAME_BYTES, SIGNATURE, kind};
use super::codec::Unpacker;
use super::convert::Stored;
use super::error::{Problem, TraceError};
use super::files::StoredFiles;
use super::manifest::{Ending, Header, Names};
use super::subject::Subject;
use crate::components::{DataFile, DataFiles, Folder};
use crate::engine::{Answers, Entry, Event, Setup, Step};
use crate::plan::{BEHAVIOUR_VERSION, Switches};
use crate::scenario::{Scenario, printable};

/// Whether a file begins as a trace does, however it goes on.
pub(crate) fn is_trace(path: &Path) -> bool {
    let start = Folder(PathBuf::new()).open(path).and_then(|file| file.read(0, NAME_BYTES));
    start.is_ok_and(|start| start == SIGNATURE[..NAME_BYTES])
}

/// A trace whose checksums hold.
pub(crate) struct Trace {
    pub(super) path: PathBuf,
    file: Arc<dyn DataFile>,
    blocks: Vec<Block>,
    pub(super) header: Header,
    /// `None` if it was cut short.
    pub(super) ending: Option<Ending>,
}

impl Trace {
    pub fn open(path: &Path) -> Result<Self, TraceError> {
        let file = Folder(PathBuf::new()).open(path).map_err(Problem::Unreadable);
        file.and_then(|file| Self::read(path, file)).map_err(|problem| problem.of(path))
    }

    pub(super) fn read(path: &Path, file: Arc<dyn DataFile>) -> Result<Self, Problem> {
        let blocks = block::scan(&*file)?;
        let known = [kind::HEADER, kind::FILE_BYTES, kind::ROWS, kind::LOG, kind::ENDING];
        let is_needed = |it: &&Block| !it.kind.is_ascii_lowercase() && !known.contains(&it.kind);
        if let Some(unknown) = blocks.iter().find(is_needed) {
            let kind = unknown.kind.escape_ascii();
            return Err(Problem::Newer(format!("it needs blocks of the unknown kind `{kind}`")));
        }
        let find = |kind| blocks.iter().find(|block| block.kind == kind);
        let ending = find(kind::ENDING).map(|block| parse(block, &*file)).transpose()?;
        let header = match (find(kind::HEADER), find(kind::LOG), &ending) {
            (Some(header), Some(_), _) => parse(header, &*file)?,
            (_, None, None) => return Err(Problem::NoSteps),
            _ => return Err(Problem::Damaged("it lacks its header or its log".into())),
        };
        tracing::debug!(?path, is_whole = ending.is_some(), "opened a trace");
        Ok(Self { path: path.to_owned(), file, blocks, header, ending })
    }

    pub(super) fn error(&self, problem: impl Into<Problem>) -> TraceError {
        problem.into().of(&self.path)
    }

    /// Whether it lacks its end, as after `kill -9`. What it has still replays.
    pub fn is_cut_short(&self) -> bool {
        self.ending.is_none()
    }

    /// The recorded scenario, ready for [`entries`](Self::entries). No program of it will start.
    pub fn subject(&self) -> Result<Subject, TraceError> {
        if !self.can_run_again() {
            let Header { tool, behaviour, .. } = &self.header;
            let how = format!(
                "release {} has engine behaviour {behaviour} and this one {BEHAVIOUR_VERSION}, so \
                 its steps cannot be run again",
                printable(tool)
            );
            return Err(Problem::Newer(how).of(&self.path));
        }
        self.rebuild()
    }

    /// The recorded scenario as a frame for [`stored_steps`](Self::stored_steps), whichever engine
    /// made them: the positions in them are those of its plan.
    pub fn subject_of_events(&self) -> Result<Subject, TraceError> {
        let subject = self.rebuild()?;
        let plan = subject.runner().map_err(|refused| self.error(refused))?.plan;
        if Names::of(&plan) != self.header.names {
            let how = "was planned otherwise when it was recorded\n\
                       help: `stormglass trace` still prints its events";
            return Err(Problem::Unfit(how.to_owned()).of(&self.path));
        }
        Ok(subject)
    }

    /// The engine knows every earlier behaviour, and no later one.
    pub(super) fn can_run_again(&self) -> bool {
        self.header.behaviour <= BEHAVIOUR_VERSION
    }

    pub(super) fn rebuild(&self) -> Result<Subject, TraceError> {
        let Header { behaviour, runtime, seed, ref until, ref limit, settle, .. } = self.header;
        let (until, limit) = (until.clone().restore(), limit.clone().restore());
        let is_before_switches = behaviour == 1 && !self.header.is_behaviour_exact;
        let switches = Switches::of(if is_before_switches { 0 } else { behaviour });
        let files = StoredFiles::index(&self.file, &self.blocks, switches);
        let files = Arc::new(files.map_err(|problem| self.error(problem))?);
        let scenario = Scenario::from_resolved(&self.header.scenario, &*files)
            .map_err(|error| Problem::Scenario(error).of(&self.path))?;
        let (digest, answers) = (true, Answers::Replayed);
        let setup = Setup { seed, until, limit, settle, digest, answers, ..scenario.setup() };
        let scenario = scenario.with_switches(switches);
        let scheduler = self.header.schedule.parse().unwrap_or_default();
        Ok(Subject { scenario, files, stamps: Vec::new(), runtime, setup, scheduler })
    }

    /// The resolved scenario, as it is stored.
    pub fn scenario_text(&self) -> &str {
        &self.header.scenario
    }

    /// How many steps the run had, unless the trace was cut short.
    pub fn steps(&self) -> Option<u64> {
        Some(self.ending.as_ref()?.steps)
    }

    /// How the test failed, if this is the run of one.
    pub fn failure(&self) -> Option<&str> {
        self.ending.as_ref()?.failure.as_deref()
    }

    /// The log. It ends after an error.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry, TraceError>> + '_ {
        self.records(kind::LOG, Unpacker::entry)
    }

    /// Every step with its events, if they are stored.
    pub fn stored_steps(
        &self,
    ) -> Option<impl Iterator<Item = Result<(Step, Vec<Event>), TraceError>> + Send + '_> {
        let has_events = self.ending.as_ref().is_some_and(|ending| ending.has_events);
        let step = |unpacker: &mut Unpacker, bytes: &[u8]| {
            unpacker.step(bytes).filter(|(step, events)| self.header.names.cover(step, events))
        };
        has_events.then(|| self.records(kind::EVENTS, step))
    }

    fn records<'a, T>(
        &'a self,
        kind: u8,
        unpack: impl Fn(&mut Unpacker, &[u8]) -> Option<T> + Send + 'a,
    ) -> impl Iterator<Item = Result<T, TraceError>> + Send + 'a {
        let mut blocks = self.blocks.iter().filter(move |block| block.kind == kind);
        let (mut contents, mut unpacker, mut offset) = (Vec::new(), Unpacker::default(), 0);
        let mut next = move || {
            while unpacker.position == contents.len() {
                let Some(block) = blocks.next() else { return Ok(None) };
                contents = block.contents(&*self.file)?;
                (unpacker, offset) = (Unpacker::default(), block.offset);
            }
            unpack(&mut unpacker, &contents).map(Some).ok_or_else(|| self.undecodable(offset))
        };
        let mut has_failed = false;
        std::iter::from_fn(move || {
            let record = if has_failed { None } else { next().transpose() }?;
            has_failed = record.is_err();
            Some(record.map_err(|problem| self.error(problem)))
        })
    }

    /// A block whose checksum holds, but not its contents, comes from another release or a bug.
    fn undecodable(&self, offset: u64) -> Problem {
        if self.header.tool == env!("CARGO_PKG_VERSION") {
            return Problem::damaged_at(offset, "makes no sense");
        }
        let tool = printable(&self.header.tool);
        Problem::Newer(format!("release {tool} wrote something at byte {offset} that is new"))
    }
}

fn parse<T: DeserializeOwned>(block: &Block, file: &dyn DataFile) -> Result<T, Problem> {
    serde_json::from_slice(&block.contents(file)?).map_err(|error| {
        let error = printable(&error.to_string());
        match error.starts_with("unknown variant") {
            true => Problem::Newer(error),
            false => Problem::damaged_at(block.offset, &format!("makes no sense ({error})")),
        }
    })
}
