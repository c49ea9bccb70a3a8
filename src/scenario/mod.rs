//! Reads scenarios and Flux files, with positioned errors.

mod bundled;
mod model;

pub(crate) use bundled::{BUNDLED, Bundled};
pub(crate) use model::{LoadOptions, Program};
pub use model::{Scenario, ScenarioError};
