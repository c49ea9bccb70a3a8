//! Count and time windows, as Storm's `WindowedBoltExecutor` keeps them.

pub(super) mod bolt;
mod executor;
mod queue;
mod settings;
#[cfg(test)]
mod tests;

pub use bolt::{TupleWindow, WindowedBolt};
pub use executor::WindowedBoltExecutor;
pub(crate) use settings::{OversizedWindow, has_window, window_rejection};

use super::{BehaviourError, Window};
use crate::topology::{Component, Factory};

/// The factory of a bolt with a scenario's `window`.
pub(super) fn build(
    window: &Window,
    component: &mut Component,
    bolt: impl WindowedBolt + Clone + Sync + 'static,
) -> Result<Factory, BehaviourError> {
    settings::configure(window, component)?;
    let mut executor = WindowedBoltExecutor::new(bolt);
    executor.timestamp_field.clone_from(&window.timestamp);
    Ok(Factory::bolt(executor))
}
