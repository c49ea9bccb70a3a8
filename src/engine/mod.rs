//! Runs a plan: executors, queues, acking, the clock, faults, and the two drivers.

mod checkpoint;
mod control;
mod delivery;
mod digest;
mod drivers;
mod environment;
mod event;
mod event_buffer;
mod executor;
mod faults;
mod id_map;
mod load_aware;
mod log;
mod memory_use;
mod message;
mod observer;
mod outbox;
mod queue;
mod random;
mod router;
mod setup;
#[cfg(test)]
mod tests;
mod turn_buffers;
mod view;
mod world;

pub(crate) use drivers::{Driver, Slice, Strategy, USUAL_LATENCY, component_thread};
pub(crate) use event::{AckerInput, Delivery, Emission, Event, Loss, Outcome, Step};
pub(crate) use executor::{Counters, TaskError};
pub(crate) use faults::{Fault, FaultAction};
pub(crate) use id_map::IdMap;
pub use log::Status;
pub(crate) use log::{Action, Answer, Control, Entry, Experiment, Turn, Work};
pub(crate) use observer::{EventKinds, Observer};
pub(crate) use random::Random;
pub(crate) use setup::{Answers, Bound, Micros, Setup, micros};
pub(crate) use view::Activity;
pub(crate) use world::{Divergence, World};
