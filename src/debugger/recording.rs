//! Opens a trace as a run, and saves a run as a trace.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::history::{Timeline, Unread};
use super::motion::Motion;
use super::runs::prepare;
use super::steps::is_end;
use super::{Debugger, Error, Options, Report};
use crate::analysis::show;
use crate::engine::{Event, Step, component_thread};
use crate::trace::{self, ReplayOptions, Trace, Written};

/// How far the thread that reads a trace may be ahead of the run.
const ENTRIES_AHEAD: usize = 1024;

/// A trace that a thread is writing, which takes as long as replaying the whole run.
pub(super) struct Saving {
    outcome: Receiver<String>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Saving {
    /// Quitting must not cut the trace short.
    fn drop(&mut self) {
        let _nobody_to_tell = self.thread.take().map(JoinHandle::join);
    }
}

impl Debugger {
    /// Opens a trace, and starts moving to its end. No program of its scenario is started.
    pub fn open_trace(path: &Path) -> Result<Self, Error> {
        let trace = Trace::open(path)?;
        let runs_again = trace.stored_steps().is_none() || {
            let options = ReplayOptions { findings: Some(false), ..Default::default() };
            let replay = trace.replay(&options, &mut ());
            trace.subject().is_ok() && replay.is_ok_and(|replay| replay.agreement.holds())
        };
        let note = match trace.failure() {
            _ if !runs_again => {
                "it cannot be run again, so its stored events are shown, without state".into()
            }
            _ if trace.is_cut_short() => "it was cut short here".into(),
            Some(failure) => {
                format!("its test failed: {}", failure.lines().next().unwrap_or_default())
            }
            None => "step back from here".to_owned(),
        };
        let subject = if runs_again { trace.subject()? } else { trace.subject_of_events()? };
        let state = prepare(&subject)?;
        let timeline = match runs_again {
            true => Timeline::of_trace(state, read_ahead(trace)?)?,
            false => Timeline::of_stored(state, stored_steps(&trace)?),
        };
        let mut debugger = Self::new(timeline, subject, None);
        debugger
            .set_motion(Some(Motion::Read(Report::halt(format!("the end of the trace: {note}")))));
        Ok(debugger)
    }

    /// Has the report at the end of a trace name the flags that ask for another run than it holds.
    pub fn mention_unused(&mut self, Options { runtime, seed, scheduler, load }: &Options) {
        let recorded = &self.subject;
        let flags = [
            ("--runtime", runtime.is_some_and(|it| it != recorded.runtime)),
            ("--seed", ![0, recorded.setup.seed].contains(seed)),
            ("--schedule", scheduler.is_some_and(|it| it != recorded.scheduler)),
            ("--set", !load.set.is_empty()),
            ("--properties", load.properties.is_some()),
            ("--env-filter", load.env_filter),
        ];
        let unused = show::list(flags.iter().filter(|flag| flag.1).map(|flag| flag.0));
        if let Some(Motion::Read(report)) = &mut self.motion
            && !unused.is_empty()
        {
            report.text = format!(
                "{unused} cannot change a recorded run: use `:restart SEED` or `:runtime`, or open its scenario. This is {}",
                report.text
            );
        }
    }

    /// Starts saving the whole known run, wherever the view is.
    pub(super) fn save(&mut self, path: PathBuf) -> Result<(), Error> {
        self.check_saving(&path).map_err(Error::Command)?;
        self.say(format!("saving {}", path.display()));
        let (subject, entries) = (self.subject.clone(), self.timeline.entries());
        let (sender, outcome) = crossbeam_channel::bounded(1);
        let thread = spawn(move || {
            let saved = trace::save(&path, &subject, entries);
            let _may_have_quit =
                sender.send(saved.map_or_else(|it| it.to_string(), |it| describe(&path, &it)));
        })?;
        self.saving = Some(Saving { outcome, thread: Some(thread) });
        Ok(())
    }

    fn check_saving(&self, path: &Path) -> Result<(), String> {
        let folder = path.parent().filter(|it| it.as_os_str() != "").unwrap_or(Path::new("."));
        Err(match self.timeline.oldest() {
            _ if self.saving.is_some() => "the last save has not finished yet".into(),
            _ if self.timeline.is_reading() => {
                "the trace is still being read: wait for its end".into()
            }
            _ if !folder.is_dir() => format!("there is no folder `{}`", folder.display()),
            _ if self.timeline.is_stored() => {
                "this trace cannot be run again, so copy its file instead".into()
            }
            _ if let Err(why) = trace::Destination::check(path, trace::FileKind::TRACE) => {
                format!("`{}` cannot be written: {why}", path.display())
            }
            0 => return Ok(()),
            step => format!(
                "the steps before {step} were dropped to save memory: record a run this long with \
                 `stormglass run --record`"
            ),
        })
    }

    /// Reports on the save that is under way, if it ends within this time.
    pub(super) fn await_save(&mut self, wait: Duration) {
        let text = match self.saving.as_ref().map(|saving| saving.outcome.recv_timeout(wait)) {
            None | Some(Err(RecvTimeoutError::Timeout)) => return,
            Some(outcome) => outcome.unwrap_or_else(|_| "the trace could not be saved".into()),
        };
        self.saving = None;
        self.say(text);
    }
}

fn describe(path: &Path, written: &Written) -> String {
    let masked = match show::list(&written.masked) {
        masked if masked.is_empty() => masked,
        masked => format!("; {masked} masked, but no tuples"),
    };
    format!("saved {} to {}{masked}", show::counted(written.steps, "step"), path.display())
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, Error> {
    let spawned = component_thread().spawn(work);
    spawned.map_err(|error| format!("cannot start a thread: {error}").into())
}

/// A trace's entries, streamed from disk so that its length does not matter.
fn read_ahead(trace: Trace) -> Result<Unread, Error> {
    let (sender, receiver) = crossbeam_channel::bounded(ENTRIES_AHEAD);
    spawn(move || {
        let _no_longer_wanted = trace.entries().try_for_each(|entry| sender.send(entry).ok());
    })?;
    Ok(Box::new(receiver.into_iter()))
}

/// The steps from 0 without a gap, and then the end.
fn stored_steps(trace: &Trace) -> Result<Vec<(Step, Vec<Event>)>, Error> {
    let steps: Vec<_> = trace.stored_steps().into_iter().flatten().collect::<Result<_, _>>()?;
    let is_whole = steps.split_last().is_some_and(|((end, events), before)| {
        let is_numbered = before.iter().zip(0..).all(|((step, _), number)| step.number == number);
        is_numbered && is_end(events) && end.number + 1 == before.len() as u64
    });
    Ok(is_whole.then_some(steps).ok_or("the trace is damaged: some of its steps are missing")?)
}
