//! A run's past: its log, checkpoints along it, and the way from those to any step.

mod changes;
mod checkpoints;
mod frame;
mod log;
mod marks;
mod onlookers;
mod timeline;

pub(super) use frame::Frame;
pub(crate) use marks::MarkKind;
pub(super) use onlookers::Leg;
pub(super) use timeline::{Timeline, Unread};
