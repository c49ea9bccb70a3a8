//! What a run means: tuple trees, findings, explanations, expectations and comparisons.

mod report;
mod simulation;

pub use report::*;
pub use simulation::*;
