//! What a run means: tuple trees, findings, explanations, expectations and comparisons.

mod expectation;
mod report;
mod simulation;

pub(crate) use expectation::{
    Allow, Bounds, Check, Expectation, FindingPattern, Messages, Received,
};
pub use report::*;
pub use simulation::*;
