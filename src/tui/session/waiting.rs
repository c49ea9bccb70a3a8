//! While the debugger waits for an outside program, the session shows a copy of it.

use std::mem;
use std::time::Instant;

use crossbeam_channel::Receiver;

use super::{Session, WORK_SLICE};
use crate::debugger::{Command, Debugger, Error};
use crate::engine::Entry;
use crate::tui::job::{Job, USUAL_TIME};
use crate::tui::theme::Tone;

/// A move makes a new copy only after this many times what that takes.
const WORK_PER_COPY: u32 = 20;

/// A copy that was not needed, kept for the next slice of the same move.
pub(super) struct Spare {
    copy: Debugger,
    new_entries: Receiver<Entry>,
    until: Instant,
}

pub(super) struct Waiting {
    pub job: Job<(Debugger, Outcome)>,
    /// What the user has asked for meanwhile.
    queued: Vec<Command>,
}

/// What came of a command or of a slice of work.
pub(super) struct Outcome {
    pub result: Result<(), Error>,
    pub is_reload: bool,
}

impl Session {
    /// Carries out a command, or with `None` a slice of work. Gives nothing if that has to wait.
    pub(super) fn drive(&mut self, command: Option<Command>) -> Option<Outcome> {
        let may_wait = self.debugger.may_wait(command.as_ref());
        let spare = self.spare.take().filter(|it| command.is_none() && Instant::now() < it.until);
        let act = move |debugger: &mut Debugger| Outcome {
            is_reload: matches!(command, Some(Command::Reload)),
            result: match command {
                Some(command) => debugger.execute(command),
                None => {
                    debugger.work(WORK_SLICE);
                    Ok(())
                }
            },
        };
        if !may_wait {
            return Some(act(&mut self.debugger));
        }
        let Spare { copy, new_entries, until } = spare.unwrap_or_else(|| {
            let began = Instant::now();
            let (copy, new_entries) = self.debugger.copy_of_newest_step();
            Spare { copy, new_entries, until: Instant::now() + began.elapsed() * WORK_PER_COPY }
        });
        let mut real = mem::replace(&mut self.debugger, copy);
        let mut job = Job::start(move || {
            let outcome = act(&mut real);
            (real, outcome)
        });
        let Some((real, outcome)) = job.finish(USUAL_TIME) else {
            self.debugger.catch_up(new_entries.try_iter().collect());
            self.waiting = Some(Waiting { job, queued: Vec::new() });
            return None;
        };
        let copy = mem::replace(&mut self.debugger, real);
        self.spare = self.debugger.busy().then_some(Spare { copy, new_entries, until });
        Some(outcome)
    }

    /// Takes the debugger back if the program has answered, or has run out of time.
    pub(super) fn poll_program(&mut self) {
        let Some(waiting) = &mut self.waiting else { return };
        let Some((real, outcome)) = waiting.job.finish(WORK_SLICE) else { return };
        let queued = mem::take(&mut waiting.queued);
        (self.debugger, self.waiting) = (real, None);
        self.message = self.message.take().filter(|_| queued.is_empty());
        self.show_outcome(outcome);
        // A reload leaves a run that must start before anything else.
        if self.debugger.is_starting() {
            self.drive(None);
        }
        self.refresh();
        queued.into_iter().for_each(|command| self.start(command));
    }

    /// Keeps a command until the wait is over. Gives back one that starts a new run instead.
    pub(super) fn defer(&mut self, command: Command) -> Option<Command> {
        let Some(Waiting { queued, .. }) = &mut self.waiting else { return Some(command) };
        let what = match command {
            Command::Restart(_) | Command::Runtime(_) => return Some(command),
            Command::Pause => {
                queued.clear();
                "The run pauses"
            }
            _ => "That follows",
        };
        queued.push(command);
        self.say(
            Tone::Warning,
            format!("{what} when the program answers or times out. `:restart` gives up on it."),
        );
        None
    }

    /// Whether a move is under way that the user has not asked to stop.
    pub(super) fn is_moving(&self) -> bool {
        match &self.waiting {
            Some(Waiting { queued, .. }) => !matches!(queued.last(), Some(Command::Pause)),
            None => self.debugger.busy(),
        }
    }
}
