//! Runs a plan: executors, queues, acking, the clock, faults, and the two drivers.

mod event;
mod log;
mod setup;

pub(crate) use event::{AckerInput, Delivery, Emission, Event, Loss, Observer, Outcome, Step};
pub use log::Status;
pub(crate) use log::{Action, Answer, BEHAVIOUR_VERSION, Control, Entry, Experiment, Turn, Work};
pub(crate) use setup::{Answers, Bound, Fault, FaultAction, Micros, Setup, micros};
