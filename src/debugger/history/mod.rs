//! A run's past: its log, checkpoints along it, and the way from those to any step.

mod changes;
mod checkpoints;
mod log;
mod recall;
mod run_state;
mod timeline;

pub(super) use recall::Recall;
pub(crate) use recall::Wanted;
pub(super) use run_state::{Limit, RunState};
pub(super) use timeline::{Timeline, Unread};
